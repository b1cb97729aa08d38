//! The public API, with relays and peers of the tests' own on loopback.

mod codes;
mod peers;
mod relays;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tickwire_iroh::{Internet, Relay, RelayIdentity, RelaySettings, RelayTicket};

/// Far longer than any step takes. It only keeps a broken build from hanging.
const TIMEOUT: Duration = Duration::from_secs(60);

fn any_port() -> SocketAddr {
    "127.0.0.1:0".parse().unwrap()
}

fn start(identity: &RelayIdentity, address: SocketAddr) -> Relay {
    Relay::start(identity, &RelaySettings::listening_on(address)).unwrap()
}

fn new_relay() -> Relay {
    start(&RelayIdentity::generate(), any_port())
}

fn peer(ticket: &RelayTicket) -> Internet {
    let transport = Internet::open(ticket).unwrap();
    transport.wait_for_relay().unwrap();
    transport
}

#[track_caller]
fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(began.elapsed() < TIMEOUT, "never: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
