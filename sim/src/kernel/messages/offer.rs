//! What a target offers, and how a prompt shows it.

use super::Refusal;
use crate::kernel::content::{Mode, Priority};
use crate::kernel::data::Tag;
use crate::kernel::num::Fx;

/// A verb that a target supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias("Affordance", "InteractionOption"))]
pub struct Offer<'a> {
    /// The verb.
    pub verb: Tag,
    /// What a prompt says.
    pub label: &'a str,
    /// How it ranks.
    pub priority: Priority,
    /// How the interact button runs it.
    pub mode: Mode,
    /// How far away it works, if not at the player's reach.
    pub range: Option<Fx>,
    /// False for a second name for what another offer does, which a prompt need not show.
    pub listed: bool,
    /// Whether a hold begins again while the button stays down.
    pub repeats: bool,
    /// Whether doing it again would undo it. Then two actors who do it at once do it once between them.
    pub toggles: bool,
}

impl<'a> Offer<'a> {
    /// An offer of normal priority that runs on a press.
    pub const fn new(verb: Tag, label: &'a str) -> Self {
        Self {
            verb,
            label,
            priority: Priority::Normal,
            mode: Mode::Press,
            range: None,
            listed: true,
            repeats: false,
            toggles: false,
        }
    }

    /// Sets how it ranks.
    #[must_use]
    pub const fn priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }

    /// Marks it as a second name for what another offer does.
    #[must_use]
    pub const fn unlisted(self) -> Self {
        self.listed_if(false)
    }

    /// Sets whether a prompt shows it.
    #[must_use]
    pub const fn listed_if(self, listed: bool) -> Self {
        Self { listed, ..self }
    }

    /// Has a hold begin again while the button stays down.
    #[must_use]
    pub const fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }

    /// Sets whether it [`toggles`](Self::toggles).
    #[must_use]
    pub const fn toggling(self, toggles: bool) -> Self {
        Self { toggles, ..self }
    }
}

/// An offer, and whether its command would pass now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice<'a> {
    /// The offer.
    pub offer: Offer<'a>,
    /// Why it is disabled, if it is.
    pub refusal: Option<Refusal>,
}

impl Choice<'_> {
    /// Whether its command would pass.
    pub const fn is_enabled(&self) -> bool {
        self.refusal.is_none()
    }
}

/// One entry of a menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MenuEntry<'a> {
    /// What it says.
    pub label: &'a str,
    /// The verb that choosing it applies.
    pub verb: Tag,
    /// That verb's detail.
    pub detail: u32,
    /// Why it is disabled, if it is.
    pub refusal: Option<Refusal>,
}

impl<'a> MenuEntry<'a> {
    /// An entry. Whether it is enabled is worked out from its command.
    pub const fn new(label: &'a str, verb: Tag, detail: u32) -> Self {
        Self { label, verb, detail, refusal: None }
    }
}
