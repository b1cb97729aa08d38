//! The link between dense indices and the string ids that they stand for.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// A family of ids, each with a serde name that marks its indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Room,
    Item,
    Recipe,
    Prop,
    Tag,
}

impl Space {
    #[inline]
    pub(crate) fn of_mark(mark: &str) -> Option<Self> {
        match mark {
            "tickwire::Room" => Some(Self::Room),
            "tickwire::Item" => Some(Self::Item),
            "tickwire::Recipe" => Some(Self::Recipe),
            "tickwire::Prop" => Some(Self::Prop),
            "tickwire::Tag" => Some(Self::Tag),
            _ => None,
        }
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Room => "room",
            Self::Item => "item",
            Self::Recipe => "recipe",
            Self::Prop => "prop",
            Self::Tag => "name",
        }
    }
}

/// The one key of a table that stands for a moment, by the ticks until it comes.
pub const AHEAD: &str = "tickwire:ahead";

/// What the codecs need to know of a level.
pub(crate) trait Names {
    fn name(&self, space: Space, index: u64) -> Option<&str>;
    /// The index of an id that is already trimmed and folded.
    fn index(&self, space: Space, id: &str) -> Option<u64>;
    /// The id that an unknown one is most likely a slip for.
    fn nearest(&self, _: Space, _: &str) -> Option<&str> {
        None
    }

    /// The rate at which durations are written as ticks, or `None` to leave them as they are.
    fn tick_rate(&self) -> Option<u32> {
        None
    }

    /// The tag that a stored one now stands for.
    fn tag(&self, stored: u32) -> u32 {
        stored
    }

    /// What a stored [`Moment`](crate::Moment) is on the clock of the world that reads it.
    fn moment(&self, stored: u64) -> u64 {
        stored
    }

    /// What a stored number of ticks is at that world's rate.
    fn tick_count(&self, stored: u32) -> u32 {
        stored
    }

    /// The moment from which others are written as a distance, under the key [`AHEAD`], or `None` to leave them as they are.
    fn present(&self) -> Option<u64> {
        None
    }

    /// Hears of a field that a type chose to leave out of what it wrote.
    fn skipped(&self, _field: &str) {}
}

/// For data that belongs to no level.
pub(crate) struct NoNames;

impl Names for NoNames {
    fn name(&self, _: Space, _: u64) -> Option<&str> {
        None
    }

    fn index(&self, _: Space, _: &str) -> Option<u64> {
        None
    }
}

/// Names that also read back a handle that has none, which is written as `#` and its number in hex.
pub(crate) struct OrByNumber<'a> {
    pub(crate) names: &'a dyn Names,
    pub(crate) is_allowed: fn(Space, u64) -> bool,
}

impl Names for OrByNumber<'_> {
    fn name(&self, space: Space, index: u64) -> Option<&str> {
        self.names.name(space, index)
    }

    fn index(&self, space: Space, id: &str) -> Option<u64> {
        let number = || u64::from_str_radix(id.strip_prefix('#')?, 16).ok();
        self.names.index(space, id).or_else(|| number().filter(|&number| (self.is_allowed)(space, number)))
    }

    fn nearest(&self, space: Space, id: &str) -> Option<&str> {
        self.names.nearest(space, id)
    }

    fn tag(&self, stored: u32) -> u32 {
        self.names.tag(stored)
    }

    fn moment(&self, stored: u64) -> u64 {
        self.names.moment(stored)
    }
}

/// The known name that `wrong` is most likely a slip for, if any is close. Ties go to the first.
pub(crate) fn nearest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = wrong.to_ascii_lowercase();
    let allowed = wrong.len().div_ceil(3).min(8);
    let score = |name: &str| {
        let (short, long) = if name.len() < wrong.len() { (name, &*wrong) } else { (&*wrong, name) };
        let close = long.len() - short.len() <= allowed && long.len() <= 128;
        let edits = close.then(|| edits(short.as_bytes(), long.as_bytes())).filter(|&edits| edits <= allowed);
        edits.or_else(|| (short.len() >= 3 && long.contains(short)).then(|| allowed + long.len() - short.len()))
    };
    known.into_iter().filter_map(|name| Some((score(name)?, name))).min_by_key(|&(edits, _)| edits).map(|best| best.1)
}

/// The tail of a message about an unknown name: the nearest known one, or the whole list if it is short.
pub fn did_you_mean<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(wrong, known.iter().copied()) {
        Some(name) => format!("; did you mean `{name}`?"),
        None if (1..=48).contains(&known.len()) => format!("; the choices are {}", known.join(", ")),
        None => String::new(),
    }
}

/// Insertions, deletions, changes and swaps of neighbours between two words.
fn edits(a: &[u8], b: &[u8]) -> usize {
    let mut rows = [[0_usize; 129]; 3];
    rows[0] = core::array::from_fn(|at| at);
    for i in 1..=a.len() {
        let row = i % 3;
        let above = (i + 2) % 3;
        let twice_above = (i + 1) % 3;
        rows[row][0] = i;
        for j in 1..=b.len() {
            let changed = rows[above][j - 1] + usize::from(a[i - 1] != b[j - 1]);
            let mut best = changed.min(rows[above][j] + 1).min(rows[row][j - 1] + 1);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                best = best.min(rows[twice_above][j - 2] + 1);
            }
            rows[row][j] = best;
        }
    }
    rows[a.len() % 3][b.len()]
}
