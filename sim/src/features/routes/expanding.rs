//! What a search tries from one place: the spots round it that can be walked to, and with more effort the links.

use super::search::{Effort, Node, Search, lattice_length};
use super::spots::{CLEARANCE, Spots, lattice_point};
use super::terrain::{Berthed, Piece, Pieces, Role, Walker};
use super::{Gait, Waypoint};
use crate::kernel::data::RoomId;
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::space::{Obstacle, Sort};

/// A step that ends hanging over an edge counts for so many.
const TEETER_COST: Fx = Fx::int(3);

impl<'a> Search<'a> {
    /// Fills an empty list with what is round an area, as it will be for an actor who has come to a node.
    pub(super) fn survey(&mut self, pieces: &mut Pieces<'a>, node: &Node, area: &Bounds) {
        let Waypoint { room, at, .. } = node.way;
        self.walker.survey(pieces, room, area, at);
        let shafts = &mut self.memory.shafts;
        if self.shafts_room.replace(room) != Some(room) {
            shafts.clear();
            self.walker.visit_shafts(room, |prop, bounds| shafts.push((prop, bounds)));
        }
        for &(prop, bounds) in shafts.iter().filter(|shaft| shaft.1.overlaps_in_plan(area)) {
            pieces.retain(|piece| piece.role == Role::Shaft || piece.obstacle.prop() != Some(prop));
            pieces.push(Piece { obstacle: Obstacle { bounds, sort: Sort::Prop(prop) }, role: Role::Shaft });
        }
        if let Some(platform) = node.aboard {
            self.walker.berth(pieces, platform);
        }
    }

    /// The part of a room that is worth searching, since its ground has no edge.
    fn extent(&self, room: RoomId) -> Bounds {
        let Walker { view, state, query, size, .. } = self.walker;
        let own = [(state.room, self.walker.box_at(state.position)), (self.goal_room, query.goal)];
        let parts = own.into_iter().filter(|part| part.0 == room).map(|part| part.1);
        let whole = parts.chain(view.content.extents[room.index()]).reduce(|all, one| all.joined(&one));
        whole.unwrap_or_default().grown(view.content.grids.widest_loose + size.x + self.spacing * Fx::int(3))
    }

    pub(super) fn expand(&mut self, at: u32, node: &Node) {
        let Waypoint { room, at: feet, .. } = node.way;
        let middle = lattice_point(feet, self.spacing);
        let area = Bounds { min: middle, max: middle }.grown(self.spacing + self.spacing.half());
        let mut pieces = Pieces::new();
        self.survey(&mut pieces, node, &area.grown(self.walker.size.x.half() + CLEARANCE + CLEARANCE));
        let is_in_the_open = pieces.is_empty();
        self.memory.nodes[at as usize].is_in_the_open =
            is_in_the_open && self.walker.view.content.player().jump == Fx::ZERO;
        let is_new = |effort: Effort| node.tried < Some(effort) && effort <= self.effort;
        let [links, thorough, leaps] = [Effort::Links, Effort::Thorough, Effort::Leaps].map(is_new);
        if node.tried.is_none() || thorough {
            self.walk_on(at, node, &pieces, middle, &area);
        }
        if links {
            self.take_passages(at, node);
            self.take_platforms(at, node);
        }
        if thorough && self.walker.query.climbs && !is_in_the_open {
            self.traverse(at, node);
        }
        if leaps && (feet == middle || at == 0) && self.extent(room).touches(&area) {
            self.leap(at, node, &pieces);
        }
    }

    fn walk_on(&mut self, at: u32, node: &Node, pieces: &[Piece<'_>], middle: Vec3, area: &Bounds) {
        let walker = self.walker;
        let Waypoint { room, at: feet, .. } = node.way;
        let goal = Vec3 { z: feet.z, ..walker.query.goal.nearest(feet) };
        let mut seeds = [goal; 10];
        for (seed, number) in seeds.iter_mut().zip(0..9) {
            *seed = middle + Vec3::flat(Fx::int(number / 3 - 1), Fx::int(number % 3 - 1)) * self.spacing;
        }
        let has_goal = room == self.goal_room && area.nearest(goal) == goal;
        let mut spots = Spots::new();
        let seeds = &seeds[..9 + usize::from(has_goal)];
        walker.find_spots(&mut spots, pieces, feet, seeds, area, self.effort >= Effort::Thorough);
        // Whoever has been sent beyond the extent may walk back to it.
        let extent = self.extent(room);
        let outside = |point: Vec3| lattice_length((point - extent.nearest(point)).horizontal());
        let furthest = outside(feet);
        for spot in spots.into_iter().filter(|&spot| outside(spot) <= furthest) {
            let cost = node.cost + lattice_length(spot - feet);
            let is_goal = has_goal && spot == goal;
            if spot == feet || (!is_goal && node.aboard.is_none() && self.is_known(room, spot, cost)) {
                continue;
            }
            let Some(walk) = walker.walk(pieces, room, feet, spot, None) else { continue };
            let end = walker.box_at(walk.end);
            let floor_with = |margin: Fx| {
                let margin = Vec3::flat(margin, margin);
                walker.floor_under(pieces, room, &Bounds { min: end.min - margin, max: end.max + margin })
            };
            let mut length = lattice_length(walk.end - feet) + walk.drop;
            if !pieces.is_empty() && !is_goal {
                // A place where a few millimetres decide what the actor stands on is no place to aim for.
                if floor_with(CLEARANCE.half()) - floor_with(-CLEARANCE.half()) > Fx::milli(150) {
                    continue;
                } else if walk.end.z - floor_with(CLEARANCE - walker.size.x.half()) > walker.step {
                    length *= TEETER_COST;
                }
            }
            let is_on = |it: &Berthed| {
                pieces
                    .iter()
                    .any(|piece| piece.obstacle.prop() == Some(it.prop) && piece.obstacle.bounds.overlaps_in_plan(&end))
            };
            let (gait, through) = node.aboard.map_or((Gait::Walk, walk.through), |it| (Gait::Alight, Some(it.prop)));
            let way = Waypoint { room, at: walk.end, gait, through };
            let is_goal = is_goal && walker.is_surely_at_goal(room, walk.end);
            self.offer(Node {
                way,
                parent: at,
                aboard: node.aboard.filter(is_on),
                boarded: None,
                has_fallen: walk.drop > Fx::ZERO,
                cost: node.cost + length,
                is_goal,
                ..*node
            });
        }
    }
}
