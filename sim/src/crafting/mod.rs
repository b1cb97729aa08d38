//! Crafting: one check that queries and commands share, and an engine that never loses or doubles an item.

mod check;
mod engine;
mod skills;
mod stations;

pub use check::{CraftCheck, CraftProblem};
pub use engine::CraftProgress;
pub(crate) use engine::{CRAFTING, Crafting};
pub(crate) use skills::SkillLevel;
pub use skills::{SkillLevels, Skills};
pub use stations::{Stations, StationsInReach};
