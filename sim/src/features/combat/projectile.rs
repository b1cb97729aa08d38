//! Projectiles in flight. Each tick's way is swept as a whole, so one misses nothing at any speed.
//!
//! It never hits its shooter, and an enemy's passes through other enemies.

use serde::{Deserialize, Serialize};

use super::Weapon;
use crate::features::health::Damage;
use crate::kernel::content::{Check, Content};
use crate::kernel::data::{ActorId, Id, PropId, Ref, RoomId, Tag, Thing};
use crate::kernel::kinds::{Prop, PropKind};
use crate::kernel::messages::Happening;
use crate::kernel::num::{Bounds, Duration, Fx, Moment, Vec3};
use crate::kernel::space::{Hit, Sweep};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

/// A projectile's keys. Any [kinematic](crate::Traits::kinematic) kind with these and a [`ProjectileState`] can be shot.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ProjectileDef {
    /// How fast it sets off, in metres a second.
    pub speed: Fx,
    /// How fast it falls, as a share of the level's gravity.
    pub gravity: Fx,
    /// How long it flies if it hits nothing.
    pub lifetime: Duration,
    /// Which way it goes when no weapon aims it.
    pub direction: Option<Vec3>,
    /// Its damage when no weapon gives it any.
    pub damage: u32,
    /// What sort of damage that is.
    pub damage_kind: Option<Id>,
}

impl Default for ProjectileDef {
    fn default() -> Self {
        let lifetime = Duration::millis(5000);
        Self { speed: Fx::int(20), gravity: Fx::ZERO, lifetime, direction: None, damage: 10, damage_kind: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Flight {
    velocity: Vec3,
    shooter: Option<ActorId>,
    damage: u32,
    kind: Tag,
    ends: Moment,
}

/// A projectile's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProjectileState {
    flight: Option<Flight>,
}

impl Table for ProjectileState {
    const NAME: &str = "tickwire:projectile";
    type Key = PropId;
}

impl ProjectileState {
    /// Its velocity in metres a second, if it is in flight.
    pub fn velocity(&self) -> Option<Vec3> {
        self.flight.map(|flight| flight.velocity)
    }
}

fn template_of(content: &Content, prop: PropId) -> Option<(&ProjectileDef, Vec3)> {
    let placed = content.placed(prop).filter(|placed| placed.template)?;
    Some((content.settings[placed.settings as usize].downcast_ref()?, placed.size))
}

/// Reports a `projectile` key that names something else.
pub(crate) fn check_projectile(named: Option<&Ref<PropId>>, check: &mut Check<'_>) {
    if named.is_some_and(|prop| template_of(check.content(), prop.get()).is_none()) {
        check.error("projectile", "that prop must be of the kind `projectile`, with `template = true`");
    }
}

/// Where a projectile starts, and how it sets off.
pub(super) struct Shot {
    room: RoomId,
    bounds: Bounds,
    velocity: Vec3,
    /// To the point that it is aimed at.
    way: Vec3,
}

/// A shot from an actor's eye, along its line of sight or at a target where that is now. It allows for the fall.
pub(super) fn aim(view: &View, actor: ActorId, template: PropId, target: Option<Thing>) -> Option<Shot> {
    let (def, size) = template_of(&view.content, template)?;
    let (state, eye) = view.actor(actor).zip(view.eye(actor))?;
    let bounds = Bounds::standing(eye - Vec3::up(size.z.half()), size);
    let mark = match target {
        None => return Some(Shot { room: state.room, bounds, velocity: state.gaze() * def.speed, way: Vec3::ZERO }),
        Some(Thing::Actor(other)) => view.actor_bounds(other)?.1,
        Some(Thing::Prop(prop)) => view.prop(prop)?.bounds(),
    };
    let margin = (mark.max.z - mark.min.z).per(10);
    let way = Vec3 { z: eye.z.clamp(mark.min.z + margin, mark.max.z - margin), ..mark.centre() } - eye;
    let seconds = way.length() / def.speed + Fx::ONE.per(view.content.tick_rate());
    let lift = Vec3::up((view.content.player().gravity * def.gravity * seconds).half());
    Some(Shot { room: state.room, bounds, velocity: way.normalised() * def.speed + lift, way })
}

/// Whether nothing but actors is on the straight way of a shot at a target.
pub(crate) fn has_clear_shot(view: &View, actor: ActorId, template: PropId, target: ActorId) -> bool {
    let Some(shot) = aim(view, actor, template, Some(target.into())) else { return false };
    let mut sweep = Sweep::of_box(shot.room, shot.bounds, shot.way);
    sweep.actors = false;
    view.first_hit(&sweep).is_none()
}

pub(super) fn launch(ctx: &mut Ctx<'_>, shooter: ActorId, template: PropId, shot: &Shot, weapon: &Weapon) {
    let Some((def, _)) = template_of(ctx.content, template) else { return };
    let Some(prop) = ctx.spawn_prop(shooter, template, shot.room, shot.bounds.base()) else { return };
    let ends = ctx.now().after(ctx.content.ticks(def.lifetime));
    let flight =
        Flight { velocity: shot.velocity, shooter: Some(shooter), damage: weapon.damage, kind: weapon.kind, ends };
    ctx.set(prop, ProjectileState { flight: Some(flight) });
    ctx.set_moving(prop, true);
}

impl Ctx<'_> {
    /// Sets a projectile off with its own speed and damage, from inside one of its handlers.
    pub fn launch(
        &mut self,
        prop: &mut Prop<'_, impl PropKind<Def = ProjectileDef, State = ProjectileState>>,
        way: Vec3,
    ) {
        let def = prop.def;
        prop.state.flight = Some(Flight {
            velocity: way.normalised() * def.speed,
            shooter: None,
            damage: def.damage,
            kind: def.damage_kind.as_ref().map_or(Damage::ATTACK, Id::tag),
            ends: self.now().after(self.content.ticks(def.lifetime)),
        });
        self.set_moving(prop.id, true);
    }

    /// Takes a projectile one tick on, from inside its [`advance`](PropKind::advance). If it hits something it deals its
    /// damage, and says where. It is removed then, or when its time is up.
    pub fn fly(
        &mut self,
        prop: &mut Prop<'_, impl PropKind<Def = ProjectileDef, State = ProjectileState>>,
    ) -> Option<Hit> {
        let gravity = self.content.player().gravity * prop.def.gravity;
        let flight = prop.state.flight.as_mut()?;
        flight.velocity.z -= gravity.per(self.content.tick_rate());
        let flight = *flight;
        fly_on(self, prop.id, prop.room(), prop.bounds(), &flight)
    }
}

fn fly_on(ctx: &mut Ctx<'_>, prop: PropId, room: RoomId, bounds: Bounds, flight: &Flight) -> Option<Hit> {
    let motion = flight.velocity.zip(Vec3::ZERO, |speed, _| speed.per(ctx.content.tick_rate()));
    let can_hit = |thing: Thing| match (thing.actor(), flight.shooter) {
        (Some(ActorId::Npc(_)), Some(ActorId::Npc(_))) => false,
        (Some(actor), shooter) => Some(actor) != shooter,
        (None, _) => true,
    };
    let mut sweep = Sweep::of_box(room, bounds, motion);
    sweep.filter = &can_hit;
    let hit = ctx.first_hit(&sweep);
    let position = hit.map_or(ctx.prop(prop)?.position() + motion, |hit| hit.point);
    ctx.move_prop(prop, room, position);
    if let Some(hit) = hit {
        ctx.emit(Happening::ProjectileHit { prop, target: hit.thing(), room, position });
        if let Some(target) = hit.thing() {
            let source = flight.shooter.map_or(ctx.authored(prop).into(), Thing::Actor);
            ctx.damage(Damage::new(Some(source), target, flight.damage, flight.kind));
        }
    }
    if hit.is_some() || ctx.now() >= flight.ends {
        ctx.remove_prop(prop);
    }
    hit
}
