//! The checks before a verb acts. Prompts and commands both run them, so an option is enabled exactly when its command
//! would pass.
//!
//! In order: the authority; the target exists, supports the verb, is in reach and in sight; the actor can act; the
//! target works; the verb's gate.

use alloc::vec::Vec;

use super::{Choice, Offer, Request, Verb, verbs};
use crate::activities::Blocks;
use crate::content::Activation;
use crate::data::{ActorId, PropId, RoomId, Tag};
use crate::num::{Bounds, Fx};
use crate::space::Few;
use crate::tick::{Command, Refusal, View};

/// An [`Authority`]'s answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Skip the built-in checks. The verb's own gate still runs.
    Allowed,
    /// Refuse the command.
    Denied,
    /// No opinion: run the built-in checks.
    Unavailable,
}

/// Has the first word on every command. It sees only the world, so it answers alike on all peers.
pub trait Authority: Send + Sync + 'static {
    /// Judges a command.
    fn judge(&self, view: &View, actor: ActorId, command: &Command) -> Verdict;
}

impl View {
    /// Whether the built-in checks are skipped.
    pub(super) fn authorise(&self, actor: ActorId, command: &Command) -> Result<bool, Refusal> {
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
    pub fn can_move(&self, actor: ActorId) -> Result<(), Refusal> {
        self.is_unhindered(actor, |blocks| blocks.movement)
    }

    /// Refuses an actor who is absent, dead, hiding, traversing, or in an activity that blocks interaction.
    pub fn is_up_and_about(&self, actor: ActorId) -> Result<(), Refusal> {
        self.is_unhindered(actor, |blocks| blocks.interaction)
    }

    /// Refuses an actor who cannot begin an interaction: one who is not up and about, is already in one, or is in
    /// combat where the level says that blocks it.
    pub fn can_act(&self, actor: ActorId) -> Result<(), Refusal> {
        self.is_up_and_about(actor)?;
        Refusal::Busy.unless(self.interaction(actor).is_none())?;
        Refusal::InCombat.unless(!(self.content.player().block_in_combat && self.is_in_combat(actor)))
    }

    /// Whether a request's command would pass now.
    pub fn check(&self, request: &Request) -> Result<(), Refusal> {
        let Request { actor, verb, target, detail } = *request;
        self.check_verb(request, self.authorise(actor, &Command::Verb { verb, target, detail })?)
    }

    pub(super) fn check_verb(&self, request: &Request, allowed: bool) -> Result<(), Refusal> {
        let handler = self.rules.registry().verb(request.verb).ok_or(Refusal::NotSupported);
        // Getting out of a hiding spot must work whatever has become of the spot.
        let way_out =
            self.hiding(request.actor).filter(|hiding| hiding.spot == request.target && request.verb == verbs::USE);
        if let Some(spot) = way_out.and_then(|hiding| self.prop(hiding.spot)) {
            return spot.behaviour().gate(&spot, request);
        }
        if !allowed {
            let target = self.prop(request.target).ok_or(Refusal::NoTarget)?;
            let offer = self.offer_of(handler?, request).ok_or(Refusal::NotSupported)?;
            self.reaches(request.actor, target.id(), offer.range)?;
            // What an actor has open is the one thing that it can still use.
            if !self.has_open(request.actor, request.target) {
                self.can_act(request.actor)?;
            }
            self.is_working(request.target)?;
        }
        handler?.gate(self, request)
    }

    /// Refuses a prop that is out of reach or out of sight. With no `range`, reach is the player's.
    pub fn reaches(&self, actor: ActorId, prop: PropId, range: Option<Fx>) -> Result<(), Refusal> {
        let target = self.prop(prop).ok_or(Refusal::NoTarget)?;
        match target.carrier() {
            Some(carrier) => Refusal::OutOfReach.unless(carrier == actor),
            None => {
                self.reaches_box(actor, target.room().ok_or(Refusal::OutOfReach)?, &target.bounds(), Some(prop), range)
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
        Refusal::OutOfReach
            .unless(self.offset_to(actor, room, target).is_some_and(|offset| offset.is_within(reach)))?;
        Refusal::OutOfSight.unless(self.sees(actor, room, target, prop))
    }

    pub(super) fn offer_for(&self, request: &Request) -> Option<Offer<'_>> {
        self.rules.registry().verb(request.verb)?.offer(self, request)
    }

    /// The enabled option of highest priority, or with none enabled the first of highest priority.
    pub(super) fn top_choice(&self, actor: ActorId, target: PropId) -> Option<Choice<'_>> {
        let (mut top, rank) = (None::<Choice<'_>>, |choice: &Choice<'_>| (choice.is_enabled(), choice.offer.priority));
        self.visit_offers(actor, target, |offer| {
            let choice = Choice { offer, refusal: self.check(&Request::new(actor, offer.verb, target)).err() };
            top = top.filter(|top| rank(top) >= rank(&choice)).or(Some(choice));
        });
        top
    }

    fn offer_of<'a>(&'a self, handler: &'a dyn Verb, request: &Request) -> Option<Offer<'a>> {
        self.prop(request.target).filter(|target| target.activation() == Activation::Action)?;
        handler.offer(self, request)
    }

    /// What a prop offers an actor, highest priority first, with ties in the order that they were authored.
    pub fn options(&self, actor: impl Into<ActorId>, target: PropId) -> Vec<Choice<'_>> {
        let (actor, mut options) = (actor.into(), Vec::new());
        self.visit_offers(actor, target, |offer| {
            options.push(Choice { offer, refusal: self.check(&Request::new(actor, offer.verb, target)).err() });
        });
        options.sort_by_key(|choice| core::cmp::Reverse(choice.offer.priority));
        options
    }

    /// The kind's verbs in its order, then the game's own in theirs.
    pub(super) fn visit_offers<'a>(&'a self, actor: ActorId, target: PropId, mut visit: impl FnMut(Offer<'a>)) {
        let (Some(prop), registry) = (self.prop(target), self.rules.registry()) else { return };
        let mut verbs = Few::<Tag>::new();
        prop.behaviour().offers(&prop, &mut |offer| verbs.extend(offer.listed.then_some(offer.verb)));
        let own = verbs.len();
        for &(verb, ..) in &registry.verbs {
            if !verbs[..own].contains(&verb) {
                verbs.push(verb);
            }
        }
        let offered = |verb: Tag| self.offer_of(registry.verb(verb)?, &Request::new(actor, verb, target));
        verbs.into_iter().filter_map(offered).filter(|offer| offer.listed).for_each(&mut visit);
    }
}
