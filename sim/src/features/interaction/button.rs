//! The interact button runs the best target's highest-priority enabled option, by that option's mode.
//!
//! A press closes what is open, moves a dialogue on, or lets go of a body.
//! With nothing enabled, the top option is tried, so the player hears why not.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::check::top_choice;
use super::lasting::{InteractionState, Stage};
use crate::kernel::commands::run_command;
use crate::kernel::content::Mode;
use crate::kernel::data::{ActorId, PropId};
use crate::kernel::messages::{Button, Cause, Command, Input, verbs};
use crate::kernel::num::Moment;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, Origin, View};

/// What a player's buttons were doing on the last tick.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ButtonState {
    interact: bool,
    /// The first half of a double tap.
    tapped: Option<(PropId, Moment)>,
}

impl Table for ButtonState {
    const NAME: &str = "buttons";
    type Key = ActorId;
}

/// Each gives the command that a press stands for, if its feature has the actor's attention.
#[derive(Default)]
pub(crate) struct PressListeners(pub(crate) Vec<fn(&View, ActorId) -> Option<Command>>);

fn taken_press(view: &View, actor: ActorId) -> Option<Command> {
    let PressListeners(listeners) = view.rules.registry().part();
    listeners.iter().find_map(|listener| listener(view, actor)).or_else(|| view.grip(actor).map(|_| Command::LetGo))
}

#[inline]
pub(crate) fn run_interact_button(ctx: &mut Ctx<'_>, actor: ActorId, input: &Input) {
    let old = ctx.read::<ButtonState>(actor);
    let interact = input.holds(Button::Interact);
    if old.interact == interact {
        return;
    }
    ctx.begin_chain(Cause::Command, Some(actor));
    ctx.write(actor, ButtonState { interact, ..old });
    match (interact, ctx.get::<InteractionState>(actor).map(|engaged| engaged.stage)) {
        (false, Some(Stage::Holding { by_button: true, .. })) | (true, Some(Stage::Open { .. })) => {
            _ = ctx.disengage(actor)
        }
        (true, None) => match taken_press(ctx, actor) {
            Some(command) => _ = ctx.command(actor, command),
            None => press_interact(ctx, actor, old.tapped),
        },
        _ => {}
    }
}

fn press_interact(ctx: &mut Ctx<'_>, actor: ActorId, tapped: Option<(PropId, Moment)>) {
    let hiding = ctx.hiding(actor).map(|hiding| (hiding.spot, verbs::USE, Mode::Press));
    let detected = || {
        let target = ctx.detection(actor).target?;
        top_choice(ctx, actor, target, false).map(|choice| (target, choice.offer.verb, choice.offer.mode))
    };
    let Some((target, verb, mode)) = hiding.or_else(detected) else { return };
    let now = ctx.now();
    let window = ctx.content.ticks(ctx.content.player().double_tap);
    let is_first_tap =
        mode == Mode::DoubleTap && !tapped.is_some_and(|(at, then)| at == target && now.since(then) <= window);
    ctx.write(actor, ButtonState { interact: true, tapped: is_first_tap.then_some((target, now)) });
    if !is_first_tap {
        _ = run_command(ctx, actor, Command::verb(verb, target), Origin::Button);
    }
}
