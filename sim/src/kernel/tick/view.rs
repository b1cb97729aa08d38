//! A world, read-only. Nothing reached from here can draw a roll or change state.

use alloc::sync::Arc;
use core::fmt;
use core::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::Rules;
use crate::kernel::content::Content;
use crate::kernel::num::{Moment, Tick};
use crate::kernel::store::{Store, Table};
use crate::kernel::versions::{Quirk, RulesVersion, Versions};

/// How much play time came before tick 0. Only a world begun from a saved game has this record.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Clock {
    pub(crate) earlier_ticks: u64,
}

impl Table for Clock {
    const NAME: &str = "clock";
    const SAVED: bool = false;
    type Key = ();
}

/// Every query about a world. Both [`World`](crate::World) and [`Ctx`](crate::Ctx) dereference to it.
#[derive(Clone)]
pub struct View {
    pub(crate) content: Arc<Content>,
    pub(crate) rules: Rules,
    pub(crate) store: Store,
    pub(crate) tick: Tick,
    pub(crate) seed: u64,
    /// A copy of [`Clock`], which never changes in a running world.
    pub(crate) earlier_ticks: u64,
    /// Only [`has_quirk`](Self::has_quirk) decides anything by it.
    pub(crate) rules_version: RulesVersion,
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("tick", &self.tick).finish_non_exhaustive()
    }
}

impl View {
    /// The level.
    #[inline]
    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }

    /// The rules that the level was compiled with.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The versions that this world runs under: those of its [`rules`](Self::rules), unless it was restored from a
    /// snapshot of older built-in rules.
    pub fn versions(&self) -> Versions {
        Versions { rules: self.rules_version.number, ..self.rules.versions().clone() }
    }

    /// Whether this world runs older rules that had a quirk. Only one restored from an old replay or snapshot can.
    #[inline]
    pub fn has_quirk(&self, quirk: Quirk) -> bool {
        self.rules_version.has(quirk)
    }

    /// The last tick that was run, or inside a step the tick that it produces.
    #[inline]
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The same instant as [`tick`](Self::tick), in the form that state should hold.
    #[inline]
    pub fn now(&self) -> Moment {
        Moment(self.tick.saturating_add(self.earlier_ticks))
    }

    /// The seed of all dice.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The record under a key.
    ///
    /// # Panics
    /// Any accessor may, if the table was not added to the rules. Storing a record always does.
    #[inline(always)]
    pub fn get<T: Table>(&self, key: T::Key) -> Option<&T> {
        self.store.get(key)
    }

    /// The record under a key, or the default if there is none. The counterpart of [`Ctx::write`](crate::Ctx::write).
    #[inline]
    pub fn read<T: Table + Default>(&self, key: T::Key) -> T {
        self.get(key).cloned().unwrap_or_default()
    }

    /// All of a table's records, in key order.
    #[inline]
    pub fn iter<T: Table>(&self) -> impl Iterator<Item = (T::Key, &T)> {
        self.store.iter()
    }

    /// The records whose keys are in a range, in key order.
    #[inline]
    pub fn range<T: Table>(&self, keys: RangeInclusive<T::Key>) -> impl Iterator<Item = (T::Key, &T)> {
        self.store.range(keys)
    }
}
