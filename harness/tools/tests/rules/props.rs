use tickwire_sim::*;

use crate::scenario::*;

pub fn props(list: &str) -> Scenario {
    Scenario::new(
        &format!("player.slots = 2\nitem = [{{ id = 'gem', stack = 5 }}, {{ id = 'rock' }}]\nprop = [{list}]"),
        2,
    )
}

#[test]
fn each_use_flips_a_switch_and_fires_its_outputs() {
    let mut game = props("{ id = 's', kind = 'switch', at = [1, 0], outputs = ['r'] }, { id = 'r', kind = 'relay' }");
    game.does("p0 use s").expect("s is open").does("p0 use s").expect("s is closed");
    assert_eq!(game.activations(), ["s", "r", "s", "r"]);
}

#[test]
fn a_momentary_switch_springs_back_without_firing_again() {
    let mut game = props("{ id = 's', kind = 'switch', at = [1, 0], momentary = true }");
    game.does("p0 use s").wait(29).expect("s is on").wait(1).expect("s is off");
    assert_eq!(game.activated("s"), 1);
}

#[test]
fn a_switch_with_unlock_targets_unlocks_a_door_first() {
    let level = |keys| {
        format!(
            "{{ id = 's', kind = 'switch', at = [1, 0], outputs = ['d'], {keys} }}, {{ id = 'd', kind = 'door', at = [5, 0], locked = true }}"
        )
    };
    props(&level("unlock_targets = true")).does("p0 use s").expect("d is open");
    props(&level("")).does("p0 use s").expect("d is locked");
}

const PLATE: &str = "{ id = 'in', kind = 'relay' }, { id = 'out', kind = 'relay' },
    { id = 'p', kind = 'plate', at = [2, 0], outputs = ['in'], on_leave = ['out'] }";

#[test]
fn a_plate_fires_for_the_first_to_enter_and_the_last_to_leave() {
    let mut game = props(PLATE);
    game.walk(0, 1, 0, 30).walk(1, 1, 0, 30).walk(0, 1, 0, 30).expect("p is on").walk(1, 1, 0, 30).expect("p is off");
    assert_eq!(game.activations(), ["p", "in", "out"]);
    assert_eq!((game.seen("entered"), game.seen("exited")), (2, 2));
}

#[test]
fn a_zone_can_fire_for_each() {
    let mut game = props(&PLATE.replace("'plate',", "'plate', each = true,"));
    game.walk(0, 1, 0, 30).walk(1, 1, 0, 60).walk(0, 1, 0, 30);
    assert_eq!((game.activated("in"), game.activated("out")), (2, 2));
}

#[test]
fn a_pickup_grants_and_is_then_depleted() {
    let mut game = props("{ id = 'g', kind = 'pickup', at = [1, 0], item = 'gem', count = 7 }");
    game.does("p0 loot g").expect("p0 has gem 7; g is depleted").is_refused("p1 use g", Refusal::Depleted);
}

#[test]
fn a_pickup_that_does_not_wholly_fit_changes_nothing() {
    let mut game = props("{ id = 'g', kind = 'pickup', at = [1, 0], item = 'gem', count = 11 }");
    let before = game.world.records();
    game.is_refused("p0 use g", Refusal::InventoryFull);
    assert_eq!(game.world.records(), before);
}

#[test]
fn a_trigger_pickup_is_taken_by_walking_over_it() {
    props("{ id = 'g', kind = 'pickup', at = [2, 0], item = 'gem', activation = 'trigger' }")
        .walk(1, 1, 0, 30)
        .expect("p1 has gem 1");
}

#[test]
fn stacks_with_different_data_do_not_merge() {
    let gem = |id, wear| {
        format!("{{ id = '{id}', kind = 'pickup', at = [1, 0], item = 'gem', data = {{ wear = {wear} }} }},")
    };
    let mut game = props(&[gem("a", 1), gem("b", 2), gem("c", 1), gem("d", 3)].concat());
    game.does("p0 use a").does("p0 use b").does("p0 use c").is_refused("p0 use d", Refusal::InventoryFull);
    let wear = |(_, stack): (u16, Stack)| {
        (stack.count, stack.data.read::<std::collections::BTreeMap<String, u8>>().unwrap()["wear"])
    };
    assert_eq!(game.world.inventory(P0).into_iter().map(wear).collect::<Vec<_>>(), [(2, 1), (1, 2)]);
}

#[test]
fn depleted_is_final_unless_forced_and_one_stream_reports_every_change() {
    let rules = rules_with(|ctx| {
        if ctx.tick() == 5 {
            ctx.force(ctx.content().find_prop("s").unwrap(), PropState::Closed);
        }
    });
    let level = "prop = [{ id = 's', kind = 'switch', at = [1, 0], charges = 1 },
        { id = 'r', kind = 'plain', at = [1, 0], outputs = [{ to = 's', action = 'reset' }, 's'] }]";
    let mut game = Scenario::with_rules(&rules, level, 1);
    game.does("p0 use s").does("p0 use r").expect("s is depleted").wait(3).expect("s is closed").does("p0 use s");
    let change =
        |event: &Event| if let Happening::PropChanged { to, .. } = event.what { Some((event.tick, to)) } else { None };
    let changes: Vec<_> = game.events.iter().filter_map(change).collect();
    assert_eq!(changes, [(1, PropState::Depleted), (5, PropState::Closed), (6, PropState::Depleted)]);
}

#[test]
fn a_missing_id_is_made_from_kind_room_and_position() {
    props("{ kind = 'Switch', at = [1.5, -1] }").does("p0 use switch@world:1.5,-1");
}

#[test]
fn a_prop_back_at_its_authored_state_stores_nothing() {
    let mut game = props("{ id = 's', kind = 'switch', at = [1, 0], on = true }");
    let before = game.world.records();
    assert_ne!(game.does("p0 use s").world.records(), before);
    assert_eq!(game.does("p0 use s").world.records(), before);
}

#[test]
fn arriving_on_a_portal_or_teleporter_does_not_bounce_one_back() {
    let level = "room = [{ id = 'a', spawn = [[0, 0]] }, { id = 'b' }]
        prop = [{ id = 'there', kind = 'portal', room = 'a', at = [1.03, 0], to = 'back' }, { id = 'back', kind = 'portal', room = 'b', at = [5, 5], to = 'there' },
            { id = 'hop', kind = 'teleporter', room = 'b', at = [7.03, 5], to_point = [5, 5] }]";
    let mut game = Scenario::new(level, 1);
    game.walk(0, 1, 0, 4).wait(20).expect("p0 in b; p0 at 5 5").walk(0, 1, 0, 19).wait(20).expect("p0 in b; p0 at 5 5");
    game.walk(0, -1, 0, 14).walk(0, 1, 0, 2).wait(5).expect("p0 in a; p0 at 1.03 0");
    assert_eq!(game.seen("teleported"), 3);
}

#[test]
fn broken_is_final_unless_forced() {
    let rules = rules_with(|ctx| {
        if ctx.tick() == 5 {
            ctx.force(ctx.content().find_prop("b").unwrap(), PropState::Closed);
        }
    });
    let level = "prop = [{ id = 'b', kind = 'breakable', at = [1.5, 0], health = 1 },
        { id = 'r', kind = 'plain', at = [0, 1], outputs = [{ to = 'b', action = 'reset' }, { to = 'b', action = 'close' }] }]";
    let mut game = Scenario::with_rules(&rules, level, 1);
    game.does("p0 attack b").does("p0 use r").expect("b is broken");
    game.wait(3).expect("b is closed").walk(0, 1, 0, 20).expect("p0 at 0.7 0");
}

#[test]
fn a_change_of_phase_alone_is_reported_too() {
    let mut game = props("{ id = 'd', kind = 'door', at = [2, 0] }");
    game.does("p0 use d").wait(30).does("p0 use d").wait(30);
    let change = |e: &Event| {
        if let Happening::PropChanged { from, to, phase, .. } = e.what { Some((from, to, phase)) } else { None }
    };
    let (open, closed) = (PropState::Open, PropState::Closed);
    assert_eq!(
        game.events.iter().filter_map(change).collect::<Vec<_>>(),
        [(closed, open, "opening"), (open, open, "open"), (open, closed, "closing"), (closed, closed, "closed")]
    );
}

/// Removing a prop forgets its rolls, so what it spawns next draws an id that is taken.
#[test]
fn at_run_time_the_first_holder_keeps_an_id() {
    let rules = rules_with(|ctx| {
        let [origin, template] = ["o", "t"].map(|id| ctx.content().find_prop(id).unwrap());
        let at = Vec3::flat(Fx::int(ctx.tick() as i32), Fx::ZERO);
        ctx.spawn_prop(origin, template, RoomId::default(), at).unwrap();
        ctx.remove_prop(origin);
    });
    let level = "prop = [{ id = 'o', kind = 'relay' }, { id = 't', kind = 'switch', template = true }]";
    let mut game = Scenario::with_rules(&rules, level, 1);
    let first = game.wait(1).world.props().next().unwrap().id();
    game.wait(1);
    assert_eq!((game.world.props().count(), game.world.prop(first).unwrap().position().x), (2, Fx::ONE));
}

#[test]
fn a_teleporter_cannot_lead_to_another_room() {
    let level =
        "room = [{ id = 'a' }, { id = 'b' }]\nprop = [{ kind = 'teleporter', room = 'a', at = [5, 0], to_room = 'b' }]";
    assert!(problems(level)[0].contains("a teleporter stays in its room"));
}

const MAT: &str =
    "prop = [{ id = 'mat', kind = 'plate', at = [0, 0], template = true }, { id = 'box', kind = 'body', at = [5, 0] }]";

#[test]
fn a_trigger_that_is_spawned_or_moved_feels_what_stands_still() {
    let rules = rules_with(|ctx| {
        let (mat, room) = (ctx.content().find_prop("mat").unwrap(), RoomId::default());
        let at = |x: i32| Vec3::flat(x.into(), Fx::ZERO);
        let copy = ctx.copies_of(mat).next();
        match ctx.tick() {
            2 => _ = ctx.spawn_prop(P0, mat, room, at(0)),
            4 => _ = ctx.move_prop(copy.unwrap(), room, at(9)),
            6 => _ = ctx.move_prop(copy.unwrap(), room, at(5)),
            _ => {}
        }
    });
    let mut game = Scenario::with_rules(&rules, MAT, 1);
    game.wait(1).expect("mat is removed").wait(1).expect("mat is on");
    game.wait(2).expect("mat is off").wait(2).expect("mat is on");
    assert_eq!((game.seen("entered"), game.seen("exited")), (2, 1));
}

#[test]
fn a_trigger_that_a_script_spawns_under_a_player_fires_on_the_next_tick() {
    let level = format!("{MAT}\nscript = [{{ id = 's', on = {{ after = '2t' }}, then = [{{ spawn = 'mat' }}] }}]");
    Scenario::new(&level, 1).wait(2).expect("mat is off").wait(1).expect("mat is on");
}

#[test]
fn a_script_can_expect_the_target_to_be_a_copy_of_a_template() {
    let level = "prop = [{ id = 'lever', kind = 'switch', at = [1, 0], template = true }]
        script = [{ id = 's', on = { after = '1t' }, then = [{ spawn = 'lever' }] }]";
    let mut game = Scenario::new(level, 1);
    game.expect("p0 targets nothing").wait(30).expect("p0 targets lever");
    game.play("never p0 targets nothing\n32 expect lever is off");
}

#[test]
fn a_containers_menu_lists_what_it_holds_and_choosing_takes_one_stack() {
    let mut game = props("{ id = 'c', kind = 'container', at = [1, 0], menu = true, items = { gem = 2, rock = 1 } }");
    let labels = |game: &Scenario| {
        game.world.menu(P0).unwrap().entries.iter().map(|entry| entry.label.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(labels(game.does("p0 use c")), ["gem", "rock"]);
    assert_eq!(labels(game.does("p0 choose 1").expect("p0 has rock 1; p0 has gem 0")), ["gem"]);
}
