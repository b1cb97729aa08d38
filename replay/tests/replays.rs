//! Recording, verifying and seeking, and what becomes of a file that is cut or damaged.

use std::io::{self, Cursor, Write};

use tickwire_replay::{Frame, Playback, Recorder, ReplayError, summarise, verify};
use tickwire_sim::props::Switch;
use tickwire_sim::{
    Command, Control, Dice, Digest, Fx, Input, ItemDef, Level, PlayerId, PropDef, Record, Rules, Value, Vec3, World,
    verbs,
};

fn world(name: &str) -> World {
    let mut level = Level::new(name);
    level.tick_rate = 10;
    level.items.push(ItemDef::new("coin"));
    level.player.items.insert("coin".into(), name.len() as u32);
    level.props.push(PropDef::of::<Switch>("lever", |_| {}).at(1, 0));
    World::with_seats(Rules::standard().compile(&level).unwrap(), 5, 2)
}

/// Plays and records, and gives each tick's hash.
fn play(recorder: &mut Recorder<impl Write>, world: &mut World, ticks: u64) -> io::Result<Vec<Digest>> {
    let mut dice = Dice::new(1, "test", "inputs", 0);
    let tick = |_| {
        let way = Vec3::flat(Fx::int(dice.below(3) as i32 - 1), Fx::ZERO);
        let pull = Command::verb(verbs::USE, world.content().find_prop("lever").unwrap());
        let noise = Input(std::array::from_fn(|_| dice.bits() as u8));
        let inputs =
            [Input::default().walking(way).with(pull), if world.tick() % 16 == 3 { noise } else { Input::default() }];
        let controls = if world.tick() == 7 { vec![Control::Join { seat: 4, player: PlayerId(99) }] } else { vec![] };
        world.step(&inputs, &controls);
        recorder.record(&Frame::new(world, &inputs, &controls))?;
        if recorder.wants_keyframe() {
            recorder.keyframe(world)?;
        }
        Ok(world.hash())
    };
    (0..ticks).map(tick).collect()
}

/// The replay, and the hash of each tick from 0.
fn recorded(ticks: u64) -> (Vec<u8>, Vec<Digest>) {
    let mut world = world("first");
    let mut recorder = Recorder::new(Vec::new(), &world).unwrap();
    let start = world.hash();
    let hashes = play(&mut recorder, &mut world, ticks).unwrap();
    (recorder.finish().unwrap(), [vec![start], hashes].concat())
}

#[test]
fn a_replay_verifies_to_the_hash_that_was_played() {
    let (bytes, hashes) = recorded(700);
    let result = verify(&Rules::standard(), &bytes[..]);
    assert!(result.error.is_none() && !result.truncated, "{result:?}");
    assert_eq!(result.reached, Some((700, hashes[700])));
    assert_eq!(summarise(&bytes[..]).unwrap().last_hash, Some(hashes[700]));
}

#[test]
fn a_cut_at_any_byte_verifies_up_to_the_last_whole_block() {
    let (bytes, hashes) = recorded(45);
    let rules = Rules::standard();
    let mut furthest = None;
    for length in 0..bytes.len() {
        let result = verify(&rules, &bytes[..length]);
        match (result.reached, &result.error) {
            (Some((tick, hash)), None) => assert!(result.truncated && hash == hashes[tick as usize], "{length}"),
            (None, Some(ReplayError::Empty | ReplayError::CutBeforeStart { .. })) => assert_eq!(furthest, None),
            other => panic!("cut at {length}: {other:?}"),
        }
        furthest = result.reached.map(|(tick, _)| tick);
    }
    assert_eq!(furthest, Some(45));
}

#[test]
fn a_flipped_bit_anywhere_is_damage_and_never_a_cut() {
    let (bytes, _) = recorded(25);
    let rules = Rules::standard();
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let result = verify(&rules, &damaged[..]);
        match result.error {
            Some(ReplayError::Damaged { offset, .. }) => assert!(offset <= bit as u64 / 8 && !result.truncated),
            Some(ReplayError::NotAReplay { .. } | ReplayError::FormatTooNew { .. }) => assert!(bit / 8 < 12),
            other => panic!("bit {bit}: {other:?}"),
        }
    }
}

#[test]
fn bytes_after_the_end_are_damage() {
    let bytes = [recorded(5).0, vec![0]].concat();
    assert!(matches!(
        verify(&Rules::standard(), &bytes[..]).error,
        Some(ReplayError::Damaged { last_good: Some(5), .. })
    ));
}

#[test]
fn state_changed_outside_a_tick_is_a_mismatch_on_the_next() {
    let mut world = world("first");
    let mut recorder = Recorder::new(Vec::new(), &world).unwrap();
    let good = play(&mut recorder, &mut world, 12).unwrap();
    let slot = world.records().unwrap().into_iter().find(|record| record.table == "slot").unwrap();
    world.plant_fault(&Record { value: Value::Null, ..slot }).unwrap();
    play(&mut recorder, &mut world, 5).unwrap();
    let result = verify(&Rules::standard(), &recorder.finish().unwrap()[..]);
    assert_eq!((result.first_bad_tick(), result.reached), (Some(13), Some((12, good[11]))));
}

#[test]
fn another_game_or_version_is_refused_by_name() {
    let (bytes, _) = recorded(3);
    for (rules, words) in
        [(Rules::builder("chess", 1), "this is \"chess\""), (Rules::builder("tickwire", 2), "this is version 2")]
    {
        let result = verify(&rules.build().unwrap(), &bytes[..]);
        assert_eq!(result.first_bad_tick(), None);
        assert!(result.error.unwrap().to_string().contains(words));
    }
}

#[test]
fn one_replay_holds_several_levels_and_seeks_across_them() {
    let mut first = world("first");
    let mut recorder = Recorder::new(Vec::new(), &first).unwrap();
    let mut hashes = vec![first.hash()];
    hashes.extend(play(&mut recorder, &mut first, 650).unwrap());
    let mut second = first.travel(world("the second").content().clone()).unwrap().world;
    assert_eq!(
        second.count(PlayerId(0), second.content().find_item("coin").unwrap()),
        5,
        "items travel, and are not given again"
    );
    assert_eq!(second.seats().count(), 3);
    recorder.begin_segment(&second).unwrap();
    hashes[650] = second.hash();
    hashes.extend(play(&mut recorder, &mut second, 400).unwrap());
    let bytes = recorder.finish().unwrap();

    assert_eq!(verify(&Rules::standard(), &bytes[..]).reached, Some((1050, hashes[1050])));
    assert_eq!(summarise(&bytes[..]).unwrap().segments.iter().map(|s| s.first_tick).collect::<Vec<_>>(), [0, 650]);
    let mut playback = Playback::open(&Rules::standard(), Cursor::new(bytes)).unwrap();
    let mut dice = Dice::new(1, "a", "b", 0);
    for tick in (0..40).map(|_| dice.below(1051).into()).chain([1050, 0, 650, 649, 300, 950]) {
        playback.seek(tick).unwrap();
        assert_eq!(playback.world().hash(), hashes[tick as usize], "tick {tick}");
    }
    assert!(matches!(playback.seek(1051), Err(ReplayError::NoSuchTick { last: 1050, .. })));
}

#[test]
fn a_full_disk_is_an_error_and_leaves_a_replay_that_verifies() {
    let mut disk = [0; 1500];
    let mut world = world("first");
    let mut recorder = Recorder::new(&mut disk[..], &world).unwrap();
    assert!(play(&mut recorder, &mut world, 500).is_err());
    assert!(recorder.finish().is_err());
    let result = verify(&Rules::standard(), &disk[..]);
    assert!(result.truncated && result.reached.unwrap().0 + 10 >= world.tick(), "{result:?}");
}

#[test]
fn a_level_past_the_size_limit_cannot_be_recorded() {
    let mut level = Level::new(&"a".repeat(256 << 20));
    level.props.push(PropDef::of::<Switch>("lever", |_| {}).at(1, 0));
    let mut world = World::with_seats(Rules::standard().compile(&level).unwrap(), 5, 2);
    assert!(Recorder::new(io::sink(), &world).err().unwrap().to_string().contains("past the limit"));

    let mut bytes = Vec::new();
    let mut recorder = Recorder::new(&mut bytes, &self::world("first")).unwrap();
    assert!(recorder.begin_segment(&world).unwrap_err().to_string().contains("past the limit"));
    assert!(play(&mut recorder, &mut world, 100).is_err());
    assert!(recorder.finish().is_err());
    let result = verify(&Rules::standard(), &bytes[..]);
    assert!(result.truncated && result.reached.unwrap().0 == 0, "{result:?}");
}

/// A replay that changes at a tick to what `next` makes of the world, and the hash before the change.
fn with_level_change(at: u64, next: impl FnOnce(&World) -> World) -> (Vec<u8>, Digest) {
    let mut first = world("first");
    let mut recorder = Recorder::new(Vec::new(), &first).unwrap();
    play(&mut recorder, &mut first, at).unwrap();
    let mut second = next(&first);
    recorder.begin_segment(&second).unwrap();
    play(&mut recorder, &mut second, 20).unwrap();
    (recorder.finish().unwrap(), first.hash())
}

fn travelled(from: &World) -> World {
    from.travel(world("the second").content().clone()).unwrap().world
}

#[test]
fn a_next_level_that_does_not_follow_from_the_last_is_a_mismatch_at_the_change() {
    let robbed = |world: &World| {
        let mut next = travelled(world);
        let slot = next.records().unwrap().into_iter().find(|record| record.table == "slot").unwrap();
        next.plant_fault(&Record { value: Value::Null, ..slot }).unwrap();
        next
    };
    let reseeded = |world: &World| {
        let mut other = World::with_seats(world.content().clone(), world.seed() + 1, 2);
        play(&mut Recorder::new(io::sink(), &other).unwrap(), &mut other, world.tick()).unwrap();
        travelled(&other)
    };
    for (bytes, before) in [with_level_change(20, robbed), with_level_change(20, reseeded)] {
        let result = verify(&Rules::standard(), &bytes[..]);
        assert_eq!((result.first_bad_tick(), result.reached), (Some(20), Some((20, before))));

        let mut playback = Playback::open(&Rules::standard(), Cursor::new(bytes)).unwrap();
        playback.seek(19).unwrap();
        playback.step().unwrap();
        assert!(matches!(playback.step(), Err(ReplayError::Mismatch { tick: 20, .. })));
    }
}

/// The same state under the first rules, which its hash does not show.
fn under_first_rules(world: &World) -> World {
    const RULES_VERSION_AT: usize = 12;
    let mut snapshot = world.snapshot();
    snapshot.truncate(snapshot.len() - 32);
    snapshot[RULES_VERSION_AT] = 1;
    snapshot.extend(*blake3::hash(&snapshot).as_bytes());
    World::restore(world.content().clone(), &snapshot).unwrap()
}

#[test]
fn a_stored_state_cannot_switch_the_rules_version() {
    let (bytes, _) = with_level_change(20, |world| under_first_rules(&travelled(world)));
    assert_eq!(verify(&Rules::standard(), &bytes[..]).first_bad_tick(), Some(20));

    let mut world = world("first");
    let mut recorder = Recorder::new(Vec::new(), &world).unwrap();
    play(&mut recorder, &mut world, 9).unwrap();
    recorder.keyframe(&under_first_rules(&world)).unwrap();
    assert_eq!(verify(&Rules::standard(), &recorder.finish().unwrap()[..]).first_bad_tick(), Some(9));
}

#[test]
fn a_segment_can_travel_carry_on_as_it_was_or_start_afresh_before_the_first_tick() {
    let loaded = |_: &World| {
        let other = world("the second");
        World::load(other.content().clone(), &other.save().unwrap(), [PlayerId(0)]).unwrap().world
    };
    for (bytes, _) in [
        with_level_change(20, travelled),
        with_level_change(0, travelled),
        with_level_change(20, World::clone),
        with_level_change(0, |_| world("the second")),
        with_level_change(0, loaded),
    ] {
        let result = verify(&Rules::standard(), &bytes[..]);
        assert!(result.error.is_none() && !result.truncated, "{result:?}");
    }
}

#[test]
fn a_recorder_refuses_a_world_of_another_game() {
    let chess = Rules::builder("chess", 1).build().unwrap();
    let other = World::with_seats(chess.compile(&Level::new("board")).unwrap(), 5, 2);
    let mut recorder = Recorder::new(Vec::new(), &world("first")).unwrap();
    for refused in [recorder.begin_segment(&other), recorder.keyframe(&other)] {
        assert!(refused.unwrap_err().to_string().contains("from the game \"chess\""));
    }
    assert!(verify(&Rules::standard(), &recorder.finish().unwrap()[..]).error.is_none());
}
