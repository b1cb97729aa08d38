//! The checks that a soak makes on every tick, and what it calls a failure.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

use tickwire_sim::{Control, Input, Tick, World};

use crate::cli::audit::Audit;
use crate::script::Script;
use crate::synctest::SyncTest;

/// How many ticks are rewound after each one.
pub(super) const REWIND: usize = 8;

/// Two failures of one kind count as the same bug while shrinking.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Kind {
    Sync,
    Items,
    /// One of the game's own checks.
    Check(usize),
    /// The expectation on a line.
    Expectation(Option<usize>),
    /// A panic at a place in the source.
    Panic(String),
    Network,
}

impl Kind {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Sync => "sync",
            Self::Items => "items",
            Self::Check(_) => "check",
            Self::Expectation(_) => "expectation",
            Self::Panic(_) => "panic",
            Self::Network => "network",
        }
    }
}

#[derive(Clone)]
pub(super) struct Failing {
    pub(super) kind: Kind,
    pub(super) tick: Tick,
    pub(super) message: String,
}

thread_local! {
    /// While a trial runs on this thread, where and why it last panicked.
    static PANIC: RefCell<Option<(String, String)>> = const { RefCell::new(None) };
}

/// Keeps a trial's panics off standard error, since shrinking repeats one hundreds of times.
pub(super) fn hush_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        let caught = (place, info.payload_as_str().unwrap_or("no message").to_owned());
        PANIC.with_borrow_mut(|last| if last.is_some() { *last = Some(caught) } else { usual(info) });
    }));
}

/// Runs a trial, for which a panic is one more failure. It gets a place to keep the tick that it is working on.
pub(super) fn guarded(trial: impl FnOnce(&mut Tick) -> Result<(), Failing>) -> Result<(), Failing> {
    let mut tick = 0;
    PANIC.set(Some(Default::default()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| trial(&mut tick)));
    let (place, why) = PANIC.take().unwrap_or_default();
    outcome.unwrap_or_else(|_| {
        Err(Failing { message: format!("a panic at {place}: {why}"), kind: Kind::Panic(place), tick })
    })
}

pub(super) struct Watch<'a> {
    /// Without one the world is only stepped, which is many times faster.
    pub(super) sync: Option<SyncTest>,
    pub(super) audit: Audit<'a>,
    pub(super) standing: Option<Script>,
}

/// The first of a script's expectations that the world's tick breaks.
pub(super) fn expect(script: &Script, world: &World) -> Result<(), Failing> {
    script.failures(world).first().map_or(Ok(()), |broken| {
        let line = script.line(broken.line.unwrap_or(0));
        let found = broken.message.split_once(": ").map_or(&*broken.message, |parts| parts.1);
        let message = format!("`{line}` does not hold: {found}");
        Err(Failing { kind: Kind::Expectation(broken.line), tick: world.tick(), message })
    })
}

impl Watch<'_> {
    pub(super) fn step(&mut self, world: &mut World, inputs: &[Input], controls: &[Control]) -> Result<(), Failing> {
        let tick = world.tick() + 1;
        let stepped = match &mut self.sync {
            Some(sync) => sync.step(world, inputs, controls),
            None => Ok(_ = world.step(inputs, controls)),
        };
        stepped.map_err(|fault| Failing { kind: Kind::Sync, tick, message: fault.to_string() })?;
        self.look(world)
    }

    /// The checks that need no stepping.
    pub(super) fn look(&mut self, world: &World) -> Result<(), Failing> {
        self.audit.check(world).map_err(|breach| Failing {
            kind: breach.check.map_or(Kind::Items, Kind::Check),
            tick: world.tick(),
            message: breach.message,
        })?;
        self.standing.iter().try_for_each(|script| expect(script, world))
    }
}
