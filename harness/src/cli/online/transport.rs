//! A peer's way to the others: UDP, the internet or none. They are one type, so that the driver is compiled once.

use std::fmt;
use std::net::{SocketAddr, SocketAddrV4, SocketAddrV6};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
#[cfg(feature = "internet")]
use tickwire_iroh::{Internet, PeerId};

use super::internet::{self, RelayWatch};
use super::options::{DEFAULT_ADDRESS, PeerOptions, local_address_for, random, resolve};
use crate::cli::{Failure, Game, shell};
use crate::net::{MatchKey, Transport, Udp};

/// The most characters between two dots of a host's name.
const MAX_LABEL: usize = 63;

/// Each variant is serialised as `SocketAddr` or `PeerId` is, so that a game's own peers can be in the same match.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(in crate::cli) enum Address {
    V4(SocketAddrV4),
    V6(SocketAddrV6),
    Id([u8; 32]),
}

impl Address {
    fn socket(self) -> Option<SocketAddr> {
        match self {
            Self::V4(address) => Some(address.into()),
            Self::V6(address) => Some(address.into()),
            Self::Id(_) => None,
        }
    }
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        match address {
            SocketAddr::V4(address) => Self::V4(address),
            SocketAddr::V6(address) => Self::V6(address),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::V4(address) => address.fmt(f),
            Self::V6(address) => address.fmt(f),
            Self::Id(id) => id[..5].iter().try_for_each(|byte| write!(f, "{byte:02x}")),
        }
    }
}

pub(in crate::cli) enum PeerTransport {
    Udp(Udp),
    #[cfg(feature = "internet")]
    Internet(Internet),
    /// With the clock running from then.
    Alone(Instant),
}

impl Transport for PeerTransport {
    type Address = Address;

    fn send(&mut self, to: &Address, datagram: &[u8]) {
        match (self, to, to.socket()) {
            (Self::Udp(socket), _, Some(to)) => socket.send(&to, datagram),
            #[cfg(feature = "internet")]
            (Self::Internet(internet), &Address::Id(id), _) => internet.send(&PeerId(id), datagram),
            _ => {}
        }
    }

    fn receive(&mut self) -> Option<(Address, Vec<u8>)> {
        match self {
            Self::Udp(socket) => socket.receive().map(|(from, datagram)| (from.into(), datagram)),
            #[cfg(feature = "internet")]
            Self::Internet(internet) => internet.receive().map(|(from, datagram)| (Address::Id(from.0), datagram)),
            Self::Alone(_) => None,
        }
    }

    fn now(&self) -> Duration {
        match self {
            Self::Udp(socket) => socket.now(),
            #[cfg(feature = "internet")]
            Self::Internet(internet) => internet.now(),
            Self::Alone(since) => since.elapsed(),
        }
    }

    fn send_error(&self, to: &Address) -> Option<String> {
        match (self, to, to.socket()) {
            (Self::Udp(socket), _, Some(to)) => socket.send_error(&to),
            #[cfg(feature = "internet")]
            (Self::Internet(internet), &Address::Id(id), _) => internet.send_error(&PeerId(id)),
            _ => Some(format!("{to} is on another kind of network")),
        }
    }

    fn is_exposed(&self) -> bool {
        match self {
            Self::Udp(socket) => socket.is_exposed(),
            #[cfg(feature = "internet")]
            Self::Internet(internet) => internet.is_exposed(),
            Self::Alone(_) => false,
        }
    }
}

/// A transport that is ready for a driver.
pub(super) struct Opened {
    pub(super) transport: PeerTransport,
    /// This peer's own.
    pub(super) address: Address,
    pub(super) key: MatchKey,
    pub(super) relay: Option<RelayWatch>,
}

/// Also gives the line that tells others how to join.
pub(super) fn open_to_host(
    game: &Game,
    relay: Option<&str>,
    options: &PeerOptions,
) -> Result<(Opened, String), Failure> {
    if let Some(relay) = relay {
        if options.open {
            return Err(Failure::new("--open does not go with --relay: whoever has the join code can join"));
        }
        return internet::open_to_host(relay, options);
    }
    let (socket, address) = bind(options, DEFAULT_ADDRESS)?;
    let generated_key = (options.key.is_none() && !options.open && !address.ip().is_loopback())
        .then(|| format!("{:016x}{:016x}", random(), random()));
    let key = options.key.as_deref().or(generated_key.as_deref());
    let place = if address.ip().is_unspecified() {
        format!("THIS-MACHINE:{}", address.port())
    } else {
        shell::word(address.to_string())
    };
    let key_option = key.map(|_| format!(" --key {}", generated_key.as_deref().unwrap_or("KEY"))).unwrap_or_default();
    let greeting = format!("Listening on {address}. Others join with: {} join {place}{key_option}", game.invocation());
    Ok((over_udp(socket, address, key), greeting))
}

/// Also gives the peer to ask. `target` is its address, or a join code.
pub(super) fn open_to_join(target: &str, options: &PeerOptions) -> Result<(Opened, Address), Failure> {
    if is_code(target) {
        return internet::open_to_join(target, options);
    }
    let host = resolve(target)?;
    let (socket, address) = bind(options, local_address_for(host))?;
    Ok((over_udp(socket, address, options.key.as_deref()), host.into()))
}

/// Whether this is meant as a code, even a damaged one, which must not be sent to a name server.
fn is_code(target: &str) -> bool {
    let target = target.to_ascii_lowercase();
    let has_prefix = target.contains("twjoin_") || target.contains("twrelay_");
    has_prefix || target.split(['.', ':']).any(|label| label.len() > MAX_LABEL)
}

fn bind(options: &PeerOptions, usual: SocketAddr) -> Result<(Udp, SocketAddr), Failure> {
    let address = options.listen.as_deref().map_or(Ok(usual), resolve)?;
    let bound = Udp::bind(address).and_then(|socket| socket.address().map(|address| (socket, address)));
    bound.map_err(|cause| cannot_listen(address, &cause))
}

pub(super) fn cannot_listen(address: SocketAddr, cause: &std::io::Error) -> Failure {
    Failure::new(format_args!("cannot listen on {address}: {cause}; name another with --listen"))
}

fn over_udp(socket: Udp, address: SocketAddr, key: Option<&str>) -> Opened {
    let key = MatchKey::new(key.unwrap_or_default());
    Opened { transport: PeerTransport::Udp(socket), address: address.into(), key, relay: None }
}
