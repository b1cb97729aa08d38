//! The order of a tick.

use super::seats::Seated;
use crate::crafting::CRAFTING;
use crate::data::{Tag, Thing};
use crate::prop::Call;
use crate::signals::Timer;
use crate::tick::{Cause, Control, Ctx, Happening, Input, System};

impl<'a> Ctx<'a> {
    /// One tick. Everything that changes a running world is called from here.
    pub(super) fn run_tick(&mut self, inputs: &[Input], controls: &[Control]) {
        for &control in controls {
            self.begin(Cause::Control, None);
            self.apply_control(control);
        }
        while let Some(timer) = self.next_timer() {
            self.fire_timer(timer);
        }
        let seated = self.seated_in_turn();
        self.run_commands(&seated, inputs);
        self.run_movement(&seated, inputs);
        self.each_system(Cause::System, |ctx, system| system.tick(ctx));
        self.settle();
    }

    /// Tick 0.
    pub(super) fn run_start(&mut self, joins: &[Control]) {
        for &prop in &self.content.starters {
            self.begin(Cause::Start, None);
            self.tell(prop, Call::Start);
        }
        for &join in joins {
            self.begin(Cause::Start, None);
            self.apply_control(join);
        }
        self.each_system(Cause::Start, |ctx, system| system.start(ctx));
        self.settle();
    }

    /// Triggers, then signals. What they leave undone is stored, so nothing outside the store outlives the tick.
    fn settle(&mut self) {
        self.run_triggers(|ctx, thing| {
            if let Some(actor) = thing.actor().filter(|&actor| ctx.has_left_station(actor)) {
                ctx.begin(Cause::Movement, Some(actor));
                ctx.cancel_craft(actor);
            }
        });
        let mut delivered = 0;
        while let Some(message) = self.next_message(&mut delivered) {
            self.deliver(&message);
        }
        self.hold_signals_over(delivered);
        self.hold_moves_over();
    }

    fn fire_timer(&mut self, Timer { owner, system, code, .. }: Timer) {
        match (system, owner) {
            (None, Thing::Prop(prop)) => self.tell(prop, Call::Timer(code)),
            (Some(tag), Thing::Actor(actor)) if tag == const { Tag::new(CRAFTING) } => self.finish_craft(actor),
            _ => {
                let systems = self.rules.systems.iter().filter(|entry| Some(entry.0) == system);
                systems.for_each(|(_, system)| system.timer(self, owner, code));
            }
        }
    }

    fn run_commands(&mut self, seated: &Seated, inputs: &[Input]) {
        for &(seat, actor) in seated {
            match inputs.get(usize::from(seat)).and_then(Input::command) {
                Some(Ok(command)) => _ = self.command(actor, command),
                Some(Err(refusal)) => {
                    self.begin(Cause::Command, Some(actor));
                    self.emit(Happening::Refused { actor, command: None, refusal });
                }
                None => {}
            }
        }
    }

    fn run_movement(&mut self, seated: &Seated, inputs: &[Input]) {
        for &(seat, actor) in seated {
            self.begin(Cause::Movement, Some(actor));
            self.rules.movement.step(self, actor, &inputs.get(usize::from(seat)).copied().unwrap_or_default());
        }
    }

    pub(super) fn each_system(&mut self, cause: Cause, run: impl Fn(&mut Self, &'a dyn System)) {
        for (_, system) in &self.rules.systems {
            self.apart(cause, None, |ctx| run(ctx, &**system));
        }
    }
}
