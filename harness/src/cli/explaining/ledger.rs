//! What led to what. Ticks are run as deeds, and each deed that matters is kept with the deeds behind it.
//!
//! A deed follows from the one that sent its signal or set its timer. A gate that opens also follows from what latched
//! its other inputs, any other prop from what has worked on it since it last changed, and a script from what last set
//! the facts and props in its conditions.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde_json::{Value as Json, json};
use tickwire_replay::Frame;
use tickwire_sim::{Action, Cause, Deed, Happening, Link, PropId, Record, Scripts, Tag, Thing, Tick, Value, World};

use super::Report;
use super::teller::Teller;
use crate::cli::report::counted;

/// How many deeds that worked on a prop without changing it are remembered.
const MOST_PRIMERS: usize = 32;
/// How many steps are printed from each end of a long chain.
const ENDS: usize = 20;
/// Tables whose keys can look like a prop's, but which are not that prop's state.
const NOT_PROP_STATE: &[&str] = &["attempts", "fact", "inside", "moved late", "named timer", "script"];

struct Step {
    tick: Tick,
    cause: &'static str,
    /// The actor who began its chain.
    by: Option<String>,
    /// The prop that sent its signal, or whose timer it was.
    from: Option<String>,
    waited: u32,
    text: String,
    effects: Vec<String>,
    because: Vec<usize>,
}

pub(super) struct Ledger {
    teller: Teller,
    first_tick: Tick,
    steps: Vec<Step>,
    /// Who began each signal and timer that is still to come.
    pending: BTreeMap<Link, VecDeque<usize>>,
    latches: BTreeMap<(PropId, PropId), usize>,
    primers: BTreeMap<PropId, Vec<usize>>,
    props: BTreeMap<PropId, usize>,
    facts: BTreeMap<Tag, usize>,
}

/// The props that a deed's events say have changed.
fn changed_by(deed: &Deed) -> BTreeSet<PropId> {
    let changes = deed.events.iter().filter(|event| {
        use Happening::{Activated, Enabled, PropChanged, Removed, Spawned};
        matches!(event.what, PropChanged { .. } | Activated { .. } | Enabled { .. } | Spawned { .. } | Removed { .. })
    });
    changes.filter_map(|event| event.what.subject()?.prop()).collect()
}

/// The props whose records a deed wrote.
fn written_by(deed: &Deed, world: &World) -> BTreeSet<PropId> {
    let keys = deed.writes.iter().filter(|write| !NOT_PROP_STATE.contains(&&*write.table)).map(|write| &write.key);
    let owners = keys.map(|key| key.items().first().unwrap_or(key)).filter(|owner| owner.as_text().is_some());
    owners.filter_map(|owner| world.content().read(owner).ok()).collect()
}

impl Ledger {
    pub(super) fn new(world: &World) -> Self {
        let (steps, pending, latches, primers, props, facts) = Default::default();
        Self { teller: Teller::new(world), first_tick: world.tick(), steps, pending, latches, primers, props, facts }
    }

    /// The step that last changed a prop.
    pub(super) fn last_change(&self, prop: PropId) -> Option<usize> {
        self.props.get(&prop).copied()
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
            let starter = deed.answers.and_then(|link| self.take_starter(link));
            let (changed, written) = (changed_by(deed), written_by(deed, world));
            let is_wanted = deed.writes.iter().filter(|write| wants(write, self.steps.len())).count() > 0;
            let sets_fact = deed.events.iter().any(|event| matches!(event.what, Happening::FactChanged { .. }));
            let matters = !(deed.starts.is_empty() && changed.is_empty() && written.is_empty());
            if matters || is_wanted || sets_fact || outers.contains(&place) {
                let mut step = self.tell(world, deed, starter.is_some());
                step.because.extend(starter.into_iter().chain(deed.within.and_then(|outer| kept.get(&outer).copied())));
                self.connect(world, deed, &changed, &written, &mut step.because);
                kept.insert(place, self.steps.len());
                self.steps.push(step);
            }
        }
    }

    fn take_starter(&mut self, link: Link) -> Option<usize> {
        let mut starters = self.pending.remove(&link)?;
        let first = starters.pop_front();
        self.pending.extend((!starters.is_empty()).then_some((link, starters)));
        first
    }

    /// Finds what else the next step needed, and notes what it leaves for later ones.
    fn connect(
        &mut self,
        world: &World,
        deed: &Deed,
        changed: &BTreeSet<PropId>,
        written: &BTreeSet<PropId>,
        because: &mut Vec<usize>,
    ) {
        let (this, content) = (self.steps.len(), world.content());
        deed.starts.iter().for_each(|&link| self.pending.entry(link).or_default().push_back(this));
        for write in deed.writes.iter().filter(|write| write.table == "gate latch") {
            let Ok(latch) = content.read(&write.key) else { continue };
            _ = if write.value == Value::Null { self.latches.remove(&latch) } else { self.latches.insert(latch, this) };
        }
        let mut is_reset = false;
        for event in &deed.events {
            match event.what {
                Happening::FactChanged { fact, .. } => _ = self.facts.insert(fact, this),
                Happening::Signalled { prop, action: Action::Reset, .. } => is_reset |= deed.to == Some(prop),
                Happening::ScriptRan { script, .. } => {
                    let script = content.section::<Scripts>().find(script);
                    for condition in script.iter().flat_map(|script| &script.conditions) {
                        because.extend(condition.fact.as_ref().and_then(|fact| self.facts.get(&fact.tag())));
                        because.extend(condition.prop.as_ref().and_then(|prop| self.props.get(&prop.get())));
                    }
                }
                _ => {}
            }
        }
        let is_deliberate = !matches!(deed.cause, Cause::Movement | Cause::System);
        for &prop in changed.union(written).filter(|prop| is_deliberate || changed.contains(prop)) {
            let primers = self.primers.entry(prop).or_default();
            match world.prop(prop) {
                Some(gate) if gate.kind() == "gate" && gate.is_on() && changed.contains(&prop) => {
                    because.extend(content.inputs(prop).filter_map(|input| self.latches.get(&(prop, input))));
                }
                Some(gate) if gate.kind() == "gate" => {}
                _ if is_reset => primers.clear(),
                _ if changed.contains(&prop) => because.append(primers),
                _ => {
                    primers.push(this);
                    primers.drain(..primers.len().saturating_sub(MOST_PRIMERS));
                }
            }
            self.props.insert(prop, this);
        }
        because.retain(|&step| step != this);
        because.sort_unstable();
        because.dedup();
    }

    fn tell(&self, world: &World, deed: &Deed, is_traced: bool) -> Step {
        let name = |thing: Thing| self.teller.name(world, thing);
        let by = deed.by.map(|actor| name(actor.into()));
        let who = by.as_deref().unwrap_or("something");
        let heading = deed.events.iter().position(|event| match event.what {
            Happening::Succeeded { .. } | Happening::Refused { .. } => deed.cause == Cause::Command,
            Happening::Signalled { prop, .. } => deed.to == Some(prop),
            _ => false,
        });
        let headline = heading.map(|at| self.teller.event(world, &deed.events[at].what));
        let (cause, from, waited, mut text) = match deed.cause {
            Cause::Command => {
                ("command", None, 0, headline.unwrap_or_else(|| format!("{who} works the interact button")))
            }
            Cause::Control => ("control", None, 0, "a control command".into()),
            Cause::Movement => ("movement", None, 0, format!("{who} moves")),
            Cause::Timer { owner, waited } => {
                let owner = Some(owner).filter(|&owner| owner != PropId::NONE.into()).map(name);
                let text =
                    owner.as_ref().map_or("a named timer is up".into(), |owner| format!("{owner}'s timer is up"));
                ("timer", owner, waited, text)
            }
            Cause::Signal { from, waited } => {
                let from = from.map(|prop| name(prop.into()));
                let arrival = headline.or_else(|| deed.to.map(|prop| format!("{} gets word", name(prop.into()))));
                let source = from.as_ref().map(|from| format!(" from {from}")).unwrap_or_default();
                ("signal", from, waited, arrival.unwrap_or_else(|| "the scripts get word".into()) + &source)
            }
            _ => ("system", None, 0, "a system of the rules runs".into()),
        };
        if waited > 0 {
            let seconds = (f64::from(waited) * 100.0 / f64::from(world.content().tick_rate())).round() / 100.0;
            let delay = if cause == "signal" { "a delay of " } else { "" };
            text += &format!(" after {delay}{} ({seconds} s)", counted(waited, "tick"));
        }
        if deed.answers.is_some() && !is_traced {
            text += &format!(", set going by tick {}, where the record begins", self.first_tick);
        }
        let others = deed.events.iter().enumerate().filter(|(at, _)| Some(*at) != heading);
        let effects = others.map(|(_, event)| self.teller.event(world, &event.what)).collect();
        Step { tick: world.tick(), cause, by, from, waited, text, effects, because: Vec::new() }
    }

    /// Prints a step and all that it follows from, oldest first, and gives the same as JSON.
    pub(super) fn chain(&self, last: usize, report: &mut Report) -> Json {
        let (mut found, mut open) = (BTreeSet::from([last]), vec![last]);
        while let Some(step) = open.pop() {
            open.extend(self.steps[step].because.iter().filter(|&&earlier| found.insert(earlier)));
        }
        let chain: Vec<usize> = found.into_iter().collect();
        let (width, middle) = (self.tick_of(last).to_string().len(), ENDS..chain.len().saturating_sub(ENDS));
        for (at, Step { tick, text, effects, .. }) in chain.iter().map(|&step| &self.steps[step]).enumerate() {
            if !middle.contains(&at) {
                report.line(format_args!("  tick {tick:>width$}  {text}"));
                if !effects.is_empty() {
                    report.line(format_args!("       {:width$}    so {}", "", effects.join("; ")));
                }
            } else if at == middle.start {
                report.line(format_args!("  ... {}, which --json lists ...", counted(middle.len(), "more step")));
            }
        }
        let one = |&step: &usize| {
            let Step { tick, cause, by, from, waited, text, effects, because } = &self.steps[step];
            let because: Vec<usize> = because.iter().filter_map(|earlier| chain.binary_search(earlier).ok()).collect();
            json!({
                "tick": tick, "cause": cause, "by": by, "from": from, "waited": waited, "text": text,
                "effects": effects, "because": because,
            })
        };
        chain.iter().map(one).collect()
    }
}
