//! What all props share: the trait behind each kind, and the one way into its handlers.

mod dispatch;
mod erased;
mod handle;
mod kind;
mod lifecycle;
mod reference;
mod status;

pub(crate) use erased::{AnyKind, Call, words_of};
pub use handle::Prop;
pub use kind::{NoState, Phase, PropKind, PropState};
pub use reference::PropRef;
pub(crate) use status::Status;
