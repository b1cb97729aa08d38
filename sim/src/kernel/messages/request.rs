//! A verb, applied to a prop.

use crate::kernel::data::{ActorId, PropId, Tag};

/// The built-in verbs.
#[allow(missing_docs)]
pub mod verbs {
    use crate::kernel::data::Tag;

    pub const USE: Tag = Tag::new("use");
    pub const INSPECT: Tag = Tag::new("inspect");
    pub const LOOT: Tag = Tag::new("loot");
    pub const EQUIP: Tag = Tag::new("equip");
    pub const RELOAD: Tag = Tag::new("reload");
    pub const OPEN: Tag = Tag::new("open");
    pub const TALK: Tag = Tag::new("talk");
    pub const DEPOSIT: Tag = Tag::new("deposit");
    pub const BUY: Tag = Tag::new("buy");
    pub const SELL: Tag = Tag::new("sell");
    pub const LOWER: Tag = Tag::new("lower");
    pub const ENTER: Tag = Tag::new("enter");
    pub const TURN: Tag = Tag::new("turn");
    pub const GRAB: Tag = Tag::new("grab");
    pub const HINT: Tag = Tag::new("hint");

    pub(crate) const NAMES: &[&str] = &[
        "use", "inspect", "loot", "equip", "reload", "open", "talk", "deposit", "buy", "sell", "lower", "enter",
        "turn", "hint", "grab",
    ];
}

/// An actor's wish to apply a verb to a prop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// Who asks.
    pub actor: ActorId,
    /// The verb.
    pub verb: Tag,
    /// The prop.
    pub target: PropId,
    /// What the verb needs besides. Zero for nothing.
    pub detail: u32,
}

impl Request {
    /// A request with no detail.
    pub const fn new(actor: ActorId, verb: Tag, target: PropId) -> Self {
        Self { actor, verb, target, detail: 0 }
    }

    /// The detail that names one of a prop's slots and a count; a count of zero means all.
    pub const fn slot_detail(slot: u16, count: u16) -> u32 {
        (count as u32) << 16 | slot.saturating_add(1) as u32
    }

    /// The slot that the detail names.
    pub const fn slot(&self) -> Option<u32> {
        (self.detail & 0xffff).checked_sub(1)
    }

    /// The count that the detail names.
    pub fn count(&self) -> Option<u32> {
        Some(self.detail >> 16).filter(|&count| count > 0)
    }

    pub(crate) fn means_slot(&self, slot: u32) -> bool {
        self.slot().is_none_or(|named| named == slot)
    }
}
