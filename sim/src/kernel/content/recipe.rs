//! Recipes: what goes in, what may come out, and where.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Check, Content};
use crate::kernel::data::{Id, ItemId, RecipeId, Ref};
use crate::kernel::dice::Chance;
use crate::kernel::num::Duration;

/// What sort of work a recipe is, for a game's menus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Category {
    #[default]
    Craft,
    Repair,
    Salvage,
    Ammo,
    Attachment,
    Upgrade,
}

/// A recipe: a `[[recipe]]` entry.
///
/// ```
/// use tickwire_sim::{Chance, Duration, RecipeDef};
/// let recipe = RecipeDef::new("nails")
///     .station("forge")
///     .time(Duration::millis(1500))
///     .input("iron", 1)
///     .catalyst("hammer", 1)
///     .output("nail", 10)
///     .chance_output("slag", 1, Chance::per_million(250_000));
/// assert_eq!(recipe.inputs.len(), 2);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RecipeDef {
    /// Its id.
    pub id: String,
    /// A name for players to read.
    pub name: String,
    /// More for players to read.
    pub description: String,
    /// What sort of work it is.
    pub category: Category,
    /// The type of station that the crafter must be at, if any.
    pub station: Option<Id>,
    /// How long it takes. With none, it finishes in its command's tick.
    pub time: Duration,
    /// The least level of each skill.
    pub skill: BTreeMap<Id, u32>,
    /// How much each skill rises with each craft.
    pub trains: BTreeMap<Id, u32>,
    /// What it needs.
    pub inputs: Vec<Ingredient>,
    /// What it gives.
    pub outputs: Vec<Product>,
}

/// One row of a recipe's inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Ingredient {
    /// The item.
    pub item: Option<Ref<ItemId>>,
    /// Items that will do instead, in order of preference.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Ref<ItemId>>,
    /// How many.
    pub count: u32,
    /// False for a catalyst, which must be there and stays.
    pub consumed: bool,
}

impl Default for Ingredient {
    fn default() -> Self {
        Self { item: None, alternatives: Vec::new(), count: 1, consumed: true }
    }
}

impl Ingredient {
    /// The items that satisfy the row of a compiled recipe, in order of preference.
    pub fn choices(&self) -> impl Iterator<Item = ItemId> {
        self.item.iter().chain(&self.alternatives).map(Ref::get)
    }
}

/// One row of a recipe's outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Product {
    /// The item.
    pub item: Ref<ItemId>,
    /// How many.
    #[serde(default = "one")]
    pub count: u32,
    /// How likely the row is, rolled on its own.
    #[serde(default = "certain")]
    pub chance: Chance,
}

const fn one() -> u32 {
    1
}

const fn certain() -> Chance {
    Chance::CERTAIN
}

impl RecipeDef {
    /// A recipe that needs nothing and gives nothing.
    pub fn new(id: &str) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    /// Sets its name and description.
    #[must_use]
    pub fn named(self, name: &str, description: &str) -> Self {
        Self { name: name.into(), description: description.into(), ..self }
    }

    /// Sets its category.
    #[must_use]
    pub fn category(self, category: Category) -> Self {
        Self { category, ..self }
    }

    /// Needs a station of a type.
    #[must_use]
    pub fn station(self, station: &str) -> Self {
        Self { station: Some(station.into()), ..self }
    }

    /// Sets how long it takes.
    #[must_use]
    pub fn time(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// Needs a skill at a level.
    #[must_use]
    pub fn skill(mut self, skill: &str, level: u32) -> Self {
        self.skill.insert(skill.into(), level);
        self
    }

    /// Consumes an item.
    #[must_use]
    pub fn input(self, item: &str, count: u32) -> Self {
        self.row(&[item], count, true)
    }

    /// Consumes one of some items, in order of preference.
    #[must_use]
    pub fn input_any(self, items: &[&str], count: u32) -> Self {
        self.row(items, count, true)
    }

    /// Needs an item, and leaves it.
    #[must_use]
    pub fn catalyst(self, item: &str, count: u32) -> Self {
        self.row(&[item], count, false)
    }

    fn row(mut self, items: &[&str], count: u32, consumed: bool) -> Self {
        let mut items = items.iter().map(|&item| Ref::from(item));
        self.inputs.push(Ingredient { item: items.next(), alternatives: items.collect(), count, consumed });
        self
    }

    /// Always gives an item.
    #[must_use]
    pub fn output(self, item: &str, count: u32) -> Self {
        self.chance_output(item, count, Chance::CERTAIN)
    }

    /// Sometimes gives an item.
    #[must_use]
    pub fn chance_output(mut self, item: &str, count: u32, chance: Chance) -> Self {
        self.outputs.push(Product { item: item.into(), count, chance });
        self
    }

    pub(super) fn check(&self, check: &mut Check<'_>) {
        for (index, row) in self.inputs.iter().enumerate() {
            let mut check = check.at("inputs", index);
            check.range("count", row.count, 1, u32::MAX);
            if row.choices().next().is_none() {
                check.error("", "this input names no item; give it `item` or `alternatives`");
            }
        }
        for (index, row) in self.outputs.iter().enumerate() {
            check.at("outputs", index).range("count", row.count, 1, u32::MAX);
        }
    }
}

impl Content {
    /// The recipes of a category, in order of id.
    pub fn recipes_in(&self, category: Category) -> impl Iterator<Item = (RecipeId, &RecipeDef)> {
        self.recipes().filter(move |(_, recipe)| recipe.category == category)
    }

    /// The recipes that can be made at a type of station, in order of id. Those that need no station are included.
    pub fn recipes_at(&self, station: &str) -> impl Iterator<Item = (RecipeId, &RecipeDef)> {
        let station = Id::from(station);
        self.recipes().filter(move |(_, recipe)| recipe.station.as_ref().is_none_or(|needed| *needed == station))
    }
}
