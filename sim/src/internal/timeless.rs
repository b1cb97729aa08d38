//! State as it would be at any other tick, so that two worlds which differ only in when they are can be seen to be alike.

use alloc::vec::Vec;

use crate::kernel::data::{Names, Space};
use crate::kernel::store::{Record, Scope};
use crate::kernel::tick::View;

struct Timeless<'a>(&'a View);

impl Names for Timeless<'_> {
    fn name(&self, space: Space, index: u64) -> Option<&str> {
        Names::name(&*self.0.content, space, index)
    }

    fn index(&self, space: Space, id: &str) -> Option<u64> {
        self.0.content.index(space, id)
    }

    fn present(&self) -> Option<u64> {
        Some(self.0.now().0)
    }
}

/// The records of some tables, with each moment written as the ticks until it comes.
pub fn timeless_records(view: &View, is_wanted: fn(&str) -> bool) -> Vec<Record> {
    view.store.records(&Timeless(view), Scope::Named(is_wanted)).expect("what has been hashed can be described")
}
