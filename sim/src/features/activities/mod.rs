//! Activities: conversations, cinematics and game modes. A player is in at most one, and in any number of audiences.
//!
//! Events hold named triggers and wait in the signal queue. Handlers answer each, and the built-in one starts the
//! level's entries and obeys `stop`.

mod audience;
mod cinematic;
mod dialogue;
mod entry;
mod kind;
mod running;

use self::audience::AudienceMember;
pub(crate) use self::audience::run_audiences;
pub use self::audience::{AudienceDef, Audiences};
pub use self::cinematic::{Cinematic, CinematicDef, CinematicState, Cue};
pub(crate) use self::dialogue::note_first_replies;
pub use self::dialogue::{Dialogue, DialogueDef, DialogueLine, DialogueState, Node, Reply};
pub use self::entry::{ActivityHandler, Answer, Entries, EntryDef};
use self::entry::{ActivityHandlers, answer_event};
use self::kind::add_built_in_activity;
pub use self::kind::{Activity, Blocks, Catalogue, Flow};
pub use self::running::Running;
pub(crate) use self::running::advance_activity;
use crate::features::interaction::PressListeners;
use crate::features::scripts::RaiseEffect;
use crate::kernel::commands::authorise;
use crate::kernel::data::{ActorId, Id};
pub use crate::kernel::messages::{ActivityEvent, AudienceStep};
use crate::kernel::messages::{Command, Refusal};
use crate::kernel::store::Role;
use crate::kernel::tick::{Attempt, Ctx, Doing, Handled, Registry, View};

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<Running>(Role::Transient);
    rules.add_table::<AudienceMember>(Role::State);
    rules.add_section::<Entries>();
    add_built_in_activity(rules, Dialogue);
    add_built_in_activity(rules, Cinematic);
    rules.add_section::<Audiences>();
    rules.add_words(&["stop"]);
    rules.part_mut::<ActivityHandlers>();
    *rules.part_mut() = RaiseEffect { apply: raise_triggers, check: ActivityEvent::check };
    let PressListeners(presses) = rules.part_mut();
    presses.push(|view, actor| view.dialogue(actor).map(|_| Command::Choose { index: None }));

    let on = &mut rules.on;
    on.command.push(handle_command);
    on.restraint.push(restrain);
    on.event.push(answer_event);
    on.prop_removed.push(dialogue::end_dialogues_with);
    on.died.push(|ctx, actor| ctx.end_activity(actor, true));
    on.leaving.push(|ctx, actor| {
        run_audiences(ctx, ctx.content.section(), actor, false);
        ctx.end_activity(actor, true);
    });
}

fn handle_command(ctx: &mut Ctx<'_>, attempt: &Attempt) -> Result<Handled, Refusal> {
    let Attempt { actor, command, .. } = *attempt;
    let (Command::Choose { index } | Command::Reply { index, .. }) = command else { return Ok(Handled::NotMine) };
    if let Command::Reply { .. } = command {
        Refusal::NoTarget.unless(ctx.dialogue(actor).is_some_and(|line| line.reply(index) == command))?;
        // An authority that forbids a choice forbids it in either form.
        authorise(ctx, actor, &Command::Choose { index })?;
    }
    advance_activity(ctx, actor, Some(index))?;
    Ok(Handled::Done)
}

fn restrain(view: &View, actor: ActorId, doing: Doing) -> Result<(), Refusal> {
    let Some(Running { blocks, .. }) = view.activity(actor) else { return Ok(()) };
    Refusal::Busy.unless(!if doing == Doing::Moving { blocks.movement } else { blocks.interaction })
}

/// The event is about whatever the running activity is.
fn raise_triggers(ctx: &mut Ctx<'_>, actor: ActorId, triggers: &[Id]) {
    let context = ctx.activity(actor).and_then(|running| running.context);
    ctx.raise_event(ActivityEvent::new(actor, triggers.iter().map(Id::tag), context));
}
