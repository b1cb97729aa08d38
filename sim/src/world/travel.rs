//! Changing level. The players keep their seats, and tables marked to travel go with them, matched by string id.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::World;
use crate::kernel::content::Content;
use crate::kernel::data::DataError;
use crate::kernel::messages::Control;
use crate::kernel::store::{Record, Scope};
use crate::kernel::tick::{Attempts, Clock};

/// A world in a new level or from a saved game, and what could not be brought to it.
#[derive(Debug)]
#[non_exhaustive]
#[doc(alias("LoadResult"))]
pub struct Arrival {
    /// The world.
    pub world: World,
    /// Each record that the level has no place for, such as a stack of an item that it lacks, and why.
    pub left_behind: Vec<(Record, DataError)>,
}

impl World {
    /// The start of the next level, at this tick and with this seed.
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// # let mut level = Level::new("porch");
    /// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
    /// # let content = Rules::standard().compile(&level)?;
    /// # let lever = content.find_prop("lever").unwrap();
    /// # let pull = Input::default().with(Command::verb(verbs::USE, lever));
    /// # let mut world = World::with_seats(content.clone(), 7, 1);
    /// let next = world.travel(Rules::standard().compile(&Level::new("cellar"))?)?.world;
    /// assert_eq!((next.content().name(), next.player_in(0)), ("cellar", Some(PlayerId(0))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn travel(&self, content: Arc<Content>) -> Result<Arrival, DataError> {
        let mut world = Self::empty(content, self.seed, self.tick);
        world.view.rules_version = self.rules_version;
        world.set_clock(self.earlier_ticks);
        let left_behind = world.put_all(self.store.records(&*self.content, Scope::Travelling)?);
        world.open(self.seats().map(|(seat, player)| Control::Join { seat, player }).collect());
        Ok(Arrival { world, left_behind })
    }

    pub(super) fn set_clock(&mut self, earlier_ticks: u64) {
        self.view.earlier_ticks = earlier_ticks;
        if earlier_ticks > 0 {
            self.view.store.set((), Clock { earlier_ticks });
        }
    }

    /// A count of rolls by a prop or at a recipe that is not here is no loss, so it is not reported.
    pub(super) fn put_all(&mut self, records: Vec<Record>) -> Vec<(Record, DataError)> {
        let attempts = self.store.name_of::<Attempts>();
        let mut put = |record: Record| self.view.store.put(&*self.view.content, &record).err().map(|why| (record, why));
        records.into_iter().filter_map(&mut put).filter(|(record, _)| record.table != attempts).collect()
    }
}
