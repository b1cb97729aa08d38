//! Activities: conversations, cinematics and game modes. A player is in at most one, and in any number of audiences.
//!
//! Events hold named triggers and wait in the signal queue. Handlers answer each, and the built-in one starts the
//! level's entries and obeys `stop`.

mod audience;
mod cinematic;
mod dialogue;
mod entry;
mod kind;
mod running;

pub(crate) use audience::Member;
pub use audience::{AudienceDef, AudienceStep, Audiences};
pub use cinematic::{Cinematic, CinematicDef, CinematicState, Cue};
pub use dialogue::{Dialogue, DialogueDef, DialogueLine, DialogueState, Node, Reply};
pub use entry::{ActivityEvent, ActivityHandler, Answer, Entries, EntryDef};
pub(crate) use kind::AnyActivity;
pub use kind::{Activity, Blocks, Catalogue, Flow};
pub use running::Running;
