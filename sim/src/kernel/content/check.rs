//! Collects what is wrong with one part of a level, each problem under the key that it concerns.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;
use core::fmt::{self, Display};

use super::Content;
use crate::kernel::data::{Id, Path, Problem};
use crate::kernel::num::{Axis, Fx, Vec3};
use crate::limits;

/// Where a prop kind or a section reports problems with its settings.
///
/// Each method takes the key that is at fault, so that the message can point at its line. An empty key means the
/// entry as a whole.
pub struct Check<'a> {
    pub(super) content: &'a Content,
    pub(super) path: Path,
    pub(super) problems: &'a mut Vec<Problem>,
}

impl fmt::Debug for Check<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check").field("path", &self.path).finish_non_exhaustive()
    }
}

impl<'a> Check<'a> {
    /// The level so far. Entries that could not be read hold their defaults.
    pub fn content(&self) -> &'a Content {
        self.content
    }

    fn path_to(&self, key: &str) -> Path {
        if key.is_empty() { self.path.clone() } else { self.path.clone().key(key) }
    }

    /// A check for one entry of the list under `key`.
    pub fn at(&mut self, key: &str, index: usize) -> Check<'_> {
        Check { content: self.content, path: self.path_to(key).index(index), problems: self.problems }
    }

    /// Stops the level from loading.
    pub fn error(&mut self, key: &str, message: impl Display) {
        self.problems.push(Problem::error(self.path_to(key), message));
    }

    /// Lets the level load, and tells the designer.
    pub fn warn(&mut self, key: &str, message: impl Display) {
        self.problems.push(Problem::warning(self.path_to(key), message));
    }

    /// Needs a value to be from `least` to `most`.
    pub fn range<T: PartialOrd + Display>(&mut self, key: &str, value: T, least: T, most: T) {
        if value < least {
            self.error(key, format!("`{key}` must be at least {least}, but is {value}"));
        } else if value > most {
            self.error(key, format!("`{key}` must be at most {most}, but is {value}"));
        }
    }

    /// Needs exactly one of some keys to be given.
    pub fn exactly_one(&mut self, keys: &[(&str, bool)]) {
        let names = |given: bool| keys.iter().filter(|key| key.1 == given).map(|key| key.0).collect::<Vec<_>>();
        match names(true)[..] {
            [_] => {}
            [] => self.error("", format!("this needs one of the keys {}", names(false).join(", "))),
            [first, second, ..] => self.error(second, format!("give either `{first}` or `{second}`, not both")),
        }
    }

    /// Needs `key`, if it is given, to come with another.
    pub fn only_with(&mut self, key: &str, is_given: bool, other: &str, other_is_given: bool) {
        if is_given && !other_is_given {
            self.error(key, format!("`{key}` needs `{other}` beside it"));
        }
    }

    /// Needs the ids of a list's entries to differ.
    pub fn distinct<'i>(&mut self, noun: &str, ids: impl Iterator<Item = &'i Id>) {
        let mut seen = BTreeMap::new();
        for (index, id) in ids.enumerate() {
            let first = *seen.entry(id).or_insert(index);
            let path = |at: usize| self.path.clone().index(at).key("id");
            if first != index {
                let message = format!("two {noun}s have the id `{id}`; rename one");
                self.problems.push(Problem { first: Some(path(first)), ..Problem::error(path(index), message) });
            }
        }
    }

    /// Needs a length or a speed to be neither negative nor past the limit.
    pub fn length(&mut self, key: &str, metres: Fx) {
        self.range(key, metres, Fx::ZERO, Fx::int(limits::METRES));
    }

    /// Needs a point to be within the limit.
    pub fn point(&mut self, key: &str, point: Vec3) {
        if Axis::ALL.into_iter().any(|axis| point[axis].abs() > Fx::int(limits::METRES)) {
            self.error(key, format!("{point} is more than {} m from the origin", limits::METRES));
        }
    }
}
