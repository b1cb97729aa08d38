//! Which level some saved state is of, and the levels that a campaign has left.
//!
//! A level with an `id` is known by that, and any other by its hash. A level can be edited only between sessions. So one
//! that came through a saved game is also known by its name, if it is the only one of that name that is mostly the same.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::SavedGame;
use crate::kernel::content::{Digest, Section};
use crate::kernel::data::{Id, RoomId, Tag, Value};
use crate::kernel::num::Vec3;
use crate::kernel::store::Table;
use crate::kernel::tick::View;

/// How many landmarks are kept of a level.
const LANDMARKS: usize = 64;

/// The level's `[campaign]` table, as a [`Section`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Campaign {
    /// What the level is known by when the players come back to it, however it has been edited.
    pub id: Option<String>,
    /// Whether it starts afresh each time.
    pub forget: bool,
}

impl Section for Campaign {
    const NAME: &str = "campaign";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// Its id in the campaign, or with none its name.
    id: String,
    pub(super) hash: Digest,
    pub(super) tick_rate: u32,
    pub(crate) forget: bool,
    /// The least of its landmarks, which are a fair sample.
    landmarks: Vec<u32>,
}

impl Origin {
    pub(super) fn of(view: &View) -> Self {
        let mut least = BTreeSet::new();
        visit_landmarks(view, &mut |landmark| {
            if least.len() < LANDMARKS || least.last() > Some(&landmark) {
                least.insert(landmark);
            }
            if least.len() > LANDMARKS {
                least.pop_last();
            }
        });
        let content = view.content();
        let forget = content.section::<Campaign>().forget;
        Self {
            id: id_of(view),
            hash: content.hash(),
            tick_rate: content.tick_rate(),
            forget,
            landmarks: least.into_iter().collect(),
        }
    }

    fn is_mostly_in(&self, landmarks: &BTreeSet<u32>) -> bool {
        2 * self.landmarks.iter().filter(|landmark| landmarks.contains(landmark)).count() > self.landmarks.len()
    }
}

fn id_of(view: &View) -> String {
    Id::fold(view.content.section::<Campaign>().id.as_deref().unwrap_or(view.content.name()))
}

/// A number for each room, each solid, each prop, and each prop's place.
fn visit_landmarks(view: &View, visit: &mut dyn FnMut(u32)) {
    let content = view.content();
    let mix = |mark: u32, word: u64| {
        (((u64::from(mark) << 32 | u64::from(mark)) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
    };
    let at = |mark: u32, point: Vec3| {
        [point.x, point.y, point.z].iter().fold(mark, |mark, it| mix(mark, it.to_bits() as u64))
    };
    let room = |room: RoomId| mix(Tag::new(&content.room(room).id).0, 0);
    for (id, _) in content.rooms() {
        visit(room(id));
    }
    let hulls = content.hulls().iter().map(|(id, hull)| (*id, hull.bounds()));
    for (id, solid) in content.solids().iter().copied().chain(hulls) {
        visit(at(at(room(id), solid.min), solid.max));
    }
    for prop in content.props() {
        let [id, kind] =
            [content.prop_id(prop), view.rules.kind_of(content, prop)].map(|it| Tag::new(it.unwrap_or_default()).0);
        let mark = mix(id, kind.into());
        visit(mark);
        if let Some((id, point)) = content.place_of(prop) {
            visit(at(mix(mark, room(id).into()), point));
        }
    }
}

impl SavedGame {
    /// Whether it was saved in a world's level, as far as names can say.
    pub(super) fn is_of(&self, view: &View) -> bool {
        self.level == view.content.name() || self.origin.as_ref().is_some_and(|origin| origin.id == id_of(view))
    }
}

/// A level that the players have left, as they left it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Remembered {
    pub(crate) origin: Origin,
    /// Whether it has come through a saved game.
    pub(crate) was_saved: bool,
    /// A [`SavedGame`] of all that stayed behind.
    pub(crate) game: Value,
}

impl Table for Remembered {
    const NAME: &str = "tickwire:level";
    const TRAVELS: bool = true;
    type Key = u32;
}

impl Remembered {
    /// Marks each level that a save remembers, and says whether a world's level is among them.
    pub(super) fn mark_as_saved(save: &mut SavedGame, view: &View) -> bool {
        let mut levels = Vec::new();
        for record in save.records.iter_mut().filter(|record| record.table == Self::NAME) {
            let Ok(level) = record.value.read::<Self>() else { continue };
            let level = Self { was_saved: true, ..level };
            if let Ok(value) = Value::of(&level) {
                record.value = value;
            }
            levels.push(level);
        }
        take_remembered(&mut levels, view).is_some()
    }
}

/// Takes a world's level out of those that are remembered, if it is among them.
pub(crate) fn take_remembered(levels: &mut Vec<Remembered>, view: &View) -> Option<Remembered> {
    let campaign = view.content.section::<Campaign>();
    let id = id_of(view);
    let namesakes = || levels.iter().enumerate().rev().filter(|(_, level)| level.origin.id == id && !campaign.forget);
    let edited = || {
        namesakes().find(|(_, level)| level.was_saved)?;
        let mut landmarks = BTreeSet::new();
        visit_landmarks(view, &mut |landmark| _ = landmarks.insert(landmark));
        let mut alike = namesakes().filter(|(_, level)| level.origin.is_mostly_in(&landmarks));
        alike.next().filter(|(_, level)| level.was_saved && alike.next().is_none())
    };
    let same = namesakes().find(|(_, level)| campaign.id.is_some() || level.origin.hash == view.content.hash());
    let (at, _) = same.or_else(edited)?;
    Some(levels.remove(at))
}
