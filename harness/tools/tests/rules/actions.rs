//! What a wire's actions do to each kind of prop, where no other story shows it.

use tickwire_sim::*;

use super::props::props;
use super::wiring::button;
use crate::scenario::*;

/// A prop `x`, with a button for each action.
fn wired(keys: &str) -> Scenario {
    let actions = ["actuate", "close", "lock", "unlock", "enable", "disable", "damage", "reset"];
    let buttons = actions.map(|action| button(action, &format!("{{ to = 'x', action = '{action}' }}"))).concat();
    props(&format!("{buttons} {{ id = 'x', {keys} }}"))
}

#[test]
fn a_container_is_shut_by_locking_and_reset_gives_back_its_lock_but_not_its_contents() {
    let mut game = wired("kind = 'container', at = [0, 1], locked = true, items = { gem = 2 }");
    game.is_refused("p0 use x", Refusal::Locked).does("p0 use unlock").expect("x is closed").does("p0 loot x");
    game.expect("x is open").does("p0 use lock").expect("x is locked").does("p0 use unlock").does("p0 use x");
    game.does("p0 use reset").expect("x is locked").does("p0 use unlock").does("p0 use x");
    game.is_refused("p0 loot x", Refusal::Empty).expect("p0 has gem 2");
}

#[test]
fn a_counters_progress_follows_its_count_and_reset_takes_it_back() {
    let mut game = wired("kind = 'counter', count = 4");
    let after = ["actuate", "actuate", "close", "reset"];
    let progress = after.map(|action| game.does(&format!("p0 use {action}")).prop("x").progress());
    assert_eq!(progress, ["0.25", "0.5", "0.25", "0"].map(fx));
}

#[test]
fn a_timers_progress_follows_its_time_until_it_is_stopped() {
    let mut game = wired("kind = 'timer', time = '8t'");
    assert_eq!(game.does("p0 use actuate").wait(2).prop("x").progress(), fx("0.25"));
    assert_eq!(game.does("p0 use close").prop("x").progress(), Fx::ZERO);
}

#[test]
fn reset_puts_a_dial_back_in_silence() {
    let mut game = wired("kind = 'dial', at = [0, 1], max = 4, value = 1");
    assert_eq!(game.does("p0 use x").prop("x").progress(), fx("0.5"));
    assert_eq!((game.does("p0 use reset").prop("x").progress(), game.activated("x")), (fx("0.25"), 1));
}

#[test]
fn reset_repairs_a_display() {
    wired("kind = 'display', at = [0, 1]")
        .does("p0 use damage")
        .expect("x is static")
        .does("p0 use reset")
        .expect("x is on");
}

#[test]
fn reset_stops_a_spawner_and_lets_it_start_again() {
    let mut game = wired("kind = 'spawner', at = [9, 9], count = 3, cap = 9, rate = '5t'");
    assert_eq!(game.does("p0 use actuate").does("p0 use reset").wait(20).seen("spawned"), 1);
    assert_eq!(game.does("p0 use actuate").wait(20).seen("spawned"), 4);
}

#[test]
fn a_disabled_plate_feels_nothing_and_a_spent_one_stays_on() {
    let mut game = wired("kind = 'plate', at = [0, 2]");
    assert_eq!(game.does("p0 use disable").walk(1, 0, 1, 30).expect("x is off").activated("x"), 0);
    assert_eq!(
        game.does("p0 use enable").expect("x is on").does("p0 use disable").expect("x is off").activated("x"),
        1
    );
    let mut game = wired("kind = 'plate', at = [0, 2], charges = 1");
    assert!(game.walk(1, 0, 1, 60).expect("x is depleted").prop("x").is_on());
}
