//! Triggers see a thing's whole path.

use tickwire_sim::*;

use crate::scenario::*;

fn wire(id: &str, at: &str) -> String {
    format!("{{ id = '{id}', kind = 'plate', at = [{at}], size = [0.05, 0.05, 0.05] }},")
}

fn sprint(props: &str) -> Scenario {
    Scenario::new(&format!("player.speed = 600\nprop = [{props}]"), 1)
}

#[test]
fn triggers_fire_in_the_order_that_they_are_met_and_are_left_on_the_next_tick() {
    let mut game = sprint(&(wire("a", "7, 0") + &wire("b", "3, 0") + &wire("c", "5, 0") + &wire("aside", "5, 0.4")));
    assert_eq!(game.walk(0, 1, 0, 1).expect("a is on; b is on").activations(), ["b", "c", "a"]);
    assert_eq!(game.wait(1).expect("a is off; b is off").seen("exited"), 3);
}

#[test]
fn a_slanting_path_meets_what_is_on_it_and_not_the_corners_of_its_box() {
    let mut game = sprint(&(wire("on", "4, 4") + &wire("east", "6, 0") + &wire("north", "0, 6")));
    assert_eq!(game.walk(0, 1, 1, 1).activations(), ["on"]);
}

#[test]
fn a_teleporter_on_the_way_spares_what_is_beyond_it() {
    let pad = "{ id = 'pad', kind = 'teleporter', at = [5, 0], to_point = [0, 30] }";
    let mut game = sprint(&(wire("before", "2, 0") + &wire("beyond", "8, 0") + &wire("end", "10, 0") + pad));
    assert_eq!(game.walk(0, 1, 0, 1).wait(1).expect("p0 at 0 30").activations(), ["before", "pad"]);
}

#[test]
fn a_trap_hurts_whoever_ran_through_it() {
    let trap = "{ id = 't', kind = 'plate', at = [5, 0], outputs = [{ to = 't', action = 'damage', amount = 30 }] }";
    sprint(trap).walk(0, 1, 0, 1).expect("p0 health 70");
}

#[test]
fn a_fall_and_a_vault_are_paths_too() {
    let pit = format!(
        "player.gravity = 9000\nroom = [{{ id = 'a', spawn = [[0, 0, 90]] }}]\nprop = [{}]",
        wire("w", "0, 0, 40")
    );
    assert_eq!(Scenario::new(&pit, 1).wait(20).activations(), ["w"]);
    let fence = "room = [{ id = 'a', solids = [{ from = [0.5, -5], to = [1.3, 5], top = 0.8 }] }]";
    let level = format!("{fence}\nprop = [{}]", wire("top", "0.9, 0, 0.9") + &wire("within", "0.9, 0, 0.3"));
    assert_eq!(Scenario::new(&level, 1).does("p0 traverse").wait(40).activations(), ["top"]);
}

struct Dash;

impl Movement for Dash {
    fn step(&self, ctx: &mut Ctx<'_>, actor: ActorId, input: &Input) {
        let mut state = *ctx.actor(actor).unwrap();
        state.position += Vec3::flat(Fx::int(10), Fx::ZERO);
        if input.holds(Button::Crouch) { ctx.teleport(actor, state) } else { ctx.place_actor(actor, state) }
    }
}

#[test]
fn a_games_own_movement_is_a_path_unless_it_teleports() {
    let level = format!("prop = [{}]", wire("a", "5, 0") + &wire("b", "15, 0"));
    let mut game = Scenario::with_rules(&game().movement(Dash).build().unwrap(), &level, 1);
    game.wait(1).held[0] = Input::default().holding(Button::Crouch, true);
    assert_eq!(game.wait(1).activations(), ["a"]);
}

struct Shove;

impl System for Shove {
    fn name(&self) -> &'static str {
        "shove"
    }

    fn answers(&self, hook: &Hook) -> bool {
        matches!(hook, Hook::Trigger(_))
    }

    fn hook(&self, ctx: &mut Ctx<'_>, _: &Hook) {
        ctx.walk(P0, Vec3::flat(Fx::int(600), Fx::ZERO));
    }
}

#[test]
fn a_move_made_after_the_triggers_have_run_is_seen_on_the_next_tick() {
    let mut game =
        Scenario::with_rules(&game().system(Shove).build().unwrap(), &format!("prop = [{}]", wire("a", "5, 0")), 1);
    game.does("trigger go").expect("a is off").wait(1).expect("a is on").wait(1).expect("a is off");
}
