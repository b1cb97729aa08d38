//! The level's own word on ids that have changed since games were saved in it.

use alloc::collections::BTreeMap;
use alloc::string::String;

use serde::{Deserialize, Serialize};

use crate::kernel::content::{Check, Content, Section};
use crate::kernel::data::{Id, Names, Space, Tag, did_you_mean};

const SPACES: [Space; 4] = [Space::Prop, Space::Item, Space::Room, Space::Recipe];

/// The level's `[renamed]` table, as a [`Section`]: old ids, each with its new one.
///
/// An id is that of a prop, an item, a room or a recipe, or a name such as a fact's or a script's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, String>")]
pub struct Renamed(BTreeMap<String, String>);

/// They are kept as text, since an [`Id`] would count as a name that the level uses.
impl From<BTreeMap<String, String>> for Renamed {
    fn from(written: BTreeMap<String, String>) -> Self {
        Self(written.iter().map(|(old, new)| (Id::fold(old), Id::fold(new))).collect())
    }
}

impl Renamed {
    pub(super) fn old_ids(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// What an id became, and what that became.
    pub(super) fn later_ids<'a>(&'a self, old: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        core::iter::successors(self.0.get(old), |id| self.0.get(*id)).take(self.0.len()).map(String::as_str)
    }
}

fn is_known(content: &Content, id: &str) -> bool {
    SPACES.iter().any(|&space| content.index(space, id).is_some()) || content.word(Tag::new(id)).is_some()
}

impl Section for Renamed {
    const NAME: &str = "renamed";

    fn check(&self, check: &mut Check<'_>) {
        let content = check.content();
        for (old, new) in &self.0 {
            let has_both = |space: Space| content.index(space, old).is_some() && content.index(space, new).is_some();
            if !self.later_ids(old).any(|id| is_known(content, id)) {
                let hint = did_you_mean(new, SPACES.iter().filter_map(|&space| content.nearest(space, new)).take(1));
                check.error(old, format_args!("nothing in the level has the id `{new}`{hint}"));
            } else if content.own_words.contains(&Tag::new(old)) && content.own_words.contains(&Tag::new(new)) {
                check.error(
                    old,
                    format_args!("the level still uses the name `{old}`; rename every use of it, in Lua too"),
                );
            } else if SPACES.into_iter().any(has_both) {
                check.error(
                    old,
                    format_args!("the level still has `{old}`, which keeps its own state; give that a new id"),
                );
            }
        }
    }
}
