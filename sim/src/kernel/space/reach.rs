//! Whether an actor can reach something: it is near enough, and in sight.

use super::{axis_of, eye_in, is_in_sight};
use crate::kernel::data::{ActorId, PropId, RoomId, Thing};
use crate::kernel::kinds::PropRef;
use crate::kernel::messages::Refusal;
use crate::kernel::num::{Bounds, Fx};
use crate::kernel::tick::View;

impl View {
    /// Refuses a prop that is out of reach or out of sight. With no `range`, reach is the player's.
    pub fn reaches(&self, actor: impl Into<ActorId>, prop: PropId, range: Option<Fx>) -> Result<(), Refusal> {
        let actor = actor.into();
        reaches_prop(self, actor, &self.prop(prop).ok_or(Refusal::NoTarget)?, range)
    }
}

pub(crate) fn reaches_prop(
    view: &View,
    actor: ActorId,
    target: &PropRef<'_>,
    range: Option<Fx>,
) -> Result<(), Refusal> {
    match target.carrier() {
        Some(carrier) => Refusal::OutOfReach.unless(carrier == actor),
        None => {
            let room = target.room().ok_or(Refusal::OutOfReach)?;
            reaches_box(view, actor, room, &target.bounds(), Some(target.id()), range)
        }
    }
}

fn reaches_box(
    view: &View,
    actor: ActorId,
    room: RoomId,
    target: &Bounds,
    prop: Option<PropId>,
    range: Option<Fx>,
) -> Result<(), Refusal> {
    let reach = range.unwrap_or(view.content.player().reach);
    let (_, bounds) = view.actor_bounds(actor).filter(|(own, _)| *own == room).ok_or(Refusal::OutOfReach)?;
    Refusal::OutOfReach.unless(axis_of(&bounds).gap(target).is_within(reach))?;
    Refusal::OutOfSight.unless(is_in_sight(view, eye_in(&bounds), room, target, prop))
}

pub(crate) fn reaches_thing(view: &View, actor: ActorId, target: Thing, range: Option<Fx>) -> Result<(), Refusal> {
    let other = match target {
        Thing::Prop(prop) => return view.reaches(actor, prop, range),
        Thing::Actor(other) => other,
    };
    let (room, bounds) = view.actor_bounds(other).ok_or(Refusal::NoTarget)?;
    reaches_box(view, actor, room, &bounds, None, range)?;
    Refusal::OutOfSight
        .unless(!view.rules.registry().on.is_concealed.iter().any(|is_concealed| is_concealed(view, other)))
}
