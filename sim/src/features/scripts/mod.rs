//! Scripts in the level: on a hook, if some conditions hold, then some effects. A game hooks the same points in Rust.
//!
//! Hooks wait in the signal queue and share its budget, so no script can hang a tick.

mod condition;
mod effect;
mod facts;
mod lists;
mod script;
mod timers;

pub use self::condition::Condition;
pub(crate) use self::condition::REMOVED;
pub use self::effect::Effect;
pub(crate) use self::effect::{RaiseEffect, remove_all_of};
use self::facts::{Fact, OwnFact, forget_facts};
pub(crate) use self::facts::{fact_of, facts_of, set_fact_of};
pub(crate) use self::lists::subjects_of;
pub use self::script::{On, ScriptDef, Scripts};
use self::script::{ScriptRuns, run_script, start_scripts};
pub(crate) use self::timers::is_timer_running;
use self::timers::{NamedTimer, SCRIPT_TIMERS, named_timer_due};
use crate::kernel::store::Role;
use crate::kernel::tick::{OnDue, Registry};

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<Fact>(Role::State);
    rules.add_table::<OwnFact>(Role::State);
    rules.add_table::<NamedTimer>(Role::State);
    rules.add_table::<ScriptRuns>(Role::State);
    rules.add_table::<script::Stopped>(Role::State);
    rules.add_section::<Scripts>();
    rules.add_timer(SCRIPT_TIMERS, OnDue::Code(named_timer_due));
    rules.part_mut::<RaiseEffect>();

    let on = &mut rules.on;
    on.started.push(start_scripts);
    on.actor_removed.push(|ctx, actor| forget_facts(ctx, actor.into()));
    on.prop_removed.push(|ctx, prop| forget_facts(ctx, prop.into()));
    on.saving.push(script::note_stopped);
    on.edited.push(timers::follow_renames);
    on.edited.push(script::shorten_waits);
    on.resumed.push(script::forget_stopped);
    on.answers_hook.push(|content, hook| content.section::<Scripts>().answering(hook).next().is_some());
    on.hook.push(|ctx, hook, _| {
        ctx.content.section::<Scripts>().answering(hook).map(|script| run_script(ctx, script)).sum()
    });
}
