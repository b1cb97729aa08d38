//! Finds a way across one room, on the level, within a budget.
//!
//! The search is A* over a square lattice, eight ways from each point. Of equally good points it takes the one nearer
//! the goal, then the one further west, then further south, so every peer finds the same route.

use alloc::collections::{BTreeMap, BinaryHeap};
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt;

use super::queries::cast_ray;
use super::visit_obstacles;
use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::kinds::PropRef;
use crate::kernel::messages::PropState;
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::tick::View;

/// Where to find a route to, and how hard to look.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct RouteQuery<'a> {
    /// The box to get near, with a clear line to it.
    pub goal: Bounds,
    /// How near.
    pub within: Fx,
    /// The most lattice points to look at.
    pub budget: u32,
    /// The distance between lattice points. A gap is sure to be found if it is this much wider than the actor.
    pub spacing: Fx,
    /// Whether the actor could get past a prop that blocks now.
    pub can_pass: &'a dyn Fn(&PropRef<'_>) -> bool,
}

impl fmt::Debug for RouteQuery<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RouteQuery").field("goal", &self.goal).field("within", &self.within).finish_non_exhaustive()
    }
}

impl RouteQuery<'_> {
    /// Looks at up to 2,000 points, half a metre apart, and passes [openable](crate::Traits::openable) props that are not locked.
    pub fn new(goal: Bounds, within: Fx) -> Self {
        let can_pass = &|prop: &PropRef<'_>| prop.traits().opens && prop.state() != PropState::Locked;
        Self { goal, within, budget: 2000, spacing: Fx::milli(500), can_pass }
    }
}

/// A point to walk to in a straight line from the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Waypoint {
    /// The point.
    pub at: Vec3,
    /// A prop that must be opened on the way to it.
    pub through: Option<PropId>,
}

/// A way to a goal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// The points, in order.
    pub waypoints: Vec<Waypoint>,
    /// False if the budget ran out or there is no way. The route then ends at the nearest point that was found.
    pub arrives: bool,
}

type Point = (i32, i32);

#[derive(Clone, Copy)]
struct Reached {
    cost: Fx,
    from: Option<Point>,
    through: Option<PropId>,
    closed: bool,
}

struct Search<'a> {
    view: &'a View,
    query: &'a RouteQuery<'a>,
    room: RoomId,
    start: Vec3,
    /// The actor's box about the origin, less the height that it can step over.
    body: Bounds,
    reached: BTreeMap<Point, Reached>,
    open: BinaryHeap<Reverse<(Fx, Fx, Point)>>,
}

impl Search<'_> {
    fn position(&self, (x, y): Point) -> Vec3 {
        Vec3::new(self.query.spacing * Fx::int(x), self.query.spacing * Fx::int(y), self.start.z)
    }

    fn remaining(&self, at: Vec3) -> Fx {
        let gap = Bounds { min: at, max: at }.gap(&self.query.goal);
        gap.x.max(gap.y) + gap.x.min(gap.y) * Fx::milli(414)
    }

    fn has_arrived(&self, at: Vec3) -> bool {
        let goal = &self.query.goal;
        let eye = Vec3 { z: at.z + self.body.max.z, ..at };
        Bounds { min: at, max: eye }.gap(goal).is_within(self.query.within)
            && cast_ray(self.view, self.room, eye, goal.nearest(eye), |_, obstacle| !obstacle.overlaps(goal)).is_none()
    }

    /// `None` if the step is blocked, else the prop that it passes through, if any.
    fn step(&self, from: Vec3, to: Vec3) -> Option<Option<PropId>> {
        let standing = self.body.shifted(from);
        let mut clear = true;
        let mut through = None::<PropId>;
        let swept = standing.joined(&self.body.shifted(to));
        visit_obstacles(self.view, self.room, &swept, |prop, obstacle| {
            if obstacle.overlaps(&swept) && !obstacle.overlaps(&self.body.shifted(self.start)) {
                match prop.filter(|&id| self.view.prop(id).is_some_and(|found| (self.query.can_pass)(&found))) {
                    Some(id) => through = Some(through.map_or(id, |other| other.min(id))),
                    None => clear = false,
                }
            }
        });
        clear.then_some(through)
    }

    fn offer(&mut self, from: Option<Point>, to: Point, cost: Fx) {
        if self.reached.get(&to).is_some_and(|known| known.closed || known.cost <= cost) {
            return;
        }
        let at = self.position(to);
        if let Some(through) = self.step(from.map_or(self.start, |from| self.position(from)), at) {
            self.reached.insert(to, Reached { cost, from, through, closed: false });
            self.open.push(Reverse((cost + self.remaining(at), self.remaining(at), to)));
        }
    }

    fn run(&mut self) -> Route {
        let [x, y] = [self.start.x, self.start.y].map(|metres| (metres / self.query.spacing).floor());
        for corner in [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(dx, dy)| (x.saturating_add(dx), y.saturating_add(dy))) {
            self.offer(None, corner, (self.position(corner) - self.start).length());
        }
        let mut nearest = None::<(Fx, Point)>;
        let mut budget = self.query.budget;
        while let Some(Reverse((_, remaining, point))) = self.open.pop().filter(|_| budget > 0) {
            let Some(reached) = self.reached.get_mut(&point).filter(|reached| !reached.closed) else { continue };
            let cost = reached.cost;
            reached.closed = true;
            budget -= 1;
            if self.has_arrived(self.position(point)) {
                return Route { waypoints: self.trace(Some(point)), arrives: true };
            }
            nearest = Some(nearest.map_or((remaining, point), |best| best.min((remaining, point))));
            for (dx, dy) in [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)] {
                let length = self.query.spacing * if dx == 0 || dy == 0 { Fx::ONE } else { Fx::milli(1414) };
                self.offer(Some(point), (point.0.saturating_add(dx), point.1.saturating_add(dy)), cost + length);
            }
        }
        Route { waypoints: self.trace(nearest.map(|best| best.1)), arrives: false }
    }

    /// Walks back from the end, keeping only the points where the route turns or meets a prop.
    fn trace(&self, mut next: Option<Point>) -> Vec<Waypoint> {
        let mut waypoints = Vec::new();
        let mut last_leg = None;
        while let Some(point) = next {
            let Reached { from, through, .. } = self.reached[&point];
            let leg = Some((from.map(|from| (point.0 - from.0, point.1 - from.1)), through));
            if core::mem::replace(&mut last_leg, leg) != leg {
                waypoints.push(Waypoint { at: self.position(point), through });
            }
            next = from;
        }
        waypoints.reverse();
        waypoints
    }
}

impl View {
    /// A route for an actor within its room, or `None` if it is not in the world.
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// let (mut level, mut room) = (Level::new("yard"), RoomDef::new("yard"));
    /// let point = |x: i32, y: i32| Vec3::flat(x.into(), y.into());
    /// room.solids.push(Solid::wall(point(2, -2), point(3, 2)));
    /// level.rooms.push(room);
    /// let world = World::with_seats(Rules::standard().compile(&level)?, 7, 1);
    ///
    /// let goal = Bounds::standing(point(6, 0), Vec3::new(Fx::ONE, Fx::ONE, Fx::int(2)));
    /// let route = world.route(PlayerId(0), &RouteQuery::new(goal, Fx::ONE)).unwrap();
    /// assert!(route.arrives && route.waypoints.iter().any(|step| step.at.y.abs() > Fx::int(2)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn route(&self, actor: impl Into<ActorId>, query: &RouteQuery<'_>) -> Option<Route> {
        let actor = actor.into();
        let (room, bounds) = self.actor_bounds(actor)?;
        let start = bounds.base();
        let query = &RouteQuery { spacing: query.spacing.max(Fx::milli(50)), ..*query };
        let mut body = bounds.shifted(-start);
        body.min.z = self.content.player().step.min(body.max.z.half());
        Some(Search { view: self, query, room, start, body, reached: BTreeMap::new(), open: BinaryHeap::new() }.run())
    }
}
