use tickwire_sim::*;

use crate::scenario::*;

fn facing(solids: &str) -> Scenario {
    Scenario::new(
        &format!("room = [{{ id = 'r', solids = [{solids}] }}]\nprop = [{{ id = 's', kind = 'switch', at = [0, 1] }}]"),
        1,
    )
}

const RAIL: &str = "{ from = [1, -5], to = [1.2, 5], top = 1 }";
const LEDGE: &str = "{ from = [1, -5], to = [9, 5], top = 2.5 }";

#[test]
fn probes_classify_what_is_ahead_and_the_landing_is_exact() {
    let cases = [
        ("{ from = [1, -5], to = [9, 5], top = 0.3 }", Move::Step, "[1.30, 0.00, 0.30]"),
        (RAIL, Move::Vault, "[1.50, 0.00, 0.00]"),
        ("{ from = [1, -5], to = [9, 5], top = 1 }", Move::Mantle, "[1.30, 0.00, 1.00]"),
        ("{ from = [1, -5], to = [1.2, 5], top = 1.5 }", Move::Mantle, "[1.30, 0.00, 1.50]"),
        ("{ from = [1, -5], to = [2, 5], floor = 0.7 }", Move::Slide, "[2.30, 0.00, 0.00]"),
        ("{ from = [1, -5], to = [2, -0.1] }, { from = [1, 0.3], to = [2, 5] }", Move::Squeeze, "[2.30, 0.10, 0.00]"),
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
fn a_ledge_is_hung_from_and_then_climbed_or_dropped_from() {
    for (choice, end) in [("p0 traverse", "[1.30, 0.00, 2.50]"), ("p0 cancel", "[0.70, 0.00, 0.00]")] {
        let mut game = facing(LEDGE);
        assert_eq!(game.does("p0 traverse").wait(99).position(0).to_string(), "[0.70, 0.00, 0.70]");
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
