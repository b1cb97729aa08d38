//! What each call gives at its edges, and what it counts for.

use super::*;

/// Runs some lines when the altar is used, and gives the first value of each `emit`, and then each failure.
fn told(lines: &str) -> Vec<String> {
    let mut game = play(&format!("on.use('altar', function(p) {lines} end)"), 1);
    game.does("p0 use altar").wait(2);
    let emitted = game.events.iter().filter_map(|event| match &event.what {
        Happening::Emitted { values, .. } => Some(format!("{:?}", values[0]).replace(char::is_whitespace, "")),
        _ => None,
    });
    emitted.chain(failures(&game.events)).collect()
}

#[track_caller]
fn all_hold(before: &str, truths: &str) {
    for truth in truths.split(';') {
        assert_eq!(told(&format!("{before} emit('is', {truth})")), ["Bool(true)"], "{truth}");
    }
}

#[test]
fn thirds_come_to_the_whole_numbers_that_were_meant_and_no_others() {
    all_hold(
        "local third = 1 / 3",
        "math.floor(3000000 * third) == 1000000; math.floor(third * 3000000) == 1000000; math.floor(3 * third) == 1;
        math.floor(third * 3) == 1; math.ceil(100000 / third) == 300000; math.floor(third / 0.001 * 3) == 1000;
        math.floor(third / (third / 8)) == 8; math.floor(2 * third / third) == 2; third * 3.0001 > 1; 3.0001 * third > 1;
        third / 0.3333 > 1; 1.0001 / third > 3; 2999999 * third < 999999.7; (2 / 3) // third == 2; -1 // third == -3;
        1000.0001 % third > 0.00009; 0.1 * -0.3 == -0.03; math.sqrt(0) == 0; math.sqrt(6.25) == 2.5",
    );
    assert!(told("emit('a', math.sqrt(-1))")[0].contains("cannot be below zero"));
}

#[test]
fn lists_grow_at_their_end_and_shrink_anywhere() {
    all_hold(
        "local list = { 4, 5, 6 } list[4] = 7 local last, second = table.remove(list), table.remove(list, 2)",
        "last == 7; second == 5; #list == 2; list[2] == 6",
    );
}

#[test]
fn props_and_actors_answer_for_themselves() {
    all_hold(
        "local rat = spawn_enemy('rat', p, 1, 0, -5) p:hurt(30) p:give('gem', 0)",
        "is('door', 'closed'); not is('door', 'open'); is('drop', 'removed'); rat.seat == -1; not rat.is_dead; rat.z == 0;
        p.health == 70; p:count('gem') == 0",
    );
    assert_eq!(told("emit('a', 2)"), ["Int(2)"]);
    assert!(told("emit('a', 2.5)")[0].starts_with("Number"));
    assert_eq!([1000000, 1000002].map(|x| told(&format!("p:teleport('hall', {x})")).len()), [0, 1]);
}

#[test]
fn a_teleport_keeps_the_facing_and_a_stopped_timer_never_rings() {
    let lua = "on.use('altar', function(p) start_timer('t', 0.001) start_timer('u', 0.001) stop_timer('u')
        p:teleport('crypt') signal('door', 'open', 0.001) end)
        on.timer({ 't', 'u' }, function() facts.rung = facts.rung + 1 end)";
    let mut game = play(lua, 1);
    game.step(&[Input::default().looking(Angle(9000))], &[]);
    game.does("p0 use altar").expect("fact rung 0; door is closed").wait(1).expect("fact rung 1; door is open");
    assert_eq!(game.world.actor(game.actor(0)).unwrap().facing, Angle(9000));
}

#[test]
fn a_later_join_runs_at_once_and_every_handler_hears_it() {
    let lua = "on.start(function() wait(9) end) on.join(function() facts.a = facts.a + 1 end)
        on.join(function() facts.b = facts.b + 1 end) on.use('altar', function() facts.seen = facts.a + facts.b end)";
    play(lua, 1).does("p1 join; p0 use altar").expect("fact seen 4");
}

#[test]
fn a_gate_that_fails_is_named_among_several() {
    let lua = "can.use('door', function() return true end)\ncan.use('altar', function()\nlocal n = facts.n\nlocal share = 1 / n\nreturn share > 0 end)";
    let mut game = play(lua, 1);
    assert!(game.act("p0 use altar").is_err());
    assert_eq!(failures(&game.events), ["q.lua:4: it divided by zero"]);
}

/// Replays depend on where a handler is stopped, so these counts are part of the rules.
#[test]
fn a_call_counts_for_as_much_as_it_looks_at() {
    let turns = |body: &str| {
        let lua = format!(
            "on.use('altar', function(p) local list = {{}} for n = 1, 160 do list[n] = n end
            for _ = 1, 20 do spawn_enemy('rat', 'crypt') spawn('drop', 'crypt') end
            for _ = 1, 99999 do {body} facts.turns = facts.turns + 1 end end)"
        );
        play(&lua, 1).does("p0 use altar").world.fact("turns")
    };
    let bodies =
        ["", "local all = enemies()", "local any = is('drop', 'locked')", "table.insert(list, table.remove(list, 1))"];
    assert_eq!(bodies.map(turns), [2224, 717, 1011, 1236]);
    let keeps =
        |count: u32| told(&format!("local list = {{}} for n = 1, {count} do list[n] = n end wait(0)")).is_empty();
    assert_eq!([1021, 1022].map(keeps), [true, false]);
}

#[test]
fn a_command_with_bytes_left_over_is_not_the_levels() {
    let level = content("on.command('cast', function(p, n) end)");
    let Some(Command::Game { name, mut payload }) = level.command("cast", &[7]) else { panic!() };
    assert!(level.command("cast", &[i32::MIN]).is_some_and(|it| level.read_command(&it).is_none()));
    payload[5] = 1;
    assert_eq!(level.read_command(&Command::Game { name, payload }), None);
}
