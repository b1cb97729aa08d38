//! What a route is asked for.

use core::fmt;

use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::kinds::PropRef;
use crate::kernel::messages::PropState;
use crate::kernel::num::{Bounds, Fx};
use crate::kernel::space::{axis_of, cast_ray, eye_in, is_in_sight};
use crate::kernel::tick::View;

pub(super) const USUAL_BUDGET: u32 = 10_000;

/// What stands in [`RouteQuery::can_pass`] until a game sets it. It is known by its address, and a search then asks each
/// prop about the actor.
static USUAL_PASS: fn(&PropRef<'_>) -> bool = |prop| prop.traits().opens && prop.state() != PropState::Locked;

/// Where to find a route to, and how hard to look.
#[derive(Clone, Copy)]
#[non_exhaustive]
#[doc(alias("PathQuery", "Pathfinding", "Navigation"))]
pub struct RouteQuery<'a> {
    /// The box to get near, with a clear line to it.
    pub goal: Bounds,
    /// Its room, if that may not be the actor's.
    pub room: Option<RoomId>,
    /// How near.
    pub within: Fx,
    /// The most points to look at.
    pub budget: u32,
    /// The distance between points in the open. More are tried beside walls, so a narrower gap is still found.
    pub spacing: Fx,
    /// Whether the actor could get past a prop that blocks now. Unless it is set, that is a prop which the actor can open.
    pub can_pass: &'a dyn Fn(&PropRef<'_>) -> bool,
    /// Whether the route may have traversals, leaps and jumps.
    pub climbs: bool,
    /// Whether the actor works the platforms and passages that must be used.
    pub(crate) uses_props: bool,
    /// Doors, triggers and passages to keep off.
    pub(super) avoids: &'a [PropId],
    /// The prop that the goal is.
    prop: Option<PropId>,
}

impl fmt::Debug for RouteQuery<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RouteQuery").field("goal", &self.goal).field("within", &self.within).finish_non_exhaustive()
    }
}

impl RouteQuery<'_> {
    /// Looks at up to 10,000 points, half a metre apart.
    pub fn new(goal: Bounds, within: Fx) -> Self {
        let spacing = Fx::milli(500);
        Self {
            goal,
            room: None,
            within,
            budget: USUAL_BUDGET,
            spacing,
            can_pass: &USUAL_PASS,
            climbs: true,
            uses_props: true,
            avoids: &[],
            prop: None,
        }
    }

    /// To where a prop is in reach and in sight, in whichever room it is. `None` if it has no place.
    pub fn to_prop(view: &View, prop: PropId) -> Option<Self> {
        let found = view.prop(prop)?;
        let range = view.content.prompts[found.placed().prompt as usize].range.unwrap_or(view.content.player().reach);
        let within = range - range.per(20);
        Some(Self { room: Some(found.room()?), prop: Some(prop), ..Self::new(found.bounds(), within) })
    }

    pub(super) fn has_usual_pass(&self) -> bool {
        core::ptr::addr_eq(self.can_pass, &USUAL_PASS)
    }

    /// Whether an actor is at the goal.
    pub fn is_met(&self, view: &View, actor: impl Into<ActorId>) -> bool {
        view.actor_bounds(actor.into())
            .is_some_and(|(room, it)| self.room.is_none_or(|own| own == room) && self.is_met_by(view, room, &it))
    }

    /// Whether a box in the goal's room is at the goal.
    pub(crate) fn is_met_by(&self, view: &View, room: RoomId, bounds: &Bounds) -> bool {
        let eye = eye_in(bounds);
        axis_of(bounds).gap(&self.goal).is_within(self.within)
            && match self.prop {
                Some(prop) => is_in_sight(view, eye, room, &self.goal, Some(prop)),
                None => cast_ray(view, room, eye, self.goal.nearest(eye), |it| !it.overlaps(&self.goal)).is_none(),
            }
    }
}
