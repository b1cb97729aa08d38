//! A list of effects runs whole or not at all, for the players that it is about.

use tickwire_sim::*;

use crate::scenario::*;

const DEAL: &str =
    "[{ fact = 'sold', add = 1 }, { give = 'sword' }, { take = 'coin', count = 3 }, { take = 'coin', count = 2 }]";

fn shop(coins: u32, rest: &str) -> Scenario {
    let level = format!(
        "player = {{ slots = 2, items = {{ coin = {coins}, junk = 1 }} }}\nitem = [{{ id = 'coin' }}, {{ id = 'sword' }}, {{ id = 'junk' }}]
         prop = [{{ id = 'npc', kind = 'plain', at = [1, 0], verbs = [{{ verb = 'talk', raise = 'e' }}, {{ verb = 'ring', outputs = [{{ to = 'bell', delay = '5t' }}] }}] }},
                 {{ id = 'bell', kind = 'counter' }}]\n{}",
        if rest.contains("entry") { rest.into() } else { format!("entry = [{{ id = 'e' }}]\n{rest}") }
    );
    Scenario::new(&level.replace("DEAL", DEAL), 2)
}

#[test]
fn every_place_that_has_effects_runs_all_or_none() {
    let places = [
        "entry = [{ id = 'e', then = DEAL }]",
        "entry = [{ id = 'e', activity = 'd' }]\ndialogue = [{ id = 'd', nodes = [{ text = 'a', then = DEAL }] }]",
        "entry = [{ id = 'e', activity = 'c' }]\ncinematic = [{ id = 'c', time = '1t', cues = [{ cue = 'x', then = DEAL }] }]",
        "entry = [{ id = 'e', then = [{ inflict = 'keen' }] }]\naudience = [{ id = 'a', if = [{ condition = 'keen' }], on_enter = DEAL }]",
        "entry = [{ id = 'e', then = [{ trigger = 't' }] }]\nscript = [{ id = 's', on = { trigger = 't' }, then = DEAL }]",
    ];
    for place in places {
        shop(4, place).does("p0 talk npc").wait(2).expect("fact sold 0; p0 has coin 4; p0 has sword 0");
        shop(5, place)
            .does("p0 drop junk")
            .does("p0 talk npc")
            .wait(2)
            .expect("fact sold 1; p0 has coin 0; p0 has sword 1");
    }
}

#[test]
fn a_reply_that_cannot_be_paid_for_is_disabled() {
    let mut game = shop(
        4,
        "entry = [{ id = 'e', activity = 'd' }]\ndialogue = [{ id = 'd', nodes = [{ text = 'a', choices = [{ text = 'b', then = DEAL }, 'c'] }] }]",
    );
    assert_eq!(game.does("p0 talk npc").world.dialogue(P0).unwrap().enabled, [false, true]);
    game.is_refused("p0 choose 0", Refusal::Disabled);
}

#[test]
fn a_script_that_nobody_can_pay_for_keeps_its_times() {
    let mut game = shop(4, "script = [{ id = 's', times = 1, on = { trigger = 't' }, then = DEAL }]");
    game.does("trigger t")
        .expect("fact sold 0")
        .does("p1 give p0 coin")
        .does("trigger t")
        .expect("fact sold 1; p0 has coin 3");
}

#[test]
fn what_a_list_has_given_it_can_take() {
    let script = "script = [{ id = 's', on = { trigger = 't' }, then = [{ give = 'coin', count = 2 }, { take = 'coin', count = 3 }] }]";
    shop(1, script).does("trigger t").expect("p0 has coin 0");
}

#[test]
fn with_no_actor_one_player_may_be_here_and_another_there() {
    let level = "room = [{ id = 'a', spawn = [[0, 0]] }, { id = 'b', spawn = [[0, 0]] }]
        script = [{ id = 's', on = { trigger = 't' }, if = [{ room = 'a' }, { room = 'b' }], then = [{ fact = 'split' }] }]";
    Scenario::new(level, 2).does("trigger t").expect("fact split 1");
}

#[test]
fn leaving_dodges_no_cost_and_loses_no_reward() {
    let script = "entry = [{ id = 'e', then = [{ take = 'coin' }, { give = 'sword' }] }]
        script = [{ id = 's', on = { change = 'bell' }, if = [{ room = 'world' }], then = [{ damage = 30 }, { inflict = 'cursed' }, { raise = 'e' }] }]";
    let mut game = shop(5, script);
    assert_eq!(game.does("p0 ring npc").does("p0 leave").wait(9).world.owed(P0).count(), 1);
    assert!(game.does("p0 join 0").expect("p0 health 70; p0 has coin 4").world.has_condition(P0, "cursed"));
    game.does("p0 give p1 junk").does("p0 loot pile").expect("p0 has sword 1");
}

#[test]
fn room_that_earlier_effects_make_or_use_counts() {
    let level = |slots: u8, items: &str, effects: &str| {
        format!(
            "player = {{ slots = {slots}, items = {{ {items} }} }}
             item = [{{ id = 'token' }}, {{ id = 'junk' }}, {{ id = 'round' }}, {{ id = 'gun', equip = 'hand', ammo = 'round' }}]
             script = [{{ id = 's', on = {{ trigger = 't' }}, then = [{effects}, {{ give = 'token' }}, {{ take = 'token' }}, {{ fact = 'paid' }}] }}]"
        )
    };
    Scenario::new(&level(1, "junk = 1", "{ take = 'junk' }"), 1).does("trigger t").expect("fact paid 1");
    let mut game = Scenario::new(&level(2, "gun = 1, round = 1", "{ give = 'junk' }, { take = 'gun' }"), 1);
    game.does("p0 equip gun").does("p0 reload").does("trigger t").expect("fact paid 0; p0 wields gun");
}

#[test]
fn a_gift_that_does_not_all_fit_drops_only_the_rest() {
    let level = "player.slots = 1\nitem = [{ id = 'coin', stack = 10 }]
        script = [{ id = 's', on = { after = '1t' }, then = [{ give = 'coin', count = 11 }] }]";
    Scenario::new(level, 1).wait(1).expect("p0 has coin 10").does("p0 drop coin").does("p0 loot pile");
    Scenario::new(level, 1).under_rules_1().wait(1).expect("p0 has coin 0");
}
