//! The detector: what each player is about to interact with.
//!
//! It scans at a fixed period, within reach and a cone. It keeps 16 candidates by priority, then distance, then id.
//! The best has the top score: 100 for each step of priority, less 0.5 for each centimetre, plus 50 within 15 degrees
//! of facing. A tie goes to the lower id.

use core::cmp::Reverse;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Mode, Priority, Request, verbs};
use crate::content::Activation;
use crate::data::{ActorId, PropId};
use crate::num::{Angle, Fx, Vec3};
use crate::store::Table;
use crate::tick::{Command, Ctx, Happening, View};

const CANDIDATES: usize = 16;
/// The cosine of 15 degrees.
const AIMED: Fx = Fx::from_bits(4_148_619_834);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scan {
    /// In order of id, so that moving among them changes nothing.
    candidates: SmallVec<[PropId; CANDIDATES]>,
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

impl Candidate {
    fn score(&self) -> Fx {
        Fx::int(100 * self.priority as i32 + if self.is_aimed_at { 50 } else { 0 }) - self.distance * Fx::int(50)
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

    fn candidates(&self, actor: ActorId) -> SmallVec<[Candidate; 2 * CANDIDATES]> {
        let mut found = SmallVec::<[Candidate; 2 * CANDIDATES]>::new();
        let Some(state) = self.actor(actor).filter(|_| self.is_up_and_about(actor).is_ok()) else { return found };
        let (bounds, player) = (self.box_of(actor, state), self.content.player());
        let near = self.find_props(&self.content.grids.props, state.room, &bounds.grown(player.reach), |prop| {
            prop.activation() == Activation::Action
                && prop.carrier().is_none()
                && self.grip(actor).is_none_or(|grip| grip.body != prop.id())
        });
        let mut cone = None;
        for prop in near.into_iter().filter_map(|prop| self.prop(prop)) {
            let Some(offset) = self.offset_to(actor, state.room, &prop.bounds()).filter(|o| o.is_within(player.reach))
            else {
                continue;
            };
            let (facing, edge) =
                *cone.get_or_insert_with(|| (state.facing.direction(), Angle::degrees(player.cone.half()).cos()));
            let way = Vec3 { z: Fx::ZERO, ..prop.bounds().nearest(state.position) - state.position };
            let (ahead, length) = (facing.dot(way), way.length());
            let mut priority = None;
            if (player.cone >= Fx::int(360) || ahead >= length * edge) && self.is_working(prop.id()).is_ok() {
                self.visit_offers(actor, prop.id(), |offer| {
                    priority =
                        priority.max(offer.range.is_none_or(|range| offset.is_within(range)).then_some(offer.priority));
                });
            }
            if let Some(priority) = priority.filter(|_| self.sees(actor, state.room, &prop.bounds(), Some(prop.id()))) {
                found.push(Candidate {
                    prop: prop.id(),
                    priority,
                    distance: offset.length(),
                    is_aimed_at: ahead >= length * AIMED,
                });
            }
        }
        found.sort_unstable_by_key(|candidate| (Reverse(candidate.priority), candidate.distance, candidate.prop));
        found.truncate(CANDIDATES);
        found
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
        let (old, found) = (self.read::<Scan>(actor), self.candidates(actor));
        let forced = old.forced.filter(|&prop| self.prop(prop).is_some());
        let best = forced.or_else(|| found.iter().min_by_key(|c| (Reverse(c.score()), c.prop)).map(|best| best.prop));
        let choice = best.and_then(|best| self.top_choice(actor, best)).filter(|choice| choice.is_enabled());
        let choice = choice.map(|choice| (choice.offer.verb, choice.offer.mode));
        let mut new =
            Scan { candidates: found.iter().map(|c| c.prop).collect(), best, confirmed: choice.is_some(), forced };
        new.candidates.sort_unstable();
        let approached = (old.best, old.confirmed) != (best, true);
        self.replace_scan(actor, &old, new);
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
