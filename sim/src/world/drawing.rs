//! What a game that draws needs beyond the view: what has changed, and where things were a tick ago.
//!
//! These read the journal, which a restored world lacks, so no rule can reach them.

use alloc::vec::Vec;

use super::World;
use super::past::{Jumps, Past};
use crate::kernel::data::{RoomId, Thing};
use crate::kernel::num::{Fx, Vec3};
use crate::kernel::store::ChangeCount;

/// How much of one world's changes a game has seen. Start from the default.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias("ChangeCursor"))]
pub struct Bookmark(Option<ChangeCount>);

/// What has changed since a [`Bookmark`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Changed {
    /// It is the first look at this world, or too much has happened to list.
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
        let Some(things) = bookmark.0.replace(changes.count()).and_then(|seen| changes.after(seen)) else {
            return Changed::Everything;
        };
        let mut things: Vec<Thing> = things.collect();
        things.sort_unstable();
        things.dedup();
        Changed::Only(things)
    }

    /// The two poses to interpolate an actor or a prop between. An actor in a traversal follows its path.
    ///
    /// It reads through all that the last tick moved, so for a whole frame use a [`Scene`](crate::Scene).
    pub fn motion(&self, thing: impl Into<Thing>) -> Option<Motion> {
        let thing = thing.into();
        let now = Past::new(self, 0, |_| true).place_of(thing)?;
        let before = Past::new(self, 1, |it| it == thing).place_of(thing);
        let from = before.filter(|it| it.room == now.room && !Jumps::of(self).has(self, thing)).unwrap_or(now);
        Some(Motion { room: now.room, from: from.position, to: now.position })
    }
}
