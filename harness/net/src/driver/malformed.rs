//! Datagrams that have the right key and the wrong contents. Only code in here can make them.

use std::time::Duration;

use tickwire_sim::internal::compact::put_varint;
use tickwire_sim::{Dice, Level, PlayerId, Rules, World};

use super::{Driver, Stage};
use crate::wire::{Play, Status};
use crate::{Conditions, Endpoint, Network, Settings};

/// Two players and a spectator.
struct Trio {
    network: Network,
    peers: [Driver<Endpoint>; 3],
}

impl Trio {
    fn playing() -> Self {
        let (rules, network) = (Rules::standard(), Network::new(Conditions::new(0.0, 10), 1));
        let world = World::with_seats(rules.compile(&Level::new("empty")).unwrap(), 0, 2);
        let mut host = Driver::host(world, network.endpoint(0), &Settings::playing([PlayerId(0)])).unwrap();
        host.stop_at(600);
        let join = |at, settings| Driver::join(&rules, network.endpoint(at), 0, &settings).unwrap();
        let mut trio =
            Self { peers: [host, join(1, Settings::playing([PlayerId(1)])), join(2, Settings::watching())], network };
        trio.run(60);
        trio
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.network.pass(Duration::from_micros(16_667));
            self.peers.iter_mut().for_each(|peer| _ = peer.advance());
        }
    }

    fn forge(&mut self, from: usize, play: Play) {
        let (host, position) =
            (self.peers[0].post.me, self.peers[from].replica.as_ref().map(|own| own.history.position()));
        self.peers[from].post.pulse(host, Status { position, play: Some(play) });
    }
}

#[test]
fn the_packets_that_panic_ggrs_are_dropped_and_counted_and_the_match_goes_on() {
    let (mut trio, mut huge_run) = (Trio::playing(), Vec::new());
    put_varint(&mut huge_run, 1 << 60);
    let turns = |turns: Vec<u8>, after: u32| Play { turns, after, ..Play::default() };
    let forgeries = [
        (1, turns(vec![0x80], 0)),
        (1, turns(huge_run.clone(), 0)),
        (1, turns(vec![0; 200], 0)),
        (1, turns(vec![0], 1000)),
        (2, turns(vec![0], 0)),
        (1, Play { received: 1000, ..Play::default() }),
    ];
    for ((from, play), count) in forgeries.into_iter().zip(1..) {
        trio.forge(from, play);
        trio.run(3);
        assert_eq!(trio.peers[0].stats().dropped.malformed, count);
    }
    // A pulse with no status that claims 2^60 packets.
    let host = trio.peers[0].post.me;
    trio.peers[1].post.send_body(host, &[&[0; 4], &huge_run[..]].concat());
    trio.run(600);
    assert_eq!(trio.peers[0].stats().dropped.malformed, 7);
    assert!(
        trio.peers.iter().all(|peer| peer.stage() == Stage::Finished && peer.world().unwrap().seats().count() == 2)
    );
    assert!(trio.peers.iter().all(|peer| peer.world().map(World::hash) == trio.peers[0].world().map(World::hash)));
}

#[test]
fn no_pulse_from_a_spectator_disturbs_the_players() {
    let (mut trio, mut dice) = (Trio::playing(), Dice::new(0, "forger", "pulses", 0));
    let host = trio.peers[0].post.me;
    for _ in 0..400 {
        for _ in 0..20 {
            let packet: Vec<u8> =
                (0..dice.below(24)).map(|_| [0, 0, 1, 4, dice.below(256) as u8][dice.below(5) as usize]).collect();
            trio.peers[2].post.send_body(host, &[&[0, 0, 0, 0, 1, packet.len() as u8], &packet[..]].concat());
        }
        trio.run(1);
    }
    trio.run(300);
    assert!(trio.peers[0].stats().dropped.malformed > 0);
    assert!(trio.peers[..2].iter().all(|peer| peer.agreed_tick() == 600 && peer.world().unwrap().seats().count() == 2));
}
