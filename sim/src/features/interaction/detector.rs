//! The detector: what each player is about to interact with.
//!
//! It scans at a fixed period, within reach and a cone. It keeps some candidates by priority, then distance, then id.
//! The best is the nearest, once the level's bonuses for priority and aim are taken off. A tie goes to the lower id.

use core::cell::OnceCell;
use core::cmp::{Ordering, Reverse};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::check::{offer_for, top_choice, visit_offers};
use crate::kernel::commands::is_free_for;
use crate::kernel::content::{Activation, Mode, PlayerDef, Priority};
use crate::kernel::data::{ActorId, PropId};
use crate::kernel::messages::{Choice, Command, Happening, Request, verbs};
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::space::{ANY, actor_box, axis_of, eye_in, is_in_sight_past, visit_props};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, Doing, View};

/// How many candidates are held without allocating.
const INLINE: usize = 16;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct DetectorScan {
    /// In order of id, so that moving among them changes nothing.
    candidates: SmallVec<[PropId; INLINE]>,
    best: Option<PropId>,
    confirmed: bool,
    forced: Option<PropId>,
}

impl Table for DetectorScan {
    const NAME: &str = "detector";
    type Key = ActorId;
}

/// Where a player's detector stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DetectorState {
    /// Nothing is near.
    NoTarget,
    /// There is a best target, but none of its options is enabled.
    InRange,
    /// The best target has an enabled option.
    Confirmed,
    /// An interaction is under way, and scanning is paused.
    Interacting,
}

/// What a player's detector last found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias("Focus", "InteractionTarget"))]
pub struct Detection<'a> {
    /// Where it stands.
    pub state: DetectorState,
    /// The prop to highlight and prompt for.
    pub target: Option<PropId>,
    /// All that it is weighing, in order of id.
    pub candidates: &'a [PropId],
}

struct Candidate {
    prop: PropId,
    priority: Priority,
    distance: Fx,
    is_aimed_at: bool,
}

type Candidates = SmallVec<[Candidate; INLINE]>;

impl Candidate {
    fn score(&self, player: &PlayerDef) -> Fx {
        let aim = if self.is_aimed_at { player.aim_bonus } else { Fx::ZERO };
        player.priority_bonus * Fx::int(self.priority as i32) + aim - self.distance
    }
}

impl View {
    /// What a player's detector last found.
    pub fn detection(&self, actor: impl Into<ActorId>) -> Detection<'_> {
        let actor = actor.into();
        let scan = self.get::<DetectorScan>(actor);
        let (state, target) = match (self.interaction(actor), scan.and_then(|scan| Some((scan.best?, scan.confirmed))))
        {
            (Some(interaction), _) => (DetectorState::Interacting, Some(interaction.target)),
            (None, Some((best, true))) => (DetectorState::Confirmed, Some(best)),
            (None, Some((best, false))) => (DetectorState::InRange, Some(best)),
            (None, None) => (DetectorState::NoTarget, None),
        };
        Detection { state, target, candidates: scan.map_or(&[], |scan| &scan.candidates) }
    }
}

/// Adds a player's candidates to `found`, in no promised order.
fn find_candidates(view: &View, actor: ActorId, found: &mut Candidates) {
    let Some(state) = view.actor(actor).filter(|_| is_free_for(view, actor, Doing::Interacting).is_ok()) else {
        return;
    };
    let bounds = actor_box(view, actor, state);
    let player = view.content.player();
    let edge = view.content.cone_edge;
    let axis = axis_of(&bounds);
    let held = view.grip(actor).map(|grip| grip.body);
    let (facing, mut cover) = (OnceCell::new(), None);
    // How far a box's nearest point is along the player's facing, and the way to that point.
    let bearing = |target: &Bounds| {
        let way = Vec3 { z: Fx::ZERO, ..target.nearest(state.position) - state.position };
        (facing.get_or_init(|| state.facing.direction()).dot(way), way)
    };
    let is_in_cone = |(ahead, way): (Fx, Vec3)| match edge.cmp(&Fx::ZERO) {
        _ if player.cone >= Fx::int(360) => true,
        Ordering::Equal => ahead >= Fx::ZERO,
        _ => ahead >= way.length() * edge,
    };
    let is_near = |target: &Bounds| axis.gap(target).is_within(player.reach) && is_in_cone(bearing(target));
    visit_props::<ANY>(view, state.room, &bounds.grown(player.reach), is_near, |prop, target| {
        let is_usable = prop.activation() == Activation::Action && held != Some(prop.id());
        if !is_usable || prop.carrier().is_some() || prop.is_working().is_err() {
            return;
        }
        let offset = axis.gap(target);
        let mut priority = None;
        visit_offers(view, actor, prop, |offer| {
            priority = priority.max(offer.range.is_none_or(|range| offset.is_within(range)).then_some(offer.priority));
        });
        if let Some(priority) = priority {
            let (ahead, way) = bearing(target);
            let is_aimed_at = ahead >= way.length() * view.content.aim_edge;
            let candidate = Candidate { prop: prop.id(), priority, distance: offset.length(), is_aimed_at };
            let is_seen = || is_in_sight_past(view, eye_in(&bounds), state.room, target, Some(prop.id()), &mut cover);
            keep_best(found, player.candidates, candidate, is_seen);
        }
    });
}

/// Adds a candidate that is seen, in place of the worst if there is no room and it is better.
fn keep_best(found: &mut Candidates, most: u8, candidate: Candidate, is_seen: impl FnOnce() -> bool) {
    let rank = |candidate: &Candidate| (Reverse(candidate.priority), candidate.distance, candidate.prop);
    if found.len() < usize::from(most) {
        if is_seen() {
            found.push(candidate);
        }
    } else if let Some(worst) = found.iter_mut().max_by_key(|it| rank(it)).filter(|it| rank(&candidate) < rank(it))
        && is_seen()
    {
        *worst = candidate;
    }
}

impl Ctx<'_> {
    /// Makes a prop a player's target whatever else is near, or with `None` lets the detector choose again.
    pub fn force_target(&mut self, actor: ActorId, target: Option<PropId>) {
        self.update(actor, |scan: &mut DetectorScan| scan.forced = target);
        run_scan(self, actor);
    }
}

pub(crate) fn run_scan(ctx: &mut Ctx<'_>, actor: ActorId) {
    if ctx.interaction(actor).is_some() {
        return;
    }
    let mut found = Candidates::new();
    let mut new = DetectorScan::default();
    find_candidates(ctx, actor, &mut found);
    for candidate in found.iter() {
        new.candidates.push(candidate.prop);
    }
    new.candidates.sort_unstable();
    let old = ctx.get::<DetectorScan>(actor);
    let forced = old.and_then(|old| old.forced).filter(|&prop| ctx.prop(prop).is_some());
    let rank = |candidate: &&Candidate| (Reverse(candidate.score(ctx.content.player())), candidate.prop);
    let best = forced.or_else(|| found.iter().min_by_key(rank).map(|best| best.prop));
    let choice = best.and_then(|best| top_choice(ctx, actor, best, forced.is_none())).filter(Choice::is_enabled);
    let choice = choice.map(|choice| (choice.offer.verb, choice.offer.mode));
    new.best = best;
    new.confirmed = choice.is_some();
    new.forced = forced;
    let approached = old.is_none_or(|old| (old.best, old.confirmed) != (best, true));
    if old.map_or(best.is_some(), |old| *old != new) {
        replace_scan(ctx, actor, &ctx.read(actor), new);
    }
    if let Some(((verb, Mode::Auto), target)) = choice.zip(best).filter(|_| approached) {
        // Walking up to a door or a chest opens it, and never shuts it.
        let opens = verb == verbs::USE && offer_for(ctx, &Request::new(actor, verbs::OPEN, target)).is_some();
        _ = ctx.command(actor, Command::verb(if opens { verbs::OPEN } else { verb }, target));
    }
}

pub(super) fn clear_scan(ctx: &mut Ctx<'_>, actor: ActorId) {
    replace_scan(ctx, actor, &ctx.read(actor), DetectorScan::default());
}

fn replace_scan(ctx: &mut Ctx<'_>, actor: ActorId, old: &DetectorScan, new: DetectorScan) {
    for &prop in old.candidates.iter().filter(|prop| !new.candidates.contains(prop)) {
        ctx.emit(Happening::CandidateExited { actor, prop });
    }
    for &prop in new.candidates.iter().filter(|prop| !old.candidates.contains(prop)) {
        ctx.emit(Happening::CandidateEntered { actor, prop });
    }
    if old.best != new.best {
        if let Some(prop) = old.best {
            ctx.emit(Happening::TargetLost { actor, prop });
        }
        if let Some(prop) = new.best {
            ctx.emit(Happening::TargetFound { actor, prop });
        }
    }
    let [was, now] = [old, &new].map(|scan| scan.best.filter(|_| scan.confirmed));
    if was != now {
        if let Some(prop) = was {
            ctx.emit(Happening::Highlight { actor, prop, on: false });
        }
        if let Some(prop) = now {
            ctx.emit(Happening::Highlight { actor, prop, on: true });
        }
    }
    ctx.write(actor, new);
}
