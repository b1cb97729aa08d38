//! A peer's way to the others. Playing alone goes through the same driver, and opens no socket.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use crate::net::{Transport, Udp};

pub(in crate::cli) enum Line {
    Udp(Udp),
    Alone { since: Instant },
}

impl Transport for Line {
    type Address = SocketAddr;

    fn send(&mut self, to: &SocketAddr, datagram: &[u8]) {
        if let Self::Udp(socket) = self {
            socket.send(to, datagram);
        }
    }

    fn receive(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        if let Self::Udp(socket) = self { socket.receive() } else { None }
    }

    fn now(&self) -> Duration {
        match self {
            Self::Udp(socket) => socket.now(),
            Self::Alone { since } => since.elapsed(),
        }
    }
}
