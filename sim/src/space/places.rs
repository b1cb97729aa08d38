//! Where props are. Only a prop that has been moved or spawned has a record of it.

use serde::{Deserialize, Serialize};

use crate::content::{Content, Placed};
use crate::data::{PropId, RoomId, Tag};
use crate::num::{Bounds, Vec3};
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

impl Spawned {
    pub(crate) fn template(self) -> Option<PropId> {
        if let Self::Template(template) = self { Some(template) } else { None }
    }

    #[inline]
    pub(crate) fn pattern(self, content: &Content) -> Option<&Placed> {
        match self {
            Self::Template(template) => content.placed(template).filter(|placed| placed.template),
            Self::Kind(kind) => content.bare_prop(kind),
        }
    }
}

/// The index of [`Spawned`] by template. The key is the template, then the copy.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct CopyOf;

impl Table for CopyOf {
    const NAME: &str = "copy index";
    type Key = (PropId, PropId);
}

/// What a prop is, and where it is now.
#[derive(Clone, Copy)]
pub(crate) struct Located<'a> {
    /// The level's entry for it, whose own room and position may be out of date.
    pub(crate) placed: &'a Placed,
    pub(crate) room: RoomId,
    pub(crate) at: Vec3,
    /// Whether it has been moved or spawned.
    pub(crate) is_loose: bool,
}

impl Located<'_> {
    #[inline]
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::standing(self.at, self.placed.size)
    }
}

impl View {
    /// Finds a prop, whether or not it has been removed. `content` is the world's own, borrowed apart from it.
    #[inline]
    pub(crate) fn locate<'a>(&self, content: &'a Content, prop: PropId) -> Option<Located<'a>> {
        let (placed, now) = match content.placed(prop) {
            Some(placed) if !placed.template && !placed.moves => (placed, None),
            _ => self.locate_movable(content, prop)?,
        };
        let (room, at) = now.map_or((placed.room, placed.at), |now| (now.room, now.position));
        Some(Located { placed, room, at, is_loose: now.is_some() })
    }

    #[inline(never)]
    fn locate_movable<'a>(&self, content: &'a Content, prop: PropId) -> Option<(&'a Placed, Option<&Placement>)> {
        let placed = match content.placed(prop) {
            Some(placed) => Some(placed).filter(|placed| !placed.template),
            None => self.get::<Spawned>(prop)?.pattern(content),
        };
        Some((placed?, self.get(prop)))
    }

    /// The spawned copies of a template, in order of id.
    pub fn copies_of(&self, template: PropId) -> impl Iterator<Item = PropId> {
        self.range::<CopyOf>((template, PropId::FIRST)..=(template, PropId::LAST)).map(|((_, copy), _)| copy)
    }
}

impl Ctx<'_> {
    /// Moves a prop that was spawned or whose kind is [movable](crate::Traits::movable), with no check for
    /// collisions. Says whether it could.
    pub fn move_prop(&mut self, prop: PropId, room: RoomId, position: Vec3) -> bool {
        let old = self.locate_present(prop).filter(|old| old.placed.moves || prop.index().is_none());
        if let Some(old) = old {
            self.wake_bodies(old.room, &old.bounds());
            self.replace_placement(prop, Some(Placement { room, position }));
        }
        old.is_some()
    }

    /// Records what a prop is a copy of, or that it is no more.
    pub(crate) fn replace_spawned(&mut self, prop: PropId, new: Option<Spawned>) {
        if let Some(template) = self.get::<Spawned>(prop).and_then(|old| old.template()) {
            self.view.store.remove::<CopyOf>((template, prop));
        }
        match new {
            Some(what) => self.set(prop, what),
            None => _ = self.remove::<Spawned>(prop),
        }
        new.and_then(Spawned::template).into_iter().for_each(|template| self.view.store.set((template, prop), CopyOf));
    }

    pub(crate) fn replace_placement(&mut self, prop: PropId, new: Option<Placement>) {
        let old = self.get::<Placement>(prop).copied();
        match new {
            Some(placement) => self.set(prop, placement),
            None => _ = self.remove::<Placement>(prop),
        }
        self.view.refile_prop(prop, old);
        self.scratch.moved.push(prop.into());
        if new.is_some() {
            self.stir_occupants(prop);
        }
    }
}
