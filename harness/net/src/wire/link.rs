//! One peer's end of its link to another: sequence numbers, the round trip, and what the other has said.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickwire_sim::Digest;

use super::envelope::{Header, OVERHEAD_BYTES};
use super::path::{Path, Report};
use super::pieces::Reassembly;
use super::reliable::ReliableChannel;
use super::{Address, EpochVote, PeerId, Position, Status, TickTestimony, encode};
use crate::roster::{Joiner, Vote};

/// The most that a length adds to each of the reliable channel's packets, and that a packet has besides those and a status.
const LENGTH_BYTES: usize = 3;
const EMPTY_PACKET_BYTES: usize = 20;

/// The body of a datagram on a link.
#[derive(Serialize, Deserialize)]
pub(super) struct Packet {
    /// The sender's clock, which wraps round.
    timestamp_ms: u16,
    /// The receiver's last timestamp, plus how long the sender has held it.
    echo_ms: Option<u16>,
    report: Report,
    pub(super) status: Option<Status>,
    /// The reliable channel's own packets.
    pub(super) reliable: Vec<Vec<u8>>,
}

/// What a peer asked for when it joined through us.
pub(crate) struct ReceivedJoin {
    /// None for a spectator, or once it has been rejected.
    pub(crate) joiner: Option<Joiner>,
    pub(crate) received_at: Duration,
    /// Whether it was sent the match's state.
    pub(crate) is_accepted: bool,
}

/// What the core remembers of a peer.
#[derive(Default)]
pub(crate) struct RemoteState {
    /// How far it says that it has the match.
    pub(crate) position: Option<Position>,
    pub(crate) suspects: Vec<PeerId>,
    pub(crate) is_done: bool,
    /// How far we have sent it the match.
    pub(crate) streamed_to: Option<Position>,
    /// How many of the game's messages we have considered for it.
    pub(crate) messages_passed: u64,
    /// Its latest vote, and ours as it was last sent.
    pub(crate) vote: Option<EpochVote>,
    pub(crate) vote_sent: Option<EpochVote>,
    /// It is kept until the peer is a member.
    pub(crate) join: Option<ReceivedJoin>,
    /// Since when its position has been in no epoch that we know.
    pub(crate) diverged_since: Option<Duration>,
    /// The level that we have asked it for and not yet had.
    pub(crate) requested_level: Option<Digest>,
    pub(crate) testimony: Option<TickTestimony>,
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

pub(crate) struct Link {
    /// Where it was last heard from directly, or else where we were told that it is.
    pub(crate) address: Option<Address>,
    pub(crate) reliable: ReliableChannel,
    pub(crate) remote: RemoteState,
    pub(crate) round_trip: Duration,
    pub(crate) bytes_sent: u64,
    pub(crate) bytes_received: u64,
    /// The neighbour that forwards to it, while the direct path does not work.
    pub(crate) forwarder: Option<PeerId>,
    /// The peers that hear it directly, and those that it was last told hear us.
    pub(super) neighbours: Vec<PeerId>,
    pub(super) neighbours_sent: Vec<PeerId>,
    pub(super) path: Path,
    reassembly: Reassembly,
    sequence_sent: u32,
    last_sent: Duration,
    /// The highest sequence numbers received: of all, without forwarding, and with a status.
    highest_received: u32,
    highest_direct: u32,
    highest_status: u32,
    /// A bit for the highest sequence number received, and for each of those just below.
    replay_window: u128,
    to_echo: Option<ReceivedTimestamp>,
}

fn millis(time: Duration) -> u16 {
    time.as_millis() as u16
}

impl Link {
    pub(super) fn new(now: Duration) -> Self {
        Self {
            address: None,
            reliable: ReliableChannel::new(),
            remote: RemoteState::default(),
            round_trip: Duration::ZERO,
            bytes_sent: 0,
            bytes_received: 0,
            forwarder: None,
            neighbours: Vec::new(),
            neighbours_sent: Vec::new(),
            path: Path::new(now),
            reassembly: Reassembly::default(),
            sequence_sent: 0,
            last_sent: now,
            highest_received: 0,
            highest_direct: 0,
            highest_status: 0,
            replay_window: 1,
            to_echo: None,
        }
    }

    /// When each last heard the other, if they ever have.
    pub(crate) fn last_contact(&self) -> Option<Duration> {
        self.path.last_contact()
    }

    pub(crate) fn silent_for(&self, now: Duration) -> Duration {
        self.path.silent_for(now)
    }

    pub(super) fn next_sequence(&mut self) -> u32 {
        self.sequence_sent = self.sequence_sent.wrapping_add(1);
        self.sequence_sent
    }

    pub(super) fn is_fresh(&self, sequence: u32) -> bool {
        sequence > self.highest_received
            || self.replay_window.checked_shr(self.highest_received - sequence).is_some_and(|seen| seen & 1 == 0)
    }

    /// Takes a fresh datagram, and gives the bytes of the packet that it completes.
    pub(super) fn receive(&mut self, header: Header, body: &[u8], from: &[u8], now: Duration) -> Option<Vec<u8>> {
        let sequence = header.sequence;
        if let Some(behind) = self.highest_received.checked_sub(sequence) {
            self.replay_window |= 1 << behind;
        } else {
            self.replay_window = self.replay_window.checked_shl(sequence - self.highest_received).unwrap_or(0) | 1;
            self.highest_received = sequence;
        }
        if header.hops == 0 && sequence > self.highest_direct {
            self.highest_direct = sequence;
            self.address = Some(from.to_vec());
        }
        self.bytes_received += (body.len() + OVERHEAD_BYTES) as u64;
        self.path.received(body.len() + OVERHEAD_BYTES, header.hops == 0, now);
        self.reassembly.add(sequence, header.piece, body)
    }

    /// Notes what a packet says of the link, and of its sender unless a newer one has come.
    pub(super) fn note_packet(&mut self, sequence: u32, packet: &Packet, now: Duration) {
        self.path.take_report(packet.report, now);
        let Some(status) = packet.status.as_ref().filter(|_| sequence > self.highest_status) else { return };
        self.highest_status = sequence;
        self.remote.position = status.position;
        self.remote.suspects.clone_from(&status.suspects);
        self.remote.is_done = status.is_done;
        self.to_echo = Some(ReceivedTimestamp { timestamp_ms: packet.timestamp_ms, received_at: now });
        // Rounding can make a trip seem to take just less than no time.
        if let Some(trip) = packet.echo_ms.map(|echo| (millis(now).wrapping_sub(echo) as i16).max(0)) {
            let trip = Duration::from_millis(trip.unsigned_abs().into());
            self.round_trip = if self.round_trip.is_zero() { trip } else { (self.round_trip * 7 + trip) / 8 };
        }
    }

    /// A packet with nothing on the reliable channel.
    pub(super) fn packet(&self, status: Option<Status>, now: Duration) -> Packet {
        let echo_ms = self.to_echo.map(|theirs| theirs.timestamp_ms.wrapping_add(millis(now - theirs.received_at)));
        Packet { timestamp_ms: millis(now), echo_ms, report: self.path.report(now), status, reliable: Vec::new() }
    }

    pub(super) fn max_body_bytes(&self, now: Duration) -> usize {
        self.path.max_datagram_bytes(now) - OVERHEAD_BYTES
    }

    /// The packets to send now: the status with as much of the reliable channel as fits, then the rest of that.
    pub(super) fn encode_packets(&mut self, status: Status, now: Duration) -> Vec<Vec<u8>> {
        let mut encoded = Vec::new();
        let mut packet = self.packet(Some(status), now);
        let reliable = self.reliable.poll_transmit(now - std::mem::replace(&mut self.last_sent, now));
        let mut size = if reliable.is_empty() { 0 } else { encode(&packet).len() };
        for bytes in reliable {
            size += bytes.len() + LENGTH_BYTES;
            if size > self.max_body_bytes(now) {
                encoded.push(encode(&std::mem::replace(&mut packet, self.packet(None, now))));
                size = EMPTY_PACKET_BYTES + bytes.len() + LENGTH_BYTES;
            }
            packet.reliable.push(bytes);
        }
        encoded.push(encode(&packet));
        encoded
    }
}
