//! Counts each roller's attempts at each purpose, so that one's rolls never depend on another's.

use serde::{Deserialize, Serialize};

use super::{Ctx, View};
use crate::kernel::data::{RecipeId, Tag, Thing};
use crate::kernel::dice::{Dice, Stream};
use crate::kernel::store::Table;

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
    type Key = (Thing, Purpose);
}

/// Rollers and purposes go by string id, so adding a prop or a recipe to a level changes nobody's rolls.
pub(crate) fn dice_stream(view: &View, roller: Thing, purpose: &[&[u8]]) -> Stream {
    match roller {
        Thing::Actor(actor) => Stream::new(view.seed, &[b"actor", &actor.to_bytes()], purpose),
        Thing::Prop(prop) => match view.content.prop_id(prop) {
            Some(id) => Stream::new(view.seed, &[b"prop", id.as_bytes()], purpose),
            None => Stream::new(view.seed, &[b"spawned", &prop.0.to_le_bytes()], purpose),
        },
    }
}

impl Ctx<'_> {
    /// The dice for a roller's next attempt at a purpose, such as `"critical hit"`.
    pub fn dice(&mut self, roller: impl Into<Thing>, purpose: &str) -> Dice {
        named_dice(self, roller.into(), Tag::new(purpose))
    }
}

pub(crate) fn named_dice(ctx: &mut Ctx<'_>, roller: Thing, purpose: Tag) -> Dice {
    next_attempt(ctx, roller, Purpose::Named(purpose), &[b"named", &purpose.0.to_le_bytes()])
}

/// What [`Ctx::dice`] would give, without counting the attempt.
pub(crate) fn foresee_dice(view: &View, roller: Thing, purpose: &str) -> Dice {
    let tag = Tag::new(purpose);
    let Attempts { made } = view.read((roller, Purpose::Named(tag)));
    dice_stream(view, roller, &[b"named", &tag.0.to_le_bytes()]).dice(made)
}

pub(crate) fn recipe_dice(ctx: &mut Ctx<'_>, roller: Thing, recipe: RecipeId) -> Dice {
    next_attempt(ctx, roller, Purpose::Recipe(recipe), &[b"recipe", ctx.content.recipe(recipe).id.as_bytes()])
}

pub(crate) fn forget_rolls(ctx: &mut Ctx<'_>, roller: Thing) {
    ctx.remove_range::<Attempts>((roller, Purpose::Recipe(RecipeId(0)))..=(roller, Purpose::Named(Tag(u32::MAX))));
}

fn next_attempt(ctx: &mut Ctx<'_>, roller: Thing, purpose: Purpose, spelled: &[&[u8]]) -> Dice {
    let Attempts { made } = ctx.read((roller, purpose));
    ctx.set((roller, purpose), Attempts { made: made.wrapping_add(1) });
    dice_stream(ctx, roller, spelled).dice(made)
}
