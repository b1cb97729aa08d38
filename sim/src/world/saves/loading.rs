//! Makes a start state from a saved game.

use alloc::boxed::Box;
use alloc::sync::Arc;

use super::retiming::Retiming;
use super::{Remembered, Resumption, SaveError, SavedGame, resume};
use crate::kernel::content::Content;
use crate::kernel::data::{DataError, PlayerId};
use crate::kernel::tick::{Rules, RulesBuilder};
use crate::kernel::versions::Versions;
use crate::world::snapshot::LAST_TICK;
use crate::world::{Arrival, World, joins_in_order};

type Migrate = dyn Fn(&mut SavedGame) + Send + Sync;

#[derive(Default)]
pub(super) struct Migration(Option<Box<Migrate>>);

impl RulesBuilder {
    /// Sets the hook that every saved game passes through as it is loaded. So does each level that the save
    /// remembers, when the players come back to it.
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// let rules = Rules::builder("game", 2)
    ///     .migration(|save| {
    ///         if save.versions.game_version < 2 {
    ///             save.rename("scrap", "iron");
    ///         }
    ///     })
    ///     .build()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn migration(mut self, migrate: impl Fn(&mut SavedGame) + Send + Sync + 'static) -> Self {
        *self.registry.part_mut() = Migration(Some(Box::new(migrate)));
        self
    }
}

/// Passes a save through the game's hook, and says whether that changed it.
pub(crate) fn migrate(rules: &Rules, save: &mut SavedGame) -> bool {
    let Migration(Some(hook)) = rules.registry().part() else { return false };
    let before = save.clone();
    hook(save);
    *save != before
}

impl World {
    /// A world at tick 0 that goes on from a saved game, with these players in seats 0, 1 and so on.
    ///
    /// The level may have been edited since, or be one that the save remembers from earlier in its campaign. Players are
    /// matched by identity: new ones start afresh, and those who are not given leave.
    pub fn load(
        content: Arc<Content>,
        save: &SavedGame,
        players: impl IntoIterator<Item = PlayerId>,
    ) -> Result<Arrival, SaveError> {
        let mut world = Self::empty(content, save.seed, 0);
        let ours = world.rules.versions();
        let rules = save.versions.rules.max(ours.rules);
        let game_version = save.versions.game_version.max(ours.game_version);
        ours.accept(&Versions { rules, game_version, ..save.versions.clone() })?;
        let mut save = save.clone();
        let is_migrated = migrate(&world.rules, &mut save);
        let played_ticks = Retiming::new(&save, 0, world.content.tick_rate()).scale(save.played_ticks);
        if played_ticks.max(save.played_ticks) > LAST_TICK {
            return Err(DataError::invalid("its play time is out of range").into());
        }
        world.set_clock(played_ticks);

        let joins = joins_in_order(players);
        let saved_in = (!save.is_of(&world)).then(|| save.level.clone());
        let remembers = Remembered::mark_as_saved(&mut save, &world);
        let left_behind = if saved_in.is_some() && remembers {
            world.arrive(save, &joins, true)?
        } else {
            resume(&mut world, &Resumption { save: &save, joins: &joins, is_migrated, is_return: false })?
        };
        Ok(Arrival { world, left_behind, saved_in })
    }
}
