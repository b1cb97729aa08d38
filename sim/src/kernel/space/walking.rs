//! The character controller: one tick of an upright box that walks, steps up and down, jumps and falls.
//!
//! Its speed over the ground is the same up a slope as on the level. Actors do not block each other.

use super::actors::step_actor;
use super::sliding::FOOTING;
use super::{Actor, Hit, Obstacle, Obstacles, Surroundings, actor_box, area_of_move, gather};
use crate::kernel::data::{ActorId, RoomId, Thing};
use crate::kernel::messages::Refusal;
use crate::kernel::num::{Axis, Bounds, Fx, Vec3};
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

/// The most bodies that one step leans on in turn.
const PUSHES: usize = 4;

/// What came of a move. Each [`Hit`] has a `fraction` of zero, and its `point` is where the feet ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias("Collisions", "MoveResult"))]
pub struct Contacts {
    /// How far the actor went.
    pub motion: Vec3,
    /// What it stands on.
    pub ground: Option<Hit>,
    /// What stopped it or turned it aside.
    pub wall: Option<Hit>,
    /// What stopped it from rising.
    pub ceiling: Option<Hit>,
}

impl Contacts {
    /// Whether the actor stands on something.
    pub const fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }
}

/// Where one tick at a velocity would take an actor, and whether a body may have held it back.
#[inline]
pub(crate) fn walk_from(view: &View, actor: ActorId, mut state: Actor, velocity: Vec3) -> (Actor, bool) {
    let player = view.content.player();
    let rate = view.content.tick_rate();
    let stride = Vec3::flat(velocity.x.per(rate), velocity.y.per(rate));
    let is_standing = state.rise == Fx::ZERO;
    let on_the_ground = is_standing && state.position.z <= view.content.room(state.room).floor;
    if on_the_ground && stride == Vec3::ZERO {
        return (state, false);
    }
    let rise = state.rise - player.gravity.per(rate);
    let start = actor_box(view, actor, &state);
    let fall = rise.per(rate);
    let mut found = Obstacles::new();
    let area = area_of_move(view, state.room, &start, Vec3 { z: fall, ..stride }, player.step);
    gather(&mut found, view, state.room, &start, &area, None);
    if on_the_ground && found.is_empty() {
        return (Actor { position: state.position + stride, ..state }, false);
    }

    let around = Surroundings::new(&found, view, state.room, player.step);
    let moved = if is_standing { around.stride(&start, stride) } else { around.across(&start, Vec3::ZERO, stride) };
    let has_met_body = is_standing && moved != stride && found.iter().any(|it| it.is_body());
    if on_the_ground && moved.z == Fx::ZERO && fall < Fx::ZERO {
        return (Actor { position: state.position + moved, ..state }, has_met_body);
    }
    let (mut fallen, mut is_stopped) = around.vertically(&start, moved, fall);
    if !is_stopped && is_standing && fall < Fx::ZERO && around.holds_up(&start) {
        let descent = step_down(view, state.room, &start.shifted(moved), moved);
        is_stopped = descent.is_some();
        fallen = descent.map_or(fallen, |descent| moved + Vec3::up(descent));
    }
    state.rise = if is_stopped { Fx::ZERO } else { rise };
    state.position += fallen;
    (state, has_met_body)
}

/// How far down the floor is from a box that has just `moved` off its own, if near enough to stay on it.
#[inline(never)]
fn step_down(view: &View, room: RoomId, bounds: &Bounds, moved: Vec3) -> Option<Fx> {
    if view.has_quirk(Quirk::StepsDownAreFalls) {
        return None;
    }
    let step = view.content.player().step;
    let (sine, cosine) = view.content.steepest;
    let depth = step.max(moved.horizontal().length() * sine / cosine) + moved.z.max(Fx::ZERO) + FOOTING;
    let mut found = Obstacles::new();
    gather(&mut found, view, room, bounds, &bounds.swept(Vec3::up(-depth - FOOTING)), None);
    let below = Surroundings::new(&found, view, room, step);
    let descent = below.clip(bounds, Axis::Z, -depth);
    below.holds_up(&bounds.shifted(Vec3::up(descent))).then_some(descent)
}

/// Walks an actor who is as `state` has it, and whose record is `old`.
#[inline(always)]
pub(crate) fn walk_and_push(ctx: &mut Ctx<'_>, actor: ActorId, old: &Actor, state: Actor, velocity: Vec3) {
    let (mut new, has_met_body) = walk_from(ctx, actor, state, velocity);
    if has_met_body {
        new = push_bodies(ctx, actor, state, velocity, new);
    }
    step_actor(ctx, actor, old, new);
}

/// Has the bodies that held an actor back give way, and says where it gets to then.
#[cold]
fn push_bodies(ctx: &mut Ctx<'_>, actor: ActorId, state: Actor, velocity: Vec3, mut reached: Actor) -> Actor {
    let rate = ctx.content.tick_rate();
    let stride = Vec3::flat(velocity.x.per(rate), velocity.y.per(rate));
    for _ in 0..PUSHES {
        // It pushes what it can before it steps onto it.
        let start = actor_box(ctx, actor, &state);
        let ends = [ctx.slide(state.room, &start, stride), reached.position - state.position];
        let gives_way = |(moved, axis): (Vec3, Axis)| {
            let bounds = start.shifted(moved);
            let push = axis.vector(stride[axis] - moved[axis]);
            let body = touched(ctx, state.room, &bounds, push, |it| it.is_body()).and_then(|hit| hit.prop);
            body.is_some_and(|body| ctx.rules.on.leant_on.iter().any(|listener| listener(ctx, actor, body, push)))
        };
        if !ends.into_iter().flat_map(|end| [(end, Axis::X), (end, Axis::Y)]).any(gives_way) {
            break;
        }
        reached = walk_from(ctx, actor, state, velocity).0;
    }
    reached
}

/// The first obstacle of a sort that a box would meet on a move, as a contact where the box is.
fn touched(view: &View, room: RoomId, bounds: &Bounds, motion: Vec3, counts: fn(&Obstacle<'_>) -> bool) -> Option<Hit> {
    let mut found = Obstacles::new();
    gather(&mut found, view, room, bounds, &bounds.swept(motion), None);
    found.retain(|obstacle| counts(obstacle));
    let (contact, obstacle) = Surroundings::new(&found, view, room, Fx::ZERO).first_met(bounds, motion)?;
    Some(Hit::new(Fx::ZERO, bounds.base(), contact.normal, obstacle.prop().map(Thing::Prop)))
}

/// The speed upward that takes a box to a height on some tick, and no more than a hair above it.
pub(crate) fn jump_speed(view: &View, height: Fx) -> Fx {
    let gravity = view.content.player().gravity;
    let rate = view.content.tick_rate();
    // The top of the curve may come between two ticks, and each tick slows the rise before it moves.
    let peak = height + gravity.per(rate).per(rate).per(8) + FOOTING;
    (gravity + gravity).sqrt() * peak.sqrt() + gravity.per(rate).half()
}

impl View {
    /// What an actor stands on, or `None` if it is in the air or sliding down a slope that is too steep.
    #[doc(alias("is_grounded", "is_on_floor"))]
    pub fn ground_under(&self, actor: impl Into<ActorId>) -> Option<Hit> {
        let actor = actor.into();
        let state = self.actor(actor).filter(|state| state.rise == Fx::ZERO)?;
        let bounds = actor_box(self, actor, state);
        if state.position.z <= self.content.room(state.room).floor {
            return Some(Hit::new(Fx::ZERO, state.position, Vec3::up(Fx::ONE), None));
        }
        // One that is wedged on a steep slope has no speed either, and stands there.
        touched(self, state.room, &bounds, Vec3::up(-FOOTING), |_| true).filter(|hit| {
            hit.normal.z >= self.content.steepest.1 || walk_from(self, actor, *state, Vec3::ZERO).0.rise == Fx::ZERO
        })
    }
}

impl Ctx<'_> {
    /// Moves an actor for one tick at a velocity on the ground, in metres a second. It slides along walls, follows slopes
    /// and stairs, pushes what can be pushed, and falls. Call it once a tick for an actor, with zero to only let it fall.
    pub fn walk(&mut self, actor: ActorId, velocity: Vec3) {
        if let Some(&old) = self.actor(actor) {
            walk_and_push(self, actor, &old, old, velocity);
        }
    }

    /// [`walk`](Self::walk), which also says what the actor touched.
    pub fn move_and_slide(&mut self, actor: ActorId, velocity: Vec3) -> Contacts {
        let Some(&old) = self.actor(actor) else { return Contacts::default() };
        self.walk(actor, velocity);
        let Some(&new) = self.actor(actor) else { return Contacts::default() };
        let rate = self.content.tick_rate();
        let stride = Vec3::flat(velocity.x.per(rate), velocity.y.per(rate));
        let motion = new.position - old.position;
        let end = actor_box(self, actor, &new);
        let left = stride - motion.horizontal();
        let is_wall = |hit: &Hit| hit.normal.z < self.content.steepest.1;
        let wall = [(end, left), (end.shifted(-motion.horizontal()), stride)]
            .into_iter()
            .filter(|_| left != Vec3::ZERO)
            .find_map(|(bounds, way)| {
                let first = touched(self, new.room, &bounds, way, |_| true).filter(is_wall);
                first.or_else(|| touched(self, new.room, &bounds, way, |it| it.incline().is_none()))
            });
        let roof = Hit::new(Fx::ZERO, new.position, Vec3::up(-Fx::ONE), None);
        let ceiling = Some(roof)
            .filter(|_| end.max.z >= self.content.room(new.room).roof())
            .or_else(|| touched(self, new.room, &end, Vec3::up(FOOTING), |_| true))
            .filter(|_| old.rise > Fx::ZERO && new.rise == Fx::ZERO);
        let wall = wall.map(|hit| Hit { point: new.position, ..hit });
        Contacts { motion, ground: self.ground_under(actor), wall, ceiling }
    }

    /// Has an actor that stands on something jump, so that its feet rise by a height as it goes on walking.
    pub fn jump(&mut self, actor: ActorId, height: Fx) -> Result<(), Refusal> {
        let state = *self.actor(actor).ok_or(Refusal::Absent)?;
        Refusal::NotSupported.unless(height > Fx::ZERO && self.content.player().gravity > Fx::ZERO)?;
        Refusal::Airborne.unless(self.ground_under(actor).is_some())?;
        self.place_actor(actor, Actor { rise: jump_speed(self, height), ..state });
        Ok(())
    }
}
