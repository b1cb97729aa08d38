//! Follows a world with one late joiner after another, and compares every tick.
//!
//! A cache shows only to a joiner that starts after the world filled it and before it is read again. So the newest joiner
//! sees the most, and the best time to start one is just after something happened. Starting costs a process and a load of
//! the level, so a token bucket rations it. It is filled by ticks and never by a clock: the same run has the same joiners.

use std::{fmt, io};

use tickwire_sim::{Control, Input, Tick, World};

use super::SyncFault;
use super::service::{Answer, JoinerService, Request, Start, events_of};
use crate::state_diff::{self, State};
use crate::workers::{Isolation, Role, Service, Worker, decode, encode};

/// The ticks that it takes to earn a joiner, and the bytes of level that add one more.
const PRICE_TICKS: Tick = 64;
const LEVEL_BYTES_PER_TICK: usize = 256;
/// How many joiners can be saved up: on a small level, and on any.
const BURST: Tick = 16;
const LEAST_BURST: Tick = 3;
/// While nothing happens, how many times its price a joiner stays for at most.
const LONGEST_STAY: Tick = 4;

/// A joiner in this process.
struct InProcess {
    service: JoinerService,
    request: Vec<u8>,
}

impl Worker for InProcess {
    fn send(&mut self, request: &[u8]) -> io::Result<()> {
        request.clone_into(&mut self.request);
        Ok(())
    }

    fn receive(&mut self) -> io::Result<Vec<u8>> {
        self.service.answer(&self.request)
    }
}

struct Joiner {
    worker: Box<dyn Worker>,
    joined_after: Tick,
}

impl Joiner {
    fn send(&mut self, request: &Request) {
        // A worker that has gone is noticed when its answer is due.
        let _ = self.worker.send(&encode(request));
    }

    fn receive(&mut self) -> Answer {
        let answer = self.worker.receive().and_then(|bytes| decode(&bytes));
        answer.unwrap_or_else(|cause| Answer::Failed(format!("its process gave no answer ({cause})")))
    }

    /// How its last tick differs from the world's, as a clause.
    fn difference_from(&mut self, world: &World) -> Option<String> {
        match self.receive() {
            Answer::Failed(cause) => Some(cause),
            Answer::Stepped { hash, events } if hash == world.hash() => {
                let ours = events_of(world);
                let at = (0..ours.len().max(events.len())).find(|&at| ours.get(at) != events.get(at))?;
                let [here, there] = [&ours, &events].map(|events| events.get(at).map_or("none", String::as_str));
                Some(format!("an event is {here} here and {there} there"))
            }
            _ => Some(self.first_differing_field(world).unwrap_or_else(|| "its hash differs".into())),
        }
    }

    fn first_differing_field(&mut self, world: &World) -> Option<String> {
        self.send(&Request::State);
        let Answer::State(theirs) = self.receive() else { return None };
        let first = state_diff::differences([&State::of(world), &theirs]).into_iter().next()?;
        let field = if first.field == "*" { String::new() } else { format!(" {}", first.field) };
        Some(format!("{}{field} is {:#} here and {:#} there", first.record(), first.a, first.b))
    }
}

/// Checks a world's ticks against late joiners. Call both methods around each of its steps.
pub struct Joiners {
    isolation: Isolation,
    current: Option<Joiner>,
    /// How many ticks have been followed, and how many there will have been when the next joiner is due anyway.
    followed: Tick,
    next_due: Tick,
    /// How far the bucket is from full, in ticks.
    debt: Tick,
    was_eventful: bool,
}

impl fmt::Debug for Joiners {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Joiners").field("followed", &self.followed).finish_non_exhaustive()
    }
}

impl Joiners {
    /// Joiners that are as far from the world as `isolation` can put them.
    pub fn new(isolation: Isolation) -> Self {
        Self { isolation, current: None, followed: 0, next_due: 0, debt: 0, was_eventful: false }
    }

    /// Has the joiner begin the tick that the world is about to run.
    pub fn before_step(&mut self, world: &World, inputs: &[Input], controls: &[Control]) {
        let start = self.replace_if_due(world);
        if let Some(joiner) = &mut self.current {
            joiner.send(&Request::Step { start, inputs: inputs.into(), controls: controls.into() });
        }
    }

    /// Compares what the joiner came to with what the world did.
    pub fn after_step(&mut self, world: &World) -> Result<(), SyncFault> {
        self.followed += 1;
        self.debt = self.debt.saturating_sub(1);
        self.was_eventful = !world.events().is_empty();
        let Some(joiner) = &mut self.current else { return Ok(()) };
        let Some(difference) = joiner.difference_from(world) else { return Ok(()) };
        let fault = SyncFault::Joiner { tick: world.tick(), joined_after: joiner.joined_after, difference };
        self.current = None;
        Err(fault)
    }

    /// Gives what a new joiner starts from, if there now is one.
    fn replace_if_due(&mut self, world: &World) -> Option<Start> {
        let level = world.content().as_bytes();
        let price = PRICE_TICKS + (level.len() / LEVEL_BYTES_PER_TICK) as Tick;
        let can_afford = self.debt + price <= (BURST * PRICE_TICKS).max(LEAST_BURST * price);
        if self.current.is_some() && !(can_afford && (self.was_eventful || self.followed >= self.next_due)) {
            return None;
        }
        self.debt += price;
        // Caches tend to be filled early, so the first joiners come close together.
        self.next_due = self.followed + (3 * self.followed).clamp(1, LONGEST_STAY * price);
        self.current = None;
        let worker = self.isolation.launch(Role::Joiner).unwrap_or_else(|| {
            let rules = self.isolation.build_rules.as_ref().map_or_else(|| world.rules().clone(), |build| build());
            Box::new(InProcess { service: JoinerService::new(rules), request: Vec::new() })
        });
        self.current = Some(Joiner { worker, joined_after: world.tick() });
        Some(Start { level: level.into(), snapshot: world.snapshot() })
    }
}
