//! Held controls from key presses. A terminal does not say when a key is let go, so a press is a step.
//!
//! A step ends in the middle of a square of the map, which lines the player up with doorways.

use std::collections::VecDeque;

use tickwire_sim::{Actor, ActorId, Angle, Button, Fx, Input, RoomId, Tick, Vec3, World};

/// Near enough to a step's end.
const ARRIVED: Fx = Fx::milli(10);
/// Further from a step's end than any step begins, so the player has been teleported.
const TELEPORTED: Fx = Fx::int(2);
const CROUCHED_STEP: Fx = Fx::milli(250);

#[derive(Clone, Copy)]
struct Step {
    room: RoomId,
    to: Vec3,
    /// When to stop pushing against whatever is in the way.
    until: Tick,
    /// Whether another follows, until something is in the way.
    repeats: bool,
}

#[derive(Default)]
pub(super) struct HeldControls {
    /// The buttons that stay down.
    buttons: Input,
    step: Option<Step>,
    facing: Option<Angle>,
    /// Two for each press of the interact button that is still to come: a tick down, and a tick up.
    half_presses: u8,
    /// The moves that have been sent and, with the input delay, have not yet run.
    in_flight: VecDeque<Vec3>,
    held: Input,
    tick: Tick,
}

fn metres_per_tick(world: &World, actor: &Actor) -> Fx {
    let content = world.content();
    let player = world.content().player();
    if actor.crouched { player.crouch_speed } else { player.speed }.per(content.tick_rate()).max(Fx::milli(1))
}

impl HeldControls {
    fn expected(&self, actor: &Actor) -> Vec3 {
        self.in_flight.iter().fold(Vec3::flat(actor.position.x, actor.position.y), |at, &more| at + more)
    }

    pub(super) fn step(&mut self, world: &World, actor: &Actor, direction: Vec3, repeats: bool) {
        let from = self.expected(actor);
        let middle = |part: Fx| Fx::int(part.floor()) + Fx::ONE.half();
        let to = if self.buttons.holds(Button::Crouch) {
            from + direction * CROUCHED_STEP
        } else {
            Vec3::flat(middle(from.x), middle(from.y)) + direction
        };
        let ticks = ((to - from).length() / metres_per_tick(world, actor)).floor().unsigned_abs();
        let until = world.tick() + Tick::from(ticks) * 5 / 4 + self.in_flight.len() as Tick + 4;
        self.step = Some(Step { room: actor.room, to, until, repeats });
        self.facing = Some(Angle::of(direction));
    }

    /// Lets the step that is under way be the last.
    pub(super) fn halt(&mut self) {
        if let Some(step) = &mut self.step {
            step.repeats = false;
        }
    }

    pub(super) fn toggle(&mut self, button: Button) {
        self.buttons = self.buttons.holding(button, !self.buttons.holds(button));
    }

    pub(super) fn press_interact(&mut self) {
        self.half_presses = self.half_presses.saturating_add(2);
    }

    /// What is held for the next tick.
    pub(super) fn next_input(&mut self, world: &World, me: ActorId, input_delay: usize) -> Input {
        let ticks = world.tick().abs_diff(std::mem::replace(&mut self.tick, world.tick()));
        let Some(actor) = world.actor(me).filter(|_| ticks > 0) else { return self.held };
        let sent = self.held.movement() * metres_per_tick(world, actor);
        self.in_flight.extend(std::iter::repeat_n(sent, input_delay.min(ticks as usize)));
        self.in_flight.drain(..self.in_flight.len().saturating_sub(input_delay));
        self.half_presses = self.half_presses.saturating_sub(1);
        if world.hiding(me).is_none() {
            self.buttons = self.buttons.holding(Button::Peek, false);
        }
        if world.can_move(me).is_err() {
            self.step = None;
        }
        let movement = self.steer(world, actor);
        let facing = self.facing.map_or(self.buttons, |facing| self.buttons.looking(facing));
        self.held = facing.walking(movement).holding(Button::Interact, self.half_presses % 2 == 1);
        self.held
    }

    fn steer(&mut self, world: &World, actor: &Actor) -> Vec3 {
        let Some(step) = self.step else { return Vec3::ZERO };
        let left = step.to - self.expected(actor);
        let stride = metres_per_tick(world, actor);
        if step.room != actor.room || world.tick() > step.until || !left.is_within(TELEPORTED) {
            self.step = None;
        } else if let Some(facing) = self.facing.filter(|_| step.repeats && left.is_within(stride)) {
            self.step(world, actor, facing.direction(), true);
        } else if left.is_within(ARRIVED) {
            return Vec3::ZERO;
        }
        self.step.map_or(Vec3::ZERO, |step| {
            let left = step.to - self.expected(actor);
            Vec3::flat(left.x / stride, left.y / stride)
        })
    }
}
