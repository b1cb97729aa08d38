//! What must hold of every peer that has finished a match.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_net::*;
use tickwire_replay::{Frame, Playback};
use tickwire_sim::*;

use super::{Match, Peer};

/// A plain run of a peer's replays.
#[derive(Default)]
pub struct PlainRun {
    /// Those of its last replay.
    pub frames: Vec<Frame>,
    pub events: Vec<Event>,
    /// Each command, with who gave it and its tick.
    pub commands: Vec<(PlayerId, Command, Tick)>,
}

impl PlainRun {
    /// Gives the hash that the replay ends on.
    fn add(&mut self, rules: &Rules, replay: &[u8]) -> Digest {
        let mut playback = Playback::open(rules, replay).unwrap();
        self.frames.clear();
        while let Some(frame) = playback.step().unwrap() {
            for (input, seat) in frame.inputs.iter().zip(0..) {
                let given = playback.world().player_in(seat).zip(input.command().and_then(Result::ok));
                self.commands.extend(given.map(|(player, command)| (player, command, frame.tick)));
            }
            self.events.extend_from_slice(playback.world().events());
            self.frames.push(frame);
        }
        assert!(playback.is_complete());
        playback.world().hash()
    }
}

impl Peer {
    /// The last tick before it last got its seats, or the end of time if it is still without.
    pub(super) fn back_after(&self) -> Tick {
        let own = self.notices.iter().rev().find_map(|notice| match notice {
            Notice::PeerJoined { players, tick, .. } | Notice::PeerReturned { players, tick, .. } => {
                (*players == self.players).then_some(*tick)
            }
            Notice::PeerIdle { players, .. } => (*players == self.players).then_some(Tick::MAX / 2),
            _ => None,
        });
        own.unwrap_or(0)
    }

    /// A game that keeps its list of players by the notices has the lobby's.
    pub(super) fn check_against_lobby(&mut self, notices: &[Notice]) {
        let Some(Lobby { players, idle, .. }) = self.driver.lobby() else { return };
        let actual: BTreeMap<_, _> = players.iter().chain(&idle).map(|it| (*it, idle.contains(it))).collect();
        let Some(told) = &mut self.told else { return self.told = Some(actual) };
        for notice in notices {
            let (players, before, after) = match notice {
                Notice::PeerJoined { players, .. } => (players, None, false),
                Notice::PeerIdle { players, .. } => (players, Some(false), true),
                Notice::PeerReturned { players, .. } => (players, Some(true), false),
                Notice::PeerLeft { players, .. } => {
                    assert!(players.iter().all(|player| told.remove(player).is_some()), "{notice:?}");
                    continue;
                }
                _ => continue,
            };
            assert!(players.iter().all(|&player| told.insert(player, after) == before), "{notice:?}");
        }
        assert!(*told == actual || matches!(self.driver.stage(), Stage::Joining | Stage::Left), "{told:?} {actual:?}");
    }

    /// Checks that each prediction was settled once. Gives the confirmed events, and how many commands were dropped.
    fn check_notices(&self) -> (Vec<Event>, usize) {
        let mut open = BTreeSet::new();
        let mut settled = BTreeSet::new();
        let mut confirmed = Vec::new();
        let mut dropped = 0;
        // A peer that looks for the match again cancels what it had predicted, and that may then happen after all.
        let was_cut_off = self.count(|it| matches!(it, Notice::PeerIdle { .. } | Notice::Merging { .. })) > 0;
        for notice in &self.notices {
            match notice {
                Notice::Predicted { id, .. } => assert!(open.insert(*id) && !settled.contains(id)),
                Notice::Cancelled { id, .. } => assert!(open.remove(id) && (was_cut_off || settled.insert(*id))),
                Notice::Confirmed { id, event, was_predicted, .. } => {
                    assert!(open.remove(id) == *was_predicted && settled.insert(*id));
                    confirmed.push(event.clone());
                }
                Notice::LevelChanged { commands_dropped, .. } | Notice::Arrived { commands_dropped, .. } => {
                    dropped += commands_dropped;
                    settled.clear();
                }
                Notice::Desync(_) | Notice::Report(_) | Notice::AuditFailed(_) => panic!("{notice:?}"),
                _ => {}
            }
        }
        assert!(open.is_empty());
        assert_eq!(self.count(|it| matches!(it, Notice::RecordingStopped(_))), self.earlier_replays.len());
        (confirmed, dropped)
    }
}

impl Match {
    /// Checks that a finished peer's hash is that of a plain run of its own replays.
    pub fn check_replay(&mut self, number: usize) -> PlainRun {
        self.peers[number].driver.finish_recording().unwrap();
        let peer = &self.peers[number];
        let mut plain = PlainRun::default();
        for replay in &peer.earlier_replays {
            plain.add(&self.rules, &replay.bytes());
        }
        let hash = plain.add(&self.rules, &peer.replay.bytes());
        let end = (peer.driver.agreed_tick(), peer.world().hash());
        assert_eq!(end, (self.last_tick, hash), "peer {number}{}", self.membership_log());
        plain
    }

    /// Checks its replays, the confirmed events, that each prediction was settled once, and that each of its commands ran
    /// once and in order.
    pub fn check(&mut self, number: usize) -> PlainRun {
        let plain = self.check_replay(number);
        let peer = &self.peers[number];
        assert_eq!(peer.driver.desync(), None);
        let (confirmed, dropped) = peer.check_notices();
        assert!(confirmed == plain.events, "peer {number}'s events");
        let is_own =
            |ran: &&(PlayerId, Command, Tick)| peer.players.contains(&ran.0) && Some(ran.2) > peer.joined_after;
        for player in peer.players.iter().filter(|_| dropped == 0) {
            let given: Vec<_> = peer.given.iter().filter(|given| given.0 == *player).map(|given| given.1).collect();
            let ran: Vec<_> =
                plain.commands.iter().filter(is_own).filter(|it| it.0 == *player).map(|it| it.1).collect();
            assert!(given.starts_with(&ran), "peer {number}'s commands: {given:?} {ran:?}{}", self.membership_log());
        }
        let accounted = plain.commands.iter().filter(is_own).count() + dropped;
        // One that was cut off near the end may have had no tick left to run them on.
        let came_back_late = peer.notices.iter().any(|notice| match notice {
            Notice::PeerIdle { players, .. } => *players == peer.players && peer.back_after() + 60 > self.last_tick,
            _ => false,
        });
        let is_right = accounted == peer.given.len() || came_back_late && accounted < peer.given.len();
        assert!(is_right, "peer {number} gave {} and not {accounted}{}", peer.given.len(), self.membership_log());
        plain
    }

    /// What each peer was told, besides events.
    pub fn membership_log(&self) -> String {
        let told = |(peer, number): (&Peer, usize)| {
            let is_event = |it: &Notice| {
                matches!(it, Notice::Predicted { .. } | Notice::Confirmed { .. } | Notice::Cancelled { .. })
            };
            let news: Vec<_> = peer.notices.iter().filter(|notice| !is_event(notice)).collect();
            format!("\n{number}, {:?}, polled {}, {:?}: {news:?}", peer.players, peer.is_polled, peer.error)
        };
        self.peers.iter().zip(0..).map(told).collect()
    }

    /// Finishes the match, checks every peer that is still in it, and that all recorded the same. Gives the longest run.
    #[track_caller]
    pub fn finish_and_check(&mut self, think: &mut impl FnMut(u8, &World) -> Input) -> PlainRun {
        self.finish(think);
        let hashes: BTreeSet<_> = self.live().map(|peer| peer.world().hash()).collect();
        assert_eq!(hashes.len(), 1, "{}", self.membership_log());
        let live = (0..self.peers.len())
            .filter(|&at| self.peers[at].is_polled && self.peers[at].driver.stage() != Stage::Left);
        let mut runs: Vec<PlainRun> = live.collect::<Vec<_>>().into_iter().map(|at| self.check(at)).collect();
        runs.sort_by_key(|run| run.frames.len());
        let longest = runs.pop().unwrap();
        assert!(
            runs.iter().all(|run| longest.frames.ends_with(&run.frames)),
            "the peers recorded other frames: {}",
            self.membership_log()
        );
        longest
    }
}
