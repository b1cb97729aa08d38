//! What each fuzz target does with its bytes. Whatever decodes is then used: a level or a state is played.
//!
//! Targets of files with checksums take the bytes before sealing and compression, so the fuzzer reaches the decoders.

mod binary;
mod datagrams;
mod playing;
mod sessions;
mod text;

pub use binary::{replay, report, saved_game, snapshot, unsealed_replay, unsealed_report};
pub use datagrams::datagram;
pub use playing::step;
pub use sessions::session;
pub use text::{import, level, lua, mapping, script};
