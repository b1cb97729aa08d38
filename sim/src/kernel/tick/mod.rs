//! What every rule is written in terms of: a read-only [`View`], a tick's [`Ctx`], and the [`Rules`] that both carry.
//!
//! The modules above add their public methods to `View`, `Ctx` and [`RulesBuilder`], each in its own files. Calls go
//! the other way only through what those modules have registered.

mod any_kind;
mod builder;
mod ctx;
mod deeds;
mod listeners;
mod registry;
mod rolls;
mod rules;
mod shapes;
mod spares;
mod system;
mod view;

pub(crate) use self::any_kind::{AnyKind, Call, Called, Deferred, Job, Located};
pub use self::builder::{RulesBuilder, RulesError};
pub use self::ctx::Ctx;
pub(crate) use self::ctx::{Chain, EntryKey, Leg, Queued, Scratch};
pub use self::deeds::{Deed, Link};
pub(crate) use self::listeners::{Attempt, Doing, Handled, Listeners, Origin, notify, notify_all};
pub(crate) use self::registry::{OnDue, Registry};
pub(crate) use self::rolls::{Attempts, dice_stream, foresee_dice, forget_rolls, named_dice, recipe_dice};
pub use self::rules::Rules;
pub use self::system::System;
pub(crate) use self::system::each_system;
pub(crate) use self::view::Clock;
pub use self::view::View;
use crate::kernel::store::Role;

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<Clock>(Role::State);
    rules.add_table::<Attempts>(Role::State);
}
