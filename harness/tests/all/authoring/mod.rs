//! Making levels: files, the checker, importers and the terminal client.

mod checker;
mod guesses;
pub mod importing;
mod ldtk;
mod level_files;
mod mappings;
mod references;
mod reimporting;
mod schema;
mod slants;
mod starting;
mod taplo;
mod tiled;
mod tiled_drawing;
mod tiled_properties;
mod warnings;
