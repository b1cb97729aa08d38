//! Where things are, what is near what, and moving without passing through anything.
//!
//! What a level placed is in its content's grids. What has moved or been spawned is in an index that rewinds with the
//! store. Every query that lists things lists them in order of id.

mod actors;
mod index;
mod movement;
mod places;
mod queries;
mod route;
mod triggers;

pub use actors::{Actor, Build};
pub(crate) use actors::{axis_of, eye_in};
pub(crate) use index::{ANY, ActorCell, BLOCKERS, PropCell, TRIGGERS};
pub use movement::{Movement, Walking};
pub(crate) use movement::{Obstacles, Surroundings};
pub(crate) use places::{CopyOf, Located, Placement, Spawned};
pub(crate) use queries::Few;
pub use queries::Hit;
pub use route::{Route, RouteQuery, Waypoint};
pub(crate) use triggers::{Inside, MovedLate, Occupant};
