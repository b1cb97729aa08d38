//! All that was ever so in any state that a search found. What never was, is what a level is stuck on.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::{PropId, RoomId};

use super::atlas::ChartId;
use super::dependencies::Var;
use super::moves::Deed;
use super::trial::{Position, Trial};

#[derive(Default)]
pub(super) struct Sights {
    charts: BTreeSet<ChartId>,
    /// The level's props that a player could get within reach of.
    pub(super) reached: BTreeSet<PropId>,
    /// Each room that a player could get into, and the last state in which more of it was opened up.
    pub(super) rooms: BTreeMap<RoomId, usize>,
    /// Where the players are once they have won.
    pub(super) won_in: BTreeSet<RoomId>,
    pub(super) activated: BTreeSet<PropId>,
    /// The props that changed state.
    pub(super) stirred: BTreeSet<PropId>,
    /// The recipes that could be crafted, by their places.
    pub(super) craftable: BTreeSet<usize>,
    pub(super) most: BTreeMap<Var, i64>,
    pub(super) rolls: BTreeSet<String>,
}

impl Sights {
    pub(super) fn note(&mut self, trial: &Trial) {
        self.activated.extend(&trial.traces.activated);
        self.stirred.extend(&trial.traces.stirred);
    }

    pub(super) fn note_state(&mut self, position: &Position, node: usize) {
        for chart in position.charts.iter().filter(|chart| self.charts.insert(chart.id())) {
            self.reached.extend(&chart.reaches);
            self.rooms.insert(chart.room, node);
        }
        for (&var, &amount) in &position.state.amounts {
            let most = self.most.entry(var).or_default();
            *most = amount.max(*most);
        }
        for candidate in &position.moves {
            if let Deed::Craft { recipe, .. } = candidate.play.deed {
                self.craftable.insert(recipe.index());
            }
        }
        self.rolls.extend(position.state.rolls.iter().cloned());
    }
}
