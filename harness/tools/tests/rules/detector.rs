use tickwire_sim::*;

use super::props::props;
use crate::scenario::*;

fn lever(id: &str, at: &str, keys: &str) -> String {
    format!("{{ id = '{id}', kind = 'switch', at = [{at}], {keys} }},")
}

fn target_among(levers: &[(&str, &str, &str)]) -> String {
    let mut game = props(&levers.iter().map(|(id, at, keys)| lever(id, at, keys)).collect::<String>());
    game.wait(6)
        .world
        .detection(P0)
        .target
        .map_or("nothing".into(), |prop| game.world.prop(prop).unwrap().name().into())
}

fn button(game: &mut Scenario, down: bool, ticks: u64) -> &mut Scenario {
    game.held[0] = game.held[0].holding(Button::Interact, down);
    game.wait(ticks)
}

#[test]
fn the_best_target_has_the_top_score_and_a_tie_goes_to_the_lower_id() {
    assert_eq!(target_among(&[("ahead", "1.9, 0", ""), ("aside", "0, 1", "")]), "ahead");
    assert_eq!(target_among(&[("ahead", "2.1, 0", ""), ("aside", "0, 1", "")]), "aside");
    assert_eq!(target_among(&[("near", "0.5, 0", ""), ("urgent", "2.4, 0", "priority = 'high'")]), "urgent");
    assert_eq!(target_among(&[("near", "0.3, 0", ""), ("urgent", "2.4, 0", "priority = 'high'")]), "near");
    assert_eq!(target_among(&[("b", "1, 1", ""), ("a", "1, -1", "")]), "a");
    assert_eq!(
        target_among(&[("behind", "-1, 0", ""), ("far", "2.6, 0", ""), ("off", "1, 0", "enabled = false")]),
        "nothing"
    );
}

#[test]
fn it_keeps_sixteen_candidates_by_priority_then_distance() {
    let near: String = (0..20).map(|n| lever(&format!("n{n:02}"), &format!("1.{n:02}, 0"), "")).collect();
    let mut game = props(&(near + &lever("urgent", "2.4, 0", "priority = 'emergency'")));
    game.wait(6);
    let kept: Vec<_> =
        game.world.detection(P0).candidates.iter().map(|&prop| game.world.prop(prop).unwrap().name()).collect();
    assert_eq!((kept.len(), &*kept[14], &*kept[15]), (16, "n14", "urgent"));
}

#[test]
fn a_level_can_change_how_candidates_are_weighed() {
    let levers =
        lever("ahead", "1.9, 0", "") + &lever("aside", "1, 0.5", "") + &lever("low", "0.3, 0", "priority = 'low'");
    for (keys, target) in [
        ("", "ahead"),
        ("aim_bonus = 0.7", "aside"),
        ("aim_cone = 50", "ahead"),
        ("aim_cone = 56", "aside"),
        ("priority_bonus = 1.7", "ahead"),
        ("priority_bonus = 1.5", "low"),
        ("candidates = 1", "aside"),
    ] {
        Scenario::new(&format!("player = {{ {keys} }}\nprop = [{levers}]"), 1)
            .wait(6)
            .expect(&format!("p0 targets {target}"));
    }
}

#[test]
fn a_level_can_keep_255_candidates_and_is_told_of_numbers_out_of_range() {
    let levers: String = (0..300).map(|n| lever(&format!("n{n}"), &format!("1.{n:03}, 0"), "")).collect();
    let mut game = Scenario::new(&format!("player.candidates = 255\nprop = [{levers}]"), 1);
    assert_eq!(game.wait(6).world.detection(P0).candidates.len(), 255);
    for (key, problem) in [
        ("candidates = 0", "at least 1"),
        ("candidates = 256", "255"),
        ("priority_bonus = -1", "at least 0"),
        ("aim_bonus = -1", "at least 0"),
        ("aim_cone = 181", "at most 180"),
    ] {
        assert!(problems(&format!("player.{key}"))[0].contains(problem), "{key}");
    }
}

#[test]
fn it_scans_ten_times_a_second_and_reports_each_change_of_state() {
    let mut game = Scenario::new(
        "prop = [{ id = 'd', kind = 'door', at = [2, 0], locked = true }, { id = 's', kind = 'switch', at = [-2, 0], outputs = [{ to = 'd', action = 'unlock' }] }]",
        1,
    );
    let state = |game: &Scenario| game.world.detection(P0).state;
    assert_eq!([state(game.wait(5)), state(game.wait(1))], [DetectorState::NoTarget, DetectorState::InRange]);
    assert_eq!(state(game.does("p0 use s").wait(5)), DetectorState::Confirmed);
    assert_eq!(state(game.walk(0, 0, 1, 60)), DetectorState::NoTarget);
    let door = game.prop("d").id().into();
    let told: Vec<_> = game
        .events
        .iter()
        .filter(|e| e.cause == Cause::Movement && e.what.subject() == Some(door))
        .map(|e| e.what.name())
        .collect();
    assert_eq!(
        told,
        ["candidate_entered", "target_found", "highlight", "candidate_exited", "target_lost", "highlight"]
    );
}

#[test]
fn a_script_can_force_the_target() {
    let scripts = "script = [{ id = 'a', on = { trigger = 'look' }, then = [{ target = 'far' }] }, { id = 'b', on = { trigger = 'free' }, then = [{ clear_target = true }] }]";
    let mut game =
        Scenario::new(&format!("prop = [{}{}]\n{scripts}", lever("near", "1, 0", ""), lever("far", "-2, 0", "")), 1);
    game.does("trigger look").wait(12).expect("p0 targets far");
    button(&mut game, true, 1).expect("far is on").does("trigger free").expect("p0 targets near");
}

#[test]
fn a_press_runs_the_highest_enabled_option_once_with_ties_in_authored_order() {
    let verbs = "[{ verb = 'a', priority = 'high', range = 0.1 }, { verb = 'b', outputs = 'rb' }, { verb = 'c' }]";
    let mut game = props(&format!(
        "{{ id = 'p', kind = 'plain', at = [1, 0], verbs = {verbs} }}, {{ id = 'rb', kind = 'relay' }}"
    ));
    assert_eq!(button(game.wait(6), true, 20).activations(), ["p", "rb"]);
}

#[test]
fn a_hold_shows_progress_pauses_the_detector_and_is_cancelled_by_release_or_leaving() {
    let mut game = props(&lever("s", "2, 0", "input = { hold = '20t' }"));
    button(game.wait(6), true, 6).is_refused("p0 use s", Refusal::Busy).wait(4);
    assert_eq!(
        (game.world.interaction(P0).unwrap().progress, game.world.detection(P0).state),
        (Some(fx("0.5")), DetectorState::Interacting)
    );
    button(&mut game, false, 30).expect("s is off");
    button(&mut game, true, 20).expect("s is off").wait(1).expect("s is on; p0 succeeded");
    button(button(&mut game, false, 1), true, 1).walk(0, -1, 0, 10).wait(30).expect("s is on");
    assert_eq!(game.seen("hold_cancelled"), 2);
}

#[test]
fn a_command_that_names_its_target_still_takes_the_holds_time() {
    props(&lever("s", "1, 0", "input = { hold = '9t' }"))
        .does("p0 use s")
        .wait(8)
        .expect("s is off")
        .wait(1)
        .expect("s is on");
}

#[test]
fn a_double_tap_needs_two_quick_presses() {
    let mut game = props(&lever("s", "1, 0", "input = 'double_tap'"));
    for (gap, state) in [(6, "s is off"), (30, "s is off"), (10, "s is on"), (1, "s is on")] {
        button(button(&mut game, false, gap), true, 1).expect(state);
    }
}

#[test]
fn an_automatic_option_runs_once_on_each_approach() {
    let mut game = props(&lever("s", "4, 0", "input = 'auto'"));
    assert_eq!(game.walk(0, 1, 0, 40).wait(30).activated("s"), 1);
    assert_eq!(game.walk(0, -1, 0, 40).walk(0, 1, 0, 40).activated("s"), 2);
}

const PANEL: &str = "{ id = 'p', kind = 'plain', at = [1, 0], menu = true, verbs = ['up', { verb = 'down', label = 'Go down', outputs = 'r' }, 'stop'] },
    { id = 'r', kind = 'relay' }, { id = 's', kind = 'switch', at = [-1, 0] }";

#[test]
fn a_menu_has_options_a_selection_that_wraps_and_a_choice() {
    let mut game = props(PANEL);
    game.is_refused("p0 choose", Refusal::NoTarget)
        .does("p0 use p")
        .does("p0 select -2")
        .is_refused("p0 use s", Refusal::Busy);
    let menu = game.world.menu(P0).unwrap();
    assert_eq!((menu.entries.len(), menu.entries[menu.selection].label), (3, "Go down"));
    assert_eq!(
        game.does("p0 choose").does("p0 choose 0").is_refused("p0 choose 3", Refusal::Empty).activations(),
        ["p", "r", "p"]
    );
}

#[test]
fn a_closeable_target_opens_on_one_press_and_closes_on_the_next_and_closing_twice_is_harmless() {
    let mut game = props(PANEL);
    assert!(button(game.wait(6), true, 1).world.menu(P0).is_some());
    assert!(button(button(&mut game, false, 1), true, 1).world.menu(P0).is_none());
    assert_eq!(game.does("p0 use p").does("p0 close").does("p0 close").seen("closed"), 2);
}

#[test]
fn an_open_interaction_times_out_and_a_leaver_lets_go_of_theirs() {
    let mut game = Scenario::new(&format!("player.interaction_timeout = '9t'\nprop = [{PANEL}]"), 2);
    assert_eq!(game.does("p0 use p; p1 use p").does("p1 leave").seen("closed"), 1);
    assert!(game.wait(7).world.menu(P0).is_some() && game.wait(1).world.menu(P0).is_none());
}

#[test]
fn the_trace_is_opt_in_keeps_the_last_256_and_rewinds() {
    let mut game = props(&(lever("s", "-1, 0", "") + &lever("far", "9, 0", "")));
    assert_eq!(game.does("p0 use s").world.trace().count(), 0);
    game.world.set_trace(true);
    (0..300).for_each(|_| _ = game.does("p0 use s"));
    let last = *game.is_refused("p0 use far", Refusal::OutOfReach).world.trace().last().unwrap();
    assert_eq!((last.tick, last.kind, last.source, last.target), (302, "refused", P0, Some(game.prop("far").id())));
    assert_eq!(
        (last.verb, last.result, last.message),
        (Some(verbs::USE), Some(Outcome::Denied), "It is too far away.")
    );
    game.world.rewind_to(300).unwrap();
    assert!(game.world.trace().map(|entry| entry.tick).eq(45..=300));
}

#[test]
fn the_cone_can_be_set_and_a_prop_beyond_its_own_range_is_no_candidate() {
    assert_eq!(target_among(&[("near", "1, 0", ""), ("shy", "1.5, 0", "priority = 'high', range = 0.2")]), "near");
    for (cone, target) in [(80, "nothing"), (100, "s")] {
        Scenario::new(&format!("player.cone = {cone}\nprop = [{}]", lever("s", "1, 1", "")), 1)
            .wait(6)
            .expect(&format!("p0 targets {target}"));
    }
}

#[test]
fn an_automatic_door_opens_for_one_player_and_does_not_shut_on_the_next() {
    let mut game = props("{ id = 'd', kind = 'door', at = [4, 0], input = 'auto' }");
    game.walk(0, 1, 0, 30).wait(40).walk(1, 1, 0, 90).expect("d is open; p1 at 6 0");
}

#[test]
fn the_bonus_for_facing_ends_at_fifteen_degrees_and_each_priority_is_a_step_above_the_last() {
    // 14.6 and 15.4 degrees off.
    assert_eq!(target_among(&[("ahead", "1.5, 0.39", ""), ("aside", "0, 1", "")]), "ahead");
    assert_eq!(target_among(&[("ahead", "1.5, 0.413", ""), ("aside", "0, 1", "")]), "aside");
    for (lower, higher) in [("priority = 'low'", ""), ("priority = 'high'", "priority = 'emergency'")] {
        assert_eq!(target_among(&[("near", "0.5, 0", lower), ("urgent", "2.4, 0", higher)]), "urgent");
        assert_eq!(target_among(&[("near", "0.3, 0", lower), ("urgent", "2.4, 0", higher)]), "near");
    }
}

#[test]
fn the_detector_notices_nothing_new_during_an_interaction() {
    let wire =
        "{ id = 'go', kind = 'switch', at = [-1, 0], outputs = [{ to = 'late', action = 'enable', delay = '9t' }] },";
    let mut game = props(&format!("{wire} {} {PANEL}", lever("late", "0.5, 0", "enabled = false")));
    let before = game.wait(6).does("p0 use go").does("p0 use p; p1 leave").seen("candidate_entered");
    assert_eq!(game.wait(30).seen("candidate_entered"), before);
    assert_eq!(game.does("p0 close").wait(6).expect("p0 targets late").seen("candidate_entered"), before + 1);
}

#[test]
fn a_press_prefers_priority_to_authored_order_and_authored_order_to_the_alphabet() {
    let verbs = "['first', { verb = 'z', priority = 'high', outputs = 'r' }, { verb = 'a', priority = 'high' }]";
    let mut game =
        props(&format!("{{ id = 'p', kind = 'plain', at = [1, 0], verbs = {verbs} }}, {{ id = 'r', kind = 'relay' }}"));
    assert_eq!(button(game.wait(6), true, 1).activations(), ["p", "r"]);
}

#[test]
fn a_level_can_change_the_scan_period_and_the_time_between_two_taps() {
    let level = format!(
        "player = {{ scan = '20t', double_tap = '40t' }}\nprop = [{}]",
        lever("s", "1, 0", "input = 'double_tap'")
    );
    let mut game = Scenario::new(&level, 1);
    game.wait(19).expect("p0 targets nothing").wait(1).expect("p0 targets s");
    button(&mut game, true, 1).expect("s is off");
    button(button(&mut game, false, 30), true, 1).expect("s is on");
}
