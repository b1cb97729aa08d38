//! One level's part of a replay as the page needs it: what changed on which tick, so that any tick is a look-up.
//!
//! Lengths are centimetres, and a text is its place in one table of strings.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use tickwire_sim::{
    ActorId, Bookmark, Cause, Changed, Event, Fx, Happening, Input, PropId, Thing, Tick, Value, Vec3, World,
};
use tickwire_tools::internal::EventFormatter;

use super::track::{Location, Track};
use crate::cli::state;

/// The state of what is not in the world.
const GONE: &str = "gone";

/// An actor or a prop.
#[derive(Clone)]
struct Entity {
    name: String,
    kind: &'static str,
    size: [i64; 2],
    track: Track,
    /// From each tick on: its state, for its colour, and more about it in words.
    states: Vec<[u64; 3]>,
}

/// An entity on one tick.
struct Sample {
    location: Option<Location>,
    state: &'static str,
    detail: String,
}

#[derive(Clone, Default)]
pub(super) struct Timeline {
    /// The keys that never change.
    level: Json,
    last: Tick,
    formatter: EventFormatter,
    bookmark: Bookmark,
    strings: BTreeMap<String, u64>,
    entity_of: BTreeMap<Thing, usize>,
    entities: Vec<Entity>,
    /// Each one's tick, kind, text, who began it, and its subject's entity or -1.
    events: Vec<[i64; 5]>,
    /// Each one's ticks of arriving and of being sent, its sender and its target.
    signals: Vec<[u64; 4]>,
}

fn centimetres(at: Vec3) -> [i64; 2] {
    [at.x, at.y].map(|metres: Fx| metres.round_scaled(100))
}

impl Sample {
    fn of(world: &World, thing: Thing) -> Option<Self> {
        match thing {
            Thing::Actor(actor) => {
                let own = world.actor(actor)?;
                let health = world.health(actor).map(|health| format!("health {}", health.left));
                let items = state::items(world, actor).into_iter().map(|(item, count)| format!("{item} {count}"));
                Some(Self {
                    location: Some(Location { room: own.room.index(), at: centimetres(own.position) }),
                    state: if world.is_dead(actor) { "dead" } else { "alive" },
                    detail: health.into_iter().chain(items).collect::<Vec<_>>().join(", "),
                })
            }
            Thing::Prop(id) => {
                let prop = world.prop(id)?;
                let phase = prop.phase();
                let state = if prop.is_enabled() { phase.state.name() } else { "disabled" };
                let location =
                    prop.room().map(|room| Location { room: room.index(), at: centimetres(prop.position()) });
                Some(Self { location, state, detail: if phase.name == state { "" } else { phase.name }.into() })
            }
        }
    }
}

impl Timeline {
    pub(super) fn new(world: &World) -> Self {
        let mut timeline = Self { formatter: EventFormatter::new(world), ..Self::default() };
        let content = world.content();
        for prop in content.props() {
            timeline.entity(world, prop.into());
        }
        let mut solids = vec![Vec::new(); content.rooms().len()];
        for (room, bounds) in content.solids() {
            let height = (bounds.max.z - content.room(*room).floor).round_scaled(100);
            solids[room.index()].extend([&centimetres(bounds.min)[..], &centimetres(bounds.max), &[height]].concat());
        }
        let rooms = content.rooms().zip(solids).map(|((_, room), solids)| json!({ "id": room.id, "solids": solids }));
        let mut wires = Vec::new();
        for from in content.props() {
            for wire in content.wires(from) {
                wires.extend([from, wire.to.get()].map(|end| timeline.entity(world, end.into())));
            }
        }
        timeline.level = json!({
            "name": content.name(), "rate": content.tick_rate(), "first": world.tick(),
            "rooms": rooms.collect::<Json>(), "wires": wires,
        });
        timeline.after_step(world);
        timeline
    }

    fn intern(&mut self, text: &str) -> u64 {
        let next = self.strings.len() as u64;
        self.strings.get(text).copied().unwrap_or_else(|| *self.strings.entry(text.into()).or_insert(next))
    }

    fn entity(&mut self, world: &World, thing: Thing) -> usize {
        *self.entity_of.entry(thing).or_insert_with(|| {
            let (kind, bounds) = match thing {
                Thing::Actor(actor @ ActorId::Player(_)) => ("player", world.actor_bounds(actor).map(|own| own.1)),
                Thing::Actor(actor) => ("enemy", world.actor_bounds(actor).map(|own| own.1)),
                Thing::Prop(id) => match world.prop(id) {
                    Some(prop) => (prop.kind(), Some(prop.bounds())),
                    None => (world.rules().kind_of(world.content(), id).unwrap_or("prop"), None),
                },
            };
            let size = bounds.map_or([50; 2], |bounds| centimetres(bounds.max - bounds.min));
            let name = self.formatter.name(world, thing);
            self.entities.push(Entity { name, kind, size, track: Track::default(), states: Vec::new() });
            self.entities.len() - 1
        })
    }

    /// The entity that a record's key names.
    pub(super) fn owner(&self, world: &World, key: &Value) -> Option<usize> {
        let content = world.content();
        let owner = key.items().first().unwrap_or(key);
        let prop = owner.as_text().and_then(|_| content.read::<PropId>(owner).ok()).map(Thing::from);
        let actor = || content.read::<ActorId>(owner).ok().map(Thing::from);
        self.entity_of.get(&prop.or_else(actor).or_else(|| content.read(owner).ok())?).copied()
    }

    fn sample(&mut self, world: &World, thing: Thing) {
        let Sample { location, state, detail } = match Sample::of(world, thing) {
            Some(sample) => sample,
            None if self.entity_of.contains_key(&thing) => {
                Sample { location: None, state: GONE, detail: String::new() }
            }
            None => return,
        };
        let row = [world.tick(), self.intern(state), self.intern(&detail)];
        let entity = self.entity(world, thing);
        let Entity { track, states, .. } = &mut self.entities[entity];
        track.add(world.tick(), location);
        if states.last().is_none_or(|old| old[1..] != row[1..]) {
            states.push(row);
        }
    }

    /// Samples everything in another world of the last tick, which then stands for that tick.
    pub(super) fn resample(&mut self, world: &World) {
        self.formatter.learn_all_names(world);
        let actors = world.actors().map(|(actor, _)| actor.into());
        let present = actors.chain(world.props().map(|prop| prop.id().into()));
        let things: Vec<Thing> = self.entity_of.keys().copied().chain(present).collect();
        for thing in things {
            self.sample(world, thing);
        }
    }

    pub(super) fn before_step(&mut self, world: &World, inputs: &[Input]) {
        self.formatter.before_step(world, inputs);
    }

    pub(super) fn after_step(&mut self, world: &World) {
        self.last = world.tick();
        self.formatter.after_step(world);
        match world.changed_since(&mut self.bookmark) {
            Changed::Everything => self.resample(world),
            Changed::Only(things) => {
                for thing in things {
                    self.sample(world, thing);
                }
            }
        }
        // A command's own event follows its effects, and reads better before them.
        for run in world.events().chunk_by(|a, b| (a.cause, a.by) == (b.cause, b.by)) {
            let is_command = |event: &&Event| matches!(event.what, Happening::Succeeded { .. });
            for event in run.iter().filter(is_command).chain(run.iter().filter(|event| !is_command(event))) {
                self.add_event(world, event);
            }
        }
    }

    fn add_event(&mut self, world: &World, event: &Event) {
        let by = event.by.map(|actor| self.formatter.name(world, actor)).unwrap_or_default();
        let kind = if let Happening::Game { name, .. } = event.what { name } else { event.what.name() };
        let [kind, text, by] = [kind, &self.formatter.event(world, &event.what), &by].map(|it| self.intern(it) as i64);
        let subject = event.what.subject().and_then(|thing| self.entity_of.get(&thing));
        self.events.push([event.tick as i64, kind, text, by, subject.map_or(-1, |&entity| entity as i64)]);
        if let Cause::Signal { from: Some(from), waited, .. } = event.cause
            && let Happening::Signalled { prop, .. } = event.what
        {
            let [from, to] = [from, prop].map(|end| self.entity(world, end.into()) as u64);
            self.signals.push([event.tick, event.tick.saturating_sub(waited.into()), from, to]);
        }
    }

    pub(super) fn finish(self) -> Json {
        let mut strings = vec![String::new(); self.strings.len()];
        for (text, place) in self.strings {
            strings[place as usize] = text;
        }
        let entity = |Entity { name, kind, size, track, states }: Entity| {
            let states = states.as_flattened();
            json!({ "name": name, "kind": kind, "size": size, "track": track.finish(), "states": states })
        };
        let mut json = self.level;
        json["last"] = self.last.into();
        json["strings"] = strings.into();
        json["entities"] = self.entities.into_iter().map(entity).collect();
        json["events"] = self.events.as_flattened().into();
        json["signals"] = self.signals.as_flattened().into();
        json
    }
}
