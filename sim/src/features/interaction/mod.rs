//! Interaction: verbs, what targets offer, and the checks between a command and its effect.

mod button;
mod check;
mod detector;
mod lasting;
mod menu;
mod sharing;
mod verb;

use self::button::ButtonState;
pub(crate) use self::button::{PressListeners, run_interact_button};
use self::check::check_verb;
pub(crate) use self::check::may_use;
use self::check::offer_for;
pub use self::check::{check_from_afar, verbs_of};
pub(crate) use self::detector::run_scan;
pub use self::detector::{Detection, DetectorState};
use self::detector::{DetectorScan, clear_scan};
pub use self::lasting::Interaction;
pub(crate) use self::lasting::check_interaction;
use self::lasting::{INTERACTION, InteractionState, begin_hold, interaction_due};
pub use self::menu::Menu;
use self::menu::{chosen_command, move_selection};
use self::verb::VerbHandlers;
pub use self::verb::{KindDecides, Verb};
use crate::kernel::commands::attempt_command;
use crate::kernel::content::Mode;
use crate::kernel::messages::{Command, Refusal, Request, verbs};
use crate::kernel::store::Role;
use crate::kernel::tick::{Attempt, Ctx, Handled, OnDue, Origin, Registry};

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<DetectorScan>(Role::Transient);
    rules.add_table::<ButtonState>(Role::State);
    rules.add_table::<InteractionState>(Role::Transient);
    rules.add_table::<menu::Selected>(Role::Transient);
    rules.add_timer(INTERACTION, OnDue::Actor(interaction_due));
    rules.add_words(verbs::NAMES);
    rules.part_mut::<VerbHandlers>();
    rules.part_mut::<PressListeners>();

    let on = &mut rules.on;
    on.command.push(handle_command);
    on.cancel.push(|ctx, actor| ctx.disengage(actor));
    on.interrupted.push(|ctx, actor| _ = ctx.disengage(actor));
    on.left.push(|ctx, actor| {
        clear_scan(ctx, actor);
        ctx.remove::<ButtonState>(actor);
    });
    on.turned.push(sharing::follow_turn);
    on.prop_removed.push(lasting::end_all_with);
    on.edited.push(lasting::release_buttons);
}

fn handle_command(ctx: &mut Ctx<'_>, attempt: &Attempt) -> Result<Handled, Refusal> {
    let Attempt { actor, origin, .. } = *attempt;
    match attempt.command {
        Command::Verb { verb, target, detail } => {
            let request = Request { actor, verb, target, detail };
            let offer = check_verb(ctx, &request, attempt.is_allowed)?;
            let may_hold = offer.is_none_or(|offer| matches!(offer.mode, Mode::Hold(_)));
            let toggles = offer.or_else(|| offer_for(ctx, &request)).is_some_and(|offer| offer.toggles);
            if may_hold && origin != Origin::FinishedHold && begin_hold(ctx, &request, origin == Origin::Button) {
                return Ok(Handled::Begun);
            }
            let handler = ctx.rules.part::<VerbHandlers>().get(verb).ok_or(Refusal::NotSupported)?;
            sharing::act_among_others(ctx, handler, &request, toggles);
        }
        Command::Choose { index } if ctx.interaction(actor).is_some() => {
            let chosen = chosen_command(ctx, actor, index)?;
            return attempt_command(ctx, actor, chosen, origin);
        }
        Command::Select { steps } => move_selection(ctx, actor, steps)?,
        Command::Close => _ = ctx.disengage(actor),
        _ => return Ok(Handled::NotMine),
    }
    Ok(Handled::Done)
}
