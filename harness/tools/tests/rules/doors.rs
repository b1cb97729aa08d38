use tickwire_sim::*;

use crate::scenario::*;

/// A door across the way east, with a lever for each kind of signal.
pub fn door(keys: &str) -> Scenario {
    let lever = |action| {
        format!(
            "{{ id = '{action}', kind = 'plain', at = [0, 1], verbs = [{{ verb = 'use', range = 9 }}], outputs = [{{ to = 'door', action = '{action}' }}] }},"
        )
    };
    let levers = ["actuate", "open", "close", "lock", "unlock", "reset", "damage", "remove"].map(lever).concat();
    let level = format!(
        "item = [{{ id = 'key' }}]\nroom = [{{ id = 'r', spawn = [[0, 0], [0, 1]] }}]\nprop = [{levers} {{ id = 'a', kind = 'relay' }}, {{ id = 'b', kind = 'relay' }},
         {{ id = 'key', kind = 'pickup', at = [0, 1], item = 'key' }}, {{ id = 'door', kind = 'door', at = [1.1, 0], size = [0.2, 1], {keys} }}]"
    );
    Scenario::new(&level, 2)
}

#[test]
fn a_door_counts_as_open_at_once_but_blocks_until_fully_open() {
    let mut game = door("");
    game.does("p0 use door").expect("door is open; door is opening").walk(0, 1, 0, 15);
    assert_eq!(game.prop("door").progress(), fx("0.5"));
    game.walk(0, 1, 0, 14).expect("p0 at 0.7 0; door is opening").walk(0, 1, 0, 15).expect("p0 at 1.7 0");
}

#[test]
fn opening_and_closing_have_their_own_times_and_a_swing_reverses_from_where_it_is() {
    let mut game = door("open_time = '40t', close_time = '10t'");
    game.does("p0 use door").wait(19).does("p0 use door").expect("door is closed; door is closing");
    assert_eq!(game.prop("door").progress(), fx("0.5"));
    game.wait(4).expect("door is closing").wait(1);
    assert_eq!(game.prop("door").phase(), PropState::Closed.into());
}

#[test]
fn a_locked_door_opens_only_for_the_key_holder_with_one_use() {
    let mut game = door("key = 'key'");
    game.expect("door is locked").does("p0 use key").is_refused("p1 use door", Refusal::Locked);
    game.does("p0 use door").expect("door is open; p0 has key 1");
}

#[test]
fn a_key_can_be_spent() {
    door("key = 'key', spend_key = true").does("p0 use key").does("p0 open door").expect("door is open; p0 has key 0");
}

#[test]
fn signals_do_not_open_a_locked_door_until_one_unlocks_it() {
    let mut game = door("locked = true");
    game.does("p0 use open")
        .does("p0 use actuate")
        .expect("door is locked")
        .does("p0 use unlock")
        .expect("door is closed");
    game.does("p0 use actuate").expect("door is open").does("p0 use reset").expect("door is locked");
}

#[test]
fn locking_an_open_door_shuts_it_first() {
    let mut game = door("open = true");
    game.does("p0 use lock")
        .expect("door is closing")
        .is_refused("p0 use door", Refusal::Locked)
        .wait(29)
        .expect("door is locked");
}

#[test]
fn auto_close_counts_from_fully_open_and_restarts_on_reopening() {
    let mut game = door("auto_close = '1s'");
    game.does("p0 use door")
        .wait(80)
        .does("p0 use open")
        .wait(59)
        .expect("door is open")
        .wait(1)
        .expect("door is closing");
}

#[test]
fn a_door_never_closes_on_an_occupant() {
    let mut game = door("open = true, auto_close = '1s'");
    game.walk(0, 1, 0, 16).is_refused("p1 use door", Refusal::Obstructed).does("p1 use close").does("p1 use reset");
    game.wait(200).expect("door is open").walk(0, 1, 0, 15).expect("door is closed");
}

#[test]
fn a_door_has_outputs_on_open_and_on_close() {
    let mut game = door("on_open = ['a'], on_close = ['b']");
    game.does("p0 use door").does("p0 use door");
    assert_eq!(game.activations(), ["door", "a", "door", "b"]);
}

#[test]
fn a_door_out_of_charges_keeps_its_state() {
    door("charges = 1")
        .does("p0 use door")
        .is_refused("p0 use door", Refusal::Depleted)
        .does("p0 use close")
        .expect("door is open");
}

#[test]
fn a_removed_door_is_no_longer_in_the_way() {
    door("")
        .does("p0 use remove")
        .is_refused("p0 use door", Refusal::NoTarget)
        .walk(0, 1, 0, 30)
        .expect("p0 at 2 0; door is removed");
}

#[test]
fn an_occupied_door_activates_once_however_often_it_is_told_to_close() {
    let mut game = door("open = true");
    assert_eq!(game.walk(0, 1, 0, 16).does("p1 use close").does("p1 use close").wait(20).activated("door"), 1);
}

#[test]
fn a_one_way_door_opens_from_one_side_and_knows_which() {
    door("one_way = [1, 0]")
        .is_refused("p0 use door", Refusal::WrongSide)
        .does("p0 use open")
        .does("p0 use door")
        .expect("door is closing");
    let mut game = door("one_way = [-1, 0]");
    let opened = game.does("p0 use door").prop("door").as_kind::<props::Door>().unwrap().opened_from();
    assert_eq!(opened, Some(Vec3::flat((-1).into(), 0.into())));
}

#[test]
fn each_style_of_door_has_a_pose_from_its_progress() {
    let cases = [
        ("hinged", "[0.00, 0.00, 0.00] -45 0 1"),
        ("double", "[0.00, 0.00, 0.00] -45 0 2"),
        ("sliding", "[0.00, 0.50, 0.00] 0 0 1"),
        ("roll_up", "[0.00, 0.00, 1.50] 0 0 1"),
        ("trap", "[0.00, 0.00, 0.00] 0 45 1"),
    ];
    for (style, expected) in cases {
        let mut game = door(&format!("style = '{style}'"));
        game.does("p0 use door").wait(15);
        let pose = game.prop("door").as_kind::<props::Door>().unwrap().pose(&game.world);
        assert_eq!(format!("{} {} {} {}", pose.offset, pose.swing, pose.tip, pose.leaves), expected);
    }
}

#[test]
fn a_door_never_closes_on_a_body() {
    let level = "prop = [{ id = 'd', kind = 'door', at = [2, 0], open = true, auto_close = '9t' }, { id = 'b', kind = 'body', at = [2, 0] },
        { id = 'clear', kind = 'plain', at = [0, 1], outputs = [{ to = 'b', action = 'remove' }] }]";
    let mut game = Scenario::new(level, 1);
    game.is_refused("p0 use d", Refusal::Obstructed).wait(60).expect("d is open");
    game.does("p0 use clear").wait(60).expect("d is closed");
}

#[test]
fn a_barricade_on_a_door_with_a_lock_breaks_to_locked() {
    let mut game = door("barricade = 10, key = 'key'");
    game.expect("door is barricaded").does("p0 attack door").is_refused("p0 use door", Refusal::Locked);
    game.does("p0 use key").does("p0 use door").expect("door is open");
}
