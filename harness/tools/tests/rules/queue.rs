//! The signal queue at its budget and at its limit.

use tickwire_sim::limits::{PENDING_SIGNALS, SIGNALS_PER_TICK};
use tickwire_sim::*;

use crate::scenario::*;

const RELAYS: &str =
    "prop = [{ id = 'a', kind = 'relay' }, { id = 'b', kind = 'relay' }, { id = 'c', kind = 'relay' }]";

/// A world in which each row's tick sends so many signals to a relay, with a delay.
fn sending(rows: &[(Tick, usize, &'static str, u32)]) -> World {
    let rows = rows.to_vec();
    let rules = rules_with(move |ctx| {
        for &(_, count, id, delay) in rows.iter().filter(|row| row.0 == ctx.tick()).collect::<Vec<_>>() {
            let to = ctx.content().find_prop(id).unwrap();
            (0..count).for_each(|_| ctx.signal(to, Action::Actuate, delay));
        }
    });
    World::with_seats(compile(&rules, RELAYS), 1, 1)
}

/// A tick's deliveries, as runs to one relay, and the limits that it reached.
fn step(world: &mut World) -> (Vec<(String, usize)>, Vec<Limit>) {
    let (mut runs, mut limits) = (Vec::<(String, usize)>::new(), Vec::new());
    for event in world.step(&[], &[]).to_vec() {
        match event.what {
            Happening::LimitReached { limit, .. } => limits.push(limit),
            Happening::Signalled { prop, .. } => match (world.content().prop_id(prop).unwrap(), runs.last_mut()) {
                (id, Some(run)) if run.0 == id => run.1 += 1,
                (id, _) => runs.push((id.into(), 1)),
            },
            _ => {}
        }
    }
    (runs, limits)
}

fn run(id: &str, count: usize) -> (String, usize) {
    (id.into(), count)
}

#[test]
fn exactly_one_budget_of_signals_reaches_no_limit() {
    let mut world = sending(&[(1, SIGNALS_PER_TICK, "a", 0)]);
    assert_eq!(step(&mut world), (vec![run("a", SIGNALS_PER_TICK)], vec![]));
    assert_eq!(step(&mut world), (vec![], vec![]));
}

#[test]
fn the_limit_is_reported_on_each_tick_that_leaves_signals_waiting() {
    let mut world = sending(&[(1, 3 * SIGNALS_PER_TICK, "a", 0)]);
    for limits in [vec![Limit::SignalsPerTick], vec![Limit::SignalsPerTick], vec![]] {
        assert_eq!(step(&mut world), (vec![run("a", SIGNALS_PER_TICK)], limits));
    }
}

#[test]
fn a_delayed_signal_that_the_budget_does_not_reach_stays_ahead_of_later_ones() {
    let mut world = sending(&[(1, 3 * SIGNALS_PER_TICK, "a", 0), (1, 2, "b", 1), (3, 1, "c", 0)]);
    (0..3).for_each(|_| assert_eq!(step(&mut world).0, [run("a", SIGNALS_PER_TICK)]));
    assert_eq!(step(&mut world), (vec![run("b", 2), run("c", 1)], vec![]));
}

#[test]
fn waiting_delayed_and_new_signals_share_one_limit_which_is_reported_once_a_tick() {
    let (waiting, delayed) = (10, 100);
    let room = PENDING_SIGNALS - waiting - delayed;
    for (sent, reports) in [(room, 0), (room + 1, 1), (room + 3, 1)] {
        let mut world = sending(&[(1, SIGNALS_PER_TICK + waiting, "a", 0), (1, delayed, "b", 99), (2, sent, "c", 0)]);
        world.set_history(1);
        let (runs, limits): (Vec<_>, Vec<_>) = (0..20).map(|_| step(&mut world)).unzip();
        assert_eq!(runs.concat().iter().filter(|run| run.0 == "c").map(|run| run.1).sum::<usize>(), room);
        assert_eq!(limits.concat().iter().filter(|&&limit| limit == Limit::PendingSignals).count(), reports);
    }
}

#[test]
fn delayed_signals_past_the_budget_keep_their_order_whether_or_not_new_ones_queue_behind_them() {
    for new in [0, 5] {
        let mut world = sending(&[(1, SIGNALS_PER_TICK + 3, "a", 1), (1, 2, "b", 2), (2, new, "c", 0)]);
        step(&mut world);
        assert_eq!(step(&mut world), (vec![run("a", SIGNALS_PER_TICK)], vec![Limit::SignalsPerTick]));
        let rest = [run("a", 3), run("c", new), run("b", 2)].into_iter().filter(|run| run.1 > 0).collect();
        assert_eq!(step(&mut world), (rest, vec![]));
    }
}
