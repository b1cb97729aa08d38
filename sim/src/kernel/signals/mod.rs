//! Timers, signals and hooks: how one thing sets off another, now or later.

mod hooks;
mod queue;
mod timers;
mod wires;

pub(crate) use self::hooks::{answer_hook, raise_activation, raise_change, raise_hook};
use self::queue::{DelayedSignal, WaitingSignal};
pub(crate) use self::queue::{carry_signals_over, next_message, oldest_waiting_signal, send_message};
pub use self::timers::TimerId;
use self::timers::check_saved_timer;
pub(crate) use self::timers::{Timer, first_due, next_timer, set_built_in_timer, wake_owner};
pub(crate) use self::wires::{NOTICE, ON_EMPTY, OUTPUTS, OWN_PORTS, WireCount, fire_port, signal_along};
use crate::kernel::store::Role;
use crate::kernel::tick::Registry;

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<Timer>(Role::State);
    rules.add_table::<DelayedSignal>(Role::State);
    rules.add_table::<WaitingSignal>(Role::State);
    rules.add_table::<WireCount>(Role::State);
    rules.on.check_saved.push(check_saved_timer);
}
