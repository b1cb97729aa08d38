//! Numbers that give the same result on every machine, in debug and in release.

mod angle;
mod bounds;
mod decimal;
mod fx;
mod fx_serde;
mod hull;
mod time;
mod vector;
mod wide;

pub(crate) use self::time::{MOMENT_MARK, TICK_COUNT_MARK, tick_count};
pub use angle::Angle;
pub use bounds::Bounds;
pub use decimal::ParseFxError;
pub use fx::Fx;
pub(crate) use fx_serde::FX_MARK;
pub use hull::Hull;
pub(crate) use hull::{Contact, Plane, SKIN, first_contact};
pub(crate) use time::DURATION_MARK;
pub use time::{Duration, Moment, Tick};
pub(crate) use vector::Axis;
pub use vector::Vec3;
