//! Events in words. It remembers names, since a tick can remove the thing that its events are about.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use tickwire_levels::internal::command_words;
use tickwire_sim::{ActorId, Command, Happening, Input, ItemId, PropId, Tag, Thing, Value, World};

/// How many spawned things that have gone keep their names in a chain.
const MOST_GONE: usize = 4096;

/// A count with its noun: "1 tick", "1,800 ticks".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    fn spell(count: u64, noun: &str) -> String {
        let digits = count.to_string();
        let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        format!("{} {noun}{}", groups.join(","), if count == 1 { "" } else { "s" })
    }
    spell(count.try_into().unwrap_or(u64::MAX), noun)
}

/// Puts one world's events into words. Call `before_step` and `after_step` around each of its steps.
#[derive(Clone, Debug, Default)]
pub struct EventFormatter {
    /// The names of actors and spawned props.
    names: BTreeMap<Thing, String>,
    /// The spawned things among those, oldest first.
    spawn_order: Vec<Thing>,
    /// How many spawned things have had each name.
    name_counts: BTreeMap<String, u32>,
    /// This tick's commands, in the words that they had before it ran.
    given: Vec<(Command, String)>,
}

impl EventFormatter {
    /// Knows the names of all that is in the world.
    pub fn new(world: &World) -> Self {
        let mut formatter = Self::default();
        formatter.learn_all_names(world);
        formatter
    }

    /// Names whatever is in the world and has no name yet.
    pub fn learn_all_names(&mut self, world: &World) {
        let actors = world.actors().map(|(actor, _)| actor.into());
        let spawned = world.props().map(|prop| prop.id()).filter(|prop| prop.index().is_none());
        for thing in actors.chain(spawned.map(Thing::from)) {
            self.learn_name(world, thing);
        }
    }

    fn learn_name(&mut self, world: &World, thing: Thing) {
        let family = match thing {
            Thing::Actor(ActorId::Player(player)) => {
                if let Some(seat) = world.seat_of(player) {
                    self.names.insert(thing, format!("p{seat}"));
                }
                return;
            }
            _ if self.names.contains_key(&thing) => return,
            Thing::Actor(actor) => world.enemy_def(actor).map_or("enemy", |def| &def.id),
            Thing::Prop(id) if id.index().is_some() => return,
            Thing::Prop(id) => world.prop(id).map_or("prop", |prop| {
                prop.template().and_then(|template| world.content().prop_id(template)).unwrap_or(prop.kind())
            }),
        };
        let number = self.name_counts.entry(family.into()).and_modify(|count| *count += 1).or_insert(1);
        self.names.insert(thing, format!("{family}#{number}"));
        self.spawn_order.push(thing);
    }

    /// How many names it holds.
    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    /// Forgets all but the newest of the spawned things that have gone, and gives them. It keeps the one called `spared`.
    pub(crate) fn forget_long_gone(&mut self, world: &World, spared: Option<&str>) -> BTreeSet<Thing> {
        let is_gone = |thing: &Thing| match *thing {
            Thing::Actor(actor) => world.actor(actor).is_none(),
            Thing::Prop(prop) => world.prop(prop).is_none(),
        };
        let spared = spared.and_then(|name| self.find_prop(world, name)).map(Thing::from);
        let gone = self.spawn_order.iter().rev().copied().filter(is_gone);
        let forgotten: BTreeSet<Thing> = gone.skip(MOST_GONE).filter(|&thing| Some(thing) != spared).collect();
        self.spawn_order.retain(|thing| !forgotten.contains(thing));
        self.names.retain(|thing, _| !forgotten.contains(thing));
        forgotten
    }

    /// Spells out the commands while what they name is still there.
    pub fn before_step(&mut self, world: &World, inputs: &[Input]) {
        let commands = inputs.iter().filter_map(|input| input.command()?.ok());
        self.given = commands.map(|command| (command, command_words(world, &command))).collect();
    }

    /// Names what the step made.
    pub fn after_step(&mut self, world: &World) {
        for event in world.events() {
            match event.what {
                Happening::Spawned { thing, .. } => self.learn_name(world, thing),
                Happening::ItemsDropped { pile, .. } => self.learn_name(world, pile.into()),
                Happening::Joined { actor, .. } => self.learn_name(world, actor.into()),
                _ => {}
            }
        }
    }

    /// A seat such as `p1`, an id, or a name such as `coin#2`.
    pub fn name(&self, world: &World, thing: impl Into<Thing>) -> String {
        let thing = thing.into();
        let authored = thing.prop().and_then(|prop| world.content().prop_id(prop));
        match (authored.or(self.names.get(&thing).map(String::as_str)), thing) {
            (Some(name), _) => name.into(),
            (None, Thing::Actor(ActorId::Player(player))) => format!("player {}", player.0),
            (None, _) => "something".into(),
        }
    }

    /// A prop by its id, or a spawned one by the name that chains give it.
    pub(crate) fn find_prop(&self, world: &World, name: &str) -> Option<PropId> {
        let copy = || self.spawned().find(|(_, own)| own.eq_ignore_ascii_case(name.trim())).map(|(copy, _)| copy);
        world.content().find_prop(name).or_else(copy)
    }

    /// The spawned props that it knows of, with their names.
    pub(crate) fn spawned(&self) -> impl Iterator<Item = (PropId, &str)> {
        self.names.iter().filter_map(|(thing, name)| Some((thing.prop()?, &**name)))
    }

    fn command(&self, world: &World, command: &Command) -> String {
        let given = self.given.iter().find(|given| given.0 == *command);
        given.map_or_else(|| command_words(world, command), |given| given.1.clone())
    }

    /// An event of the last step, as a phrase.
    pub fn event(&self, world: &World, what: &Happening) -> String {
        let content = world.content();
        let subject = what.subject().map(|thing| self.name(world, thing)).unwrap_or_default();
        let items = |item: ItemId, count: u32| format!("{count} {}", content.item(item).id);
        let word = |tag: Tag| content.word(tag).unwrap_or("unnamed");
        match *what {
            Happening::Succeeded { ref command, .. } => format!("{subject} {}", self.command(world, command)),
            Happening::Refused { ref command, refusal, .. } => {
                let command = command.as_ref().map_or("gives no known command".into(), |it| self.command(world, it));
                format!("{subject} {command}: refused, {}", refusal.name())
            }
            Happening::PropChanged { to, phase, .. } if phase == to.name() => format!("{subject} is {phase}"),
            Happening::PropChanged { to, phase, .. } => format!("{subject} is {to} ({phase})"),
            Happening::Activated { .. } => format!("{subject} fires"),
            Happening::Enabled { enabled, .. } => format!("{subject} is {}abled", if enabled { "en" } else { "dis" }),
            Happening::Signalled { action, .. } => {
                format!("{subject} gets {}", self.plain(world, &content.describe(&action).unwrap_or_default()))
            }
            Happening::ItemsGained { item, count, .. } => format!("{subject} gains {}", items(item, count)),
            Happening::ItemsLost { item, count, .. } => format!("{subject} loses {}", items(item, count)),
            Happening::Crafted { recipe, ref produced, .. } => {
                let made: Vec<String> = produced.iter().map(|&(item, count)| items(item, count)).collect();
                format!("{subject} crafts {}: [{}]", content.recipe(recipe).id, made.join(", "))
            }
            Happening::Died { position, killer, .. } => {
                let killer = killer.map(|killer| format!(", killed by {}", self.name(world, killer)));
                format!("{subject} died at {position}{}", killer.unwrap_or_default())
            }
            Happening::PreyChanged { prey: Some(prey), .. } => {
                format!("{subject} goes after {}", self.name(world, prey))
            }
            Happening::PreyChanged { .. } => format!("{subject} loses interest"),
            Happening::ProjectileHit { target, position, .. } => {
                format!("{subject} hits {} at {position}", target.map_or("a solid".into(), |it| self.name(world, it)))
            }
            Happening::FactChanged { fact, value, .. } => format!("the fact {} is {value}", word(fact)),
            Happening::ScriptRan { script, .. } => format!("the script {} runs", word(script)),
            Happening::OwnFactChanged { fact, value, .. } => format!("the fact {} of {subject} is {value}", word(fact)),
            Happening::HandlerRan { ref at, resumed, .. } => {
                format!("{at} {}", if resumed { "goes on" } else { "runs" })
            }
            Happening::ScriptFailed { ref at, reason, .. } => format!("{at} fails: {reason}"),
            Happening::Emitted { name, ref values, .. } => values
                .iter()
                .fold(format!("emitted {}", word(name)), |words, it| format!("{words} {}", self.plain(world, it))),
            Happening::Game { name, ref data, .. } => format!("{subject} {name} {}", self.plain(world, data)),
            _ => self.by_fields(world, what, &subject),
        }
    }

    fn by_fields(&self, world: &World, what: &Happening, subject: &str) -> String {
        let described = world.content().describe(what).unwrap_or_default();
        let mut words = format!("{subject} {}", what.name().replace('_', " ")).trim_start().to_owned();
        let fields = described.entries().iter().flat_map(|(_, fields)| fields.entries());
        let fields = fields.map(|(name, value)| match world.content().read::<PropId>(value) {
            Ok(prop) if name == "prop" || name == "pile" => (name, self.name(world, prop)),
            _ => (name, self.plain(world, value)),
        });
        for (at, (name, value)) in fields.filter(|(_, value)| value != subject).enumerate() {
            let _ = write!(words, "{} {name} {value}", if at == 0 { ":" } else { "," });
        }
        words
    }

    /// A value without quotes, with actors and props by name.
    fn plain(&self, world: &World, value: &Value) -> String {
        let content = world.content();
        match value {
            Value::Text(text) => text.clone(),
            Value::Table(_) => (content.read::<Thing>(value).ok())
                .or_else(|| content.read::<ActorId>(value).ok().map(Thing::from))
                .map_or_else(|| value.to_string(), |thing| self.name(world, thing)),
            other => other.to_string(),
        }
    }
}
