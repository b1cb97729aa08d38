//! What an import keeps of the level that it replaces, so that saved games, scripts and includes go on fitting it.
//!
//! A map that grows moves all that is in it against one of its corners. So a room's origin goes wherever it leaves the most
//! things where they were.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use tickwire_sim::{Content, Fx, RoomId, Rules, Vec3};

use crate::collect::CollectOrdered;
use crate::import::geometry::{LANE, Point};

/// Places are compared in this many parts of a pixel.
const PARTS: f64 = 4.0;
/// About the most pairs of landmarks that are compared for one room.
const MAX_PAIRS: usize = 1 << 20;
/// How many corners of walls a prop or a spawn point counts for. Outer walls move when a map grows, and props do not.
const PROP_WEIGHT: usize = 3;
/// Fewer things than this may have been moved by hand.
const FEWEST_TOGETHER: usize = 3;
/// A corner lies on a wall's rising diagonal or on its falling one.
const CORNERS: [&str; 2] = ["#rising", "#falling"];

type Place = [i64; 2];

/// A room's props, spawn points and walls' corners, by their kind and place. Props have their ids.
type Landmarks = BTreeMap<(&'static str, Place), Vec<String>>;

#[derive(Default)]
pub(super) struct Earlier {
    pub(super) name: String,
    pixels_per_metre: f64,
    rooms: BTreeMap<String, Landmarks>,
}

impl Earlier {
    /// `is_by_hand` tells the props that are not from a map, and so never move with it.
    pub(super) fn of(
        rules: &Rules,
        level: &Content,
        pixels_per_metre: f64,
        is_side_on: bool,
        is_by_hand: impl Fn(&str) -> bool,
    ) -> Self {
        let mut earlier = Self { name: level.name().into(), pixels_per_metre, rooms: BTreeMap::new() };
        let mut add = |room: RoomId, kind: &'static str, at: Vec3, id: Option<&str>| {
            let place = earlier.place([at.x, if is_side_on { at.z } else { at.y }].map(Fx::to_f64));
            let landmarks = earlier.rooms.entry(level.room(room).id.clone()).or_default();
            // What was imported from above says nothing of where things are from the side.
            if !is_side_on || at.y.to_f64() == LANE / 2.0 {
                landmarks.entry((kind, place)).or_default().extend(id.map(String::from));
            }
        };
        for prop in level.props() {
            if let (Some((room, at)), Some(kind), Some(id)) =
                (level.place_of(prop), rules.kind_of(level, prop), level.prop_id(prop).filter(|id| !is_by_hand(id)))
            {
                add(room, kind, at, Some(id));
            }
        }
        for (id, room) in level.rooms() {
            for &point in &room.spawn {
                add(id, "spawn", point, None);
            }
        }
        // Where two boxes of one wall meet, their corners cancel, so it does not matter how a wall is cut up.
        let mut corners = BTreeMap::<_, i32>::new();
        for &(room, solid) in level.solids() {
            if is_side_on && [solid.min.y, solid.max.y].map(Fx::to_f64) != [0.0, LANE] {
                continue;
            }
            let ends = [solid.min, solid.max].map(|end| if is_side_on { Vec3::flat(end.x, end.z) } else { end });
            for (x, y, sign) in [(0, 0, 1), (0, 1, -1), (1, 0, -1), (1, 1, 1)] {
                *corners.entry((room, ends[x].x, ends[y].y)).or_default() += sign;
            }
        }
        for ((room, x, y), sum) in corners.into_iter().filter(|(_, sum)| *sum != 0) {
            add(
                room,
                CORNERS[usize::from(sum < 0)],
                if is_side_on { Vec3::new(x, Fx::from_f64(LANE / 2.0), y) } else { Vec3::flat(x, y) },
                None,
            );
        }
        earlier
    }

    fn place(&self, metres: Point) -> Place {
        metres.map(|along| (along * self.pixels_per_metre * PARTS).round() as i64)
    }

    pub(super) fn has_room(&self, room: &str) -> bool {
        self.rooms.contains_key(room)
    }

    /// The ids of the props of a kind that were at a place.
    pub(super) fn ids_at(&self, room: &str, kind: &'static str, metres: Point) -> &[String] {
        let ids = self.rooms.get(room).and_then(|landmarks| landmarks.get(&(kind, self.place(metres))));
        ids.map_or(&[], Vec::as_slice)
    }

    /// Whether a room's ids began with its own, if it had any that show it.
    pub(super) fn had_scoped_ids(&self, room: &str) -> Option<bool> {
        let is_made = |id: &str, kind: &str| {
            let tag = id.strip_prefix(kind).and_then(|rest| rest.strip_prefix('.'));
            tag.is_some_and(|tag| tag.starts_with(|letter: char| letter.is_ascii_digit() || letter == '-'))
        };
        let scope = format!("{room}.");
        let mut ids = self.rooms.get(room)?.iter().flat_map(|((kind, _), ids)| ids.iter().map(move |id| (*kind, id)));
        ids.find_map(|(kind, id)| {
            let is_scoped = id.strip_prefix(&scope).is_some_and(|id| is_made(id, kind));
            (is_scoped || is_made(id, kind)).then_some(is_scoped)
        })
    }

    /// Gives rooms other ids, as pairs of old and new.
    pub(super) fn rename<'a>(&mut self, ids: impl Iterator<Item = (&'a String, &'a String)>) {
        self.rooms = ids.filter_map(|(old, new)| Some((new.clone(), self.rooms.remove(old)?))).collect_map();
    }

    /// How many of a room's landmarks a room of a `new` level has, and then how few others.
    pub(super) fn likeness(&self, room: &str, new: &Self, other: &str) -> (usize, Reverse<usize>) {
        let both = self.rooms.get(room).zip(new.rooms.get(other));
        both.map(|(old, new)| (count_kept(old, new, best_shift(old, new)), Reverse(new.len()))).unwrap_or_default()
    }

    /// For each room that has moved in a `new` level, how many pixels east and north bring it back. It also says whether the
    /// rooms that are in both then have most of their landmarks.
    pub(super) fn shifts_of(&self, new: &Self) -> (BTreeMap<String, Point>, bool) {
        let mut shifts = BTreeMap::new();
        let [mut kept, mut all] = [0, 0];
        for (room, old, new) in self.rooms.iter().filter_map(|(room, old)| Some((room, old, new.rooms.get(room)?))) {
            let shift = best_shift(old, new);
            kept += count_kept(old, new, shift);
            all += old.len();
            shifts.extend(shift.map(|shift| (room.clone(), shift.map(|parts| parts as f64 / PARTS))));
        }
        (shifts, all == 0 || 2 * kept > all)
    }
}

fn minus(a: Place, b: Place) -> Place {
    [a[0] - b[0], a[1] - b[1]]
}

fn count_kept(old: &Landmarks, new: &Landmarks, shift: Option<Place>) -> usize {
    let shift = shift.unwrap_or_default();
    old.keys().filter(|(kind, at)| new.contains_key(&(*kind, minus(*at, shift)))).count()
}

/// Where a room's walls, or else its props, have gone, if they are the same ones and have all gone together.
fn common_shift(old: &Landmarks, new: &Landmarks, of_walls: bool) -> Option<Place> {
    let [old, new] =
        [old, new].map(|all| all.keys().filter(|(kind, _)| CORNERS.contains(kind) == of_walls).collect::<Vec<_>>());
    let shift = minus(old.first()?.1, new.first()?.1);
    let is_each_moved = old.iter().zip(&new).all(|(a, b)| a.0 == b.0 && minus(a.1, b.1) == shift);
    (old.len() == new.len() && old.len() >= FEWEST_TOGETHER && is_each_moved).then_some(shift)
}

/// Pairs of one kind vote. A shift must fit two landmarks, more than staying does, and half of the props or of the corners.
fn best_shift(old: &Landmarks, new: &Landmarks) -> Option<Place> {
    if old.keys().eq(new.keys()) {
        return None;
    }
    // Within the same walls, things that have moved have only moved, unless all have gone together.
    if let Some(walls) = common_shift(old, new, true) {
        return Some(common_shift(old, new, false).unwrap_or(walls)).filter(|&shift| shift != [0; 2]);
    }
    let mut votes = BTreeMap::<Place, usize>::new();
    let (corners, props): (Vec<_>, Vec<_>) = old.keys().partition(|(kind, _)| CORNERS.contains(kind));
    let most_voters = (MAX_PAIRS / new.len().max(1)).max(4);
    for (voters, weight) in [(&corners, 1), (&props, PROP_WEIGHT)] {
        let stride = voters.len().div_ceil(most_voters).max(1);
        for &&(kind, at) in voters.iter().step_by(stride) {
            for ((_, now), _) in new.range((kind, [i64::MIN; 2])..=(kind, [i64::MAX; 2])) {
                *votes.entry(minus(at, *now)).or_default() += weight * stride;
            }
        }
    }
    let (shift, _) = votes.into_iter().max_by_key(|&(shift, votes)| (votes, -shift[0].abs() - shift[1].abs()))?;
    let fitting = |shift: Place| {
        [&corners, &props]
            .map(|all| all.iter().filter(|(kind, at)| new.contains_key(&(*kind, minus(*at, shift)))).count())
    };
    let score = |[corners, props]: [usize; 2]| corners + PROP_WEIGHT * props;
    let moving @ [fit_corners, fit_props] = fitting(shift);
    let is_enough =
        fit_props > 0 && 2 * fit_props >= props.len() || fit_corners > 0 && 2 * fit_corners >= corners.len();
    (fit_corners + fit_props > 1 && score(moving) > score(fitting([0; 2])) && is_enough).then_some(shift)
}
