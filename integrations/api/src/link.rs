//! A session's way to its peers: bytes that the host carries, or a UDP socket. Its clock is the time that the host has given.

use std::collections::VecDeque;
use std::fmt;
use std::net::{SocketAddr, SocketAddrV4, SocketAddrV6};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickwire_net::{MAX_DATAGRAM_BYTES, Transport, Udp};

use crate::{Datagram, ErrorKind, Result};

/// So many datagrams can wait for the next frame. More are lost, as they would be in a socket.
const MOST_WAITING: usize = 4096;
const LONGEST_NAME: usize = 100;

/// Peers pass addresses on, so the first two variants are written as a `SocketAddr` is. A host that carries datagrams by
/// its own UDP socket can then reach a peer that uses ours.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Address {
    V4(SocketAddrV4),
    V6(SocketAddrV6),
    Name(String),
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
            Self::Name(name) => name.fmt(f),
        }
    }
}

impl Address {
    fn of_socket(&self) -> Option<SocketAddr> {
        match *self {
            Self::V4(address) => Some(address.into()),
            Self::V6(address) => Some(address.into()),
            Self::Name(_) => None,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Link {
    pub(crate) now: Duration,
    pub(crate) udp: Option<Udp>,
    inbox: VecDeque<(Address, Vec<u8>)>,
    pub(crate) outbox: Vec<Datagram>,
}

fn socket_address(text: &str) -> Result<SocketAddr> {
    let hint = "is not an IP address and a port, such as 127.0.0.1:7777";
    text.parse().map_err(|_| ErrorKind::BadArgument.because(format_args!("{text:?} {hint}")))
}

impl Link {
    /// With no address to listen on, the host carries the datagrams.
    pub(crate) fn open(udp: &str) -> Result<Self> {
        if udp.is_empty() {
            return Ok(Self::default());
        }
        let socket = Udp::bind(socket_address(udp)?);
        let socket =
            socket.map_err(|cause| ErrorKind::Network.because(format_args!("cannot listen on {udp}: {cause}")))?;
        Ok(Self { udp: Some(socket), ..Self::default() })
    }

    pub(crate) fn address(&self, text: &str) -> Result<Address> {
        match socket_address(text) {
            Err(_) if self.udp.is_none() && (1..=LONGEST_NAME).contains(&text.len()) => Ok(Address::Name(text.into())),
            Err(_) if self.udp.is_none() => {
                Err(ErrorKind::BadArgument.because(format_args!("an address has from 1 to {LONGEST_NAME} bytes")))
            }
            parsed => parsed.map(Address::from),
        }
    }

    pub(crate) fn deliver(&mut self, from: &str, datagram: &[u8]) -> Result<()> {
        if self.udp.is_some() {
            return Err(ErrorKind::NotNow.because("this session has a UDP socket of its own"));
        }
        let from = self.address(from)?;
        if self.inbox.len() < MOST_WAITING && datagram.len() <= MAX_DATAGRAM_BYTES {
            self.inbox.push_back((from, datagram.into()));
        }
        Ok(())
    }
}

impl Transport for Link {
    type Address = Address;

    fn send(&mut self, to: &Address, datagram: &[u8]) {
        match (&mut self.udp, to.of_socket()) {
            (Some(udp), Some(to)) => udp.send(&to, datagram),
            (Some(_), None) => {}
            (None, _) => self.outbox.push(Datagram { to: to.to_string(), bytes: datagram.into() }),
        }
    }

    fn receive(&mut self) -> Option<(Address, Vec<u8>)> {
        match &mut self.udp {
            Some(udp) => udp.receive().map(|(from, datagram)| (from.into(), datagram)),
            None => self.inbox.pop_front(),
        }
    }

    fn now(&self) -> Duration {
        self.now
    }

    fn nonce(&mut self) -> u64 {
        let mut bytes = [0; 8];
        getrandom::getrandom(&mut bytes).expect("the system has random numbers");
        u64::from_le_bytes(bytes)
    }

    fn send_error(&self, to: &Address) -> Option<String> {
        self.udp.as_ref()?.send_error(&to.of_socket()?)
    }

    fn is_exposed(&self) -> bool {
        self.udp.as_ref().is_some_and(Udp::is_exposed)
    }
}
