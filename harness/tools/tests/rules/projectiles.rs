//! Rays, swept boxes, projectiles and cooldowns.

use tickwire_sim::*;

use crate::scenario::{P0, Scenario, fx, problems};

const GALLERY: &str = "
room = [{ id = 'r', ceiling = 4, spawn = [[0, 0], [4, 0]], solids = [{ from = [9, -5], to = [10, 5] }], walls = [{ from = [6, -1], to = [8, 1] }] }]
prop = [{ id = 'zone', kind = 'plate', at = [2, 0] }, { id = 'box', kind = 'body', at = [3, 0] }, { id = 'door', kind = 'door', at = [5.5, 0] }]";

#[test]
fn a_sweep_lists_what_it_meets_in_order_and_its_filters_leave_things_out() {
    let game = Scenario::new(GALLERY, 2);
    let world = &game.world;
    let name = |hit: &Hit| match hit.thing() {
        Some(Thing::Prop(prop)) => format!("{} {:.2}", world.prop(prop).unwrap().name(), hit.point.x),
        Some(Thing::Actor(actor)) => format!("p{} {:.2}", world.seat_of(actor).unwrap(), hit.point.x),
        None => format!("solid {:.2}", hit.point.x),
    };
    let met = |sweep: &Sweep<'_>| {
        let hits = world.hits(sweep);
        assert_eq!(world.first_hit(sweep), hits.first().copied());
        hits.iter().map(name).collect::<Vec<_>>().join(", ")
    };
    let from = Vec3::up(fx("0.25"));
    let way = Vec3::flat(Fx::int(20), Fx::ZERO);
    let mut ray = Sweep::ray(RoomId::default(), from, from + way);
    assert_eq!(met(&ray), "p0 0.00, box 2.75, p1 3.70, door 5.00, solid 6.86, solid 9.00");
    assert_eq!(format!("{}", world.hits(&ray)[4].normal), "[-0.71, 0.71, 0.00]");
    (ray.walls, ray.bodies, ray.triggers, ray.filter) = (false, false, true, &|thing| thing != Thing::Actor(P0));
    assert_eq!(met(&ray), "zone 1.50, p1 3.70");

    let mut wide = Sweep::of_box(
        RoomId::default(),
        Bounds::standing(Vec3::up(Fx::ONE), Vec3::new(Fx::ONE, Fx::ONE, Fx::ONE)),
        way,
    );
    wide.actors = false;
    assert_eq!(met(&wide), "door 4.50, solid 5.86, solid 8.50");
    for (z, end) in [(9, 4), (-9, 0)] {
        let from = Vec3::new(-Fx::ONE, Fx::ZERO, Fx::ONE);
        assert_eq!(
            world.first_hit(&Sweep::ray(RoomId::default(), from, from + Vec3::up(z.into()))).unwrap().point.z,
            end.into()
        );
    }
}

fn range(arrow: &str, more: &str) -> String {
    format!(
        "room = [{{ id = 'r', spawn = [[0, 0], [10, 0]] }}]
        player.items = {{ bow = 1 }}
        item = [{{ id = 'bow', equip = 'hand', damage = 30, projectile = 'arrow', cooldown = '0.5s' }}]
        prop = [{{ id = 'arrow', kind = 'projectile', template = true, {arrow} }}, {more}]"
    )
}

#[test]
fn a_projectile_takes_its_time_and_can_be_dodged() {
    let mut game = Scenario::new(&range("speed = 10", ""), 2);
    game.does("p0 equip bow").does("p0 attack p1").wait(50).expect("arrow is flying; p1 health 100").wait(10);
    game.expect("p1 health 70; arrow is removed")
        .does("p0 attack p1")
        .walk(1, 0, 1, 30)
        .wait(300)
        .expect("p1 health 70; arrow is removed");
    assert_eq!(game.seen("projectile_hit"), 1);
}

#[test]
fn a_projectile_misses_nothing_at_any_speed() {
    for speed in [5, 500, 1_000_000] {
        let mut game = Scenario::new(&range(&format!("speed = {speed}"), ""), 2);
        game.does("p0 equip bow").does("p0 shoot").wait(130).expect("p0 health 100; p1 health 70");

        let pane = "{ id = 'pane', kind = 'breakable', at = [5, 0], size = [0.001, 1], health = 30 }";
        let mut game = Scenario::new(&range(&format!("speed = {speed}"), pane), 2);
        game.does("p0 equip bow").does("p0 shoot").wait(130).expect("pane is broken; p1 health 100");
    }
}

#[test]
fn a_falling_projectile_is_aimed_high_at_a_target_and_lands_short_of_one_that_it_is_not() {
    let mut game = Scenario::new(&range("speed = 12, gravity = 1", ""), 2);
    game.does("p0 equip bow")
        .does("p0 shoot")
        .wait(60)
        .expect("p1 health 100; arrow is removed")
        .does("p0 attack p1")
        .wait(60)
        .expect("p1 health 70");
}

#[test]
fn a_trap_spawns_projectiles_that_fly_their_own_way() {
    let level = "prop = [{ id = 'dart', kind = 'projectile', template = true, direction = [-1, 0], damage = 7, outputs = 'lamp' },
            { id = 'lamp', kind = 'switch', at = [0, 2] }]
        script = [{ id = 's', on = { every = '1s' }, then = [{ spawn = 'dart', at = [6, 0, 1] }] }]";
    Scenario::new(level, 1).wait(90).expect("p0 health 93; lamp is on").wait(60).expect("p0 health 86");
}

#[test]
fn an_attack_cools_down_whatever_is_equipped_next_and_leaving_is_no_way_round_it() {
    let mut game =
        Scenario::new(&(range("speed = 10", "").replace("[10, 0]", "[1, 0]") + "\nplayer.cooldown = '10t'"), 2);
    game.is_refused("p0 shoot", Refusal::NotSupported)
        .does("p0 attack p1")
        .wait(8)
        .is_refused("p0 attack p1", Refusal::TooSoon)
        .does("p0 attack p1");
    game.does("p0 equip bow").wait(8).does("p0 shoot").does("p0 unequip hand").does("p0 leave").does("p0 join");
    assert_eq!(game.world.attack_cooldown(P0), 27);
    game.is_refused("p0 attack p1", Refusal::TooSoon).wait(25).does("p0 attack p1");
}

#[test]
fn a_weapon_must_name_a_projectiles_template() {
    let found = problems(&range("direction = [1, 0], at = [0, 0]", "").replace("template = true,", ""));
    assert!(
        found.iter().any(|it| it.contains("must be of the kind `projectile`, with `template = true`")),
        "{found:?}"
    );
}

#[test]
fn a_traps_arrow_comes_out_of_its_wall_and_stops_at_the_next() {
    for (x, health) in [("5", 90), ("5.5", 90), ("9", 100)] {
        let level = format!(
            "room = [{{ id = 'r', solids = [{{ from = [5, -5], to = [6, 5] }}] }}]
            prop = [{{ id = 'lever', kind = 'switch', at = [0, 1], outputs = 'arrow' }},
                {{ id = 'arrow', kind = 'projectile', at = [{x}, 0, 1], direction = [-1, 0] }}]"
        );
        Scenario::new(&level, 1).does("p0 use lever").wait(30).expect(&format!("arrow is removed; p0 health {health}"));
    }
}
