//! Who is hiding where. Getting in and out take time, during which the actor can be seen and can do nothing.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::messages::{Happening, HidingStage};
use crate::kernel::num::{Fx, Vec3};
use crate::kernel::signals::{TimerId, set_built_in_timer};
use crate::kernel::space::Actor;
use crate::kernel::space::{Obstacle, actor_box, cast_ray, put_down, teleport_exactly};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

/// The name that hiding's timers are filed under.
pub(super) const HIDING: &str = "hiding";

/// An actor in a hiding spot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hiding {
    /// The spot.
    pub spot: PropId,
    /// Which of its slots.
    pub slot: u8,
    /// How far in.
    pub stage: HidingStage,
    pub(crate) inside: Vec3,
    pub(crate) exit: Vec3,
    /// Where its head is while it peeks, if it can.
    pub(crate) peek: Option<Vec3>,
    pub(crate) timer: Option<(TimerId, u32)>,
}

impl Table for Hiding {
    const NAME: &str = "hiding";
    type Key = ActorId;
}

impl Hiding {
    /// An actor that is about to enter a slot of a spot. It hides at `inside`, comes out at `exit`, and if it can peek
    /// has its head at `peek`.
    pub const fn entering(spot: PropId, slot: u8, inside: Vec3, exit: Vec3, peek: Option<Vec3>) -> Self {
        Self { spot, slot, stage: HidingStage::Entering, inside, exit, peek, timer: None }
    }
    /// Whether any of the actor is showing.
    pub fn is_exposed(&self) -> bool {
        self.stage != HidingStage::Hidden
    }

    /// How far it has got with entering or leaving, from 0 to 1.
    pub fn progress(&self, view: &View) -> Fx {
        self.timer.map_or(Fx::ONE, |(timer, ticks)| timer.progress(view, ticks))
    }
}

impl View {
    /// Where an actor is hiding.
    #[inline]
    pub fn hiding(&self, actor: impl Into<ActorId>) -> Option<&Hiding> {
        self.get(actor.into())
    }

    /// Who is in a hiding spot, in order of id.
    pub fn hiding_in(&self, spot: PropId) -> impl Iterator<Item = (ActorId, &Hiding)> {
        self.iter::<Hiding>().filter(move |(_, hiding)| hiding.spot == spot)
    }

    /// Whether an actor's head can be seen from a point: it is not hidden, and the line to it is clear.
    pub fn is_visible_from(&self, actor: impl Into<ActorId>, room: RoomId, from: Vec3) -> bool {
        let actor = actor.into();
        let head = match self.hiding(actor) {
            Some(hiding) if !hiding.is_exposed() => None,
            Some(hiding) if hiding.stage == HidingStage::Peeking => hiding.peek,
            _ => self.eye(actor),
        };
        self.actor(actor).is_some_and(|state| state.room == room)
            && head.is_some_and(|head| self.ray(room, from, head).is_none())
    }
}

impl Ctx<'_> {
    /// Puts an actor at a point, and has it take so many ticks to enter or to leave, whichever `hiding`'s stage says.
    pub fn begin_hiding_stage(&mut self, actor: ActorId, mut hiding: Hiding, mut from: Vec3, ticks: u32) {
        if let Some(&state) =
            self.actor(actor).filter(|state| hiding.stage == HidingStage::Entering && state.position != from)
        {
            from = reach_toward(self, actor, state, state.position, from);
        }
        teleport_to(self, actor, from);
        hiding.timer = (ticks > 0).then(|| (set_built_in_timer(self, HIDING, actor.into(), ticks, 0), ticks));
        set_hiding(self, actor, hiding);
        if ticks == 0 {
            hiding_due(self, actor);
        }
    }

    /// Puts a hiding actor out at once, at the exit or as near it as there is a way. Says whether it was hiding.
    pub fn unhide(&mut self, actor: ActorId) -> bool {
        let Some(hiding @ Hiding { spot, timer, .. }) = self.remove(actor) else { return false };
        self.cancel(&mut timer.map(|(timer, _)| timer));
        if let Some(&state) = self.actor(actor) {
            // One that has yet to get in is still where it entered.
            let start = if hiding.stage == HidingStage::Entering { state.position } else { hiding.inside };
            teleport_to(self, actor, reach_toward(self, actor, state, start, hiding.exit));
        }
        self.emit(Happening::HidingChanged { actor, prop: spot, stage: None });
        true
    }

    /// Has a hidden actor lean out or draw back, if its spot allows it.
    pub fn peek(&mut self, actor: ActorId, peeking: bool) {
        let (from, stage) = if peeking {
            (HidingStage::Hidden, HidingStage::Peeking)
        } else {
            (HidingStage::Peeking, HidingStage::Hidden)
        };
        if let Some(&hiding) = self.hiding(actor).filter(|hiding| hiding.stage == from && hiding.peek.is_some()) {
            set_hiding(self, actor, Hiding { stage, ..hiding });
        }
    }
}

/// Where a door that has shut stops an actor on the way between two points. Walls do not count, since a level can put a
/// spot, an entry or an exit beyond one.
fn stop_between(view: &View, actor: ActorId, state: &Actor, start: Vec3, end: Vec3) -> Option<Vec3> {
    let up = actor_box(view, actor, state).centre() - state.position;
    let from = start + up;
    let is_shut = |obstacle: &Obstacle<'_>| !obstacle.holds(from) && obstacle.prop().is_some() && !obstacle.is_body();
    let (fraction, _) =
        cast_ray(view, state.room, from, end + up, is_shut).filter(|_| !view.has_quirk(Quirk::PlacesAreNotChecked))?;
    let point = from.lerp(end + up, fraction);
    Some(point + (from - point).clamp_length(Fx::milli(10)) - up)
}

/// The free place that is nearest to the end of that way.
fn reach_toward(view: &View, actor: ActorId, state: Actor, start: Vec3, end: Vec3) -> Vec3 {
    put_down(view, actor, Actor { position: stop_between(view, actor, &state, start, end).unwrap_or(end), ..state })
        .position
}

/// Whoever an edit has moved a spot away from comes out, and whoever it has taken out of the world is hiding no more.
pub(super) fn follow_edit(ctx: &mut Ctx<'_>) {
    let is_in_place = |actor: ActorId, hiding: &Hiding| {
        let places = ctx.actor(actor).zip(ctx.prop(hiding.spot));
        places.is_some_and(|(state, spot)| {
            spot.room() == Some(state.room) && spot.bounds().nearest(hiding.inside) == hiding.inside
        })
    };
    let stray = ctx.iter::<Hiding>().filter(|&(actor, hiding)| !is_in_place(actor, hiding));
    for actor in stray.map(|(actor, _)| actor).collect::<Vec<_>>() {
        ctx.unhide(actor);
    }
}

/// A spot that is broken or depleted is not told that it is going.
pub(super) fn empty_removed_spot(ctx: &mut Ctx<'_>, spot: PropId) {
    if !ctx.has_quirk(Quirk::RemovalEndsNothing) {
        for actor in ctx.hiding_in(spot).map(|(actor, _)| actor).collect::<Vec<_>>() {
            ctx.unhide(actor);
        }
    }
}

fn teleport_to(ctx: &mut Ctx<'_>, actor: ActorId, position: Vec3) {
    if let Some(&state) = ctx.actor(actor).filter(|state| state.position != position) {
        teleport_exactly(ctx, actor, Actor { position, rise: Fx::ZERO, ..state });
    }
}

fn set_hiding(ctx: &mut Ctx<'_>, actor: ActorId, hiding: Hiding) {
    ctx.set(actor, hiding);
    ctx.emit(Happening::HidingChanged { actor, prop: hiding.spot, stage: Some(hiding.stage) });
}

pub(super) fn hiding_due(ctx: &mut Ctx<'_>, actor: ActorId) {
    let can_get_in = |hiding: &Hiding| {
        ctx.actor(actor).is_none_or(|state| stop_between(ctx, actor, state, state.position, hiding.inside).is_none())
    };
    match ctx.hiding(actor) {
        Some(&hiding) if hiding.stage == HidingStage::Entering && can_get_in(&hiding) => {
            teleport_to(ctx, actor, hiding.inside);
            set_hiding(ctx, actor, Hiding { stage: HidingStage::Hidden, timer: None, ..hiding });
        }
        _ => _ = ctx.unhide(actor),
    }
}
