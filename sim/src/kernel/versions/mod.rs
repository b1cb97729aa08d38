//! The versions that everything stored or sent carries, so that a mismatch is refused by name and never mistaken for
//! a desync.

mod quirks;

use alloc::string::String;

use serde::{Deserialize, Serialize};

pub use self::quirks::Quirk;
pub(crate) use self::quirks::RulesVersion;

/// The newest version of the built-in rules, which every new world runs.
///
/// It rises when the same inputs would give another state. A replay, snapshot or report runs under the version that it
/// names.
pub const RULES_VERSION: u32 = 2;

/// Whose rules made something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Versions {
    /// The version of the built-in rules.
    pub rules: u32,
    /// The game's id.
    pub game: String,
    /// The version of the game's own rules.
    pub game_version: u32,
    /// A label for the build, for people to read. It is never compared.
    pub build: String,
}

/// Why this build cannot run something.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum VersionMismatch {
    /// It is from another game.
    #[error("it is from the game {theirs:?}, and this is {ours:?}")]
    #[non_exhaustive]
    Game { theirs: String, ours: String },
    /// It is from another version of the game.
    #[error("it is from version {theirs} of the game, and this is version {ours}")]
    #[non_exhaustive]
    GameVersion { theirs: u32, ours: u32 },
    /// It is from another version of the built-in rules.
    #[error("it needs rules version {theirs}, and this build has version {ours}")]
    #[non_exhaustive]
    Rules { theirs: u32, ours: u32 },
}

impl Versions {
    pub(crate) fn current(game: &str, game_version: u32) -> Self {
        let build = concat!("tickwire ", env!("CARGO_PKG_VERSION")).into();
        Self { rules: RULES_VERSION, game: game.into(), game_version, build }
    }

    /// Whether these rules can run what `theirs` stored. They can if the built-in rules that it names are older.
    pub fn accept(&self, theirs: &Self) -> Result<(), VersionMismatch> {
        self.compare(theirs, (1..=self.rules).contains(&theirs.rules))
    }

    /// Whether a peer with `theirs` can play with one that has these. Both need the same built-in rules.
    pub fn accept_peer(&self, theirs: &Self) -> Result<(), VersionMismatch> {
        self.compare(theirs, theirs.rules == self.rules)
    }

    fn compare(&self, theirs: &Self, rules_fit: bool) -> Result<(), VersionMismatch> {
        if theirs.game != self.game {
            Err(VersionMismatch::Game { theirs: theirs.game.clone(), ours: self.game.clone() })
        } else if !rules_fit {
            Err(VersionMismatch::Rules { theirs: theirs.rules, ours: self.rules })
        } else if theirs.game_version != self.game_version {
            Err(VersionMismatch::GameVersion { theirs: theirs.game_version, ours: self.game_version })
        } else {
            Ok(())
        }
    }
}
