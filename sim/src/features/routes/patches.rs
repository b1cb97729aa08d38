//! All the ground that an actor can walk to and back from, and the ways off it. A solver charts a level with these.
//!
//! A patch ends at each drop, link and threshold, so what lies beyond one can be charted once and kept.

use alloc::vec::Vec;
use core::hash::{Hash, Hasher};

use super::search::{Effort, Node, Search, SearchMemory};
use super::terrain::{Role, Walker, in_room, is_at_rest, is_usable};
use super::{Gait, RouteQuery, Waypoint};
use crate::kernel::content::Activation;
use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::messages::Way;
use crate::kernel::num::{Axis, Bounds, Fx, Vec3};
use crate::kernel::space::{BLOCKERS, visit_props};
use crate::kernel::tick::View;

/// The most points in one patch.
const MOST_POINTS: usize = 200_000;
/// In a room of more square metres than this, points in the open are 2 m apart.
const WIDE_ROOM: i64 = 20_000;

/// Places that can each be walked to from each other.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    /// Where the feet are.
    pub points: Vec<Vec3>,
    /// The threshold that all of those are on.
    pub threshold: Option<PropId>,
    /// Each way off it. A walk's `through` is a threshold that it meets.
    pub exits: Vec<Waypoint>,
    /// Each passage that is entered from it by walking across a threshold, and that threshold.
    pub exits_across: Vec<(Waypoint, PropId)>,
    /// Where the platforms that can be boarded from it stop.
    pub stops: Vec<Vec3>,
    /// A point of a known patch that it turned out to be part of. The rest is then unfinished.
    pub joins: Option<Vec3>,
    /// It was too large to finish.
    pub is_cut_short: bool,
    /// How many points were looked at, in a route's terms.
    pub spent: u32,
}

/// Looks at the ground for one actor.
#[derive(Clone, Copy, Debug)]
pub struct Surveyor<'a> {
    /// The world.
    pub view: &'a View,
    /// Whose size, keys and skills count.
    pub actor: ActorId,
}

impl Surveyor<'_> {
    /// The patch round a point. `thresholds` are the room's boxes that end one.
    pub fn patch(
        &self,
        room: RoomId,
        from: Vec3,
        thresholds: &[(PropId, Bounds)],
        is_known: &mut dyn FnMut(Vec3) -> bool,
    ) -> Patch {
        let query = RouteQuery::new(Bounds::between(from, from), Fx::ZERO);
        let Some(mut walker) = Walker::new(self.view, self.actor, &query) else { return Patch::default() };
        walker.state.room = room;
        walker.state.position = from;
        let span = self.view.content.extents[room.index()].map_or(Vec3::ZERO, |extent| extent.max - extent.min);
        let is_wide = i64::from(span.x.floor()) * i64::from(span.y.floor()) > WIDE_ROOM;
        let spacing = if is_wide { Fx::int(2) } else { query.spacing };
        let mut memory = SearchMemory { offers: Some(Vec::new()), ..SearchMemory::default() };
        let effort = Effort::Walking;
        let search =
            Search { walker, memory: &mut memory, goal_room: room, spacing, spent: 0, effort, shafts_room: None };
        let mut flood = Flood { search, thresholds, patch: Patch::default() };
        flood.run(is_known);
        Patch { spent: flood.search.spent, ..flood.patch }
    }

    /// Feeds in all that can change about the way through an area. Patches in it stand for as long as this does.
    pub fn hash_area(&self, room: RoomId, area: &Bounds, state: &mut impl Hasher) {
        let Self { view, actor } = *self;
        let query = RouteQuery::new(*area, Fx::ZERO);
        let Some(walker) = Walker::new(view, actor, &query) else { return };
        let mut blockers = Vec::new();
        visit_props::<BLOCKERS>(
            view,
            room,
            area,
            |_| true,
            |prop, bounds| {
                let beside = |(axis, sign): (Axis, i32)| bounds.base() + axis.vector(Fx::int(sign));
                let sides = [(Axis::X, 1), (Axis::X, -1), (Axis::Y, 1), (Axis::Y, -1)].map(beside);
                let is_solid = sides.map(|from| walker.role_of_blocker(prop, bounds, from) == Some(Role::Solid));
                // A low door that can be opened is also something to climb, while it is shut.
                let is_step = prop.blocks() && bounds.max.z - bounds.min.z < Fx::int(2);
                if (is_step || is_solid.contains(&true)) && walker.ride_of(prop.id()).is_none() {
                    blockers.push((prop.id(), bounds.min, is_solid));
                }
            },
        );
        blockers.sort_unstable();
        blockers.hash(state);
        for passage in in_room(&view.content.passages, room).filter_map(|prop| view.prop(prop)) {
            if passage.bounds().touches(area) {
                let leads = matches!(passage.way(actor, area.min), Way::LeadsTo(..));
                (passage.id(), leads, is_usable(&passage, &walker)).hash(state);
            }
        }
        for (platform, ride) in in_room(&view.content.carriers, room).filter_map(|prop| walker.ride_of(prop)) {
            let end = (!ride.shuttles).then_some(ride.is_outward);
            (platform.id(), end, ride.sets_off, is_at_rest(&platform, &ride), is_usable(&platform, &walker))
                .hash(state);
        }
    }

    /// Whether the actor would be at a query's goal if it stood at a point in the goal's room.
    pub fn would_meet(&self, query: &RouteQuery<'_>, room: RoomId, feet: Vec3) -> bool {
        Walker::new(self.view, self.actor, query).is_some_and(|walker| walker.is_surely_at_goal(room, feet))
    }
}

struct Flood<'a> {
    search: Search<'a>,
    thresholds: &'a [(PropId, Bounds)],
    patch: Patch,
}

impl Flood<'_> {
    /// Every walk is tried before anything else, as a climb or a leap to a known place is not worth working out.
    fn run(&mut self, is_known: &mut dyn FnMut(Vec3) -> bool) {
        let start = self.search.first_node();
        let bounds = self.search.walker.box_at(start.way.at);
        self.patch.threshold = self.thresholds.iter().find(|it| it.1.overlaps(&bounds)).map(|it| it.0);
        self.add(start, is_known);
        let [mut walked, mut finished] = [0; 2];
        while finished < self.search.memory.nodes.len() && self.patch.joins.is_none() {
            if self.patch.points.len() > MOST_POINTS {
                self.patch.is_cut_short = true;
                return;
            }
            let is_walking = walked < self.search.memory.nodes.len();
            let next = if is_walking { &mut walked } else { &mut finished };
            let at = core::mem::replace(next, *next + 1);
            self.search.effort = if is_walking { Effort::Walking } else { Effort::Leaps };
            let node = self.search.memory.nodes[at];
            if node.tried < Some(self.search.effort)
                && (is_walking || !node.is_in_the_open || self.search.is_near_link(&node))
            {
                self.search.spent += 1;
                self.search.memory.nodes[at].tried = Some(self.search.effort);
                self.search.expand(at as u32, &node);
                self.sort_offers(&node, is_known);
            }
        }
    }

    fn sort_offers(&mut self, from: &Node, is_known: &mut dyn FnMut(Vec3) -> bool) {
        let walker = self.search.walker;
        let here = walker.box_at(from.way.at);
        let around = here.grown(self.search.spacing * Fx::int(3));
        let near: Vec<_> = self.thresholds.iter().filter(|it| it.1.overlaps(&around)).collect();
        let own = self.patch.threshold;
        for next in self.search.memory.offers.replace(Vec::new()).unwrap_or_default() {
            let there = walker.box_at(next.way.at);
            let is_climbed = |bounds: &Bounds| next.way.gait != Gait::Walk && there.min.z >= bounds.max.z;
            let is_met = |bounds: &Bounds| bounds.overlaps(&here.joined(&there)) && !is_climbed(bounds);
            let met = near.iter().find(|it| Some(it.0) != own && is_met(&it.1)).map(|it| it.0);
            let stays_on = own.is_none_or(|own| near.iter().any(|it| it.0 == own && it.1.overlaps(&there)));
            match next.way.gait {
                _ if next.aboard.is_some() => {
                    self.patch.stops.extend(Some(next.way.at).filter(|_| next.way.gait == Gait::Ride));
                    self.search.admit(Node { cost: Fx::ZERO, ..next });
                }
                Gait::Walk if met.is_none() && stays_on && !next.has_fallen => self.add(next, is_known),
                Gait::Walk => self.patch.exits.push(Waypoint { through: met, ..next.way }),
                Gait::Warp if let Some(threshold) = self.threshold_before(&here, &next.way) => {
                    self.patch.exits_across.push((next.way, threshold));
                }
                Gait::Warp | Gait::Alight => self.patch.exits.push(next.way),
                // Of the many climbs and leaps to one place, the first will do.
                _ => {
                    if let Some(at) = self.search.admit(Node { cost: Fx::ZERO, ..next }) {
                        self.search.memory.nodes[at as usize].tried = Some(Effort::Leaps);
                        self.patch.exits.push(Waypoint { through: met, ..next.way });
                    }
                }
            }
        }
    }

    /// The threshold that lies between an actor and the trigger that a warp is by.
    fn threshold_before(&self, here: &Bounds, warp: &Waypoint) -> Option<PropId> {
        let passage =
            self.search.walker.view.prop(warp.through?).filter(|it| it.activation() == Activation::Trigger)?;
        let edge = passage.bounds().nearest(here.centre());
        let way = here.joined(&Bounds::between(edge, edge));
        let is_other = |prop: PropId| Some(prop) != self.patch.threshold && prop != passage.id();
        self.thresholds.iter().find(|it| is_other(it.0) && it.1.overlaps(&way)).map(|it| it.0)
    }

    fn add(&mut self, node: Node, is_known: &mut dyn FnMut(Vec3) -> bool) {
        if self.search.admit(Node { cost: Fx::ZERO, is_goal: false, ..node }).is_some() {
            self.patch.points.push(node.way.at);
            self.patch.joins = self.patch.joins.or_else(|| Some(node.way.at).filter(|&at| is_known(at)));
        }
    }
}

/// The same query, for a route that keeps off some props: it opens none of them, enters none and takes none.
pub fn avoiding<'a>(query: RouteQuery<'a>, avoids: &'a [PropId]) -> RouteQuery<'a> {
    let mut query = query;
    query.avoids = avoids;
    query
}
