//! Ids: strings where people write them, small copyable handles in state.
//!
//! Handles count a level's ids in sorted order, so they do not depend on the order of its file. In the
//! self-describing form a handle is written as its string.

use alloc::string::String;
use alloc::sync::Arc;
use core::fmt;
use core::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::DataError;

/// The serde name by which a level's reader learns each [`Id`] that a [`Tag`] may stand for.
pub(crate) const ID_MARK: &str = "tickwire::Id";
const MAX_ID_BYTES: usize = 256;

/// A string id, trimmed and with ASCII letters in lower case.
///
/// Other letters are left alone, because Unicode's case tables change with the compiler.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Spelling", into = "Spelling")]
pub struct Id(Arc<str>, Tag);

#[derive(Serialize, Deserialize)]
#[serde(rename = "tickwire::Id")]
struct Spelling(Arc<str>);

impl From<Spelling> for Id {
    fn from(spelling: Spelling) -> Self {
        Self::from(&*spelling.0)
    }
}

impl From<Id> for Spelling {
    fn from(id: Id) -> Self {
        Self(id.0)
    }
}

impl Id {
    pub(crate) fn fold(text: &str) -> String {
        text.trim_ascii().to_ascii_lowercase()
    }

    pub(crate) fn check_length(text: &str) -> Result<(), DataError> {
        match text.trim_ascii().len() {
            0..=MAX_ID_BYTES => Ok(()),
            bytes => {
                Err(DataError::invalid(format_args!("this id is {bytes} bytes long; the limit is {MAX_ID_BYTES}")))
            }
        }
    }

    /// The id's copyable stand-in.
    #[inline]
    pub fn tag(&self) -> Tag {
        self.1
    }
}

impl Default for Id {
    fn default() -> Self {
        Self::from("")
    }
}

impl From<&str> for Id {
    fn from(text: &str) -> Self {
        Self(Self::fold(text).into(), Tag::new(text))
    }
}

impl From<String> for Id {
    fn from(text: String) -> Self {
        Self::from(text.as_str())
    }
}

impl Deref for Id {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&*self.0, f)
    }
}

/// A name in 32 bits, for verbs, kinds, skills and the like, where no list of all names exists.
///
/// It is the FNV-1a hash of the trimmed, folded name. Loading refuses a level in which two names share one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename = "tickwire::Tag")]
#[doc(alias("NameHash", "StringId"))]
pub struct Tag(pub(crate) u32);

impl Tag {
    /// The least, to begin a range of keys.
    pub const FIRST: Self = Self(0);
    /// The greatest, to end one.
    pub const LAST: Self = Self(u32::MAX);
    /// The tag for a name.
    pub const fn new(name: &str) -> Self {
        let bytes = name.trim_ascii().as_bytes();
        let mut hash = 0x811c_9dc5_u32;
        let mut at = 0;
        while at < bytes.len() {
            hash = (hash ^ bytes[at].to_ascii_lowercase() as u32).wrapping_mul(0x0100_0193);
            at += 1;
        }
        Self(hash)
    }
}

macro_rules! dense_id {
    ($(#[$doc:meta])* $name:ident, $mark:literal) => {
        $(#[$doc])*
        ///
        /// The default is the first by id, and does not mean none.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename = $mark)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// Its place among the level's sorted ids.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

dense_id!(
    /// A room of the level.
    RoomId, "tickwire::Room"
);
dense_id!(
    /// A kind of item in the level.
    ItemId, "tickwire::Item"
);
dense_id!(
    /// A recipe of the level.
    RecipeId, "tickwire::Recipe"
);

/// A prop: one that the level placed, or one spawned since. The default is the first by id, and not
/// [`NONE`](Self::NONE).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename = "tickwire::Prop")]
pub struct PropId(pub(crate) u64);

impl RecipeId {
    /// A handle that no level has.
    pub const NONE: Self = Self(u32::MAX);
}

impl PropId {
    /// A handle that no world has.
    pub const NONE: Self = Self::LAST;
    pub(crate) const SPAWNED_BIT: u64 = 1 << 63;
    /// The least, to begin a range of keys.
    pub const FIRST: Self = Self(0);
    /// The greatest, to end one.
    pub const LAST: Self = Self(u64::MAX);

    /// Its place among the level's sorted ids, or `None` for a spawned prop.
    #[inline]
    pub fn index(self) -> Option<usize> {
        u32::try_from(self.0).ok().map(|index| index as usize)
    }
}

/// Who a player is, across seats, levels and sessions. The game supplies it: an account number, say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub u64);

/// Anything that walks, uses props and carries items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActorId {
    /// A player.
    Player(PlayerId),
    /// One of the game's own actors.
    Npc(u64),
}

/// The number alone, which is quicker, and spreads players numbered from 0 evenly over a table.
impl core::hash::Hash for ActorId {
    #[inline]
    fn hash<H: core::hash::Hasher>(&self, hasher: &mut H) {
        let (Self::Player(PlayerId(number)) | Self::Npc(number)) = *self;
        hasher.write_u64(number);
    }
}

impl ActorId {
    /// The least, to begin a range of keys.
    pub const FIRST: Self = Self::Player(PlayerId(0));
    /// The greatest, to end one.
    pub const LAST: Self = Self::Npc(u64::MAX);

    pub(crate) fn to_bytes(self) -> [u8; 9] {
        let (family, number) = match self {
            Self::Player(player) => (0, player.0),
            Self::Npc(number) => (1, number),
        };
        let mut bytes = [family; 9];
        bytes[1..].copy_from_slice(&number.to_le_bytes());
        bytes
    }
}

impl From<PlayerId> for ActorId {
    fn from(player: PlayerId) -> Self {
        Self::Player(player)
    }
}

/// An actor or a prop: whatever can be hit, stand on a plate, own a timer or roll dice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[doc(alias("Entity"))]
pub enum Thing {
    /// An actor.
    Actor(ActorId),
    /// A prop.
    Prop(PropId),
}

impl Thing {
    pub(crate) const FIRST: Self = Self::Actor(ActorId::FIRST);
    pub(crate) const LAST: Self = Self::Prop(PropId::LAST);

    /// The actor, if it is one.
    pub const fn actor(self) -> Option<ActorId> {
        if let Self::Actor(actor) = self { Some(actor) } else { None }
    }

    /// The prop, if it is one.
    pub const fn prop(self) -> Option<PropId> {
        if let Self::Prop(prop) = self { Some(prop) } else { None }
    }
}

impl From<ActorId> for Thing {
    fn from(actor: ActorId) -> Self {
        Self::Actor(actor)
    }
}

impl From<PlayerId> for Thing {
    fn from(player: PlayerId) -> Self {
        Self::Actor(player.into())
    }
}

impl From<PropId> for Thing {
    fn from(prop: PropId) -> Self {
        Self::Prop(prop)
    }
}

/// An authored mention of a room, item, recipe or prop.
///
/// Make one from a string. Compiling the level checks it, suggests the nearest id if it is unknown, and turns it into
/// a handle. That holds in a game's own prop settings and content sections too.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ref<T>(Mention<T>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mention<T> {
    Named(Id),
    Found(T),
}

impl<T: Copy> Ref<T> {
    /// The handle.
    ///
    /// # Panics
    /// If this did not come from compiled [`Content`](crate::Content).
    #[inline]
    pub fn get(&self) -> T {
        match &self.0 {
            Mention::Found(handle) => *handle,
            Mention::Named(id) => panic!("`{id}` has no handle until its level is compiled"),
        }
    }

    pub(crate) const fn found(handle: T) -> Self {
        Self(Mention::Found(handle))
    }
}

macro_rules! found_from {
    ($($handle:ty),*) => {$(
        /// For looking a handle up in a compiled map or set.
        impl From<$handle> for Ref<$handle> {
            fn from(handle: $handle) -> Self {
                Self::found(handle)
            }
        }
    )*};
}

found_from!(RoomId, ItemId, RecipeId, PropId);

impl<T> From<&str> for Ref<T> {
    fn from(id: &str) -> Self {
        Self(Mention::Named(id.into()))
    }
}

impl<T> From<String> for Ref<T> {
    fn from(id: String) -> Self {
        Self(Mention::Named(id.into()))
    }
}

impl<T: Serialize> Serialize for Ref<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Mention::Named(id) => serializer.serialize_str(id),
            Mention::Found(handle) => handle.serialize(serializer),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Ref<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(|handle| Self(Mention::Found(handle)))
    }
}
