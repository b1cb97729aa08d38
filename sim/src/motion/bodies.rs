//! Moves the bodies that are awake, in order of id. They are upright boxes: they fall, slide and stack, and never
//! tumble or bounce.
//!
//! A body that is at rest has no record here, and costs nothing until something that it touches moves or goes.

use serde::{Deserialize, Serialize};

use crate::data::{PropId, RoomId};
use crate::num::{Axis, Bounds, Fx, Vec3};
use crate::props::{Body, BodyState};
use crate::space::{BLOCKERS, Obstacles, Surroundings};
use crate::store::Table;
use crate::tick::{Cause, Ctx, View};

/// The spring's stiffness for each unit of mass, and its damping, which is just enough not to overshoot.
const STIFFNESS: Fx = Fx::int(144);
const DAMPING: Fx = Fx::int(24);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Awake {
    pub(crate) velocity: Vec3,
}

impl Table for Awake {
    const NAME: &str = "awake";
    const SAVED: bool = true;
    type Key = PropId;
}

impl View {
    /// A body's velocity in metres a second, or `None` if it is asleep.
    pub fn velocity(&self, body: PropId) -> Option<Vec3> {
        self.get::<Awake>(body).map(|awake| awake.velocity)
    }

    /// A body that was let go of or put back inside another goes on top of it, if no solid is in the way.
    fn rise_out_of_bodies(&self, id: PropId, room: RoomId, bounds: &Bounds) -> Option<Vec3> {
        let mut top = None;
        self.visit_obstacles(room, bounds, |prop, obstacle| {
            let is_other_body = prop
                .filter(|&other| other != id)
                .and_then(|other| self.prop(other))
                .is_some_and(|other| other.placed().moves);
            top = top.max((is_other_body && obstacle.overlaps(bounds)).then_some(obstacle.max.z));
        });
        let (rise, mut is_clear) = (Vec3 { z: top? - bounds.min.z, ..Vec3::ZERO }, true);
        let way = bounds.swept(rise);
        self.visit_obstacles(room, &way, |prop, obstacle| {
            is_clear &= !obstacle.overlaps(&way)
                || prop.and_then(|other| self.prop(other)).is_some_and(|other| other.placed().moves);
        });
        is_clear.then_some(rise)
    }
}

impl Ctx<'_> {
    /// Adds to a body's velocity, waking it.
    pub fn push(&mut self, body: PropId, change: Vec3) {
        if self.prop(body).is_some_and(|prop| prop.as_kind::<Body>().is_some()) {
            self.set(body, Awake { velocity: self.velocity(body).unwrap_or_default() + change });
        }
    }

    /// Wakes what rests on a box that has moved or gone.
    pub(crate) fn wake_bodies(&mut self, room: RoomId, under: &Bounds) {
        let top = Bounds { min: Vec3 { z: under.max.z, ..under.min }, max: under.max };
        let resting =
            self.find_props::<BLOCKERS>(room, &top, |prop| prop.placed().moves && prop.position().z == top.max.z);
        resting.into_iter().for_each(|body| self.push(body, Vec3::ZERO));
    }

    #[inline]
    pub(crate) fn run_bodies(&mut self) {
        let mut awake = core::mem::take(&mut self.scratch.awake);
        awake.extend(self.iter::<Awake>().map(|(body, awake)| (body, awake.velocity)));
        for &(body, velocity) in &awake {
            self.begin(Cause::Movement, None);
            match self.move_body(body, velocity) {
                Some(velocity) => self.set(body, Awake { velocity }),
                None => _ = self.remove::<Awake>(body),
            }
        }
        awake.clear();
        self.scratch.awake = awake;
    }

    /// Its new velocity, or `None` if it has come to rest.
    fn move_body(&mut self, id: PropId, mut velocity: Vec3) -> Option<Vec3> {
        let (prop, player, rate) = (self.prop(id)?, self.content.player(), self.content.tick_rate());
        let body = prop.as_kind::<Body>()?;
        let (room, bounds, position, holder, friction) =
            (body.room(), body.bounds(), body.position(), body.state.holder, body.def.friction);
        let pull = holder.and_then(|actor| self.hold_point(actor, &prop)).map(|point| point - position);
        let pull = pull.filter(|pull| pull.is_within(player.reach + player.hold_distance + player.height));
        match (holder, pull) {
            (_, Some(pull)) => {
                // At a slow tick rate the spring is softened, so that it cannot overshoot.
                let stiffness = STIFFNESS.per(rate).min(Fx::int(rate as i32).per(4));
                velocity = velocity * (Fx::ONE - DAMPING.per(rate)).max(Fx::ZERO) + pull * stiffness;
            }
            (Some(actor), None) if self.grip(actor).is_some_and(|grip| grip.body == id) => _ = self.let_go(actor, None),
            // A saved game has brought the body back without its holder's grip.
            (Some(_), None) => self.update(id, |state: &mut BodyState| state.holder = None),
            (None, None) => {}
        }
        if let Some(rise) = pull.is_none().then(|| self.rise_out_of_bodies(id, room, &bounds)).flatten() {
            self.move_prop(id, room, position + rise);
            return Some(velocity);
        } else if pull.is_none() {
            velocity.z -= player.gravity.per(rate);
        }

        let wanted = velocity.zip(velocity, |speed, _| speed.per(rate));
        let mut found = Obstacles::new();
        let around = Surroundings::gather(&mut found, self, room, &bounds, &bounds.swept(wanted), Some(id));
        let moved = around.slide(&bounds, Vec3::ZERO, wanted);
        let has_landed = wanted.z < Fx::ZERO && moved.z > wanted.z;
        Axis::ALL.into_iter().filter(|&axis| moved[axis] != wanted[axis]).for_each(|axis| velocity[axis] = Fx::ZERO);
        if has_landed && pull.is_none() {
            velocity = velocity.clamp_length((velocity.length() - (friction * player.gravity).per(rate)).max(Fx::ZERO));
        }
        if moved != Vec3::ZERO {
            self.move_prop(id, room, position + moved);
        }
        let is_at_rest = pull.is_none() && velocity == Vec3::ZERO && (has_landed || player.gravity == Fx::ZERO);
        (!is_at_rest).then_some(velocity)
    }
}
