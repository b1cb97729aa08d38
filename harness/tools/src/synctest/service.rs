//! The joiner's side: it has rules of its own, and is given only what a peer would be sent.

use std::io;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Control, Digest, Input, Rules, World};

use crate::panics;
use crate::state_diff::State;
use crate::workers::{Service, decode, encode};

#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub(super) level: Vec<u8>,
    pub(super) snapshot: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Runs a tick. The first has the state to run it from.
    Step {
        start: Option<Start>,
        inputs: Vec<Input>,
        controls: Vec<Control>,
    },
    State,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Stepped {
        hash: Digest,
        events: Vec<String>,
    },
    State(State),
    /// What became of the joiner, as a clause.
    Failed(String),
}

/// The last tick's events, in a form that can be compared across processes.
pub(super) fn events_of(world: &World) -> Vec<String> {
    world.events().iter().map(|event| format!("{event:?}")).collect()
}

/// Joins a run from a snapshot, and follows it.
#[derive(Debug)]
pub struct JoinerService {
    rules: Rules,
    world: Option<World>,
}

impl JoinerService {
    /// A joiner with these rules, which no other world should have run.
    pub fn new(rules: Rules) -> Self {
        Self { rules, world: None }
    }

    fn carry_out(&mut self, request: Request) -> Result<Answer, String> {
        if let Request::Step { start: Some(start), .. } = &request {
            let level = self.rules.load(&start.level).map_err(|cause| format!("it cannot load the level: {cause}"))?;
            self.world = Some(World::restore(level, &start.snapshot).map_err(|cause| cause.to_string())?);
        }
        let world = self.world.as_mut().ok_or("it has no state")?;
        Ok(match request {
            Request::Step { inputs, controls, .. } => {
                world.step(&inputs, &controls);
                Answer::Stepped { hash: world.hash(), events: events_of(world) }
            }
            Request::State => Answer::State(State::of(world)),
        })
    }
}

impl Service for JoinerService {
    fn answer(&mut self, request: &[u8]) -> io::Result<Vec<u8>> {
        let request = decode(request)?;
        let outcome = panics::catch(|| self.carry_out(request)).unwrap_or_else(|panic| Err(format!("it met {panic}")));
        Ok(encode(&outcome.unwrap_or_else(Answer::Failed)))
    }
}
