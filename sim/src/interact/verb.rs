//! Verbs. Each has one handler, with a pure gate and an action.

use super::Offer;
use crate::data::{ActorId, PropId, Tag};
use crate::prop::{Call, PropRef, PropState};
use crate::tick::{Ctx, Refusal, View};

/// The built-in verbs.
#[allow(missing_docs)]
pub mod verbs {
    use crate::data::Tag;

    pub const USE: Tag = Tag::new("use");
    pub const INSPECT: Tag = Tag::new("inspect");
    pub const LOOT: Tag = Tag::new("loot");
    pub const EQUIP: Tag = Tag::new("equip");
    pub const RELOAD: Tag = Tag::new("reload");
    pub const OPEN: Tag = Tag::new("open");
    pub const TALK: Tag = Tag::new("talk");
    pub const DEPOSIT: Tag = Tag::new("deposit");
    pub const BUY: Tag = Tag::new("buy");
    pub const SELL: Tag = Tag::new("sell");
    pub const LOWER: Tag = Tag::new("lower");
    pub const ENTER: Tag = Tag::new("enter");
    pub const TURN: Tag = Tag::new("turn");
    pub const GRAB: Tag = Tag::new("grab");
    pub const HINT: Tag = Tag::new("hint");

    pub(crate) const NAMES: &[&str] = &[
        "use", "inspect", "loot", "equip", "reload", "open", "talk", "deposit", "buy", "sell", "lower", "enter",
        "turn", "hint", "grab",
    ];
}

/// An actor's wish to apply a verb to a prop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// Who asks.
    pub actor: ActorId,
    /// The verb.
    pub verb: Tag,
    /// The prop.
    pub target: PropId,
    /// What the verb needs besides. Zero for nothing.
    pub detail: u32,
}

impl Request {
    /// A request with no detail.
    pub const fn new(actor: ActorId, verb: Tag, target: PropId) -> Self {
        Self { actor, verb, target, detail: 0 }
    }

    /// The detail that names one of a prop's slots and a count; a count of zero means all.
    pub const fn slot_detail(slot: u16, count: u16) -> u32 {
        (count as u32) << 16 | slot.saturating_add(1) as u32
    }

    /// The slot that the detail names.
    pub const fn slot(&self) -> Option<u32> {
        (self.detail & 0xffff).checked_sub(1)
    }

    /// The count that the detail names.
    pub fn count(&self) -> Option<u32> {
        Some(self.detail >> 16).filter(|&count| count > 0)
    }

    pub(crate) fn means_slot(&self, slot: u32) -> bool {
        self.slot().is_none_or(|named| named == slot)
    }
}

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
        view.prop(request.target)?.offer(request.verb)
    }

    /// Whether it would work now. An authority's "allowed" does not skip this.
    fn gate(&self, view: &View, request: &Request) -> Result<(), Refusal> {
        let target = view.prop(request.target).ok_or(Refusal::NoTarget)?;
        target.offer(request.verb).ok_or(Refusal::NotSupported)?;
        target.is_working()?;
        target.behaviour().gate(&target, request)
    }

    /// Carries it out. The gate has just passed.
    fn act(&self, ctx: &mut Ctx<'_>, request: &Request) {
        ctx.tell(request.target, Call::Act(request));
    }
}

/// The handler of every built-in verb, and of any that a level makes up: the target's kind decides.
#[derive(Clone, Copy, Debug, Default)]
pub struct KindDecides;

impl Verb for KindDecides {}

impl View {
    /// Refuses a prop that is gone, depleted, broken or disabled.
    pub fn is_working(&self, prop: PropId) -> Result<(), Refusal> {
        self.prop(prop).ok_or(Refusal::NoTarget)?.is_working()
    }
}

impl<'a> PropRef<'a> {
    pub(super) fn is_working(&self) -> Result<(), Refusal> {
        match self.state() {
            PropState::Depleted => Err(Refusal::Depleted),
            PropState::Broken => Err(Refusal::Broken),
            _ => Refusal::Disabled.unless(self.is_enabled()),
        }
    }

    /// Its kind's first offer of a verb, as the level has adjusted it.
    pub(super) fn offer(&self, verb: Tag) -> Option<Offer<'a>> {
        let mut found = None;
        self.behaviour().offers(self, &mut |offer| {
            if found.is_none() && offer.verb == verb {
                found = Some(offer);
            }
        });
        found.map(|offer| self.adjusted(offer))
    }

    #[inline]
    pub(super) fn adjusted(&self, offer: Offer<'a>) -> Offer<'a> {
        let own = &self.view.content.prompts[self.placed().prompt as usize];
        Offer {
            label: own.label.as_deref().unwrap_or(offer.label),
            priority: own.priority.unwrap_or(offer.priority),
            mode: own.input.unwrap_or(offer.mode),
            range: offer.range.or(own.range),
            ..offer
        }
    }
}
