//! Every recipe, with all that stops it. They keep the level's order, so a row never moves under the cursor.

use tickwire_sim::{Chance, Command, Content, CraftProblem, Ingredient, Product, RecipeDef, Refusal, limits};

use super::PlayerContext;
use crate::cli::play::names;
use crate::cli::play::panel::{Entry, Panel};

fn describe_problem(content: &Content, problem: &CraftProblem) -> String {
    match problem {
        CraftProblem::WrongStation { needs, .. } => format!("Needs the {needs}."),
        CraftProblem::Missing { item, needs, has, .. } => {
            format!("Needs {} (has {has}).", names::items(content, *item, *needs))
        }
        CraftProblem::Unskilled { skill, needs, .. } => format!("Needs {skill} {needs}."),
        other => content.explain(other.refusal()).into(),
    }
}

fn formula(content: &Content, recipe: &RecipeDef) -> String {
    let input = |row: &Ingredient| {
        let choices: Vec<_> = row.choices().map(|item| names::item(content, item)).collect();
        format!("{} {}{}", row.count, choices.join(" or "), if row.consumed { "" } else { " (kept)" })
    };
    let output = |row: &Product| {
        let maybe = if row.chance == Chance::CERTAIN { "" } else { "maybe " };
        format!("{maybe}{}", names::items(content, row.item.get(), row.count))
    };
    let list = |rows: Vec<String>| if rows.is_empty() { "nothing".into() } else { rows.join(", ") };
    let inputs = recipe.inputs.iter().map(input);
    let outputs = recipe.outputs.iter().map(output);
    format!("{} -> {}", list(inputs.collect()), list(outputs.collect()))
}

/// Only rows this near the cursor can be on the screen, so a long recipe book costs no more than a short one.
const IN_VIEW: usize = 100;

impl PlayerContext<'_> {
    pub(super) fn crafting(&self) -> Panel {
        let content = self.world.content();
        let count = self.number.unwrap_or(1).clamp(1, limits::CRAFTS_IN_A_ROW);
        let mut panel = Panel { number: Some("How many"), ..Panel::titled("Crafting") };
        // The bar already says so.
        let is_crafting = |problem: &CraftProblem| {
            *problem == CraftProblem::Unable(Refusal::Busy) && self.world.crafting(self.me).is_some()
        };
        for (index, (recipe, _)) in content.recipes().enumerate() {
            let mut row = Entry::command(names::recipe(content, recipe), Command::Craft { recipe, count });
            if index.abs_diff(self.cursor) < IN_VIEW {
                let problems = self.world.can_craft(self.me, recipe).problems;
                let lacks: Vec<_> = problems
                    .iter()
                    .filter(|problem| !is_crafting(problem))
                    .map(|problem| describe_problem(content, problem))
                    .collect();
                row.reason = (!lacks.is_empty()).then(|| lacks.join(" "));
            }
            panel.rows.push(row);
        }
        let selected = content.recipes().nth(panel.selection(self.cursor));
        panel.text.push(selected.map_or("This level has no recipes.".into(), |(_, recipe)| formula(content, recipe)));
        panel
    }
}
