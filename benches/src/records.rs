//! One workload with no game rules, on our store and on the usual ggrs integration.
//!
//! Each frame rewinds to the same tick, so both end in the same state however many frames each has run.

use std::hint::black_box;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Schema, Store, Table};

use crate::DEPTH;

const CHANGED_EACH_TICK: u64 = 16;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Record([u64; 4]);

impl Table for Record {
    const NAME: &str = "record";
    type Key = u32;
}

impl Record {
    fn new(key: u32) -> Self {
        Self([key.into(), 1, 2, 3])
    }

    fn changed(self, tick: u64) -> Self {
        let [a, b, c, d] = self.0;
        Self([b, c, d, a.wrapping_mul(31).wrapping_add(tick)])
    }
}

/// The keys that a tick changes, scattered over the whole table.
fn touched(tick: u64, records: u32) -> impl Iterator<Item = u32> {
    (0..CHANGED_EACH_TICK).map(move |n| ((tick * CHANGED_EACH_TICK + n) * 2_654_435_761 % u64::from(records)) as u32)
}

pub struct Journalled {
    store: Store,
    records: u32,
}

impl Journalled {
    pub fn new(records: u32) -> Self {
        let mut schema = Schema::default();
        schema.add::<Record>().expect("a record holds only integers");
        let mut store = Store::new(Arc::new(schema));
        (0..records).for_each(|key| store.set(key, Record::new(key)));
        store.seal();
        store.keep(0);
        Self { store, records }
    }

    pub fn frame(&mut self) {
        assert!(self.store.rewind(self.store.depth()));
        for tick in 0..DEPTH {
            for key in touched(tick, self.records) {
                let record = self.store.get::<Record>(key).expect("every key has a record").changed(tick);
                self.store.set(key, record);
            }
            self.store.seal();
            // As much as a world hashes for each tick: the tick, the seed, the level's hash and the sum.
            let mut bytes = [tick as u8; 80];
            bytes[48..].copy_from_slice(&self.store.sum());
            black_box(blake3::hash(&bytes));
        }
    }

    pub fn holds(&self, state: &[Record]) -> bool {
        self.store.iter::<Record>().map(|(_, record)| record).eq(state)
    }
}

/// Clone the state to save it, bincode it, and BLAKE3 the bytes. It reuses its buffers and writes fixed-width
/// integers, which is its quickest form.
pub struct Idiom {
    state: Vec<Record>,
    saved: Vec<Vec<Record>>,
    bytes: Vec<u8>,
}

impl Idiom {
    pub fn new(records: u32) -> Self {
        let state: Vec<Record> = (0..records).map(Record::new).collect();
        Self { saved: vec![state.clone(); DEPTH as usize + 1], state, bytes: Vec::new() }
    }

    pub fn frame(&mut self) {
        self.state.clone_from(&self.saved[0]);
        for tick in 0..DEPTH {
            for key in touched(tick, self.state.len() as u32) {
                self.state[key as usize] = self.state[key as usize].changed(tick);
            }
            self.saved[tick as usize + 1].clone_from(&self.state);
            self.bytes.clear();
            bincode::serde::encode_into_std_write(&self.state, &mut self.bytes, bincode::config::legacy())
                .expect("a Vec takes any bytes");
            black_box(blake3::hash(&self.bytes));
        }
    }

    pub fn state(&self) -> &[Record] {
        &self.state
    }
}
