//! Slopes, angled walls, ceilings, stairs and jumps.

use std::sync::{Arc, Mutex};

use tickwire_sim::*;

use crate::scenario::{P0, Scenario, fx, game, problems};

const TOWER: &str = include_str!("../../../../examples/levels/tower.toml");
const TOWER_SCRIPT: &str = include_str!("../../../../examples/levels/tower.script");

fn room(keys: &str) -> String {
    format!("room = [{{ id = 'r', {keys} }}]\n")
}

/// Walks east or west, and counts the ticks that end in the air.
fn ticks_airborne(game: &mut Scenario, x: i32, ticks: u32) -> usize {
    (0..ticks).filter(|_| game.walk(0, x, 0, 1).world.ground_under(P0).is_none()).count()
}

#[test]
fn the_tower_passes_its_script() {
    Scenario::new(TOWER, 3).play(TOWER_SCRIPT);
}

#[test]
fn a_slope_is_walked_up_and_down_at_full_speed_without_leaving_it() {
    for speed in [4, 40] {
        let solids =
            "solids = [{ from = [1, -2], to = [5, 2], top = 3, slope = 'east' }, { from = [5, -2], to = [12, 2] }]";
        let mut game = Scenario::new(&format!("player.speed = {speed}\n{}", room(solids)), 1);
        assert_eq!(ticks_airborne(&mut game, 1, 480 / speed), 0);
        game.expect("p0 at 8 0; p0 height 3 0");
        assert_eq!(ticks_airborne(&mut game, -1, 480 / speed), 0);
        game.expect("p0 at 0 0; p0 height 0 0");
    }
}

#[test]
fn standing_on_a_slope_changes_nothing() {
    let mut game = Scenario::new(&room("solids = [{ from = [1, -2], to = [5, 2], top = 3, slope = 'east' }]"), 1);
    let rested = *game.walk(0, 1, 0, 40).wait(1).world.actor(P0).unwrap();
    assert!(rested.position.z > Fx::ONE);
    assert_eq!(game.wait(60).world.actor(P0), Some(&rested));
}

#[test]
fn a_slope_past_the_limit_is_a_wall_and_is_slid_down() {
    let slope = |top: &str| room(&format!("solids = [{{ from = [1, -9], to = [4, 9], top = {top}, slope = 'east' }}]"));
    Scenario::new(&slope("3"), 1).walk(0, 1, 0, 60).expect("p0 height 3");
    Scenario::new(&slope("3.1"), 1).walk(0, 1, 1, 60).expect("p0 at 0.7 2.828; p0 height 0 0");
    Scenario::new(&format!("player.slope_limit = 50\n{}", slope("3.1")), 1).walk(0, 1, 0, 60).expect("p0 height 3.1");

    let mut dropped =
        Scenario::new(&format!("player.jump = 1\n{}", slope("6").replace("'r',", "'r', spawn = [[3, 0, 5]],")), 1);
    dropped.wait(30).is_refused("p0 jump", Refusal::Airborne).wait(90).expect("p0 height 0 0; p0 at 0.7 0 0.1");
}

#[test]
fn a_wall_at_an_angle_is_slid_along_over_its_joints_and_stops_anything_in_a_corner() {
    let pieces: String = (0..8).map(|n| format!("{{ from = [{n}, {}], to = [{}, {n}] }},", n - 1, n + 1)).collect();
    let mut game = Scenario::new(&room(&format!("walls = [{pieces}]")), 1);
    // A quarter of a metre to the wall, and then half of the speed along each axis.
    game.walk(0, 1, 0, 120).expect("p0 at 4.129 3.871 0.01");

    let vee =
        "walls = [{ from = [0, 3], to = [6, 0], thickness = 0.01 }, { from = [0, -3], to = [6, 0], thickness = 0.01 }]";
    for speed in [4, 1_000_000] {
        let mut game = Scenario::new(&format!("player.speed = {speed}\n{}", room(vee)), 1);
        let wedged = game.walk(0, 1, 0, 100).expect("p0 at 5.089 0 0.01").position(0);
        assert!((game.walk(0, 1, 0, 20).position(0) - wedged).is_within(fx("0.0001")));
    }
}

#[test]
fn stairs_are_walked_down_on_the_ground_and_a_higher_edge_is_fallen_from() {
    let stairs: String = (1..=12)
        .map(|n| format!("{{ from = [{}, -2], to = [9, 2], top = {} }},", f64::from(n) * 0.3, f64::from(n) * 0.2))
        .collect();
    let level = room(&format!("solids = [{stairs}]"));
    let mut game = Scenario::new(&level, 1);
    assert_eq!(ticks_airborne(&mut game, 1, 68), 0);
    assert_eq!(ticks_airborne(game.expect("p0 height 2.4"), -1, 70), 0);
    game.expect("p0 height 0 0");

    let mut old = Scenario::new(&level, 1).under_rules_1();
    assert!(ticks_airborne(old.walk(0, 1, 0, 68), -1, 70) > 30);

    let mut ledge =
        Scenario::new(&room("spawn = [[0, 0, 0.5]], solids = [{ from = [-1, -1], to = [1, 1], top = 0.5 }]"), 1);
    assert!(ticks_airborne(&mut ledge, 1, 60) > 15);
}

#[test]
fn a_jump_reaches_its_height_at_any_tick_rate_and_needs_ground() {
    for rate in [10, 30, 60, 144] {
        let mut game = Scenario::new(&format!("tick_rate = {rate}\nplayer.jump = 1.25"), 1);
        game.does("p0 jump").is_refused("p0 jump", Refusal::Airborne);
        let highest = (0..2 * rate).map(|_| game.wait(1).position(0).z).max().unwrap();
        assert!((fx("1.25")..fx("1.27")).contains(&highest), "{highest} at {rate}");
        game.expect("p0 height 0 0").does("p0 jump");
    }
    Scenario::new("name = 'flat'", 1).is_refused("p0 jump", Refusal::NotSupported);
}

#[test]
fn a_ceiling_stops_a_jump_a_slope_a_climb_and_a_throw() {
    let mut game = Scenario::new(&format!("player.jump = 2\n{}", room("ceiling = 2.3")), 1);
    game.does("p0 jump");
    assert_eq!((0..60).map(|_| game.wait(1).position(0).z).max(), Some(fx("2.3") - fx("1.8")));

    let slope = room("ceiling = 2.8, solids = [{ from = [1, -9], to = [5, 9], top = 2, slope = 'east' }]");
    Scenario::new(&slope, 1).walk(0, 1, 1, 90).expect("p0 height 1; p0 at 2.7 4.243 0.02");

    let ledge = room("ceiling = 2.8, solids = [{ from = [0.5, -9], to = [5, 9], top = 1.5 }]");
    Scenario::new(&ledge, 1).is_refused("p0 traverse", Refusal::Obstructed);

    let mut thrown =
        Scenario::new(&(room("ceiling = 3") + "prop = [{ id = 'b', kind = 'body', weight = 1, at = [1, 0] }]"), 1);
    thrown.held[0] = Input::default().looking(Angle(0)).pitched(50);
    thrown.does("p0 grab b").wait(30).does("p0 throw");
    assert_eq!(thrown.prop("b").bounds().max.z, Fx::int(3));
}

#[test]
fn a_low_wall_at_an_angle_is_vaulted_and_a_high_one_hides_what_is_behind_it() {
    let level = |top: u8| {
        room(&format!("walls = [{{ from = [-1, -2], to = [3, 2], top = {top} }}]"))
            + "prop = [{ id = 's', kind = 'switch', at = [2, 0, 1.5] }]"
    };
    let mut game = Scenario::new(&level(1), 1);
    game.does("p0 use s").does("p0 traverse").wait(31).expect("p0 at 1.74 0 0.02; p0 height 0 0");
    Scenario::new(&level(3), 1)
        .is_refused("p0 use s", Refusal::OutOfSight)
        .is_refused("p0 traverse", Refusal::Obstructed);
}

#[test]
fn what_is_put_or_dropped_on_a_slope_lies_on_it() {
    let level = room("spawn = [[3, 0, 1]], solids = [{ from = [1, -2], to = [5, 2], top = 2, slope = 'east' }]")
        + "player.items = { coin = 1 }\nitem = [{ id = 'coin' }]\nprop = [{ id = 'b', kind = 'body', at = [4, 1, 3] }]";
    assert_eq!(problems(&level), [""; 0]);
    let mut game = Scenario::new(&level, 1);
    game.expect("p0 at 3 0 0; p0 height 1.15 0.001").does("p0 drop coin").wait(60);
    let pile = game.world.props().find(|prop| prop.kind() == "pile").unwrap().position();
    assert_eq!(format!("{pile} {:.3}", game.prop("b").position()), "[3.00, 0.00, 1.00] [4.000, 1.000, 1.625]");
    assert_eq!(game.world.velocity(game.prop("b").id()), None);
}

#[test]
fn a_move_says_what_it_touched() {
    struct Eastward(Arc<Mutex<Contacts>>);
    impl Movement for Eastward {
        fn step(&self, ctx: &mut Ctx<'_>, actor: ActorId, _: &Input) {
            *self.0.lock().unwrap() = ctx.move_and_slide(actor, Vec3::flat(Fx::int(6), Fx::ZERO));
        }
    }
    let last = Arc::new(Mutex::new(Contacts::default()));
    let rules = game().movement(Eastward(last.clone())).build().unwrap();
    let level = room(
        "ceiling = 3, solids = [{ from = [1, -2], to = [3, 2], top = 1, slope = 'east' }, { from = [3, -2], to = [9, 2], top = 1 }]",
    ) + "player.jump = 1\nprop = [{ id = 'd', kind = 'door', at = [6, 0, 1] }]";
    let mut game = Scenario::with_rules(&rules, &level, 1);
    let mut after = |ticks: u64| (game.wait(ticks).prop("d").id(), *last.lock().unwrap()).1;
    let up = Vec3::up(Fx::ONE);
    let level = after(2);
    assert_eq!((level.ground.unwrap().normal, level.wall, level.ceiling), (up, None, None));
    let slope = after(15);
    assert_eq!(
        format!("{:.3} {:.3} {:?}", slope.ground.unwrap().normal, slope.motion, slope.wall),
        "[-0.447, 0.000, 0.894] [0.100, 0.000, 0.050] None"
    );
    let wall = after(60).wall.unwrap();
    assert_eq!((wall.prop, wall.normal), (Some(game.prop("d").id()), Vec3::flat(-Fx::ONE, Fx::ZERO)));
    game.does("p0 jump");
    assert!(!last.lock().unwrap().is_grounded());
    assert!((0..5).any(|_| (game.wait(1), last.lock().unwrap().ceiling).1.is_some_and(|hit| hit.normal == -up)));
}

#[test]
fn a_wall_a_slope_or_a_ceiling_that_cannot_be_built_is_refused() {
    for (keys, message) in [
        ("walls = [{ from = [1, 1], to = [1, 1] }]", "the wall has no length"),
        ("walls = [{ from = [1, 1], to = [2, 2], thickness = 0 }]", "`thickness` must be at least"),
        ("solids = [{ from = [1, 1], to = [1, 2], slope = 'east' }]", "no length in that direction"),
        ("solids = [{ from = [1, 1], to = [2, 2], slope = 'up' }]", "north"),
        ("ceiling = 1.5", "it must be at least 1.8"),
    ] {
        let found = problems(&room(keys));
        assert!(found.len() == 1 && found[0].contains(message), "{found:?}");
    }
}

#[test]
fn a_games_movement_can_face_and_fall_back_on_the_built_in_walk() {
    struct Stiff;
    impl Movement for Stiff {
        fn step(&self, ctx: &mut Ctx<'_>, actor: ActorId, input: &Input) {
            if input.holds(Button::Peek) { ctx.face(actor, input) } else { Walking.step(ctx, actor, input) }
        }
    }
    let mut game = Scenario::with_rules(&game().movement(Stiff).build().unwrap(), "name = 'flat'", 1);
    game.walk(0, 1, 0, 15).expect("p0 at 1 0");
    let glance = Input::default().looking(Angle(9000)).pitched(7).holding(Button::Peek, true);
    game.step(&[glance], &[]);
    let actor = game.world.actor(P0).unwrap();
    assert_eq!((actor.facing, actor.pitch), (Angle(9000), glance.pitch()));
}

/// The contacts of each of some ticks, on the way east. The player jumps on the first if `jumps`.
fn contacts(level: &str, speed: i32, jumps: bool) -> Vec<(Contacts, Vec3)> {
    let met = Arc::new(Mutex::new(Vec::new()));
    let noted = met.clone();
    let rules = crate::scenario::rules_with(move |ctx| {
        if jumps && ctx.tick() == 1 {
            ctx.jump(P0, Fx::ONE).unwrap();
        }
        let contacts = ctx.move_and_slide(P0, Vec3::flat(speed.into(), Fx::ZERO));
        noted.lock().unwrap().push((contacts, ctx.actor(P0).unwrap().position));
    });
    let mut world = World::with_seats(crate::scenario::compile(&rules, level), 0, 1);
    (0..40).for_each(|_| _ = world.step(&[], &[]));
    met.lock().unwrap().clone()
}

#[test]
fn a_steep_slope_is_a_wall_to_a_move_and_a_ceiling_is_met_only_on_the_way_up() {
    let steep = room("solids = [{ from = [1, -9], to = [2, 9], top = 5, slope = 'east' }]");
    let (last, feet) = contacts(&steep, 6, false).pop().unwrap();
    assert!(last.is_grounded() && last.wall.is_some_and(|hit| hit.normal.x < -fx("0.9") && hit.point == feet));
    let ceilings = |level: &str, jumps| contacts(level, 0, jumps).iter().filter(|it| it.0.ceiling.is_some()).count();
    assert_eq!((ceilings(&room("ceiling = 1.8"), false), ceilings(&room("ceiling = 2"), true)), (0, 1));
}

#[test]
fn a_slope_is_ground_and_the_low_lip_of_a_steep_one_is_stepped_onto() {
    let lip = "solids = [{ from = [1, -9], to = [1.1, 9], top = 0.3, slope = 'east' }, { from = [1.1, -9], to = [9, 9], top = 0.3 }]";
    let mut game = Scenario::new(&room(lip), 1);
    assert_eq!(ticks_airborne(&mut game, 1, 45), 0);
    game.expect("p0 at 3 0 0.1; p0 height 0.3");
    let raised = "spawn = [[0, 0, 2]], solids = [{ from = [-9, -9], to = [9, 9], top = 2 }, { from = [1, -9], to = [3, 9], floor = 2, top = 3, slope = 'east' }]";
    let mut game = Scenario::new(&room(raised), 1);
    assert_eq!(ticks_airborne(&mut game, 1, 42), 0);
    game.expect("p0 at 2.8 0; p0 height 3");
}

#[test]
fn a_fast_climb_meets_what_hangs_over_the_slope_and_a_step_is_taken_sideways_too() {
    let beam = "solids = [{ from = [0.5, -9], to = [6.5, 9], top = 6, slope = 'east' }, { from = [-9, -9], to = [9, 9], floor = 3, top = 3.1 }]";
    let mut game = Scenario::new(&format!("player.speed = 200\n{}", room(beam)), 1);
    game.walk(0, 1, 0, 3).expect("p0 height 1.2");
    let kerb =
        room("solids = [{ from = [-9, 1], to = [9, 9], top = 0.3 }, { from = [-9, -9], to = [9, -1], floor = 1 }]");
    Scenario::new(&kerb, 1).walk(0, 0, 1, 30).expect("p0 at 0 2; p0 height 0.3");
}
