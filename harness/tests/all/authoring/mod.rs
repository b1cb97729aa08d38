//! Making levels: files, the checker, importers and the terminal client.

mod checker;
pub mod importing;
mod ldtk;
mod level_files;
mod mappings;
mod schema;
mod starting;
mod tiled;
mod warnings;
