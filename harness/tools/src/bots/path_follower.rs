//! Walks a bot along a route, open_request doors as it comes to them.

use std::collections::VecDeque;

use tickwire_sim::{
    Activation, ActorId, Bounds, Command, Fx, Input, KindDecides, PropRef, Request, RoomId, RouteQuery, Vec3, Verb,
    View, Waypoint, verbs,
};

/// A bot that has got no nearer for this long gives up.
const STUCK_SECONDS: u32 = 2;

pub(super) enum Progress {
    Going(Input),
    Arrived,
    Stuck,
}

pub(super) struct PathFollower {
    room: RoomId,
    waypoints: VecDeque<Waypoint>,
    /// The direction being held. Keeping it until it is clearly wrong keeps inputs steady, as a person's are.
    heading: Vec3,
    nearest: Fx,
    ticks_without_progress: u32,
}

fn open_request(actor: ActorId, door: &PropRef<'_>) -> Request {
    Request::new(actor, verbs::OPEN, door.id())
}

impl PathFollower {
    pub(super) fn already_there(room: RoomId) -> Self {
        Self { room, waypoints: VecDeque::new(), heading: Vec3::ZERO, nearest: Fx::MAX, ticks_without_progress: 0 }
    }

    pub(super) fn plan(view: &View, actor: ActorId, goal: Bounds, within: Fx) -> Option<Self> {
        let can_open = |door: &PropRef<'_>| {
            door.is_on()
                || (door.kind() == "door"
                    && door.activation() == Activation::Action
                    && KindDecides.gate(view, &open_request(actor, door)).is_ok())
        };
        let mut query = RouteQuery::new(goal, within);
        query.can_pass = &can_open;
        query.budget = 4000;
        let route = view.route(actor, &query).filter(|route| route.arrives).or_else(|| {
            query.spacing = Fx::milli(250);
            query.budget = 2000;
            view.route(actor, &query).filter(|route| route.arrives)
        })?;
        Some(Self { waypoints: route.waypoints.into(), ..Self::already_there(view.actor(actor)?.room) })
    }

    pub(super) fn advance(&mut self, view: &View, actor: ActorId) -> Progress {
        let Some(state) = view.actor(actor).filter(|state| state.room == self.room) else { return Progress::Stuck };
        let Some(&Waypoint { at, through, .. }) = self.waypoints.front() else { return Progress::Arrived };
        let rate = view.content().tick_rate();
        let offset = Vec3 { z: Fx::ZERO, ..at - state.position };
        let distance = offset.length();
        let step = view.content().player().speed.per(rate);
        if distance <= Fx::milli(80).max(step.half()) {
            self.waypoints.pop_front();
            self.nearest = Fx::MAX;
            return self.advance(view, actor);
        }
        self.ticks_without_progress = if distance < self.nearest { 0 } else { self.ticks_without_progress + 1 };
        self.nearest = self.nearest.min(distance);
        if self.ticks_without_progress > STUCK_SECONDS * rate + 8 {
            return Progress::Stuck;
        }
        if self.heading.dot(offset) < distance * Fx::milli(985) {
            self.heading = offset * (Fx::ONE / distance);
        }
        let input = Input::default().walking(self.heading);
        // Asking once in a while gives a delayed input time to land.
        let shut =
            through.and_then(|door| view.prop(door)).filter(|door| !door.is_on() && view.tick().is_multiple_of(12));
        Progress::Going(
            match shut.map(|door| open_request(actor, &door)).filter(|request| view.check(request).is_ok()) {
                Some(request) => input.with(Command::verb(request.verb, request.target)),
                None => input,
            },
        )
    }
}
