//! The `[entity.NAME]` tables for one class.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::Value;

use super::classes::{Class, Member, reference, word};
use super::locks::LOCKS;
use super::words::{ENEMIES, NOT_WIRES, PLAYERS, has_any_word, words};
use crate::collect::CollectOrdered;
use crate::import::inputs::stem;
use crate::import::model::{Field, folded};
use crate::import::write::{table, text};

pub(super) type Keys = Vec<(String, Value)>;

/// What a rule depends on besides its own class.
pub(super) struct Context {
    pub(super) rooms: BTreeSet<String>,
    pub(super) names: BTreeSet<String>,
    pub(super) has_locks: bool,
    /// Whether some class of spawn point is named for the player or the start.
    pub(super) has_player_class: bool,
}

fn is_text(field: &Field) -> bool {
    matches!(field, Field::Text(_))
}

fn set(keys: Vec<(&str, Option<Value>)>) -> Keys {
    keys.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
}

fn when(field: &str, value: Value, mut rule: Keys) -> Keys {
    rule.insert(0, ("when".into(), table([(field, value)])));
    rule
}

/// A lone text needs no list round it.
fn as_wires(all: Vec<Value>) -> Option<Value> {
    match &all[..] {
        [] => None,
        [only @ Value::Text(_)] => Some(only.clone()),
        _ => Some(Value::List(all)),
    }
}

/// Which of a class of spawn points are the players'.
pub(super) enum Players<'c> {
    All,
    None,
    /// Nothing says whose they are. They may be where exits lead.
    Unknown,
    /// Those with one of these values in a field.
    With(&'c str, BTreeSet<String>),
    /// Those with none of them.
    Without(&'c str, BTreeSet<String>),
}

impl Players<'_> {
    pub(super) fn include(&self, member: &Member<'_>) -> bool {
        let has = |field, values: &BTreeSet<String>| {
            member.get(field).and_then(|it| word(&it)).is_some_and(|it| values.contains(&it))
        };
        match self {
            Self::All => true,
            Self::None | Self::Unknown => false,
            Self::With(field, values) => has(field, values),
            Self::Without(field, values) => !has(field, values),
        }
    }
}

impl Class<'_> {
    pub(super) fn players(&self, context: &Context) -> Players<'_> {
        let saying = |list: &'static str| {
            let field = self.find(|_, field| word(field).is_some_and(|value| has_any_word(&value, list)))?;
            Some((field, self.words(field).into_iter().filter(|value| has_any_word(value, list)).collect_set()))
        };
        let is_among_enemies = |it: &Member<'_>| it.entity.is_some_and(|it| has_any_word(it.layer.name(), ENEMIES));
        if !self.is(&["spawn"]) {
            Players::None
        } else if has_any_word(self.name, PLAYERS) {
            Players::All
        } else if let Some((field, values)) = saying(PLAYERS) {
            Players::With(field, values)
        } else if has_any_word(self.name, "start starting") {
            Players::All
        } else if self.members.iter().all(is_among_enemies) {
            Players::None
        } else if context.has_player_class {
            let names_enemy = self.field(ENEMIES, is_text).or(self.field("type kind", is_text)).is_some();
            if names_enemy || saying(ENEMIES).is_some() { Players::None } else { Players::Unknown }
        } else if let Some(field) = self.field(ENEMIES, is_text) {
            Players::Without(field, self.words(field))
        } else {
            saying(ENEMIES).map_or(Players::All, |(field, values)| Players::Without(field, values))
        }
    }

    /// One rule, or several if only some members are players' or lead elsewhere.
    pub(super) fn rules(&self, kind: &str, context: &Context) -> Vec<Keys> {
        if kind == "spawn" {
            let [player, enemy] = ["spawn", "spawner"].map(|kind| self.keys(kind, context));
            let list = |values: BTreeSet<String>| Value::List(values.into_iter().map(text).collect());
            return match self.players(context) {
                Players::All => vec![player],
                Players::None => vec![enemy],
                Players::Unknown => Vec::new(),
                Players::With(field, values) => vec![when(field, list(values), player), enemy],
                Players::Without(field, values) => vec![when(field, list(values), enemy), player],
            };
        }
        // An exit that leads to nothing here is a plate, or a door if it is locked.
        let staying = match (kind, self.lock()) {
            ("portal", Some((field, _))) if self.is_always_set(field) => vec![self.keys("door", context)],
            ("portal", Some((field, _))) => {
                vec![when(field, text("*"), self.keys("door", context)), self.keys("plate", context)]
            }
            _ => vec![self.keys(if kind == "portal" { "plate" } else { kind }, context)],
        };
        let Some((field, portal)) = self.portal(kind, context) else { return staying };
        if self.is_always_set(field) {
            return vec![portal];
        }
        [when(field, text("*"), portal)].into_iter().chain(staying).collect()
    }

    /// The field that names its key, and that as an item.
    fn lock(&self) -> Option<(&str, Value)> {
        let named = self.field(LOCKS, is_text).or(self.field("key", |field| matches!(field, Field::Reference(_))));
        let shared = self.key.as_ref().map(|(field, item)| (&**field, item.clone()));
        shared.or(named.map(|field| (field, reference(field))))
    }

    /// A field that has each of its values twice.
    fn pairing(&self) -> Option<&str> {
        let is_paired = |(name, values): &(&String, &Vec<Field>)| {
            let mut counts = BTreeMap::<_, usize>::new();
            for value in *values {
                *counts.entry(word(value)).or_default() += 1;
            }
            let is_other = has_any_word(name, NOT_WIRES) || self.lock().is_some_and(|lock| lock.0 == *name);
            !is_other && counts.iter().all(|(value, &count)| value.is_some() && count == 2)
        };
        self.columns.iter().find(is_paired).map(|column| &**column.0)
    }

    /// Wires for the fields that hold them. One called `closes` does only that.
    fn wires(&self, delay: Option<Value>) -> Option<Value> {
        let wire = |field: &String| {
            let action = has_any_word(field, "close shut").then(|| text("close"));
            let keys = set(vec![("to", Some(reference(field))), ("action", action), ("delay", delay.clone())]);
            if keys.len() > 1 { Value::Table(keys) } else { reference(field) }
        };
        as_wires(self.outputs.iter().map(wire).collect())
    }

    /// A field that holds a room's name or points at a place, with the rule for the members that have it.
    fn portal(&self, kind: &str, context: &Context) -> Option<(&str, Keys)> {
        let is_among = |known: &BTreeSet<String>, field: &Field| {
            field.to_text().is_some_and(|to| known.contains(&folded(&stem(&to))))
        };
        let room = self.find(|name, field| {
            let is_named = has_any_word(name, "to target destination dest map level room next");
            is_text(field) && is_among(&context.rooms, field) && (is_named || kind == "portal" && name != "name")
        });
        let place = self.find(|name, field| match field {
            Field::Reference(_) | Field::Cell(_) => {
                kind != "plate" && has_any_word(name, "to target destination dest link out exit ref")
            }
            _ => {
                let is_named =
                    has_any_word(name, "to target destination dest arrive arrival spot spawn entrance door at");
                room.is_some_and(|room| room != name) && is_named && is_among(&context.names, field)
            }
        });
        let place = place.or_else(|| self.pairing().filter(|_| kind == "portal" && room.is_none()));
        let is_way = ["door", "portal", "plate"].contains(&kind);
        let field = room.or(place).filter(|&field| is_way && !self.inputs.contains(field))?;
        let lock = self.lock().map(|lock| lock.1);
        let keys = vec![
            ("kind", Some(text("portal"))),
            ("to_room", room.filter(|_| place.is_some()).map(reference)),
            ("to", place.or(room).map(reference)),
            // One behind a locked door is walked into.
            ("activation", (kind == "door" && lock.is_none()).then(|| text("action"))),
            ("key", lock),
        ];
        Some((field, set(keys)))
    }

    fn keys(&self, kind: &str, context: &Context) -> Keys {
        let is_flag = |field: &Field| matches!(field, Field::Bool(_));
        let is_amount = |field: &Field| matches!(field, Field::Number(amount) if *amount > 0.0);
        let colour = self.field("color colour", is_text).filter(|it| !it.contains('}') && !self.inputs.contains(*it));
        let colour = colour.map(|name| (name, text(format!("key_${{{name}}}"))));
        let from = |names: &str, fits: fn(&Field) -> bool| self.field(names, fits).map(reference);
        let indirect = |is_indirect: bool| ("activation", is_indirect.then(|| text("indirect")));
        let mut keys = match kind {
            "door" => vec![
                ("key", self.lock().or(colour).map(|lock| lock.1)),
                ("locked", from("locked", is_flag)),
                ("open", from("open opened", is_flag)),
                indirect(has_any_word(self.name, "secret hidden")),
            ],
            "pickup" => {
                let own = Some(words(self.name).join("_")).filter(|id| !id.is_empty()).unwrap_or_else(|| "item".into());
                let named = self.field("item type kind power content", is_text).map(|name| (name, reference(name)));
                let shared = self.key.as_ref().map(|(field, item)| (&**field, item.clone()));
                let named = shared.or(named).or(colour.filter(|_| has_any_word(self.name, "key")));
                let defaults = named.as_ref().filter(|named| !self.is_always_set(named.0));
                let defaults = defaults.map(|named| table([(named.0, text(&own))]));
                let item = named.map_or_else(|| text(own), |named| named.1);
                vec![("item", Some(item)), ("count", from("count amount quantity", is_amount)), ("defaults", defaults)]
            }
            "container" => vec![("items", from("content item loot", is_text)), ("key", self.lock().map(|lock| lock.1))],
            "spawner" => vec![
                ("enemy", from("type kind", is_text).or(from(ENEMIES, is_text))),
                ("health", from("hp health life", is_amount)),
                ("running", (!self.is_target && self.inputs.is_empty()).then_some(Value::Bool(true))),
            ],
            "switch" if self.is_lamp => vec![indirect(true)],
            "switch" => vec![("unlock_targets", context.has_locks.then_some(Value::Bool(true)))],
            _ => Vec::new(),
        };
        if !["spawn", "solid"].contains(&kind) {
            let outputs = self.wires(from("delay", is_amount));
            let inputs = as_wires(self.inputs.iter().map(|field| reference(field)).collect());
            keys.extend([("inputs", inputs), ("outputs", outputs)]);
        }
        keys.insert(0, ("kind", Some(text(kind))));
        set(keys)
    }
}
