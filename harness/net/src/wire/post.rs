//! All of a peer's links. Nothing gets past here unless it is authentic, meant for this run of the peer, new and whole.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use tickwire_sim::internal::compact;

use super::link::Pulse;
use super::seal::{self, Head, Opened};
use super::{Link, Message, PeerId, Position, Status};
use crate::{Departure, JoinRefusal, MatchKey, Stats, Transport};

/// Members, spectators and joiners together.
const MAX_LINKS: usize = 128;
/// How many peers that have left are remembered, so that their old datagrams stay stale.
const REMEMBERED: usize = 4096;
/// The most datagrams taken in one call, so that a flood cannot hold the game's frame.
const MAX_BATCH: usize = 4096;
/// A longer gap between calls counts as this, so that a peer that was paused does not blame the others.
const MAX_STEP: Duration = Duration::from_millis(250);
const FAREWELLS: usize = 5;

pub(crate) enum Arrival<A> {
    /// A peer has answered our knock.
    Opened(PeerId, A),
    /// A peer could not read our knock.
    Shut(JoinRefusal),
    Play(PeerId, Position, super::Play),
    Message(PeerId, Message),
    /// A peer will send no more.
    Departed(PeerId, Departure),
}

pub(crate) struct Post<T: Transport> {
    transport: T,
    key: MatchKey,
    pub(crate) me: PeerId,
    /// Who it was before it last rejoined.
    former: Option<PeerId>,
    pub(crate) links: BTreeMap<PeerId, Link<T::Address>>,
    gone: VecDeque<PeerId>,
    /// Time that has passed while this peer was being polled.
    pub(crate) now: Duration,
    polled: Duration,
    pub(crate) stats: Stats,
}

impl<T: Transport> Post<T> {
    pub(crate) fn new(mut transport: T, key: MatchKey) -> Self {
        let (me, polled) = (PeerId(transport.nonce()), transport.now());
        let (links, gone, stats) = Default::default();
        Self { transport, key, me, former: None, links, gone, now: Duration::ZERO, polled, stats }
    }

    /// Drops every link and becomes a new peer.
    pub(crate) fn renew(&mut self) {
        self.former = Some(std::mem::replace(&mut self.me, PeerId(self.transport.nonce())));
        self.links.clear();
        self.gone.clear();
    }

    pub(crate) fn since_poll(&self) -> Duration {
        self.transport.now().saturating_sub(self.polled)
    }

    /// The link to a peer, which is made if need be.
    pub(crate) fn link(&mut self, peer: PeerId, address: Option<T::Address>) -> &mut Link<T::Address> {
        self.links.entry(peer).or_insert_with(|| Link::new(address, self.now))
    }

    pub(crate) fn tell(&mut self, peer: PeerId, message: &Message) {
        self.links.get_mut(&peer).into_iter().for_each(|link| link.side.send(message));
    }

    /// How long a peer has been silent. One with no link, or a broken one, has been for ever.
    pub(crate) fn silence(&self, peer: PeerId) -> Duration {
        self.links.get(&peer).filter(|link| !link.side.is_broken()).map_or(Duration::MAX, |link| self.now - link.heard)
    }

    /// Ends a link for good. If the peer calls again it is told so.
    pub(crate) fn retire(&mut self, peer: PeerId) {
        self.links.remove(&peer);
        self.gone.truncate(REMEMBERED - 1);
        self.gone.push_front(peer);
    }

    fn transmit(&mut self, address: &T::Address, datagram: &[u8]) {
        self.stats.bytes_sent += datagram.len() as u64;
        self.transport.send(address, datagram);
    }

    fn signal(&mut self, kind: u8, to: PeerId, address: &T::Address) {
        self.transmit(address, &seal::seal(&self.key, Head { kind, from: self.me, to, number: 0 }, &[]));
    }

    pub(crate) fn knock(&mut self, address: &T::Address) {
        self.signal(seal::KNOCK, PeerId::default(), address);
    }

    /// Tells every peer that this one is leaving, several times over, since it will not wait for an answer.
    pub(crate) fn bid_farewell(&mut self) {
        for (peer, link) in std::mem::take(&mut self.links) {
            link.address.iter().cycle().take(FAREWELLS).for_each(|address| self.signal(seal::FAREWELL, peer, address));
        }
    }

    pub(crate) fn pulse(&mut self, to: PeerId, status: Status) {
        let Some(link) = self.links.get_mut(&to).filter(|link| link.address.is_some()) else { return };
        link.bodies(status, self.now).iter().for_each(|body| self.send_body(to, body));
    }

    pub(crate) fn send_body(&mut self, to: PeerId, body: &[u8]) {
        let Some(link) = self.links.get_mut(&to) else { return };
        let datagram =
            seal::seal(&self.key, Head { kind: seal::PULSE, from: self.me, to, number: link.next_number() }, body);
        link.bytes_sent += datagram.len() as u64;
        link.address.clone().into_iter().for_each(|address| self.transmit(&address, &datagram));
    }

    /// Moves the clock on and takes what has come. Knocks are answered if the peer `is_open`.
    pub(crate) fn receive(&mut self, is_open: bool) -> Vec<Arrival<T::Address>> {
        let elapsed = self.since_poll();
        (self.polled, self.now) = (self.polled + elapsed, self.now + elapsed.min(MAX_STEP));
        let mut arrivals = Vec::new();
        for _ in 0..MAX_BATCH {
            let Some((from, bytes)) = self.transport.receive() else { break };
            self.stats.bytes_received += bytes.len() as u64;
            match seal::open(&self.key, &bytes) {
                Opened::Sound(head, _) if head.kind == seal::KNOCK => {
                    is_open.then(|| self.signal(seal::OPEN, head.from, &from));
                }
                Opened::Sound(head, body) if head.to == self.me && head.from != self.me => {
                    self.sort(head, (body, bytes.len()), from, &mut arrivals);
                }
                Opened::Sound(Head { kind, from: peer, to, .. }, _) => {
                    self.stats.dropped.stale += 1;
                    if kind == seal::PULSE && self.former == Some(to) {
                        let farewell = Head { kind: seal::FAREWELL, from: to, to: peer, number: 0 };
                        self.transmit(&from, &seal::seal(&self.key, farewell, &[]));
                    }
                }
                Opened::Shut(knocker, theirs) if knocker == self.me => arrivals.push(Arrival::Shut(match theirs {
                    seal::PROTOCOL => JoinRefusal::Key,
                    theirs => JoinRefusal::Protocol { theirs, ours: seal::PROTOCOL },
                })),
                Opened::Stranger(answer) => {
                    self.stats.dropped.unauthentic += 1;
                    self.transmit(&from, &answer);
                }
                Opened::Shut(..) | Opened::Garbage => self.stats.dropped.unauthentic += 1,
            }
        }
        arrivals
    }

    fn sort(&mut self, head: Head, (body, size): (&[u8], usize), from: T::Address, out: &mut Vec<Arrival<T::Address>>) {
        let (peer, is_linked) = (head.from, self.links.contains_key(&head.from));
        match head.kind {
            seal::OPEN => out.push(Arrival::Opened(peer, from)),
            seal::FAREWELL if is_linked => out.push(Arrival::Departed(peer, Departure::Quit)),
            seal::GONE if is_linked => out.push(Arrival::Departed(peer, Departure::Lost)),
            seal::FAREWELL | seal::GONE => self.stats.dropped.stale += 1,
            seal::PULSE if !is_linked && (self.links.len() >= MAX_LINKS || self.gone.contains(&peer)) => {
                self.stats.dropped.stale += 1;
                self.signal(seal::GONE, peer, &from);
            }
            seal::PULSE if self.links.get(&peer).is_some_and(|link| !link.is_fresh(head.number)) => {
                self.stats.dropped.stale += 1;
            }
            seal::PULSE if let Ok(pulse) = compact::decode::<Pulse>(body) => {
                let (now, link) = (self.now, self.link(peer, None));
                link.bytes_received += size as u64;
                let is_newest = link.hear(head.number, &pulse, from, now);
                if let Some(Status { position: Some(position), play }) = pulse.status {
                    link.notes.position = link.notes.position.filter(|_| !is_newest).or(Some(position));
                    out.extend(play.map(|play| Arrival::Play(peer, position, play)));
                }
                let mut is_sound = true;
                for packet in &pulse.packets {
                    let messages = link.side.receive(packet);
                    is_sound &= messages.is_some();
                    out.extend(messages.into_iter().flatten().map(|message| Arrival::Message(peer, message)));
                }
                self.stats.dropped.malformed += u64::from(!is_sound);
            }
            _ => self.stats.dropped.malformed += 1,
        }
    }
}
