//! The compiled form: for each handler, code for a stack machine.
//!
//! Functions are written out where they are called, so a handler's whole state is a place in its code and a stack. Code names
//! things by text and not by handle, so that an edit to the rest of the level leaves it the same.

// These types are public only to the loader, whose library says what each call does.
#![allow(missing_docs)]

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::features::scripts::Condition;
use crate::kernel::content::{Check, Section};
use crate::kernel::data::{Id, ItemId, PropId, RecipeId, Ref, RoomId, Tag, Value, sort_by};
use crate::kernel::num::Fx;
use crate::limits;

/// One step. A jump is to a place in the handler's code, and a slot counts from the bottom of the stack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Nil,
    Flag(bool),
    Number(Fx),
    Text(Id),
    /// Makes a list of so many values.
    List(u16),
    Get(u16),
    Set(u16),
    Drop(u16),
    /// Drops so many values from under the top one.
    Keep(u16),
    Jump(u16),
    /// Pops a value, and jumps if it is false or nil.
    Unless(u16),
    /// Jumps if the top is false or nil, and otherwise pops it.
    And(u16),
    Or(u16),
    /// With a count, its limit and its step on top: pushes the count and steps it, or jumps if it is past the limit.
    Count(u16),
    /// With a list and an index on top: steps the index and pushes it and its item, or jumps at the list's end.
    Each(u16),
    /// Replaces so many arguments with one result, which may be nil.
    Call(Call, u8),
    /// Replaces a number of seconds with nil, after that long.
    Wait,
}

/// What the evaluator can do. Those from [`SetFact`](Self::SetFact) on change the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    Add,
    Subtract,
    Multiply,
    Divide,
    Quotient,
    Remainder,
    Negate,
    Floor,
    Ceil,
    Abs,
    Sqrt,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Not,
    Length,
    Item,
    ItemOrNil,
    SetItem,
    Append,
    RemoveItem,

    Fact,
    OwnFact,
    Skill,
    Prop,
    State,
    Phase,
    Is,
    Players,
    Enemies,
    Copies,
    InSeat,
    Time,
    Distance,
    Exists,
    Kind,
    Room,
    X,
    Y,
    Z,
    Health,
    MaxHealth,
    Seat,
    IsDead,
    Activity,
    Count,
    InSlots,
    Wields,
    Ability,
    Suffers,

    SetFact,
    SetOwnFact,
    SetSkill,
    Random,
    Signal,
    Trigger,
    Emit,
    StartTimer,
    StopTimer,
    Spawn,
    SpawnEnemy,
    Remove,
    Hurt,
    Heal,
    Give,
    Take,
    Teleport,
    Raise,
    Inflict,
    Cure,
    Grant,
    Target,
}

impl Call {
    pub fn changes_world(self) -> bool {
        self >= Self::SetFact
    }
}

/// What sets a handler off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    Start,
    Every,
    Timer,
    Enter,
    Trigger,
    Change,
    Activate,
    Use,
    Verb,
    Death,
    Craft,
    Trade,
    Consume,
    Join,
    Leave,
    Command,
    CanUse,
    CanCraft,
    Goal,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handler {
    pub on: Occasion,
    /// The props, rooms or other names that it is for. With none it is for all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub of: Vec<Id>,
    /// The verb that it offers, or for the goal, the goal as it was written.
    #[serde(default)]
    pub text: Option<String>,
    /// Its period in seconds, or how many numbers its command has.
    #[serde(default)]
    pub number: Option<Fx>,
    /// How many of its occasion's values the code starts with.
    pub takes: u8,
    pub code: Vec<Op>,
}

/// What a text in the code stands for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Name {
    pub id: Id,
    /// As it was written, if that is not its id.
    pub text: Option<String>,
    pub prop: Option<Ref<PropId>>,
    pub item: Option<Ref<ItemId>>,
    pub room: Option<Ref<RoomId>>,
}

/// The `if` and `reason` of a prop, of one of its verbs, or of a recipe.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Gate {
    pub prop: Option<Ref<PropId>>,
    pub verb: Option<Id>,
    pub recipe: Option<Ref<RecipeId>>,
    #[serde(rename = "if")]
    pub conditions: Vec<Condition>,
    pub reason: Option<Id>,
}

/// All of a level's Lua, with its goal and its gates.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Written")]
pub struct Program {
    pub handlers: Vec<Handler>,
    /// In order of tag.
    pub names: Vec<Name>,
    pub gates: Vec<Gate>,
    /// Each handler's occasion, each name that it is for, and its place, sorted.
    #[serde(skip)]
    by_occasion: Vec<(Occasion, Option<Tag>, u16)>,
    /// The places of the gates, in order of what they guard.
    #[serde(skip)]
    gates_in_order: Vec<(Guarded, usize)>,
    #[serde(skip)]
    pub(super) digests: Vec<Digests>,
}

pub(super) type Guarded = (Option<PropId>, Option<RecipeId>);

/// What a handler is known by, whatever its place among the others.
#[derive(Clone, Copy, Debug)]
pub(super) struct Digests {
    /// Of all of it, so any edit changes this.
    pub(super) whole: u64,
    /// Of all but its numbers, so that a wait can go on after those are tuned. If another handler differs in nothing else,
    /// it is `whole`, or the one could be taken for the other.
    pub(super) shape: u64,
    /// Of what sets it off, so an edit to its code leaves its rolls alone.
    pub(super) purpose: Tag,
}

#[derive(Default, Deserialize)]
#[serde(default, rename = "Program")]
struct Written {
    handlers: Vec<Handler>,
    names: Vec<Name>,
    gates: Vec<Gate>,
}

/// Steps and calls count by name, so that a new one can go anywhere in its list.
fn digest(what: &impl Serialize) -> u64 {
    let bytes = Value::of(what).unwrap_or_default().to_bytes();
    u64::from_le_bytes(blake3::hash(&bytes).as_bytes().as_chunks().0[0])
}

impl From<Written> for Program {
    fn from(Written { handlers, names, gates }: Written) -> Self {
        let mut by_occasion = Vec::new();
        let mut digests = Vec::new();
        for (Handler { on, of, text, number, takes, code }, place) in handlers.iter().zip(0..=u16::MAX) {
            let whole = digest(&(on, of, text, number, takes, code));
            let steps: Vec<_> = code.iter().map(|op| Some(op).filter(|op| !matches!(op, Op::Number(_)))).collect();
            let shape = digest(&(on, of, text, takes, steps));
            digests.push(Digests { whole, shape, purpose: Tag(digest(&(on, of, text)) as u32) });
            match on {
                Occasion::Every => by_occasion.push((Occasion::Timer, Some(Tag(whole as u32)), place)),
                _ if of.is_empty() => by_occasion.push((*on, None, place)),
                _ => by_occasion.extend(of.iter().map(|name| (*on, Some(name.tag()), place))),
            }
        }
        let mut alike = BTreeMap::<u64, u32>::new();
        for known in &digests {
            *alike.entry(known.shape).or_default() += 1;
        }
        for known in digests.iter_mut().filter(|known| alike[&known.shape] > 1) {
            known.shape = known.whole;
        }
        sort_by(&mut by_occasion, Ord::cmp);
        by_occasion.dedup();
        let guarded = |gate: &Gate| (gate.prop.as_ref().map(Ref::get), gate.recipe.as_ref().map(Ref::get));
        let mut gates_in_order: Vec<_> = gates.iter().map(guarded).zip(0..).collect();
        sort_by(&mut gates_in_order, Ord::cmp);
        Self { handlers, names, gates, by_occasion, gates_in_order, digests }
    }
}

impl Program {
    /// The places of the handlers for an occasion and a name, in the order written.
    pub(super) fn answering(&self, on: Occasion, name: Option<Tag>) -> impl Iterator<Item = u16> {
        let from = &self.by_occasion[self.by_occasion.partition_point(|entry| (entry.0, entry.1) < (on, name))..];
        from.iter().take_while(move |entry| (entry.0, entry.1) == (on, name)).map(|entry| entry.2)
    }

    pub(super) fn gates_of(&self, guarded: Guarded) -> impl Iterator<Item = &Gate> {
        let from = &self.gates_in_order[self.gates_in_order.partition_point(|entry| entry.0 < guarded)..];
        from.iter().take_while(move |entry| entry.0 == guarded).map(|entry| &self.gates[entry.1])
    }

    pub(super) fn name(&self, tag: Tag) -> Option<&Name> {
        self.names.binary_search_by_key(&tag, |name| name.id.tag()).ok().map(|at| &self.names[at])
    }

    pub(super) fn text(&self, tag: Tag) -> Option<&str> {
        self.name(tag).map(|name| name.text.as_deref().unwrap_or(&name.id))
    }
}

impl Section for Program {
    const NAME: &str = "tickwire:code";

    fn check(&self, check: &mut Check<'_>) {
        check.range("handlers", self.handlers.len(), 0, limits::HANDLERS);
        let longest = self.handlers.iter().map(|handler| handler.code.len()).max();
        check.range("handlers", longest.unwrap_or(0), 0, limits::HANDLER_CODE);
        for (index, gate) in self.gates.iter().enumerate() {
            Condition::check_all(&gate.conditions, "if", &mut check.at("gates", index));
        }
    }
}
