//! How a player's held controls become motion, by the built-in rule or by a game's own.

use alloc::boxed::Box;

use super::{Actor, actor_box, walk_and_push};
use crate::kernel::data::ActorId;
use crate::kernel::messages::{Button, Event, Happening, Input};
use crate::kernel::num::Vec3;
use crate::kernel::tick::{Ctx, Leg, RulesBuilder};

/// Turns a player's held controls into motion. Replace it with [`RulesBuilder::movement`](crate::RulesBuilder::movement).
///
/// ```
/// # use tickwire_sim::*;
/// /// The first of the game's own held controls is a sprint button.
/// struct Sprinting;
///
/// impl Movement for Sprinting {
///     fn step(&self, ctx: &mut Ctx<'_>, actor: ActorId, input: &Input) {
///         let speed = Fx::int(if input.game_controls()[0] == 0 { 4 } else { 8 });
///         ctx.face(actor, input);
///         ctx.walk(actor, input.movement() * speed);
///     }
/// }
///
/// let rules = Rules::builder("game", 1).movement(Sprinting).build()?;
/// let mut world = World::with_seats(rules.compile(&Level::new("track"))?, 7, 1);
/// let sprint = Input::default().walking(Vec3::flat(Fx::ONE, Fx::ZERO)).with_game_controls([1, 0, 0, 0, 0, 0]);
/// (0..60).for_each(|_| _ = world.step(&[sprint], &[]));
/// assert_eq!(world.actor(PlayerId(0)).unwrap().position.x.round_scaled(1), 8);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Movement: Send + Sync + 'static {
    /// Runs once a tick for each player who is free to move.
    fn step(&self, ctx: &mut Ctx<'_>, actor: ActorId, input: &Input);
}

/// The built-in movement: walk, face and crouch at the speeds in `[player]`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Walking;

impl Movement for Walking {
    fn step(&self, ctx: &mut Ctx<'_>, actor: ActorId, input: &Input) {
        if let Some(&old) = ctx.actor(actor) {
            walk_by_input(ctx, actor, old, input);
        }
    }
}

/// The step of [`Walking`], for a caller who has the actor's record at hand.
#[inline(always)]
pub(crate) fn walk_by_input(ctx: &mut Ctx<'_>, actor: ActorId, old: Actor, input: &Input) {
    let mut state = Actor { crouched: input.holds(Button::Crouch), ..old };
    if let Some(facing) = input.facing() {
        state.facing = facing;
        state.pitch = input.pitch();
    }
    if old.crouched && !state.crouched {
        let low = actor_box(ctx, actor, &old);
        let mut above = actor_box(ctx, actor, &state);
        above.min.z = low.max.z;
        state.crouched = above.min.z < above.max.z && !ctx.is_free(state.room, &above);
    }
    let player = ctx.content().player();
    let speed = if state.crouched { player.crouch_speed } else { player.speed };
    walk_and_push(ctx, actor, &old, state, input.movement() * speed);
}

/// The step of a game's own movement. However it moves the actor, short of a teleport, triggers see the way that it went.
#[inline(never)]
pub(crate) fn walk_by_game(ctx: &mut Ctx<'_>, movement: &dyn Movement, actor: ActorId, old: Actor, input: &Input) {
    let events = ctx.scratch.events.len();
    let legs = ctx.scratch.legs.len();
    movement.step(ctx, actor, input);
    let Some(&new) = ctx.actor(actor).filter(|new| new.room == old.room) else { return };
    let is_teleport = |event: &Event| matches!(event.what, Happening::Teleported { actor: who, .. } if who == actor);
    if ctx.scratch.events[events..].iter().any(is_teleport) {
        return;
    }
    let thing = actor.into();
    let mut reached = old.position;
    let mut fill_gap = |ctx: &mut Ctx<'_>, to: Vec3, then: Vec3| {
        if reached != to {
            ctx.scratch.note_leg(Leg { thing, room: old.room, from: reached, to, height: None });
        }
        reached = then;
    };
    for at in legs..ctx.scratch.legs.len() {
        let leg = ctx.scratch.legs[at];
        if leg.thing == thing {
            fill_gap(ctx, leg.from, leg.to);
        }
    }
    fill_gap(ctx, new.position, new.position);
}

/// The game's own movement, if it has replaced [`Walking`].
#[derive(Default)]
pub(crate) struct PlayerMovement(pub(crate) Option<Box<dyn Movement>>);

impl RulesBuilder {
    /// Replaces how players move.
    pub fn movement(mut self, movement: impl Movement) -> Self {
        *self.registry.part_mut() = PlayerMovement(Some(Box::new(movement)));
        self
    }
}

impl Ctx<'_> {
    /// Turns an actor to an input's facing and pitch, if it sets them.
    pub fn face(&mut self, actor: ActorId, input: &Input) {
        if let Some((&state, facing)) = self.actor(actor).zip(input.facing()) {
            self.place_actor(actor, Actor { facing, pitch: input.pitch(), ..state });
        }
    }
}
