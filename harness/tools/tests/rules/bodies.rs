use tickwire_sim::*;

use super::props::props;
use super::wiring::button;
use crate::scenario::*;

fn body(id: &str, at: &str, keys: &str) -> String {
    format!("{{ id = '{id}', kind = 'body', at = [{at}], {keys} }},")
}

fn at(game: &Scenario, id: &str) -> String {
    game.prop(id).position().to_string()
}

fn is_asleep(game: &Scenario) -> bool {
    game.world.records().unwrap().iter().all(|record| record.table != "awake")
}

#[test]
fn a_body_is_grabbed_along_the_line_of_sight_and_follows_the_hold_point() {
    let mut game = props(&body("b", "1.5, 0", ""));
    game.is_refused("p0 grab", Refusal::NoTarget).held[0] = Input::default().looking(Angle(0)).pitched(-30);
    game.wait(1).does("p0 grab").held[0] = Input::default().looking(Angle(0));
    assert_eq!(at(game.wait(90), "b"), "[1.00, 0.00, 1.37]");
    let trailing = game.walk(0, 1, 0, 30).prop("b").position().x;
    assert!(trailing > fx("2") && trailing < fx("2.9"), "{trailing}");
    assert_eq!(at(game.wait(60).does("p0 let_go").wait(60), "b"), "[3.00, 0.00, 0.00]");
    assert!(is_asleep(&game));
}

#[test]
fn a_heavier_body_takes_longer_to_lift_and_past_the_limit_is_refused() {
    let mut game = props(
        &[
            body("light", "1, 0", "weight = 5"),
            body("heavy", "0, 1", "weight = 50"),
            body("safe", "-1, 0", "weight = 51"),
        ]
        .concat(),
    );
    game.is_refused("p0 grab safe", Refusal::TooHeavy).does("p0 grab light; p1 grab heavy").wait(6);
    assert_eq!(
        [0, 1].map(|seat| game.world.grip(game.actor(seat)).unwrap().progress(&game.world)),
        [Fx::ONE, Fx::ratio(1, 10)]
    );
    game.is_refused("p1 throw", Refusal::TooSoon).does("p0 throw");
}

#[test]
fn a_body_has_one_holder_and_a_leaver_lets_go() {
    let mut game = props(&[body("a", "1, 0", ""), body("b", "0, 1", "")].concat());
    game.does("p0 grab a")
        .is_refused("p1 grab a", Refusal::Occupied)
        .is_refused("p0 grab b", Refusal::Busy)
        .does("p0 leave; p1 grab a");
}

#[test]
fn a_held_body_can_be_rotated_and_is_thrown_with_a_set_force() {
    for (weight, speed) in [(10, 6), (20, 3)] {
        let mut game = props(&body("b", "1, 0", &format!("weight = {weight}")));
        game.is_refused("p0 rotate 90", Refusal::Empty)
            .does("p0 grab b")
            .does("p0 rotate 90")
            .wait(60)
            .does("p0 throw");
        assert_eq!(game.world.velocity(game.prop("b").id()).unwrap().x, Fx::int(speed));
        assert_eq!(game.prop("b").as_kind::<props::Body>().unwrap().state.turned, Angle(1 << 14));
    }
}

#[test]
fn a_thrown_body_stops_at_a_wall_or_slides_to_rest() {
    let thrown = |solids: &str| {
        let mut game = Scenario::new(
            &format!("room = [{{ id = 'r', solids = [{solids}] }}]\nprop = [{}]", body("b", "1, 0", "")),
            1,
        );
        assert!(is_asleep(game.does("p0 grab b").wait(60).does("p0 throw").wait(150)));
        game.prop("b").position().x
    };
    assert_eq!(thrown("{ from = [3, -5], to = [3.01, 5] }"), fx("2.75"));
    let slid = thrown("");
    assert!(slid > Fx::int(7) && slid < fx("7.5"), "3.2 m in the air and 3 m on the ground, from 1 m out: {slid}");
}

#[test]
fn bodies_fall_stack_block_and_wake_when_what_they_rest_on_goes() {
    let shelf = "{ id = 'shelf', kind = 'breakable', at = [2, 0], size = [1, 1, 1], health = 1 },";
    let mut game = props(&[shelf.into(), body("a", "2, 0, 2", ""), body("b", "2, 0, 4", "")].concat());
    assert!(is_asleep(game.wait(60)));
    assert_eq!([at(&game, "a"), at(&game, "b")], ["[2.00, 0.00, 1.00]", "[2.00, 0.00, 1.50]"]);
    game.does("p0 attack shelf").wait(60).walk(0, 1, 0, 40).expect("p0 at 1.45 0");
    assert_eq!([at(&game, "a"), at(&game, "b")], ["[2.00, 0.00, 0.00]", "[2.00, 0.00, 0.50]"]);
}

#[test]
fn a_body_presses_a_plate_and_can_be_a_puzzles_piece() {
    let rest = "{ id = 'socket', kind = 'plate', at = [0, 0], size = [3, 3, 0.2], only = ['idol'], outputs = 'z' }, { id = 'z', kind = 'puzzle', at = [9, 9], sequence = ['socket'] }";
    let mut game = props(
        &[
            body("rock", "0, 1", ""),
            body("idol", "2, 0", ""),
            button("reset", "{ to = 'idol', action = 'reset' }").replace("[1, 0]", "[-1, 0]"),
            rest.into(),
        ]
        .concat(),
    );
    game.expect("socket is off")
        .does("p0 grab idol")
        .wait(60)
        .does("p0 let_go")
        .wait(40)
        .expect("socket is on; z is solved");
    assert_eq!(at(game.does("p0 use reset").wait(1).expect("socket is off"), "idol"), "[2.00, 0.00, 0.00]");
}

#[test]
fn bodies_let_go_of_in_one_place_stack() {
    let mut game = props(&[body("a", "1, 1", ""), body("b", "1, -1", "")].concat());
    assert!(is_asleep(game.does("p0 grab a; p1 grab b").wait(90).does("p0 let_go; p1 let_go").wait(90)));
    assert_eq!([at(&game, "a"), at(&game, "b")], ["[1.00, 0.00, 0.50]", "[1.00, 0.00, 0.00]"]);
}

#[test]
fn a_body_is_let_go_when_it_is_left_behind_or_its_holder_dies() {
    let pen = "room = [{ id = 'a', solids = [{ from = [-9, 0.4], to = [99, 0.5], floor = 0.4 }, { from = [0.3, 0.5], to = [0.4, 3] }] }]";
    let mut game = Scenario::new(&format!("player.crouch_height = 0.3\n{pen}\nprop = [{}]", body("b", "0, 1", "")), 1);
    game.held[0] = Input::default().holding(Button::Crouch, true);
    assert_eq!(game.wait(1).does("p0 grab b").walk(0, 1, 0, 240).seen("released"), 1);
    let mut game = Scenario::new(&format!("player.health = 1\nprop = [{}]", body("b", "0, 1", "")), 2);
    game.does("p0 grab b").does("p1 attack p0").does("p1 grab b");
}

#[test]
fn a_body_behind_a_wall_cannot_be_grabbed() {
    let level = "room = [{ id = 'r', solids = [{ from = [0.6, -5], to = [0.7, 5] }] }]
        prop = [{ id = 'b', kind = 'body', at = [1.5, 0], size = [0.5, 0.5, 2] }]";
    Scenario::new(level, 1).is_refused("p0 grab", Refusal::NoTarget).is_refused("p0 grab b", Refusal::OutOfSight);
    Scenario::new(&level.replace("-5", "4"), 1).does("p0 grab");
}

#[test]
fn a_level_can_change_the_lifting_limit_and_the_throwing_force() {
    let level =
        format!("player = {{ lift_limit = 100, throw_force = 200 }}\nprop = [{}]", body("b", "1, 0", "weight = 100"));
    let mut game = Scenario::new(&level, 1);
    game.does("p0 grab b").wait(90).does("p0 throw");
    assert_eq!(game.world.velocity(game.prop("b").id()).unwrap().x, Fx::int(2));
}

#[test]
fn a_level_can_change_the_hold_distance() {
    let mut game = Scenario::new(&format!("player.hold_distance = 2\nprop = [{}]", body("b", "1.5, 0", "")), 1);
    assert_eq!(at(game.does("p0 grab b").wait(90), "b"), "[2.00, 0.00, 1.37]");
}

#[test]
fn bodies_on_one_spot_make_a_stack_at_once_and_under_rules_1_over_several_ticks() {
    let heap = || props(&(0..40).map(|n| body(&format!("b{n}"), "5, 5, 0.25", "")).collect::<String>());
    let heights = |game: &Scenario| {
        let bodies = (0..40).map(|n| game.prop(&format!("b{n}")).position().z);
        bodies.collect::<std::collections::BTreeSet<_>>()
    };
    let (mut game, mut old) = (heap(), heap().under_rules_1());
    old.world.step(&[], &[]);
    assert_eq!((heights(game.wait(1)).len(), heights(&old).len()), (40, 2));
    assert!(heights(game.wait(300)).into_iter().eq((0..40).map(|n| Fx::ratio(n, 2))) && is_asleep(&game));
}

#[test]
fn bodies_that_begin_on_one_spot_on_the_ground_stack_too() {
    let mut game = props(&["a", "b", "c"].map(|id| body(id, "5, 5", "")).concat());
    game.wait(60);
    assert_eq!(["c", "a", "b"].map(|id| game.prop(id).position().z), [0, 1, 2].map(|n| Fx::ratio(n, 2)));
}

#[test]
fn a_large_heap_gives_up_one_body_a_tick_and_ends_as_a_stack_while_others_fall_as_usual() {
    let count = limits::HEAPED_BODIES as i64 + 4;
    let heap: String = (0..count).map(|n| body(&format!("b{n}"), "5, 5", "")).collect();
    let mut game = props(&(heap + &body("z", "9, 9, 1", "")));
    let heights = |game: &Scenario| {
        let bodies = (0..count).map(|n| game.prop(&format!("b{n}")).position().z);
        bodies.collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!([0; 4].map(|_| heights(game.wait(1)).len()), [2, 3, 4, count as usize]);
    assert!(game.prop("z").position().z < Fx::ONE);
    assert!(heights(game.wait(60)).into_iter().eq((0..count).map(|n| Fx::ratio(n, 2))) && is_asleep(&game));
}
