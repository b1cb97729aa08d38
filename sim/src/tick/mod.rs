//! What every rule is written in terms of: a read-only [`View`], a tick's [`Ctx`], inputs, events and refusals.
//!
//! Each layer above adds its own methods to `View` and `Ctx`, in its own file.

mod command;
mod ctx;
mod deeds;
mod event;
mod game;
mod happening;
mod input;
mod refusal;
mod rolls;
mod system;
mod view;

pub use command::{Command, Control};
pub use ctx::Ctx;
pub(crate) use ctx::{Chain, Scratch};
pub use deeds::{Deed, Link};
pub use event::{Cause, Event, EventId};
pub(crate) use game::AnyCommand;
pub use game::GameCommand;
pub use happening::{Happening, ItemList, Limit};
pub use input::{Button, Input};
pub use refusal::{Outcome, Refusal};
pub(crate) use rolls::Attempts;
pub use system::System;
pub(crate) use view::Clock;
pub use view::View;
