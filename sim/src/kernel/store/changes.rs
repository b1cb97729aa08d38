//! Which actors and props have had a record written or put back, for a game that draws only what changed.

use alloc::vec::Vec;
use core::any::Any;

use crate::kernel::data::{ActorId, PropId, Tag, Thing};

const KEPT: usize = 4096;

#[derive(Clone, Default)]
pub(crate) struct Changes {
    /// Empty, or a ring of [`KEPT`] in which `total` points to the next place.
    recent: Vec<Thing>,
    /// How many there have ever been.
    pub(crate) total: u64,
}

impl Changes {
    /// The key's type is known where this is inlined, so the tests here cost nothing.
    #[inline]
    pub(super) fn note(&mut self, key: &dyn Any) {
        macro_rules! first_of {
            ($($type:ty => |$key:ident| $thing:expr,)*) => {
                None$(.or_else(|| key.downcast_ref::<$type>().map(|$key| Thing::from($thing))))*
            };
        }
        let thing = first_of! {
            PropId => |key| *key, ActorId => |key| *key, Thing => |key| *key,
            (PropId, u32) => |key| key.0, (ActorId, u16) => |key| key.0, (ActorId, Tag) => |key| key.0,
        };
        if let Some(thing) = thing {
            match self.recent.get_mut(self.total as usize % KEPT) {
                Some(place) => *place = thing,
                None => self.begin(thing),
            }
            self.total += 1;
        }
    }

    /// Takes all the room at once, so that no later tick allocates.
    #[cold]
    fn begin(&mut self, first: Thing) {
        self.recent.resize(KEPT, first);
    }

    /// Those after the first `seen`, unless some are no longer kept.
    pub(crate) fn after(&self, seen: u64) -> Option<impl Iterator<Item = Thing>> {
        let are_kept = self.total.checked_sub(seen)? <= KEPT as u64;
        are_kept.then(|| (seen..self.total).map(|number| self.recent[number as usize % KEPT]))
    }
}
