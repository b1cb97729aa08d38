//! A* over the places where an actor can stand, within a budget.
//!
//! It begins by only walking. When that has run out, or has spent its share of the budget, it goes back over the places
//! that it has been to with more [`Effort`]. Of equally good places it takes the one nearer the goal, then the one further
//! west, then further south, so every peer finds the same route.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::terrain::{Berthed, Walker, in_room};
use super::{Gait, Waypoint};
use crate::kernel::data::{PropId, RoomId};
use crate::kernel::messages::Way;
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::store::FastHash;

/// What going through one more room is guessed to take, in metres.
const ROOM_METRES: i32 = 20;
/// However large the budget, more effort is made after so many points.
const MOST_BEFORE_EFFORT: u32 = 10_000;

/// What is tried from a place, besides all that came before in this list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effort {
    Walking,
    /// Teleporters, portals and platforms.
    Links,
    /// Every corner, and traversals.
    Thorough,
    Leaps,
}

/// A place, and how it was reached.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) way: Waypoint,
    pub(super) parent: u32,
    /// The platform that it is on, where that may not be yet.
    pub(super) aboard: Option<Berthed>,
    /// For a ride, where the actor got on.
    pub(super) boarded: Option<Vec3>,
    /// Whether the walk to it went over a drop.
    pub(super) has_fallen: bool,
    pub(super) cost: Fx,
    pub(super) is_goal: bool,
    /// The most that has been tried from it.
    pub(super) tried: Option<Effort>,
    /// Nothing is near it, so more effort would find nothing.
    pub(super) is_in_the_open: bool,
}

type Key = (RoomId, [i64; 3], bool);
/// The guessed length of the whole way, and of what is left.
type Open = Reverse<(Fx, Fx, [Fx; 2], u32)>;

/// A search's working memory, which can be used again, and its route.
#[derive(Default)]
pub(crate) struct SearchMemory {
    pub(crate) waypoints: Vec<Waypoint>,
    pub(super) nodes: Vec<Node>,
    pub(super) path: Vec<u32>,
    pub(super) index: HashMap<Key, u32, FastHash>,
    pub(super) open: BinaryHeap<Open>,
    /// For each room, how many passages lie between it and the goal's.
    pub(super) hops: Vec<u16>,
    /// What moving platforms sweep in the room last looked at.
    pub(super) shafts: Vec<(PropId, Bounds)>,
    /// If there is such a list, places that are found go in it and are not searched.
    pub(super) offers: Option<Vec<Node>>,
}

pub(crate) struct Found {
    pub(crate) arrives: bool,
    /// How much of the budget it took.
    pub(crate) spent: u32,
}

pub(super) struct Search<'a> {
    pub(super) walker: Walker<'a>,
    pub(super) memory: &'a mut SearchMemory,
    pub(super) goal_room: RoomId,
    pub(super) spacing: Fx,
    pub(super) spent: u32,
    pub(super) effort: Effort,
    pub(super) shafts_room: Option<RoomId>,
}

fn key(room: RoomId, at: Vec3, is_aboard: bool) -> Key {
    (room, [at.x.to_bits() >> 26, at.y.to_bits() >> 26, (at.z + Fx::milli(37)).to_bits() >> 29], is_aboard)
}

/// The length of a way along the lattice, and of its rise or fall.
pub(super) fn lattice_length(way: Vec3) -> Fx {
    let (x, y) = (way.x.abs(), way.y.abs());
    x.max(y) + x.min(y) * Fx::milli(414) + way.z.abs()
}

/// Leaves the route in `memory`.
pub(crate) fn find_route(walker: &Walker<'_>, memory: &mut SearchMemory) -> Found {
    memory.nodes.clear();
    memory.index.clear();
    memory.open.clear();
    memory.hops.clear();
    let goal_room = walker.query.room.unwrap_or(walker.state.room);
    let effort = if goal_room == walker.state.room { Effort::Walking } else { Effort::Links };
    let spacing = walker.query.spacing.max(Fx::milli(50));
    let mut search = Search { walker: *walker, memory, goal_room, spacing, spent: 0, effort, shafts_room: None };
    let (end, arrives) = search.run();
    search.trace(end);
    Found { arrives, spent: search.spent }
}

impl Search<'_> {
    /// The node that the route ends at, and whether that is the goal.
    fn run(&mut self) -> (Option<u32>, bool) {
        self.start();
        let mut nearest = None::<(Fx, u32)>;
        while self.spent < self.walker.query.budget {
            let share = (self.walker.query.budget / 2).min(MOST_BEFORE_EFFORT);
            if (self.memory.open.is_empty() || self.spent >= share + share / 4 * self.effort as u32)
                && self.try_harder()
            {
                continue;
            }
            let Some(Reverse((_, left, _, at))) = self.memory.open.pop() else { break };
            let node = self.memory.nodes[at as usize];
            if node.tried >= Some(self.effort) {
                continue;
            }
            self.spent += 1;
            let Waypoint { room, at: feet, .. } = node.way;
            let is_there = || self.walker.is_surely_at_goal(room, feet);
            if node.is_goal || (node.tried.is_none() && room == self.goal_room && is_there()) {
                return (Some(at), true);
            }
            nearest = Some(nearest.map_or((left, at), |best| best.min((left, at))));
            self.memory.nodes[at as usize].tried = Some(self.effort);
            self.expand(at, &node);
        }
        (nearest.map(|best| best.1), false)
    }

    /// An actor in the air starts from where it would land, and one on a moving platform from where that will stop.
    fn start(&mut self) {
        let node = self.first_node();
        if !self.start_aboard(&node) {
            self.offer(node);
        }
    }

    pub(super) fn first_node(&self) -> Node {
        let Walker { state, .. } = self.walker;
        let at = self.walker.walk_now(state.position, state.position).map_or(state.position, |walk| walk.end);
        let way = Waypoint { room: state.room, at, gait: Gait::Walk, through: None };
        Node {
            way,
            parent: 0,
            aboard: None,
            boarded: None,
            has_fallen: false,
            cost: Fx::ZERO,
            is_goal: false,
            tried: None,
            is_in_the_open: false,
        }
    }

    fn try_harder(&mut self) -> bool {
        self.effort = match self.effort {
            Effort::Walking => Effort::Links,
            Effort::Links => Effort::Thorough,
            Effort::Thorough if self.walker.query.climbs => Effort::Leaps,
            _ => return false,
        };
        let content = &self.walker.view.content;
        let has_links = !content.passages.is_empty() || !content.carriers.is_empty();
        for at in 0..self.memory.nodes.len() as u32 {
            let node = self.memory.nodes[at as usize];
            let is_worth_it = match self.effort {
                Effort::Links => has_links && self.is_near_link(&node),
                _ => !node.is_in_the_open,
            };
            if node.tried.is_some() && is_worth_it && self.effort == Effort::Links {
                // A link's far end may be anywhere, so the shortest way to each is settled before any is gone on from.
                self.memory.open.push(Reverse((Fx::ZERO, Fx::MAX, [node.cost; 2], at)));
            } else if node.tried.is_some() && is_worth_it {
                self.push(at);
            }
        }
        true
    }

    fn push(&mut self, at: u32) {
        let Node { way, cost, is_goal, .. } = self.memory.nodes[at as usize];
        if let Some(left) = if is_goal { Some(Fx::ZERO) } else { self.guess(way.room, way.at) } {
            self.memory.open.push(Reverse((cost + left, left, [way.at.x, way.at.y], at)));
        }
    }

    /// A guess at the length of the rest of the way. `None` if no passages lead from that room to the goal's.
    fn guess(&mut self, room: RoomId, at: Vec3) -> Option<Fx> {
        let axis = Bounds { min: at, max: at + Vec3::up(self.walker.size.z) };
        if room == self.goal_room {
            return Some(lattice_length(axis.gap(&self.walker.query.goal)));
        } else if self.memory.hops.is_empty() {
            self.count_hops();
        }
        let through = in_room(&self.walker.view.content.passages, room).filter_map(|prop| {
            let hops = self.memory.hops[self.leads_to(prop)?.0.index()];
            let metres = lattice_length(axis.gap(&self.walker.view.prop(prop)?.bounds()));
            (hops < u16::MAX).then(|| metres + Fx::int(ROOM_METRES * (i32::from(hops) + 1)))
        });
        through.min()
    }

    pub(super) fn leads_to(&self, prop: PropId) -> Option<(RoomId, Vec3)> {
        let way = self.walker.view.prop(prop)?.way(self.walker.actor, self.walker.state.position);
        if let Way::LeadsTo(room, point) = way { Some((room, point)) } else { None }
    }

    fn count_hops(&mut self) {
        let content = &self.walker.view.content;
        self.memory.hops.resize(content.rooms().len(), u16::MAX);
        self.memory.hops[self.goal_room.index()] = 0;
        let mut has_changed = true;
        while core::mem::take(&mut has_changed) {
            for &(from, prop) in &content.passages {
                let beyond =
                    self.leads_to(prop).map_or(u16::MAX, |(to, _)| self.memory.hops[to.index()].saturating_add(1));
                has_changed |= beyond < self.memory.hops[from.index()];
                self.memory.hops[from.index()] = self.memory.hops[from.index()].min(beyond);
            }
        }
    }

    /// Whether a place has been reached for no more than a cost.
    pub(super) fn is_known(&self, room: RoomId, at: Vec3, cost: Fx) -> bool {
        let known = self.memory.index.get(&key(room, at, false)).map(|&at| &self.memory.nodes[at as usize]);
        known.is_some_and(|known| known.tried.is_some() || known.cost <= cost)
    }

    pub(super) fn offer(&mut self, node: Node) {
        if let Some(offers) = &mut self.memory.offers {
            offers.push(node);
        } else if let Some(at) = self.admit(node) {
            self.push(at);
        }
    }

    /// Keeps a node and says where, unless its place has been reached as cheaply.
    pub(super) fn admit(&mut self, node: Node) -> Option<u32> {
        let node = Node { tried: None, is_in_the_open: false, ..node };
        let nodes = &mut self.memory.nodes;
        let at = match self.memory.index.entry(key(node.way.room, node.way.at, node.aboard.is_some() || node.is_goal)) {
            Entry::Occupied(known) => {
                let old = &mut nodes[*known.get() as usize];
                if old.tried.is_some() || old.cost <= node.cost {
                    return None;
                }
                *old = node;
                *known.get()
            }
            Entry::Vacant(place) => {
                nodes.push(node);
                *place.insert(nodes.len() as u32 - 1)
            }
        };
        Some(at)
    }
}
