//! Pickups grant what they hold and are then depleted. If the collector cannot take it all, nothing changes.

use serde::{Deserialize, Serialize};

use crate::{
    Action, ActorId, Check, Ctx, ItemData, ItemId, NoState, Offer, Prop, PropId, PropKind, Ref, Refusal, Request,
    Signal, Stack, View, verbs,
};

/// The `pickup` kind.
#[derive(Clone, Copy, Debug)]
pub struct Pickup;

/// A pickup's keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PickupDef {
    /// The item that it gives.
    pub item: Option<Ref<ItemId>>,
    /// How many.
    pub count: u32,
    /// The game's own data on the item.
    pub data: ItemData,
}

impl Default for PickupDef {
    fn default() -> Self {
        Self { item: None, count: 1, data: ItemData::NONE }
    }
}

impl PickupDef {
    /// The items that a compiled pickup gives.
    pub fn stack(&self) -> Option<Stack> {
        self.item.as_ref().map(|item| Stack::new(item.get(), self.count).with_data(self.data.clone()))
    }
}

type This<'a> = Prop<'a, Pickup>;

impl This<'_> {
    fn suits(&self, view: &View, actor: ActorId) -> Result<(), Refusal> {
        Refusal::InventoryFull.unless(view.fits(actor, &[], self.def.stack().as_slice()))
    }

    fn grant(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
        if let Some(stack) = self.def.stack() {
            ctx.give(actor, stack);
        }
        self.activate(ctx);
        // With `charges` it can be taken that many times.
        if ctx.prop(self.id).and_then(|pickup| pickup.charges_left()).is_none_or(|left| left == 0) {
            self.deplete(ctx);
        }
    }
}

impl PropKind for Pickup {
    const NAME: &str = "pickup";
    type Def = PickupDef;
    type State = NoState;

    fn check(def: &PickupDef, _: PropId, check: &mut Check<'_>) {
        check.range("count", def.count, 1, u32::MAX);
        if def.item.is_none() {
            check.error("", "this pickup gives nothing; add `item`");
        }
    }

    fn offers<'a>(&self, _: &'a View, _: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Take"));
        offer(Offer::new(verbs::LOOT, "Take").unlisted());
    }

    fn gate(&self, view: &View, pickup: &This<'_>, request: &Request) -> Result<(), Refusal> {
        pickup.suits(view, request.actor)
    }

    fn act(&self, ctx: &mut Ctx<'_>, pickup: &mut This<'_>, request: &Request) {
        pickup.grant(ctx, request.actor);
    }

    /// Actuating it hands it to whoever started the signal.
    fn signal(&self, ctx: &mut Ctx<'_>, pickup: &mut This<'_>, signal: &Signal) {
        let collector = signal.by.filter(|&actor| ctx.actor(actor).is_some() && pickup.suits(ctx, actor).is_ok());
        if let Some(actor) = collector.filter(|_| signal.action == Action::Actuate) {
            pickup.grant(ctx, actor);
        }
    }
}
