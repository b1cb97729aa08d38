//! Where props are. Only a prop that has been moved or spawned has a record of it.

use serde::{Deserialize, Serialize};

use super::index::{PropCell, refile};
use crate::content::Placed;
use crate::data::{PropId, RoomId, Tag};
use crate::num::Vec3;
use crate::store::Table;
use crate::tick::{Ctx, View};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Placement {
    pub(crate) room: RoomId,
    pub(crate) position: Vec3,
}

impl Table for Placement {
    const NAME: &str = "placement";
    const SAVED: bool = true;
    type Key = PropId;
}

/// What a spawned prop is a copy of.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Spawned {
    Template(PropId),
    /// A kind with all its defaults.
    Kind(Tag),
}

impl Table for Spawned {
    const NAME: &str = "spawned";
    const SAVED: bool = true;
    type Key = PropId;
}

impl View {
    /// What a prop is and where it is now, whether or not it has been removed.
    #[inline]
    pub(crate) fn locate(&self, prop: PropId) -> Option<Placed> {
        let placed = match self.content.placed(prop) {
            Some(placed) if placed.template => return None,
            Some(placed) if !placed.moves => return Some(*placed),
            Some(placed) => *placed,
            None => self.pattern(*self.get::<Spawned>(prop)?)?,
        };
        Some(match self.get::<Placement>(prop) {
            Some(now) => Placed { room: now.room, at: now.position, has_place: true, ..placed },
            None => placed,
        })
    }

    pub(crate) fn pattern(&self, spawned: Spawned) -> Option<Placed> {
        match spawned {
            Spawned::Template(template) => self.content.placed(template).copied().filter(|placed| placed.template),
            Spawned::Kind(kind) => self.rules.registry().bare_prop(kind),
        }
    }
}

impl Ctx<'_> {
    /// Moves a prop that was spawned or whose kind is [movable](crate::Traits::movable), with no check for
    /// collisions. Says whether it could.
    pub fn move_prop(&mut self, prop: PropId, room: RoomId, position: Vec3) -> bool {
        let old = self.prop(prop).map(|found| found.placed).filter(|placed| placed.moves || prop.index().is_none());
        if let Some(old) = old {
            self.wake_bodies(old.room, &old.bounds());
            self.replace_placement(prop, Some(Placement { room, position }));
        }
        old.is_some()
    }

    pub(crate) fn replace_placement(&mut self, prop: PropId, new: Option<Placement>) {
        let old = self.get::<Placement>(prop).copied();
        match new {
            Some(placement) => self.set(prop, placement),
            None => _ = self.remove::<Placement>(prop),
        }
        let place = |placement: Option<Placement>| placement.map(|at| (at.room, at.position));
        refile::<PropCell>(&mut self.view.store, prop, place(old), place(new));
        self.scratch.moved.push(prop.into());
    }
}
