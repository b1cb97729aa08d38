//! What an actor should do on this tick to get to a waypoint. It keeps no state, so players and enemies share it.

use super::terrain::{Walker, is_at_rest};
use super::{Gait, Waypoint};
use crate::kernel::content::Activation;
use crate::kernel::data::{PropId, Tag};
use crate::kernel::kinds::PropRef;
use crate::kernel::messages::{Command, Refusal, Request, verbs};
use crate::kernel::num::{Angle, Bounds, Fx, Vec3, first_contact};
use crate::kernel::space::{BLOCKERS, find_props, visit_actors_near};

/// How far ahead a door is opened.
const DOOR_AHEAD: Fx = Fx::milli(1500);
/// Whoever is this near to where a passage, a traversal or a leap should have put them has been put there.
const LANDING: Fx = Fx::milli(600);

#[derive(Clone, Copy)]
pub(crate) enum Guidance {
    Reached,
    /// Walk by up to this much, and perhaps give a command.
    Go(Vec3, Option<Command>),
    /// The same, but for something that takes its own time, so that getting no nearer is no failure.
    Wait(Vec3, Option<Command>),
    /// The command would call a platform that someone is on. They should have time to get off.
    Queue(Command),
    Face(Angle),
    /// The actor is not where the route would have it.
    Lost,
}

impl Walker<'_> {
    fn command_on(&self, verb: Tag, prop: PropId) -> Option<Command> {
        self.view.check(&Request::new(self.actor, verb, prop)).ok().map(|()| Command::verb(verb, prop))
    }

    /// Walks by an offset, and opens what is shut on the way. A doorway may have more than one leaf.
    fn through_doors(&self, offset: Vec3) -> Guidance {
        let own = self.box_at(self.state.position);
        let ahead = own.swept(offset.clamp_length(DOOR_AHEAD));
        let way = own.swept(offset.clamp_length(self.size.x.half()));
        let is_shut = |prop: &PropRef<'_>| {
            prop.traits().opens
                && prop.blocks()
                && prop.bounds().overlaps(&ahead)
                && prop.bounds().max.z > own.min.z + self.step
                && first_contact(&prop.bounds(), &[], &own, offset, Fx::ZERO).is_some()
        };
        let mut guidance = Guidance::Go(offset, None);
        for door in find_props::<BLOCKERS>(self.view, self.state.room, &ahead, is_shut)
            .into_iter()
            .filter_map(|it| self.view.prop(it))
        {
            // It stands back from a door that is opening, so as not to slide along it and off its line.
            let offset = if door.bounds().overlaps(&way) && door.activation() != Activation::Trigger {
                Vec3::ZERO
            } else {
                offset
            };
            if door.is_on() || self.view.interaction(self.actor).is_some_and(|it| it.progress.is_some()) {
                guidance = Guidance::Wait(offset, None);
            } else if let Some(open) = self.command_on(verbs::OPEN, door.id()) {
                return Guidance::Go(offset, Some(open));
            }
        }
        guidance
    }

    /// Whether a walk onto or off a platform would end at a point now. It leaves room for the platform to move.
    fn is_bridged(&self, to: Vec3) -> bool {
        let from = self.state.position;
        let gets_there = |walker: &Walker<'_>| {
            walker.walk_now(from, to).is_some_and(|it| it.drop == Fx::ZERO && self.is_level_with(it.end, to))
        };
        gets_there(self) && gets_there(&self.narrowed(self.size.x.half() + self.size.x.per(8)))
    }

    fn has_rider(&self, platform: &PropRef<'_>) -> bool {
        let bounds = platform.bounds();
        let top = Bounds { min: Vec3 { z: bounds.max.z, ..bounds.min }, max: bounds.max + Vec3::up(self.step) };
        let mut is_found = false;
        visit_actors_near(self.view, self.state.room, &top, |other| {
            let is_on = self.view.actor_bounds(other).is_some_and(|(_, own)| own.overlaps(&top));
            is_found |= is_on && other != self.actor && !self.view.is_dead(other);
        });
        is_found
    }

    fn with_platform(&self, waypoint: &Waypoint, tolerance: Fx) -> Option<Guidance> {
        let (platform, ride) = self.ride_of(waypoint.through?)?;
        let feet = self.state.position;
        let deck = Vec3 { z: platform.bounds().max.z, ..platform.position() };
        let is_aboard = feet.z == deck.z && self.box_at(feet).overlaps_in_plan(&platform.bounds());
        let is_there = (deck - waypoint.at).is_within(Fx::milli(1));
        let is_resting = is_at_rest(&platform, &ride);
        let send =
            || self.command_on(verbs::USE, platform.id()).filter(|_| self.query.uses_props && is_resting && !is_there);
        let to_middle = (deck - feet).horizontal();
        Some(match waypoint.gait {
            Gait::Board if is_aboard && to_middle.is_within(tolerance.max(Fx::milli(100))) => Guidance::Reached,
            Gait::Board if is_aboard => Guidance::Wait(to_middle, None),
            Gait::Board if self.has_rider(&platform) && send().is_some() => Guidance::Queue(send()?),
            Gait::Board => {
                let is_near = (deck - waypoint.at).is_within(self.size.x + self.step);
                Guidance::Wait(if is_near && self.is_bridged(deck) { to_middle } else { Vec3::ZERO }, send())
            }
            Gait::Ride if is_there && is_aboard => Guidance::Reached,
            Gait::Ride if is_aboard || self.state.rise != Fx::ZERO => {
                Guidance::Wait(if to_middle.is_within(tolerance) { Vec3::ZERO } else { to_middle }, send())
            }
            Gait::Alight if !is_aboard || is_resting || self.is_bridged(waypoint.at) => {
                self.walk_to(waypoint, tolerance)
            }
            Gait::Alight if ride.shuttles => Guidance::Wait(Vec3::ZERO, None),
            _ => Guidance::Lost,
        })
    }

    fn walk_to(&self, waypoint: &Waypoint, tolerance: Fx) -> Guidance {
        let offset = waypoint.at - self.state.position;
        if !offset.horizontal().is_within(tolerance) {
            return match waypoint.through {
                Some(_) => self.through_doors(offset.horizontal()),
                None => Guidance::Go(offset.horizontal(), None),
            };
        }
        match offset.z.abs() <= self.step.max(tolerance) {
            _ if self.state.rise != Fx::ZERO => Guidance::Wait(Vec3::ZERO, None),
            true => Guidance::Reached,
            false => Guidance::Lost,
        }
    }

    fn has_landed_at(&self, waypoint: &Waypoint) -> bool {
        self.state.room == waypoint.room && (waypoint.at - self.state.position).is_within(LANDING)
    }

    fn warp(&self, waypoint: &Waypoint) -> Option<Guidance> {
        let passage = self.view.prop(waypoint.through?)?;
        let offset = (passage.position() - self.state.position).horizontal();
        let is_above =
            self.state.room == waypoint.room && (waypoint.at - self.state.position).horizontal().is_within(LANDING);
        Some(match passage.activation() {
            _ if self.has_landed_at(waypoint) => Guidance::Reached,
            _ if is_above && self.state.position.z > waypoint.at.z && self.view.ground_under(self.actor).is_none() => {
                Guidance::Wait(Vec3::ZERO, None)
            }
            _ if passage.room() != Some(self.state.room) => Guidance::Lost,
            Activation::Trigger => self.through_doors(offset),
            _ if self.view.interaction(self.actor).is_some() => Guidance::Wait(Vec3::ZERO, None),
            _ => Guidance::Go(Vec3::ZERO, Some(self.command_on(verbs::USE, passage.id())?)),
        })
    }

    fn traverse_to(&self, waypoint: &Waypoint, facing: Angle) -> Guidance {
        let leads_there = |landing: Vec3| (waypoint.at - landing).horizontal().is_within(LANDING);
        let is_over = (waypoint.at - self.state.position).horizontal().is_within(self.size.x.per(4));
        match self.view.can_traverse(self.actor) {
            Ok(_) if self.view.traversal(self.actor).is_some() => Guidance::Wait(Vec3::ZERO, Some(Command::Traverse)),
            _ if self.view.traversal(self.actor).is_some() || self.view.ground_under(self.actor).is_none() => {
                Guidance::Wait(Vec3::ZERO, None)
            }
            _ if is_over && self.has_landed_at(waypoint) => Guidance::Reached,
            _ if self.state.facing != facing => Guidance::Face(facing),
            Ok(passage) if leads_there(passage.landing) => Guidance::Go(Vec3::ZERO, Some(Command::Traverse)),
            Err(Refusal::TooSoon) => Guidance::Wait(Vec3::ZERO, None),
            _ => Guidance::Lost,
        }
    }
}

/// `tolerance` is how near to a point counts as at it.
pub(crate) fn guide(walker: &Walker<'_>, waypoint: &Waypoint, tolerance: Fx) -> Guidance {
    match waypoint.gait {
        Gait::Warp => walker.warp(waypoint).unwrap_or(Guidance::Lost),
        _ if walker.state.room != waypoint.room => Guidance::Lost,
        Gait::Walk | Gait::Leap => walker.walk_to(waypoint, tolerance),
        Gait::Jump => match walker.walk_to(waypoint, tolerance) {
            Guidance::Go(offset, _) if walker.state.rise == Fx::ZERO && !walker.can_walk_to(waypoint.at) => {
                Guidance::Go(offset, walker.view.ground_under(walker.actor).map(|_| Command::Jump))
            }
            guidance => guidance,
        },
        Gait::Traverse(facing) => walker.traverse_to(waypoint, facing),
        Gait::Board | Gait::Ride | Gait::Alight => walker.with_platform(waypoint, tolerance).unwrap_or(Guidance::Lost),
    }
}
