//! Firing a prop's wires, in the order written. Within one chain and tick a wire fires at most once, so a loop ends.

use serde::{Deserialize, Serialize};

use super::send_message;
use crate::kernel::content::{CompiledProp, Wire};
use crate::kernel::data::PropId;
use crate::kernel::messages::{Message, Signal};
use crate::kernel::store::Table;
use crate::kernel::tick::Ctx;

/// A port is one of a prop's lists of wires. Every prop has these two, and its kind's own follow.
pub(crate) const OUTPUTS: u16 = 0;
pub(crate) const ON_EMPTY: u16 = 1;
pub(crate) const OWN_PORTS: u16 = 2;

/// Marks, among what a chain has done, a notice along a wire as apart from its signal.
pub(crate) const NOTICE: u32 = 1 << 31;
const ITSELF: u32 = u32::MAX;

/// How often a wire with `times` has fired. The key counts among its prop's wires.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct WireCount {
    pub(crate) times: u32,
}

impl Table for WireCount {
    const NAME: &str = "wire";
    type Key = (PropId, u32);
}

impl Ctx<'_> {
    /// True the first time that it is asked about a prop in this chain and tick.
    pub fn first_in_chain(&mut self, prop: PropId) -> bool {
        self.scratch.done.insert((self.chain, prop, ITSELF))
    }
}

pub(crate) fn signal_along(ctx: &Ctx<'_>, from: PropId, wire: &Wire) -> Signal {
    Signal { to: wire.to.get(), action: wire.action, from: Some(from), by: ctx.by, amount: wire.amount }
}

pub(crate) fn fire_port(ctx: &mut Ctx<'_>, prop: PropId, placed: &CompiledProp, port: u16, unlocking: bool) {
    let wires = ctx.content.wires[placed.wires()].iter().zip(0..).filter(|((own, _), _)| *own == port);
    for ((_, wire), number) in wires {
        let fired = wire.times.map(|_| ctx.read::<WireCount>((prop, number)).times);
        if (fired.is_some() && fired >= wire.times) || !ctx.scratch.done.insert((ctx.chain, prop, number)) {
            continue;
        }
        let message = if unlocking { Message::Unlocking } else { Message::Signal }(signal_along(ctx, prop, wire));
        if !send_message(ctx, message, ctx.content.ticks(wire.delay)) {
            return;
        }
        if let Some(times) = fired {
            ctx.set((prop, number), WireCount { times: times + 1 });
        }
    }
}
