//! Facts: named whole numbers that belong to the world. A fact that was never set is 0.

use serde::{Deserialize, Serialize};

use crate::kernel::data::Tag;
use crate::kernel::messages::Happening;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Fact {
    value: i32,
}

impl Table for Fact {
    const NAME: &str = "fact";
    const TRAVELS: bool = true;
    type Key = Tag;
}

impl View {
    /// A fact's value.
    pub fn fact(&self, name: &str) -> i32 {
        self.read::<Fact>(Tag::new(name)).value
    }
}

impl Ctx<'_> {
    /// Sets a fact.
    pub fn set_fact(&mut self, name: &str, value: i32) {
        if self.fact(name) != value {
            self.write(Tag::new(name), Fact { value });
            self.emit(Happening::FactChanged { fact: Tag::new(name), value });
        }
    }
}
