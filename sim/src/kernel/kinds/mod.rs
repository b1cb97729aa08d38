//! What all props share: the trait behind each kind, where each prop is, and the one way into its handlers.

mod dispatch;
mod edits;
mod erased;
mod handle;
mod kind;
mod locks;
mod moving;
mod places;
mod reference;
mod status;

pub(crate) use self::dispatch::{box_changed, call_handler, clear_box_of, notify_followers, run_handler, run_in_turn};
pub(crate) use self::edits::{forget_memos, tell_props_of_edit};
pub(crate) use self::erased::add_built_in_kind;
pub use self::handle::Prop;
pub use self::kind::{NoState, PropKind};
pub(crate) use self::locks::Lock;
pub(crate) use self::moving::run_moving_props;
pub(crate) use self::places::{CopyOf, Placement, SetAside, Spawned, locate, replace_spawned};
pub use self::reference::PropRef;
pub(crate) use self::reference::locate_present;
pub(crate) use self::status::Status;
use crate::kernel::store::Role;
use crate::kernel::tick::Registry;

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<Status>(Role::State);
    rules.add_table::<Placement>(Role::State);
    rules.add_table::<Spawned>(Role::State);
    rules.add_table::<SetAside>(Role::State);
    rules.add_table::<CopyOf>(Role::Index);
    rules.add_table::<Lock>(Role::State);
    rules.add_table::<edits::Memo>(Role::State);
    rules.add_table::<moving::Moving>(Role::State);
    rules.on.prop_removed.push(|ctx, prop| ctx.set_moving(prop, false));
    rules.on.saving.push(edits::write_memos);
}
