//! Which actors and props have had a record written or put back, for a game that draws only what changed.

use alloc::collections::VecDeque;
use core::any::Any;

use crate::data::{ActorId, PropId, Tag, Thing};

const KEPT: usize = 4096;

#[derive(Clone, Default)]
pub(crate) struct Changes {
    recent: VecDeque<Thing>,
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
            if self.recent.len() == KEPT {
                self.recent.pop_front();
            }
            self.recent.push_back(thing);
            self.total += 1;
        }
    }

    /// Those after the first `seen`, unless some are no longer kept.
    pub(crate) fn after(&self, seen: u64) -> Option<impl Iterator<Item = Thing>> {
        let first = self.recent.len().checked_sub(self.total.checked_sub(seen)?.try_into().ok()?)?;
        Some(self.recent.range(first..).copied())
    }
}
