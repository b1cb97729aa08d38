//! A network in memory, with seeded loss, delay, reordering and duplicates. Its time moves only when told to.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tickwire_sim::{Chance, Dice};

use crate::Transport;

/// How bad a simulated network is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[doc(alias("LinkConditioner"))]
pub struct Conditions {
    /// The chance that a datagram is lost.
    pub loss: Chance,
    /// The chance that one arrives twice.
    pub duplicates: Chance,
    /// The mean delay, one way.
    pub latency: Duration,
    /// How far each delay can be from the mean, either way. Datagrams overtake each other by it.
    pub jitter: Duration,
}

impl Conditions {
    /// A network that loses a share of datagrams, from 0 to 1, and delays the rest by a time that varies by a quarter.
    pub fn new(loss: f64, latency_ms: u32) -> Self {
        let loss = Chance::per_million((loss * 1e6).round() as u32);
        let latency = Duration::from_millis(latency_ms.into());
        Self { loss, duplicates: Chance::NEVER, latency, jitter: latency / 4 }
    }
}

struct NetworkState {
    conditions: Conditions,
    dice: Dice,
    now: Duration,
    sent: u64,
    /// Senders and receivers between which nothing gets through.
    cuts: BTreeSet<(usize, usize)>,
    /// The longest datagram that gets from a sender to a receiver, where there is a limit.
    size_limits: BTreeMap<(usize, usize), usize>,
    /// By receiver, arrival time and order of sending: the sender and the bytes.
    in_flight: BTreeMap<(usize, Duration, u64), (usize, Vec<u8>)>,
}

/// A simulated network. Its addresses are numbers.
#[derive(Clone)]
#[doc(alias("NetworkSimulator"))]
pub struct Network(Arc<Mutex<NetworkState>>);

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network").field("now", &self.now()).finish_non_exhaustive()
    }
}

impl Network {
    /// A network at time zero.
    pub fn new(conditions: Conditions, seed: u64) -> Self {
        // These words are part of the seed: with others, every seed would play another match.
        let dice = Dice::new(seed, "network", "weather", 0);
        let state = NetworkState {
            conditions,
            dice,
            now: Duration::ZERO,
            sent: 0,
            cuts: BTreeSet::new(),
            size_limits: BTreeMap::new(),
            in_flight: BTreeMap::new(),
        };
        Self(Arc::new(Mutex::new(state)))
    }

    fn state(&self) -> MutexGuard<'_, NetworkState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The transport for the peer at an address.
    pub fn endpoint(&self, address: usize) -> Endpoint {
        Endpoint { network: self.clone(), address }
    }

    /// Moves time on.
    #[doc(alias("advance_time"))]
    pub fn pass(&self, time: Duration) {
        self.state().now += time;
    }

    /// The time that has passed.
    pub fn now(&self) -> Duration {
        self.state().now
    }

    /// Stops datagrams from one address to another, or lets them through again. The way back is another cut.
    #[doc(alias("partition"))]
    pub fn set_cut(&self, from: usize, to: usize, is_cut: bool) {
        let cuts = &mut self.state().cuts;
        if is_cut {
            cuts.insert((from, to));
        } else {
            cuts.remove(&(from, to));
        }
    }

    /// Drops datagrams of more than so many bytes from one address to another.
    #[doc(alias("mtu"))]
    pub fn set_size_limit(&self, from: usize, to: usize, bytes: usize) {
        self.state().size_limits.insert((from, to), bytes);
    }

    /// Changes how it treats datagrams from now on.
    pub fn set_conditions(&self, conditions: Conditions) {
        self.state().conditions = conditions;
    }
}

/// One peer's end of a [`Network`].
#[doc(alias("SimulatedSocket"))]
pub struct Endpoint {
    network: Network,
    address: usize,
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint").field("address", &self.address).finish_non_exhaustive()
    }
}

impl Transport for Endpoint {
    type Address = usize;

    fn send(&mut self, to: &usize, datagram: &[u8]) {
        let state = &mut *self.network.state();
        let Conditions { loss, duplicates, latency, jitter } = state.conditions;
        let path = (self.address, *to);
        let is_too_long = state.size_limits.get(&path).is_some_and(|&limit| datagram.len() > limit);
        let is_lost = state.dice.hits(loss) || state.cuts.contains(&path) || is_too_long;
        let copies = if is_lost { 0 } else { 1 + u8::from(state.dice.hits(duplicates)) };
        for _ in 0..copies {
            let delay = latency.saturating_sub(jitter) + jitter * state.dice.below(2001) / 1000;
            state.sent += 1;
            state.in_flight.insert((*to, state.now + delay, state.sent), (self.address, datagram.to_vec()));
        }
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        let state = &mut *self.network.state();
        let (&first, _) =
            state.in_flight.range((self.address, Duration::ZERO, 0)..=(self.address, state.now, u64::MAX)).next()?;
        state.in_flight.remove(&first)
    }

    fn now(&self) -> Duration {
        self.network.now()
    }

    /// From the network's seed, so that a match can be played again exactly.
    fn nonce(&mut self) -> u64 {
        let dice = &mut self.network.state().dice;
        u64::from(dice.below(u32::MAX)) << 32 | u64::from(dice.below(u32::MAX))
    }
}
