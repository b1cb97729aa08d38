//! Recording a match, playing a replay as a session, and saving. All files go in and out as bytes.

use std::io::{self, Cursor, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tickwire_replay::{Playback, summarise, verify};
use tickwire_sim::{EventId, Fx, Rules, World};

use crate::presenter::Presenter;
use crate::session::Source;
use crate::{Error, ErrorKind, EventStatus, Notice, NoticeKind, Result, Session, Stage, Tick};

/// What the driver records into.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tape(Arc<Mutex<Vec<u8>>>);

impl Tape {
    fn take(self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn bad_file(cause: impl std::fmt::Display) -> Error {
    ErrorKind::BadFile.because(cause)
}

#[derive(Debug)]
pub(crate) struct Replay {
    playback: Playback<Cursor<Vec<u8>>>,
    /// The time since its last tick.
    behind: Duration,
    is_over: bool,
    /// It has just been taken to a tick, which is to be drawn as it is.
    has_sought: bool,
}

impl Replay {
    pub(crate) fn world(&self) -> &World {
        self.playback.world()
    }

    /// Says how far it is to the next tick.
    pub(crate) fn advance(
        &mut self,
        elapsed: Duration,
        presenter: &mut Presenter,
        notices: &mut Vec<Notice>,
    ) -> Result<Fx> {
        let period = |replay: &Self| Duration::from_secs(1) / replay.world().content().tick_rate();
        self.behind += elapsed;
        while !self.is_over && self.behind >= period(self) {
            self.behind -= period(self);
            let level = self.world().content().clone();
            self.is_over = self.playback.step().map_err(bad_file)?.is_none();
            let world = self.world();
            // A level that begins again has the same hash.
            if !Arc::ptr_eq(world.content(), &level) {
                presenter.begin_level(world.content());
                notices.push(Notice::new(NoticeKind::NewWorld, world.tick()));
            }
            let events = if self.is_over { &[] } else { world.events() };
            for (identity, event) in EventId::of(events).into_iter().zip(events) {
                presenter.add_event(identity, event, EventStatus::Confirmed);
            }
        }
        presenter.frame.stage = if self.is_over { Stage::Finished } else { Stage::Watching };
        let is_on_tick = std::mem::take(&mut self.has_sought) || self.is_over;
        Ok(if is_on_tick { Fx::ONE } else { Fx::from_f64(self.behind.div_duration_f64(period(self))) })
    }
}

/// What came of running a replay again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verification {
    /// Whether every tick that it has gave the recorded hash.
    pub is_ok: bool,
    /// Whether it ends without its last block, as after a crash.
    pub is_truncated: bool,
    /// The last tick that was good.
    pub tick: Tick,
    /// That tick's hash, in hex.
    pub hash: String,
    /// What is wrong with it, or nothing.
    pub problem: String,
}

impl Session {
    /// Plays a replay. Its speed is that of the time given to `advance`.
    pub fn replay(rules: &Rules, bytes: &[u8]) -> Result<Self> {
        let playback = Playback::open(rules, Cursor::new(bytes.to_vec())).map_err(bad_file)?;
        Ok(Self::new(
            Source::Replay(Replay { playback, behind: Duration::ZERO, is_over: false, has_sought: false }.into()),
            &[],
        ))
    }

    /// Runs a whole replay again, and compares every tick.
    pub fn verify(rules: &Rules, bytes: &[u8]) -> Verification {
        let found = verify(rules, bytes);
        Verification {
            is_ok: found.error.is_none(),
            is_truncated: found.truncated,
            tick: found.reached.map_or(0, |(tick, _)| tick),
            hash: found.reached.map(|(_, hash)| hash.to_string()).unwrap_or_default(),
            problem: found.error.map(|cause| cause.to_string()).unwrap_or_default(),
        }
    }

    /// A replay's last tick, found without running it.
    pub fn last_tick_of(bytes: &[u8]) -> Result<Tick> {
        Ok(summarise(bytes).map_err(bad_file)?.last_tick)
    }

    /// Takes a replay to a tick, forward or back. The next frame has all that is different there.
    pub fn seek(&mut self, tick: Tick) -> Result<()> {
        let Source::Replay(replay) = &mut self.source else {
            return Err(ErrorKind::NotNow.because("only a replay can seek"));
        };
        let before = replay.world().tick();
        if let Err(cause) = replay.playback.seek(tick) {
            replay.playback.seek(before).map_err(bad_file)?;
            let is_outside = matches!(cause, tickwire_replay::ReplayError::NoSuchTick { .. });
            return Err(if is_outside { ErrorKind::BadArgument.because(cause) } else { bad_file(cause) });
        }
        replay.behind = Duration::ZERO;
        replay.is_over = false;
        replay.has_sought = true;
        self.presenter.set_level(replay.world().content());
        self.presenter.scene.snap();
        self.notices.push(Notice::new(NoticeKind::NewWorld, tick));
        Ok(())
    }

    /// Records confirmed ticks from now on, or from when this peer has a world.
    pub fn start_recording(&mut self) -> Result<()> {
        if self.tape.is_some() {
            return Err(ErrorKind::NotNow.because("it is recording already"));
        }
        let tape = Tape::default();
        self.driver_mut()?.record(tape.clone()).map_err(bad_file)?;
        self.tape = Some(tape);
        Ok(())
    }

    /// Stops recording, and gives the replay's file.
    pub fn finish_recording(&mut self) -> Result<Vec<u8>> {
        self.view()?;
        self.driver_mut()?.finish_recording().map_err(bad_file)?;
        self.tape.take().map(Tape::take).ok_or_else(|| ErrorKind::NotNow.because("it is not recording"))
    }

    pub(crate) fn change_tape(&mut self) -> Result<()> {
        let bytes = self.tape.take().map(Tape::take).unwrap_or_default();
        self.notices.push(Notice { bytes, ..Notice::new(NoticeKind::ReplayCompleted, 0) });
        self.start_recording()
    }

    /// A saved game's file, of the last confirmed tick. A level's `with_saved_game` goes on from it.
    pub fn save(&self) -> Result<Vec<u8>> {
        Ok(self.view()?.save().map_err(bad_file)?.to_bytes())
    }
}
