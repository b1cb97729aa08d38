//! Handlers that wait, across saves, edits and floods.

use super::*;

const SLOW: &str = "on.start(function() facts.starts = facts.starts + 1 end)
    on.use('altar', function(p) local gifts = { 'coin', 'gem' } wait(1) p:give(gifts[2], 2) end)";

fn load(lua: &str, save: &SavedGame) -> (Scenario, usize) {
    let arrival = World::load(content(lua), save, [PlayerId(0)]).unwrap();
    (Scenario::of(arrival.world), arrival.left_behind.len())
}

#[test]
fn a_wait_survives_a_save_and_an_edit_to_anything_but_its_own_code() {
    let save = play(SLOW, 1).does("p0 use altar").wait(20).world.save().unwrap();
    for lua in [SLOW.into(), format!("on.every(9, function() emit('a') end)\n{}", SLOW.replace("gifts", "list"))] {
        let (mut game, left_behind) = load(&lua, &save);
        game.wait(39).expect("p0 has gem 0").wait(1).expect("p0 has gem 2; fact starts 1");
        assert_eq!(left_behind, 0);
    }
    let (mut game, left_behind) = load(&SLOW.replace("wait(1)", "facts.n = 1 wait(1)"), &save);
    game.wait(90).expect("p0 has gem 0; p0 has coin 9");
    assert_eq!(left_behind, 1);
    load(SLOW, &game.world.save().unwrap()).0.wait(1).expect("p0 has gem 2");
}

#[test]
fn a_flood_of_waits_and_of_work_leaves_each_tick_bounded_and_names_its_line() {
    let lua = "on.start(function() trigger('more') end)
        on.trigger('more', function() trigger('more') trigger('more')
        wait(0.05) for i = 1, 9000 do end facts.done = facts.done + 1 end)";
    let mut world = World::with_seats(content(lua), 0, 1);
    let mut failed = std::collections::BTreeSet::new();
    for _ in 0..10 {
        let before = world.fact("done");
        failed.extend(failures(world.step(&[], &[])));
        assert!(world.fact("done") - before <= 4);
    }
    let waiting = world.records().unwrap().iter().filter(|record| record.table == "tickwire:wait").count();
    assert!(
        waiting <= limits::WAITING_HANDLERS && failed.contains("q.lua:2: too many handlers are waiting"),
        "{failed:?}"
    );
}

#[test]
fn a_wait_survives_a_change_to_its_handlers_numbers_and_never_goes_on_in_another() {
    let on =
        |prop: &str, amount: i32| format!("on.use('{prop}', function() wait(1) facts.n = facts.n + {amount} end)\n");
    let (own, twin, other) = (on("altar", 5), on("altar", 700), on("door", 90));
    for (before, after, total, left_behind) in [
        (own.clone() + &other, on("altar", -6) + &other, -6, 0),
        (own.clone() + &other, other.clone(), 0, 1),
        (own.clone(), on("door", 5), 0, 1),
        (own.clone(), twin.clone() + &own, 5, 0),
        (own.clone(), twin.clone() + &on("altar", 6), 0, 1),
        (own.clone() + &twin, twin.clone(), 700, 1),
        (own.clone() + &twin, twin.clone() + &on("altar", 6), 700, 1),
    ] {
        let save = play(&before, 1).does("p0 use altar").wait(20).world.save().unwrap();
        let (mut game, left) = load(&after, &save);
        assert_eq!((game.wait(40).world.fact("n"), left), (total, left_behind), "{before}to\n{after}");
    }
}

#[test]
fn a_wait_that_comes_back_goes_behind_one_that_has_taken_its_place() {
    let save = play(SLOW, 1).does("p0 use altar").world.save().unwrap();
    let other = "on.start(function() end) on.trigger('go', function() wait(59 / 60) facts.other = 1 end)";
    let (mut between, left_behind) = load(other, &save);
    let save = between.does("trigger go").world.save().unwrap();
    let (mut game, left_again) = load(&format!("{SLOW}\n{other}"), &save);
    game.wait(58).expect("p0 has gem 0; fact other 0").wait(1).expect("p0 has gem 2; fact other 1");
    assert_eq!((left_behind, left_again), (1, 0));
}

#[test]
fn a_handler_that_a_limit_puts_off_still_finds_what_it_is_about_also_after_a_save() {
    let burn = "for i = 1, 1000 do facts.work = i end";
    let chain = "for _, other in ipairs(enemies()) do if distance(rat, other) < 3 then other:hurt(9) end end";
    let all = "for _, rat in ipairs(enemies()) do rat:hurt(9) end";
    for (kill, then) in [("enemies()[1]:hurt(9)", chain), (all, burn)] {
        let lua = format!(
            "on.start(function() for i = 1, 30 do spawn_enemy('rat', 'crypt', 2 * i, 0).facts.worth = 1 end end)
            on.trigger('go', function() {kill} end)
            on.death('rat', function(rat) facts.sum = facts.sum + rat.facts.worth * math.floor(rat.x + 0.5) {then} end)"
        );
        let mut game = play(&lua, 1);
        game.does("trigger go");
        assert!((1..930).contains(&game.world.fact("sum")), "some are put off");
        let loaded = World::load(content(&lua), &game.world.save().unwrap(), [PlayerId(0)]).unwrap().world;
        for mut game in [game, Scenario::of(loaded)] {
            game.wait(20).expect("fact sum 930");
            assert_eq!(failures(&game.events), [""; 0]);
            assert!(game.world.records().unwrap().iter().all(|record| record.table != "tickwire:last seen"));
        }
    }
}

#[test]
fn a_hook_behind_a_storm_of_signals_still_finds_its_copy() {
    let level = "prop = [{ id = 'noise', kind = 'relay' }, { id = 'bell', kind = 'plain', template = true }]";
    let lua = "on.trigger('go', function()
            local bell = spawn('bell', 'world', 3, 0)
            bell.facts.worth = 4
            signal(bell)
            signal(bell, 'remove')
        end)
        on.trigger('go', function() for i = 1, 2500 do signal('noise') end end)
        on.trigger('go', function() for i = 1, 2500 do signal('noise') end end)
        on.activate('bell', function(by, bell) facts.seen = bell.facts.worth + bell.x end)";
    let mut game = Scenario::of(World::with_seats(with_lua(level, lua).0.unwrap(), 0, 1));
    game.does("trigger go").expect("fact seen 0");
    assert_eq!(game.seen("removed"), 1);
    game.wait(3).expect("fact seen 7");
}

#[test]
fn two_players_do_not_both_take_one_thing_on_a_tick_whose_steps_are_spent() {
    let work = "on.command('work', function() for i = 1, 2500 do facts.work = i end end)\n".repeat(4);
    let lua = work + "on.use('altar', function(player, altar) facts.taken = facts.taken + 1 remove(altar) end)";
    for spent_by in 0..3 {
        let mut game = play(&lua, 3);
        let take = Command::verb(verbs::USE, game.prop("altar").id());
        let work = game.world.content().command("work", &[]).unwrap();
        game.step(&[0, 1, 2].map(|seat| Input::default().with(if seat == spent_by { work } else { take })), &[]);
        assert_eq!(game.wait(3).expect("fact taken 1").seen("limit_reached"), 1);
    }
}

#[test]
fn a_copy_whose_template_or_room_has_gone_waits_whole_and_no_new_copy_takes_its_handle() {
    let level = "room = [{ id = 'hall' }, { id = 'vault' }]\nplayer.start = 'hall'
        prop = [{ id = 'dart', kind = 'projectile', template = true, direction = [1, 0], lifetime = '1s' }]";
    let lua = "on.trigger('shoot', function() local dart = spawn('dart', 'hall', 9, 9, 1) dart.facts.n = dart.facts.n + 1 end)
        on.trigger('hide', function() spawn('dart', 'vault', 9, 9, 1).facts.n = 100 end)
        on.trigger('count', function() for _, it in ipairs(copies('dart')) do facts.n = facts.n + it.facts.n end end)";
    let shorter = lua.replace("'vault'", "'hall'");
    let other_kind = level.replace("'projectile'", "'plain'").replace(", direction = [1, 0], lifetime = '1s'", "");
    let load = |level: &str, lua: &str, game: &Scenario| {
        let save = SavedGame::from_bytes(&game.world.save().unwrap().to_bytes()).unwrap();
        Scenario::of(World::load(with_lua(level, lua).0.unwrap(), &save, [PlayerId(0)]).unwrap().world)
    };
    for (edited, back) in [(other_kind, 100), (level.replace(", { id = 'vault' }", ""), 101)] {
        let mut game = Scenario::of(World::with_seats(with_lua(level, lua).0.unwrap(), 0, 1));
        game = load(&edited, &shorter, game.does("trigger hide"));
        game.does("trigger shoot").does("trigger count").expect("fact n 1; p0 health 100");
        game = load(&edited, &shorter, &game);
        game = load(level, lua, &game);
        game.does("trigger count").expect(&format!("fact n {}", 1 + back));
        assert_eq!(game.wait(60).world.props().count(), 0, "every dart flies on, and its time runs out");
    }
}
