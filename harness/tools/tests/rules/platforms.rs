//! Platforms, bodies that are pushed, and plates that choose.

use tickwire_sim::*;

use crate::scenario::{P0, Scenario, fx, problems};

/// A platform whose top is level with the ground, under the players.
fn platform(keys: &str, more: &str) -> String {
    format!("prop = [{{ id = 'lift', kind = 'platform', at = [0, 0, -0.2], size = [3, 3], {keys} }}, {more}]\n")
}

fn place(game: &Scenario, id: &str) -> String {
    format!("{}", game.prop(id).position())
}

#[test]
fn a_platform_carries_a_rider_a_stack_of_crates_and_a_pile_along_its_path_and_back() {
    let crates = "{ id = 'a', kind = 'body', at = [1, 0] }, { id = 'b', kind = 'body', at = [1, 0, 0.5] },
        { id = 'top', kind = 'switch', at = [9, 9] }";
    let level = platform("path = [[0, 0, 1.8], [4, 0, 1.8], [7, 4, 4.8]], speed = 4, on_open = 'top'", crates);
    let mut game = Scenario::new(&(level + "item = [{ id = 'coin' }]\nplayer.items = { coin = 1 }"), 1);
    game.does("p0 drop coin").does("p0 use lift").expect("lift is opening").wait(29).expect("p0 height 2");
    game.wait(150).expect("lift is open; top is on; p0 at 7 4; p0 height 5");
    assert_eq!([place(&game, "a"), place(&game, "b")], ["[8.00, 4.00, 5.00]", "[8.00, 4.00, 5.50]"]);
    game.does("p0 loot pile").does("p0 use lift");
    for _ in 0..180 {
        assert!(game.wait(1).world.ground_under(P0).is_some());
    }
    game.expect("lift is closed; p0 at 0 0; p0 height 0 0");
    assert_eq!((place(&game, "b"), game.activated("lift")), ("[1.00, 0.00, 0.50]".into(), 2));
}

#[test]
fn a_platform_waits_for_whoever_is_under_it_or_between_it_and_a_ceiling() {
    let above = "prop = [{ id = 'lift', kind = 'platform', at = [0, 0, 2], path = [[0, 0, 0]], speed = 1000 }]";
    let mut game = Scenario::new(above, 1);
    game.does("p0 use lift").wait(10).expect("lift is opening; p0 at 0 0 0");
    assert_eq!(place(&game, "lift"), "[0.00, 0.00, 1.80]");
    game.walk(0, 1, 0, 30).expect("lift is open");

    let mut game =
        Scenario::new(&(platform("path = [[0, 0, 5]], speed = 5", "") + "room = [{ id = 'r', ceiling = 3 }]"), 1);
    game.does("p0 use lift")
        .wait(90)
        .expect("lift is opening; p0 height 1.2")
        .does("p0 use lift")
        .wait(30)
        .expect("p0 height 0 0");
}

#[test]
fn a_dead_player_rides_a_platform_and_is_moved_from_under_one() {
    let more = "player.respawn = 0\nscript = [{ id = 'end', on = { after = '1t' }, then = [{ damage = 100 }] }]";
    let above = "prop = [{ id = 'lift', kind = 'platform', at = [0.5, 0, 2], path = [[0.5, 0, 0]], repeat = true, wait = '9s' }]\n";
    let mut game = Scenario::new(&(above.to_owned() + more), 1);
    game.wait(130).expect("lift is open; p0 health 0");
    assert!(!game.world.actor_bounds(P0).unwrap().1.overlaps(&game.prop("lift").bounds()));

    let level = platform("path = [[0, 0, 0.8], [4, 0, 0.8]], speed = 5, repeat = true, wait = '9s'", "");
    Scenario::new(&(level + more), 1).wait(70).expect("lift is open; p0 health 0; p0 at 4 0; p0 height 1");
}

#[test]
fn a_player_who_leaves_on_a_platform_comes_back_on_it_unless_a_wall_scraped_them_off() {
    let level = platform("path = [[0, 0, 2.8], [8, 0, 2.8]], speed = 11", "");
    let ride = |level: &str| {
        let mut game = Scenario::new(level, 2);
        game.does("p1 use lift").wait(5).does("p0 leave").wait(70).expect("lift is open").does("p0 join");
        game
    };
    ride(&level).expect("p0 at 8 0; p0 height 3");
    ride(&(level + "room = [{ id = 'r', solids = [{ from = [3, -5], to = [4, 5], top = 9 }] }]")).expect("p0 at 2.7 0");
}

#[test]
fn a_held_body_that_catches_under_a_landing_does_not_stop_the_lift() {
    let landing = "room = [{ id = 'r', solids = [{ from = [1, -3], to = [6, 3], floor = 2.8, top = 3 }] }]";
    let level = platform("path = [[0, 0, 2.8]], speed = 3", "{ id = 'box', kind = 'body', at = [2, 0] }") + landing;
    let mut game = Scenario::new(&level, 1);
    game.does("p0 grab box").wait(60).does("p0 use lift").wait(70).expect("lift is open; p0 height 3");
}

#[test]
fn a_platform_pushes_what_is_in_its_way_until_that_meets_a_wall() {
    let level = "room = [{ id = 'r', solids = [{ from = [5, -5], to = [6, 5] }] }]
        prop = [{ id = 'ram', kind = 'platform', at = [-2, 0], size = [1, 2, 1], path = [[9, 0]], speed = 30 },
            { id = 'a', kind = 'body', at = [2, 0] }]";
    let mut game = Scenario::new(level, 1);
    game.does("p0 use ram").wait(30).expect("p0 at 4.2 0; ram is opening");
    assert_eq!([place(&game, "ram"), place(&game, "a")], ["[3.40, 0.00, 0.00]", "[4.75, 0.00, 0.00]"]);
}

#[test]
fn a_wall_scrapes_a_rider_off() {
    let wall = "room = [{ id = 'r', spawn = [[0, 0, 2]], solids = [{ from = [3, -5], to = [4, 5], floor = 2.5 }] }]";
    let mut game = Scenario::new(
        &format!(
            "{wall}\nprop = [{{ id = 'lift', kind = 'platform', at = [0, 0, 1.8], path = [[9, 0, 1.8]], speed = 3 }}]"
        ),
        1,
    );
    game.does("p0 use lift").wait(200).expect("lift is open; p0 at 2.7 0; p0 height 0 0");
}

#[test]
fn one_that_repeats_goes_to_and_fro_until_it_is_closed_and_a_disabled_one_stands() {
    let levers = "{ id = 'stop', kind = 'switch', at = [0, 1, 1], outputs = [{ to = 'lift', action = 'close' }] },
        { id = 'go', kind = 'switch', at = [0, 1, 1], outputs = [{ to = 'lift', action = 'open' }] },
        { id = 'hold', kind = 'switch', at = [0, 1, 1], outputs = [{ to = 'lift', action = 'disable' }, { to = 'lift', action = 'enable', delay = '1s' }] }";
    let mut game = Scenario::new(&platform("path = [[0, 0, 0.8]], repeat = true, wait = '0.5s'", levers), 1);
    game.wait(60).expect("p0 height 1 0.001").wait(29).expect("p0 height 1 0.001").wait(60).expect("p0 height 0 0.001");
    game.wait(59).does("p0 use hold").expect("p0 height 0.5 0.02").wait(60).expect("p0 height 0.5 0.02");
    game.does("p0 use stop")
        .wait(200)
        .expect("lift is closed; p0 height 0 0")
        .does("p0 use go")
        .wait(30)
        .expect("p0 height 0.5");
}

#[test]
fn a_platform_presses_no_plate_and_one_without_a_path_is_refused() {
    let plate = "{ id = 'plate', kind = 'plate', at = [5, 0] }";
    Scenario::new(&platform("path = [[5, 0]], speed = 9, repeat = true", plate), 0).wait(60).expect("plate is off");
    assert!(problems(&platform("speed = 1", ""))[0].contains("add `path"));
}

fn crates(keys: &str, solids: &str) -> String {
    format!(
        "room = [{{ id = 'r', solids = [{solids}] }}]
        prop = [{{ id = 'a', kind = 'body', at = [1, 0], pushable = true }}, {{ id = 'b', kind = 'body', {keys} }}]"
    )
}

#[test]
fn a_pushed_crate_pushes_the_next_and_carries_what_is_on_it() {
    let mut game = Scenario::new(&crates("at = [2, 0], pushable = true", "{ from = [5, -5], to = [6, 5] }"), 1);
    game.walk(0, 1, 0, 45).expect("p0 at 3 0");
    assert_eq!([place(&game, "a"), place(&game, "b")], ["[3.55, 0.00, 0.00]", "[4.05, 0.00, 0.00]"]);
    game.walk(0, 1, 0, 45).expect("p0 at 3.7 0").wait(2);
    assert_eq!(game.world.velocity(game.prop("a").id()), None);

    Scenario::new(&crates("at = [2, 0]", ""), 1).walk(0, 1, 0, 45).expect("p0 at 0.95 0");

    let mut stacked = Scenario::new(&crates("at = [1.1, 0, 0.5], size = [0.2, 0.2]", ""), 1);
    assert_eq!(place(stacked.walk(0, 1, 0, 45), "b"), "[3.65, 0.00, 0.50]");
}

#[test]
fn a_pushed_crate_climbs_a_lip_and_a_slope_but_no_step_and_falls_off_an_edge() {
    for (solid, end) in [
        ("{ from = [2, -5], to = [9, 5], top = 0.2 }", "[4.55, 0.00, 0.20]"),
        ("{ from = [2, -5], to = [9, 5], top = 0.3 }", "[1.75, 0.00, 0.00]"),
        ("{ from = [2, -5], to = [6, 5], top = 1, slope = 'east' }", "[4.55, 0.00, 0.70]"),
        ("{ from = [2, -5], to = [3, 5], top = 0.1 }", "[4.55, 0.00, 0.00]"),
    ] {
        let mut game = Scenario::new(&crates("at = [9, 9]", solid), 1);
        assert_eq!(place(game.walk(0, 1, 0, 60).wait(20), "a"), end, "{solid}");
    }
}

#[test]
fn an_actor_stops_a_crate_that_is_pushed_thrown_or_dropped() {
    let level = |keys: &str| crates(keys, "").replace("id = 'r',", "id = 'r', spawn = [[0, 0], [3, 0]],");
    Scenario::new(&level("at = [9, 9]"), 2).walk(0, 1, 0, 60).expect("p0 at 1.9 0; p1 at 3 0 0");

    let thrown = |mut game: Scenario| game.does("p0 grab b").wait(60).does("p0 throw").wait(90).prop("b").position().x;
    assert_eq!(thrown(Scenario::new(&level("at = [0, 1], weight = 5"), 2)), fx("3") - fx("0.3") - fx("0.25"));
    assert!(thrown(Scenario::new(&level("at = [0, 1], weight = 5"), 2).under_rules_1()) > Fx::int(4));

    let mut game = Scenario::new(&level("at = [3, 0, 4]"), 2);
    assert_eq!(place(game.wait(90), "b"), "[3.00, 0.00, 1.80]");
    assert_eq!(place(game.walk(1, 1, 0, 60), "b"), "[3.00, 0.00, 0.00]");
}

#[test]
fn a_thrown_body_knocks_along_one_that_can_be_pushed() {
    let level = crates("at = [0, 1], weight = 10", "").replace("at = [1, 0],", "at = [3, 0], size = [1, 1, 2],");
    let mut game = Scenario::new(&level, 1);
    game.does("p0 grab b").wait(60).does("p0 throw").wait(120);
    assert!(game.prop("a").position().x > fx("3.5"), "{}", place(&game, "a"));
}

#[test]
fn a_plate_chooses_by_sort_and_by_total_weight() {
    for (keys, players, is_on) in [
        ("pressed_by = 'players'", 0, false),
        ("pressed_by = 'players'", 1, true),
        ("pressed_by = ['enemies']", 1, false),
        ("pressed_by = ['enemies', 'bodies']", 0, true),
        ("weight = 30", 0, true),
        ("weight = 31", 0, false),
        ("weight = 110", 1, true),
        ("weight = 110, pressed_by = 'players'", 1, false),
        ("weight = 110, pressed_by = 'players'", 2, true),
    ] {
        let level = format!(
            "prop = [{{ id = 'p', kind = 'plate', at = [0, 0], size = [4, 4], {keys} }}, {{ kind = 'body', at = [1, 1], weight = 30 }}]"
        );
        let mut game = Scenario::new(&level, players);
        assert_eq!(game.wait(1).prop("p").is_on(), is_on, "{keys} with {players}");
    }
    let level = "prop = [{ id = 'p', kind = 'plate', at = [0, 0], weight = 100 }]";
    Scenario::new(level, 2).expect("p is on").walk(1, 1, 0, 30).expect("p is off");
    let level = "prop = [{ id = 'p', kind = 'plate', at = [5, 0], pressed_by = 'enemies', weight = 200 }, { kind = 'spawner', at = [5, 0], enemy = 'ogre', running = true }]
        enemy = [{ id = 'ogre', weight = 200, sight = 0 }]";
    Scenario::new(level, 1).expect("p is on");
}

const SHAFT: &str = "room = [{ id = 'r', spawn = [[0, 0, 0.2], [-4, 0]], solids = [{ from = [1, -3], to = [8, 3], floor = 3, top = 3.2 }] }]
    prop = [{ id = 'lift', kind = 'platform', at = [0, 0], path = [[0, 0, 3]], speed = 3 }";

#[test]
fn a_player_who_calls_a_lift_gives_its_rider_time_to_get_off() {
    let level = format!("{SHAFT}]");
    let mut game = Scenario::new(&level, 2);
    game.play(
        "1 p0 goto 5 0 3.2\n1 p1 goto 5 2 3.2\n150 expect p0 at 5 0\n420 expect p1 at 5 2\n420 expect p1 height 3.2",
    );
    assert_eq!(game.activated("lift"), 3);
    let script = "1 p0 use lift\n1 p1 goto 5 2 3.2\n170 expect p0 height 3.2\n500 expect p1 height 3.2";
    Scenario::new(&level, 2).play(script);
}

#[test]
fn an_enemy_calls_only_a_lift_that_nobody_is_on_and_only_if_it_opens_doors() {
    for (opens_doors, height) in [(true, "3.2"), (false, "0")] {
        let spawner = "{ kind = 'spawner', at = [-9, 0], enemy = 'g', running = true }";
        let enemy = format!("enemy = [{{ id = 'g', hunts = true, damage = 0, opens_doors = {opens_doors} }}]");
        let mut game = Scenario::new(&format!("{SHAFT}, {spawner}]\n{enemy}"), 1);
        game.does("p0 use lift").wait(600).expect("lift is open; p0 height 3.2").walk(0, 1, 0, 90).wait(900);
        assert_eq!(game.world.actors().last().unwrap().1.position.z, fx(height));
    }
}

#[test]
fn a_lift_that_an_edit_has_moved_is_at_its_new_place_and_one_that_it_has_raised_keeps_its_rider() {
    let level = |keys: &str| format!("prop = [{{ id = 'lift', kind = 'platform', speed = 600, {keys} }}]");
    let first = level("at = [0, 0, -0.2], path = [[0, 0, 2.8]]");
    let after = |keys: &str| crate::saves::across(&first, &["p0 use lift"], &[&level(keys)]);
    assert_eq!(place(&after("at = [9, 0], path = [[9, 0, 3]]"), "lift"), "[9.00, 0.00, 3.00]");
    after("at = [0, 0, -0.2], path = [[0, 0, 4.8]]").wait(2).expect("p0 height 5");
}
