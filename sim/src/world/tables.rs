//! The registry of built-in tables and sections. Kinds of prop add their own.

use super::saving::Unplaced;
use super::seats::{Away, Outfitted, Seat};
use crate::activities::{Audiences, Cinematic, Dialogue, Entries, Member, Running};
use crate::crafting::{CRAFTING, Crafting, SkillLevel};
use crate::health::{Ability, Affliction, RESPAWN, Wounds};
use crate::interact::{ENGAGEMENT, Engaged, HIDING, Hiding, Pressing, Scan};
use crate::items::{Slot, Stocked, Worn};
use crate::motion::{Awake, Grip, TRAVERSAL, Traversal, Winded};
use crate::prop::Status;
use crate::rules::RulesBuilder;
use crate::scripting::{Fact, NamedTimer, SCRIPT_TIMERS, ScriptRuns, Scripts};
use crate::signals::{Delayed, Fired, Timer, Waiting};
use crate::space::{
    ANY, Actor, ActorCell, BLOCKERS, Build, CopyOf, Inside, MovedLate, Occupant, Placement, PropCell, Spawned, TRIGGERS,
};
use crate::tick::{Attempts, Clock};

/// Names that the built-in rules use as tags, so that reports can spell them out.
pub(crate) const WORDS: &[&str] = &[
    CRAFTING,
    RESPAWN,
    ENGAGEMENT,
    HIDING,
    TRAVERSAL,
    "stop",
    SCRIPT_TIMERS,
    "spawn",
    "spread",
    "attack",
    "signal",
    "health",
    "enemy",
];

pub(crate) fn add_built_in_tables(rules: RulesBuilder) -> RulesBuilder {
    let rules = rules.table::<Clock>().table::<Attempts>().table::<Unplaced>();
    let rules = rules.table::<Seat>().table::<Away>().table::<Outfitted>();
    let rules = rules.table::<Actor>().table::<Build>().table::<Placement>().table::<Spawned>();
    let rules = rules.table::<Inside>().table::<MovedLate>().index::<Occupant>().index::<CopyOf>().index::<ActorCell>();
    let rules = rules.index::<PropCell<ANY>>().index::<PropCell<BLOCKERS>>().index::<PropCell<TRIGGERS>>();
    let rules = rules.table::<Timer>().table::<Delayed>().table::<Waiting>().table::<Fired>().table::<Status>();
    let rules = rules.table::<Slot>().table::<Stocked>().table::<Worn>().table::<Crafting>().table::<SkillLevel>();
    let rules = rules.table::<Wounds>().table::<Ability>().table::<Affliction>();
    let rules = rules.table::<Scan>().table::<Pressing>().table::<Engaged>().table::<Hiding>();
    let rules = rules.table::<Traversal>().table::<Winded>().table::<Grip>().table::<Awake>();
    let rules = rules.table::<Running>().section::<Entries>().activity(Dialogue).activity(Cinematic);
    let rules = rules.table::<Member>().section::<Audiences>();
    rules.table::<Fact>().table::<NamedTimer>().table::<ScriptRuns>().section::<Scripts>()
}
