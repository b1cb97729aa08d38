//! The ways from a place that are not walks: passages, platforms, traversals, leaps and jumps.

use super::search::{Node, Search, lattice_length};
use super::spots::{lattice_point, onto};
use super::straight::PLAY;
use super::terrain::{BERTH, Berthed, Piece, Pieces, Role, Walker, in_room, is_at_rest, is_usable};
use super::{Gait, Waypoint};
use crate::features::traversal::probe_from;
use crate::kernel::content::Activation;
use crate::kernel::data::ActorId;
use crate::kernel::kinds::PropRef;
use crate::kernel::messages::Ride;
use crate::kernel::num::{Angle, Bounds, Fx, Vec3};
use crate::kernel::space::{Actor, FOOTING, Sweep, axis_of, eye_in, is_in_sight, jump_speed, put_down, walk_from};

/// What each is reckoned to add to a way, in metres.
const LINK_METRES: Fx = Fx::int(2);
/// The longest that a leap is followed for.
const LEAP_SECONDS: u32 = 4;
/// So many ticks of a leap take as long to work out as one point.
const TICKS_A_POINT: u32 = 8;

fn onward(at: u32, from: &Node, way: Waypoint, length: Fx) -> Node {
    Node {
        way,
        parent: at,
        aboard: None,
        boarded: None,
        has_fallen: false,
        cost: from.cost + length + LINK_METRES,
        ..*from
    }
}

/// The middle of a platform's top, when it is at a point.
fn deck(platform: &PropRef<'_>, at: Vec3) -> Vec3 {
    at + Vec3::up(platform.placed().size.z)
}

impl Search<'_> {
    fn is_near(&self, node: &Node, bounds: &Bounds) -> bool {
        let reach = self.walker.view.content.player().reach.max(self.spacing + self.spacing + self.walker.size.x);
        self.walker.box_at(node.way.at).gap(bounds).is_within(reach)
    }

    pub(super) fn is_near_link(&self, node: &Node) -> bool {
        let view = self.walker.view;
        let mut passages = in_room(&view.content.passages, node.way.room).filter_map(|prop| view.prop(prop));
        let mut platforms = in_room(&view.content.carriers, node.way.room).filter_map(|prop| view.prop(prop));
        let ends_near = |platform: PropRef<'_>| {
            let ends = self.walker.ride_of(platform.id()).map(|(_, ride)| [false, true].map(|last| ride.end(last)));
            ends.into_iter()
                .flatten()
                .any(|end| self.is_near(node, &platform.bounds().shifted(end - platform.position())))
        };
        passages.any(|prop| self.is_near(node, &prop.bounds())) || platforms.any(ends_near)
    }

    fn is_in_reach(&self, node: &Node, prop: &PropRef<'_>, bounds: &Bounds) -> bool {
        let view = self.walker.view;
        let range = view.content.prompts[prop.placed().prompt as usize].range.unwrap_or(view.content.player().reach);
        let own = self.walker.box_at(node.way.at);
        axis_of(&own).gap(bounds).is_within(range - range.per(20))
            && is_in_sight(view, eye_in(&own), node.way.room, bounds, Some(prop.id()))
    }

    /// Where an actor who is put at a place comes to stand. `None` on a slope that is too steep.
    fn landing(&self, state: Actor) -> Option<Vec3> {
        Walker { state, ..self.walker }.walk_now(state.position, state.position).map(|walk| walk.end)
    }

    pub(super) fn take_passages(&mut self, at: u32, node: &Node) {
        let Walker { view, actor, query, .. } = self.walker;
        let Waypoint { room, at: feet, .. } = node.way;
        for prop in in_room(&view.content.passages, room).filter_map(|prop| view.prop(prop)) {
            let bounds = prop.bounds();
            let Some((to, position)) = self.is_near(node, &bounds).then(|| self.leads_to(prop.id())).flatten() else {
                continue;
            };
            let is_taken = match prop.activation() {
                // One that the actor is already on does nothing until it has stepped off.
                Activation::Trigger if !self.walker.box_at(feet).touches(&bounds.grown(BERTH)) => {
                    let mut pieces = Pieces::new();
                    self.survey(
                        &mut pieces,
                        node,
                        &self.walker.box_at(feet).joined(&self.walker.box_at(prop.position())),
                    );
                    let walk = self.walker.walk(&pieces, room, feet, prop.position(), Some(prop.id()));
                    walk.is_some_and(|walk| walk.entered.is_some() && walk.drop == Fx::ZERO)
                }
                _ => is_usable(&prop, &self.walker) && self.is_in_reach(node, &prop, &bounds),
            };
            if is_taken && node.aboard.is_none() && !query.avoids.contains(&prop.id()) {
                let arrived = put_down(view, actor, Actor { room: to, position, ..self.walker.state });
                let at_end = self.landing(arrived).unwrap_or(arrived.position);
                let way = Waypoint { room: to, at: at_end, gait: Gait::Warp, through: Some(prop.id()) };
                // A goal that is inside a passage can be reached only by going through it.
                let is_goal =
                    room == self.goal_room && bounds.touches(&query.goal) && query.within < self.walker.size.x;
                self.offer(Node { is_goal, ..onward(at, node, way, lattice_length(prop.position() - feet)) });
            }
        }
    }

    pub(super) fn take_platforms(&mut self, at: u32, node: &Node) {
        let walker = self.walker;
        let carriers = in_room(&walker.view.content.carriers, node.way.room).filter(|_| node.aboard.is_none());
        for (platform, ride) in carriers.filter_map(|prop| walker.ride_of(prop)) {
            for last in [false, true] {
                if self.can_board(node, &platform, &ride, last) {
                    let length = lattice_length(deck(&platform, ride.end(last)) - node.way.at);
                    self.offer_ride(at, node, &platform, &ride, !last, Some(length));
                }
            }
        }
    }

    /// Whether the platform is at one of its ends or would come, the actor could get on there, and it would then set off.
    fn can_board(&mut self, node: &Node, platform: &PropRef<'_>, ride: &Ride<'_>, last: bool) -> bool {
        let walker = self.walker;
        let Waypoint { room, at: feet, .. } = node.way;
        let at_end = |last: bool| platform.bounds().shifted(ride.end(last) - platform.position());
        let own = walker.box_at(feet);
        if !own.gap(&at_end(last)).is_within(self.spacing + self.spacing) {
            return false;
        }
        let is_usable = is_usable(platform, &walker);
        let is_bound_here = ride.is_outward == last;
        let comes = ride.shuttles || is_bound_here || (is_usable && self.is_in_reach(node, platform, &at_end(!last)));
        let has_place_to_wait = (is_bound_here && is_at_rest(platform, ride)) || !own.overlaps_in_plan(&at_end(last));
        let middle = deck(platform, ride.end(last));
        let mut pieces = Pieces::new();
        let aboard = Some(Berthed { prop: platform.id(), at: ride.end(last) });
        self.survey(&mut pieces, &Node { aboard, ..*node }, &own.joined(&walker.box_at(middle)));
        let gets_on =
            || walker.walk(&pieces, room, feet, middle, None).is_some_and(|it| it.end == middle && it.drop == Fx::ZERO);
        comes && has_place_to_wait && (ride.shuttles || is_usable || ride.sets_off[usize::from(last)]) && gets_on()
    }

    /// With no length of a way to get on, the actor is on already.
    fn offer_ride(
        &mut self,
        at: u32,
        node: &Node,
        platform: &PropRef<'_>,
        ride: &Ride<'_>,
        last: bool,
        getting_on: Option<Fx>,
    ) {
        let room = node.way.room;
        let mut length = getting_on.unwrap_or_default();
        let mut from = deck(platform, ride.start);
        for to in ride.path.iter().map(|&point| deck(platform, point)) {
            let mut sweep = Sweep::of_box(room, self.walker.box_at(from + Vec3::up(FOOTING)), to - from);
            let is_other = |thing| thing != platform.id().into();
            (sweep.actors, sweep.bodies, sweep.filter) = (false, false, &is_other);
            if getting_on.is_some() && self.walker.view.first_hit(&sweep).is_some() {
                return;
            }
            length += lattice_length(to - core::mem::replace(&mut from, to));
        }
        let way = Waypoint { room, at: deck(platform, ride.end(last)), gait: Gait::Ride, through: Some(platform.id()) };
        let aboard = Some(Berthed { prop: platform.id(), at: ride.end(last) });
        let boarded = getting_on.map(|_| deck(platform, ride.end(!last)));
        self.offer(Node { aboard, boarded, ..onward(at, node, way, length) });
    }

    /// Says whether the actor is on a platform that is under way.
    pub(super) fn start_aboard(&mut self, node: &Node) -> bool {
        let walker = self.walker;
        let under = walker.walk_now(node.way.at, node.way.at).and_then(|walk| walk.floor);
        let Some((platform, ride)) = under.and_then(|prop| walker.ride_of(prop)).filter(|it| !is_at_rest(&it.0, &it.1))
        else {
            return false;
        };
        self.memory.nodes.push(Node { is_in_the_open: true, ..*node });
        let goes_on = ride.shuttles || is_usable(&platform, &walker);
        for last in [ride.is_outward, !ride.is_outward].into_iter().take(1 + usize::from(goes_on)) {
            self.offer_ride(0, node, &platform, &ride, last, None);
        }
        true
    }

    pub(super) fn traverse(&mut self, at: u32, node: &Node) {
        let Waypoint { room, at: position, .. } = node.way;
        for facing in (0..4).map(|quarter| Angle(quarter << 14)).filter(|_| node.aboard.is_none()) {
            let state = Actor { room, position, facing, ..self.walker.state };
            let probe = |aside: Vec3| {
                probe_from(self.walker.view, self.walker.actor, &Actor { position: position + aside, ..state })
            };
            let Ok(passage) = probe(Vec3::ZERO) else { continue };
            let back = facing.direction() * -PLAY;
            let aside = back.cross(Vec3::up(Fx::ONE));
            let is_alike = |aside: Vec3| probe(aside).is_ok_and(|it| (it.landing - passage.landing).is_within(BERTH));
            if is_alike(back + aside)
                && is_alike(back - aside)
                && let Some(end) = self.landing(Actor { position: passage.landing, ..state })
            {
                let way = Waypoint { room, at: end, gait: Gait::Traverse(facing), through: None };
                self.offer(onward(at, node, way, lattice_length(end - position)));
            }
        }
    }

    /// Tries for each top that is within a leap or a jump, and for the foot of each slope that is too steep to walk down.
    pub(super) fn leap(&mut self, at: u32, node: &Node, near: &[Piece<'_>]) {
        let walker = self.walker;
        let player = walker.view.content.player();
        let Waypoint { room, at: feet, .. } = node.way;
        let jump = if matches!(walker.actor, ActorId::Player(_)) { player.jump } else { Fx::ZERO };
        let lowest = |x: i32, y: i32| {
            let point = feet + Vec3::flat(x.into(), y.into()) * (self.spacing + self.spacing.half());
            walker.floor_under(near, room, &Bounds { min: point, max: point }.grown(FOOTING))
        };
        let is_on_edge = (0..9).any(|number| lowest(number / 3 - 1, number % 3 - 1) < feet.z - walker.step);
        if (jump == Fx::ZERO && !is_on_edge) || player.gravity == Fx::ZERO || node.aboard.is_some() {
            return;
        }
        let seconds = |height: Fx| ((height + height) / player.gravity).sqrt();
        let margin = self.spacing + walker.size.x;
        let range = |top: Fx| player.speed * (seconds(jump) + seconds(feet.z + jump - top)) + margin;
        let mut pieces = Pieces::new();
        let area = walker.box_at(feet).grown(range(walker.view.content.room(room).floor));
        self.survey(&mut pieces, node, &area);
        for piece in pieces.iter().filter(|piece| piece.role == Role::Solid) {
            let over = onto(piece, feet);
            let edge =
                over + (feet - over).zip(Vec3::ZERO, |part, _| part.clamp(-walker.size.x.per(3), walker.size.x.per(3)));
            let steep = piece.obstacle.incline().filter(|normal| normal.z < walker.view.content.steepest.1);
            let foot = steep
                .map(|normal| normal.horizontal().normalised())
                .map(|down| onto(piece, over + down * Fx::int(1 << 20)) + down * walker.size.x);
            let far = onto(piece, over + (over - feet).normalised() * self.spacing);
            for target in foot.map_or([Some(far), Some(edge)], |foot| [Some(foot), None]).into_iter().flatten() {
                let top = if foot.is_some() {
                    piece.obstacle.bounds.min.z
                } else {
                    piece.obstacle.top_under(&walker.box_at(target))
                };
                let is_known = self.is_known(room, Vec3 { z: top, ..lattice_point(target, self.spacing) }, node.cost)
                    || self.is_known(room, Vec3 { z: top, ..target }, node.cost);
                if top <= feet.z + jump
                    && (target - feet).is_within(range(top))
                    && target != feet
                    && !is_known
                    && self.try_leap(at, node, &pieces, target, top, jump)
                {
                    break;
                }
            }
        }
    }

    fn try_leap(&mut self, at: u32, node: &Node, pieces: &[Piece<'_>], target: Vec3, top: Fx, jump: Fx) -> bool {
        let Waypoint { room, at: feet, .. } = node.way;
        let gaits = [(Gait::Leap, Fx::ZERO), (Gait::Jump, jump)];
        for (gait, height) in gaits.into_iter().filter(|it| (it.0 == Gait::Leap && top < feet.z) || it.1 > Fx::ZERO) {
            let rise = if gait == Gait::Jump { jump_speed(self.walker.view, height) } else { Fx::ZERO };
            let end = self.rehearse(Actor { room, position: feet, rise, ..self.walker.state }, pieces, target);
            if let Some(end) = end.filter(|end| end.z >= top - self.walker.step) {
                self.offer(onward(
                    at,
                    node,
                    Waypoint { room, at: end, gait, through: None },
                    lattice_length(end - feet),
                ));
                return true;
            }
        }
        false
    }

    /// Runs the controller straight at a point, and says where the actor stands on getting there.
    fn rehearse(&mut self, mut state: Actor, pieces: &[Piece<'_>], target: Vec3) -> Option<Vec3> {
        let Walker { view, actor, .. } = self.walker;
        let player = view.content.player();
        let rate = view.content.tick_rate();
        let speed = if state.crouched { player.crouch_speed } else { player.speed };
        let start = self.walker.box_at(state.position);
        for tick in 0..LEAP_SECONDS * rate {
            self.spent += u32::from(tick % TICKS_A_POINT == 0);
            let way = (target - state.position).horizontal();
            let (next, _) = walk_from(view, actor, state, (way * Fx::int(rate as i32)).clamp_length(speed));
            let bounds = self.walker.box_at(next.position);
            let is_caught = |it: &Piece<'_>| {
                it.role != Role::Solid && it.obstacle.overlaps(&bounds) && !it.obstacle.overlaps(&start)
            };
            if pieces.iter().any(is_caught) {
                return None;
            } else if next.rise == Fx::ZERO
                && (next.position - state.position).is_within(FOOTING)
                && state.rise == Fx::ZERO
            {
                return way.is_within(Fx::milli(1)).then_some(next.position);
            }
            state = next;
        }
        None
    }
}
