//! Actors: players and the game's own, as upright boxes.

use serde::{Deserialize, Serialize};

use super::index::{ActorCell, cell, reindex};
use super::put_down;
use crate::kernel::data::{ActorId, RoomId};
use crate::kernel::messages::{Happening, Hook};
use crate::kernel::num::{Angle, Bounds, Fx, Vec3};
use crate::kernel::signals::raise_hook;
use crate::kernel::store::Table;
use crate::kernel::tick::Leg;
use crate::kernel::tick::{Ctx, View};

/// No actor is wider, which bounds how far a query must look for one.
pub(super) const WIDEST: Fx = Fx::int(8);

/// Where an actor is, and how it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Actor {
    /// Its room.
    pub room: RoomId,
    /// The middle of its feet.
    pub position: Vec3,
    /// Its speed upward, in metres a second: negative in a fall, and zero on the ground.
    pub rise: Fx,
    /// Which way it faces.
    pub facing: Angle,
    /// How far up it looks, in 256ths of a turn.
    pub pitch: i8,
    /// Whether it crouches.
    pub crouched: bool,
}

impl Table for Actor {
    const NAME: &str = "actor";
    const INDEXED: bool = true;
    type Key = ActorId;
}

impl Actor {
    /// The unit vector that it looks along.
    pub fn gaze(&self) -> Vec3 {
        let pitch = Angle((i16::from(self.pitch) << 8) as u16);
        Vec3 { z: pitch.sin(), ..self.facing.direction() * pitch.cos() }
    }

    /// An actor standing still and facing along +x.
    pub fn standing(room: RoomId, position: Vec3) -> Self {
        Self { room, position, rise: Fx::ZERO, facing: Angle(0), pitch: 0, crouched: false }
    }
}

/// The size and health of one of the game's own actors. Players have the level's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[doc(alias("Collider", "ActorSize"))]
pub struct Build {
    pub(crate) width: Fx,
    pub(crate) height: Fx,
    pub(crate) health: u32,
}

impl Build {
    /// A box from 1 cm to 8 m each way, with at least 1 health.
    pub fn new(width: Fx, height: Fx, health: u32) -> Self {
        let [width, height] = [width, height].map(|side| side.clamp(Fx::milli(10), WIDEST));
        Self { width, height, health: health.max(1) }
    }

    /// The size of its box.
    pub const fn size(&self) -> Vec3 {
        Vec3::new(self.width, self.width, self.height)
    }
}

impl Table for Build {
    const NAME: &str = "build";
    const INDEXED: bool = true;
    type Key = ActorId;
}

impl View {
    /// An actor that is in the world.
    #[inline]
    pub fn actor(&self, actor: impl Into<ActorId>) -> Option<&Actor> {
        self.get(actor.into())
    }

    /// Every actor in the world: players by identity, then the game's own.
    pub fn actors(&self) -> impl Iterator<Item = (ActorId, &Actor)> {
        self.iter()
    }

    /// An actor's room and box.
    #[inline]
    pub fn actor_bounds(&self, actor: impl Into<ActorId>) -> Option<(RoomId, Bounds)> {
        let actor = actor.into();
        self.actor(actor).map(|state| (state.room, actor_box(self, actor, state)))
    }

    /// Where an actor sees from: nine tenths of the way up.
    pub fn eye(&self, actor: impl Into<ActorId>) -> Option<Vec3> {
        let actor = actor.into();
        self.actor_bounds(actor).map(|(_, bounds)| eye_in(&bounds))
    }
}

/// Its width, and its height when it stands.
#[inline(always)]
pub(crate) fn size_of_actor(view: &View, actor: ActorId) -> (Fx, Fx) {
    let player = view.content.player();
    let own = matches!(actor, ActorId::Npc(_)).then(|| view.get::<Build>(actor)).flatten();
    own.map_or((player.width, player.height), |build| (build.width, build.height))
}

#[inline(always)]
pub(crate) fn actor_box(view: &View, actor: ActorId, state: &Actor) -> Bounds {
    let (width, height) = size_of_actor(view, actor);
    let height = if state.crouched { height.min(view.content.player().crouch_height) } else { height };
    Bounds::standing(state.position, Vec3::new(width, width, height))
}

/// The upright line through the middle of a box, from which reach is measured.
#[inline]
pub(crate) fn axis_of(bounds: &Bounds) -> Bounds {
    let feet = bounds.base();
    Bounds { min: feet, max: Vec3 { z: bounds.max.z, ..feet } }
}

#[inline]
pub(crate) fn eye_in(bounds: &Bounds) -> Vec3 {
    Vec3 { z: bounds.max.z - (bounds.max.z - bounds.min.z).per(10), ..bounds.base() }
}

impl Ctx<'_> {
    /// Changes an actor that is in the world, with no check for collisions. Triggers notice later in the tick,
    /// and only where it ends up, unless this is called from a [`Movement`](crate::Movement).
    pub fn place_actor(&mut self, actor: ActorId, state: Actor) {
        if let Some(&old) = self.actor(actor) {
            replace_actor(self, actor, Some(old), Some(state));
        }
    }

    /// Puts an actor down in another place, or as near it as there is room, with an event that tells a game to snap
    /// and not to interpolate. A body that it holds comes too.
    pub fn teleport(&mut self, actor: ActorId, state: Actor) {
        teleport_exactly(self, actor, put_down(self, actor, state));
    }
}

pub(crate) fn teleport_exactly(ctx: &mut Ctx<'_>, actor: ActorId, state: Actor) {
    let Some(from) = ctx.actor(actor).map(|old| old.position) else { return };
    for listener in &ctx.rules.on.teleporting {
        listener(ctx, actor, state.room, state.position);
    }
    ctx.place_actor(actor, state);
    ctx.emit(Happening::Teleported { actor, room: state.room });
    for listener in &ctx.rules.on.teleported {
        listener(ctx, actor, from);
    }
}

/// [`replace_actor`], for a step within one room.
#[inline]
pub(crate) fn step_actor(ctx: &mut Ctx<'_>, actor: ActorId, old: &Actor, new: Actor) {
    ctx.set_alone(actor, new);
    if old.position != new.position || old.crouched != new.crouched {
        ctx.scratch.note_leg(Leg {
            thing: actor.into(),
            room: new.room,
            from: old.position,
            to: new.position,
            height: None,
        });
        let from = cell(new.room, old.position);
        let to = cell(new.room, new.position);
        if from != to {
            reindex(&mut ctx.view.store, Some((from, actor)), Some(((to, actor), ActorCell)));
        }
    }
}

pub(crate) fn replace_actor(ctx: &mut Ctx<'_>, actor: ActorId, old: Option<Actor>, new: Option<Actor>) {
    let place = |state: Option<Actor>| state.map(|state| (state.room, state.position, state.crouched));
    match new {
        Some(state) => ctx.set_alone(actor, state),
        None => _ = ctx.remove_alone::<Actor>(actor),
    }
    if place(old) != place(new) {
        let [from, to] = [old, new].map(|state| state.map(|state| (cell(state.room, state.position), actor)));
        reindex(&mut ctx.view.store, from, to.map(|key| (key, ActorCell)));
        ctx.scratch.note_moved(actor.into());
    }
    let entered = new.map(|state| state.room).filter(|&room| Some(room) != old.map(|state| state.room));
    if let (ActorId::Player(_), Some(room)) = (actor, entered) {
        ctx.in_new_chain(ctx.cause, Some(actor), |ctx| raise_hook(ctx, Hook::Entered(room)));
    }
}

/// Whether an actor is out of play where it lies.
#[inline]
pub(crate) fn is_down(view: &View, actor: ActorId) -> bool {
    view.rules.registry().on.is_down.iter().any(|is_down| is_down(view, actor))
}

/// Whether an actor is meant to be inside something solid.
pub(crate) fn is_sheltered(view: &View, actor: ActorId) -> bool {
    view.rules.registry().on.is_sheltered.iter().any(|is_sheltered| is_sheltered(view, actor))
}

pub(super) fn write_actor(ctx: &mut Ctx<'_>, actor: ActorId, new: Option<Actor>) {
    replace_actor(ctx, actor, ctx.actor(actor).copied(), new);
}

/// A box of another size may touch other triggers.
pub(super) fn write_build(ctx: &mut Ctx<'_>, actor: ActorId, new: Option<Build>) {
    if ctx.get::<Build>(actor) != new.as_ref() {
        ctx.scratch.note_moved(actor.into());
    }
    match new {
        Some(build) => ctx.set_alone(actor, build),
        None => _ = ctx.remove_alone::<Build>(actor),
    }
}
