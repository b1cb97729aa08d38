//! Steers a player to a goal through their inputs, and looks for another route when the world has changed under one.

use alloc::collections::VecDeque;

use super::{Gait, Guidance, RouteQuery, Walker, Waypoint, guide};
use crate::features::traversal::Traversal;
use crate::kernel::data::ActorId;
use crate::kernel::messages::{Command, Input};
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::tick::View;

/// A walk that has got no nearer for this share of a second is given up.
const STALL_SHARE: u32 = 2;
/// The longest wait for a door or a platform, before looking for another way.
const WAIT_SECONDS: u32 = 20;
/// How long whoever is on a platform has to get off, before it is called away.
const QUEUE_SECONDS: u32 = 2;
/// So many routes in a row that were given up make it [`Steering::Stuck`].
const MOST_SETBACKS: u32 = 3;
/// From this near to a corner, it goes on to the next point if it can.
const CORNER: Fx = Fx::milli(300);

/// What a [`Navigator`] makes of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Steering {
    /// The input for the next tick.
    Going(Input),
    /// The player is at the goal.
    Arrived,
    /// There is no route, or the last few have failed. It looks again once a second.
    Stuck,
}

/// Walks a player to a goal: a bot, a test script, or a game's click to move. It only reads the world, and is not state.
///
/// ```
/// # use tickwire_sim::*;
/// # let mut level = Level::new("porch");
/// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(9, 0));
/// # let mut world = World::with_seats(Rules::standard().compile(&level)?, 7, 1);
/// let lever = world.content().find_prop("lever").unwrap();
/// let query = RouteQuery::to_prop(&world, lever).unwrap();
/// let mut navigator = Navigator::default();
/// while let Steering::Going(input) = navigator.steer(&world, PlayerId(0), &query) {
///     world.step(&[input], &[]);
/// }
/// assert_eq!(world.reaches(PlayerId(0), lever, None), Ok(()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias("NavigationAgent", "PathFollower"))]
pub struct Navigator {
    tolerance: Fx,
    waypoints: VecDeque<Waypoint>,
    /// The goal that those lead to.
    goal: Bounds,
    /// The least that was left of the way to the next, if it has been measured.
    nearest: Option<Fx>,
    /// For how many ticks it has got no nearer, and how many of those it was not waiting.
    idle_ticks: u32,
    stalled_ticks: u32,
    /// For how long it has put off calling a platform.
    queued_ticks: u32,
    setbacks: u32,
    /// Ticks until it looks again.
    rest_ticks: u32,
    heading: Vec3,
    spent: u64,
}

impl Navigator {
    /// One that counts a point as reached from so far away, as it must if its inputs take some ticks to land. The default
    /// is exact.
    pub fn with_tolerance(tolerance: Fx) -> Self {
        Self { tolerance, ..Self::default() }
    }

    /// How many points its searches have looked at since this was last asked.
    #[doc(hidden)]
    pub fn take_spent(&mut self) -> u64 {
        core::mem::take(&mut self.spent)
    }

    /// Call it once a tick. The goal may move.
    pub fn steer(&mut self, view: &View, actor: impl Into<ActorId>, query: &RouteQuery<'_>) -> Steering {
        let actor = actor.into();
        let Some(walker) = Walker::new(view, actor, query) else { return Steering::Stuck };
        let is_traversing = view.traversal(actor).is_some();
        let is_settled = walker.state.rise == Fx::ZERO && !is_traversing;
        let is_walking = self.waypoints.front().is_none_or(|next| next.gait == Gait::Walk);
        if is_settled && is_walking && query.is_met(view, actor) {
            return Steering::Arrived;
        } else if self.rest_ticks > 0 {
            self.rest_ticks -= 1;
            return Steering::Stuck;
        } else if view.can_move(actor).is_err() && !is_traversing {
            return Steering::Going(Input::default());
        }
        if is_settled && is_walking && !(query.goal.centre() - self.goal.centre()).is_within(Fx::ONE) {
            self.waypoints.clear();
        }
        if self.waypoints.is_empty() {
            if view.traversal(actor).is_some_and(Traversal::is_hanging) {
                return Steering::Going(Input::default().with(Command::Cancel));
            } else if !is_settled {
                return Steering::Going(Input::default());
            }
            let route = view.route(actor, query).inspect(|route| self.spent += u64::from(route.spent));
            let Some(route) = route.filter(|route| route.arrives && self.setbacks < MOST_SETBACKS) else {
                self.setbacks = 0;
                self.rest_ticks = view.content.tick_rate();
                return Steering::Stuck;
            };
            self.waypoints = route.waypoints.into();
            self.goal = query.goal;
            self.begin_leg();
        }
        self.follow(&walker)
    }

    fn begin_leg(&mut self) {
        self.nearest = None;
        self.idle_ticks = 0;
        self.stalled_ticks = 0;
    }

    fn give_up(&mut self) -> Steering {
        self.waypoints.clear();
        self.setbacks += 1;
        Steering::Going(Input::default())
    }

    fn follow(&mut self, walker: &Walker<'_>) -> Steering {
        while let Some(&waypoint) = self.waypoints.front() {
            let cuts_corner = waypoint.gait == Gait::Walk
                && (waypoint.at - walker.state.position).is_within(CORNER)
                && walker.state.rise == Fx::ZERO
                && self.waypoints.get(1).is_some_and(|next| {
                    let walk =
                        (next.gait == Gait::Walk).then(|| walker.walk_now(walker.state.position, next.at)).flatten();
                    walk.is_some_and(|walk| walker.is_level_with(walk.end, next.at) && walk.through == next.through)
                });
            let guidance = if cuts_corner {
                Guidance::Reached
            } else {
                guide(walker, &waypoint, self.tolerance.max(Fx::milli(1)))
            };
            let (offset, command) = match guidance {
                Guidance::Reached => {
                    self.waypoints.pop_front();
                    self.begin_leg();
                    // A route that ends in a passage has gone through its goal.
                    let is_through = waypoint.gait == Gait::Warp && !walker.query.is_met(walker.view, walker.actor);
                    if self.waypoints.is_empty() && (is_through || self.goal == walker.query.goal) {
                        return Steering::Arrived;
                    }
                    continue;
                }
                Guidance::Lost => return self.give_up(),
                Guidance::Face(facing) => return Steering::Going(Input::default().looking(facing)),
                Guidance::Go(offset, command) | Guidance::Wait(offset, command) => (offset, command),
                Guidance::Queue(call) => {
                    self.queued_ticks += 1;
                    let has_waited = self.queued_ticks > QUEUE_SECONDS * walker.view.content.tick_rate();
                    let input = Input::default();
                    return Steering::Going(if has_waited { input.with(call) } else { input });
                }
            };
            self.queued_ticks = 0;
            if !self.makes_way(walker, &waypoint, matches!(guidance, Guidance::Wait(..))) {
                return self.give_up();
            }
            let input = Input::default().walking(self.direction(walker, offset));
            return Steering::Going(command.map_or(input, |command| input.with(command)));
        }
        Steering::Going(Input::default())
    }

    fn makes_way(&mut self, walker: &Walker<'_>, waypoint: &Waypoint, is_waiting: bool) -> bool {
        let passage = waypoint.through.filter(|_| waypoint.gait == Gait::Warp).and_then(|prop| walker.view.prop(prop));
        let left = walker.state.position.distance(passage.map_or(waypoint.at, |prop| prop.position()));
        if self.nearest.is_none_or(|nearest| left < nearest - Fx::milli(10)) {
            self.begin_leg();
            self.nearest = Some(left);
        }
        self.idle_ticks += 1;
        self.stalled_ticks += u32::from(!is_waiting && walker.state.rise == Fx::ZERO);
        let rate = walker.view.content.tick_rate();
        self.stalled_ticks <= rate / STALL_SHARE + 8 && self.idle_ticks <= WAIT_SECONDS * rate
    }

    /// The same direction is held for as long as it serves, since an input that does not change is predicted rightly.
    fn direction(&mut self, walker: &Walker<'_>, offset: Vec3) -> Vec3 {
        let player = walker.view.content.player();
        let stride =
            if walker.state.crouched { player.crouch_speed } else { player.speed }.per(walker.view.content.tick_rate());
        if offset.is_within(stride) {
            return offset / stride;
        }
        let allowed = if self.tolerance > Fx::ZERO { self.tolerance.max(offset.length().per(6)) } else { Fx::milli(1) };
        if self.heading.dot(offset) <= Fx::ZERO || self.heading.cross(offset).z.abs() > allowed {
            self.heading = offset.normalised();
        }
        self.heading
    }
}
