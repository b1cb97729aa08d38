//! The ids that a level declares, read from it as it was written, so that its scripts are checked even if it has errors.

use std::collections::BTreeMap;

use tickwire_sim::internal::did_you_mean;
use tickwire_sim::{Id, PropState, Rules, Shape, Value};

use crate::collect::CollectOrdered;
use crate::files::schema::{LevelSchema, id_at, key_named, list_at};

pub(super) struct Vocabulary {
    /// By noun. A noun that is not here is any text.
    ids: BTreeMap<&'static str, Vec<Id>>,
    /// The commands that the game's own code takes.
    commands: Vec<&'static str>,
    /// Each prop's kind, and each kind's phases.
    kinds: BTreeMap<Id, &'static str>,
    phases: BTreeMap<&'static str, Vec<&'static str>>,
}

impl Vocabulary {
    pub(super) fn of(rules: &Rules, schema: &LevelSchema, level: &Value) -> Self {
        let declared =
            |key: &str| list_at(level, key).iter().filter_map(|entry| id_at(entry, "id")).collect::<Vec<_>>();
        let words = |words: &mut dyn Iterator<Item = &str>| words.map(Id::from).collect::<Vec<_>>();
        let props = |wanted: &dyn Fn(&Value) -> bool| {
            list_at(level, "prop").iter().filter(|prop| wanted(prop)).filter_map(|prop| id_at(prop, "id")).collect()
        };
        let states = words(&mut PropState::ALL.into_iter().map(PropState::name).chain(["removed"]));
        let rooms = Some(declared("room")).filter(|rooms| !rooms.is_empty()).unwrap_or_else(|| vec!["world".into()]);
        let mortals = [declared("enemy"), vec!["player".into()]].concat();
        let spawned = list_at(level, "prop").iter().filter_map(|prop| id_at(prop, "enemy")).chain(["enemy".into()]);
        let mortals: Vec<Id> = mortals.into_iter().chain(spawned).collect();
        let mut ids = BTreeMap::from([
            ("template", props(&|prop| prop.get("template") == Some(&Value::Bool(true)))),
            ("usable", props(&|prop| schema.is_usable(prop))),
            ("kind", [declared("prop"), mortals.clone()].concat()),
            ("mortal", mortals),
            ("room", rooms),
            ("phase", [states.clone(), words(&mut rules.phases(None))].concat()),
            ("state", states),
            ("action", words(&mut actions(schema))),
            ("entry", [declared("entry"), vec!["stop".into()]].concat()),
        ]);
        ids.extend(["prop", "item", "recipe", "enemy"].map(|noun| (noun, declared(noun))));
        for list in ids.values_mut() {
            list.sort();
            list.dedup();
        }
        let kind_of = |prop| Some((id_at(prop, "id")?, schema.kind_of(prop)?.0));
        Self {
            ids,
            commands: rules.commands().collect(),
            kinds: list_at(level, "prop").iter().filter_map(kind_of).collect_map(),
            phases: rules.kinds().map(|kind| (kind, rules.phases(Some(kind)).collect())).collect_map(),
        }
    }

    pub(super) fn ids(&self, noun: &str) -> Option<&[Id]> {
        self.ids.get(noun).map(Vec::as_slice)
    }

    fn has(&self, noun: &str, id: &Id) -> bool {
        self.ids(noun).is_none_or(|ids| ids.binary_search(id).is_ok())
    }

    /// Why a prop is never in a phase that other kinds have, if it is not.
    pub(super) fn lacks_phase(&self, prop: &Id, phase: &Id) -> Option<String> {
        let kind = self.kinds.get(prop).filter(|_| self.has("phase", phase) && !self.has("state", phase))?;
        let phases = self.phases.get(kind).filter(|phases| !phases.contains(&&**phase))?;
        let known = self.ids("state")?.iter().map(|state| &**state).chain(phases.iter().copied());
        Some(format!("a {kind} is never `{phase}`{}", did_you_mean(phase, known)))
    }

    /// What is wrong with an id as one of a noun, if anything.
    pub(super) fn fault(&self, noun: &str, id: &Id) -> Option<String> {
        let hint = || did_you_mean(id, self.ids(noun).into_iter().flatten().map(|id| &**id));
        Some(match noun {
            "command" if self.commands.contains(&&**id) => format!("the game's own code takes the command `{id}`"),
            _ if self.has(noun, id) => return None,
            "template" | "usable" if !self.has("prop", id) => return self.fault("prop", id),
            "template" => format!("`{id}` is no template; add `template = true` to that prop"),
            "usable" => format!("players do not use `{id}`, as its `activation` is not `action`; try `on.activate`"),
            "mortal" => format!("there is no enemy `{id}`{}", hint()),
            "kind" => format!("there is no enemy or prop `{id}`{}", hint()),
            _ => format!("there is no {noun} `{id}`{}", hint()),
        })
    }
}

/// The words that a wire's `action` takes.
fn actions(schema: &LevelSchema) -> impl Iterator<Item = &'static str> {
    fn under<'s>(shape: &'s Shape, key: &str) -> Option<&'s Shape> {
        let Shape::List(entry) = shape else { return None };
        Some(&key_named(entry.keys(), key)?.shape)
    }
    let action = key_named(schema.level.keys(), "prop").and_then(|it| under(under(&it.shape, "outputs")?, "action"));
    if let Some(Shape::Choice(words)) = action { &words[..] } else { &[] }.iter().map(|word| word.0)
}
