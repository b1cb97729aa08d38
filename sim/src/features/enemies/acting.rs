//! One tick of the enemies that are awake. In order of id, each thinks if its turn has come, strikes and steers. Then each
//! moves, in the same order.

use alloc::vec::Vec;

use super::behaviour::GameBehaviour;
use super::crowd::{Crowd, Member, number_of};
use super::def::def_of_kind;
use super::mind::{Mind, Subject, thinking_ticks};
use super::trails::{Planning, forget_trails};
use super::waking::{Post, fall_asleep, is_time_to_wake, wake_those_near};
use super::{EnemyBehaviour, EnemyDef};
use crate::features::combat::{begin_cooldown, has_cooled};
use crate::features::routes::{Gait, Guidance, Walker, guide};
use crate::features::traversal::check_hang;
use crate::kernel::commands::check_restraints;
use crate::kernel::data::{ActorId, Tag};
use crate::kernel::messages::{Cause, Command};
use crate::kernel::num::{Angle, Fx, Vec3};
use crate::kernel::space::{Actor, actor_box, step_actor, walk_and_push, walk_from};
use crate::kernel::tick::{Ctx, Doing};

/// It is at a point from this near.
const TOLERANCE: Fx = Fx::milli(30);
/// From this near to a point it tries for the next, on every few ticks.
const CORNER: Fx = Fx::ONE;
const CORNER_TICKS: u64 = 3;

/// How a member of the crowd would like to move.
#[derive(Clone, Copy)]
struct Wish {
    stride: Vec3,
    facing: Option<Angle>,
    may_fall: bool,
    is_free: bool,
}

#[derive(Default)]
struct Memory {
    awake: Vec<ActorId>,
    crowd: Crowd,
    wishes: Vec<Wish>,
}

#[inline]
pub(crate) fn run_enemies(ctx: &mut Ctx<'_>) {
    let has_work = || ctx.store.count::<Mind>() + ctx.store.count::<Planning>() > 0 || is_time_to_wake(ctx);
    if ctx.store.count::<Post>() > 0 && has_work() {
        run_all(ctx);
    }
}

#[inline(never)]
fn run_all(ctx: &mut Ctx<'_>) {
    let mut memory = ctx.scratch.spares.take::<Memory>();
    let Memory { awake, crowd, wishes } = &mut *memory;
    awake.clear();
    if ctx.store.count::<Post>() > ctx.store.count::<Mind>() && is_time_to_wake(ctx) {
        ctx.begin_chain(Cause::System, None);
        wake_those_near(ctx, awake);
    }
    awake.extend(ctx.iter::<Mind>().map(|(id, _)| id));
    if awake.is_empty() && ctx.get::<Planning>(()).is_some() {
        forget_trails(ctx);
    }
    crowd.members.clear();
    wishes.clear();
    let GameBehaviour(behaviour) = ctx.rules.part();
    let mut last_def = None;
    for &id in awake.iter() {
        if let Some((member, wish)) = decide(ctx, id, &**behaviour, &mut last_def) {
            crowd.members.push(member);
            wishes.push(wish);
        }
    }
    crowd.gather();
    for (at, wish) in wishes.iter().enumerate().filter(|(_, wish)| wish.is_free) {
        take_step(ctx, crowd, at, wish);
    }
    ctx.scratch.spares.give_back(memory);
}

/// `None` if it has gone or fallen asleep. The last enemy's entry is most likely this one's too.
#[inline(never)]
fn decide<'c>(
    ctx: &mut Ctx<'c>,
    id: ActorId,
    behaviour: &dyn EnemyBehaviour,
    last_def: &mut Option<(Tag, &'c EnemyDef)>,
) -> Option<(Member, Wish)> {
    let before = *ctx.get::<Mind>(id)?;
    let def = match *last_def {
        Some((kind, def)) if kind == before.kind => def,
        _ => last_def.insert((before.kind, def_of_kind(ctx.content, before.kind)?)).1,
    };
    let subject = Subject { id, def, state: *ctx.actor(id)?, behaviour };
    let mut mind = before;
    ctx.begin_chain(Cause::System, Some(id));
    let beat = ctx.now().0.wrapping_add(number_of(id) >> 16);
    let is_thinking = beat.is_multiple_of(thinking_ticks(ctx));
    if is_thinking && !subject.think(ctx, &mut mind) {
        fall_asleep(ctx, id, def, subject.state.room);
        return None;
    }
    let prey = mind.prey.and_then(|prey| Some((prey, *ctx.actor(prey)?))).filter(|it| it.1.room == subject.state.room);
    let strikes = prey.is_some_and(|(prey, state)| is_ready_to_strike(ctx, &subject, &mut mind, prey, &state, beat));
    let to_prey = prey.map(|(_, state)| state.position - subject.state.position);
    let is_free = check_restraints(ctx, id, Doing::Moving).is_ok();
    let (offset, mut facing, command) = steer(ctx, &subject, &mut mind, beat);
    if mind != before {
        ctx.set(id, mind);
    }
    if is_thinking || strikes {
        facing = facing.or(to_prey
            .filter(|_| mind.is_engaged || strikes)
            .or(Some(offset))
            .filter(|&way| way != Vec3::ZERO)
            .map(Angle::of));
    }
    if let Some(command) = command {
        _ = ctx.command(id, command);
    } else if let Some((prey, _)) = prey.filter(|_| strikes && is_free) {
        behaviour.strike(ctx, id, def, prey);
        if has_cooled(ctx, id) {
            begin_cooldown(ctx, id, def.cooldown);
        }
    }
    if !is_free {
        check_hang(ctx, id);
    }

    let state = if command.is_some() || strikes { *ctx.actor(id)? } else { subject.state };
    let rate = ctx.content.tick_rate();
    let ticks = Fx::int(rate as i32);
    let pace = def.speed.per(rate);
    let usual = offset.clamp_length(pace) * ticks;
    let velocity = behaviour.velocity(ctx, id, def, usual);
    let stride = Vec3::flat(velocity.x.per(rate), velocity.y.per(rate));
    let bounds = actor_box(ctx, id, &state);
    let member = Member {
        id,
        room: state.room,
        feet: state.position,
        half_width: (bounds.max.x - bounds.min.x).half(),
        height: bounds.max.z - bounds.min.z,
        pace: if velocity == usual { pace } else { pace.max(stride.length()) },
        rank: mind
            .way_left(state.position)
            .or_else(|| to_prey.filter(|_| mind.is_engaged).map(Vec3::length))
            .unwrap_or(Fx::MAX),
        is_stalled: mind.stalled_ticks(ctx.now()) > rate / 2,
    };
    let may_fall = velocity != usual
        || mind
            .heading
            .is_some_and(|it| it.gait != Gait::Walk || it.at.z < state.position.z - ctx.content.player().step);
    Some((member, Wish { stride, facing, may_fall, is_free: is_free && ctx.traversal(id).is_none() }))
}

/// Sight is dear, so between thoughts it is tested only by one that has come close, or that is about to attack.
fn is_ready_to_strike(
    ctx: &Ctx<'_>,
    subject: &Subject<'_>,
    mind: &mut Mind,
    prey: ActorId,
    at: &Actor,
    beat: u64,
) -> bool {
    let apart = (at.position - subject.state.position).horizontal();
    if !apart.is_within(subject.def.range() + ctx.content.player().width) {
        mind.is_engaged = false;
        return false;
    }
    let is_cooled = has_cooled(ctx, subject.id);
    let is_closing = !mind.is_engaged && subject.def.projectile.is_none() && beat.is_multiple_of(CORNER_TICKS);
    if !(is_closing || (mind.is_engaged && is_cooled)) {
        return false;
    }
    let can_reach = subject.can_reach(ctx, prey);
    // One that a game sends elsewhere strikes as it passes.
    let is_bound_for_prey =
        mind.heading.is_none() || mind.way_left(subject.state.position) < Some(apart.length() + CORNER + CORNER);
    mind.is_engaged = can_reach && (mind.is_engaged || is_bound_for_prey);
    can_reach && is_cooled
}

/// How far it would go if it could, which way it must face, and a command that its way needs.
fn steer(ctx: &Ctx<'_>, subject: &Subject<'_>, mind: &mut Mind, beat: u64) -> (Vec3, Option<Angle>, Option<Command>) {
    let here = (subject.state.room, subject.state.position);
    while let Some(heading) = mind.heading.filter(|it| !mind.is_engaged || it.gait != Gait::Walk) {
        let offset = heading.at - here.1;
        let is_plain = heading.gait == Gait::Walk && heading.through.is_none() && heading.room == here.0;
        if is_plain && !offset.horizontal().is_within(CORNER) {
            return (offset.horizontal(), None, None);
        }
        let query = subject.query(ctx, here, false);
        let Some(walker) = Walker::new(ctx, subject.id, &query) else { break };
        if beat.is_multiple_of(CORNER_TICKS)
            && offset.is_within(CORNER)
            && subject.state.rise == Fx::ZERO
            && mind.skip_point(ctx, &walker, here)
        {
            continue;
        }
        // Several can wait for a platform or stand on one, and only one can have its middle.
        let tolerance = if matches!(heading.gait, Gait::Board | Gait::Ride) { CORNER.half() } else { TOLERANCE };
        match guide(&walker, &heading, tolerance) {
            Guidance::Reached => mind.pass_point(ctx),
            Guidance::Lost => mind.stop(),
            Guidance::Queue(_) => break,
            Guidance::Face(facing) => return (Vec3::ZERO, Some(facing), None),
            Guidance::Go(offset, command) | Guidance::Wait(offset, command) => return (offset, None, command),
        }
    }
    (Vec3::ZERO, None, None)
}

/// It stays where it is rather than be jostled off an edge or into another.
#[inline(never)]
fn take_step(ctx: &mut Ctx<'_>, crowd: &mut Crowd, at: usize, wish: &Wish) {
    let id = crowd.members[at].id;
    let Some(&old) = ctx.actor(id) else { return };
    let state = Actor { facing: wish.facing.unwrap_or(old.facing), ..old };
    let velocity = crowd.make_way(at, wish.stride) * Fx::int(ctx.content.tick_rate() as i32);
    let (new, has_met_body) = walk_from(ctx, id, state, velocity);
    let steps_off =
        old.rise == Fx::ZERO && new.rise != Fx::ZERO && !(wish.may_fall && velocity.dot(wish.stride) > Fx::ZERO);
    ctx.begin_chain(Cause::Movement, Some(id));
    if velocity != Vec3::ZERO && (steps_off || crowd.would_intrude(at, new.position)) {
        walk_and_push(ctx, id, &old, state, Vec3::ZERO);
    } else if has_met_body {
        walk_and_push(ctx, id, &old, state, velocity);
    } else {
        step_actor(ctx, id, &old, new);
        crowd.members[at].feet = new.position;
        return;
    }
    crowd.members[at].feet = ctx.actor(id).map_or(old.position, |now| now.position);
}
