//! Dials, puzzles, hiding spots and displays.

use tickwire_sim::props::{Dial, Display, DisplayStatus, Puzzle, PuzzleCheck};
use tickwire_sim::props::{DisplayType, HidingSpot};
use tickwire_sim::*;

use super::props::props;
use super::wiring::{button, relay};
use crate::scenario::*;

fn dial(keys: &str) -> Scenario {
    let dial = format!(
        "{{ id = 'd', kind = 'dial', at = [1, 0], max = 4, thresholds = [{{ at = 2, outputs = 'up', on_fall = 'down' }}], {keys} }}"
    );
    props(&[relay("up", ""), relay("down", ""), dial].concat())
}

fn value(game: &Scenario) -> i32 {
    game.prop("d").as_kind::<Dial>().unwrap().state.value
}

#[test]
fn a_dial_moves_by_steps_within_its_range_and_fires_at_thresholds() {
    let mut game = dial("step = 3");
    game.is_refused("p0 lower d", Refusal::NotNeeded)
        .does("p0 use d")
        .does("p0 use d")
        .expect("d is on")
        .does("p0 lower d");
    assert_eq!((value(&game), game.activations()), (1, vec!["d", "up", "d", "d", "down"]));
}

#[test]
fn a_dial_takes_its_travel_time_for_each_step() {
    let mut game = dial("travel = '10t'");
    assert_eq!(game.does("p0 use d").does("p0 use d").wait(4).expect("d is turning").prop("d").progress(), fx("0.125"));
    assert_eq!((game.wait(14).activated("up"), game.wait(1).activated("up"), value(&game)), (0, 1, 2));
}

#[test]
fn a_dial_keeps_turning_while_the_button_is_held() {
    let mut game = dial("input = { hold = '5t' }");
    game.wait(6).held[0] = Input::default().holding(Button::Interact, true);
    assert_eq!((value(game.wait(11)), value(game.wait(60))), (2, 4));
}

fn puzzle(keys: &str) -> Scenario {
    let steps = [button("a", "'z'"), button("b", "'z'"), relay("won", ""), relay("lost", "")].concat();
    props(&format!(
        "{steps} {{ id = 'door', kind = 'door', at = [5, 0], locked = true }}, {{ id = 'z', kind = 'puzzle', at = [1, 0], outputs = 'won', on_fail = 'lost', {keys} }}"
    ))
}

#[test]
fn solving_a_combination_grants_unlocks_sets_facts_and_fires_once() {
    let mut game = puzzle("combination = [0, 7], grants = { gem = 2 }, unlocks = ['door'], facts = { safe = 3 }");
    game.expect("z is idle").does("p0 enter z 1").expect("z is active").does("p0 enter z 7").expect("z is failed");
    game.does("p0 enter z 0").does("p1 enter z 7").expect("z is solved; p1 has gem 2; door is closed; fact safe 3");
    game.is_refused("p0 enter z 0", Refusal::NotNeeded).does("p0 use a").expect("p1 has gem 2");
    assert_eq!((game.activated("lost"), game.activated("won")), (1, 1));
}

#[test]
fn a_sequence_must_be_signalled_in_order() {
    let mut game = puzzle("sequence = ['a', 'b', 'a']");
    game.does("p0 use a")
        .does("p0 use a")
        .expect("z is failed")
        .does("p0 use a")
        .does("p0 use b")
        .does("p1 use a")
        .expect("z is solved");
}

#[test]
fn symbols_are_matched_by_turning_wheels() {
    let mut game = puzzle("faces = ['sun', 'moon', 'star'], symbols = ['star', 'sun']");
    game.is_refused("p0 turn z 2", Refusal::Malformed)
        .does("p0 turn z 1")
        .does("p0 turn z 0")
        .does("p0 turn z 0")
        .does("p0 turn z 1");
    assert_eq!(game.expect("z is active").prop("z").as_kind::<Puzzle>().unwrap().entries(), [2, 2]);
    game.does("p0 turn z 1").expect("z is solved");
}

#[test]
fn pipes_are_turned_until_the_water_gets_through() {
    let mut game = puzzle("pipes = ['|F', '.J']");
    game.does("p0 turn z 0").does("p0 turn z 1").expect("z is active").does("p0 turn z 3").expect("z is solved");
}

#[test]
fn a_game_can_judge_a_puzzle_itself() {
    struct AddsUpToTen;
    impl PuzzleCheck for AddsUpToTen {
        fn judge(&self, _: &View, _: PropId, entries: &[u8]) -> Option<bool> {
            Some(entries.iter().map(|&n| u32::from(n)).sum::<u32>()).filter(|&sum| sum >= 10).map(|sum| sum == 10)
        }
    }
    let rules = game().puzzle_check("ten", AddsUpToTen).build().unwrap();
    let mut game =
        Scenario::with_rules(&rules, "prop = [{ id = 'z', kind = 'puzzle', at = [1, 0], check = 'ten' }]", 1);
    game.does("p0 enter z 11").expect("z is failed").does("p0 enter z 4").does("p0 enter z 6").expect("z is solved");
}

#[test]
fn a_countdown_fails_a_puzzle_and_a_retry_may_wait_or_be_refused() {
    let mut game = puzzle("combination = [1], countdown = '10t', retry_after = '5t'");
    game.does("p0 use z")
        .wait(9)
        .expect("z is active")
        .wait(1)
        .expect("z is failed")
        .is_refused("p0 enter z 1", Refusal::TooSoon);
    game.wait(4).expect("z is idle").does("p0 enter z 1").wait(20).expect("z is solved");
    puzzle("combination = [1], retry = false").does("p0 enter z 2").wait(9).is_refused("p0 enter z 1", Refusal::Locked);
}

#[test]
fn hints_have_a_count_and_a_cooldown() {
    let mut game = puzzle("combination = [1], hints = ['Small.', 'One.'], hint_cooldown = '5t'");
    game.does("p0 hint z")
        .is_refused("p0 hint z", Refusal::TooSoon)
        .wait(3)
        .does("p0 hint z")
        .wait(9)
        .is_refused("p0 hint z", Refusal::Empty);
    assert_eq!(game.prop("z").as_kind::<Puzzle>().unwrap().hints(), ["Small.", "One."]);
}

#[test]
fn a_door_with_a_puzzle_lock_opens_for_anyone_once_it_is_solved() {
    let mut game = props(
        "{ id = 'd', kind = 'door', at = [0, 2], puzzle = 'z' }, { id = 'z', kind = 'puzzle', at = [1, 0], combination = [1] }",
    );
    game.is_refused("p0 use d", Refusal::Locked).does("p1 enter z 1").does("p0 use d").expect("d is open");
}

const LOCKER: &str = "{ id = 'h', kind = 'hiding_spot', at = [2, 0], type = 'locker', tags = ['metal'], entry = [-1, 0], exit = [0, 1], enter_time = '10t', exit_time = '5t' },
    { id = 's', kind = 'switch', at = [1, 1] }";

#[test]
fn hiding_takes_time_blocks_everything_else_and_ends_at_the_exit() {
    let mut game = props(LOCKER);
    game.does("p0 use h")
        .expect("p0 at 1 0")
        .is_refused("p0 use h", Refusal::Busy)
        .is_refused("p1 use h", Refusal::Occupied);
    game.walk(0, 0, 1, 8)
        .expect("p0 at 2 0")
        .is_refused("p0 use s", Refusal::Hidden)
        .is_refused("p1 attack p0", Refusal::OutOfSight);
    game.does("p0 use h").wait(4).expect("p0 at 2 0").wait(1).expect("p0 at 2 1").does("p0 use s");
}

#[test]
fn an_occupant_can_be_seen_only_while_getting_in_or_peeking() {
    let mut game = props(LOCKER);
    let seen =
        |game: &Scenario| game.world.is_visible_from(P0, RoomId::default(), Vec3::new(9.into(), 0.into(), 1.into()));
    assert_eq!([seen(game.does("p0 use h")), seen(game.wait(10))], [true, false]);
    game.held[0] = Input::default().holding(Button::Peek, true);
    assert!(seen(game.wait(1)));
    game.held[0] = Input::default();
    assert!(!seen(game.wait(1)));
}

#[test]
fn a_spot_has_slots_and_a_leaver_frees_theirs_on_that_tick() {
    props(&LOCKER.replace("type =", "slots = 2, type =")).does("p0 use h; p1 use h");
    props(LOCKER).does("p0 use h").wait(3).does("p0 leave; p1 use h").does("p0 join").expect("p0 at 2 1");
}

#[test]
fn a_display_is_viewed_by_using_it_and_can_be_off_damaged_or_static() {
    let wires = [button("power", "'m'"), button("hit", "{ to = 'm', action = 'damage', amount = 50 }")].concat();
    let mut game = props(
        &(wires + "{ id = 'm', kind = 'display', at = [1, 0], type = 'hologram', status = 'off', camera = 'hit' }"),
    );
    game.is_refused("p0 use m", Refusal::Disabled)
        .does("p0 use power")
        .does("p0 use m")
        .does("p1 use hit")
        .expect("m is damaged");
    assert!(game.world.has_open(P0, game.prop("m").id()));
    assert_eq!(game.prop("m").as_kind::<Display>().unwrap().state.distortion, fx("0.5"));
    assert_eq!(game.does("p1 use hit").prop("m").as_kind::<Display>().unwrap().status(), DisplayStatus::Static);
    assert!(game.does("p0 use m").world.interaction(P0).is_none());
}

#[test]
fn a_wristwatch_is_carried() {
    let mut game = props("{ id = 'w', kind = 'display', at = [1, 0], type = 'wristwatch', content = 'map' }");
    game.does("p0 use w")
        .is_refused("p1 use w", Refusal::OutOfReach)
        .walk(0, -1, 0, 60)
        .does("p0 use w")
        .walk(0, -1, 0, 12);
    assert!(game.world.has_open(P0, game.prop("w").id()));
}

#[test]
fn a_dial_fires_thresholds_in_the_order_that_it_crosses_them() {
    let dial = "{ id = 'd', kind = 'dial', at = [1, 0], max = 3, value = 3, step = 3, thresholds = [{ at = 1, on_fall = 'one' }, { at = 2, on_fall = 'two' }] }";
    assert_eq!(
        props(&[relay("one", ""), relay("two", ""), dial.into()].concat()).does("p0 lower d").activations(),
        ["d", "two", "one"]
    );
}

#[test]
fn a_spot_can_forbid_peeking_and_one_that_is_a_trigger_can_still_be_left() {
    let mut game = props("{ id = 'h', kind = 'hiding_spot', at = [1, 0], activation = 'trigger', can_peek = false }");
    game.walk(0, 1, 0, 4).held[0] = Input::default().holding(Button::Peek, true);
    assert_eq!(game.wait(40).world.hiding(P0).unwrap().stage, HidingStage::Hidden);
    assert!(game.does("p0 use h").wait(40).world.hiding(P0).is_none());
}

#[test]
fn switching_a_display_off_or_shutting_a_chest_frees_whoever_had_it_open() {
    for keys in ["kind = 'display', type = 'projection'", "kind = 'container', menu = true"] {
        let mut game =
            props(&format!("{} {{ id = 'm', at = [1, 0], {keys} }}", button("shut", "{ to = 'm', action = 'close' }")));
        assert!(
            game.does("p0 use m").world.interaction(P0).is_some()
                && game.does("p1 use shut").world.interaction(P0).is_none()
        );
    }
}

#[test]
fn plates_make_a_sequence_and_a_solved_puzzle_rewards_nobody_twice() {
    let plates = "{ id = 'a', kind = 'plate', at = [2, 0], outputs = 'z' }, { id = 'b', kind = 'plate', at = [-2, 0], outputs = 'z' },
        { id = 'z', kind = 'puzzle', at = [9, 9], sequence = ['a', 'b'], grants = { gem = 1 } }";
    let mut game = props(&(button("redo", "{ to = 'z', action = 'reset' }, { to = 'z', action = 'open' }") + plates));
    game.walk(0, 1, 0, 20).expect("z is active").walk(0, -1, 0, 40).expect("z is solved");
    game.walk(0, 1, 0, 40).walk(0, -1, 0, 40).does("p1 use redo").expect("z is solved; p0 has gem 1; p1 has gem 0");
    assert_eq!(game.activated("z"), 1);
}

#[test]
fn getting_into_a_spot_takes_exactly_its_time() {
    props(LOCKER).does("p0 use h").wait(9).expect("p0 at 1 0").wait(1).expect("p0 at 2 0");
}

#[test]
fn a_spot_has_a_type_and_tags_and_a_peeker_is_not_seen_through_a_wall_or_from_another_room() {
    let level = "room = [{ id = 'a', spawn = [[0, 0]], solids = [{ from = [4, -9], to = [5, 9] }] }, { id = 'b' }]
        prop = [{ id = 'h', kind = 'hiding_spot', room = 'a', at = [2, 0], type = 'locker', tags = ['metal'] }]";
    let mut game = Scenario::new(level, 1);
    game.does("p0 use h").held[0] = Input::default().holding(Button::Peek, true);
    game.wait(40);
    let seen = |(room, x): (&str, i32)| {
        game.world.is_visible_from(
            P0,
            game.world.content().find_room(room).unwrap(),
            Vec3::new(x.into(), Fx::ZERO, Fx::ONE),
        )
    };
    assert_eq!([("a", 3), ("a", 9), ("b", 3)].map(seen), [true, false, false]);
    let spot = game.prop("h").as_kind::<HidingSpot>().unwrap().def;
    assert_eq!((spot.spot_type.as_deref(), &*spot.tags[0]), (Some("locker"), "metal"));
}

#[test]
fn a_display_is_a_monitor_unless_set_shows_its_content_or_a_camera_and_can_be_inspected() {
    let mut game = props(
        "{ id = 'm', kind = 'display', at = [1, 0], content = 'map' }, { id = 'c', kind = 'display', at = [0, 1], camera = 'm' }",
    );
    assert_eq!(game.does("p0 inspect m").seen("opened"), 1);
    let [map, feed] = ["m", "c"].map(|id| game.prop(id).as_kind::<Display>().unwrap().def);
    assert_eq!((map.display_type, map.content.as_deref()), (DisplayType::Monitor, Some("map")));
    assert_eq!(feed.camera.as_ref().map(Ref::get), Some(game.prop("m").id()));
}

#[test]
fn a_dials_range_can_begin_below_zero() {
    let mut game = dial("min = -1");
    assert_eq!(value(game.is_refused("p0 lower d", Refusal::NotNeeded)), -1);
    assert_eq!((value(game.does("p0 use d")), game.prop("d").progress()), (0, Fx::ratio(1, 5)));
}

#[test]
fn a_countdown_and_getting_in_and_out_of_a_spot_report_progress() {
    let mut game = puzzle("combination = [1], countdown = '8t'");
    assert_eq!([game.prop("z").progress(), game.does("p0 use z").wait(2).prop("z").progress()], [Fx::ZERO, fx("0.25")]);
    let mut game = props(LOCKER);
    let progress = |game: &Scenario| game.world.hiding(P0).unwrap().progress(&game.world);
    assert_eq!(
        [progress(game.does("p0 use h").wait(5)), progress(game.wait(9)), progress(game.does("p0 use h").wait(1))],
        [fx("0.5"), Fx::ONE, Fx::ratio(1, 5)]
    );
}
