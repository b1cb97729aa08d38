//! Plays a world in step with other peers, behind a ggrs `P2PSession`.
//!
//! A [`Driver`] is polled: it never blocks or spawns a thread. One peer hosts and the others join, at any time. After
//! that no peer is special, and any may leave. It wraps a [`Core`], which has no socket or clock, round a [`Transport`].
//!
//! ```
//! use std::time::Duration;
//! use tickwire_net::{Conditions, Driver, Network, Settings, Stage};
//! use tickwire_sim::{Level, PlayerId, Rules, World};
//!
//! let rules = Rules::standard();
//! let network = Network::new(Conditions::new(0.1, 40), 1);
//! // The world seats players 0 and 1, so the match waits for both.
//! let world = World::with_seats(rules.compile(&Level::new("empty"))?, 7, 2);
//! let mut host = Driver::host(world, network.endpoint(0), &Settings::playing([PlayerId(0)]))?;
//! let mut guest = Driver::join(&rules, network.endpoint(1), 0, &Settings::playing([PlayerId(1)]))?;
//! host.stop_at(120);
//! while host.stage() != Stage::Finished || guest.stage() != Stage::Finished {
//!     network.pass(Duration::from_millis(16));
//!     host.advance()?;
//!     guest.advance()?;
//! }
//! assert_eq!(host.world().map(World::hash), guest.world().map(World::hash));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations)]

mod core;
mod driver;
mod epoch;
mod error;
mod ggrs_bridge;
mod hash_exchange;
mod history;
mod input_queue;
mod notice;
mod pacer;
mod predictions;
mod replica;
mod roster;
mod session;
mod settings;
mod simulated;
mod stats;
mod timeline;
mod transport;
mod turns;
mod udp;
mod wire;

pub use driver::Driver;
pub use error::{DriverError, JoinRefusal};
/// The release of ggrs that [`session_builder`] and [`handle_requests`] work with.
pub use ggrs;
pub use input_queue::InputQueue;
pub use notice::{Departure, Desync, Notice};
// For `tickwire-api`, which pins this crate's exact version.
#[doc(hidden)]
pub use predictions::Predictions;
pub use session::{GgrsConfig, HeldControls, Token, confirmed_frames, handle_requests, session_builder};
pub use settings::{MatchKey, Settings};
pub use simulated::{Conditions, Endpoint, Network};
pub use stats::{Dropped, Lobby, PeerStats, Stats};
pub use transport::Transport;
pub use udp::Udp;
pub use wire::{MAX_DATAGRAM_BYTES, Transmit};

pub use self::core::{Core, MAX_MESSAGE_BYTES, Stage, UNAGREED_TICKS};
