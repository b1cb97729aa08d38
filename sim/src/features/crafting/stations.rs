//! Whether an actor is at a station.

use alloc::boxed::Box;

use serde::{Deserialize, Serialize};

use crate::kernel::data::{ActorId, Id};
use crate::kernel::kinds::PropRef;
use crate::kernel::messages::PropState;
use crate::kernel::space::{ANY, find_props, offset_to};
use crate::kernel::tick::{RulesBuilder, View};
use crate::kernel::versions::Quirk;

/// A station's keys. [`StationsInReach`](crate::StationsInReach) counts a prop of any kind that has them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct StationDef {
    /// Its type, as recipes name it: `workbench`, `forge` or any other.
    pub station: Option<Id>,
}

/// Decides who is at which station. Replace it with [`RulesBuilder::stations`](crate::RulesBuilder::stations).
///
/// A timed craft asks again whenever its crafter moves, and when it ends.
///
/// ```
/// # use tickwire_sim::*;
/// /// An ability with a station's name stands for that station.
/// struct Portable;
///
/// impl Stations for Portable {
///     fn is_at(&self, view: &View, actor: ActorId, station: &str) -> bool {
///         view.ability(actor, station) > 0 || StationsInReach.is_at(view, actor, station)
///     }
/// }
///
/// let rules = Rules::builder("game", 1).stations(Portable).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Stations: Send + Sync + 'static {
    /// Whether an actor is at a station of a type.
    fn is_at(&self, view: &View, actor: ActorId, station: &str) -> bool;
}

/// The built-in [`Stations`]: a working station prop of that type is in reach and in sight.
#[derive(Clone, Copy, Debug, Default)]
pub struct StationsInReach;

impl Stations for StationsInReach {
    fn is_at(&self, view: &View, actor: ActorId, station: &str) -> bool {
        let Some((room, bounds)) = view.actor_bounds(actor) else { return false };
        let reach = view.content().player().reach;
        let serves = |prop: &PropRef<'_>| {
            prop.settings::<StationDef>().is_some_and(|def| def.station.as_deref() == Some(station))
                && prop.is_enabled()
                && prop.state() == PropState::Closed
                && offset_to(view, actor, room, &prop.bounds()).is_some_and(|offset| offset.is_within(reach))
                && (view.has_quirk(Quirk::StationsNeedNoSight) || view.can_see(actor, prop.id()))
        };
        !find_props::<ANY>(view, room, &bounds.grown(reach), serves).is_empty()
    }
}

pub(super) struct StationsRule(pub(super) Box<dyn Stations>);

impl Default for StationsRule {
    fn default() -> Self {
        Self(Box::new(StationsInReach))
    }
}

impl RulesBuilder {
    /// Replaces who counts as being at a station.
    pub fn stations(mut self, stations: impl Stations) -> Self {
        *self.registry.part_mut() = StationsRule(Box::new(stations));
        self
    }
}
