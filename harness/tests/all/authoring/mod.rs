//! Making levels: files, the checker, importers and the terminal client.

mod checker;
mod importing;
mod ldtk;
mod level_files;
mod mappings;
mod schema;
mod starting;
mod tiled;
