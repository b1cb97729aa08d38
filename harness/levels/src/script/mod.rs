//! Scripts: what each seat does on which tick, and what must then be true. Designers test their levels with them.

mod actions;
pub(crate) mod cast;
pub(crate) mod expect;
pub(crate) mod invariant;
mod journey;
mod parse;
mod seat_line;
mod targets;
mod tokens;
#[doc(hidden)]
pub(crate) mod write;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use tickwire_sim::{Content, Control, Input, Rules, Severity, Tick, World};

use self::actions::Action;
use self::cast::Cast;
use self::expect::Expectation;
use self::invariant::Invariant;
use crate::files::{Diagnostic, Diagnostics, Source};

enum Step {
    Seat(u8, Action),
    Control(Control),
    Expect(Expectation),
}

/// A script, checked against its level, and how far it has been played.
///
/// ```
/// # use tickwire_levels::{files::Source, script::Script};
/// # use tickwire_sim::*;
/// # let mut level = Level::new("porch");
/// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
/// # let content = Rules::standard().compile(&level)?;
/// # let lever = content.find_prop("lever").unwrap();
/// # let pull = Input::default().with(Command::verb(verbs::USE, lever));
/// # let mut world = World::with_seats(content.clone(), 7, 1);
/// let text = "1 p0 use lever\n1 expect lever is on";
/// let mut script = Script::parse(Source::new("porch.script", text), world.rules(), world.content(), 1)?;
/// while world.tick() < script.last_tick() {
///     let (inputs, controls) = script.next(&world);
///     world.step(&inputs, &controls);
///     assert!(script.failures(&world).is_empty());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Script {
    source: Source,
    /// Each tick's steps in the order written, with where each is.
    steps: BTreeMap<Tick, Vec<(Step, Range<usize>)>>,
    invariants: Vec<Invariant>,
    warnings: Diagnostics,
    cast: Cast,
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Script").field("last_tick", &self.last_tick()).finish_non_exhaustive()
    }
}

impl Script {
    /// Reads a script for a level that starts with `players` seats taken, reporting every bad line.
    pub fn parse(source: Source, rules: &Rules, content: &Content, players: u8) -> Result<Self, Diagnostics> {
        parse::parse(source, rules, content, players)
    }

    /// What is odd about it.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// The last tick that it mentions.
    pub fn last_tick(&self) -> Tick {
        self.steps.keys().next_back().copied().unwrap_or(0)
    }

    /// How many expectations it has up to and including a tick, with those for every tick counted once.
    #[doc(hidden)]
    pub fn expectations_until(&self, tick: Tick) -> usize {
        let steps = self.steps.range(..=tick).flat_map(|(_, steps)| steps);
        steps.filter(|step| matches!(step.0, Step::Expect(_))).count() + self.invariants.len()
    }

    /// Its `always` and `never` lines.
    #[doc(hidden)]
    pub fn invariant_lines(&self) -> impl Iterator<Item = &str> {
        self.invariants.iter().map(|line| &self.source.text()[line.span.clone()])
    }

    /// Its other lines, in order of tick and without their comments.
    #[doc(hidden)]
    pub fn timed_lines(&self) -> impl Iterator<Item = &str> {
        self.steps.values().flatten().map(|(_, span)| &self.source.text()[span.clone()])
    }

    /// The text of a line, counted from 1.
    #[doc(hidden)]
    pub fn line(&self, number: usize) -> &str {
        self.source.text().lines().nth(number.saturating_sub(1)).unwrap_or_default().trim()
    }

    /// The inputs by seat and the control commands for the world's next tick. Call it once for each tick, in order.
    pub fn next(&mut self, world: &World) -> (Vec<Input>, Vec<Control>) {
        let mut controls = Vec::new();
        for (step, span) in self.steps.get(&(world.tick() + 1)).into_iter().flatten() {
            match step {
                Step::Seat(seat, action) => self.cast.act(world, *seat, action, span),
                Step::Control(control) => {
                    if let Control::Leave { seat } = control {
                        self.cast.leave(*seat);
                    }
                    controls.push(*control);
                }
                Step::Expect(_) => {}
            }
        }
        (self.cast.inputs(world), controls)
    }

    /// A warning for each `goto` line so far that has found no route.
    pub fn unreached(&self) -> Vec<Diagnostic> {
        let message = "there was no route to there, so the player stood still";
        self.cast.unreached().map(|line| self.source.diagnostic(Severity::Warning, line.clone(), message)).collect()
    }

    /// The expectations for the world's tick that do not hold.
    pub fn failures(&self, world: &World) -> Vec<Diagnostic> {
        let failure = |(step, span): &(Step, Range<usize>)| match step {
            Step::Expect(expectation) => {
                let (holds, found) = expectation.check(world).unwrap_or_else(|empty| (false, empty));
                (!holds).then(|| (span.clone(), found))
            }
            _ => None,
        };
        let timed = self.steps.get(&world.tick()).into_iter().flatten().filter_map(failure);
        timed
            .chain(self.invariants.iter().filter_map(|line| Some((line.span.clone(), line.violation(world)?))))
            .map(|(span, found)| self.source.error(span, format_args!("not so at tick {}: {found}", world.tick())))
            .collect()
    }
}
