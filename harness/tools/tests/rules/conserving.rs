//! Items are conserved and stay where they were put, and the audit sees when they do not.

use tickwire_sim::*;
use tickwire_tools::internal::{Audit, check_arrival};

use crate::saves::resume;
use crate::scenario::*;

fn kit(items: &str, rest: &str) -> String {
    format!(
        "player.items = {{ {items} }}
         item = [{{ id = 'coin' }}, {{ id = 'gem' }}, {{ id = 'round' }}, {{ id = 'gun', equip = 'hand', damage = 1, ammo = 'round', magazine = 6 }}]\n{rest}"
    )
}

fn piles(game: &Scenario) -> Vec<String> {
    let mut places =
        Vec::from_iter(game.world.props().filter(|it| it.kind() == "pile").map(|it| format!("{:.1}", it.position())));
    places.sort();
    places
}

#[test]
fn a_count_draws_on_every_stack_whatever_the_command() {
    let props = "prop = [{ id = 'c', kind = 'container', at = [1, 0] }, { id = 'v', kind = 'vendor', at = [1, 0], currency = 'gem', buy_back = 1 }]";
    for command in ["drop coin 220", "deposit c coin 220", "sell v coin 220"] {
        let mut game = Scenario::new(&kit("coin = 250", props), 1);
        game.is_refused(&format!("p0 {}", command.replace("220", "251")), Refusal::Empty);
        game.does(&format!("p0 {command}")).expect("p0 has coin 30");
    }
}

#[test]
fn an_equipped_item_that_is_used_up_gives_its_rounds_back() {
    let uses = [
        ("recipe = [{ id = 'r', inputs = ['gun'], outputs = ['gem'] }]", "p0 craft r"),
        ("prop = [{ id = 'd', kind = 'door', at = [1.5, 0], key = 'gun', spend_key = true }]", "p0 use d"),
        ("script = [{ id = 's', on = { trigger = 't' }, then = [{ take = 'gun' }] }]", "trigger t"),
    ];
    for (rest, command) in uses {
        let mut game = Scenario::new(&kit("gun = 1, round = 4", rest), 1);
        assert_eq!(
            game.does("p0 equip gun").does("p0 reload").does(command).expect("p0 has round 4").world.equipment(P0),
            []
        );
    }
}

#[test]
fn a_pile_stays_on_a_ledge_and_falls_when_what_it_lies_on_goes() {
    let level = kit(
        "gem = 2",
        "room = [{ id = 'a', spawn = [[0.7, 0, 3]] }]\nprop = [{ id = 'rock', kind = 'breakable', at = [0, 0], health = 1 }]",
    );
    let mut game = Scenario::new(&level, 1);
    assert_eq!(piles(game.does("p0 drop gem 1")), ["[0.5, 0.0, 3.0]"]);
    assert_eq!(piles(game.does("p0 attack rock").wait(1)), ["[0.5, 0.0, 0.0]"]);
}

#[test]
fn a_removed_vendor_takes_its_stock_with_it() {
    let props = "prop = [{ id = 'v', kind = 'vendor', at = [1, 0], currency = 'coin', items = { gem = 2 } }, { id = 'go', kind = 'switch', at = [1, 0], outputs = [{ to = 'v', action = 'remove' }] }]";
    assert_eq!(piles(Scenario::new(&kit("coin = 1", props), 1).does("p0 buy v gem").does("p0 use go")), [""; 0]);
}

#[test]
fn a_pickup_that_is_signalled_for_a_player_who_has_left_is_theirs() {
    let props = "prop = [{ id = 'go', kind = 'switch', at = [1, 0], outputs = [{ to = 'prize', delay = '3t' }] }, { id = 'prize', kind = 'pickup', at = [9, 9], item = 'gem' }]";
    Scenario::new(&kit("", props), 1)
        .does("p0 use go")
        .does("p0 leave")
        .wait(3)
        .does("p0 join 0")
        .expect("p0 has gem 1");
}

/// The audit's first complaint about some commands, given 20 ticks apart.
fn audited(mut game: Scenario, commands: &[&str]) -> Option<String> {
    let mut audit = Audit::new(&[], &game.world);
    game.held[0] = Input::default().walking(Vec3::flat(Fx::ONE, Fx::ZERO));
    (0..commands.len() * 20).find_map(|tick| {
        if tick % 20 == 0 {
            game.does(commands[tick / 20])
        } else {
            game.wait(1)
        };
        audit.check(&game.world).err().map(|violation| violation.message)
    })
}

#[test]
fn the_audit_sees_what_rules_1_lost() {
    let props = "prop = [{ id = 'c', kind = 'container', at = [1, 0] }, { id = 'go', kind = 'switch', at = [1, 0], outputs = [{ to = 'c', action = 'remove' }] }]";
    let losses = [
        (["p0 deposit c gem", "p0 use go"], "2 gem vanished with c"),
        (["p0 drop gem 1", "p0 drop gem 1"], "what had been dropped earlier was moved to [1.333, 0.000, 0.000]"),
    ];
    for (commands, complaint) in losses {
        let start = || Scenario::new(&kit("gem = 2", props), 1);
        assert_eq!(audited(start().under_rules_1(), &commands).as_deref(), Some(complaint));
        assert_eq!(audited(start(), &commands), None);
    }
    let rules =
        rules_with(|ctx| ctx.grant(PlayerId(1).into(), Stack::new(ctx.content().find_item("gem").unwrap(), 9999)));
    let start = || {
        let mut game = Scenario::with_rules(&rules, &kit("", ""), 2);
        game.does("p1 leave");
        game
    };
    assert!(audited(start().under_rules_1(), &["trigger x"]).unwrap().starts_with("9999 gem vanished"));
    assert_eq!(audited(start(), &["trigger x"]), None);
}

#[test]
fn the_audit_sees_rounds_that_loading_turns_into_something_else() {
    let level = kit("gun = 1, round = 6", "");
    let save = Scenario::new(&level, 1).does("p0 equip gun").does("p0 reload").world.save().unwrap();
    assert!(
        check_arrival(
            &save,
            &resume(&Rules::standard(), &level.replace("'round', magazine", "'gem', magazine"), &save, &[0]).0.world
        )
        .is_ok()
    );
    let mut other = Scenario::new(&level.replace("round = 6", "gem = 6"), 1);
    other.wait(1);
    assert_eq!(check_arrival(&save, &other.world).unwrap_err().message, "6 round vanished on loading");
}

#[test]
fn a_pile_can_be_looted_from_under_a_door_that_has_shut_on_it() {
    let mut game = Scenario::new(&kit("gem = 1", "prop = [{ id = 'd', kind = 'door', at = [0, 0], open = true }]"), 1);
    game.does("p0 drop gem").walk(0, 1, 0, 20).does("p0 use d").wait(40).does("p0 loot pile");
}

#[test]
fn what_a_floor_safe_held_stays_on_that_floor() {
    let level = kit("gem = 1", "room = [{ id = 'a', spawn = [[0, 0, 3.4]], solids = [{ from = [-5, -5], to = [5, 5], floor = 3, top = 3.4 }] }]
        prop = [{ id = 'c', kind = 'container', at = [1, 0, 3.05], size = [0.5, 0.5, 0.35] }, { id = 'go', kind = 'switch', at = [0, 1, 4], outputs = [{ to = 'c', action = 'remove' }] }]");
    assert_eq!(piles(Scenario::new(&level, 1).does("p0 deposit c gem").does("p0 use go")), ["[1.0, 0.0, 3.4]"]);
}
