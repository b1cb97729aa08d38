//! Plays a world in step with other peers, behind a ggrs `P2PSession`.
//!
//! A [`Driver`] is polled: it never blocks or spawns a thread. Only inputs and hashes travel.
//!
//! ```
//! use tickwire_harness::net::{Conditions, Driver, Network, Seat, Settings};
//! use tickwire_sim::{Level, Rules, World};
//!
//! let content = Rules::standard().compile(&Level::new("empty"))?;
//! let network = Network::new(Conditions::new(0.1, 40), 1);
//! let mut peers = Vec::new();
//! for me in 0..2 {
//!     let seats = (0..2).map(|seat| if seat == me { Seat::Local } else { Seat::Remote(seat) });
//!     let world = World::with_seats(content.clone(), 7, 2);
//!     let mut driver = Driver::new(world, network.endpoint(me), seats, &Settings::default())?;
//!     driver.stop_at(120);
//!     peers.push(driver);
//! }
//! while peers.iter().any(|peer| peer.agreed_tick() < 120) {
//!     network.pass(std::time::Duration::from_millis(16));
//!     for peer in &mut peers {
//!         peer.advance()?;
//!     }
//! }
//! assert_eq!(peers[0].world().hash(), peers[1].world().hash());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agreement;
mod driver;
mod link;
mod notice;
mod session;
mod simulated;
mod timeline;

pub use driver::{Driver, DriverError, Seat, Settings, Stats, UNAGREED_TICKS};
pub use notice::{Desync, Notice};
pub use session::{GgrsConfig, HeldControls, InputQueue, Token, confirmed_frames, handle_requests, session_builder};
pub use simulated::{Conditions, Endpoint, Network};

/// Carries datagrams between peers. They may be lost, repeated or reordered, and are under 1,200 bytes in usual play.
pub trait Transport {
    /// What names a peer. The driver only compares it.
    type Address: Clone + PartialEq;

    /// Sends a datagram, without blocking.
    fn send(&mut self, to: &Self::Address, datagram: &[u8]);

    /// The next datagram that has arrived, without blocking.
    fn receive(&mut self) -> Option<(Self::Address, Vec<u8>)>;
}
