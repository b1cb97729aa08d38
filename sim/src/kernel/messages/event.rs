//! Events: what a tick did and why, as data. They are outside the hash, and no rule reads them.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use serde::Serialize;

use super::Happening;
use crate::kernel::data::{ActorId, PropId, Thing};
use crate::kernel::num::Tick;

/// Something that happened in a tick.
///
/// ```
/// # use tickwire_sim::*;
/// # let mut level = Level::new("porch");
/// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
/// # let content = Rules::standard().compile(&level)?;
/// # let lever = content.find_prop("lever").unwrap();
/// # let pull = Input::default().with(Command::verb(verbs::USE, lever));
/// # let mut world = World::with_seats(content.clone(), 7, 1);
/// for event in world.step(&[pull], &[]) {
///     match event.what {
///         Happening::PropChanged { prop, to, .. } => assert_eq!((prop, to), (lever, PropState::Open)),
///         Happening::Refused { refusal, .. } => eprintln!("{}", refusal.message()),
///         _ => {}
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// The tick.
    pub tick: Tick,
    /// The actor who started it, however many wires and delays ago.
    pub by: Option<ActorId>,
    /// What was being handled when it happened.
    pub cause: Cause,
    /// What happened.
    pub what: Happening,
}

/// The step just before an event. Following signals and timers back leads to a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// The world's start.
    Start,
    /// A control command.
    Control,
    /// The command of the event's [`by`](Event::by).
    Command,
    /// Something moved.
    Movement,
    /// A game's system.
    System,
    /// A timer came due.
    #[non_exhaustive]
    Timer {
        /// Whose it was.
        owner: Thing,
        /// How many ticks ago it was set.
        waited: u32,
    },
    /// A signal arrived.
    #[non_exhaustive]
    Signal {
        /// The prop that sent it, if one did.
        from: Option<PropId>,
        /// How many ticks ago it was sent.
        waited: u32,
    },
}

/// An event's identity, which another player's late command does not shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct EventId {
    /// The event's tick.
    pub tick: Tick,
    /// Who started it.
    pub origin: Option<ActorId>,
    /// Its [`Happening::name`], or the name of a game's own event.
    pub kind: &'static str,
    /// Its [`Happening::subject`].
    pub subject: Option<Thing>,
    /// How many events with the same four came before it.
    pub ordinal: u32,
}

impl EventId {
    /// The identity of each of a tick's events, in order.
    pub fn of(events: &[Event]) -> Vec<Self> {
        let mut seen = BTreeMap::<Self, u32>::new();
        let identify = |Event { tick, by, what, .. }: &Event| {
            let first = Self {
                tick: *tick,
                origin: *by,
                kind: if let Happening::Game { name, .. } = what { name } else { what.name() },
                subject: what.subject(),
                ordinal: 0,
            };
            Self { ordinal: *seen.entry(first).and_modify(|ordinal| *ordinal += 1).or_insert(0), ..first }
        };
        events.iter().map(identify).collect()
    }
}

/// A line of one of a level's Lua files. It displays as `quest.lua:12`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct SourceLine {
    /// The file, as the level names it.
    pub file: Arc<str>,
    /// The line, counting from 1.
    pub line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
