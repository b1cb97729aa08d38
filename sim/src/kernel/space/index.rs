//! The index of what moves: each thing is filed under the cell that its position is in.
//!
//! It is derived from the actors and placements, so it is not hashed, and a restored world builds it again.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Actor;
use super::triggers::{Inside, Occupant};
use crate::kernel::content::{Activation, cell_of};
use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::kinds::{CopyOf, Placement, Spawned, locate};
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::store::{Key, Store, Table};
use crate::kernel::tick::View;

/// So few things are quicker to go through than to look up.
const FEW: usize = 8;

/// A room, and a cell's x and y.
type Cell = (RoomId, i32, i32);
/// Props can be piled up, so within a cell they are filed by height.
type Storey = i32;

pub(super) trait CellIndex: Table<Key = (Cell, Self::Id)> {
    type Id: Key;
    /// The ids that things whose positions are between two heights can have.
    fn ids(low: Fx, high: Fx) -> [Self::Id; 2];
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ActorCell;

impl Table for ActorCell {
    const NAME: &str = "actor index";
    type Key = (Cell, ActorId);
}

impl CellIndex for ActorCell {
    type Id = ActorId;

    #[inline]
    fn ids(_: Fx, _: Fx) -> [ActorId; 2] {
        [ActorId::FIRST, ActorId::LAST]
    }
}

/// Which props a query is about. Each sort has its own indexes, so a walk never looks at a pile.
pub(crate) type PropFilter = usize;
pub(crate) const ANY: PropFilter = 0;
pub(crate) const BLOCKERS: PropFilter = 1;
pub(crate) const TRIGGERS: PropFilter = 2;

/// The corners of a prop that has been moved or spawned, so that a query need not look it up to pass it by.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PropCell<const FILTER: PropFilter>(pub(super) Vec3, pub(super) Vec3);

impl<const FILTER: PropFilter> Table for PropCell<FILTER> {
    const NAME: &str = ["prop index", "blocker index", "trigger index"][FILTER];
    type Key = (Cell, (Storey, PropId));
}

impl<const FILTER: PropFilter> CellIndex for PropCell<FILTER> {
    type Id = (Storey, PropId);

    #[inline]
    fn ids(low: Fx, high: Fx) -> [Self::Id; 2] {
        [(cell_of(low), PropId::FIRST), (cell_of(high), PropId::LAST)]
    }
}

#[inline]
pub(super) fn cell(room: RoomId, at: Vec3) -> Cell {
    (room, cell_of(at.x), cell_of(at.y))
}

/// Takes a thing from the cell that it was in, if any, and files it where it is, if anywhere.
pub(super) fn reindex<F: CellIndex>(store: &mut Store, from: Option<F::Key>, to: Option<(F::Key, F)>) {
    if let Some(from) = from.filter(|&from| to.as_ref().is_none_or(|to| to.0 != from)) {
        store.remove::<F>(from);
    }
    if let Some((key, filing)) = to {
        store.set(key, filing);
    }
}

/// Visits everything whose position is in a cell that `area` touches, and perhaps more in that room.
#[inline]
pub(super) fn visit_cells<F: CellIndex>(store: &Store, room: RoomId, area: &Bounds, mut visit: impl FnMut(F::Id, &F)) {
    if store.count::<F>() <= FEW {
        for ((_, id), entry) in store.iter::<F>().filter(|((cell, _), _)| cell.0 == room) {
            visit(id, entry);
        }
        return;
    }
    let (_, west, south) = cell(room, area.min);
    let (_, east, north) = cell(room, area.max);
    let [first, last] = F::ids(area.min.z, area.max.z);
    let (mut next, end) = (Some(((room, west, south), first)), ((room, east, north), last));
    // Each search lands on the next filled cell, so a large area costs what is in it and not its size.
    while let Some(start) = next.take().filter(|start| *start <= end) {
        for (((_, x, y), id), filing) in store.range::<F>(start..=end) {
            let (x, y) = match y {
                _ if y < south => (x, south),
                _ if y > north => (x + 1, south),
                _ if id < first => (x, y),
                _ if id > last => (x, y + 1),
                _ => {
                    visit(id, filing);
                    continue;
                }
            };
            next = Some(((room, x, y), first));
            break;
        }
    }
}

/// Files a prop where it is now, having been at `old`.
pub(super) fn reindex_prop(view: &mut View, prop: PropId, old: Option<Placement>) {
    let key = |room: RoomId, at: Vec3| (cell(room, at), (cell_of(at.z), prop));
    let now = locate(view, &view.content, prop).filter(|now| now.is_loose).map(|now| {
        let may_block = view.rules.registry().level.kinds[usize::from(now.placed.kind)].traits.may_block;
        (key(now.room, now.at), now.bounds(), [true, may_block, now.placed.activation == Activation::Trigger])
    });
    type PropKey = <PropCell<ANY> as Table>::Key;
    fn reindex_as<const FILTER: PropFilter>(
        store: &mut Store,
        from: Option<PropKey>,
        now: Option<(PropKey, Bounds, [bool; 3])>,
    ) {
        let to = now.filter(|now| now.2[FILTER]).map(|(key, it, _)| (key, PropCell::<FILTER>(it.min, it.max)));
        reindex(store, from, to);
    }
    let from = old.map(|old| key(old.room, old.position));
    reindex_as::<ANY>(&mut view.store, from, now);
    reindex_as::<BLOCKERS>(&mut view.store, from, now);
    reindex_as::<TRIGGERS>(&mut view.store, from, now);
}

/// Works every index out again from the tables that it is derived from.
pub(crate) fn rebuild_indexes(view: &mut View) {
    fn replace<I: Table>(store: &mut Store, rows: Vec<(I::Key, I)>) {
        let stale: Vec<_> = store.iter::<I>().map(|(key, _)| key).collect();
        for key in stale {
            store.remove::<I>(key);
        }
        for (key, row) in rows {
            store.set(key, row);
        }
    }
    let actors = view.iter::<Actor>().map(|(id, at)| ((cell(at.room, at.position), id), ActorCell)).collect();
    replace(&mut view.store, actors);
    let occupants = view.iter::<Inside>().map(|((thing, trigger), _)| ((trigger, thing), Occupant)).collect();
    replace(&mut view.store, occupants);
    let copies = view.iter::<Spawned>().filter_map(|(copy, what)| Some(((what.template()?, copy), CopyOf))).collect();
    replace(&mut view.store, copies);
    replace::<PropCell<ANY>>(&mut view.store, Vec::new());
    replace::<PropCell<BLOCKERS>>(&mut view.store, Vec::new());
    replace::<PropCell<TRIGGERS>>(&mut view.store, Vec::new());
    let props: Vec<_> = view.iter::<Placement>().map(|(prop, _)| prop).collect();
    for prop in props {
        reindex_prop(view, prop, None);
    }
}
