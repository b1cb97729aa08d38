//! Items that are an actor's and have no place yet: what did not fit a player who was away, and in a saved game the
//! rounds that were in a weapon. Kept as a stack, those stay the item that they are whatever is edited.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::equipment::{load_rounds, unload_rounds};
use super::starting::HadStartingItems;
use super::{Stack, Worn};
use crate::kernel::data::{ActorId, ItemId, Tag, Value};
use crate::kernel::store::{Record, Table};
use crate::kernel::tick::{Ctx, View};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Owed {
    stack: Stack,
    /// The place of the weapon that it was loaded in.
    rounds_in: Option<Tag>,
}

impl Table for Owed {
    const NAME: &str = "tickwire:owed";
    const TRAVELS: bool = true;
    type Key = (ActorId, u32);
}

impl View {
    /// What a player who is away will be handed on their return, because it did not fit their inventory.
    pub fn owed(&self, actor: impl Into<ActorId>) -> impl Iterator<Item = &Stack> {
        let actor = actor.into();
        self.range::<Owed>((actor, 0)..=(actor, u32::MAX)).map(|(_, owed)| &owed.stack)
    }
}

pub(super) fn owe(ctx: &mut Ctx<'_>, actor: ActorId, stack: Stack, rounds_in: Option<Tag>) {
    let last = ctx.store.last_key::<Owed>((actor, 0)..=(actor, u32::MAX));
    ctx.set((actor, last.map_or(0, |(_, last)| last.saturating_add(1))), Owed { stack, rounds_in });
}

pub(super) fn take_owed(ctx: &mut Ctx<'_>, actor: ActorId, is_wanted: &dyn Fn(ItemId) -> bool) -> Vec<Stack> {
    let owed = ctx.range::<Owed>((actor, 0)..=(actor, u32::MAX));
    let keys: Vec<_> = owed.filter(|(_, owed)| is_wanted(owed.stack.item)).map(|(key, _)| key).collect();
    keys.into_iter().filter_map(|key| Some(ctx.remove::<Owed>(key)?.stack)).collect()
}

pub(super) fn hand_over_owed(ctx: &mut Ctx<'_>, actor: ActorId) {
    for stack in take_owed(ctx, actor, &|_| true) {
        ctx.give_or_drop(actor, stack);
    }
}

pub(super) fn set_rounds_aside(ctx: &mut Ctx<'_>) {
    let mut actors: Vec<ActorId> = ctx.actors().map(|(actor, _)| actor).collect();
    actors.extend(ctx.iter::<HadStartingItems>().map(|(player, _)| ActorId::from(player)));
    for actor in actors {
        for (place, worn) in ctx.equipment(actor) {
            if let Some(rounds) = unload_rounds(ctx, actor, place, worn) {
                owe(ctx, actor, rounds, Some(place));
            }
        }
    }
}

/// Rounds that their weapon no longer takes go to the inventory.
pub(super) fn put_rounds_back(ctx: &mut Ctx<'_>) {
    let all: Vec<_> = ctx.iter::<Owed>().map(|(key, owed)| (key, owed.clone())).collect();
    for (key @ (actor, _), Owed { stack, rounds_in }) in all {
        if rounds_in.is_none() && ctx.actor(actor).is_none() {
            continue;
        }
        ctx.remove::<Owed>(key);
        let left = stack.count - rounds_in.map_or(0, |place| load_rounds(ctx, actor, place, &stack));
        if left > 0 {
            ctx.give_or_drop(actor, stack.times(left));
        }
    }
}

/// An equipped item that has waited, and finds another in its place, is owed instead.
pub(super) fn owe_displaced_equipment(view: &View, record: &Record) -> Option<Record> {
    let is_bare = record.table == view.store.name_of::<Worn>() && record.value.get("loaded") == Some(&Value::Int(0));
    let actor = record.key.items().first().filter(|_| is_bare)?;
    Some(Record {
        table: Owed::NAME.into(),
        key: Value::List([actor.clone(), Value::Int(0)].into()),
        value: Value::Table([("stack".into(), record.value.get("stack")?.clone())].into()),
    })
}
