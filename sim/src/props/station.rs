//! Crafting stations. An actor is at one while it is in reach and enabled.

use serde::{Deserialize, Serialize};

use crate::{Check, Id, NoState, Offer, Prop, PropId, PropKind, View, verbs};

/// The `station` kind.
#[derive(Clone, Copy, Debug)]
pub struct Station;

/// A station's keys.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct StationDef {
    /// Its type, as recipes name it: `workbench`, `forge` or any other.
    pub station: Option<Id>,
}

impl PropKind for Station {
    const NAME: &str = "station";
    type Def = StationDef;
    type State = NoState;

    fn check(def: &StationDef, _: PropId, check: &mut Check<'_>) {
        if def.station.is_none() {
            check.error("", "this station has no type; add `station = \"workbench\"` or the like");
        }
    }

    /// Using it only activates it, which a game can take as the cue to show its recipes.
    fn offers<'a>(&self, _: &'a View, _: &Prop<'a, Self>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Craft"));
    }
}
