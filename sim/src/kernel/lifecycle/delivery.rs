//! Hands each message of the signal queue to what it is for.

use crate::kernel::content::Action;
use crate::kernel::kinds::{Status, call_handler};
use crate::kernel::messages::{Happening, Message, Signal};
use crate::kernel::signals::answer_hook;
use crate::kernel::tick::{Call, Ctx};

/// Says how much of the budget it took beyond the message itself.
pub(crate) fn deliver(ctx: &mut Ctx<'_>, message: &Message) -> usize {
    match message {
        Message::Hook { hook, .. } => return answer_hook(ctx, *hook, None),
        Message::CopyHook { hook, copy, .. } => return answer_hook(ctx, *hook, Some(*copy)),
        Message::Event(event) => {
            for listener in &ctx.rules.on.event {
                listener(ctx, event);
            }
        }
        Message::InputChanged(signal) => call_handler(ctx, signal.to, Call::InputChanged(signal.from)),
        Message::Signal(signal) => deliver_signal(ctx, signal),
        Message::Unlocking(signal) => {
            deliver_signal(ctx, &Signal { action: Action::Unlock, ..*signal });
            deliver_signal(ctx, signal);
        }
    }
    0
}

fn deliver_signal(ctx: &mut Ctx<'_>, signal: &Signal) {
    let Signal { to: prop, action, .. } = *signal;
    let Some(found) = ctx.prop(prop) else { return };
    let authored = found.placed().enabled;
    let enabled = found.is_enabled();
    ctx.emit(Happening::Signalled { prop, action });
    if ctx.rules.on.signal.iter().any(|deals_with| deals_with(ctx, signal)) {
        return;
    }
    match action {
        Action::Remove => _ = ctx.remove_prop(prop),
        Action::Enable | Action::Disable if enabled == (action == Action::Enable) => {}
        Action::Enable | Action::Disable => {
            ctx.update(prop, |status: &mut Status| status.enabled = Some(!enabled).filter(|&now| now != authored));
            ctx.emit(Happening::Enabled { prop, enabled: !enabled });
            call_handler(ctx, prop, Call::Signal(*signal));
        }
        _ if enabled || action == Action::Reset => call_handler(ctx, prop, Call::Signal(*signal)),
        _ => {}
    }
}
