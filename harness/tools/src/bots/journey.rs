//! Takes a bot to where its task is.

use tickwire_sim::{ActorId, Bounds, Fx, Navigator, RoomId, RouteQuery, Steering, View};

/// A bot's inputs may land some ticks late, so it cannot stop on a point.
const TOLERANCE: Fx = Fx::milli(80);
/// The most points that it looks at for a route.
const BUDGET: u32 = 1500;
/// It gives a journey up after this long.
const LONGEST_SECONDS: u32 = 60;

pub(super) struct Journey {
    /// With none, it is there already.
    goal: Option<(RoomId, Bounds, Fx)>,
    navigator: Navigator,
    ticks: u32,
}

impl Journey {
    /// To within a distance of a box in a room.
    pub(super) fn new(goal: Option<(RoomId, Bounds, Fx)>) -> Self {
        Self { goal, navigator: Navigator::with_tolerance(TOLERANCE), ticks: 0 }
    }

    pub(super) fn advance(&mut self, view: &View, actor: ActorId) -> Steering {
        let Some((room, goal, within)) = self.goal else { return Steering::Arrived };
        self.ticks += 1;
        let has_left = view.actor(actor).is_none_or(|state| state.room != room);
        if has_left || self.ticks > LONGEST_SECONDS * view.content().tick_rate() {
            return Steering::Stuck;
        }
        let mut query = RouteQuery::new(goal, within);
        query.budget = BUDGET;
        query.spacing = Fx::ONE;
        let steering = self.navigator.steer(view, actor, &query);
        self.goal.take_if(|_| steering == Steering::Arrived);
        steering
    }
}
