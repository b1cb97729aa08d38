//! Can this actor craft this recipe? The query and the command run the same code.
//!
//! Plain rows claim their items first, adding up. The rows with alternatives then claim the first choice of
//! items that works. Room is checked for the certain outputs together, as if the consumed inputs were gone.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::alternatives::choose_alternatives;
use super::skills::SkillsRule;
use super::stations::StationsRule;
use crate::features::items::Stack;
use crate::kernel::commands::authorise;
use crate::kernel::content::{Ingredient, RecipeDef};
use crate::kernel::data::{ActorId, Id, ItemId, RecipeId};
use crate::kernel::dice::Chance;
use crate::kernel::messages::{Command, ItemList, Refusal};
use crate::kernel::tick::View;
use crate::kernel::versions::Quirk;

/// One reason that a recipe cannot be crafted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum CraftProblem {
    /// The level has no such recipe.
    RecipeNotFound,
    /// The actor is not at a station of this type.
    #[non_exhaustive]
    WrongStation { needs: Id },
    /// There is too little of an item. For a row with alternatives, this is its first.
    #[non_exhaustive]
    Missing { item: ItemId, needs: u64, has: u64 },
    /// A skill is too low.
    #[non_exhaustive]
    Unskilled { skill: Id, needs: u32, has: u32 },
    /// The certain outputs would not fit.
    InventoryFull,
    /// The actor is absent, is denied by the authority or the level, cannot act now, or is already crafting.
    Unable(Refusal),
}

impl CraftProblem {
    /// The refusal that it gives a command.
    pub const fn refusal(&self) -> Refusal {
        match self {
            Self::RecipeNotFound => Refusal::RecipeNotFound,
            Self::WrongStation { .. } => Refusal::WrongStation,
            Self::Missing { .. } => Refusal::InsufficientIngredients,
            Self::Unskilled { .. } => Refusal::InsufficientSkill,
            Self::InventoryFull => Refusal::InventoryFull,
            Self::Unable(refusal) => *refusal,
        }
    }
}

/// Everything that stops a craft, in the order of [`CraftProblem`]'s variants. Being absent or denied comes first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CraftCheck {
    /// The problems; none if it can be crafted.
    pub problems: Vec<CraftProblem>,
}

impl CraftCheck {
    /// How the command would end: with the first problem.
    pub fn status(&self) -> Result<(), Refusal> {
        self.problems.first().map_or(Ok(()), |first| Err(first.refusal()))
    }
}

pub(super) fn certain_outputs(recipe: &RecipeDef) -> impl Iterator<Item = Stack> {
    recipe.outputs.iter().filter(|row| row.chance == Chance::CERTAIN).map(|row| Stack::new(row.item.get(), row.count))
}

/// How much of each item the rows so far need.
#[derive(Clone, Default)]
struct Claims {
    needed: SmallVec<[(ItemId, u64); 8]>,
    consumed: ItemList,
}

impl Claims {
    fn of(&self, item: ItemId) -> u64 {
        self.needed.iter().find(|claim| claim.0 == item).map_or(0, |claim| claim.1)
    }

    fn add_all(&mut self, items: &[ItemId], rows: &[&Ingredient]) {
        for (&item, row) in items.iter().zip(rows) {
            self.add(item, row);
        }
    }

    fn add(&mut self, item: ItemId, row: &Ingredient) {
        match self.needed.iter_mut().find(|claim| claim.0 == item) {
            Some(claim) => claim.1 += u64::from(row.count),
            None => self.needed.push((item, row.count.into())),
        }
        if row.consumed {
            self.consumed.push(item, row.count);
        }
    }
}

impl View {
    /// Lists every problem that a craft command would meet now.
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// let mut level = Level::new("shed");
    /// level.items.extend(["oak", "ash", "knife", "peg", "chip"].map(ItemDef::new));
    /// level.player.items.insert("ash".into(), 2);
    /// let recipe = RecipeDef::new("peg").input_any(&["oak", "ash"], 2).catalyst("knife", 1).output("peg", 1);
    /// level.recipes.push(recipe.chance_output("chip", 1, Chance::per_million(250_000)));
    /// let world = World::with_seats(Rules::standard().compile(&level)?, 7, 1);
    ///
    /// let check = world.can_craft(PlayerId(0), world.content().find_recipe("peg").unwrap());
    /// let knife = world.content().find_item("knife").unwrap();
    /// assert!(matches!(check.problems[..], [CraftProblem::Missing { item, .. }] if item == knife));
    /// assert_eq!(check.status(), Err(Refusal::InsufficientIngredients));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn can_craft(&self, actor: impl Into<ActorId>, recipe: RecipeId) -> CraftCheck {
        let actor = actor.into();
        let mut problems = Vec::new();
        let unblocked = authorise(self, actor, &Command::craft(recipe));
        problems.extend(unblocked.err().map(CraftProblem::Unable));
        assess_craft(self, actor, recipe, &mut |problem| problems.push(problem));
        let hindrance = unblocked.ok().and_then(|unblocked| free_to_craft(self, actor, unblocked).err());
        problems.extend(hindrance.map(CraftProblem::Unable));
        CraftCheck { problems }
    }
}

pub(super) fn free_to_craft(view: &View, actor: ActorId, unblocked: bool) -> Result<(), Refusal> {
    if !unblocked {
        view.can_act(actor)?;
    }
    Refusal::Busy.unless(view.crafting(actor).is_none())
}

/// What the craft would consume, or the first problem.
pub(super) fn plan_craft(view: &View, actor: ActorId, recipe: RecipeId) -> Result<ItemList, Refusal> {
    let mut first = None;
    let consumed = assess_craft(view, actor, recipe, &mut |problem| first = first.or(Some(problem.refusal())));
    first.map_or(Ok(consumed), Err)
}

pub(super) fn is_at_station_for(view: &View, actor: ActorId, recipe: &RecipeDef) -> bool {
    recipe
        .station
        .as_ref()
        .is_none_or(|station| view.rules.registry().part::<StationsRule>().0.is_at(view, actor, station))
}

fn assess_craft(view: &View, actor: ActorId, recipe: RecipeId, problem: &mut dyn FnMut(CraftProblem)) -> ItemList {
    if recipe.index() >= view.content.recipes().len() {
        problem(CraftProblem::RecipeNotFound);
        return ItemList::default();
    }
    let may_craft = || view.rules.registry().on.may_craft.iter().try_for_each(|gate| gate(view, actor, recipe));
    if let Some(Err(refusal)) = view.content.is_scripted.then(may_craft) {
        problem(CraftProblem::Unable(refusal));
    }
    let recipe = view.content.recipe(recipe);
    if let Some(needs) = recipe.station.as_ref().filter(|_| !is_at_station_for(view, actor, recipe)) {
        problem(CraftProblem::WrongStation { needs: needs.clone() });
    }
    let outputs: SmallVec<[Stack; 8]> = certain_outputs(recipe).collect();
    let consumed = claim_inputs(view, actor, recipe, &outputs, problem);
    if let Some(skills) = &view.rules.registry().part::<SkillsRule>().0 {
        for (skill, &needs) in recipe.skill.iter().filter(|(id, level)| !skills.meets(view, actor, id, **level)) {
            problem(CraftProblem::Unskilled { skill: skill.clone(), needs, has: skills.level(view, actor, skill) });
        }
    }
    if !view.fits(actor, &consumed, &outputs) {
        problem(CraftProblem::InventoryFull);
    }
    consumed
}

fn claim_inputs(
    view: &View,
    actor: ActorId,
    recipe: &RecipeDef,
    outputs: &[Stack],
    problem: &mut dyn FnMut(CraftProblem),
) -> ItemList {
    let mut claims = Claims::default();
    let mut rows = SmallVec::<[&Ingredient; 8]>::new();
    for row in &recipe.inputs {
        match (row.choices().next(), row.choices().nth(1)) {
            (Some(item), None) => claims.add(item, row),
            _ => rows.push(row),
        }
    }
    for &(item, needs) in &claims.needed {
        let has = view.carried(actor, item);
        if has < needs {
            problem(CraftProblem::Missing { item, needs, has });
        }
    }
    let leaves_room = |choice: &[ItemId]| {
        let mut claims = claims.clone();
        claims.add_all(choice, &rows);
        view.fits(actor, &claims.consumed, outputs)
    };
    let available = |item: ItemId| view.carried(actor, item).saturating_sub(claims.of(item));
    if !rows.is_empty()
        && !view.has_quirk(Quirk::FirstAlternativeIsFinal)
        && let Some(choice) = choose_alternatives(&rows, &available, &leaves_room)
    {
        claims.add_all(&choice, &rows);
        return claims.consumed;
    }
    // No choice covers them. Each takes the first that it can, to find which rows to report.
    for row in rows {
        let needs = |item: ItemId| claims.of(item) + u64::from(row.count);
        match (row.choices().find(|&item| view.carried(actor, item) >= needs(item)), row.choices().next()) {
            (Some(item), _) => claims.add(item, row),
            (None, Some(item)) => {
                problem(CraftProblem::Missing { item, needs: needs(item), has: view.carried(actor, item) })
            }
            (None, None) => {}
        }
    }
    claims.consumed
}
