//! Equipment: one item in each named place, such as `hand`, with the rounds that are loaded in it.
//!
//! Rounds stay items: reloading moves them out of the inventory, and unequipping moves them back.

use alloc::boxed::Box;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::handling::stack_in;
use super::{ItemData, Stack};
use crate::kernel::data::{ActorId, ItemId, Tag};
use crate::kernel::messages::{Happening, Refusal};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, Registry, RulesBuilder, View};
use crate::kernel::versions::Quirk;

/// An equipped item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("Equipped"))]
pub struct Worn {
    /// The item, with its data. Its count is 1.
    pub stack: Stack,
    /// The rounds in it.
    pub loaded: u32,
}

impl Table for Worn {
    const NAME: &str = "equipment";
    const TRAVELS: bool = true;
    type Key = (ActorId, Tag);
}

/// What actors wear and wield. Replace it with [`RulesBuilder::equipment`](crate::RulesBuilder::equipment).
///
/// Each method's default is the built-in equipment: an item goes in the place that its `equip` key names.
///
/// ```
/// # use tickwire_sim::*;
/// /// Nothing can be equipped without the ability `training`.
/// struct Trained;
///
/// impl Equipment for Trained {
///     fn place_for(&self, view: &View, actor: ActorId, stack: &Stack) -> Option<Tag> {
///         let place = view.content().item(stack.item).equip.as_ref()?;
///         (view.ability(actor, "training") > 0).then(|| place.tag())
///     }
/// }
///
/// let rules = Rules::builder("game", 1).equipment(Trained).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Equipment: Send + Sync + 'static {
    /// Where an actor would equip a stack, if it can.
    fn place_for(&self, view: &View, _actor: ActorId, stack: &Stack) -> Option<Tag> {
        view.content().item(stack.item).equip.as_ref().map(|place| place.tag())
    }

    /// Visits each filled place, in a fixed order.
    fn places(&self, view: &View, actor: ActorId, visit: &mut dyn FnMut(Tag, &Worn)) {
        for ((_, place), worn) in view.range((actor, Tag::FIRST)..=(actor, Tag::LAST)) {
            visit(place, worn);
        }
    }

    /// Fills or empties a place.
    fn put(&self, ctx: &mut Ctx<'_>, actor: ActorId, place: Tag, worn: Option<Worn>) {
        match worn {
            Some(worn) => ctx.set((actor, place), worn),
            None => _ = ctx.remove::<Worn>((actor, place)),
        }
    }
}

struct NamedPlaces;

impl Equipment for NamedPlaces {}

pub(super) struct EquipmentRule(Box<dyn Equipment>);

impl Default for EquipmentRule {
    fn default() -> Self {
        Self(Box::new(NamedPlaces))
    }
}

impl RulesBuilder {
    /// Replaces the equipment.
    pub fn equipment(mut self, equipment: impl Equipment) -> Self {
        *self.registry.part_mut() = EquipmentRule(Box::new(equipment));
        self
    }
}

fn equipment_rule(rules: &Registry) -> &dyn Equipment {
    &*rules.part::<EquipmentRule>().0
}

impl View {
    /// What an actor has equipped, by place.
    pub fn equipment(&self, actor: impl Into<ActorId>) -> Vec<(Tag, Worn)> {
        let mut places = Vec::new();
        equipment_rule(self.rules.registry())
            .places(self, actor.into(), &mut |place, worn| places.push((place, worn.clone())));
        places
    }

    /// How many of an item an actor has, in the inventory and equipped. Rounds in a weapon are not among them.
    pub fn carried(&self, actor: impl Into<ActorId>, item: ItemId) -> u64 {
        let actor = actor.into();
        let mut total = self.count(actor, item);
        if !self.has_quirk(Quirk::EquippedIsNotCarried) {
            let equipment = equipment_rule(self.rules.registry());
            equipment.places(self, actor, &mut |_, worn| total += u64::from(worn.stack.item == item));
        }
        total
    }

    /// Whether an actor has a key, which may be one that `is_spent` by being used.
    pub fn has_key(&self, actor: ActorId, key: ItemId, is_spent: bool) -> bool {
        self.carried(actor, key) > 0
            || (!is_spent && find_worn(self, actor, |_, worn| worn.stack.item == key).is_some())
    }

    /// The first equipped item that does damage.
    pub fn weapon(&self, actor: impl Into<ActorId>) -> Option<(Tag, Worn)> {
        let actor = actor.into();
        find_worn(self, actor, |_, worn| self.content.item(worn.stack.item).damage > 0)
    }

    /// Whether something that an actor has equipped has room for rounds of an item.
    pub fn can_load(&self, actor: ActorId, ammo: ItemId) -> bool {
        reloadable(self, actor, |wanted| wanted == ammo).is_some()
    }

    /// Where an actor would equip a stack, if it can.
    pub fn place_for(&self, actor: ActorId, stack: &Stack) -> Option<Tag> {
        equipment_rule(self.rules.registry()).place_for(self, actor, stack)
    }
}

fn find_worn(view: &View, actor: ActorId, wanted: impl Fn(Tag, &Worn) -> bool) -> Option<(Tag, Worn)> {
    let mut found = None;
    equipment_rule(view.rules.registry()).places(view, actor, &mut |place, worn| {
        found = found.take().or_else(|| wanted(place, worn).then(|| (place, worn.clone())));
    });
    found
}

/// The first equipped item with room for rounds of an item that `available` accepts, and that item.
fn reloadable(view: &View, actor: ActorId, available: impl Fn(ItemId) -> bool) -> Option<(Tag, Worn, ItemId)> {
    let wants = |worn: &Worn| {
        let item = view.content.item(worn.stack.item);
        item.ammo.as_ref().map(|ammo| ammo.get()).filter(|&ammo| worn.loaded < item.magazine && available(ammo))
    };
    let (place, worn) = find_worn(view, actor, |_, worn| wants(worn).is_some())?;
    wants(&worn).map(|ammo| (place, worn, ammo))
}

/// The item, and any rounds in it.
fn item_and_rounds(view: &View, worn: &Worn) -> SmallVec<[Stack; 2]> {
    let ammo = view.content.item(worn.stack.item).ammo.as_ref().filter(|_| worn.loaded > 0);
    [worn.stack.clone()].into_iter().chain(ammo.map(|ammo| Stack::new(ammo.get(), worn.loaded))).collect()
}

impl Ctx<'_> {
    /// Equips one item from a slot. What was in its place goes back to the inventory.
    pub fn equip(&mut self, actor: ActorId, slot: u16) -> Result<(), Refusal> {
        let stack = stack_in(self, actor, slot, 1)?;
        let place = self.place_for(actor, &stack).ok_or(Refusal::NotSupported)?;
        let old = find_worn(self, actor, |own, _| own == place)
            .map(|(_, old)| item_and_rounds(self, &old))
            .unwrap_or_default();
        Refusal::InventoryFull.unless(self.fits(actor, &[(stack.item, 1)], &old))?;
        self.take_from(actor, slot, &stack);
        put_in_place(self, actor, place, Some(stack));
        Ok(())
    }

    /// Changes the game's own data on an equipped item, such as its wear.
    pub fn set_equipped_data(&mut self, actor: ActorId, place: Tag, data: ItemData) {
        if let Some((_, worn)) = find_worn(self, actor, |own, _| own == place) {
            equipment_rule(self.rules).put(
                self,
                actor,
                place,
                Some(Worn { stack: worn.stack.with_data(data), ..worn }),
            );
        }
    }

    /// Fills the first equipped item that has room for rounds which the actor carries.
    pub fn reload(&mut self, actor: ActorId) -> Result<(), Refusal> {
        reloadable(self, actor, |_| true).ok_or(Refusal::NotNeeded)?;
        let (place, worn, ammo) =
            reloadable(self, actor, |ammo| self.count(actor, ammo) > 0).ok_or(Refusal::NoAmmunition)?;
        let room = self.content.item(worn.stack.item).magazine - worn.loaded;
        let rounds = self.count(actor, ammo).min(room.into()) as u32;
        self.take(actor, ammo, rounds);
        equipment_rule(self.rules).put(self, actor, place, Some(Worn { loaded: worn.loaded + rounds, ..worn }));
        self.emit(Happening::Reloaded { actor, item: ammo, count: rounds });
        Ok(())
    }
}

pub(super) fn unequip(ctx: &mut Ctx<'_>, actor: ActorId, place: Tag) -> Result<(), Refusal> {
    let (_, worn) = find_worn(ctx, actor, |own, _| own == place).ok_or(Refusal::Empty)?;
    Refusal::InventoryFull.unless(ctx.fits(actor, &[], &item_and_rounds(ctx, &worn)))?;
    put_in_place(ctx, actor, place, None);
    Ok(())
}

pub(super) fn unequip_all(ctx: &mut Ctx<'_>, actor: ActorId) {
    for (place, _) in ctx.equipment(actor) {
        put_in_place(ctx, actor, place, None);
    }
}

/// Changes what is in a place. What was there goes to the inventory, or to the actor's feet.
pub(super) fn put_in_place(ctx: &mut Ctx<'_>, actor: ActorId, place: Tag, new: Option<Stack>) {
    let old =
        find_worn(ctx, actor, |own, _| own == place).map(|(_, old)| item_and_rounds(ctx, &old)).unwrap_or_default();
    ctx.emit(Happening::Equipped { actor, place, item: new.as_ref().map(|stack| stack.item) });
    equipment_rule(ctx.rules).put(ctx, actor, place, new.map(|stack| Worn { stack, loaded: 0 }));
    for stack in old {
        ctx.give_or_drop(actor, stack);
    }
}

pub(crate) fn fire_round(ctx: &mut Ctx<'_>, actor: ActorId, place: Tag, worn: Worn) {
    if let Some(ammo) = &ctx.content.item(worn.stack.item).ammo {
        equipment_rule(ctx.rules).put(ctx, actor, place, Some(Worn { loaded: worn.loaded.saturating_sub(1), ..worn }));
        ctx.emit(Happening::ItemsSpent { actor, item: ammo.get(), count: 1 });
    }
}

/// Takes one equipped item away. Any rounds in it go to the inventory.
pub(super) fn take_equipped(ctx: &mut Ctx<'_>, actor: ActorId, item: ItemId) {
    let Some((place, worn)) = find_worn(ctx, actor, |_, worn| worn.stack.item == item) else { return };
    ctx.emit(Happening::Equipped { actor, place, item: None });
    equipment_rule(ctx.rules).put(ctx, actor, place, None);
    for rounds in item_and_rounds(ctx, &worn).into_iter().skip(1) {
        ctx.give_or_drop(actor, rounds);
    }
}

pub(super) fn unload_rounds(ctx: &mut Ctx<'_>, actor: ActorId, place: Tag, worn: Worn) -> Option<Stack> {
    let rounds = item_and_rounds(ctx, &worn).into_iter().nth(1)?;
    equipment_rule(ctx.rules).put(ctx, actor, place, Some(Worn { loaded: 0, ..worn }));
    Some(rounds)
}

/// Loads what is in a place with as many of some rounds as it takes, and says how many that was.
pub(super) fn load_rounds(ctx: &mut Ctx<'_>, actor: ActorId, place: Tag, rounds: &Stack) -> u32 {
    let Some((_, worn)) = find_worn(ctx, actor, |own, _| own == place) else { return 0 };
    let weapon = ctx.content.item(worn.stack.item);
    if weapon.ammo != Some(rounds.item.into()) {
        return 0;
    }
    let count = rounds.count.min(weapon.magazine.saturating_sub(worn.loaded));
    equipment_rule(ctx.rules).put(ctx, actor, place, Some(Worn { loaded: worn.loaded + count, ..worn }));
    count
}
