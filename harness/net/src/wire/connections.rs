//! All of a peer's links. Nothing gets past here unless it is authentic, meant for this run of the peer, new and whole.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use tickwire_sim::internal::compact;

use super::envelope::{self, Datagram, Header};
use super::link::{Link, Packet};
use super::{InputBatch, Message, PeerId, Position, Status};
use crate::{Departure, JoinRefusal, MatchKey, Stats, Transport};

/// Members, spectators and joiners together.
const MAX_LINKS: usize = 128;
/// How many peers that have left are remembered, so that their old datagrams stay stale.
const MAX_CLOSED: usize = 4096;
/// The most datagrams taken in one call, so that a flood cannot hold the game's frame.
const MAX_BATCH: usize = 4096;
/// A longer gap between calls counts as this, so that a peer that was paused does not blame the others.
const MAX_CLOCK_STEP: Duration = Duration::from_millis(250);
const DISCONNECT_REPEATS: usize = 5;

pub(crate) enum Incoming<A> {
    ProbeAnswered(PeerId, A),
    /// A peer could not read our probe.
    ProbeRejected(JoinRefusal),
    Inputs(PeerId, Position, InputBatch),
    Message(PeerId, Message),
    /// A peer will send no more.
    Disconnected(PeerId, Departure),
}

pub(crate) struct Connections<T: Transport> {
    transport: T,
    key: MatchKey,
    pub(crate) me: PeerId,
    /// Who it was before it last rejoined.
    previous_id: Option<PeerId>,
    pub(crate) links: BTreeMap<PeerId, Link<T::Address>>,
    closed: VecDeque<PeerId>,
    /// Time that has passed while this peer was being polled.
    pub(crate) now: Duration,
    /// By the transport's clock.
    last_poll: Duration,
    pub(crate) stats: Stats,
}

impl<T: Transport> Connections<T> {
    pub(crate) fn new(mut transport: T, key: MatchKey) -> Self {
        Self {
            me: PeerId(transport.nonce()),
            last_poll: transport.now(),
            transport,
            key,
            previous_id: None,
            links: BTreeMap::new(),
            closed: VecDeque::new(),
            now: Duration::ZERO,
            stats: Stats::default(),
        }
    }

    /// Drops every link and becomes a new peer.
    pub(crate) fn take_new_id(&mut self) {
        self.previous_id = Some(std::mem::replace(&mut self.me, PeerId(self.transport.nonce())));
        self.links.clear();
        self.closed.clear();
    }

    pub(crate) fn since_poll(&self) -> Duration {
        self.transport.now().saturating_sub(self.last_poll)
    }

    /// The link to a peer, which is made if need be.
    pub(crate) fn link(&mut self, peer: PeerId, address: Option<T::Address>) -> &mut Link<T::Address> {
        self.links.entry(peer).or_insert_with(|| Link::new(address, self.now))
    }

    pub(crate) fn send_reliable(&mut self, peer: PeerId, message: &Message) {
        if let Some(link) = self.links.get_mut(&peer) {
            link.reliable.send(message);
        }
    }

    /// How long a peer has been silent. One with no link, or a broken one, has been for ever.
    pub(crate) fn silent_for(&self, peer: PeerId) -> Duration {
        let link = self.links.get(&peer).filter(|link| !link.reliable.is_broken());
        link.map_or(Duration::MAX, |link| self.now - link.last_heard)
    }

    /// Ends a link for good. If the peer sends again it gets a reset.
    pub(crate) fn close(&mut self, peer: PeerId) {
        self.links.remove(&peer);
        self.closed.truncate(MAX_CLOSED - 1);
        self.closed.push_front(peer);
    }

    fn transmit(&mut self, address: &T::Address, datagram: &[u8]) {
        self.stats.bytes_sent += datagram.len() as u64;
        self.transport.send(address, datagram);
    }

    /// Sends a datagram that has only a header.
    fn send_control(&mut self, kind: u8, to: PeerId, address: &T::Address) {
        self.transmit(address, &envelope::seal(&self.key, Header { kind, from: self.me, to, sequence: 0 }, &[]));
    }

    pub(crate) fn send_probe(&mut self, address: &T::Address) {
        self.send_control(envelope::PROBE, PeerId::default(), address);
    }

    /// Tells every peer that this one is leaving, several times over, since it will not wait for an answer.
    pub(crate) fn disconnect_all(&mut self) {
        for (peer, link) in std::mem::take(&mut self.links) {
            let Some(address) = link.address else { continue };
            for _ in 0..DISCONNECT_REPEATS {
                self.send_control(envelope::DISCONNECT, peer, &address);
            }
        }
    }

    /// Sends a status, and with it whatever is due on the reliable channel.
    pub(crate) fn send_status(&mut self, to: PeerId, status: Status) {
        let Some(link) = self.links.get_mut(&to).filter(|link| link.address.is_some()) else { return };
        for packet in link.encode_packets(status, self.now) {
            self.send_packet(to, &packet);
        }
    }

    pub(crate) fn send_packet(&mut self, to: PeerId, packet: &[u8]) {
        let Some(link) = self.links.get_mut(&to) else { return };
        let header = Header { kind: envelope::PACKET, from: self.me, to, sequence: link.next_sequence() };
        let datagram = envelope::seal(&self.key, header, packet);
        link.bytes_sent += datagram.len() as u64;
        if let Some(address) = link.address.clone() {
            self.transmit(&address, &datagram);
        }
    }

    /// Moves the clock on and takes what has come.
    pub(crate) fn receive(&mut self, answers_probes: bool) -> Vec<Incoming<T::Address>> {
        let elapsed = self.since_poll();
        self.last_poll += elapsed;
        self.now += elapsed.min(MAX_CLOCK_STEP);
        let mut incoming = Vec::new();
        for _ in 0..MAX_BATCH {
            let Some((from, bytes)) = self.transport.receive() else { break };
            self.stats.bytes_received += bytes.len() as u64;
            match envelope::open(&self.key, &bytes) {
                Datagram::Authentic { header, .. } if header.kind == envelope::PROBE => {
                    if answers_probes {
                        self.send_control(envelope::PROBE_ANSWER, header.from, &from);
                    }
                }
                Datagram::Authentic { header, body } if header.to == self.me && header.from != self.me => {
                    self.dispatch(header, body, from, &mut incoming);
                }
                Datagram::Authentic { header, .. } => {
                    self.stats.dropped.stale += 1;
                    if header.kind == envelope::PACKET && self.previous_id == Some(header.to) {
                        let reply =
                            Header { kind: envelope::DISCONNECT, from: header.to, to: header.from, sequence: 0 };
                        self.transmit(&from, &envelope::seal(&self.key, reply, &[]));
                    }
                }
                Datagram::ProbeRejection { prober, protocol } if prober == self.me => {
                    incoming.push(Incoming::ProbeRejected(match protocol {
                        envelope::PROTOCOL => JoinRefusal::Key,
                        theirs => JoinRefusal::Protocol { theirs, ours: envelope::PROTOCOL },
                    }));
                }
                Datagram::ForeignProbe { rejection } => {
                    self.stats.dropped.unauthentic += 1;
                    self.transmit(&from, &rejection);
                }
                Datagram::ProbeRejection { .. } | Datagram::Garbage => self.stats.dropped.unauthentic += 1,
            }
        }
        incoming
    }

    fn dispatch(&mut self, header: Header, body: &[u8], from: T::Address, out: &mut Vec<Incoming<T::Address>>) {
        let peer = header.from;
        let is_linked = self.links.contains_key(&peer);
        match header.kind {
            envelope::PROBE_ANSWER => out.push(Incoming::ProbeAnswered(peer, from)),
            envelope::DISCONNECT if is_linked => out.push(Incoming::Disconnected(peer, Departure::Quit)),
            envelope::RESET if is_linked => out.push(Incoming::Disconnected(peer, Departure::Lost)),
            envelope::DISCONNECT | envelope::RESET => self.stats.dropped.stale += 1,
            envelope::PACKET if !is_linked && (self.links.len() >= MAX_LINKS || self.closed.contains(&peer)) => {
                self.stats.dropped.stale += 1;
                self.send_control(envelope::RESET, peer, &from);
            }
            envelope::PACKET if self.links.get(&peer).is_some_and(|link| !link.is_fresh(header.sequence)) => {
                self.stats.dropped.stale += 1;
            }
            envelope::PACKET if let Ok(packet) = compact::decode::<Packet>(body) => {
                let now = self.now;
                let link = self.link(peer, None);
                link.bytes_received += (body.len() + envelope::OVERHEAD_BYTES) as u64;
                let is_newest = link.mark_received(header.sequence, &packet, from, now);
                if let Some(Status { position: Some(position), inputs }) = packet.status {
                    if is_newest || link.remote.position.is_none() {
                        link.remote.position = Some(position);
                    }
                    if let Some(inputs) = inputs {
                        out.push(Incoming::Inputs(peer, position, inputs));
                    }
                }
                let mut is_malformed = false;
                for bytes in &packet.reliable {
                    match link.reliable.receive(bytes) {
                        Some(messages) => out.extend(messages.into_iter().map(|it| Incoming::Message(peer, it))),
                        None => is_malformed = true,
                    }
                }
                self.stats.dropped.malformed += u64::from(is_malformed);
            }
            _ => self.stats.dropped.malformed += 1,
        }
    }
}
