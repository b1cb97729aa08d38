//! What Tickwire's tools and command line need from this crate.
//!
//! It is outside the public API and can change in any release, which is why those crates pin this one's exact version.

pub use crate::files::diagnostic::{error_about, warning_about};
pub use crate::files::generated::compile_generated;
pub use crate::files::include::files_named;
pub use crate::files::kind::{FileKind, GUESS_MARK};
pub use crate::files::lint::actions::action_of;
pub use crate::files::lint::with_lints;
pub use crate::files::printable::{is_terminal_control, printable};
pub use crate::files::schema::{IdReference, Kind, LevelSchema};
pub use crate::files::toml_text::{inline as toml_value, key as toml_key};
#[cfg(feature = "import")]
pub use crate::import::stamp::{Authorship, authorship};
pub use crate::script::cast::{Cast, read_command};
pub use crate::script::expect::{Expectation, PlayerExpectation, refusals};
pub use crate::script::invariant::{Clause, parse_goal};
pub use crate::script::write::{
    ScriptWriter, built_in, command_words, move_words, prop_word, read_move, rounded, word,
};

/// The level that `new` writes.
pub const STARTER_LEVEL: &str = include_str!("../starter.toml");
/// The script that tests [`STARTER_LEVEL`].
pub const STARTER_SCRIPT: &str = include_str!("../starter.script");
