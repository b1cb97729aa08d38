//! Compares the hash of every complete tick of an epoch with every other member's.
//!
//! Each datagram carries the hashes that its receiver has not acknowledged, so none is lost. A predicted tick is
//! never compared, so a misprediction raises no alarm.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use tickwire_sim::{Digest, Tick};

use crate::wire::PeerId;

/// The most hashes in one datagram.
const HASHES_PER_PACKET: usize = 32;

/// The first eight bytes of a tick's hash.
pub(crate) fn short_hash(hash: Digest) -> u64 {
    u64::from_le_bytes(hash.0.as_chunks::<8>().0[0])
}

/// Counts here are of ticks since the epoch's start.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct HashBatch {
    /// How many of the receiver's hashes the sender has.
    ack: u32,
    /// How many come before `hashes`.
    offset: u32,
    hashes: Vec<u64>,
}

#[derive(Default)]
struct RemoteHashes {
    /// How many of our hashes it has.
    acked: usize,
    /// Its hashes for the ticks after the agreed ones.
    theirs: VecDeque<u64>,
}

pub(crate) struct HashExchange {
    start: Tick,
    /// How many ticks have the same hash on all peers.
    agreed: usize,
    /// Our hashes after the first `base`, kept until they are agreed and every peer has them.
    own: VecDeque<u64>,
    base: usize,
    peers: BTreeMap<PeerId, RemoteHashes>,
}

/// The first tick that differs, with our hash and each other peer's.
pub(crate) struct Mismatch {
    pub(crate) tick: Tick,
    pub(crate) ours: u64,
    pub(crate) theirs: Vec<(PeerId, u64)>,
}

impl HashExchange {
    pub(crate) fn new(start: Tick, peers: impl Iterator<Item = PeerId>) -> Self {
        let mut exchange = Self { start, agreed: 0, own: VecDeque::new(), base: 0, peers: BTreeMap::new() };
        exchange.peers.extend(peers.map(|id| (id, RemoteHashes::default())));
        exchange
    }

    pub(crate) fn agreed_tick(&self) -> Tick {
        self.start + self.agreed as Tick
    }

    /// The last tick that every peer has completed, alike or not.
    pub(crate) fn common_tick(&self) -> Tick {
        let own = self.base + self.own.len() - self.agreed;
        self.agreed_tick() + self.peers.values().map(|peer| peer.theirs.len()).fold(own, usize::min) as Tick
    }

    pub(crate) fn push(&mut self, hash: Digest) {
        self.own.push_back(short_hash(hash));
    }

    /// Goes on without a peer's hashes.
    pub(crate) fn forget(&mut self, peer: PeerId) {
        self.peers.remove(&peer);
    }

    pub(crate) fn batch_for(&self, peer: PeerId) -> HashBatch {
        self.peers.get(&peer).map_or_else(HashBatch::default, |RemoteHashes { acked, theirs }| HashBatch {
            ack: (self.agreed + theirs.len()) as u32,
            offset: *acked as u32,
            hashes: self.own.iter().skip(acked - self.base).take(HASHES_PER_PACKET).copied().collect(),
        })
    }

    pub(crate) fn receive(&mut self, peer: PeerId, batch: &HashBatch) {
        let Some(RemoteHashes { acked, theirs }) = self.peers.get_mut(&peer) else { return };
        *acked = (batch.ack as usize).clamp(*acked, self.base + self.own.len());
        if let Some(known) = (self.agreed + theirs.len()).checked_sub(batch.offset as usize) {
            let room = (2 * crate::UNAGREED_TICKS as usize).saturating_sub(theirs.len());
            theirs.extend(batch.hashes.iter().skip(known).take(room));
        }
    }

    /// Agrees as many ticks as it can, and gives the one that stops it if that is a mismatch.
    pub(crate) fn compare(&mut self) -> Option<Mismatch> {
        while let Some(ours) = self.own.get(self.agreed - self.base)
            && self.peers.values().all(|peer| peer.theirs.front() == Some(ours))
        {
            for peer in self.peers.values_mut() {
                peer.theirs.pop_front();
            }
            self.agreed += 1;
        }
        let droppable = self.peers.values().map(|peer| peer.acked).fold(self.agreed, usize::min);
        self.own.drain(..droppable - self.base);
        self.base = droppable;
        let ours = *self.own.get(self.agreed - self.base)?;
        let theirs = self.peers.iter().map(|(&id, peer)| Some((id, *peer.theirs.front()?))).collect::<Option<_>>()?;
        Some(Mismatch { tick: self.agreed_tick() + 1, ours, theirs })
    }
}
