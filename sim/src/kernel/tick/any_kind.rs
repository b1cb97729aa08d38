//! A kind of prop with its types erased, so that the rules can hold all kinds in one list.

use alloc::vec::Vec;

use super::{Chain, Ctx, View};
use crate::kernel::content::CompiledProp;
use crate::kernel::data::{ActorId, PropId, RoomId, Thing};
use crate::kernel::data::{Tag, Value};
use crate::kernel::messages::{Cause, MenuEntry, Offer, Phase, PropState, Refusal, Request, Signal, Way};
use crate::kernel::num::{Bounds, Fx, Vec3};

/// What a prop is, and where it is now.
#[derive(Clone, Copy)]
pub(crate) struct Located<'a> {
    pub(crate) id: PropId,
    /// The level's entry for it, whose own room and position may be out of date.
    pub(crate) placed: &'a CompiledProp,
    pub(crate) room: RoomId,
    pub(crate) at: Vec3,
    /// Whether it has been moved or spawned.
    pub(crate) is_loose: bool,
}

impl Located<'_> {
    #[inline]
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::standing(self.at, self.placed.size)
    }
}

/// One of the handlers that can change a prop.
#[derive(Clone, Copy)]
pub(crate) enum Call {
    Act(Request),
    Signal(Signal),
    InputChanged(Option<PropId>),
    Timer(u32),
    Advance,
    Start,
    Edited,
    Destroyed,
    Enter(Thing),
    Leave(Thing),
    Force(PropState),
}

/// Something to be done to a prop once its running handler has returned, in the chain that asked for it.
#[derive(Clone, Copy)]
pub(crate) struct Deferred {
    pub(crate) prop: PropId,
    pub(crate) job: Job,
    pub(crate) cause: Cause,
    pub(crate) by: Option<ActorId>,
    pub(crate) chain: Chain,
}

#[derive(Clone, Copy)]
pub(crate) enum Job {
    Call(Call),
    Other(fn(&mut Ctx<'_>, PropId)),
}

/// What a handler did to its prop's own record.
pub(crate) struct Called {
    pub(crate) before: Phase,
    pub(crate) after: Phase,
    pub(crate) has_changed: bool,
    pub(crate) has_come_to_block: bool,
}

pub(crate) trait AnyKind: Send + Sync {
    fn phase(&self, view: &View, prop: &Located<'_>) -> Phase;
    fn blocks(&self, view: &View, prop: &Located<'_>) -> bool;
    fn health(&self, view: &View, prop: &Located<'_>) -> Option<u32>;
    fn carrier(&self, view: &View, prop: &Located<'_>) -> Option<ActorId>;
    fn menu<'a>(&self, view: &'a View, prop: &Located<'a>, actor: ActorId, entry: &mut dyn FnMut(MenuEntry<'a>));
    fn progress(&self, view: &View, prop: &Located<'_>) -> Fx;
    fn follows_inputs(&self, view: &View, prop: &Located<'_>) -> bool;
    fn offers<'a>(&self, view: &'a View, prop: &Located<'a>, offer: &mut dyn FnMut(Offer<'a>));
    fn gate(&self, view: &View, prop: &Located<'_>, request: &Request) -> Result<(), Refusal>;
    fn way<'a>(&self, view: &'a View, prop: &Located<'a>, actor: ActorId, from: Vec3) -> Way<'a>;
    fn memo(&self, view: &View, prop: &Located<'_>) -> Value;
    fn port_name(&self, view: &View, prop: &Located<'_>, port: u16) -> Tag;
    fn call<'a>(&self, ctx: &mut Ctx<'a>, prop: &Located<'a>, call: &Call) -> Called;
    /// The props that have a record in the kind's table, in order of id.
    fn stored(&self, view: &View) -> Vec<PropId>;
    /// Removes a prop's record from that table.
    fn forget(&self, ctx: &mut Ctx<'_>, id: PropId);
}
