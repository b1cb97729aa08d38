//! Real ggrs peers on a simulated network, each checked against a plain run of its confirmed inputs.

mod handshake;
mod levels;
mod membership;
mod processes;
mod rollback;
pub mod table;
mod weather;
