//! A session whose ticks are run by a rollback loop that the game already has. All that it shows is as in any other.

use std::time::Duration;

use tickwire_net::{InputQueue, Notice, Predictions};
use tickwire_sim::limits::SEATS;
use tickwire_sim::{self as sim, Fx, Input, World};

use crate::session::Source;
use crate::{ErrorKind, Level, Options, PlayerId, Result, Session, Tick};

/// The game's hold on the ticks of a [stepped](Session::stepped) session.
#[derive(Debug)]
pub struct Stepper {
    predictions: Predictions,
    locals: Vec<(PlayerId, InputQueue)>,
    /// The tick of the last frame, and how long after its time that frame was.
    shown: Tick,
    behind: Duration,
}

impl Session {
    /// Begins a level with players 0, 1 and so on in so many seats. The options' `players` are the ones on this peer.
    ///
    /// It has no network and no lobby. The game runs its ticks through [`stepper`](Self::stepper), and `advance` only shows them.
    pub fn stepped(level: &Level, seats: usize, options: &Options) -> Result<Self> {
        if !(1..=SEATS).contains(&seats) {
            return Err(ErrorKind::BadArgument.because(format_args!("a match has 1 to {SEATS} seats, and not {seats}")));
        } else if let Some(player) = options.players.iter().find(|&&player| player >= seats as u64) {
            return Err(ErrorKind::BadArgument.because(format_args!("player {player} is in none of the {seats} seats")));
        }
        let seated: Vec<_> = (0..seats as u64).map(sim::PlayerId).collect();
        let locals = options.players.iter().map(|&player| (player, InputQueue::default())).collect();
        Self::begin_on(level, options, &seated, |world| {
            let shown = world.tick();
            let stepper = Stepper { predictions: Predictions::new(world), locals, shown, behind: Duration::ZERO };
            Ok(Source::Stepped(stepper.into()))
        })
    }

    /// `None` unless the session is [stepped](Self::stepped).
    pub fn stepper(&mut self) -> Option<&mut Stepper> {
        if let Source::Stepped(stepper) = &mut self.source { Some(stepper) } else { None }
    }
}

impl Stepper {
    pub(crate) fn world(&self) -> &World {
        self.predictions.world()
    }

    /// What a local player has done that no tick has seen. Take each frame's input from it.
    pub fn inputs_of(&mut self, player: PlayerId) -> Result<&mut InputQueue> {
        let found = self.locals.iter_mut().find(|(local, _)| *local == player).map(|(_, queue)| queue);
        found.ok_or_else(|| ErrorKind::BadArgument.because(format_args!("player {player} is not on this peer")))
    }

    /// Runs the next tick, for the first time or again. `inputs` are by seat.
    pub fn step(&mut self, inputs: &[Input]) {
        self.predictions.step(inputs);
    }

    /// Goes back to a tick that is not before the confirmed one.
    pub fn rewind_to(&mut self, tick: Tick) -> Result<()> {
        self.predictions.rewind_to(tick).map_err(|cause| ErrorKind::BadArgument.because(cause))
    }

    /// Says that no tick up to this one will be run again. Their events are confirmed on the next frame.
    pub fn confirm(&mut self, tick: Tick) {
        self.predictions.confirm(tick);
    }

    /// Says how far it is to the next tick, and what has happened.
    pub(crate) fn finish_frame(&mut self, elapsed: Duration) -> (Fx, Vec<Notice>) {
        let (tick, period) = (self.world().tick(), Duration::from_secs(1) / self.world().content().tick_rate());
        let ticks = u32::try_from(tick.saturating_sub(self.shown)).unwrap_or(u32::MAX);
        self.shown = tick;
        self.behind = (self.behind + elapsed).saturating_sub(period * ticks).min(period);
        (Fx::from_f64(self.behind.div_duration_f64(period)), self.predictions.take_notices())
    }
}
