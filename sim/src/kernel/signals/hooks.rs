//! Hooks wait in the signal queue, and are answered by the features and then by the game's systems.

use super::send_message;
use crate::kernel::data::{PropId, Tag};
use crate::kernel::messages::{Happening, Hook, Message};
use crate::kernel::tick::Ctx;

impl Ctx<'_> {
    /// Raises a named trigger.
    pub fn trigger(&mut self, name: Tag) {
        self.emit(Happening::Triggered { name });
        raise_hook(self, Hook::Trigger(name));
    }
}

/// Queues a hook, if anything answers it.
pub(crate) fn raise_hook(ctx: &mut Ctx<'_>, hook: Hook) {
    let is_wanted = ctx.rules.on.answers_hook.iter().any(|answers| answers(ctx.content, hook));
    if is_wanted || ctx.rules.systems.iter().any(|(_, system)| system.answers(&hook)) {
        send_message(ctx, Message::Hook { hook, by: ctx.by }, 0);
    }
}

/// Queues [`Hook::Activated`], if the level's scripts answer it.
#[cold]
pub(crate) fn raise_activation(ctx: &mut Ctx<'_>, authored: PropId) {
    let hook = Hook::Activated(authored);
    if ctx.rules.on.answers_hook.iter().any(|answers| answers(ctx.content, hook)) {
        send_message(ctx, Message::Hook { hook, by: ctx.by }, 0);
    }
}

/// Runs what answers a hook, and says how much of the budget that took beyond the message itself.
pub(crate) fn answer_hook(ctx: &mut Ctx<'_>, hook: Hook) -> usize {
    let rules = ctx.rules;
    let cost = rules.on.hook.iter().map(|answer| answer(ctx, hook)).sum();
    for (_, system) in rules.systems.iter().filter(|(_, system)| system.answers(&hook)) {
        system.hook(ctx, &hook);
    }
    cost
}
