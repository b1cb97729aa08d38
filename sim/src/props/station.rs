//! Crafting stations. An actor is at one while it is in reach and enabled.

use crate::props::StationDef;
use crate::{Check, NoState, Offer, Prop, PropId, PropKind, View, verbs};

/// The `station` kind.
#[derive(Clone, Copy, Debug)]
pub struct Station;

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
