//! What the compiler needs from the rules: how to read each kind of prop and each content section.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::{Check, Content, ItemDef, PlayerDef, PropDef, RecipeDef, Traits, Wire};
use crate::kernel::data::{
    AnyValue, DataError, Id, Names, Path, PropId, Reading, Shape, Tag, Value, shape_of, sort_by,
};
use crate::kernel::store::Owner;

/// A kind's settings or a section, with its type erased.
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
#[doc(alias("LevelKey"))]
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

/// All that a set of rules lets a level say.
#[derive(Default)]
pub(crate) struct LevelSchema {
    pub(crate) kinds: Vec<KindSchema>,
    pub(crate) sections: Vec<SectionSchema>,
    /// Names that the rules use as tags.
    pub(crate) words: Vec<String>,
    pub(crate) player_checks: Vec<fn(&PlayerDef, &mut Check<'_>)>,
    pub(crate) item_checks: Vec<fn(&ItemDef, &mut Check<'_>)>,
    pub(crate) recipe_checks: Vec<fn(&RecipeDef, &mut Check<'_>)>,
}

impl LevelSchema {
    /// Adds one of the game's sections, and says whether its name was free or only a built-in section's.
    pub(crate) fn add_section(&mut self, section: SectionSchema) -> bool {
        for known in self.sections.iter_mut().filter(|known| known.name == section.name) {
            if known.owner == Owner::Game || known.type_id == section.type_id {
                return false;
            }
            known.is_replaced = true;
        }
        self.sections.push(section);
        true
    }

    pub(crate) fn sections_in_use(&self) -> impl Iterator<Item = &SectionSchema> {
        self.sections.iter().filter(|section| !section.is_replaced)
    }

    pub(crate) fn has_section(&self, name: &str) -> bool {
        self.sections.iter().any(|section| section.name == name)
    }
}

/// How to read and write one type of settings.
pub(crate) struct SettingsSchema {
    /// The keys that it is given are someone else's to read.
    pub(super) read: fn(&Reading<'_>, &Path, &Value, &'static [&'static str]) -> Option<Settings>,
    pub(super) describe: fn(&Settings, &dyn Names) -> Result<Value, DataError>,
    pub(super) default: fn() -> Settings,
    pub(crate) shape: fn() -> Shape,
}

impl SettingsSchema {
    pub(crate) fn new<T: Default + Serialize + DeserializeOwned + Send + Sync + 'static>() -> Self {
        Self {
            read: |reading, path, value, shared| Some(Box::new(reading.read_sharing::<T>(path, value, shared)?)),
            describe: |settings, names| settings.downcast_ref::<T>().expect("they are of this type").describe(names),
            default: || Box::new(T::default()),
            shape: shape_of::<T>,
        }
    }

    /// Those of its keys that every prop has too.
    pub(crate) fn common_keys_taken(&self) -> Vec<&'static str> {
        (self.shape)().keys().iter().map(|key| key.name).filter(|key| PropDef::KEYS.contains(key)).collect()
    }
}

pub(crate) struct KindSchema {
    pub(crate) name: &'static str,
    pub(crate) also_called: &'static [&'static str],
    pub(crate) phases: &'static [&'static str],
    pub(crate) owner: Owner,
    pub(crate) traits: Traits,
    pub(crate) settings: SettingsSchema,
    /// See [`SettingsSchema::common_keys_taken`].
    pub(crate) common_keys_taken: Vec<&'static str>,
    pub(crate) ports: fn(&Settings) -> Vec<&[Wire]>,
    pub(crate) starts: fn(&Settings) -> bool,
    pub(crate) check: fn(&Settings, PropId, &mut Check<'_>),
}

impl KindSchema {
    /// Whether a key of a prop's entry is for the kind to read.
    pub(super) fn has_key(&self, key: &str) -> bool {
        !is_among(PropDef::KEYS, key) || is_among(&self.common_keys_taken, key)
    }

    /// Whether it is read as what every prop has. A kind's own key wins, unless no prop can do without the common one.
    pub(super) fn is_common_key(&self, key: &str) -> bool {
        !self.has_key(key) || is_among(&["id", "kind", "room", "at"], key)
    }
}

fn is_among(keys: &[&str], key: &str) -> bool {
    keys.iter().any(|known| known.eq_ignore_ascii_case(key))
}

/// Whether a section is made by the loader of level files, and never written by hand.
#[inline]
pub(crate) fn is_made(section: &str) -> bool {
    section.starts_with("tickwire:")
}

pub(crate) struct SectionSchema {
    pub(crate) name: &'static str,
    pub(super) type_id: TypeId,
    owner: Owner,
    /// A level that has it [is scripted](Content::is_scripted).
    pub(crate) is_script: bool,
    /// A game's section has taken its key, so it always holds its default.
    pub(super) is_replaced: bool,
    pub(crate) settings: SettingsSchema,
    pub(super) check: fn(&Content, &mut Check<'_>),
    pub(super) ids: fn(&Content) -> Vec<Tag>,
}

impl SectionSchema {
    pub(crate) fn new<S: Section>(owner: Owner) -> Self {
        Self {
            name: S::NAME,
            type_id: TypeId::of::<S>(),
            owner,
            is_script: false,
            is_replaced: false,
            settings: SettingsSchema::new::<S>(),
            check: |content, check| content.section::<S>().check(check),
            ids: |content| content.section::<S>().ids(),
        }
    }
}

/// Writes a list in order of id, so that the order in the file does not change the content hash.
pub(crate) fn by_id<T: Serialize, S: Serializer>(list: &[T], id: fn(&T) -> &Id, out: S) -> Result<S::Ok, S::Error> {
    let mut order: Vec<(&Id, usize)> = list.iter().map(id).zip(0..).collect();
    sort_by(&mut order, Ord::cmp);
    out.collect_seq(order.into_iter().map(|(_, at)| &list[at]))
}
