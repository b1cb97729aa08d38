//! What arrives. Nothing gets past here unless it is authentic, meant for this run of the peer, new and whole.

use std::time::Duration;

use super::envelope::{self, Datagram, Header, MAX_DATAGRAM_BYTES};
use super::link::Packet;
use super::{Address, Connections, Goodbye, InputBatch, Message, PeerId, Position, Standing, Status, decode, encode};
use crate::{Departure, JoinRefusal};

/// Members, spectators and joiners together.
const MAX_LINKS: usize = 128;

/// A probe, or the answer to one of ours.
pub(crate) struct Probe {
    pub(crate) from: PeerId,
    pub(crate) address: Address,
    pub(crate) standing: Option<Standing>,
    sent_ms: u32,
}

pub(crate) enum Incoming {
    Probed(Probe),
    ProbeAnswered(Probe),
    /// A peer could not read our probe.
    ProbeRejected(JoinRefusal),
    Inputs(PeerId, Position, InputBatch),
    Message(PeerId, Message),
    Goodbye(PeerId, Goodbye),
}

impl Connections {
    pub(crate) fn answer_probe(&mut self, probe: &Probe, standing: Standing) {
        let header = Header::new(envelope::PROBE_ANSWER, self.me, probe.from, probe.sent_ms);
        self.transmit(&probe.address, header, &encode(&Some(standing)));
    }

    /// How long ago we sent the probe that this answers.
    pub(crate) fn age_of(&self, answer: &Probe) -> Duration {
        Duration::from_millis(self.now_ms().wrapping_sub(answer.sent_ms).into())
    }

    pub(crate) fn receive(&mut self, from: &[u8], bytes: &[u8], out: &mut Vec<Incoming>) {
        self.stats.bytes_received += bytes.len() as u64;
        match envelope::open(&self.key, bytes) {
            Datagram::Authentic { .. } if bytes.len() > MAX_DATAGRAM_BYTES => self.stats.dropped.malformed += 1,
            Datagram::Authentic { header, .. } if header.from == self.me => self.stats.dropped.stale += 1,
            Datagram::Authentic { header, body } if header.to == self.me || header.kind == envelope::PROBE => {
                if self.dispatch(header, body, from, out).is_none() {
                    self.stats.dropped.malformed += 1;
                }
            }
            Datagram::Authentic { header, body } => self.receive_for_another(header, body, from),
            Datagram::ProbeRejection { prober, protocol } if prober == self.me => {
                out.push(Incoming::ProbeRejected(match protocol {
                    envelope::PROTOCOL => JoinRefusal::Key,
                    theirs => JoinRefusal::Protocol { theirs, ours: envelope::PROTOCOL },
                }));
            }
            Datagram::ForeignProbe { rejection } => {
                self.stats.dropped.unauthentic += 1;
                self.transmit_bytes(from, rejection);
            }
            Datagram::ProbeRejection { .. } | Datagram::Garbage => self.stats.dropped.unauthentic += 1,
        }
    }

    fn receive_for_another(&mut self, header: Header, body: &[u8], from: &[u8]) {
        if let Some(ended) = self.previous_ids.iter().find(|ended| ended.peer == header.to) {
            self.refuse(header, from, ended.goodbye);
        } else if !self.forward(header, body, from) {
            self.stats.dropped.stale += 1;
        }
    }

    fn refuse(&mut self, header: Header, from: &[u8], goodbye: Goodbye) {
        self.stats.dropped.stale += 1;
        if header.kind == envelope::PACKET {
            self.transmit(from, Header::new(envelope::GOODBYE, header.to, header.from, 0), &encode(&goodbye));
        }
    }

    /// `None` if it is against the protocol.
    fn dispatch(&mut self, header: Header, body: &[u8], from: &[u8], out: &mut Vec<Incoming>) -> Option<()> {
        let peer = header.from;
        let probe =
            || Some(Probe { from: peer, address: from.to_vec(), standing: decode(body)?, sent_ms: header.sequence });
        match (header.kind, self.links.get(&peer)) {
            (envelope::PROBE, _) => out.push(Incoming::Probed(probe()?)),
            (envelope::PROBE_ANSWER, _) => out.push(Incoming::ProbeAnswered(probe()?)),
            (envelope::GOODBYE, Some(_)) => out.push(Incoming::Goodbye(peer, decode(body)?)),
            (envelope::GOODBYE, None) => self.stats.dropped.stale += 1,
            (envelope::PACKET, Some(link)) if !link.is_fresh(header.sequence) => self.stats.dropped.stale += 1,
            (envelope::PACKET, None) if let Some(goodbye) = self.goodbye_to(peer) => self.refuse(header, from, goodbye),
            (envelope::PACKET, None) if self.links.len() >= MAX_LINKS => {
                self.refuse(header, from, Goodbye::Parted(Departure::Lost));
            }
            (envelope::PACKET, _) => self.receive_packet(header, body, from, out)?,
            _ => return None,
        }
        Some(())
    }

    fn receive_packet(&mut self, header: Header, body: &[u8], from: &[u8], out: &mut Vec<Incoming>) -> Option<()> {
        let now = self.now;
        let link = self.link(header.from, None);
        let Some(bytes) = link.receive(header, body, from, now) else { return Some(()) };
        let packet: Packet = decode(&bytes)?;
        link.note_packet(header.sequence, &packet, now);
        if let Some(Status { position: Some(position), inputs: Some(inputs), .. }) = packet.status {
            out.push(Incoming::Inputs(header.from, position, inputs));
        }
        for bytes in &packet.reliable {
            for message in link.reliable.receive(bytes)? {
                match message {
                    Message::Neighbours(peers) if peers.len() > 2 * MAX_LINKS => return None,
                    Message::Neighbours(peers) => link.neighbours = peers,
                    message => out.push(Incoming::Message(header.from, message)),
                }
            }
        }
        Some(())
    }
}
