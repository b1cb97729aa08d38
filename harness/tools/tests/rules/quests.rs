//! Goals, objectives, conditions, keys, quest items and things to consume.

use tickwire_sim::*;

use crate::scenario::{P0, Scenario, problems};

#[test]
fn objectives_come_in_turn_count_the_partys_items_and_stay_done() {
    let level = "goal = 'fact paid 1 and not p0 has herb 2 and p1 at 0 0 1'\nitem = [{ id = 'herb' }]
        objective = [{ id = 'herbs', text = 'Pick herbs', until = [{ item = 'herb', at_least = 3 }] },
            { id = 'ring', after = 'herbs', until = [{ prop = 'bell' }], then = [{ fact = 'paid' }] }]
        prop = [{ id = 'bed', kind = 'pickup', item = 'herb', charges = 9, at = [1, 0] }, { id = 'bell', kind = 'switch', at = [0, 1] }]";
    let mut game = Scenario::new(level, 2);
    game.does("p0 use bell").does("p0 use bed").does("p1 use bed").expect("objective herbs 2; fact paid 0");
    assert_eq!(Vec::from_iter(game.world.objectives().map(|it| (it.text, it.total))), [("Pick herbs", 3)]);
    game.does("p0 use bed").expect("objective herbs done; objective ring done; fact paid 1");
    assert!(!game.world.has_reached_goal());
    game.does("p0 drop herb").expect("goal reached; objective herbs done");
    assert_eq!(game.seen("goal_reached"), 1);
    assert!(problems("goal = 'p0 in hal'\nroom = [{ id = 'hall' }]")[0].contains("did you mean `hall`?"));
}

#[test]
fn a_condition_disables_a_prop_a_verb_or_a_recipe_with_its_reason_and_crafts_raise_skills() {
    let level = "recipe = [{ id = 'forge', if = [{ fact = 'lit' }], reason = 'It is cold.', trains = { smith = 2 } }]
        script = [{ id = 's', on = { change = 'fire' }, then = [{ fact = 'lit' }] }]
        prop = [{ id = 'fire', kind = 'switch', at = [1, 0] }, { kind = 'door', at = [0, 2], if = [{ fact = 'lit' }] },
            { id = 'pot', kind = 'plain', at = [0, 1], verbs = ['stir', { verb = 'cook', if = [{ prop = 'fire' }] }] }]";
    let mut game = Scenario::new(level, 1);
    let refusal = game.act("p0 craft forge").unwrap_err();
    assert_eq!(game.world.content().explain(refusal), "It is cold.");
    assert!(game.act("p0 cook pot").is_err() && game.act("p0 use door@world:0,2").is_err());
    game.does("p0 stir pot").does("p0 use fire").does("p0 cook pot").does("p0 use door@world:0,2");
    game.does("p0 craft forge 2").expect("p0 skill smith 4");
    assert!(
        problems(&level.replace("{ prop = 'fire' }", "{ prop = 'fier' }"))[0].starts_with("4: there is no prop `fier`")
    );
}

#[test]
fn a_switch_and_a_portal_take_keys() {
    let level = "item = [{ id = 'token' }]
        prop = [{ id = 'box', kind = 'pickup', item = 'token', count = 2, at = [0, 1] },
            { id = 'slot', kind = 'switch', at = [0, -1], key = 'token', spend_key = true },
            { kind = 'teleporter', at = [1, 0], to_point = [9, 9], key = 'token', spend_key = true }]";
    let mut game = Scenario::new(level, 1);
    game.is_refused("p0 use slot", Refusal::Locked).walk(0, 1, 0, 15).expect("p0 at 1 0").walk(0, -1, 0, 15);
    game.does("p0 use box").does("p0 use slot").expect("p0 has token 1").walk(0, 1, 0, 4);
    game.expect("p0 at 9 9 0.3; p0 has token 0");
}

#[test]
fn a_quest_item_cannot_be_sold_and_stays_with_the_party() {
    let level = "item = [{ id = 'coin' }, { id = 'idol', quest = true, value = 9, equip = 'hand' }]
        prop = [{ id = 'idol', kind = 'pickup', item = 'idol', at = [0, 1] }, { id = 'shop', kind = 'vendor', currency = 'coin', at = [1, 0] }]";
    let mut game = Scenario::new(level, 2);
    game.does("p1 use idol").is_refused("p1 sell shop idol", Refusal::QuestItem).does("p1 equip 0");
    game.step(&[], &[Control::Leave { seat: 1 }]);
    game.expect("p0 has idol 1").step(&[], &[Control::Leave { seat: 0 }]);
    game.step(&[], &[Control::Join { seat: 2, player: PlayerId(7) }, Control::Join { seat: 1, player: PlayerId(1) }]);
    let idol = game.world.content().find_item("idol").unwrap();
    assert_eq!([0, 1, 7].map(|player| game.world.carried(PlayerId(player), idol)), [0, 0, 1]);
}

#[test]
fn only_what_would_do_good_is_consumed() {
    let level = "item = [{ id = 'potion', heal = 30 }, { id = 'rock' }]\nplayer.items = { potion = 2, rock = 1 }";
    let mut game = Scenario::new(level, 2);
    game.is_refused("p0 consume potion", Refusal::NotNeeded).does("p1 attack p0");
    assert_eq!([0, 1].map(|slot| game.world.can_consume(P0, slot)), [Ok(()), Err(Refusal::NotSupported)]);
    game.does("p0 consume potion").expect("p0 health 100; p0 has potion 1");
}
