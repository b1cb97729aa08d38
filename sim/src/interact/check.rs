//! The checks before a verb acts. Prompts and commands both run them, so an option is enabled exactly when its command
//! would pass.
//!
//! In order: the authority; the target exists, supports the verb, is in reach and in sight; the actor can act; the
//! target works; the verb's gate.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::{Choice, Offer, Request, verbs};
use crate::activities::Blocks;
use crate::content::Activation;
use crate::data::{ActorId, PropId, RoomId, Tag};
use crate::num::{Bounds, Fx};
use crate::prop::PropRef;
use crate::space::{axis_of, eye_in};
use crate::tick::{Command, Refusal, View};

/// An [`Authority`]'s answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Skip the built-in checks. The verb's own gate still runs.
    Allowed,
    /// Refuse the command.
    Denied,
    /// No opinion: run the built-in checks.
    Unavailable,
}

/// Has the first word on every command. It sees only the world, so it answers alike on all peers.
///
/// ```
/// # use tickwire_sim::*;
/// struct Truce;
///
/// impl Authority for Truce {
///     fn judge(&self, view: &View, _: ActorId, command: &Command) -> Verdict {
///         match command {
///             Command::Attack { .. } if view.fact("war") == 0 => Verdict::Denied,
///             _ => Verdict::Unavailable,
///         }
///     }
/// }
///
/// let rules = Rules::builder("game", 1).authority(Truce).build()?;
/// let mut world = World::with_seats(rules.compile(&Level::new("hall"))?, 7, 2);
/// let events = world.step(&[Input::default().with(Command::Attack { target: PlayerId(1).into() })], &[]);
/// assert!(matches!(events[0].what, Happening::Refused { refusal: Refusal::Denied, .. }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Authority: Send + Sync + 'static {
    /// Judges a command. The queries that foretell a command call this, so it must not call them: `check`, `options`,
    /// `menu`, `can_attack`, `can_craft` and `can_traverse`.
    fn judge(&self, view: &View, actor: ActorId, command: &Command) -> Verdict;
}

impl View {
    /// Whether the built-in checks are skipped.
    pub(crate) fn authorise(&self, actor: ActorId, command: &Command) -> Result<bool, Refusal> {
        Refusal::Absent.unless(self.actor(actor).is_some())?;
        match self.rules.registry().authority.as_ref().map(|authority| authority.judge(self, actor, command)) {
            Some(Verdict::Denied) => Err(Refusal::Denied),
            verdict => Ok(verdict == Some(Verdict::Allowed)),
        }
    }

    #[inline]
    fn is_unhindered(&self, actor: ActorId, blocked: fn(Blocks) -> bool) -> Result<(), Refusal> {
        Refusal::Absent.unless(self.actor(actor).is_some())?;
        Refusal::Dead.unless(!self.is_dead(actor))?;
        Refusal::Hidden.unless(self.hiding(actor).is_none())?;
        Refusal::Busy.unless(
            self.traversal(actor).is_none() && self.activity(actor).is_none_or(|running| !blocked(running.blocks)),
        )
    }

    /// Refuses an actor who is absent, dead, hiding, traversing, or in an activity that blocks movement.
    #[inline]
    pub fn can_move(&self, actor: impl Into<ActorId>) -> Result<(), Refusal> {
        let actor = actor.into();
        self.is_unhindered(actor, |blocks| blocks.movement)
    }

    /// Refuses an actor who is absent, dead, hiding, traversing, or in an activity that blocks interaction.
    pub(crate) fn is_up_and_about(&self, actor: ActorId) -> Result<(), Refusal> {
        self.is_unhindered(actor, |blocks| blocks.interaction)
    }

    /// Refuses an actor who cannot begin an interaction: one who is absent, dead, hiding, traversing, already in one,
    /// in an activity that blocks it, or in combat where the level says that blocks it.
    pub fn can_act(&self, actor: impl Into<ActorId>) -> Result<(), Refusal> {
        let actor = actor.into();
        self.is_up_and_about(actor)?;
        Refusal::Busy.unless(self.interaction(actor).is_none())?;
        Refusal::InCombat.unless(!(self.content.player().block_in_combat && self.is_in_combat(actor)))
    }

    /// Whether a request's command would pass now.
    pub fn check(&self, request: &Request) -> Result<(), Refusal> {
        let Request { actor, verb, target, detail } = *request;
        self.check_verb(request, self.authorise(actor, &Command::Verb { verb, target, detail })?).map(drop)
    }

    /// Gives the offer too, if the checks looked at it.
    pub(super) fn check_verb(&self, request: &Request, allowed: bool) -> Result<Option<Offer<'_>>, Refusal> {
        if let Some(spot) = self.way_out(request) {
            return spot.behaviour().gate(&spot, request).map(|()| None);
        }
        if allowed {
            let handler = self.rules.registry().verb(request.verb).ok_or(Refusal::NotSupported)?;
            return handler.gate(self, request).map(|()| None);
        }
        let target = self.prop(request.target).ok_or(Refusal::NoTarget)?;
        let offer = self.offer_of(&target, request).ok_or(Refusal::NotSupported)?;
        self.reaches_prop(request.actor, &target, offer.range)?;
        self.check_in_reach(&target, request).map(|()| Some(offer))
    }

    /// Getting out of a hiding spot must work whatever has become of the spot.
    #[inline]
    fn way_out(&self, request: &Request) -> Option<PropRef<'_>> {
        self.hiding(request.actor).filter(|hiding| hiding.spot == request.target && request.verb == verbs::USE)?;
        self.prop(request.target)
    }

    /// The checks that are left once a target has offered the verb and is in reach and in sight.
    fn check_in_reach(&self, target: &PropRef<'_>, request: &Request) -> Result<(), Refusal> {
        // What an actor has open is the one thing that it can still use.
        if !self.has_open(request.actor, request.target) {
            self.can_act(request.actor)?;
        }
        target.is_working()?;
        let registry = self.rules.registry();
        if registry.kind_decides(request.verb) {
            return target.behaviour().gate(target, request);
        }
        registry.verb(request.verb).ok_or(Refusal::NotSupported)?.gate(self, request)
    }

    /// Refuses a prop that is out of reach or out of sight. With no `range`, reach is the player's.
    pub fn reaches(&self, actor: impl Into<ActorId>, prop: PropId, range: Option<Fx>) -> Result<(), Refusal> {
        let actor = actor.into();
        self.reaches_prop(actor, &self.prop(prop).ok_or(Refusal::NoTarget)?, range)
    }

    fn reaches_prop(&self, actor: ActorId, target: &PropRef<'_>, range: Option<Fx>) -> Result<(), Refusal> {
        match target.carrier() {
            Some(carrier) => Refusal::OutOfReach.unless(carrier == actor),
            None => {
                let room = target.room().ok_or(Refusal::OutOfReach)?;
                self.reaches_box(actor, room, &target.bounds(), Some(target.id()), range)
            }
        }
    }

    pub(crate) fn reaches_box(
        &self,
        actor: ActorId,
        room: RoomId,
        target: &Bounds,
        prop: Option<PropId>,
        range: Option<Fx>,
    ) -> Result<(), Refusal> {
        let reach = range.unwrap_or(self.content.player().reach);
        let (_, bounds) = self.actor_bounds(actor).filter(|(own, _)| *own == room).ok_or(Refusal::OutOfReach)?;
        Refusal::OutOfReach.unless(axis_of(&bounds).gap(target).is_within(reach))?;
        Refusal::OutOfSight.unless(self.is_in_sight(eye_in(&bounds), room, target, prop))
    }

    pub(super) fn offer_for(&self, request: &Request) -> Option<Offer<'_>> {
        self.rules.registry().verb(request.verb)?.offer(self, request)
    }

    /// The enabled option of highest priority, or with none enabled the first of highest priority.
    ///
    /// `in_reach` says that the detector has just found the target in the player's reach and in sight.
    pub(super) fn top_choice(&self, actor: ActorId, target: PropId, in_reach: bool) -> Option<Choice<'_>> {
        let (mut top, rank) = (None::<Choice<'_>>, |choice: &Choice<'_>| (choice.is_enabled(), choice.offer.priority));
        let (prop, is_plain) = (self.prop(target)?, in_reach && self.rules.registry().authority.is_none());
        self.visit_offers(actor, &prop, |offer| {
            if top.is_some_and(|top| rank(&top) >= (true, offer.priority)) {
                return;
            }
            let request = Request::new(actor, offer.verb, target);
            // A game's handler may answer for one verb with an offer of another.
            let is_settled = is_plain && offer.range.is_none() && self.rules.registry().verbs.is_empty();
            let checked = if is_settled { self.check_in_reach(&prop, &request) } else { self.check(&request) };
            let choice = Choice { offer, refusal: checked.err() };
            top = top.filter(|top| rank(top) >= rank(&choice)).or(Some(choice));
        });
        top
    }

    fn offer_of<'a>(&'a self, target: &PropRef<'a>, request: &Request) -> Option<Offer<'a>> {
        if target.activation() != Activation::Action {
            None
        } else if self.rules.registry().kind_decides(request.verb) {
            target.offer(request.verb)
        } else {
            self.offer_for(request)
        }
    }

    /// What a prop offers an actor, highest priority first, with ties in the order that they were authored.
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// # let mut level = Level::new("porch");
    /// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
    /// # let content = Rules::standard().compile(&level)?;
    /// # let lever = content.find_prop("lever").unwrap();
    /// # let pull = Input::default().with(Command::verb(verbs::USE, lever));
    /// # let mut world = World::with_seats(content.clone(), 7, 1);
    /// let best = world.options(PlayerId(0), lever)[0];
    /// assert!(best.offer.verb == verbs::USE && best.is_enabled());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn options(&self, actor: impl Into<ActorId>, target: PropId) -> Vec<Choice<'_>> {
        let (actor, mut options) = (actor.into(), Vec::new());
        let Some(prop) = self.prop(target) else { return options };
        self.visit_offers(actor, &prop, |offer| {
            options.push(Choice { offer, refusal: self.check(&Request::new(actor, offer.verb, target)).err() });
        });
        options.sort_by_key(|choice| core::cmp::Reverse(choice.offer.priority));
        options
    }

    /// The kind's verbs in its order, then the game's own in theirs.
    #[inline]
    pub(super) fn visit_offers<'a>(&'a self, actor: ActorId, prop: &PropRef<'a>, mut visit: impl FnMut(Offer<'a>)) {
        if prop.activation() != Activation::Action {
            return;
        }
        let (mut own, registry) = (SmallVec::<[Offer<'a>; 16]>::new(), self.rules.registry());
        prop.behaviour().offers(prop, &mut |offer| own.push(offer));
        let own = own.as_slice();
        let mut offer = |verb: Tag| {
            let offered = if registry.kind_decides(verb) {
                own.iter().find(|offer| offer.verb == verb).map(|&offer| prop.adjusted(offer))
            } else {
                self.offer_for(&Request::new(actor, verb, prop.id()))
            };
            offered.filter(|offer| offer.listed).into_iter().for_each(&mut visit);
        };
        let listed = || own.iter().filter(|offer| offer.listed).map(|offer| offer.verb);
        listed().for_each(&mut offer);
        registry.verbs.iter().map(|entry| entry.0).filter(|&verb| listed().all(|own| own != verb)).for_each(offer);
    }
}
