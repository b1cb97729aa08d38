//! How enemies find their way cheaply: straight if they can, or else along a route that one of their kind has found.
//!
//! Such a trail is state, like all else. New ones are searched for at a steady rate, however many enemies want one, and
//! those that wait go on along the trail that they have.

use serde::{Deserialize, Serialize};

use super::mind::{AT_PLACE, Mind, Place, Subject};
use crate::features::routes::{Gait, RouteQuery, SearchMemory, Walker, Waypoint, find_route};
use crate::kernel::data::Tag;
use crate::kernel::kinds::PropRef;
use crate::kernel::num::{Bounds, Fx, Moment, Vec3};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

/// The most points that one search looks at, and how far apart they are on open ground.
const BUDGET: u32 = 6000;
const SPACING: Fx = Fx::int(2);
/// The points that all enemies' searches look at in a second, on average.
const POINTS_A_SECOND: u32 = 4000;
/// How far off a point may be for an enemy to try walking straight to it.
const STRAIGHT: Fx = Fx::int(16);
/// How long a trail serves before another is looked for, and how long one that does not arrive does.
const FRESH_SECONDS: u32 = 10;
const RETRY_SECONDS: u32 = 2;
/// How many points of trails an enemy tries to join at one thought.
const JOINS: usize = 3;

/// A route that enemies of a kind share. The oldest makes way for the 257th.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Trail {
    number: u32,
    kind: Tag,
    goal: Place,
    arrives: bool,
    made: Moment,
}

impl Table for Trail {
    const NAME: &str = "tickwire:trail";
    type Key = u8;
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct TrailStep {
    waypoint: Waypoint,
    /// The length of the way after it.
    beyond: Fx,
}

impl Table for TrailStep {
    const NAME: &str = "tickwire:trail step";
    type Key = (u8, u32);
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Planning {
    trails_made: u32,
    /// When the searches so far have been paid for.
    free_at: Moment,
}

impl Table for Planning {
    const NAME: &str = "tickwire:planning";
    type Key = ();
}

/// A point of a trail.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct TrailPlace {
    number: u32,
    step: u32,
}

impl TrailPlace {
    fn trail(self, view: &View) -> Option<&Trail> {
        view.get::<Trail>(self.number as u8).filter(|trail| trail.number == self.number)
    }

    fn get(self, view: &View) -> Option<&TrailStep> {
        self.trail(view).and_then(|_| view.get((self.number as u8, self.step)))
    }

    const fn next(self) -> Self {
        Self { step: self.step + 1, ..self }
    }
}

impl Trail {
    /// The further there is to go, the further the goal may have moved.
    fn serves(&self, view: &View, goal: Place, way_left: Fx) -> bool {
        let seconds = if self.arrives { FRESH_SECONDS } else { RETRY_SECONDS };
        self.goal.0 == goal.0
            && (goal.1 - self.goal.1).is_within(Fx::milli(1500).max(way_left.per(3)))
            && view.now().since(self.made) < seconds * view.content.tick_rate()
    }
}

pub(super) fn forget_trails(ctx: &mut Ctx<'_>) {
    ctx.remove_range::<Trail>(0..=u8::MAX);
    ctx.remove_range::<TrailStep>((0, 0)..=(u8::MAX, u32::MAX));
    ctx.remove::<Planning>(());
}

fn opens_nothing(_: &PropRef<'_>) -> bool {
    false
}

impl Subject<'_> {
    /// The query for a route to a place, near enough to strike what stands there.
    pub(super) fn query(&self, view: &View, (room, at): Place, is_prey: bool) -> RouteQuery<'static> {
        let height = if is_prey { view.content.player().crouch_height } else { view.content.player().step };
        let within = if is_prey { self.def.range().min(Fx::milli(1500)) } else { AT_PLACE };
        let mut query = RouteQuery::new(Bounds { min: at, max: at + Vec3::up(height) }, within - within.per(8));
        query.room = Some(room);
        query.budget = BUDGET;
        query.spacing = SPACING;
        query.climbs = self.def.climbs;
        query.uses_props = self.def.opens_doors;
        if !self.def.opens_doors {
            query.can_pass = &opens_nothing;
        }
        query
    }
}

impl Mind {
    fn head_for(&mut self, place: TrailPlace, step: &TrailStep, waypoint: Waypoint) {
        if self.trail.is_none_or(|own| own.number != place.number) {
            // What is left by one trail says nothing of another.
            self.nearest = self.nearest.map(|nearest| nearest.max(step.beyond));
        }
        self.trail = Some(place);
        self.heading = Some(waypoint);
        self.beyond = step.beyond;
    }

    /// Takes the next point of its trail, or stops at the end.
    pub(super) fn pass_point(&mut self, view: &View) {
        match self.trail.map(TrailPlace::next).and_then(|next| Some((next, next.get(view)?))) {
            Some((next, step)) => self.head_for(next, step, step.waypoint),
            None => self.heading = None,
        }
    }

    /// Makes for a point of a trail, if it can be walked to from here.
    fn try_point(&mut self, view: &View, walker: &Walker<'_>, here: Place, place: TrailPlace) -> bool {
        let Some(step) = place.get(view).filter(|step| step.waypoint.gait == Gait::Walk) else { return false };
        let Waypoint { room, at, .. } = step.waypoint;
        let is_near = room == here.0 && (at - here.1).is_within(STRAIGHT);
        let walk = is_near
            .then(|| walker.walk_now(here.1, at))
            .flatten()
            .filter(|it| (it.end.z - at.z).abs() < AT_PLACE.half());
        if let Some(walk) = walk {
            self.head_for(place, step, Waypoint { through: walk.through, ..step.waypoint });
        }
        walk.is_some()
    }

    /// Cuts the corner that it is coming to, if it can. Says whether it has.
    pub(super) fn skip_point(&mut self, view: &View, walker: &Walker<'_>, here: Place) -> bool {
        self.heading.is_some_and(|heading| heading.gait == Gait::Walk)
            && self.trail.is_some_and(|place| self.try_point(view, walker, here, place.next()))
    }

    /// Joins the nearest trail to a goal that it can walk to. One that arrives counts as nearer than any that does not.
    fn join(&mut self, view: &View, walker: &Walker<'_>, here: Place, goal: Place) -> bool {
        let mut nearest = [None::<(bool, Fx, TrailPlace)>; JOINS];
        let far = if goal.0 == here.0 { goal.1.distance(here.1) } else { STRAIGHT };
        for (slot, trail) in view.iter::<Trail>().filter(|(_, it)| it.kind == self.kind && it.serves(view, goal, far)) {
            for ((_, step), TrailStep { waypoint, .. }) in view.range::<TrailStep>((slot, 0)..=(slot, u32::MAX)) {
                let way = waypoint.at - here.1;
                let score = way.x.abs() + way.y.abs() + way.z.abs() * Fx::int(8);
                let mut candidate = (!trail.arrives, score, TrailPlace { number: trail.number, step });
                for kept in nearest.iter_mut().filter(|_| waypoint.room == here.0 && waypoint.gait == Gait::Walk) {
                    match kept {
                        Some(kept) if candidate < *kept => core::mem::swap(kept, &mut candidate),
                        Some(_) => {}
                        None => {
                            *kept = Some(candidate);
                            break;
                        }
                    }
                }
            }
        }
        let joins = |(.., place): (bool, Fx, TrailPlace)| {
            self.try_point(view, walker, here, place.next()) || self.try_point(view, walker, here, place)
        };
        nearest.into_iter().flatten().any(joins)
    }
}

/// Sets the next point on an enemy's way to a goal, if one can be had now.
pub(super) fn find_heading(ctx: &mut Ctx<'_>, subject: &Subject<'_>, mind: &mut Mind, goal: Place) {
    let here = (subject.state.room, subject.state.position);
    let is_committed = mind.heading.is_some_and(|it| it.gait != Gait::Walk)
        && mind.stalled_ticks(ctx.now()) < 30 * ctx.content.tick_rate();
    if is_committed || subject.state.rise != Fx::ZERO {
        return;
    }
    let query = subject.query(ctx, goal, mind.prey.is_some());
    let Some(walker) = Walker::new(ctx, subject.id, &query) else { return };
    let is_near = goal.0 == here.0 && (goal.1 - here.1).is_within(STRAIGHT);
    let gets_there = |end: Vec3| (Fx::ZERO - AT_PLACE..=query.within).contains(&(goal.1.z - end.z));
    if let Some(walk) = is_near.then(|| walker.walk_now(here.1, goal.1)).flatten().filter(|walk| gets_there(walk.end)) {
        mind.heading = Some(Waypoint { room: goal.0, at: walk.end, gait: Gait::Walk, through: walk.through });
        mind.beyond = Fx::ZERO;
        mind.trail = None;
        return;
    }
    let own = mind.trail.and_then(|place| place.trail(ctx)).copied();
    let has_ended = mind.heading.is_none() && own.is_some();
    let is_on_trail = has_ended
        || mind.skip_point(ctx, &walker, here)
        || mind.trail.is_some_and(|place| mind.try_point(ctx, &walker, here, place));
    let way_left = mind.way_left(here.1).unwrap_or_default();
    let is_served = own.is_some_and(|trail| {
        trail.serves(ctx, goal, way_left) && !(has_ended && trail.arrives && !query.is_met(ctx, subject.id))
    });
    let is_shut_out =
        !is_on_trail && mind.heading.and_then(|it| ctx.prop(it.through?)).is_some_and(|door| door.blocks());
    if !is_on_trail {
        mind.stop();
    }
    let is_joined = (is_on_trail && is_served) || (!has_ended && !is_shut_out && mind.join(ctx, &walker, here, goal));
    if let Some(trail) = own.filter(|_| is_shut_out) {
        ctx.remove::<Trail>(trail.number as u8);
    }
    if !is_joined && ctx.now() >= ctx.read::<Planning>(()).free_at {
        search(ctx, subject, &query, mind, goal);
    }
    let arrives = mind.trail.and_then(|place| place.trail(ctx)).map(|trail| trail.arrives);
    if let Some(prey) = mind.prey.filter(|_| arrives == Some(false)) {
        mind.shuns = Some((prey, ctx.now()));
    }
}

fn search(ctx: &mut Ctx<'_>, subject: &Subject<'_>, query: &RouteQuery<'_>, mind: &mut Mind, goal: Place) {
    let mut memory = ctx.scratch.spares.take::<SearchMemory>();
    if let Some(found) = Walker::new(ctx, subject.id, query).map(|walker| find_route(&walker, &mut memory)) {
        let number = ctx.read::<Planning>(()).trails_made;
        let ticks = (found.spent * ctx.content.tick_rate()).div_ceil(POINTS_A_SECOND).max(1);
        ctx.set((), Planning { trails_made: number.wrapping_add(1), free_at: ctx.now().after(ticks) });
        ctx.set(number as u8, Trail { number, kind: mind.kind, goal, arrives: found.arrives, made: ctx.now() });
        store_steps(ctx, number as u8, (subject.state.room, subject.state.position), &memory.waypoints, goal.1);
        mind.trail = Some(TrailPlace { number, step: 0 });
        mind.nearest = None;
        mind.pass_point(ctx);
    }
    ctx.scratch.spares.give_back(memory);
}

/// The first step is where the search began, for others to join at.
fn store_steps(ctx: &mut Ctx<'_>, slot: u8, (room, start): Place, waypoints: &[Waypoint], goal: Vec3) {
    ctx.remove_range::<TrailStep>((slot, 0)..=(slot, u32::MAX));
    let first = Waypoint { room, at: start, gait: Gait::Walk, through: None };
    let mut beyond = Fx::ZERO;
    let mut after = goal;
    for step in (0..=waypoints.len()).rev() {
        let waypoint = step.checked_sub(1).map_or(first, |at| waypoints[at]);
        beyond += core::mem::replace(&mut after, waypoint.at).distance(waypoint.at);
        ctx.set((slot, step as u32), TrailStep { waypoint, beyond });
    }
}
