//! Projectiles in flight. Each tick's way is swept as a whole, so one misses nothing at any speed.
//!
//! It never hits its shooter, and an enemy's passes through other enemies. A trap's can come out of a wall.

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

/// How many straight lines stand for the arc of a shot that falls. An even number takes in its top.
const CHORDS: u32 = 8;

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

pub(crate) fn template_of(content: &Content, prop: PropId) -> Option<(&ProjectileDef, Vec3)> {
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
    /// How long it takes to the point that it is aimed at.
    seconds: Fx,
}

/// A shot from an actor's eye, along its line of sight or at a target where that is now. It allows for the fall.
pub(super) fn aim(view: &View, actor: ActorId, template: PropId, target: Option<Thing>) -> Option<Shot> {
    let (def, size) = template_of(&view.content, template)?;
    let (state, eye) = view.actor(actor).zip(view.eye(actor))?;
    let bounds = Bounds::standing(eye - Vec3::up(size.z.half()), size);
    let mark = match target {
        None => return Some(Shot { room: state.room, bounds, velocity: state.gaze() * def.speed, seconds: Fx::ZERO }),
        Some(Thing::Actor(other)) => view.actor_bounds(other)?.1,
        Some(Thing::Prop(prop)) => view.prop(prop)?.bounds(),
    };
    let margin = (mark.max.z - mark.min.z).per(10);
    let way = Vec3 { z: eye.z.clamp(mark.min.z + margin, mark.max.z - margin), ..mark.centre() } - eye;
    let seconds = way.length() / def.speed;
    let lift = Vec3::up(mean_fall(view, def, seconds));
    Some(Shot { room: state.room, bounds, velocity: way.normalised() * def.speed + lift, seconds })
}

/// A projectile's mean speed downward over its first seconds, if it sets off level. Each tick slows it before it moves.
fn mean_fall(view: &View, def: &ProjectileDef, seconds: Fx) -> Fx {
    (view.content.player().gravity * def.gravity * (seconds + Fx::ONE.per(view.content.tick_rate()))).half()
}

/// Whether a shot would get to a target in its lifetime, with nothing but actors in the way.
pub(crate) fn has_clear_shot(view: &View, actor: ActorId, template: PropId, target: ActorId) -> bool {
    let Some(shot) = aim(view, actor, template, Some(target.into())) else { return false };
    let Some((def, _)) = template_of(&view.content, template) else { return false };
    let chords = if def.gravity == Fx::ZERO { 1 } else { CHORDS };
    let after = |chord: u32| {
        let seconds = shot.seconds.per(chords) * Fx::int(chord as i32);
        (shot.velocity - Vec3::up(mean_fall(view, def, seconds))) * seconds
    };
    shot.seconds <= Fx::int(view.content.ticks(def.lifetime).min(1 << 30) as i32).per(view.content.tick_rate())
        && (0..chords).all(|chord| {
            let mut sweep =
                Sweep::of_box(shot.room, shot.bounds.shifted(after(chord)), after(chord + 1) - after(chord));
            sweep.actors = false;
            view.first_hit(&sweep).is_none()
        })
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
    sweep.leaves_solids = flight.shooter.is_none();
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
