//! The game's first word on every command, and what keeps an actor from acting at all.

use alloc::boxed::Box;

use crate::kernel::data::ActorId;
use crate::kernel::messages::{Command, Refusal};
use crate::kernel::tick::{Attempt, Doing, RulesBuilder, View};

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
#[doc(alias("CommandFilter"))]
pub trait Authority: Send + Sync + 'static {
    /// Judges a command. The queries that foretell a command call this, so it must not call them: `check`, `options`,
    /// `menu`, `can_attack`, `can_craft` and `can_traverse`.
    fn judge(&self, view: &View, actor: ActorId, command: &Command) -> Verdict;
}

#[derive(Default)]
pub(super) struct Judge(Option<Box<dyn Authority>>);

impl RulesBuilder {
    /// Sets the authority.
    pub fn authority(mut self, authority: impl Authority) -> Self {
        *self.registry.part_mut() = Judge(Some(Box::new(authority)));
        self
    }
}

impl View {
    /// Refuses an actor who is absent, dead, hiding, traversing, or in an activity that blocks movement.
    #[inline]
    pub fn can_move(&self, actor: impl Into<ActorId>) -> Result<(), Refusal> {
        is_free_for(self, actor.into(), Doing::Moving)
    }
}

/// Whether the built-in checks are skipped.
pub(crate) fn authorise(view: &View, actor: ActorId, command: &Command) -> Result<bool, Refusal> {
    Refusal::Absent.unless(view.actor(actor).is_some())?;
    let Judge(authority) = view.rules.registry().part();
    match authority.as_ref().map(|authority| authority.judge(view, actor, command)) {
        Some(Verdict::Denied) => Err(Refusal::Denied),
        verdict => Ok(verdict == Some(Verdict::Allowed)),
    }
}

pub(crate) fn has_authority(view: &View) -> bool {
    view.rules.registry().part::<Judge>().0.is_some()
}

/// Refuses an actor who is absent, or whom a feature keeps from doing something.
#[inline]
pub(crate) fn is_free_for(view: &View, actor: ActorId, doing: Doing) -> Result<(), Refusal> {
    Refusal::Absent.unless(view.actor(actor).is_some())?;
    check_restraints(view, actor, doing)
}

/// Refuses an actor whom a feature keeps from doing something.
#[inline]
pub(crate) fn check_restraints(view: &View, actor: ActorId, doing: Doing) -> Result<(), Refusal> {
    view.rules.registry().on.restraint.iter().try_for_each(|restraint| restraint(view, actor, doing))
}

/// Refuses a command whose actor is not free to interact, unless the authority has allowed it.
pub(crate) fn may_interact(view: &View, attempt: &Attempt) -> Result<(), Refusal> {
    if attempt.is_allowed { Ok(()) } else { is_free_for(view, attempt.actor, Doing::Interacting) }
}
