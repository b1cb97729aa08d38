//! Numbers that give the same result on every machine, in debug and in release.

mod angle;
mod fx;
mod time;
mod vector;

pub use angle::Angle;
pub(crate) use fx::FX_MARK;
pub use fx::{Fx, ParseFxError};
pub(crate) use time::DURATION_MARK;
pub use time::{Duration, Tick};
pub(crate) use vector::Axis;
pub use vector::Vec3;
