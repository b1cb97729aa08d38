//! New worlds run the newest rules, and stored ones the rules that they name.

use tickwire_replay::{Frame, Recorder, summarise, verify};
use tickwire_sim::*;

use crate::scenario::*;

/// Taking oak for the first row leaves nothing for the second, which rules 1 never goes back on.
const BOW: &str = "player.items = { oak = 1, ash = 1 }
    item = [{ id = 'oak' }, { id = 'ash' }, { id = 'pine' }, { id = 'bow' }]
    recipe = [{ id = 'bow', inputs = [{ alternatives = ['oak', 'ash'] }, { alternatives = ['oak', 'pine'] }], outputs = ['bow'] }]";

#[test]
fn a_recipe_follows_its_worlds_rules_and_each_replay_verifies() {
    let newest = Scenario::new(BOW, 1);
    let oldest = Scenario::new(BOW, 1).under_rules_1();
    for (mut world, version, bows) in [(newest.world, RULES_VERSION, 1), (oldest.world, 1, 0)] {
        let level = world.content().clone();
        let inputs = [Input::default().with(Command::craft(level.find_recipe("bow").unwrap()))];
        let mut recorder = Recorder::new(Vec::new(), &world).unwrap();
        world.step(&inputs, &[]);
        recorder.record(&Frame::new(&world, &inputs, &[])).unwrap();
        assert_eq!(world.count(P0, level.find_item("bow").unwrap()), bows);

        let replay = recorder.finish().unwrap();
        assert_eq!(summarise(&replay[..]).unwrap().versions.rules, version);
        let verified = verify(&Rules::standard(), &replay[..]);
        assert!(verified.error.is_none() && verified.reached == Some((1, world.hash())), "{verified:?}");
    }
}

#[test]
fn old_rules_last_through_snapshots_and_level_changes_and_a_saved_game_moves_to_the_newest() {
    let old = Scenario::new(BOW, 1).under_rules_1().world;
    let level = old.content().clone();
    assert_eq!(World::restore(level.clone(), &old.snapshot()).unwrap().versions().rules, 1);
    assert_eq!(old.travel(level.clone()).unwrap().world.versions().rules, 1);
    let loaded = World::load(level, &old.save().unwrap(), [PlayerId(0)]).unwrap().world;
    assert_eq!(loaded.versions().rules, RULES_VERSION);
    Scenario::of(loaded).does("p0 craft bow");
}

#[test]
fn rules_that_this_build_lacks_are_refused_by_number() {
    let world = Scenario::new(BOW, 1).world;
    for version in [0, RULES_VERSION + 1] {
        let error = World::restore(world.content().clone(), &snapshot_under(&world, version)).unwrap_err();
        assert!(error.to_string().contains(&format!("needs rules version {version}")), "{error}");
    }
    let mut save = world.save().unwrap();
    save.versions.rules += 1;
    assert!(matches!(World::load(world.content().clone(), &save, []), Err(SaveError::Version(_))));
}

#[test]
fn a_peer_needs_the_same_rules_though_its_files_would_open() {
    let ours = Rules::standard().versions().clone();
    let theirs = Scenario::new(BOW, 1).under_rules_1().world.versions();
    assert!(ours.accept(&theirs).is_ok() && ours.accept_peer(&theirs).is_err() && ours.accept_peer(&ours).is_ok());
}
