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
