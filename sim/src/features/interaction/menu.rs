//! Menus. An open prop lists entries, each of which stands for a verb's command, and the actor moves among them.

use alloc::vec::Vec;

use super::lasting::{InteractionState, Stage};
use crate::kernel::data::{ActorId, PropId};
use crate::kernel::messages::{Command, MenuEntry, Refusal, Request};
use crate::kernel::tick::{Ctx, View};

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
        let &InteractionState { target, stage: Stage::Open { selection }, .. } = self.get(actor)? else { return None };
        let prop = self.prop(target)?;
        let mut entries = Vec::new();
        prop.menu(actor, &mut |entry| {
            let refusal = self.check(&Request { actor, verb: entry.verb, target, detail: entry.detail }).err();
            entries.push(MenuEntry { refusal, ..entry });
        });
        Some(Menu { target, selection: usize::from(selection).min(entries.len().saturating_sub(1)), entries })
    }
}

/// The command that a menu's entry stands for; with no index, the selected one's.
pub(super) fn chosen_command(view: &View, actor: ActorId, index: Option<u16>) -> Result<Command, Refusal> {
    let Menu { target, entries, selection } = view.menu(actor).ok_or(Refusal::NoTarget)?;
    let entry = entries.get(index.map_or(selection, usize::from)).ok_or(Refusal::Empty)?;
    Ok(Command::Verb { verb: entry.verb, target, detail: entry.detail })
}

/// Moves the selection, wrapping round.
pub(super) fn move_selection(ctx: &mut Ctx<'_>, actor: ActorId, steps: i16) -> Result<(), Refusal> {
    let (menu, mut engaged) =
        ctx.menu(actor).zip(ctx.get::<InteractionState>(actor).copied()).ok_or(Refusal::NoTarget)?;
    let moved = (menu.selection as i64 + i64::from(steps)).checked_rem_euclid(menu.entries.len() as i64);
    engaged.stage = Stage::Open { selection: moved.ok_or(Refusal::Empty)? as u16 };
    ctx.set(actor, engaged);
    Ok(())
}
