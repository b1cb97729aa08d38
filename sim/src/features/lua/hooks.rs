//! What sets handlers off.
//!
//! Those for what an actor does, and for a death, run at once, so the next player's command finds what they left. The
//! others wait in the signal queue.

use serde::{Deserialize, Serialize};

use super::gates::answer;
use super::queries::kind_of;
use super::running::{is_starting, start, start_all, start_later};
use super::values::{Val, ticks_in};
use super::{Occasion, Program};
use crate::features::scripts::is_timer_running;
use crate::kernel::content::Content;
use crate::kernel::data::{ActorId, PlayerId, PropId, Tag};
use crate::kernel::messages::{Cause, Happening, Hook, Request};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, Listeners, View};

/// What happens once in a level, however often it is saved or come back to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Milestone {
    Start,
    Goal,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Passed;

impl Table for Passed {
    const NAME: &str = "tickwire:milestone";
    type Key = Milestone;
}

impl View {
    /// Whether the level's `goal` has been met, now or earlier.
    pub fn has_reached_goal(&self) -> bool {
        self.get::<Passed>(Milestone::Goal).is_some()
    }
}

impl Content {
    /// The level's `goal`, in the words of a script's `always` line.
    pub fn goal(&self) -> Option<&str> {
        let program: &Program = self.section();
        program.handlers[usize::from(program.answering(Occasion::Goal, None).next()?)].text.as_deref()
    }
}

pub(crate) fn check_goal(ctx: &mut Ctx<'_>) {
    let program: &Program = ctx.content.section();
    let Some(goal) = program.answering(Occasion::Goal, None).next().filter(|_| !ctx.has_reached_goal()) else { return };
    if answer(ctx, program, goal, &[]).is_ok() {
        ctx.begin_chain(Cause::System, None);
        ctx.set(Milestone::Goal, Passed);
        ctx.emit(Happening::GoalReached {});
    }
}

pub(super) fn tag_of(content: &Content, prop: PropId) -> Option<Tag> {
    content.prop_id(prop).map(Tag::new)
}

/// The handlers for the start wait for the signal phase, by when the players have joined.
fn begin(ctx: &mut Ctx<'_>) {
    let program: &Program = ctx.content.section();
    let is_new = ctx.get::<Passed>(Milestone::Start).is_none();
    for handler in program.answering(Occasion::Start, None).filter(|_| is_new) {
        ctx.set(Milestone::Start, Passed);
        start_later(ctx, program, handler, &[]);
    }
    for handler in 0..program.digests.len() as u16 {
        keep_repeating(ctx, program, handler);
    }
}

fn keep_repeating(ctx: &mut Ctx<'_>, program: &Program, handler: u16) {
    let def = &program.handlers[usize::from(handler)];
    let timer = Tag(program.digests[usize::from(handler)].whole as u32);
    if def.on == Occasion::Every && !is_timer_running(ctx, timer) {
        ctx.start_timer(timer, ticks_in(def.number.unwrap_or_default(), ctx.content.tick_rate()));
    }
}

fn occasion_of(content: &Content, hook: Hook) -> (Occasion, Option<Tag>) {
    match hook {
        Hook::Timer(name) => (Occasion::Timer, Some(name)),
        Hook::Entered(room) => (Occasion::Enter, Some(Tag::new(&content.room(room).id))),
        Hook::Changed(prop) => (Occasion::Change, tag_of(content, prop)),
        Hook::Activated(prop) => (Occasion::Activate, tag_of(content, prop)),
        Hook::Trigger(name) => (Occasion::Trigger, Some(name)),
    }
}

fn answers_hook(content: &Content, hook: Hook) -> bool {
    content.is_scripted && {
        let (on, name) = occasion_of(content, hook);
        content.section::<Program>().answering(on, name).next().is_some()
    }
}

fn run_hook(ctx: &mut Ctx<'_>, hook: Hook, copy: Option<PropId>) -> usize {
    if !ctx.content.is_scripted {
        return 0;
    }
    let program: &Program = ctx.content.section();
    let (on, name) = occasion_of(ctx.content, hook);
    let about = match hook {
        Hook::Changed(prop) | Hook::Activated(prop) => Val::Prop(copy.unwrap_or(prop)),
        _ => name.map_or(Val::Nil, Val::Text),
    };
    let mut has_room = true;
    for handler in program.answering(on, name) {
        keep_repeating(ctx, program, handler);
        has_room = has_room && start(ctx, program, handler, &[Val::actor(ctx.by), about]);
    }
    0
}

/// `authored` is the prop or its template, and the flag says that the verb is one that a handler offers.
fn used(ctx: &mut Ctx<'_>, request: &Request, authored: PropId, is_scripted_verb: bool) {
    let program: &Program = ctx.content.section();
    let name = tag_of(ctx.content, authored);
    let values = [Val::Actor(request.actor), Val::Prop(request.target), Val::Text(request.verb)];
    if !matches!(request.actor, ActorId::Player(_)) {
        return;
    } else if !is_scripted_verb {
        start_all(ctx, Occasion::Use, name, &values);
    }
    for handler in program.answering(Occasion::Verb, name) {
        if program.handlers[usize::from(handler)].text.as_deref().map(Tag::new) == Some(request.verb) {
            start(ctx, program, handler, &values);
        }
    }
}

/// Starts the handlers for a name, and then those for all.
fn start_both(ctx: &mut Ctx<'_>, on: Occasion, name: impl FnOnce(&View) -> Option<Tag>, values: &[Val]) {
    if ctx.content.is_scripted {
        if let Some(name) = name(ctx) {
            start_all(ctx, on, Some(name), values);
        }
        start_all(ctx, on, None, values);
    }
}

/// The first players' handlers wait behind those for the start, so that they find the level as later players do.
fn joined(ctx: &mut Ctx<'_>, player: PlayerId, was_present: bool) {
    let program: &Program = ctx.content.section();
    for handler in program.answering(Occasion::Join, None).filter(|_| !was_present) {
        let begin = if is_starting(ctx, program) { start_later } else { start };
        if !begin(ctx, program, handler, &[Val::Actor(player.into())]) {
            return;
        }
    }
}

pub(super) fn listen(on: &mut Listeners) {
    on.started.push(begin);
    on.answers_hook.push(answers_hook);
    on.hook.push(run_hook);
    on.used.push(used);
    on.killed.push(|ctx, actor, killer| {
        let values = [Val::Actor(actor), Val::actor(killer.and_then(|killer| killer.actor()))];
        start_both(ctx, Occasion::Death, |view| kind_of(view, actor.into()), &values);
    });
    on.crafted.push(|ctx, actor, recipe| {
        let name = Tag::new(&ctx.content.recipe(recipe).id);
        start_both(ctx, Occasion::Craft, |_| Some(name), &[Val::Actor(actor), Val::Text(name)]);
    });
    on.traded.push(|ctx, actor, vendor, item, gain| {
        let values = [Val::Actor(actor), Val::text(&ctx.content.item(item).id), Val::count(gain)];
        start_both(ctx, Occasion::Trade, |view| kind_of(view, vendor.into()), &values);
    });
    on.can_consume.push(|view, item| {
        let name = Tag::new(&view.content.item(item).id);
        view.content.section::<Program>().answering(Occasion::Consume, Some(name)).next().is_some()
    });
    on.consumed.push(|ctx, actor, item| {
        let name = Tag::new(&ctx.content.item(item).id);
        start_all(ctx, Occasion::Consume, Some(name), &[Val::Actor(actor), Val::Text(name)]);
    });
    on.joined.push(joined);
    on.gone.push(|ctx, player| start_both(ctx, Occasion::Leave, |_| None, &[Val::Actor(player)]));
}
