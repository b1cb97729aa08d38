//! The index of what moves: each thing is filed under the cell that its position is in.
//!
//! It is derived from the actors and placements, so it is not hashed, and a restored world builds it again.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::places::{CopyOf, Spawned};
use super::triggers::{Inside, Occupant};
use super::{Actor, Placement};
use crate::content::{Activation, cell_of};
use crate::data::{ActorId, PropId, RoomId};
use crate::num::{Bounds, Vec3};
use crate::store::{Key, Store, Table};
use crate::tick::View;

/// So few things are quicker to go through than to look up.
const FEW: usize = 8;

/// A room, and a cell's x and y.
type Cell = (RoomId, i32, i32);

pub(super) trait Filing: Table<Key = (Cell, Self::Id)> {
    type Id: Key;
    const FIRST: Self::Id;
    const LAST: Self::Id;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ActorCell;

impl Table for ActorCell {
    const NAME: &str = "actor index";
    type Key = (Cell, ActorId);
}

impl Filing for ActorCell {
    type Id = ActorId;
    const FIRST: ActorId = ActorId::FIRST;
    const LAST: ActorId = ActorId::LAST;
}

/// Which props a query is about. Each sort has its own indexes, so a walk never looks at a pile.
pub(crate) type Sort = usize;
pub(crate) const ANY: Sort = 0;
pub(crate) const BLOCKERS: Sort = 1;
pub(crate) const TRIGGERS: Sort = 2;

/// The corners of a prop that has been moved or spawned, so that a query need not look it up to pass it by.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PropCell<const SORT: Sort>(pub(super) Vec3, pub(super) Vec3);

impl<const SORT: Sort> Table for PropCell<SORT> {
    const NAME: &str = ["prop index", "blocker index", "trigger index"][SORT];
    type Key = (Cell, PropId);
}

impl<const SORT: Sort> Filing for PropCell<SORT> {
    type Id = PropId;
    const FIRST: PropId = PropId::FIRST;
    const LAST: PropId = PropId::LAST;
}

#[inline]
pub(super) fn cell(room: RoomId, at: Vec3) -> Cell {
    (room, cell_of(at.x), cell_of(at.y))
}

/// Takes a thing from the cell that it was in, if any, and files it where it is, if anywhere.
pub(super) fn refile<F: Filing>(store: &mut Store, id: F::Id, from: Option<Cell>, to: Option<(Cell, F)>) {
    if let Some(from) = from.filter(|&from| to.as_ref().is_none_or(|to| to.0 != from)) {
        store.remove::<F>((from, id));
    }
    to.into_iter().for_each(|(cell, filing)| store.set((cell, id), filing));
}

/// Visits everything whose position is in a cell that `area` touches, and perhaps more in that room.
#[inline]
pub(super) fn visit<F: Filing>(store: &Store, room: RoomId, area: &Bounds, mut visit: impl FnMut(F::Id, &F)) {
    if store.count::<F>() <= FEW {
        return store.iter::<F>().filter(|((cell, _), _)| cell.0 == room).for_each(|((_, id), it)| visit(id, it));
    }
    let ((_, west, south), (_, east, north)) = (cell(room, area.min), cell(room, area.max));
    let mut column = west;
    // Each search lands on the next filled column, so a wide area costs what is in it and not its width.
    'columns: while column <= east {
        let keys = ((room, column, south), F::FIRST)..=((room, east, north), F::LAST);
        for (((_, x, y), id), filing) in store.range::<F>(keys) {
            if y < south || y > north {
                column = if y < south { x } else { x + 1 };
                continue 'columns;
            }
            visit(id, filing);
        }
        return;
    }
}

impl View {
    /// Files a prop where it is now, having been at `old`.
    pub(super) fn refile_prop(&mut self, prop: PropId, old: Option<Placement>) {
        let now = self.locate(&self.content, prop).filter(|now| now.is_loose).map(|now| {
            let may_block = self.rules.registry().kind_words[usize::from(now.placed.kind)].traits.may_block;
            (cell(now.room, now.at), now.bounds(), [true, may_block, now.placed.activation == Activation::Trigger])
        });
        fn refile_as<const SORT: Sort>(
            store: &mut Store,
            prop: PropId,
            from: Option<Cell>,
            now: Option<(Cell, Bounds, [bool; 3])>,
        ) {
            let to = now.filter(|now| now.2[SORT]).map(|(cell, it, _)| (cell, PropCell::<SORT>(it.min, it.max)));
            refile(store, prop, from, to);
        }
        let from = old.map(|old| cell(old.room, old.position));
        refile_as::<ANY>(&mut self.store, prop, from, now);
        refile_as::<BLOCKERS>(&mut self.store, prop, from, now);
        refile_as::<TRIGGERS>(&mut self.store, prop, from, now);
    }

    /// Works every index out again from the tables that it is derived from.
    pub(crate) fn rebuild_index(&mut self) {
        fn replace<I: Table>(store: &mut Store, rows: Vec<(I::Key, I)>) {
            let stale: Vec<_> = store.iter::<I>().map(|(key, _)| key).collect();
            stale.into_iter().for_each(|key| _ = store.remove::<I>(key));
            rows.into_iter().for_each(|(key, row)| store.set(key, row));
        }
        let actors = self.iter::<Actor>().map(|(id, at)| ((cell(at.room, at.position), id), ActorCell)).collect();
        replace(&mut self.store, actors);
        let occupants = self.iter::<Inside>().map(|((thing, trigger), _)| ((trigger, thing), Occupant)).collect();
        replace(&mut self.store, occupants);
        let copies =
            self.iter::<Spawned>().filter_map(|(copy, what)| Some(((what.template()?, copy), CopyOf))).collect();
        replace(&mut self.store, copies);
        replace::<PropCell<ANY>>(&mut self.store, Vec::new());
        replace::<PropCell<BLOCKERS>>(&mut self.store, Vec::new());
        replace::<PropCell<TRIGGERS>>(&mut self.store, Vec::new());
        let props: Vec<_> = self.iter::<Placement>().map(|(prop, _)| prop).collect();
        props.into_iter().for_each(|prop| self.refile_prop(prop, None));
    }
}
