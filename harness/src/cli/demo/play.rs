//! The demo's match: every peer in one process, on the simulated network's time.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tickwire_sim::{Content, Happening, Tick, Value, World};

use super::Options;
use crate::bots::Bot;
use crate::net::{Conditions, Driver, DriverError, Endpoint, Network, Notice, Seat, Settings};

/// A match that agrees no new tick for this long, in simulated time, is given up.
const GIVE_UP: Duration = Duration::from_secs(600);

/// What the first peer saw confirmed.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) uses: u64,
    pub(super) refusals: u64,
    pub(super) activations: u64,
    pub(super) crafts: u64,
}

pub(super) struct Match {
    network: Network,
    tick_time: Duration,
    pub(super) peers: Vec<(Driver<Endpoint>, Bot)>,
    pub(super) tally: Tally,
    pub(super) planted: Arc<AtomicBool>,
    pub(super) recording_error: Option<io::Error>,
}

/// Flips the lowest bit of the first whole number in a table's first record. Says whether there was one.
fn plant(world: &mut World, table: &str) -> bool {
    let Some(mut record) = world.records().unwrap_or_default().into_iter().find(|record| record.table == table) else {
        return false;
    };
    let Value::Table(fields) = &mut record.value else { return false };
    let flipped = fields
        .iter_mut()
        .find_map(|(_, value)| if let Value::Int(whole) = value { Some(whole) } else { None })
        .map(|whole| *whole ^= 1);
    flipped.is_some() && world.plant_fault(&record).is_ok()
}

impl Match {
    pub(super) fn new(content: &Arc<Content>, options: &Options) -> Result<Self, DriverError> {
        let network = Network::new(Conditions::new(options.loss, options.latency_ms), options.seed);
        let planted = Arc::new(AtomicBool::new(false));
        let peer = |me: u8| {
            let seats = (0..options.peers).map(|seat| if seat == me { Seat::Local } else { Seat::Remote(seat.into()) });
            let world = World::with_seats(content.clone(), options.seed, options.peers);
            let mut driver = Driver::new(world, network.endpoint(me.into()), seats, &Settings::default())?;
            driver.stop_at(options.ticks);
            if let Some(tick) = options.plant_desync.filter(|_| me + 1 == options.peers) {
                let (table, planted) = (options.plant_in.clone(), planted.clone());
                driver.plant_fault(tick, move |world| planted.store(plant(world, &table), Ordering::Relaxed));
            }
            Ok((driver, Bot::new(options.seed, me)))
        };
        let peers = (0..options.peers).map(peer).collect::<Result<_, DriverError>>()?;
        let tick_time = Duration::from_secs(1) / content.tick_rate();
        Ok(Self { network, tick_time, peers, tally: Tally::default(), planted, recording_error: None })
    }

    /// The peer that records.
    pub(super) fn first(&mut self) -> &mut Driver<Endpoint> {
        &mut self.peers[0].0
    }

    /// Plays until every peer has agreed the last tick or seen a desync.
    pub(super) fn play(&mut self, ticks: Tick) -> Result<(), DriverError> {
        let (mut agreed, mut waited, mut thought_at) = (0, Duration::ZERO, vec![None; self.peers.len()]);
        while waited < GIVE_UP
            && self.peers.iter().any(|(peer, _)| peer.agreed_tick() < ticks && peer.desync().is_none())
        {
            self.network.pass(self.tick_time);
            for (((peer, bot), thought_at), seat) in self.peers.iter_mut().zip(&mut thought_at).zip(0..) {
                // In a stall a bot sees the same tick again, and must not queue its command again.
                if thought_at.replace(peer.world().tick()) != Some(peer.world().tick()) {
                    let input = bot.think(peer.world());
                    peer.input(seat, input)?;
                }
                for notice in peer.advance()?.into_iter().filter(|_| seat == 0) {
                    match notice {
                        Notice::Confirmed { event, .. } => self.tally.add(&event.what),
                        Notice::RecordingStopped(cause) => self.recording_error = Some(cause),
                        _ => {}
                    }
                }
            }
            let now = self.first().agreed_tick();
            waited = if std::mem::replace(&mut agreed, now) == now { waited + self.tick_time } else { Duration::ZERO };
        }
        Ok(())
    }
}

impl Tally {
    fn add(&mut self, what: &Happening) {
        match what {
            Happening::Succeeded { .. } => self.uses += 1,
            Happening::Refused { .. } => self.refusals += 1,
            Happening::Activated { .. } => self.activations += 1,
            Happening::Crafted { .. } => self.crafts += 1,
            _ => {}
        }
    }
}
