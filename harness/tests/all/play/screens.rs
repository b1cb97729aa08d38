//! What the client shows, and what its keys do.

use serde_json::{Value as Json, json};

use super::terminal::{DOWN, ESC, TestTerminal, UP};
use crate::cli::{Sandbox, words};

#[test]
fn the_embedded_level_is_played_and_its_replay_ends_where_the_player_did() {
    let sandbox = Sandbox::new();
    let mut person = TestTerminal::runs(&sandbox, "play --record me.twr --state --json > end.json");
    person.sees("The Foundry: yard").sees("health 100/100").sees("4 ore").sees("##    !!   ");
    person.walks_to([11, 7]).walks_to([10, 7]).sees("at 10.5, 7.5").sees("!!<@").sees("[e] Talk");
    person.types("e").sees("The lift is dead.").sees("> [1] How do I power it?");
    person.types("1").sees("Throw both breakers.").types("e").sees("[e] Talk");
    person.walks_to([7, 6]).sees("door.store (locked)").sees("It is locked.");
    person.walks_to([12, 9]).sees("[e] Take").types("e").sees("You get 1 store_key.");
    person.types("c").sees("Smelt ore - Needs the furnace.").sees("Sift slag - Needs 1 slag (has 0).");
    person.types(UP).sees("2 ore, 1 coal -> 1 ingot").walks_to([15, 3]).no_longer_sees("Smelt ore -");
    person.types("2").sees("How many: 2").types("\r").sees("│2 ingot").types("q").is_back_with(0);

    let end: Json = serde_json::from_slice(&sandbox.read("end.json")).unwrap();
    let items = &end["players"][0]["items"];
    let replay = &sandbox.json(&words("verify me.twr"), 0)["replays"][0];
    assert_eq!([&items["ingot"], &items["store_key"], &items["ore"]], [&json!(2), &json!(1), &Json::Null]);
    assert_eq!((&replay["hash"], &replay["truncated"]), (&end["hash"], &json!(false)));
}

#[test]
fn a_hold_shows_its_progress_and_can_be_cancelled() {
    let level = "prop = [{ id = 'crank', kind = 'switch', at = [1, 0], label = 'Wind', input = { hold = '30s' } }]";
    let sandbox = Sandbox::new();
    let mut person = TestTerminal::plays(&sandbox, level, "");
    person.sees("[e] Wind (hold)").types("e").sees("#-").sees("] Holding crank");
    person.types(ESC).no_longer_sees("Holding").sees("crank (off)").sees("[e] Wind (hold)");
}

#[test]
fn a_double_tap_takes_two_presses() {
    let level = "player.double_tap = '60s'
        prop = [{ id = 'alarm', kind = 'switch', at = [1, 0], input = 'double_tap' }]";
    let sandbox = Sandbox::new();
    let mut person = TestTerminal::plays(&sandbox, level, "");
    person.sees("(press twice)").types("e").walks_to([0, 1]).walks_to([1, 1]).walks_to([1, 0]).sees("alarm (off)");
    person.types("e").sees("alarm (on)");
}

#[test]
fn a_prop_in_the_players_own_square_has_a_prompt_even_when_it_is_behind() {
    let level = "room = [{ id = 'hall', spawn = [[0.9, 0.5]] }]
        prop = [{ id = 'lever', kind = 'switch', at = [0.1, 0.5], size = [0.1, 0.1] }]";
    let sandbox = Sandbox::new();
    TestTerminal::plays(&sandbox, level, "").sees("lever (off)").types("e").sees("lever is on.");
}

#[test]
fn a_player_hides_peeks_fights_vaults_and_carries() {
    let sandbox = Sandbox::new();
    let beside =
        |keys: &str| TestTerminal::plays(&sandbox, &format!("prop = [{{ id = 'it', at = [1, 0], {keys} }}]"), "");
    let mut hider = beside("kind = 'hiding_spot'");
    hider.sees("[e] ").types("e").sees("Hiding in it").sees("[p] Peek").types("p").sees("[p] Stop peeking");
    beside("kind = 'breakable'")
        .sees("[x] Attack it (50/50)")
        .types("x")
        .sees("(25/50)")
        .types("x")
        .sees("it is broken.");
    beside("kind = 'body', size = [0.6, 0.6, 0.9]")
        .sees("[Space] Vault")
        .types(" ")
        .no_longer_sees("[Space] Vault")
        .sees("at 1.6, 0.0");
    let mut carrier = beside("kind = 'body', size = [0.6, 0.6, 0.9]");
    carrier.sees("[e] Grab").types("e").sees("[t] Throw").types("e").no_longer_sees("Carrying");
}

#[test]
fn things_are_bought_sold_equipped_and_dropped() {
    let level = "player.items = { coin = 12, gem = 5 }
        item = [{ id = 'coin' }, { id = 'gem', value = 4 }, { id = 'axe', name = 'Old axe', value = 10, equip = 'hand' }]
        prop = [{ id = 'shop', kind = 'vendor', at = [1, 0], currency = 'coin', items = { axe = 2 }, buy_back = 0.5 }]";
    let sandbox = Sandbox::new();
    let mut person = TestTerminal::plays(&sandbox, level, "");
    person.sees("[e] Trade").types("e").sees("Old axe for 10 coin (2 left)");
    person.types("\r").sees("(1 left) - That costs too").sees("│2 coin");
    person.types("i").types(DOWN).types("3").sees("[v] Sell 3 gem to shop").types("v").sees("│8 coin");
    person.types(DOWN).sees("> 1 Old axe: equip").types("\r").sees("hand: Old axe");
    person
        .types(UP)
        .sees("[x] Drop 2 gem")
        .types("x")
        .sees("%% pile")
        .sees("On the ground: 2 gem.")
        .no_longer_sees("│2 gem");
}

#[test]
fn a_vendors_rows_keep_their_numbers_when_one_sells_out() {
    let level = "player.items = { coin = 9 }
        item = [{ id = 'coin' }, { id = 'axe' }, { id = 'bow' }]
        prop = [{ id = 'shop', kind = 'vendor', at = [1, 0], currency = 'coin', items = { axe = 1, bow = 2 } }]";
    let sandbox = Sandbox::new();
    let mut person = TestTerminal::plays(&sandbox, level, "");
    person.sees("[e] Trade").types("e").sees("axe for 1 coin").types("1").sees("sold out").types("12");
    person.sees("bow for 1 coin (1 left)").sees("│7 coin");
}

#[test]
fn props_go_by_their_names_a_lock_names_its_key_and_the_log_has_what_is_given_and_taken() {
    let level = "player.items = { coin = 9 }
        item = [{ id = 'coin' }, { id = 'gem' }, { id = 'k', name = 'Brass key' }]
        prop = [
            { id = 'd1', name = 'Cellar door', kind = 'door', at = [2, 0], key = 'k' },
            { id = 'cave.switch.12', kind = 'switch', at = [-9, 0] },
            { id = 'safe', kind = 'puzzle', at = [-9, 3], combination = [1], grants = { gem = 2 } },
        ]
        [[script]]
        id = 'toll'
        on = { after = '0.5s' }
        then = [{ take = 'coin', count = 4 }]
        [[script]]
        id = 'solve'
        on = { after = '0.5s' }
        then = [{ signal = 'safe', action = 'open' }]";
    let sandbox = Sandbox::new();
    let mut person = TestTerminal::plays(&sandbox, level, "");
    person.sees("Cellar door (locked)").sees("It needs Brass key.").sees(" switch").no_longer_sees("switch.12");
    person.sees("On the ground: 2 gem.").sees("You part with 4 coin.").no_longer_sees("(x2)");
}

#[test]
fn each_sort_of_puzzle_can_be_solved() {
    let sandbox = Sandbox::new();
    let at = |keys: &str| {
        let level = format!("prop = [{{ id = 'lock', kind = 'puzzle', at = [1, 0], {keys} }}]");
        let mut person = TestTerminal::plays(&sandbox, &level, "");
        person.sees("[n] Work on it").types("n");
        person
    };
    at("combination = [40, 0]").types("40\r").sees("Entered: 40").types("0\r").sees("lock is solved.");
    at("symbols = ['sun', 'moon'], faces = ['sun', 'moon']").types("2").sees("lock is solved.");
    at("pipes = ['-L', '.L']").sees(">─└.").types("2").sees(">─┌.").types("2").sees("lock is solved.");
}

#[test]
fn steps_line_up_with_a_doorway_and_a_capital_keeps_walking() {
    let level =
        "room = [{ id = 'hall', spawn = [[1, 1]], tiles = [{ rows = ['#######', '...#..#', '......#', '...#..#'] }] }]";
    let sandbox = Sandbox::new();
    TestTerminal::plays(&sandbox, level, "").sees("at 1.0, 1.0").types("D").sees("at 5.7, 1.5");
}

#[test]
fn tab_changes_player_and_a_saved_game_holds_what_each_did() {
    let level = "room = [{ id = 'hall', spawn = [[0, 0], [9, 0]] }]
        item = [{ id = 'gem' }]
        prop = [{ id = 'gem', kind = 'pickup', item = 'gem', at = [10, 0] }]";
    let sandbox = Sandbox::new();
    let mut person = TestTerminal::plays(&sandbox, level, "--players 2 --save my.save");
    person.types("\t").sees("┌ p1 ").sees("[e] Take").types("e").sees("You get 1 gem.").types("q").is_back_with(0);
    TestTerminal::plays(&sandbox, level, "--players 2 --load my.save").types("\t").sees("│1 gem");
}

#[test]
fn text_from_a_level_cannot_steer_the_terminal() {
    let evil = r"\u001b]0;owned\u0007\u001b[41m\u009b2J\u202e\r";
    let level = format!(
        r#"name = "A{evil}"
        player.items = {{ gem = 1 }}
        item = [{{ id = "gem", name = "B{evil}" }}]
        prop = [{{ id = "sign", kind = "display", at = [1, 0], label = "C{evil}", content = "D{evil}end" }}]"#
    );
    let sandbox = Sandbox::new();
    let mut person = TestTerminal::plays(&sandbox, &level, "");
    person.sees("[e] C").types("e").sees("│D").sees("end").types("q").is_back_with(0);
    let written = String::from_utf8(person.bytes.clone()).unwrap();
    assert!(written.contains("owned"));
    for steering in ["\x1b]", "\x07", "\x1b[41m", "\u{9b}", "\u{202e}"] {
        assert!(!written.contains(steering), "{steering:?}");
    }
}

#[test]
fn every_page_fits_any_window() {
    let sandbox = Sandbox::new();
    let mut person = TestTerminal::runs(&sandbox, "play --bots 3");
    person.sees("q leave");
    for (columns, rows) in [(50, 16), (200, 60)] {
        // Each new size is seen before a key is typed: crossterm holds back a key that comes with a resize.
        person.resizes(20, 5).sees("Make the window");
        person.resizes(columns, rows).no_longer_sees("Make the window");
        person.types("c").sees("┌ Crafting").types("i").sees("┌ Inventory").types("?").sees("┌ Keys");
    }
    person.types("q").is_back_with(0);
}
