//! What a soak's players got to, by id, so that it adds up over generated levels too.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Happening, PropId, Thing, World};

/// What a soak's players got to. Bots do not plan, so what they missed may only be hard to reach.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coverage {
    /// Whether each prop has fired. A template has if a copy of it has.
    pub props: BTreeMap<String, bool>,
    /// Whether each recipe has been crafted.
    pub recipes: BTreeMap<String, bool>,
    /// Whether each Lua handler has run, by its file and line.
    pub handlers: BTreeMap<String, bool>,
    /// How many commands succeeded.
    pub commands: u64,
    /// How many were refused.
    pub refusals: u64,
    /// How many rollbacks the peers made.
    pub rollbacks: u64,
}

impl Coverage {
    pub(super) fn absorb(&mut self, other: Self) {
        for (ours, theirs) in
            [(&mut self.props, other.props), (&mut self.recipes, other.recipes), (&mut self.handlers, other.handlers)]
        {
            for (id, is_covered) in theirs {
                *ours.entry(id).or_default() |= is_covered;
            }
        }
        self.commands += other.commands;
        self.refusals += other.refusals;
        self.rollbacks += other.rollbacks;
    }
}

#[derive(Default)]
pub(super) struct CoverageTracker {
    pub(super) coverage: Coverage,
    /// What each spawned prop is a copy of. It may be gone by the end of the tick on which it fires.
    templates: BTreeMap<PropId, PropId>,
}

impl CoverageTracker {
    pub(super) fn begin(&mut self, world: &World) {
        let content = world.content();
        for id in content.props().filter_map(|prop| content.prop_id(prop)) {
            self.coverage.props.entry(id.into()).or_default();
        }
        for line in content.handlers() {
            self.coverage.handlers.entry(line.to_string()).or_default();
        }
        for (_, recipe) in content.recipes() {
            self.coverage.recipes.entry(recipe.id.to_string()).or_default();
        }
        self.note(world);
    }

    pub(super) fn note(&mut self, world: &World) {
        let content = world.content();
        for event in world.events() {
            match event.what {
                Happening::Succeeded { .. } => self.coverage.commands += 1,
                Happening::Refused { .. } => self.coverage.refusals += 1,
                Happening::Activated { prop, .. } => {
                    let authored = self.templates.get(&prop).copied().unwrap_or(prop);
                    if let Some(has_fired) = content.prop_id(authored).and_then(|id| self.coverage.props.get_mut(id)) {
                        *has_fired = true;
                    }
                }
                Happening::Spawned { thing: Thing::Prop(copy), .. } => {
                    if let Some(template) = world.prop(copy).and_then(|prop| prop.template()) {
                        self.templates.insert(copy, template);
                    }
                }
                Happening::HandlerRan { ref at, resumed: false, .. } => {
                    self.coverage.handlers.insert(at.to_string(), true);
                }
                Happening::Crafted { recipe, .. } => {
                    self.coverage.recipes.insert(content.recipe(recipe).id.to_string(), true);
                }
                _ => {}
            }
        }
    }
}
