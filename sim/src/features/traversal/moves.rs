//! Carries out a traversal. Meanwhile the actor can do nothing else, and afterwards there is a cooldown.
//!
//! To the rules the actor stays where it began until the move ends, so it is never inside the obstacle. If the way or
//! the landing is no longer free by then, it stays there.

use serde::{Deserialize, Serialize};

use super::Passage;
use crate::kernel::commands::authorise;
use crate::kernel::data::ActorId;
use crate::kernel::messages::{Command, Happening, Move, Refusal};
use crate::kernel::num::{Bounds, Fx, Moment, Vec3};
use crate::kernel::signals::{TimerId, set_built_in_timer};
use crate::kernel::space::{Actor, ShortList, actor_box};
use crate::kernel::store::Table;
use crate::kernel::tick::Leg;
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

/// The name that traversals' timers are filed under.
pub(super) const TRAVERSAL: &str = "traversal";

/// A traversal that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Traversal {
    /// The way that it takes.
    pub passage: Passage,
    /// Whether the actor has reached a ledge, and so is hanging from it or climbing it.
    pub has_grabbed: bool,
    /// The end of this leg; none while hanging.
    timer: Option<TimerId>,
}

impl Table for Traversal {
    const NAME: &str = "traversal";
    type Key = ActorId;
}

impl Traversal {
    /// Whether the actor is hanging, and waits to climb or drop.
    pub const fn is_hanging(&self) -> bool {
        self.timer.is_none()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct TraversalCooldown {
    until: Moment,
}

impl Table for TraversalCooldown {
    const NAME: &str = "traversal cooldown";
    type Key = ActorId;
}

impl View {
    /// The traversal that an actor is in.
    #[inline]
    pub fn traversal(&self, actor: impl Into<ActorId>) -> Option<&Traversal> {
        self.get(actor.into())
    }

    /// How far an actor has got with a traversal, from 0 to 1. A ledge takes two legs, with 1 during the hang between.
    pub fn traversal_progress(&self, actor: impl Into<ActorId>) -> Option<Fx> {
        let ticks = self.content.ticks(self.content.player().traverse_time).max(1);
        Some(self.traversal(actor)?.timer.map_or(Fx::ONE, |timer| timer.progress(self, ticks)))
    }

    /// Whether a traverse command would pass now, and the way that it would take.
    pub fn can_traverse(&self, actor: impl Into<ActorId>) -> Result<Passage, Refusal> {
        let actor = actor.into();
        authorise(self, actor, &Command::Traverse)?;
        check_traverse(self, actor)
    }
}

/// Where to draw an actor who is at `feet` in a traversal, so many ticks ago.
pub(crate) fn traversal_pose(view: &View, traversal: &Traversal, feet: Vec3, ticks_ago: u32) -> Vec3 {
    let Passage { kind, via, landing } = traversal.passage;
    let ticks = view.content.ticks(view.content.player().traverse_time).max(1);
    let Some(timer) = traversal.timer else { return feet };
    let share = (timer.progress(view, ticks) - Fx::ratio(ticks_ago.into(), ticks.into())).max(Fx::ZERO);
    let along = |from: Vec3, to: Vec3, share: Fx| from + (to - from) * share;
    let via = if traversal.has_grabbed { Vec3 { z: landing.z, ..via } } else { via };
    match share + share {
        _ if kind == Move::Ledge && !traversal.has_grabbed => along(feet, via, share),
        twice if twice < Fx::ONE => along(feet, via, twice),
        twice => along(via, landing, twice - Fx::ONE),
    }
}

/// The actor has not moved off its line, so a new probe must find the same landing. From a hang things look different,
/// and it is enough that the ledge is there with room above it.
fn is_still_open(view: &View, actor: ActorId, traversal: &Traversal) -> bool {
    let landing = traversal.passage.landing;
    let found = view.probe(actor);
    if found.is_ok_and(|now| now.landing == landing) {
        return true;
    }
    let Some(state) =
        view.actor(actor).filter(|_| traversal.has_grabbed && !view.has_quirk(Quirk::HangsAreProbedAgain))
    else {
        return false;
    };
    let at = |position: Vec3| actor_box(view, actor, &Actor { position, crouched: false, ..*state });
    let hanging = at(state.position);
    let mut over = at(Vec3 { z: landing.z, ..state.position }).joined(&at(landing));
    over.max.z = over.max.z.min(landing.z + view.content.player().slide_height);
    let up = Bounds { max: Vec3 { z: over.max.z, ..hanging.max }, ..hanging };
    found != Err(Refusal::NoTarget) && [up, over, at(landing)].iter().all(|space| view.is_free(state.room, space))
}

fn check_traverse(view: &View, actor: ActorId) -> Result<Passage, Refusal> {
    if let Some(hanging) = view.traversal(actor).filter(|traversal| traversal.is_hanging()) {
        Refusal::Busy.unless(view.activity(actor).is_none_or(|running| !running.blocks.movement))?;
        return Refusal::Obstructed.unless(is_still_open(view, actor, hanging)).map(|()| hanging.passage);
    }
    view.can_move(actor)?;
    Refusal::TooSoon.unless(view.get::<TraversalCooldown>(actor).is_none_or(|winded| view.now() >= winded.until))?;
    view.probe(actor)
}

/// Begins the move ahead, or from a hang, climbs.
pub(super) fn traverse(ctx: &mut Ctx<'_>, actor: ActorId) -> Result<(), Refusal> {
    let passage = check_traverse(ctx, actor)?;
    // A hang is taken out first, so that the interruption does not end it.
    let has_grabbed = ctx.remove::<Traversal>(actor).is_some();
    ctx.interrupt(actor);
    ctx.remove::<TraversalCooldown>(actor);
    let timer = Some(set_built_in_timer(
        ctx,
        TRAVERSAL,
        actor.into(),
        ctx.content.ticks(ctx.content.player().traverse_time),
        0,
    ));
    ctx.set(actor, Traversal { passage, has_grabbed, timer });
    ctx.emit(Happening::TraversalStarted { actor, kind: passage.kind });
    Ok(())
}

pub(super) fn traversal_due(ctx: &mut Ctx<'_>, actor: ActorId) {
    let Some((&traversal, &state)) = ctx.traversal(actor).zip(ctx.actor(actor)) else { return };
    let hangs = traversal.passage.kind == Move::Ledge && !traversal.has_grabbed;
    let arrived = Actor {
        position: if hangs { traversal.passage.via } else { traversal.passage.landing },
        rise: Fx::ZERO,
        ..state
    };
    let is_free = is_still_open(ctx, actor, &traversal);
    if is_free {
        if !ctx.has_quirk(Quirk::TriggersSeeOnlyEnds) {
            note_way(ctx, actor, &state, &traversal.passage, arrived.position);
        }
        ctx.place_actor(actor, arrived);
    }
    if hangs && is_free {
        ctx.set(actor, Traversal { has_grabbed: true, timer: None, ..traversal });
    } else {
        end_traversal(ctx, actor, is_free);
    }
}

/// Tells triggers of the way that was taken. Whoever goes over or under something keeps as low as a slide.
fn note_way(ctx: &mut Ctx<'_>, actor: ActorId, from: &Actor, passage: &Passage, to: Vec3) {
    let Passage { kind, via, .. } = *passage;
    let top = if kind == Move::Ledge { to.z } else { via.z };
    let points = [from.position, Vec3 { z: from.position.z, ..via }, Vec3 { z: top, ..via }, Vec3 { z: top, ..to }, to];
    for (at, &[start, end]) in points.array_windows().enumerate() {
        let is_low = at == 2 && matches!(kind, Move::Slide | Move::Vault);
        let height = is_low.then_some(ctx.content.player().slide_height);
        ctx.scratch.note_leg(Leg { thing: actor.into(), room: from.room, from: start, to: end, height });
    }
}

/// Ends the traversals of those whom an edit has taken out of the world.
pub(super) fn follow_edit(ctx: &mut Ctx<'_>) {
    let absent = ctx.iter::<Traversal>().map(|(actor, _)| actor).filter(|&actor| ctx.actor(actor).is_none());
    for actor in absent.collect::<ShortList<_>>() {
        end_traversal(ctx, actor, false);
    }
}

/// Drops an actor whose ledge has gone.
pub(crate) fn check_hang(ctx: &mut Ctx<'_>, actor: ActorId) {
    if ctx.traversal(actor).is_some_and(Traversal::is_hanging) && ctx.probe(actor) == Err(Refusal::NoTarget) {
        end_traversal(ctx, actor, false);
    }
}

/// Says whether there was one.
pub(super) fn end_traversal(ctx: &mut Ctx<'_>, actor: ActorId, landed: bool) -> bool {
    let Some(Traversal { passage, mut timer, .. }) = ctx.remove(actor) else { return false };
    ctx.cancel(&mut timer);
    ctx.set(
        actor,
        TraversalCooldown { until: ctx.now().after(ctx.content.ticks(ctx.content.player().traverse_cooldown)) },
    );
    ctx.emit(Happening::TraversalEnded { actor, kind: passage.kind, landed });
    true
}
