//! The checks that a soak makes on every tick.

use serde::{Deserialize, Serialize};
use tickwire_levels::script::Script;
use tickwire_sim::{Control, Happening, Input, Limit, World};

use super::runner::Runner;
use super::{Failure, FailureKind, REWIND_TICKS};
use crate::audit::Audit;
use crate::synctest::joiners::Joiners;
use crate::synctest::{SyncFault, SyncTest};

/// Which parts of the sync test are run. With neither, the world is only stepped, which is many times faster.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct SyncChecks {
    pub(super) rewinds: bool,
    pub(super) joiners: bool,
}

impl SyncChecks {
    pub(super) const NONE: Self = Self { rewinds: false, joiners: false };
    pub(super) const ALL: Self = Self { rewinds: true, joiners: true };
    pub(super) const CHEAPEST_FIRST: [Self; 4] =
        [Self::NONE, Self { rewinds: true, joiners: false }, Self { rewinds: false, joiners: true }, Self::ALL];
}

enum Stepper {
    Plain,
    Joiners(Joiners),
    SyncTest(Box<SyncTest>),
}

impl Stepper {
    fn step(&mut self, world: &mut World, inputs: &[Input], controls: &[Control]) -> Result<(), SyncFault> {
        match self {
            Self::Plain => {
                world.step(inputs, controls);
                Ok(())
            }
            Self::Joiners(joiners) => {
                joiners.before_step(world, inputs, controls);
                world.step(inputs, controls);
                joiners.after_step(world)
            }
            Self::SyncTest(test) => test.step(world, inputs, controls),
        }
    }
}

/// A burst of work is over sooner than this, and a loop never is.
const MOST_OVERRUN_TICKS: u32 = 60;

pub(super) struct Checks<'a> {
    stepper: Stepper,
    audit: Audit<'a>,
    /// The script whose expectations must hold.
    pub(super) script: Option<Script>,
    /// For how many ticks in a row handlers have run, and more was left to do than a tick allows.
    overrun_ticks: u32,
}

impl<'a> Checks<'a> {
    /// Checks the world's first tick.
    pub(super) fn begin(
        runner: &'a Runner,
        world: &World,
        sync: SyncChecks,
        script: Option<Script>,
    ) -> Result<Self, Failure> {
        let isolation = runner.isolation.clone();
        let stepper = match (sync.rewinds, sync.joiners) {
            (false, false) => Stepper::Plain,
            (false, true) => Stepper::Joiners(Joiners::new(isolation)),
            (true, false) => Stepper::SyncTest(SyncTest::new(REWIND_TICKS).into()),
            (true, true) => Stepper::SyncTest(SyncTest::new(REWIND_TICKS).with_isolation(isolation).into()),
        };
        let mut checks = Self { stepper, audit: Audit::new(&runner.checks, world), script, overrun_ticks: 0 };
        checks.check_state(world)?;
        Ok(checks)
    }

    pub(super) fn step(&mut self, world: &mut World, inputs: &[Input], controls: &[Control]) -> Result<(), Failure> {
        let tick = world.tick() + 1;
        let stepped = self.stepper.step(world, inputs, controls);
        stepped.map_err(|fault| Failure::new(FailureKind::Sync, tick, fault.to_string()))?;
        self.check_state(world)?;
        self.check_overrun(world)
    }

    fn check_overrun(&mut self, world: &World) -> Result<(), Failure> {
        let events = || world.events().iter().rev().map(|event| &event.what);
        let is_full = events().any(|what| {
            matches!(what, Happening::LimitReached { limit: Limit::SignalsPerTick | Limit::ScriptSteps, .. })
        });
        let last = events().find_map(|what| if let Happening::HandlerRan { at, .. } = what { Some(at) } else { None });
        let last = last.filter(|_| is_full);
        self.overrun_ticks = last.map_or(0, |_| self.overrun_ticks + 1);
        let Some(at) = last.filter(|_| self.overrun_ticks >= MOST_OVERRUN_TICKS) else { return Ok(()) };
        let message = format!(
            "handlers have had too much to do for {MOST_OVERRUN_TICKS} ticks in a row, as when they set each other off; \
             the last to run was at {at}"
        );
        Err(Failure { kind: FailureKind::Script, tick: world.tick(), message, site: "overrun".into() })
    }

    /// The checks that need no stepping.
    pub(super) fn check_state(&mut self, world: &World) -> Result<(), Failure> {
        let tick = world.tick();
        self.audit.check(world).map_err(|violation| match violation.check {
            Some(check) => {
                Failure { kind: FailureKind::Check, tick, message: violation.message, site: check.to_string() }
            }
            None => Failure::new(FailureKind::Items, tick, violation.message),
        })?;
        for event in world.events() {
            if let Happening::ScriptFailed { at, reason, .. } = &event.what {
                let message = format!("the handler fails at {at}: {reason}");
                return Err(Failure { kind: FailureKind::Script, tick, message, site: at.to_string() });
            }
        }
        let Some(script) = &self.script else { return Ok(()) };
        let Some(broken) = script.failures(world).into_iter().next() else { return Ok(()) };
        let line = script.line(broken.line.unwrap_or(0));
        let found = broken.message.split_once(": ").map_or(&*broken.message, |(_, found)| found);
        // Shrinking moves a line to other ticks, and drops its comment.
        let words = line.split('#').next().unwrap_or(line);
        let site = words.trim_start_matches(|letter: char| letter.is_ascii_digit()).trim().into();
        Err(Failure { kind: FailureKind::Expectation, tick, message: format!("`{line}` does not hold: {found}"), site })
    }
}
