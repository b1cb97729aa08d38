//! What the soak's players never got to, by id, so that it adds up over generated levels too.

use std::collections::BTreeMap;

use tickwire_sim::{Happening, PropId, Thing, World};

use crate::cli::Report;
use crate::cli::report::counted;

/// How many ids of each list are printed. JSON has them all.
const MOST_SHOWN: usize = 40;

#[derive(Default)]
pub(super) struct Coverage {
    /// Whether each prop has fired, and each recipe been crafted.
    props: BTreeMap<String, bool>,
    recipes: BTreeMap<String, bool>,
    /// What each spawned prop is a copy of. It may be gone by the end of the tick on which it fires.
    templates: BTreeMap<PropId, PropId>,
    commands: u64,
    refusals: u64,
    pub(super) rollbacks: u64,
}

impl Coverage {
    pub(super) fn begin(&mut self, world: &World) {
        let content = world.content();
        let props = content.props().filter_map(|prop| content.prop_id(prop));
        props.for_each(|id| _ = self.props.entry(id.into()).or_default());
        content.recipes().for_each(|(_, recipe)| _ = self.recipes.entry(recipe.id.to_string()).or_default());
    }

    fn fire(&mut self, world: &World, prop: PropId) {
        let authored = self.templates.get(&prop).copied().unwrap_or(prop);
        let entry = world.content().prop_id(authored).and_then(|id| self.props.get_mut(id));
        entry.into_iter().for_each(|fired| *fired = true);
    }

    pub(super) fn note(&mut self, world: &World) {
        for event in world.events() {
            match event.what {
                Happening::Succeeded { .. } => self.commands += 1,
                Happening::Refused { .. } => self.refusals += 1,
                Happening::Activated { prop, .. } => self.fire(world, prop),
                Happening::Spawned { thing: Thing::Prop(copy), .. } => {
                    self.templates
                        .extend(world.prop(copy).and_then(|it| it.template()).map(|template| (copy, template)));
                }
                Happening::Crafted { recipe, .. } => {
                    self.recipes.insert(world.content().recipe(recipe).id.to_string(), true);
                }
                _ => {}
            }
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        for (ours, theirs) in [(&mut self.props, other.props), (&mut self.recipes, other.recipes)] {
            theirs.into_iter().for_each(|(id, is_seen)| *ours.entry(id).or_default() |= is_seen);
        }
        self.commands += other.commands;
        self.refusals += other.refusals;
        self.rollbacks += other.rollbacks;
    }

    pub(super) fn tell(&self, report: &mut Report) {
        report.line(format_args!(
            "The players had {} succeed and met {}. The peers made {}.",
            counted(self.commands, "command"),
            counted(self.refusals, "refusal"),
            counted(self.rollbacks, "rollback")
        ));
        report.json["commands"] = self.commands.into();
        report.json["refusals"] = self.refusals.into();
        report.json["rollbacks"] = self.rollbacks.into();
        for (all, noun, verb) in [(&self.props, "prop", "fired"), (&self.recipes, "recipe", "crafted")] {
            let missed: Vec<&str> = all.iter().filter(|entry| !entry.1).map(|entry| &**entry.0).collect();
            let more = if missed.len() > MOST_SHOWN { ", and more that --json lists" } else { "" };
            let (ids, of) = (missed[..missed.len().min(MOST_SHOWN)].join(", "), counted(all.len(), noun));
            match missed.len() {
                0 if all.is_empty() => {}
                0 => report.line(format_args!("Every {noun} was {verb} at least once.")),
                count => report.line(format_args!("Never {verb}: {count} of {of}: {ids}{more}")),
            }
            report.json[format!("never_{verb}")] = missed.into();
        }
    }
}
