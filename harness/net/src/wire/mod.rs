//! The links between peers: authentic, in order where that is asked for, and around any path that has failed.
//!
//! Each link carries one packet a tick, which may be lost. Messages that must arrive ride inside packets, on a reliable
//! channel.

mod codec;
mod connections;
mod envelope;
mod link;
mod messages;
mod path;
mod pieces;
mod receiving;
mod reliable;
mod routing;

pub(crate) use self::codec::{decode, encode};
pub(crate) use self::connections::Connections;
pub use self::connections::Transmit;
pub use self::envelope::MAX_DATAGRAM_BYTES;
pub(crate) use self::link::ReceivedJoin;
pub(crate) use self::messages::*;
pub(crate) use self::receiving::{Incoming, Probe};
