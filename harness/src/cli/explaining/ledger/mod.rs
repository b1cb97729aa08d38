//! What led to what. Ticks are run as deeds, and each deed that matters is kept as a step, with the steps behind it.
//!
//! A step follows from the one that sent its signal or set its timer, and from its [`Influences`].

mod influences;
mod step;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde_json::Value as Json;
use tickwire_replay::Frame;
use tickwire_sim::{Cause, Deed, Link, PropId, Record, Tick, World};

use self::influences::{Influences, Touched};
use self::step::Step;
use super::Report;
use super::teller::Teller;
use crate::cli::report::counted;

/// How many steps are printed from each end of a long chain, and how many commands from between them.
const ENDS: usize = 20;
const MOST_COMMANDS: usize = 100;

pub(super) struct Ledger {
    pub(super) teller: Teller,
    first_tick: Tick,
    steps: Vec<Step>,
    /// Who began each signal and timer that is still to come.
    pending: BTreeMap<Link, VecDeque<usize>>,
    influences: Influences,
}

/// Whether scripts were asked and none ran, as happens on most turns of one that repeats.
fn is_idle_hook(deed: &Deed) -> bool {
    matches!(deed.cause, Cause::Signal { from: None, .. }) && deed.to.is_none() && deed.events.is_empty()
}

impl Ledger {
    pub(super) fn new(world: &World) -> Self {
        let (steps, pending, influences) = Default::default();
        Self { teller: Teller::new(world), first_tick: world.tick(), steps, pending, influences }
    }

    /// The step that last changed a prop.
    pub(super) fn last_change(&self, prop: PropId) -> Option<usize> {
        self.influences.last_change(prop)
    }

    pub(super) fn tick_of(&self, step: usize) -> Tick {
        self.steps[step].tick
    }

    /// Steps the world. `wants` sees each write with the number that its step will have, and says whether to keep that.
    pub(super) fn run(&mut self, world: &mut World, frame: &Frame, mut wants: impl FnMut(&Record, usize) -> bool) {
        self.teller.before_step(world, &frame.inputs);
        let deeds = world.step_explained(&frame.inputs, &frame.controls);
        self.teller.after_step(world);
        let outers: BTreeSet<usize> = deeds.iter().filter_map(|deed| deed.within).collect();
        let mut kept = BTreeMap::new();
        for (place, deed) in deeds.iter().enumerate() {
            let (this, touched) = (self.steps.len(), Touched::by(deed, world));
            let starter = deed.answers.and_then(|link| self.take_starter(link));
            let is_wanted = deed.writes.iter().filter(|write| wants(write, this)).count() > 0;
            let matters = is_wanted || touched.matters() || outers.contains(&place);
            if !matters && is_idle_hook(deed) {
                // The timer that it sets again is put down to whatever first set it.
                let origin = starter.and_then(|timer| self.steps[timer].because.first().copied());
                origin.into_iter().for_each(|origin| self.note_starts(deed, origin));
            } else if matters || !deed.starts.is_empty() {
                let untraced = (deed.answers.is_some() && starter.is_none()).then_some(self.first_tick);
                let mut step = Step::of(deed, world, &self.teller, untraced);
                let outer = deed.within.and_then(|outer| kept.get(&outer).copied());
                let others = self.influences.note(deed, &touched, world, this);
                step.because =
                    BTreeSet::from_iter(starter.into_iter().chain(outer).chain(others)).into_iter().collect();
                step.because.retain(|&earlier| earlier != this);
                self.note_starts(deed, this);
                kept.insert(place, this);
                self.steps.push(step);
            }
        }
    }

    fn note_starts(&mut self, deed: &Deed, step: usize) {
        deed.starts.iter().for_each(|&link| self.pending.entry(link).or_default().push_back(step));
    }

    fn take_starter(&mut self, link: Link) -> Option<usize> {
        let mut starters = self.pending.remove(&link)?;
        let first = starters.pop_front();
        self.pending.extend((!starters.is_empty()).then_some((link, starters)));
        first
    }

    /// Prints a step and all that it follows from, oldest first, and gives the same as JSON.
    pub(super) fn chain(&self, last: usize, report: &mut Report) -> Json {
        let (mut found, mut open) = (BTreeSet::from([last]), vec![last]);
        while let Some(step) = open.pop() {
            open.extend(self.steps[step].because.iter().filter(|&&earlier| found.insert(earlier)));
        }
        let chain: Vec<usize> = found.into_iter().collect();
        let (width, middle) = (self.tick_of(last).to_string().len(), ENDS..chain.len().saturating_sub(ENDS));
        let commands = middle.clone().rev().filter(|&at| self.steps[chain[at]].is_a_players()).take(MOST_COMMANDS);
        let (commands, mut skipped) = (BTreeSet::from_iter(commands), 0);
        for (at, &step) in chain.iter().enumerate() {
            if middle.contains(&at) && !commands.contains(&at) {
                skipped += 1;
                continue;
            } else if skipped > 0 {
                let steps = counted(std::mem::take(&mut skipped), "more step");
                report.line(format_args!("  ... {steps}, which --json lists ..."));
            }
            self.steps[step].print(report, width);
        }
        chain.iter().map(|&step| self.steps[step].to_json(&chain)).collect()
    }
}
