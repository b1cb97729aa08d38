//! What each entry of a level reads and what it changes, as far as can be told without playing it.
//!
//! Whatever is not understood, such as an id in a game's own section, is taken to be both read and changed in any way.

use std::collections::BTreeMap;

use tickwire_levels::internal::{Clause, Expectation, LevelSchema, PlayerExpectation};
use tickwire_sim::internal::{Program, open_level, rules_of};
use tickwire_sim::{Action, Content, ItemId, PropId, RecipeId, RoomId, Tag, Value};

use super::handlers;
use super::mentions::{is_final, note, note_spawner, read_by};

/// Something whose value can matter. Facts, triggers, timers, skills and the like share one set of names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Var {
    Prop(PropId),
    Item(ItemId),
    Name(Tag),
    Room(RoomId),
}

#[derive(Clone, Copy)]
pub(super) struct Read {
    pub(super) var: Var,
    /// How much of it is asked for. With 0 it is no number, but something that happens.
    pub(super) amount: u32,
    /// More of it, or its being on, never makes the answer no.
    pub(super) is_monotone: bool,
    /// A condition asks for no more than the amount, or for less.
    pub(super) is_capped: bool,
    pub(super) spends: bool,
    /// It makes the entry run, whether or not a player wants that.
    pub(super) sets_off: bool,
}

impl Read {
    pub(super) const fn of(var: Var, amount: u32) -> Self {
        Self { var, amount, is_monotone: true, is_capped: false, spends: false, sets_off: false }
    }

    pub(super) const fn cue(var: Var) -> Self {
        Self { sets_off: true, ..Self::of(var, 0) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Signal(Action),
    /// A signal that damages by so much.
    Hurts(u32),
    Adds(u32),
    Sets(i32),
    Any,
}

#[derive(Clone, Copy)]
pub(super) struct Write {
    pub(super) var: Var,
    pub(super) change: Change,
    pub(super) is_delayed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Prop(PropId),
    Recipe(RecipeId),
    /// By its place in the program.
    Handler(usize),
    /// Any other part of the level, by its top-level key.
    Section(&'static str),
    Goal,
}

pub(super) struct Entry {
    pub(super) source: Source,
    /// What a message calls it.
    pub(super) name: String,
    /// Its keys, without those that have their defaults.
    pub(super) keys: Value,
    pub(super) reads: Vec<Read>,
    pub(super) writes: Vec<Write>,
    /// What it gives or does only if a roll says so.
    pub(super) by_chance: Vec<Var>,
    /// A Lua handler decides whether it can be used.
    pub(super) is_guarded: bool,
}

impl Entry {
    pub(super) fn new(source: Source, name: String, keys: Value) -> Self {
        Self { source, name, keys, reads: Vec::new(), writes: Vec::new(), by_chance: Vec::new(), is_guarded: false }
    }

    pub(super) fn write(&mut self, var: Var, change: Change) {
        self.writes.push(Write { var, change, is_delayed: false });
    }

    /// A prop's kind, or the section that anything else is in.
    pub(super) fn kind(&self) -> &str {
        match self.source {
            Source::Section(section) => section,
            _ => self.keys.get("kind").and_then(Value::as_text).unwrap_or_default(),
        }
    }

    pub(super) fn has(&self, key: &str) -> bool {
        is_given(&self.keys, key)
    }
}

/// Whether a key has something other than nothing, false, zero or an empty list.
pub(super) fn is_given(table: &Value, key: &str) -> bool {
    match table.get(key) {
        None | Some(Value::Null | Value::Bool(false) | Value::Int(0)) => false,
        Some(Value::List(items)) => !items.is_empty(),
        Some(other) => other.as_text() != Some("0t"),
    }
}

pub(super) fn has_anywhere(value: &Value, keys: &[&str]) -> bool {
    keys.iter().any(|key| is_given(value, key))
        || value.items().iter().chain(value.entries().iter().map(|it| &it.1)).any(|inner| has_anywhere(inner, keys))
}

pub(super) fn number(table: &Value, key: &str) -> Option<i64> {
    table.get(key)?.read().ok()
}

/// A level's entries. Its props come first, each at its place among them.
#[derive(Default)]
pub(super) struct Dependencies {
    pub(super) entries: Vec<Entry>,
    pub(super) props: BTreeMap<PropId, usize>,
    pub(super) recipes: BTreeMap<RecipeId, usize>,
    pub(super) names: BTreeMap<Tag, String>,
}

impl Dependencies {
    pub(super) fn of(content: &Content, goal: &[Clause]) -> Self {
        let (level, _) = open_level(content.as_bytes()).expect("a compiled level's bytes open");
        let mut all = Self::default();
        let mut places = BTreeMap::new();
        let list = |section| level.get(section).map_or(&[][..], Value::items);
        for (at, (prop, keys)) in content.props().zip(list("prop")).enumerate() {
            let name = content.prop_id(prop).unwrap_or_default().into();
            places.insert(("prop", at), all.entries.len());
            all.props.insert(prop, all.entries.len());
            all.entries.push(Entry::new(Source::Prop(prop), name, keys.clone()));
        }
        for (at, (recipe, def)) in content.recipes().enumerate() {
            let mut entry = Entry::new(Source::Recipe(recipe), format!("the recipe {}", def.id), Value::Null);
            entry.write(all.name(&def.id), Change::Sets(1));
            places.insert(("recipe", at), all.entries.len());
            all.recipes.insert(recipe, all.entries.len());
            all.entries.push(entry);
        }
        for reference in LevelSchema::of(&rules_of(content)).references(&level) {
            let (section, at) = reference.enclosing.entry;
            let place = *places.entry((section, at)).or_insert_with(|| {
                let keys = list(section).get(at).cloned().unwrap_or_default();
                let id = keys.get("id").and_then(Value::as_text);
                let name = id.map_or_else(|| format!("`[{section}]`"), |id| format!("the {section} {id}"));
                all.entries.push(Entry::new(Source::Section(section), name, keys));
                all.entries.len() - 1
            });
            if let Some(var) = all.var(content, reference.noun, &reference.id) {
                note(&mut all.entries[place], var, &reference);
            }
        }
        all.add_unwritten(content);
        handlers::add(&mut all, content);
        all.add_goal(content, goal);
        all
    }

    pub(super) fn name(&mut self, name: &str) -> Var {
        self.names.entry(Tag::new(name)).or_insert_with(|| name.into());
        Var::Name(Tag::new(name))
    }

    pub(super) fn var(&mut self, content: &Content, noun: &str, id: &str) -> Option<Var> {
        match noun {
            "prop" => content.find_prop(id).map(Var::Prop),
            "item" => content.find_item(id).map(Var::Item),
            "room" => content.find_room(id).map(Var::Room),
            _ => Some(self.name(id)),
        }
    }

    /// What the level's keys leave to a default, and the conditions that the loader has moved out of them.
    fn add_unwritten(&mut self, content: &Content) {
        for at in 0..self.props.len() {
            if self.entries[at].kind() == "spawner" && !self.entries[at].has("enemy") {
                let sort = self.name("enemy");
                note_spawner(&mut self.entries[at], sort);
            }
        }
        for gate in &content.section::<Program>().gates {
            let of_prop = gate.prop.as_ref().map(|prop| self.props[&prop.get()]);
            let Some(at) = of_prop.or(gate.recipe.as_ref().map(|recipe| self.recipes[&recipe.get()])) else { continue };
            for condition in gate.conditions.iter().filter_map(|condition| content.describe(condition).ok()) {
                let about = ["fact", "item", "ability", "condition", "room", "prop"]
                    .into_iter()
                    .find_map(|noun| self.var(content, noun, condition.get(noun)?.as_text()?));
                self.entries[at].reads.extend(about.map(|var| read_by(&condition, var)));
            }
        }
    }

    fn add_goal(&mut self, content: &Content, goal: &[Clause]) {
        let mut entry = Entry::new(Source::Goal, "the goal".into(), Value::Null);
        entry.reads.extend(goal.iter().filter_map(|clause| self.read_by_goal(content, clause)));
        self.entries.push(entry);
    }

    /// A goal asks for an exact number, so more is only no harm if nothing can give more.
    pub(super) fn read_by_goal(&mut self, content: &Content, clause: &Clause) -> Option<Read> {
        use PlayerExpectation as Player;
        let exact = |var, amount: i64| Read { is_monotone: false, ..Read::of(var, amount.unsigned_abs() as u32) };
        let read = match &clause.expectation {
            Expectation::Prop(prop, state) => Read { is_monotone: is_final(state), ..Read::of(Var::Prop(*prop), 0) },
            Expectation::Fact(name, value) | Expectation::Player(_, Player::Fact(name, value)) => {
                let var = self.name(name);
                let mut writes = self.entries.iter().flat_map(|entry| &entry.writes).filter(|write| write.var == var);
                Read { is_monotone: writes.all(|it| it.change == Change::Sets(*value)), ..exact(var, (*value).into()) }
            }
            Expectation::Objective(id, progress) => {
                Read { is_monotone: progress.is_none(), ..Read::of(self.name(id), 0) }
            }
            Expectation::Player(_, Player::Skill(name, level)) => exact(self.name(name), (*level).into()),
            Expectation::Player(_, Player::Doing(activity)) => exact(self.name(activity), 0),
            Expectation::Player(_, Player::Has(item, count)) => exact(Var::Item(*item), (*count).min(1 << 30) as i64),
            Expectation::Player(_, Player::Wields(item)) => Read::of(Var::Item(*item), 1),
            Expectation::Player(_, Player::In(room)) if content.rooms().len() > 1 => exact(Var::Room(*room), 0),
            _ => return None,
        };
        Some(Read { is_monotone: read.is_monotone && !clause.is_negated, ..read })
    }
}

pub(super) fn is_built_in_kind(kind: &str) -> bool {
    static KINDS: std::sync::LazyLock<Vec<&str>> =
        std::sync::LazyLock::new(|| tickwire_sim::Rules::standard().kinds().collect());
    KINDS.contains(&kind)
}
