//! What all props share: the trait behind each kind, where each prop is, and the one way into its handlers.

mod dispatch;
mod erased;
mod handle;
mod kind;
mod places;
mod reference;
mod status;

pub(crate) use self::dispatch::{box_changed, call_handler, notify_followers, run_handler, run_in_turn};
pub(crate) use self::erased::add_built_in_kind;
pub use self::handle::Prop;
pub use self::kind::{NoState, PropKind};
pub(crate) use self::places::{CopyOf, Placement, Spawned, locate, replace_spawned};
pub use self::reference::PropRef;
pub(crate) use self::reference::locate_present;
pub(crate) use self::status::Status;
use crate::kernel::store::Role;
use crate::kernel::tick::Registry;

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<Status>(Role::State);
    rules.add_table::<Placement>(Role::State);
    rules.add_table::<Spawned>(Role::State);
    rules.add_table::<CopyOf>(Role::Index);
}
