//! Nobody is put down inside something solid, or gets past it that way. Sight works in three dimensions.

use tickwire_sim::*;

use crate::saves::across;
use crate::scenario::*;

const WALL: &str = "{ from = [4, -9], to = [4.2, 9] }";

fn hall(spawn: &str, solids: &str, props: &str) -> String {
    let die = "script = [{ id = 'x', on = { trigger = 'die' }, then = [{ damage = 999 }] }]";
    format!(
        "player.respawn = '1t'\n{die}\nroom = [{{ id = 'a', spawn = [[{spawn}]], solids = [{solids}] }}]\nprop = [{props}]"
    )
}

#[test]
fn joining_and_respawning_put_a_player_beside_what_covers_the_spawn_point() {
    Scenario::new(&hall("3.9, 0", WALL, ""), 1).expect("p0 at 3.7 0").does("trigger die").wait(2).expect("p0 at 3.7 0");
    let door = "{ id = 'd', kind = 'door', at = [0.2, 0], open = true }";
    let mut game = Scenario::new(&hall("0, 0", "", door), 1);
    game.walk(0, 0, 1, 20).does("p0 use d").wait(40).does("trigger die").wait(2).expect("p0 at -0.6 0");
}

#[test]
fn a_crate_against_a_wall_does_not_push_anyone_through_it() {
    let crate_ = "{ kind = 'body', at = [2.5, 0], size = [3, 9, 3] }, { id = 't', kind = 'teleporter', at = [0, 9], to_point = [3.8, 0] }";
    Scenario::new(&hall("0, 8", WALL, crate_), 1).walk(0, 0, 1, 3).wait(2).expect("p0 at 0.7 0");
}

#[test]
fn a_player_comes_back_on_their_own_side_of_a_door_that_has_shut() {
    let door = "{ id = 'd', kind = 'door', at = [2, 0], size = [0.2, 1], open = true }";
    let mut game = Scenario::new(&hall("0, 0", "", door), 2);
    game.walk(0, 1, 0, 33).does("p0 leave").does("p1 use d").wait(40).does("p0 join 0").expect("p0 at 2.4 0");
}

#[test]
fn whoever_hid_from_beyond_a_door_comes_out_on_the_spots_side_once_it_has_shut() {
    let props = "{ id = 'd', kind = 'door', at = [1, 0], size = [0.2, 1], open = true }, { id = 'h', kind = 'hiding_spot', at = [2, 0] }";
    let mut game = Scenario::new(&hall("0, 0", "", props), 2);
    game.does("p0 use h").wait(40).does("p1 use d").wait(40).does("p0 use h").wait(40).expect("p0 at 1.4 0");
}

#[test]
fn what_is_spawned_or_mended_moves_actors_and_bodies_out_of_its_way() {
    let props = "{ id = 'rock', kind = 'breakable', template = true }, { id = 'b', kind = 'body', at = [0.5, 0] }";
    let level = format!(
        "prop = [{props}]\nscript = [{{ id = 's', on = {{ trigger = 's' }}, then = [{{ spawn = 'rock', at = [0.2, 0] }}] }}]"
    );
    let mut game = Scenario::new(&level, 1);
    assert_eq!(
        format!("{:.2}", game.does("trigger s").expect("p0 at -0.6 0").prop("b").position()),
        "[0.95, 0.00, 0.00]"
    );
    let rules = rules_with(|ctx| {
        let state = [PropState::Broken, PropState::Closed][usize::from(ctx.tick() > 12)];
        ctx.force(ctx.content().find_prop("rock").unwrap(), state);
    });
    let mut game = Scenario::with_rules(&rules, "prop = [{ id = 'rock', kind = 'breakable', at = [1, 0] }]", 1);
    game.wait(1).walk(0, 1, 0, 11).wait(1).expect("p0 at 0.2 0");
}

#[test]
fn enemies_and_bodies_start_clear_of_walls() {
    let props = "{ kind = 'spawner', at = [3.9, 0], running = true }, { id = 'b', kind = 'body', at = [4.15, 3] }";
    let game = Scenario::new(&hall("0, 0", WALL, props), 1);
    let places = [game.world.actors().last().unwrap().1.position, game.prop("b").position()];
    assert_eq!(places.map(|at| format!("{:.2}", at.x)), ["3.70", "4.45"]);
}

#[test]
fn an_edit_moves_a_player_out_of_a_wall_or_if_it_buries_them_to_their_spawn_point() {
    let pad = "{ id = 't', kind = 'teleporter', at = [1, 0], activation = 'action', to_point = [3.9, 0] }";
    across(&hall("0, 0", "", pad), &["p0 use t"], &[&hall("0, 0", WALL, pad)]).expect("p0 at 3.7 0");
    across(&hall("0, 0", "", pad), &["p0 use t"], &[&hall("0, 0", "{ from = [3, -1], to = [5, 1] }", pad)])
        .expect("p0 at 0 0");
}

#[test]
fn a_held_body_is_teleported_to_its_holders_side_of_a_wall() {
    let props = "{ id = 'b', kind = 'body', at = [1, 0] }, { id = 't', kind = 'teleporter', at = [0, 1], activation = 'action', to_point = [3.6, 5] }";
    let mut game = Scenario::new(&hall("0, 0", WALL, props), 1);
    game.does("p0 grab b").wait(60).does("p0 use t");
    let motion = game.world.motion(game.prop("b").id()).unwrap();
    assert_eq!((motion.from, format!("{:.2} {:.2}", motion.to.x, motion.to.y)), (motion.to, "3.75 5.00".into()));
    game.wait(30).does("p0 let_go");
}

#[test]
fn a_prop_in_a_slab_shows_on_its_nearer_face_and_one_in_an_upstairs_wall_on_its_side() {
    let slab =
        "{ from = [-5, -5], to = [5, 5], floor = 2.2, top = 2.6 }, { from = [1, -5], to = [1.4, 5], floor = 2.6 }";
    let props = "{ id = 'lamp', kind = 'switch', at = [0, 1, 2.3] }, { id = 'hatch', kind = 'switch', at = [0, 1, 2.5] }, { id = 'bell', kind = 'switch', at = [1.1, 0, 2.6] }";
    let mut below = Scenario::new(&hall("0, 0", slab, props), 1);
    below
        .does("p0 use lamp")
        .is_refused("p0 use hatch", Refusal::OutOfSight)
        .is_refused("p0 use bell", Refusal::OutOfSight);
    let mut above = Scenario::new(&hall("0, 0, 2.6", slab, props), 1);
    above.is_refused("p0 use lamp", Refusal::OutOfSight).does("p0 use hatch").does("p0 use bell");
}

#[test]
fn what_is_inside_a_crate_is_not_pushed_through_the_wall_behind_it() {
    let props = "{ id = 'rock', kind = 'breakable', at = [3.5, 0] }";
    Scenario::new(
        &hall(
            "3.9, 0",
            &format!("{WALL}, {{ from = [0, 0.5], to = [4, 0.6] }}, {{ from = [0, -0.6], to = [4, -0.5] }}"),
            props,
        ),
        1,
    )
    .expect("p0 at 2.7 0");
}

#[test]
fn nobody_gets_into_a_hiding_spot_or_to_its_entry_through_a_shut_door() {
    let door = "{ id = 'd', kind = 'door', at = [1, 0], size = [0.2, 1], open = true }, ";
    let mut game =
        Scenario::new(&hall("0, 0", "", &format!("{door}{{ id = 'h', kind = 'hiding_spot', at = [2, 0] }}")), 2);
    assert!(game.does("p0 use h").does("p1 use d").wait(40).expect("p0 at 0 0").world.hiding(P0).is_none());
    let props = door.replace("true", "false") + "{ id = 'h', kind = 'hiding_spot', at = [0, 1], entry = [2, -1] }";
    Scenario::new(&hall("0, 0", "", &props), 1).does("p0 use h").expect("p0 at 0.6 0");
}
