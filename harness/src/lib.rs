//! What surrounds a Tickwire world: the ggrs driver, bots, level and script files, and the command line.
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`net`], [`bots`] and [`synctest`] |
//! | `files` | Level files and scripts |
//! | `import` | Levels from LDtk and Tiled |
//! | `cli` (default) | The `tickwire` command line, as a function that a game can call with its own rules |

#![warn(missing_debug_implementations)]

pub mod bots;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "files")]
pub mod files;
#[cfg(feature = "import")]
pub mod import;
pub mod net;
#[cfg(feature = "files")]
pub mod script;
pub mod synctest;
