//! Runs a whole replay again and compares every tick.

use std::io::Read;

use tickwire_sim::{Digest, Rules, Tick, Versions};

use crate::{Playback, ReplayError};

/// How far a replay was good.
#[derive(Debug)]
#[non_exhaustive]
pub struct Verification {
    /// The last tick that matched, and its hash. `None` if not even the start state could be read.
    pub reached: Option<(Tick, Digest)>,
    /// Whether the replay stops without its end marker. What it has may still be good.
    pub truncated: bool,
    /// Whose rules it ran under. `None` if it could not be begun.
    pub versions: Option<Versions>,
    /// What stopped it, if anything did.
    pub error: Option<ReplayError>,
}

impl Verification {
    /// The first tick that ran differently from the recording.
    pub fn first_bad_tick(&self) -> Option<Tick> {
        if let Some(ReplayError::Mismatch { tick }) = self.error { Some(tick) } else { None }
    }
}

/// A replay that could not be begun.
impl From<ReplayError> for Verification {
    fn from(error: ReplayError) -> Self {
        let truncated = matches!(error, ReplayError::CutBeforeStart { .. });
        Self { reached: None, truncated, versions: None, error: Some(error) }
    }
}

/// Runs a replay from its start to its end, or to the first thing wrong. Wrap a file in a `BufReader`.
pub fn verify(rules: &Rules, mut source: impl Read) -> Verification {
    verify_erased(rules, &mut source)
}

fn verify_erased(rules: &Rules, source: &mut dyn Read) -> Verification {
    let mut playback = match Playback::open(rules, source) {
        Ok(playback) => playback,
        Err(error) => return error.into(),
    };
    let error = std::iter::from_fn(|| playback.step().transpose()).find_map(Result::err);
    let reached = Some((playback.world().tick(), playback.world().hash()));
    let versions = Some(playback.world().versions().clone());
    Verification { reached, truncated: error.is_none() && !playback.is_complete(), versions, error }
}
