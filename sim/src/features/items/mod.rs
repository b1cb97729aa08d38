//! Items: stacks, the inventory that actors carry them in, and the contents of props.

mod contents;
mod equipment;
mod handling;
mod inventory;
mod loot;
mod owed;
mod payload;
mod piles;
mod slots;
mod stack;
mod starting;

use self::contents::ContentsSlot;
pub(crate) use self::equipment::fire_round;
pub use self::equipment::{Equipment, Worn};
use self::equipment::{EquipmentRule, unequip, unequip_all};
use self::handling::{discard_inventory, drop_slot, hand_over};
pub(crate) use self::handling::{drop_everything, stack_in, take_out_all};
pub use self::inventory::Inventory;
use self::inventory::{InventoryRule, inventory_rule};
pub use self::loot::{Loot, LootRow};
pub use self::payload::Payload;
use self::payload::Payloads;
use self::slots::Slot;
pub use self::slots::Slots;
pub use self::stack::{ItemData, Stack};
use self::starting::{HadStartingItems, check_starting_items, give_starting_items};
use crate::kernel::commands::may_interact;
use crate::kernel::messages::{Command, Refusal};
use crate::kernel::store::Role;
use crate::kernel::tick::OnDue;
use crate::kernel::tick::{Attempt, Ctx, Handled, Registry};

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<Slot>(Role::Slots);
    rules.add_table::<ContentsSlot>(Role::Slots);
    rules.add_table::<Worn>(Role::State);
    rules.add_table::<HadStartingItems>(Role::State);
    rules.add_table::<owed::Owed>(Role::Slots);
    rules.add_table::<piles::PileOwner>(Role::Transient);
    rules.add_timer(piles::SETTLING, OnDue::Prop(piles::settle_pile));
    rules.part_mut::<InventoryRule>();
    rules.part_mut::<EquipmentRule>();
    rules.part_mut::<Payloads>();
    rules.level.player_checks.push(check_starting_items);

    let on = &mut rules.on;
    on.command.push(handle_command);
    on.joined.push(|ctx, player, _| give_starting_items(ctx, player));
    on.joined.push(|ctx, player, _| owed::hand_over_owed(ctx, player.into()));
    on.actor_removing.push(unequip_all);
    on.actor_removed.push(discard_inventory);
    on.prop_removed.push(contents::empty_removed_prop);
    on.box_changed.push(piles::unsettle_piles);
    on.saving.push(owed::set_rounds_aside);
    on.displaced.push(owed::owe_displaced_equipment);
    on.restored.push(owed::put_rounds_back);
    on.edited.push(piles::settle_every_pile);
    on.resumed.push(contents::spill_orphans);
}

fn handle_command(ctx: &mut Ctx<'_>, attempt: &Attempt) -> Result<Handled, Refusal> {
    let actor = attempt.actor;
    match attempt.command {
        Command::Equip { slot } => may_interact(ctx, attempt).and_then(|()| ctx.equip(actor, slot))?,
        Command::Unequip { place } => may_interact(ctx, attempt).and_then(|()| unequip(ctx, actor, place))?,
        Command::Reload => may_interact(ctx, attempt).and_then(|()| ctx.reload(actor))?,
        Command::Drop { slot, count } => {
            may_interact(ctx, attempt).and_then(|()| drop_slot(ctx, actor, slot, count))?
        }
        Command::Give { to, slot, count } => {
            may_interact(ctx, attempt)?;
            hand_over(ctx, actor, to, slot, count, attempt.is_allowed)?;
        }
        Command::MoveSlot { from, to } => {
            may_interact(ctx, attempt)?;
            inventory_rule(ctx.rules).move_slot(ctx, actor, from, to)?;
        }
        _ => return Ok(Handled::NotMine),
    }
    Ok(Handled::Done)
}
