//! Walking, falling and sliding.
//!
//! A move is swept along x, then y, then z, and stops at the first face in its way, so nothing tunnels at any speed.
//! A box that starts inside an obstacle ignores it, and can walk out. Actors do not block each other.

use alloc::boxed::Box;

use smallvec::SmallVec;

use super::actors::step_actor;
use super::{Actor, actor_box, visit_obstacles};
use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::messages::{Button, Input};
use crate::kernel::messages::{Event, Happening};
use crate::kernel::num::{Axis, Bounds, Fx, Vec3};
use crate::kernel::tick::Leg;
use crate::kernel::tick::{Ctx, RulesBuilder, View};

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
    let state = walk_from(ctx, actor, state, input.movement() * speed);
    step_actor(ctx, actor, &old, state);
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

/// Room for [`Surroundings`]. It is a variable of the caller's, being too large to move cheaply.
pub(crate) type Obstacles = SmallVec<[Bounds; 16]>;

/// What a box could meet on one move.
pub(crate) struct Surroundings<'a> {
    obstacles: &'a [Bounds],
    ground: Fx,
}

impl<'a> Surroundings<'a> {
    /// The ground, and the obstacles in `area` but for `itself` and those that the box starts inside.
    #[inline]
    pub(crate) fn gather(
        found: &'a mut Obstacles,
        view: &View,
        room: RoomId,
        start: &Bounds,
        area: &Bounds,
        itself: Option<PropId>,
    ) -> Self {
        visit_obstacles(view, room, area, |prop, obstacle| {
            if (prop.is_none() || prop != itself) && !obstacle.overlaps(start) {
                found.push(obstacle);
            }
        });
        Self { obstacles: found, ground: view.content.room(room).floor }
    }

    /// How much of `wanted` a box can move along an axis.
    #[inline(always)]
    fn clip(&self, bounds: &Bounds, axis: Axis, wanted: Fx) -> Fx {
        let mut allowed = if axis == Axis::Z { wanted.max((self.ground - bounds.min.z).min(Fx::ZERO)) } else { wanted };
        for obstacle in self.obstacles {
            if Axis::ALL.into_iter().any(|other| other != axis && !bounds.overlaps_along(obstacle, other)) {
                continue;
            }
            allowed = if obstacle.min[axis] >= bounds.max[axis] {
                allowed.min(obstacle.min[axis] - bounds.max[axis])
            } else {
                allowed.max((obstacle.max[axis] - bounds.min[axis]).min(Fx::ZERO))
            };
        }
        allowed
    }

    /// Takes a box that has moved by `so_far` on along one axis, as far as it can go.
    #[inline(always)]
    fn advance(&self, start: &Bounds, so_far: &mut Vec3, axis: Axis, wanted: Fx) {
        if wanted != Fx::ZERO {
            let allowed = self.clip(&start.shifted(*so_far), axis, wanted);
            so_far[axis] += allowed;
        }
    }

    /// How much of `motion` a box can make, having already moved by `so_far`. The result includes `so_far`.
    pub(crate) fn slide(&self, start: &Bounds, mut so_far: Vec3, motion: Vec3) -> Vec3 {
        self.advance(start, &mut so_far, Axis::X, motion.x);
        self.advance(start, &mut so_far, Axis::Y, motion.y);
        self.advance(start, &mut so_far, Axis::Z, motion.z);
        so_far
    }
}

const fn up(metres: Fx) -> Vec3 {
    Vec3::new(Fx::ZERO, Fx::ZERO, metres)
}

impl View {
    /// How much of `motion` a box can make, sliding along solids, the ground and props that block.
    pub fn slide(&self, room: RoomId, bounds: &Bounds, motion: Vec3) -> Vec3 {
        let mut found = Obstacles::new();
        let around = Surroundings::gather(&mut found, self, room, bounds, &bounds.swept(motion), None);
        around.slide(bounds, Vec3::ZERO, motion)
    }
}

fn walk_from(view: &View, actor: ActorId, mut state: Actor, velocity: Vec3) -> Actor {
    let player = view.content.player();
    let rate = view.content.tick_rate();
    let stride = Vec3::flat(velocity.x.per(rate), velocity.y.per(rate));
    let on_the_ground = state.rise == Fx::ZERO && state.position.z <= view.content.room(state.room).floor;
    if on_the_ground && stride == Vec3::ZERO {
        return state;
    }
    let rise = state.rise - player.gravity.per(rate);
    let start = actor_box(view, actor, &state);
    let fall = up(rise.per(rate));
    let mut area = start.swept(stride + fall);
    area.max.z += player.step;
    let mut found = Obstacles::new();
    let around = Surroundings::gather(&mut found, view, state.room, &start, &area, None);
    if on_the_ground && around.obstacles.is_empty() {
        return Actor { position: state.position + stride, ..state };
    }

    let mut moved = around.slide(&start, Vec3::ZERO, stride);
    if moved != stride && state.rise == Fx::ZERO {
        let lifted = around.slide(&start, Vec3::ZERO, up(player.step));
        let over = around.slide(&start, lifted, stride - lifted);
        if over.x.abs() + over.y.abs() > moved.x.abs() + moved.y.abs() {
            moved = over;
        }
    }
    if on_the_ground && moved.z == Fx::ZERO && fall.z < Fx::ZERO {
        return Actor { position: state.position + moved, ..state };
    }
    let fallen = around.slide(&start, moved, fall);
    state.rise = if fallen == moved + fall { rise } else { Fx::ZERO };
    state.position = state.position + fallen;
    state
}

impl Ctx<'_> {
    /// Turns an actor to an input's facing and pitch, if it sets them.
    pub fn face(&mut self, actor: ActorId, input: &Input) {
        if let Some((&state, facing)) = self.actor(actor).zip(input.facing()) {
            self.place_actor(actor, Actor { facing, pitch: input.pitch(), ..state });
        }
    }

    /// Moves an actor for one tick at a velocity on the ground, in metres a second. It slides along what blocks it,
    /// steps up low edges and falls. Call it once a tick for an actor, with zero to only let it fall.
    pub fn walk(&mut self, actor: ActorId, velocity: Vec3) {
        if let Some(&old) = self.actor(actor) {
            let state = walk_from(self, actor, old, velocity);
            step_actor(self, actor, &old, state);
        }
    }
}
