//! The order of a tick.

use crate::features::activities::{advance_activity, note_first_replies, run_audiences};
use crate::features::bodies::run_bodies;
use crate::features::crafting::check_station;
use crate::features::enemies::run_enemies;
use crate::features::interaction::{check_interaction, run_interact_button, run_scan};
use crate::features::lua::{check_goal, forget_departed, resume_handlers};
use crate::features::quests::check_objectives;
use crate::features::traversal::check_hang;
use crate::kernel::commands::check_restraints;
use crate::kernel::data::Thing;
use crate::kernel::kinds::{call_handler, run_moving_props};
use crate::kernel::lifecycle::{Seated, apply_control, deliver, seats_in_turn};
use crate::kernel::messages::{Button, Cause, Control, Happening, Input, Refusal};
use crate::kernel::num::Vec3;
use crate::kernel::signals::{Timer, carry_signals_over, next_message, next_timer, wake_owner};
use crate::kernel::space::{PlayerMovement, carry_moves_over, run_triggers, walk_by_game, walk_by_input};
use crate::kernel::tick::{Call, Ctx, Doing, each_system};

/// One tick. Everything that changes a running world is called from here.
pub(super) fn run_tick(ctx: &mut Ctx<'_>, inputs: &[Input], controls: &[Control]) {
    for &control in controls {
        ctx.begin_chain(Cause::Control, None);
        apply_control(ctx, control);
    }
    while let Some(timer) = next_timer(ctx) {
        fire_timer(ctx, timer);
    }
    let mut seated = Seated::new();
    seats_in_turn(ctx, &mut seated);
    note_first_replies(ctx);
    run_commands(ctx, &seated, inputs);
    run_moving_props(ctx);
    run_movement(ctx, &seated, inputs);
    run_enemies(ctx);
    run_bodies(ctx);
    run_activities(ctx, &seated);
    each_system(ctx, Cause::System, |ctx, system| system.tick(ctx));
    run_detectors(ctx, &seated);
    run_triggers_and_signals(ctx);
}

/// Triggers, then signals. What they leave undone is stored, so nothing outside the store outlives the tick.
pub(super) fn run_triggers_and_signals(ctx: &mut Ctx<'_>) {
    run_triggers(ctx, |ctx, thing| {
        let Some(actor) = thing.actor() else { return };
        ctx.begin_chain(Cause::Movement, Some(actor));
        check_station(ctx, actor);
        check_interaction(ctx, actor);
    });
    if ctx.content.is_scripted {
        resume_handlers(ctx);
    }
    let mut delivered = 0;
    while let Some(message) = next_message(ctx, &mut delivered) {
        delivered += deliver(ctx, &message);
    }
    if ctx.content.is_scripted {
        check_objectives(ctx);
        check_goal(ctx);
    }
    carry_signals_over(ctx, delivered);
    carry_moves_over(ctx);
    if ctx.content.is_scripted {
        forget_departed(ctx);
    }
}

fn fire_timer(ctx: &mut Ctx<'_>, Timer { owner, system, code, .. }: Timer) {
    match (system, owner) {
        (Some(name), _) => wake_owner(ctx, name, owner, code),
        (None, Thing::Prop(prop)) => call_handler(ctx, prop, Call::Timer(code)),
        (None, Thing::Actor(_)) => {}
    }
}

fn run_activities(ctx: &mut Ctx<'_>, seated: &Seated) {
    let audiences = ctx.content.section();
    for &(_, actor) in seated {
        ctx.begin_chain(Cause::System, Some(actor));
        if ctx.activity(actor).is_some() {
            _ = advance_activity(ctx, actor, None);
        }
        run_audiences(ctx, audiences, actor, true);
    }
}

fn run_detectors(ctx: &mut Ctx<'_>, seated: &Seated) {
    if ctx.now().0.is_multiple_of(ctx.content.ticks(ctx.content.player().scan).max(1).into()) {
        for &(_, actor) in seated {
            ctx.begin_chain(Cause::Movement, Some(actor));
            check_interaction(ctx, actor);
            run_scan(ctx, actor);
        }
    }
}

fn run_commands(ctx: &mut Ctx<'_>, seated: &Seated, inputs: &[Input]) {
    for &(seat, actor) in seated {
        let input = inputs.get(usize::from(seat)).copied().unwrap_or_default();
        match input.command() {
            Some(Ok(command)) => _ = ctx.command(actor, command),
            Some(Err(refusal)) => {
                ctx.begin_chain(Cause::Command, Some(actor));
                ctx.emit(Happening::Refused { actor, command: None, refusal });
            }
            None => {}
        }
        run_interact_button(ctx, actor, &input);
    }
}

fn run_movement(ctx: &mut Ctx<'_>, seated: &Seated, inputs: &[Input]) {
    let PlayerMovement(movement) = ctx.rules.part();
    for &(seat, actor) in seated {
        ctx.begin_chain(Cause::Movement, Some(actor));
        let input = inputs.get(usize::from(seat)).copied().unwrap_or_default();
        let Some(&state) = ctx.actor(actor) else { continue };
        match check_restraints(ctx, actor, Doing::Moving) {
            Ok(()) => match movement {
                Some(movement) => walk_by_game(ctx, &**movement, actor, state, &input),
                None => walk_by_input(ctx, actor, state, &input),
            },
            Err(Refusal::Hidden) => ctx.peek(actor, input.holds(Button::Peek)),
            Err(_) if ctx.traversal(actor).is_some() => check_hang(ctx, actor),
            Err(_) => ctx.walk(actor, Vec3::ZERO),
        }
    }
}
