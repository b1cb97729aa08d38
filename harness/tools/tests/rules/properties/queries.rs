//! Asking a world changes nothing.

use tickwire_sim::*;

use super::{play, start};

#[test]
fn a_peer_that_calls_every_query_stays_in_sync_with_one_that_calls_none() {
    for seed in 0..4 {
        let mut curious = start(seed);
        for ((inputs, controls), hash, _) in play(&mut start(seed), seed, |_| {}) {
            curious.step(&inputs, &controls);
            let world = &curious;
            let mut answers = format!("{:?}", (world.save().is_ok(), world.snapshot().len(), world.audit()));
            for (actor, state) in world.actors().take(3) {
                let prop = world.props().nth(world.tick() as usize % 30).unwrap();
                let crafts: Vec<_> =
                    world.content().recipes().map(|(recipe, _)| world.can_craft(actor, recipe)).collect();
                let mut query = RouteQuery::new(prop.bounds(), Fx::ONE);
                query.budget = 20;
                answers += &format!(
                    "{:?}",
                    (
                        world.options(actor, prop.id()),
                        crafts,
                        world.menu(actor),
                        world.detection(actor),
                        prop.progress()
                    )
                );
                answers += &format!(
                    "{:?}",
                    (world.route(actor, &query), world.can_attack(actor, prop.id().into()), world.crafting(actor))
                );
                answers += &format!(
                    "{:?}",
                    (world.is_visible_from(actor, state.room, Vec3::ZERO), world.inventory(actor), world.health(actor))
                );
            }
            assert_eq!(world.hash(), hash, "{answers}");
        }
    }
}

#[test]
fn a_peer_that_asks_about_space_traversal_and_activities_stays_in_sync() {
    for seed in 0..4 {
        let mut curious = start(seed);
        for ((inputs, controls), hash, _) in play(&mut start(seed), seed, |_| {}) {
            curious.step(&inputs, &controls);
            let world = &curious;
            let prop = world.props().nth(world.tick() as usize % 30).unwrap();
            for (actor, state) in world.actors().take(3) {
                let (room, area) = (state.room, prop.bounds().grown(Fx::ONE));
                _ = std::hint::black_box((
                    (world.probe(actor), world.can_traverse(actor), world.motion(actor), world.grip(actor)),
                    (world.ray(room, state.position, prop.position()), world.slide(room, &area, state.position)),
                    (world.props_in(room, &area), world.actors_in(room, &area), world.is_free(room, &area)),
                    (world.can_see(actor, prop.id()), world.distance_to(actor, prop.id()), world.equipment(actor)),
                    (world.dialogue(actor), world.cinematic_progress(actor), world.audience("u").count()),
                    (world.is_in_combat(actor), world.weapon(actor), world.pile_of(actor, room)),
                    (world.occupants(prop.id()).count(), world.hiding_in(prop.id()).count()),
                    (world.can_loot(&Request::new(actor, verbs::LOOT, prop.id())), world.traversal_progress(actor)),
                    world.room_for(actor, &Stack::new(world.content().find_item("i0").unwrap(), 1)),
                    (world.contents(prop.id()).count(), world.changed_since(&mut Bookmark::default())),
                ));
            }
            assert_eq!(world.hash(), hash);
        }
    }
}
