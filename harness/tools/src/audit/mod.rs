//! What must hold after every tick: items are conserved, and a game's own checks pass.
//!
//! Items are counted where they are, in inventories, equipment and props. The count may change only by what the tick's
//! events say was made or used up. What a container holds must outlive it, and a pile must lie where it was dropped.

mod arrival;

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::props::{Container, Pile};
use tickwire_sim::{
    ActorId, Bookmark, Changed, Event, Happening, ItemId, PlayerId, PropId, PropKind, RoomId, Thing, Tick, Vec3, World,
};

pub use self::arrival::check_arrival;

/// Something of a game's own that must hold after every tick. An error says what is wrong.
pub type Check = fn(&World) -> Result<(), String>;

/// What an audit found.
#[derive(Debug)]
pub struct Violation {
    /// Which of the game's checks failed. With none, items were not conserved.
    pub check: Option<usize>,
    /// What is wrong.
    pub message: String,
}

/// Audits one world, tick by tick.
#[derive(Debug)]
pub struct Audit<'a> {
    checks: &'a [Check],
    bookmark: Bookmark,
    /// Players who have had their starting items. They keep their inventory while they are away.
    outfitted: BTreeSet<ActorId>,
    holdings: BTreeMap<Thing, Vec<(ItemId, i64)>>,
    containers: BTreeSet<PropId>,
    piles: BTreeMap<PropId, (Option<RoomId>, Vec3)>,
    /// The first pile that the last count found somewhere else.
    strayed: Option<PropId>,
    first_tick: Tick,
}

fn held_by(world: &World, holder: Thing) -> Vec<(ItemId, i64)> {
    match holder {
        Thing::Prop(prop) => world.contents(prop).map(|(_, stack)| (stack.item, stack.count.into())).collect(),
        Thing::Actor(actor) => {
            let carried = world.inventory(actor).into_iter().map(|(_, stack)| (stack.item, stack.count.into()));
            let worn = world.equipment(actor).into_iter().flat_map(|(_, worn)| {
                let ammo = world.content().item(worn.stack.item).ammo.as_ref();
                ammo.map(|ammo| (ammo.get(), worn.loaded.into())).into_iter().chain([(worn.stack.item, 1)])
            });
            let owed = world.owed(actor).map(|stack| (stack.item, stack.count.into()));
            carried.chain(worn).chain(owed).collect()
        }
    }
}

/// Visits what an event says was made, or with a negative count used up.
fn visit_changes(what: &Happening, visit: &mut dyn FnMut(ItemId, i64)) {
    match *what {
        Happening::Crafted { ref consumed, ref produced, .. } => {
            for &(item, count) in consumed.iter() {
                visit(item, -i64::from(count));
            }
            for &(item, count) in produced.iter() {
                visit(item, count.into());
            }
        }
        Happening::ItemsMade { item, count, .. } | Happening::ItemsGranted { item, count, .. } => {
            visit(item, count.into())
        }
        Happening::ItemsDiscarded { item, count, .. } | Happening::ItemsSpent { item, count, .. } => {
            visit(item, -i64::from(count));
        }
        _ => {}
    }
}

impl<'a> Audit<'a> {
    /// Begins with the world as it is.
    pub fn new(checks: &'a [Check], world: &World) -> Self {
        let records = world.records().unwrap_or_default();
        let outfitted = records.iter().filter(|record| record.table == "outfitted");
        let outfitted = outfitted.filter_map(|record| record.key.read::<PlayerId>().ok()).map(ActorId::from).collect();
        let mut audit = Self {
            checks,
            bookmark: Bookmark::default(),
            outfitted,
            holdings: BTreeMap::new(),
            containers: BTreeSet::new(),
            piles: BTreeMap::new(),
            strayed: None,
            first_tick: world.tick(),
        };
        audit.recount(world, &mut BTreeMap::new());
        audit
    }

    /// Adds what each holder has gained since the last count.
    fn recount(&mut self, world: &World, gains: &mut BTreeMap<ItemId, i64>) {
        let mut holders: BTreeSet<Thing> = match world.changed_since(&mut self.bookmark) {
            Changed::Only(things) => things.into_iter().collect(),
            Changed::Everything => {
                world.props().map(|it| it.id().into()).chain(self.holdings.keys().copied()).collect()
            }
        };
        // A game's own inventory may be in a table that does not say whose it is.
        holders.extend(world.actors().map(|(actor, _)| actor).chain(self.outfitted.iter().copied()).map(Thing::from));
        for holder in holders {
            for (item, count) in self.holdings.remove(&holder).unwrap_or_default() {
                *gains.entry(item).or_default() -= count;
            }
            let now = held_by(world, holder);
            for &(item, count) in &now {
                *gains.entry(item).or_default() += count;
            }
            if !now.is_empty() {
                self.holdings.insert(holder, now);
            }
            if let Some(prop) = holder.prop() {
                self.follow_prop(world, prop);
            }
        }
    }

    fn follow_prop(&mut self, world: &World, id: PropId) {
        let Some(prop) = world.prop(id) else {
            self.piles.remove(&id);
            return;
        };
        if prop.kind() == Container::NAME {
            self.containers.insert(id);
        } else if prop.kind() == Pile::NAME {
            let old = self.piles.insert(id, (prop.room(), prop.position()));
            let is_added_to = |event: &Event| matches!(event.what, Happening::ItemsDropped { pile, .. } if pile == id);
            if old.is_some_and(|old| old.0 != prop.room() || Vec3 { z: old.1.z, ..prop.position() } != old.1)
                && world.events().iter().any(is_added_to)
            {
                self.strayed.get_or_insert(id);
            }
        }
    }

    /// What the tick did to items that it accounts for, and still should not have.
    fn misplaced(&mut self, world: &World) -> Option<String> {
        let name = |prop: PropId| world.content().prop_id(prop).unwrap_or("a spawned container");
        let lost = world.events().iter().find_map(|event| match event.what {
            Happening::ItemsDiscarded { holder: Thing::Prop(prop), item, count, .. }
                if self.containers.contains(&prop) && world.prop(prop).is_none() =>
            {
                Some(format!("{count} {} vanished with {}", world.content().item(item).id, name(prop)))
            }
            _ => None,
        });
        let strayed = self.strayed.take().and_then(|pile| world.prop(pile));
        lost.or(strayed.map(|pile| format!("what had been dropped earlier was moved to {:.3}", pile.position())))
    }

    /// The first item whose count has changed by more than the tick's events account for, and by how much.
    fn surplus(&mut self, world: &World) -> Option<(ItemId, i64)> {
        let mut surplus = BTreeMap::new();
        let mut allow = |item: ItemId, change: i64| *surplus.entry(item).or_default() -= change;
        for event in world.events().iter().filter(|event| event.tick > self.first_tick) {
            match event.what {
                Happening::Joined { actor, .. } if self.outfitted.insert(actor) => {
                    for (item, &count) in world.content().player().items.iter() {
                        allow(item.get(), count.into());
                    }
                }
                _ => visit_changes(&event.what, &mut allow),
            }
        }
        self.recount(world, &mut surplus);
        surplus.into_iter().find(|&(_, count)| count != 0)
    }

    /// Call it once for each tick, in order.
    pub fn check(&mut self, world: &World) -> Result<(), Violation> {
        if let Some((item, count)) = self.surplus(world) {
            let (what, method) = if count > 0 { ("came from nowhere", "grant") } else { ("vanished", "spend") };
            let id = &world.content().item(item).id;
            let message = format!("{} {id} {what}; a rule that means to do that calls `Ctx::{method}`", count.abs());
            return Err(Violation { check: None, message });
        }
        if let Some(message) = self.misplaced(world) {
            return Err(Violation { check: None, message });
        }
        for (at, check) in self.checks.iter().enumerate() {
            check(world).map_err(|message| Violation { check: Some(at), message })?;
        }
        Ok(())
    }
}
