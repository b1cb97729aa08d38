//! An entity for each room, with a child for each actor and prop in it. They only show the world: changing one changes nothing.
//!
//! A thing has all its other components by the time that it gets [`Thing`], so an observer of that can read them.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use tickwire_api::{self as api, Frame, Level, ThingId};

use crate::Match;

/// A space of its own. Rooms all begin at the origin, so show one at a time, or move them apart.
#[derive(Component, Clone, Debug, Deref)]
#[require(Transform)]
pub struct Room(pub api::Room);

/// An actor or a prop. Its `Transform` is at the middle of its underside, and an actor's faces forward.
#[derive(Component, Clone, Debug, Deref)]
pub struct Thing(pub api::Thing);

/// A thing's state, phase and health.
#[derive(Component, Clone, Debug, Deref)]
pub struct Look(pub api::Look);

/// From 0 to 1: how far open a door is, or how far a dial or a platform has gone.
#[derive(Component, Clone, Copy, Debug, Deref)]
pub struct Progress(pub f32);

/// On a player's actor: who they are, and their prompt.
#[derive(Component, Clone, Debug, Deref)]
pub struct Player(pub api::Player);

/// On each local player's actor: what they hold. This one is for the game to write.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut)]
pub struct Controls(pub api::Controls);

/// A point of Tickwire's in Bevy's axes, where y is up and north is along -z. For a size, take its `abs`.
pub fn position(point: api::Vec3) -> Vec3 {
    Vec3::new(point.x, point.z, -point.y)
}

struct Mirrored {
    entity: Entity,
    room: Option<u32>,
    is_actor: bool,
}

#[derive(Default)]
pub(crate) struct Mirror {
    level: Option<String>,
    rooms: Vec<Entity>,
    things: HashMap<ThingId, Mirrored>,
}

/// Takes away the entities of a match that has been removed or replaced.
pub(crate) fn clear_old(mut commands: Commands, game: Option<Res<Match>>, rooms: Query<Entity, With<Room>>) {
    if game.is_none_or(|game| game.mirror.level.is_none()) {
        for room in &rooms {
            commands.entity(room).despawn();
        }
    }
}

impl Mirror {
    pub(crate) fn entity(&self, id: ThingId) -> Option<Entity> {
        self.things.get(&id).map(|thing| thing.entity)
    }

    /// `level` is given if it may be another, and `shown` finds what an entity says of its player now.
    pub(crate) fn apply<'a>(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        level: Option<Level>,
        shown: impl Fn(Entity) -> Option<&'a Player>,
    ) {
        for thing in frame.gone.iter().filter_map(|id| self.things.remove(id)) {
            commands.entity(thing.entity).try_despawn();
        }
        if let Some(level) = level.filter(|level| self.level != Some(level.hash())) {
            for room in self.rooms.drain(..) {
                commands.entity(room).try_despawn();
            }
            self.rooms.extend(level.rooms().into_iter().map(|room| commands.spawn(Room(room)).id()));
            self.level = Some(level.hash());
        }
        for thing in &frame.appeared {
            let is_actor = ["player", "enemy", "actor"].contains(&&*thing.kind);
            self.things.insert(thing.id, Mirrored { entity: commands.spawn_empty().id(), room: None, is_actor });
        }
        for look in &frame.looks {
            self.insert(commands, look.id, Look(look.clone()));
        }
        for pose in &frame.poses {
            self.place(commands, pose);
        }
        for player in &frame.players {
            let before = self.entity(player.actor).and_then(&shown);
            if before.is_none_or(|before| before.0 != *player) {
                self.insert(commands, player.actor, Player(player.clone()));
            }
            if before.is_none() && player.is_local {
                self.insert(commands, player.actor, Controls::default());
            }
        }
        for thing in &frame.appeared {
            self.insert(commands, thing.id, Thing(thing.clone()));
        }
    }

    fn place(&mut self, commands: &mut Commands, pose: &api::ThingPose) {
        let Some(thing) = self.things.get_mut(&pose.id) else { return };
        let turn = pose.facing_degrees - if thing.is_actor { 90.0 } else { 0.0 };
        let (translation, rotation) = (position(pose.position), Quat::from_rotation_y(turn.to_radians()));
        let (progress, entity) = (Progress(pose.progress), thing.entity);
        let room = (thing.room.replace(pose.room) != Some(pose.room)).then(|| self.rooms[pose.room as usize]);
        commands.queue(move |world: &mut World| {
            let Ok(mut entity) = world.get_entity_mut(entity) else { return };
            // The scale is the game's.
            let scale = entity.get::<Transform>().map_or(Vec3::ONE, |transform| transform.scale);
            entity.insert((Transform { translation, rotation, scale }, progress));
            if let Some(room) = room {
                entity.insert(ChildOf(room));
            }
        });
    }

    /// The game may have despawned the entity.
    fn insert(&self, commands: &mut Commands, id: ThingId, component: impl Component) {
        if let Some(entity) = self.entity(id) {
            commands.entity(entity).try_insert(component);
        }
    }
}
