//! The scale, and each room's id and origin. They are the project's own, unless an earlier import had others.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::earlier::Earlier;
use super::ids::room_ids;
use crate::collect::CollectOrdered;
use crate::import::geometry::Point;
use crate::import::mapping::RoomIds;
use crate::import::model::Project;

/// Grids that a map since removed may have had.
const COMMON_GRIDS: [f64; 3] = [8.0, 16.0, 32.0];
const MAX_SCALES: usize = 8;
/// Among more maps of one name than this, their order decides.
const MAX_NAMESAKES: usize = 64;

#[derive(Clone)]
pub(in crate::import) struct Layout {
    pub(in crate::import) pixels_per_metre: f64,
    pub(in crate::import) room_ids: Vec<String>,
    /// How many pixels east and north the rooms of these ids are moved.
    pub(super) shifts: BTreeMap<String, Point>,
}

impl Layout {
    pub(in crate::import) fn new(project: &Project, pixels_per_metre: f64, style: RoomIds) -> Self {
        Self { pixels_per_metre, room_ids: room_ids(project, style), shifts: BTreeMap::new() }
    }

    /// The one in which most of an earlier level stays in place. `compare` gives that level and the one that a layout makes.
    pub(super) fn fitted<E>(
        self,
        project: &Project,
        is_scale_given: bool,
        compare: impl Fn(&Self) -> Result<[Earlier; 2], E>,
    ) -> Result<Self, E> {
        let fit = |layout: Self| {
            let [old, mut new] = compare(&layout)?;
            let room_ids = layout.ids_of_namesakes(project, &old, &new);
            new.rename(layout.room_ids.iter().zip(&room_ids));
            let (shifts, fits) = old.shifts_of(&new);
            Ok((fits, Self { room_ids, shifts, ..layout }))
        };
        let (fits, own) = fit(self.clone())?;
        if fits || is_scale_given {
            return Ok(own);
        }
        let grids = project.rooms.iter().flat_map(|room| room.grids.iter().map(|grid| grid.layout.cell[0]));
        let mut tried = BTreeSet::from([self.pixels_per_metre.to_bits()]);
        let scales = project.rooms.iter().map(|room| room.cell).chain(COMMON_GRIDS).chain(grids);
        let others = scales.filter(|scale| tried.insert(scale.to_bits())).take(MAX_SCALES);
        let mut fitted = others.filter_map(|pixels_per_metre| fit(Self { pixels_per_metre, ..self.clone() }).ok());
        Ok(fitted.find(|(fits, _)| *fits).map_or(own, |(_, layout)| layout))
    }

    /// Maps of one name are numbered in order, so each takes the id of the earlier room that it is most like.
    fn ids_of_namesakes(&self, project: &Project, old: &Earlier, new: &Earlier) -> Vec<String> {
        let mut families = BTreeMap::<_, Vec<usize>>::new();
        for (at, room) in project.rooms.iter().enumerate() {
            families.entry((&room.world_name, &room.name)).or_default().push(at);
        }
        let all = self.room_ids.iter().collect_set();
        let mut ids = self.room_ids.clone();
        for members in families.into_values().filter(|members| members.len() <= MAX_NAMESAKES) {
            let first = &self.room_ids[members[0]];
            let is_anothers = |id: &String| all.contains(id) && members.iter().all(|&at| self.room_ids[at] != *id);
            let numbered = || {
                let numbered = [first.clone()].into_iter().chain((2..).map(|number| format!("{first}.{number}")));
                numbered.filter(|id| !is_anothers(id))
            };
            let had: Vec<String> = numbered().take(MAX_NAMESAKES).filter(|id| old.has_room(id)).collect();
            if had.is_empty() || members.len() == 1 && had == [first.clone()] {
                continue;
            }
            let mut pairs: Vec<_> = members.iter().flat_map(|&at| had.iter().map(move |id| (at, id))).collect();
            pairs.sort_by_cached_key(|&(at, id)| {
                (Reverse(old.likeness(id, new, &self.room_ids[at])), self.room_ids[at] != *id)
            });
            let mut given = BTreeMap::new();
            for (at, id) in pairs {
                if !given.values().any(|taken| taken == id) {
                    given.entry(at).or_insert_with(|| id.clone());
                }
            }
            let mut free = numbered().filter(|id| !had.contains(id));
            for &at in &members {
                ids[at] = given.remove(&at).or_else(|| free.next()).unwrap_or_default();
            }
        }
        ids
    }
}
