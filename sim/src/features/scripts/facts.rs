//! Facts: named whole numbers that belong to the world, or to one actor or prop. A fact that was never set is 0.

use serde::{Deserialize, Serialize};

use crate::kernel::data::{ActorId, Tag, Thing};
use crate::kernel::messages::Happening;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Fact {
    value: i32,
}

impl Table for Fact {
    const NAME: &str = "fact";
    const TRAVELS: bool = true;
    type Key = Tag;
}

/// Of these, only players' go to the next level.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct OwnFact {
    value: i32,
}

impl Table for OwnFact {
    const NAME: &str = "tickwire:own fact";
    const TRAVELS: bool = true;
    type Key = (Thing, Tag);
}

#[inline]
pub(crate) fn fact_of(view: &View, owner: Option<Thing>, fact: Tag) -> i32 {
    owner.map_or_else(|| view.read::<Fact>(fact).value, |owner| view.read::<OwnFact>((owner, fact)).value)
}

/// What has gone for good keeps no facts.
pub(crate) fn set_fact_of(ctx: &mut Ctx<'_>, owner: Option<Thing>, fact: Tag, value: i32) {
    match owner {
        _ if fact_of(ctx, owner, fact) == value => {}
        None => {
            ctx.write(fact, Fact { value });
            ctx.emit(Happening::FactChanged { fact, value });
        }
        Some(Thing::Prop(prop)) if ctx.prop(prop).is_none() => {}
        Some(Thing::Actor(actor @ ActorId::Npc(_))) if ctx.actor(actor).is_none() => {}
        Some(thing) => {
            ctx.write((thing, fact), OwnFact { value });
            ctx.emit(Happening::OwnFactChanged { thing, fact, value });
        }
    }
}

pub(crate) fn facts_of(view: &View, owner: Thing) -> impl Iterator<Item = (Tag, i32)> {
    view.range::<OwnFact>((owner, Tag::FIRST)..=(owner, Tag::LAST)).map(|((_, fact), own)| (fact, own.value))
}

pub(super) fn forget_facts(ctx: &mut Ctx<'_>, owner: Thing) {
    ctx.remove_range::<OwnFact>((owner, Tag::FIRST)..=(owner, Tag::LAST));
}

impl View {
    /// A fact's value.
    pub fn fact(&self, name: &str) -> i32 {
        fact_of(self, None, Tag::new(name))
    }

    /// The value of an actor's or a prop's own fact.
    pub fn own_fact(&self, owner: impl Into<Thing>, name: &str) -> i32 {
        fact_of(self, Some(owner.into()), Tag::new(name))
    }
}

impl Ctx<'_> {
    /// Sets a fact.
    pub fn set_fact(&mut self, name: &str, value: i32) {
        set_fact_of(self, None, Tag::new(name), value);
    }

    /// Sets an actor's or a prop's own fact.
    pub fn set_own_fact(&mut self, owner: impl Into<Thing>, name: &str, value: i32) {
        set_fact_of(self, Some(owner.into()), Tag::new(name), value);
    }
}
