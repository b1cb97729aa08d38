//! Says how far a long job has got, on standard error, from any thread. A short job says nothing.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use super::note;

const EVERY_SECONDS: u64 = 2;

pub(super) struct Progress {
    job: &'static str,
    total: u64,
    done: AtomicU64,
    began: Instant,
    /// How many periods had passed at the last line.
    told: AtomicU64,
}

impl Progress {
    pub(super) fn new(job: &'static str, total: u64) -> Self {
        Self { job, total, done: 0.into(), began: Instant::now(), told: 0.into() }
    }

    /// Whether it is time for another line. That is so only once each time.
    pub(super) fn is_due(&self) -> bool {
        let periods = self.began.elapsed().as_secs() / EVERY_SECONDS;
        self.told.fetch_max(periods, Ordering::Relaxed) < periods
    }

    pub(super) fn add(&self, work: u64) {
        let done = self.done.fetch_add(work, Ordering::Relaxed) + work;
        if done < self.total && self.is_due() {
            note(format_args!("{}: {}%", self.job, u128::from(done) * 100 / u128::from(self.total)));
        }
    }

    /// A source whose bytes count as work done.
    pub(super) fn reading<R: Read>(&self, source: R) -> impl Read {
        Counted(source, self)
    }
}

struct Counted<'a, R>(R, &'a Progress);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&bytes| self.1.add(bytes as u64))
    }
}
