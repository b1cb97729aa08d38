//! Why a prop changed: the chain from the players' commands to its last change in a replay.
//!
//! ```
//! # use tickwire_replay::{Frame, Recorder};
//! # use tickwire_sim::*;
//! # use tickwire_tools::why;
//! # let rules = Rules::standard();
//! # let mut level = Level::new("porch");
//! # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
//! # let mut world = World::with_seats(rules.compile(&level)?, 7, 1);
//! # let pull = [Input::default().with(Command::verb(verbs::USE, world.content().find_prop("lever").unwrap()))];
//! # let mut recorder = Recorder::new(Vec::new(), &world)?;
//! # world.step(&pull, &[]);
//! # recorder.record(&Frame::new(&world, &pull, &[]))?;
//! # let replay = recorder.finish()?;
//! let found = why::explain(&rules, &replay[..], "lever", None)?;
//! assert_eq!((found.phase.name, found.changed_at()), ("on", Some(1)));
//! assert_eq!(found.chain[0].text, "p0 use lever");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io::Read;
use std::sync::Arc;

use tickwire_replay::{Playback, ReplayError};
use tickwire_sim::internal::did_you_mean;
use tickwire_sim::{Phase, PropId, PropState, Rules, Tick, World};

use crate::causality::CausalGraph;
use crate::causality::formatter::EventFormatter;
pub use crate::causality::step::{Step, StepKind};

/// Why a change could not be explained.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum WhyError {
    /// The replay does not play as far as the tick.
    #[error(transparent)]
    Replay(#[from] ReplayError),
    /// No prop has that name. The hint is empty, or the rest of the sentence.
    #[error("at tick {tick} the level has no prop `{name}`{hint}")]
    #[non_exhaustive]
    NoSuchProp { name: String, tick: Tick, hint: String },
    /// It is a template, and only its copies are in the world.
    #[error("`{name}` is a template; its copies are `{name}#1`, `{name}#2` and so on")]
    #[non_exhaustive]
    Template { name: String },
}

/// A prop at a tick, and how it came to be so.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "causal chain")]
pub struct Explanation {
    /// Its id, or for a spawned prop its template's and its turn, such as `coin#2`.
    pub prop: String,
    /// The tick.
    pub tick: Tick,
    /// What it is then.
    pub phase: Phase,
    /// Its last change and all that led to it, oldest first. It is empty if nothing has changed it.
    ///
    /// It has at most 10,000 steps, and two more for each prop of the level. A longer one, as a loop of wires makes, keeps
    /// both ends and the players' steps, and [`Step::omitted`] marks the gaps.
    pub chain: Vec<Step>,
    /// How far back a chain can go: the tick on which the level or the replay begins.
    pub first_tick: Tick,
    /// Whether no tick was asked for, and the replay stops without its end marker.
    pub is_cut_short: bool,
    /// The version of the built-in rules that the replay runs under.
    pub rules_version: u32,
}

impl Explanation {
    /// The tick of its last change.
    pub fn changed_at(&self) -> Option<Tick> {
        self.chain.last().map(|step| step.tick)
    }
}

/// Explains a prop's last change up to a tick, or to the replay's end. Wrap a file in a `BufReader`.
#[doc(alias = "trace", alias = "provenance")]
pub fn explain(rules: &Rules, mut replay: impl Read, prop: &str, tick: Option<Tick>) -> Result<Explanation, WhyError> {
    explain_from(rules, &mut replay, prop, tick)
}

fn explain_from(rules: &Rules, replay: &mut dyn Read, name: &str, tick: Option<Tick>) -> Result<Explanation, WhyError> {
    let mut playback = Playback::open(rules, replay)?;
    let graph = trace(&mut playback, name, tick)?;
    let world = playback.world();
    let prop = find(world, &graph.formatter, name)?;
    Ok(Explanation {
        prop: graph.formatter.name(world, prop),
        tick: world.tick(),
        phase: world.prop(prop).map_or(PropState::Depleted.called("removed"), |prop| prop.phase()),
        chain: graph.last_change(prop).map(|node| graph.chain(node, graph.most_steps)).unwrap_or_default(),
        first_tick: graph.first_tick,
        is_cut_short: tick.is_none() && !playback.is_complete(),
        rules_version: world.versions().rules,
    })
}

/// Plays to a tick or to the end, and gives the graph of the level that it is then on.
fn trace(playback: &mut Playback<&mut dyn Read>, name: &str, tick: Option<Tick>) -> Result<CausalGraph, ReplayError> {
    let first = playback.world().tick();
    let mut graph = CausalGraph::new(playback.world());
    let mut level = playback.world().content().clone();
    while Some(playback.world().tick()) != tick {
        let stepped = playback.step_with(|world, frame| {
            if !Arc::ptr_eq(&level, world.content()) {
                graph = CausalGraph::new(world);
                level = world.content().clone();
            }
            graph.run(world, frame, &mut |_, _| false);
            graph.prune(world, &[], Some(name));
        })?;
        match (stepped, tick) {
            (Some(_), _) => {}
            (None, Some(wanted)) => {
                return Err(ReplayError::NoSuchTick { wanted, first, last: playback.world().tick() });
            }
            (None, None) => break,
        }
    }
    Ok(graph)
}

fn find(world: &World, formatter: &EventFormatter, name: &str) -> Result<PropId, WhyError> {
    let content = world.content();
    match formatter.find_prop(world, name) {
        Some(prop) if content.is_template(prop) => Err(WhyError::Template { name: name.into() }),
        Some(prop) => Ok(prop),
        None => {
            let ids = content.props().filter_map(|prop| content.prop_id(prop));
            let hint = did_you_mean(name, ids.chain(formatter.spawned().map(|(_, name)| name)));
            Err(WhyError::NoSuchProp { name: name.into(), tick: world.tick(), hint })
        }
    }
}
