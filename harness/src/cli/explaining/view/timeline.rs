//! One level's part of a replay as the page needs it: what changed on which tick, so that any tick is a look-up.
//!
//! Lengths are centimetres, and a text is its place in one table of strings.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use tickwire_replay::Frame;
use tickwire_sim::{ActorId, Bookmark, Cause, Changed, Event, Happening, PropId, Thing, Tick, Value, World};
use tickwire_tools::internal::{EventFormatter, Tracer};

use super::allowance::Allowance;
use super::packed::Packed;
use super::rooms::{Room, centimetres};
use super::sample::Sample;
use super::track::Track;
use crate::cli::elevation::Elevation;
use crate::cli::report::counted;

/// The state of what is not in the world.
const GONE: &str = "gone";

/// An actor or a prop.
#[derive(Clone, Serialize)]
struct Entity {
    name: String,
    kind: &'static str,
    size: [i64; 2],
    track: Track,
    /// From each tick on: its state, for its colour, more about it in words, and 1 if it is disabled.
    states: Packed<4>,
    /// From each tick on, the number of the step that last changed it, or -1 if that is left out.
    causes: Packed<2>,
}

/// What the page gets of a level.
#[derive(Clone, Default, Serialize)]
pub(super) struct Recorded {
    name: String,
    rate: u32,
    first: Tick,
    last: Tick,
    rooms: Vec<Room>,
    /// The entities at each one's ends.
    wires: Packed<2>,
    #[serde(serialize_with = "in_order_of_place")]
    strings: BTreeMap<String, i64>,
    entities: Vec<Entity>,
    /// Each one's tick, kind, text, who began it, and its subject's entity or -1.
    events: Packed<5>,
    /// Each one's ticks of arriving and of being sent, its sender and its target.
    signals: Packed<4>,
    /// Each one's number, tick, text and effects.
    steps: Packed<4>,
    /// The numbers of a step and of one that it follows from.
    because: Packed<2>,
    /// How many events are not among those.
    #[serde(skip)]
    pub(super) unlisted: u64,
}

impl Recorded {
    fn intern(&mut self, text: &str) -> i64 {
        let next = self.strings.len() as i64;
        self.strings.get(text).copied().unwrap_or_else(|| *self.strings.entry(text.into()).or_insert(next))
    }
}

fn in_order_of_place<S: Serializer>(strings: &BTreeMap<String, i64>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut list = vec![""; strings.len()];
    for (text, &place) in strings {
        list[place as usize] = text;
    }
    list.serialize(serializer)
}

#[derive(Clone)]
pub(super) struct Timeline {
    recorded: Recorded,
    /// By room.
    elevations: Vec<Elevation>,
    formatter: EventFormatter,
    tracer: Tracer,
    /// The props that the last tick changed, each with its step.
    changes: Vec<(PropId, u64)>,
    bookmark: Bookmark,
    allowance: Allowance,
    entity_of: BTreeMap<Thing, usize>,
}

impl Timeline {
    pub(super) fn new(world: &World) -> Self {
        let content = world.content();
        let recorded = Recorded {
            name: content.name().into(),
            rate: content.tick_rate(),
            first: world.tick(),
            rooms: content.rooms().map(|(id, _)| Room::of(content, id)).collect(),
            ..Recorded::default()
        };
        let mut timeline = Self {
            recorded,
            elevations: content.rooms().map(|(_, room)| Elevation::of(room)).collect(),
            formatter: EventFormatter::new(world),
            tracer: Tracer::new(world),
            changes: Vec::new(),
            bookmark: Bookmark::default(),
            allowance: Allowance::default(),
            entity_of: BTreeMap::new(),
        };
        for prop in content.props() {
            timeline.entity(world, prop.into());
        }
        for from in content.props() {
            for wire in content.wires(from) {
                let ends = [from, wire.to.get()].map(|end| timeline.entity(world, end.into()) as i64);
                timeline.recorded.wires.push(ends);
            }
        }
        timeline.after_step(world);
        timeline
    }

    fn entity(&mut self, world: &World, thing: Thing) -> usize {
        // A player who comes back in another seat has another name.
        if let (Thing::Actor(ActorId::Player(_)), Some(&known)) = (thing, self.entity_of.get(&thing))
            && self.recorded.entities[known].name != self.formatter.name(world, thing)
        {
            self.entity_of.remove(&thing);
        }
        *self.entity_of.entry(thing).or_insert_with(|| {
            let (kind, bounds) = match thing {
                Thing::Actor(actor @ ActorId::Player(_)) => {
                    ("player", world.actor_bounds(actor).map(|own| (Some(own.0), own.1)))
                }
                Thing::Actor(actor) => ("enemy", world.actor_bounds(actor).map(|own| (Some(own.0), own.1))),
                Thing::Prop(id) => match world.prop(id) {
                    Some(prop) => (prop.kind(), Some((prop.room(), prop.bounds()))),
                    None => (world.rules().kind_of(world.content(), id).unwrap_or("prop"), None),
                },
            };
            let size = bounds.map_or([50; 2], |(room, bounds)| {
                centimetres(
                    room.map(|room| self.elevations[room.index()]).unwrap_or_default().point(bounds.max - bounds.min),
                )
            });
            let name = self.formatter.name(world, thing);
            self.recorded.entities.push(Entity {
                name,
                kind,
                size,
                track: Track::default(),
                states: Packed::default(),
                causes: Packed::default(),
            });
            self.recorded.entities.len() - 1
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
        let Sample { location, state, detail, is_disabled } = match Sample::of(world, &self.elevations, thing) {
            Some(sample) => sample,
            None if self.entity_of.contains_key(&thing) => {
                Sample { location: None, state: GONE, detail: String::new(), is_disabled: false }
            }
            None => return,
        };
        let row = [world.tick() as i64, self.recorded.intern(state), self.recorded.intern(&detail), is_disabled.into()];
        let entity = self.entity(world, thing);
        let Entity { track, states, .. } = &mut self.recorded.entities[entity];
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

    /// Runs a tick, and keeps the chains that led to its changes. `after_step` takes down the rest.
    pub(super) fn step(&mut self, world: &mut World, frame: &Frame) {
        self.formatter.before_step(world, &frame.inputs);
        self.changes = self.tracer.run(world, frame);
    }

    fn add_causes(&mut self, world: &World) {
        for (prop, last) in std::mem::take(&mut self.changes) {
            let Self { tracer, allowance, recorded, .. } = self;
            let mut is_kept = true;
            tracer.give_chain(last, &mut |link| {
                let has_room = allowance.admits_step();
                is_kept &= has_room || link.number != last;
                if has_room {
                    let [text, effects] =
                        [&link.step.text, &link.step.effects.join("; ")].map(|it| recorded.intern(it));
                    recorded.steps.push([link.number as i64, link.step.tick as i64, text, effects]);
                    for &earlier in &link.because {
                        recorded.because.push([link.number as i64, earlier as i64]);
                    }
                }
                has_room
            });
            let entity = self.entity(world, prop.into());
            let causes = &mut self.recorded.entities[entity].causes;
            let number = if is_kept { last as i64 } else { -1 };
            if causes.last().is_none_or(|[_, old]| old != number) {
                causes.push([world.tick() as i64, number]);
            }
        }
    }

    pub(super) fn after_step(&mut self, world: &World) {
        self.recorded.last = world.tick();
        self.formatter.after_step(world);
        match world.changed_since(&mut self.bookmark) {
            Changed::Everything => self.resample(world),
            Changed::Only(things) => {
                for thing in things {
                    self.sample(world, thing);
                }
            }
        }
        self.add_events(world);
        self.add_causes(world);
    }

    fn add_events(&mut self, world: &World) {
        self.allowance.begin_tick();
        let mut listed: Vec<&Event> = world.events().iter().filter(|event| self.allowance.admits(event)).collect();
        let unlisted = world.events().len() - listed.len();
        // A command's own event follows its effects, and reads better before them.
        for run in listed.chunk_by_mut(|a, b| (a.cause, a.by) == (b.cause, b.by)) {
            run.sort_by_key(|event| !matches!(event.what, Happening::Succeeded { .. }));
        }
        for event in listed {
            self.add_event(world, event);
        }
        if unlisted > 0 {
            self.add_row(world.tick(), ["unlisted", &format!("and {}", counted(unlisted, "more event")), ""], None);
            self.recorded.unlisted += unlisted as u64;
        }
    }

    /// `words` are its kind, its text and who began it.
    fn add_row(&mut self, tick: Tick, words: [&str; 3], subject: Option<usize>) {
        let [kind, text, by] = words.map(|word| self.recorded.intern(word));
        self.recorded.events.push([tick as i64, kind, text, by, subject.map_or(-1, |entity| entity as i64)]);
    }

    fn add_event(&mut self, world: &World, event: &Event) {
        let by = event.by.map(|actor| self.formatter.name(world, actor)).unwrap_or_default();
        let kind = if let Happening::Game { name, .. } = event.what { name } else { event.what.name() };
        let subject = event.what.subject().and_then(|thing| self.entity_of.get(&thing)).copied();
        let mut text = self.formatter.event(world, &event.what);
        if let Cause::Signal { from: Some(from), waited, .. } = event.cause
            && let Happening::Signalled { prop, .. } = event.what
        {
            text += &format!(" from {}", self.formatter.name(world, from));
            let [from, to] = [from, prop].map(|end| self.entity(world, end.into()) as i64);
            self.recorded.signals.push([event.tick as i64, event.tick.saturating_sub(waited.into()) as i64, from, to]);
        }
        self.add_row(event.tick, [kind, &text, &by], subject);
    }

    pub(super) fn finish(self) -> Recorded {
        self.recorded
    }
}
