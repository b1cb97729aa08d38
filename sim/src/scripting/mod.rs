//! Scripts in the level: on a hook, if some conditions hold, then some effects. A game hooks the same points in Rust.
//!
//! Hooks wait in the signal queue and share its budget, so no script can hang a tick.

mod condition;
mod effect;
mod facts;
mod hooks;
mod script;

pub use condition::Condition;
pub use effect::Effect;
pub(crate) use facts::Fact;
pub use hooks::Hook;
pub(crate) use hooks::{NamedTimer, SCRIPT_TIMERS};
pub(crate) use script::ScriptRuns;
pub use script::{On, ScriptDef, Scripts};
