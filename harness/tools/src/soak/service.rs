//! Plays a soak's jobs away from what earlier ones have cached: in another process, or else with rules built again.
//!
//! Otherwise a cache that one seed filled would fail the next, and the shrinker would keep scripts that pass by themselves.

use std::sync::Arc;
use std::{fmt, io};

use serde::{Deserialize, Serialize};
use tickwire_sim::{Content, Rules};

use super::runner::{Job, Played, Runner};
use crate::audit::Check;
use crate::workers::{Isolation, Role, Service, Worker, decode, encode};

#[derive(Serialize, Deserialize)]
struct Start {
    level: Vec<u8>,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
struct Request {
    /// In the first one only.
    start: Option<Start>,
    job: Job,
}

/// A place to play jobs that starts with nothing cached.
pub(super) struct Sandbox {
    worker: Option<Box<dyn Worker>>,
    has_started: bool,
    /// For when there is no worker.
    runner: Runner,
}

impl Sandbox {
    pub(super) fn new(runner: &Runner) -> Self {
        let mut runner = runner.clone();
        // A level that does not load from its bytes is left for the sync test to report.
        if let Some(rules) = runner.isolation.build_rules.as_ref().map(|build| build())
            && let Ok(level) = rules.load(runner.level.as_bytes())
        {
            runner.rules = rules;
            runner.level = level;
        }
        Self { worker: runner.isolation.launch(Role::Soak), has_started: false, runner }
    }

    pub(super) fn play(&mut self, job: Job) -> Played {
        let Some(worker) = &mut self.worker else { return self.runner.play(&job) };
        let start =
            (!self.has_started).then(|| Start { level: self.runner.level.as_bytes().into(), seed: self.runner.seed });
        self.has_started = true;
        let request = Request { start, job };
        let answer = worker.send(&encode(&request)).and_then(|()| worker.receive()).and_then(|bytes| decode(&bytes));
        answer.unwrap_or_else(|_| {
            // Whatever ended the worker, such as an overflow of its stack, can now be seen to happen here.
            self.worker = None;
            self.runner.play(&request.job)
        })
    }
}

/// The far end of a soak's sandbox.
pub struct SoakService<'a> {
    rules: Rules,
    checks: &'a [Check],
    isolation: Isolation,
    make_level: &'a dyn Fn(u64) -> Option<Arc<Content>>,
    runner: Option<Runner>,
}

impl fmt::Debug for SoakService<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SoakService").finish_non_exhaustive()
    }
}

impl<'a> SoakService<'a> {
    /// `make_level` makes a seed's level as a host would, from its source. Where it cannot, the level's bytes serve.
    pub fn new(
        rules: Rules,
        checks: &'a [Check],
        isolation: Isolation,
        make_level: &'a dyn Fn(u64) -> Option<Arc<Content>>,
    ) -> Self {
        Self { rules, checks, isolation, make_level, runner: None }
    }
}

impl Service for SoakService<'_> {
    fn answer(&mut self, request: &[u8]) -> io::Result<Vec<u8>> {
        let Request { start, job } = decode(request)?;
        if let Some(Start { level, seed }) = start {
            let level = match (self.make_level)(seed) {
                Some(made) if made.as_bytes() == level => made,
                _ => self.rules.load(&level).map_err(io::Error::other)?,
            };
            self.runner = Some(Runner {
                rules: self.rules.clone(),
                level,
                seed,
                checks: self.checks.into(),
                isolation: self.isolation.clone(),
            });
        }
        let runner = self.runner.as_ref().ok_or_else(|| io::Error::other("a job came before its level"))?;
        Ok(encode(&runner.play(&job)))
    }
}
