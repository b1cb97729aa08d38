//! Ids, and the two ways that values become data.
//!
//! The *compact* form is what the store hashes and snapshots: no field names, one encoding for each value. The
//! *self-describing* form, [`Value`], is what levels, saved games and reports hold: it names fields, and spells out
//! ids, so it can be read by a build that did not write it.

mod decode;
mod encode;
mod from_value;
mod id;
mod names;
mod problem;
mod shape;
mod sort;
mod to_value;
mod value;
mod value_bytes;
mod width;

pub(crate) use self::{from_value::ALL_OTHER_KEYS, value_bytes::Unread};
pub(crate) use decode::{Reader, decode};
pub(crate) use encode::{Sink, encode, encode_into, put_varint};
pub(crate) use from_value::{Reading, shape_of};
pub use id::{ActorId, Id, ItemId, PlayerId, PropId, RecipeId, Ref, RoomId, Tag, Thing};
pub(crate) use names::nearest;
pub use names::{AHEAD, did_you_mean};
pub(crate) use names::{Names, NoNames, OrByNumber, Space};
pub use problem::{DataError, Path, Problem, Severity, Step};
pub use shape::{Shape, ShapeKey};
pub(crate) use sort::{sort_by, sort_by_key};
pub(crate) use to_value::{AnyValue, to_sparse_value, to_value, without_defaults};
pub use value::Value;
pub(crate) use width::widest;
