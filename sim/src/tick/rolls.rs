//! Counts each roller's attempts at each purpose, so that one's rolls never depend on another's.

use serde::{Deserialize, Serialize};

use super::{Ctx, View};
use crate::data::{RecipeId, Tag, Thing};
use crate::dice::{Dice, Stream};
use crate::store::Table;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose {
    Recipe(RecipeId),
    Named(Tag),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attempts {
    made: u32,
}

impl Table for Attempts {
    const NAME: &str = "attempts";
    const TRAVELS: bool = true;
    const SAVED: bool = true;
    type Key = (Thing, Purpose);
}

impl View {
    /// Rollers and purposes go by string id, so adding a prop or a recipe to a level changes nobody's rolls.
    pub(crate) fn stream(&self, roller: Thing, purpose: &[&[u8]]) -> Stream {
        match roller {
            Thing::Actor(actor) => Stream::new(self.seed, &[b"actor", &actor.to_bytes()], purpose),
            Thing::Prop(prop) => match self.content.prop_id(prop) {
                Some(id) => Stream::new(self.seed, &[b"prop", id.as_bytes()], purpose),
                None => Stream::new(self.seed, &[b"spawned", &prop.0.to_le_bytes()], purpose),
            },
        }
    }
}

impl Ctx<'_> {
    /// The dice for a roller's next attempt at a purpose, such as `"critical hit"`.
    pub fn dice(&mut self, roller: impl Into<Thing>, purpose: &str) -> Dice {
        let tag = Tag::new(purpose);
        self.attempt(roller.into(), Purpose::Named(tag), &[b"named", &tag.0.to_le_bytes()])
    }

    pub(crate) fn recipe_dice(&mut self, roller: Thing, recipe: RecipeId) -> Dice {
        self.attempt(roller, Purpose::Recipe(recipe), &[b"recipe", self.content.recipe(recipe).id.as_bytes()])
    }

    pub(crate) fn forget_rolls(&mut self, roller: Thing) {
        self.remove_range::<Attempts>((roller, Purpose::Recipe(RecipeId(0)))..=(roller, Purpose::Named(Tag(u32::MAX))));
    }

    fn attempt(&mut self, roller: Thing, purpose: Purpose, spelled: &[&[u8]]) -> Dice {
        let Attempts { made } = self.read((roller, purpose));
        self.set((roller, purpose), Attempts { made: made.wrapping_add(1) });
        self.stream(roller, spelled).dice(made)
    }
}
