//! Menus. An open prop lists entries, each of which stands for a verb's command, and the actor moves among them.
//!
//! The selection stays on its entry while others change the list. If that entry goes, nothing is chosen in its place.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::lasting::{InteractionState, Stage};
use crate::kernel::data::Tag;
use crate::kernel::data::{ActorId, PropId};
use crate::kernel::messages::{Command, MenuEntry, Refusal, Request};
use crate::kernel::space::ShortList;
use crate::kernel::store::Table;
use crate::kernel::tick::EntryKey;
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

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
    /// Whether the entry that was selected has gone. `selection` is then the next, and `choose` is refused until a
    /// `select` has moved to an entry.
    pub selection_is_gone: bool,
}

/// The entry that an actor has selected.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Selected(EntryKey);

impl Table for Selected {
    const NAME: &str = "tickwire:selected";
    type Key = ActorId;
}

fn key_of(entry: &MenuEntry<'_>) -> EntryKey {
    (entry.verb, entry.detail, Tag::new(entry.label))
}

/// The entries of the menu that an actor has open, the place that was last selected, and where that entry is now.
fn read_menu(view: &View, actor: ActorId) -> Option<(ShortList<EntryKey>, usize, Option<usize>)> {
    let &InteractionState { target, stage: Stage::Open { selection }, .. } = view.get(actor)? else { return None };
    let mut keys = ShortList::new();
    view.prop(target)?.menu(actor, &mut |entry| keys.push(key_of(&entry)));
    let last = usize::from(selection).min(keys.len().saturating_sub(1));
    let now = view.get::<Selected>(actor).map_or(Some(last), |selected| keys.iter().position(|&key| key == selected.0));
    Some((keys, last, now))
}

impl View {
    /// The menu that an actor has open.
    pub fn menu(&self, actor: impl Into<ActorId>) -> Option<Menu<'_>> {
        let actor = actor.into();
        let (_, last, now) = read_menu(self, actor)?;
        let target = self.interaction(actor)?.target;
        let prop = self.prop(target)?;
        let mut entries = Vec::new();
        prop.menu(actor, &mut |entry| {
            let refusal = self.check(&Request { actor, verb: entry.verb, target, detail: entry.detail }).err();
            entries.push(MenuEntry { refusal, ..entry });
        });
        Some(Menu { target, entries, selection: now.unwrap_or(last), selection_is_gone: now.is_none() })
    }
}

/// The command that a menu's entry stands for; with no index, the selected one's. An index counts in the menu as it was
/// before this tick.
pub(super) fn chosen_command(ctx: &Ctx<'_>, actor: ActorId, index: Option<u16>) -> Result<Command, Refusal> {
    let (keys, _, now) = read_menu(ctx, actor).ok_or(Refusal::NoTarget)?;
    let mut seen = ctx.scratch.menus_seen.iter().filter(|seen| seen.0 == actor).map(|seen| &seen.1).peekable();
    let chosen = match index.map(usize::from) {
        Some(index) if seen.peek().is_some() => seen.nth(index).filter(|key| keys.contains(key)),
        index => index.or(now).and_then(|index| keys.get(index)),
    };
    let &(verb, detail, _) = chosen.ok_or(Refusal::Empty)?;
    Ok(Command::Verb { verb, target: ctx.interaction(actor).ok_or(Refusal::NoTarget)?.target, detail })
}

/// Moves the selection, wrapping round. From an entry that has gone, the first step forward is to the next.
pub(super) fn move_selection(ctx: &mut Ctx<'_>, actor: ActorId, steps: i16) -> Result<(), Refusal> {
    let (keys, last, now) = read_menu(ctx, actor).ok_or(Refusal::NoTarget)?;
    let from = now.map_or(last as i64 - i64::from(steps > 0), |now| now as i64);
    let moved = (from + i64::from(steps)).checked_rem_euclid(keys.len() as i64).ok_or(Refusal::Empty)?;
    select(ctx, actor, &keys, moved as usize);
    Ok(())
}

fn select(ctx: &mut Ctx<'_>, actor: ActorId, keys: &[EntryKey], place: usize) {
    let Some(&engaged) = ctx.get::<InteractionState>(actor) else { return };
    ctx.set(actor, InteractionState { stage: Stage::Open { selection: place as u16 }, ..engaged });
    match keys.get(place).filter(|_| !ctx.has_quirk(Quirk::MenusSelectByPlace)) {
        Some(&key) => ctx.set(actor, Selected(key)),
        None => _ = ctx.remove::<Selected>(actor),
    }
}

/// Notes which entry is selected after an actor's own command. If that took the entry, the next is selected.
pub(super) fn anchor_selection(ctx: &mut Ctx<'_>, actor: ActorId) {
    if let Some((keys, last, now)) = read_menu(ctx, actor).filter(|_| !ctx.has_quirk(Quirk::MenusSelectByPlace)) {
        select(ctx, actor, &keys, now.unwrap_or(last));
    }
}

/// Keeps, for the rest of the tick, the menus of a prop that `acting` is about to change for the others who have it open.
pub(super) fn note_menus_seen(ctx: &mut Ctx<'_>, prop: PropId, acting: ActorId) {
    if ctx.has_quirk(Quirk::MenusSelectByPlace) {
        return;
    }
    let Ctx { view, scratch, .. } = ctx;
    for (actor, engaged) in view.iter::<InteractionState>() {
        let is_new = engaged.target == prop && actor != acting && scratch.menus_seen.iter().all(|seen| seen.0 != actor);
        if is_new && let Some((keys, ..)) = read_menu(view, actor) {
            scratch.menus_seen.extend(keys.into_iter().map(|key| (actor, key)));
        }
    }
}
