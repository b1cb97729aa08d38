//! State by string id and field name: saved games, and the levels that a campaign has left.

mod format;
mod loading;
mod names;
mod origin;
mod placing;
mod renamed;
mod resume;
mod retiming;
mod saving;
mod wires;

pub use self::format::{SaveError, SavedGame};
pub(super) use self::loading::migrate;
pub use self::origin::Campaign;
pub(super) use self::origin::{Origin, Remembered, take_remembered};
pub(super) use self::placing::{LeftBehind, put_records};
pub use self::renamed::Renamed;
pub(super) use self::resume::{Resumption, resume, see_everyone_off};
pub(super) use self::saving::Spelling;
use crate::kernel::store::Role;
use crate::kernel::tick::Registry;

pub(super) fn register(rules: &mut Registry) {
    rules.add_table::<placing::Unplaced>(Role::State);
    rules.add_table::<Remembered>(Role::State);
    rules.add_table::<wires::WireTally>(Role::State);
    rules.add_section::<Campaign>();
    rules.add_section::<Renamed>();
    rules.part_mut::<loading::Migration>();
    rules.on.contents_discarded.push(placing::discard_waiting_contents);
    rules.on.saving.push(wires::tally_wires);
    rules.on.restored.push(wires::count_wires_again);
}
