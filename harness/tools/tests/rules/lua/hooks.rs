//! What sets handlers off, and what they can do.

use super::*;
use crate::scenario::P0;

#[test]
fn a_gate_gives_its_reason_and_two_who_come_on_one_tick_do_not_both_pass() {
    let lua = "can.use({ 'altar', 'door' }, function() return facts.taken == 0, 'It is Empty.' end)
        on.use('altar', function(p) p:give('gem') facts.taken = 1 end)";
    let mut game = play(lua, 2);
    game.play("1 p0 use altar\n1 p1 use altar\n2 p0 open door\n2 expect p0 refused unmet");
    let gem = game.world.content().find_item("gem").unwrap();
    assert_eq!((0..2).map(|seat| game.world.count(game.actor(seat), gem)).sum::<u64>(), 1);
    let refusal = game.world.options(P0, game.prop("altar").id())[0].refusal.unwrap();
    assert_eq!(game.world.content().explain(refusal), "It is Empty.");
}

#[test]
fn a_script_adds_a_verb_and_a_command_and_hears_of_trades_crafts_and_comings_and_goings() {
    let lua = "on.verb('door', 'Knock', function(p, door) door.facts.knocks = door.facts.knocks + 1 facts.knocks = door.facts.knocks end)
        on.command('cast', function(p, a, b) p.facts.cast = a * b end)
        on.trade('shop', function(p, item, count) facts.gain = facts.gain + count facts.held = p:count(item) end)
        on.craft('cut', function(p) p.skills.cutting = p.skills.cutting + 1 end)
        can.craft('cut', function(p) return p.skills.cutting < 2 end)
        on.consume('gem', function(p) p:teleport('crypt') end)
        on.enter('crypt', function(p) start_timer('back', 0.1) end)
        on.timer('back', function(p) p:teleport(prop('altar'), 0, -1) end)
        on.join(function(p) facts.party = #players() end)
        on.leave(function(p) facts.party = #players() end)";
    let mut game = play(lua, 2);
    game.does("p0 knock door").does("p1 knock door").expect("fact knocks 2; door is closed");
    game.does("p0 cast -3 7").expect("p0 fact cast -21; p1 fact cast 0");
    game.does("p0 buy shop 0 3").does("p0 sell shop gem 1").expect("fact gain 2; fact held 2");
    assert_eq!(game.act("p0 craft cut 3").unwrap_err().name(), "unmet");
    game.expect("p0 skill cutting 2; p0 has gem 4");
    game.does("p0 consume gem").expect("p0 in crypt; p0 at 5 5; p0 has gem 3").wait(6).expect("p0 in hall; p0 at 1 -1");
    game.expect("fact party 2").step(&[], &[Control::Leave { seat: 1 }]);
    game.expect("fact party 1");
}

#[test]
fn a_dying_enemy_is_still_there_and_a_chain_of_deaths_runs_to_its_end() {
    let lua = "on.use('altar', function(p)
            for i = 1, 20 do spawn_enemy('rat', 'crypt', i, 0).facts.n = i end
            enemies('rat')[1]:hurt(1)
        end)
        on.death('rat', function(rat)
            facts.deaths = facts.deaths + 1
            if facts.deaths == 1 then facts.gap = math.floor(spawn('drop', rat).x) - rat.facts.n end
            local left = enemies()
            if #left > 0 then left[1]:hurt(1) end
        end)";
    let mut game = play(lua, 1);
    game.does("p0 use altar").wait(2).expect("fact deaths 20; fact gap 0; drop is closed");
    assert!(game.world.records().unwrap().iter().all(|record| record.table != "tickwire:own fact"));
    assert_eq!((game.world.actors().count(), failures(&game.events)), (1, vec![]));
}

#[test]
fn a_players_rolls_do_not_depend_on_anothers() {
    let roll = |script: &str| {
        let mut game = play("on.use('altar', function(p) p.facts.roll = random(1000000) end)", 2);
        game.play(script).world.own_fact(P0, "roll")
    };
    assert_eq!(roll("2 p0 use altar"), roll("1 p1 use altar\n2 p0 use altar\n2 p1 use altar"));
    assert_ne!(roll("2 p0 use altar"), roll("1 p0 use altar\n2 p0 use altar"));
}

#[test]
fn a_handler_that_fails_names_its_line_and_the_next_one_runs() {
    for (line, reason) in [
        ("for i = 1, 2147483647 do end", "it ran too long without a wait"),
        ("facts.n = 1 // facts.zero", "it divided by zero"),
        ("facts.n = 1 / 2", "a whole number is needed"),
        ("facts.n = 65536 * 65536", "a number went out of range"),
        ("local list = { 1 } facts.n = list[3]", "the list has no item"),
        ("seat(9):heal(1)", "this is nil"),
    ] {
        let lua = format!(
            "on.use('altar', function() facts.a = 1\n{line}\nfacts.b = 1 end) on.use('altar', function() facts.c = 1 end)"
        );
        let mut game = play(&lua, 1);
        game.does("p0 use altar").expect("fact a 1; fact b 0; fact c 1");
        let found = failures(&game.events);
        assert!(found.len() == 1 && found[0].starts_with("q.lua:2: ") && found[0].contains(reason), "{found:?}");
    }
    let mut game = play("can.use('altar', function()\nreturn 1 / facts.n > 0 end)", 1);
    assert_eq!(game.act("p0 use altar").unwrap_err().name(), "script_failed");
    assert_eq!(failures(&game.events), ["q.lua:2: it divided by zero"]);
}

#[test]
fn what_is_emitted_is_spelt_out_and_decimals_come_to_the_whole_numbers_that_they_should() {
    let lua = "on.trade(function(p, item) emit('t', p.kind, p.room, item, state('door'), prop('door').kind,
            math.floor(10 * 0.7) * 1000 + math.ceil(30 * 0.1) * 100 + math.floor(1 / 3 * 3) * 10 + math.floor(0.7 / 0.1)) end)";
    let mut game = play(lua, 1);
    let emitted = game.does("p0 buy shop 0").world.events().iter().find_map(|event| match &event.what {
        Happening::Emitted { values, .. } => Some(Value::List(values.clone()).to_string()),
        _ => None,
    });
    assert_eq!(emitted.unwrap(), r#"["player", "hall", "gem", "closed", "door", 7317]"#);
}

#[test]
fn a_quest_item_for_one_who_has_left_or_for_an_enemy_goes_to_the_party_and_the_dead_drop_what_they_carry() {
    let lua = "on.leave(function(p) wait(0.1) p:give('gem') end)
        on.use('altar', function() local rat = spawn_enemy('rat', 'hall', 1, 1) rat:give('gem') rat:give('coin') rat:hurt(1) end)
        on.death(function(rat) remove(rat) end)";
    let level = with_lua(&LEVEL.replace("value = 2", "quest = true"), lua).0.unwrap();
    let mut game = Scenario::of(World::with_seats(level, 0, 2));
    game.step(&[], &[Control::Leave { seat: 1 }]);
    game.wait(6)
        .expect("p0 has gem 1")
        .does("p0 use altar")
        .does("p0 loot pile")
        .expect("p0 has gem 2; p0 has coin 10");
}

#[test]
fn a_bot_gives_the_levels_own_commands_and_consumes_what_it_can() {
    let mut game = play(
        "on.command('cast', function(player, spell) facts.cast = 1 end)
        on.consume('coin', function() facts.eaten = 1 end)",
        1,
    );
    let mut bot = tickwire_tools::bots::Bot::new(0, 0);
    for _ in 0..2000 {
        game.step(&[bot.think(&game.world)], &[]);
    }
    game.expect("fact cast 1; fact eaten 1");
}

#[test]
fn tenths_add_up_to_one_in_a_sum_a_loop_and_a_division() {
    let lua = "on.start(function()
        local x = 0
        for i = 0, 1, 0.1 do facts.up = facts.up + 1 end
        for i = 3, 0, -0.3 do facts.down = facts.down + 1 end
        for i = 1, 10 do x = x + 0.1 end
        facts.sum = x
        facts.tenths = 1 // 0.1 + 1 % 0.2
        if 0.7 + 0.1 == 0.8 and not (0.1 + 0.2 > 0.3) and 0.000001 > 0 then facts.alike = 1 end
    end)";
    play(lua, 1).expect("fact up 11; fact down 11; fact sum 1; fact tenths 10; fact alike 1");
}

#[test]
fn a_player_who_has_left_is_healed_hurt_measured_and_moved() {
    let lua = "on.use('altar', function(p)
        p:hurt(50)
        wait(0.1)
        p:hurt(5)
        p:heal(20)
        facts.health = p.health
        p:teleport('crypt')
    end)";
    let mut game = play(lua, 1);
    game.does("p0 use altar").does("p0 leave").wait(9).does("p0 join");
    game.expect("fact health 65; p0 health 65; p0 in crypt; p0 at 5 5");
}

#[test]
fn what_is_removed_keeps_its_kind_place_and_facts_until_the_tick_ends() {
    let lua = "on.start(function()
        local gem = spawn('drop', 'hall', 0, 1)
        gem.facts.worth = 7
        local rat = spawn_enemy('rat', 'hall', 4, 4)
        rat.facts.worth = 2
        remove(rat)
        if rat.kind == 'rat' and not rat.exists then facts.rat = rat.facts.worth + rat.x end
        wait(0.1)
        remove(gem)
        if gem.kind == 'drop' and gem.room == 'hall' then facts.gem = gem.facts.worth + gem.y end
        wait(0)
        if gem.kind == 'nothing' and rat.kind == 'nothing' then facts.later = 1 + gem.facts.worth end
    end)";
    let mut game = play(lua, 1);
    game.wait(9).expect("fact rat 6; fact gem 8; fact later 1");
    assert_eq!(failures(&game.events), [""; 0]);
}

#[test]
fn a_projectiles_hook_finds_where_it_hit() {
    let level = "room = [{ id = 'hall', solids = [{ from = [9, 2], to = [10, 8] }] }]
        enemy = [{ id = 'rat', health = 5, damage = 0, speed = 0 }]
        prop = [{ id = 'rocket', kind = 'projectile', template = true, direction = [1, 0] },
            { id = 'dart', kind = 'projectile', at = [1, 7, 1], direction = [1, 0] }, { id = 'crater', kind = 'plain', template = true }]";
    let lua = "on.start(function()
        spawn_enemy('rat', 'hall', 8, 4)
        spawn_enemy('rat', 'hall', 2, 4)
        spawn('rocket', 'hall', 1, 3, 1)
        signal('dart')
    end)
    on.activate({ 'rocket', 'dart' }, function(by, shot)
        facts.x = facts.x + math.floor(spawn('crater', shot).x)
        for _, rat in ipairs(enemies()) do
            if distance(rat, shot) < 2 then rat:hurt(5) end
        end
    end)
    on.death('rat', function(rat) facts.dead = facts.dead + rat.x end)";
    let (content, problems) = crate::scenario::with_lua(level, lua);
    let mut game = crate::scenario::Scenario::of(World::with_seats(content.ok_or(problems).unwrap(), 0, 1));
    game.wait(60).expect("fact x 16; fact dead 8");
}
