//! The search of [`Quirk::RoutesAreLevel`](crate::Quirk::RoutesAreLevel), which a game's rules may have called in an old replay.
//!
//! The search is A* over a square lattice, eight ways from each point. Of equally good points it takes the one nearer
//! the goal, then the one further west, then further south, so every peer finds the same route.

use alloc::collections::{BTreeMap, BinaryHeap};
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::query::USUAL_BUDGET;
use super::{Gait, Route, RouteQuery, Waypoint};
use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::space::{cast_ray, visit_obstacles};
use crate::kernel::tick::View;

/// What a query had unless it was set.
const BUDGET: u32 = 2000;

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
            && cast_ray(self.view, self.room, eye, goal.nearest(eye), |obstacle| !obstacle.overlaps(goal)).is_none()
    }

    /// `None` if the step is blocked, else the prop that it passes through, if any.
    fn step(&self, from: Vec3, to: Vec3) -> Option<Option<PropId>> {
        let standing = self.body.shifted(from);
        let mut clear = true;
        let mut through = None::<PropId>;
        let swept = standing.joined(&self.body.shifted(to));
        visit_obstacles(self.view, self.room, &swept, |obstacle| {
            if obstacle.overlaps(&swept) && !obstacle.overlaps(&self.body.shifted(self.start)) {
                match obstacle
                    .prop()
                    .filter(|&id| self.view.prop(id).is_some_and(|found| (self.query.can_pass)(&found)))
                {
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
                return Route { waypoints: self.trace(Some(point)), arrives: true, spent: self.query.budget - budget };
            }
            nearest = Some(nearest.map_or((remaining, point), |best| best.min((remaining, point))));
            for (dx, dy) in [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)] {
                let length = self.query.spacing * if dx == 0 || dy == 0 { Fx::ONE } else { Fx::milli(1414) };
                self.offer(Some(point), (point.0.saturating_add(dx), point.1.saturating_add(dy)), cost + length);
            }
        }
        Route { waypoints: self.trace(nearest.map(|best| best.1)), arrives: false, spent: self.query.budget - budget }
    }

    /// Walks back from the end, keeping only the points where the route turns or meets a prop.
    fn trace(&self, mut next: Option<Point>) -> Vec<Waypoint> {
        let mut waypoints = Vec::new();
        let mut last_leg = None;
        while let Some(point) = next {
            let Reached { from, through, .. } = self.reached[&point];
            let leg = Some((from.map(|from| (point.0 - from.0, point.1 - from.1)), through));
            if core::mem::replace(&mut last_leg, leg) != leg {
                waypoints.push(Waypoint { room: self.room, at: self.position(point), gait: Gait::Walk, through });
            }
            next = from;
        }
        waypoints.reverse();
        waypoints
    }
}

pub(super) fn find_level_route(view: &View, actor: ActorId, query: &RouteQuery<'_>) -> Option<Route> {
    let (room, bounds) = view.actor_bounds(actor)?;
    let start = bounds.base();
    let mut query = *query;
    query.spacing = query.spacing.max(Fx::milli(50));
    query.budget = if query.budget == USUAL_BUDGET { BUDGET } else { query.budget };
    let mut body = bounds.shifted(-start);
    body.min.z = view.content.player().step.min(body.max.z.half());
    Some(Search { view, query: &query, room, start, body, reached: BTreeMap::new(), open: BinaryHeap::new() }.run())
}
