//! Tests on other people's data, which is not in this repository. Set `TICKWIRE_DATA` to its folder and pass
//! `--ignored`.

use std::path::PathBuf;

use tickwire_harness::files::load_level;
use tickwire_sim::*;

use crate::cli::Sandbox;
use crate::scenario::{P0, rules_with};

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("TICKWIRE_DATA").expect("TICKWIRE_DATA names the data folder")).join(path)
}

#[test]
#[ignore = "needs TICKWIRE_DATA"]
fn a_published_recipe_book_is_checked_played_and_verified() {
    let (sandbox, level) = (Sandbox::new(), data("recipes-factorio/level.toml"));
    let level = level.to_str().unwrap();
    assert_eq!(sandbox.json(&["check", level], 0)["recipes"], 192);
    let demo = sandbox.json(&["demo", "--level", level], 0);
    let verified = sandbox.json(&["verify", demo["replay"].as_str().unwrap()], 0);
    assert_eq!(verified["replays"][0]["hash"], demo["peers"][3]["hash"]);
}

#[test]
#[ignore = "needs TICKWIRE_DATA"]
fn uranium_processing_gives_its_published_odds() {
    const CALLS: u32 = 100_000;
    let rules = rules_with(|ctx| {
        let content = ctx.content();
        ctx.give(P0, Stack::new(content.find_item("uranium-ore").unwrap(), 10));
        ctx.craft_now(P0, content.find_recipe("uranium-processing").unwrap()).unwrap();
    });
    let content = load_level(&rules, &data("recipes-factorio/level.toml")).unwrap().content;
    let rare = content.find_item("uranium-235").unwrap();
    let (mut world, mut crafts, mut with_rare, mut with_both) = (World::with_seats(content, 0, 1), 0, 0, 0);
    for _ in 0..CALLS {
        for event in world.step(&[], &[]) {
            if let Happening::Crafted { produced, .. } = &event.what {
                crafts += 1;
                with_rare += u32::from(produced.contains(&(rare, 1)));
                with_both += u32::from(produced.len() == 2);
            }
        }
    }
    assert_eq!((crafts, world.count(P0, rare)), (CALLS, 200 + u64::from(with_rare)));
    for (seen, chance) in [(with_rare, 0.007), (with_both, 0.007 * 0.993)] {
        let mean = f64::from(CALLS) * chance;
        let deviations = (f64::from(seen) - mean) / (mean * (1.0 - chance)).sqrt();
        println!("{seen} of {CALLS} against {mean:.1}: {deviations:+.2} standard deviations");
        assert!(deviations.abs() < 4.0);
    }
}

#[test]
#[ignore = "needs TICKWIRE_DATA"]
fn the_generator_gives_every_answer_in_its_authors_file() {
    let vectors = std::fs::read_to_string(data("vectors-random123/tests/kat_vectors")).unwrap();
    let rows = vectors
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>())
        .filter(|row| row.starts_with(&["philox4x32", "10"]));
    let check = |row: Vec<&str>| {
        let words: Vec<u32> = row[2..].iter().map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
        assert_eq!(philox(words[..4].try_into().unwrap(), [words[4], words[5]]), words[6..]);
    };
    assert!(rows.map(check).count() >= 3);
}
