//! Breakables block until damage breaks them. Breaking activates one, and drops its loot in a pile where it stood.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    Action, Activation, Check, Ctx, Fx, ItemId, Loot, LootRow, NoState, Prop, PropId, PropKind, Ref, Signal, Traits,
    Vec3, View,
};

/// The `breakable` kind.
#[derive(Clone, Copy, Debug)]
pub struct Breakable;

/// A breakable's keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BreakableDef {
    /// The damage that breaks it.
    pub health: u32,
    /// What it always drops.
    pub items: BTreeMap<Ref<ItemId>, u32>,
    /// What else it may drop.
    pub table: Vec<LootRow>,
    /// How many picks are made from `table`.
    pub rolls: u32,
}

impl Default for BreakableDef {
    fn default() -> Self {
        Self { health: 50, items: BTreeMap::new(), table: Vec::new(), rolls: 1 }
    }
}

impl BreakableDef {
    fn loot(&self) -> Loot<'_> {
        Loot::new(&self.items, &self.table, self.rolls)
    }
}

type This<'a> = Prop<'a, Breakable>;

impl PropKind for Breakable {
    const NAME: &str = "breakable";
    const TRAITS: Traits =
        Traits::ACTION.activated_by(Activation::Indirect).blocking().sized(Vec3::new(Fx::ONE, Fx::ONE, Fx::int(3)));
    type Def = BreakableDef;
    type State = NoState;

    fn check(def: &BreakableDef, _: PropId, check: &mut Check<'_>) {
        check.range("health", def.health, 1, u32::MAX);
        def.loot().check(check);
    }

    fn blocks(&self, _: &This<'_>) -> bool {
        true
    }

    fn health(&self, prop: &This<'_>) -> Option<u32> {
        Some(prop.def.health)
    }

    fn progress(&self, view: &View, prop: &This<'_>) -> Fx {
        view.health(prop.id).map_or(Fx::ONE, |health| Fx::ratio((health.full - health.left).into(), health.full.into()))
    }

    fn destroyed(&self, ctx: &mut Ctx<'_>, prop: &mut This<'_>) {
        prop.activate(ctx);
        prop.break_down(ctx);
        for stack in prop.def.loot().roll(ctx, prop.id) {
            ctx.heap(prop.id.into(), prop.room(), prop.position(), stack);
        }
    }

    /// Actuating it is a blow that is enough to break it.
    fn signal(&self, ctx: &mut Ctx<'_>, prop: &mut This<'_>, signal: &Signal) {
        if signal.action == Action::Actuate {
            ctx.signal(prop.id, Action::Damage, 0);
        }
    }
}
