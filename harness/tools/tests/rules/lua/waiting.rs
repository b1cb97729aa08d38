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
