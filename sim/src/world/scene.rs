//! One call a frame says what to make, change, move and take away, at the cost of what has changed.
//!
//! A scene remembers what it has said, so it is right across rollbacks, snapshots and changes of level. What a rollback moves
//! is drawn on from where it was seen, and eased to where it now is.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::past::{Jumps, Past, Place};
use super::{Bookmark, Changed, World};
use crate::features::health::Health;
use crate::kernel::content::Digest;
use crate::kernel::data::{PropId, RoomId, Thing};
use crate::kernel::num::{Angle, Fx, Tick, Vec3};
use crate::kernel::store::FastHash;

/// How many times a second a correction shrinks by a factor of about three.
const EASING: Fx = Fx::int(10);
/// A greater correction than this is not eased, and a lesser one than that is over.
const GREATEST_CORRECTION: Fx = Fx::int(3);
const LEAST_CORRECTION: Fx = Fx::milli(1);
/// After more ticks than this between two frames, nobody could follow a thing anyway.
const MOST_TICKS: Tick = 32;

/// What a thing is like, but for where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Look {
    /// Whose it is.
    pub thing: Thing,
    /// A prop's state, such as `open`. An actor is `alive` or `dead`.
    pub state: &'static str,
    /// A prop's phase, such as `opening`. An actor is `standing`, `crouching`, `traversing`, `hiding` or `dead`.
    pub phase: &'static str,
    /// Whether a prop answers to actors and signals. An actor always does.
    pub is_enabled: bool,
    /// Its health, if it has any.
    pub health: Option<Health>,
}

/// Where to draw a thing on this frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pose {
    /// Whose it is.
    pub thing: Thing,
    /// Its room.
    pub room: RoomId,
    /// The middle of its underside.
    pub position: Vec3,
    /// Which way an actor faces, or how far a body has been turned.
    pub facing: Angle,
    /// A prop's [progress](crate::PropRef::progress), such as how far open a door is.
    pub progress: Fx,
}

/// What is different since the last frame. Apply the lists in this order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneChanges {
    /// What has left the world. On another level that is everything, even what has an id there too.
    pub gone: Vec<Thing>,
    /// The actors, and the props with a place, that are new. Each is also in both of the lists that follow.
    pub appeared: Vec<Thing>,
    /// The looks that have changed.
    pub looks: Vec<Look>,
    /// The poses that have changed.
    pub poses: Vec<Pose>,
}

#[derive(Clone, Debug)]
struct Shown {
    look: Look,
    pose: Pose,
    /// Where it was on the scene's tick, as far as was then known.
    place: Place,
    /// Its progress on the tick before the scene's, and on that.
    progress: [Fx; 2],
    /// How far it is drawn from where it is.
    correction: Vec3,
    /// What it hides in.
    spot: Option<PropId>,
}

/// What a game has been told of a world.
///
/// ```
/// # use tickwire_sim::*;
/// # let content = Rules::standard().compile(&Level::new("yard"))?;
/// let mut world = World::with_seats(content, 7, 1);
/// let mut scene = Scene::default();
/// let frame_time = Fx::ratio(1, 120);
/// assert_eq!(scene.update(&world, Fx::ONE, frame_time).appeared, [Thing::from(ActorId::from(PlayerId(0)))]);
///
/// world.step(&[Input::default().walking(Vec3::flat(Fx::ONE, Fx::ZERO))], &[]);
/// let halfway = scene.update(&world, Fx::ratio(1, 2), frame_time).poses[0].position;
/// assert_eq!(halfway.x, world.actor(PlayerId(0)).unwrap().position.x.half());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias("Interpolation", "Smoothing", "Presentation"))]
pub struct Scene {
    level: Option<Digest>,
    bookmark: Bookmark,
    tick: Tick,
    share: Fx,
    is_snapping: bool,
    shown: HashMap<Thing, Shown, FastHash>,
    /// What may have another pose on the next frame though nothing of it is written.
    lively: Vec<Thing>,
    changes: SceneChanges,
}

/// What every thing's pose on one frame is worked out from.
struct FrameTime<'w> {
    world: &'w World,
    now: Past<'w>,
    tick_before: Past<'w>,
    /// The tick of the last frame, as it has turned out. There is none if that is out of the journal's reach.
    last_seen: Option<Past<'w>>,
    jumps: Jumps,
    /// How many ticks that was ago, unless the world has gone back.
    ticks: Option<Tick>,
    share: Fx,
    /// How much of a correction is left after this frame.
    fade: Fx,
}

impl Scene {
    /// Catches up with a world, which may be another than last time.
    ///
    /// `share` is how far the frame is from the last tick to the next, from 0 to 1, and `seconds` is the time since the last frame.
    pub fn update(&mut self, world: &World, share: Fx, seconds: Fx) -> &SceneChanges {
        let SceneChanges { gone, appeared, looks, poses } = &mut self.changes;
        gone.clear();
        appeared.clear();
        looks.clear();
        poses.clear();
        if self.level.replace(world.content.hash()) != Some(world.content.hash()) {
            gone.extend(self.shown.drain().map(|(thing, _)| thing));
            gone.sort_unstable();
        }
        let time = self.move_to(world, share, seconds);
        let written = self.take_written(world);
        let mut suspects = [&written[..], &self.lively].concat();
        suspects.sort_unstable();
        suspects.dedup();
        self.lively.clear();
        for thing in suspects {
            self.look_at(&time, thing, written.binary_search(&thing).is_ok());
        }
        &self.changes
    }

    /// Has the next update ease nothing, as after a seek in a replay.
    pub fn snap(&mut self) {
        self.is_snapping = true;
    }

    /// The look and the pose that it last gave for each thing, in no promised order. It is for a game that keeps none of its own.
    pub fn things(&self) -> impl Iterator<Item = (&Look, &Pose)> {
        self.shown.values().map(|shown| (&shown.look, &shown.pose))
    }

    fn move_to<'w>(&mut self, world: &'w World, share: Fx, seconds: Fx) -> FrameTime<'w> {
        let ticks = world.tick.checked_sub(core::mem::replace(&mut self.tick, world.tick));
        // While a match stands still, the same tick must not be played again and again.
        self.share = share.clamp(if ticks == Some(0) { self.share } else { Fx::ZERO }, Fx::ONE);
        let fade = Fx::ONE / (Fx::ONE + seconds.max(Fx::ZERO) * EASING);
        let past = |ticks: Tick| Past::new(world, ticks as u32, |_| true);
        FrameTime {
            world,
            now: past(0),
            tick_before: past(1),
            last_seen: ticks.filter(|&ticks| ticks <= MOST_TICKS.min(world.tick - world.oldest_tick())).map(past),
            jumps: Jumps::of(world),
            ticks,
            share: self.share,
            fade: if core::mem::take(&mut self.is_snapping) { Fx::ZERO } else { fade },
        }
    }

    /// All that may have been written since the last frame, in order.
    fn take_written(&mut self, world: &World) -> Vec<Thing> {
        let mut things = match world.changed_since(&mut self.bookmark) {
            Changed::Only(things) => things,
            Changed::Everything => {
                let actors = world.actors().map(|(actor, _)| actor.into());
                actors.chain(world.props().map(|prop| prop.id().into())).chain(self.shown.keys().copied()).collect()
            }
        };
        // How full a hiding spot is changes with no write to it.
        let spots = |thing: &Thing| [spot_of(world, *thing), self.shown.get(thing).and_then(|shown| shown.spot)];
        things.extend(things.iter().flat_map(spots).flatten().map(Thing::from).collect::<Vec<_>>());
        things.sort_unstable();
        things
    }

    fn look_at(&mut self, time: &FrameTime<'_>, thing: Thing, is_written: bool) {
        let Some((look, place)) = look_of(time.world, thing).zip(time.now.place_of(thing)) else {
            self.changes.gone.extend(self.shown.remove(&thing).map(|_| thing));
            return;
        };
        let before = self.shown.get(&thing);
        let shown = time.show(look, place, before);
        if before.is_none() {
            self.changes.appeared.push(thing);
        }
        if before.is_none_or(|before| before.look != look) {
            self.changes.looks.push(look);
        }
        let has_moved = before.is_none_or(|before| before.pose != shown.pose);
        if has_moved {
            self.changes.poses.push(shown.pose);
        }
        // A door's progress, or a climb, needs no write, so a thing is watched until a tick has left it as it was.
        let is_settled = !is_written
            && time.ticks > Some(0)
            && (shown.pose.position, shown.progress[0]) == (place.position, shown.progress[1]);
        if has_moved || !is_settled {
            self.lively.push(thing);
        }
        self.shown.insert(thing, shown);
    }
}

impl FrameTime<'_> {
    fn show(&self, look: Look, place: Place, before: Option<&Shown>) -> Shown {
        let thing = look.thing;
        let has_jumped = self.jumps.has(self.world, thing);
        let from = self.tick_before.place_of(thing).filter(|it| it.room == place.room && !has_jumped).unwrap_or(place);
        let position = from.position.lerp(place.position, self.share);
        let progress_now = thing.prop().and_then(|prop| self.world.prop(prop)).map_or(Fx::ZERO, |prop| prop.progress());
        let progress_before = match (before, self.ticks) {
            (Some(before), Some(0)) => before.progress[0],
            // One that comes round again does not run backwards to its start.
            (Some(before), Some(1)) if (before.progress[1] - progress_now).abs() < Fx::ONE.half() => before.progress[1],
            _ => progress_now,
        };
        let before = before.filter(|before| before.place.room == place.room && !has_jumped);
        let correction = before.map_or(Vec3::ZERO, |before| self.correction(before, position));
        let turn = place.facing.0.wrapping_sub(from.facing.0) as i16;
        let pose = Pose {
            thing,
            room: place.room,
            position: position + correction,
            facing: Angle(from.facing.0.wrapping_add_signed((Fx::int(turn.into()) * self.share).floor() as i16)),
            progress: progress_before + (progress_now - progress_before) * self.share,
        };
        Shown {
            look,
            pose,
            place,
            progress: [progress_before, progress_now],
            correction,
            spot: spot_of(self.world, thing),
        }
    }

    /// `position` is where the thing would be drawn without any.
    fn correction(&self, before: &Shown, position: Vec3) -> Vec3 {
        let whole = match (&self.last_seen, self.ticks) {
            (Some(last_seen), _) => {
                let truly = last_seen.place_of(before.look.thing).filter(|it| it.room == before.place.room);
                truly.map_or(Vec3::ZERO, |truly| before.correction + before.place.position - truly.position)
            }
            (None, None) => before.pose.position - position,
            (None, Some(_)) => Vec3::ZERO,
        };
        let is_eased = whole.is_within(GREATEST_CORRECTION) && !whole.is_within(LEAST_CORRECTION);
        if is_eased { whole * self.fade } else { Vec3::ZERO }
    }
}

fn spot_of(world: &World, thing: Thing) -> Option<PropId> {
    if let Thing::Actor(actor) = thing { world.hiding(actor).map(|hiding| hiding.spot) } else { None }
}

fn look_of(world: &World, thing: Thing) -> Option<Look> {
    let (state, phase, is_enabled) = match thing {
        Thing::Prop(prop) => world.prop(prop).map(|it| (it.state().name(), it.phase().name, it.is_enabled()))?,
        Thing::Actor(actor) if world.actor(actor).is_some() && world.is_dead(actor) => ("dead", "dead", true),
        Thing::Actor(actor) if world.hiding(actor).is_some() => ("alive", "hiding", true),
        Thing::Actor(actor) if world.traversal(actor).is_some() => ("alive", "traversing", true),
        Thing::Actor(actor) => ("alive", if world.actor(actor)?.crouched { "crouching" } else { "standing" }, true),
    };
    Some(Look { thing, state, phase, is_enabled, health: world.health(thing) })
}
