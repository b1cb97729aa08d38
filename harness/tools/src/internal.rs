//! What Tickwire's command line needs from this crate.
//!
//! It is outside the public API and can change in any release, which is why that crate pins this one's exact version.

pub use crate::audit::{Audit, Check, Violation, check_arrival};
#[cfg(feature = "explain")]
pub use crate::causality::formatter::{EventFormatter, counted};
#[cfg(feature = "explain")]
pub use crate::causality::tracer::{Link, Tracer};
#[cfg(feature = "soak")]
pub use crate::simulated_match::{MatchOutcome, MatchPlan, MembershipChange, PeerAtTick, PlantedDesync, Tally};
#[cfg(feature = "soak")]
pub use crate::soak::service::SoakService;
pub use crate::state_diff::report_differences;
pub use crate::synctest::joiners::Joiners;
pub use crate::synctest::service::JoinerService;
pub use crate::workers::{Isolation, Launcher, Role, Service, Worker};
