//! The signal queue: first in, first out, with a budget for each tick.
//!
//! Signals left over from the last tick go first, then delayed ones that are due, then those sent this tick. Nothing
//! recurses, so no wiring can overflow the stack, and the budget bounds every tick.

use serde::{Deserialize, Serialize};

use super::TimerId;
use super::timers::first_due;
use crate::kernel::content::Action;
use crate::kernel::data::PropId;
use crate::kernel::messages::{Cause, Happening, Hook, Limit, Message, Signal};
use crate::kernel::num::Moment;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, Queued, View};
use crate::kernel::versions::Quirk;
use crate::limits::{PENDING_SIGNALS, SIGNALS_PER_TICK};

/// A signal that the last tick's budget did not reach.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct WaitingSignal(Queued);

impl Table for WaitingSignal {
    const NAME: &str = "waiting signal";
    type Key = u64;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct DelayedSignal {
    message: Message,
    sent: Moment,
}

impl Table for DelayedSignal {
    const NAME: &str = "delayed signal";
    type Key = TimerId;
}

impl Ctx<'_> {
    /// Signals any prop, wired or not, after so many ticks. With none it arrives in this tick's signal phase.
    pub fn signal(&mut self, to: PropId, action: Action, delay_ticks: u32) {
        send_message(self, Message::Signal(Signal::unwired(to, action, self.by)), delay_ticks);
    }
}

/// Says whether there was room.
pub(crate) fn send_message(ctx: &mut Ctx<'_>, message: Message, delay_ticks: u32) -> bool {
    if ctx.scratch.silenced {
        return false;
    }
    let pending = ctx.scratch.signals.len() + ctx.store.count::<WaitingSignal>() + ctx.store.count::<DelayedSignal>();
    if pending >= PENDING_SIGNALS {
        if !core::mem::replace(&mut ctx.scratch.dropped_signals, true) {
            ctx.emit(Happening::LimitReached { limit: Limit::PendingSignals });
        }
        return false;
    }
    let sent = ctx.now();
    if ctx.is_explaining() {
        ctx.note_start(&(sent, message));
    }
    if delay_ticks == 0 {
        ctx.scratch.signals.push_back(Queued { message, sent, chain: ctx.chain });
    } else {
        ctx.set(TimerId::next::<DelayedSignal>(&ctx.store, sent.after(delay_ticks)), DelayedSignal { message, sent });
    }
    true
}

/// When the first of the signals that a tick did not reach was sent.
pub(crate) fn oldest_waiting_signal(view: &View) -> Option<Moment> {
    view.iter::<WaitingSignal>().next().map(|(_, waiting)| waiting.0.sent)
}

/// Takes the next message and resumes its chain. `None` when there are no more, or the budget is spent.
#[inline]
pub(crate) fn next_message(ctx: &mut Ctx<'_>, delivered: &mut usize) -> Option<Message> {
    if *delivered >= SIGNALS_PER_TICK {
        return None;
    }
    let oldest = ctx.iter::<WaitingSignal>().next().map(|(key, _)| key);
    let Queued { message, sent, chain } = if let Some(key) = oldest {
        ctx.remove::<WaitingSignal>(key)?.0
    } else if let Some(due) = first_due::<DelayedSignal>(ctx) {
        let DelayedSignal { message, sent } = ctx.remove(due)?;
        ctx.begin_chain(Cause::System, None);
        Queued { message, sent, chain: ctx.chain }
    } else {
        ctx.scratch.signals.pop_front()?
    };
    let (from, by) = match message {
        Message::Signal(signal) | Message::Unlocking(signal) | Message::InputChanged(signal) => {
            (signal.from, signal.by)
        }
        Message::Hook { hook: Hook::Changed(prop) | Hook::Activated(prop), by } => (Some(prop), by),
        Message::CopyHook { copy, by, .. } => (Some(copy), by),
        Message::Event(event) => (event.context, Some(event.actor)),
        Message::Hook { by, .. } => (None, by),
    };
    ctx.cause = Cause::Signal { from, waited: ctx.now().since(sent) };
    ctx.by = by;
    ctx.chain = chain;
    if ctx.is_explaining() {
        ctx.note_deed();
        ctx.note_answer(&(sent, message), message.target());
    }
    *delivered += 1;
    Some(message)
}

/// Stores what the budget did not reach, behind what already waits.
#[inline]
pub(crate) fn carry_signals_over(ctx: &mut Ctx<'_>, delivered: usize) {
    if delivered < SIGNALS_PER_TICK && ctx.scratch.signals.is_empty() {
        return;
    }
    // Delayed ones that are due keep their turn where they are, unless others must queue behind them.
    if ctx.scratch.signals.is_empty() && !ctx.has_quirk(Quirk::DueSignalsAreMoved) {
        if ctx.store.count::<WaitingSignal>() > 0 || first_due::<DelayedSignal>(ctx).is_some() {
            ctx.begin_chain(Cause::System, None);
            ctx.emit(Happening::LimitReached { limit: Limit::SignalsPerTick });
        }
        return;
    }
    let mut key = ctx.store.last_key::<WaitingSignal>(0..=u64::MAX).map_or(0, |last| last.saturating_add(1));
    ctx.begin_chain(Cause::System, None);
    let mut wait = |ctx: &mut Ctx<'_>, queued: Queued| {
        ctx.set(key, WaitingSignal(queued));
        key = key.saturating_add(1);
    };
    while let Some(DelayedSignal { message, sent }) = first_due::<DelayedSignal>(ctx).and_then(|due| ctx.remove(due)) {
        ctx.begin_chain(Cause::System, None);
        wait(ctx, Queued { message, sent, chain: ctx.chain });
    }
    while let Some(queued) = ctx.scratch.signals.pop_front() {
        wait(ctx, queued);
    }
    if delivered >= SIGNALS_PER_TICK && ctx.store.count::<WaitingSignal>() > 0 {
        ctx.emit(Happening::LimitReached { limit: Limit::SignalsPerTick });
    }
}
