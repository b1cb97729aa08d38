//! What is worth buying from a vendor or selling to one, and what could be by mistake.

use std::collections::BTreeSet;

use tickwire_sim::internal::{Occasion, check_from_afar};
use tickwire_sim::props::Vendor;
use tickwire_sim::{PropRef, Refusal, Request, Tag, verbs};

use super::dependencies::Var;
use super::handlers::numbers;
use super::listing::Lister;
use super::moves::Deed;
use super::relevance::least_sale;

pub(super) fn list(lister: &mut Lister<'_>, prop: &PropRef<'_>) {
    let (model, world, actor, vendor) = (lister.model, lister.world, lister.actor, prop.id());
    let Some(shop) = prop.as_kind::<Vendor>() else { return };
    let allows = |verb: Tag, slot: u16, count: u32| {
        let mut request = Request::new(actor, verb, vendor);
        request.detail = Request::slot_detail(slot, count.try_into().unwrap_or(u16::MAX));
        matches!(check_from_afar(world, &request), Ok(()) | Err(Refusal::Unmet { .. } | Refusal::InventoryFull))
    };
    let mut stock = shop.def.loot().foresee(world, vendor);
    if shop.state.stocked {
        stock = world.contents(vendor).map(|(slot, stack)| (slot, stack.clone())).collect();
    }
    // A handler may ask how many are traded at once.
    let heard = model.handlers().filter(|handler| handler.on == Occasion::Trade).flat_map(numbers);
    let lots = heard.map(i32::unsigned_abs).flat_map(|count| [count, count.saturating_add(1)]);
    let lots: BTreeSet<u32> = lots.filter(|count| (2..=u16::MAX.into()).contains(count)).collect();
    let mut deeds = Vec::new();
    for (slot, stack) in stock {
        for &count in [1].iter().chain(&lots).filter(|&&count| allows(verbs::BUY, slot as u16, count)) {
            deeds.push((stack.item, count as i32, false));
        }
    }
    let is_only_buyer = model.relevance.entries().filter(|(_, entry)| entry.kind() == "vendor").count() == 1;
    let is_heard = model.relevance.readers(Var::Prop(vendor)).next().is_some();
    let is_money_tame = shop.def.currency.as_ref().is_some_and(|it| !model.safety.is_wild(Var::Item(it.get())));
    for (slot, stack) in world.inventory(actor) {
        let Some(least) = least_sale(world.content(), shop.def, stack.item) else { continue };
        let is_junk = model.relevance.is_junk(stack.item);
        let counts = if is_junk { vec![stack.count] } else { vec![least, stack.count] };
        for count in counts
            .into_iter()
            .chain(lots.iter().copied())
            .filter(|&count| count <= stack.count && allows(verbs::SELL, slot, count))
        {
            // Less than a whole number of coins would be thrown away.
            let is_tame = is_junk && is_only_buyer && is_money_tame && count % least == 0 && !is_heard;
            deeds.push((stack.item, -(count.min(u16::MAX.into()) as i32), is_tame));
        }
    }
    deeds.dedup();
    for (item, count, is_tame) in deeds {
        lister.add(Deed::Trade { vendor, item, count }, is_tame);
    }
}
