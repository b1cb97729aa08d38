//! Bodies that were let go of or put back inside each other rise until they are a stack.
//!
//! Each must look at all that it is inside. So that a tick does not cost the square of their number, a large heap gives up
//! one body a tick.

use alloc::collections::BTreeSet;

use crate::kernel::data::{PropId, RoomId};
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::space::{ShortList, visit_obstacles};
use crate::kernel::tick::View;
use crate::kernel::versions::Quirk;
use crate::limits::HEAPED_BODIES;

/// Visits the other bodies that overlap an area.
fn visit_others(view: &View, body: PropId, room: RoomId, area: &Bounds, mut visit: impl FnMut(PropId, &Bounds)) {
    visit_obstacles(view, room, area, |it| {
        if let Some(other) = it.prop().filter(|&other| it.is_body() && other != body && it.overlaps(area)) {
            visit(other, &it.bounds);
        }
    });
}

pub(super) fn is_in_a_body(view: &View, body: PropId, room: RoomId, bounds: &Bounds) -> bool {
    let mut is_in_one = false;
    visit_others(view, body, room, bounds, |_, _| is_in_one = true);
    is_in_one
}

/// The bodies that stay as they are for the rest of this tick.
#[derive(Default)]
pub(super) struct Heaps {
    waiting: BTreeSet<PropId>,
}

impl Heaps {
    pub(super) fn is_waiting(&self, body: PropId) -> bool {
        self.waiting.contains(&body)
    }

    /// A body that is inside another goes up to the first gap that holds it. With a solid in the way of that, it goes on top
    /// of those that it is inside, if it can.
    pub(super) fn rise(&mut self, view: &View, body: PropId, room: RoomId, bounds: &Bounds) -> Option<Vec3> {
        let (mut heap, mut top) = (ShortList::new(), None);
        visit_others(view, body, room, bounds, |other, it| {
            heap.push(other);
            top = top.max(Some(it.max.z));
        });
        let top = top?;
        let rise_to =
            |height: Fx| Some(Vec3::up(height - bounds.min.z)).filter(|&it| is_open(view, room, &bounds.swept(it)));
        if view.has_quirk(Quirk::BodiesRiseByOne) {
            return rise_to(top);
        }
        if heap.len() > HEAPED_BODIES {
            self.waiting.extend(heap);
        }
        let nearest = rise_to(top)?;
        rise_to(first_gap(view, body, room, bounds, top)).or(Some(nearest))
    }
}

/// Whether nothing but bodies is in the way.
fn is_open(view: &View, room: RoomId, way: &Bounds) -> bool {
    let mut is_open = way.max.z <= view.content.room(room).roof();
    visit_obstacles(view, room, way, |obstacle| is_open &= !obstacle.overlaps(way) || obstacle.is_body());
    is_open
}

/// The least height from `lowest` up at which a body would be in no other.
fn first_gap(view: &View, body: PropId, room: RoomId, bounds: &Bounds, lowest: Fx) -> Fx {
    let roof = view.content.room(room).roof().max(lowest);
    let above = Bounds { min: Vec3 { z: lowest, ..bounds.min }, max: Vec3 { z: roof, ..bounds.max } };
    let mut stack = ShortList::new();
    visit_others(view, body, room, &above, |_, it| stack.push((it.min.z, it.max.z)));
    stack.sort_unstable();
    let height = bounds.max.z - bounds.min.z;
    stack.into_iter().fold(lowest, |gap, (low, high)| if low < gap + height { gap.max(high) } else { gap })
}
