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
}

impl Udp {
    /// Binds exactly the address that is named. Port 0 takes any free one.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true).map(|()| Self { socket, opened: Instant::now() })
    }

    /// The address that it is bound to.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

impl Transport for Udp {
    type Address = SocketAddr;

    /// A datagram that cannot be sent counts as lost.
    fn send(&mut self, to: &SocketAddr, datagram: &[u8]) {
        let _ = self.socket.send_to(datagram, to);
    }

    fn receive(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        let mut buffer = [0; 2048];
        loop {
            match self.socket.recv_from(&mut buffer) {
                Ok((length, from)) => return Some((from, buffer[..length].to_vec())),
                // Windows reports here that an earlier datagram found no listener.
                Err(cause) if matches!(cause.kind(), ErrorKind::ConnectionReset | ErrorKind::Interrupted) => {}
                Err(_) => return None,
            }
        }
    }

    fn now(&self) -> Duration {
        self.opened.elapsed()
    }
}
