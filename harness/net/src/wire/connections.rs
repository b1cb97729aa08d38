//! All of a peer's links, its clock, and the datagrams that wait to go out.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::envelope::{self, Header};
use super::link::Link;
use super::{Address, Goodbye, Message, PeerId, Standing, Status, encode, pieces};
use crate::{MatchKey, Stats};

/// How many peers that have left are remembered, so that their old datagrams stay stale.
const MAX_CLOSED: usize = 4096;
/// How many of our own earlier ids still answer.
const MAX_PREVIOUS_IDS: usize = 4;
/// A longer gap between calls counts as this, so that a peer that was paused does not blame the others.
const MAX_CLOCK_STEP: Duration = Duration::from_millis(250);
const GOODBYE_REPEATS: usize = 5;

/// A datagram for the caller to send.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transmit {
    /// The address, as the caller or another peer's caller spelt it.
    pub to: Vec<u8>,
    /// At most [`MAX_DATAGRAM_BYTES`](crate::MAX_DATAGRAM_BYTES).
    pub datagram: Vec<u8>,
}

/// A run of a peer that has ended, and what is said to anyone who goes on as if it had not.
#[derive(Clone, Copy)]
pub(super) struct Ended {
    pub(super) peer: PeerId,
    pub(super) goodbye: Goodbye,
}

pub(crate) struct Connections {
    pub(super) key: MatchKey,
    pub(crate) me: PeerId,
    pub(super) previous_ids: VecDeque<Ended>,
    pub(crate) links: BTreeMap<PeerId, Link>,
    pub(super) closed: VecDeque<Ended>,
    /// Time that has passed while this peer was being polled.
    pub(crate) now: Duration,
    /// By the caller's clock.
    pub(crate) last_poll: Duration,
    pub(crate) outbox: VecDeque<Transmit>,
    pub(crate) stats: Stats,
}

impl Connections {
    pub(crate) fn new(key: MatchKey, now: Duration, nonce: u64) -> Self {
        Self {
            key,
            me: PeerId(nonce),
            previous_ids: VecDeque::new(),
            links: BTreeMap::new(),
            closed: VecDeque::new(),
            now: Duration::ZERO,
            last_poll: now,
            outbox: VecDeque::new(),
            stats: Stats::default(),
        }
    }

    /// Moves the clock on, and says how long it has been by the caller's.
    pub(crate) fn set_time(&mut self, now: Duration) -> Duration {
        let elapsed = now.saturating_sub(self.last_poll);
        self.last_poll += elapsed;
        self.now += elapsed.min(MAX_CLOCK_STEP);
        elapsed
    }

    /// The link to a peer, which is made if need be. An address is taken if it has none.
    pub(crate) fn link(&mut self, peer: PeerId, address: Option<Address>) -> &mut Link {
        let link = self.links.entry(peer).or_insert_with(|| Link::new(self.now));
        if link.address.is_none() {
            link.address = address;
        }
        link
    }

    pub(crate) fn send_reliable(&mut self, peer: PeerId, message: &Message) {
        if let Some(link) = self.links.get_mut(&peer) {
            link.reliable.send(message);
        }
    }

    /// How long it is since we and a peer each heard the other. With no link, or a broken one, it is for ever.
    pub(crate) fn silent_for(&self, peer: PeerId) -> Duration {
        let link = self.links.get(&peer).filter(|link| !link.reliable.is_broken());
        link.map_or(Duration::MAX, |link| link.silent_for(self.now))
    }

    /// Ends a link for good. If the peer sends again it is told why.
    pub(crate) fn close(&mut self, peer: PeerId, goodbye: Goodbye) {
        self.links.remove(&peer);
        self.closed.truncate(MAX_CLOSED - 1);
        self.closed.push_front(Ended { peer, goodbye });
    }

    /// Why the link to a peer was closed, if it was.
    pub(crate) fn goodbye_to(&self, peer: PeerId) -> Option<Goodbye> {
        self.closed.iter().find(|ended| ended.peer == peer).map(|ended| ended.goodbye)
    }

    /// Tells every peer that this run is over, several times, since it will not wait for an answer. It then has a new id.
    pub(crate) fn end_run(&mut self, goodbye: Goodbye) {
        for peer in self.links.keys().copied().collect::<Vec<_>>() {
            let Some(address) = self.next_hop(peer) else { continue };
            for _ in 0..GOODBYE_REPEATS {
                self.transmit(&address, Header::new(envelope::GOODBYE, self.me, peer, 0), &encode(&goodbye));
            }
        }
        self.links.clear();
        self.closed.clear();
        self.previous_ids.truncate(MAX_PREVIOUS_IDS - 1);
        self.previous_ids.push_front(Ended { peer: self.me, goodbye });
        self.me = PeerId(u64::from_le_bytes(blake3::hash(&self.me.0.to_le_bytes()).as_bytes().as_chunks().0[0]));
    }

    /// Says how long the datagram is.
    pub(super) fn transmit(&mut self, address: &[u8], header: Header, body: &[u8]) -> usize {
        self.transmit_bytes(address, envelope::seal(&self.key, header, body))
    }

    pub(super) fn transmit_bytes(&mut self, address: &[u8], datagram: Vec<u8>) -> usize {
        let bytes = datagram.len();
        self.stats.bytes_sent += bytes as u64;
        self.outbox.push_back(Transmit { to: address.to_vec(), datagram });
        bytes
    }

    pub(super) fn now_ms(&self) -> u32 {
        self.now.as_millis() as u32
    }

    pub(crate) fn send_probe(&mut self, address: &[u8], standing: &Option<Standing>) {
        let header = Header::new(envelope::PROBE, self.me, PeerId::default(), self.now_ms());
        self.transmit(address, header, &encode(standing));
    }

    /// Sends a status, and with it whatever is due on the reliable channel.
    pub(crate) fn send_status(&mut self, to: PeerId, status: Status) {
        let now = self.now;
        let Some(next_hop) = self.next_hop(to) else { return };
        let Some(link) = self.links.get_mut(&to) else { return };
        let packets = link.encode_packets(status, now);
        if link.forwarder.is_some()
            && let Some(address) = link.address.clone()
            && link.path.take_ping(now)
        {
            let ping = encode(&link.packet(None, now));
            self.send_packet(to, &address, &ping);
        }
        for packet in packets {
            self.send_packet(to, &next_hop, &packet);
        }
    }

    pub(crate) fn send_packet(&mut self, to: PeerId, address: &[u8], packet: &[u8]) {
        let Some(piece_bytes) = self.links.get(&to).map(|link| link.max_body_bytes(self.now)) else { return };
        for (piece, body) in pieces::split(packet, piece_bytes) {
            let sequence = self.link(to, None).next_sequence();
            let header = Header { piece, ..Header::new(envelope::PACKET, self.me, to, sequence) };
            let bytes = self.transmit(address, header, body);
            let now = self.now;
            let link = self.link(to, None);
            link.bytes_sent += bytes as u64;
            link.path.sent(bytes, now, link.round_trip);
        }
    }
}
