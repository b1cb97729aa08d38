//! The levels that a peer holds, and fetching one that it lacks. A level is asked for by its hash and checked against it.
//!
//! Every level here was compiled by the driver's own rules, since a world runs the rules that its level was compiled by.

use std::sync::Arc;

use tickwire_sim::internal::rules_of;
use tickwire_sim::{Content, Digest, Rules};

use super::{Core, Role};
use crate::roster::Vote;
use crate::wire::{Message, PeerId};
use crate::{Departure, DriverError};

/// How many fetched levels are kept until an epoch takes them up.
const MAX_CACHED_LEVELS: usize = 4;

/// A level that the game gave, as a peer that was sent its bytes would have it.
pub(super) fn under_own_rules(rules: &Rules, level: Arc<Content>) -> Result<Arc<Content>, DriverError> {
    let other = |cause: &dyn ToString| DriverError::OtherRules(cause.to_string());
    let theirs = rules_of(&level);
    // Clones of one `Rules` share their versions. Two that were built apart can have equal ones and other systems.
    if std::ptr::eq(rules.versions(), theirs.versions()) {
        return Ok(level);
    }
    rules.versions().accept_peer(theirs.versions()).map_err(|cause| other(&cause))?;
    rules.load(level.as_bytes()).map_err(|cause| other(&cause))
}

impl Core {
    pub(super) fn find_level(&self, hash: Digest) -> Option<Arc<Content>> {
        let logs = self.role.replica().into_iter().flat_map(|replica| replica.history.epochs().rev());
        let pending = self.pending.level.iter().map(|change| &change.level);
        let mut held = logs.map(|log| &log.level).chain(pending).chain(&self.settings.level).chain(&self.level_cache);
        held.find(|level| level.hash() == hash).cloned()
    }

    pub(super) fn holds_level(&self, vote: &Vote) -> bool {
        vote.level.is_none_or(|hash| self.find_level(hash).is_some())
    }

    pub(super) fn cache_level(&mut self, level: Arc<Content>) {
        self.level_cache.retain(|cached| cached.hash() != level.hash());
        self.level_cache.truncate(MAX_CACHED_LEVELS - 1);
        self.level_cache.push_front(level);
    }

    pub(super) fn request_level(&mut self, peer: PeerId, hash: Digest) {
        if let Some(link) = self.connections.links.get_mut(&peer)
            && link.remote.requested_level.is_none()
        {
            link.remote.requested_level = Some(hash);
            link.reliable.send(&Message::LevelRequest(hash));
        }
    }

    /// Asks one member for a level that it has voted for and we lack.
    pub(super) fn fetch_voted_level(&mut self) {
        let Role::Member { epoch, replica } = &self.role else { return };
        let mut missing = None;
        for peer in epoch.remaining_peers() {
            let Some(link) = self.connections.links.get(&peer) else { continue };
            if link.remote.requested_level.is_some() {
                return;
            }
            if let Some(vote) = link.remote.vote_in(replica.roster().epoch)
                && !self.holds_level(vote)
            {
                missing = missing.max(vote.level.map(|hash| (hash, peer)));
            }
        }
        if let Some((hash, peer)) = missing {
            self.request_level(peer, hash);
        }
    }

    pub(super) fn handle_level_request(&mut self, from: PeerId, hash: Digest) {
        match self.find_level(hash) {
            Some(level) => self.connections.send_reliable(from, &Message::Level(level.as_bytes().to_vec())),
            None => self.drop_peer(from, Departure::Lost),
        }
    }

    pub(super) fn handle_level(&mut self, from: PeerId, bytes: &[u8]) -> Result<(), DriverError> {
        let link = self.connections.links.get_mut(&from);
        let Some(wanted) = link.and_then(|link| link.remote.requested_level.take()) else {
            self.connections.stats.dropped.malformed += 1;
            return Ok(());
        };
        let level = self.rules.load(bytes).map_err(|cause| DriverError::BadTransfer(cause.to_string()))?;
        if level.hash() != wanted {
            let got = level.hash();
            return Err(DriverError::BadTransfer(format!(
                "the level's hash is {got:.16} here, and the match's is {wanted:.16}"
            )));
        }
        self.cache_level(level);
        Ok(())
    }
}
