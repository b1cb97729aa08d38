//! Pickups grant all that they hold and are then depleted. If the collector cannot take it all, nothing changes.
//!
//! One that would do its collector no good at all, such as healing for the unhurt, is left for someone who needs it.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{
    Action, ActorId, Check, Ctx, Id, ItemData, ItemId, NoState, Offer, Prop, PropId, PropKind, Quirk, Ref, Refusal,
    Request, Signal, Stack, View, verbs,
};

/// The `pickup` kind.
#[derive(Clone, Copy, Debug)]
pub struct Pickup;

/// A pickup's keys. It may hold several things at once.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PickupDef {
    /// The item that it gives.
    pub item: Option<Ref<ItemId>>,
    /// How many.
    pub count: u32,
    /// The game's own data, on the item or for `payload`.
    pub data: ItemData,
    /// A key that it gives one of.
    pub key: Option<Ref<ItemId>>,
    /// The health that it gives back.
    pub heal: u32,
    /// What sort of healing, for the game to read.
    pub heal_kind: Id,
    /// The ability that it grants.
    pub ability: Option<Id>,
    /// That ability's tier.
    pub tier: u32,
    /// The conditions that it cures.
    pub cures: Vec<Id>,
    /// The name of the game's own [`Payload`](crate::props::Payload).
    pub payload: Option<Id>,
}

impl Default for PickupDef {
    fn default() -> Self {
        Self {
            item: None,
            count: 1,
            data: ItemData::NONE,
            key: None,
            heal: 0,
            heal_kind: "health".into(),
            ability: None,
            tier: 1,
            cures: Vec::new(),
            payload: None,
        }
    }
}

impl PickupDef {
    /// The items that a compiled pickup gives.
    pub fn stacks(&self) -> impl Iterator<Item = Stack> {
        let item = self.item.as_ref().map(|item| Stack::new(item.get(), self.count).with_data(self.data.clone()));
        item.into_iter().chain(self.key.as_ref().map(|key| Stack::new(key.get(), 1)))
    }
}

type This<'a> = Prop<'a, Pickup>;

fn suits(pickup: &This<'_>, view: &View, actor: ActorId) -> Result<(), Refusal> {
    let def = pickup.def;
    let stacks = pickup.def.stacks().collect::<SmallVec<[Stack; 2]>>();
    Refusal::InventoryFull.unless(view.fits(actor, &[], &stacks))?;
    match def.payload.as_ref().and_then(|name| view.rules().payload(name.tag())) {
        Some(payload) => payload.gate(view, actor, &def.data),
        None => Refusal::NotNeeded.unless(
            !stacks.is_empty()
                || (def.heal > 0 && view.health(actor).is_some_and(|health| health.left < health.full))
                || def.ability.as_ref().is_some_and(|ability| view.ability(actor, ability) < def.tier)
                || def.cures.iter().any(|condition| view.has_condition(actor, condition)),
        ),
    }
}

fn grant(pickup: &This<'_>, ctx: &mut Ctx<'_>, actor: ActorId) {
    let def = pickup.def;
    if !pickup.activate(ctx) {
        return;
    }
    for stack in def.stacks() {
        ctx.made(pickup.id, &stack);
        ctx.give_or_drop(actor, stack);
    }
    ctx.heal(actor, def.heal, def.heal_kind.tag());
    if let Some(ability) = &def.ability {
        ctx.grant_ability(actor, ability, def.tier);
    }
    for condition in &def.cures {
        ctx.set_condition(actor, condition, false);
    }
    if let Some(name) = &def.payload
        && let Some(payload) = ctx.rules().clone().payload(name.tag())
    {
        payload.grant(ctx, actor, &def.data);
    }
    // With `charges` it can be taken that many times.
    if ctx.prop(pickup.id).and_then(|pickup| pickup.charges_left()).is_none_or(|left| left == 0) {
        pickup.deplete(ctx);
    }
}

impl PropKind for Pickup {
    const NAME: &str = "pickup";
    const ALSO_CALLED: &[&str] = &["item", "key"];
    type Def = PickupDef;
    type State = NoState;

    fn check(def: &PickupDef, _: PropId, check: &mut Check<'_>) {
        check.range("count", def.count, 1, u32::MAX);
        check.range("tier", def.tier, 1, u32::MAX);
        if def.stacks().next().is_none()
            && def.heal == 0
            && def.ability.is_none()
            && def.cures.is_empty()
            && def.payload.is_none()
        {
            check.error("", "this pickup gives nothing; add `item`, `key`, `heal`, `ability`, `cures` or `payload`");
        }
        if let Some(name) = def.payload.as_ref().filter(|name| check.rules().payload(name.tag()).is_none()) {
            check.error("payload", format_args!("this game has no payload `{name}`"));
        }
    }

    fn offers<'a>(&self, view: &'a View, pickup: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Take"));
        offer(Offer::new(verbs::LOOT, "Take").unlisted());
        if let Some(item) = &pickup.def.item {
            offer(Offer::new(verbs::EQUIP, "Equip").listed_if(view.content().item(item.get()).equip.is_some()));
            offer(Offer::new(verbs::RELOAD, "Reload").unlisted());
        }
    }

    fn gate(&self, view: &View, pickup: &This<'_>, request: &Request) -> Result<(), Refusal> {
        match (request.verb, pickup.def.stacks().next()) {
            (verbs::EQUIP, Some(stack)) => {
                Refusal::NotSupported.unless(view.place_for(request.actor, &stack).is_some())?
            }
            (verbs::RELOAD, Some(stack)) => Refusal::NotNeeded.unless(view.can_load(request.actor, stack.item))?,
            _ => {}
        }
        pickup.has_charge(view).and_then(|()| suits(pickup, view, request.actor))
    }

    /// `equip` and `reload` take it first, and then do what the commands of those names do.
    fn act(&self, ctx: &mut Ctx<'_>, pickup: &mut This<'_>, request: &Request) {
        grant(pickup, ctx, request.actor);
        if request.verb == verbs::RELOAD {
            _ = ctx.reload(request.actor);
        } else if let Some(stack) = pickup.def.stacks().next().filter(|_| request.verb == verbs::EQUIP) {
            let slot = ctx.inventory(request.actor).into_iter().find(|(_, held)| held.merges_with(&stack));
            _ = slot.map(|(slot, _)| ctx.equip(request.actor, slot));
        }
    }

    /// Actuating it hands it to whoever started the signal.
    fn signal(&self, ctx: &mut Ctx<'_>, pickup: &mut This<'_>, signal: &Signal) {
        // Items can wait for a player who has left since. Healing and the game's own payloads need them here.
        let can_wait =
            pickup.def.heal == 0 && pickup.def.payload.is_none() && !ctx.has_quirk(Quirk::AbsentPlayersMissOut);
        let can_collect =
            |actor: ActorId| ctx.actor(actor).is_some() || (can_wait && matches!(actor, ActorId::Player(_)));
        let collector = signal.by.filter(|&actor| can_collect(actor) && suits(pickup, ctx, actor).is_ok());
        if let Some(actor) = collector.filter(|_| signal.action == Action::Actuate) {
            grant(pickup, ctx, actor);
        }
    }
}
