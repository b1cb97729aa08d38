//! Moving props, with their indexes.

use super::index::reindex_prop;
use super::triggers::recheck_occupants;
use crate::kernel::data::{PropId, RoomId};
use crate::kernel::kinds::clear_box_of;
use crate::kernel::kinds::{Placement, box_changed, locate_present};
use crate::kernel::num::Vec3;
use crate::kernel::tick::Ctx;

impl Ctx<'_> {
    /// Moves a prop that was spawned or whose kind is [movable](crate::Traits::movable), with no check for
    /// collisions. Says whether it could.
    pub fn move_prop(&mut self, prop: PropId, room: RoomId, position: Vec3) -> bool {
        let old = locate_present(self, prop).filter(|old| old.placed.moves || prop.index().is_none());
        if let Some(old) = old {
            box_changed(self, &old);
            replace_placement(self, prop, Some(Placement { room, position }));
            if !old.placed.is_body {
                clear_box_of(self, prop);
            }
        }
        old.is_some()
    }
}

pub(crate) fn replace_placement(ctx: &mut Ctx<'_>, prop: PropId, new: Option<Placement>) {
    let old = ctx.get::<Placement>(prop).copied();
    match new {
        Some(placement) => ctx.set(prop, placement),
        None => _ = ctx.remove::<Placement>(prop),
    }
    reindex_prop(ctx.view, prop, old);
    ctx.scratch.note_moved(prop.into());
    if new.is_some() {
        recheck_occupants(ctx, prop);
    }
}
