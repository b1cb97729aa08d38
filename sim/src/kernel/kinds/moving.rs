//! Props that have something to do on every tick, in order of id. One that has not costs nothing.

use serde::{Deserialize, Serialize};

use super::{Status, call_handler};
use crate::kernel::data::{ActorId, PropId};
use crate::kernel::messages::Cause;
use crate::kernel::num::{Moment, Vec3};
use crate::kernel::store::Table;
use crate::kernel::tick::{Call, Ctx};

/// Who set a prop going, and when.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Moving {
    by: Option<ActorId>,
    since: Moment,
}

impl Table for Moving {
    const NAME: &str = "tickwire:moving";
    type Key = PropId;
}

impl Ctx<'_> {
    /// Starts or stops the calls of a prop's [`advance`](crate::PropKind::advance), once a tick.
    pub fn set_moving(&mut self, prop: PropId, is_moving: bool) {
        if !is_moving {
            self.remove::<Moving>(prop);
        } else if self.prop(prop).is_some() {
            let moving = Moving { by: self.by, since: self.now() };
            if self.is_explaining() {
                self.note_start(&(prop, moving));
            }
            self.set(prop, moving);
        }
    }
}

#[inline]
pub(crate) fn run_moving_props(ctx: &mut Ctx<'_>) {
    if ctx.store.count::<Moving>() > 0 {
        advance_each(ctx);
    }
}

#[inline(never)]
fn advance_each(ctx: &mut Ctx<'_>) {
    let mut props = core::mem::take(&mut ctx.scratch.moving);
    props.extend(ctx.iter::<Moving>().map(|(prop, _)| (prop, Vec3::ZERO)));
    for &(prop, _) in &props {
        let Some(&moving) = ctx.get::<Moving>(prop) else { continue };
        ctx.begin_chain(Cause::Timer { owner: prop.into(), waited: ctx.now().since(moving.since) }, moving.by);
        if ctx.is_explaining() {
            ctx.note_answer(&(prop, moving), Some(prop));
        }
        if ctx.prop(prop).is_none() || ctx.read::<Status>(prop).ended.is_some() {
            ctx.remove::<Moving>(prop);
        }
        call_handler(ctx, prop, Call::Advance);
    }
    props.clear();
    ctx.scratch.moving = props;
}
