//! A `goto` line that is under way. It lasts until the player arrives, or a later `move` or `goto` takes over.

use std::ops::Range;

use tickwire_sim::{ActorId, Angle, Bounds, Fx, Input, Navigator, RoomId, RouteQuery, Steering, Thing, Vec3, View};

use super::targets::Target;
use super::tokens::{ParseError, Tokens};

/// The most points that one search for a route looks at.
const BUDGET: u32 = 200_000;
/// How near to a point is at it.
const EXACT: Fx = Fx::milli(4);

#[derive(Clone, Copy)]
pub(super) enum Destination {
    /// With no height, any will do.
    Point {
        x: Fx,
        y: Fx,
        z: Option<Fx>,
    },
    Thing(Target),
}

impl Destination {
    pub(super) fn parse(tokens: &mut Tokens<'_>, unknown: &mut Option<ParseError>) -> Result<Self, ParseError> {
        let mut after = tokens.clone();
        let Some(first) = after.next() else {
            return Err(tokens.word("a prop's id, or numbers for x and y").unwrap_err());
        };
        if first.parse::<Fx>().is_err() || (after.peek().is_none() && tokens.content.find_prop(&first).is_some()) {
            let target = Target::parse(tokens, unknown)?;
            if let Target::Prop(prop) = target
                && unknown.is_none()
                && tokens.content.place_of(prop).is_none()
                && !tokens.content.is_template(prop)
            {
                return Err(tokens.error(format_args!("`{first}` has no position to go to")));
            }
            return Ok(Self::Thing(target));
        }
        let x = tokens.number("a number for x")?;
        let y = tokens.number("a number for y")?;
        Ok(Self::Point { x, y, z: tokens.optional("a number for z")? })
    }
}

#[derive(Clone)]
pub(super) struct Journey {
    destination: Destination,
    /// The room that a point is in: the player's, as the line was played.
    room: Option<RoomId>,
    navigator: Navigator,
    /// The player cannot stand on the point, and is going as near as there is room.
    is_rough: bool,
    /// Ticks until it looks again, having found no route.
    rest_ticks: u32,
    /// Its line, if there was no route when one was last looked for.
    pub(super) stuck: Option<Range<usize>>,
    line: Range<usize>,
}

impl Journey {
    pub(super) fn new(destination: Destination, line: Range<usize>) -> Self {
        Self {
            destination,
            room: None,
            navigator: Navigator::default(),
            is_rough: false,
            rest_ticks: 0,
            stuck: None,
            line,
        }
    }

    fn query(&self, view: &View, actor: ActorId) -> Option<RouteQuery<'static>> {
        let player = view.content().player();
        let mut query = match self.destination {
            Destination::Point { x, y, z } => {
                // On a slope, feet are above the surface at their middle.
                let [low, high] = z.map_or([-Fx::MAX, Fx::MAX], |z| [z, z + player.step.max(player.width)]);
                let goal = Bounds::between(Vec3::new(x, y, low), Vec3::new(x, y, high));
                let mut query = RouteQuery::new(goal, if self.is_rough { player.width } else { EXACT });
                query.room = self.room;
                query
            }
            Destination::Thing(target) => match target.thing(view, actor) {
                Thing::Prop(prop) => RouteQuery::to_prop(view, prop)?,
                Thing::Actor(other) => {
                    let (room, bounds) = view.actor_bounds(other)?;
                    let mut query = RouteQuery::new(bounds, player.reach.half());
                    query.room = Some(room);
                    query
                }
            },
        };
        query.budget = BUDGET;
        Some(query)
    }

    /// Puts its movement and facing into the held controls, and gives any command in a whole input. `None` once it is over.
    pub(super) fn steer(&mut self, view: &View, actor: ActorId, held: &mut Input, searched: &mut u64) -> Option<Input> {
        *held = held.walking(Vec3::ZERO);
        let Some(state) = view.actor(actor) else { return Some(*held) };
        self.room.get_or_insert(state.room);
        if let Some(left) = self.rest_ticks.checked_sub(1) {
            self.rest_ticks = left;
            return Some(*held);
        }
        let query = self.query(view, actor);
        let steering = query.map_or(Steering::Stuck, |query| self.navigator.steer(view, actor, &query));
        *searched += self.navigator.take_spent();
        match steering {
            Steering::Arrived => {
                let way = query?.goal.centre() - state.position;
                if matches!(self.destination, Destination::Thing(_)) && way.horizontal() != Vec3::ZERO {
                    *held = held.looking(Angle::of(way));
                }
                None
            }
            Steering::Going(input) => {
                self.stuck = None;
                *held = input.facing().map_or(*held, |facing| held.looking(facing));
                let going = held.walking(input.movement());
                Some(input.command().and_then(Result::ok).map_or(going, |command| going.with(command)))
            }
            _ if !self.is_rough && matches!(self.destination, Destination::Point { .. }) => {
                self.is_rough = true;
                self.navigator = Navigator::default();
                self.steer(view, actor, held, searched)
            }
            _ => {
                self.is_rough = false;
                self.navigator = Navigator::default();
                self.rest_ticks = view.content().tick_rate() / 2;
                self.stuck = Some(self.line.clone());
                Some(*held)
            }
        }
    }
}
