//! A sorted set that reuses its memory, so a steady stream of inserts and removals allocates nothing.

use alloc::vec::Vec;

const CHUNK: usize = 128;

/// Sorted runs of at most [`CHUNK`] keys. No run is empty.
#[derive(Clone)]
pub(super) struct SortedSet<K> {
    chunks: Vec<Vec<K>>,
    spare: Vec<Vec<K>>,
}

impl<K: Copy + Ord> SortedSet<K> {
    pub(super) const fn new() -> Self {
        Self { chunks: Vec::new(), spare: Vec::new() }
    }

    /// The first chunk whose last key is not below `key`.
    #[inline]
    fn chunk_of(&self, key: K) -> usize {
        self.chunks.partition_point(|chunk| chunk[chunk.len() - 1] < key)
    }

    fn fresh(&mut self) -> Vec<K> {
        self.spare.pop().unwrap_or_else(|| Vec::with_capacity(CHUNK))
    }

    /// Adds a key that is not there.
    pub(super) fn insert(&mut self, key: K) {
        let Some(last) = self.chunks.len().checked_sub(1) else {
            let mut first = self.fresh();
            first.push(key);
            return self.chunks.push(first);
        };
        let at = self.chunk_of(key).min(last);
        let chunk = &mut self.chunks[at];
        chunk.insert(chunk.partition_point(|&other| other < key), key);
        if chunk.len() == CHUNK {
            let mut upper = self.fresh();
            upper.extend(self.chunks[at].drain(CHUNK / 2..));
            self.chunks.insert(at + 1, upper);
        }
    }

    pub(super) fn remove(&mut self, key: K) {
        let at = self.chunk_of(key);
        let Some(chunk) = self.chunks.get_mut(at) else { return };
        if let Ok(place) = chunk.binary_search(&key) {
            chunk.remove(place);
        }
        let left = chunk.len();
        let joins_previous = at > 0 && left + self.chunks[at - 1].len() <= CHUNK / 2;
        if left == 0 || joins_previous {
            let mut emptied = self.chunks.remove(at);
            if left > 0 {
                self.chunks[at - 1].append(&mut emptied);
            }
            self.spare.push(emptied);
        }
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = K> {
        self.chunks.iter().flatten().copied()
    }

    /// The keys from `first` on.
    #[inline]
    pub(super) fn from(&self, first: K) -> impl Iterator<Item = K> {
        let (head, rest) = match self.chunks[self.chunk_of(first)..].split_first() {
            Some((chunk, rest)) => (&chunk[chunk.partition_point(|&other| other < first)..], rest),
            None => (&[][..], &[][..]),
        };
        head.iter().chain(rest.iter().flatten()).copied()
    }

    /// The greatest key that is not above `last`.
    pub(super) fn up_to(&self, last: K) -> Option<K> {
        let chunk = self.chunks[..self.chunks.partition_point(|chunk| chunk[0] <= last)].last()?;
        Some(chunk[chunk.partition_point(|&other| other <= last) - 1])
    }
}
