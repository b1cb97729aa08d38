//! Skills, which recipes can ask for.

use alloc::boxed::Box;

use serde::{Deserialize, Serialize};

use crate::kernel::content::{Check, RecipeDef};
use crate::kernel::data::{ActorId, Tag};
use crate::kernel::messages::Happening;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, RulesBuilder, View};

/// How skilled actors are. Replace it with [`RulesBuilder::skills`](crate::RulesBuilder::skills).
///
/// ```
/// # use tickwire_sim::*;
/// /// The whole party shares each skill, as a fact of that name.
/// struct Shared;
///
/// impl Skills for Shared {
///     fn level(&self, view: &View, _: ActorId, skill: &str) -> u32 {
///         view.fact(skill).try_into().unwrap_or(0)
///     }
/// }
///
/// let rules = Rules::builder("game", 1).skills(Shared).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Skills: Send + Sync + 'static {
    /// An actor's level in a skill.
    fn level(&self, view: &View, actor: ActorId, skill: &str) -> u32;

    /// Whether an actor is skilled enough.
    fn meets(&self, view: &View, actor: ActorId, skill: &str, level: u32) -> bool {
        self.level(view, actor, skill) >= level
    }
}

/// The built-in [`Skills`]: what [`Ctx::set_skill`] last said, else for a player what `[player]` says, else 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct SkillLevels;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SkillLevel {
    level: u32,
}

impl Table for SkillLevel {
    const NAME: &str = "skill";
    const TRAVELS: bool = true;
    type Key = (ActorId, Tag);
}

impl Skills for SkillLevels {
    fn level(&self, view: &View, actor: ActorId, skill: &str) -> u32 {
        let tag = Tag::new(skill);
        let mut authored = view.content().player().skills.iter().filter(|_| matches!(actor, ActorId::Player(_)));
        let authored = || authored.find(|(id, _)| id.tag() == tag).map_or(0, |(_, level)| *level);
        view.get::<SkillLevel>((actor, tag)).map_or_else(authored, |set| set.level)
    }
}

/// With none, the game has no skills.
pub(super) struct SkillsRule(pub(super) Option<Box<dyn Skills>>);

impl Default for SkillsRule {
    fn default() -> Self {
        Self(Some(Box::new(SkillLevels)))
    }
}

impl RulesBuilder {
    /// Replaces the skills.
    pub fn skills(mut self, skills: impl Skills) -> Self {
        *self.registry.part_mut() = SkillsRule(Some(Box::new(skills)));
        self
    }

    /// Removes skills, so that every recipe's requirement passes. Loading warns of each recipe that has one.
    pub fn without_skills(mut self) -> Self {
        *self.registry.part_mut() = SkillsRule(None);
        self
    }
}

pub(super) fn check_skills(recipe: &RecipeDef, check: &mut Check<'_>) {
    if !recipe.skill.is_empty() && check.rules().registry().part::<SkillsRule>().0.is_none() {
        check.warn("skill", "this game has no skills, so anyone can craft this");
    }
}

impl View {
    /// An actor's level in a skill, or `None` if the game has no skills.
    pub fn skill(&self, actor: impl Into<ActorId>, skill: &str) -> Option<u32> {
        self.rules.registry().part::<SkillsRule>().0.as_ref().map(|skills| skills.level(self, actor.into(), skill))
    }
}

impl Ctx<'_> {
    /// Sets an actor's level for the built-in [`SkillLevels`].
    pub fn set_skill(&mut self, actor: ActorId, skill: &str, level: u32) {
        if SkillLevels.level(self, actor, skill) != level {
            self.emit(Happening::SkillChanged { actor, skill: Tag::new(skill), level });
        }
        self.set((actor, Tag::new(skill)), SkillLevel { level });
    }
}
