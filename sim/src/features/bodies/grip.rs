//! Holding a body: grabbing, turning, letting go and throwing. A body has one holder, and an actor holds one body.

use serde::{Deserialize, Serialize};

use super::motion::{Awake, wake_bodies};
use super::{BodyDef, BodyState};
use crate::kernel::data::{ActorId, PropId};
use crate::kernel::kinds::{Prop, PropKind, PropRef};
use crate::kernel::messages::{Happening, Refusal, Request, verbs};
use crate::kernel::num::tick_count;
use crate::kernel::num::{Angle, Fx, Moment, Vec3};
use crate::kernel::space::{Avoid, way_out};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

/// However light a body is, it is thrown no faster than this, in metres a second.
const FASTEST_THROW: Fx = Fx::int(50);

/// An actor's hold on a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("Carry"))]
pub struct Grip {
    /// The body.
    pub body: PropId,
    /// Where it lay when it was grabbed.
    from: Vec3,
    since: Moment,
    #[serde(deserialize_with = "tick_count")]
    lift_ticks: u32,
}

impl Table for Grip {
    const NAME: &str = "grip";
    type Key = ActorId;
}

impl Grip {
    /// How far it has been lifted, from 0 to 1.
    pub fn progress(&self, view: &View) -> Fx {
        view.now().progress(self.since, self.lift_ticks)
    }
}

impl View {
    /// The body that an actor holds.
    pub fn grip(&self, actor: impl Into<ActorId>) -> Option<&Grip> {
        self.get(actor.into())
    }
}

/// The request for the body that an actor's line of sight meets first, within reach.
pub(super) fn sighted_body(view: &View, actor: ActorId) -> Result<Request, Refusal> {
    let (state, eye) = view.actor(actor).zip(view.eye(actor)).ok_or(Refusal::Absent)?;
    let far = eye + state.gaze() * (view.content.player().reach + view.content.player().height);
    let hit = view.ray(state.room, eye, far).and_then(|hit| hit.prop);
    Ok(Request::new(actor, verbs::GRAB, hit.ok_or(Refusal::NoTarget)?))
}

/// Where the underside of a held body is drawn towards.
pub(super) fn hold_point(view: &View, actor: ActorId, body: &PropRef<'_>) -> Option<Vec3> {
    let state = view.actor(actor).filter(|state| Some(state.room) == body.room())?;
    let grip = view.grip(actor)?;
    let centre = view.eye(actor)? + state.gaze() * view.content.player().hold_distance;
    let point = centre - (body.bounds().centre() - body.position());
    Some(grip.from + (point - grip.from) * grip.progress(view))
}

impl Ctx<'_> {
    /// Has an actor begin to lift a body, from inside one of that body's handlers.
    pub fn take_hold(&mut self, actor: ActorId, body: &mut Prop<'_, impl PropKind<Def = BodyDef, State = BodyState>>) {
        let player = self.content.player();
        let full = i32::try_from(self.content.ticks(player.lift_time)).unwrap_or(i32::MAX);
        let lift_ticks = (body.def.weight / player.lift_limit).min(Fx::ONE).round_scaled(full) as u32;
        body.state.holder = Some(actor);
        self.set(actor, Grip { body: body.id, from: body.position(), since: self.now(), lift_ticks });
        self.set(body.id, Awake { velocity: Vec3::ZERO });
        wake_bodies(self, body.room(), &body.bounds());
        self.emit(Happening::Grabbed { actor, prop: body.id });
    }

    /// Lets go of what an actor holds, at a new velocity or the one that it has. Says whether it held anything.
    pub fn let_go(&mut self, actor: ActorId, velocity: Option<Vec3>) -> bool {
        let Some(Grip { body, .. }) = self.remove(actor) else { return false };
        self.update(body, |state: &mut BodyState| state.holder = None);
        let kept = self.get::<Awake>(body).map_or(Vec3::ZERO, |awake| awake.velocity);
        self.set(body, Awake { velocity: velocity.unwrap_or(kept) });
        self.emit(Happening::Released { actor, prop: body, thrown: velocity.is_some() });
        true
    }
}

/// Brings a held body to its teleported holder, as it was held or as nearly as there is room.
pub(super) fn bring_held_body(ctx: &mut Ctx<'_>, actor: ActorId, from: Vec3) {
    let held = ctx.grip(actor).copied().filter(|_| !ctx.has_quirk(Quirk::HeldBodiesStayBehind));
    let Some((grip, &holder)) = held.zip(ctx.actor(actor)) else { return };
    let Some((position, bounds)) = ctx.prop(grip.body).map(|body| (body.position(), body.bounds())) else { return };
    let at_feet = bounds.shifted(holder.position - position);
    let clear = way_out(ctx, holder.room, &at_feet, Avoid::AllButBodies, holder.position);
    let reach = ctx.slide(holder.room, &at_feet.shifted(clear), position - from - clear);
    let arrived = holder.position + clear + reach;
    ctx.move_prop(grip.body, holder.room, arrived);
    ctx.set(actor, Grip { from: grip.from + arrived - position, ..grip });
}

/// A body that is broken or depleted is not told that it is going.
pub(super) fn release_removed_body(ctx: &mut Ctx<'_>, body: PropId) {
    let holder = ctx.iter::<Grip>().find(|(_, grip)| grip.body == body).map(|(actor, _)| actor);
    if let Some(holder) = holder
        && !ctx.has_quirk(Quirk::RemovalEndsNothing)
    {
        ctx.let_go(holder, None);
    }
}

pub(super) fn throw(ctx: &mut Ctx<'_>, actor: ActorId) -> Result<(), Refusal> {
    let grip = *ctx.grip(actor).ok_or(Refusal::Empty)?;
    Refusal::TooSoon.unless(grip.progress(ctx) == Fx::ONE)?;
    let weight = ctx.prop(grip.body).and_then(|prop| prop.settings::<BodyDef>()).map_or(Fx::ONE, |body| body.weight);
    let speed = (ctx.content.player().throw_force / weight).min(FASTEST_THROW);
    ctx.let_go(actor, ctx.actor(actor).map(|state| state.gaze() * speed));
    Ok(())
}

pub(super) fn rotate_held(ctx: &mut Ctx<'_>, actor: ActorId, by: Angle) -> Result<(), Refusal> {
    let body = ctx.grip(actor).ok_or(Refusal::Empty)?.body;
    ctx.update(body, |state: &mut BodyState| state.turned = Angle(state.turned.0.wrapping_add(by.0)));
    Ok(())
}
