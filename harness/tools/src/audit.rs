//! What must hold after every tick: items are conserved, and a game's own checks pass.
//!
//! Items are counted where they are, in inventories, equipment and props. The count may change only by what the tick's
//! events say was made or used up.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::{ActorId, Bookmark, Changed, Happening, ItemId, PlayerId, Thing, Tick, World};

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
            carried.chain(worn).collect()
        }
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
        }
    }

    /// The first item whose count has changed by more than the tick's events account for, and by how much.
    fn surplus(&mut self, world: &World) -> Option<(ItemId, i64)> {
        let mut surplus = BTreeMap::new();
        let mut allow = |item: ItemId, change: i64| *surplus.entry(item).or_default() -= change;
        for event in world.events().iter().filter(|event| event.tick > self.first_tick) {
            match event.what {
                Happening::Crafted { ref consumed, ref produced, .. } => {
                    for &(item, count) in consumed.iter() {
                        allow(item, -i64::from(count));
                    }
                    for &(item, count) in produced.iter() {
                        allow(item, count.into());
                    }
                }
                Happening::Joined { actor, .. } if self.outfitted.insert(actor) => {
                    for (item, &count) in world.content().player().items.iter() {
                        allow(item.get(), count.into());
                    }
                }
                Happening::ItemsMade { item, count, .. } | Happening::ItemsGranted { item, count, .. } => {
                    allow(item, count.into());
                }
                Happening::ItemsDiscarded { item, count, .. } | Happening::ItemsSpent { item, count, .. } => {
                    allow(item, -i64::from(count));
                }
                _ => {}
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
        for (at, check) in self.checks.iter().enumerate() {
            check(world).map_err(|message| Violation { check: Some(at), message })?;
        }
        Ok(())
    }
}
