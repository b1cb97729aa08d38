//! Routes: finding a way for an actor, and following it.
//!
//! Nothing is worked out beforehand or kept. A search looks at the world as it is, so it follows doors, bodies and
//! platforms as they change, and a level that never asks for a route pays nothing.

mod expanding;
mod following;
mod level;
mod links;
mod navigator;
mod patches;
mod query;
mod search;
mod smoothing;
mod spots;
mod straight;
mod terrain;

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

pub(crate) use self::following::{Guidance, guide};
pub use self::navigator::{Navigator, Steering};
pub use self::patches::{Patch, Surveyor, avoiding};
pub use self::query::RouteQuery;
pub(crate) use self::search::{SearchMemory, find_route};
pub(crate) use self::terrain::Walker;
use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::num::{Angle, Vec3};
use crate::kernel::tick::View;
use crate::kernel::versions::Quirk;

/// How a [`Waypoint`] is reached from the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Gait {
    /// By walking straight there, which may be up or down steps and slopes, or over a drop.
    Walk,
    /// By running straight at it off an edge.
    Leap,
    /// By jumping, and running straight at it.
    Jump,
    /// By facing this way and giving the traverse command.
    Traverse(Angle),
    /// By walking into, or using, the teleporter or portal that `through` names.
    Warp,
    /// By walking onto the platform that `through` names, once it is there.
    Board,
    /// By standing on that platform, and using it if it does not set off.
    Ride,
    /// By walking off that platform, while it is there.
    Alight,
}

/// A point on a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Waypoint {
    /// Its room.
    pub room: RoomId,
    /// Where the actor's feet are.
    pub at: Vec3,
    /// How it is reached.
    pub gait: Gait,
    /// For a walk, a prop that must be opened on the way if it is shut.
    pub through: Option<PropId>,
}

/// A way to a goal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// The points, in order.
    pub waypoints: Vec<Waypoint>,
    /// False if the budget ran out or there is no way. The route then ends at the nearest point that was found.
    pub arrives: bool,
    /// How much of its query's budget it took to find.
    pub spent: u32,
}

impl View {
    /// A route for an actor, or `None` if it is not in the world. A [`Navigator`] finds one and follows it.
    ///
    /// It walks all the way if it can. Otherwise it also takes teleporters, portals and platforms, then traversals, and
    /// last leaps and jumps.
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// let (mut level, mut room) = (Level::new("yard"), RoomDef::new("yard"));
    /// let point = |x: i32, y: i32| Vec3::flat(x.into(), y.into());
    /// room.solids.push(Solid::wall(point(2, -2), point(3, 2)));
    /// level.rooms.push(room);
    /// let world = World::with_seats(Rules::standard().compile(&level)?, 7, 1);
    ///
    /// let goal = Bounds::standing(point(6, 0), Vec3::new(Fx::ONE, Fx::ONE, Fx::int(2)));
    /// let route = world.route(PlayerId(0), &RouteQuery::new(goal, Fx::ONE)).unwrap();
    /// assert!(route.arrives && route.waypoints.iter().any(|step| step.at.y.abs() > Fx::int(2)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn route(&self, actor: impl Into<ActorId>, query: &RouteQuery<'_>) -> Option<Route> {
        let actor = actor.into();
        if self.has_quirk(Quirk::RoutesAreLevel) {
            return level::find_level_route(self, actor, query);
        }
        let mut memory = SearchMemory::default();
        let found = find_route(&Walker::new(self, actor, query)?, &mut memory);
        Some(Route { waypoints: memory.waypoints, arrives: found.arrives, spent: found.spent })
    }
}
