//! The transport for real networks.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::{Duration, Instant};

use crate::Transport;

/// One UDP socket that never blocks.
#[derive(Debug)]
pub struct Udp {
    socket: UdpSocket,
    opened: Instant,
    is_ipv6: bool,
    /// The latest address that could not be sent to, and why.
    failure: Option<(SocketAddr, io::Error)>,
}

impl Udp {
    /// Binds exactly the address that is named. Port 0 takes any free one.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        Ok(Self { is_ipv6: socket.local_addr()?.is_ipv6(), socket, opened: Instant::now(), failure: None })
    }

    /// The address that it is bound to.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

/// A socket on `[::]` sees an IPv4 peer at a mapped address, which would mean nothing to a peer with an IPv4 socket.
fn plain(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}

impl Transport for Udp {
    type Address = SocketAddr;

    /// A datagram that cannot be sent counts as lost.
    fn send(&mut self, to: &SocketAddr, datagram: &[u8]) {
        let target = match plain(*to) {
            SocketAddr::V4(to) if self.is_ipv6 => (to.ip().to_ipv6_mapped(), to.port()).into(),
            to => to,
        };
        match self.socket.send_to(datagram, target) {
            Ok(_) => drop(self.failure.take_if(|(failed, _)| failed == to)),
            Err(cause) => self.failure = Some((*to, cause)),
        }
    }

    fn receive(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        let mut buffer = [0; 2048];
        loop {
            match self.socket.recv_from(&mut buffer) {
                Ok((length, from)) => return Some((plain(from), buffer[..length].to_vec())),
                // Windows reports here that an earlier datagram found no listener.
                Err(cause) if matches!(cause.kind(), ErrorKind::ConnectionReset | ErrorKind::Interrupted) => {}
                Err(_) => return None,
            }
        }
    }

    fn now(&self) -> Duration {
        self.opened.elapsed()
    }

    fn send_error(&self, to: &SocketAddr) -> Option<String> {
        let (_, cause) = self.failure.as_ref().filter(|(failed, _)| failed == to)?;
        Some(format!("cannot send from {} to {to}: {cause}", self.address().ok()?))
    }

    fn is_exposed(&self) -> bool {
        !self.address().is_ok_and(|address| address.ip().to_canonical().is_loopback())
    }
}
