//! Datagrams that have the right key and the wrong contents. Only code in here can make them.

use std::time::Duration;

use tickwire_sim::internal::compact::put_varint;
use tickwire_sim::{Dice, Level, PlayerId, Rules, World};

use super::{Core, Role, Stage};
use crate::roster::Vote;
use crate::wire::{EpochVote, InputBatch, Status, encode};
use crate::{Departure, Settings};

/// Two players and a spectator.
struct ThreePeers {
    now: Duration,
    peers: [Core; 3],
}

impl ThreePeers {
    fn playing() -> Self {
        let rules = Rules::standard();
        let now = Duration::ZERO;
        let world = World::with_seats(rules.compile(&Level::new("empty")).unwrap(), 0, 2);
        let mut host = Core::host(world, &Settings::playing([PlayerId(0)]), now, 10).unwrap();
        host.stop_at(600);
        let join = |nonce, settings| Core::join(&rules, &[0], &settings, now, nonce).unwrap();
        let mut game =
            Self { peers: [host, join(11, Settings::playing([PlayerId(1)])), join(12, Settings::watching())], now };
        game.run(60);
        game
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.now += Duration::from_micros(16_667);
            for from in 0..3 {
                let _ = self.peers[from].advance(self.now);
                while let Some(transmit) = self.peers[from].poll_transmit() {
                    self.peers[usize::from(transmit.to[0])].handle_datagram(&[from as u8], &transmit.datagram);
                }
            }
        }
    }

    fn forge(&mut self, from: usize, inputs: InputBatch) {
        let host = self.peers[0].connections.me;
        let position = self.peers[from].role.replica().map(|own| own.history.position());
        self.peers[from].connections.send_status(host, Status { position, inputs: Some(inputs), ..Status::default() });
    }
}

#[test]
fn the_packets_that_panic_ggrs_are_dropped_and_counted_and_the_match_goes_on() {
    let mut game = ThreePeers::playing();
    let mut huge_run = Vec::new();
    put_varint(&mut huge_run, 1 << 60);
    let turns = |turns: Vec<u8>, offset: u32| InputBatch { turns, offset, ..InputBatch::default() };
    let forgeries = [
        (1, turns(vec![0x80], 0)),
        (1, turns(huge_run.clone(), 0)),
        (1, turns(vec![0; 200], 0)),
        (1, turns(vec![0], 1000)),
        (2, turns(vec![0], 0)),
        (1, InputBatch { ack: 1000, ..InputBatch::default() }),
    ];
    for ((from, inputs), count) in forgeries.into_iter().zip(1..) {
        game.forge(from, inputs);
        game.run(3);
        assert_eq!(game.peers[0].stats().dropped.malformed, count);
    }
    // A packet with no status that claims 2^60 reliable ones.
    let host = game.peers[0].connections.me;
    game.peers[1].connections.send_packet(host, &[0], &[&[0; 6][..], &encode(&(1_u64 << 60))].concat());
    game.run(600);
    assert_eq!(game.peers[0].stats().dropped.malformed, 7);
    assert!(
        game.peers.iter().all(|peer| peer.stage() == Stage::Finished && peer.world().unwrap().seats().count() == 2)
    );
    assert!(game.peers.iter().all(|peer| peer.world().map(World::hash) == game.peers[0].world().map(World::hash)));
}

#[test]
fn no_packet_from_a_spectator_disturbs_the_players() {
    let mut game = ThreePeers::playing();
    let mut dice = Dice::new(0, "forger", "packets", 0);
    let host = game.peers[0].connections.me;
    for _ in 0..400 {
        for _ in 0..20 {
            let packet: Vec<u8> =
                (0..dice.below(24)).map(|_| [0, 0, 1, 4, dice.below(256) as u8][dice.below(5) as usize]).collect();
            game.peers[2].connections.send_packet(
                host,
                &[0],
                &[&[0, 0, 0, 0, 0, 0, 1, packet.len() as u8], &packet[..]].concat(),
            );
        }
        game.run(1);
    }
    game.run(300);
    assert!(game.peers[0].stats().dropped.malformed > 0);
    assert!(game.peers[..2].iter().all(|peer| peer.agreed_tick() == 600 && peer.world().unwrap().seats().count() == 2));
}

#[test]
fn word_that_a_vote_was_carried_counts_only_from_a_member_and_for_a_vote_that_we_could_have_cast() {
    let is_taken = |from: usize, has_voted: bool, change: &dyn Fn(&mut EpochVote, &Core)| {
        let mut game = ThreePeers::playing();
        let from = game.peers[from].connections.me;
        let host = &mut game.peers[0];
        let Role::Member { epoch, replica } = &mut host.role else { panic!("the host plays") };
        let vote = Vote { tick: replica.timeline.complete, is_locked: Some(true), ..Vote::default() };
        epoch.vote = has_voted.then(|| vote.clone());
        let mut ended = EpochVote { epoch: replica.roster().epoch, vote };
        change(&mut ended, host);
        host.handle_epoch_ended(from, ended).unwrap();
        host.roster().unwrap().is_locked
    };
    assert!(is_taken(1, true, &|_, _| {}));
    assert!(!is_taken(2, true, &|_, _| {}), "a spectator");
    assert!(!is_taken(1, false, &|_, _| {}), "no vote of ours");
    assert!(!is_taken(1, true, &|ended, _| ended.vote.tick += 1));
    assert!(!is_taken(1, true, &|ended, _| ended.epoch ^= 1));
    assert!(!is_taken(1, true, &|ended, host| ended.vote.remove(host.connections.me, Departure::Lost)));
    let unknown = Rules::standard().compile(&Level::new("unknown")).unwrap().hash();
    assert!(!is_taken(1, true, &|ended, _| ended.vote.level = Some(unknown)));
}
