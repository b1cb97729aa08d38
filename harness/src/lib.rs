//! What surrounds a Tickwire world: the ggrs driver, bots, level and script files, and the command line.
//!
//! All but the command line come from `tickwire-net`, `tickwire-levels` and `tickwire-tools`, which can be used alone.
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`net`], [`bots`] and [`synctest`] |
//! | `files` | Level files and scripts |
//! | `import` | Levels from LDtk and Tiled |
//! | `tools` | `why`, `diff`, `soak` and `solve`, as calls that return data |
//! | `cli` (default) | The `tickwire` command line, as a function that a game can call with its own rules |
//! | `internet` | Its `relay`, `host --relay` and `join CODE`, on `tickwire-iroh` |

#![warn(missing_debug_implementations)]

#[cfg(feature = "cli")]
pub mod cli;

#[cfg(feature = "import")]
#[doc(inline)]
pub use tickwire_levels::import;
#[cfg(feature = "files")]
#[doc(inline)]
pub use tickwire_levels::{files, script};
#[doc(inline)]
pub use tickwire_net as net;
#[doc(inline)]
pub use tickwire_tools::{bots, synctest};
#[cfg(feature = "tools")]
#[doc(inline)]
pub use tickwire_tools::{diff, soak, solve, why};
