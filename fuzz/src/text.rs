//! Files that people and editors write.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::{env, fs, process};

use tickwire_harness::files::{BUILTIN_LEVEL, Diagnostics, Loaded, Source, check_level, compile_level};
use tickwire_harness::script::Script;
use tickwire_sim::{Content, Rules, World};

use crate::playing::exercise;

pub(crate) static RULES: LazyLock<Rules> = LazyLock::new(Rules::standard);
pub(crate) static FOUNDRY: LazyLock<Arc<Content>> =
    LazyLock::new(|| compile_level(&RULES, Source::new("builtin", BUILTIN_LEVEL)).expect("it compiles").content);

/// Messages are printed, since placing one in its file can go wrong too.
fn play(outcome: Result<Loaded, Diagnostics>) {
    match outcome {
        Ok(Loaded { content, warnings, .. }) => {
            drop(warnings.to_string());
            let reloaded = RULES.load(content.as_bytes()).expect("a level's own bytes load");
            assert_eq!(reloaded.hash(), content.hash());
            exercise(World::with_seats(content, 0, 3), &[]);
        }
        Err(problems) => assert!(!problems.to_string().is_empty()),
    }
}

/// A file of this process's own.
fn stored(name: &str, bytes: &[u8]) -> PathBuf {
    let folder = env::temp_dir().join(format!("tickwire-fuzz-{}", process::id()));
    fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(name), bytes)).expect("there is room for a file");
    folder.join(name)
}

/// A level in TOML or JSON.
pub fn level(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    // An include could name any file on the machine.
    if !text.to_ascii_lowercase().contains("include") {
        play(check_level(&RULES, Source::new("level.toml", &text)));
    }
}

/// A script for the embedded level.
pub fn script(bytes: &[u8]) {
    match Script::parse(Source::new("s", &String::from_utf8_lossy(bytes)), &RULES, &FOUNDRY, 2) {
        Ok(mut script) => {
            let mut world = World::with_seats(FOUNDRY.clone(), 0, 2);
            for _ in 0..script.last_tick().min(100) {
                let (inputs, controls) = script.next(&world);
                world.step(&inputs, &controls);
                drop(Diagnostics::from_iter(script.failures(&world).into_iter().take(2)).to_string());
            }
        }
        Err(problems) => assert!(!problems.to_string().is_empty()),
    }
}

fn play_import(files: &[PathBuf], mapping: Option<Source>) {
    play(tickwire_harness::import::import(&RULES, files, mapping, "level.toml".as_ref()).map(|level| level.loaded));
}

/// A mapping for one LDtk project and one Tiled map.
pub fn mapping(bytes: &[u8]) {
    static PROJECTS: LazyLock<[PathBuf; 2]> = LazyLock::new(|| {
        [
            stored("a.ldtk", include_bytes!("../seeds/import/halls.ldtk")),
            stored("b.tmx", include_bytes!("../seeds/import/yard.tmx")),
        ]
    });
    play_import(&*PROJECTS, Some(Source::new("map.toml", &String::from_utf8_lossy(bytes))));
}

/// An LDtk project or a Tiled map, with a guessed mapping.
pub fn import(bytes: &[u8]) {
    play_import(&[stored("project", bytes)], None);
}
