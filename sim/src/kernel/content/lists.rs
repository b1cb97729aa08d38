//! A level's lists of rooms, items, recipes and props, each read in order of id.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::canonical::Canonical;
use super::compile::top;
use super::ids::Sorted;
use crate::kernel::data::{Id, Path, Problem, Reading, Space, Step, Unread, Value, to_sparse_value};

#[derive(Clone, Copy)]
pub(super) enum Entries<'v> {
    Read(&'v [Value]),
    Unread(&'v [Unread<'v>]),
}

impl Entries<'_> {
    const fn len(&self) -> usize {
        match self {
            Self::Read(values) => values.len(),
            Self::Unread(unread) => unread.len(),
        }
    }
}

/// The entries of one `[[noun]]` list, and where in it each sorted id was written.
pub(super) struct List<'v> {
    noun: &'static str,
    entries: Entries<'v>,
    pub(super) places: Vec<usize>,
}

impl<'v> List<'v> {
    pub(super) fn gather(
        space: Space,
        entries: Entries<'v>,
        id_of: &dyn Fn(&Value) -> Result<String, String>,
        problems: &mut Vec<Problem>,
    ) -> (Sorted, Self) {
        let noun = space.noun();
        let id_at = |place: usize| match entries {
            Entries::Read(values) => id_of(&values[place]),
            Entries::Unread(unread) => {
                unread[place].id.map_or_else(|| id_of(&unread[place].read()), |id| Ok(Id::fold(id)))
            }
        };
        let mut note = |place, why| problems.push(Problem::error(top(noun).index(place).key("id"), why));
        let ids = (0..entries.len()).map(|place| id_at(place).map_err(|why| note(place, why)).ok()).collect();
        let (sorted, places) = Sorted::new(noun, ids, problems);
        (sorted, Self { noun, entries, places })
    }

    /// The entries' paths, in order of id.
    pub(super) fn paths(&self) -> impl Iterator<Item = Path> {
        self.places.iter().map(|&place| top(self.noun).index(place))
    }

    /// Visits the entries in order of id.
    pub(super) fn visit(&self, visit: &mut dyn FnMut(&Path, &Value)) {
        let mut path = top(self.noun).index(0);
        for &place in &self.places {
            path.0[1] = Step::Index(place);
            match self.entries {
                Entries::Read(values) => visit(&path, &values[place]),
                Entries::Unread(unread) => visit(&path, &unread[place].read()),
            }
        }
    }

    pub(super) fn read<T: Default + Serialize + DeserializeOwned>(
        &self,
        reading: &Reading<'_>,
        mut canonical: Option<&mut Canonical>,
        id: fn(&mut T) -> &mut String,
    ) -> Vec<T> {
        let mut defs = Vec::new();
        self.visit(&mut |path, entry| {
            let mut def: T = reading.read(path, entry).unwrap_or_default();
            *id(&mut def) = written_id(entry).unwrap_or_default();
            if let Some(canonical) = &mut canonical {
                to_sparse_value(&def, reading.names()).unwrap_or_default().write(canonical.push(self.noun));
            }
            defs.push(def);
        });
        defs
    }
}

pub(super) fn written_id(entry: &Value) -> Result<String, String> {
    match (entry, entry.get("id")) {
        (Value::Table(_), Some(Value::Text(id))) => Ok(Id::fold(id)),
        (Value::Table(_), Some(other)) => Err(format!("expected an id in quotes, but found {}", other.describe())),
        (Value::Table(_), None) => Err("the key `id` is missing".into()),
        (other, _) => Err(format!("expected a table, but found {}", other.describe())),
    }
}
