//! The workload on one array that is copied to save it: with no hash, and as the usual ggrs integration.
//!
//! Both reuse all their buffers, and bincode writes fixed-width integers, which is its quickest form.

use std::hint::black_box;

use super::{Contender, Record, Workload};
use crate::DEPTH;

/// An array, and a copy of it for each tick that can be rewound to.
pub struct Copying {
    workload: Workload,
    state: Vec<Record>,
    saved: Vec<Vec<Record>>,
    /// Where the state is encoded, if it is hashed.
    bytes: Option<Vec<u8>>,
}

impl Copying {
    /// A plain copy, which could not notice a desync.
    pub(super) fn plain(workload: Workload) -> Self {
        let state = workload.start();
        Self { workload, saved: vec![state.clone(); DEPTH as usize + 1], state, bytes: None }
    }

    /// Clone the state, bincode it, and BLAKE3 the bytes.
    pub fn idiom(workload: Workload) -> Self {
        Self { bytes: Some(vec![0; 8 + workload.records as usize * size_of::<Record>()]), ..Self::plain(workload) }
    }
}

impl Contender for Copying {
    fn frame(&mut self) {
        self.state.clone_from(&self.saved[0]);
        for tick in 0..DEPTH {
            self.workload.step(&mut self.state, tick);
            self.saved[tick as usize + 1].clone_from(&self.state);
            black_box(&self.saved);
            if let Some(bytes) = &mut self.bytes {
                let length = bincode::serde::encode_into_slice(&self.state, bytes, bincode::config::legacy());
                black_box(blake3::hash(&bytes[..length.expect("the buffer fits the state")]));
            }
        }
    }

    fn state(&mut self) -> Vec<Record> {
        self.state.clone()
    }
}
