//! Teleporters move an actor within a room, and portals move one to another room.
//!
//! An actor who arrives on either has not entered it, and so is not sent back until it has stepped off and on again.

use serde::{Deserialize, Serialize};

use crate::{
    Action, ActorId, Check, Content, Ctx, Fx, ItemId, NoState, Offer, Prop, PropId, PropKind, Ref, Refusal, Request,
    RoomId, Signal, Traits, Vec3, View, Way, verbs,
};

/// The `portal` kind, or with `WITHIN_ROOM` the `teleporter` kind.
#[derive(Clone, Copy, Debug)]
pub struct Warp<const WITHIN_ROOM: bool>;

/// The `portal` kind.
pub type Portal = Warp<false>;
/// The `teleporter` kind.
pub type Teleporter = Warp<true>;

/// A portal's or teleporter's keys.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct WarpDef {
    /// The prop to arrive at.
    pub to: Option<Ref<PropId>>,
    /// The room to arrive in, in place of `to`: at `to_point`, or else at its first spawn point.
    pub to_room: Option<Ref<RoomId>>,
    /// The point to arrive at, in place of `to`.
    pub to_point: Option<Vec3>,
    /// The item that an actor must have to go through.
    pub key: Option<Ref<ItemId>>,
    /// Whether each passage uses one up.
    pub spend_key: bool,
}

impl WarpDef {
    fn lets_through(&self, view: &View, actor: ActorId) -> bool {
        self.key.as_ref().is_none_or(|key| view.has_key(actor, key.get(), self.spend_key))
    }

    /// Where a compiled one in the room `from` leads.
    pub fn destination(&self, content: &Content, from: RoomId) -> Option<(RoomId, Vec3)> {
        let (room, point) = match &self.to {
            Some(prop) => content.place_of(prop.get())?,
            None => {
                let room = self.to_room.as_ref().map_or(from, Ref::get);
                (room, self.to_point.or(content.room(room).spawn.first().copied()).unwrap_or_default())
            }
        };
        Some((room, Vec3 { z: point.z.max(content.room(room).floor), ..point }))
    }
}

fn send_through<const WITHIN_ROOM: bool>(passage: &Prop<'_, Warp<WITHIN_ROOM>>, ctx: &mut Ctx<'_>, actor: ActorId) {
    let Some(mut state) = ctx.actor(actor).copied() else { return };
    let Some((room, position)) = passage.def.destination(ctx.content(), passage.room()) else { return };
    if passage.def.lets_through(ctx, actor) && passage.activate(ctx) {
        if let Some(key) = passage.def.key.as_ref().filter(|_| passage.def.spend_key) {
            ctx.spend(actor, key.get(), 1);
        }
        state.room = room;
        state.position = position;
        state.rise = Fx::ZERO;
        ctx.teleport(actor, state);
        ctx.arrive_on_passages(actor);
    }
}

impl<const WITHIN_ROOM: bool> PropKind for Warp<WITHIN_ROOM> {
    const NAME: &str = if WITHIN_ROOM { "teleporter" } else { "portal" };
    const TRAITS: Traits = Traits::TRIGGER.passage();
    type Def = WarpDef;
    type State = NoState;

    fn check(def: &WarpDef, prop: PropId, check: &mut Check<'_>) {
        let from = check.content().place_of(prop).map(|(room, _)| room);
        let by_place = def.to_room.is_some() || def.to_point.is_some();
        check.only_with("spend_key", def.spend_key, "key", def.key.is_some());
        check.point("to_point", def.to_point.unwrap_or_default());
        match def.destination(check.content(), from.unwrap_or_default()) {
            _ if def.to.is_some() == by_place => check.error("", "give either `to`, or `to_room` and `to_point`"),
            None => check.error("to", "that prop has no position to arrive at"),
            Some((room, _)) if WITHIN_ROOM && from.is_some_and(|from| from != room) => {
                check.error("kind", "a teleporter stays in its room; use a portal to change rooms");
            }
            Some(_) => {}
        }
    }

    fn offers<'a>(&self, _: &'a View, _: &Prop<'a, Self>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Enter"));
    }

    fn gate(&self, view: &View, passage: &Prop<'_, Self>, request: &Request) -> Result<(), Refusal> {
        Refusal::Locked.unless(passage.def.lets_through(view, request.actor))?;
        passage.has_charge(view)
    }

    fn act(&self, ctx: &mut Ctx<'_>, passage: &mut Prop<'_, Self>, request: &Request) {
        send_through(passage, ctx, request.actor);
    }

    fn way<'a>(&self, view: &'a View, passage: &Prop<'a, Self>, actor: ActorId, _: Vec3) -> Way<'a> {
        let to = passage.def.destination(view.content(), passage.room()).filter(|_| passage.has_charge(view).is_ok());
        to.filter(|_| passage.def.lets_through(view, actor))
            .map_or(Way::None, |(room, point)| Way::LeadsTo(room, point))
    }

    /// Actuating it sends whoever started the signal.
    fn signal(&self, ctx: &mut Ctx<'_>, passage: &mut Prop<'_, Self>, signal: &Signal) {
        if let Some(actor) = signal.by.filter(|_| signal.action == Action::Actuate) {
            send_through(passage, ctx, actor);
        }
    }
}
