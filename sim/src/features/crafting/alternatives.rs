//! Chooses an item for each of a recipe's rows that has alternatives.
//!
//! The choice is the first, in order of preference row by row, that covers every row and that the caller accepts. A
//! branch is given up as soon as the rows after it cannot all be matched with items, so rows that have one count are
//! covered with no going back. Rows of many counts are bin packing, so the search has a budget.

use smallvec::{SmallVec, smallvec};

use crate::kernel::content::Ingredient;
use crate::kernel::data::ItemId;
use crate::limits::ALTERNATIVES_SEARCH;

/// What asking the caller about a choice costs, in steps.
const ASKING_STEPS: u32 = 1000;

type List<T> = SmallVec<[T; 8]>;

struct Row {
    count: u64,
    /// Places in [`Search::items`], in order of preference.
    items: List<usize>,
}

struct Search {
    /// Every item that a row names, in order of id.
    items: List<ItemId>,
    /// How many of each no row has claimed.
    left: List<u64>,
    rows: List<Row>,
    steps_left: u32,
}

/// An item for each row. If `accept` takes none of the choices that cover the rows, it is the first of them.
pub(super) fn choose_alternatives(
    rows: &[&Ingredient],
    available: &dyn Fn(ItemId) -> u64,
    accept: &dyn Fn(&[ItemId]) -> bool,
) -> Option<List<ItemId>> {
    let mut items: List<ItemId> = rows.iter().flat_map(|row| row.choices()).collect();
    items.sort_unstable();
    items.dedup();
    let place_of = |item| items.partition_point(|&other| other < item);
    let rows =
        rows.iter().map(|row| Row { count: row.count.into(), items: row.choices().map(place_of).collect() }).collect();
    let left = items.iter().map(|&item| available(item)).collect();
    Search { items, left, rows, steps_left: ALTERNATIVES_SEARCH }.run(accept)
}

impl Search {
    fn run(&mut self, accept: &dyn Fn(&[ItemId]) -> bool) -> Option<List<ItemId>> {
        let mut first_cover = None;
        // Which of its items each row so far has claimed, and which the next row is to try.
        let mut picks = List::<usize>::new();
        let mut next = 0;
        while self.spend(1) {
            if let Some(row) = self.rows.get(picks.len()) {
                if next < row.items.len() {
                    let is_claimed = self.claim(picks.len(), next);
                    if is_claimed {
                        picks.push(next);
                    }
                    next = if is_claimed { 0 } else { next + 1 };
                    continue;
                }
            } else {
                let choice: List<ItemId> =
                    self.rows.iter().zip(&picks).map(|(row, &pick)| self.items[row.items[pick]]).collect();
                if accept(&choice) {
                    return Some(choice);
                }
                first_cover.get_or_insert(choice);
                self.spend(ASKING_STEPS);
            }
            let Some(pick) = picks.pop() else { break };
            let row = &self.rows[picks.len()];
            self.left[row.items[pick]] += row.count;
            next = pick + 1;
        }
        first_cover
    }

    fn spend(&mut self, steps: u32) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        self.steps_left > 0
    }

    /// Gives a row one of its items, if there is enough and that leaves hope for the rows after it.
    fn claim(&mut self, row: usize, pick: usize) -> bool {
        let count = self.rows[row].count;
        let item = self.rows[row].items[pick];
        let Some(left) = self.left[item].checked_sub(count) else { return false };
        self.left[item] = left;
        let has_hope = self.can_match_from(row + 1);
        if !has_hope {
            self.left[item] += count;
        }
        has_hope
    }

    /// Whether each row from `first` on can be matched with an item, where an item serves as many rows as it could if
    /// they were all like the smallest that names it.
    fn can_match_from(&mut self, first: usize) -> bool {
        let mut room: List<u64> = smallvec![0; self.items.len()];
        let mut steps = self.items.len();
        for row in &self.rows[first..] {
            steps += row.items.len();
            for &item in &row.items {
                room[item] = room[item].max(self.left[item] / row.count);
            }
        }
        let mut matched = smallvec![None; self.rows.len()];
        self.spend(steps as u32) && (first..self.rows.len()).all(|row| self.match_row(row, &mut matched, &mut room))
    }

    /// Finds a row an item with room, moving other rows to their other items if need be: an augmenting path, found
    /// breadth first.
    fn match_row(&mut self, row: usize, matched: &mut List<Option<usize>>, room: &mut [u64]) -> bool {
        let mut wanted_by: List<Option<usize>> = smallvec![None; self.items.len()];
        let mut queue: List<usize> = smallvec![row];
        let mut next = 0;
        while let Some(&row) = queue.get(next) {
            next += 1;
            let Row { count, items } = &self.rows[row];
            let mut steps = items.len();
            let mut free = None;
            for &item in items.iter().filter(|&&item| self.left[item] >= *count) {
                if wanted_by[item].is_none() {
                    wanted_by[item] = Some(row);
                    free = free.or((room[item] > 0).then_some(item));
                }
            }
            if let Some(item) = free {
                room[item] -= 1;
                let mut freed = Some(item);
                while let Some((item, row)) = freed.and_then(|item| Some((item, wanted_by[item]?))) {
                    freed = matched[row].replace(item);
                }
                return self.spend(steps as u32);
            }
            steps += matched.len();
            let is_in_the_way = |other: &usize| matched[*other].is_some_and(|item| wanted_by[item] == Some(row));
            queue.extend((0..matched.len()).filter(is_in_the_way));
            if !self.spend(steps as u32) {
                break;
            }
        }
        false
    }
}
