//! The detector: what each player is about to interact with.
//!
//! It scans at a fixed period, within reach and a cone. It keeps some candidates by priority, then distance, then id.
//! The best is the nearest, once the level's bonuses for priority and aim are taken off. A tie goes to the lower id.

use core::cell::OnceCell;
use core::cmp::{Ordering, Reverse};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Choice, Mode, Priority, Request, verbs};
use crate::content::{Activation, PlayerDef};
use crate::data::{ActorId, PropId};
use crate::num::{Bounds, Fx, Vec3};
use crate::space::{ANY, axis_of, eye_in};
use crate::store::Table;
use crate::tick::{Command, Ctx, Happening, View};

/// How many candidates are held without allocating.
const INLINE: usize = 16;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scan {
    /// In order of id, so that moving among them changes nothing.
    candidates: SmallVec<[PropId; INLINE]>,
    best: Option<PropId>,
    confirmed: bool,
    forced: Option<PropId>,
}

impl Table for Scan {
    const NAME: &str = "detector";
    const SAVED: bool = true;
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
        let scan = self.get::<Scan>(actor);
        let (state, target) = match (self.interaction(actor), scan.and_then(|scan| Some((scan.best?, scan.confirmed))))
        {
            (Some(interaction), _) => (DetectorState::Interacting, Some(interaction.target)),
            (None, Some((best, true))) => (DetectorState::Confirmed, Some(best)),
            (None, Some((best, false))) => (DetectorState::InRange, Some(best)),
            (None, None) => (DetectorState::NoTarget, None),
        };
        Detection { state, target, candidates: scan.map_or(&[], |scan| &scan.candidates) }
    }

    /// Adds a player's candidates to `found`, in no promised order.
    fn find_candidates(&self, actor: ActorId, found: &mut Candidates) {
        let Some(state) = self.actor(actor).filter(|_| self.is_up_and_about(actor).is_ok()) else { return };
        let (bounds, player, edge) = (self.box_of(actor, state), self.content.player(), self.content.cone_edge);
        let (axis, held, facing) = (axis_of(&bounds), self.grip(actor).map(|grip| grip.body), OnceCell::new());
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
        self.visit_props::<ANY>(state.room, &bounds.grown(player.reach), is_near, |prop, target| {
            let is_usable = prop.activation() == Activation::Action && held != Some(prop.id());
            if !is_usable || prop.carrier().is_some() || prop.is_working().is_err() {
                return;
            }
            let (offset, mut priority) = (axis.gap(target), None);
            self.visit_offers(actor, prop, |offer| {
                priority =
                    priority.max(offer.range.is_none_or(|range| offset.is_within(range)).then_some(offer.priority));
            });
            let is_seen = || self.is_in_sight(eye_in(&bounds), state.room, target, Some(prop.id()));
            if let Some(priority) = priority.filter(|_| is_seen()) {
                let (ahead, way) = bearing(target);
                let is_aimed_at = ahead >= way.length() * self.content.aim_edge;
                let candidate = Candidate { prop: prop.id(), priority, distance: offset.length(), is_aimed_at };
                keep_best(found, player.candidates, candidate);
            }
        });
    }
}

/// Adds a candidate, in place of the worst if there is no room and it is better.
fn keep_best(found: &mut Candidates, most: u8, candidate: Candidate) {
    let rank = |candidate: &Candidate| (Reverse(candidate.priority), candidate.distance, candidate.prop);
    if found.len() < usize::from(most) {
        found.push(candidate);
    } else if let Some(worst) = found.iter_mut().max_by_key(|it| rank(it)).filter(|it| rank(&candidate) < rank(it)) {
        *worst = candidate;
    }
}

impl Ctx<'_> {
    /// Makes a prop a player's target whatever else is near, or with `None` lets the detector choose again.
    pub fn force_target(&mut self, actor: ActorId, target: Option<PropId>) {
        self.update(actor, |scan: &mut Scan| scan.forced = target);
        self.scan(actor);
    }

    pub(crate) fn scan(&mut self, actor: ActorId) {
        if self.interaction(actor).is_some() {
            return;
        }
        let (mut found, mut new) = (Candidates::new(), Scan::default());
        self.find_candidates(actor, &mut found);
        found.iter().for_each(|candidate| new.candidates.push(candidate.prop));
        new.candidates.sort_unstable();
        let old = self.get::<Scan>(actor);
        let forced = old.and_then(|old| old.forced).filter(|&prop| self.prop(prop).is_some());
        let rank = |candidate: &&Candidate| (Reverse(candidate.score(self.content.player())), candidate.prop);
        let best = forced.or_else(|| found.iter().min_by_key(rank).map(|best| best.prop));
        let choice = best.and_then(|best| self.top_choice(actor, best, forced.is_none())).filter(Choice::is_enabled);
        let choice = choice.map(|choice| (choice.offer.verb, choice.offer.mode));
        (new.best, new.confirmed, new.forced) = (best, choice.is_some(), forced);
        let approached = old.is_none_or(|old| (old.best, old.confirmed) != (best, true));
        if old.map_or(best.is_some(), |old| *old != new) {
            self.replace_scan(actor, &self.read(actor), new);
        }
        if let Some(((verb, Mode::Auto), target)) = choice.zip(best).filter(|_| approached) {
            // Walking up to a door or a chest opens it, and never shuts it.
            let opens = verb == verbs::USE && self.offer_for(&Request::new(actor, verbs::OPEN, target)).is_some();
            _ = self.command(actor, Command::verb(if opens { verbs::OPEN } else { verb }, target));
        }
    }

    pub(crate) fn clear_scan(&mut self, actor: ActorId) {
        self.replace_scan(actor, &self.read(actor), Scan::default());
    }

    fn replace_scan(&mut self, actor: ActorId, old: &Scan, new: Scan) {
        for &prop in old.candidates.iter().filter(|prop| !new.candidates.contains(prop)) {
            self.emit(Happening::CandidateExited { actor, prop });
        }
        for &prop in new.candidates.iter().filter(|prop| !old.candidates.contains(prop)) {
            self.emit(Happening::CandidateEntered { actor, prop });
        }
        if old.best != new.best {
            old.best.into_iter().for_each(|prop| self.emit(Happening::TargetLost { actor, prop }));
            new.best.into_iter().for_each(|prop| self.emit(Happening::TargetFound { actor, prop }));
        }
        let [was, now] = [old, &new].map(|scan| scan.best.filter(|_| scan.confirmed));
        if was != now {
            was.into_iter().for_each(|prop| self.emit(Happening::Highlight { actor, prop, on: false }));
            now.into_iter().for_each(|prop| self.emit(Happening::Highlight { actor, prop, on: true }));
        }
        self.write(actor, new);
    }
}
