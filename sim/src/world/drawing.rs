//! What a game that draws needs beyond the view: what has changed, and where things were a tick ago.
//!
//! These read the journal, which a restored world lacks, so no rule can reach them.

use alloc::vec::Vec;

use super::World;
use crate::features::bodies::BodyState;
use crate::features::traversal::{Traversal, traversal_pose};
use crate::kernel::data::{RoomId, Thing};
use crate::kernel::kinds::Placement;
use crate::kernel::messages::Happening;
use crate::kernel::num::{Fx, Vec3};
use crate::kernel::space::Actor;

/// How much of one world's changes a game has seen. Start from the default, and again for a new world.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias("ChangeCursor"))]
pub struct Bookmark(Option<u64>);

/// What has changed since a [`Bookmark`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Changed {
    /// It is the first look, or too much has happened to list.
    Everything,
    /// These, in order of id. Some may have left the world, and some may be back as they were.
    Only(Vec<Thing>),
}

/// Where something was on the last tick, and where it is on this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Motion {
    /// Its room.
    pub room: RoomId,
    /// Where it was. After a teleport or a spawn this is where it is, so that it snaps.
    pub from: Vec3,
    /// Where it is.
    pub to: Vec3,
}

impl Motion {
    /// Where to draw it, a share of the way from the last tick to this one.
    pub fn at(&self, share: Fx) -> Vec3 {
        self.from + (self.to - self.from) * share
    }
}

impl World {
    /// The actors and props whose records were written, or put back by a rewind, since the bookmark, which it moves on.
    ///
    /// A game's table counts if its key is an `ActorId`, a `PropId` or a `Thing`. A prop's progress moves without a
    /// write, so keep drawing one whose phase is in between.
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// # let mut level = Level::new("porch");
    /// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
    /// # let content = Rules::standard().compile(&level)?;
    /// # let lever = content.find_prop("lever").unwrap();
    /// # let pull = Input::default().with(Command::verb(verbs::USE, lever));
    /// # let mut world = World::with_seats(content.clone(), 7, 1);
    /// let mut seen = Bookmark::default();
    /// assert_eq!(world.changed_since(&mut seen), Changed::Everything);
    /// world.step(&[pull], &[]);
    /// assert!(matches!(world.changed_since(&mut seen), Changed::Only(things) if things.contains(&lever.into())));
    /// assert_eq!(world.changed_since(&mut seen), Changed::Only(Vec::new()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn changed_since(&self, bookmark: &mut Bookmark) -> Changed {
        let changes = &self.store.changes;
        let Some(things) = bookmark.0.replace(changes.total).and_then(|seen| changes.after(seen)) else {
            return Changed::Everything;
        };
        let mut things: Vec<Thing> = things.collect();
        things.sort_unstable();
        things.dedup();
        Changed::Only(things)
    }

    /// The two poses to interpolate an actor or a prop between. An actor in a traversal follows its path.
    pub fn motion(&self, thing: impl Into<Thing>) -> Option<Motion> {
        let thing = thing.into();
        let (room, from, to) = match thing {
            Thing::Actor(actor) => {
                let now = self.actor(actor)?;
                let before = self.store.previous::<Actor>(actor).unwrap_or(now);
                let pose = |traversal: Option<&Traversal>, feet: Vec3, ago: u32| {
                    traversal.map_or(feet, |own| traversal_pose(self, own, feet, ago))
                };
                (
                    now.room,
                    pose(self.store.previous(actor), before.position, 1),
                    pose(self.traversal(actor), now.position, 0),
                )
            }
            Thing::Prop(id) => {
                let prop = self.prop(id)?;
                let before = self
                    .store
                    .previous::<Placement>(id)
                    .map(|old| (old.room, old.position))
                    .or(self.content.place_of(id));
                (
                    prop.room()?,
                    before.filter(|old| Some(old.0) == prop.room()).map_or(prop.position(), |old| old.1),
                    prop.position(),
                )
            }
        };
        let holder = thing.prop().and_then(|body| self.get::<BodyState>(body)?.holder);
        let jumper = holder.map_or(thing, Thing::Actor);
        let jumped = self
            .events()
            .iter()
            .any(|event| matches!(event.what, Happening::Teleported { .. }) && event.what.subject() == Some(jumper));
        Some(Motion { room, from: if jumped { to } else { from }, to })
    }
}
