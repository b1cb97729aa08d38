//! Platforms, bodies, projectiles and enemies under rollback, with a peer that joins in the middle.

use tickwire_net::*;
use tickwire_sim::*;

use crate::fixture::*;
use crate::scenario::compile;

const LEVEL: &str = "
    player = { items = { bow = 1 }, health = 1000, jump = 0.5 }
    item = [{ id = 'bow', equip = 'hand', damage = 20, range = 30, cooldown = '0.3s', projectile = 'arrow' }]
    enemy = [{ id = 'archer', hunts = true, projectile = 'arrow', reach = 9, items = { bow = 1 } }]
    room = [{ id = 'pit', spawn = [[0, 0], [4, 3], [4, -3], [6, 0]] }]
    prop = [
        { id = 'lift', kind = 'platform', at = [0, 0, -0.2], size = [3, 3], path = [[0, 0, 2], [-4, 1, 3]], speed = 2, repeat = true },
        { id = 'crate', kind = 'body', at = [-1, 1] },
        { id = 'arrow', kind = 'projectile', template = true, speed = 25, gravity = 0.2 },
        { id = 'den', kind = 'spawner', at = [16, 0], enemy = 'archer', count = 40, cap = 5, rate = '0.2s', spread = 3, running = true },
    ]";

/// Seat 0 rides, the others weave and jump, and all shoot at the enemy with the lowest id.
fn fight(seat: u8, world: &World) -> Input {
    let beat = world.tick() + u64::from(seat) * 5;
    let weave = if seat == 0 { Vec3::ZERO } else { Angle((beat / 7 * 9000) as u16).direction() };
    let input = Input::default().walking(weave);
    let enemy = world.actors().map(|(id, _)| id).find(|id| matches!(id, ActorId::Npc(_)));
    match (beat % 20, enemy) {
        (0, _) => input.with(Command::Equip { slot: 0 }),
        (10, Some(enemy)) => input.with(Command::Attack { target: enemy.into() }),
        (15, _) if seat > 0 => input.with(Command::Jump),
        _ => input,
    }
}

#[test]
fn a_ride_with_a_crate_and_a_fight_with_arrows_end_alike_on_four_peers_of_which_one_joins_late() {
    for seed in 0..3 {
        let world = World::with_seats(compile(&Rules::standard(), LEVEL), seed, 3);
        let mut game = Match::new(&world, Conditions::new(0.1, 80), settings(|it| it.input_delay = 0), 520);
        let [lift, cargo] = ["lift", "crate"].map(|id| world.content().find_prop(id).unwrap());
        let is_in_flight = |world: &World| world.records().unwrap().iter().any(|it| it.table == "tickwire:projectile");
        game.run_to(200, &mut fight);
        game.run_until(&mut fight, |game| is_in_flight(game.peers[0].world()));
        game.join(&[3], 1);
        let run = game.finish_and_check(&mut fight);

        let count = |is: fn(&Happening) -> bool| run.events.iter().filter(|event| is(&event.what)).count();
        let hit = |it: &Happening| matches!(it, Happening::ProjectileHit { target: Some(Thing::Actor(_)), .. });
        let hurt = |it: &Happening| matches!(it, Happening::Damaged { target: Thing::Actor(ActorId::Player(_)), .. });
        assert!(count(hit) > 20 && count(hurt) > 2 && count(|it| matches!(it, Happening::Died { .. })) > 4);
        assert!(game.peers.iter().all(|peer| peer.driver.stats().rollbacks > 10));
        for world in game.peers.iter().map(Peer::world) {
            let top = world.prop(lift).unwrap().position() + Vec3::up(Fx::milli(200));
            assert!(top.z > Fx::ONE && world.seats().count() == 4);
            assert_eq!(world.ground_under(PlayerId(0)).and_then(|ground| ground.prop), Some(lift));
            assert_eq!(world.prop(cargo).unwrap().position() - top, Vec3::flat(-Fx::ONE, Fx::ONE));
        }
    }
}
