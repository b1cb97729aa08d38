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

fn is_answered_by_level(ctx: &Ctx<'_>, hook: Hook) -> bool {
    ctx.rules.on.answers_hook.iter().any(|answers| answers(ctx.content, hook))
}

fn is_answered(ctx: &Ctx<'_>, hook: Hook) -> bool {
    is_answered_by_level(ctx, hook) || ctx.rules.systems.iter().any(|(_, system)| system.answers(&hook))
}

/// Queues a hook, if anything answers it.
pub(crate) fn raise_hook(ctx: &mut Ctx<'_>, hook: Hook) {
    if is_answered(ctx, hook) {
        send_message(ctx, Message::Hook { hook, by: ctx.by }, 0);
    }
}

/// Queues [`Hook::Changed`], if anything answers it. `authored` is the prop or its template.
pub(crate) fn raise_change(ctx: &mut Ctx<'_>, prop: PropId, authored: PropId) {
    let hook = Hook::Changed(authored);
    if is_answered(ctx, hook) {
        queue_about(ctx, hook, prop, authored);
    }
}

/// Queues [`Hook::Activated`], if the level's scripts answer it.
#[cold]
pub(crate) fn raise_activation(ctx: &mut Ctx<'_>, prop: PropId, authored: PropId) {
    let hook = Hook::Activated(authored);
    if is_answered_by_level(ctx, hook) {
        queue_about(ctx, hook, prop, authored);
    }
}

fn queue_about(ctx: &mut Ctx<'_>, hook: Hook, prop: PropId, authored: PropId) {
    let (is_copy, by) = (ctx.content.is_scripted && authored != prop, ctx.by);
    send_message(ctx, if is_copy { Message::CopyHook { hook, copy: prop, by } } else { Message::Hook { hook, by } }, 0);
}

/// Runs what answers a hook, and says how much of the budget that took beyond the message itself.
pub(crate) fn answer_hook(ctx: &mut Ctx<'_>, hook: Hook, copy: Option<PropId>) -> usize {
    let rules = ctx.rules;
    let cost = rules.on.hook.iter().map(|answer| answer(ctx, hook, copy)).sum();
    for (_, system) in rules.systems.iter().filter(|(_, system)| system.answers(&hook)) {
        system.hook(ctx, &hook);
    }
    cost
}
