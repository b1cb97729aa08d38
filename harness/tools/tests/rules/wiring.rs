use tickwire_sim::*;

use super::props::props;
use crate::scenario::*;

pub fn button(id: &str, wires: &str) -> String {
    format!("{{ id = '{id}', kind = 'plain', at = [1, 0], outputs = [{wires}] }},")
}

pub fn relay(id: &str, wires: &str) -> String {
    format!("{{ id = '{id}', kind = 'relay', outputs = [{wires}] }},")
}

#[test]
fn signals_arrive_in_the_same_tick_first_in_first_out_and_carry_who_started_them() {
    let mut game = props(
        &[button("go", "'b', 'a'"), relay("b", "'d'"), relay("a", "'c'"), relay("c", ""), relay("d", "")].concat(),
    );
    assert_eq!(game.does("p1 use go").activations(), ["go", "b", "a", "d", "c"]);
    assert!(game.world.events().iter().all(|event| event.by == Some(game.actor(1))));
}

#[test]
fn a_delay_begun_on_one_tick_ends_that_many_later_and_its_event_says_so() {
    let mut game = props(&[button("go", "{ to = 'r', delay = '5t' }"), relay("r", "")].concat());
    assert_eq!(game.does("p0 use go").wait(4).activated("r"), 0);
    let last = game.wait(1).world.events().last().unwrap().clone();
    assert_eq!((last.tick, last.by), (6, Some(P0)));
    assert!(matches!(last.cause, Cause::Signal { from, waited: 5, .. } if from == Some(game.prop("go").id())));
}

#[test]
fn a_wire_fires_only_its_number_of_times() {
    let mut game = props(&[button("go", "{ to = 'a', times = 2 }, 'b'"), relay("a", ""), relay("b", "")].concat());
    (0..4).for_each(|_| _ = game.does("p0 use go"));
    assert_eq!((game.activated("a"), game.activated("b")), (2, 4));
}

#[test]
fn wires_cross_rooms() {
    let level = "room = [{ id = 'a', spawn = [[0, 0]] }, { id = 'b' }]
        prop = [{ id = 's', kind = 'switch', room = 'a', at = [1, 0], outputs = 'd' }, { id = 'd', kind = 'door', room = 'b', at = [0, 0] }]";
    Scenario::new(level, 1).does("p0 use s").expect("d is open");
}

#[test]
fn a_disabled_prop_ignores_signals_until_enabled() {
    let wires = [
        button("go", "'s'"),
        button("off", "{ to = 's', action = 'disable' }"),
        button("on", "{ to = 's', action = 'enable' }"),
    ];
    let mut game = props(&(wires.concat() + "{ id = 's', kind = 'switch', at = [1, 0] }"));
    game.does("p0 use off").does("p0 use go").expect("s is off").does("p0 use on").does("p0 use go").expect("s is on");
}

#[test]
fn the_last_charge_fires_outputs_then_on_empty_and_a_refusal_spends_none() {
    let lever = "{ id = 's', kind = 'switch', at = [3, 0], charges = 3, outputs = ['a'], on_empty = ['b'] },";
    let mut game = props(&[lever, &relay("a", ""), &relay("b", "")].concat());
    game.is_refused("p0 use s", Refusal::OutOfReach)
        .walk(0, 1, 0, 15)
        .does("p0 use s")
        .does("p0 use s")
        .does("p0 use s");
    game.expect("s is depleted").is_refused("p0 use s", Refusal::Depleted);
    assert_eq!(game.activations(), ["s", "a", "s", "a", "s", "a", "b"]);
    assert!(game.prop("s").is_on(), "it keeps the value that it had");
}

#[test]
fn two_switches_wired_to_each_other_both_flip_once() {
    let mut game = props(
        "{ id = 'a', kind = 'switch', at = [1, 0], outputs = ['b'] }, { id = 'b', kind = 'switch', at = [1, 0], outputs = ['a'] }",
    );
    game.does("p0 use a").expect("a is on; b is on").does("p0 use b").expect("a is off; b is off");
}

#[test]
fn a_loop_of_relays_goes_round_once_and_every_other_signal_is_delivered() {
    let list = [button("go", "'a', 'n', 'n'"), relay("a", "'b'"), relay("b", "'a', 'n'")];
    let mut game = props(&(list.concat() + "{ id = 'n', kind = 'counter', count = 3 }"));
    game.does("p0 use go").expect("n is on").wait(3);
    assert_eq!((game.activated("a"), game.activated("b")), (2, 1));
}

fn gate(keys: &str) -> Scenario {
    let levers =
        ["a", "b", "c"].map(|id| format!("{{ id = '{id}', kind = 'switch', at = [1, 0], outputs = ['g'] }},")).concat();
    props(&format!(
        "{levers} {} {{ id = 'g', kind = 'gate', {keys} }}",
        button("reset", "{ to = 'g', action = 'reset' }")
    ))
}

#[test]
fn a_gate_counts_one_source_once_and_fires_once_until_reset() {
    let mut game = gate("mode = 'all'");
    game.does("p0 use a")
        .does("p0 use a")
        .does("p0 use b")
        .expect("g is off")
        .does("p0 use c")
        .expect("g is on")
        .does("p0 use c");
    assert_eq!(game.activated("g"), 1);
    game.does("p0 use reset").does("p0 use a").does("p0 use b").expect("g is off").does("p0 use c");
    assert_eq!(game.activated("g"), 2);
}

#[test]
fn a_gate_can_need_any_or_some_of_its_inputs() {
    gate("mode = 'any'").does("p0 use b").expect("g is on");
    gate("count = 2").does("p0 use c").expect("g is off").does("p0 use a").expect("g is on");
}

#[test]
fn a_live_gate_follows_its_inputs_with_some_inverted_and_fires_on_each_change() {
    let mut game = gate("live = true, invert = ['c']");
    game.does("p0 use a")
        .does("p0 use b")
        .expect("g is on")
        .does("p0 use c")
        .expect("g is off")
        .does("p0 use c")
        .expect("g is on");
    assert_eq!(game.does("p0 use a").expect("g is off").activated("g"), 4);
}

#[test]
fn a_live_gate_sees_a_button_spring_back() {
    let mut game = props(
        "{ id = 's', kind = 'switch', at = [1, 0], momentary = true, outputs = ['g'] }, { id = 'g', kind = 'gate', live = true }",
    );
    game.does("p0 use s").expect("g is on").wait(30).expect("g is off");
}

#[test]
fn a_live_gate_that_negates_itself_takes_bounded_steps_each_tick() {
    let mut game = props("{ id = 'g', kind = 'gate', live = true, invert = ['g'], outputs = ['g'] }");
    for _ in 0..10 {
        assert!((1..12).contains(&game.wait(1).world.events().len()));
    }
}

#[test]
fn a_counter_fires_at_its_count_and_may_repeat() {
    for (repeat, times) in [(false, 1), (true, 2)] {
        let mut game =
            props(&format!("{} {{ id = 'n', kind = 'counter', count = 2, repeat = {repeat} }}", button("go", "'n'")));
        (0..5).for_each(|_| _ = game.does("p0 use go"));
        assert_eq!(game.activated("n"), times);
    }
}

#[test]
fn a_timer_runs_repeats_and_stops() {
    let timer = "{ id = 't', kind = 'timer', time = '10t', repeat = true, running = true }";
    let mut game = props(&[&button("stop", "{ to = 't', action = 'close' }"), timer].concat());
    assert_eq!(game.wait(9).activated("t"), 0);
    assert_eq!(game.wait(11).activated("t"), 2);
    assert_eq!(game.does("p0 use stop").wait(30).expect("t is stopped").activated("t"), 2);
}

#[test]
fn live_gates_start_settled_and_silent_whatever_their_ids() {
    for last in ["a", "zz"] {
        let mut game = props(&format!(
            "{{ id = 's', kind = 'switch', at = [1, 0], outputs = 'z' }}, {{ id = 'z', kind = 'gate', live = true, invert = 's', outputs = '{last}' }},
             {{ id = '{last}', kind = 'gate', live = true }}"
        ));
        assert!(game.wait(2).expect(&format!("z is on; {last} is on")).activations().is_empty());
    }
}

#[test]
fn a_live_gate_does_not_flicker_when_two_inputs_swap_in_one_tick() {
    let lever = |id, on| format!("{{ id = '{id}', kind = 'switch', at = [1, 0], on = {on}, outputs = 'g' }},");
    let mut game = props(
        &[
            lever("a", true),
            lever("b", false),
            button("go", "'a', 'b'"),
            "{ id = 'g', kind = 'gate', live = true, mode = 'any' }".into(),
        ]
        .concat(),
    );
    assert_eq!(game.does("p0 use go").does("p0 use go").activated("g"), 0);
}

#[test]
fn on_empty_fires_after_a_kinds_own_wires() {
    let plate =
        "{ id = 'p', kind = 'plate', at = [0, 0], charges = 1, outputs = 'a', on_enter = 'b', on_empty = 'c' },";
    assert_eq!(
        props(&[plate.into(), relay("a", ""), relay("b", ""), relay("c", "")].concat()).activations(),
        ["p", "a", "b", "c"]
    );
}

#[test]
fn unlock_targets_catches_a_door_that_is_closing_to_lock() {
    let rest = "{ id = 's', kind = 'switch', at = [1, 0], unlock_targets = true, outputs = 'd' }, { id = 'd', kind = 'door', at = [5, 0], open = true }";
    props(&(button("lock", "{ to = 'd', action = 'lock' }") + rest))
        .does("p0 use lock")
        .wait(3)
        .does("p0 use s")
        .wait(40)
        .expect("d is open");
}

#[test]
fn every_kind_fires_outputs_and_then_on_empty_once_and_only_some_are_depleted_by_it() {
    let kinds = [
        ("kind = 'switch'", "use go", "depleted"),
        ("kind = 'plate'", "use go", "depleted"),
        ("kind = 'relay'", "use go", "depleted"),
        ("kind = 'plain'", "use x", "depleted"),
        ("kind = 'pickup', item = 'gem'", "use x", "depleted"),
        ("kind = 'breakable'", "use go", "broken"),
        ("kind = 'door'", "use go", "open"),
        ("kind = 'container'", "use x", "open"),
        ("kind = 'vendor', currency = 'gem'", "use go", "open"),
        ("kind = 'gate'", "use go", "on"),
        ("kind = 'counter'", "use go", "on"),
        ("kind = 'timer', time = '1t'", "use go", "stopped"),
        ("kind = 'dial', max = 1", "use go", "on"),
        ("kind = 'display'", "use x", "on"),
        ("kind = 'hiding_spot'", "use x", "closed"),
        ("kind = 'body'", "grab x", "closed"),
        ("kind = 'puzzle', combination = [1]", "enter x 1", "solved"),
        ("kind = 'spawner', running = true, health = 1", "attack enemy", "cleared"),
        ("kind = 'teleporter', to_point = [0, 0]", "use go", "closed"),
        ("kind = 'portal', to_point = [0, 0]", "use go", "closed"),
        ("kind = 'station', station = 'forge'", "use x", "closed"),
    ];
    for (keys, command, state) in kinds {
        let x = format!("{{ id = 'x', {keys}, at = [-2, 0], charges = 1, outputs = 'a', on_empty = 'b' }},");
        let mut game = props(&[x, button("go", "'x'"), relay("a", ""), relay("b", "")].concat());
        game.does(&format!("p0 {command}")).wait(2);
        _ = game.act(&format!("p1 {command}"));
        let mut fired = game.wait(2).expect(&format!("x is {state}")).activations();
        fired.retain(|&id| id != "go");
        assert_eq!(fired, ["x", "a", "b"], "{keys}");
    }
}

#[test]
fn a_switch_that_is_spent_while_going_off_stays_off() {
    let mut game = props("{ id = 's', kind = 'switch', at = [1, 0], charges = 2 }");
    assert!(!game.does("p0 use s").does("p0 use s").expect("s is depleted").prop("s").is_on());
}

#[test]
fn a_refusal_by_the_props_own_gate_spends_no_charge() {
    props(
        &(button("free", "{ to = 'd', action = 'unlock' }")
            + "{ id = 'd', kind = 'door', at = [2, 0], locked = true, charges = 1 }"),
    )
    .is_refused("p0 use d", Refusal::Locked)
    .does("p0 use free")
    .does("p0 use d")
    .expect("d is open");
}

#[test]
fn two_chains_in_one_tick_each_fire_a_wire_and_flip_a_switch() {
    let mut game = props(&(button("go", "'s', 's'") + "{ id = 's', kind = 'switch', at = [1, 0] }"));
    assert_eq!(game.does("p0 use go").expect("s is on").activated("s"), 1);
    assert_eq!(game.does("p0 use go; p1 use go").expect("s is on").activated("s"), 3);
}
