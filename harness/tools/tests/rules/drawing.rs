//! What a game that draws reads from `&World`.

use tickwire_sim::*;

use crate::scenario::*;

#[test]
fn what_changed_since_the_last_frame_includes_what_a_rollback_took_back() {
    let mut world = World::with_seats(compile(&Rules::standard(), VAULT), 1, 2);
    let (lever, mut bookmark) = (world.content().find_prop("lever.north").unwrap(), Bookmark::default());
    let gate = world.content().find_prop("gate.vault").unwrap();
    assert_eq!(world.changed_since(&mut bookmark), Changed::Everything);
    world.step(&[Input::default().with(Command::verb(verbs::USE, lever))], &[]);
    let pulled = Changed::Only(vec![gate.into(), lever.into()]);
    assert_eq!(
        [world.changed_since(&mut bookmark), world.changed_since(&mut bookmark)],
        [pulled.clone(), Changed::Only(vec![])]
    );
    world.rewind_to(0).unwrap();
    world.step(&[], &[]);
    assert_eq!(world.changed_since(&mut bookmark), pulled);
    (0..5000).for_each(|_| _ = world.step(&[Input::default().walking(Vec3::flat(Fx::ZERO, Fx::ONE))], &[]));
    assert_eq!(world.changed_since(&mut bookmark), Changed::Everything);
}

#[test]
fn poses_join_up_from_tick_to_tick_through_a_traversal_and_snap_on_a_teleport() {
    let level = "room = [{ id = 'r', solids = [{ from = [1, -5], to = [1.2, 5], top = 1 }] }]
        prop = [{ id = 't', kind = 'teleporter', at = [3, 0], to_point = [50, 0] }, { id = 'b', kind = 'body', at = [0, 3, 9] }]";
    let mut game = Scenario::new(level, 1);
    let things = [Thing::Actor(P0), game.prop("b").id().into()];
    let (mut last, mut snaps, mut highest) = (things.map(|thing| game.world.motion(thing).unwrap().to), 0, Fx::ZERO);
    game.held[0] = Input::default().walking(Vec3::flat(Fx::ONE, Fx::ZERO));
    for tick in 0..70 {
        if tick == 3 {
            game.does("p0 traverse")
        } else {
            game.wait(1)
        };
        for (thing, last) in things.iter().zip(&mut last) {
            let motion = game.world.motion(*thing).unwrap();
            let is_snap = !(motion.from - *last).is_within(fx("0.001"));
            assert!(
                (motion.to - motion.from).is_within(fx("0.2")) && (!is_snap || motion.from == motion.to),
                "tick {tick}: {motion:?}"
            );
            (*last, snaps) = (motion.to, snaps + u32::from(is_snap));
        }
        highest = highest.max(last[0].z);
    }
    assert_eq!((snaps, highest), (1, Fx::ONE));
}

fn frame_time() -> Fx {
    Fx::ratio(1, 60)
}

fn pose_of(scene: &Scene, thing: impl Into<Thing>) -> Pose {
    let thing = thing.into();
    *scene.things().find(|(look, _)| look.thing == thing).unwrap().1
}

#[test]
fn a_door_is_drawn_through_its_whole_swing_and_then_costs_nothing() {
    let level = "prop = [{ id = 'd', kind = 'door', at = [2, 0] }, { id = 'g', kind = 'gate' }]";
    let (mut world, mut scene) = (World::with_seats(compile(&Rules::standard(), level), 0, 1), Scene::default());
    let door = world.content().find_prop("d").unwrap();
    assert_eq!(scene.update(&world, Fx::ONE, frame_time()).appeared, [Thing::Actor(P0), door.into()]);
    world.step(&[Input::default().with(Command::verb(verbs::USE, door))], &[]);
    let (mut phases, mut progress) = (Vec::new(), Vec::new());
    for _ in 0..40 {
        for share in [Fx::ONE.half(), Fx::ONE] {
            let changes = scene.update(&world, share, frame_time());
            phases.extend(changes.looks.iter().map(|look| look.phase));
            progress.extend(changes.poses.iter().map(|pose| pose.progress));
        }
        world.step(&[], &[]);
    }
    assert_eq!((phases, progress.len(), progress.last()), (vec!["opening", "open"], 60, Some(&Fx::ONE)));
    assert!(progress.is_sorted());
    assert_eq!(*scene.update(&world, Fx::ZERO, frame_time()), SceneChanges::default());
}

#[test]
fn a_wrong_prediction_is_eased_away_and_a_turn_goes_the_short_way() {
    let (mut world, mut scene) =
        (World::with_seats(compile(&Rules::standard(), "name = 'yard'"), 0, 1), Scene::default());
    let walking = |x| [Input::default().walking(Vec3::flat(Fx::int(x), Fx::ZERO))];
    for _ in 0..8 {
        world.step(&walking(1), &[]);
        scene.update(&world, Fx::ONE, frame_time());
    }
    let mut drawn = pose_of(&scene, P0).position.x;
    assert!(drawn > fx("0.5"));
    world.rewind_to(0).unwrap();
    (0..8).for_each(|_| _ = world.step(&walking(0), &[]));
    for _ in 0..60 {
        world.step(&walking(0), &[]);
        scene.update(&world, Fx::ONE, frame_time());
        let step = std::mem::replace(&mut drawn, pose_of(&scene, P0).position.x) - drawn;
        assert!(step >= Fx::ZERO && step < fx("0.08"), "{step}");
    }
    assert_eq!(drawn, Fx::ZERO);
    for degrees in [350, 10] {
        world.step(&[Input::default().looking(Angle::degrees(Fx::int(degrees)))], &[]);
        scene.update(&world, Fx::ONE.half(), frame_time());
    }
    assert!(pose_of(&scene, P0).facing.between(Angle(0)) <= Angle(1));
}

#[test]
fn a_rollback_of_a_crowd_is_listed_and_another_world_is_not() {
    let bodies: String =
        (0..400).map(|at| format!("{{ id = 'b{at}', kind = 'body', at = [{at}, 5, 900] }},")).collect();
    let (mut world, mut seen) =
        (World::with_seats(compile(&Rules::standard(), &format!("prop = [{bodies}]")), 0, 1), Bookmark::default());
    (0..12).for_each(|_| _ = world.step(&[], &[]));
    world.changed_since(&mut seen);
    world.rewind_to(4).unwrap();
    (0..9).for_each(|_| _ = world.step(&[], &[]));
    assert!(matches!(world.changed_since(&mut seen), Changed::Only(things) if things.len() == 400));
    assert_eq!(world.clone().changed_since(&mut seen), Changed::Everything);
}

/// Bots play with wrong guesses taken back and the world swapped for its snapshot, as behind the driver.
#[test]
fn what_a_scene_has_said_adds_up_to_the_world() {
    for seed in 0..16 {
        let content = compile(&Rules::standard(), &crate::properties::random::level_text(seed));
        let mut world = World::with_seats(content.clone(), seed, 2);
        let mut bots = [0, 1].map(|seat| tickwire_tools::bots::Bot::new(seed, seat));
        let (mut scene, mut told) = (Scene::default(), std::collections::BTreeMap::new());
        for frame in 0..600 {
            let rerun = if frame % 7 == 6 && world.rewind_to(world.tick() - 5).is_ok() { 5 } else { 0 };
            for _ in 0..rerun + [1, 0, 2, 1][frame % 4] {
                let inputs = bots.each_mut().map(|bot| bot.think(&world));
                world.step(&inputs, &[]);
            }
            if frame % 97 == 96 {
                world = World::restore(content.clone(), &world.snapshot()).unwrap();
            }
            // After so long a frame nothing is left of a correction.
            let changes = scene.update(&world, Fx::ONE, Fx::int(100_000));
            assert!(changes.gone.iter().all(|thing| told.remove(thing).is_some()), "seed {seed}");
            assert!(changes.appeared.iter().all(|&thing| told.insert(thing, (None, None)).is_none()), "seed {seed}");
            changes.looks.iter().for_each(|look| told.get_mut(&look.thing).unwrap().0 = Some(*look));
            changes.poses.iter().for_each(|pose| told.get_mut(&pose.thing).unwrap().1 = Some(*pose));
            let mut fresh = Scene::default();
            assert_eq!(fresh.update(&world, Fx::ONE, Fx::ZERO).appeared.len(), told.len(), "seed {seed}");
            for (look, pose) in fresh.things() {
                let (Some(told_look), Some(told_pose)) = told[&look.thing] else { panic!("seed {seed}: {look:?}") };
                let is_there = (told_pose.position - pose.position).is_within(Fx::milli(1));
                let rest = |it: &Pose| (it.room, it.facing, it.progress);
                assert!(
                    told_look == *look && is_there && rest(&told_pose) == rest(pose),
                    "seed {seed}, frame {frame}: {look:?} {told_pose:?} {pose:?}"
                );
            }
        }
    }
}
