//! The index of what moves: each thing is filed under the cell that its position is in.
//!
//! It is derived from the actors and placements, so it is not hashed, and a restored world builds it again.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Actor, Placement};
use crate::content::cell_of;
use crate::data::{ActorId, PropId, RoomId};
use crate::num::{Bounds, Vec3};
use crate::store::{Key, Store, Table};
use crate::tick::View;

/// A room, and a cell's x and y.
type Cell = (RoomId, i32, i32);

pub(super) trait Filing: Table<Key = (Cell, Self::Id)> + Default {
    type Id: Key;
    const FIRST: Self::Id;
    const LAST: Self::Id;
}

macro_rules! filings {
    ($($table:ident $name:literal $id:ident,)*) => {$(
        #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
        pub(crate) struct $table;

        impl Table for $table {
            const NAME: &str = $name;
            type Key = (Cell, $id);
        }

        impl Filing for $table {
            type Id = $id;
            const FIRST: $id = $id::FIRST;
            const LAST: $id = $id::LAST;
        }
    )*};
}

filings! {
    ActorCell "actor index" ActorId,
    PropCell "prop index" PropId,
}

#[inline]
fn cell((room, at): (RoomId, Vec3)) -> Cell {
    (room, cell_of(at.x), cell_of(at.y))
}

#[inline]
pub(super) fn refile<F: Filing>(
    store: &mut Store,
    id: F::Id,
    from: Option<(RoomId, Vec3)>,
    to: Option<(RoomId, Vec3)>,
) {
    let (from, to) = (from.map(cell), to.map(cell));
    if from != to {
        from.into_iter().for_each(|cell| _ = store.remove::<F>((cell, id)));
        to.into_iter().for_each(|cell| store.set((cell, id), F::default()));
    }
}

/// Visits everything whose position is in a cell that `area` touches.
#[inline]
pub(super) fn visit<F: Filing>(store: &Store, room: RoomId, area: &Bounds, mut visit: impl FnMut(F::Id)) {
    let ((_, west, south), (_, east, north)) = (cell((room, area.min)), cell((room, area.max)));
    let mut column = west;
    // Each search lands on the next filled column, so a wide area costs what is in it and not its width.
    'columns: while column <= east {
        let keys = ((room, column, south), F::FIRST)..=((room, east, north), F::LAST);
        for (((_, x, y), id), _) in store.range::<F>(keys) {
            if y < south || y > north {
                column = if y < south { x } else { x + 1 };
                continue 'columns;
            }
            visit(id);
        }
        return;
    }
}

impl View {
    pub(crate) fn rebuild_index(&mut self) {
        let actors: Vec<_> = self.iter::<Actor>().map(|(id, at)| (id, (at.room, at.position))).collect();
        let props: Vec<_> = self.iter::<Placement>().map(|(id, at)| (id, (at.room, at.position))).collect();
        let stale: Vec<_> = self.iter::<ActorCell>().map(|(key, _)| key).collect();
        stale.into_iter().for_each(|key| _ = self.store.remove::<ActorCell>(key));
        let stale: Vec<_> = self.iter::<PropCell>().map(|(key, _)| key).collect();
        stale.into_iter().for_each(|key| _ = self.store.remove::<PropCell>(key));
        actors.into_iter().for_each(|(id, place)| refile::<ActorCell>(&mut self.store, id, None, Some(place)));
        props.into_iter().for_each(|(id, place)| refile::<PropCell>(&mut self.store, id, None, Some(place)));
    }
}
