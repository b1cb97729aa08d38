//! Equipment: one item in each named place, such as `hand`, with the rounds that are loaded in it.
//!
//! Rounds stay items: reloading moves them out of the inventory, and unequipping moves them back.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{ItemData, Stack};
use crate::data::{ActorId, ItemId, Tag};
use crate::store::Table;
use crate::tick::{Ctx, Happening, Refusal, View};

/// An equipped item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Worn {
    /// The item, with its data. Its count is 1.
    pub stack: Stack,
    /// The rounds in it.
    pub loaded: u32,
}

impl Table for Worn {
    const NAME: &str = "equipment";
    const TRAVELS: bool = true;
    const SAVED: bool = true;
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
        view.range((actor, Tag(0))..=(actor, Tag(u32::MAX))).for_each(|((_, place), worn)| visit(place, worn));
    }

    /// Fills or empties a place.
    fn put(&self, ctx: &mut Ctx<'_>, actor: ActorId, place: Tag, worn: Option<Worn>) {
        match worn {
            Some(worn) => ctx.set((actor, place), worn),
            None => _ = ctx.remove::<Worn>((actor, place)),
        }
    }
}

pub(crate) struct NamedPlaces;

impl Equipment for NamedPlaces {}

impl View {
    /// What an actor has equipped, by place.
    pub fn equipment(&self, actor: impl Into<ActorId>) -> Vec<(Tag, Worn)> {
        let mut places = Vec::new();
        self.rules
            .registry()
            .equipment
            .places(self, actor.into(), &mut |place, worn| places.push((place, worn.clone())));
        places
    }

    fn find_worn(&self, actor: ActorId, wanted: impl Fn(Tag, &Worn) -> bool) -> Option<(Tag, Worn)> {
        let mut found = None;
        self.rules.registry().equipment.places(self, actor, &mut |place, worn| {
            found = found.take().or_else(|| wanted(place, worn).then(|| (place, worn.clone())));
        });
        found
    }

    /// A key works while it is equipped, unless it is to be used up.
    pub(crate) fn has_key(&self, actor: ActorId, key: ItemId, is_spent: bool) -> bool {
        self.count(actor, key) > 0 || (!is_spent && self.find_worn(actor, |_, worn| worn.stack.item == key).is_some())
    }

    /// The first equipped item that does damage.
    pub fn weapon(&self, actor: impl Into<ActorId>) -> Option<(Tag, Worn)> {
        let actor = actor.into();
        self.find_worn(actor, |_, worn| self.content.item(worn.stack.item).damage > 0)
    }

    /// The first equipped item with room for rounds of an item that `available` accepts, and that item.
    pub(crate) fn reloadable(&self, actor: ActorId, available: impl Fn(ItemId) -> bool) -> Option<(Tag, Worn, ItemId)> {
        let wants = |worn: &Worn| {
            let item = self.content.item(worn.stack.item);
            item.ammo.as_ref().map(|ammo| ammo.get()).filter(|&ammo| worn.loaded < item.magazine && available(ammo))
        };
        let (place, worn) = self.find_worn(actor, |_, worn| wants(worn).is_some())?;
        wants(&worn).map(|ammo| (place, worn, ammo))
    }

    pub(crate) fn place_for(&self, actor: ActorId, stack: &Stack) -> Option<Tag> {
        self.rules.registry().equipment.place_for(self, actor, stack)
    }

    /// The item, and any rounds in it.
    fn unpacked(&self, worn: &Worn) -> SmallVec<[Stack; 2]> {
        let ammo = self.content.item(worn.stack.item).ammo.as_ref().filter(|_| worn.loaded > 0);
        [worn.stack.clone()].into_iter().chain(ammo.map(|ammo| Stack::new(ammo.get(), worn.loaded))).collect()
    }
}

impl Ctx<'_> {
    /// Equips one item from a slot. What was in its place goes back to the inventory.
    pub(crate) fn equip(&mut self, actor: ActorId, slot: u16) -> Result<(), Refusal> {
        let stack = self.stack_in(actor, slot, 1)?;
        let place = self.place_for(actor, &stack).ok_or(Refusal::NotSupported)?;
        let old = self.find_worn(actor, |own, _| own == place).map(|(_, old)| self.unpacked(&old)).unwrap_or_default();
        Refusal::InventoryFull.unless(self.fits(actor, &[(stack.item, 1)], &old))?;
        self.take_from(actor, slot, &stack);
        self.wear(actor, place, Some(stack));
        Ok(())
    }

    /// Changes the game's own data on an equipped item, such as its wear.
    pub fn set_equipped_data(&mut self, actor: ActorId, place: Tag, data: ItemData) {
        if let Some((_, worn)) = self.find_worn(actor, |own, _| own == place) {
            self.rules.equipment.put(self, actor, place, Some(Worn { stack: worn.stack.with_data(data), ..worn }));
        }
    }

    pub(crate) fn unequip(&mut self, actor: ActorId, place: Tag) -> Result<(), Refusal> {
        let (_, worn) = self.find_worn(actor, |own, _| own == place).ok_or(Refusal::Empty)?;
        Refusal::InventoryFull.unless(self.fits(actor, &[], &self.unpacked(&worn)))?;
        self.wear(actor, place, None);
        Ok(())
    }

    /// Changes what is in a place. What was there goes to the inventory, or to the actor's feet.
    pub(crate) fn wear(&mut self, actor: ActorId, place: Tag, new: Option<Stack>) {
        let old = self.find_worn(actor, |own, _| own == place).map(|(_, old)| self.unpacked(&old)).unwrap_or_default();
        self.emit(Happening::Equipped { actor, place, item: new.as_ref().map(|stack| stack.item) });
        self.rules.equipment.put(self, actor, place, new.map(|stack| Worn { stack, loaded: 0 }));
        old.into_iter().for_each(|stack| self.give_or_drop(actor, stack));
    }

    pub(crate) fn reload(&mut self, actor: ActorId) -> Result<(), Refusal> {
        self.reloadable(actor, |_| true).ok_or(Refusal::NotNeeded)?;
        let (place, worn, ammo) =
            self.reloadable(actor, |ammo| self.count(actor, ammo) > 0).ok_or(Refusal::NoAmmunition)?;
        let room = self.content.item(worn.stack.item).magazine - worn.loaded;
        let rounds = self.count(actor, ammo).min(room.into()) as u32;
        self.take(actor, ammo, rounds);
        self.rules.equipment.put(self, actor, place, Some(Worn { loaded: worn.loaded + rounds, ..worn }));
        self.emit(Happening::Reloaded { actor, item: ammo, count: rounds });
        Ok(())
    }

    pub(crate) fn fire_round(&mut self, actor: ActorId, place: Tag, worn: Worn) {
        if let Some(ammo) = &self.content.item(worn.stack.item).ammo {
            self.rules.equipment.put(self, actor, place, Some(Worn { loaded: worn.loaded.saturating_sub(1), ..worn }));
            self.emit(Happening::ItemsSpent { actor, item: ammo.get(), count: 1 });
        }
    }
}
