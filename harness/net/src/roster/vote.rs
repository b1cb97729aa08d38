//! How an epoch should end.
//!
//! Any member that wants a change stops running ticks and votes. Each member merges the others' votes into its own, and
//! the epoch ends when all that remain vote the same. Votes only grow, and a member ignores the peers that its vote
//! removes. So members that keep each other all take the same next epoch, and those that do not are in separate parts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwire_sim::internal::compact;
use tickwire_sim::{Digest, PlayerId, Tick};

use crate::Departure;
use crate::wire::{Address, PeerId};

/// A peer that has caught up and wants to be a member.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Joiner {
    pub(crate) players: Vec<PlayerId>,
    /// Whether this run of the game has been in the match before.
    pub(crate) is_returning: bool,
    pub(crate) address: Option<Address>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Vote {
    /// The voter's complete tick. It is not merged: it grows as the voter is sent the ticks that it lacks.
    pub(crate) tick: Tick,
    /// A member that is lost becomes absent. Any other that is named here, an absent one too, leaves.
    pub(crate) removed: BTreeMap<PeerId, Departure>,
    pub(crate) joining: BTreeMap<PeerId, Joiner>,
    /// The next level. A member votes only for one that it holds.
    pub(crate) level: Option<Digest>,
    pub(crate) last_tick: Option<Tick>,
    /// To begin without the players who have not come.
    pub(crate) begin: bool,
    /// To stop being provisional.
    pub(crate) confirm: bool,
    pub(crate) is_paused: Option<bool>,
    pub(crate) is_locked: Option<bool>,
    pub(crate) max_players: Option<u8>,
}

impl Vote {
    pub(crate) fn remove(&mut self, id: PeerId, why: Departure) {
        let old = self.removed.entry(id).or_insert(why);
        *old = if why == Departure::Kicked || *old == Departure::Kicked { Departure::Kicked } else { why.min(*old) };
    }

    /// Whether a peer that it removes may be going on in a part of its own.
    pub(crate) fn loses_a_peer(&self) -> bool {
        self.removed.values().any(|&why| why == Departure::Lost)
    }

    pub(crate) fn merge(&mut self, other: &Self, holds_level: bool) {
        for (&id, &why) in other.removed.iter() {
            self.remove(id, why);
        }
        for (&id, joiner) in &other.joining {
            let own = self.joining.entry(id).or_insert_with(|| joiner.clone());
            *own = joiner.max(own).clone();
        }
        self.level = self.level.max(other.level.filter(|_| holds_level));
        self.last_tick = self.last_tick.into_iter().chain(other.last_tick).min();
        self.begin |= other.begin;
        self.confirm |= other.confirm;
        self.is_paused = self.is_paused.max(other.is_paused);
        self.is_locked = self.is_locked.max(other.is_locked);
        self.max_players = self.max_players.into_iter().chain(other.max_players).min();
    }

    /// The epoch that it begins when it ends `epoch`.
    pub(crate) fn next_epoch(&self, epoch: u64) -> u64 {
        let mut bytes = epoch.to_le_bytes().to_vec();
        compact::put(&mut bytes, self).expect("a vote holds no floats");
        u64::from_le_bytes(blake3::hash(&bytes).as_bytes().as_chunks::<8>().0[0])
    }
}
