//! Tries one move in one state, and takes stock of the world that it leaves. Trials share nothing that they change, so any
//! number can run at once.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use tickwire_levels::internal::Cast;
use tickwire_sim::{ActorId, Command, PropId, World};

use super::acting::{Run, Traces};
use super::atlas::{Atlas, Chart, Reader};
use super::clocks::{Clock, Urgency};
use super::listing::Lister;
use super::model::Model;
use super::moves::{Candidate, Deed, Move};
use super::state::{State, Timeless, hash_of};
use super::zone::Zone;

/// What restoring a world and taking stock of it count for, in ticks, besides their records.
const TRIAL_WORK: u64 = 40;

/// A world that a move has left, and what can be done in it.
pub(super) struct Position {
    pub(super) snapshot: Vec<u8>,
    pub(super) cast: Cast,
    pub(super) state: State,
    /// The same for two that are one state.
    pub(super) key: u64,
    /// The part of the key that is not about where players are.
    pub(super) digest: u64,
    pub(super) moves: Vec<Candidate>,
    pub(super) is_at_goal: bool,
    /// If a clock presses, the ticks until the last is up.
    pub(super) slack: Option<u32>,
    has_cycle: bool,
    /// Why there may be moves that are not listed.
    pub(super) doubt: Option<String>,
    pub(super) is_slippery: bool,
    pub(super) charts: Vec<Arc<Chart>>,
    /// The props that matter and that some player can get to, in order.
    pub(super) in_reach: Vec<PropId>,
}

#[derive(Default)]
pub(super) struct Trial {
    /// `None` if the move could not be made.
    pub(super) position: Option<Position>,
    pub(super) traces: Traces,
    pub(super) charted: Atlas,
    pub(super) work: u64,
}

impl Trial {
    /// With no move, it only lets the world settle.
    pub(super) fn run(model: &Model, atlas: &Atlas, world: World, cast: Cast, play: Option<Move>) -> Self {
        let work = Cell::new(TRIAL_WORK);
        let mut run = Run::new(model, world, cast, &work);
        let clocks = play.map_or(Some(()), |play| run.perform(play)).and_then(|()| run.settle());
        let mut charted = Atlas::default();
        let clocks = clocks.or(run.is_at_goal.then(Vec::new));
        let position = clocks.map(|clocks| take_stock(&run, atlas, &mut charted, &clocks));
        Self { position, traces: run.traces, charted, work: work.get() }
    }
}

fn take_stock(run: &Run<'_>, atlas: &Atlas, charted: &mut Atlas, clocks: &[Clock]) -> Position {
    let Run { model, world, is_at_goal, .. } = run;
    let mut state = State::of(model, world);
    let pressing = || clocks.iter().filter(|clock| clock.urgency == Urgency::Pressing);
    let slack = pressing().map(|clock| clock.ticks).max();
    state.truths.extend(pressing().map(|clock| hash_of(Timeless(&clock.subject))));
    let snapshot = world.snapshot();
    run.spend(snapshot.len() as u64 / 64);
    let mut position = Position {
        snapshot,
        cast: run.cast.clone(),
        key: 0,
        digest: state.digest(),
        doubt: state.has_rolled_enough.then(|| "a roll was tried only so many times".into()),
        state,
        moves: Vec::new(),
        is_at_goal: *is_at_goal,
        slack,
        has_cycle: clocks.iter().any(|clock| clock.urgency == Urgency::Periodic),
        is_slippery: false,
        charts: Vec::new(),
        in_reach: Vec::new(),
    };
    for (seat, player) in world.seats().filter(|_| !is_at_goal) {
        let work = list_moves(run, atlas, charted, &mut position, seat, player.into());
        run.spend(work);
    }
    let reached = position.charts.iter().flat_map(|chart| &chart.reaches).filter(|&&prop| model.matters(prop));
    position.in_reach = reached.copied().collect::<BTreeSet<_>>().into_iter().collect();
    if let Some((seat, line)) = world.seats().find_map(|(seat, player)| Some((seat, world.dialogue(player)?))) {
        let replies = (0..).zip(line.enabled).filter(|reply| reply.1).map(|reply| Some(reply.0)).collect::<Vec<_>>();
        let choose =
            |index| Candidate { play: Move { seat, deed: Deed::Command(Command::Choose { index }) }, is_tame: false };
        position.moves =
            if replies.is_empty() { vec![choose(None)] } else { replies.into_iter().map(choose).collect() };
    }
    if clocks.iter().any(|clock| clock.urgency != Urgency::Harmless) {
        position.moves.push(Candidate { play: Move { seat: 0, deed: Deed::Wait }, is_tame: false });
    }
    if position.has_cycle {
        position.doubt = Some("moves were not tried at every moment of something that repeats".into());
    }
    // While a clock presses it counts where players stand and bodies lie, to within a metre.
    let players = world.seats().filter_map(|(_, player)| Some(world.actor(player)?.position));
    let bodies = model
        .movable
        .iter()
        .filter(|&&it| model.matters(it))
        .filter_map(|&it| world.prop(it))
        .filter(|it| it.kind() == "body");
    let cells = players.chain(bodies.map(|body| body.position())).map(|at| [at.x.floor(), at.y.floor()]);
    let standing: Option<Vec<_>> = slack.map(|_| cells.collect());
    position.key = hash_of((position.state.digest(), standing, is_at_goal));
    position
}

/// Says how much work it took.
fn list_moves(
    run: &Run<'_>,
    atlas: &Atlas,
    charted: &mut Atlas,
    position: &mut Position,
    seat: u8,
    actor: ActorId,
) -> u64 {
    let Run { model, world, .. } = run;
    let Some(own) = world.actor(actor).filter(|_| !world.is_dead(actor)) else { return 0 };
    let mut reader = Reader::new(model, atlas, charted, world, actor);
    let zone = Zone::find(model, world, &mut reader, own.room, own.position);
    if zone.charts.iter().any(|chart| chart.patch.is_cut_short) {
        position.doubt = Some("some of the ground is too large to chart".into());
    }
    let (found, doubt) = (&mut position.moves, &mut position.doubt);
    let is_hurried = position.slack.is_some();
    let has_cycle = position.has_cycle;
    let bodies = Lister { model, world, zone: &zone, seat, actor, is_hurried, has_cycle, found, doubt }.list();
    position.state.truths.push(hash_of((seat, zone.id())));
    position.state.truths.extend(bodies.into_iter().map(|body| hash_of((seat, body, "in reach"))));
    position.is_slippery |= zone.is_slippery;
    let work = reader.work + 2 * zone.charts.len() as u64;
    position.charts.extend(zone.charts);
    work
}
