//! Routes, and the script line `goto` that follows them.

use tickwire_sim::*;

use crate::scenario::{P0, Scenario};

/// A balcony 3 m up, from x = 10 to 14, and whatever else.
fn balcony(solids: &str, props: &str) -> String {
    format!(
        "room = [{{ id = 'r', solids = [{{ from = [10, -3], to = [14, 3], floor = 2.8, top = 3 }}, {solids}] }}]\nprop = [{props}]\n"
    )
}

fn route_to(game: &Scenario, x: i32, y: i32, z: i32) -> Route {
    let point = Vec3::new(x.into(), y.into(), z.into());
    game.world.route(P0, &RouteQuery::new(Bounds::between(point, point), Fx::milli(100))).unwrap()
}

/// The route arrives, and by these ways besides walking.
#[track_caller]
fn goes(level: &str, [x, y, z]: [i32; 3], gaits: &str, ticks: u32) -> Scenario {
    let mut game = Scenario::new(level, 1);
    let route = route_to(&game, x, y, z);
    let mut found: Vec<_> =
        route.waypoints.iter().filter(|it| it.gait != Gait::Walk).map(|it| format!("{:?}", it.gait)).collect();
    found.dedup();
    assert_eq!((route.arrives, &*found.join(" ")), (true, gaits), "{route:#?}");
    game.play(&format!("1 p0 goto {x} {y} {z}\n{ticks} expect p0 at {x} {y}\n{ticks} expect p0 height {z}"));
    game
}

#[test]
fn a_route_goes_up_stairs_and_a_slope_and_down_a_drop() {
    let stairs: String = (1..=15)
        .map(|n| {
            format!("{{ from = [{}, 1.1], to = [10, 1.4], top = {} }},", 4.0 + f64::from(n) * 0.35, f64::from(n) * 0.2)
        })
        .collect();
    goes(&balcony(&stairs, ""), [13, -2, 3], "", 260);
    let mut game =
        goes(&balcony("{ from = [11, 3], to = [13, 9], top = 3, slope = 'south' }", ""), [13, -2, 3], "", 420);
    game.play("421 p0 goto 13 -2 0\n520 expect p0 at 13 -2\n520 expect p0 height 0");
}

#[test]
fn there_is_no_route_across_the_open_air_between_two_balconies() {
    let level = balcony("{ from = [-2, -3], to = [2, 3], floor = 2.8, top = 3 }", "")
        .replace("'r',", "'r', spawn = [[0, 0, 3]],");
    let mut game = Scenario::new(&level, 1);
    assert!(!route_to(&game, 12, 0, 3).arrives);
    game.play("1 p0 goto 12 0 3\n90 expect p0 at 0 0 0\n90 expect p0 height 3 0");
    assert!(route_to(&Scenario::new(&level, 1).under_rules_1(), 12, 0, 3).arrives);
}

#[test]
fn a_route_vaults_climbs_leaps_and_jumps_when_there_is_no_other_way() {
    let pen = |top: &str| {
        format!(
            "room = [{{ id = 'r', tiles = [{{ rows = ['#######', '#.....#', '#.....#', '#.....#', '#.....#', '#.....#', '#######'], size = 0.5, origin = [-1.75, -1.75], top = {top} }}] }}]\n"
        )
    };
    goes(&pen("1"), [5, 0, 0], "Traverse(Angle(0))", 150);
    goes(&pen("2.2"), [5, 0, 0], "Traverse(Angle(0))", 240);
    assert!(!route_to(&Scenario::new(&pen("3"), 1), 5, 0, 0).arrives);
    goes(&format!("player.jump = 3.2\n{}", pen("3")), [5, 0, 0], "Jump", 240);
    goes(
        &balcony("{ from = [0, -3], to = [8, 3], top = 5 }", "").replace("'r',", "'r', spawn = [[1, 0, 5]],"),
        [13, 0, 3],
        "Leap",
        260,
    );
    goes("room = [{ id = 'r', solids = [{ from = [2, -4], to = [2.2, 4], top = 1 }] }]", [5, 0, 0], "", 180);
}

#[test]
fn a_route_rides_a_lift_that_is_used_called_set_off_by_a_plate_or_always_going() {
    let lift = |keys: &str| format!("{{ id = 'lift', kind = 'platform', speed = 2, {keys} }},");
    let up = "at = [9, 0], path = [[9, 0, 2.8]]";
    let plate = "{ kind = 'plate', at = [9, 0, 0.2], outputs = [{ to = 'lift', action = 'open', delay = '1s' }] }";
    for props in [
        lift(up),
        lift("at = [9, 0, 2.8], path = [[9, 0]]"),
        lift(&format!("{up}, activation = 'indirect'")) + plate,
        lift(&format!("{up}, repeat = true")),
    ] {
        goes(&balcony("", &props), [13, 2, 3], "Board Ride Alight", 600);
    }
    assert!(
        !route_to(&Scenario::new(&balcony("", &lift(&format!("{up}, activation = 'indirect'"))), 1), 13, 2, 3).arrives
    );
    let ferry = balcony(
        "{ from = [-2, -3], to = [2, 3], top = 3 }",
        &lift("at = [3, 0, 2.8], path = [[9, 0, 2.8]], repeat = true"),
    );
    goes(&ferry.replace("'r',", "'r', spawn = [[-1, 2, 3]],"), [13, 2, 3], "Board Ride Alight", 1000);
}

#[test]
fn a_route_takes_a_teleporter_that_it_needs_and_keeps_off_one_that_it_does_not() {
    let pad = |keys: &str| format!("{{ kind = 'teleporter', at = [3, 0], to_point = [11, 0, 3], {keys} }}");
    goes(&balcony("", &pad("")), [13, 2, 3], "Warp", 120);
    goes(&balcony("", &pad("activation = 'action'")), [13, 2, 3], "Warp", 120);
    assert_eq!(goes(&balcony("", &pad("")), [6, 0, 0], "", 120).seen("teleported"), 0);
    assert!(!route_to(&Scenario::new(&balcony("", &pad("enabled = false")), 1), 13, 2, 3).arrives);
}

#[test]
fn goto_finds_a_prop_two_rooms_away_and_the_way_back() {
    let level = "room = [{ id = 'a' }, { id = 'b' }, { id = 'c' }, { id = 'd' }]
        prop = [{ id = 'ab', kind = 'portal', room = 'a', at = [5, 0], to = 'ba' }, { id = 'ba', kind = 'portal', room = 'b', at = [0, 0], to = 'ab' },
            { id = 'ad', kind = 'portal', room = 'a', at = [2, 0], to_room = 'd' },
            { id = 'bc', kind = 'portal', room = 'b', at = [0, 6], to = 'cb' }, { id = 'cb', kind = 'portal', room = 'c', at = [0, 0], to = 'bc' },
            { id = 'far', kind = 'switch', room = 'c', at = [1, 0] }, { id = 'home', kind = 'switch', room = 'a', at = [-3, 0] }]";
    Scenario::new(level, 1).play(
        "1 p0 goto far\n240 p0 use far\n240 expect far is on\n241 p0 goto home\n560 p0 use home\n560 expect home is on",
    );
}

/// A cell with a doorway in its east wall, of a width and off the lattice.
fn cell(gap: f64, door: &str, more: &str) -> String {
    let north = 0.37 + gap;
    format!(
        "room = [{{ id = 'r', solids = [{{ from = [-3, -3], to = [-2, 3] }}, {{ from = [-3, -3], to = [3, -2] }}, {{ from = [-3, 2], to = [3, 3] }},
            {{ from = [2, -3], to = [4, 0.37] }}, {{ from = [2, {north}], to = [4, 3] }}] }}]
        item = [{{ id = 'key' }}]
        prop = [{door}]\n{more}"
    )
}

#[test]
fn a_route_is_for_the_actors_size() {
    goes(&cell(0.63, "", ""), [6, 0, 0], "", 120);
    assert!(!route_to(&Scenario::new(&cell(0.59, "", "player.squeeze_width = 0.6"), 1), 6, 0, 0).arrives);
    let slant = "room = [{ id = 'r', walls = [{ from = [-2, -1.2], to = [6, 2.8] }, { from = [-2, 0], to = [6, 4] }, { from = [-2, -2], to = [-2, 1] }], spawn = [[-1, -0.1]] }]";
    goes(slant, [0, 5, 0], "", 300);
}

#[test]
fn a_route_goes_through_only_the_doors_that_the_actor_can_open() {
    let arrives = |keys: &str, more: &str| {
        let level = cell(1.0, &format!("{{ id = 'd', kind = 'door', at = [3, 0.87], size = [0.2, 1], {keys} }}"), more);
        route_to(&Scenario::new(&level, 1), 6, 0, 0).arrives && goes(&level, [6, 0, 0], "", 240).prop("d").is_on()
    };
    for keys in ["", "one_way = [-1, 0]", "open = true", "input = { hold = '0.5s' }", "activation = 'trigger'"] {
        assert!(arrives(keys, ""), "{keys}");
    }
    for keys in ["key = 'key'", "one_way = [1, 0]", "activation = 'indirect'", "enabled = false", "barricade = 5"] {
        assert!(!arrives(keys, ""), "{keys}");
    }
    assert!(arrives("key = 'key'", "player.items = { key = 1 }"));
}

#[test]
fn goto_waits_for_a_door_to_be_unlocked_and_goes_round_one_that_is_locked_in_its_way() {
    let door = "{ id = 'd', kind = 'door', at = [3, 0.87], size = [0.2, 1], locked = true }";
    let level =
        cell(1.0, door, "script = [{ id = 's', on = { after = '1s' }, then = [{ signal = 'd', action = 'unlock' }] }]");
    Scenario::new(&level, 1).play("1 p0 goto 6 0\n59 expect p0 at 0 0 0\n300 expect p0 at 6 0");

    let level =
        "room = [{ id = 'r', solids = [{ from = [5, -4], to = [5.2, -0.5] }, { from = [5, 0.5], to = [5.2, 4] }] }]
        prop = [{ id = 'd', kind = 'door', at = [5.1, 0], size = [0.2, 1] }]
        script = [{ id = 's', on = { after = '10t' }, then = [{ signal = 'd', action = 'lock' }] }]";
    Scenario::new(level, 1).play("1 p0 goto 7 0\n300 expect p0 at 7 0\n300 expect d is locked");
}

#[test]
fn a_move_ends_a_goto_and_a_point_in_a_wall_is_come_near() {
    Scenario::new("name = 'flat'", 1).play("1 p0 goto 9 0\n31 p0 move 0 0\n90 expect p0 at 2 0");
    Scenario::new(&cell(1.0, "", ""), 1).play("1 p0 goto -1.9 0\n90 expect p0 at -1.9 0 0.6");
}
