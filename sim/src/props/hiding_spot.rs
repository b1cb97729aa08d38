//! Hiding spots. Using one gets in, and using it again gets out. It activates on each entry.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    Action, Check, Ctx, Duration, Fx, Hiding, HidingStage, Id, NoState, Offer, Prop, PropId, PropKind, PropState,
    Refusal, Request, Signal, Vec3, View, verbs,
};

/// The `hiding_spot` kind.
#[derive(Clone, Copy, Debug)]
pub struct HidingSpot;

/// A hiding spot's keys. Its points are offsets from its `at`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct HidingSpotDef {
    /// What it is, such as `locker`, for the game to read.
    #[serde(rename = "type")]
    pub spot_type: Option<Id>,
    /// More words for the game to read.
    pub tags: Vec<Id>,
    /// How many can hide in it.
    pub slots: u8,
    /// Where an actor stands while getting in, if not where it is.
    pub entry: Option<Vec3>,
    /// Where an actor comes out, if not where it got in.
    pub exit: Option<Vec3>,
    /// How long getting in takes.
    pub enter_time: Duration,
    /// How long getting out takes.
    pub exit_time: Duration,
    /// Whether an occupant can peek.
    pub can_peek: bool,
    /// Where a peeking occupant's head is.
    pub peek: Vec3,
}

impl Default for HidingSpotDef {
    fn default() -> Self {
        Self {
            spot_type: None,
            tags: Vec::new(),
            slots: 1,
            entry: None,
            exit: None,
            enter_time: Duration::millis(500),
            exit_time: Duration::millis(500),
            can_peek: true,
            peek: Vec3 { z: Fx::milli(1600), ..Vec3::ZERO },
        }
    }
}

type This<'a> = Prop<'a, HidingSpot>;

fn free_slot(spot: &This<'_>, view: &View) -> Option<u8> {
    (0..spot.def.slots).find(|&slot| view.hiding_in(spot.id).all(|(_, hiding)| hiding.slot != slot))
}

impl PropKind for HidingSpot {
    const NAME: &str = "hiding_spot";
    type Def = HidingSpotDef;
    type State = NoState;

    fn check(def: &HidingSpotDef, _: PropId, check: &mut Check<'_>) {
        check.range("slots", def.slots, 1, u8::MAX);
        for (key, point) in [("entry", def.entry), ("exit", def.exit), ("peek", Some(def.peek))] {
            check.point(key, point.unwrap_or_default());
        }
    }

    fn progress(&self, view: &View, spot: &This<'_>) -> Fx {
        Fx::ratio(view.hiding_in(spot.id).count() as i64, spot.def.slots.into()).min(Fx::ONE)
    }

    fn offers<'a>(&self, _: &'a View, _: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Hide"));
    }

    fn gate(&self, view: &View, spot: &This<'_>, request: &Request) -> Result<(), Refusal> {
        match view.hiding(request.actor) {
            Some(hiding) => Refusal::Busy
                .unless(hiding.spot == spot.id && matches!(hiding.stage, HidingStage::Hidden | HidingStage::Peeking)),
            None => {
                Refusal::OutOfReach.unless(view.actor(request.actor).is_some_and(|state| state.room == spot.room()))?;
                spot.has_charge(view).and(Refusal::Occupied.unless(free_slot(spot, view).is_some()))
            }
        }
    }

    fn act(&self, ctx: &mut Ctx<'_>, spot: &mut This<'_>, request: &Request) {
        let actor = request.actor;
        let def = spot.def;
        let inside = spot.position();
        if let Some(mut leaving) = ctx.hiding(actor).copied() {
            leaving.stage = HidingStage::Leaving;
            return ctx.begin_hiding_stage(actor, leaving, inside, ctx.content().ticks(def.exit_time));
        }
        let Some((slot, feet)) = free_slot(spot, ctx).zip(ctx.actor(actor).map(|state| state.position)) else { return };
        let entry = def.entry.map_or(feet, |entry| inside + entry);
        let exit = def.exit.map_or(entry, |exit| inside + exit);
        let peek = def.can_peek.then(|| inside + def.peek);
        ctx.interrupt(actor);
        spot.activate(ctx);
        let hiding = Hiding::entering(spot.id, slot, inside, exit, peek);
        ctx.begin_hiding_stage(actor, hiding, entry, ctx.content().ticks(def.enter_time));
    }

    /// Opening, resetting, disabling or removing it throws its occupants out.
    fn signal(&self, ctx: &mut Ctx<'_>, spot: &mut This<'_>, signal: &Signal) {
        if matches!(signal.action, Action::Open | Action::Reset | Action::Disable | Action::Remove) {
            self.force(ctx, spot, PropState::Open);
        }
    }

    fn force(&self, ctx: &mut Ctx<'_>, spot: &mut This<'_>, _: PropState) {
        for actor in ctx.hiding_in(spot.id).map(|(actor, _)| actor).collect::<Vec<_>>() {
            ctx.unhide(actor);
        }
    }
}
