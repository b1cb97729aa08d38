//! Tells props that their level has been edited, with what a saved game noted of how they stood under the old one.

use alloc::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Spawned, Status, call_handler, locate_present};
use crate::kernel::content::Action;
use crate::kernel::data::{PropId, Value};
use crate::kernel::messages::{Cause, PropState, Signal};
use crate::kernel::signals::{ON_EMPTY, fire_port};
use crate::kernel::store::Table;
use crate::kernel::tick::{Call, Ctx, View};

/// It is only ever in a saved game.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Memo {
    /// It had spent charges, and could still activate.
    could_activate: bool,
    was_disabled: bool,
    own: Value,
}

impl Table for Memo {
    const NAME: &str = "tickwire:memo";
    type Key = PropId;
}

#[inline(never)]
pub(super) fn own_memo(view: &View, prop: PropId) -> Value {
    view.read::<Memo>(prop).own
}

/// The props that have state or have been started.
fn props_in_play(view: &View) -> BTreeSet<PropId> {
    let mut props: BTreeSet<PropId> = view.content.starters.iter().copied().collect();
    props.extend(view.rules.registry().kinds.iter().flat_map(|kind| kind.stored(view)));
    props.extend(view.iter::<Status>().map(|(prop, _)| prop));
    props.extend(view.iter::<Spawned>().map(|(prop, _)| prop));
    props
}

pub(super) fn write_memos(ctx: &mut Ctx<'_>) {
    for prop in props_in_play(ctx) {
        let Some(found) = ctx.prop(prop) else { continue };
        let memo = Memo {
            could_activate: found.status.charges_spent > 0 && found.charges_left() != Some(0),
            was_disabled: !found.is_enabled(),
            own: ctx.rules.kinds[usize::from(found.placed().kind)].memo(ctx, &found.located),
        };
        ctx.write(prop, memo);
    }
}

/// Tells each prop that is in play, and some more, in order of id.
pub(crate) fn tell_props_of_edit(ctx: &mut Ctx<'_>, more: BTreeSet<PropId>) {
    let mut props = props_in_play(ctx);
    props.extend(more);
    props.extend(ctx.iter::<Memo>().map(|(prop, _)| prop));
    for prop in props {
        let Some(located) = locate_present(ctx, prop) else { continue };
        let Memo { could_activate, was_disabled, .. } = ctx.read(prop);
        let status = ctx.read::<Status>(prop);
        ctx.begin_chain(Cause::Start, None);
        if was_disabled && status.is_enabled(located.placed) {
            call_handler(ctx, prop, Call::Signal(Signal::unwired(prop, Action::Enable, None)));
        }
        call_handler(ctx, prop, Call::Edited);
        if could_activate && status.ended.is_none() && status.charges_left(located.placed) == Some(0) {
            if ctx.rules.level.kinds[usize::from(located.placed.kind)].traits.depletes {
                ctx.force(prop, PropState::Depleted);
            }
            fire_port(ctx, prop, located.placed, ON_EMPTY, false);
        }
    }
}

pub(crate) fn forget_memos(ctx: &mut Ctx<'_>) {
    ctx.remove_range::<Memo>(PropId::FIRST..=PropId::LAST);
}
