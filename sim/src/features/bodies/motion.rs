//! Moves the bodies that are awake, in order of id. They are upright boxes: they fall, slide and stack, and never
//! tumble or bounce. An actor stops one that is not held.
//!
//! A body that is at rest has no record here, and costs nothing until something that it touches moves or goes.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Grip;
use super::grip::hold_point;
use super::heaps::{Heaps, is_in_a_body};
use super::pushing::share_momentum;
use super::{BodyDef, BodyState};
use crate::kernel::data::ActorId;
use crate::kernel::data::{PropId, RoomId};
use crate::kernel::kinds::PropRef;
use crate::kernel::kinds::locate_present;
use crate::kernel::messages::Cause;
use crate::kernel::num::{Axis, Bounds, Fx, Vec3};
use crate::kernel::space::visit_standing_actors;
use crate::kernel::space::{ANY, Avoid, way_out};
use crate::kernel::space::{BLOCKERS, Obstacles, Sort, Surroundings, area_of_move, find_props, gather};
use crate::kernel::store::Table;
use crate::kernel::tick::Leg;
use crate::kernel::tick::{Ctx, Located, View};
use crate::kernel::versions::Quirk;

/// The spring's stiffness for each unit of mass, and its damping, which is just enough not to overshoot.
const STIFFNESS: Fx = Fx::int(144);
const DAMPING: Fx = Fx::int(24);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Awake {
    pub(crate) velocity: Vec3,
}

impl Table for Awake {
    const NAME: &str = "awake";
    type Key = PropId;
}

impl View {
    /// A body's velocity in metres a second, or `None` if it is asleep.
    pub fn velocity(&self, body: PropId) -> Option<Vec3> {
        self.get::<Awake>(body).map(|awake| awake.velocity)
    }
}

impl Ctx<'_> {
    /// Brings a body that has just entered the world into play. One in the air falls, and one on a plate presses it.
    /// One that is in a wall is moved out of it, and one that is in another body rises.
    pub fn start_body(&mut self, body: PropId) {
        move_clear(self, body);
        let Some(located) = locate_present(self, body) else { return };
        self.scratch.note_moved(body.into());
        let is_in_another =
            || !self.has_quirk(Quirk::BodiesRiseByOne) && is_in_a_body(self, body, located.room, &located.bounds());
        if located.at.z > self.content.room(located.room).floor || is_in_another() {
            self.push(body, Vec3::ZERO);
        }
    }

    /// Puts a body down at rest in another place, or as near it as there is room.
    pub fn put_body(&mut self, body: PropId, room: RoomId, position: Vec3) {
        self.move_prop(body, room, position);
        move_clear(self, body);
        self.push(body, -self.velocity(body).unwrap_or_default());
    }

    /// Adds to a body's velocity, waking it.
    pub fn push(&mut self, body: PropId, change: Vec3) {
        if self.prop(body).is_some_and(|prop| prop.settings::<BodyDef>().is_some()) {
            self.set(body, Awake { velocity: self.velocity(body).unwrap_or_default() + change });
        }
    }
}

/// Moves a body out of any solid or shut door, and wakes it if it had to.
fn move_clear(ctx: &mut Ctx<'_>, body: PropId) {
    let Some(located) = locate_present(ctx, body).filter(|_| !ctx.has_quirk(Quirk::PlacesAreNotChecked)) else {
        return;
    };
    let offset = way_out(ctx, located.room, &located.bounds(), Avoid::AllButBodies, located.at);
    if offset != Vec3::ZERO {
        ctx.move_prop(body, located.room, located.at + offset);
        ctx.push(body, Vec3::ZERO);
    }
}

fn is_body(prop: &PropRef<'_>) -> bool {
    prop.settings::<BodyDef>().is_some()
}

pub(super) fn move_bodies_out_of(ctx: &mut Ctx<'_>, prop: PropId) {
    let Some(located) = locate_present(ctx, prop) else { return };
    for body in find_props::<ANY>(ctx, located.room, &located.bounds(), is_body) {
        move_clear(ctx, body);
    }
}

/// An edit may have put a wall through a body, or taken away its support or its holder.
pub(super) fn follow_edit(ctx: &mut Ctx<'_>) {
    let gripping: Vec<ActorId> = ctx.iter::<Grip>().map(|(actor, _)| actor).collect();
    for actor in gripping {
        if ctx.actor(actor).is_none() {
            ctx.let_go(actor, None);
        }
    }
    let bodies: Vec<PropId> =
        ctx.props().filter(|prop| is_body(prop) && prop.room().is_some()).map(|it| it.id()).collect();
    for body in bodies {
        move_clear(ctx, body);
        let Some(located) = locate_present(ctx, body) else { continue };
        let can_sink =
            ctx.slide(located.room, &located.bounds(), Vec3 { z: -Fx::from_bits(1), ..Vec3::ZERO }) != Vec3::ZERO;
        if can_sink || ctx.read::<BodyState>(body).holder.is_some() {
            ctx.push(body, Vec3::ZERO);
        }
    }
}

/// Wakes what rests on a box that has moved or gone.
pub(super) fn wake_bodies(ctx: &mut Ctx<'_>, room: RoomId, under: &Bounds) {
    let top = Bounds { min: Vec3 { z: under.max.z, ..under.min }, max: under.max };
    let resting =
        find_props::<BLOCKERS>(ctx, room, &top, |prop| prop.placed().is_body && prop.position().z == top.max.z);
    for body in resting {
        ctx.push(body, Vec3::ZERO);
    }
}

#[inline]
pub(crate) fn run_bodies(ctx: &mut Ctx<'_>) {
    if ctx.store.count::<Awake>() > 0 {
        move_awake_bodies(ctx);
    }
}

#[inline(never)]
fn move_awake_bodies(ctx: &mut Ctx<'_>) {
    let mut awake = core::mem::take(&mut ctx.scratch.moving);
    awake.extend(ctx.iter::<Awake>().map(|(body, awake)| (body, awake.velocity)));
    let mut heaps = Heaps::default();
    for &(body, velocity) in &awake {
        ctx.begin_chain(Cause::Movement, None);
        match move_body(ctx, body, velocity, &mut heaps) {
            Some(velocity) => ctx.set(body, Awake { velocity }),
            None => _ = ctx.remove::<Awake>(body),
        }
    }
    awake.clear();
    ctx.scratch.moving = awake;
}

/// Its new velocity, or `None` if it has come to rest.
fn move_body(ctx: &mut Ctx<'_>, id: PropId, mut velocity: Vec3, heaps: &mut Heaps) -> Option<Vec3> {
    let prop = ctx.prop(id)?;
    let player = ctx.content.player();
    let rate = ctx.content.tick_rate();
    let friction = prop.settings::<BodyDef>()?.friction;
    let Located { room, at: position, .. } = prop.located;
    let bounds = prop.bounds();
    let holder = ctx.read::<BodyState>(id).holder;
    let pull = holder.and_then(|actor| hold_point(ctx, actor, &prop)).map(|point| point - position);
    let pull = pull.filter(|pull| pull.is_within(player.reach + player.hold_distance + player.height));
    match (holder, pull) {
        (_, Some(pull)) => {
            // At a slow tick rate the spring is softened, so that it cannot overshoot.
            let stiffness = STIFFNESS.per(rate).min(Fx::int(rate as i32).per(4));
            velocity = velocity * (Fx::ONE - DAMPING.per(rate)).max(Fx::ZERO) + pull * stiffness;
        }
        (Some(actor), None) if ctx.grip(actor).is_some_and(|grip| grip.body == id) => _ = ctx.let_go(actor, None),
        // A saved game has brought the body back without its holder's grip.
        (Some(_), None) => ctx.update(id, |state: &mut BodyState| state.holder = None),
        (None, None) => {}
    }
    if pull.is_none() {
        if heaps.is_waiting(id) {
            return Some(velocity);
        } else if let Some(rise) = heaps.rise(ctx, id, room, &bounds) {
            ctx.move_prop(id, room, position + rise);
            return Some(velocity);
        }
        velocity.z -= player.gravity.per(rate);
    }

    let wanted = velocity.zip(velocity, |speed, _| speed.per(rate));
    let mut found = Obstacles::new();
    gather_for_body(
        &mut found,
        ctx,
        id,
        room,
        &bounds,
        &area_of_move(ctx, room, &bounds, wanted, Fx::ZERO),
        pull.is_none(),
    );
    let around = Surroundings::new(&found, ctx, room, Fx::ZERO);
    let across = around.across(&bounds, Vec3::ZERO, wanted);
    let (moved, is_stopped) = around.vertically(&bounds, across, wanted.z);
    let has_landed = wanted.z < Fx::ZERO && is_stopped;
    let is_on_actor =
        found.iter().any(|it| matches!(it.sort, Sort::Actor(_)) && it.bounds.max.z == position.z + moved.z);
    let is_turned = around.has_hulls;
    let blow = (wanted - across).horizontal();
    let struck =
        around.first_met(&bounds.shifted(across), blow).and_then(|(_, it)| it.prop()).filter(|_| pull.is_none());
    drop(found);
    let arriving = velocity;
    for axis in [Axis::X, Axis::Y].into_iter().filter(|&axis| blow[axis] != Fx::ZERO) {
        velocity[axis] = if is_turned { across[axis] * Fx::int(rate as i32) } else { Fx::ZERO };
    }
    if let Some(other) = struck {
        velocity += share_momentum(ctx, id, other, arriving - velocity);
    }
    if is_stopped {
        velocity.z = Fx::ZERO;
    }
    if has_landed && pull.is_none() {
        velocity = velocity.clamp_length((velocity.length() - (friction * player.gravity).per(rate)).max(Fx::ZERO));
    }
    shift_body(ctx, id, room, position, moved);
    let is_held_up = (has_landed && !is_on_actor) || player.gravity == Fx::ZERO;
    (!(pull.is_none() && velocity == Vec3::ZERO && is_held_up)).then_some(velocity)
}

/// Fills an empty list with what a body could meet in an area.
pub(super) fn gather_for_body<'v>(
    found: &mut Obstacles<'v>,
    view: &'v View,
    body: PropId,
    room: RoomId,
    bounds: &Bounds,
    area: &Bounds,
    meets_actors: bool,
) {
    gather(found, view, room, bounds, area, Some(body));
    if meets_actors && !view.has_quirk(Quirk::BodiesPassThroughActors) {
        visit_standing_actors(view, room, area, |actor| found.extend(Some(actor).filter(|it| !it.overlaps(bounds))));
    }
}

/// Moves a body that has been found room, by a way that triggers see.
pub(super) fn shift_body(ctx: &mut Ctx<'_>, body: PropId, room: RoomId, from: Vec3, motion: Vec3) {
    if motion != Vec3::ZERO {
        ctx.move_prop(body, room, from + motion);
        ctx.scratch.note_leg(Leg { thing: body.into(), room, from, to: from + motion, height: None });
    }
}
