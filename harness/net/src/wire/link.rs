//! One peer's end of its link to another: sequence numbers, the round trip, and what the other has said.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Digest, PlayerId};

use super::reliable::ReliableChannel;
use super::{EpochVote, Position, Status, TickTestimony, encode};
use crate::roster::Vote;

/// A packet stays under this, unless its status alone is larger.
const PACKET_BYTES: usize = 1160;

/// The body of a datagram on a link.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Packet {
    /// The sender's clock, which wraps round.
    timestamp_ms: u16,
    /// The receiver's last timestamp, plus how long the sender has held it.
    echo_ms: Option<u16>,
    pub(super) status: Option<Status>,
    /// The reliable channel's own packets.
    pub(super) reliable: Vec<Vec<u8>>,
}

/// What a peer asked for when it joined through us.
pub(crate) struct ReceivedJoin {
    /// None for a spectator, or once it has been rejected.
    pub(crate) players: Vec<PlayerId>,
    pub(crate) received_at: Duration,
}

/// What the driver remembers of a peer.
#[derive(Default)]
pub(crate) struct RemoteState {
    /// How far it says that it has the match.
    pub(crate) position: Option<Position>,
    /// How far we have sent it the match.
    pub(crate) streamed_to: Option<Position>,
    /// Its latest vote, and ours as it was last sent.
    pub(crate) vote: Option<EpochVote>,
    pub(crate) vote_sent: Option<EpochVote>,
    /// It is kept until the peer is a member.
    pub(crate) join: Option<ReceivedJoin>,
    /// Since when its position has been in no epoch that we know.
    pub(crate) diverged_since: Option<Duration>,
    /// The level that we have asked it for and not yet had.
    pub(crate) requested_level: Option<Digest>,
    pub(crate) testimony: Option<Box<TickTestimony>>,
}

impl RemoteState {
    /// Whether we are its upstream.
    pub(crate) fn is_follower(&self) -> bool {
        self.join.is_some()
    }

    pub(crate) fn vote_in(&self, epoch: u64) -> Option<&Vote> {
        self.vote.as_ref().filter(|latest| latest.epoch == epoch).map(|latest| &latest.vote)
    }
}

#[derive(Clone, Copy)]
struct ReceivedTimestamp {
    timestamp_ms: u16,
    received_at: Duration,
}

pub(crate) struct Link<A> {
    /// Where it was last heard from, or else where we were told that it is.
    pub(crate) address: Option<A>,
    pub(crate) reliable: ReliableChannel,
    pub(crate) remote: RemoteState,
    pub(crate) last_heard: Duration,
    pub(crate) round_trip: Duration,
    pub(crate) bytes_sent: u64,
    pub(crate) bytes_received: u64,
    sequence_sent: u32,
    last_sent: Duration,
    highest_received: u32,
    /// A bit for the highest sequence number received, and for each of those just below.
    replay_window: u128,
    to_echo: Option<ReceivedTimestamp>,
}

fn millis(time: Duration) -> u16 {
    time.as_millis() as u16
}

impl<A> Link<A> {
    pub(super) fn new(address: Option<A>, now: Duration) -> Self {
        Self {
            address,
            reliable: ReliableChannel::new(),
            remote: RemoteState::default(),
            last_heard: now,
            round_trip: Duration::ZERO,
            bytes_sent: 0,
            bytes_received: 0,
            sequence_sent: 0,
            last_sent: now,
            highest_received: 0,
            replay_window: 1,
            to_echo: None,
        }
    }

    pub(super) fn next_sequence(&mut self) -> u32 {
        self.sequence_sent = self.sequence_sent.wrapping_add(1);
        self.sequence_sent
    }

    pub(super) fn is_fresh(&self, sequence: u32) -> bool {
        sequence > self.highest_received
            || self.replay_window.checked_shr(self.highest_received - sequence).is_some_and(|seen| seen & 1 == 0)
    }

    /// Notes a fresh packet, and says whether it is the newest so far.
    pub(super) fn mark_received(&mut self, sequence: u32, packet: &Packet, from: A, now: Duration) -> bool {
        self.last_heard = now;
        if let Some(behind) = self.highest_received.checked_sub(sequence) {
            self.replay_window |= 1 << behind;
            return false;
        }
        self.replay_window = self.replay_window.checked_shl(sequence - self.highest_received).unwrap_or(0) | 1;
        self.highest_received = sequence;
        self.address = Some(from);
        self.to_echo = Some(ReceivedTimestamp { timestamp_ms: packet.timestamp_ms, received_at: now });
        // Rounding can make a trip seem to take just less than no time.
        if let Some(trip) = packet.echo_ms.map(|echo| (millis(now).wrapping_sub(echo) as i16).max(0)) {
            let trip = Duration::from_millis(trip.unsigned_abs().into());
            self.round_trip = if self.round_trip.is_zero() { trip } else { (self.round_trip * 7 + trip) / 8 };
        }
        true
    }

    /// The packets to send now: the status with as much of the reliable channel as fits, then the rest of that.
    pub(super) fn encode_packets(&mut self, status: Status, now: Duration) -> Vec<Vec<u8>> {
        let echo_ms = self.to_echo.map(|theirs| theirs.timestamp_ms.wrapping_add(millis(now - theirs.received_at)));
        let empty =
            |status: Option<Status>| Packet { timestamp_ms: millis(now), echo_ms, status, reliable: Vec::new() };
        let mut encoded = Vec::new();
        let mut packet = empty(Some(status));
        let reliable = self.reliable.poll_transmit(now - std::mem::replace(&mut self.last_sent, now));
        let mut size = if reliable.is_empty() { 0 } else { encode(&packet).len() };
        for bytes in reliable {
            size += bytes.len() + 2;
            if size > PACKET_BYTES {
                encoded.push(encode(&std::mem::replace(&mut packet, empty(None))));
                size = bytes.len() + 10;
            }
            packet.reliable.push(bytes);
        }
        encoded.push(encode(&packet));
        encoded
    }
}
