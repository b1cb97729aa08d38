//! What has just been removed keeps its kind, its place and its facts, since a hook may run after it has gone.
//!
//! They last until the tick ends, or if a limit has put off the hook, until the end of the tick that runs it.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::queries::{exists, kind_of, place_of};
use super::running::things_of_postponed;
use crate::features::scripts::{fact_of, facts_of};
use crate::kernel::data::{RoomId, Tag, Thing};
use crate::kernel::num::{Moment, Vec3};
use crate::kernel::signals::oldest_waiting_signal;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct LastSeen {
    pub(super) kind: Option<Tag>,
    pub(super) place: Option<(RoomId, Vec3)>,
    facts: Vec<(Tag, i32)>,
    removed: Moment,
}

impl Table for LastSeen {
    const NAME: &str = "tickwire:last seen";
    type Key = Thing;
}

pub(super) fn note_departure(ctx: &mut Ctx<'_>, thing: Thing) {
    if ctx.content.is_scripted {
        let facts = facts_of(ctx, thing).collect();
        let seen = LastSeen { kind: kind_of(ctx, thing), place: place_of(ctx, thing), facts, removed: ctx.now() };
        ctx.set(thing, seen);
    }
}

pub(super) fn last_seen(view: &View, thing: Thing) -> Option<&LastSeen> {
    view.get(thing).filter(|_| !exists(view, thing))
}

pub(super) fn own_fact(view: &View, owner: Thing, fact: Tag) -> i32 {
    match last_seen(view, owner) {
        Some(seen) => seen.facts.iter().find(|known| known.0 == fact).map_or(0, |known| known.1),
        None => fact_of(view, Some(owner), fact),
    }
}

/// Comes after the signals that the tick did not reach have been stored.
#[inline]
pub(crate) fn forget_departed(ctx: &mut Ctx<'_>) {
    if ctx.store.count::<LastSeen>() > 0 {
        forget_unawaited(ctx);
    }
}

#[inline(never)]
fn forget_unawaited(ctx: &mut Ctx<'_>) {
    let awaited: BTreeSet<Thing> = things_of_postponed(ctx).collect();
    let oldest = oldest_waiting_signal(ctx);
    let is_done = |thing, seen: &LastSeen| !awaited.contains(&thing) && oldest.is_none_or(|sent| sent > seen.removed);
    let done: Vec<Thing> =
        ctx.iter::<LastSeen>().filter(|&(thing, seen)| is_done(thing, seen)).map(|it| it.0).collect();
    for thing in done {
        ctx.remove::<LastSeen>(thing);
    }
}
