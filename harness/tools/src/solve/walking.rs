//! Gets a player from place to place with `goto` lines: one if that sets nothing off, and otherwise one for each turn of
//! a route that keeps clear.

use tickwire_levels::internal::{prop_word, word};
use tickwire_sim::internal::avoiding;
use tickwire_sim::{
    Activation, ActorId, Angle, Bounds, Command, Fx, Gait, Happening, PropId, RoomId, Route, RouteQuery, Thing, Vec3,
    verbs,
};

use super::acting::{PATIENCE_SECONDS, Run};
use super::atlas::WORK_A_POINT;

/// The most points that a route looks at, as in a script.
const ROUTE_BUDGET: u32 = 200_000;
/// The most that it looks at to see whether a door that has shut is behind the player.
const NEAR_BUDGET: u32 = 2000;
/// How far from a trigger a player stands, to be off it.
const CLEAR: Fx = Fx::milli(150);
/// Whoever is this near to a door when it shuts might have got through with more skill.
const NEAR_MISS: Fx = Fx::milli(1500);

#[derive(Clone, Copy)]
pub(super) enum Place {
    Prop(PropId),
    Point(RoomId, Vec3),
}

/// A place, and what must not be set off on the way there.
struct Trip<'a> {
    to: Place,
    /// The barrier that it is meant to pass.
    by: Option<PropId>,
    avoids: &'a [PropId],
}

pub(super) fn point_words(at: Vec3) -> String {
    let short = |metres: Fx| format!("{metres:.3}").trim_end_matches('0').trim_end_matches('.').to_owned();
    format!("goto {} {} {}", short(at.x), short(at.y), short(at.z))
}

pub(super) fn quarters() -> impl Iterator<Item = Angle> {
    (0..4).map(|quarter| Angle(quarter << 14))
}

impl Run<'_> {
    fn query(&self, place: Place) -> Option<RouteQuery<'static>> {
        let mut query = match place {
            Place::Prop(prop) => RouteQuery::to_prop(&self.world, prop)?,
            Place::Point(room, at) => {
                let mut query = RouteQuery::new(Bounds::between(at, at), Fx::milli(20));
                query.room = Some(room);
                query
            }
        };
        query.budget = ROUTE_BUDGET;
        Some(query)
    }

    fn room_of(&self, seat: u8) -> Option<RoomId> {
        self.world.actor(self.actor(seat)).map(|state| state.room)
    }

    /// Walks within the zone, where a failure is the walker's and not the level's.
    pub(super) fn approach(&mut self, seat: u8, to: Place) -> Option<()> {
        let walked = self.walk(seat, to, None).and_then(|()| self.edge_up(seat, to));
        if walked.is_none() && !self.is_at_goal && self.traces.doubt.is_none() && !self.traces.is_disturbed {
            let place = match to {
                Place::Prop(prop) => self.model.name(self.world.authored(prop)).into(),
                Place::Point(_, at) => format!("{at:.1}"),
            };
            self.traces.doubt = Some(format!("p{seat} found a way to {place} and could not follow it"));
        }
        walked
    }

    /// A route can end on the very edge of a prop's sight, and the walk a hair short of that.
    fn edge_up(&mut self, seat: u8, to: Place) -> Option<()> {
        let (actor, query) = (self.actor(seat), self.query(to)?);
        if matches!(to, Place::Point(..)) || query.is_met(&self.world, actor) {
            return Some(());
        }
        let way = (query.goal.centre() - self.world.actor(actor)?.position).horizontal().normalised();
        self.say(seat, format!("move {:.1} {:.1}", way.x.half(), way.y.half()))?;
        self.tick()?;
        self.say(seat, "move 0 0".into())?;
        self.tick()
    }

    pub(super) fn walk(&mut self, seat: u8, to: Place, by: Option<PropId>) -> Option<()> {
        if self.query(to)?.is_met(&self.world, self.actor(seat)) {
            return Some(());
        }
        let mut avoids = self.model.barriers(&self.world);
        let is_left = |prop: PropId| {
            self.world
                .actor_bounds(self.actor(seat))
                .zip(self.world.prop(prop))
                .is_some_and(|((room, own), it)| it.room() == Some(room) && it.bounds().touches(&own))
        };
        avoids.retain(|&prop| Some(prop) != by && !is_left(prop));
        let trip = Trip { to, by, avoids: &avoids };
        let mut careful = self.clone();
        let was_disturbed = std::mem::take(&mut self.traces.is_disturbed);
        let walked = self.walk_straight(seat, &trip);
        if !self.is_at_goal && (self.traces.is_disturbed || (walked.is_none() && by.is_none())) {
            careful.traces.is_disturbed = false;
            let is_better = careful.walk_by_turns(seat, &trip).is_some() && !careful.traces.is_disturbed;
            if is_better || careful.is_at_goal {
                *self = careful;
                self.traces.is_disturbed = was_disturbed;
                return is_better.then_some(());
            }
        }
        self.traces.is_disturbed |= was_disturbed;
        walked
    }

    fn route(&self, seat: u8, trip: &Trip<'_>, avoids: &[PropId]) -> Option<Route> {
        self.search(seat, &avoiding(self.query(trip.to)?, avoids))
    }

    fn search(&self, seat: u8, query: &RouteQuery<'_>) -> Option<Route> {
        let route = self.world.route(self.actor(seat), query)?;
        self.spend(WORK_A_POINT * u64::from(route.spent));
        route.arrives.then_some(route)
    }

    /// A line can name a prop of the level in any room, but a point or a spawned prop only in the player's own.
    fn walk_straight(&mut self, seat: u8, trip: &Trip<'_>) -> Option<()> {
        let (room, words) = match trip.to {
            Place::Prop(prop) if prop.index().is_some() => (None, format!("goto {}", prop_word(&self.world, prop))),
            Place::Prop(prop) => {
                let at = self.route(seat, trip, &[])?.waypoints.last()?.at;
                (self.world.prop(prop)?.room(), point_words(at))
            }
            Place::Point(room, at) => (Some(room), point_words(at)),
        };
        if room.is_some() && room != self.room_of(seat) {
            let route = self.route(seat, trip, trip.avoids).or_else(|| self.route(seat, trip, &[]))?;
            for passage in route.waypoints.iter().filter(|it| it.gait == Gait::Warp).filter_map(|it| it.through) {
                self.pass(seat, passage, trip)?;
            }
        }
        self.follow(seat, words, trip)
    }

    fn walk_by_turns(&mut self, seat: u8, trip: &Trip<'_>) -> Option<()> {
        for waypoint in self.route(seat, trip, trip.avoids)?.waypoints {
            match (waypoint.gait, waypoint.through) {
                (Gait::Warp, Some(passage)) => self.pass(seat, passage, trip)?,
                (Gait::Board | Gait::Ride, _) => {}
                _ => self.follow(seat, point_words(waypoint.at), trip)?,
            }
        }
        Some(())
    }

    /// Goes through a portal or a teleporter, from wherever the player is.
    pub(super) fn enter(&mut self, seat: u8, passage: PropId) -> Option<()> {
        self.approach(seat, Place::Prop(passage))?;
        let mut avoids = self.model.barriers(&self.world);
        avoids.retain(|&prop| prop != passage);
        let passed = self.pass(seat, passage, &Trip { to: Place::Prop(passage), by: Some(passage), avoids: &avoids });
        if passed.is_none() && !self.traces.is_disturbed {
            self.traces
                .doubt
                .get_or_insert_with(|| format!("p{seat} could not get through {}", self.model.name(passage)));
        }
        passed
    }

    fn pass(&mut self, seat: u8, passage: PropId, trip: &Trip<'_>) -> Option<()> {
        let found = self.world.prop(passage)?;
        if found.activation() == Activation::Trigger {
            let words = point_words(found.position());
            self.step_off(seat, passage)?;
            let known = self.traces.activated.len();
            self.follow(seat, words, trip)?;
            return self.traces.activated[known..].contains(&passage).then_some(());
        } else if !self.query(Place::Prop(passage))?.is_met(&self.world, self.actor(seat)) {
            self.follow(seat, format!("goto {}", word(self.model.name(passage))), trip)?;
        }
        self.command(seat, Command::verb(verbs::USE, passage))
    }

    /// A trigger can be set off again only by one who has left it.
    pub(super) fn step_off(&mut self, seat: u8, trigger: PropId) -> Option<()> {
        if self.world.occupants(trigger).all(|thing| thing != Thing::Actor(self.actor(seat))) {
            return Some(());
        }
        let bounds = self.world.prop(trigger)?.bounds();
        let (room, own) = self.world.actor_bounds(self.actor(seat))?;
        let aside = bounds.max - bounds.centre() + (own.max - own.centre()) + Vec3::flat(CLEAR, CLEAR);
        let spots = quarters().map(Angle::direction).map(|way| bounds.base() + way * aside.dot(way).abs());
        let is_free = |spot: &Vec3| self.world.is_free(room, &own.joined(&own.shifted(*spot - own.base())));
        let is_quiet = |spot: &Vec3| {
            let near = self.world.props_in(room, &own.shifted(*spot - own.base()));
            near.iter().all(|&it| !self.model.is_barrier(&self.world, it) && self.model.destination(it).is_none())
        };
        let Some(spot) = spots.filter(is_free).max_by_key(is_quiet) else {
            self.traces.doubt = Some(format!("p{seat} found no way to step off {}", self.model.name(trigger)));
            return None;
        };
        self.follow(seat, point_words(spot), &Trip { to: Place::Point(room, spot), by: None, avoids: &[] })
    }

    /// Plays a `goto` line to its end.
    fn follow(&mut self, seat: u8, words: String, trip: &Trip<'_>) -> Option<()> {
        let actor = self.actor(seat);
        self.headline = self.say(seat, words)?;
        let mut door = trip.by.filter(|&by| self.world.prop(by).is_some_and(|it| it.kind() == "door"));
        for _ in 0..self.ticks_in(PATIENCE_SECONDS) {
            self.tick()?;
            self.note_slips(actor, trip);
            if !self.cast.is_walking(seat) {
                return Some(());
            } else if self.cast.is_stuck(seat) {
                return None;
            } else if self.world.is_dead(actor)
                && (self.traces.doubt.is_none() || self.world.content().player().respawn.is_zero())
            {
                // The walk was into a deadly trap, and this is where it ends.
                self.say(seat, "move 0 0".into())?;
                return self.tick().filter(|()| trip.by.is_some());
            } else if let Some(shut) = door.take_if(|&mut door| self.world.prop(door).is_some_and(|it| !it.is_on())) {
                self.outrun(seat, shut, trip)?;
            }
        }
        None
    }

    fn note_slips(&mut self, walker: ActorId, trip: &Trip<'_>) {
        for event in self.world.events() {
            match event.what {
                Happening::Entered { prop, thing, .. } if thing == Thing::Actor(walker) => {
                    self.traces.is_disturbed |= trip.avoids.contains(&prop);
                }
                Happening::Succeeded { actor, command, .. } if actor == walker => {
                    let forced = command.target().filter(|it| trip.avoids.contains(it));
                    self.traces.is_disturbed |= forced.is_some();
                    self.traces.forced = self.traces.forced.or(forced);
                }
                _ => {}
            }
        }
    }

    /// Whether a door that has just shut is behind the player.
    fn outrun(&mut self, seat: u8, door: PropId, trip: &Trip<'_>) -> Option<()> {
        let mut query = self.query(trip.to)?;
        query.budget = NEAR_BUDGET;
        let is_past = self.search(seat, &avoiding(query, &[door])).is_some();
        let is_timed = self.model.has(door, "auto_close") || self.lines.len() > 1;
        if !is_past && is_timed && self.world.distance_to(self.actor(seat), door).is_some_and(|it| it < NEAR_MISS) {
            self.traces.doubt = Some(format!("{} shut just before p{seat} got to it", self.model.name(door)));
        }
        is_past.then_some(())
    }
}
