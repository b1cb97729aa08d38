//! Replays: a match's levels, start states and inputs, with a check value for every tick.
//!
//! A replay is written append-only in checksummed blocks, so a recorder that is killed leaves a file that is good up
//! to its last whole block, and damage is told apart from a cut.
//!
//! ```
//! use tickwire_replay::{Frame, Recorder, verify};
//! use tickwire_sim::{Input, Level, Rules, World};
//!
//! let rules = Rules::standard();
//! let mut world = World::with_seats(rules.compile(&Level::new("empty"))?, 7, 1);
//! let mut recorder = Recorder::new(Vec::new(), &world)?;
//! for _ in 0..100 {
//!     let inputs = [Input::default()];
//!     world.step(&inputs, &[]);
//!     recorder.record(&Frame::new(&world, &inputs, &[]))?;
//! }
//! let bytes = recorder.finish()?;
//!
//! let report = verify(&rules, &bytes[..]);
//! assert!(report.error.is_none());
//! assert_eq!(report.reached, Some((100, world.hash())));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations)]

mod block;
mod difference;
mod error;
mod frames;
mod playback;
mod reader;
mod recorder;
mod report;
mod verify;

pub use difference::Difference;
pub use error::ReplayError;
pub use frames::Frame;
pub use playback::Playback;
pub use reader::{SegmentSummary, Summary, summarise};
pub use recorder::Recorder;
pub use report::{Fault, Report, ReportError, Testimony};
pub use verify::{Verification, verify};

/// The version of the file format that this build writes.
pub const FORMAT_VERSION: u32 = 2;
