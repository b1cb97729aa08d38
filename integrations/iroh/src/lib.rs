//! Tickwire matches across the internet, on [iroh](https://docs.rs/iroh).
//!
//! Someone runs a [`Relay`] where everyone can reach it. A host opens an [`Internet`] transport with the relay's
//! [`RelayTicket`], and gives its friends a [`JoinCode`]. Peers meet at the relay, go direct where their routers allow
//! it, and stay on the relay where they do not. Nothing is sent to any other server.
//!
//! ```
//! use std::time::Duration;
//! use tickwire_iroh::{Internet, JoinCode, Relay, RelayIdentity, RelaySettings};
//! use tickwire_net::{Driver, Settings, Stage};
//! use tickwire_sim::{Level, PlayerId, Rules, World};
//!
//! let relay = Relay::start(&RelayIdentity::generate(), &RelaySettings::listening_on("127.0.0.1:0".parse()?))?;
//! let rules = Rules::standard();
//!
//! let transport = Internet::open(relay.ticket())?;
//! transport.wait_for_relay()?;
//! let code = JoinCode::generate(relay.ticket().clone(), transport.id());
//! let mut settings = Settings::playing([PlayerId(0)]);
//! settings.key = code.key();
//! let world = World::with_seats(rules.compile(&Level::new("empty"))?, 7, 2);
//! let mut host = Driver::host(world, transport, &settings)?;
//!
//! // A friend needs only this text.
//! let code: JoinCode = code.to_string().parse()?;
//! let mut settings = Settings::playing([PlayerId(1)]);
//! settings.key = code.key();
//! let mut guest = Driver::join(&rules, Internet::open(code.relay())?, code.host(), &settings)?;
//!
//! host.stop_at(30);
//! while host.stage() != Stage::Finished || guest.stage() != Stage::Finished {
//!     std::thread::sleep(Duration::from_millis(4));
//!     host.advance()?;
//!     guest.advance()?;
//! }
//! assert_eq!(host.world().map(World::hash), guest.world().map(World::hash));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod code;
mod endpoint;
mod identity;
mod link;
mod peer_id;
mod pin;
mod relay;
mod text;
mod transport;
mod uplink;
mod worker;

pub use code::{JoinCode, RelayAddress, RelayTicket};
pub use identity::RelayIdentity;
pub use link::Route;
pub use peer_id::PeerId;
pub use relay::{Relay, RelaySettings, StartError};
pub use text::{TextError, TextKind};
pub use transport::{Internet, Monitor};
pub use uplink::{RelayError, RelayStatus};

/// Bytes from the system's generator of secrets.
fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    iroh_relay::tls::default_provider().secure_random.fill(&mut bytes).expect("the system has random numbers");
    bytes
}
