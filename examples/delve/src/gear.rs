//! What things weigh and how swords wear: Delve's own inventory, movement and damage rule.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwire_sim::{
    ActorId, Ctx, Damage, DamageRule, Fx, Input, Inventory, ItemData, ItemId, Movement, Ref, Section, Slots, Stack,
    Thing, View,
};

/// The `[weights]` section.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Weights {
    /// The most that anyone can carry.
    pub limit: u32,
    pub of: BTreeMap<Ref<ItemId>, u32>,
}

impl Section for Weights {
    const NAME: &str = "weights";
}

fn weight(view: &View, item: ItemId, count: u32) -> u64 {
    let each = view.content().section::<Weights>().of.get(&item.into()).copied().unwrap_or(0);
    u64::from(each) * u64::from(count)
}

fn load(view: &View, actor: ActorId) -> u64 {
    let mut total = 0;
    Slots.slots(view, actor, &mut |_, stack| total += weight(view, stack.item, stack.count));
    total
}

/// An inventory that is full by weight. It keeps its stacks in the built-in slots, and never runs out of those.
pub struct Backpack;

impl Inventory for Backpack {
    fn slots(&self, view: &View, actor: ActorId, visit: &mut dyn FnMut(u16, &Stack)) {
        Slots.slots(view, actor, visit);
    }

    fn fits(&self, view: &View, actor: ActorId, removals: &[(ItemId, u32)], additions: &[Stack]) -> bool {
        let lighter: u64 = removals.iter().map(|&(item, count)| weight(view, item, count)).sum();
        let heavier: u64 = additions.iter().map(|stack| weight(view, stack.item, stack.count)).sum();
        load(view, actor) + heavier <= u64::from(view.content().section::<Weights>().limit) + lighter
    }

    fn take(&self, ctx: &mut Ctx<'_>, actor: ActorId, item: ItemId, count: u32) {
        Slots.take(ctx, actor, item, count);
    }

    fn take_from(&self, ctx: &mut Ctx<'_>, actor: ActorId, slot: u16, count: u32) {
        Slots.take_from(ctx, actor, slot, count);
    }

    fn add(&self, ctx: &mut Ctx<'_>, actor: ActorId, stack: Stack) {
        Slots.add(ctx, actor, stack);
    }
}

/// A full backpack halves a player's speed, and nobody crouches in one.
pub struct Laden;

impl Movement for Laden {
    fn step(&self, ctx: &mut Ctx<'_>, actor: ActorId, input: &Input) {
        let fullness = Fx::ratio(load(ctx, actor) as i64, ctx.content().section::<Weights>().limit.into()).min(Fx::ONE);
        ctx.face(actor, input);
        ctx.walk(actor, input.movement() * (ctx.content().player().speed * (Fx::ONE - fullness.half())));
    }
}

/// The data on a sword.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wear {
    /// How many blows it has struck.
    pub wear: u32,
}

/// Each blow with a weapon wears it, and it does a point less for each point of wear.
pub struct Blows;

impl DamageRule for Blows {
    fn resolve(&self, ctx: &mut Ctx<'_>, damage: &Damage) -> u32 {
        let attacker = damage.source.and_then(Thing::actor).filter(|_| damage.kind == Damage::ATTACK);
        let Some((actor, (place, worn))) = attacker.and_then(|actor| Some((actor, ctx.weapon(actor)?))) else {
            return damage.amount;
        };
        let Wear { wear } = worn.stack.data.read().unwrap_or_default();
        ctx.set_equipped_data(
            actor,
            place,
            ItemData::new(&Wear { wear: wear.saturating_add(1) }).expect("wear is a whole number"),
        );
        damage.amount.saturating_sub(wear).max(1)
    }
}
