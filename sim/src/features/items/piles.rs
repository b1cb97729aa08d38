//! Piles hold what was dropped or had no room. A pile lies on whatever is under it, and stays where it is put.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Stack;
use crate::kernel::data::{ActorId, PropId, RoomId, Tag, Thing};
use crate::kernel::dice::philox;
use crate::kernel::kinds::{Placement, PropRef, Spawned};
use crate::kernel::lifecycle::spawn_as;
use crate::kernel::messages::Happening;
use crate::kernel::num::{Bounds, Fx, Moment, Vec3};
use crate::kernel::signals::set_built_in_timer;
use crate::kernel::space::{ANY, Actor, Avoid, find_props, is_sheltered, visit_obstacles, way_out};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View, dice_stream};
use crate::kernel::versions::Quirk;
use crate::limits;

/// The kind of prop that a pile is.
const PILE: Tag = Tag::new("pile");
/// The name of the timer by which a pile looks at what it lies on.
pub(super) const SETTLING: &str = "tickwire:settling";
/// What its owner drops this near to a pile goes on it.
const SPREAD: Fx = Fx::ONE;
/// A pile is a point. This much around it is kept clear, so that it is plain which side of a wall it is on.
const CLEARANCE: Fx = Fx::milli(10);

/// Whose a pile is, and when they last added to it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct PileOwner {
    owner: Thing,
    since: Moment,
}

impl Table for PileOwner {
    const NAME: &str = "tickwire:pile";
    type Key = PropId;
}

impl View {
    /// The pile that an actor last dropped something on in a room, of those that are still there.
    pub fn pile_of(&self, actor: impl Into<ActorId>, room: RoomId) -> Option<PropId> {
        latest_pile(self, Thing::Actor(actor.into()), room)
    }
}

/// A pile from the first release has no record of its owner, and is known by its handle.
fn latest_pile(view: &View, owner: Thing, room: RoomId) -> Option<PropId> {
    let is_here = |pile: PropId| view.prop(pile).is_some_and(|found| found.room() == Some(room));
    let own = view.iter::<PileOwner>().filter(|&(pile, it)| it.owner == owner && is_here(pile));
    let latest = own.max_by_key(|&(pile, it)| (it.since, pile)).map(|(pile, _)| pile);
    latest.or_else(|| Some(only_handle(view, owner, room)).filter(|&pile| view.prop(pile).is_some()))
}

fn only_handle(view: &View, owner: Thing, room: RoomId) -> PropId {
    let mut dice = dice_stream(view, owner, &[b"pile", view.content.room(room).id.as_bytes()]).dice(0);
    PropId(dice.bits() | PropId::SPAWNED_BIT)
}

/// It follows from the owner and the time alone, so what others drop does not shift it.
fn new_handle(view: &View, owner: Thing) -> PropId {
    let (family, number) = match owner {
        Thing::Actor(ActorId::Player(player)) => (0, player.0),
        Thing::Actor(ActorId::Npc(number)) => (1, number),
        Thing::Prop(prop) => (2, prop.0),
    };
    let mut attempt = 0;
    loop {
        let [low, high, ..] = philox([number as u32, (number >> 32) as u32, family, attempt], [view.now().0 as u32, 0]);
        let handle = PropId(u64::from(high) << 32 | u64::from(low) | PropId::SPAWNED_BIT);
        if view.get::<Spawned>(handle).is_none() {
            return handle;
        }
        attempt += 1;
    }
}

pub(super) fn is_pile(view: &View, prop: PropId) -> bool {
    view.get::<Spawned>(prop) == Some(&Spawned::Kind(PILE))
}

/// Where something that is let fall comes to rest. It may land on an edge within `width`, as whoever dropped it stands on one.
fn landing(view: &View, room: RoomId, from: Vec3, width: Fx) -> Vec3 {
    let ground = view.content.room(room).floor;
    let speck = Bounds::standing(from, Vec3::new(CLEARANCE, CLEARANCE, CLEARANCE));
    let from = from + way_out(view, room, &speck, Avoid::Solids, from + Vec3 { z: Fx::ONE, ..Vec3::ZERO });
    let below = Bounds::standing(Vec3 { z: ground, ..from }, Vec3::new(width, width, from.z - ground));
    let rank = |point: Vec3| (point.z, -(point - from).length(), point);
    let mut best = rank(Vec3 { z: ground, ..from });
    visit_obstacles(view, room, &below, |obstacle| {
        let over = obstacle.bounds.nearest(from);
        let point = Vec3 { z: obstacle.top_under(&Bounds::between(over, over)), ..over };
        let is_only_brushed = (width > Fx::ZERO || obstacle.hull().is_some())
            && !obstacle.overlaps(&Bounds { max: Vec3 { z: from.z + CLEARANCE, ..below.max }, ..below });
        if point.z <= from.z + if obstacle.incline().is_some() { CLEARANCE } else { Fx::ZERO } && !is_only_brushed {
            best = best.max(rank(point));
        }
    });
    best.2
}

/// The owner's nearest pile that something landing at a point goes on.
fn pile_beside(view: &View, owner: Thing, room: RoomId, point: Vec3) -> Option<PropId> {
    let up = Vec3 { z: CLEARANCE, ..Vec3::ZERO };
    let takes_it = |pile: &PropRef<'_>| {
        view.get::<PileOwner>(pile.id()).is_some_and(|it| it.owner == owner)
            && pile.position().z == point.z
            && (pile.position() - point).is_within(SPREAD)
            && view.ray(room, point + up, pile.position() + up).is_none()
    };
    let near = find_props::<ANY>(view, room, &Bounds { min: point, max: point }.grown(SPREAD), takes_it);
    near.into_iter().min_by_key(|&pile| view.prop(pile).map(|pile| (pile.position() - point).length()))
}

impl Ctx<'_> {
    /// Lets items fall at an actor's feet. No limit stops it.
    ///
    /// An actor that is not in the world has no feet: then the items are handed back.
    pub fn drop_at_feet(&mut self, actor: ActorId, stack: Stack) -> Result<PropId, Stack> {
        let Some(&Actor { room, position, .. }) = self.actor(actor) else { return Err(stack) };
        Ok(self.heap(actor.into(), room, position, stack))
    }

    /// Lets items fall from a place. They go on a pile that the same thing has dropped there, or else make a new one.
    pub fn heap(&mut self, from: Thing, room: RoomId, position: Vec3, stack: Stack) -> PropId {
        let pile = if self.has_quirk(Quirk::OnePileInARoom) {
            let pile = only_handle(self, from, room);
            if !self.move_prop(pile, room, position) {
                spawn_as(self, pile, Spawned::Kind(PILE), Placement { room, position });
            }
            pile
        } else {
            pile_for(self, from, room, position)
        };
        self.emit(Happening::ItemsDropped { from, pile, item: stack.item, count: stack.count });
        self.stock(pile, stack);
        pile
    }
}

/// With as many spawned props as there can be, an owner's last pile in the room serves, wherever it is.
fn pile_for(ctx: &mut Ctx<'_>, owner: Thing, room: RoomId, from: Vec3) -> PropId {
    let feet = owner.actor().filter(|&actor| ctx.actor(actor).is_some_and(|it| it.position == from));
    let position = match feet {
        Some(actor) if from.z == ctx.content.room(room).floor && !is_sheltered(ctx, actor) => from,
        _ => {
            let width = feet.and_then(|actor| ctx.actor_bounds(actor)).map(|(_, bounds)| bounds.max.x - bounds.min.x);
            landing(ctx, room, from, width.unwrap_or_default())
        }
    };
    let is_full = ctx.store.count::<Spawned>() >= limits::SPAWNED;
    let old = pile_beside(ctx, owner, room, position).or_else(|| is_full.then(|| latest_pile(ctx, owner, room))?);
    let pile = old.unwrap_or_else(|| {
        let pile = new_handle(ctx, owner);
        spawn_as(ctx, pile, Spawned::Kind(PILE), Placement { room, position });
        pile
    });
    ctx.set(pile, PileOwner { owner, since: ctx.now() });
    pile
}

/// The piles on a box that is about to move or go look again on the next tick, when it has.
pub(super) fn unsettle_piles(ctx: &mut Ctx<'_>, room: RoomId, under: &Bounds) {
    if ctx.store.count::<PileOwner>() == 0 {
        return;
    }
    let top = Bounds { min: Vec3 { z: under.max.z, ..under.min }, max: under.max };
    for pile in find_props::<ANY>(ctx, room, &top, |prop| is_pile(ctx, prop.id())) {
        set_built_in_timer(ctx, SETTLING, pile.into(), 1, 0);
    }
}

pub(super) fn settle_pile(ctx: &mut Ctx<'_>, pile: PropId) {
    let Some(&Placement { room, position }) = ctx.get(pile) else { return };
    let landed = landing(ctx, room, position, Fx::ZERO);
    if landed != position {
        ctx.move_prop(pile, room, landed);
    }
}

pub(super) fn settle_every_pile(ctx: &mut Ctx<'_>) {
    let piles: Vec<PropId> = ctx.iter::<Spawned>().map(|(prop, _)| prop).filter(|&prop| is_pile(ctx, prop)).collect();
    for pile in piles {
        settle_pile(ctx, pile);
    }
}
