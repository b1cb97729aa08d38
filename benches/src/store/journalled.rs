//! The workload on Tickwire's store.

use std::hint::black_box;
use std::sync::Arc;

use tickwire_sim::Table;
use tickwire_sim::internal::{Schema, Store};

use super::{Contender, Record, Workload};
use crate::DEPTH;

impl Table for Record {
    const NAME: &str = "record";
    type Key = u32;
}

/// A journal and summed digests.
pub struct Journalled {
    store: Store,
    workload: Workload,
}

impl Journalled {
    /// A store that holds the start.
    pub fn new(workload: Workload) -> Self {
        let mut schema = Schema::default();
        schema.add::<Record>().expect("a record holds only integers");
        let mut store = Store::new(Arc::new(schema));
        (0..workload.records).for_each(|key| store.set(key, Record::new(key)));
        store.seal();
        store.keep(0);
        Self { store, workload }
    }
}

impl Contender for Journalled {
    fn frame(&mut self) {
        assert!(self.store.rewind(self.store.depth()));
        for tick in 0..DEPTH {
            for key in self.workload.touched(tick) {
                assert!(self.store.update(key, |record: &Record| record.changed(tick)), "every key has a record");
            }
            self.store.seal();
            // As much as a world hashes for each tick: the tick, the seed, the level's hash and the sum.
            let mut bytes = [tick as u8; 80];
            bytes[48..].copy_from_slice(&self.store.sum());
            black_box(blake3::hash(&bytes));
        }
    }

    fn state(&mut self) -> Vec<Record> {
        assert_eq!(self.store.sum(), self.store.audit(), "the running hash must be the true one");
        self.store.iter::<Record>().map(|(_, record)| *record).collect()
    }
}
