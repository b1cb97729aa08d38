//! What a game's screens ask of the predicted world. None of it is needed on every frame.

use tickwire_sim::{self as sim, ActorId, Content, ItemId, Mode, RecipeDef, Refusal, World};

use crate::frame::float;
use crate::{ErrorKind, Level, PlayerId, Result, Session, ThingId};

/// Something that a player could do with a prop.
#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    /// Its verb, for `interact`.
    pub verb: String,
    /// What to show.
    pub label: String,
    /// Whether it would succeed now.
    pub is_enabled: bool,
    /// Why not, or nothing.
    pub reason: String,
    /// How long the interact button must be held for it, or 0.
    pub hold_seconds: f32,
}

/// The line that a dialogue is at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dialogue {
    /// Who says it, or nothing.
    pub speaker: String,
    /// What they say.
    pub text: String,
    /// The replies, for `choose`. With none, the command to confirm goes on.
    pub replies: Vec<Reply>,
}

/// A reply in a dialogue.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// What to show.
    pub text: String,
    /// Whether it can be chosen.
    pub is_enabled: bool,
}

/// A row of what a recipe needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ingredient {
    /// The item's id in the level.
    pub item: String,
    /// What players call it.
    pub name: String,
    /// How many.
    pub count: u32,
    /// The ids of other items that will do in its place.
    pub alternatives: Vec<String>,
    /// Whether it is used up. A tool is not.
    pub is_consumed: bool,
}

/// A row of what a recipe makes.
#[derive(Clone, Debug, PartialEq)]
pub struct Product {
    /// The item's id in the level.
    pub item: String,
    /// What players call it.
    pub name: String,
    /// How many.
    pub count: u32,
    /// How likely it is, from 0 to 1.
    pub chance: f32,
}

/// Items in an inventory, in a prop or equipped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ItemStack {
    /// Its slot, unless it is equipped.
    pub slot: u32,
    /// Where it is equipped, or nothing.
    pub place: String,
    /// The item's id in the level.
    pub item: String,
    /// What players call it. That is its id, unless the level names it.
    pub name: String,
    /// How many.
    pub count: u32,
    /// The rounds in an equipped weapon.
    pub loaded: u32,
    /// Whether it is in an inventory, and of a sort that can be equipped.
    pub can_equip: bool,
    /// Whether it is in an inventory, and its owner could consume one now.
    pub can_consume: bool,
}

/// A recipe, for one player where they stand.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    /// Its id in the level, for `craft`.
    pub key: String,
    /// What players call it.
    pub name: String,
    /// The type of station that it needs, or nothing.
    pub station: String,
    /// How long it takes.
    pub seconds: f32,
    /// What it needs.
    pub inputs: Vec<Ingredient>,
    /// What it may make.
    pub outputs: Vec<Product>,
    /// Whether it could be crafted now.
    pub is_enabled: bool,
    /// Why not, or nothing.
    pub reason: String,
}

/// An objective that the party has been given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Objective {
    /// Its id in the level.
    pub key: String,
    /// What to show.
    pub text: String,
    /// How far it has got.
    pub progress: u32,
    /// How far there is to go in all.
    pub total: u32,
    /// Whether it is done.
    pub is_done: bool,
}

fn named(name: &str, id: &str) -> String {
    if name.is_empty() { id } else { name }.into()
}

/// An item's id, and what players call it.
pub(crate) fn names_of(level: &Content, item: ItemId) -> (String, String) {
    let def = level.item(item);
    (def.id.clone(), named(&def.name, &def.id))
}

fn stack(level: &Content, slot: u32, stack: &sim::Stack) -> ItemStack {
    let (item, name) = names_of(level, stack.item);
    ItemStack {
        slot,
        place: String::new(),
        item,
        name,
        count: stack.count,
        loaded: 0,
        can_equip: false,
        can_consume: false,
    }
}

fn reason(level: &Content, refusal: Option<Refusal>) -> String {
    refusal.map(|why| level.explain(why).into()).unwrap_or_default()
}

pub(crate) fn prompt(level: &Content, verb: sim::Tag, label: &str, refusal: Option<Refusal>) -> Prompt {
    let verb = level.word(verb).unwrap_or_default().into();
    Prompt {
        verb,
        label: label.into(),
        is_enabled: refusal.is_none(),
        reason: reason(level, refusal),
        hold_seconds: 0.0,
    }
}

fn seconds(level: &Content, duration: sim::Duration) -> f32 {
    float(sim::Fx::ratio(level.ticks(duration).into(), level.tick_rate().into()))
}

fn recipe(level: &Content, def: &RecipeDef, refusal: Option<Refusal>) -> Recipe {
    let inputs = def.inputs.iter().filter_map(|row| {
        let (item, name) = names_of(level, row.choices().next()?);
        let alternatives = row.choices().skip(1).map(|other| level.item(other).id.clone()).collect();
        Some(Ingredient { item, name, count: row.count, alternatives, is_consumed: row.consumed })
    });
    let outputs = def.outputs.iter().map(|row| {
        let (item, name) = names_of(level, row.item.get());
        Product { item, name, count: row.count, chance: float(row.chance.into()) }
    });
    Recipe {
        key: def.id.clone(),
        name: named(&def.name, &def.id),
        station: def.station.as_deref().unwrap_or_default().into(),
        seconds: seconds(level, def.time),
        inputs: inputs.collect(),
        outputs: outputs.collect(),
        is_enabled: refusal.is_none(),
        reason: reason(level, refusal),
    }
}

impl Session {
    pub(crate) fn seated(&self, player: PlayerId) -> Result<(&World, ActorId)> {
        let (world, actor) = (self.view()?, sim::PlayerId(player).into());
        match world.seat_of(actor) {
            Some(_) => Ok((world, actor)),
            None if self.players.contains(&player) => {
                Err(ErrorKind::NotNow.because(format_args!("player {player} has no seat yet")))
            }
            None => Err(ErrorKind::BadArgument.because(format_args!("player {player} is not in the match"))),
        }
    }

    /// The level that it is on. Dispose of it as of any other.
    pub fn current_level(&self) -> Result<Level> {
        Ok(self.view()?.content().clone().into())
    }

    /// The hash of the predicted world, in hex. Peers that have finished a match have the same.
    pub fn hash(&self) -> Result<String> {
        Ok(self.view()?.hash().to_string())
    }

    /// The prop that has an id in the level.
    pub fn find(&mut self, key: &str) -> Result<ThingId> {
        let found = self.view()?.content().find_prop(key);
        let prop =
            found.ok_or_else(|| ErrorKind::BadArgument.because(format_args!("the level has no prop {key:?}")))?;
        Ok(self.presenter.ids.of(prop))
    }

    /// All that a player could do with a prop, best first.
    pub fn prompts(&self, player: PlayerId, prop: ThingId) -> Result<Vec<Prompt>> {
        let (world, actor) = self.seated(player)?;
        let level = world.content();
        let of = |choice: &sim::Choice<'_>| Prompt {
            hold_seconds: if let Mode::Hold(time) = choice.offer.mode { seconds(level, time) } else { 0.0 },
            ..prompt(level, choice.offer.verb, choice.offer.label, choice.refusal)
        };
        Ok(world.options(actor, self.prop(prop)?).iter().map(of).collect())
    }

    /// The line that a player's dialogue is at, if they are in one.
    pub fn dialogue_of(&self, player: PlayerId) -> Result<Option<Dialogue>> {
        let (world, actor) = self.seated(player)?;
        Ok(world.dialogue(actor).map(|line| {
            let replies = line.node.choices.iter().zip(line.enabled);
            Dialogue {
                speaker: line.node.speaker.clone().unwrap_or_default(),
                text: line.node.text.clone(),
                replies: replies.map(|(reply, is_enabled)| Reply { text: reply.text.clone(), is_enabled }).collect(),
            }
        }))
    }

    /// What a player carries, in order of slot.
    pub fn inventory(&self, player: PlayerId) -> Result<Vec<ItemStack>> {
        let (world, actor) = self.seated(player)?;
        let of = |(slot, own): &(u16, sim::Stack)| ItemStack {
            can_equip: world.content().item(own.item).equip.is_some(),
            can_consume: world.can_consume(actor, *slot).is_ok(),
            ..stack(world.content(), (*slot).into(), own)
        };
        Ok(world.inventory(actor).iter().map(of).collect())
    }

    /// What a player has equipped.
    pub fn equipment(&self, player: PlayerId) -> Result<Vec<ItemStack>> {
        let (world, actor) = self.seated(player)?;
        let level = world.content();
        let of = |(place, worn): &(sim::Tag, sim::Worn)| ItemStack {
            place: level.word(*place).unwrap_or_default().into(),
            loaded: worn.loaded,
            ..stack(level, 0, &worn.stack)
        };
        Ok(world.equipment(actor).iter().map(of).collect())
    }

    /// What is in a pile, or in a container or a vendor that has been opened.
    pub fn contents(&self, prop: ThingId) -> Result<Vec<ItemStack>> {
        let world = self.view()?;
        Ok(world.contents(self.prop(prop)?).map(|(slot, it)| stack(world.content(), slot, it)).collect())
    }

    /// The level's recipes, and whether a player could craft each.
    pub fn recipes(&self, player: PlayerId) -> Result<Vec<Recipe>> {
        let (world, actor) = self.seated(player)?;
        let level = world.content();
        Ok(level.recipes().map(|(id, def)| recipe(level, def, world.can_craft(actor, id).status().err())).collect())
    }

    /// The objectives that the party has been given.
    pub fn objectives(&self) -> Result<Vec<Objective>> {
        let of = |it: sim::Objective<'_>| Objective {
            key: it.id.into(),
            text: it.text.into(),
            progress: it.progress,
            total: it.total,
            is_done: it.is_done,
        };
        Ok(self.view()?.objectives().map(of).collect())
    }

    /// Whether the level's goal has been reached.
    pub fn has_reached_goal(&self) -> Result<bool> {
        Ok(self.view()?.has_reached_goal())
    }

    /// One of the level's facts. It is 0 until it is set.
    pub fn fact(&self, name: &str) -> Result<i32> {
        Ok(self.view()?.fact(name))
    }

    /// One of an actor's or a prop's own facts.
    pub fn own_fact(&self, owner: ThingId, name: &str) -> Result<i32> {
        Ok(self.view()?.own_fact(self.thing(owner)?, name))
    }
}
