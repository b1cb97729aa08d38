//! Making levels: files, the checker, importers and the terminal client.

pub mod level_files;
