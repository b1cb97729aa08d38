//! The demo's match on a bad network, in memory, for the soak.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use tickwire_replay::Report;
use tickwire_sim::{Content, Digest, Tick, limits};

use super::play::Match;
use super::{Options, end_of};
use crate::net::DriverError;

const LOSS: f64 = 0.2;
const LATENCY_MS: u32 = 80;

#[derive(Clone, Default)]
struct Tape(Arc<Mutex<Vec<u8>>>);

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(in crate::cli) struct Outcome {
    pub(in crate::cli) replay: Vec<u8>,
    /// The first desync report, if there was a desync.
    pub(in crate::cli) report: Option<Report>,
    /// The last tick and hash of each peer that stayed.
    pub(in crate::cli) ends: Vec<Option<(Tick, Digest)>>,
    pub(in crate::cli) rollbacks: u64,
}

/// One more peer knocks a quarter of the way in, and the last of the first ones goes silent half way.
pub(in crate::cli) fn play(content: &Arc<Content>, seed: u64, peers: u8, ticks: Tick) -> Result<Outcome, DriverError> {
    let options = Options {
        level: PathBuf::new(),
        peers,
        ticks,
        seed,
        loss: LOSS,
        latency_ms: LATENCY_MS,
        out: PathBuf::new(),
        plant_desync: None,
        plant_in: String::new(),
        drop: Vec::from_iter((peers > 1).then(|| (peers - 1, ticks.div_ceil(2)))),
        join: Vec::from_iter((usize::from(peers) < limits::SEATS).then(|| ticks.div_ceil(4))),
        lockstep: false,
    };
    let (mut played, tape) = (Match::new(content, &options)?, Tape::default());
    played.play(tape.clone())?;
    let replay = std::mem::take(&mut *tape.0.lock().unwrap_or_else(PoisonError::into_inner));
    Ok(Outcome {
        replay,
        ends: played.peers.iter().filter(|peer| !peer.left).map(end_of).collect(),
        rollbacks: played.peers.iter().map(|peer| peer.driver.stats().rollbacks).sum(),
        report: played.reports.into_iter().min_by_key(|report| report.tick),
    })
}
