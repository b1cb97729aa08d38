//! The world as one actor's route sees it: what it walks on or round, what it opens, and what it must keep out of.

use smallvec::SmallVec;

use super::RouteQuery;
use super::straight::PLAY;
use crate::features::interaction::may_use;
use crate::kernel::content::Activation;
use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::kinds::PropRef;
use crate::kernel::messages::{Request, Ride, Way, verbs};
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::space::{Actor, BLOCKERS, Obstacle, Sort, TRIGGERS, visit_props, visit_solids};
use crate::kernel::tick::View;

/// How far a route keeps from a teleporter that it does not mean to take.
pub(super) const BERTH: Fx = Fx::milli(100);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Solid,
    /// It is open, or can be opened.
    Door,
    /// Touching it sends the actor away. Its box is grown by [`BERTH`].
    Passage,
    /// A platform may come through it at any time.
    Shaft,
}

#[derive(Clone, Copy)]
pub(super) struct Piece<'v> {
    pub(super) obstacle: Obstacle<'v>,
    pub(super) role: Role,
}

pub(super) type Pieces<'v> = SmallVec<[Piece<'v>; 128]>;

/// A platform, taken to be at one of its ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Berthed {
    pub(super) prop: PropId,
    pub(super) at: Vec3,
}

/// An actor who is looking for a way.
#[derive(Clone, Copy)]
pub(crate) struct Walker<'a> {
    pub(super) view: &'a View,
    pub(super) actor: ActorId,
    pub(super) state: Actor,
    pub(super) size: Vec3,
    pub(super) step: Fx,
    pub(super) query: &'a RouteQuery<'a>,
}

/// Those of a list in order of room that are in one room.
pub(super) fn in_room(list: &[(RoomId, PropId)], room: RoomId) -> impl Iterator<Item = PropId> {
    list[list.partition_point(|it| it.0 < room)..].iter().take_while(move |it| it.0 == room).map(|it| it.1)
}

/// Whether an actor in reach of a prop could use it.
pub(super) fn is_usable(prop: &PropRef<'_>, walker: &Walker<'_>) -> bool {
    let mut is_offered = false;
    prop.offers(&mut |offer| is_offered |= offer.verb == verbs::USE);
    is_offered
        && walker.query.uses_props
        && prop.activation() == Activation::Action
        && !prop.is_locked()
        && may_use(walker.view, &Request::new(walker.actor, verbs::USE, prop.id())).is_ok()
        && prop.gate(&Request::new(walker.actor, verbs::USE, prop.id())).is_ok()
}

pub(super) fn is_at_rest(prop: &PropRef<'_>, ride: &Ride<'_>) -> bool {
    !ride.shuttles && prop.position() == ride.end(ride.is_outward)
}

impl<'a> Walker<'a> {
    pub(crate) fn new(view: &'a View, actor: ActorId, query: &'a RouteQuery<'a>) -> Option<Self> {
        let (_, bounds) = view.actor_bounds(actor)?;
        let step = view.content.player().step;
        Some(Self { view, actor, state: *view.actor(actor)?, size: bounds.max - bounds.min, step, query })
    }

    #[inline]
    pub(super) fn box_at(&self, feet: Vec3) -> Bounds {
        Bounds::standing(feet, self.size)
    }

    /// Whether a place is at the goal, even for an actor who stops a little short of it.
    pub(super) fn is_surely_at_goal(&self, room: RoomId, feet: Vec3) -> bool {
        let mut query = *self.query;
        query.within = (query.within - PLAY).max(query.within.half());
        query.is_met_by(self.view, room, &self.box_at(feet))
    }

    pub(super) fn ride_of(&self, prop: PropId) -> Option<(PropRef<'a>, Ride<'a>)> {
        let prop = self.view.prop(prop)?;
        if let Way::Carries(ride) = prop.way(self.actor, self.state.position) { Some((prop, ride)) } else { None }
    }

    pub(super) fn role_of_blocker(&self, prop: &PropRef<'_>, bounds: &Bounds, from: Vec3) -> Option<Role> {
        let passes = || match self.query.has_usual_pass() {
            true => {
                prop.traits().opens
                    && prop.way(self.actor, from) == Way::Opens
                    && may_use(self.view, &Request::new(self.actor, verbs::OPEN, prop.id())).is_ok()
            }
            false => (self.query.can_pass)(prop),
        };
        match prop.blocks() {
            true if bounds.max.z > from.z + self.step && passes() => Some(Role::Door),
            true => Some(Role::Solid),
            false => prop.traits().opens.then_some(Role::Door),
        }
    }

    /// Fills an empty list with what is over or under an area, where it is now, for an actor who is at `from`.
    pub(super) fn survey(&self, pieces: &mut Pieces<'a>, room: RoomId, area: &Bounds, from: Vec3) {
        let area = Bounds { min: Vec3 { z: -Fx::MAX, ..area.min }, max: Vec3 { z: Fx::MAX, ..area.max } };
        visit_solids(self.view, room, &area, |obstacle| pieces.push(Piece { obstacle, role: Role::Solid }));
        let piece = |prop: &PropRef<'_>, bounds, role| Piece {
            obstacle: Obstacle { bounds, sort: Sort::Prop(prop.id()) },
            role,
        };
        visit_props::<BLOCKERS>(
            self.view,
            room,
            &area,
            |_| true,
            |prop, bounds| {
                pieces.extend(self.role_of_blocker(prop, bounds, from).map(|role| piece(prop, *bounds, role)))
            },
        );
        if !self.view.content.passages.is_empty() {
            visit_props::<TRIGGERS>(
                self.view,
                room,
                &area.grown(BERTH),
                |_| true,
                |prop, bounds| {
                    if prop.traits().is_passage && matches!(prop.way(self.actor, from), Way::LeadsTo(..)) {
                        pieces.push(piece(prop, bounds.grown(BERTH), Role::Passage));
                    }
                },
            );
        }
        for prop in self.query.avoids.iter().filter_map(|&prop| self.view.prop(prop)) {
            if prop.room() == Some(room) && prop.bounds().overlaps(&area) {
                pieces.push(piece(&prop, prop.bounds().grown(PLAY), Role::Passage));
            }
        }
    }

    /// Visits the boxes that each platform in a room sweeps, unless it is at rest.
    pub(super) fn visit_shafts(&self, room: RoomId, mut visit: impl FnMut(PropId, Bounds)) {
        for (prop, ride) in in_room(&self.view.content.carriers, room).filter_map(|prop| self.ride_of(prop)) {
            let at = |point: Vec3| prop.bounds().shifted(point - prop.position());
            let mut from = ride.start;
            for &to in ride.path.iter().filter(|_| !is_at_rest(&prop, &ride)) {
                visit(prop.id(), at(core::mem::replace(&mut from, to)).joined(&at(to)));
            }
        }
    }

    /// Puts a platform where a route takes it to be.
    pub(super) fn berth(&self, pieces: &mut Pieces<'a>, platform: Berthed) {
        pieces.retain(|piece| piece.obstacle.prop() != Some(platform.prop));
        if let Some(prop) = self.view.prop(platform.prop) {
            let bounds = prop.bounds().shifted(platform.at - prop.position());
            pieces.push(Piece { obstacle: Obstacle { bounds, sort: Sort::Prop(platform.prop) }, role: Role::Solid });
        }
    }
}
