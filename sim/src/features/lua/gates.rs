//! What a level says of who can use a prop or craft a recipe, and the verbs that it adds. Prompts and commands both ask here.

use super::hooks::tag_of;
use super::machine::{Host, Machine, Stop};
use super::running::report_failure;
use super::values::{Fault, Val};
use super::{Gate, Occasion, Program};
use crate::features::scripts::Condition;
use crate::kernel::content::Content;
use crate::kernel::data::{ActorId, Id, PropId, RecipeId, Tag};
use crate::kernel::messages::{Offer, Refusal, Request};
use crate::kernel::tick::{Listeners, View};
use crate::limits::GATE_STEPS;

/// A refusal has room for 32 bits: the handler, its step and the fault.
fn failure(machine: &Machine, fault: Fault) -> Refusal {
    Refusal::ScriptFailed { code: u32::from(machine.handler) << 20 | u32::from(machine.next) << 4 | fault as u32 }
}

/// The code of a gate ends with true, or with its reason.
pub(super) fn answer(view: &View, program: &Program, handler: u16, values: &[Val]) -> Result<(), Refusal> {
    let mut machine = Machine::new(program, handler, values);
    match machine.run(program, &mut Host::Reading(view), GATE_STEPS) {
        Ok(Stop::Done(Val::Flag(true))) => Ok(()),
        Ok(Stop::Done(Val::Text(reason))) => Err(Refusal::Unmet { reason }),
        Ok(Stop::Done(_)) => Err(Refusal::Unmet { reason: Tag::FIRST }),
        Ok(Stop::Waits(_)) => Err(failure(&machine, Fault::Broken)),
        Err(fault) => Err(failure(&machine, fault)),
    }
}

fn ask_all(view: &View, on: Occasion, name: Option<Tag>, values: &[Val]) -> Result<(), Refusal> {
    let program: &Program = view.content.section();
    program.answering(on, name).try_for_each(|handler| answer(view, program, handler, values))
}

fn passes(view: &View, gate: &Gate, actor: ActorId) -> Result<(), Refusal> {
    Refusal::Unmet { reason: gate.reason.as_ref().map_or(Tag::FIRST, Id::tag) }.unless(Condition::all_hold(
        &gate.conditions,
        view,
        Some(actor),
    ))
}

fn may_use(view: &View, request: &Request) -> Result<(), Refusal> {
    let authored = view.authored(request.target);
    let gates = view.content.section::<Program>().gates_of((Some(authored), None));
    gates
        .filter(|gate| gate.verb.as_ref().is_none_or(|verb| verb.tag() == request.verb))
        .try_for_each(|gate| passes(view, gate, request.actor))?;
    let values = [Val::Actor(request.actor), Val::Prop(request.target), Val::Text(request.verb)];
    ask_all(view, Occasion::CanUse, tag_of(&view.content, authored), &values)
}

fn may_craft(view: &View, actor: ActorId, recipe: RecipeId) -> Result<(), Refusal> {
    view.content.section::<Program>().gates_of((None, Some(recipe))).try_for_each(|gate| passes(view, gate, actor))?;
    let name = Tag::new(&view.content.recipe(recipe).id);
    ask_all(view, Occasion::CanCraft, Some(name), &[Val::Actor(actor), Val::Text(name)])
}

/// A verb's label is the verb as it was written.
fn offers<'a>(view: &'a View, prop: PropId, offer: &mut dyn FnMut(Offer<'a>)) {
    let program: &Program = view.content.section();
    for handler in program.answering(Occasion::Verb, tag_of(&view.content, view.authored(prop))) {
        if let Some(label) = &program.handlers[usize::from(handler)].text {
            offer(Offer::new(Tag::new(label), label));
        }
    }
}

impl Content {
    /// A refusal's sentence for a player: the level's own `reason`, or else its [`message`](Refusal::message).
    pub fn explain(&self, refusal: Refusal) -> &str {
        let Refusal::Unmet { reason } = refusal else { return refusal.message() };
        self.section::<Program>().text(reason).unwrap_or(refusal.message())
    }
}

pub(super) fn listen(on: &mut Listeners) {
    on.may_use.push(may_use);
    on.may_craft.push(may_craft);
    on.scripted_verbs.push(offers);
    on.refused.push(|ctx, refusal| {
        if let Refusal::ScriptFailed { code } = refusal {
            report_failure(ctx, (code >> 20) as u16, Some((code >> 4) as u16), code & 0xf);
        }
    });
}
