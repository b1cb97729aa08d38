//! Bodies that give way: to an actor who walks into one, and to each other.

use super::carrying::{carry, find_riders};
use super::motion::{gather_for_body, shift_body};
use super::{BodyDef, BodyState};
use crate::kernel::data::{ActorId, PropId};
use crate::kernel::kinds::PropRef;
use crate::kernel::num::Vec3;
use crate::kernel::space::{Obstacles, Surroundings, area_of_move};
use crate::kernel::tick::{Ctx, View};

/// The most bodies that one push tries to move.
const MOST_PUSHED: u32 = 64;

fn pushable(view: &View, body: PropId) -> Option<(PropRef<'_>, &BodyDef)> {
    let prop = view.prop(body).filter(|prop| prop.is_enabled() && view.read::<BodyState>(body).holder.is_none())?;
    Some((prop, prop.settings::<BodyDef>().filter(|def| def.pushable)?))
}

pub(super) fn lean_on(ctx: &mut Ctx<'_>, _: ActorId, body: PropId, push: Vec3) -> bool {
    push_body(ctx, body, push, &mut { MOST_PUSHED })
}

/// How much of a push a body has room for, and the body that stops it there. `None` if it cannot be pushed.
fn room_for(view: &View, body: PropId, push: Vec3) -> Option<(Vec3, Option<PropId>)> {
    let (prop, def) = pushable(view, body)?;
    let room = prop.room()?;
    let bounds = prop.bounds();
    let mut found = Obstacles::new();
    gather_for_body(&mut found, view, body, room, &bounds, &area_of_move(view, room, &bounds, push, def.step), true);
    let moved = Surroundings::new(&found, view, room, def.step).stride(&bounds, push);
    found.retain(|obstacle| obstacle.is_body());
    let met =
        Surroundings::new(&found, view, room, def.step).first_met(&bounds.shifted(moved), push - moved.horizontal());
    Some((moved, met.and_then(|(_, obstacle)| obstacle.prop())))
}

/// Moves the bodies beyond it first. Says whether it moved.
fn push_body(ctx: &mut Ctx<'_>, body: PropId, push: Vec3, budget: &mut u32) -> bool {
    let moved = loop {
        let Some((moved, next)) = room_for(ctx, body, push).filter(|_| *budget > 0) else { return false };
        *budget -= 1;
        if !next.is_some_and(|next| push_body(ctx, next, push - moved.horizontal(), budget)) {
            break moved;
        }
    };
    let Some(prop) = ctx.prop(body).filter(|_| moved != Vec3::ZERO) else { return false };
    let (room, position) = (prop.located.room, prop.position());
    let mut riders = find_riders(ctx, room, body, &prop.bounds());
    shift_body(ctx, body, room, position, moved);
    ctx.push(body, Vec3::ZERO);
    carry(ctx, room, &mut riders, moved.horizontal());
    true
}

/// A body has lost some velocity to another in its way. If that one can be pushed they share it, by their weights. Gives
/// what the first keeps.
pub(super) fn share_momentum(ctx: &mut Ctx<'_>, body: PropId, other: PropId, lost: Vec3) -> Vec3 {
    let own = ctx.prop(body).and_then(|prop| prop.settings::<BodyDef>());
    let Some((own, (_, theirs))) = own.zip(pushable(ctx, other)) else { return Vec3::ZERO };
    let share = own.weight / (own.weight + theirs.weight);
    let way = lost.normalised();
    let fleeing = way * ctx.velocity(other).unwrap_or_default().dot(way);
    let together = fleeing.lerp(lost, share);
    ctx.push(other, together - fleeing);
    together
}
