//! One level's part of a replay as the page needs it: what changed on which tick, so that any tick is a look-up.
//!
//! Lengths are centimetres, and a text is its place in one list of words.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use tickwire_sim::{
    ActorId, Bookmark, Cause, Changed, Event, Fx, Happening, Input, PropId, Thing, Tick, Value, Vec3, World,
};

use super::trail::{Spot, Trail};
use crate::cli::explaining::teller::Teller;
use crate::cli::state;

/// An actor or a prop.
#[derive(Clone)]
struct Role {
    name: String,
    kind: &'static str,
    size: [i64; 2],
    trail: Trail,
    /// From each tick on: its state, for its colour, and more about it in words.
    looks: Vec<[u64; 3]>,
}

#[derive(Clone)]
pub(super) struct Film {
    /// The level's own keys of the film.
    level: Json,
    last: Tick,
    teller: Teller,
    bookmark: Bookmark,
    words: BTreeMap<String, u64>,
    cast: BTreeMap<Thing, usize>,
    roles: Vec<Role>,
    /// Each one's tick, kind, text, who began it, and its subject's role or -1.
    events: Vec<[i64; 5]>,
    /// Each signal's ticks of arriving and of being sent, its sender and its target.
    pulses: Vec<[u64; 4]>,
}

fn centimetres(at: Vec3) -> [i64; 2] {
    [at.x, at.y].map(|metres: Fx| metres.round_scaled(100))
}

fn belongings(world: &World, actor: ActorId) -> String {
    let counts = state::items(world, actor);
    let health = world.health(actor).map(|health| format!("health {}", health.left));
    health
        .into_iter()
        .chain(counts.iter().map(|(item, count)| format!("{item} {count}")))
        .collect::<Vec<_>>()
        .join(", ")
}

impl Film {
    pub(super) fn new(world: &World) -> Self {
        let (bookmark, words, cast, roles, events, pulses) = Default::default();
        let (level, last, teller) = (Json::Null, world.tick(), Teller::new(world));
        let mut film = Self { level, last, teller, bookmark, words, cast, roles, events, pulses };
        let content = world.content();
        content.props().for_each(|prop| _ = film.role(world, prop.into()));
        let mut solids = vec![Vec::new(); content.rooms().len()];
        for (room, bounds) in content.solids() {
            let height = (bounds.max.z - content.room(*room).floor).round_scaled(100);
            solids[room.index()].extend([&centimetres(bounds.min)[..], &centimetres(bounds.max), &[height]].concat());
        }
        let rooms = content.rooms().zip(solids).map(|((_, room), solids)| json!({ "id": room.id, "solids": solids }));
        let mut wires = Vec::new();
        for from in content.props() {
            let ends = content.wires(from).map(|wire| [from, wire.to.get()].map(|end| film.role(world, end.into())));
            wires.extend(ends.collect::<Vec<_>>().concat());
        }
        film.level = json!({
            "name": content.name(), "rate": content.tick_rate(), "first": last, "rooms": rooms.collect::<Vec<_>>(),
            "wires": wires,
        });
        film.after_step(world);
        film
    }

    fn word(&mut self, text: &str) -> u64 {
        let next = self.words.len() as u64;
        self.words.get(text).copied().unwrap_or_else(|| *self.words.entry(text.into()).or_insert(next))
    }

    fn role(&mut self, world: &World, thing: Thing) -> usize {
        *self.cast.entry(thing).or_insert_with(|| {
            let (kind, bounds) = match thing {
                Thing::Actor(actor @ ActorId::Player(_)) => ("player", world.actor_bounds(actor).map(|own| own.1)),
                Thing::Actor(actor) => ("enemy", world.actor_bounds(actor).map(|own| own.1)),
                Thing::Prop(id) => match world.prop(id) {
                    Some(prop) => (prop.kind(), Some(prop.bounds())),
                    None => (world.rules().kind_of(world.content(), id).unwrap_or("prop"), None),
                },
            };
            let size = bounds.map_or([50; 2], |bounds| centimetres(bounds.max - bounds.min));
            let name = self.teller.name(world, thing);
            self.roles.push(Role { name, kind, size, trail: Trail::default(), looks: Vec::new() });
            self.roles.len() - 1
        })
    }

    /// The role that a record's key names.
    pub(super) fn owner(&self, world: &World, key: &Value) -> Option<usize> {
        let (content, owner) = (world.content(), key.items().first().unwrap_or(key));
        let prop = owner.as_text().and_then(|_| content.read::<PropId>(owner).ok()).map(Thing::from);
        let actor = || content.read::<ActorId>(owner).ok().map(Thing::from);
        self.cast.get(&prop.or_else(actor).or_else(|| content.read(owner).ok())?).copied()
    }

    fn look_at(&mut self, world: &World, thing: Thing) {
        let (spot, state, detail): (Option<Spot>, _, _) = match thing {
            Thing::Actor(actor) => match world.actor(actor) {
                Some(own) => {
                    let state = if world.is_dead(actor) { "dead" } else { "alive" };
                    (Some((own.room.index(), centimetres(own.position))), state, belongings(world, actor))
                }
                None => (None, "gone", String::new()),
            },
            Thing::Prop(id) => match world.prop(id) {
                Some(prop) => {
                    let (phase, at) = (prop.phase(), centimetres(prop.position()));
                    let state = if prop.is_enabled() { phase.state.name() } else { "disabled" };
                    let detail = if phase.name == state { "" } else { phase.name };
                    (prop.room().map(|room| (room.index(), at)), state, detail.into())
                }
                None => (None, "gone", String::new()),
            },
        };
        if state == "gone" && !self.cast.contains_key(&thing) {
            return;
        }
        let (look, role) = ([world.tick(), self.word(state), self.word(&detail)], self.role(world, thing));
        let Role { trail, looks, .. } = &mut self.roles[role];
        trail.visit(world.tick(), spot);
        if looks.last().is_none_or(|old| old[1..] != look[1..]) {
            looks.push(look);
        }
    }

    /// Looks at everything in another world of the last tick, which then stands for that tick.
    pub(super) fn retake(&mut self, world: &World) {
        self.teller.meet_everything(world);
        let actors = world.actors().map(|(actor, _)| actor.into());
        let present = actors.chain(world.props().map(|prop| prop.id().into()));
        self.cast.keys().copied().chain(present).collect::<Vec<_>>().into_iter().for_each(|it| self.look_at(world, it));
    }

    pub(super) fn before_step(&mut self, world: &World, inputs: &[Input]) {
        self.teller.before_step(world, inputs);
    }

    pub(super) fn after_step(&mut self, world: &World) {
        self.last = world.tick();
        self.teller.after_step(world);
        match world.changed_since(&mut self.bookmark) {
            Changed::Everything => self.retake(world),
            Changed::Only(things) => things.into_iter().for_each(|thing| self.look_at(world, thing)),
        }
        // A command's own event follows its effects, and reads better before them.
        let mut events: Vec<&Event> = world.events().iter().collect();
        for run in events.chunk_by_mut(|a, b| (a.cause, a.by) == (b.cause, b.by)) {
            run.sort_by_key(|event| !matches!(event.what, Happening::Succeeded { .. }));
        }
        for event in events {
            let by = event.by.map(|actor| self.teller.name(world, actor)).unwrap_or_default();
            let kind = if let Happening::Game { name, .. } = event.what { name } else { event.what.name() };
            let [kind, text, by] = [kind, &self.teller.event(world, &event.what), &by].map(|it| self.word(it) as i64);
            let subject = event.what.subject().and_then(|thing| self.cast.get(&thing)).map_or(-1, |&role| role as i64);
            self.events.push([event.tick as i64, kind, text, by, subject]);
            if let (Cause::Signal { from: Some(from), waited, .. }, Happening::Signalled { prop, .. }) =
                (event.cause, &event.what)
            {
                let [from, to] = [from, *prop].map(|end| self.role(world, end.into()) as u64);
                self.pulses.push([event.tick, event.tick.saturating_sub(waited.into()), from, to]);
            }
        }
    }

    pub(super) fn finish(self) -> Json {
        let (mut film, mut words) = (self.level, Vec::from_iter(self.words));
        words.sort_unstable_by_key(|word| word.1);
        let role = |Role { name, kind, size, trail, looks }: Role| json!({ "name": name, "kind": kind, "size": size, "trail": trail.finish(), "looks": looks.as_flattened() });
        film["last"] = self.last.into();
        film["words"] = words.into_iter().map(|word| word.0).collect();
        film["roles"] = self.roles.into_iter().map(role).collect();
        film["events"] = self.events.as_flattened().into();
        film["pulses"] = self.pulses.as_flattened().into();
        film
    }
}
