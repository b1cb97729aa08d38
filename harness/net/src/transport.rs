//! What the driver needs from the platform: datagrams, a clock and a little randomness.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Carries datagrams between peers. They may be lost, repeated or reordered, and are at most 1,100 bytes.
///
/// ```
/// # use std::sync::mpsc::{Receiver, Sender};
/// # use std::time::{Duration, Instant};
/// # use tickwire_net::Transport;
/// /// One end of a pair of channels. With two peers, an address is only which end.
/// struct Pipe {
///     end: bool,
///     outbox: Sender<Vec<u8>>,
///     inbox: Receiver<Vec<u8>>,
///     began: Instant,
/// }
///
/// impl Transport for Pipe {
///     type Address = bool;
///
///     fn send(&mut self, _: &bool, datagram: &[u8]) {
///         let _ = self.outbox.send(datagram.to_vec());
///     }
///
///     fn receive(&mut self) -> Option<(bool, Vec<u8>)> {
///         self.inbox.try_recv().ok().map(|datagram| (!self.end, datagram))
///     }
///
///     fn now(&self) -> Duration {
///         self.began.elapsed()
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("Socket", "NonBlockingSocket"))]
pub trait Transport {
    /// What names a peer. Peers pass addresses on, and try them. Where one does not work, a peer between them forwards.
    type Address: Clone + PartialEq + Serialize + DeserializeOwned;

    /// Sends a datagram, without blocking.
    fn send(&mut self, to: &Self::Address, datagram: &[u8]);

    /// The next datagram that has arrived, without blocking.
    fn receive(&mut self) -> Option<(Self::Address, Vec<u8>)>;

    /// The time since any fixed moment. It paces the ticks and finds silent peers.
    fn now(&self) -> Duration;

    /// A number that tells this run of a peer from every other. Override it on the web, where the standard library
    /// has no randomness and this falls back on the clock.
    fn nonce(&mut self) -> u64 {
        RandomState::new().hash_one(self.now())
    }

    /// Why datagrams cannot be sent to an address just now, if that is known. It is named when nobody answers.
    fn send_error(&self, _to: &Self::Address) -> Option<String> {
        None
    }

    /// Whether strangers on other machines can send to it. A host on such a transport needs a key, or an open match.
    fn is_exposed(&self) -> bool {
        false
    }
}
