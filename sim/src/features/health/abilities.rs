//! Abilities that an actor has gained, and conditions that it suffers. What either does is the game's to say.

use serde::{Deserialize, Serialize};

use crate::kernel::data::{ActorId, Tag};
use crate::kernel::messages::Happening;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ability {
    tier: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ActiveCondition;

impl Table for Ability {
    const NAME: &str = "ability";
    const TRAVELS: bool = true;
    type Key = (ActorId, Tag);
}

impl Table for ActiveCondition {
    const NAME: &str = "condition";
    const TRAVELS: bool = true;
    type Key = (ActorId, Tag);
}

impl View {
    /// The tier at which an actor has an ability; 0 if it has not.
    pub fn ability(&self, actor: impl Into<ActorId>, ability: &str) -> u32 {
        self.read::<Ability>((actor.into(), Tag::new(ability))).tier
    }

    /// Whether an actor suffers a condition, such as `poisoned`.
    pub fn has_condition(&self, actor: impl Into<ActorId>, condition: &str) -> bool {
        self.get::<ActiveCondition>((actor.into(), Tag::new(condition))).is_some()
    }
}

impl Ctx<'_> {
    /// Raises an actor's ability to a tier. It is never lowered.
    pub fn grant_ability(&mut self, actor: ActorId, ability: &str, tier: u32) {
        if tier > self.ability(actor, ability) {
            self.set((actor, Tag::new(ability)), Ability { tier });
            self.emit(Happening::AbilityGained { actor, ability: Tag::new(ability), tier });
        }
    }

    /// Inflicts or cures a condition.
    pub fn set_condition(&mut self, actor: ActorId, condition: &str, suffers: bool) {
        let key = (actor, Tag::new(condition));
        if suffers != self.has_condition(actor, condition) {
            if suffers {
                self.set(key, ActiveCondition)
            } else {
                _ = self.remove::<ActiveCondition>(key)
            }
            self.emit(Happening::ConditionChanged { actor, condition: key.1, suffers });
        }
    }
}
