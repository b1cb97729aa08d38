//! Any prop, read-only, whatever its kind.

use alloc::borrow::Cow;
use alloc::format;
use core::fmt;

use super::erased::load_from;
use super::locks::{behind_lock, is_locked};
use super::{Prop, PropKind, Spawned, Status, locate};
use crate::kernel::content::{Activation, CompiledProp, Traits};
use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::messages::{MenuEntry, Offer, Phase, PropState, Refusal, Request, Way};
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::tick::{AnyKind, Ctx, Located, View};

/// A prop that is in the world.
#[derive(Clone, Copy)]
pub struct PropRef<'a> {
    pub(crate) view: &'a View,
    pub(crate) located: Located<'a>,
    pub(super) status: Status,
}

impl fmt::Debug for PropRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PropRef").field("name", &self.name()).field("phase", &self.phase()).finish_non_exhaustive()
    }
}

impl View {
    /// A prop, unless it has been removed, is a template, or never was.
    #[inline]
    pub fn prop(&self, id: PropId) -> Option<PropRef<'_>> {
        let located = locate(self, &self.content, id)?;
        let status = self.read::<Status>(id);
        (!status.removed).then_some(PropRef { view: self, located, status })
    }

    /// The prop that the level gave an id, in any letter case.
    pub fn find_prop(&self, id: &str) -> Option<PropRef<'_>> {
        self.prop(self.content.find_prop(id)?)
    }

    /// Refuses a prop that is gone, depleted, broken or disabled.
    pub fn is_working(&self, prop: PropId) -> Result<(), Refusal> {
        self.prop(prop).ok_or(Refusal::NoTarget)?.is_working()
    }

    /// The level's entry for a prop: itself, or the template that it is a copy of.
    pub fn authored(&self, prop: PropId) -> PropId {
        self.get::<Spawned>(prop).and_then(|_| self.prop(prop)?.template()).unwrap_or(prop)
    }

    /// The level's props that have been removed, in order of id.
    pub fn removed_props(&self) -> impl Iterator<Item = PropId> {
        self.iter::<Status>().filter(|(_, status)| status.removed).map(|(id, _)| id)
    }

    /// Every prop in the world: the level's in order of id, then spawned ones.
    pub fn props(&self) -> impl Iterator<Item = PropRef<'_>> {
        self.content.props().chain(self.iter::<Spawned>().map(|(id, _)| id)).filter_map(|id| self.prop(id))
    }
}

/// A prop that is in the world, in a form that can be held while the world is changed.
#[inline]
pub(crate) fn locate_present<'a>(ctx: &Ctx<'a>, id: PropId) -> Option<Located<'a>> {
    locate(ctx, ctx.content, id).filter(|_| !ctx.read::<Status>(id).removed)
}

impl<'a> PropRef<'a> {
    /// The level's entry for it.
    #[inline]
    pub(crate) const fn placed(&self) -> &'a CompiledProp {
        self.located.placed
    }

    #[inline]
    fn behaviour(&self) -> &'a dyn AnyKind {
        &*self.view.rules.registry().kinds[usize::from(self.placed().kind)]
    }

    /// Its handle.
    pub const fn id(&self) -> PropId {
        self.located.id
    }

    /// Its id in the level, or for a spawned prop `#` and its handle in hex.
    pub fn name(&self) -> Cow<'a, str> {
        self.view.content.prop_id(self.located.id).map_or_else(|| format!("#{:x}", self.located.id.0).into(), Cow::from)
    }

    /// Its kind's name.
    pub fn kind(&self) -> &'static str {
        self.view.rules.registry().level.kinds[usize::from(self.placed().kind)].name
    }

    /// The template that it was spawned from, if it was.
    pub fn template(&self) -> Option<PropId> {
        self.view.get::<Spawned>(self.located.id)?.template()
    }

    /// Its settings and state, if it is of kind `K`.
    pub fn as_kind<K: PropKind>(&self) -> Option<Prop<'a, K>> {
        let settings = &self.view.content.settings[self.placed().settings as usize];
        (settings.is::<K::Def>() && self.kind() == K::NAME)
            .then(|| load_from(self.view, &self.view.content, &self.located))
    }

    /// Its room, or `None` for logic that has no place.
    #[inline]
    pub fn room(&self) -> Option<RoomId> {
        (self.located.is_loose || self.placed().has_place).then_some(self.located.room)
    }

    /// The middle of its underside.
    pub const fn position(&self) -> Vec3 {
        self.located.at
    }

    /// Its box.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.located.bounds()
    }

    /// What sets it off.
    pub const fn activation(&self) -> Activation {
        self.placed().activation
    }

    /// Whether it answers to actors and signals.
    pub fn is_enabled(&self) -> bool {
        self.status.is_enabled(self.placed())
    }

    /// How many more times it can activate, if there is a limit.
    pub fn charges_left(&self) -> Option<u32> {
        self.status.charges_left(self.placed())
    }

    /// Which of the five states it is in.
    pub fn state(&self) -> PropState {
        self.phase().state
    }

    /// Its state, with its kind's finer name for it.
    pub fn phase(&self) -> Phase {
        behind_lock(self.own_phase(), self.is_locked())
    }

    fn own_phase(&self) -> Phase {
        self.status.ended.map_or_else(|| self.behaviour().phase(self.view, &self.located), Phase::from)
    }

    /// Whether it is in a state or a phase of that name. A locked switch is still `on` or `off`.
    pub fn is(&self, name: &str) -> bool {
        [self.phase(), self.own_phase()].iter().any(|phase| name == phase.name || name == phase.state.name())
    }

    /// Whether the rules have locked it. Its kind may have a lock of its own.
    #[inline]
    pub(crate) fn is_locked(&self) -> bool {
        is_locked(self.view, self.located.id)
    }

    /// Whether it is open or on. A depleted prop keeps the value that it had, and a broken one counts as on.
    pub fn is_on(&self) -> bool {
        is_on(self.behaviour().phase(self.view, &self.located), self.status.ended)
    }

    /// Whether it blocks movement and sight.
    #[inline]
    pub fn blocks(&self) -> bool {
        self.status.ended != Some(PropState::Broken) && self.behaviour().blocks(self.view, &self.located)
    }

    /// A number from 0 to 1 to draw it by: how far open a door is, or how far a timer has run.
    pub fn progress(&self) -> Fx {
        self.behaviour().progress(self.view, &self.located)
    }

    /// Who carries it, if anyone.
    pub fn carrier(&self) -> Option<ActorId> {
        self.behaviour().carrier(self.view, &self.located)
    }

    pub(crate) fn is_working(&self) -> Result<(), Refusal> {
        match self.own_phase().state {
            PropState::Depleted => Err(Refusal::Depleted),
            PropState::Broken => Err(Refusal::Broken),
            _ => Refusal::Disabled.unless(self.is_enabled()),
        }
    }

    /// What its kind offers, before the level's own keys adjust it.
    #[inline]
    pub(crate) fn offers(&self, offer: &mut dyn FnMut(Offer<'a>)) {
        self.behaviour().offers(self.view, &self.located, offer);
    }

    #[inline]
    pub(crate) fn gate(&self, request: &Request) -> Result<(), Refusal> {
        self.behaviour().gate(self.view, &self.located, request)
    }

    /// A prop that does not work, or that the rules have locked, is no way anywhere.
    pub(crate) fn way(&self, actor: ActorId, from: Vec3) -> Way<'a> {
        match self.behaviour().way(self.view, &self.located, actor, from) {
            ride @ Way::Carries(_) if self.is_working().is_ok() => ride,
            _ if self.is_working().is_err() || self.is_locked() => Way::None,
            way => way,
        }
    }

    pub(crate) fn menu(&self, actor: ActorId, entry: &mut dyn FnMut(MenuEntry<'a>)) {
        self.behaviour().menu(self.view, &self.located, actor, entry);
    }

    /// What is true of all props of its kind.
    #[inline]
    pub(crate) fn traits(&self) -> &'a Traits {
        &self.view.rules.registry().level.kinds[usize::from(self.placed().kind)].traits
    }

    /// Its kind's own keys, if they are a `Def`.
    pub(crate) fn settings<Def: 'static>(&self) -> Option<&'a Def> {
        self.view.content.settings[self.placed().settings as usize].downcast_ref()
    }

    pub(crate) fn full_health(&self) -> Option<u32> {
        self.behaviour().health(self.view, &self.located)
    }

    pub(crate) fn follows_inputs(&self) -> bool {
        self.behaviour().follows_inputs(self.view, &self.located)
    }
}

pub(super) fn is_on(own: Phase, ended: Option<PropState>) -> bool {
    own.state == PropState::Open || ended == Some(PropState::Broken)
}
