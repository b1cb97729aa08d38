//! The solver knows each mechanic.

use tickwire_sim::{ActorId, Command, Ctx, GameCommand, Refusal};

use super::*;

const INDIRECT: &str = "activation = 'indirect'";
const OPENS: &str = "outputs = [{ to = 'door', action = 'open' }]";

#[track_caller]
fn is_solved_with(level: &Arc<Content>, players: u8, wanted: &str) {
    let lines = solution(level, players);
    assert!(lines.iter().any(|line| line.contains(wanted)), "{lines:#?}");
}

#[test]
fn a_timed_door_is_run_for_and_one_that_is_too_far_is_named() {
    let lever = |x: u32, keys: &str| {
        format!(
            "{{ id = 'lever', kind = 'switch', at = [{x}, 2.5], {keys} outputs = [{{ to = 'second', action = 'open' }}] }}"
        )
    };
    let timed = |time: &str| second(&format!("{INDIRECT}, auto_close = '{time}'"));
    assert_eq!(softlocks(&level(&[&timed("5s"), &lever(2, "")], ""), 1), [""; 0]);
    // This one can be made only from the door's side of the lever.
    is_solved_with(&level(&[&timed("2.4s"), &lever(5, "")], ""), 1, "goto second");
    let why = "second is opened by lever, and shuts before one player can get through";
    assert_eq!(blocked_by(&level(&[&timed("1s"), &lever(2, "")], ""), 1)[1], why);
    is_solved_with(&level(&[&timed("1s"), &lever(2, "")], ""), 2, "p1 ");
    assert_eq!(
        softlocks(&level(&[&timed("5s"), &lever(2, "charges = 1,")], ""), 1),
        ["p0 uses lever, and is then too slow", "p0 walks by way of second, and is then too slow"]
    );
}

#[test]
fn a_door_is_held_open_by_a_second_player() {
    let plate = format!(
        "{{ id = 'plate', kind = 'plate', at = [2, 4], {OPENS}, on_leave = [{{ to = 'door', action = 'close' }}] }}"
    );
    let level = level(&[&door(INDIRECT), &plate], "");
    assert_eq!(blocked_by(&level, 1)[1], "door is opened by plate, and shuts before one player can get through");
    is_solved_with(&level, 2, "p1 ");
}

#[test]
fn a_plate_that_would_lock_the_door_is_walked_round() {
    let trap = "{ id = 'trap', kind = 'plate', at = [12, 2.5], outputs = [{ to = 'second', action = 'lock' }] }";
    let level = level(&[&second(""), trap], "");
    assert_eq!(softlocks(&level, 1), ["p0 walks by way of trap"]);
}

#[test]
fn each_sort_of_puzzle_is_solved_and_one_that_cannot_be_tried_again_can_be_failed() {
    let with = |keys: &str, more: &str| {
        level(
            &[&door(INDIRECT), &format!("{{ id = 'lock', kind = 'puzzle', at = [3, 4], {OPENS}, {keys} }}"), more],
            "",
        )
    };
    is_solved_with(&with("combination = [7, 0, 7]", ""), 1, "enter lock 7");
    is_solved_with(&with("symbols = ['sun', 'star'], faces = ['moon', 'sun', 'star']", ""), 1, "turn lock 1");
    is_solved_with(&with("pipes = ['|L-', 'J|7', '.F|']", ""), 1, "turn lock 0");
    let levers = ["a", "b", "c"]
        .map(|id| format!("{{ id = '{id}', kind = 'plain', at = [1, 1], outputs = 'lock' }}"))
        .join(", ");
    assert_eq!(solution(&with("sequence = ['c', 'a', 'b']", &levers), 1)[..3], ["p0 use c", "p0 use a", "p0 use b"]);
    assert_eq!(softlocks(&with("combination = [7], retry = false", ""), 1), ["p0 fails lock"]);
}

#[test]
fn a_counter_a_dial_and_a_barricade_are_worked_until_they_give() {
    let counted = format!(
        "{{ id = 'plate', kind = 'plate', at = [3, 2.5], outputs = 'count' }}, {{ id = 'count', kind = 'counter', count = 3, {OPENS} }}"
    );
    assert_eq!(softlocks(&level(&[&door(INDIRECT), &counted], ""), 1), [""; 0]);
    let dial = format!("{{ id = 'valve', kind = 'dial', at = [2, 2], max = 4, thresholds = [{{ at = 4, {OPENS} }}] }}");
    assert_eq!(solution(&level(&[&door(INDIRECT), &dial], ""), 1)[..4], ["p0 use valve"; 4]);
    is_solved_with(&level(&[&door("barricade = 60")], ""), 1, "attack door");
    is_solved_with(&level(&["{ id = 'rubble', kind = 'breakable', at = [8.5, 2.5] }"], ""), 1, "attack rubble");
}

#[test]
fn a_dialogue_is_gone_through_and_a_reply_that_ends_all_hope_is_a_softlock() {
    let guard = "{ id = 'guard', kind = 'plain', at = [2, 2], verbs = [{ verb = 'talk', raise = ['halt'] }] }";
    let talk = "entry = [{ id = 'halt', activity = 'chat', if = [{ fact = 'angry', not = true }] }]
        dialogue = [{ id = 'chat', nodes = [{ text = 'Well?', choices = [{ text = 'Fool.', then = [{ fact = 'angry' }] }, 'Nothing.', { text = 'Please.', next = 'yes' }] },
            { id = 'yes', text = 'Go.', then = [{ signal = 'door', action = 'open' }] }] }]";
    let level = level(&[&door(INDIRECT), guard], talk);
    is_solved_with(&level, 1, "choose 2");
    assert_eq!(softlocks(&level, 1), [r#"p0 answers "Well?" with "Fool.""#]);
}

#[test]
fn a_portal_is_taken_there_and_back_and_one_with_no_way_back_is_a_softlock() {
    let (there, key) = (
        "{ id = 'there', kind = 'portal', at = [3, 4], to_room = 'yonder', to_point = [0, 0] }",
        "{ id = 'hook', yonder = 'pickup', at = [6, 0], item = 'key' }",
    );
    let back = "{ id = 'back', yonder = 'portal', at = [0, 0], to = 'there' }";
    let yonder = "[[room]]\nid = 'yonder'";
    assert_eq!(softlocks(&level(&[&door("key = 'key'"), there, key, back], yonder), 1), [""; 0]);
    assert_eq!(softlocks(&level(&[there], yonder), 1), ["p0 goes through there"]);
    // Here each crossing is a move, and the player arrives on the portal that leads back.
    let watched = format!(
        "script = [{{ id = 's', on = {{ enter = 'yonder' }}, then = [{{ give = 'key' }}], times = 1 }}]\n{yonder}"
    );
    assert_eq!(softlocks(&level(&[&door("key = 'key'"), there, back], &watched), 1), [""; 0]);
}

#[test]
fn a_lift_is_ridden_by_pulling_its_lever_from_on_board_and_a_ledge_is_climbed() {
    let tower = |top: &str, props: &str| {
        let text = format!(
            "goal = 'bell is on'\nroom = [{{ id = 'r', solids = [{{ from = [5, -3], to = [15, 3], top = {top} }}] }}]
            prop = [{{ id = 'bell', kind = 'switch', at = [10, 0, {top}] }}, {props}]"
        );
        compile(&Rules::standard(), &text)
    };
    let lift =
        "{ id = 'lift', kind = 'platform', at = [4, 0], path = [[4, 0, 5.8]], speed = 4, activation = 'indirect' },
        { id = 'lever', kind = 'switch', at = [2.5, 1], outputs = 'lift' }";
    is_solved_with(&tower("6", lift), 1, "use lever");
    assert_eq!(solution(&tower("2.2", ""), 1), ["p0 goto bell", "p0 use bell", "expect bell is on"]);
    assert!(
        blocked_by(&tower("6", ""), 1)[0].ends_with("is out of reach: no route leads there, even with every door open")
    );
}

#[test]
fn a_fight_is_won_with_a_weapon_if_need_be_and_one_that_is_lost_is_unknown() {
    let props =
        [&door("key = 'key'"), "{ id = 'nest', kind = 'spawner', at = [6, 2.5], enemy = 'ogre', running = true }"];
    let ogre = |keys: &str| {
        format!(
            "player = {{ respawn = 0, cooldown = '0.5s' }}\nenemy = [{{ id = 'ogre', items = {{ key = 1 }}, sight = 2, {keys} }}]"
        )
    };
    is_solved_with(&level(&props, &ogre("health = 50")), 1, "loot pile");
    let outcome = solve(&level(&props, &ogre("health = 900, damage = 30")), 1);
    assert_eq!((outcome.verdict, outcome.unfinished.is_some()), (Verdict::Unknown, true));

    let armed = [props[0], props[1], "{ id = 'rack', kind = 'pickup', at = [1, 4], item = 'axe' }"].join(", ");
    let text = dungeon(&armed, &ogre("health = 900, damage = 30"))
        .replace("item = [", "item = [{ id = 'axe', equip = 'hand', damage = 500 }, ");
    is_solved_with(&compile(&Rules::standard(), &text), 1, "equip axe");
}

#[test]
fn a_solution_says_what_it_rolls_for_and_a_craft_that_fails_is_tried_again() {
    let heap = "{ id = 'heap', kind = 'pickup', at = [2, 2], item = 'ore', charges = 40 }";
    let sift = "recipe = [{ id = 'sift', inputs = 'ore', outputs = [{ item = 'key', chance = 0.2 }] }]";
    assert_eq!(solve(&level(&[&door("key = 'key'"), heap], sift), 1).rolls, ["the recipe sift"]);
    let chest = "{ id = 'chest', kind = 'container', at = [2, 2], items = { key = 1 }, table = ['coin', 'ore'] }";
    assert_eq!(solve(&level(&[&door("key = 'key'"), chest], ""), 1).rolls, [""; 0]);
}

#[test]
fn players_hand_each_other_what_they_need() {
    let shop = "{ id = 'shop', kind = 'vendor', at = [5, 4], currency = 'coin', items = { key = 1 }, prices = { key = 6 }, buy_back = 0 }";
    is_solved_with(&level(&[&door("key = 'key'"), shop], "player.items.coin = 3"), 2, " give p");
}

#[test]
fn what_a_player_has_beyond_the_count_in_the_goal_is_dropped() {
    let level = level(&["{ id = 'purse', kind = 'container', at = [1, 4], items = { coin = 5, ore = 3 } }"], "");
    let outcome = Solver::new(level).with_goal("p0 has coin 2 and p0 has ore 1 and p0 at 12 2").solve().unwrap();
    assert_eq!((outcome.softlocks, outcome.unfinished), (vec![], None));
    assert!(outcome.script.is_some_and(|it| it.contains("p0 drop coin 3") && it.contains("p0 drop ore 2")));
}

#[test]
fn a_lua_toll_a_command_and_a_gate_are_got_past() {
    let props = [
        &door(INDIRECT),
        "{ id = 'keeper', kind = 'plain', at = [6, 2] }, { id = 'purse', kind = 'pickup', at = [1, 4], item = 'coin', count = 3 }",
    ];
    let toll = "on.use('keeper', function(p) if p:take('coin', 3) then signal('door', 'open') wait(2) signal('door', 'close') end end)";
    assert_eq!(
        softlocks(&scripted(&props, "", toll), 1),
        ["p0 uses keeper, and is then too slow", "p0 walks by way of door, and is then too slow"]
    );
    let spell = "on.command('cast', function(p, n) if n == 42 then signal('door', 'open') end end)";
    is_solved_with(&scripted(&props, "", spell), 1, "cast 42");
    let gate = "can.use('bell', function(p) return p:count('coin') > 2, 'Pay.' end)";
    is_solved_with(&scripted(&props[1..], "", gate), 1, "use purse");
}

#[test]
fn a_small_budget_is_unknown_and_never_stuck() {
    let levers: Vec<String> =
        (0..12).map(|n| format!("{{ id = 'l{n}', kind = 'switch', at = [2, 2], outputs = 'all' }}")).collect();
    let gate = format!("{{ id = 'all', kind = 'gate', live = true, count = 13, {OPENS} }}");
    let level = level(&[&door(INDIRECT), &levers.join(", "), &gate], "");
    for (work, bytes, why) in [(20_000, usize::MAX, "the budget ran out"), (u64::MAX, 300_000, "the memory ran out")] {
        let outcome = Solver::new(level.clone()).with_budget(work, bytes).solve().unwrap();
        assert_eq!((outcome.verdict, outcome.unfinished.as_deref()), (Verdict::Unknown, Some(why)));
        assert!(outcome.progress.states > 10);
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Sesame;

impl GameCommand for Sesame {
    const NAME: &str = "sesame";

    fn gate(&self, _: &tickwire_sim::View, _: ActorId) -> Result<(), Refusal> {
        Ok(())
    }

    fn act(&self, ctx: &mut Ctx<'_>, _: ActorId) {
        let door = ctx.content().find_prop("door").unwrap();
        ctx.signal(door, tickwire_sim::Action::Open, 0);
    }
}

#[test]
fn a_games_own_command_is_tried_if_it_is_named_and_otherwise_leaves_the_answer_unknown() {
    let rules = Rules::builder("cave", 1).command::<Sesame>().build().unwrap();
    let solver = Solver::new(compile(&rules, &dungeon(&door(INDIRECT), "")));
    assert_eq!(solver.solve().unwrap().verdict, Verdict::Unknown);
    let outcome = solver.with_moves(|_, _| vec![Command::game(&Sesame).unwrap()]).solve().unwrap();
    assert!(outcome.script.is_some_and(|script| script.contains("p0 sesame")) && outcome.unfinished.is_none());
}
