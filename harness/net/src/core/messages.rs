//! A game's own messages, such as chat.
//!
//! A member sends its own to every other, and passes on those to and from its followers. Each new link starts from the
//! oldest that is kept, so an outage leaves no gap, and a message that is not the newest of its author's is a repeat.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Core, Role};
use crate::wire::{GameMessage, Message, PeerId};
use crate::{DriverError, Notice};

/// The longest message that a game can send.
pub const MAX_MESSAGE_BYTES: usize = 1024;
const KEPT_FOR: Duration = Duration::from_secs(30);
const MAX_KEPT: usize = 1024;
const MAX_AUTHORS: usize = 1024;

struct Entry {
    message: GameMessage,
    received_at: Duration,
    /// The peer that it came from, unless it is ours.
    source: Option<PeerId>,
    /// Whether the other members get it from us.
    is_for_members: bool,
}

pub(super) struct MessageLog {
    author: PeerId,
    written: u64,
    entries: VecDeque<Entry>,
    /// How many entries have been let go.
    expired: u64,
    /// The number of each author's newest message, with the latest author last.
    newest: VecDeque<(PeerId, u64)>,
}

impl MessageLog {
    pub(super) fn new(author: PeerId) -> Self {
        Self { author, written: 0, entries: VecDeque::new(), expired: 0, newest: VecDeque::new() }
    }

    fn add(&mut self, entry: Entry, notices: &mut Vec<Notice>) {
        let GameMessage { author, number, players, bytes } = &entry.message;
        if self.newest.iter().any(|(known, newest)| known == author && newest >= number) {
            // The others must get all that a follower sends, or its next message would overtake this one.
            if entry.is_for_members {
                self.entries.push_back(entry);
            }
            return;
        }
        self.newest.retain(|(known, _)| known != author);
        self.newest.drain(..self.newest.len().saturating_sub(MAX_AUTHORS));
        self.newest.push_back((*author, *number));
        notices.push(Notice::Message { players: players.clone(), bytes: bytes.clone() });
        self.entries.push_back(entry);
    }
}

impl Core {
    /// As [`Driver::send_message`](crate::Driver::send_message).
    pub fn send_message(&mut self, bytes: &[u8]) -> Result<(), DriverError> {
        DriverError::check_limit("a message's bytes", MAX_MESSAGE_BYTES, bytes.len())?;
        if matches!(self.role, Role::Left { .. }) {
            return Err(DriverError::NotPlaying);
        }
        let log = &mut self.messages;
        log.written += 1;
        let players = self.settings.players.clone();
        let message = GameMessage { author: log.author, number: log.written, players, bytes: bytes.to_vec() };
        let entry = Entry { message, received_at: self.connections.now, source: None, is_for_members: true };
        log.add(entry, &mut self.output.notices);
        Ok(())
    }

    pub(super) fn handle_game_message(&mut self, from: PeerId, message: GameMessage) {
        let join = self.connections.links.get(&from).and_then(|link| link.remote.join.as_ref());
        if message.bytes.len() > MAX_MESSAGE_BYTES || join.is_some_and(|join| !join.is_accepted) {
            self.connections.stats.dropped.malformed += 1;
            return;
        }
        let entry =
            Entry { message, received_at: self.connections.now, source: Some(from), is_for_members: join.is_some() };
        self.messages.add(entry, &mut self.output.notices);
    }

    pub(super) fn pass_messages_on(&mut self) {
        let log = &mut self.messages;
        let end = log.expired + log.entries.len() as u64;
        for (&peer, link) in self.connections.links.iter_mut().filter(|(_, link)| link.remote.messages_passed < end) {
            let is_follower = link.remote.join.as_ref().is_some_and(|join| join.is_accepted);
            let is_member = match &self.role {
                Role::Member { replica, .. } => replica.roster().member(peer).is_some(),
                Role::Follower { follower, .. } => follower.is_synced() && follower.upstream == Some(peer),
                Role::Left { .. } => false,
            };
            if !is_follower && !is_member {
                continue;
            }
            let passed = std::mem::replace(&mut link.remote.messages_passed, end);
            for entry in log.entries.iter().skip(passed.saturating_sub(log.expired) as usize) {
                if entry.source != Some(peer) && (is_follower || entry.is_for_members) {
                    link.reliable.send(&Message::Game(entry.message.clone()));
                }
            }
        }
        let old = log.entries.partition_point(|entry| self.connections.now - entry.received_at > KEPT_FOR);
        log.expired += log.entries.drain(..old.max(log.entries.len().saturating_sub(MAX_KEPT))).count() as u64;
    }
}
