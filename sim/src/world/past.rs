//! Where things were a few ticks ago, read from the journal at the cost of what has moved since.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::World;
use crate::features::bodies::BodyState;
use crate::features::traversal::{Traversal, traversal_pose};
use crate::kernel::data::{RoomId, Thing};
use crate::kernel::kinds::Placement;
use crate::kernel::messages::Happening;
use crate::kernel::num::{Angle, Vec3};
use crate::kernel::space::Actor;
use crate::kernel::store::{FastHash, Table};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Place {
    pub(super) room: RoomId,
    pub(super) position: Vec3,
    pub(super) facing: Angle,
}

/// What one table held, under the keys that have been written since.
struct Replaced<'w, T: Table>(HashMap<T::Key, Option<&'w T>, FastHash>);

impl<'w, T: Table<Key: Into<Thing>>> Replaced<'w, T> {
    fn new(world: &'w World, ticks: u32, is_wanted: &impl Fn(Thing) -> bool) -> Self {
        let mut records = HashMap::default();
        for (key, old) in world.store.replaced::<T>(ticks as usize).filter(|it| is_wanted(it.0.into())) {
            records.entry(key).or_insert(old);
        }
        Self(records)
    }

    fn get(&self, world: &'w World, key: T::Key) -> Option<&'w T> {
        self.0.get(&key).copied().unwrap_or_else(|| world.get(key))
    }
}

pub(super) struct Past<'w> {
    world: &'w World,
    ticks: u32,
    actors: Replaced<'w, Actor>,
    traversals: Replaced<'w, Traversal>,
    placements: Replaced<'w, Placement>,
}

impl<'w> Past<'w> {
    /// It goes back as far as the journal does, if that is less.
    pub(super) fn new(world: &'w World, ticks: u32, is_wanted: impl Fn(Thing) -> bool) -> Self {
        let actors = Replaced::new(world, ticks, &is_wanted);
        let traversals = Replaced::new(world, ticks, &is_wanted);
        Self { world, ticks, actors, traversals, placements: Replaced::new(world, ticks, &is_wanted) }
    }

    /// Of a thing that is still in the world. An actor in a traversal is on its path, and a body faces as it does now.
    pub(super) fn place_of(&self, thing: Thing) -> Option<Place> {
        let world = self.world;
        match thing {
            Thing::Actor(id) => {
                let Actor { room, position, facing, .. } = *self.actors.get(world, id)?;
                let on_path = |traversal| traversal_pose(world, traversal, position, self.ticks);
                Some(Place { room, position: self.traversals.get(world, id).map_or(position, on_path), facing })
            }
            Thing::Prop(id) => {
                let prop = world.prop(id)?;
                let moved = self.placements.0.get(&id).map(|old| old.map(|it| (it.room, it.position)));
                let (room, position) = match moved {
                    Some(old) => old.or(world.content.place_of(id))?,
                    None => (prop.room()?, prop.position()),
                };
                Some(Place { room, position, facing: world.get::<BodyState>(id).map_or(Angle(0), |it| it.turned) })
            }
        }
    }
}

/// Those who were teleported on the last tick, in order.
pub(super) struct Jumps(Vec<Thing>);

impl Jumps {
    pub(super) fn of(world: &World) -> Self {
        let jumps = world.events().iter().filter(|event| matches!(event.what, Happening::Teleported { .. }));
        let mut things: Vec<Thing> = jumps.filter_map(|event| event.what.subject()).collect();
        things.sort_unstable();
        Self(things)
    }

    /// A held body jumps with its holder.
    pub(super) fn has(&self, world: &World, thing: Thing) -> bool {
        let holder = || thing.prop().and_then(|body| world.get::<BodyState>(body)?.holder);
        !self.0.is_empty() && self.0.binary_search(&holder().map_or(thing, Thing::Actor)).is_ok()
    }
}
