//! The checks that a soak makes on every tick.

use serde::{Deserialize, Serialize};
use tickwire_levels::script::Script;
use tickwire_sim::{Control, Happening, Input, World};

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

pub(super) struct Checks<'a> {
    stepper: Stepper,
    audit: Audit<'a>,
    /// The script whose expectations must hold.
    pub(super) script: Option<Script>,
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
        let mut checks = Self { stepper, audit: Audit::new(&runner.checks, world), script };
        checks.check_state(world)?;
        Ok(checks)
    }

    pub(super) fn step(&mut self, world: &mut World, inputs: &[Input], controls: &[Control]) -> Result<(), Failure> {
        let tick = world.tick() + 1;
        let stepped = self.stepper.step(world, inputs, controls);
        stepped.map_err(|fault| Failure::new(FailureKind::Sync, tick, fault.to_string()))?;
        self.check_state(world)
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
