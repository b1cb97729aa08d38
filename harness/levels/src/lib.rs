//! Tickwire's text files: levels and their checker in [`files`], and scripts in [`script`].
//!
//! The `import` feature adds levels from LDtk and Tiled.

#![warn(missing_debug_implementations)]

mod collect;
pub mod files;
#[cfg(feature = "import")]
pub mod import;
#[doc(hidden)]
pub mod internal;
mod lua;
pub mod script;
