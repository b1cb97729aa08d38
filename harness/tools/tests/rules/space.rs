use tickwire_sim::*;

use crate::scenario::*;

fn room(solids: &str) -> String {
    format!("room = [{{ id = 'r', solids = [{solids}] }}]")
}

#[test]
fn a_player_walks_four_metres_a_second_and_no_faster_diagonally() {
    let mut game = Scenario::new("name = 'open'", 2);
    game.walk(0, 1, 0, 60).expect("p0 at 4 0 0.0001").walk(1, -5, 5, 60).expect("p1 at -2.828 2.828 0.002");
    assert_eq!(game.world.actor(game.actor(1)).unwrap().facing, Angle::degrees(135.into()));
}

#[test]
fn mirrored_walks_end_at_mirrored_places() {
    let mut game = Scenario::new(&room("{ from = [2, -9], to = [3, 9] }, { from = [-2, -9], to = [-3, 9] }"), 2);
    game.walk(0, 3, 1, 77).walk(1, -3, -1, 77);
    assert_eq!(game.position(0), -game.position(1));
}

#[test]
fn a_wall_stops_a_player_half_a_width_away_and_lets_them_slide() {
    let mut game = Scenario::new(&room("{ from = [1, -9], to = [2, 9] }"), 1);
    game.walk(0, 1, 1, 60).expect("p0 at 0.7 2.828 0.002");
}

#[test]
fn nothing_tunnels_at_the_greatest_speed() {
    let level = format!("tick_rate = 1\nplayer.speed = 1000000\n{}", room("{ from = [500, -9], to = [500.001, 9] }"));
    Scenario::new(&level, 1).walk(0, 1, 0, 3).expect("p0 at 499.7 0");
}

#[test]
fn a_low_edge_is_stepped_up_and_a_high_one_is_not() {
    let mut game = Scenario::new(
        &room("{ from = [1, -9], to = [9, 9], top = 0.4 }, { from = [3, -9], to = [9, 9], top = 0.81 }"),
        1,
    );
    game.walk(0, 1, 0, 60).expect("p0 at 2.7 0");
    assert_eq!(game.position(0).z, fx("0.4"));
}

#[test]
fn a_player_falls_off_a_ledge_and_lands_on_the_ground() {
    let mut game = Scenario::new(
        "room = [{ id = 'r', spawn = [[0, 0, 5]], solids = [{ from = [-1, -1], to = [1, 1], top = 5 }] }]",
        1,
    );
    assert_eq!(game.wait(10).position(0).z, Fx::int(5));
    let falling = game.walk(0, 1, 0, 40).position(0).z;
    assert!(falling > Fx::int(4) && falling < Fx::int(5), "{falling}");
    assert_eq!(game.wait(50).position(0).z, Fx::ZERO);
}

#[test]
fn a_fast_fall_lands_on_a_thin_floor() {
    let level = "player.gravity = 1000000\nroom = [{ id = 'r', spawn = [[0, 0, 900]], solids = [{ from = [-1, -1], to = [1, 1], floor = 50, top = 50.01 }] }]";
    assert_eq!(Scenario::new(level, 1).wait(9).position(0).z, fx("50.01"));
}

#[test]
fn a_crouching_player_fits_under_a_beam_and_cannot_stand_there() {
    let mut game = Scenario::new(&room("{ from = [1, -9], to = [3, 9], floor = 1.2 }"), 1);
    game.walk(0, 1, 0, 30).expect("p0 at 0.7 0");
    game.held[0] = game.held[0].holding(Button::Crouch, true);
    game.walk(0, 1, 0, 30).expect("p0 at 1.7 0");
    game.held[0] = Input::default();
    assert!(game.wait(2).world.actor(P0).unwrap().crouched);
    assert!(!game.walk(0, 1, 0, 60).world.actor(P0).unwrap().crouched);
}

#[test]
fn tiles_are_drawn_with_north_at_the_top() {
    let mut game =
        Scenario::new("[[room]]\nid = 'r'\nspawn = [[1.5, 0.5]]\ntiles = [{ rows = ['###', '#..', '#..'] }]", 1);
    game.walk(0, -1, 1, 60).expect("p0 at 1.3 1.7");
    assert_eq!(game.world.content().solids().len(), 2);
}

#[test]
fn seats_take_spawn_points_in_turn_across_rooms_in_the_order_written() {
    let level = "room = [{ id = 'z', spawn = [[1, 0], [2, 0]] }, { id = 'empty' }, { id = 'a', spawn = [[3, 0]] }]";
    let mut game = Scenario::new(level, 4);
    game.expect("p0 in z; p1 at 2 0; p2 in a; p3 in z; p3 at 1 0");
    let reloaded = Rules::standard().load(game.world.content().as_bytes()).unwrap();
    assert_eq!(World::with_seats(reloaded, 1, 4).hash(), game.world.hash());
}

#[test]
fn a_rooms_solids_do_not_block_another_room() {
    let level = "room = [{ id = 'a', spawn = [[0, 0]] }, { id = 'b', spawn = [[0, 0]], solids = [{ from = [1, -9], to = [2, 9] }] }]";
    Scenario::new(level, 2).walk(0, 1, 0, 45).walk(1, 1, 0, 45).expect("p0 at 3 0; p1 at 0.7 0");
}

const MAZE: &str = "
room = [{ id = 'r', solids = [{ from = [2, -30], to = [3, 2] }, { from = [2, 4], to = [3, 30] }] }]
prop = [{ id = 'b', kind = 'door', at = [2.5, 3], size = [0.2, 2] }, { id = 'a', kind = 'plain', at = [6, 0] }]";

#[test]
fn rays_and_overlaps_find_things_in_their_stated_order() {
    let game = Scenario::new(MAZE, 2);
    let (room, point) = (RoomId::default(), |x: i32, y: i32| Vec3::new(x.into(), y.into(), Fx::ONE));
    let wall = game.world.ray(room, point(0, 0), point(8, 0)).unwrap();
    assert_eq!((wall.point, wall.prop), (point(2, 0), None));
    assert_eq!(game.world.ray(room, point(0, 3), point(8, 3)).unwrap().prop, Some(game.prop("b").id()));
    let everywhere = Bounds::default().grown(Fx::int(100_000));
    assert_eq!(game.world.props_in(room, &everywhere), [game.prop("a").id(), game.prop("b").id()]);
    assert_eq!(game.world.actors_in(room, &everywhere), [game.actor(0), game.actor(1)]);
}

#[test]
fn a_route_goes_through_a_door_that_can_be_opened_and_keeps_to_its_budget() {
    let game = Scenario::new(MAZE, 1);
    let mut query = RouteQuery::new(game.prop("a").bounds(), Fx::ONE);
    let route = game.world.route(P0, &query).unwrap();
    assert!(route.arrives && route.waypoints.iter().any(|point| point.through == Some(game.prop("b").id())));
    query.budget = 5;
    assert!(!game.world.route(P0, &query).unwrap().arrives);
    let locked = Scenario::new(&MAZE.replace("'door',", "'door', locked = true,"), 1);
    query.budget = 2000;
    assert!(!locked.world.route(P0, &query).unwrap().arrives);
}

#[test]
fn a_solid_and_a_tile_are_three_metres_high_unless_set() {
    for keys in ["solids = [{ from = [0, 0], to = [1, 1] }]", "tiles = [{ rows = ['#'] }]"] {
        let mut game = Scenario::new(&format!("room = [{{ id = 'r', spawn = [[0.5, 0.5, 4]], {keys} }}]"), 1);
        assert_eq!(game.wait(40).position(0).z, Fx::int(3));
    }
}

#[test]
fn a_player_slides_along_a_shut_door_or_a_breakable_and_tunnels_through_neither() {
    for kind in ["door", "breakable"] {
        let thin = format!("prop = [{{ kind = '{kind}', at = [1.001, 0], size = [0.002, 18] }}]");
        Scenario::new(&thin, 1).walk(0, 1, 1, 60).expect("p0 at 0.7 2.828 0.002");
        Scenario::new(&format!("tick_rate = 1\nplayer.speed = 1000000\n{thin}"), 1)
            .walk(0, 1, 0, 3)
            .expect("p0 at 0.7 0");
    }
}

#[test]
fn a_level_can_change_a_players_width_step_and_crouching_speed() {
    let walls = room("{ from = [1, -9], to = [9, 9], top = 0.6 }, { from = [3, -9], to = [9, 9] }");
    let mut game = Scenario::new(&format!("player = {{ width = 1, step = 0.6, crouch_speed = 1 }}\n{walls}"), 2);
    game.walk(0, 1, 0, 60).expect("p0 at 2.5 0");
    game.held[1] = Input::default().holding(Button::Crouch, true);
    game.walk(1, -1, 0, 60).expect("p1 at -1 0");
}

#[test]
fn a_game_can_slide_a_box_of_its_own_and_a_rays_tie_goes_to_a_solid_and_then_the_lower_id() {
    let doors = "prop = [{ id = 'b', kind = 'door', at = [2.5, 0] }, { id = 'a', kind = 'door', at = [2.5, 0] }]";
    let (here, point) = (RoomId::default(), |x: i32, y: i32, z: i32| Vec3::new(x.into(), y.into(), z.into()));
    let bare = Scenario::new(doors, 1);
    let walled = Scenario::new(&format!("{}\n{doors}", room("{ from = [2, -9], to = [3, 9] }")), 1);
    let met = |game: &Scenario| game.world.ray(here, point(0, 0, 1), point(8, 0, 1)).unwrap().prop;
    assert_eq!([met(&bare), met(&walled)], [Some(bare.prop("a").id()), None]);
    let cube = Bounds::between(point(0, 0, 0), point(1, 1, 1));
    assert_eq!(walled.world.slide(here, &cube, point(5, 2, 0)), point(1, 2, 0));
}

#[test]
fn a_level_can_change_the_crouching_height() {
    for (height, end) in [("1.2", "p0 at 1 0"), ("1.21", "p0 at 0.7 0")] {
        let beam = room("{ from = [1, -9], to = [3, 9], floor = 1.2 }");
        let mut game = Scenario::new(&format!("player.crouch_height = {height}\n{beam}"), 1);
        game.held[0] = Input::default().holding(Button::Crouch, true);
        game.walk(0, 1, 0, 30).expect(end);
    }
}

#[test]
fn of_two_equally_good_routes_the_one_further_west_or_south_is_taken() {
    for (goal, pillar) in [("0, 8", "[-1, 3], to = [1, 5]"), ("8, 0", "[3, -1], to = [5, 1]")] {
        let prop = format!("prop = [{{ id = 'goal', kind = 'switch', at = [{goal}] }}]");
        let game = Scenario::new(&format!("{}\n{prop}", room(&format!("{{ from = {pillar} }}"))), 1);
        let route = game.world.route(P0, &RouteQuery::new(game.prop("goal").bounds(), Fx::ONE)).unwrap();
        assert!(
            route.arrives && route.waypoints.iter().any(|point| point.at.x.min(point.at.y) < -Fx::ONE),
            "{route:?}"
        );
    }
}
