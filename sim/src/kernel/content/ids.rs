//! A level's ids in sorted order. An id's place in that order is its handle.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::kernel::data::{Id, Names, Path, Problem, PropId, Space, nearest};

/// Ids end to end in one string, which costs four bytes each beyond their letters.
#[derive(Clone, Default)]
pub(super) struct Sorted {
    letters: String,
    ends: Vec<u32>,
}

impl Sorted {
    /// Sorts the ids of `[[noun]]` entries, and gives each one's place in the file. Bad ids and repeats are left out.
    pub(super) fn new(noun: &str, ids: Vec<Option<String>>, problems: &mut Vec<Problem>) -> (Self, Vec<usize>) {
        let path = |place: usize| Path::default().key(noun).index(place).key("id");
        let mut ids: Vec<(String, usize)> = ids.into_iter().zip(0..).filter_map(|(id, at)| Some((id?, at))).collect();
        ids.sort_unstable();
        let mut sorted = Self::default();
        let mut places = Vec::<usize>::with_capacity(ids.len());
        for (id, place) in ids {
            if let Some(fault) = fault(&id) {
                problems.push(Problem::error(path(place), fault));
            } else if let Some(&first) = places.last().filter(|_| sorted.get(places.len() - 1) == Some(&id)) {
                let message = format!("two {noun}s have the id `{id}`; rename one");
                problems.push(Problem { first: Some(path(first)), ..Problem::error(path(place), message) });
            } else {
                sorted.letters.push_str(&id);
                sorted.ends.push(sorted.letters.len() as u32);
                places.push(place);
            }
        }
        sorted.letters.shrink_to_fit();
        sorted.ends.shrink_to_fit();
        (sorted, places)
    }

    pub(super) fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)? as usize;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        Some(&self.letters[start..end])
    }

    fn find(&self, id: &str) -> Option<usize> {
        let mut low = 0;
        let mut high = self.ends.len();
        while low < high {
            let middle = low.midpoint(high);
            match self.get(middle)?.cmp(id) {
                core::cmp::Ordering::Less => low = middle + 1,
                core::cmp::Ordering::Equal => return Some(middle),
                core::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}

fn fault(id: &str) -> Option<String> {
    if id.is_empty() {
        Some("an id cannot be empty".into())
    } else if let Err(cause) = Id::check_length(id) {
        Some(cause.to_string())
    } else if id.starts_with('#') {
        Some(format!("the id `{id}` begins with `#`, which is kept for spawned props"))
    } else if id.chars().any(char::is_control) {
        Some(format!("the id {id:?} holds a control character"))
    } else {
        None
    }
}

#[derive(Clone, Default)]
pub(super) struct Ids {
    pub(super) rooms: Sorted,
    pub(super) items: Sorted,
    pub(super) recipes: Sorted,
    pub(super) props: Sorted,
    pub(super) tick_rate: u32,
}

impl Ids {
    fn of(&self, space: Space) -> Option<&Sorted> {
        match space {
            Space::Room => Some(&self.rooms),
            Space::Item => Some(&self.items),
            Space::Recipe => Some(&self.recipes),
            Space::Prop => Some(&self.props),
            Space::Tag => None,
        }
    }
}

impl Names for Ids {
    fn name(&self, space: Space, index: u64) -> Option<&str> {
        self.of(space)?.get(usize::try_from(index).ok()?)
    }

    fn index(&self, space: Space, id: &str) -> Option<u64> {
        match id.strip_prefix('#').filter(|_| space == Space::Prop) {
            Some(digits) => u64::from_str_radix(digits, 16).ok().filter(|&spawned| spawned >= PropId::SPAWNED_BIT),
            None => self.of(space)?.find(id).map(|index| index as u64),
        }
    }

    fn nearest(&self, space: Space, id: &str) -> Option<&str> {
        let sorted = self.of(space)?;
        nearest(id, (0..).map_while(|index| sorted.get(index)))
    }

    fn tick_rate(&self) -> Option<u32> {
        Some(self.tick_rate)
    }
}
