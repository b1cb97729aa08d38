//! The trait through which every rule reaches an actor's items, and the checked operations on top of it.

use alloc::boxed::Box;
use alloc::vec::Vec;

use smallvec::SmallVec;

use super::equipment::take_equipped;
use super::owed::owe;
use super::{Slots, Stack};
use crate::kernel::data::{ActorId, ItemId};
use crate::kernel::messages::{Happening, Refusal};
use crate::kernel::tick::{Ctx, Registry, RulesBuilder, View};
use crate::kernel::versions::Quirk;

/// What actors carry. Replace it with [`RulesBuilder::inventory`](crate::RulesBuilder::inventory).
///
/// The rules ask [`fits`](Self::fits) and [`count`](Self::count) first, so the methods that change things never fail.
///
/// ```
/// # use tickwire_sim::*;
/// /// The built-in slots, holding ten things at most.
/// struct Pockets;
///
/// impl Inventory for Pockets {
///     fn fits(&self, view: &View, actor: ActorId, removals: &[(ItemId, u32)], additions: &[Stack]) -> bool {
///         let mut total: u64 = additions.iter().map(|stack| u64::from(stack.count)).sum();
///         self.slots(view, actor, &mut |_, stack| total += u64::from(stack.count));
///         let removed: u64 = removals.iter().map(|&(_, count)| u64::from(count)).sum();
///         total <= 10 + removed && Slots.fits(view, actor, removals, additions)
///     }
///
///     fn slots(&self, view: &View, actor: ActorId, visit: &mut dyn FnMut(u16, &Stack)) {
///         Slots.slots(view, actor, visit);
///     }
///
///     fn take(&self, ctx: &mut Ctx<'_>, actor: ActorId, item: ItemId, count: u32) {
///         Slots.take(ctx, actor, item, count);
///     }
///
///     fn take_from(&self, ctx: &mut Ctx<'_>, actor: ActorId, slot: u16, count: u32) {
///         Slots.take_from(ctx, actor, slot, count);
///     }
///
///     fn add(&self, ctx: &mut Ctx<'_>, actor: ActorId, stack: Stack) {
///         Slots.add(ctx, actor, stack);
///     }
/// }
///
/// let mut level = Level::new("beach");
/// level.items.push(ItemDef::new("shell"));
/// let world = World::with_seats(Rules::builder("game", 1).inventory(Pockets).build()?.compile(&level)?, 7, 1);
/// let shells = Stack::new(world.content().find_item("shell").unwrap(), 25);
/// assert_eq!(world.room_for(PlayerId(0), &shells), 10);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Inventory: Send + Sync + 'static {
    /// Visits each filled slot, in order. Only what is in a slot can be equipped, dropped, given, deposited or sold.
    fn slots(&self, view: &View, actor: ActorId, visit: &mut dyn FnMut(u16, &Stack));

    /// How many of an item there are, whatever their data.
    fn count(&self, view: &View, actor: ActorId, item: ItemId) -> u64 {
        let mut total = 0;
        self.slots(view, actor, &mut |_, stack| total += if stack.item == item { stack.count.into() } else { 0 });
        total
    }

    /// Whether all of `additions` would fit, once `removals` had been taken.
    fn fits(&self, view: &View, actor: ActorId, removals: &[(ItemId, u32)], additions: &[Stack]) -> bool;

    /// Takes items that are there.
    fn take(&self, ctx: &mut Ctx<'_>, actor: ActorId, item: ItemId, count: u32);

    /// Takes items that are there, from one slot.
    fn take_from(&self, ctx: &mut Ctx<'_>, actor: ActorId, slot: u16, count: u32);

    /// Adds items that fit.
    fn add(&self, ctx: &mut Ctx<'_>, actor: ActorId, stack: Stack);

    /// Moves a stack to another slot, or refuses and changes nothing. By default slots cannot be rearranged.
    fn move_slot(&self, _ctx: &mut Ctx<'_>, _actor: ActorId, _from: u16, _to: u16) -> Result<(), Refusal> {
        Err(Refusal::NotSupported)
    }
}

pub(super) struct InventoryRule(Box<dyn Inventory>);

impl Default for InventoryRule {
    fn default() -> Self {
        Self(Box::new(Slots))
    }
}

impl RulesBuilder {
    /// Replaces the inventory.
    pub fn inventory(mut self, inventory: impl Inventory) -> Self {
        *self.registry.part_mut() = InventoryRule(Box::new(inventory));
        self
    }
}

pub(super) fn inventory_rule(rules: &Registry) -> &dyn Inventory {
    &*rules.part::<InventoryRule>().0
}

impl View {
    /// An actor's filled slots, in order.
    pub fn inventory(&self, actor: impl Into<ActorId>) -> Vec<(u16, Stack)> {
        let mut slots = Vec::new();
        inventory_rule(self.rules.registry())
            .slots(self, actor.into(), &mut |slot, stack| slots.push((slot, stack.clone())));
        slots
    }

    /// How many of an item are in an actor's inventory. [`carried`](Self::carried) counts equipped ones too.
    pub fn count(&self, actor: impl Into<ActorId>, item: ItemId) -> u64 {
        inventory_rule(self.rules.registry()).count(self, actor.into(), item)
    }

    /// Whether all of `additions` would fit in an actor's inventory, once `removals` had been taken.
    pub fn fits(&self, actor: impl Into<ActorId>, removals: &[(ItemId, u32)], additions: &[Stack]) -> bool {
        let actor = actor.into();
        additions.is_empty()
            || inventory_rule(self.rules.registry()).fits(self, actor, &in_slots(self, actor, removals), additions)
    }

    /// How many of a stack would fit in an actor's inventory.
    pub fn room_for(&self, actor: impl Into<ActorId>, stack: &Stack) -> u32 {
        let actor = actor.into();
        let fits = |count: u32| self.fits(actor, &[], &[stack.times(count)]);
        if fits(stack.count) {
            return stack.count;
        }
        let mut enough = 0;
        let mut too_many = stack.count;
        while too_many - enough > 1 {
            let middle = enough.midpoint(too_many);
            *(if fits(middle) { &mut enough } else { &mut too_many }) = middle;
        }
        enough
    }
}

/// As much of some removals as would come out of the inventory. The rest would be equipped items.
fn in_slots(view: &View, actor: ActorId, removals: &[(ItemId, u32)]) -> SmallVec<[(ItemId, u32); 8]> {
    let mut in_slots = SmallVec::<[_; 8]>::from_slice(removals);
    let is_equippable = |item: ItemId| view.place_for(actor, &Stack::new(item, 1)).is_some();
    for (at, &(item, count)) in removals.iter().enumerate() {
        if is_equippable(item) && !view.has_quirk(Quirk::EquippedIsNotCarried) {
            let earlier: u64 = removals[..at].iter().filter(|it| it.0 == item).map(|it| u64::from(it.1)).sum();
            in_slots[at].1 = view.count(actor, item).saturating_sub(earlier).min(count.into()) as u32;
        }
    }
    in_slots
}

impl Ctx<'_> {
    /// Adds a whole stack to an actor's inventory, or none of it. Says which.
    pub fn give(&mut self, actor: ActorId, stack: Stack) -> bool {
        let fits = self.fits(actor, &[], core::slice::from_ref(&stack));
        if fits && stack.count > 0 {
            self.emit(Happening::ItemsGained { actor, item: stack.item, count: stack.count });
            inventory_rule(self.rules).add(self, actor, stack);
        }
        fits
    }

    /// Adds a whole stack to an actor's inventory, or if it does not fit drops it at the actor's feet. For a player who
    /// is away, that happens on their return.
    pub fn give_or_drop(&mut self, actor: ActorId, stack: Stack) {
        let actor = if self.content.item(stack.item).quest { in_party(self, actor) } else { actor };
        if !self.give(actor, stack.clone())
            && let Err(stack) = self.drop_at_feet(actor, stack)
            && !self.has_quirk(Quirk::AbsentPlayersMissOut)
        {
            owe(self, actor, stack, None);
        }
    }

    /// Gives items that come from nowhere, and drops those that do not fit. An audit of items allows for these.
    pub fn grant(&mut self, actor: ActorId, stack: Stack) {
        self.emit(Happening::ItemsGranted { actor, item: stack.item, count: stack.count });
        let room = self.room_for(actor, &stack);
        if (1..stack.count).contains(&room) && !self.has_quirk(Quirk::GiftsDropWhole) {
            self.give_or_drop(actor, stack.times(room));
            self.give_or_drop(actor, stack.times(stack.count - room));
        } else {
            self.give_or_drop(actor, stack);
        }
    }

    /// [`take`](Self::take), for items that are used up and go nowhere.
    pub fn spend(&mut self, actor: ActorId, item: ItemId, count: u32) -> bool {
        let taken = self.take(actor, item, count);
        if taken {
            self.emit(Happening::ItemsSpent { actor, item, count });
        }
        taken
    }

    /// Takes so many of an item from an actor, or none. Says which. Equipped ones go last.
    pub fn take(&mut self, actor: ActorId, item: ItemId, count: u32) -> bool {
        let in_slots = self.count(actor, item).min(count.into()) as u32;
        let enough = in_slots == count || self.carried(actor, item) >= u64::from(count);
        if enough && count > 0 {
            self.emit(Happening::ItemsLost { actor, item, count });
            if in_slots > 0 {
                inventory_rule(self.rules).take(self, actor, item, in_slots);
            }
            for _ in in_slots..count {
                take_equipped(self, actor, item);
            }
        }
        enough
    }
}

/// Who gets a quest item that is meant for an actor: the player in the lowest seat, unless that actor is a player who is here.
fn in_party(view: &View, actor: ActorId) -> ActorId {
    let present = || view.seats().map(|(_, player)| ActorId::from(player)).filter(|&it| view.actor(it).is_some());
    present().find(|&player| player == actor).or_else(|| present().next()).unwrap_or(actor)
}
