//! The address of a peer.

use std::fmt;
use std::net::{SocketAddrV4, SocketAddrV6};

use serde::{Deserialize, Serialize};

/// A peer's public key, which is new for each transport. It holds no URL, so no peer can send another to a server.
///
/// It is serialised as a third variant after the two of `SocketAddr`. So a transport whose address can be either, as
/// the command line's can, plays with peers that know only one kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "AnyAddress", try_from = "AnyAddress")]
#[doc(alias("EndpointId"))]
pub struct PeerId(pub [u8; 32]);

#[derive(Serialize, Deserialize)]
enum AnyAddress {
    V4(SocketAddrV4),
    V6(SocketAddrV6),
    Id([u8; 32]),
}

impl From<PeerId> for AnyAddress {
    fn from(id: PeerId) -> Self {
        Self::Id(id.0)
    }
}

impl TryFrom<AnyAddress> for PeerId {
    type Error = &'static str;

    fn try_from(address: AnyAddress) -> Result<Self, Self::Error> {
        match address {
            AnyAddress::Id(id) => Ok(Self(id)),
            AnyAddress::V4(_) | AnyAddress::V6(_) => Err("an IP address is not a peer's id"),
        }
    }
}

/// The first ten hex digits, which are enough to tell peers apart.
impl fmt::Display for PeerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&data_encoding::HEXLOWER.encode(&self.0[..5]))
    }
}

impl fmt::Debug for PeerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PeerId({self})")
    }
}
