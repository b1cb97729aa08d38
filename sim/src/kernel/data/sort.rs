//! Sorting for code that a tick does not run.
//!
//! The standard library compiles a whole sort for each type and order. These share one.

use alloc::vec::Vec;
use core::cmp::Ordering;

/// A stable sort.
pub(crate) fn sort_by<T>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    for (to, from) in swaps(items.len(), &|a, b| order(&items[a], &items[b])).into_iter().enumerate() {
        items.swap(to, from);
    }
}

/// A stable sort by what `key` gives.
pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// For each place in turn, the place to swap it with.
#[inline(never)]
fn swaps(count: usize, order: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|&a, &b| order(a, b));
    // Which item is in each place, and where each item is, as the swaps are made.
    let (mut item_at, mut place_of) = (Vec::from_iter(0..count), Vec::from_iter(0..count));
    for (to, source) in sources.iter_mut().enumerate() {
        let (from, displaced) = (place_of[*source], item_at[to]);
        (item_at[from], place_of[displaced], *source) = (displaced, from, from);
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_what_the_standard_stable_sort_gives() {
        for count in 0..200_u32 {
            let mut items = Vec::from_iter((0..count).map(|at| ((at + count).pow(2) % 23, at)));
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            sort_by_key(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
    }
}
