//! Ways through, and ways to lose, that hang on what a state leaves out: where a player stands, health, and enemies' own doings.

use super::*;

const LOCKED: &str = "{ id = 'door', kind = 'door', at = [8.5, 2.5], key = 'key' }";
const INDIRECT: &str = "{ id = 'door', kind = 'door', at = [8.5, 2.5], activation = 'indirect' }";
const OPENS: &str = "outputs = [{ to = 'door', action = 'open' }]";
const SPIKES: &str =
    "{ id = 'spikes', kind = 'plate', at = [3, 4], outputs = [{ to = 'spikes', action = 'damage', amount = 20 }] }";

#[track_caller]
fn takes(level: &Arc<Content>, line: &str) {
    let lines = solution(level, 1);
    assert!(lines.iter().any(|it| it.starts_with(line)), "{lines:#?}");
}

#[track_caller]
fn doubt(level: &Arc<Content>) -> String {
    let outcome = solve(level, 1);
    assert_eq!(outcome.verdict, Verdict::Unknown, "{outcome:#?}");
    outcome.unfinished.unwrap()
}

#[test]
fn a_plate_is_left_on_the_side_of_the_door_that_it_holds() {
    for (x, delay) in [(6.5, "0.5s"), (4.5, "1s"), (2.5, "1.5s")] {
        let shuts = format!("on_leave = [{{ to = 'door', action = 'close', delay = '{delay}' }}]");
        let plate = format!("{{ id = 'plate', kind = 'plate', at = [{x}, 2.5], {OPENS}, {shuts} }}");
        takes(&level(&[INDIRECT, &plate], ""), "p0 use bell");
    }
}

#[test]
fn a_door_is_shut_from_the_far_side_and_one_that_will_not_open_again_is_a_softlock() {
    takes(&level(&[&door(""), &second("if = [{ prop = 'door', is = 'closed' }]")], ""), "p0 use door");
    assert_eq!(softlocks(&level(&[&door("open = true, one_way = [1, 0]")], ""), 1), ["p0 shuts door"]);
}

#[test]
fn what_is_high_up_is_used_shot_or_jumped_at_from_below() {
    let high = |keys: &str| format!("{{ id = 'high', at = [4, 2.5, 6], {keys}, {OPENS} }}");
    let tall = |props: &[&str], more: &str| {
        let text = dungeon(&props.join(", "), more).replace("ceiling = 3", "");
        compile(
            &Rules::standard(),
            &text.replace("{ id = 'ore' }", "{ id = 'spear', equip = 'hand', damage = 60, range = 6 }"),
        )
    };
    takes(&tall(&[INDIRECT, &high("kind = 'switch', range = 7")], ""), "p0 use high");
    let (target, rack) = (high("kind = 'breakable'"), "{ id = 'rack', kind = 'pickup', at = [1, 4], item = 'spear' }");
    takes(&tall(&[INDIRECT, &target, rack], ""), "p0 attack high");
    assert_eq!(solve(&tall(&[INDIRECT, &target], ""), 1).verdict, Verdict::Stuck);
    let floating = |z| {
        format!(
            "{{ id = 'hook', kind = 'pickup', at = [4, 2.5, {z}], size = [0.5, 0.5, 0.5], item = 'key', activation = 'trigger' }}"
        )
    };
    takes(&tall(&[LOCKED, &floating(1.2)], ""), "p0 use bell");
    takes(&tall(&[LOCKED, &floating(2.4)], "player.jump = 1"), "p0 jump");
    assert_eq!(solve(&tall(&[LOCKED, &floating(2.4)], ""), 1).verdict, Verdict::Stuck);
    let lever = high("kind = 'switch'").replace(", 6]", ", 4.3]");
    assert_eq!(doubt(&tall(&[INDIRECT, &lever], "player.jump = 1")), "reaching high in a jump was not tried");
}

#[test]
fn a_wall_is_broken_with_a_gun_that_must_be_fetched_and_loaded() {
    let armed = |props: &[&str]| {
        let gun = "{ id = 'ore' }, { id = 'gun', equip = 'hand', damage = 30, ammo = 'ore' }";
        compile(&Rules::standard(), &dungeon(&props.join(", "), "player.damage = 0").replace("{ id = 'ore' }", gun))
    };
    let wall = "{ id = 'wall', kind = 'breakable', at = [8.5, 2.5] }";
    takes(
        &armed(&[wall, "{ id = 'chest', kind = 'container', at = [1, 4], items = { gun = 1, ore = 2 } }"]),
        "p0 reload",
    );
    assert_eq!(blocked_by(&armed(&[wall]), 1)[0], "the goal needs bell, which is behind wall");
}

#[test]
fn a_player_gets_hurt_to_use_what_heals() {
    let kit = format!("{{ id = 'kit', kind = 'pickup', at = [6, 1], heal = 10, {OPENS} }}");
    takes(&level(&[INDIRECT, &kit, SPIKES], ""), "p0 use kit");
    assert_eq!(solve(&level(&[INDIRECT, &kit], ""), 1).verdict, Verdict::Stuck);
    let potion = dungeon(&format!("{LOCKED}, {SPIKES}"), "player.items.key = 1").replace("stack = 1", "heal = 20");
    assert_eq!(softlocks(&compile(&Rules::standard(), &potion), 1), ["p0 consumes key"]);
}

#[test]
fn a_patrol_is_waited_for_to_press_a_plate_or_open_a_door() {
    let nest = |patrol| {
        format!("{{ id = 'nest', kind = 'spawner', at = [15, 2.5], enemy = 'rat', running = true, patrol = {patrol} }}")
    };
    let rat = "enemy = [{ id = 'rat', damage = 0, sight = 6 }]";
    let plate = format!("{{ id = 'plate', kind = 'plate', at = [11, 2.5], {OPENS} }}");
    takes(&level(&[INDIRECT, &plate, &nest("[[15, 2.5], [10, 2.5]]")], rat), "p0 use bell");
    takes(&level(&[&door("one_way = [1, 0]"), &nest("[[15, 2.5], [5, 2.5]]")], rat), "p0 use bell");
    assert_eq!(solve(&level(&[INDIRECT, &plate, &nest("[[15, 1], [16, 4]]")], rat), 1).verdict, Verdict::Stuck);
}

#[test]
fn a_door_that_opens_now_and_then_is_waited_at_and_a_deadline_is_a_softlock() {
    let timer = format!("{{ id = 'clock', kind = 'timer', time = '20s', repeat = true, running = true, {OPENS} }}");
    takes(&level(&[&door("activation = 'indirect', auto_close = '0.5s'"), &timer], ""), "p0 goto door");
    let doom = "script = [{ id = 'doom', on = { after = '30s' }, then = [{ remove = 'bell' }] }]";
    assert_eq!(softlocks(&level(&[&door("")], doom), 1), ["p0 waits too long"]);
    let puzzle = "{ id = 'wheels', kind = 'puzzle', at = [4, 1], symbols = ['b', 'b'], faces = ['a', 'b'], countdown = '5s', retry = false }";
    assert_eq!(
        softlocks(&level(&[&door("puzzle = 'wheels'"), puzzle], ""), 1),
        ["p0 uses wheels, and is then too slow"]
    );
}

#[test]
fn what_a_condition_forbids_is_dropped_or_put_away() {
    let chest = "{ id = 'chest', kind = 'container', at = [3, 4], items = { key = 1, ore = 5 } }";
    takes(&level(&[&door("key = 'key', if = [{ item = 'ore', not = true }]"), chest], ""), "p0 drop ore 5");
    takes(&level(&[&door("if = [{ item = 'ore', equals = 3 }]"), chest], ""), "p0 drop ore 2");
}

#[test]
fn lua_that_counts_a_purchase_is_met_and_lua_that_asks_the_time_is_a_doubt() {
    let shop = "{ id = 'shop', kind = 'vendor', at = [3, 4], currency = 'coin', items = { ore = 3 } }";
    let round = "on.trade('shop', function(p, item, count) if count > 2 then signal('door', 'open') end end)";
    takes(&scripted(&[INDIRECT, shop], "player.items.coin = 3", round), "p0 buy shop ore 3");
    let guarded = |test| scripted(&[&door("")], "", &format!("can.use('door', function(p) return {test}, 'No.' end)"));
    assert!(doubt(&guarded("time() > 30")).contains("the time"));
    assert_eq!(blocked_by(&guarded("#players() > 1"), 1)[1], "door is always refused by its `can.use`");
}

#[test]
fn a_hiding_spot_can_be_a_tunnel_and_a_plate_can_lie_under_a_teleporter() {
    takes(&level(&[INDIRECT, "{ id = 'vent', kind = 'hiding_spot', at = [7, 1], exit = [3, 0] }"], ""), "p0 use vent");
    let props = [
        &second("activation = 'indirect'"),
        "{ id = 'warp', kind = 'teleporter', at = [4, 1], to_point = [13, 1] }",
        "{ id = 'plate', kind = 'plate', at = [4, 1], charges = 1, outputs = 'second' }",
    ];
    takes(&level(&props, ""), "p0 goto 4 1");
}

#[test]
fn a_dialogue_with_no_way_out_is_a_softlock() {
    let guard = "{ id = 'guard', kind = 'plain', at = [3, 4], verbs = [{ verb = 'talk', raise = ['hail'] }] }";
    let talking = |replies| {
        let nodes = format!("[{{ id = 'top', text = 'Well?', next = 'top', choices = [{replies}] }}]");
        level(
            &[guard],
            &format!("entry = [{{ id = 'hail', activity = 'talk' }}]\ndialogue = [{{ id = 'talk', nodes = {nodes} }}]"),
        )
    };
    assert_eq!(softlocks(&talking("{ text = 'Pay', if = [{ item = 'coin' }] }"), 1), ["p0 uses guard"]);
    assert_eq!(softlocks(&talking("{ text = 'Again', next = 'top' }, 'Bye'"), 1), [""; 0]);
}

#[test]
fn a_body_that_is_too_heavy_and_a_portal_with_no_way_back_are_named() {
    let plate = format!(
        "{{ id = 'plate', kind = 'plate', at = [2, 1], {OPENS}, on_leave = [{{ to = 'door', action = 'close' }}] }}"
    );
    let heavy = level(&[INDIRECT, &plate, "{ id = 'anvil', kind = 'body', at = [3, 4], weight = 60 }"], "");
    assert_eq!(blocked_by(&heavy, 1)[2], "anvil is too heavy to lift, and is not pushable");
    let props = [
        LOCKED,
        "{ id = 'hole', kind = 'portal', at = [4, 1], to_room = 'yonder' }",
        "{ id = 'hook', yonder = 'pickup', at = [3, 3], item = 'key' }",
    ];
    let pit = level(&props, "[[room]]\nid = 'yonder'");
    assert_eq!(blocked_by(&pit, 1).last().unwrap(), "no portal leads back from beyond hole");
}

#[test]
fn a_weapon_is_wielded_though_its_pickup_has_the_same_id() {
    let text = dungeon("{ id = 'ore', kind = 'pickup', at = [3, 4], item = 'ore' }", "")
        .replace("'ore' }, { id = 'tr", "'ore', equip = 'hand' }, { id = 'tr");
    let outcome = Solver::new(compile(&Rules::standard(), &text)).with_goal("p0 wields ore").solve().unwrap();
    assert_eq!(outcome.verdict, Verdict::Solved);
}

#[test]
fn what_must_come_second_is_not_taken_first() {
    let props = [
        LOCKED,
        &second("if = [{ item = 'coin' }]"),
        "{ id = 'purse', kind = 'pickup', at = [2, 2], item = 'coin' }, { id = 'heap', kind = 'pickup', at = [6, 4], item = 'ore' }",
    ];
    let cut = "recipe = [{ id = 'cut', inputs = [{ item = 'coin', alternatives = ['ore'] }], outputs = 'key' }]";
    assert_eq!(softlocks(&level(&props, cut), 1), ["p0 uses purse", "p0 crafts cut"]);
    let props = [
        "{ id = 'hook', kind = 'pickup', at = [2, 2], item = 'key' }",
        "{ id = 'warp', kind = 'teleporter', at = [8.5, 2.5], key = 'key', to_point = [2, 4] }",
    ];
    assert_eq!(softlocks(&level(&props, ""), 1), ["p0 uses hook"]);
}

#[test]
fn a_dead_end_that_is_off_the_way_and_behind_a_lock_is_a_softlock() {
    let props = [
        LOCKED,
        "{ id = 'hook', kind = 'pickup', at = [2, 2], item = 'key' }, { id = 'hole', kind = 'portal', at = [15, 4], to_room = 'yonder' }",
    ];
    let text = dungeon(&props.join(", "), "[[room]]\nid = 'yonder'").replace("[25, 2.5]", "[1, 4]");
    assert_eq!(softlocks(&compile(&Rules::standard(), &text), 1), ["p0 goes through hole"]);
}

#[test]
fn a_lever_that_fires_a_shot_or_takes_a_boulder_away_is_pulled_and_a_door_is_used_twice_for_a_counter() {
    let lever = |wire| format!("{{ id = 'lever', kind = 'switch', at = [2, 1], outputs = [{wire}] }}");
    let boulder = "{ id = 'boulder', kind = 'body', at = [8.5, 2.5], size = [1, 1, 3], weight = 500 }";
    takes(&level(&[boulder, &lever("{ to = 'boulder', action = 'remove' }")], ""), "p0 use lever");
    let shot = "{ id = 'ball', kind = 'projectile', at = [12, 1, 1], direction = [1, 0], damage = 100 }";
    let target = format!("{{ id = 'target', kind = 'breakable', at = [15, 1], {OPENS} }}");
    takes(&level(&[INDIRECT, shot, &target, &lever("'ball'")], ""), "p0 use lever");
    let counter = "{ id = 'twice', kind = 'counter', count = 2, outputs = 'second' }";
    takes(&level(&[&door("outputs = 'twice'"), &second("activation = 'indirect'"), counter], ""), "p0 use door");
}

/// The bell is on a ledge that is 3.5 m up, in the first chamber.
fn with_ledge(props: &str) -> Arc<Content> {
    let text = dungeon(props, "").replace("ceiling = 3", "solids = [{ from = [6, 0], to = [8, 5], top = 3.5 }]");
    compile(&Rules::standard(), &text.replace("[25, 2.5]", "[7.5, 2.5, 4.5]").replace("origin =", "top = 9, origin ="))
}

#[test]
fn a_crate_or_a_low_door_is_a_step_and_a_lift_can_be_sent_away() {
    let step = |keys| format!("{{ id = 'step', at = [5, 2.5], size = [2, 2, 1.7], {keys} }}");
    assert_eq!(softlocks(&with_ledge(&step("kind = 'breakable'")), 1)[0], "p0 breaks step");
    takes(&with_ledge(&step("kind = 'door', open = true")), "p0 use step");
    let lift = "{ id = 'lift', kind = 'platform', at = [5, 2.5], path = [[5, 2.5, 5]], speed = 2 }";
    let outcome = solve(&with_ledge(lift), 1);
    assert_eq!(outcome.softlocks[0].summary, "p0 uses lift");
    // The bell hangs in the air beside the lift's path.
    assert_eq!(outcome.unfinished.unwrap(), "passing bell in a fall or on a platform was not tried");
}

#[test]
fn a_portal_just_behind_a_locked_door_is_blamed_on_the_door() {
    for x in [9.5, 10.5] {
        let stairs = format!("{{ id = 'stairs', kind = 'portal', at = [{x}, 2.5], to_room = 'yonder' }}");
        let outcome =
            Solver::new(level(&[LOCKED, &stairs], "[[room]]\nid = 'yonder'")).with_goal("p0 in yonder").solve();
        assert_eq!(outcome.unwrap().blocked_by[1], "door needs key, which nothing gives");
    }
}

#[test]
fn a_pile_that_rides_a_lift_down_is_waited_for() {
    let props = [
        LOCKED,
        "{ id = 'hit', kind = 'switch', at = [1, 1], outputs = 'urn' }, { id = 'call', kind = 'switch', at = [1, 4], outputs = 'lift' }",
        "{ id = 'lift', kind = 'platform', at = [5, 2.5, 6], path = [[5, 2.5, 0]], speed = 3, activation = 'indirect' }",
        "{ id = 'urn', kind = 'breakable', at = [5, 2.5, 6.2], size = [0.5, 0.5, 0.5], items = { key = 1 } }",
    ];
    let text = dungeon(&props.join(", "), "").replace("ceiling = 3", "").replace("origin =", "top = 12, origin =");
    assert!(!softlocks(&compile(&Rules::standard(), &text), 1).contains(&"p0 uses hit".into()));
}
