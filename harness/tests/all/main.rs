//! Tests through the public API and the binary. They are one crate, so that they link once.

mod authoring;
mod cli;
mod drawing;
mod explaining;
mod extending;
mod limits;
mod manual;
mod net;
#[cfg(unix)]
mod play;
mod properties;
mod published_data;
mod rules;
mod saves;
mod scenario;
mod scripts;
