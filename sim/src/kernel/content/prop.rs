//! What every prop has, whatever its kind: a place, a way to be activated, charges and wires.

use alloc::string::String;
use alloc::vec::Vec;
use core::num::NonZeroU32;
use core::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Mode, Priority, is_default};
use crate::kernel::data::{DataError, PropId, Ref, RoomId, Value};
use crate::kernel::num::{Bounds, Duration, Fx, Vec3};

/// What sets a prop off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Activation {
    /// An actor uses it.
    Action,
    /// An actor or a body enters its box.
    Trigger,
    /// Signals only.
    Indirect,
}

/// What a signal asks of its target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Do what using it does.
    #[default]
    Actuate,
    /// Open, or switch on.
    Open,
    /// Close, or switch off.
    Close,
    /// Lock.
    Lock,
    /// Unlock.
    Unlock,
    /// Answer to actors and signals again.
    Enable,
    /// Stop answering.
    Disable,
    /// Take the wire's `amount` of damage.
    Damage,
    /// Go back to how the level had it. Spent charges stay spent.
    Reset,
    /// Leave the world.
    Remove,
}

impl Action {
    /// Whether a wire with this action makes its source an input of its target.
    pub(crate) const fn feeds(self) -> bool {
        matches!(self, Self::Actuate | Self::Open)
    }
}

/// A wire to a prop. A file may write just the target's id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("Connection"))]
pub struct Wire {
    /// The target, in any room.
    pub to: Ref<PropId>,
    /// What it asks of the target.
    #[serde(default, skip_serializing_if = "is_default")]
    pub action: Action,
    /// How long the signal takes.
    #[serde(default, skip_serializing_if = "Duration::is_zero")]
    pub delay: Duration,
    /// How many times it can fire, if not for ever.
    #[serde(default)]
    pub times: Option<u32>,
    /// How much damage it does; with none, enough to destroy the target.
    #[serde(default)]
    pub amount: Option<u32>,
}

impl Wire {
    /// A wire with no delay.
    pub fn new(to: &str, action: Action) -> Self {
        Self { to: to.into(), action, delay: Duration::ZERO, times: None, amount: None }
    }

    /// Sets its delay.
    #[must_use]
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}

impl From<&str> for Wire {
    fn from(to: &str) -> Self {
        Self::new(to, Action::Actuate)
    }
}

/// What is true of every prop of a kind. Start from [`ACTION`](Self::ACTION), [`TRIGGER`](Self::TRIGGER) or
/// [`LOGIC`](Self::LOGIC).
#[derive(Clone, Copy, Debug)]
#[doc(alias("KindFlags"))]
pub struct Traits {
    pub(crate) activation: Activation,
    pub(crate) size: Vec3,
    pub(crate) needs_place: bool,
    pub(crate) depletes: bool,
    pub(crate) may_block: bool,
    pub(crate) moves: bool,
    pub(crate) is_body: bool,
    pub(crate) opens: bool,
    pub(crate) is_passage: bool,
    pub(crate) has_own_lock: bool,
    pub(crate) is_never_covered: bool,
}

impl Traits {
    /// A point that actors use.
    pub const ACTION: Self = Self {
        activation: Activation::Action,
        size: Vec3::ZERO,
        needs_place: true,
        depletes: false,
        may_block: false,
        moves: false,
        is_body: false,
        opens: false,
        is_passage: false,
        has_own_lock: false,
        is_never_covered: false,
    };
    /// A zone, one metre each way, that actors enter.
    pub const TRIGGER: Self =
        Self { activation: Activation::Trigger, ..Self::ACTION }.sized(Vec3::new(Fx::ONE, Fx::ONE, Fx::ONE));
    /// Something that only signals reach, and that needs no place.
    pub const LOGIC: Self = Self { activation: Activation::Indirect, needs_place: false, ..Self::ACTION };

    /// Sets what sets off a prop that does not say.
    #[must_use]
    pub const fn activated_by(self, activation: Activation) -> Self {
        Self { activation, ..self }
    }

    /// Sets the size of a prop that gives none.
    #[must_use]
    pub const fn sized(self, size: Vec3) -> Self {
        Self { size, ..self }
    }

    /// Its props are depleted when their last charge is spent.
    #[must_use]
    pub const fn depleting(self) -> Self {
        Self { depletes: true, ..self }
    }

    /// Its props can block movement and sight, when [`PropKind::blocks`](crate::PropKind::blocks) says so.
    #[must_use]
    pub const fn blocking(self) -> Self {
        Self { may_block: true, ..self }
    }

    /// Its props can be moved, with [`Ctx::move_prop`](crate::Ctx::move_prop).
    #[must_use]
    pub const fn movable(self) -> Self {
        Self { moves: true, is_body: true, ..self }
    }

    /// Its props can be moved, but are no bodies: they set off no trigger and hold no door open.
    #[must_use]
    pub const fn kinematic(self) -> Self {
        Self { moves: true, is_body: false, ..self }
    }

    /// An actor can open its props unless they are locked, so a [route](crate::RouteQuery::new) may lead through them.
    #[must_use]
    pub const fn openable(self) -> Self {
        Self { opens: true, ..self }
    }

    /// It answers `lock` and `unlock` itself. Without this, the rules lock any usable prop whose kind ignores them.
    #[must_use]
    pub const fn with_own_lock(self) -> Self {
        Self { has_own_lock: true, ..self }
    }

    /// Its props stay in sight when a door shuts on one, or a body lands on it.
    #[must_use]
    pub const fn never_covered(self) -> Self {
        Self { is_never_covered: true, ..self }
    }

    /// Its props send actors elsewhere. A player who comes back to one has not entered it; see
    /// [`Ctx::arrive_on_passages`](crate::Ctx::arrive_on_passages).
    #[must_use]
    pub const fn passage(self) -> Self {
        Self { is_passage: true, ..self }
    }
}

/// A prop: a `[[prop]]` entry. Make one with [`PropDef::of`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PropDef {
    /// Its id. With none, one is made from its kind, room and position.
    pub id: Option<String>,
    pub(crate) kind: String,
    /// Its room, if the level has more than one.
    pub room: Option<Ref<RoomId>>,
    /// The middle of its underside.
    pub at: Option<Vec3>,
    /// Its box, if not its kind's. A height of zero means its kind's.
    pub size: Option<Vec3>,
    /// What sets it off, if not what its kind says.
    pub activation: Option<Activation>,
    /// How many times it can activate, if not for ever.
    pub charges: Option<u32>,
    /// Whether it answers from the start.
    pub enabled: bool,
    /// Whether it is only a pattern, for copies to be spawned from.
    pub template: bool,
    /// What players see it called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Its prompt, if not its kind's.
    pub label: Option<String>,
    /// How its options rank, if not as its kind says.
    pub priority: Option<Priority>,
    /// How the interact button runs them, if not as its kind says.
    pub input: Option<Mode>,
    /// How far away it works, if not at the player's reach.
    pub range: Option<Fx>,
    /// Wires fired on each activation.
    pub outputs: Vec<Wire>,
    /// Wires fired when the last charge is spent.
    pub on_empty: Vec<Wire>,
    #[serde(skip, default = "no_settings")]
    pub(crate) settings: Result<Value, DataError>,
}

const fn no_settings() -> Result<Value, DataError> {
    Ok(Value::Null)
}

impl Default for PropDef {
    fn default() -> Self {
        Self {
            id: None,
            kind: String::new(),
            room: None,
            at: None,
            size: None,
            activation: None,
            charges: None,
            enabled: true,
            template: false,
            name: None,
            label: None,
            priority: None,
            input: None,
            range: None,
            outputs: Vec::new(),
            on_empty: Vec::new(),
            settings: no_settings(),
        }
    }
}

impl PropDef {
    pub(crate) const KEYS: &[&str] = &[
        "id",
        "kind",
        "room",
        "at",
        "size",
        "activation",
        "charges",
        "enabled",
        "template",
        "name",
        "label",
        "priority",
        "input",
        "range",
        "outputs",
        "on_empty",
    ];

    /// Places it on the ground.
    #[must_use]
    pub fn at(self, x: impl Into<Fx>, y: impl Into<Fx>) -> Self {
        Self { at: Some(Vec3::flat(x.into(), y.into())), ..self }
    }

    /// Sets its room.
    #[must_use]
    pub fn room(self, room: &str) -> Self {
        Self { room: Some(room.into()), ..self }
    }

    /// Sets its size on the ground.
    #[must_use]
    pub fn size(self, x: impl Into<Fx>, y: impl Into<Fx>) -> Self {
        Self { size: Some(Vec3::flat(x.into(), y.into())), ..self }
    }

    /// Sets what sets it off.
    #[must_use]
    pub fn activation(self, activation: Activation) -> Self {
        Self { activation: Some(activation), ..self }
    }

    /// Limits how many times it can activate.
    #[must_use]
    pub fn charges(self, charges: u32) -> Self {
        Self { charges: Some(charges), ..self }
    }

    /// Adds a wire to its outputs.
    #[must_use]
    pub fn output(mut self, wire: impl Into<Wire>) -> Self {
        self.outputs.push(wire.into());
        self
    }

    pub(super) fn to_value(&self) -> Result<Value, DataError> {
        let common = crate::kernel::data::to_sparse_value(self, &crate::kernel::data::NoNames)?;
        let settings = self.settings.clone()?;
        Ok(Value::Table([common.entries(), settings.entries()].concat()))
    }
}

/// A prop, compiled.
#[derive(Clone, Copy)]
pub(crate) struct CompiledProp {
    pub(crate) at: Vec3,
    pub(crate) size: Vec3,
    pub(crate) room: RoomId,
    pub(crate) settings: u32,
    pub(crate) prompt: u32,
    pub(crate) first_wire: u32,
    pub(crate) wire_count: u32,
    pub(crate) charges: Option<NonZeroU32>,
    pub(crate) kind: u16,
    pub(crate) activation: Activation,
    pub(crate) enabled: bool,
    pub(crate) template: bool,
    /// False for logic that was given no position, which no query by place finds.
    pub(crate) has_place: bool,
    pub(crate) moves: bool,
    pub(crate) is_body: bool,
}

impl CompiledProp {
    /// A prop of a kind with nothing set.
    pub(crate) fn bare(kind: u16, traits: &Traits) -> Self {
        Self {
            at: Vec3::ZERO,
            size: traits.size,
            room: RoomId(0),
            settings: kind.into(),
            prompt: 0,
            first_wire: 0,
            wire_count: 0,
            charges: None,
            kind,
            activation: traits.activation,
            enabled: true,
            template: false,
            has_place: false,
            moves: traits.moves,
            is_body: traits.is_body,
        }
    }

    #[inline]
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::standing(self.at, self.size)
    }

    pub(crate) fn wires(&self) -> Range<usize> {
        self.first_wire as usize..(self.first_wire + self.wire_count) as usize
    }
}
