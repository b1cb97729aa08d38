//! A match whose inputs were chosen beforehand, so that measuring it leaves the bots' thinking out.
//!
//! However often it is rolled back on the way, it must end on the hash that it had when it was first played.

use std::hint::black_box;

use tickwire_sim::{ActorId, Digest, Happening, Input, Tick, Vec3, World};

use crate::DEPTH;

/// A busy player has one command succeed in this many ticks.
pub(crate) const COMMAND_PERIOD: Tick = 10;

/// A world, and the inputs that it has yet to run.
pub struct Play {
    world: World,
    start: World,
    tape: Vec<Vec<Input>>,
    end: Digest,
}

/// Whether it is a seat's turn for a command, on the step from `tick`. Turns are spread over the period.
pub(crate) fn commands_on(tick: Tick, seat: usize) -> bool {
    (tick + seat as Tick * 3).is_multiple_of(COMMAND_PERIOD)
}

pub(crate) fn players(world: &World) -> Vec<(ActorId, Vec3)> {
    let place = |actor: ActorId| (actor, world.actor(actor).expect("a seated player is in the world").position);
    world.seats().map(|(_, player)| place(player.into())).collect()
}

pub(crate) fn has_succeeded(world: &World, player: ActorId) -> bool {
    world.events().iter().any(|event| matches!(event.what, Happening::Succeeded { actor, .. } if actor == player))
}

impl Play {
    /// Plays `warm_up` ticks, then records `ticks` more. `step` runs one tick and says what the inputs were.
    ///
    /// # Panics
    /// Unless every player is busy: each moves on every tick, and has a command succeed on every tenth.
    pub(crate) fn of_busy_players(
        mut world: World,
        warm_up: Tick,
        ticks: Tick,
        mut step: impl FnMut(&mut World) -> Vec<Input>,
    ) -> Self {
        let mut busy_step = |world: &mut World| {
            let (tick, before) = (world.tick(), players(world));
            let inputs = step(world);
            for (seat, (was, now)) in before.into_iter().zip(players(world)).enumerate() {
                assert_ne!(was, now, "seat {seat} stood still on tick {tick}");
                assert!(!commands_on(tick, seat) || has_succeeded(world, now.0), "seat {seat} failed on tick {tick}");
            }
            inputs
        };
        (0..warm_up).for_each(|_| _ = busy_step(&mut world));
        let start = world.clone();
        let tape = (0..ticks).map(|_| busy_step(&mut world)).collect();
        Self { end: world.hash(), world: start.clone(), start, tape }
    }

    /// The world as it is now.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Runs one tick and takes its hash. The journal is the save.
    pub fn tick(&mut self) {
        self.world.step(&self.tape[(self.world.tick() - self.start.tick()) as usize], &[]);
        black_box(self.world.hash());
    }

    /// Runs a rollback frame, which ends where it began.
    pub fn roll_back(&mut self) {
        self.world.rewind_to(self.world.tick() - DEPTH).expect("the journal is longer than a rollback");
        (0..DEPTH).for_each(|_| self.tick());
    }

    /// How many recorded ticks have not been run.
    pub fn ticks_left(&self) -> Tick {
        self.start.tick() + self.tape.len() as Tick - self.world.tick()
    }

    /// Makes sure that there is a tick to run and a frame to roll back, by starting again if need be.
    pub fn cue(&mut self) {
        if self.ticks_left() == 0 {
            self.finish();
            self.world = self.start.clone();
        }
        while self.world.tick() < self.start.tick() + DEPTH {
            self.tick();
        }
    }

    /// Runs what is left, and gives the last hash.
    ///
    /// # Panics
    /// If that is not the hash that the match first ended on, or the audit disagrees.
    pub fn finish(&mut self) -> Digest {
        (0..self.ticks_left()).for_each(|_| self.tick());
        assert_eq!((self.world.hash(), self.world.audit()), (self.end, self.end), "the match ended differently");
        self.end
    }
}
