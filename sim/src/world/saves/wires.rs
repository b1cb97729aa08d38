//! A wire's count of `times` is kept by its place among its prop's wires. A saved game keeps it by what the wire is.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::kernel::content::{Action, Wire};
use crate::kernel::data::{PropId, Tag, sort_by_key};
use crate::kernel::kinds::locate;
use crate::kernel::signals::{OWN_PORTS, WireCount};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

/// How many things besides their ends and their action tell wires apart.
const DETAILS: usize = 4;

/// One whose wire the level no longer has stays as it is, in case the wire comes back.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct WireTally {
    fired: u32,
    action: Action,
    list: Tag,
    delay_ticks: u32,
    times: Option<u32>,
    amount: Option<u32>,
}

impl Table for WireTally {
    const NAME: &str = "tickwire:wire";
    /// Where it is from and to, and a number among those.
    type Key = (PropId, PropId, u32);
}

impl WireTally {
    fn likeness(&self, other: &Self) -> usize {
        let same: [bool; DETAILS] = [
            self.list == other.list,
            self.delay_ticks == other.delay_ticks,
            self.times == other.times,
            self.amount == other.amount,
        ];
        same.into_iter().filter(|&same| same).count()
    }
}

/// Each of a prop's wires, with its target and a tally of nothing.
fn wires_of(view: &View, prop: PropId) -> Vec<(PropId, WireTally)> {
    let Some(located) = locate(view, &view.content, prop) else { return Vec::new() };
    let kind = &view.rules.registry().kinds[usize::from(located.placed.kind)];
    let blank = |(port, wire): &(u16, Wire)| {
        let common = Tag(u32::MAX - u32::from(*port));
        let list = port.checked_sub(OWN_PORTS).map_or(common, |own| kind.port_name(view, &located, own));
        let Wire { action, times, amount, .. } = *wire;
        (
            wire.to.get(),
            WireTally { fired: 0, action, list, delay_ticks: view.content.ticks(wire.delay), times, amount },
        )
    };
    view.content.wires[located.placed.wires()].iter().map(blank).collect()
}

pub(super) fn tally_wires(ctx: &mut Ctx<'_>) {
    let counts: Vec<_> = ctx.iter::<WireCount>().map(|(key, count)| (key, count.times)).collect();
    for counts in counts.chunk_by(|a, b| a.0.0 == b.0.0) {
        let wires = wires_of(ctx, counts[0].0.0);
        for &(key @ (from, number), fired) in counts {
            let Some((to, blank)) = wires.get(number as usize).cloned() else { continue };
            let last = ctx.store.last_key::<WireTally>((from, to, 0)..=(from, to, u32::MAX));
            ctx.remove::<WireCount>(key);
            ctx.set((from, to, last.map_or(0, |last| last.2.saturating_add(1))), WireTally { fired, ..blank });
        }
    }
}

/// Gives each tally to a wire with its ends and its action, the most alike first.
pub(super) fn count_wires_again(ctx: &mut Ctx<'_>) {
    let tallies: Vec<_> = ctx.iter::<WireTally>().map(|(key, tally)| (key, tally.clone())).collect();
    for tallies in tallies.chunk_by(|a, b| a.0.0 == b.0.0) {
        let from = tallies[0].0.0;
        let mut wires: Vec<_> =
            wires_of(ctx, from).into_iter().zip(0..).filter(|(wire, _)| wire.1.times.is_some()).collect();
        sort_by_key(&mut wires, |(wire, _)| wire.0);
        for wanted in (0..=DETAILS).rev() {
            for (key @ (_, to, _), tally) in tallies {
                let to_target = wires[wires.partition_point(|(wire, _)| wire.0 < *to)..]
                    .iter()
                    .take_while(|(wire, _)| wire.0 == *to);
                let mut alike =
                    to_target.filter(|((_, wire), _)| wire.action == tally.action && wire.likeness(tally) == wanted);
                let free = alike.find(|&&(_, number)| ctx.get::<WireCount>((from, number)).is_none());
                if let Some(&(_, number)) = free
                    && ctx.remove::<WireTally>(*key).is_some()
                {
                    ctx.set((from, number), WireCount { times: tally.fired });
                }
            }
        }
    }
}
