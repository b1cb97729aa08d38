//! Carries crafts out. Nothing is consumed and no roll is drawn until a craft has passed its last check.
//!
//! A timed craft is checked when it begins and again when it ends, so stopping it in between costs nothing.

use serde::{Deserialize, Serialize};

use super::check::certain_outputs;
use crate::data::{ActorId, RecipeId};
use crate::dice::Chance;
use crate::items::Stack;
use crate::limits::CRAFTS_IN_A_ROW;
use crate::num::Fx;
use crate::signals::TimerId;
use crate::store::Table;
use crate::tick::{Ctx, Happening, ItemList, Refusal, View};

/// The name that crafting's timers are filed under.
pub(crate) const CRAFTING: &str = "crafting";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Crafting {
    recipe: RecipeId,
    /// How many crafts are to follow this one.
    queued: u16,
    timer: TimerId,
}

impl Table for Crafting {
    const NAME: &str = "crafting";
    const SAVED: bool = true;
    type Key = ActorId;
}

/// A timed craft that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CraftProgress {
    /// The recipe.
    pub recipe: RecipeId,
    /// How far along it is, from 0 to 1.
    pub progress: Fx,
    /// How many more are to follow it.
    pub queued: u16,
}

impl View {
    /// What an actor is crafting.
    pub fn crafting(&self, actor: impl Into<ActorId>) -> Option<CraftProgress> {
        let &Crafting { recipe, queued, timer } = self.get(actor.into())?;
        let progress = timer.progress(self, self.content.ticks(self.content.recipe(recipe).time));
        Some(CraftProgress { recipe, progress, queued })
    }
}

impl Ctx<'_> {
    /// Crafts a recipe at once, whatever its time: checks, consumes and rolls. Gives what was produced.
    pub fn craft_now(&mut self, actor: ActorId, recipe: RecipeId) -> Result<ItemList, Refusal> {
        let plan = self
            .plan_craft(actor, recipe)
            .and_then(|plan| Refusal::Absent.unless(self.actor(actor).is_some()).map(|()| plan));
        let consumed = self.report_failure(actor, recipe, plan)?;
        let (def, mut produced) = (self.content.recipe(recipe), ItemList::default());
        for &(item, count) in consumed.iter() {
            self.take(actor, item, count);
        }
        // The certain outputs were promised their room, so they go in before any bonus can take it.
        for stack in certain_outputs(def) {
            produced.push(stack.item, stack.count);
            self.give_or_drop(actor, stack);
        }
        let mut dice = None;
        for row in def.outputs.iter().filter(|row| row.chance != Chance::CERTAIN) {
            if dice.get_or_insert_with(|| self.recipe_dice(actor.into(), recipe)).hits(row.chance) {
                produced.push(row.item.get(), row.count);
                self.give_or_drop(actor, Stack::new(row.item.get(), row.count));
            }
        }
        self.emit(Happening::Crafted { actor, recipe, consumed, produced: produced.clone() });
        Ok(produced)
    }

    fn report_failure<T>(
        &mut self,
        actor: ActorId,
        recipe: RecipeId,
        result: Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let recipe = (recipe.index() < self.content.recipes().len()).then_some(recipe);
        result.inspect_err(|&refusal| self.emit(Happening::CraftFailed { actor, recipe, refusal }))
    }

    /// The craft command. `unblocked` skips the check that the actor can act.
    pub(crate) fn craft(
        &mut self,
        actor: ActorId,
        recipe: RecipeId,
        count: u16,
        unblocked: bool,
    ) -> Result<(), Refusal> {
        Refusal::Malformed.unless((1..=CRAFTS_IN_A_ROW).contains(&count))?;
        let ready = self.plan_craft(actor, recipe).and(self.free_to_craft(actor, unblocked));
        self.report_failure(actor, recipe, ready)?;
        if self.content.recipe(recipe).time.is_zero() {
            (0..count).try_for_each(|_| self.craft_now(actor, recipe).map(drop)).ok();
        } else {
            self.begin_craft(actor, recipe, count - 1);
        }
        Ok(())
    }

    fn begin_craft(&mut self, actor: ActorId, recipe: RecipeId, queued: u16) {
        let ticks = self.content.ticks(self.content.recipe(recipe).time);
        let timer = self.wake_system(CRAFTING, actor, ticks, 0);
        self.set(actor, Crafting { recipe, queued, timer });
        self.emit(Happening::CraftStarted { actor, recipe, ticks });
    }

    pub(crate) fn finish_craft(&mut self, actor: ActorId) {
        let Some(Crafting { recipe, queued, .. }) = self.remove(actor) else { return };
        if self.craft_now(actor, recipe).is_ok() && queued > 0 {
            let next = self.plan_craft(actor, recipe);
            if self.report_failure(actor, recipe, next).is_ok() {
                self.begin_craft(actor, recipe, queued - 1);
            }
        }
    }

    /// Stops an actor's timed craft, at no cost. Says whether there was one.
    pub fn cancel_craft(&mut self, actor: ActorId) -> bool {
        let Some(Crafting { recipe, timer, .. }) = self.remove(actor) else { return false };
        self.cancel(&mut Some(timer));
        self.emit(Happening::CraftCancelled { actor, recipe });
        true
    }

    pub(crate) fn has_left_station(&self, actor: ActorId) -> bool {
        self.get::<Crafting>(actor)
            .is_some_and(|craft| !self.is_at_station_for(actor, self.content.recipe(craft.recipe)))
    }
}
