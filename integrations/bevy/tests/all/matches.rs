//! Two apps in a match of Tickwire's own, whose datagrams the test carries.

use std::collections::VecDeque;

use tickwire_bevy::api::Stage;

use super::*;

const DELAY_FRAMES: usize = 6;

struct Pair {
    apps: [App; 2],
    on_the_way: VecDeque<[Vec<Datagram>; 2]>,
}

impl Pair {
    fn new() -> Self {
        let mut apps = [app(), app()];
        let level = crypt(&mut apps[0]);
        apps[0].insert_resource(Start::host(level, Options { wait_for: 2, ..playing(&[0]) }));
        apps[1].insert_resource(Start::join("0", playing(&[1])));
        let mut pair = Self { apps, on_the_way: (0..DELAY_FRAMES).map(|_| default()).collect() };
        pair.run(240);
        pair
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            for (from, datagrams) in self.on_the_way.pop_front().unwrap().iter().enumerate() {
                for datagram in datagrams {
                    if let Some(mut game) = self.apps[1 - from].world_mut().get_resource_mut::<Match>() {
                        game.receive(&from.to_string(), &datagram.bytes).unwrap();
                    }
                }
            }
            self.on_the_way.push_back(self.apps.each_mut().map(|app| {
                app.update();
                app.world_mut().resource_mut::<Messages<Datagram>>().drain().collect()
            }));
        }
    }
}

#[test]
fn two_apps_agree_under_rollback() {
    let mut pair = Pair::new();
    for turn in 0..20 {
        walk_east(&mut pair.apps[turn % 2], [1.0, -0.5, 0.3][turn % 3]);
        pair.run(9);
    }
    let last = game(&mut pair.apps[0]).world().unwrap().tick() + 60;
    game(&mut pair.apps[0]).stop_at(last).unwrap();
    pair.run(180);
    let [first, second] = pair.apps.each_mut().map(|app| {
        assert_mirrored(app);
        assert_eq!(app.world().resource::<Heard>().failures, [""; 0]);
        assert!(game(app).stage() == Stage::Finished && game(app).read_stats().unwrap().rollbacks >= 9);
        game(app).hash().unwrap()
    });
    assert_eq!(first, second);
}

#[test]
fn a_spawn_that_a_rollback_takes_back_loses_its_entity() {
    let mut pair = Pair::new();
    // The guest stops just short of the plate, and the host predicts that they walk on.
    walk_east(&mut pair.apps[1], 1.0);
    while game(&mut pair.apps[1]).world().unwrap().actor(tickwire_sim::PlayerId(1)).unwrap().position.x.to_f64() < 1.4 {
        pair.run(1);
    }
    walk_east(&mut pair.apps[1], 0.0);
    let mut most_ghosts = 0;
    for _ in 0..90 {
        pair.run(1);
        most_ghosts = most_ghosts.max(count(&mut pair.apps[0], "enemy"));
    }
    let host = &mut pair.apps[0];
    assert_eq!((most_ghosts, count(host, "enemy")), (1, 0));
    assert_eq!(
        (heard(host, "spawned", EventStatus::Cancelled), heard(host, "spawned", EventStatus::Confirmed)),
        (1, 0)
    );
    assert_mirrored(host);
}

#[test]
fn removing_the_match_takes_its_entities_away() {
    let [mut host, _] = Pair::new().apps;
    assert_eq!(count(&mut host, "player"), 2);
    host.world_mut().remove_resource::<Match>();
    host.update();
    assert_eq!(host.world_mut().query::<&Transform>().iter(host.world()).count(), 0);
}

#[test]
fn a_match_that_cannot_go_on_fails_once_and_goes() {
    let mut pair = Pair::new();
    game(&mut pair.apps[0]).kick(1).unwrap();
    pair.run(120);
    let guest = &mut pair.apps[1];
    assert_eq!((guest.world().resource::<Heard>().failures.len(), count(guest, "player")), (1, 0));
}

#[test]
fn a_second_match_can_have_the_first_one_s_port() {
    let mut app = app();
    let mut udp = "127.0.0.1:0".to_owned();
    for player in [3, 4] {
        let level = crypt(&mut app);
        app.insert_resource(Start::host(level, Options { udp, ..playing(&[player]) }));
        app.update();
        udp = game(&mut app).udp_address().unwrap();
        assert!(game(&mut app).inventory(player).is_ok());
    }
}
