//! Stores a save's records in a world.
//!
//! A record that the level has no place for waits, in a table of its own. It goes into the next save and to the next level,
//! and so applies when its prop or item is back.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::names::SavedNames;
use super::retiming::Retiming;
use super::{Renamed, SavedGame};
use crate::kernel::data::{DataError, Names, PropId, Space, Value};
use crate::kernel::kinds::SetAside;
use crate::kernel::store::{Record, Role, Table};
use crate::kernel::tick::{Ctx, View};

pub(crate) type LeftBehind = Vec<(Record, DataError)>;

/// A saved record that this level has no place for, with the kinds that the props it names had.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Unplaced {
    pub(super) record: Record,
    pub(super) kinds: BTreeMap<String, String>,
}

impl Table for Unplaced {
    const NAME: &str = "unplaced";
    const SAVED: bool = false;
    type Key = u32;
}

impl Unplaced {
    /// The record for the next save, whose `kinds` it adds to.
    ///
    /// If an id now belongs to a prop of another kind with state of its own, the old state goes whole, with its own kinds.
    pub(super) fn to_record(&self, kinds: &mut BTreeMap<String, String>) -> Result<Record, DataError> {
        if self.kinds.iter().all(|(id, kind)| kinds.get(id).is_none_or(|now| now == kind)) {
            kinds.extend(self.kinds.clone());
            return Ok(self.record.clone());
        }
        Ok(Record { table: Self::NAME.into(), key: Value::Null, value: Value::of(self)? })
    }

    /// What [`to_record`](Self::to_record) wrote whole.
    pub(super) fn within(record: &Record) -> Option<Self> {
        Some(record).filter(|record| record.table == Self::NAME)?.value.read().ok()
    }
}

/// The stacks that wait to go back in a prop share the fate of those that it has just thrown away.
pub(super) fn discard_waiting_contents(ctx: &mut Ctx<'_>, prop: PropId) {
    let content = ctx.content;
    let is_held = |waiting: &Unplaced| {
        let holder = waiting.record.key.items().first().and_then(Value::as_text);
        holder.filter(|_| ctx.store.role_of(&waiting.record.table) == Some(Role::Slots)).is_some_and(|id| {
            let mut ids = [id].into_iter().chain(content.section::<Renamed>().later_ids(id));
            ids.find_map(|id| content.index(Space::Prop, id)) == Some(prop.0)
                && waiting.kinds.get(id).is_none_or(|kind| ctx.rules().kind_of(content, prop) == Some(kind))
        })
    };
    for number in ctx.iter::<Unplaced>().filter(|it| is_held(it.1)).map(|it| it.0).collect::<Vec<_>>() {
        ctx.remove::<Unplaced>(number);
    }
}

/// Says whether it was stored. A stack that has waited may find its slot taken, and then goes in the next that is free.
fn place(view: &mut View, names: &dyn Names, record: &Record) -> Result<bool, DataError> {
    let rules = view.rules.clone();
    let on = &rules.registry().on;
    on.check_saved.iter().try_for_each(|check| check(view, names, record))?;
    let mut record = record.clone();
    while !view.store.put_new(names, &record)? {
        let is_stack = view.store.role_of(&record.table) == Some(Role::Slots);
        let key = if let Value::List(key) = &mut record.key { &mut key[..] } else { &mut [] };
        if let ([_, Value::Int(slot)], true) = (key, is_stack) {
            *slot += 1;
        } else if let Some(other_form) = on.displaced.iter().find_map(|restate| restate(view, &record)) {
            record = other_form;
        } else {
            return Ok(false);
        }
    }
    Ok(true)
}

fn keep_waiting(view: &mut View, record: &Record, kinds: BTreeMap<String, String>) -> Result<(), DataError> {
    // As a snapshot would give it back, with its keys in order.
    let [key, value] = [&record.key, &record.value].map(|part| Value::from_bytes(&part.to_bytes()));
    let record = Record { table: record.table.clone(), key: key?, value: value? };
    let number = view.store.last_key::<Unplaced>(0..=u32::MAX).map_or(0, |last| last + 1);
    view.store.set(number, Unplaced { record, kinds });
    Ok(())
}

/// Stores a save's records, on this world's clock, and has those wait that it has no place for.
pub(crate) fn put_records(view: &mut View, save: &SavedGame) -> Result<LeftBehind, DataError> {
    let retiming = Retiming::new(save, view.now().0, view.content.tick_rate());
    let mut names = SavedNames::new(view, save, retiming);
    for copy in names.set_lost_copies_aside() {
        view.store.set(copy, SetAside);
    }
    let records = retiming.keep_timers_apart(&save.records);
    let mut records: Vec<&Record> = records.iter().collect();
    // Of two that a rename gives one key, the first is kept.
    records.sort_by_cached_key(|record| names.renames_since(record));
    let mut transient = BTreeMap::new();
    for record in records.iter().map(|record| names.begin_record(record)) {
        if view.store.role_of(&record.table) == Some(Role::Transient) {
            transient.entry((record.table.clone(), record.key.to_bytes())).or_insert(record);
        }
    }

    let mut left_behind = Vec::new();
    for record in records {
        let record = &*names.begin_record(record);
        let role = view.store.role_of(&record.table);
        if matches!(role, Some(Role::Slots | Role::Transient)) {
            names.refuse_templates();
        }
        let needed = view.rules.registry().on.needed_by_saved.iter().flat_map(|needs| needs(record));
        let needed: Vec<_> = needed.filter_map(|(table, key)| transient.get(&(table.into(), key.to_bytes()))).collect();
        let placed = (needed.iter().try_for_each(|needed| place(view, &names, needed).map(drop)))
            .and_then(|()| place(view, &names, record));
        let cause = match placed {
            _ if role == Some(Role::Transient) => continue,
            Ok(true) => continue,
            Ok(false) if names.has_read_an_item() => DataError::invalid("another record has its key"),
            // If it waited, it would come back as soon as the newer state was at its default.
            Ok(false) => {
                left_behind.push((record.clone(), DataError::invalid("newer state has its key, so it is dropped")));
                continue;
            }
            Err(cause) => names.why_absent().unwrap_or(cause),
        };
        let kinds = names.take_kinds_asked_about();
        for waiting in [record].into_iter().chain(needed.iter().map(|needed| &***needed)) {
            keep_waiting(view, waiting, kinds.clone())?;
        }
        left_behind.push((record.clone(), cause));
    }
    Ok(left_behind)
}
