//! Runs a level's Lua files, in the form that the loader compiles them to.
//!
//! All that outlasts a handler is in the store. Work is counted, so no script can hang a tick, and compiled code is not
//! trusted, so none can cause a panic.

mod acts;
mod arithmetic;
mod commands;
mod departed;
mod gates;
mod hooks;
mod lines;
mod machine;
mod program;
mod queries;
mod running;
mod values;

pub(crate) use self::departed::forget_departed;
pub(crate) use self::hooks::check_goal;
pub use self::lines::Lines;
pub use self::program::{Call, Gate, Handler, Name, Occasion, Op, Program};
pub(crate) use self::running::resume_handlers;
use crate::kernel::store::Role;
use crate::kernel::tick::Registry;

pub(crate) fn register(rules: &mut Registry) {
    rules.add_script_section::<Program>();
    rules.add_section::<Lines>();
    rules.add_table::<running::Waiting>(Role::State);
    rules.add_table::<hooks::Passed>(Role::State);
    rules.add_table::<departed::LastSeen>(Role::Transient);
    hooks::listen(&mut rules.on);
    gates::listen(&mut rules.on);
    // First, while the other features still have their records of it.
    rules.on.prop_removed.insert(0, |ctx, prop| departed::note_departure(ctx, prop.into()));
    rules.on.actor_removing.insert(0, |ctx, actor| departed::note_departure(ctx, actor.into()));
    rules.on.command.push(commands::handle_command);
    rules.on.check_saved.push(running::check_saved_wait);
    rules.on.needed_by_saved.push(running::needed_by_wait);
    rules.on.displaced.push(running::wait_behind);
}
