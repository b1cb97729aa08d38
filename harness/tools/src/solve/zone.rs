//! A player's zone: all the ground that they can walk to and back from without changing anything that matters.
//!
//! Where in it they stand is no part of a state. Each way out of it is a move.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tickwire_sim::{Fx, Gait, PropId, RoomId, Vec3, Waypoint, World};

use super::atlas::{Chart, ChartId, Reader};
use super::model::Model;
use super::moves::Deed;
use super::walking::quarters;

pub(super) struct Zone {
    /// Nearest first.
    pub(super) charts: Vec<Arc<Chart>>,
    pub(super) ways_out: Vec<Deed>,
    /// Somewhere in it, coming back from a drop or a passage takes a key, an open door or the like.
    pub(super) is_slippery: bool,
}

#[derive(Clone, Copy)]
struct Link {
    to: usize,
    exit: Waypoint,
    barrier: Option<PropId>,
}

struct Explorer<'a, 'r> {
    model: &'a Model,
    world: &'a World,
    reader: &'a mut Reader<'r>,
    charts: Vec<Arc<Chart>>,
    places: BTreeMap<ChartId, usize>,
    links: BTreeMap<usize, Vec<Link>>,
}

impl Zone {
    pub(super) fn find(model: &Model, world: &World, reader: &mut Reader<'_>, room: RoomId, at: Vec3) -> Self {
        let first = reader.chart(room, at, false);
        let mut explorer =
            Explorer { model, world, reader, charts: Vec::new(), places: BTreeMap::new(), links: BTreeMap::new() };
        explorer.place(first);
        // Whoever is on a plate or in a doorway changes something by leaving it.
        let members = if explorer.barrier_under(0).is_some() { vec![0] } else { explorer.both_ways(0) };
        let mut ways_out = explorer.head_starts();
        ways_out.extend(explorer.ways_out(&members));
        let is_slippery = members.iter().any(|&from| explorer.is_slippery(from));
        Self { charts: members.iter().map(|&at| explorer.charts[at].clone()).collect(), ways_out, is_slippery }
    }

    /// What tells it from any other. Its doorways are left out, as they are charted differently from each side.
    pub(super) fn id(&self) -> BTreeSet<(RoomId, Option<PropId>, Option<Vec3>)> {
        let is_alone = self.charts.len() == 1;
        let id = |chart: &Arc<Chart>| match chart.patch.threshold {
            Some(threshold) => is_alone.then_some((chart.room, Some(threshold), None)),
            None => Some((chart.room, None, Some(chart.anchor))),
        };
        self.charts.iter().filter_map(id).collect()
    }
}

impl Explorer<'_, '_> {
    fn place(&mut self, chart: Arc<Chart>) -> usize {
        *self.places.entry(chart.id()).or_insert_with(|| {
            self.charts.push(chart);
            self.charts.len() - 1
        })
    }

    fn barrier_under(&self, at: usize) -> Option<PropId> {
        self.charts[at].patch.threshold.filter(|&prop| self.model.is_barrier(self.world, prop))
    }

    /// One for each patch that a patch leads to and each barrier on the way there.
    fn links(&mut self, from: usize) -> Vec<Link> {
        if let Some(links) = self.links.get(&from) {
            return links.clone();
        }
        let mut links = Vec::<Link>::new();
        for &exit in &self.charts[from].clone().patch.exits {
            let chart = self.reader.chart(exit.room, exit.at, true);
            let to = self.place(chart);
            let crossed = exit.through.filter(|&prop| self.model.is_barrier(self.world, prop));
            let barrier = if exit.gait == Gait::Warp { crossed } else { self.barrier_under(to).or(crossed) };
            let is_new = links.iter().all(|known| (known.to, known.barrier) != (to, barrier));
            if is_new && (to != from || (barrier.is_some() && exit.gait == Gait::Warp)) {
                links.push(Link { to, exit, barrier });
            }
        }
        for &(exit, threshold) in &self.charts[from].clone().patch.exits_across {
            let barrier =
                [Some(threshold), exit.through].into_iter().flatten().find(|&it| self.model.is_barrier(self.world, it));
            let chart = self.reader.chart(exit.room, exit.at, true);
            links.push(Link { to: self.place(chart), exit, barrier });
        }
        self.reader.work += self.charts[from].patch.exits.len() as u64 / 16;
        self.links.insert(from, links.clone());
        links
    }

    fn is_free(&self, link: &Link) -> bool {
        link.barrier.is_none() && self.barrier_under(link.to).is_none()
    }

    /// The patches that can be got to from one and back again with no barrier, nearest first.
    fn both_ways(&mut self, start: usize) -> Vec<usize> {
        let mut ahead = vec![start];
        let mut behind = BTreeMap::from([(start, Vec::new())]);
        let mut next = 0;
        while let Some(&from) = ahead.get(next) {
            for link in self.links(from).into_iter().filter(|link| self.is_free(link)) {
                ahead.extend((!behind.contains_key(&link.to)).then_some(link.to));
                behind.entry(link.to).or_default().push(from);
            }
            next += 1;
        }
        let mut leading_back = vec![start];
        while let Some(at) = leading_back.pop() {
            leading_back.extend(behind.remove(&at).unwrap_or_default());
        }
        ahead.retain(|at| !behind.contains_key(at));
        ahead
    }

    fn ways_out(&mut self, members: &[usize]) -> Vec<Deed> {
        let mut covered: BTreeSet<usize> = members.iter().copied().collect();
        let mut ways = Vec::new();
        for &from in members {
            for link in self.links(from) {
                let door = link.barrier.and_then(|prop| self.world.prop(prop)).filter(|prop| prop.kind() == "door");
                match (link.exit.gait, link.exit.through) {
                    (Gait::Warp, _) if door.is_some_and(|door| !door.is_on()) => {}
                    (Gait::Warp, Some(passage)) if link.barrier.is_some() || !covered.contains(&link.to) => {
                        ways.extend(Some(Deed::Enter(passage)).filter(|way| !ways.contains(way)));
                    }
                    _ if covered.contains(&link.to) || door.is_some_and(|door| !door.is_on()) => {}
                    _ if door.is_some() && self.barrier_under(link.to) == link.barrier => {
                        covered.insert(link.to);
                        // A player in a doorway holds it open for another.
                        ways.extend((self.world.seats().count() > 1).then(|| self.go(&link, link.barrier)));
                        for beyond in self.links(link.to) {
                            if beyond.exit.gait != Gait::Warp && covered.insert(beyond.to) {
                                ways.push(self.go(&beyond, link.barrier));
                            }
                        }
                    }
                    _ => {
                        ways.push(self.go(&link, link.barrier.or(self.barrier_under(from))));
                        let is_beyond = self.barrier_under(link.to).is_none();
                        covered.extend(if is_beyond { self.both_ways(link.to) } else { vec![link.to] });
                    }
                }
            }
        }
        ways
    }

    /// From a plate that starts a clock, it counts which side a player steps off: that towards each partner, or any other.
    fn head_starts(&mut self) -> Vec<Deed> {
        let chart = self.charts[0].clone();
        let plate = self.barrier_under(0).filter(|&it| self.world.prop(it).is_some_and(|it| it.kind() == "plate"));
        let Some(partners) = plate.and_then(|it| self.model.safety.partners.get(&it)).filter(|it| !it.is_empty())
        else {
            return Vec::new();
        };
        let partners = partners.iter().filter_map(|&it| self.world.prop(it)).filter(|it| it.room() == Some(chart.room));
        let sides = quarters().map(|way| chart.anchor + way.direction() * Fx::int(100));
        let mut ways = Vec::<Deed>::new();
        for aim in partners.map(|partner| partner.position()).chain(sides) {
            let steps = chart.patch.exits.iter().filter(|exit| exit.gait == Gait::Walk && exit.through.is_none());
            let step = steps.min_by_key(|exit| (exit.at.distance(aim), exit.at));
            let way = step.map(|exit| Deed::Go { room: exit.room, at: exit.at, by: plate });
            ways.extend(way.filter(|way| ways.iter().all(|known| !known.is_like(way))));
        }
        ways
    }

    /// A plate is stepped on in the middle.
    fn go(&self, link: &Link, by: Option<PropId>) -> Deed {
        let chart = &self.charts[link.to];
        let under = self.barrier_under(link.to).and_then(|prop| self.world.prop(prop));
        let middle = under.and_then(|prop| chart.point_near(&prop.bounds(), self.world.content().player().width));
        let by = under.filter(|prop| prop.kind() != "door" && by.is_none()).map_or(by, |prop| Some(prop.id()));
        Deed::Go { room: chart.room, at: middle.unwrap_or(link.exit.at), by }
    }

    /// Whether some way off a patch has no way back that is sure to stay.
    fn is_slippery(&mut self, from: usize) -> bool {
        let is_level = |link: &Link| link.exit.gait == Gait::Walk && link.exit.through.is_some();
        let is_in_doorway = self.charts[from].patch.threshold.is_some();
        let is_one_way = |prop: PropId| self.model.has(prop, "one_way");
        let risky = |link: &Link| link.exit.through.is_some_and(is_one_way) || !(is_level(link) || is_in_doorway);
        let links: Vec<Link> = self.links(from).into_iter().filter(risky).collect();
        links.iter().any(|link| {
            link.exit.through.is_some_and(|it| self.model.has(it, "one_way")) || !self.surely_leads(link.to, from)
        })
    }

    fn surely_leads(&mut self, from: usize, to: usize) -> bool {
        let mut reached = vec![from];
        let mut next = 0;
        while let Some(&at) = reached.get(next).filter(|&&at| at != to) {
            for link in self.links(at) {
                let is_sure = |prop: PropId| match link.exit.gait {
                    Gait::Warp => !self.model.has(prop, "key") && self.model.start.is_working(prop).is_ok(),
                    _ => !self.model.matters(prop),
                };
                if link.barrier.is_none() && link.exit.through.is_none_or(is_sure) && !reached.contains(&link.to) {
                    reached.push(link.to);
                }
            }
            next += 1;
        }
        next < reached.len()
    }
}
