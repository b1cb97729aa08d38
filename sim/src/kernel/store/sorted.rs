//! A sorted set that reuses its memory, so a steady stream of inserts and removals allocates nothing.
//!
//! Queues work at the two ends, so those are tried before any search.

use alloc::vec::Vec;
use core::slice;

const CHUNK: usize = 64;

/// Sorted runs of at most [`CHUNK`] keys. No run is empty.
pub(super) struct SortedSet<K> {
    chunks: Vec<Vec<K>>,
    /// The chunks before this one have been emptied. A long queue would otherwise move all the rest each time.
    first: usize,
    spare: Vec<Vec<K>>,
}

/// Each chunk gets its full room, which a `Vec`'s own clone would leave to be allocated in some later tick.
impl<K: Copy> Clone for SortedSet<K> {
    fn clone(&self) -> Self {
        let copy = |chunk: &Vec<K>| {
            let mut copy = Vec::with_capacity(CHUNK);
            copy.extend_from_slice(chunk);
            copy
        };
        let [mut chunks, mut spare] = [(); 2].map(|()| Vec::with_capacity(self.chunks.len() + self.spare.len()));
        chunks.extend(self.chunks[self.first..].iter().map(copy));
        spare.extend(self.spare.iter().map(copy));
        Self { chunks, first: 0, spare }
    }
}

/// Keys in order, from some point on.
pub(super) struct Keys<'a, K> {
    chunk: slice::Iter<'a, K>,
    rest: slice::Iter<'a, Vec<K>>,
}

impl<K> Keys<'_, K> {
    #[inline]
    pub(super) fn none() -> Self {
        Self { chunk: [].iter(), rest: [].iter() }
    }
}

impl<K: Copy> Iterator for Keys<'_, K> {
    type Item = K;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.chunk.next().copied().or_else(|| {
            self.chunk = self.rest.next()?.iter();
            self.chunk.next().copied()
        })
    }
}

/// `partition_point`, at once if the answer is at or next to an end.
#[inline]
fn boundary<T>(sorted: &[T], is_before: impl Fn(&T) -> bool) -> usize {
    match sorted {
        [] => 0,
        [first, ..] if !is_before(first) => 0,
        [.., last] if is_before(last) => sorted.len(),
        [.., last_but_one, _] if is_before(last_but_one) => sorted.len() - 1,
        _ => sorted.partition_point(is_before),
    }
}

impl<K: Copy + Ord> SortedSet<K> {
    pub(super) const fn new() -> Self {
        Self { chunks: Vec::new(), first: 0, spare: Vec::new() }
    }

    /// The chunk that a key is in or would go in, and its place there. `None` if there are no keys.
    #[inline]
    fn place_of(&self, key: K) -> Option<(usize, usize)> {
        let (_, earlier) = self.chunks[self.first..].split_last()?;
        let at = self.first + boundary(earlier, |chunk| chunk[chunk.len() - 1] < key);
        Some((at, boundary(&self.chunks[at], |&other| other < key)))
    }

    fn fresh(&mut self) -> Vec<K> {
        self.spare.pop().unwrap_or_else(|| self.grow())
    }

    /// How many chunks the same keys fill depends on the order that they came in, so this makes some to spare.
    #[cold]
    fn grow(&mut self) -> Vec<K> {
        let used = self.chunks.len();
        let extra = self.chunks.len().div_ceil(2);
        self.chunks.reserve(extra + 1);
        self.spare.reserve(used + extra + 1);
        self.spare.resize_with(extra, || Vec::with_capacity(CHUNK));
        Vec::with_capacity(CHUNK)
    }

    /// Adds a key that is not there.
    pub(super) fn insert(&mut self, key: K) {
        if let Some(last) = self.chunks.last_mut()
            && last.len() < CHUNK - 1
            && last.last().is_some_and(|&last| last < key)
        {
            return last.push(key);
        }
        let (at, place) = self.place_of(key).unwrap_or_else(|| {
            let first = self.fresh();
            self.chunks.push(first);
            (0, 0)
        });
        let chunk = &mut self.chunks[at];
        chunk.insert(place, key);
        if chunk.len() == CHUNK {
            let mut upper = self.fresh();
            upper.extend(self.chunks[at].drain(CHUNK / 2..));
            self.chunks.insert(at + 1, upper);
        }
    }

    /// Takes out a key that is there.
    pub(super) fn remove(&mut self, key: K) {
        let is_first = self.chunks.get(self.first).and_then(|chunk| chunk.first()) == Some(&key);
        let Some((at, place)) = (if is_first { Some((self.first, 0)) } else { self.place_of(key) }) else { return };
        self.chunks[at].remove(place);
        let left = self.chunks[at].len();
        if left == 0 && at == self.first {
            self.spare.push(core::mem::take(&mut self.chunks[at]));
            self.first += 1;
            if self.first * 2 >= self.chunks.len() {
                self.chunks.drain(..core::mem::take(&mut self.first));
            }
        } else if left == 0 || (at > self.first && left + self.chunks[at - 1].len() <= CHUNK / 2) {
            let mut emptied = self.chunks.remove(at);
            if left > 0 {
                self.chunks[at - 1].append(&mut emptied);
            }
            self.spare.push(emptied);
        }
    }

    #[inline]
    pub(super) fn iter(&self) -> Keys<'_, K> {
        Keys { chunk: [].iter(), rest: self.chunks[self.first..].iter() }
    }

    pub(super) fn last(&self) -> Option<K> {
        self.chunks.last()?.last().copied()
    }

    /// The keys from `first` on.
    #[inline]
    pub(super) fn from(&self, first: K) -> Keys<'_, K> {
        self.place_of(first).map_or_else(Keys::none, |(at, place)| Keys {
            chunk: self.chunks[at][place..].iter(),
            rest: self.chunks[at + 1..].iter(),
        })
    }

    /// The least key that is above one, or with none the least of all.
    #[inline(never)]
    pub(super) fn after(&self, last: Option<K>) -> Option<K> {
        last.map_or_else(|| self.iter(), |last| self.from(last)).find(|&key| Some(key) != last)
    }

    /// The greatest key that is not above `last`.
    pub(super) fn up_to(&self, last: K) -> Option<K> {
        if let Some(greatest) = self.last().filter(|&greatest| greatest <= last) {
            return Some(greatest);
        }
        let chunks = &self.chunks[self.first..];
        let chunk = chunks[..boundary(chunks, |chunk| chunk[0] <= last)].last()?;
        Some(chunk[boundary(chunk, |&other| other <= last) - 1])
    }
}
