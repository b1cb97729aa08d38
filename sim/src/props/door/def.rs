//! A door's keys.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::DoorStyle;

use crate::{Check, Duration, ItemId, PropId, Ref, Vec3, Wire};

/// A door's keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct DoorDef {
    /// How it moves, for drawing.
    pub style: DoorStyle,
    /// Whether it starts open.
    pub open: bool,
    /// Whether it starts locked, though it has no `key`, `puzzle` or `breach`.
    pub locked: bool,
    /// The item that unlocks it: a key, or anything else.
    pub key: Option<Ref<ItemId>>,
    /// Whether unlocking uses that item up.
    pub spend_key: bool,
    /// The puzzle that, once solved, lets anyone unlock it.
    pub puzzle: Option<Ref<PropId>>,
    /// The damage that forces its lock and throws it open.
    pub breach: Option<u32>,
    /// The health of the barricade that it starts behind.
    pub barricade: Option<u32>,
    /// The direction, from the door, of the only side that an actor can open it from.
    pub one_way: Option<Vec3>,
    /// How long it takes to open.
    pub open_time: Duration,
    /// How long it takes to close.
    pub close_time: Duration,
    /// How long it stays fully open before closing by itself; zero for never.
    pub auto_close: Duration,
    /// Wires fired when it begins to open.
    pub on_open: Vec<Wire>,
    /// Wires fired when it begins to close.
    pub on_close: Vec<Wire>,
}

impl Default for DoorDef {
    fn default() -> Self {
        Self {
            style: DoorStyle::default(),
            open: false,
            locked: false,
            key: None,
            spend_key: false,
            puzzle: None,
            breach: None,
            barricade: None,
            one_way: None,
            open_time: Duration::millis(500),
            close_time: Duration::millis(500),
            auto_close: Duration::ZERO,
            on_open: Vec::new(),
            on_close: Vec::new(),
        }
    }
}

impl DoorDef {
    pub(super) fn has_lock(&self) -> bool {
        self.locked || self.key.is_some() || self.puzzle.is_some() || self.breach.is_some()
    }

    pub(super) fn check(&self, check: &mut Check<'_>) {
        if self.open && (self.locked || self.barricade.is_some()) {
            check.error("open", "a door cannot start both open and locked or barricaded");
        }
        check.only_with("spend_key", self.spend_key, "key", self.key.is_some());
        check.range("breach", self.breach.unwrap_or(1), 1, u32::MAX);
        check.range("barricade", self.barricade.unwrap_or(1), 1, u32::MAX);
        if self.one_way == Some(Vec3::ZERO) {
            check.error("one_way", "this is a direction, such as [1, 0], and cannot be zero");
        }
        if self.puzzle.as_ref().is_some_and(|prop| check.rules().kind_of(check.content(), prop.get()) != Some("puzzle"))
        {
            check.error("puzzle", "that prop is not a puzzle");
        }
    }
}
