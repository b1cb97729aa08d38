//! The triggers that a thing met on its way, so that none is skipped at any speed.

use serde::{Deserialize, Serialize};

use super::actors::size_of_actor;
use super::index::{PropCell, TRIGGERS};
use super::{ShortList, visit_props};
use crate::kernel::data::{PropId, Thing};
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::store::Table;
use crate::kernel::tick::{Leg, View};

/// A leg that was travelled after the last tick's triggers had run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct LateLeg(pub(super) Leg);

impl Table for LateLeg {
    const NAME: &str = "tickwire:late leg";
    type Key = u32;
}

/// A quick test for the usual case of an actor's step in the open. It may say no when it could say yes.
#[inline(always)]
pub(super) fn is_far_from_triggers(view: &View, leg: &Leg) -> bool {
    let Some(actor) = leg.thing.actor().filter(|_| view.store.count::<PropCell<TRIGGERS>>() == 0) else { return false };
    let half = size_of_actor(view, actor).0.half();
    let mut area = Bounds::between(leg.from, leg.to);
    area.min = Vec3::flat(area.min.x - half, area.min.y - half);
    area.max = Vec3::flat(area.max.x + half, area.max.y + half);
    let mut is_far = true;
    view.content.grids.triggers.visit(leg.room, &area, |_| is_far = false);
    is_far
}

/// Adds the triggers that a box of some size touches along a leg, in the order that it meets them and then of id.
pub(super) fn add_triggers_along(view: &View, leg: &Leg, size: Vec3, met: &mut ShortList<PropId>) {
    let start = Bounds::standing(leg.from, Vec3 { z: leg.height.unwrap_or(size.z), ..size });
    let motion = leg.to - leg.from;
    let mut found = ShortList::<(Fx, PropId)>::new();
    visit_props::<TRIGGERS>(
        view,
        leg.room,
        &start.swept(motion),
        |_| true,
        |prop, trigger| {
            // Where the box can be moved to and touch the trigger. A touch counts, so it is grown by a hair.
            let reach = Bounds { min: trigger.min - start.max, max: trigger.max - start.min }.grown(Fx::from_bits(1));
            if let Some(fraction) = reach.entry(Vec3::ZERO, motion).filter(|_| Thing::Prop(prop.id()) != leg.thing) {
                found.push((fraction, prop.id()));
            }
        },
    );
    found.sort_unstable();
    let mut earlier = met.clone();
    earlier.sort_unstable();
    met.extend(found.into_iter().map(|(_, prop)| prop).filter(|prop| earlier.binary_search(prop).is_err()));
}
