//! Enemies sleep while nobody is near, and are then never visited. It is the players who look for them.
//!
//! One is awake for as long as it has a [`Mind`].

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::def::def_of_kind;
use super::mind::{Mind, thinking_ticks};
use super::spawner_def::keys_of;
use super::trails::forget_trails;
use super::{Enemies, Enemy, EnemyDef};
use crate::kernel::data::{ActorId, PropId, RoomId, Tag};
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::space::{Actor, FOOTING, find_actors, visit_actors_near};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

/// A player is near an enemy from this far beyond its sight, so that it is already about its patrol when they see it.
const NEAR: Fx = Fx::int(10);
/// How often one sleeping hunter looks for a way to another room.
const ROAM_SECONDS: u64 = 2;

/// Where an enemy that the level has an entry for goes back to.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Post {
    pub(super) room: RoomId,
    pub(super) position: Vec3,
    /// The next point of its patrol.
    pub(super) patrol: u32,
}

impl Table for Post {
    const NAME: &str = "tickwire:post";
    type Key = ActorId;
}

/// A hunter that is asleep, under its room.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Lurker;

impl Table for Lurker {
    const NAME: &str = "tickwire:lurker";
    type Key = (RoomId, ActorId);
}

pub(super) fn take_up_post(ctx: &mut Ctx<'_>, actor: ActorId) {
    leave_post(ctx, actor);
    if let Some((_, &Actor { room, position, .. })) = ctx.enemy_def(actor).zip(ctx.actor(actor)) {
        ctx.set(actor, Post { room, position, patrol: 0 });
        wake(ctx, actor);
    }
}

pub(super) fn leave_post(ctx: &mut Ctx<'_>, actor: ActorId) {
    if ctx.remove::<Post>(actor).is_some() && ctx.remove::<Mind>(actor).is_none() {
        stop_lurking(ctx, actor);
    }
}

/// It may have been sent to another room in its sleep.
fn stop_lurking(ctx: &mut Ctx<'_>, actor: ActorId) {
    let here = ctx.actor(actor).and_then(|state| ctx.get::<Lurker>((state.room, actor)).map(|_| (state.room, actor)));
    let hunts = ctx.enemy_def(actor).is_none_or(|def| def.hunts);
    let anywhere = || ctx.iter::<Lurker>().map(|(key, _)| key).take_while(|_| hunts).find(|key| key.1 == actor);
    if let Some(key) = here.or_else(anywhere) {
        ctx.remove::<Lurker>(key);
    }
}

pub(super) fn wake(ctx: &mut Ctx<'_>, actor: ActorId) {
    let is_asleep = ctx.get::<Post>(actor).is_some() && ctx.get::<Mind>(actor).is_none();
    if let Some(&Enemy { kind, .. }) = ctx.get(actor).filter(|_| is_asleep) {
        stop_lurking(ctx, actor);
        ctx.set(actor, Mind::new(kind, ctx.now()));
    }
}

pub(super) fn fall_asleep(ctx: &mut Ctx<'_>, actor: ActorId, def: &EnemyDef, room: RoomId) {
    ctx.remove::<Mind>(actor);
    if def.hunts {
        ctx.set((room, actor), Lurker);
    }
}

fn is_near(def: &EnemyDef, enemy: &Actor, player: &Actor) -> bool {
    enemy.room == player.room && (player.position - enemy.position).is_within(def.sight + NEAR)
}

pub(super) fn has_player_near(view: &View, def: &EnemyDef, enemy: &Actor) -> bool {
    view.seats().filter_map(|(_, player)| view.actor(player)).any(|player| is_near(def, enemy, player))
}

#[inline]
pub(super) fn is_time_to_wake(view: &View) -> bool {
    view.now().0.is_multiple_of(thinking_ticks(view))
}

/// Wakes those whom a player is near, and the hunters in a player's room.
pub(super) fn wake_those_near(ctx: &mut Ctx<'_>, sleepers: &mut Vec<ActorId>) {
    let rate = u64::from(ctx.content.tick_rate());
    let furthest = ctx.content.section::<Enemies>().iter().fold(Fx::ZERO, |most, def| most.max(def.sight)) + NEAR;
    for (id, player) in ctx.seats().filter_map(|(_, id)| Some((id, ctx.actor(id)?))) {
        let area = Bounds::between(player.position, player.position).grown(furthest);
        visit_actors_near(ctx, player.room, &area, |actor| {
            let is_woken =
                || ctx.enemy_def(actor).zip(ctx.actor(actor)).is_some_and(|(def, own)| is_near(def, own, player));
            if ctx.get::<Mind>(actor).is_none() && is_woken() {
                sleepers.push(actor);
            }
        });
        if !ctx.is_dead(id) && ctx.hiding(id).is_none_or(|hiding| hiding.is_exposed()) {
            let lurkers = ctx.range::<Lurker>((player.room, ActorId::FIRST)..=(player.room, ActorId::LAST));
            sleepers.extend(lurkers.map(|((_, actor), _)| actor));
        }
    }
    let round = ctx.now().0 / thinking_ticks(ctx);
    let rounds_apart = (ROAM_SECONDS * rate / thinking_ticks(ctx)).max(1);
    if !ctx.content.passages.is_empty() && round.is_multiple_of(rounds_apart) {
        let turn = (round / rounds_apart).checked_rem(ctx.store.count::<Lurker>() as u64);
        sleepers.extend(turn.and_then(|turn| ctx.iter::<Lurker>().nth(turn as usize)).map(|((_, actor), _)| actor));
    }
    for actor in sleepers.drain(..) {
        wake(ctx, actor);
    }
}

/// Wakes those who stand on a box that is about to move or go.
pub(super) fn wake_those_on(ctx: &mut Ctx<'_>, room: RoomId, under: &Bounds) {
    if ctx.store.count::<Post>() > ctx.store.count::<Mind>() {
        let top = Bounds { min: Vec3 { z: under.max.z, ..under.min }, max: under.max + Vec3::up(FOOTING) };
        for actor in find_actors(ctx, room, &top) {
            wake(ctx, actor);
        }
    }
}

/// The sort that an enemy's spawner now makes, if the level has no entry for its own and has one for that.
fn successor(view: &View, enemy: &Enemy) -> Option<Tag> {
    let kind = keys_of(&view.content, view.authored(enemy.spawner))?.enemy.tag();
    (def_of_kind(&view.content, enemy.kind).is_none() && def_of_kind(&view.content, kind).is_some()).then_some(kind)
}

/// An edit may have given enemies an entry, renamed it or taken it away, and moved whatever they were making for.
pub(super) fn follow_edit(ctx: &mut Ctx<'_>) {
    let posts: Vec<(ActorId, Post)> = ctx.iter::<Post>().map(|(actor, &post)| (actor, post)).collect();
    let minds: Vec<(ActorId, Mind)> = ctx.iter::<Mind>().map(|(actor, &mind)| (actor, mind)).collect();
    ctx.remove_range::<Post>(ActorId::FIRST..=ActorId::LAST);
    ctx.remove_range::<Mind>(ActorId::FIRST..=ActorId::LAST);
    ctx.remove_range::<Lurker>((RoomId(0), ActorId::FIRST)..=(RoomId(u32::MAX), ActorId::LAST));
    forget_trails(ctx);
    for (actor, enemy) in ctx.iter::<Enemy>().map(|(actor, &enemy)| (actor, enemy)).collect::<Vec<_>>() {
        if let Some(kind) = successor(ctx, &enemy) {
            ctx.set(actor, Enemy { kind, ..enemy });
        }
        take_up_post(ctx, actor);
    }
    for (actor, post) in posts {
        if ctx.get::<Post>(actor).is_some() {
            ctx.set(actor, post);
        } else if ctx.get::<Enemy>(actor).is_some_and(|enemy| enemy.spawner == PropId::NONE) {
            // Its entry has gone, and it has no spawner to say what it is now.
            ctx.remove_actor(actor);
        }
    }
    for (actor, mind) in minds {
        if let Some(&Mind { kind, .. }) = ctx.get(actor) {
            ctx.set(actor, Mind { kind, heading: None, trail: None, ..mind });
        }
    }
}
