//! Collecting into ordered sets and maps, one item at a time.
//!
//! `collect` sorts first, and so compiles a copy of the standard library's sort for each key and, for a map, for each
//! type of iterator.

use std::collections::{BTreeMap, BTreeSet};

pub(crate) trait CollectOrdered: Iterator + Sized {
    fn collect_set(self) -> BTreeSet<Self::Item>
    where
        Self::Item: Ord,
    {
        let mut set = BTreeSet::new();
        set.extend(self);
        set
    }

    /// Of two values for one key, the later is kept.
    fn collect_map<K: Ord, V>(self) -> BTreeMap<K, V>
    where
        Self: Iterator<Item = (K, V)>,
    {
        let mut map = BTreeMap::new();
        map.extend(self);
        map
    }
}

impl<I: Iterator> CollectOrdered for I {}
