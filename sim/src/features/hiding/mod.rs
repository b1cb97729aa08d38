//! Hiding: an actor inside a prop, out of sight and unable to act.

mod stages;

pub use self::stages::Hiding;
use self::stages::{HIDING, hiding_due};
use crate::kernel::data::{ActorId, RoomId};
use crate::kernel::messages::HidingStage;
use crate::kernel::messages::Refusal;
use crate::kernel::num::Vec3;
use crate::kernel::store::Role;
use crate::kernel::tick::{Ctx, OnDue, Registry};

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<Hiding>(Role::Transient);
    rules.add_timer(HIDING, OnDue::Actor(hiding_due));

    let on = &mut rules.on;
    on.restraint.push(|view, actor, _| Refusal::Hidden.unless(view.hiding(actor).is_none()));
    on.is_concealed.push(|view, actor| view.hiding(actor).is_some_and(|hiding| !hiding.is_exposed()));
    on.is_sheltered.push(|view, actor| view.hiding(actor).is_some_and(|it| it.stage != HidingStage::Entering));
    on.interrupted.push(|ctx, actor| _ = ctx.unhide(actor));
    on.prop_removed.push(stages::empty_removed_spot);
    on.edited.push(stages::follow_edit);
    on.teleporting.push(unhide_if_sent_away);
}

/// Getting in and out are teleports too, and must not end it.
fn unhide_if_sent_away(ctx: &mut Ctx<'_>, actor: ActorId, room: RoomId, position: Vec3) {
    let Some((hiding, state)) = ctx.hiding(actor).zip(ctx.actor(actor)) else { return };
    if state.room != room || (hiding.timer.is_none() && hiding.inside != position) {
        ctx.unhide(actor);
    }
}
