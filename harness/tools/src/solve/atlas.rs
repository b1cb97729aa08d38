//! The patches of ground that have been charted. Each is kept, and serves for as long as nothing round it has changed.
//!
//! A move reads the shared atlas and adds to one of its own. Those are merged in the order of the moves, so what is known
//! does not depend on which thread ran what.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

use tickwire_sim::internal::{FastHash, Patch, Surveyor};
use tickwire_sim::{ActorId, Bounds, Fx, PropId, RoomId, RouteQuery, Vec3, View};

use super::model::Model;

/// A route's point counts for so many ticks of work.
pub(super) const WORK_A_POINT: u64 = 4;
/// The spacing of a route's points, as a shift of a number's bits.
const HALF_METRE: u32 = 31;

pub(super) struct Chart {
    pub(super) room: RoomId,
    pub(super) patch: Patch,
    /// The same point wherever on it the charting began.
    pub(super) anchor: Vec3,
    /// The level's props that are in reach from it, of those that stay put.
    pub(super) reaches: Vec<PropId>,
    /// All that can bear on it, and a hash of what was there.
    area: Bounds,
    signature: u64,
}

pub(super) type ChartId = (RoomId, Vec3, u64);

impl Chart {
    pub(super) fn id(&self) -> ChartId {
        (self.room, self.anchor, self.signature)
    }

    /// The point that is nearest to a box, if any is within a distance of it.
    pub(super) fn point_near(&self, bounds: &Bounds, within: Fx) -> Option<Vec3> {
        self.points_near(bounds, within).min_by_key(|&point| (point.distance(bounds.base()), point))
    }

    pub(super) fn points_near(&self, bounds: &Bounds, within: Fx) -> impl Iterator<Item = Vec3> {
        let around = bounds.grown(within);
        let points = if self.area.touches(&around) { &self.patch.points[..] } else { &[] };
        let is_near = move |point: &Vec3| {
            (around.min.x..=around.max.x).contains(&point.x) && (bounds.nearest(*point) - *point).is_within(within)
        };
        points.iter().copied().filter(is_near)
    }

    /// A point from which an actor would be at a query's goal.
    pub(super) fn point_at(&self, surveyor: &Surveyor<'_>, query: &RouteQuery<'_>) -> Option<Vec3> {
        let around = query.goal.grown(query.within);
        let is_near = query.room == Some(self.room) && self.area.touches(&around);
        let is_under = |point: Vec3| around.nearest(point).horizontal() == point.horizontal();
        let mut points = self.patch.points.iter().copied().take_while(|_| is_near);
        points.find(|&point| is_under(point) && surveyor.would_meet(query, self.room, point))
    }
}

/// A place, to within a 64th of a metre.
type Spot = (RoomId, u32, u32, u32);

fn spot(room: RoomId, at: Vec3) -> Spot {
    let step = |metres: Fx| ((metres + Fx::milli(3)).to_bits() >> 26) as u32;
    (room, step(at.x), step(at.y), step(at.z))
}

#[derive(Default)]
pub(super) struct Atlas {
    charts: Vec<Arc<Chart>>,
    by_spot: HashMap<Spot, Vec<u32>, FastHash>,
    /// For a landing that is on no chart, the point of one that it is a step from.
    aliases: HashMap<Spot, Vec3, FastHash>,
    pub(super) bytes: usize,
}

impl Atlas {
    fn at(&self, spot: &Spot) -> impl Iterator<Item = &Arc<Chart>> {
        self.by_spot.get(spot).into_iter().flatten().rev().map(|&at| &self.charts[at as usize])
    }

    fn add(&mut self, chart: Arc<Chart>) {
        if self.at(&spot(chart.room, chart.anchor)).all(|known| known.id() != chart.id()) {
            for &point in &chart.patch.points {
                self.by_spot.entry(spot(chart.room, point)).or_default().push(self.charts.len() as u32);
            }
            self.bytes += 100 * (chart.patch.points.len() + chart.patch.exits.len());
            self.charts.push(chart);
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        for chart in other.charts {
            self.add(chart);
        }
        self.aliases.extend(other.aliases);
    }
}

/// Finds the charts of one world for one actor.
pub(super) struct Reader<'a> {
    model: &'a Model,
    shared: &'a Atlas,
    own: &'a mut Atlas,
    pub(super) surveyor: Surveyor<'a>,
    signatures: HashMap<(RoomId, [Vec3; 2]), u64, FastHash>,
    pub(super) work: u64,
}

impl<'a> Reader<'a> {
    pub(super) fn new(model: &'a Model, shared: &'a Atlas, own: &'a mut Atlas, view: &'a View, actor: ActorId) -> Self {
        Self { model, shared, own, surveyor: Surveyor { view, actor }, signatures: HashMap::default(), work: 0 }
    }

    fn signature(&mut self, room: RoomId, area: Bounds) -> u64 {
        *self.signatures.entry((room, [area.min, area.max])).or_insert_with(|| {
            let mut hasher = DefaultHasher::new();
            self.surveyor.hash_area(room, &area, &mut hasher);
            self.work += 1;
            hasher.finish()
        })
    }

    fn find(&mut self, room: RoomId, at: Vec3) -> Option<Arc<Chart>> {
        let spot = spot(room, at);
        let known: Vec<Arc<Chart>> = self.own.at(&spot).chain(self.shared.at(&spot)).cloned().collect();
        known.into_iter().find(|chart| self.signature(room, chart.area) == chart.signature)
    }

    fn alias(&self, room: RoomId, at: Vec3) -> Option<Vec3> {
        let spot = spot(room, at);
        self.own.aliases.get(&spot).or_else(|| self.shared.aliases.get(&spot)).copied()
    }

    /// The chart of the ground round a point. `is_landing` says that the point is likely to be asked about again.
    pub(super) fn chart(&mut self, room: RoomId, at: Vec3, is_landing: bool) -> Arc<Chart> {
        if let Some(chart) = self.find(room, at).or_else(|| self.find(room, self.alias(room, at)?)) {
            return chart;
        }
        let (surveyor, model) = (self.surveyor, self.model);
        let thresholds = model.thresholds.get(&room).map_or(&[][..], Vec::as_slice);
        let patch = surveyor.patch(room, at, thresholds, &mut |point| self.find(room, point).is_some());
        self.work += WORK_A_POINT * u64::from(patch.spent);
        if let Some((point, chart)) = patch.joins.and_then(|point| Some((point, self.find(room, point)?))) {
            self.own.aliases.extend(is_landing.then_some((spot(room, at), point)));
            return chart;
        }
        let chart = Arc::new(self.finish(room, patch));
        self.own.add(chart.clone());
        chart
    }

    fn finish(&mut self, room: RoomId, mut patch: Patch) -> Chart {
        let mut seen = HashSet::<_, FastHash>::default();
        patch.exits.retain(|exit| seen.insert((spot(exit.room, exit.at), discriminant(&exit.gait), exit.through)));
        patch
            .exits_across
            .retain(|(exit, _)| seen.insert((spot(exit.room, exit.at), discriminant(&exit.gait), exit.through)));
        let start = &self.model.start;
        let player = start.content().player();
        let is_off_lattice = |point: &Vec3| (point.x.to_bits() | point.y.to_bits()).trailing_zeros() < HALF_METRE;
        let anchor =
            patch.points.iter().copied().min_by_key(|point| (is_off_lattice(point), *point)).unwrap_or_default();
        let landings = patch.exits.iter().filter(|exit| exit.room == room).map(|exit| &exit.at);
        let all = patch.points.iter().chain(landings.filter(|_| patch.points.len() > 1));
        let ground = all.fold(Bounds::between(anchor, anchor), |all, &it| all.joined(&Bounds::between(it, it)));
        let range = self.model.ranges.get(&room).copied().unwrap_or_default();
        let area = ground.grown(player.reach.max(player.height).max(range) + player.width);
        let mut chart = Chart { room, anchor, reaches: Vec::new(), area, signature: self.signature(room, area), patch };
        for &prop in self.model.placed.get(&room).into_iter().flatten() {
            let query = RouteQuery::to_prop(start, prop);
            if query.is_some_and(|query| chart.point_at(&self.surveyor, &query).is_some()) {
                chart.reaches.push(prop);
            }
        }
        chart
    }
}
