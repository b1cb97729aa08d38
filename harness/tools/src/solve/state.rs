//! A world as the search sees it: a set of small truths, which leave out the tick, exact positions, health and whatever
//! does not matter. Two worlds with the same set are one state.
//!
//! A table that is not named here, such as a game's own, counts whole.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use tickwire_sim::internal::{AHEAD, timeless_records};
use tickwire_sim::{ActorId, PropId, PropState, Record, Tag, Value, World};

use super::dependencies::Var;
use super::model::Model;
use super::safety::is_used_once;

/// A roll is tried so many times.
const MOST_ROLLS: i64 = 24;

const LEFT_OUT: &str = "actor,away,awake,body,brood,build,buttons,cinematic,clock,crafting,delayed signal,detector,\
    equipment,health,hiding,interaction,moved late,named timer,outfitted,seat,slot,timer,traversal,traversal cooldown,\
    tickwire:attack cooldown,tickwire:late leg,tickwire:lurker,tickwire:milestone,tickwire:mind,tickwire:moving,\
    tickwire:pile,tickwire:planning,tickwire:post,tickwire:projectile,tickwire:selected,tickwire:trail,\
    tickwire:trail step,tickwire:wait";

/// The tables whose keys begin with a prop.
const OF_PROPS: [&str; 12] = [
    "prop",
    "wire",
    "tickwire:lock",
    "container",
    "counter",
    "dial",
    "display",
    "gate",
    "gate latch",
    "puzzle",
    "spawner",
    "timer prop",
];

/// Only ever compared for equality, so it can differ between machines.
pub(super) fn hash_of(what: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    what.hash(&mut hasher);
    hasher.finish()
}

/// Hashes a value, less its moments and timers.
pub(super) struct Timeless<'a>(pub(super) &'a Value);

impl Hash for Timeless<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            Value::Table(_) if self.0.get(AHEAD).or(self.0.get("due")).is_some() => {}
            Value::Table(entries) => entries.iter().for_each(|(key, value)| (key, Timeless(value)).hash(state)),
            Value::List(items) => items.iter().for_each(|item| (items.len(), Timeless(item)).hash(state)),
            Value::Bool(flag) => flag.hash(state),
            Value::Int(whole) => whole.hash(state),
            Value::Number(number) => number.hash(state),
            Value::Text(text) => text.hash(state),
            Value::Null => {}
        }
    }
}

#[derive(Default)]
pub(super) struct State {
    pub(super) truths: Vec<u64>,
    /// How much there is of each number that matters. The players' items count together.
    pub(super) amounts: BTreeMap<Var, i64>,
    /// What has rolled for something that matters.
    pub(super) rolls: BTreeSet<String>,
    pub(super) has_rolled_enough: bool,
    /// How many wares that do not matter the players have. With fewer, there are more left to waste money on.
    pub(super) squandered: i64,
}

impl State {
    pub(super) fn of(model: &Model, world: &World) -> Self {
        let mut reader = Reader { model, world, state: Self::default(), tallies: BTreeMap::new() };
        for record in timeless_records(world, |table| !LEFT_OUT.split(',').any(|it| it == table)) {
            reader.record(&record);
        }
        for (seat, player) in world.seats() {
            reader.player(seat, player.into());
        }
        let Reader { mut state, tallies, .. } = reader;
        state.truths.extend(tallies.into_iter().map(|(what, (count, most))| hash_of((what, count.min(most)))));
        state.truths.extend(model.goal.iter().enumerate().filter(|it| it.1.holds(world)).map(|it| hash_of(it.0)));
        state
    }

    pub(super) fn digest(&self) -> u64 {
        self.truths.iter().fold(0, |sum, truth| sum.wrapping_add(*truth))
    }
}

pub(super) fn is_hurt(world: &World, actor: ActorId) -> bool {
    world.health(actor).is_some_and(|health| health.left < health.full)
}

struct Reader<'a> {
    model: &'a Model,
    world: &'a World,
    state: State,
    /// Things that are counted wherever they are listed, each with the most that is told apart.
    tallies: BTreeMap<u64, (i64, i64)>,
}

impl Reader<'_> {
    fn note(&mut self, truth: impl Hash) {
        self.state.truths.push(hash_of(truth));
    }

    fn tally(&mut self, what: impl Hash, count: i64, most: i64) {
        self.tallies.entry(hash_of(what)).or_insert((0, most)).0 += count;
    }

    fn name(&self, value: &Value) -> Option<Var> {
        Some(Var::Name(Tag::new(value.as_text()?))).filter(|&var| self.model.relevance.matters(var))
    }

    /// The level's entry for a prop, if it matters.
    fn prop(&self, value: &Value) -> Option<PropId> {
        self.model.prop_in(self.world, value).map(|it| it.1).filter(|&prop| self.model.matters(prop))
    }

    fn player(&mut self, seat: u8, actor: ActorId) {
        let (world, relevance) = (self.world, &self.model.relevance);
        let worn = world.equipment(actor).into_iter().map(|(_, worn)| (worn.stack, true));
        for (stack, is_worn) in world.inventory(actor).into_iter().map(|(_, stack)| (stack, false)).chain(worn) {
            let var = Var::Item(stack.item);
            if relevance.matters(var) {
                self.tally((seat, var, is_worn), stack.count.into(), relevance.plenty(var));
                *self.state.amounts.entry(var).or_default() += i64::from(stack.count);
            } else if relevance.writers(var).iter().any(|&(at, _)| relevance.level.entries[at].kind() == "vendor") {
                self.state.squandered += i64::from(stack.count);
            }
        }
        if world.is_dead(actor) {
            self.note((seat, "dead"));
        } else if self.model.asks_for_wounds && is_hurt(world, actor) {
            self.note((seat, "hurt"));
        }
    }

    fn record(&mut self, Record { table, key, value }: &Record) -> Option<()> {
        let (model, world) = (self.model, self.world);
        let first = key.items().first().unwrap_or(key);
        let last = key.items().last().unwrap_or(key);
        let whole = (table, Timeless(key), Timeless(value));
        match &**table {
            "fact" | "tickwire:own fact" | "skill" | "ability" | "condition" => {
                let var = self.name(last)?;
                let amount = value.entries().first().and_then(|it| it.1.read().ok()).unwrap_or(1_i64);
                let plenty = model.relevance.plenty(var);
                self.note((table, Timeless(key), amount.clamp(-plenty, plenty)));
                let most = self.state.amounts.entry(var).or_default();
                *most = amount.abs().max(*most);
            }
            "script" | "tickwire:objective" | "audience" => self.name(first).map(|_| self.note(whole))?,
            "attempts" => self.attempts(first, last, value.get("made")?.read().ok()?)?,
            "contents" => {
                let (own, holder) = model.prop_in(world, first)?;
                let item = world.content().find_item(value.get("item")?.as_text()?)?;
                let holder = world.prop(own).map(|it| (holder.index(), it.room(), it.kind()))?;
                let is_stock = holder.2 == "vendor" && model.relevance.is_junk(item);
                if model.relevance.matters(Var::Item(item)) && !is_stock {
                    self.tally(
                        (holder, item),
                        value.get("count")?.read().ok()?,
                        model.relevance.plenty(Var::Item(item)),
                    );
                }
            }
            "enemy" => self.name(value.get("kind")?).map(|_| self.tally(Timeless(value), 1, i64::MAX))?,
            "spawned" => {
                self.prop(key).map(|template| self.tally(template, 1, model.relevance.plenty(Var::Prop(template))))?
            }
            "placement" => {
                let prop = self.prop(key).filter(|&prop| model.relevance.entry_of(prop).kind() == "body")?;
                let room = world.content().find_room(value.get("room")?.as_text()?);
                if room != world.content().place_of(prop).map(|place| place.0) {
                    self.note((prop, room));
                }
            }
            "grip" => self.note((Timeless(key), self.prop(value.get("body")?))),
            "inside" => {
                let trigger = self.prop(last).filter(|&it| model.is_wild(it) && model.destination(it).is_none())?;
                let is_enemy = first.get("actor").is_some_and(|actor| actor.get("npc").is_some());
                if !is_enemy {
                    self.note((trigger, self.prop(first).ok_or(Timeless(first))));
                }
            }
            "door" | "switch" | "plate" | "tickwire:platform" | "vendor" => self.phase(model.prop_in(world, key)?.0)?,
            table if OF_PROPS.contains(&table) => {
                let prop = self.prop(first)?;
                self.note((table, prop, key.items().get(1).map(Timeless), Timeless(value)));
            }
            _ => self.note(whole),
        }
        Some(())
    }

    /// Of a prop that can go back to how it began, and should then be as if nothing had happened.
    fn phase(&mut self, own: PropId) -> Option<()> {
        let (model, found) = (self.model, self.world.prop(own)?);
        let prop = Some(self.world.authored(own)).filter(|&prop| model.matters(prop))?;
        let phase = |prop: &tickwire_sim::PropRef<'_>| match prop.kind() {
            "door" if own.index().is_some() && model.is_casual(prop) && prop.state() != PropState::Locked => "",
            "door" => prop.phase().name,
            "switch" if model.is_wild(self.world.authored(own)) || is_used_once(&model.relevance, own) => {
                if prop.is_on() { "on" } else { "off" }
            }
            "platform" if model.is_wild(own) => prop.state().name(),
            "vendor" if model.relevance.readers(Var::Prop(self.world.authored(own))).next().is_some() => {
                prop.phase().name
            }
            _ => "",
        };
        let now = if own.index().is_some() { phase(&found) } else { found.phase().name };
        if model.start.prop(own).is_none_or(|start| phase(&start) != now) {
            self.note((prop, now));
        }
        Some(())
    }

    fn attempts(&mut self, roller: &Value, purpose: &Value, made: i64) -> Option<()> {
        let relevance = &self.model.relevance;
        let is_chancy = |entry: &&super::dependencies::Entry| entry.by_chance.iter().any(|&var| relevance.matters(var));
        let recipe = purpose.get("recipe").and_then(|id| self.world.content().find_recipe(id.as_text()?));
        let entry = match (recipe, self.prop(roller)) {
            _ if purpose.get("named").and_then(Value::as_text) == Some("spawn") => return None,
            (Some(recipe), _) => Some(&relevance.level.entries[relevance.level.recipes[&recipe]]).filter(is_chancy),
            (_, Some(prop)) => Some(relevance.entry_of(prop)).filter(is_chancy),
            _ => {
                relevance.entries().map(|it| it.1).filter(is_chancy).find(|entry| entry.name.starts_with("the handler"))
            }
        }?;
        self.state.rolls.insert(entry.name.clone());
        self.state.has_rolled_enough |= made >= MOST_ROLLS;
        self.note((Timeless(roller), Timeless(purpose), made.min(MOST_ROLLS)));
        Some(())
    }
}
