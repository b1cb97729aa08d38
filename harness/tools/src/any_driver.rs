//! One driver for every transport that the tools and the command line use.
//!
//! `Driver<T>` is large, and is compiled again for each `T` in each crate that runs it. Here that happens once.

use std::net::{Ipv4Addr, SocketAddr};
use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

use tickwire_net::{Driver, DriverError, Endpoint, Notice, Settings, Transport, Udp};
use tickwire_sim::{Rules, World};

/// A peer's way to the others.
#[derive(Debug)]
pub enum AnyTransport {
    /// A socket.
    Udp(Udp),
    /// A network in memory, on which a peer's number is the port of its address.
    Simulated(Endpoint),
    /// None, for playing alone, with the clock running from then.
    Alone(Instant),
}

/// The address of a peer on the simulated network. No socket is behind it.
pub(crate) fn simulated_address(peer: usize) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, peer as u16).into()
}

impl Transport for AnyTransport {
    type Address = SocketAddr;

    fn send(&mut self, to: &SocketAddr, datagram: &[u8]) {
        match self {
            Self::Udp(socket) => socket.send(to, datagram),
            Self::Simulated(endpoint) => endpoint.send(&to.port().into(), datagram),
            Self::Alone(_) => {}
        }
    }

    fn receive(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        match self {
            Self::Udp(socket) => socket.receive(),
            Self::Simulated(endpoint) => endpoint.receive().map(|(from, datagram)| (simulated_address(from), datagram)),
            Self::Alone(_) => None,
        }
    }

    fn now(&self) -> Duration {
        match self {
            Self::Udp(socket) => socket.now(),
            Self::Simulated(endpoint) => endpoint.now(),
            Self::Alone(since) => since.elapsed(),
        }
    }

    fn nonce(&mut self) -> u64 {
        match self {
            Self::Udp(socket) => socket.nonce(),
            Self::Simulated(endpoint) => endpoint.nonce(),
            // There is nobody to be told from.
            Self::Alone(_) => 1,
        }
    }
}

/// A [`Driver`] whose large methods are not generic. The small ones are reached through it.
#[derive(Debug)]
pub struct AnyDriver(Driver<AnyTransport>);

impl AnyDriver {
    /// [`Driver::host`]
    pub fn host(world: World, transport: AnyTransport, settings: &Settings) -> Result<Self, DriverError> {
        Driver::host(world, transport, settings).map(Self)
    }

    /// [`Driver::join`]
    pub fn join(
        rules: &Rules,
        transport: AnyTransport,
        host: SocketAddr,
        settings: &Settings,
    ) -> Result<Self, DriverError> {
        Driver::join(rules, transport, host, settings).map(Self)
    }

    /// [`Driver::advance`]
    pub fn advance(&mut self) -> Result<Vec<Notice>, DriverError> {
        self.0.advance()
    }

    /// [`Driver::leave`]
    pub fn leave(&mut self) {
        self.0.leave();
    }
}

impl Deref for AnyDriver {
    type Target = Driver<AnyTransport>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for AnyDriver {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
