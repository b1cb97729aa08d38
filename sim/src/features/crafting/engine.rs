//! Carries crafts out. Nothing is consumed and no roll is drawn until a craft has passed its last check.
//!
//! A timed craft is checked when it begins and again when it ends, so stopping it in between costs nothing.

use serde::{Deserialize, Serialize};

use super::StationDef;
use super::check::{certain_outputs, free_to_craft, is_at_station_for, plan_craft};
use crate::features::items::Stack;
use crate::kernel::data::PropId;
use crate::kernel::data::{ActorId, RecipeId};
use crate::kernel::dice::Chance;
use crate::kernel::messages::{Happening, ItemList, Refusal};
use crate::kernel::num::Fx;
use crate::kernel::signals::{TimerId, set_built_in_timer};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View, recipe_dice};
use crate::kernel::versions::Quirk;
use crate::limits::CRAFTS_IN_A_ROW;

/// The name that crafting's timers are filed under.
pub(super) const CRAFTING: &str = "crafting";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Crafting {
    recipe: RecipeId,
    /// How many crafts are to follow this one.
    queued: u16,
    timer: TimerId,
}

impl Table for Crafting {
    const NAME: &str = "crafting";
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
        let plan = plan_craft(self, actor, recipe)
            .and_then(|plan| Refusal::Absent.unless(self.actor(actor).is_some()).map(|()| plan));
        let consumed = report_failure(self, actor, recipe, plan)?;
        let def = self.content.recipe(recipe);
        let mut produced = ItemList::default();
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
            if dice.get_or_insert_with(|| recipe_dice(self, actor.into(), recipe)).hits(row.chance) {
                produced.push(row.item.get(), row.count);
                self.give_or_drop(actor, Stack::new(row.item.get(), row.count));
            }
        }
        self.emit(Happening::Crafted { actor, recipe, consumed, produced: produced.clone() });
        for (skill, &rise) in &def.trains {
            self.set_skill(actor, skill, self.skill(actor, skill).unwrap_or(0).saturating_add(rise));
        }
        for listener in &self.rules.on.crafted {
            listener(self, actor, recipe);
        }
        Ok(produced)
    }

    /// Stops an actor's timed craft, at no cost. Says whether there was one.
    pub fn cancel_craft(&mut self, actor: ActorId) -> bool {
        let Some(Crafting { recipe, timer, .. }) = self.remove(actor) else { return false };
        self.cancel(&mut Some(timer));
        self.emit(Happening::CraftCancelled { actor, recipe });
        true
    }
}

fn report_failure<T>(
    ctx: &mut Ctx<'_>,
    actor: ActorId,
    recipe: RecipeId,
    result: Result<T, Refusal>,
) -> Result<T, Refusal> {
    let recipe = (recipe.index() < ctx.content.recipes().len()).then_some(recipe);
    result.inspect_err(|&refusal| ctx.emit(Happening::CraftFailed { actor, recipe, refusal }))
}

/// The craft command. `unblocked` skips the check that the actor can act.
pub(super) fn craft_command(
    ctx: &mut Ctx<'_>,
    actor: ActorId,
    recipe: RecipeId,
    count: u16,
    unblocked: bool,
) -> Result<(), Refusal> {
    Refusal::Malformed.unless((1..=CRAFTS_IN_A_ROW).contains(&count))?;
    let ready = plan_craft(ctx, actor, recipe).and(free_to_craft(ctx, actor, unblocked));
    report_failure(ctx, actor, recipe, ready)?;
    if ctx.content.recipe(recipe).time.is_zero() {
        (0..count).try_for_each(|_| ctx.craft_now(actor, recipe).map(drop)).ok();
    } else {
        begin_craft(ctx, actor, recipe, count - 1);
    }
    Ok(())
}

fn begin_craft(ctx: &mut Ctx<'_>, actor: ActorId, recipe: RecipeId, queued: u16) {
    let ticks = ctx.content.ticks(ctx.content.recipe(recipe).time);
    let timer = set_built_in_timer(ctx, CRAFTING, actor.into(), ticks, 0);
    ctx.set(actor, Crafting { recipe, queued, timer });
    ctx.emit(Happening::CraftStarted { actor, recipe, ticks });
}

pub(super) fn finish_craft(ctx: &mut Ctx<'_>, actor: ActorId) {
    let Some(Crafting { recipe, queued, .. }) = ctx.remove(actor) else { return };
    if ctx.craft_now(actor, recipe).is_ok() && queued > 0 {
        let next = plan_craft(ctx, actor, recipe);
        if report_failure(ctx, actor, recipe, next).is_ok() {
            begin_craft(ctx, actor, recipe, queued - 1);
        }
    }
}

/// Stops the craft of an actor who has moved out of its station's reach.
#[inline]
pub(crate) fn check_station(ctx: &mut Ctx<'_>, actor: ActorId) {
    let Some(craft) = ctx.get::<Crafting>(actor) else { return };
    if !is_at_station_for(ctx, actor, ctx.content.recipe(craft.recipe)) {
        ctx.cancel_craft(actor);
    }
}

/// Has everyone who crafts look again for their station, at the next test of triggers, because a prop is about to change.
pub(super) fn recheck_stations(ctx: &mut Ctx<'_>, prop: PropId) {
    let is_station =
        ctx.store.count::<Crafting>() > 0 && ctx.prop(prop).is_some_and(|it| it.settings::<StationDef>().is_some());
    if is_station && !ctx.has_quirk(Quirk::RemovalEndsNothing) {
        let Ctx { view, scratch, .. } = ctx;
        for (actor, _) in view.iter::<Crafting>() {
            scratch.note_moved(actor.into());
        }
    }
}
