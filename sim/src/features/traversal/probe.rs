//! Works out how an actor could get past what is ahead, and exactly where it would land.
//!
//! "Ahead" is along whichever axis the actor most nearly faces. A slope or an angled wall counts as the box that the
//! actor would be in it for. Probes at waist, chest and head height say what sort of obstacle it is.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::kernel::data::{ActorId, RoomId};
use crate::kernel::messages::{Move, Refusal};
use crate::kernel::num::{Axis, Bounds, Fx, SKIN, Vec3, first_contact};
use crate::kernel::space::{Actor, Obstacle, actor_box, visit_obstacles};
use crate::kernel::tick::View;

/// A way past what is ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("TraversalProbe"))]
pub struct Passage {
    /// How.
    pub kind: Move,
    /// The point that the move passes through: against the obstacle, and for a ledge where the actor hangs.
    pub via: Vec3,
    /// Where the actor's feet end up.
    pub landing: Vec3,
}

/// The space ahead, turned so that the actor faces along +x from the origin.
struct Ahead<'a> {
    view: &'a View,
    room: RoomId,
    feet: Vec3,
    axis: Axis,
    sign: Fx,
    width: Fx,
    height: Fx,
    obstacles: SmallVec<[Bounds; 8]>,
}

impl Ahead<'_> {
    fn to_world(&self, point: Vec3) -> Vec3 {
        let forward = point.x * self.sign;
        let side = point.y;
        self.feet
            + if self.axis == Axis::X { Vec3::new(forward, side, point.z) } else { Vec3::new(side, forward, point.z) }
    }

    fn to_local(&self, point: Vec3) -> Vec3 {
        let offset = point - self.feet;
        Vec3::new(offset[self.axis] * self.sign, if self.axis == Axis::X { offset.y } else { offset.x }, offset.z)
    }

    /// The box that an obstacle is to an actor who goes straight on. A slope that rises that way is none.
    fn local_box(&self, obstacle: &Obstacle<'_>, depth: Fx) -> Option<Bounds> {
        let mut local = Bounds::between(self.to_local(obstacle.bounds.min), self.to_local(obstacle.bounds.max));
        let forward = self.axis.vector(self.sign);
        let actor = Bounds::standing(self.feet, Vec3::new(self.width, self.width, self.height));
        if let Some(normal) = obstacle.incline() {
            local.max.z = obstacle.top_under(&actor) - self.feet.z;
            return (normal.dot(forward) >= Fx::ZERO).then_some(local);
        } else if obstacle.hull().is_some() {
            let met = first_contact(&obstacle.bounds, obstacle.planes(), &actor, forward * depth, SKIN)?;
            let half = self.width.half();
            let near = half + depth * met.fraction;
            let far = depth * met.leaves - half + Fx::milli(1);
            local.min = Vec3 { x: near, y: -self.width, ..local.min };
            local.max = Vec3 { x: far.max(near + SKIN), y: self.width, ..local.max };
        }
        Some(local)
    }

    fn is_free(&self, area: &Bounds) -> bool {
        self.view.is_free(self.room, &Bounds::between(self.to_world(area.min), self.to_world(area.max)))
    }

    /// The room that a box of some width and height takes to go from one point to another.
    fn is_clear(&self, from: Vec3, to: Vec3, width: Fx, height: Fx) -> bool {
        let size = Vec3::new(self.width, width, height);
        self.is_free(&Bounds::standing(from, size).joined(&Bounds::standing(to, size)))
    }

    fn passage(&self, kind: Move, via: Vec3, landing: Vec3) -> Option<Passage> {
        let stands = self.is_clear(landing, landing, self.width, self.height);
        stands.then(|| Passage { kind, via: self.to_world(via), landing: self.to_world(landing) })
    }

    fn classify(&self) -> Result<Passage, Refusal> {
        let player = self.view.content.player();
        let half = self.width.half();
        let in_the_way = || self.obstacles.iter().filter(|obstacle| obstacle.min.y < half && -half < obstacle.max.y);
        let near = in_the_way().map(|obstacle| obstacle.min.x).min();
        let near = near.filter(|&near| near < half + player.probe).ok_or(Refusal::NoTarget)?;
        let front = || in_the_way().filter(|obstacle| obstacle.min.x <= near + half);
        let mut far = front().map(|obstacle| obstacle.max.x).fold(near, Fx::max);
        // Obstacles that adjoin are one obstacle.
        while let Some(next) = in_the_way().find(|obstacle| obstacle.min.x <= far && far < obstacle.max.x) {
            far = next.max.x;
        }
        let top = front().map(|obstacle| obstacle.max.z).fold(Fx::ZERO, Fx::max);
        let on_centre = |obstacle: &&Bounds| obstacle.min.y <= Fx::ZERO && Fx::ZERO <= obstacle.max.y;
        // A probe that passes through a slit has not cleared the obstacle, so each asks whether it rises that high.
        let [waist, chest, head] = [500, 720, 950].map(|share| top > self.height * Fx::milli(share));
        let before = Vec3::flat(near - half, Fx::ZERO);
        let beyond = Vec3::flat(far + half, Fx::ZERO);
        let raised = Vec3 { z: top, ..before };
        let onto = Vec3::new(near + half, Fx::ZERO, top);
        let low = player.slide_height.min(self.height);
        let over = |to: Vec3| {
            self.is_clear(before, raised, self.width, low)
                && self.is_clear(raised, Vec3 { z: top, ..to }, self.width, low)
        };
        let climb = |kind: Move, via: Vec3| over(onto).then(|| self.passage(kind, via, onto)).flatten();

        let squeeze = || {
            let sides = || self.obstacles.iter().filter(|obstacle| obstacle.min.x <= near + half);
            let left = sides().map(|obstacle| obstacle.min.y).filter(|&edge| edge > Fx::ZERO).min()?;
            let right = sides().map(|obstacle| obstacle.max.y).filter(|&edge| edge < Fx::ZERO).max()?;
            let [via, landing] = [before, beyond].map(|point| Vec3 { y: left.half() + right.half(), ..point });
            self.is_clear(via, landing, player.squeeze_width, self.height)
                .then(|| self.passage(Move::Squeeze, via, landing))?
        };
        let slide =
            || self.is_clear(before, beyond, self.width, low).then(|| self.passage(Move::Slide, before, beyond))?;
        let vault =
            || (far - near <= player.vault_depth && over(beyond)).then(|| self.passage(Move::Vault, raised, beyond))?;
        let is_short = far - near <= player.crawl_depth;
        let found = if top <= player.step {
            climb(Move::Step, raised)
        } else if let Some(under) = is_short.then(slide).flatten() {
            Some(under)
        } else if chest && !front().any(|obstacle| on_centre(&obstacle)) {
            is_short.then(squeeze).flatten()
        } else if !chest {
            vault().or_else(|| climb(if waist { Move::Mantle } else { Move::Step }, raised))
        } else if !head {
            climb(Move::Mantle, raised)
        } else {
            let hanging = Vec3 { z: (top - self.height).max(Fx::ZERO), ..before };
            (top <= player.ledge_height).then(|| climb(Move::Ledge, hanging)).flatten()
        };
        found.ok_or(Refusal::Obstructed)
    }
}

impl View {
    /// How an actor could get past what is ahead of it: `NoTarget` if nothing is, and `Obstructed` if there is no way
    /// or nowhere to land.
    pub fn probe(&self, actor: impl Into<ActorId>) -> Result<Passage, Refusal> {
        let actor = actor.into();
        probe_from(self, actor, self.actor(actor).ok_or(Refusal::Absent)?)
    }
}

/// [`View::probe`], for an actor who is as `state` has it.
pub(crate) fn probe_from(view: &View, actor: ActorId, state: &Actor) -> Result<Passage, Refusal> {
    let state = Actor { crouched: false, ..*state };
    let bounds = actor_box(view, actor, &state);
    let player = view.content.player();
    let size = bounds.max - bounds.min;
    let quarter = state.facing.0.wrapping_add(1 << 13) >> 14;
    let axis = if quarter.is_multiple_of(2) { Axis::X } else { Axis::Y };
    let sign = Fx::int(if quarter < 2 { 1 } else { -1 });
    let room = state.room;
    let feet = state.position;
    let mut ahead = Ahead { view, room, feet, axis, sign, width: size.x, height: size.z, obstacles: SmallVec::new() };
    let half = size.x.half();
    let mut found = SmallVec::new();
    // Twice as wide as the actor, so that it takes in both sides of a gap.
    let corridor = Bounds {
        min: Vec3::flat(half, -size.x),
        max: Vec3::new(half + player.probe + player.crawl_depth, size.x, size.z),
    };
    visit_obstacles(
        view,
        room,
        &Bounds::between(ahead.to_world(corridor.min), ahead.to_world(corridor.max)),
        |obstacle| {
            let local = ahead.local_box(&obstacle, corridor.max.x + size.x);
            found.extend(local.filter(|local| local.overlaps(&corridor) && local.min.x >= half));
        },
    );
    ahead.obstacles = found;
    ahead.classify()
}
