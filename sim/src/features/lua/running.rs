//! Starts handlers, and keeps those that wait. They share a budget of steps for each tick.
//!
//! One that would begin past the budget, or inside too many others, waits its turn. Those that are due go on at the start
//! of the signal phase, longest due first.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::departed::LastSeen;
use super::lines::line_of;
use super::machine::{Host, Machine, Stop};
use super::program::Digests;
use super::queries::spell;
use super::values::{Fault, Lists, Val};
use super::{Occasion, Program};
use crate::kernel::data::{ActorId, DataError, Names, PropId, Tag, Thing, Value};
use crate::kernel::messages::{Cause, Happening, Limit};
use crate::kernel::num::tick_count;
use crate::kernel::signals::{TimerId, first_due};
use crate::kernel::store::{Record, Table};
use crate::kernel::tick::{Ctx, View};
use crate::limits::{COMMAND_STEPS_PER_TICK, HANDLER_STEPS, SCRIPT_STEPS_PER_TICK, WAITING_HANDLERS};

/// How many handlers can be running inside each other, as when one kills an enemy whose death has a handler.
const MOST_NESTED: u8 = 8;
/// What starting a handler counts for, in steps.
const START_STEPS: u32 = 10;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Waiting {
    /// The digest of its handler, and of that handler's shape.
    handler: u64,
    shape: u64,
    next: u16,
    by: Option<ActorId>,
    #[serde(deserialize_with = "tick_count")]
    ticks: u32,
    stack: Vec<Val>,
    lists: Lists,
}

impl Table for Waiting {
    const NAME: &str = "tickwire:wait";
    type Key = TimerId;
}

/// The same handler, or what an edit to its numbers has made of it.
fn find_handler(program: &Program, whole: u64, shape: u64) -> Option<u16> {
    program.digests.iter().position(|known| known.whole == whole || known.shape == shape).map(|at| at as u16)
}

/// Whether a handler for the start has yet to begin.
pub(super) fn is_starting(view: &View, program: &Program) -> bool {
    let is_for_start = |waiting: &Waiting| {
        program.answering(Occasion::Start, None).any(|it| program.digests[usize::from(it)].whole == waiting.handler)
    };
    view.iter::<Waiting>().any(|(_, waiting)| waiting.next == 0 && is_for_start(waiting))
}

/// The actors and props that are to be given to handlers which have yet to begin.
pub(super) fn things_of_postponed(view: &View) -> impl Iterator<Item = Thing> {
    let postponed = view.iter::<Waiting>().filter(|(_, waiting)| waiting.next == 0);
    postponed.flat_map(|(_, waiting)| &waiting.stack).filter_map(|value| match *value {
        Val::Actor(actor) => Some(actor.into()),
        Val::Prop(prop) => Some(prop.into()),
        _ => None,
    })
}

pub(super) fn report_failure(ctx: &mut Ctx<'_>, handler: u16, step: Option<u16>, fault: u32) {
    ctx.emit(Happening::ScriptFailed { at: line_of(ctx.content, handler, step), reason: Fault::message_of(fault) });
}

/// Has a machine go on from its next step after so many ticks.
fn park(ctx: &mut Ctx<'_>, program: &Program, machine: &mut Machine, ticks: u32) -> Result<(), Fault> {
    if ctx.store.count::<Waiting>() >= WAITING_HANDLERS {
        return Err(Fault::TooManyWaiting);
    }
    machine.tidy()?;
    let Digests { whole: handler, shape, .. } = program.digests[usize::from(machine.handler)];
    let lists = core::mem::take(&mut machine.lists);
    let waiting =
        Waiting { handler, shape, next: machine.next, by: ctx.by, ticks, stack: machine.stack.to_vec(), lists };
    let id = TimerId::next::<Waiting>(&ctx.store, ctx.now().after(ticks));
    if ctx.is_explaining() {
        ctx.note_start(&(id, handler));
    }
    ctx.set(id, waiting);
    Ok(())
}

fn run(ctx: &mut Ctx<'_>, program: &Program, machine: &mut Machine) {
    let resumed_at = machine.next.checked_sub(1);
    let at = line_of(ctx.content, machine.handler, resumed_at);
    ctx.emit(Happening::HandlerRan { at, resumed: resumed_at.is_some() });
    ctx.scratch.handlers_running += 1;
    let stop = machine.run(program, &mut Host::Acting(ctx), HANDLER_STEPS);
    ctx.scratch.handlers_running -= 1;
    let step = machine.next;
    let ended = stop.and_then(|stop| {
        let Stop::Waits(ticks) = stop else { return Ok(()) };
        machine.next += 1;
        park(ctx, program, machine, ticks)
    });
    let before = ctx.scratch.script_steps;
    ctx.scratch.script_steps += machine.steps + START_STEPS;
    if (before + 1..=ctx.scratch.script_steps).contains(&SCRIPT_STEPS_PER_TICK) {
        ctx.emit(Happening::LimitReached { limit: Limit::ScriptSteps });
    }
    if let Err(fault) = ended {
        report_failure(ctx, machine.handler, Some(step), fault as u32);
    }
}

/// A command's handler has a larger budget: if it were put off, the next player could take what it was to remove.
#[cold]
fn is_urgent(ctx: &Ctx<'_>, program: &Program, handler: u16) -> bool {
    use Occasion::{Command, Consume, Craft, Trade, Use, Verb};
    matches!(program.handlers[usize::from(handler)].on, Use | Verb | Trade | Craft | Consume | Command)
        && ctx.scratch.handlers_running == 0
        && ctx.scratch.script_steps < COMMAND_STEPS_PER_TICK
}

/// Says whether there was room for it. If not, there is none for any other.
pub(super) fn start(ctx: &mut Ctx<'_>, program: &Program, handler: u16, values: &[Val]) -> bool {
    let is_spent = ctx.scratch.script_steps >= SCRIPT_STEPS_PER_TICK && !is_urgent(ctx, program, handler);
    if is_spent || ctx.scratch.handlers_running >= MOST_NESTED {
        return start_later(ctx, program, handler, values);
    }
    run(ctx, program, &mut Machine::new(program, handler, values));
    true
}

/// As [`start`], but it waits its turn.
pub(super) fn start_later(ctx: &mut Ctx<'_>, program: &Program, handler: u16, values: &[Val]) -> bool {
    let parked = park(ctx, program, &mut Machine::new(program, handler, values), 0);
    parked.map_err(|fault| report_failure(ctx, handler, None, fault as u32)).is_ok()
}

/// Starts the handlers for an occasion and a name.
pub(super) fn start_all(ctx: &mut Ctx<'_>, on: Occasion, name: Option<Tag>, values: &[Val]) {
    let program: &Program = ctx.content.section();
    for handler in program.answering(on, name) {
        if !start(ctx, program, handler, values) {
            return;
        }
    }
}

pub(crate) fn resume_handlers(ctx: &mut Ctx<'_>) {
    while let Some(id) = first_due::<Waiting>(ctx).filter(|_| ctx.scratch.script_steps < SCRIPT_STEPS_PER_TICK) {
        let Some(&Waiting { handler: digest, shape, by, ticks, .. }) = ctx.get(id) else { return };
        ctx.begin_chain(Cause::Timer { owner: PropId::NONE.into(), waited: ticks }, by);
        if ctx.is_explaining() {
            ctx.note_answer(&(id, digest), None);
        }
        let program = ctx.content.section();
        let found = find_handler(program, digest, shape);
        if let Some((Waiting { next, stack, lists, .. }, handler)) = ctx.remove(id).zip(found) {
            run(ctx, program, &mut Machine { handler, next, stack: SmallVec::from_vec(stack), lists, steps: 0 });
        }
    }
}

/// The values that a saved handler has kept.
fn kept_by(record: &Record) -> impl Iterator<Item = &Value> {
    let field = |name| record.value.get(name).filter(|_| record.table == Waiting::NAME).map_or(&[][..], Value::items);
    field("stack").iter().chain(field("lists").iter().flat_map(Value::items))
}

pub(super) fn check_saved_wait(view: &View, names: &dyn Names, record: &Record) -> Result<(), DataError> {
    let digests = record.value.get("handler").zip(record.value.get("shape"));
    let Some((whole, shape)) = digests.filter(|_| record.table == Waiting::NAME) else { return Ok(()) };
    if find_handler(view.content.section(), whole.read()?, shape.read()?).is_none() {
        return Err(DataError::invalid("the Lua handler that was waiting has been edited or removed"));
    }
    // A text is saved as a number if its level had no word for it either.
    let texts = kept_by(record).filter_map(|value| value.get("text")?.as_text()).filter(|text| !text.starts_with('#'));
    let mut lost = texts.filter(|text| spell(view, Tag(names.tag(Tag::new(text).0))).is_none());
    lost.next().map_or(Ok(()), |text| {
        Err(DataError::invalid(format_args!("a Lua handler was waiting with `{text}`, which the level no longer has")))
    })
}

/// What had just been removed, and is to be given to a saved handler that has yet to begin.
pub(super) fn needed_by_wait(record: &Record) -> Vec<(&'static str, &Value)> {
    let is_postponed = record.value.get("next") == Some(&Value::Int(0));
    kept_by(record).filter(|_| is_postponed).map(|thing| (LastSeen::NAME, thing)).collect()
}

/// A wait that was left behind, and whose handler is back, goes after any that has taken its turn.
pub(super) fn wait_behind(_: &View, record: &Record) -> Option<Record> {
    let mut record = Some(record).filter(|record| record.table == Waiting::NAME)?.clone();
    let Value::Table(key) = &mut record.key else { return None };
    let (_, Value::Int(order)) = key.iter_mut().find(|entry| entry.0 == "order")? else { return None };
    *order += 1;
    Some(record)
}
