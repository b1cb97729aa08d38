//! Where props are. Only a prop that has been moved or spawned has a record of it.

use serde::{Deserialize, Serialize};

use crate::kernel::content::{CompiledProp, Content};
use crate::kernel::data::{PropId, RoomId, Tag};
use crate::kernel::num::Vec3;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, Located, View};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Placement {
    pub(crate) room: RoomId,
    pub(crate) position: Vec3,
}

impl Table for Placement {
    const NAME: &str = "placement";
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
    type Key = PropId;
}

impl Spawned {
    pub(crate) fn template(self) -> Option<PropId> {
        if let Self::Template(template) = self { Some(template) } else { None }
    }

    #[inline]
    pub(crate) fn pattern(self, content: &Content) -> Option<&CompiledProp> {
        match self {
            Self::Template(template) => content.placed(template).filter(|placed| placed.template),
            Self::Kind(kind) => content.bare_prop(kind),
        }
    }
}

/// A copy that a saved game has and this level has no place for. Its handle is kept for its return.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SetAside;

impl Table for SetAside {
    const NAME: &str = "tickwire:set aside";
    const SAVED: bool = false;
    type Key = PropId;
}

/// The index of [`Spawned`] by template. The key is the template, then the copy.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct CopyOf;

impl Table for CopyOf {
    const NAME: &str = "copy index";
    type Key = (PropId, PropId);
}

impl View {
    /// The spawned copies of a template, in order of id.
    pub fn copies_of(&self, template: PropId) -> impl Iterator<Item = PropId> {
        self.range::<CopyOf>((template, PropId::FIRST)..=(template, PropId::LAST)).map(|((_, copy), _)| copy)
    }
}

/// Finds a prop, whether or not it has been removed. `content` is the world's own, borrowed apart from it.
#[inline]
pub(crate) fn locate<'a>(view: &View, content: &'a Content, prop: PropId) -> Option<Located<'a>> {
    let (placed, now) = match content.placed(prop) {
        Some(placed) if !placed.template && !placed.moves => (placed, None),
        _ => locate_movable(view, content, prop)?,
    };
    let (room, at) = now.map_or((placed.room, placed.at), |now| (now.room, now.position));
    Some(Located { id: prop, placed, room, at, is_loose: now.is_some() })
}

#[inline(never)]
fn locate_movable<'a, 'v>(
    view: &'v View,
    content: &'a Content,
    prop: PropId,
) -> Option<(&'a CompiledProp, Option<&'v Placement>)> {
    let placed = match content.placed(prop) {
        Some(placed) => Some(placed).filter(|placed| !placed.template),
        None => view.get::<Spawned>(prop)?.pattern(content),
    };
    Some((placed?, view.get(prop)))
}

/// Records what a prop is a copy of, or that it is no more.
pub(crate) fn replace_spawned(ctx: &mut Ctx<'_>, prop: PropId, new: Option<Spawned>) {
    if let Some(template) = ctx.get::<Spawned>(prop).and_then(|old| old.template()) {
        ctx.view.store.remove::<CopyOf>((template, prop));
    }
    match new {
        Some(what) => ctx.set(prop, what),
        None => _ = ctx.remove::<Spawned>(prop),
    }
    if let Some(template) = new.and_then(Spawned::template) {
        ctx.view.store.set((template, prop), CopyOf);
    }
}
