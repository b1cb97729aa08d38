//! Vendors. One rolls its stock when first opened or bought from, and again after a reset. A trade is all or nothing.
//!
//! Its purse has no bottom: what it pays is made, and what it is paid is used up.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    Action, ActorId, Check, Ctx, Fx, ItemId, Loot, LootRow, MenuEntry, Offer, Phase, Prop, PropId, PropKind, PropState,
    Quirk, Ref, Refusal, Request, Signal, Stack, Table, View, verbs,
};

/// The `vendor` kind.
#[derive(Clone, Copy, Debug)]
pub struct Vendor;

/// A vendor's keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct VendorDef {
    /// The item that it takes as money.
    pub currency: Option<Ref<ItemId>>,
    /// What it always stocks.
    pub items: BTreeMap<Ref<ItemId>, u32>,
    /// What else it may stock.
    pub table: Vec<LootRow>,
    /// How many picks are made from `table`.
    pub rolls: u32,
    /// Prices for one, in place of the items' own `value`.
    pub prices: BTreeMap<Ref<ItemId>, u32>,
    /// The share of the price that it pays for what it is sold, rounded down.
    pub buy_back: Fx,
}

impl Default for VendorDef {
    fn default() -> Self {
        Self {
            currency: None,
            items: BTreeMap::new(),
            table: Vec::new(),
            rolls: 1,
            prices: BTreeMap::new(),
            buy_back: Fx::ONE.half(),
        }
    }
}

impl VendorDef {
    pub(super) fn price(&self, view: &View, item: ItemId) -> u32 {
        self.prices.get(&Ref::from(item)).copied().unwrap_or(view.content().item(item).value)
    }
    /// What a compiled one is stocked with.
    pub fn loot(&self) -> Loot<'_> {
        Loot::new(&self.items, &self.table, self.rolls)
    }
}

/// A vendor's state. Its stock is in [`View::contents`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VendorState {
    /// Whether its stock has been rolled.
    pub stocked: bool,
}

impl Table for VendorState {
    const NAME: &str = "vendor";
    type Key = PropId;
}

type This<'a> = Prop<'a, Vendor>;

/// The slot that goods come from, the goods, and the money.
type Trade = (u32, Stack, Stack);

fn money(vendor: &This<'_>, amount: u64) -> Option<Stack> {
    Some(Stack::new(vendor.def.currency.as_ref()?.get(), amount.try_into().ok()?))
}

/// Whether a purchase would roll its stock first.
fn stocks_on_sale(vendor: &This<'_>, view: &View) -> bool {
    !vendor.state.stocked && vendor.has_charge(view).is_ok() && !view.has_quirk(Quirk::VendorsStockWhenOpened)
}

fn purchase(vendor: &This<'_>, view: &View, request: &Request) -> Result<Trade, Refusal> {
    let count = request.count().unwrap_or(1);
    let slot = request.slot().ok_or(Refusal::Empty)?;
    let held = if stocks_on_sale(vendor, view) {
        vendor.def.loot().foresee(view, vendor.id).remove(&slot)
    } else {
        view.contents(vendor.id).find(|held| held.0 == slot).map(|held| held.1.clone())
    };
    let goods = held.filter(|held| held.count >= count).ok_or(Refusal::Empty)?.times(count);
    let cost = money(vendor, u64::from(vendor.def.price(view, goods.item)) * u64::from(count));
    let cost = cost
        .filter(|cost| view.carried(request.actor, cost.item) >= u64::from(cost.count))
        .ok_or(Refusal::CannotAfford)?;
    Refusal::InventoryFull.unless(view.fits(
        request.actor,
        &[(cost.item, cost.count)],
        core::slice::from_ref(&goods),
    ))?;
    Ok((slot, goods, cost))
}

fn sale(vendor: &This<'_>, view: &View, request: &Request) -> Result<Trade, Refusal> {
    let (slot, goods) = view.offered(request)?;
    Refusal::QuestItem.unless(!view.content().item(goods.item).quest)?;
    let worth = u128::from(vendor.def.price(view, goods.item))
        * u128::from(goods.count)
        * vendor.def.buy_back.round_scaled(1_000_000) as u128;
    let pay = money(vendor, (worth / 1_000_000) as u64)
        .filter(|pay| pay.count > 0 && pay.item != goods.item)
        .ok_or(Refusal::NotNeeded)?;
    Refusal::InventoryFull.unless(view.fits(
        request.actor,
        &[(goods.item, goods.count)],
        core::slice::from_ref(&pay),
    ))?;
    Ok((slot.into(), goods, pay))
}

fn set_up(vendor: &mut This<'_>, ctx: &mut Ctx<'_>) {
    if vendor.activate(ctx) && !core::mem::replace(&mut vendor.state.stocked, true) {
        for stack in vendor.def.loot().roll(ctx, vendor.id) {
            ctx.stock(vendor.id, stack);
        }
    }
}

impl PropKind for Vendor {
    const NAME: &str = "vendor";
    const ALSO_CALLED: &[&str] = &["shop"];
    type Def = VendorDef;
    type State = VendorState;

    fn check(def: &VendorDef, _: PropId, check: &mut Check<'_>) {
        def.loot().check(check);
        check.range("buy_back", def.buy_back, Fx::ZERO, Fx::ONE);
        if def.currency.is_none() {
            check.error("", "this vendor takes no money; add `currency`, an item's id");
        }
    }

    fn phase(&self, vendor: &This<'_>) -> Phase {
        if vendor.state.stocked { PropState::Open } else { PropState::Closed }.into()
    }

    fn offers<'a>(&self, _: &'a View, _: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Trade"));
        for (verb, label) in [(verbs::TALK, "Trade"), (verbs::BUY, "Buy"), (verbs::SELL, "Sell")] {
            offer(Offer::new(verb, label).unlisted());
        }
    }

    fn menu<'a>(&self, view: &'a View, vendor: &This<'a>, _: ActorId, entry: &mut dyn FnMut(MenuEntry<'a>)) {
        view.list_contents(vendor.id, verbs::BUY, 1, entry);
    }

    fn gate(&self, view: &View, vendor: &This<'_>, request: &Request) -> Result<(), Refusal> {
        match request.verb {
            verbs::BUY => purchase(vendor, view, request).map(drop),
            verbs::SELL => sale(vendor, view, request).map(drop),
            _ if vendor.state.stocked => Ok(()),
            _ => vendor.has_charge(view),
        }
    }

    fn act(&self, ctx: &mut Ctx<'_>, vendor: &mut This<'_>, request: &Request) {
        let actor = request.actor;
        if request.verb == verbs::BUY && stocks_on_sale(vendor, ctx) {
            set_up(vendor, ctx);
        }
        match (request.verb, purchase(vendor, ctx, request), sale(vendor, ctx, request)) {
            (verbs::BUY, Ok((slot, goods, cost)), _) => {
                ctx.spend(actor, cost.item, cost.count);
                ctx.unstock(vendor.id, slot, goods.count);
                ctx.give_or_drop(actor, goods.clone());
                ctx.note_trade(actor, vendor.id, &goods, false);
            }
            (verbs::SELL, _, Ok((slot, goods, pay))) => {
                ctx.take_from(actor, slot as u16, &goods);
                ctx.stock(vendor.id, goods.clone());
                ctx.made(vendor.id, &pay);
                ctx.give_or_drop(actor, pay);
                ctx.note_trade(actor, vendor.id, &goods, true);
            }
            _ if ctx.toggle_open(actor, vendor.id) => set_up(vendor, ctx),
            _ => {}
        }
    }

    fn signal(&self, ctx: &mut Ctx<'_>, vendor: &mut This<'_>, signal: &Signal) {
        match signal.action {
            Action::Actuate | Action::Open => set_up(vendor, ctx),
            Action::Remove if !ctx.has_quirk(Quirk::ContentsGoWithTheirProp) => ctx.clear_contents(vendor.id),
            Action::Reset => {
                ctx.clear_contents(vendor.id);
                vendor.state.stocked = false;
            }
            _ => {}
        }
    }
}
