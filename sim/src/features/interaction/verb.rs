//! Verbs. Each has one handler, with a pure gate and an action.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::check::is_usable;
use crate::kernel::data::Tag;
use crate::kernel::kinds::{PropRef, call_handler};
use crate::kernel::messages::{Offer, Refusal, Request, verbs};
use crate::kernel::tick::{Call, Ctx, Rules, RulesBuilder, View};

/// What a verb does. Add or replace one with [`RulesBuilder::verb`](crate::RulesBuilder::verb).
///
/// Each method's default leaves it to the target's kind; call [`KindDecides`] to do that after checks of your own.
///
/// ```
/// # use tickwire_sim::*;
/// /// `use` as it is built in, but not while crouching.
/// struct StandingUse;
///
/// impl Verb for StandingUse {
///     fn gate(&self, view: &View, request: &Request) -> Result<(), Refusal> {
///         Refusal::Busy.unless(view.actor(request.actor).is_some_and(|actor| !actor.crouched))?;
///         KindDecides.gate(view, request)
///     }
/// }
///
/// let rules = Rules::builder("game", 1).verb("use", StandingUse).build()?;
/// # let mut level = Level::new("porch");
/// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
/// let mut world = World::with_seats(rules.compile(&level)?, 7, 1);
/// world.step(&[Input::default().holding(Button::Crouch, true)], &[]);
/// let lever = world.content().find_prop("lever").unwrap();
/// assert_eq!(world.options(PlayerId(0), lever)[0].refusal, Some(Refusal::Busy));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Verb: Send + Sync + 'static {
    /// The offer, if the target supports the verb for this actor.
    fn offer<'a>(&'a self, view: &'a View, request: &Request) -> Option<Offer<'a>> {
        kind_offer(&view.prop(request.target)?, request.verb)
    }

    /// Whether it would work now. An authority's "allowed" does not skip this.
    fn gate(&self, view: &View, request: &Request) -> Result<(), Refusal> {
        let target = view.prop(request.target).ok_or(Refusal::NoTarget)?;
        kind_offer(&target, request.verb).ok_or(Refusal::NotSupported)?;
        is_usable(&target)?;
        target.gate(request)
    }

    /// Carries it out. The gate has just passed.
    fn act(&self, ctx: &mut Ctx<'_>, request: &Request) {
        call_handler(ctx, request.target, Call::Act(*request));
    }
}

/// The handler of every built-in verb, and of any that a level makes up: the target's kind decides.
#[derive(Clone, Copy, Debug, Default)]
pub struct KindDecides;

impl Verb for KindDecides {}

/// The verbs whose handler is not [`KindDecides`].
#[derive(Default)]
pub(super) struct VerbHandlers(Vec<VerbEntry>);

struct VerbEntry {
    verb: Tag,
    name: &'static str,
    /// With none, the verb has been removed.
    handler: Option<Box<dyn Verb>>,
}

impl VerbHandlers {
    #[inline]
    pub(super) fn of(view: &View) -> &Self {
        view.rules.registry().part()
    }

    #[inline]
    pub(super) fn get(&self, verb: Tag) -> Option<&dyn Verb> {
        self.0.iter().find(|entry| entry.verb == verb).map_or(Some(&KindDecides), |entry| entry.handler.as_deref())
    }

    #[inline]
    pub(super) fn kind_decides(&self, verb: Tag) -> bool {
        self.0.iter().all(|entry| entry.verb != verb)
    }

    /// The verbs that the game has added, replaced or removed, in that order.
    #[inline]
    pub(super) fn changed(&self) -> impl ExactSizeIterator<Item = Tag> {
        self.0.iter().map(|entry| entry.verb)
    }
}

impl RulesBuilder {
    /// Adds a verb, or replaces its handler.
    pub fn verb(self, name: &'static str, handler: impl Verb) -> Self {
        set_verb(self, name, Some(Box::new(handler)))
    }

    /// Removes a verb, so that nothing supports it.
    pub fn without_verb(self, name: &'static str) -> Self {
        set_verb(self, name, None)
    }
}

fn set_verb(mut rules: RulesBuilder, name: &'static str, handler: Option<Box<dyn Verb>>) -> RulesBuilder {
    let VerbHandlers(entries) = rules.registry.part_mut();
    entries.retain(|entry| entry.name != name);
    entries.push(VerbEntry { verb: Tag::new(name), name, handler });
    rules.registry.add_words(&[name]);
    rules.check_name("verb", name, false);
    rules
}

impl Rules {
    /// The names of the verbs that have a handler. A level's plain props may make up more.
    pub fn verbs(&self) -> impl Iterator<Item = &'static str> {
        let handlers: &VerbHandlers = self.registry().part();
        let added = handlers.0.iter().map(|entry| entry.name).filter(|name| !verbs::NAMES.contains(name));
        verbs::NAMES.iter().copied().chain(added).filter(|name| handlers.get(Tag::new(name)).is_some())
    }
}

/// A prop's kind's first offer of a verb, as the level has adjusted it.
pub(super) fn kind_offer<'a>(prop: &PropRef<'a>, verb: Tag) -> Option<Offer<'a>> {
    let mut found = None;
    prop.offers(&mut |offer| {
        if found.is_none() && offer.verb == verb {
            found = Some(offer);
        }
    });
    found.map(|offer| adjusted_offer(prop, offer))
}

#[inline]
pub(super) fn adjusted_offer<'a>(prop: &PropRef<'a>, offer: Offer<'a>) -> Offer<'a> {
    let own = &prop.view.content.prompts[prop.placed().prompt as usize];
    Offer {
        label: own.label.as_deref().unwrap_or(offer.label),
        priority: own.priority.unwrap_or(offer.priority),
        mode: own.input.unwrap_or(offer.mode),
        range: offer.range.or(own.range),
        ..offer
    }
}
