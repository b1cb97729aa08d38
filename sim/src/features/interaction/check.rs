//! The checks before a verb acts. Prompts and commands both run them, so an option is enabled exactly when its command
//! would pass.
//!
//! In order: the authority; the target exists, supports the verb, is in reach and in sight; the actor can act; the
//! target works and is not locked; the level's gates; the verb's gate.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::verb::{VerbHandlers, adjusted_offer, kind_offer};
use crate::kernel::commands::{authorise, has_authority, is_free_for};
use crate::kernel::content::Activation;
use crate::kernel::data::{ActorId, PropId, Tag};
use crate::kernel::kinds::PropRef;
use crate::kernel::messages::{Choice, Command, Offer, Refusal, Request, verbs};
use crate::kernel::space::reaches_prop;
use crate::kernel::tick::{Doing, View};

impl View {
    /// Refuses an actor who cannot begin an interaction: one who is absent, dead, hiding, traversing, already in one,
    /// in an activity that blocks it, or in combat where the level says that blocks it.
    pub fn can_act(&self, actor: impl Into<ActorId>) -> Result<(), Refusal> {
        let actor = actor.into();
        is_free_for(self, actor, Doing::Interacting)?;
        Refusal::Busy.unless(self.interaction(actor).is_none())?;
        Refusal::InCombat.unless(!(self.content.player().block_in_combat && self.is_in_combat(actor)))
    }

    /// Whether a request's command would pass now.
    pub fn check(&self, request: &Request) -> Result<(), Refusal> {
        let Request { actor, verb, target, detail } = *request;
        check_verb(self, request, authorise(self, actor, &Command::Verb { verb, target, detail })?).map(drop)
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
        let actor = actor.into();
        let mut options = Vec::new();
        let Some(prop) = self.prop(target) else { return options };
        visit_offers(self, actor, &prop, |offer| {
            options.push(Choice { offer, refusal: self.check(&Request::new(actor, offer.verb, target)).err() });
        });
        options.sort_by_key(|choice| core::cmp::Reverse(choice.offer.priority));
        options
    }
}

/// Gives the offer too, if the checks looked at it.
pub(super) fn check_verb<'a>(view: &'a View, request: &Request, allowed: bool) -> Result<Option<Offer<'a>>, Refusal> {
    if let Some(spot) = hiding_spot_to_leave(view, request) {
        return spot.gate(request).map(|()| None);
    }
    if allowed {
        let handler = VerbHandlers::of(view).get(request.verb).ok_or(Refusal::NotSupported)?;
        return handler.gate(view, request).map(|()| None);
    }
    let target = view.prop(request.target).ok_or(Refusal::NoTarget)?;
    let offer = offer_of(view, &target, request).ok_or(Refusal::NotSupported)?;
    reaches_prop(view, request.actor, &target, offer.range)?;
    check_in_reach(view, &target, request).map(|()| Some(offer))
}

/// Getting out of a hiding spot must work whatever has become of the spot.
#[inline]
fn hiding_spot_to_leave<'a>(view: &'a View, request: &Request) -> Option<PropRef<'a>> {
    view.hiding(request.actor).filter(|hiding| hiding.spot == request.target && request.verb == verbs::USE)?;
    view.prop(request.target)
}

/// The checks that are left once a target has offered the verb and is in reach and in sight.
fn check_in_reach(view: &View, target: &PropRef<'_>, request: &Request) -> Result<(), Refusal> {
    // What an actor has open is the one thing that it can still use.
    if !view.has_open(request.actor, request.target) {
        view.can_act(request.actor)?;
    }
    is_usable(target)?;
    if view.content.is_scripted {
        may_use(view, request)?;
        if scripted_offer(view, target, request.verb).is_some() {
            return Ok(());
        }
    }
    let handlers = VerbHandlers::of(view);
    if handlers.kind_decides(request.verb) {
        return target.gate(request);
    }
    handlers.get(request.verb).ok_or(Refusal::NotSupported)?.gate(view, request)
}

#[inline]
pub(super) fn is_usable(target: &PropRef<'_>) -> Result<(), Refusal> {
    target.is_working()?;
    Refusal::Locked.unless(!target.is_locked())
}

pub(super) fn offer_for<'a>(view: &'a View, request: &Request) -> Option<Offer<'a>> {
    VerbHandlers::of(view).get(request.verb)?.offer(view, request)
}

/// The enabled option of highest priority, or with none enabled the first of highest priority.
///
/// `in_reach` says that the detector has just found the target in the player's reach and in sight.
pub(super) fn top_choice(view: &View, actor: ActorId, target: PropId, in_reach: bool) -> Option<Choice<'_>> {
    let mut top = None::<Choice<'_>>;
    let rank = |choice: &Choice<'_>| (choice.is_enabled(), choice.offer.priority);
    let prop = view.prop(target)?;
    let is_plain = in_reach && !has_authority(view);
    visit_offers(view, actor, &prop, |offer| {
        if top.is_some_and(|top| rank(&top) >= (true, offer.priority)) {
            return;
        }
        let request = Request::new(actor, offer.verb, target);
        // A game's handler may answer for one verb with an offer of another.
        let is_settled = is_plain && offer.range.is_none() && VerbHandlers::of(view).changed().len() == 0;
        let checked = if is_settled { check_in_reach(view, &prop, &request) } else { view.check(&request) };
        let choice = Choice { offer, refusal: checked.err() };
        top = top.filter(|top| rank(top) >= rank(&choice)).or(Some(choice));
    });
    top
}

fn offer_of<'a>(view: &'a View, target: &PropRef<'a>, request: &Request) -> Option<Offer<'a>> {
    if target.activation() == Activation::Action { offer_of_prop(view, target, request) } else { None }
}

/// [`offer_for`], for a caller who has found the target.
pub(super) fn offer_of_prop<'a>(view: &'a View, target: &PropRef<'a>, request: &Request) -> Option<Offer<'a>> {
    if VerbHandlers::of(view).kind_decides(request.verb) {
        kind_offer(target, request.verb).or_else(|| scripted_offer(view, target, request.verb))
    } else {
        offer_for(view, request)
    }
}

/// The kind's verbs in its order, then the game's own in theirs.
#[inline]
pub(super) fn visit_offers<'a>(view: &'a View, actor: ActorId, prop: &PropRef<'a>, mut visit: impl FnMut(Offer<'a>)) {
    if prop.activation() != Activation::Action {
        return;
    }
    let mut own = SmallVec::<[Offer<'a>; 16]>::new();
    let handlers = VerbHandlers::of(view);
    prop.offers(&mut |offer| own.push(offer));
    let own = own.as_slice();
    let mut offer = |verb: Tag| {
        let offered = if handlers.kind_decides(verb) {
            own.iter().find(|offer| offer.verb == verb).map(|&offer| adjusted_offer(prop, offer))
        } else {
            offer_for(view, &Request::new(actor, verb, prop.id()))
        };
        if let Some(offer) = offered.filter(|offer| offer.listed) {
            visit(offer);
        }
    };
    let listed = || own.iter().filter(|offer| offer.listed).map(|offer| offer.verb);
    for verb in listed() {
        offer(verb);
    }
    for verb in handlers.changed().filter(|&verb| listed().all(|own| own != verb)) {
        offer(verb);
    }
    if view.content.is_scripted {
        visit_scripted_offers(view, prop, &mut visit);
    }
}

/// The verbs that the level's scripts add to a prop, which are those that nothing else answers for.
#[inline(never)]
fn visit_scripted_offers<'a>(view: &'a View, prop: &PropRef<'a>, visit: &mut dyn FnMut(Offer<'a>)) {
    let mut seen = SmallVec::<[Tag; 8]>::new();
    for offers in &view.rules.registry().on.scripted_verbs {
        offers(view, prop.id(), &mut |offer| {
            let is_free = VerbHandlers::of(view).kind_decides(offer.verb) && kind_offer(prop, offer.verb).is_none();
            if is_free && !seen.contains(&offer.verb) {
                seen.push(offer.verb);
                visit(offer);
            }
        });
    }
}

pub(super) fn scripted_offer<'a>(view: &'a View, prop: &PropRef<'a>, verb: Tag) -> Option<Offer<'a>> {
    let mut found = None;
    if view.content.is_scripted {
        visit_scripted_offers(view, prop, &mut |offer| found = found.or(Some(offer).filter(|it| it.verb == verb)));
    }
    found
}

/// Whether the level's own gates let a request through.
pub(crate) fn may_use(view: &View, request: &Request) -> Result<(), Refusal> {
    let mut gates = view.rules.registry().on.may_use.iter().filter(|_| view.content.is_scripted);
    gates.try_for_each(|gate| gate(view, request))
}

/// Whether a request would pass if its actor were in reach and in sight of its target.
pub fn check_from_afar(view: &View, request: &Request) -> Result<(), Refusal> {
    let target = view.prop(request.target).ok_or(Refusal::NoTarget)?;
    offer_of(view, &target, request).ok_or(Refusal::NotSupported)?;
    check_in_reach(view, &target, request)
}

/// Every verb that a prop offers an actor, listed or not, each once.
pub fn verbs_of(view: &View, actor: ActorId, prop: &PropRef<'_>) -> Vec<Tag> {
    let mut verbs = Vec::new();
    let mut add = |offer: Offer<'_>| {
        if !verbs.contains(&offer.verb) && prop.activation() == Activation::Action {
            verbs.push(offer.verb);
        }
    };
    visit_offers(view, actor, prop, &mut add);
    prop.offers(&mut add);
    verbs
}
