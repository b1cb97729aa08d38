//! The order of a tick.

use super::seats::Seated;
use crate::crafting::CRAFTING;
use crate::data::{Tag, Thing};
use crate::health::RESPAWN;
use crate::interact::{ENGAGEMENT, HIDING};
use crate::motion::TRAVERSAL;
use crate::num::Vec3;
use crate::prop::Call;
use crate::scripting::SCRIPT_TIMERS;
use crate::signals::Timer;
use crate::tick::{Button, Cause, Control, Ctx, Happening, Input, Refusal, System};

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
        let mut seated = Seated::new();
        self.seat_in_turn(&mut seated);
        self.run_commands(&seated, inputs);
        self.run_movement(&seated, inputs);
        self.run_bodies();
        self.run_activities(&seated);
        self.each_system(Cause::System, |ctx, system| system.tick(ctx));
        self.run_detectors(&seated);
        self.settle();
    }

    /// Triggers, then signals. What they leave undone is stored, so nothing outside the store outlives the tick.
    pub(super) fn settle(&mut self) {
        self.run_triggers(|ctx, thing| {
            let Some(actor) = thing.actor() else { return };
            ctx.begin(Cause::Movement, Some(actor));
            if ctx.has_left_station(actor) {
                ctx.cancel_craft(actor);
            }
            ctx.check_engagement(actor);
        });
        let mut delivered = 0;
        while let Some(message) = self.next_message(&mut delivered) {
            delivered += self.deliver(&message);
        }
        self.hold_signals_over(delivered);
        self.hold_moves_over();
    }

    fn fire_timer(&mut self, Timer { owner, system, code, .. }: Timer) {
        let is = |name: Tag| system == Some(name);
        match owner {
            Thing::Prop(prop) if system.is_none() => self.tell(prop, Call::Timer(code)),
            Thing::Prop(_) if is(const { Tag::new(SCRIPT_TIMERS) }) => self.named_timer_due(code),
            Thing::Actor(actor) if is(const { Tag::new(CRAFTING) }) => self.finish_craft(actor),
            Thing::Actor(actor) if is(const { Tag::new(ENGAGEMENT) }) => self.engagement_due(actor),
            Thing::Actor(actor) if is(const { Tag::new(HIDING) }) => self.hiding_due(actor),
            Thing::Actor(actor) if is(const { Tag::new(TRAVERSAL) }) => self.traversal_due(actor),
            Thing::Actor(actor) if is(const { Tag::new(RESPAWN) }) => _ = self.respawn(actor),
            _ => {
                self.rules.systems.iter().filter(|entry| is(entry.0)).for_each(|(_, own)| own.timer(self, owner, code))
            }
        }
    }

    fn run_activities(&mut self, seated: &Seated) {
        let audiences = self.content.section();
        for &(_, actor) in seated {
            self.begin(Cause::System, Some(actor));
            _ = self.advance_activity(actor, None);
            self.run_audiences(audiences, actor, true);
        }
    }

    fn run_detectors(&mut self, seated: &Seated) {
        if self.now().0.is_multiple_of(self.content.ticks(self.content.player().scan).max(1).into()) {
            for &(_, actor) in seated {
                self.begin(Cause::Movement, Some(actor));
                self.check_engagement(actor);
                self.scan(actor);
            }
        }
    }

    fn run_commands(&mut self, seated: &Seated, inputs: &[Input]) {
        for &(seat, actor) in seated {
            let input = inputs.get(usize::from(seat)).copied().unwrap_or_default();
            match input.command() {
                Some(Ok(command)) => _ = self.command(actor, command),
                Some(Err(refusal)) => {
                    self.begin(Cause::Command, Some(actor));
                    self.emit(Happening::Refused { actor, command: None, refusal });
                }
                None => {}
            }
            self.run_interact_button(actor, &input);
        }
    }

    fn run_movement(&mut self, seated: &Seated, inputs: &[Input]) {
        for &(seat, actor) in seated {
            self.begin(Cause::Movement, Some(actor));
            let input = inputs.get(usize::from(seat)).copied().unwrap_or_default();
            match self.can_move(actor) {
                Ok(()) => self.rules.movement.step(self, actor, &input),
                Err(Refusal::Hidden) => self.peek(actor, input.holds(Button::Peek)),
                Err(_) if self.traversal(actor).is_some() => self.check_hang(actor),
                Err(_) => self.walk(actor, Vec3::ZERO),
            }
        }
    }

    pub(crate) fn each_system(&mut self, cause: Cause, run: impl Fn(&mut Self, &'a dyn System)) {
        for (_, system) in &self.rules.systems {
            self.apart(cause, None, |ctx| run(ctx, &**system));
        }
    }
}
