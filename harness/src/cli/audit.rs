//! What must hold after every tick: items are conserved, and a game's own checks pass.
//!
//! Items are counted where they are, in inventories, equipment and props. The count may change only by what the tick's
//! events say was made or used up.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::{ActorId, Bookmark, Changed, Happening, ItemId, PlayerId, Thing, World};

use super::Game;

pub(super) type Check = fn(&World) -> Result<(), String>;

pub(super) struct Breach {
    /// Which of the game's checks failed. With none, items were not conserved.
    pub(super) check: Option<usize>,
    pub(super) message: String,
}

pub(super) struct Audit<'a> {
    checks: &'a [Check],
    bookmark: Bookmark,
    /// Players who have had their starting items. They keep their inventory while they are away.
    outfitted: BTreeSet<ActorId>,
    holdings: BTreeMap<Thing, Vec<(ItemId, i64)>>,
    first_tick: u64,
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
    pub(super) fn new(game: &'a Game, world: &World) -> Self {
        let records = world.records().unwrap_or_default();
        let outfitted = records.iter().filter(|record| record.table == "outfitted");
        let outfitted = outfitted.filter_map(|record| record.key.read::<PlayerId>().ok()).map(ActorId::from).collect();
        let (bookmark, holdings) = Default::default();
        let mut audit = Self { checks: &game.checks, bookmark, outfitted, holdings, first_tick: world.tick() };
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
            let (before, now) = (self.holdings.remove(&holder).unwrap_or_default(), held_by(world, holder));
            before.iter().for_each(|&(item, count)| *gains.entry(item).or_default() -= count);
            now.iter().for_each(|&(item, count)| *gains.entry(item).or_default() += count);
            self.holdings.extend((!now.is_empty()).then_some((holder, now)));
        }
    }

    /// The first item whose count has changed by more than the tick's events account for, and by how much.
    fn surplus(&mut self, world: &World) -> Option<(ItemId, i64)> {
        let mut surplus = BTreeMap::new();
        let mut allow =
            |item: ItemId, count: u32, sign: i64| *surplus.entry(item).or_default() -= sign * i64::from(count);
        for event in world.events().iter().filter(|event| event.tick > self.first_tick) {
            match event.what {
                Happening::Crafted { ref consumed, ref produced, .. } => {
                    consumed.iter().for_each(|&(item, count)| allow(item, count, -1));
                    produced.iter().for_each(|&(item, count)| allow(item, count, 1));
                }
                Happening::Joined { actor, .. } if self.outfitted.insert(actor) => {
                    world.content().player().items.iter().for_each(|(item, &count)| allow(item.get(), count, 1));
                }
                Happening::ItemsMade { item, count, .. } | Happening::ItemsGranted { item, count, .. } => {
                    allow(item, count, 1);
                }
                Happening::ItemsDiscarded { item, count, .. } | Happening::ItemsSpent { item, count, .. } => {
                    allow(item, count, -1);
                }
                _ => {}
            }
        }
        self.recount(world, &mut surplus);
        surplus.into_iter().find(|&(_, count)| count != 0)
    }

    /// Call it once for each tick, in order.
    pub(super) fn check(&mut self, world: &World) -> Result<(), Breach> {
        if let Some((item, count)) = self.surplus(world) {
            let (what, mend) = if count > 0 { ("came from nowhere", "grant") } else { ("vanished", "spend") };
            let (count, id) = (count.abs(), &world.content().item(item).id);
            let message = format!("{count} {id} {what}; a rule that means to do that calls `Ctx::{mend}`");
            return Err(Breach { check: None, message });
        }
        let mut checks = self.checks.iter().enumerate();
        checks.try_for_each(|(at, check)| check(world).map_err(|message| Breach { check: Some(at), message }))
    }
}
