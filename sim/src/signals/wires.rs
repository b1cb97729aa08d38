//! Firing a prop's wires, in the order written. Within one chain and tick a wire fires at most once, so a loop ends.

use serde::{Deserialize, Serialize};

use super::{Message, Signal};
use crate::content::{Placed, Wire};
use crate::data::PropId;
use crate::store::Table;
use crate::tick::Ctx;

/// A port is one of a prop's lists of wires. Every prop has these two, and its kind's own follow.
pub(crate) const OUTPUTS: u16 = 0;
pub(crate) const ON_EMPTY: u16 = 1;
pub(crate) const OWN_PORTS: u16 = 2;

/// Marks, among what a chain has done, a notice along a wire as apart from its signal.
const NOTICE: u32 = 1 << 31;
const ITSELF: u32 = u32::MAX;

/// How often a wire with `times` has fired. The key counts among its prop's wires.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fired {
    times: u32,
}

impl Table for Fired {
    const NAME: &str = "wire";
    const SAVED: bool = true;
    type Key = (PropId, u32);
}

impl Ctx<'_> {
    /// True the first time that it is asked about a prop in this chain and tick.
    pub fn first_in_chain(&mut self, prop: PropId) -> bool {
        self.scratch.done.insert((self.chain, prop, ITSELF))
    }

    fn along(&self, from: PropId, wire: &Wire) -> Signal {
        Signal { to: wire.to.get(), action: wire.action, from: Some(from), by: self.by, amount: wire.amount }
    }

    pub(crate) fn fire_port(&mut self, prop: PropId, placed: &Placed, port: u16, unlocking: bool) {
        let wires = self.content.wires[placed.wires()].iter().zip(0..).filter(|((own, _), _)| *own == port);
        for ((_, wire), number) in wires {
            let fired = wire.times.map(|_| self.read::<Fired>((prop, number)).times);
            if (fired.is_some() && fired >= wire.times) || !self.scratch.done.insert((self.chain, prop, number)) {
                continue;
            }
            let message = if unlocking { Message::Unlocking } else { Message::Signal }(self.along(prop, wire));
            if !self.send(message, self.content.ticks(wire.delay)) {
                return;
            }
            if let Some(times) = fired {
                self.set((prop, number), Fired { times: times + 1 });
            }
        }
    }

    /// Tells each wired prop that follows its inputs. A second notice in one chain waits a tick, so that such a prop
    /// is never left stale, and a loop of them takes one step a tick.
    pub(crate) fn notify_followers(&mut self, prop: PropId, placed: &Placed) {
        for ((_, wire), number) in self.content.wires[placed.wires()].iter().zip(0..) {
            if wire.action.feeds() && self.prop(wire.to.get()).is_some_and(|target| target.follows_inputs()) {
                let again = !self.scratch.done.insert((self.chain, prop, number | NOTICE));
                self.send(Message::InputChanged(self.along(prop, wire)), again.into());
            }
        }
    }
}
