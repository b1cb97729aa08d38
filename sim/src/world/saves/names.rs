//! Reads a save's ids as the level that it is loaded into has them.

use alloc::borrow::Cow;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::placing::Unplaced;
use super::retiming::Retiming;
use super::{Renamed, SavedGame};
use crate::kernel::content::Content;
use crate::kernel::data::{DataError, Id, Names, PropId, Space, Tag, Value};
use crate::kernel::kinds::{Placement, Spawned};
use crate::kernel::store::{Record, Table};
use crate::kernel::tick::{Rules, View};

/// The tables in which a name is always the level's, even if it is also a word of the rules.
const OF_LEVEL_NAMES: [&str; 9] = [
    "ability",
    "audience",
    "condition",
    "fact",
    "named timer",
    "script",
    "skill",
    "tickwire:objective",
    "tickwire:own fact",
];

pub(super) struct SavedNames<'a> {
    content: Arc<Content>,
    rules: Rules,
    save: &'a SavedGame,
    retiming: Retiming,
    /// Names that the level no longer uses, with those that it says have replaced them.
    tags: BTreeMap<Tag, Tag>,
    reads_level_names: Cell<bool>,
    refuses_templates: Cell<bool>,
    has_read_an_item: Cell<bool>,
    /// The kinds that go with the record that is being read, if they are not the save's.
    own_kinds: RefCell<Option<BTreeMap<String, String>>>,
    asked_about: RefCell<BTreeSet<String>>,
    lost_copies: BTreeSet<String>,
}

fn template_in(record: &Record) -> Option<&str> {
    Some(record).filter(|record| record.table == Spawned::NAME)?.value.get("template")?.as_text()
}

impl<'a> SavedNames<'a> {
    pub(super) fn new(view: &View, save: &'a SavedGame, retiming: Retiming) -> Self {
        let content = view.content.clone();
        let renamed = content.section::<Renamed>();
        let is_word = |word: &str| content.word(Tag::new(word)).is_some();
        let replaced = |old: &str| Some((Tag::new(old), Tag::new(renamed.later_ids(old).find(|new| is_word(new))?)));
        let tags =
            renamed.old_ids().filter(|old| !content.own_words.contains(&Tag::new(old))).filter_map(replaced).collect();
        Self {
            content,
            rules: view.rules.clone(),
            save,
            retiming,
            tags,
            reads_level_names: Cell::new(false),
            refuses_templates: Cell::new(false),
            has_read_an_item: Cell::new(false),
            own_kinds: RefCell::default(),
            asked_about: RefCell::default(),
            lost_copies: BTreeSet::new(),
        }
    }

    /// Gives the record to read, which is the one inside if it was saved with kinds of its own.
    pub(super) fn begin_record<'r>(&self, record: &'r Record) -> Cow<'r, Record> {
        let (inner, own_kinds) = Unplaced::within(record).map(|whole| (whole.record, whole.kinds)).unzip();
        let record = inner.map_or(Cow::Borrowed(record), Cow::Owned);
        self.reads_level_names.set(OF_LEVEL_NAMES.contains(&&*record.table));
        self.own_kinds.replace(own_kinds);
        self.refuses_templates.set(false);
        self.has_read_an_item.set(false);
        // Reading stops at the key of a copy that is set aside, and the kind of its template must still be noted.
        self.asked_about.replace(template_in(&record).map(String::from).into_iter().collect());
        record
    }

    /// Every prop that this record names was in the world, so one that has become a template has gone.
    pub(super) fn refuse_templates(&self) {
        self.refuses_templates.set(true);
    }

    pub(super) fn has_read_an_item(&self) -> bool {
        self.has_read_an_item.get()
    }

    /// How many times the name of a fact, or the like, has changed since this record of it was saved.
    pub(super) fn renames_since(&self, record: &Record) -> usize {
        if self.tags.is_empty() || !OF_LEVEL_NAMES.contains(&&*record.table) {
            return 0;
        }
        let renamed = self.content.section::<Renamed>();
        let tags =
            record.key.items().iter().chain([&record.key]).filter_map(|part| self.content.read::<Tag>(part).ok());
        let old_ids = tags.filter_map(|tag| renamed.old_ids().find(|old| Tag::new(old) == tag));
        old_ids.map(|old| renamed.later_ids(old).count()).sum()
    }

    /// A copy whose template or room has gone is then unknown, so that all its records wait together.
    pub(super) fn set_lost_copies_aside(&mut self) -> Vec<PropId> {
        let (mut copies, mut lost) = (BTreeSet::new(), BTreeSet::new());
        for record in &self.save.records {
            let record = self.begin_record(record);
            let Some(id) = record.key.as_text() else { continue };
            let is_lost = if let Some(template) = template_in(&record) {
                copies.insert(String::from(id));
                self.index(Space::Prop, template).is_none_or(|index| !self.content.is_template(PropId(index)))
            } else {
                let room = record.value.get("room").filter(|_| record.table == Placement::NAME);
                room.and_then(Value::as_text).is_some_and(|room| self.index(Space::Room, room).is_none())
            };
            lost.extend(is_lost.then(|| String::from(id)));
        }
        self.lost_copies = &copies & &lost;
        self.lost_copies.iter().filter_map(|id| self.content.index(Space::Prop, id)).map(PropId).collect()
    }

    /// Why the record that is being read cannot name a prop, where that is more than that the level lacks the id.
    pub(super) fn why_absent(&self) -> Option<DataError> {
        self.asked_about.borrow().iter().find_map(|id| {
            if self.lost_copies.contains(id) {
                return Some(DataError::Invalid(format!(
                    "the template or room of the copy `{id}` has gone, or changed its kind"
                )));
            }
            let prop = self.content.find_prop(id)?;
            if self.is_refused_template(prop) {
                return Some(DataError::Invalid(format!("`{id}` is now a template")));
            }
            let (then, now) = (self.saved_kind(id)?, self.rules.kind_of(&self.content, prop)?);
            (then != now).then(|| DataError::Invalid(format!("the kind of `{id}` was `{then}`, and is now `{now}`")))
        })
    }

    fn is_refused_template(&self, prop: PropId) -> bool {
        self.refuses_templates.get() && self.content.is_template(prop)
    }

    fn saved_kind(&self, id: &str) -> Option<String> {
        self.own_kinds.borrow().as_ref().unwrap_or(&self.save.kinds).get(id).cloned()
    }

    /// The kinds that the props had which have been asked about since the last call.
    pub(super) fn take_kinds_asked_about(&self) -> BTreeMap<String, String> {
        let ids = self.asked_about.take().into_iter();
        ids.filter_map(|id| Some((id.clone(), self.saved_kind(&id)?))).collect()
    }

    /// The props that the save knows of, and so has started.
    pub(super) fn known_props(self) -> BTreeSet<PropId> {
        let others = self.save.records.iter().filter_map(Unplaced::within).map(|whole| whole.kinds);
        let mut known = BTreeSet::new();
        for kinds in others.chain([self.save.kinds.clone()]) {
            let ids: Vec<String> = kinds.keys().cloned().collect();
            self.own_kinds.replace(Some(kinds));
            known.extend(ids.iter().filter_map(|id| self.index(Space::Prop, id)).map(PropId));
        }
        known
    }
}

impl Names for SavedNames<'_> {
    fn name(&self, space: Space, index: u64) -> Option<&str> {
        Names::name(&*self.content, space, index)
    }

    /// A prop that has changed its kind is another prop.
    fn index(&self, space: Space, id: &str) -> Option<u64> {
        let content = &*self.content;
        let find = |id: &str| {
            content
                .index(space, id)
                .or_else(|| content.section::<Renamed>().later_ids(id).find_map(|new| content.index(space, new)))
        };
        let index = find(id).or_else(|| find(self.save.renames.get(&Id::from(id))?));
        if space != Space::Prop {
            self.has_read_an_item.update(|has| has || space == Space::Item);
            return index;
        }
        self.asked_about.borrow_mut().insert(id.into());
        let kind_now = |index: u64| self.rules.kind_of(content, PropId(index));
        let index = index.filter(|&index| !self.lost_copies.contains(id) && !self.is_refused_template(PropId(index)));
        index.filter(|&index| self.saved_kind(id).is_none_or(|kind| kind_now(index) == Some(&kind)))
    }

    fn tag(&self, stored: u32) -> u32 {
        let is_the_levels = self.reads_level_names.get() || self.content.word(Tag(stored)).is_none();
        self.tags.get(&Tag(stored)).filter(|_| is_the_levels).map_or(stored, |new| new.0)
    }

    fn moment(&self, stored: u64) -> u64 {
        self.retiming.moment(stored)
    }

    fn tick_count(&self, stored: u32) -> u32 {
        u32::try_from(self.retiming.scale(stored.into())).unwrap_or(u32::MAX)
    }
}
