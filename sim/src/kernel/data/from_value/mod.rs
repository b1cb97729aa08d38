//! Reads the self-describing form into typed values, the way a person would expect.
//!
//! Keys, keywords and ids match in any letter case, `2` and `2.0` are alike, a lone text stands for a list of one,
//! and text stands for a table with only its first key. Unknown keys and ids are noted and reading goes on. Any
//! other problem stops serde, so the value is read again without that part, until all are found.

mod access;
mod node;
mod probe;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use serde::de::DeserializeOwned;

use self::node::Node;
pub(crate) use self::probe::shape_of;
use super::{DataError, Id, Names, Path, Problem, Space, Step, Tag, Value};

/// A search for the nearest id visits them all, so a level with many slips gets it for the first few only.
const MAX_SUGGESTIONS: u32 = 50;
/// How many times one value is read again to find more problems.
const MAX_RETRIES: usize = 32;

type Read<'r> = &'r mut dyn FnMut() -> Result<(), DataError>;

/// As the shared keys of a table, stands for all that its type lacks.
pub(crate) const ALL_OTHER_KEYS: &[&str] = &[""];

/// One pass over a value, and what it has found.
pub(crate) struct Reading<'a> {
    names: &'a dyn Names,
    path: RefCell<Vec<Step>>,
    /// The keys of steps that it has left, for their capacity.
    spare_keys: RefCell<Vec<String>>,
    problems: RefCell<Vec<Problem>>,
    /// Every [`Id`] met, so that its tag can be spelled out later.
    words: RefCell<BTreeMap<Tag, Id>>,
    /// Those of them that the value itself holds.
    own_words: RefCell<BTreeSet<Tag>>,
    /// Keys that another reader takes from the outermost table.
    shared_keys: Cell<&'static [&'static str]>,
    read_an_id: Cell<bool>,
    suggestions: Cell<u32>,
    /// The parts that have stopped a read of the value at hand, and are left out of the next.
    skipped: RefCell<Vec<Vec<Step>>>,
}

impl<'a> Reading<'a> {
    #[inline(never)]
    pub(crate) fn new(names: &'a dyn Names) -> Self {
        Self {
            names,
            path: RefCell::default(),
            spare_keys: RefCell::default(),
            problems: RefCell::default(),
            words: RefCell::default(),
            own_words: RefCell::default(),
            shared_keys: Cell::new(&[]),
            read_an_id: Cell::new(false),
            suggestions: Cell::new(0),
            skipped: RefCell::default(),
        }
    }

    pub(crate) fn names(&self) -> &'a dyn Names {
        self.names
    }

    /// Reads the value at `path`. Any problem is noted, and gives `None`.
    pub(crate) fn read<T: DeserializeOwned>(&self, path: &Path, value: &Value) -> Option<T> {
        self.read_sharing(path, value, &[])
    }

    /// Reads a table of which `shared_keys` are someone else's to read.
    pub(crate) fn read_sharing<T: DeserializeOwned>(
        &self,
        path: &Path,
        value: &Value,
        shared_keys: &'static [&'static str],
    ) -> Option<T> {
        let mut read = None;
        let is_sound = self.find_problems(path, shared_keys, &mut || self.read_into(value, &mut read));
        if is_sound { read } else { None }
    }

    /// The one place where a type's own `Deserialize` is called, so that the rest is compiled once.
    #[inline(never)]
    #[cold]
    fn read_into<T: DeserializeOwned>(&self, value: &Value, out: &mut Option<T>) -> Result<(), DataError> {
        *out = Some(T::deserialize(Node { reading: self, value })?);
        Ok(())
    }

    /// Reads until it has noted every problem, and says whether there were none.
    #[inline(never)]
    fn find_problems(&self, path: &Path, shared_keys: &'static [&'static str], read: Read<'_>) -> bool {
        let before = self.problems.borrow().len();
        match self.attempt(path, shared_keys, read) {
            Ok(()) => return self.problems.borrow().len() == before,
            Err(error) => self.note(error),
        }
        let mut told: BTreeSet<Path> = self.problems.borrow()[before..].iter().map(|it| it.path.clone()).collect();
        for _ in 0..MAX_RETRIES {
            let mut part = self.path.take();
            while self.skipped.borrow().contains(&part) && part.pop().is_some() {}
            if part.len() <= path.0.len() {
                break;
            }
            self.skipped.borrow_mut().push(part);
            let earlier = self.problems.borrow().len();
            let outcome = self.attempt(path, shared_keys, read);
            // What has lost a part may fail for want of it.
            let is_new = !self.skipped.borrow().iter().any(|part| part.starts_with(&self.path.borrow()));
            if let (Err(error), true) = (&outcome, is_new) {
                self.note(error);
            }
            let mut found = self.problems.borrow_mut().split_off(earlier);
            found.retain(|problem| told.insert(problem.path.clone()));
            self.problems.borrow_mut().extend(found);
            if outcome.is_ok() {
                break;
            }
        }
        self.skipped.take();
        false
    }

    /// Tries a read, and forgets its problems if it gives nothing.
    pub(crate) fn unless_problems<T>(&self, read: impl FnOnce() -> Option<T>) -> Option<T> {
        let before = self.problems.borrow().len();
        let suggestions = self.suggestions.replace(MAX_SUGGESTIONS);
        let read = read();
        self.suggestions.set(suggestions);
        self.problems.borrow_mut().truncate(before);
        read
    }

    /// A failed read leaves the path where it failed.
    fn attempt(&self, path: &Path, shared_keys: &'static [&'static str], read: Read<'_>) -> Result<(), DataError> {
        let kept = self.path.borrow().iter().zip(&path.0).take_while(|(own, new)| own == new).count();
        self.path.borrow_mut().truncate(kept);
        self.path.borrow_mut().extend_from_slice(&path.0[kept..]);
        self.shared_keys.set(shared_keys);
        read()
    }

    fn skips(&self, step: impl Fn(&Step) -> bool) -> bool {
        let is_it =
            |part: &Vec<Step>| part.split_last().is_some_and(|(last, to)| step(last) && *to == **self.path.borrow());
        self.skipped.borrow().iter().any(is_it)
    }

    /// Reads a value whose first problem is the error.
    pub(crate) fn strictly<T: DeserializeOwned>(&self, value: &Value) -> Result<T, DataError> {
        let mut read = None;
        let outcome = self.read_into(value, &mut read);
        self.first_problem(outcome)?;
        Ok(read.expect("a read that had no problem gave a value"))
    }

    #[inline(never)]
    fn first_problem(&self, outcome: Result<(), DataError>) -> Result<(), DataError> {
        if let Err(error) = outcome {
            self.note(error);
        }
        self.path.take();
        match self.problems.take().into_iter().next() {
            None => Ok(()),
            Some(Problem { path, message, .. }) if path.0.is_empty() => Err(DataError::Invalid(message)),
            Some(Problem { path, message, .. }) => Err(DataError::Invalid(format!("{path}: {message}"))),
        }
    }

    pub(crate) fn report(&self, problem: Problem) {
        self.problems.borrow_mut().push(problem);
    }

    pub(crate) fn finish(self) -> (Vec<Problem>, BTreeMap<Tag, Id>, BTreeSet<Tag>) {
        (self.problems.into_inner(), self.words.into_inner(), self.own_words.into_inner())
    }

    /// Remembers a name for its tag, and refuses a second name with the same tag.
    #[inline(never)]
    pub(crate) fn learn(&self, word: &str) {
        let word = Id::from(word);
        let known = self.words.borrow_mut().entry(word.tag()).or_insert_with(|| word.clone()).clone();
        if known != word {
            self.note(format_args!("the names `{known}` and `{word}` happen to share a 32-bit tag; rename one"));
        }
    }

    fn note(&self, message: impl core::fmt::Display) {
        self.report(Problem::error(Path(self.path.borrow().clone()), message));
    }

    /// Goes into a part of the value. A read that fails does not come out, so the path says where it failed.
    #[inline(never)]
    fn enter<'r>(&'r self, step: Step, value: &'r Value) -> Node<'r> {
        self.path.borrow_mut().push(step);
        Node { reading: self, value }
    }

    #[inline(never)]
    fn leave(&self) {
        if let Some(Step::Key(key)) = self.path.borrow_mut().pop() {
            self.spare_keys.borrow_mut().push(key);
        }
    }

    fn step_to(&self, key: &str) -> Step {
        let mut room = self.spare_keys.borrow_mut().pop().unwrap_or_default();
        room.clear();
        room.push_str(key);
        Step::Key(room)
    }

    /// The index of an id. An unknown one is noted, and stands as 0 so that reading can go on.
    fn resolve(&self, space: Space, text: &str) -> u64 {
        self.read_an_id.set(true);
        let id = Id::fold(text);
        let numbered = id.strip_prefix('#').and_then(|digits| u64::from_str_radix(digits, 16).ok());
        let found = match (space, numbered) {
            (Space::Tag, Some(tag)) => Some(u32::try_from(tag).map_or(tag, |tag| self.names.tag(tag).into())),
            (Space::Tag, None) => Some(self.names.tag(Tag::new(&id).0).into()),
            _ => self.names.index(space, &id),
        };
        found.unwrap_or_else(|| {
            self.note(format_args!("there is no {} `{id}`{}", space.noun(), self.hint(space, &id)));
            0
        })
    }

    fn hint(&self, space: Space, id: &str) -> String {
        let searched = self.suggestions.replace(self.suggestions.get() + 1);
        match (searched < MAX_SUGGESTIONS).then(|| self.names.nearest(space, id)).flatten() {
            Some(near) => format!("; did you mean `{near}`?"),
            None => format!("; declare it with [[{}]]", space.noun()),
        }
    }
}
