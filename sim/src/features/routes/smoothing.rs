//! Turns the places that a search went through into a route, with straight walks wherever those are as safe.

use super::search::{Node, Search};
use super::terrain::{Pieces, Walker};
use super::{Gait, Waypoint};
use crate::kernel::num::Fx;

/// The longest straight walk that is made of shorter ones.
const LONGEST_LEG: Fx = Fx::int(8);

impl Search<'_> {
    /// Leaves the route to a node in the memory.
    pub(super) fn trace(&mut self, end: Option<u32>) {
        self.memory.waypoints.clear();
        self.memory.path.clear();
        let Some(mut at) = end else { return };
        self.memory.path.push(at);
        while at != 0 {
            at = self.memory.nodes[at as usize].parent;
            self.memory.path.push(at);
        }
        let mut from = self.next_on_path().expect("the path has its start");
        while let Some(mut to) = self.next_on_path() {
            while let Some(further) = self.peek_on_path().and_then(|next| self.shortcut(&from, &to, next)) {
                self.memory.path.pop();
                to = further;
            }
            self.memory.waypoints.extend(to.boarded.map(|at| Waypoint { at, gait: Gait::Board, ..to.way }));
            self.memory.waypoints.push(to.way);
            from = to;
        }
    }

    fn peek_on_path(&self) -> Option<Node> {
        self.memory.path.last().map(|&at| self.memory.nodes[at as usize])
    }

    fn next_on_path(&mut self) -> Option<Node> {
        self.memory.path.pop().map(|at| self.memory.nodes[at as usize])
    }

    /// The node after `via`, as it would be reached straight from `from`. The way must not fall, or hang over an edge.
    fn shortcut(&mut self, from: &Node, via: &Node, mut to: Node) -> Option<Node> {
        let walker = self.walker;
        let Waypoint { room, at: start, .. } = from.way;
        let end = to.way.at;
        if !matches!(to.way.gait, Gait::Walk | Gait::Alight)
            || to.way.gait != via.way.gait
            || !(end - start).is_within(LONGEST_LEG)
        {
            return None;
        }
        let mut pieces = Pieces::new();
        self.survey(&mut pieces, from, &walker.box_at(start).joined(&walker.box_at(end)));
        let walk = walker.walk(&pieces, room, start, end, None)?;
        let on_tiptoe = Walker { step: walker.step + walker.step, ..walker.narrowed(walker.size.x.per(3)) };
        let is_on_ground = start.z.max(end.z) <= walker.view.content.room(room).floor;
        let is_sure = || on_tiptoe.walk(&pieces, room, start, end, None).is_some_and(|it| it.drop == Fx::ZERO);
        if to.way.gait == Gait::Walk {
            to.way.through = walk.through;
        }
        let is_safe =
            walk.drop == Fx::ZERO && !walk.has_more_doors && (is_on_ground || to.way.gait == Gait::Alight || is_sure());
        (is_safe && walker.is_level_with(walk.end, end)).then_some(to)
    }
}
