//! Actors coming into the world and leaving it.

use crate::crafting::SkillLevel;
use crate::data::{ActorId, RoomId, Tag, Thing};
use crate::health::{Ability, Affliction, Wounds};
use crate::interact::Pressing;
use crate::limits;
use crate::motion::Winded;
use crate::num::Vec3;
use crate::space::{Actor, Build};
use crate::tick::{Ctx, Happening, Limit};

impl Ctx<'_> {
    /// Ends all that an actor is in the middle of, at no cost.
    pub(crate) fn release(&mut self, actor: ActorId) {
        self.cancel_craft(actor);
        self.disengage(actor);
        self.unhide(actor);
        self.end_traversal(actor, false);
        self.let_go(actor, None);
    }

    /// Releases all that an actor holds, and takes it out of space.
    pub(super) fn depart(&mut self, actor: ActorId) -> Option<Actor> {
        self.actor(actor)?;
        self.each_system(self.cause, |ctx, system| system.leaving(ctx, actor));
        self.run_audiences(self.content.section(), actor, false);
        self.end_activity(actor, true);
        self.release(actor);
        self.clear_scan(actor);
        self.remove::<Pressing>(actor);
        self.remove::<Winded>(actor);
        let state = self.actor(actor).copied();
        self.replace_actor(actor, state, None);
        state
    }

    /// Adds one of the game's own actors. `None` if the limit is reached.
    ///
    /// Its id is a draw of its origin's dice, so what others spawn does not shift it.
    pub fn spawn_actor(&mut self, origin: impl Into<Thing>, room: RoomId, at: Vec3, build: Build) -> Option<ActorId> {
        self.spawn_actor_with(origin.into(), room, at, build, |_, _| {})
    }

    /// `prepare` runs before any system hears of the actor.
    pub(crate) fn spawn_actor_with(
        &mut self,
        origin: Thing,
        room: RoomId,
        at: Vec3,
        build: Build,
        prepare: impl FnOnce(&mut Self, ActorId),
    ) -> Option<ActorId> {
        if self.store.count::<Build>() >= limits::SPAWNED {
            self.emit(Happening::LimitReached { limit: Limit::Spawned });
            return None;
        }
        let mut dice = self.dice(origin, "spawn");
        let actor = core::iter::repeat_with(|| ActorId::Npc(dice.bits())).find(|&actor| self.actor(actor).is_none())?;
        self.set(actor, build);
        self.replace_actor(actor, None, Some(Actor::standing(room, at)));
        prepare(self, actor);
        self.emit(Happening::Spawned { thing: actor.into() });
        self.each_system(self.cause, |ctx, system| system.arrived(ctx, actor));
        Some(actor)
    }

    /// Takes one of the game's own actors out of the world, with what it carries. Says whether it was there.
    pub fn remove_actor(&mut self, actor: ActorId) -> bool {
        if matches!(actor, ActorId::Player(_)) || self.actor(actor).is_none() {
            return false;
        }
        self.equipment(actor).into_iter().for_each(|(place, _)| self.wear(actor, place, None));
        self.depart(actor);
        for (slot, stack) in self.inventory(actor) {
            self.rules.inventory.take_from(self, actor, slot, stack.count);
            self.emit(Happening::ItemsDiscarded { holder: actor.into(), item: stack.item, count: stack.count });
        }
        let by_tag = (actor, Tag(0))..=(actor, Tag(u32::MAX));
        self.remove_range::<SkillLevel>(by_tag.clone());
        self.remove_range::<Ability>(by_tag.clone());
        self.remove_range::<Affliction>(by_tag);
        self.forget_rolls(actor.into());
        self.remove::<Wounds>(actor.into());
        self.remove::<Build>(actor);
        self.leave_brood(actor);
        self.emit(Happening::Removed { thing: actor.into() });
        true
    }
}
