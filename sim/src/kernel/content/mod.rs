//! What a designer wrote: a [`Level`] of plain values, and the immutable [`Content`] that it compiles to.
//!
//! Content is shared between worlds and never changes. It is built from the canonical bytes that its hash covers and
//! from nothing else, so no rule can tell how a file was laid out or spelled.

mod canonical;
mod check;
mod compile;
mod compile_props;
mod grid;
mod ids;
mod level;
mod lists;
mod prompt;
mod prop;
mod recipe;
mod room;
mod schema;
mod tiles;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::fmt;

use hashbrown::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::canonical::NOTES;
pub use self::canonical::open_level;
pub use self::check::Check;
pub use self::compile::LevelError;
pub(crate) use self::compile::{RESERVED_KEYS, compile_level, load_level};
pub use self::compile_props::prop_id;
pub(crate) use self::grid::{Grid, cell_of};
use self::ids::Ids;
pub use self::level::{ItemDef, Level, PlayerDef};
pub(crate) use self::prompt::Prompt;
pub use self::prompt::{Mode, Priority};
pub(crate) use self::prop::CompiledProp;
pub use self::prop::{Action, Activation, PropDef, Traits, Wire};
pub use self::recipe::{Category, Ingredient, Product, RecipeDef};
pub use self::room::{RoomDef, Side, Solid, Wall};
pub use self::schema::Section;
pub(crate) use self::schema::{KindSchema, LevelSchema, SectionSchema, Settings, SettingsSchema, by_id, is_made};
pub use self::tiles::Tiles;
use crate::kernel::data::{
    DataError, Id, ItemId, Names, OrByNumber, Problem, PropId, Reading, RecipeId, RoomId, Space, Tag, Value, to_value,
};
use crate::kernel::num::{Bounds, Duration, Fx, Hull, Vec3};
use crate::kernel::store::FastHash;

/// A BLAKE3 hash: of a world at a tick, or of a level. It prints as lower-case hex.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, serde::Deserialize)]
#[doc(alias("Checksum"))]
pub struct Digest(pub [u8; 32]);

/// A precision shortens it: `{:.16}` prints sixteen digits.
impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A level, checked and compiled by [`Rules::compile`](crate::Rules::compile).
///
/// Two with one [`hash`](Self::hash) are alike in all but their [`warnings`](Self::warnings). Lists of things with ids are in
/// order of id, and a duration is in ticks unless it is its key's default.
///
/// # Panics
/// A method that takes a room, item or recipe may panic if the handle is not this level's. The handles in built-in
/// records and in events always are, except inside a [refused](crate::Happening::Refused) command. A game's own tables give
/// back whatever it stored.
#[doc(alias("CompiledLevel", "Assets"))]
pub struct Content {
    /// The rules that compiled it, which only the layers above can name.
    pub(crate) rules: Arc<dyn Any + Send + Sync>,
    hash: Digest,
    /// It has a section that the listeners for scripts answer to. One that has none pays for none of them.
    pub(crate) is_scripted: bool,
    canonical: Vec<u8>,
    name: alloc::string::String,
    tick_rate: u32,
    player: PlayerDef,
    /// The cosine of half the detector's cone.
    pub(crate) cone_edge: Fx,
    /// The cosine of half the cone in which a prop is aimed at.
    pub(crate) aim_edge: Fx,
    /// The sine and cosine of the steepest slope that can be walked on.
    pub(crate) steepest: (Fx, Fx),
    ids: Ids,
    words: BTreeMap<Tag, Id>,
    /// Those that the level itself uses, and not only the rules.
    pub(crate) own_words: BTreeSet<Tag>,
    rooms: Vec<RoomDef>,
    items: Vec<ItemDef>,
    recipes: Vec<RecipeDef>,
    sections: Vec<(TypeId, Settings)>,
    /// Where each of a section's ids is in its list, by the section's type and the id.
    places: HashMap<(TypeId, Tag), usize, FastHash>,
    spawns: Vec<(RoomId, Vec3)>,
    warnings: Vec<Problem>,
    pub(crate) props: Vec<CompiledProp>,
    /// A prop of each kind with nothing set, in order of the kinds' tags.
    bare_props: Vec<(Tag, CompiledProp)>,
    /// Kinds' settings, shared between props that have the same. The first are each kind's defaults.
    pub(crate) settings: Vec<Settings>,
    /// What props put in place of their kinds' offers. The first changes nothing.
    pub(crate) prompts: Vec<Prompt>,
    /// Each prop's wires in a run, with the port that each leaves from.
    pub(crate) wires: Vec<(u16, Wire)>,
    /// (target, source) for every wire that feeds its target, sorted and without repeats.
    sources: Vec<(PropId, PropId)>,
    /// The props whose kinds want to be told when a world starts.
    pub(crate) starters: Vec<PropId>,
    pub(crate) solids: Vec<(RoomId, Bounds)>,
    /// In the grid of solids, their numbers go on from those of the boxes.
    pub(crate) hulls: Vec<(RoomId, Hull)>,
    /// For each room, whether it has any of those.
    pub(crate) has_hulls: Vec<bool>,
    /// The props that send actors elsewhere, in order of room and then of id.
    pub(crate) passages: Vec<(RoomId, PropId)>,
    /// The props that block and move by themselves, in the same order.
    pub(crate) carriers: Vec<(RoomId, PropId)>,
    /// For each room, the box round all that the level puts in it, if anything.
    pub(crate) extents: Vec<Option<Bounds>>,
    pub(crate) grids: Grids,
}

/// Where the things that a level placed are.
#[derive(Default)]
pub(crate) struct Grids {
    pub(crate) solids: Grid,
    pub(crate) blockers: Grid,
    pub(crate) triggers: Grid,
    pub(crate) props: Grid,
    /// The greatest width and height of a prop that can be spawned or moved.
    pub(crate) widest_loose: Fx,
    pub(crate) tallest_loose: Fx,
}

macro_rules! lookups {
    ($($space:ident $handle:ident $def:ident: $list:ident $one:ident $find:ident,)*) => {$(
        #[doc = concat!("The ", stringify!($list), ", in order of id.")]
        pub fn $list(&self) -> impl ExactSizeIterator<Item = ($handle, &$def)> {
            self.$list.iter().enumerate().map(|(index, def)| ($handle(index as u32), def))
        }

        #[doc = concat!("What the level says of one ", stringify!($one), ".")]
        #[inline]
        pub fn $one(&self, handle: $handle) -> &$def {
            &self.$list[handle.index()]
        }

        #[doc = concat!("The ", stringify!($one), " with an id, in any letter case.")]
        pub fn $find(&self, id: &str) -> Option<$handle> {
            self.ids.index(Space::$space, &Id::fold(id)).map(|index| $handle(index as u32))
        }
    )*};
}

impl Content {
    lookups! {
        Room RoomId RoomDef: rooms room find_room,
        Item ItemId ItemDef: items item find_item,
        Recipe RecipeId RecipeDef: recipes recipe find_recipe,
    }

    /// The hash of everything that the level means.
    pub fn hash(&self) -> Digest {
        self.hash
    }

    /// The level in its canonical, self-describing form: the bytes that [`hash`](Self::hash) covers.
    ///
    /// [`Rules::load`](crate::Rules::load) compiles them again.
    pub fn as_bytes(&self) -> &[u8] {
        &self.canonical
    }

    /// The level's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Ticks in a second.
    #[inline]
    pub fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    /// A duration in this level's ticks.
    #[inline]
    pub fn ticks(&self, duration: Duration) -> u32 {
        duration.to_ticks(self.tick_rate)
    }

    /// What every player starts as.
    #[inline]
    pub fn player(&self) -> &PlayerDef {
        &self.player
    }

    /// What is odd about the level without being wrong.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// Where a seat starts.
    pub fn spawn(&self, seat: u8) -> (RoomId, Vec3) {
        self.spawns[usize::from(seat) % self.spawns.len()]
    }

    /// Every solid that is a box, with tile grids merged.
    pub fn solids(&self) -> &[(RoomId, Bounds)] {
        &self.solids
    }

    /// Every other solid: the slopes, and the walls that are at an angle.
    pub fn hulls(&self) -> &[(RoomId, Hull)] {
        &self.hulls
    }

    /// The level's props, templates included, in order of id.
    pub fn props(&self) -> impl ExactSizeIterator<Item = PropId> + use<> {
        (0..self.props.len()).map(|index| PropId(index as u64))
    }

    /// The prop with an id, in any letter case.
    pub fn find_prop(&self, id: &str) -> Option<PropId> {
        self.ids.index(Space::Prop, &Id::fold(id)).map(PropId)
    }

    /// The id that the level gave a prop. A spawned prop has none.
    pub fn prop_id(&self, prop: PropId) -> Option<&str> {
        self.ids.name(Space::Prop, prop.0)
    }

    /// What players see a prop of the level called, if it has a `name`.
    pub fn prop_name(&self, prop: PropId) -> Option<&str> {
        self.prompts[self.props.get(prop.index()?)?.prompt as usize].name.as_deref()
    }

    /// Where the level put a prop. Logic with no position, and a template, have no place.
    pub fn place_of(&self, prop: PropId) -> Option<(RoomId, Vec3)> {
        self.placed(prop).filter(|placed| placed.has_place && !placed.template).map(|placed| (placed.room, placed.at))
    }

    /// Whether a prop is only a pattern for copies.
    pub fn is_template(&self, prop: PropId) -> bool {
        self.placed(prop).is_some_and(|placed| placed.template)
    }

    /// All the wires that leave a prop of the level.
    pub fn wires(&self, prop: PropId) -> impl Iterator<Item = &Wire> {
        let run = self.placed(prop).map_or(0..0, CompiledProp::wires);
        self.wires[run].iter().map(|(_, wire)| wire)
    }

    /// The props with a wire that actuates or opens this one, in order of id.
    pub fn inputs(&self, prop: PropId) -> impl ExactSizeIterator<Item = PropId> {
        let from = &self.sources[self.sources.partition_point(|wire| wire.0 < prop)..];
        from[..from.partition_point(|wire| wire.0 == prop)].iter().map(|wire| wire.1)
    }

    /// Whether `source` is one of a prop's [`inputs`](Self::inputs).
    pub fn is_input(&self, source: PropId, of: PropId) -> bool {
        self.sources.binary_search(&(of, source)).is_ok()
    }

    /// One of the game's own sections; its default if the level leaves it out.
    ///
    /// # Panics
    /// If the section was not added to the rules.
    pub fn section<S: Section>(&self) -> &S {
        let is_it = |(id, _): &&(TypeId, Settings)| *id == TypeId::of::<S>();
        // Those that the loader makes are added last.
        let found = if is_made(S::NAME) { self.sections.iter().rfind(is_it) } else { self.sections.iter().find(is_it) };
        let found = found.and_then(|(_, section)| section.downcast_ref());
        found.unwrap_or_else(|| panic!("the section `{}` is used but was never added to the rules", S::NAME))
    }

    /// Where the first entry with an id is among a section's [`ids`](Section::ids).
    pub fn place_in<S: Section>(&self, id: Tag) -> Option<usize> {
        self.places.get(&(TypeId::of::<S>(), id)).copied()
    }

    /// The name behind a tag, if the level or the rules use it.
    pub fn word(&self, tag: Tag) -> Option<&str> {
        self.words.get(&tag).map(|word| &**word)
    }

    /// A value in the self-describing form, with this level's handles spelled out as ids.
    pub fn describe<T: Serialize + ?Sized>(&self, value: &T) -> Result<Value, DataError> {
        to_value(value, self)
    }

    /// The reverse of [`describe`](Self::describe). An unknown id is an error that suggests the nearest.
    pub fn read<T: DeserializeOwned>(&self, value: &Value) -> Result<T, DataError> {
        let is_allowed = |space, number| space == Space::Recipe && number == u64::from(RecipeId::NONE.0);
        Reading::new(&OrByNumber { names: self, is_allowed }).strictly(value)
    }

    #[inline]
    pub(crate) fn placed(&self, prop: PropId) -> Option<&CompiledProp> {
        self.props.get(prop.index()?)
    }

    pub(crate) fn bare_prop(&self, kind: Tag) -> Option<&CompiledProp> {
        self.bare_props.binary_search_by_key(&kind, |bare| bare.0).ok().map(|at| &self.bare_props[at].1)
    }
}

impl Names for Content {
    fn name(&self, space: Space, index: u64) -> Option<&str> {
        if space == Space::Tag { self.word(Tag(index as u32)) } else { self.ids.name(space, index) }
    }

    fn index(&self, space: Space, id: &str) -> Option<u64> {
        self.ids.index(space, id)
    }

    fn nearest(&self, space: Space, id: &str) -> Option<&str> {
        self.ids.nearest(space, id)
    }

    fn tick_rate(&self) -> Option<u32> {
        Some(self.tick_rate)
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Content").field("name", &self.name).field("hash", &self.hash).finish_non_exhaustive()
    }
}

/// For `skip_serializing_if`: a default that is left out cannot change the content hash when a field is added.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
