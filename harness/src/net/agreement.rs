//! Compares every confirmed tick's hash with every peer's.
//!
//! Each datagram carries the hashes that its receiver has not acknowledged, so none is lost. A predicted tick is
//! never compared, so a misprediction raises no alarm.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use tickwire_replay::Frame;
use tickwire_sim::{Digest, Tick};

/// The most hashes in one datagram.
const BATCH: usize = 48;

/// The first eight bytes of a tick's hash.
pub(super) fn short(hash: Digest) -> u64 {
    u64::from_le_bytes(hash.0.as_chunks::<8>().0[0])
}

#[derive(Serialize, Deserialize)]
pub(super) struct Hashes {
    /// The last tick whose hash the sender has from the receiver.
    received: Tick,
    /// The tick before the first of `hashes`.
    after: Tick,
    hashes: Vec<u64>,
}

struct Peer {
    /// The last of our ticks that it has the hash of.
    has: Tick,
    /// Its hashes for the ticks after `agreed`.
    theirs: VecDeque<u64>,
}

pub(super) struct Agreement {
    /// Every tick up to this one has the same hash on all peers.
    pub(super) agreed: Tick,
    /// Our confirmed ticks after `base`, kept until they are agreed and every peer has their hashes.
    own: VecDeque<(Frame, u64)>,
    base: Tick,
    peers: Vec<Peer>,
}

/// The first tick that differs: our frame and hash, and each peer's hash.
pub(super) struct Dispute<'a> {
    pub(super) frame: &'a Frame,
    pub(super) ours: u64,
    pub(super) theirs: Vec<u64>,
}

impl Agreement {
    pub(super) fn new(start: Tick, peers: usize) -> Self {
        let peers = (0..peers).map(|_| Peer { has: start, theirs: VecDeque::new() }).collect();
        Self { agreed: start, own: VecDeque::new(), base: start, peers }
    }

    pub(super) fn confirm(&mut self, frame: Frame, hash: Digest) {
        self.own.push_back((frame, short(hash)));
    }

    pub(super) fn outgoing(&self, peer: usize) -> Hashes {
        let Peer { has, theirs } = &self.peers[peer];
        let hashes = self.own.iter().skip((has - self.base) as usize).take(BATCH).map(|own| own.1).collect();
        Hashes { received: self.agreed + theirs.len() as Tick, after: *has, hashes }
    }

    pub(super) fn incoming(&mut self, peer: usize, message: &Hashes) {
        let Peer { has, theirs } = &mut self.peers[peer];
        *has = message.received.clamp(*has, self.base + self.own.len() as Tick);
        if let Some(known) = (self.agreed + theirs.len() as Tick).checked_sub(message.after) {
            let room = (2 * super::UNAGREED_TICKS as usize).saturating_sub(theirs.len());
            theirs.extend(message.hashes.iter().skip(usize::try_from(known).unwrap_or(usize::MAX)).take(room));
        }
    }

    /// Agrees as many ticks as it can, and gives the one that stops it if that is a mismatch.
    pub(super) fn compare(&mut self) -> Option<Dispute<'_>> {
        while let Some(&(_, ours)) = self.own.get((self.agreed - self.base) as usize)
            && self.peers.iter().all(|peer| peer.theirs.front() == Some(&ours))
        {
            for peer in &mut self.peers {
                peer.theirs.pop_front();
            }
            self.agreed += 1;
        }
        let needless = self.peers.iter().map(|peer| peer.has).fold(self.agreed, Tick::min);
        self.own.drain(..(needless - self.base) as usize);
        self.base = needless;
        let (frame, ours) = self.own.get((self.agreed - self.base) as usize)?;
        let theirs = self.peers.iter().map(|peer| peer.theirs.front().copied()).collect::<Option<_>>()?;
        Some(Dispute { frame, ours: *ours, theirs })
    }
}
