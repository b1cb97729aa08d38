//! The signal queue: first in, first out, with a budget for each tick.
//!
//! Signals left over from the last tick go first, then delayed ones that are due, then those sent this tick. Nothing
//! recurses, so no wiring can overflow the stack, and the budget bounds every tick.

use serde::{Deserialize, Serialize};

use super::TimerId;
use crate::activities::ActivityEvent;
use crate::content::Action;
use crate::data::{ActorId, PropId};
use crate::limits::{PENDING_SIGNALS, SIGNALS_PER_TICK};
use crate::num::Moment;
use crate::scripting::Hook;
use crate::store::Table;
use crate::tick::{Cause, Chain, Ctx, Happening, Limit};

/// A message to a prop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signal {
    /// The prop that it goes to.
    pub to: PropId,
    /// What it asks.
    pub action: Action,
    /// The prop that sent it, if one did.
    pub from: Option<PropId>,
    /// The actor who started its chain, if one did.
    pub by: Option<ActorId>,
    /// How much damage it does; with none, enough to destroy the target.
    pub amount: Option<u32>,
}

impl Signal {
    /// A signal that no prop sent.
    pub(crate) const fn unwired(to: PropId, action: Action, by: Option<ActorId>) -> Self {
        Self { to, action, from: None, by, amount: None }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Message {
    Signal(Signal),
    /// A signal that first unlocks its target, if that is locked.
    Unlocking(Signal),
    /// Tells a prop that follows its inputs that one went on or off.
    InputChanged(Signal),
    Event(ActivityEvent),
    Hook {
        hook: Hook,
        by: Option<ActorId>,
    },
}

impl Message {
    fn target(&self) -> Option<PropId> {
        match self {
            Self::Signal(signal) | Self::Unlocking(signal) | Self::InputChanged(signal) => Some(signal.to),
            Self::Event(_) | Self::Hook { .. } => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Queued {
    message: Message,
    sent: Moment,
    chain: Chain,
}

/// A signal that the last tick's budget did not reach.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Waiting(Queued);

impl Waiting {
    /// The prop that it is for, if it tells of a changed input.
    pub(crate) fn follower(&self) -> Option<PropId> {
        if let Message::InputChanged(signal) = self.0.message { Some(signal.to) } else { None }
    }
}

impl Table for Waiting {
    const NAME: &str = "waiting signal";
    const SAVED: bool = true;
    type Key = u64;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Delayed {
    message: Message,
    sent: Moment,
}

impl Table for Delayed {
    const NAME: &str = "delayed signal";
    const SAVED: bool = true;
    type Key = TimerId;
}

impl Ctx<'_> {
    /// Signals any prop, wired or not, after so many ticks. With none it arrives in this tick's signal phase.
    pub fn signal(&mut self, to: PropId, action: Action, delay_ticks: u32) {
        self.send(Message::Signal(Signal::unwired(to, action, self.by)), delay_ticks);
    }

    /// Says whether there was room.
    pub(crate) fn send(&mut self, message: Message, delay_ticks: u32) -> bool {
        if self.scratch.silenced {
            return false;
        }
        let pending = self.scratch.signals.len() + self.store.count::<Waiting>() + self.store.count::<Delayed>();
        if pending >= PENDING_SIGNALS {
            if !core::mem::replace(&mut self.scratch.dropped_signals, true) {
                self.emit(Happening::LimitReached { limit: Limit::PendingSignals });
            }
            return false;
        }
        let sent = self.now();
        if self.is_explaining() {
            self.note_start(&(sent, message));
        }
        if delay_ticks == 0 {
            self.scratch.signals.push_back(Queued { message, sent, chain: self.chain });
        } else {
            self.set(TimerId::next::<Delayed>(&self.store, sent.after(delay_ticks)), Delayed { message, sent });
        }
        true
    }

    /// Takes the next message and resumes its chain. `None` when there are no more, or the budget is spent.
    #[inline]
    pub(crate) fn next_message(&mut self, delivered: &mut usize) -> Option<Message> {
        if *delivered >= SIGNALS_PER_TICK {
            return None;
        }
        let oldest = self.iter::<Waiting>().next().map(|(key, _)| key);
        let Queued { message, sent, chain } = if let Some(key) = oldest {
            self.remove::<Waiting>(key)?.0
        } else if let Some(due) = self.first_due::<Delayed>() {
            let Delayed { message, sent } = self.remove(due)?;
            self.begin(Cause::System, None);
            Queued { message, sent, chain: self.chain }
        } else {
            self.scratch.signals.pop_front()?
        };
        let (from, by) = match message {
            Message::Signal(signal) | Message::Unlocking(signal) | Message::InputChanged(signal) => {
                (signal.from, signal.by)
            }
            Message::Hook { hook: Hook::Changed(prop), by } => (Some(prop), by),
            Message::Event(event) => (event.context, Some(event.actor)),
            Message::Hook { by, .. } => (None, by),
        };
        (self.cause, self.by, self.chain) = (Cause::Signal { from, waited: self.now().since(sent) }, by, chain);
        if self.is_explaining() {
            self.note_deed();
            self.note_answer(&(sent, message), message.target());
        }
        *delivered += 1;
        Some(message)
    }

    /// Stores what the budget did not reach, behind what already waits.
    #[inline]
    pub(crate) fn hold_signals_over(&mut self, delivered: usize) {
        if delivered < SIGNALS_PER_TICK && self.scratch.signals.is_empty() {
            return;
        }
        let mut key = self.store.last_key::<Waiting>(0..=u64::MAX).map_or(0, |last| last.saturating_add(1));
        self.begin(Cause::System, None);
        let mut wait = |ctx: &mut Self, queued: Queued| {
            ctx.set(key, Waiting(queued));
            key = key.saturating_add(1);
        };
        while let Some(Delayed { message, sent }) = self.first_due::<Delayed>().and_then(|due| self.remove(due)) {
            self.begin(Cause::System, None);
            wait(self, Queued { message, sent, chain: self.chain });
        }
        while let Some(queued) = self.scratch.signals.pop_front() {
            wait(self, queued);
        }
        if self.store.count::<Waiting>() > 0 {
            self.emit(Happening::LimitReached { limit: Limit::SignalsPerTick });
        }
    }
}
