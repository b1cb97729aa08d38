//! The state that props of every kind share. A prop that nothing has happened to has no record.

use serde::{Deserialize, Serialize};

use crate::kernel::content::CompiledProp;
use crate::kernel::data::PropId;
use crate::kernel::messages::PropState;
use crate::kernel::store::Table;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Status {
    pub(crate) charges_spent: u32,
    /// Set when it differs from what the level says.
    pub(crate) enabled: Option<bool>,
    /// Broken or depleted, over whatever its kind's state says.
    pub(crate) ended: Option<PropState>,
    pub(crate) removed: bool,
}

impl Table for Status {
    const NAME: &str = "prop";
    type Key = PropId;
}

impl Status {
    pub(crate) fn is_enabled(&self, placed: &CompiledProp) -> bool {
        self.enabled.unwrap_or(placed.enabled)
    }

    pub(crate) fn charges_left(&self, placed: &CompiledProp) -> Option<u32> {
        placed.charges.map(|charges| charges.get().saturating_sub(self.charges_spent))
    }
}
