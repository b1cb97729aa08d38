//! The levels that a peer holds, and fetching one that it lacks. A level is asked for by its hash and checked against it.

use std::sync::Arc;

use tickwire_sim::{Content, Digest};

use super::{Driver, Role};
use crate::roster::Vote;
use crate::wire::{Message, PeerId};
use crate::{DriverError, Transport};

/// How many fetched levels are kept until an epoch takes them up.
const KEPT: usize = 4;

impl<T: Transport> Driver<T> {
    pub(super) fn level(&self, hash: Digest) -> Option<Arc<Content>> {
        let played = self.replica.iter().flat_map(|replica| replica.history.eras().rev()).map(|era| &era.level);
        let given = self.wishes.level.iter().map(|wish| &wish.0).chain(&self.settings.level).chain(&self.levels);
        played.chain(given).find(|level| level.hash() == hash).cloned()
    }

    pub(super) fn holds_level(&self, vote: &Vote) -> bool {
        vote.level.is_none_or(|hash| self.level(hash).is_some())
    }

    pub(super) fn keep_level(&mut self, level: Arc<Content>) {
        self.levels.retain(|kept| kept.hash() != level.hash());
        self.levels.truncate(KEPT - 1);
        self.levels.push_front(level);
    }

    pub(super) fn ask_for_level(&mut self, peer: PeerId, hash: Digest) {
        if let Some(link) = self.post.links.get_mut(&peer).filter(|link| link.notes.asked_for.is_none()) {
            link.notes.asked_for = Some(hash);
            link.side.send(&Message::WantLevel(hash));
        }
    }

    /// Asks one member for a level that it has voted for and we lack.
    pub(super) fn fetch_voted_level(&mut self) {
        let (Role::Member(epoch), Some(replica)) = (&self.role, &self.replica) else { return };
        let notes =
            || epoch.companions().into_iter().filter_map(|peer| Some((peer, &self.post.links.get(&peer)?.notes)));
        let lacked = notes().filter_map(|(peer, notes)| {
            let vote =
                notes.vote.as_ref().filter(|(of, vote)| *of == replica.roster().epoch && !self.holds_level(vote));
            Some((vote?.1.level?, peer))
        });
        if let Some((hash, peer)) = lacked.max().filter(|_| notes().all(|(_, notes)| notes.asked_for.is_none())) {
            self.ask_for_level(peer, hash);
        }
    }

    pub(super) fn send_level(&mut self, to: PeerId, hash: Digest) {
        match self.level(hash) {
            Some(level) => self.post.tell(to, &Message::Level(level.as_bytes().to_vec())),
            None => self.part_with(to, crate::Departure::Lost),
        }
    }

    pub(super) fn take_level(&mut self, from: PeerId, bytes: &[u8]) -> Result<(), DriverError> {
        let Some(wanted) = self.post.links.get_mut(&from).and_then(|link| link.notes.asked_for.take()) else {
            self.post.stats.dropped.malformed += 1;
            return Ok(());
        };
        let level = self.rules.load(bytes).map_err(|cause| DriverError::BadTransfer(cause.to_string()))?;
        if level.hash() != wanted {
            let got = level.hash();
            return Err(DriverError::BadTransfer(format!(
                "the level's hash is {got:.16} here, and the match's is {wanted:.16}"
            )));
        }
        self.keep_level(level);
        Ok(())
    }
}
