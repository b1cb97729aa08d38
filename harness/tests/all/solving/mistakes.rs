//! Each ordinary mistake is found, and named in a designer's words.

use super::*;

const KEY: &str = "{ id = 'hook', kind = 'pickup', at = [3, 4], item = 'key' }";
const FORGE: &str = "{ id = 'forge', kind = 'station', at = [3, 1], station = 'forge' }";
const CUT: &str = "{ id = 'cut', station = 'forge', inputs = [{ item = 'ore', count = 2 }], outputs = 'key' }";

fn ore(count: u32) -> String {
    format!("{{ id = 'heap', kind = 'pickup', at = [5, 4], item = 'ore', count = {count} }}")
}

#[test]
fn a_sound_dungeon_has_a_short_solution_and_no_softlock() {
    let level = level(&[&door("key = 'key'"), KEY, &ore(3)], "");
    assert_eq!(
        solution(&level, 1),
        ["p0 goto hook", "p0 use hook", "p0 goto bell", "p0 use bell", "expect bell is on"]
    );
    assert_eq!(softlocks(&level, 1), [""; 0]);
}

#[test]
fn a_key_in_its_own_chest() {
    let chest = "{ id = 'chest', kind = 'container', at = [3, 4], key = 'key', items = { key = 1 } }";
    assert_eq!(
        blocked_by(&level(&[&door("key = 'key'"), chest], ""), 1),
        ["the goal needs bell, which is behind door", "door needs key, which is only in chest, which needs key"]
    );
}

#[test]
fn a_key_behind_its_own_door() {
    let level = level(&[&door("key = 'key'"), &KEY.replace("[3,", "[13,")], "");
    assert_eq!(blocked_by(&level, 1)[1], "door needs key, which is only in hook, which is behind door");
    assert_eq!(solve(&level, 1).never_reached, ["bell", "hook"]);
}

#[test]
fn a_one_way_door_the_wrong_way_round() {
    let wrong = level(&[&door("one_way = [1, 0]")], "");
    assert_eq!(blocked_by(&wrong, 1)[1], "door is one-way, and opens only from the other side");
    assert_eq!(softlocks(&level(&[&door("one_way = [-1, 0]")], ""), 1), [""; 0]);
}

#[test]
fn two_plates_and_one_player() {
    let props = [
        &door("activation = 'indirect'"),
        "{ id = 'north', kind = 'plate', at = [3, 4], outputs = 'both' }, { id = 'south', kind = 'plate', at = [6, 1], outputs = 'both' }",
        "{ id = 'both', kind = 'gate', live = true, on_open = [{ to = 'door', action = 'open' }] }",
    ];
    let why = "door needs both, which needs north and south on at the same time, which one player cannot do";
    assert_eq!(blocked_by(&level(&props, ""), 1)[1], why);
    assert_eq!(softlocks(&level(&props, ""), 2), [""; 0]);
    let with_crate = [&props[..], &["{ id = 'crate', kind = 'body', at = [2, 1] }"]].concat();
    assert!(solution(&level(&with_crate, ""), 1).contains(&"p0 let_go".into()));
    let with_boulder =
        [&props[..], &["{ id = 'boulder', kind = 'body', at = [4, 2.5], weight = 99, pushable = true }"]].concat();
    assert!(solution(&level(&with_boulder, ""), 1).contains(&"p0 move 0 0".into()));
}

#[test]
fn an_ingredient_that_is_too_dear() {
    let shop =
        "{ id = 'shop', kind = 'vendor', at = [5, 4], currency = 'coin', items = { ore = 9 }, prices = { ore = 4 } }";
    let level = |coins: u32| {
        level(&[&door("key = 'key'"), FORGE, shop], &format!("player.items.coin = {coins}\nrecipe = [{CUT}]"))
    };
    assert_eq!(
        blocked_by(&level(7), 1)[1],
        "door needs key, which is only made by the recipe cut, which needs 2 ore, and at most 1 can be had without more \
         from shop, which asks 4 coin each, and at most 7 can be had"
    );
    assert_eq!(softlocks(&level(8), 1), ["p0 sells ore to shop"]);
}

#[test]
fn an_ingredient_that_is_too_scarce() {
    let level = level(&[&door("key = 'key'"), FORGE, &ore(1)], &format!("recipe = [{CUT}]"));
    assert!(blocked_by(&level, 1)[1].ends_with("the recipe cut, which needs 2 ore, and at most 1 can be had"));
}

#[test]
fn an_ingredient_that_can_be_used_elsewhere() {
    let recipes = format!("recipe = [{CUT}, {{ id = 'whittle', inputs = 'ore', outputs = 'trinket' }}]");
    let outcome = solve(&level(&[&door("key = 'key'"), FORGE, &ore(3)], &recipes), 1);
    let [softlock] = &outcome.softlocks[..] else { panic!("{outcome:#?}") };
    assert_eq!((&*softlock.line, softlock.script.matches("p0 craft whittle").count()), ("p0 craft whittle", 2));
}

#[test]
fn a_station_out_of_reach() {
    let level =
        level(&[&door("key = 'key'"), &FORGE.replace("[3, 1]", "[3, 12]"), &ore(2)], &format!("recipe = [{CUT}]"));
    let why = "needs `forge`, which comes only from forge, which is out of reach: no route leads there, even with every door open";
    assert!(blocked_by(&level, 1)[1].ends_with(why), "{:?}", blocked_by(&level, 1));
}

#[test]
fn a_misspelt_fact() {
    let props = [&door("activation = 'indirect'"), "{ id = 'lever', kind = 'switch', at = [3, 4] }"];
    let scripts = "script = [{ id = 'note', on = { change = 'lever' }, then = [{ fact = 'powered' }, { trigger = 'go' }] },
        { id = 'raise', on = { trigger = 'go' }, if = [{ fact = 'powred' }], then = [{ signal = 'door', action = 'open' }] }]";
    let why = "needs `powred`, which nothing in the level sets or provides; did you mean `powered`?";
    assert_eq!(blocked_by(&level(&props, scripts), 1)[1], format!("door needs the script raise, which {why}"));
    assert_eq!(softlocks(&level(&props, &scripts.replace("powred", "powered")), 1), [""; 0]);

    let lua = "on.use('lever', function() facts.powered = 1\n if facts.powred > 0 then signal('door', 'open') end end)";
    assert_eq!(blocked_by(&scripted(&props, "", lua), 1)[1], format!("door needs the handler at q.lua:1, which {why}"));
}

#[test]
fn a_room_with_no_way_in() {
    let props = [&door("key = 'key'"), "{ id = 'hook', yonder = 'pickup', at = [3, 4], item = 'key' }"];
    let level = level(&props, "[[room]]\nid = 'yonder'");
    let why = "door needs key, which is only in hook, which is in the room yonder, which has no way in: no portal leads there";
    assert_eq!(blocked_by(&level, 1)[1], why);
}

#[test]
fn a_key_that_can_be_spent_on_a_cupboard() {
    let cupboard =
        "{ id = 'cupboard', kind = 'container', at = [6, 1], key = 'key', spend_key = true, items = { trinket = 1 } }";
    let outcome = solve(&level(&[&door("key = 'key', spend_key = true"), KEY, cupboard, &ore(1)], ""), 1);
    let [softlock] = &outcome.softlocks[..] else { panic!("{outcome:#?}") };
    assert_eq!((&*softlock.line, &*softlock.summary), ("p0 loot cupboard", "p0 spends key on cupboard"));
    assert_eq!(
        softlock.script.lines().filter(|line| line.contains(" p0 ") && !line.contains("goto")).count(),
        4,
        "{softlock:?}"
    );
}

#[test]
fn one_key_for_two_doors() {
    let keys = "key = 'key', spend_key = true";
    let why =
        "second needs key, which cannot be had when it is needed: door and second use up key, and at most 1 can be had";
    assert_eq!(
        blocked_by(&level(&[&door(keys), &second(keys), KEY], ""), 1)[..2],
        ["the goal needs bell, which is behind second", why]
    );
}

#[test]
fn money_that_can_be_wasted() {
    let shop = "{ id = 'shop', kind = 'vendor', at = [5, 4], currency = 'coin', items = { key = 1, trinket = 5 }, prices = { key = 9 } }";
    let found = softlocks(&level(&[&door("key = 'key'"), shop], "player.items.coin = 10"), 1);
    assert_eq!(found, ["p0 buys trinket from shop", "p0 sells key to shop"]);
}

#[test]
fn a_charge_that_can_be_spent_too_soon() {
    let props = [
        &door("activation = 'indirect', locked = true"),
        "{ id = 'bolt', kind = 'switch', at = [3, 4], outputs = [{ to = 'door', action = 'unlock' }] }",
        "{ id = 'winch', kind = 'switch', at = [3, 1], charges = 1, outputs = [{ to = 'door', action = 'open' }] }",
    ];
    assert_eq!(softlocks(&level(&props, ""), 1), ["p0 uses winch"]);
}

#[test]
fn a_drop_that_is_a_mistake_only_for_one_who_has_left_the_key_behind() {
    let text = "goal = 'bell is on'\nitem = [{ id = 'key' }]
        room = [{ id = 'r', ceiling = 9, spawn = [[1, 2.5, 5]], solids = [{ from = [0, 0], to = [5, 5], top = 5 }], tiles = [{ top = 9, origin = [-1, -1], rows = [
            '################', '#.........#....#', '#.........#....#', '#..............#', '#.........#....#', '#.........#....#', '################'] }] }]
        prop = [{ id = 'hook', kind = 'pickup', at = [1, 1, 5], item = 'key' }, { id = 'bell', kind = 'switch', at = [13.5, 4] },
            { id = 'door', kind = 'door', at = [9.5, 2.5], size = [1, 1, 9], key = 'key' }]";
    let outcome = solve(&compile(&Rules::standard(), text), 1);
    let [softlock] = &outcome.softlocks[..] else { panic!("{outcome:#?}") };
    assert!(softlock.line.starts_with("p0 goto 5") && !softlock.script.contains("hook"), "{softlock:?}");
    assert_eq!(outcome.unfinished, None);
}

#[test]
fn a_handler_that_fails_on_the_way_is_named() {
    let lua = "on.use('hook', function(p) p:give('coin', 0.5) signal('door', 'unlock') end)";
    let level = scripted(&[&door("locked = true"), KEY], "", lua);
    let outcome = solve(&level, 1);
    assert_eq!(outcome.verdict, Verdict::Unknown);
    assert!(format!("{outcome:?}").contains("the handler failed at q.lua:1: a whole number is needed"), "{outcome:?}");
}
