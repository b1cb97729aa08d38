//! Menus. An open prop lists entries, each of which stands for a verb's command, and the actor moves among them.

use alloc::vec::Vec;

use super::Request;
use super::engagement::{Engaged, Stage};
use crate::data::{ActorId, PropId, Tag};
use crate::tick::{Command, Ctx, Refusal, View};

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

/// The menu that an actor has open.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Menu<'a> {
    /// The prop.
    pub target: PropId,
    /// Its entries. A display has none.
    pub entries: Vec<MenuEntry<'a>>,
    /// Which is selected.
    pub selection: usize,
}

impl View {
    /// The menu that an actor has open.
    pub fn menu(&self, actor: impl Into<ActorId>) -> Option<Menu<'_>> {
        let actor = actor.into();
        let &Engaged { target, stage: Stage::Open { selection }, .. } = self.get(actor)? else { return None };
        let (prop, mut entries) = (self.prop(target)?, Vec::new());
        prop.behaviour().menu(&prop, actor, &mut |entry| {
            let refusal = self.check(&Request { actor, verb: entry.verb, target, detail: entry.detail }).err();
            entries.push(MenuEntry { refusal, ..entry });
        });
        Some(Menu { target, selection: usize::from(selection).min(entries.len().saturating_sub(1)), entries })
    }

    /// The command that a menu's entry stands for; with no index, the selected one's.
    pub(super) fn chosen(&self, actor: ActorId, index: Option<u16>) -> Result<Command, Refusal> {
        let Menu { target, entries, selection } = self.menu(actor).ok_or(Refusal::NoTarget)?;
        let entry = entries.get(index.map_or(selection, usize::from)).ok_or(Refusal::Empty)?;
        Ok(Command::Verb { verb: entry.verb, target, detail: entry.detail })
    }
}

impl Ctx<'_> {
    /// Moves the selection, wrapping round.
    pub(super) fn select(&mut self, actor: ActorId, steps: i16) -> Result<(), Refusal> {
        let (menu, mut engaged) = self.menu(actor).zip(self.get::<Engaged>(actor).copied()).ok_or(Refusal::NoTarget)?;
        let moved = (menu.selection as i64 + i64::from(steps)).checked_rem_euclid(menu.entries.len() as i64);
        engaged.stage = Stage::Open { selection: moved.ok_or(Refusal::Empty)? as u16 };
        self.set(actor, engaged);
        Ok(())
    }
}
