//! What the compiler needs from the rules: how to read each kind of prop and each content section.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::{Check, Content, Traits, Wire};
use crate::data::{Id, Path, Problem, PropId, Reading, Shape, Tag, Value, shape_of, to_sparse_value};

/// A kind's settings or a section, with its type set aside.
pub(crate) type Settings = Box<dyn Any + Send + Sync>;

/// Content of a game's own, under its own top-level key of the level file. The content hash covers it.
///
/// Give the type `#[serde(default)]`. Fields that equal the default's are left out of the hash, so a later version of
/// the game can add one. Use [`Ref`](crate::Ref) to mention items, props, rooms and recipes.
///
/// ```
/// # use tickwire_sim::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Default, Serialize, Deserialize)]
/// #[serde(default)]
/// struct Weather {
///     wind: u32,
/// }
///
/// impl Section for Weather {
///     const NAME: &str = "weather";
///
///     fn check(&self, check: &mut Check<'_>) {
///         check.range("wind", self.wind, 0, 12);
///     }
/// }
///
/// let rules = Rules::builder("game", 1).section::<Weather>().build()?;
/// let mut level = Level::new("moor");
/// level.set_section(&Weather { wind: 9 });
/// assert_eq!(rules.compile(&level)?.section::<Weather>().wind, 9);
/// level.set_section(&Weather { wind: 13 });
/// assert!(rules.compile(&level).unwrap_err().to_string().contains("at most 12"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Section: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Its key in the level file, in lower case.
    const NAME: &str;

    /// Reports what is wrong beyond its shape.
    fn check(&self, _check: &mut Check<'_>) {}

    /// If it is a list, its entries' ids in order, so that [`Content::place_in`] can find one without a search.
    fn ids(&self) -> Vec<Tag> {
        Vec::new()
    }
}

/// Reads typed settings, and gives them with their canonical form.
type Read = fn(&Reading<'_>, &Path, &Value, &'static [&'static str]) -> Option<(Settings, Value)>;

fn read<T: Default + Serialize + DeserializeOwned + Send + Sync + 'static>(
    reading: &Reading<'_>,
    path: &Path,
    value: &Value,
    shared_keys: &'static [&'static str],
) -> Option<(Settings, Value)> {
    let typed: T = reading.read_sharing(path, value, shared_keys)?;
    let canonical = to_sparse_value(&typed, reading.names());
    let canonical = canonical.map_err(|cause| reading.report(Problem::error(path.clone(), cause))).ok()?;
    Some((Box::new(typed), canonical))
}

#[derive(Clone)]
pub(crate) struct KindWords {
    pub(crate) name: &'static str,
    pub(super) also_called: &'static [&'static str],
    pub(crate) traits: Traits,
    pub(super) read: Read,
    pub(super) default: fn() -> Settings,
    pub(crate) shape: fn() -> Shape,
    pub(super) ports: fn(&Settings) -> Vec<&[Wire]>,
    pub(crate) starts: fn(&Settings) -> bool,
    pub(super) check: fn(&Settings, PropId, &mut Check<'_>),
}

impl KindWords {
    pub(crate) fn new<Def: Default + Serialize + DeserializeOwned + Send + Sync + 'static>(
        name: &'static str,
        also_called: &'static [&'static str],
        traits: Traits,
        ports: fn(&Settings) -> Vec<&[Wire]>,
        starts: fn(&Settings) -> bool,
        check: fn(&Settings, PropId, &mut Check<'_>),
    ) -> Self {
        Self {
            name,
            also_called,
            traits,
            read: read::<Def>,
            default: || Box::new(Def::default()),
            shape: shape_of::<Def>,
            ports,
            starts,
            check,
        }
    }
}

#[derive(Clone)]
pub(crate) struct SectionWords {
    pub(crate) name: &'static str,
    pub(super) read: Read,
    pub(super) default: fn() -> Settings,
    pub(crate) shape: fn() -> Shape,
    pub(super) check: fn(&Content, &mut Check<'_>),
    ids: fn(&Content) -> Vec<Tag>,
}

impl SectionWords {
    pub(crate) fn new<S: Section>() -> Self {
        let check = |content: &Content, check: &mut Check<'_>| content.section::<S>().check(check);
        let ids = |content: &Content| content.section::<S>().ids();
        Self { name: S::NAME, read: read::<S>, default: || Box::new(S::default()), shape: shape_of::<S>, check, ids }
    }

    /// Lists its ids for [`Content::place_in`].
    pub(super) fn index(&self, content: &mut Content) {
        for (place, id) in (self.ids)(content).into_iter().enumerate() {
            content.places.entry((Tag::new(self.name), id)).or_insert(place);
        }
    }
}

pub(crate) struct Vocabulary<'a> {
    pub(crate) rules: Arc<dyn Any + Send + Sync>,
    pub(crate) kinds: &'a [KindWords],
    pub(crate) sections: &'a [SectionWords],
    /// Names that the rules use as tags.
    pub(crate) words: Vec<&'a str>,
    pub(crate) has_skills: bool,
}

/// Writes a list in order of id, so that the order in the file does not change the content hash.
pub(crate) fn by_id<T: Serialize, S: Serializer>(list: &[T], id: fn(&T) -> &Id, out: S) -> Result<S::Ok, S::Error> {
    let mut sorted: Vec<&T> = list.iter().collect();
    sorted.sort_by_key(|entry| id(entry));
    sorted.serialize(out)
}
