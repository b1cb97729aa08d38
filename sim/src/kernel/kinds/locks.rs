//! The lock that any usable prop has, unless its kind has one of its own.
//!
//! A locked prop refuses every verb, and ignores actuate, open and close. It keeps its state meanwhile.

use serde::{Deserialize, Serialize};

use crate::kernel::content::{Action, Activation};
use crate::kernel::data::PropId;
use crate::kernel::messages::{Phase, PropState};
use crate::kernel::store::Table;
use crate::kernel::tick::{Call, Called, Ctx, View};
use crate::kernel::versions::Quirk;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lock;

impl Table for Lock {
    const NAME: &str = "tickwire:lock";
    type Key = PropId;
}

#[inline]
pub(super) fn is_locked(view: &View, prop: PropId) -> bool {
    view.get::<Lock>(prop).is_some()
}

/// A kind's own phase, as it shows through the lock.
#[inline]
pub(super) fn behind_lock(own: Phase, is_locked: bool) -> Phase {
    match own.state {
        PropState::Closed if is_locked => PropState::Locked.into(),
        PropState::Open if is_locked => PropState::Open.called(PropState::Locked.name()),
        _ => own,
    }
}

pub(super) fn is_stopped_by_lock(call: &Call) -> bool {
    matches!(call, Call::Signal(signal) if matches!(signal.action, Action::Actuate | Action::Open | Action::Close))
}

/// Locks or unlocks a prop as a call that its kind has just had asks, and says whether it is locked now.
#[inline]
pub(super) fn follow_call(ctx: &mut Ctx<'_>, prop: PropId, call: &Call, called: &Called, was_locked: bool) -> bool {
    let locks = match *call {
        Call::Signal(signal) if signal.action == Action::Lock => true,
        Call::Signal(signal) if matches!(signal.action, Action::Unlock | Action::Reset) => false,
        Call::Force(state) => state == PropState::Locked,
        _ => return was_locked,
    };
    if !locks {
        ctx.remove::<Lock>(prop);
    } else if needs_lock(ctx, prop, called, matches!(call, Call::Signal(_))) {
        ctx.set(prop, Lock);
    }
    is_locked(ctx, prop)
}

/// A kind that has not said so may still have a lock of its own, and shows that by answering the signal.
#[cold]
fn needs_lock(view: &View, prop: PropId, called: &Called, is_signal: bool) -> bool {
    let Some(found) = view.prop(prop) else { return false };
    let has_answered = called.after == PropState::Locked.into() || (is_signal && called.has_changed);
    let mut is_usable = false;
    found.offers(&mut |_| is_usable = found.activation() != Activation::Indirect);
    is_usable && !has_answered && !found.traits().has_own_lock && !view.has_quirk(Quirk::OnlySomeKindsLock)
}
