//! Which actors and props have had a record written or put back, for a game that draws only what changed.

use alloc::vec::Vec;
use core::any::Any;
use core::ops::RangeInclusive;
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::kernel::data::{ActorId, PropId, Tag, Thing};

/// The least and the most that are kept. Between those it keeps several times what a tick or a rewind has changed.
const KEPT: RangeInclusive<usize> = 4096..=1 << 20;
const TIMES_OVER: usize = 4;

/// How far one list of changes has got.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChangeCount {
    list: usize,
    total: u64,
}

pub(crate) struct Changes {
    /// What tells it from every other in this process.
    id: usize,
    /// Empty, or a ring in which `total` points to the next place. Its length is a power of two.
    recent: Vec<Thing>,
    /// How many there have ever been.
    pub(super) total: u64,
    /// Those before this one were lost before the ring last grew.
    first_kept: u64,
}

impl Default for Changes {
    fn default() -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        Self { id: MADE.fetch_add(1, Ordering::Relaxed), recent: Vec::new(), total: 0, first_kept: 0 }
    }
}

/// A copy goes its own way, so no count of the original means anything to it.
impl Clone for Changes {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The key's type is known where this is inlined, so the tests here cost nothing.
#[inline(always)]
fn thing_of(key: &dyn Any) -> Option<Thing> {
    macro_rules! first_of {
        ($($type:ty => |$key:ident| $thing:expr,)*) => {
            None$(.or_else(|| key.downcast_ref::<$type>().map(|$key| Thing::from($thing))))*
        };
    }
    first_of! {
        PropId => |key| *key, ActorId => |key| *key, Thing => |key| *key,
        (PropId, u32) => |key| key.0, (ActorId, u16) => |key| key.0, (ActorId, Tag) => |key| key.0,
    }
}

impl Changes {
    #[inline]
    pub(super) fn note_all<'k, K: Any>(&mut self, keys: impl Iterator<Item = &'k K>) {
        let mut total = self.total;
        for thing in keys.filter_map(|key| thing_of(key)) {
            let at = self.place_of(total);
            match self.recent.get_mut(at) {
                Some(place) => *place = thing,
                None => self.begin(thing),
            }
            total += 1;
        }
        self.total = total;
    }

    #[inline]
    fn place_of(&self, number: u64) -> usize {
        number as usize & self.recent.len().wrapping_sub(1)
    }

    /// Takes room for many at once, so that a later tick allocates only if it is the busiest so far.
    #[cold]
    fn begin(&mut self, first: Thing) {
        self.recent.resize(*KEPT.start(), first);
    }

    /// Makes sure of room for a burst of changes, and for those that are likely to follow it before a game looks.
    #[inline]
    pub(super) fn expect(&mut self, burst: usize) {
        if burst > self.recent.len() / TIMES_OVER {
            self.grow(burst.saturating_mul(TIMES_OVER).min(*KEPT.end()).next_power_of_two());
        }
    }

    /// Copies of the ring, end to end, have each change at its new place.
    #[cold]
    fn grow(&mut self, length: usize) {
        self.first_kept = self.first_kept.max(self.total.saturating_sub(self.recent.len() as u64));
        while (1..length).contains(&self.recent.len()) {
            self.recent.extend_from_within(..);
        }
    }

    pub(crate) const fn count(&self) -> ChangeCount {
        ChangeCount { list: self.id, total: self.total }
    }

    /// Those after a count, unless it is of another list or some are no longer kept.
    pub(crate) fn after(&self, seen: ChangeCount) -> Option<impl Iterator<Item = Thing>> {
        let are_kept = seen.total >= self.first_kept && self.total.checked_sub(seen.total)? <= self.recent.len() as u64;
        (seen.list == self.id && are_kept)
            .then(|| (seen.total..self.total).map(|number| self.recent[self.place_of(number)]))
    }
}
