//! What one player has selected or begun survives what another does, and ends cleanly when its subject goes.

use tickwire_sim::*;

use crate::scenario::*;

fn hall(props: &str) -> Scenario {
    let level = format!(
        "player.items = {{ coin = 99 }}\nitem = [{{ id = 'apple' }}, {{ id = 'bread' }}, {{ id = 'coin' }}, {{ id = 'crown' }}]
         entry = [{{ id = 'e', activity = 'd' }}]
         dialogue = [{{ id = 'd', nodes = [{{ text = 'a', choices = [{{ text = 'Begone.', then = [{{ remove = 'it' }}], next = 'b' }}] }}, {{ id = 'b', text = 'Gone.' }}] }}]
         recipe = [{{ id = 'r', station = 'oven', time = '9s' }}]
         script = [{{ id = 's', on = {{ trigger = 'remove' }}, then = [{{ remove = 'it' }}] }}]
         prop = [{{ id = 'it', at = [1.5, 0], {props} }}]"
    );
    Scenario::new(&level, 2)
}

const SHOP: &str = "kind = 'vendor', currency = 'coin', items = { apple = 1, bread = 1, crown = 1 }";

#[test]
fn two_players_who_toggle_one_thing_at_once_toggle_it_once() {
    for kind in ["door", "switch", "container"] {
        let mut game = hall(&format!("kind = '{kind}'"));
        assert_eq!(game.does("p0 use it; p1 use it").wait(40).expect("it is open").activated("it"), 1);
        game.does("p0 use it; p1 use it").wait(40).expect("it is closed");
    }
    assert_eq!(hall("kind = 'switch', momentary = true").does("p0 use it; p1 use it").activated("it"), 2);
    hall("kind = 'dial', max = 2").does("p0 use it; p1 use it").expect("it is on");
}

#[test]
fn a_hold_that_another_has_overtaken_does_not_undo_it() {
    let mut game = hall("kind = 'switch', input = { hold = '9t' }");
    assert_eq!(game.does("p0 use it").does("p1 use it").wait(20).expect("it is on").seen("hold_cancelled"), 1);
}

#[test]
fn a_lid_stays_open_until_the_last_player_has_looked() {
    let mut game = hall("kind = 'container', menu = true, items = { apple = 1 }");
    game.does("p0 use it; p1 use it")
        .does("p1 use it")
        .does("p0 choose")
        .does("p0 use it")
        .expect("it is closed; p0 has apple 1");
}

#[test]
fn nothing_is_chosen_in_place_of_an_entry_that_has_gone() {
    let mut game = hall(SHOP);
    game.does("p0 use it").does("p0 select 1").does("p1 buy it bread").is_refused("p0 choose", Refusal::Empty);
    assert!(game.world.menu(P0).unwrap().selection_is_gone);
    game.does("p0 select 1").does("p0 choose").does("p0 choose").expect("p0 has crown 1; p0 has apple 1");
}

#[test]
fn an_entrys_number_counts_in_the_menu_that_the_player_saw() {
    for wait in 0..2 {
        hall(SHOP).does("p0 use it").wait(wait).does("p0 choose 1; p1 buy it apple").expect("p0 has bread 1");
    }
}

#[test]
fn a_menu_a_hold_and_a_craft_end_with_their_prop() {
    for (prop, command, ending) in [
        (SHOP, "p0 use it", "closed"),
        ("kind = 'switch', input = { hold = '9s' }", "p0 use it", "hold_cancelled"),
        ("kind = 'station', station = 'oven'", "p0 craft r", "craft_cancelled"),
    ] {
        assert_eq!(hall(prop).does(command).does("trigger remove").wait(1).seen(ending), 1, "{prop}");
    }
}

#[test]
fn a_dialogue_that_sends_its_speaker_away_goes_on_and_the_others_end() {
    let mut game = hall("kind = 'plain', verbs = [{ verb = 'talk', raise = 'e' }]");
    game.does("p0 talk it; p1 talk it").does("p0 choose 0").expect("it is removed; p0 doing d; p1 doing nothing");
}

#[test]
fn a_hold_ends_when_a_wire_does_what_it_was_for() {
    let mut game =
        hall("kind = 'door', input = { hold = '9t' } }, { id = 'lever', kind = 'switch', at = [0, 1], outputs = 'it'");
    game.does("p0 use it").does("p1 use lever").wait(60).expect("it is open");
}

#[test]
fn a_press_never_gives_the_next_reply_because_another_player_took_the_first() {
    let level = "entry = [{ id = 'e', activity = 'd' }]\nprop = [{ id = 'it', kind = 'plain', at = [1, 0], verbs = [{ verb = 'talk', raise = 'e' }] }]
        dialogue = [{ id = 'd', nodes = [{ text = 'a', choices = [{ text = 'Gem', if = [{ fact = 'gone', not = true }], then = [{ fact = 'gone' }] }, { text = 'Fight', then = [{ damage = 50 }] }] }] }]";
    let mut game = Scenario::new(level, 2);
    game.does("p0 talk it; p1 talk it")
        .is_refused("p0 choose; p1 choose", Refusal::Disabled)
        .expect("p0 health 100; p1 health 100");
}
