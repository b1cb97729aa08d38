//! The registry of built-in tables. Kinds of prop add their own.

use super::seats::{Away, Outfitted, Seat};
use crate::crafting::{CRAFTING, Crafting, SkillLevel};
use crate::items::{Slot, Stocked};
use crate::prop::Status;
use crate::rules::RulesBuilder;
use crate::signals::{Delayed, Fired, Timer, Waiting};
use crate::space::{Actor, ActorCell, Build, Inside, MovedLate, Placement, PropCell, Spawned};
use crate::tick::{Attempts, Clock};

/// Names that the built-in rules use as tags, so that reports can spell them out.
pub(crate) const WORDS: [&str; 2] = [CRAFTING, "spawn"];

pub(crate) fn add_built_in_tables(rules: RulesBuilder) -> RulesBuilder {
    let rules = rules.table::<Clock>().table::<Attempts>();
    let rules = rules.table::<Seat>().table::<Away>().table::<Outfitted>();
    let rules = rules.table::<Actor>().table::<Build>().table::<Placement>().table::<Spawned>();
    let rules = rules.table::<Inside>().table::<MovedLate>().index::<ActorCell>().index::<PropCell>();
    let rules = rules.table::<Timer>().table::<Delayed>().table::<Waiting>().table::<Fired>();
    rules.table::<Status>().table::<Slot>().table::<Stocked>().table::<Crafting>().table::<SkillLevel>()
}
