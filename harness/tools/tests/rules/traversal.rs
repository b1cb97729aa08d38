use tickwire_sim::*;

use crate::scenario::*;

fn facing(solids: &str) -> Scenario {
    Scenario::new(
        &format!("room = [{{ id = 'r', solids = [{solids}] }}]\nprop = [{{ id = 's', kind = 'switch', at = [0, 1] }}]"),
        1,
    )
}

const RAIL: &str = "{ from = [1, -5], to = [1.2, 5], top = 1 }";
const LEDGE: &str = "{ from = [1, -5], to = [9, 5], top = 2.4 }";
const BEAM: &str = "{ from = [1, -5], to = [2, 5], floor = 0.7 }";
const SLIT: &str = "{ from = [1, -5], to = [2, -0.1] }, { from = [1, 0.3], to = [2, 5] }";

#[test]
fn probes_classify_what_is_ahead_and_the_landing_is_exact() {
    let cases = [
        ("{ from = [1, -5], to = [9, 5], top = 0.3 }", Move::Step, "[1.30, 0.00, 0.30]"),
        ("{ from = [1, -5], to = [9, 5], top = 0.8 }", Move::Step, "[1.30, 0.00, 0.80]"),
        ("{ from = [1, -5], to = [1.2, 5], floor = 1.75 }", Move::Slide, "[1.50, 0.00, 0.00]"),
        ("{ from = [1, -5], to = [3, 5], floor = 0.95, top = 1.25 }", Move::Slide, "[3.30, 0.00, 0.00]"),
        (
            "{ from = [1, -5], to = [2, 5], floor = 0.7 }, { from = [2, -5], to = [3, 5], floor = 0.7 }",
            Move::Slide,
            "[3.30, 0.00, 0.00]",
        ),
        (RAIL, Move::Vault, "[1.50, 0.00, 0.00]"),
        ("{ from = [1, -5], to = [9, 5], top = 1 }", Move::Mantle, "[1.30, 0.00, 1.00]"),
        ("{ from = [1, -5], to = [1.2, 5], top = 1.5 }", Move::Mantle, "[1.30, 0.00, 1.50]"),
        (BEAM, Move::Slide, "[2.30, 0.00, 0.00]"),
        (SLIT, Move::Squeeze, "[2.30, 0.10, 0.00]"),
    ];
    for (solids, kind, landing) in cases {
        let mut game = facing(solids);
        let passage = game.world.probe(P0).unwrap();
        assert_eq!((passage.kind, &*passage.landing.to_string()), (kind, landing));
        assert_eq!(game.does("p0 traverse").wait(30).position(0), passage.landing);
    }
}

#[test]
fn it_works_alike_in_all_four_directions() {
    let ring = "{ from = [1, -1], to = [1.2, 1], top = 1 }, { from = [-1, -1], to = [-1.2, 1], top = 1 }, { from = [-1, 1], to = [1, 1.2], top = 1 }, { from = [-1, -1], to = [1, -1.2], top = 1 }";
    for (x, y) in [(1, 0), (0, 1), (-1, 0), (0, -1)] {
        facing(ring).walk(0, x, y, 2).does("p0 traverse").wait(30).expect(&format!(
            "p0 at {} {}",
            1.5 * f64::from(x),
            1.5 * f64::from(y)
        ));
    }
}

#[test]
fn there_must_be_something_ahead_a_way_past_it_and_a_free_landing() {
    facing("").is_refused("p0 traverse", Refusal::NoTarget);
    let blocked = [
        "{ from = [1, -5], to = [1.2, 5], top = 1.25 }, { from = [1, -5], to = [1.2, 5], floor = 1.75, top = 20 }"
            .into(),
        "{ from = [1, -5], to = [2, 5], top = 2.41 }".into(),
        "{ from = [1, -5], to = [1.2, 5] }".into(),
        "{ from = [1, -5], to = [2, -0.1] }, { from = [1, 0.1], to = [2, 5] }".into(),
        "{ from = [1, -5], to = [2, 5], floor = 0.5 }".into(),
        format!("{RAIL}, {{ from = [1.5, -5], to = [2, 5] }}"),
        format!("{LEDGE}, {{ from = [-5, -5], to = [9, 5], floor = 3 }}"),
    ];
    blocked.iter().for_each(|solids| _ = facing(solids).is_refused("p0 traverse", Refusal::Obstructed));
}

#[test]
fn other_input_is_blocked_during_the_move_and_a_cooldown_follows() {
    let mut game = facing(&format!("{RAIL}, {{ from = [2, -5], to = [2.2, 5], top = 1 }}"));
    game.does("p0 traverse")
        .is_refused("p0 use s", Refusal::Busy)
        .is_refused("p0 traverse", Refusal::Busy)
        .walk(0, 1, 1, 27)
        .expect("p0 at 0 0");
    game.held[0] = Input::default();
    game.wait(1).expect("p0 at 1.5 0").wait(13).is_refused("p0 traverse", Refusal::TooSoon).does("p0 traverse");
}

#[test]
fn a_ledge_that_looks_like_a_beam_from_the_hang_is_climbed_all_the_same() {
    let shelf = "{ from = [1, -5], to = [3, 5], top = 0.5 }, { from = [1, -5], to = [3, 5], floor = 1.5, top = 2.4 }";
    let climb = |mut game: Scenario| {
        game.does("p0 traverse").wait(30).does("p0 traverse").wait(30);
        game
    };
    climb(facing(shelf)).expect("p0 at 1.3 0; p0 height 2.4");
    let mut old = facing(shelf).under_rules_1();
    old.does("p0 traverse").wait(30).is_refused("p0 traverse", Refusal::Obstructed);
}

#[test]
fn a_ledge_is_hung_from_and_then_climbed_or_dropped_from() {
    for (choice, end) in [("p0 traverse", "[1.30, 0.00, 2.40]"), ("p0 cancel", "[0.70, 0.00, 0.00]")] {
        let mut game = facing(LEDGE);
        assert_eq!(game.does("p0 traverse").wait(99).position(0).to_string(), "[0.70, 0.00, 0.60]");
        assert_eq!(game.does(choice).wait(40).position(0).to_string(), end);
    }
}

#[test]
fn a_landing_that_is_taken_meanwhile_leaves_the_actor_where_it_was() {
    let level = format!(
        "room = [{{ id = 'r', solids = [{RAIL}] }}]\nprop = [{{ id = 'd', kind = 'door', at = [1.7, 0], open = true, auto_close = '9t' }}]"
    );
    Scenario::new(&level, 1).does("p0 traverse").wait(31).expect("p0 at 0 0");
}

fn beside(solids: &str, prop: &str, effect: &str) -> Scenario {
    let script = format!("script = [{{ id = 'x', on = {{ trigger = 'x' }}, then = [{{ {effect} }}] }}]");
    let film = "entry = [{ id = 'film', activity = 'film' }]\ncinematic = [{ id = 'film', time = 9 }]";
    Scenario::new(&format!("room = [{{ id = 'r', solids = [{solids}] }}]\nprop = [{prop}]\n{script}\n{film}"), 1)
}

#[test]
fn a_door_that_shuts_across_the_way_stops_a_slide_and_a_climb() {
    let lock = "signal = 'd', action = 'lock'";
    let grate = "{ id = 'd', kind = 'door', at = [1.5, 0], size = [0.1, 2], open = true }";
    beside(BEAM, grate, lock).does("p0 traverse").does("trigger x").wait(40).expect("p0 at 0 0");
    let hatch = "{ id = 'd', kind = 'door', at = [0.5, 0, 2.45], size = [1, 2, 0.1], open = true }";
    beside(LEDGE, hatch, lock)
        .does("p0 traverse")
        .wait(40)
        .does("trigger x")
        .is_refused("p0 traverse", Refusal::Obstructed);
}

#[test]
fn a_hang_ends_when_the_ledge_goes_or_its_player_dies_and_a_cinematic_holds_it() {
    let shelf = "{ id = 'b', kind = 'breakable', at = [2, 0], size = [2, 4, 2.4] }";
    for effect in ["signal = 'b'", "damage = 999"] {
        let mut game = beside("", shelf, effect);
        assert!(
            game.does("p0 traverse")
                .is_refused("p0 cancel", Refusal::Busy)
                .wait(40)
                .world
                .traversal(P0)
                .unwrap()
                .is_hanging()
        );
        assert_eq!((game.does("trigger x").wait(40).position(0).z, game.world.traversal(P0)), (Fx::ZERO, None));
    }
    beside("", shelf, "raise = 'film'")
        .does("p0 traverse")
        .wait(40)
        .does("trigger x")
        .is_refused("p0 traverse", Refusal::Busy);
}

#[test]
fn a_default_body_is_no_way_over_a_default_wall() {
    let mut game =
        beside("{ from = [1.3, -5], to = [2, 5] }", "{ id = 'b', kind = 'body', at = [0.9, 0] }", "fact = 'f'");
    assert_eq!(
        game.does("p0 traverse").wait(50).is_refused("p0 traverse", Refusal::Obstructed).position(0).z,
        fx("0.5")
    );
}

#[test]
fn a_level_can_change_how_far_and_high_each_move_goes() {
    let cases = [
        ("probe = 0.5", RAIL, Ok(Move::Vault), Err(Refusal::NoTarget)),
        ("vault_depth = 0.1", RAIL, Ok(Move::Vault), Ok(Move::Mantle)),
        ("ledge_height = 2.3", LEDGE, Ok(Move::Ledge), Err(Refusal::Obstructed)),
        ("crawl_depth = 0.5", BEAM, Ok(Move::Slide), Err(Refusal::Obstructed)),
        ("slide_height = 0.8", BEAM, Ok(Move::Slide), Err(Refusal::Obstructed)),
        ("squeeze_width = 0.5", SLIT, Ok(Move::Squeeze), Err(Refusal::Obstructed)),
    ];
    for (key, solids, usual, changed) in cases {
        let kind = |key| {
            let game = Scenario::new(&format!("player = {{ {key} }}\nroom = [{{ id = 'r', solids = [{solids}] }}]"), 1);
            game.world.can_traverse(P0).map(|passage| passage.kind)
        };
        assert_eq!([kind(""), kind(key)], [usual, changed], "{key}");
    }
}

#[test]
fn a_level_can_change_the_time_and_the_cooldown() {
    let solids = format!("{RAIL}, {{ from = [2, -5], to = [2.2, 5], top = 1 }}");
    let player = "player = { traverse_time = '4t', traverse_cooldown = '2t' }";
    let mut game = Scenario::new(&format!("{player}\nroom = [{{ id = 'r', solids = [{solids}] }}]"), 1);
    game.does("p0 traverse").wait(3).expect("p0 at 0 0").wait(1).expect("p0 at 1.5 0");
    game.is_refused("p0 traverse", Refusal::TooSoon).does("p0 traverse");
}

#[test]
fn progress_runs_from_zero_to_one_on_each_leg() {
    let mut game = facing(LEDGE);
    let progress = |game: &Scenario| game.world.traversal_progress(P0);
    assert_eq!(progress(&game), None);
    let up = [progress(game.does("p0 traverse")), progress(game.wait(15)), progress(game.wait(99))];
    let over = [progress(game.does("p0 traverse")), progress(game.wait(15)), progress(game.wait(15))];
    assert_eq!(up, [Some(Fx::ZERO), Some(fx("0.5")), Some(Fx::ONE)]);
    assert_eq!(over, [Some(Fx::ZERO), Some(fx("0.5")), None]);
}
