//! What a handler computes with, and how it can fail.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Name, Program};
use crate::kernel::data::{ActorId, ItemId, PropId, Ref, RoomId, Tag, Thing};
use crate::kernel::num::Fx;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Val {
    Nil,
    Flag(bool),
    Number(Fx),
    Text(Tag),
    Actor(ActorId),
    Prop(PropId),
    /// Its place among the handler's [`Lists`].
    List(u32),
}

pub(super) type Lists = Vec<Vec<Val>>;

impl Val {
    pub(super) const fn is_true(self) -> bool {
        !matches!(self, Self::Nil | Self::Flag(false))
    }

    /// A count that is too great for a number is the greatest whole one.
    pub(super) fn count(count: impl TryInto<i32>) -> Self {
        Self::Number(Fx::int(count.try_into().unwrap_or(i32::MAX)))
    }

    pub(super) fn actor(actor: Option<ActorId>) -> Self {
        actor.map_or(Self::Nil, Self::Actor)
    }

    pub(super) const fn text(text: &str) -> Self {
        Self::Text(Tag::new(text))
    }
}

/// Why a handler stopped short.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    Broken,
    TooLong,
    DivisionByZero,
    OutOfRange,
    NotWhole,
    Negative,
    NoSuchItem,
    NoStep,
    Nil,
    Absent,
    NotTemplate,
    TooManyWaiting,
    KeepsTooMuch,
    NoChoice,
}

impl Fault {
    const MESSAGES: [&str; 14] = [
        "the compiled code is damaged",
        "it ran too long without a wait",
        "it divided by zero",
        "a number went out of range",
        "a whole number is needed here; use // or math.floor",
        "a count, an amount, a time or a square cannot be below zero",
        "the list has no item at that index",
        "a loop's step cannot be zero",
        "an actor or a prop is needed here, and this is nil",
        "it is not in the world, or has no place there",
        "only a template can be spawned",
        "too many handlers are waiting",
        "its lists are too long to keep through a wait",
        "`random` has no number to choose from",
    ];

    pub(super) fn message_of(number: u32) -> &'static str {
        Self::MESSAGES.get(number as usize).unwrap_or(&Self::MESSAGES[0])
    }
}

/// A call's arguments. One that was left out is nil.
#[derive(Clone, Copy)]
pub(super) struct Args<'a> {
    pub(super) values: &'a [Val],
    pub(super) program: &'a Program,
}

impl<'a> Args<'a> {
    #[inline]
    pub(super) fn get(self, at: usize) -> Val {
        self.values.get(at).copied().unwrap_or(Val::Nil)
    }

    /// `read` of an argument, unless it is nil.
    pub(super) fn optional<T>(self, at: usize, read: fn(Self, usize) -> Result<T, Fault>) -> Result<Option<T>, Fault> {
        if self.get(at) == Val::Nil { Ok(None) } else { read(self, at).map(Some) }
    }

    #[inline]
    pub(super) fn number(self, at: usize) -> Result<Fx, Fault> {
        if let Val::Number(number) = self.get(at) { Ok(number) } else { Err(Fault::Broken) }
    }

    pub(super) fn whole(self, at: usize) -> Result<i32, Fault> {
        let number = self.number(at)?;
        Some(number.floor()).filter(|&whole| Fx::int(whole) == number).ok_or(Fault::NotWhole)
    }

    pub(super) fn count(self, at: usize) -> Result<u32, Fault> {
        self.whole(at)?.try_into().map_err(|_| Fault::Negative)
    }

    /// Damage or healing, to the nearest whole number.
    pub(super) fn amount(self, at: usize) -> Result<u32, Fault> {
        self.number(at)?.round_scaled(1).try_into().map_err(|_| Fault::Negative)
    }

    /// Seconds, to the nearest tick and at least one unless they are zero.
    pub(super) fn ticks(self, at: usize, rate: u32) -> Result<u32, Fault> {
        let seconds = self.number(at)?;
        if seconds < Fx::ZERO { Err(Fault::Negative) } else { Ok(ticks_in(seconds, rate)) }
    }

    #[inline]
    pub(super) fn tag(self, at: usize) -> Result<Tag, Fault> {
        if let Val::Text(tag) = self.get(at) { Ok(tag) } else { Err(Fault::Broken) }
    }

    pub(super) fn name(self, at: usize) -> Result<&'a Name, Fault> {
        self.program.name(self.tag(at)?).ok_or(Fault::Absent)
    }

    pub(super) fn item(self, at: usize) -> Result<ItemId, Fault> {
        self.name(at)?.item.as_ref().map(Ref::get).ok_or(Fault::Absent)
    }

    pub(super) fn room(self, at: usize) -> Result<RoomId, Fault> {
        self.name(at)?.room.as_ref().map(Ref::get).ok_or(Fault::Absent)
    }

    /// Text stands for the prop with that id.
    pub(super) fn thing(self, at: usize) -> Result<Thing, Fault> {
        match self.get(at) {
            Val::Actor(actor) => Ok(actor.into()),
            Val::Prop(prop) => Ok(prop.into()),
            Val::Nil => Err(Fault::Nil),
            _ => self.name(at)?.prop.as_ref().map(|prop| prop.get().into()).ok_or(Fault::Absent),
        }
    }

    pub(super) fn prop(self, at: usize) -> Result<PropId, Fault> {
        self.thing(at)?.prop().ok_or(Fault::Broken)
    }

    pub(super) fn actor(self, at: usize) -> Result<ActorId, Fault> {
        self.thing(at)?.actor().ok_or(Fault::Broken)
    }
}

pub(super) fn ticks_in(seconds: Fx, rate: u32) -> u32 {
    let ticks = seconds.round_scaled(rate as i32).clamp(0, u32::MAX.into()) as u32;
    ticks.max(u32::from(seconds > Fx::ZERO))
}
