//! Bodies: crates and the like, which can be carried and thrown, and which press plates. Grabbing one activates it.
//!
//! A held body does not block, so that it cannot trap its holder.

use crate::props::{BodyDef, BodyState};
use crate::{
    Action, Check, Ctx, Fx, Offer, Prop, PropId, PropKind, Refusal, Request, RoomId, Signal, Traits, Value, Vec3, View,
    verbs,
};

/// The `body` kind.
#[derive(Clone, Copy, Debug)]
pub struct Body;

type This<'a> = Prop<'a, Body>;

impl PropKind for Body {
    const NAME: &str = "body";
    const ALSO_CALLED: &[&str] = &["crate", "box"];
    const TRAITS: Traits =
        Traits::ACTION.blocking().movable().sized(Vec3::new(Fx::milli(500), Fx::milli(500), Fx::milli(500)));
    type Def = BodyDef;
    type State = BodyState;

    fn check(def: &BodyDef, _: PropId, check: &mut Check<'_>) {
        check.range("weight", def.weight, Fx::milli(1), Fx::int(1_000_000));
        check.length("step", def.step);
        check.range("friction", def.friction, Fx::milli(10), Fx::int(100));
    }

    fn starts(_: &BodyDef) -> bool {
        true
    }

    fn start(&self, ctx: &mut Ctx<'_>, body: &mut This<'_>) {
        ctx.start_body(body.id);
    }

    /// The level's place for it, if it has only fallen from there.
    fn memo(&self, view: &View, body: &This<'_>) -> Value {
        let has_only_fallen = |&(room, home): &(RoomId, Vec3)| {
            room == body.room() && home != body.position() && Vec3 { z: home.z, ..body.position() } == home
        };
        let home = view.content().place_of(body.id).filter(has_only_fallen).filter(|_| body.state.holder.is_none());
        home.and_then(|home| view.content().describe(&home).ok()).unwrap_or_default()
    }

    fn edited(&self, ctx: &mut Ctx<'_>, body: &mut This<'_>, memo: &Value) {
        if let Some((room, home)) = ctx.content().place_of(body.id)
            && *memo != Value::Null
            && ctx.content().read(memo) != Ok((room, home))
        {
            ctx.put_body(body.id, room, home);
        }
    }

    fn blocks(&self, body: &This<'_>) -> bool {
        body.state.holder.is_none()
    }

    fn offers<'a>(&self, _: &'a View, _: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::GRAB, "Grab"));
        offer(Offer::new(verbs::USE, "Grab").unlisted());
    }

    fn gate(&self, view: &View, body: &This<'_>, request: &Request) -> Result<(), Refusal> {
        body.has_charge(view)?;
        Refusal::Busy.unless(view.grip(request.actor).is_none())?;
        Refusal::Occupied.unless(body.state.holder.is_none())?;
        Refusal::TooHeavy.unless(body.def.weight <= view.content().player().lift_limit)
    }

    fn act(&self, ctx: &mut Ctx<'_>, body: &mut This<'_>, request: &Request) {
        body.activate(ctx);
        ctx.take_hold(request.actor, body);
    }

    /// A reset puts it back where the level had it.
    fn signal(&self, ctx: &mut Ctx<'_>, body: &mut This<'_>, signal: &Signal) {
        if matches!(signal.action, Action::Reset | Action::Remove | Action::Disable)
            && let Some(holder) = body.state.holder.take()
        {
            ctx.let_go(holder, None);
        }
        if let Some((room, home)) = ctx.content().place_of(body.id).filter(|_| signal.action == Action::Reset) {
            ctx.put_body(body.id, room, home);
        }
    }
}
