//! One peer's end of its link to another: numbering, the round trip, and what the other has said.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickwire_replay::Testimony;
use tickwire_sim::{Digest, Tick};

use super::side::Side;
use super::{Position, Request, Status, encode};
use crate::roster::Vote;

/// A pulse's body stays under this, unless its status alone is larger.
const BODY_BYTES: usize = 1160;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Pulse {
    /// The sender's clock, in milliseconds that wrap round.
    clock: u16,
    /// The receiver's last clock, plus how long the sender has held it.
    echo: Option<u16>,
    pub(super) status: Option<Status>,
    /// Packets of the side channel.
    pub(super) packets: Vec<Vec<u8>>,
}

/// What the driver remembers of a peer.
#[derive(Default)]
pub(crate) struct Notes {
    /// How far it says that it has the match.
    pub(crate) position: Option<Position>,
    /// How far we have sent it the match.
    pub(crate) fed: Option<Position>,
    /// Its latest vote and ours as it was last sent, each with its epoch.
    pub(crate) vote: Option<(u64, Vote)>,
    pub(crate) vote_sent: Option<(u64, Vote)>,
    /// What it asked for when it came through us, and when.
    pub(crate) request: Option<(Request, Duration)>,
    /// Since when its position has been in no epoch that we know.
    pub(crate) apart_since: Option<Duration>,
    /// The level that we have asked it for and not yet had.
    pub(crate) asked_for: Option<Digest>,
    pub(crate) testimony: Option<(Tick, Box<Testimony>)>,
}

pub(crate) struct Link<A> {
    /// Where it was last heard from, or else where we were told that it is.
    pub(crate) address: Option<A>,
    pub(crate) side: Side,
    pub(crate) notes: Notes,
    pub(crate) heard: Duration,
    pub(crate) round_trip: Duration,
    pub(crate) bytes_sent: u64,
    pub(crate) bytes_received: u64,
    sent: u32,
    pulsed: Duration,
    /// The highest number received, and a bit for it and each of those just below.
    highest: u32,
    seen: u128,
    /// Its last clock, and when that came.
    clock: Option<(u16, Duration)>,
}

fn millis(time: Duration) -> u16 {
    time.as_millis() as u16
}

impl<A> Link<A> {
    pub(super) fn new(address: Option<A>, now: Duration) -> Self {
        Self {
            address,
            side: Side::new(),
            notes: Notes::default(),
            heard: now,
            round_trip: Duration::ZERO,
            bytes_sent: 0,
            bytes_received: 0,
            sent: 0,
            pulsed: now,
            highest: 0,
            seen: 1,
            clock: None,
        }
    }

    pub(super) fn next_number(&mut self) -> u32 {
        self.sent = self.sent.wrapping_add(1);
        self.sent
    }

    pub(super) fn is_fresh(&self, number: u32) -> bool {
        number > self.highest || self.seen.checked_shr(self.highest - number).is_some_and(|seen| seen & 1 == 0)
    }

    /// Notes a fresh pulse, and says whether it is the newest so far.
    pub(super) fn hear(&mut self, number: u32, pulse: &Pulse, from: A, now: Duration) -> bool {
        self.heard = now;
        if let Some(behind) = self.highest.checked_sub(number) {
            self.seen |= 1 << behind;
            return false;
        }
        self.seen = self.seen.checked_shl(number - self.highest).unwrap_or(0) | 1;
        (self.highest, self.address, self.clock) = (number, Some(from), Some((pulse.clock, now)));
        // Rounding can make a trip seem to take just less than no time.
        if let Some(trip) = pulse.echo.map(|echo| (millis(now).wrapping_sub(echo) as i16).max(0)) {
            let trip = Duration::from_millis(trip.unsigned_abs().into());
            self.round_trip = if self.round_trip.is_zero() { trip } else { (self.round_trip * 7 + trip) / 8 };
        }
        true
    }

    /// The bodies to send now: the status with as much of the side channel as fits, then the rest of that.
    pub(super) fn bodies(&mut self, status: Status, now: Duration) -> Vec<Vec<u8>> {
        let echo = self.clock.map(|(clock, came)| clock.wrapping_add(millis(now - came)));
        let empty = |status: Option<Status>| Pulse { clock: millis(now), echo, status, packets: Vec::new() };
        let (mut bodies, mut pulse) = (Vec::new(), empty(Some(status)));
        let packets = self.side.packets(now - std::mem::replace(&mut self.pulsed, now));
        let mut size = if packets.is_empty() { 0 } else { encode(&pulse).len() };
        for packet in packets {
            size += packet.len() + 2;
            if size > BODY_BYTES {
                bodies.push(encode(&std::mem::replace(&mut pulse, empty(None))));
                size = packet.len() + 10;
            }
            pulse.packets.push(packet);
        }
        bodies.push(encode(&pulse));
        bodies
    }
}
