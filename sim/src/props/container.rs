//! Containers. One activates when it is opened, and what it holds is rolled the first time.
//!
//! Looting or depositing opens a closed one first. Neither needs a charge once it is open.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    Action, ActorId, Check, Ctx, ItemId, Loot, LootRow, MenuEntry, Offer, Phase, Priority, Prop, PropId, PropKind,
    PropState, Quirk, Ref, Refusal, Request, Signal, Table, Traits, View, verbs,
};

/// The `container` kind.
#[derive(Clone, Copy, Debug)]
pub struct Container;

/// A container's keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ContainerDef {
    /// What it always holds.
    pub items: BTreeMap<Ref<ItemId>, u32>,
    /// What else it may hold.
    pub table: Vec<LootRow>,
    /// How many picks are made from `table`.
    pub rolls: u32,
    /// Whether it starts locked, though it has no `key`.
    pub locked: bool,
    /// The item that unlocks it.
    pub key: Option<Ref<ItemId>>,
    /// Whether unlocking uses that item up.
    pub spend_key: bool,
    /// Whether using it also opens a menu of what it holds.
    pub menu: bool,
}

impl Default for ContainerDef {
    fn default() -> Self {
        Self {
            items: BTreeMap::new(),
            table: Vec::new(),
            rolls: 1,
            locked: false,
            key: None,
            spend_key: false,
            menu: false,
        }
    }
}

impl ContainerDef {
    /// What a compiled one is filled with.
    pub fn loot(&self) -> Loot<'_> {
        Loot::new(&self.items, &self.table, self.rolls)
    }
}

/// A container's state. What it holds is in [`View::contents`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ContainerState {
    open: bool,
    locked: bool,
    /// Whether what it holds has been decided.
    pub rolled: bool,
}

impl Table for ContainerState {
    const NAME: &str = "container";
    type Key = PropId;
}

type This<'a> = Prop<'a, Container>;

fn roll(chest: &mut This<'_>, ctx: &mut Ctx<'_>) {
    if !core::mem::replace(&mut chest.state.rolled, true) {
        for stack in chest.def.loot().roll(ctx, chest.id) {
            ctx.stock(chest.id, stack);
        }
    }
}

fn open_lid(chest: &mut This<'_>, ctx: &mut Ctx<'_>) {
    if !chest.state.open && !chest.state.locked && chest.activate(ctx) {
        chest.state.open = true;
        roll(chest, ctx);
    }
}

/// One that could never be opened again stays open.
fn close_lid(chest: &mut This<'_>, ctx: &mut Ctx<'_>) {
    if chest.has_charge(ctx).is_ok() {
        chest.state.open = false;
        ctx.close_for_all(chest.id);
    }
}

fn is_looked_into(chest: &This<'_>, view: &View) -> bool {
    chest.def.menu
        && !view.has_quirk(Quirk::EveryUseToggles)
        && view.actors().any(|(actor, _)| view.has_open(actor, chest.id))
}

fn key_held_by(chest: &This<'_>, view: &View, actor: ActorId) -> Option<ItemId> {
    chest.def.key.as_ref().map(Ref::get).filter(|&key| view.has_key(actor, key, chest.def.spend_key))
}

impl PropKind for Container {
    const NAME: &str = "container";
    const ALSO_CALLED: &[&str] = &["chest"];
    const TRAITS: Traits = Traits::ACTION.with_own_lock();
    type Def = ContainerDef;
    type State = ContainerState;

    fn initial(def: &ContainerDef) -> ContainerState {
        ContainerState { locked: def.locked || def.key.is_some(), ..ContainerState::default() }
    }

    fn check(def: &ContainerDef, _: PropId, check: &mut Check<'_>) {
        def.loot().check(check);
        check.only_with("spend_key", def.spend_key, "key", def.key.is_some());
    }

    fn phase(&self, chest: &This<'_>) -> Phase {
        match chest.state {
            ContainerState { open: true, .. } => PropState::Open.into(),
            ContainerState { locked: true, .. } => PropState::Locked.into(),
            _ => PropState::Closed.into(),
        }
    }

    fn offers<'a>(&self, _: &'a View, chest: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        let open = chest.state.open && !chest.def.menu;
        offer(Offer::new(verbs::LOOT, "Take all").listed_if(open));
        let (label, priority) = if open { ("Close", Priority::Low) } else { ("Open", Priority::Normal) };
        offer(Offer::new(verbs::USE, label).priority(priority).toggling(!chest.def.menu));
        offer(Offer::new(verbs::OPEN, "Open").unlisted());
        offer(Offer::new(verbs::DEPOSIT, "Put in").unlisted());
    }

    fn menu<'a>(&self, view: &'a View, chest: &This<'a>, _: ActorId, entry: &mut dyn FnMut(MenuEntry<'a>)) {
        view.list_contents(chest.id, verbs::LOOT, 0, entry);
    }

    fn gate(&self, view: &View, chest: &This<'_>, request: &Request) -> Result<(), Refusal> {
        Refusal::Locked.unless(!chest.state.locked || key_held_by(chest, view, request.actor).is_some())?;
        if !chest.state.open || (request.verb == verbs::USE && !chest.def.menu) {
            chest.has_charge(view)?;
        }
        match request.verb {
            verbs::LOOT if chest.state.rolled => view.can_loot(request),
            verbs::DEPOSIT => view.offered(request).map(drop),
            _ => Ok(()),
        }
    }

    fn act(&self, ctx: &mut Ctx<'_>, chest: &mut This<'_>, request: &Request) {
        let was_open = chest.state.open;
        let key = key_held_by(chest, ctx, request.actor)
            .filter(|_| core::mem::take(&mut chest.state.locked) && chest.def.spend_key);
        if let Some(key) = key {
            ctx.spend(request.actor, key, 1);
        }
        open_lid(chest, ctx);
        match request.verb {
            verbs::LOOT => ctx.loot(request),
            verbs::USE if chest.def.menu && ctx.toggle_open(request.actor, chest.id) => {}
            verbs::USE if was_open && !is_looked_into(chest, ctx) => close_lid(chest, ctx),
            // The key may have been the very thing that was offered.
            verbs::DEPOSIT => {
                if let Ok((slot, stack)) = ctx.offered(request) {
                    ctx.take_from(request.actor, slot, &stack);
                    ctx.stock(chest.id, stack);
                }
            }
            _ => {}
        }
    }

    fn signal(&self, ctx: &mut Ctx<'_>, chest: &mut This<'_>, signal: &Signal) {
        match signal.action {
            Action::Actuate if chest.state.open => close_lid(chest, ctx),
            Action::Actuate | Action::Open => open_lid(chest, ctx),
            Action::Close => close_lid(chest, ctx),
            Action::Lock | Action::Reset => {
                close_lid(chest, ctx);
                chest.state.locked =
                    !chest.state.open && (signal.action == Action::Lock || Self::initial(chest.def).locked);
            }
            Action::Unlock => chest.state.locked = false,
            _ => {}
        }
    }

    fn force(&self, ctx: &mut Ctx<'_>, chest: &mut This<'_>, state: PropState) {
        chest.state.open = state == PropState::Open;
        chest.state.locked = state == PropState::Locked;
        if chest.state.open {
            roll(chest, ctx);
        }
    }
}
