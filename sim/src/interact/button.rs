//! The interact button runs the best target's highest-priority enabled option, by that option's mode.
//!
//! A press closes what is open, moves a dialogue on, or lets go of a body.
//! With nothing enabled, the top option is tried, so the player hears why not.

use serde::{Deserialize, Serialize};

use super::commands::Via;
use super::engagement::{Engaged, Stage};
use super::{Mode, verbs};
use crate::data::{ActorId, PropId};
use crate::num::Moment;
use crate::store::Table;
use crate::tick::{Button, Cause, Command, Ctx, Input};

/// What a player's buttons were doing on the last tick.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pressing {
    interact: bool,
    /// The first half of a double tap.
    tapped: Option<(PropId, Moment)>,
}

impl Table for Pressing {
    const NAME: &str = "buttons";
    type Key = ActorId;
}

impl Ctx<'_> {
    #[inline]
    pub(crate) fn run_interact_button(&mut self, actor: ActorId, input: &Input) {
        let (old, interact) = (self.read::<Pressing>(actor), input.holds(Button::Interact));
        if old.interact == interact {
            return;
        }
        self.begin(Cause::Command, Some(actor));
        self.write(actor, Pressing { interact, ..old });
        match (interact, self.get::<Engaged>(actor).map(|engaged| engaged.stage)) {
            (false, Some(Stage::Holding { by_button: true, .. })) | (true, Some(Stage::Open { .. })) => {
                _ = self.disengage(actor)
            }
            (true, None) if self.dialogue(actor).is_some() => _ = self.command(actor, Command::Choose { index: None }),
            (true, None) if self.grip(actor).is_some() => _ = self.command(actor, Command::LetGo),
            (true, None) => self.press(actor, old.tapped),
            _ => {}
        }
    }

    fn press(&mut self, actor: ActorId, tapped: Option<(PropId, Moment)>) {
        let hiding = self.hiding(actor).map(|hiding| (hiding.spot, verbs::USE, Mode::Press));
        let detected = || {
            let target = self.detection(actor).target?;
            self.top_choice(actor, target, false).map(|choice| (target, choice.offer.verb, choice.offer.mode))
        };
        let Some((target, verb, mode)) = hiding.or_else(detected) else { return };
        let (now, window) = (self.now(), self.content.ticks(self.content.player().double_tap));
        let is_first_tap =
            mode == Mode::DoubleTap && !tapped.is_some_and(|(at, then)| at == target && now.since(then) <= window);
        self.write(actor, Pressing { interact: true, tapped: is_first_tap.then_some((target, now)) });
        if !is_first_tap {
            _ = self.run_command(actor, Command::verb(verb, target), Via::Button);
        }
    }
}
