//! A desync report: two peers' states at the first bad tick, and a short replay that leads up to it.
//!
//! States are kept with their field names, so any later build can compare them without running the rules.

use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};
use tickwire_sim::internal::compact;
use tickwire_sim::{Control, Digest, Input, Record, Tick, Versions, World};

use crate::{Difference, Frame, block};

pub(crate) const MAGIC: [u8; 8] = *b"TWREPORT";
const FORMAT: u32 = 1;

/// Why bytes are not a usable report.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ReportError {
    /// The source failed.
    #[error("cannot read it: {0}")]
    Io(#[from] io::Error),
    /// They are something else.
    #[error("this is not a Tickwire desync report")]
    NotAReport,
    /// A later release wrote them.
    #[error("the report has format {found}; this build reads up to {FORMAT}")]
    #[non_exhaustive]
    FormatTooNew { found: u32 },
    /// They were cut short or changed.
    #[error("the report is cut short or damaged: {cause}")]
    #[non_exhaustive]
    Damaged { cause: String },
}

/// What kind of thing made two runs differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// They had different levels, seeds or start states.
    DifferentContent,
    /// They were given different inputs for the tick.
    DifferentInputs,
    /// Something other than a step changed the state.
    ChangedOutsideTick,
    /// The same step from the same state gave two results.
    NotDeterministic,
}

impl Fault {
    /// Its name, such as `different_inputs`.
    pub fn name(self) -> &'static str {
        match self {
            Self::DifferentContent => "different_content",
            Self::DifferentInputs => "different_inputs",
            Self::ChangedOutsideTick => "changed_outside_tick",
            Self::NotDeterministic => "not_deterministic",
        }
    }
}

/// One peer's account of a tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("StateDump", "DesyncState"))]
pub struct Testimony {
    /// The peer's lowest seat, if it has one.
    pub seat: Option<u8>,
    /// Its rules and build.
    pub versions: Versions,
    /// Its level's content hash.
    pub level: Digest,
    /// The inputs that it ran the tick with.
    pub inputs: Vec<Input>,
    /// The control commands that it ran the tick with.
    pub controls: Vec<Control>,
    /// The tick's hash there.
    pub hash: Digest,
    /// Its state after the tick.
    pub records: Vec<Record>,
    /// The same, as a snapshot.
    pub snapshot: Vec<u8>,
    /// Whether its state changed between steps, or in place behind the store's back.
    pub changed_outside: bool,
    /// The hash that it got by running the tick again, from a snapshot of the tick before.
    pub rerun: Digest,
}

impl Testimony {
    /// The account of `world`'s last tick, which ran `frame` and must still be in its journal. `stepped` is the hash
    /// that the world had straight after that step.
    pub fn of(world: &World, frame: &Frame, stepped: Digest, seat: Option<u8>) -> io::Result<Self> {
        let mut before = world.clone();
        before.rewind_to(frame.tick.saturating_sub(1)).map_err(io::Error::other)?;
        let mut again = World::restore(world.content().clone(), &before.snapshot()).map_err(io::Error::other)?;
        again.step(&frame.inputs, &frame.controls);
        Ok(Self {
            seat,
            versions: world.versions(),
            level: world.content().hash(),
            inputs: frame.inputs.clone(),
            controls: frame.controls.clone(),
            hash: world.hash(),
            records: world.records().map_err(io::Error::other)?,
            snapshot: world.snapshot(),
            changed_outside: stepped != world.hash() || before.audit() != before.hash(),
            rerun: again.hash(),
        })
    }
}

/// All that is needed to explain a desync, in one file.
///
/// The driver makes these itself. A game with netcode of its own gathers one [`Testimony`] from each side:
///
/// ```
/// # use tickwire_replay::*;
/// # use tickwire_sim::*;
/// # let rules = Rules::standard();
/// # let mut world = World::with_seats(rules.compile(&Level::new("empty"))?, 7, 1);
/// let lead_up = Recorder::new(Vec::new(), &world)?.finish()?;
/// let account = |seat: u8, input: Input| {
///     let mut world = world.clone();
///     world.step(&[input], &[]);
///     Testimony::of(&world, &Frame::new(&world, &[input], &[]), world.hash(), Some(seat))
/// };
/// let sides = [account(0, Input::default())?, account(1, Input::default().holding(Button::Crouch, true))?];
/// let mut file = Vec::new();
/// Report::new(1, sides, lead_up).write(&mut file)?;
///
/// let report = Report::read(&file[..])?;
/// assert_eq!((report.fault(), &*report.differences()[0].field), (Fault::DifferentInputs, "crouched"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("DesyncReport", "SyncReport"))]
pub struct Report {
    /// The first tick that differs.
    pub tick: Tick,
    /// The account of the peer that wrote the report, and that of one which differs from it.
    pub sides: [Testimony; 2],
    /// A replay with the level, a keyframe, and the inputs from there to the tick before.
    #[doc(alias = "replay")]
    pub lead_up: Vec<u8>,
}

impl Report {
    /// A report of two accounts of one tick.
    pub fn new(tick: Tick, sides: [Testimony; 2], lead_up: Vec<u8>) -> Self {
        Self { tick, sides, lead_up }
    }

    /// The fields in which the two states differ.
    pub fn differences(&self) -> Vec<Difference> {
        Difference::of_states(&self.sides[0].records, &self.sides[1].records)
    }

    /// The kind of fault, by what the peers found when it happened.
    pub fn fault(&self) -> Fault {
        match &self.sides {
            [a, b] if a.level != b.level => Fault::DifferentContent,
            [a, b] if (&a.inputs, &a.controls) != (&b.inputs, &b.controls) => Fault::DifferentInputs,
            [a, b] if a.changed_outside || b.changed_outside => Fault::ChangedOutsideTick,
            _ => Fault::NotDeterministic,
        }
    }

    /// Writes it in one call, and flushes.
    pub fn write(&self, mut sink: impl Write) -> io::Result<()> {
        let mut body = Vec::new();
        compact::put(&mut body, self).map_err(io::Error::other)?;
        let mut bytes = [&MAGIC[..], &FORMAT.to_le_bytes(), &block::pack(&body)?].concat();
        bytes.extend(*blake3::hash(&bytes).as_bytes());
        sink.write_all(&bytes).and_then(|()| sink.flush())
    }

    /// Reads one from any game or rules version.
    pub fn read(mut source: impl Read) -> Result<Self, ReportError> {
        let mut bytes = Vec::new();
        let damaged = |cause: &dyn ToString| ReportError::Damaged { cause: cause.to_string() };
        source.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
        if bytes != MAGIC {
            return Err(ReportError::NotAReport);
        }
        source.take(2 * block::MAX_PAYLOAD_BYTES as u64).read_to_end(&mut bytes)?;
        let whole = bytes.split_last_chunk::<32>().filter(|(body, checksum)| blake3::hash(body) == **checksum);
        let parts = whole.and_then(|(body, _)| body.get(MAGIC.len()..)?.split_first_chunk());
        let (&format, packed) = parts.ok_or_else(|| damaged(&"its checksum does not match"))?;
        match u32::from_le_bytes(format) {
            FORMAT => {
                compact::decode(&block::unpack(packed).map_err(|why| damaged(&why))?).map_err(|why| damaged(&why))
            }
            found => Err(ReportError::FormatTooNew { found }),
        }
    }
}
