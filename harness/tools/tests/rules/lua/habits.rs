//! What a Lua programmer would write without looking it up does what they mean.

use super::*;

fn on(props: &str, lua: &str) -> Scenario {
    let (content, problems) = with_lua(&format!("prop = [{props}]"), lua);
    Scenario::of(World::with_seats(content.unwrap_or_else(|| panic!("{problems:#?}")), 0, 1))
}

#[test]
fn every_signal_that_a_handler_sends_counts() {
    let props = "{ id = 'lever', kind = 'switch', at = [1, 0] }, { id = 'relay', kind = 'relay', outputs = 'three' },
        { id = 'three', kind = 'counter', count = 3 }";
    let lua =
        "on.start(function() signal('lever', 'open') signal('lever', 'close') for _ = 1, 3 do signal('relay') end end)";
    let game = on(props, lua);
    assert_eq!((game.activated("lever"), game.prop("lever").is_on(), game.activated("three")), (2, false, 1));
}

#[test]
fn a_hook_on_a_template_is_given_the_copy() {
    let lua = "on.start(function() spawn('mine', 'world', 2, 0) spawn('mine', 'world', 9, 0) end)
        on.change('mine', function(by, mine) facts.changed = mine.x end)
        on.activate('mine', function(by, mine) facts.at = mine.x wait(0) remove(mine) facts.left = #copies('mine') end)";
    let mut game = on("{ id = 'mine', kind = 'plate', template = true }", lua);
    game.walk(0, 1, 0, 30).expect("fact changed 2; fact at 2; fact left 1");
}

#[test]
fn the_start_comes_before_the_first_joins_and_finds_the_players_seated() {
    let lua =
        "on.join(function(p) p.facts.purse = facts.purse end) on.start(function() facts.purse = 5 * #players() end)";
    play(lua, 2).expect("p0 fact purse 10; p1 fact purse 10").does("p2 join").expect("p2 fact purse 10");
}

#[test]
fn damage_and_healing_are_rounded_and_a_blow_can_name_who_dealt_it() {
    let lua = "on.use('altar', function(p) p:hurt(25 / 2) p:heal(2.4) spawn_enemy('rat', p, 3):hurt(0.6, p) end)
        on.death(function(_, killer) if killer then killer.facts.kills = 1 end end)";
    play(lua, 1).does("p0 use altar").expect("p0 health 89; p0 fact kills 1");
}

#[test]
fn a_list_of_actors_has_nil_past_its_end_and_does_not_end_in_nil() {
    let lua = "on.start(function()
        if not enemies()[1] and not players()[0] then facts.none = 1 end
        local party = players()
        party[#party] = nil
        table.insert(party, seat(9))
        facts.left = #party * 10 + #{ seat(0), seat(9) }
        for _ in ipairs({ seat(0), seat(9), seat(1) }) do facts.seen = facts.seen + 1 end
    end)";
    play(lua, 3).expect("fact none 1; fact left 21; fact seen 1");
}

#[test]
fn decimals_multiply_and_divide_as_they_are_written_however_large_the_other_number() {
    let truths = "1000 % 0.1 == 0; 3600 % 0.2 == 0; 257 % 0.01 == 0; 100000.05 % 0.1 == 0.05; -0.25 % 0.1 == 0.05;
        0.25 % -0.1 == -0.05; 100001 * 0.1 == 10000.1; -0.1 * 100001 == -10000.1; 1000.5 / 0.003 == 333500;
        10000.1 / -0.1 == -100001; 1000000 // 0.1 == 10000000; -0.25 // 0.1 == -3; 0.5 * 0 == 0; 5000 % (1 / 3) == 0;
        5 % (2 / 3) == 1 / 3; 5 % (-2 / 3) == -1 / 3; 5 // (2 / 3) == 7; 3000 * (1 / 3) == 1000; (2 / 3) * 3000 == 2000;
        1000 / (1 / 3) == 3000; (1 / 3) / 0.001 > 333.3333; (1 / 7) * (1 / 7) == 1 / 49; 0.000002 > 0.000001";
    for truth in truths.split(';') {
        let game = play(&format!("on.start(function() facts.holds = {truth} and 1 or 0 end)"), 1);
        assert_eq!(game.world.fact("holds"), 1, "{truth}");
    }
    let game = play("on.start(function() emit('n', 2000000000.5 * 2000000000.5) end)", 1);
    assert_eq!(failures(&game.events), ["q.lua:1: a number went out of range"]);
}

#[test]
fn what_would_silently_mean_something_else_is_refused() {
    for (line, message) in [
        ("if is('door', 'on') then end", "a door is never `on`"),
        ("emit('a', 'Hello') emit('b', 'hello')", "would be emitted as \"Hello\""),
        ("emit('a', math.cos(1))", "there is no `math.cos`; keep the offsets"),
    ] {
        let (content, problems) = with_lua(LEVEL, &format!("on.start(function() {line} end)"));
        assert!(content.is_none() && problems.len() == 1 && problems[0].contains(message), "{problems:?}");
    }
    content(
        "on.start(function() if is('door', 'opening') or is('door', 'removed') then emit('Hi', 'Hi', 'Hi') end end)",
    );
}
