//! Which spawner each enemy came from.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::crowd::free_place;
use super::def::def_of_kind;
use super::waking::{leave_post, take_up_post};
use crate::kernel::content::Action;
use crate::kernel::data::{ActorId, PropId, RoomId, Tag};
use crate::kernel::lifecycle::spawn_actor_with;
use crate::kernel::messages::{Message, Signal};
use crate::kernel::num::Vec3;
use crate::kernel::signals::send_message;
use crate::kernel::space::Build;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

/// An actor that a spawner made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Enemy {
    /// The spawner.
    pub spawner: PropId,
    /// Its `enemy` key.
    pub kind: Tag,
    /// Its `difficulty` key.
    pub difficulty: u32,
}

impl Table for Enemy {
    const NAME: &str = "enemy";
    const INDEXED: bool = true;
    type Key = ActorId;
}

impl Enemy {
    /// An enemy of a spawner.
    pub const fn new(spawner: PropId, kind: Tag, difficulty: u32) -> Self {
        Self { spawner, kind, difficulty }
    }
}

/// A spawner's living enemies, so that counting them does not visit any other's.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct EnemyOf;

impl Table for EnemyOf {
    const NAME: &str = "brood";
    type Key = (PropId, ActorId);
}

impl View {
    /// A spawner's living enemies, in order of id.
    pub fn enemies_of(&self, spawner: PropId) -> impl Iterator<Item = ActorId> {
        self.range::<EnemyOf>((spawner, ActorId::FIRST)..=(spawner, ActorId::LAST)).map(|((_, enemy), _)| enemy)
    }
}

impl Ctx<'_> {
    /// [`spawn_actor`](Self::spawn_actor), for an actor whose spawner gets
    /// [`input_changed`](crate::PropKind::input_changed) when it is gone. If the level has an entry for its kind, it
    /// appears clear of other enemies and acts as that says.
    pub fn spawn_enemy(&mut self, enemy: Enemy, room: RoomId, at: Vec3, build: Build) -> Option<ActorId> {
        let at =
            if def_of_kind(self.content, enemy.kind).is_some() { free_place(self, room, at, build.size()) } else { at };
        spawn_actor_with(self, enemy.spawner.into(), room, at, build, |ctx, actor| write_enemy(ctx, actor, Some(enemy)))
    }
}

pub(super) fn write_enemy(ctx: &mut Ctx<'_>, actor: ActorId, new: Option<Enemy>) {
    if ctx.get::<Enemy>(actor).map(|old| old.spawner) != new.map(|new| new.spawner) {
        forget_enemy(ctx, actor);
    }
    if let Some(enemy) = new {
        ctx.set_alone(actor, enemy);
        ctx.set((enemy.spawner, actor), EnemyOf);
        take_up_post(ctx, actor);
    }
}

/// Forgets enemies that a saved game lists but could not place.
pub(super) fn drop_lost_enemies(ctx: &mut Ctx<'_>) {
    let lost: Vec<_> =
        ctx.iter::<EnemyOf>().map(|(key, _)| key).filter(|&(_, enemy)| ctx.actor(enemy).is_none()).collect();
    for (spawner, enemy) in lost {
        ctx.remove::<EnemyOf>((spawner, enemy));
        ctx.remove_alone::<Enemy>(enemy);
        ctx.remove_alone::<Build>(enemy);
    }
}

/// Tells an enemy's spawner that it is gone. That goes through the queue, since the spawner may be the killer.
pub(super) fn forget_enemy(ctx: &mut Ctx<'_>, actor: ActorId) {
    if let Some(Enemy { spawner, .. }) = ctx.remove_alone(actor) {
        ctx.remove::<EnemyOf>((spawner, actor));
        leave_post(ctx, actor);
        let signal = Signal::unwired(spawner, Action::Actuate, ctx.by);
        if !send_message(ctx, Message::InputChanged(signal), 0) {
            ctx.wake_prop(spawner, 1, 0);
        }
    }
}
