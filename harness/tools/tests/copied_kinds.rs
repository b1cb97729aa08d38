//! The built-in kinds' own source, compiled here as a game's would be, with only the public API under `crate`.

#![allow(dead_code, missing_docs)]

extern crate alloc;

#[path = "rules/properties/random.rs"]
mod random;
#[path = "rules/scenario.rs"]
mod scenario;

use tickwire_sim::*;

#[path = "../../../sim/src/props"]
#[allow(unused_imports)]
mod copies {
    pub mod body;
    pub mod breakable;
    pub mod container;
    pub mod counter;
    pub mod dial;
    pub mod display;
    pub mod door;
    pub mod gate;
    pub mod hiding_spot;
    pub mod pickup;
    pub mod pile;
    pub mod plain;
    pub mod plate;
    pub mod platform;
    pub mod projectile;
    pub mod puzzle;
    pub mod relay;
    pub mod spawner;
    pub mod station;
    pub mod switch;
    pub mod timer;
    pub mod vendor;
    pub mod warp;
}

fn rules_of_copies() -> Rules {
    use copies::*;
    macro_rules! rules_with {
        ($($kind:expr),*) => {{
            assert_eq!([$(stringify!($kind)),*].len(), Rules::standard().kinds().count(), "a kind is not copied");
            scenario::game()$(.kind($kind))*
        }};
    }
    let rules = rules_with!(
        body::Body,
        breakable::Breakable,
        container::Container,
        counter::Counter,
        dial::Dial,
        display::Display,
        door::Door,
        gate::Gate,
        hiding_spot::HidingSpot,
        pickup::Pickup,
        pile::Pile,
        plain::Plain,
        plate::Plate,
        platform::Platform,
        projectile::Projectile,
        puzzle::Puzzle,
        relay::Relay,
        spawner::Spawner,
        station::Station,
        switch::Switch,
        timer::Timer,
        vendor::Vendor,
        warp::Warp::<false>,
        warp::Warp::<true>
    );
    rules.table::<gate::Latch>().build().unwrap()
}

#[test]
fn a_game_that_copies_every_kind_plays_as_the_built_in_rules_do() {
    let copies = rules_of_copies();
    for seed in 0..30 {
        let level = random::level_text(seed);
        let [mut copied, mut built_in] =
            [&copies, &Rules::standard()].map(|rules| World::with_seats(scenario::compile(rules, &level), seed, 3));
        let door = copied.find_prop("p0").unwrap();
        assert!(door.as_kind::<copies::door::Door>().is_some() && door.as_kind::<props::Door>().is_none());
        let mut players = random::Players::new(seed);
        for _ in 0..120 {
            let (inputs, controls) = players.turn(&built_in);
            assert_eq!(copied.step(&inputs, &controls), built_in.step(&inputs, &controls), "seed {seed}");
        }
        let mut records = copied.records().unwrap();
        for record in &mut records {
            record.table = record.table.trim_start_matches("game:").into();
        }
        records.sort_by(|a, b| a.table.cmp(&b.table));
        assert_eq!(records, built_in.records().unwrap(), "seed {seed}");
    }
}
