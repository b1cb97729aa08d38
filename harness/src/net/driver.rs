//! The driver: one call a tick receives, rolls back, steps, confirms, records, compares hashes and sends.

use std::io::{self, Write};

use ggrs::{GgrsError, P2PSession, PlayerType, SessionState};
use tickwire_replay::{Frame, Recorder};
use tickwire_sim::{Input, RewindError, Tick, World, limits};

use super::agreement::{Agreement, Dispute, short};
use super::link::Links;
use super::session::{GgrsConfig, InputQueue, carry_out, confirmed_frames, session_builder};
use super::timeline::Timeline;
use super::{Desync, Notice, Transport};

/// The journal of every tick whose hash is not yet agreed is kept. At this many, the driver stalls.
pub const UNAGREED_TICKS: Tick = 600;
/// ggrs keeps 128 inputs, which must hold the delay and a window each way.
const MAX_WINDOW: usize = 30;

/// Who plays a seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Seat<A> {
    /// Someone at this peer.
    Local,
    /// Someone at the peer with this address.
    Remote(A),
}

/// How a driver trades delay against rollback.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Ticks between a local input and its effect, up to 30. More means fewer rollbacks.
    pub input_delay: usize,
    /// How many ticks to run ahead of a late peer before stalling, up to 30.
    pub max_prediction: usize,
    /// How many records to digest again on each tick, to catch state that is changed in place.
    pub audit_records: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { input_delay: 2, max_prediction: 8, audit_records: 8 }
    }
}

/// Running totals, for an overlay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// How many times the world was rewound.
    pub rollbacks: u64,
    /// How many ticks were run again.
    pub ticks_rerun: u64,
    /// How many calls could not advance, for want of a peer's inputs or hashes.
    pub stalls: u64,
    /// Bytes handed to the transport.
    pub bytes_sent: u64,
    /// Datagrams that were from a stranger, of another match, or not ours at all.
    pub datagrams_dropped: u64,
}

/// Why a driver cannot start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DriverError {
    /// The seats or settings cannot make a match.
    #[error("the match cannot start: {0}")]
    Setup(&'static str),
    /// A seat was named that is not played here.
    #[error("seat {0} is not played on this peer")]
    NotLocal(u8),
    /// ggrs refused something.
    #[error("ggrs: {0}")]
    Session(#[from] GgrsError),
    /// ggrs asked for a tick that is no longer kept.
    #[error(transparent)]
    Rewind(#[from] RewindError),
}

type Sink = Box<dyn Write + Send + Sync>;

/// One peer of a match.
pub struct Driver<T: Transport> {
    transport: T,
    /// Each other peer's address and lowest seat.
    peers: Vec<(T::Address, u8)>,
    locals: Vec<(u8, InputQueue)>,
    session: P2PSession<GgrsConfig<usize>>,
    first_tick: Tick,
    settings: Settings,
    timeline: Timeline,
    links: Links,
    agreement: Agreement,
    recorder: Option<Recorder<Sink>>,
    desync: Option<Desync>,
}

impl<T: Transport> Driver<T> {
    /// A peer of a match that starts from `world`. Every peer needs the same world and the same order of seats.
    pub fn new(
        mut world: World,
        transport: T,
        seats: impl IntoIterator<Item = Seat<T::Address>>,
        settings: &Settings,
    ) -> Result<Self, DriverError> {
        let seats: Vec<_> = seats.into_iter().collect();
        if seats.len() > limits::SEATS || !seats.contains(&Seat::Local) {
            return Err(DriverError::Setup("it needs a local seat, and can have 32 seats in all"));
        } else if settings.input_delay.max(settings.max_prediction) > MAX_WINDOW {
            return Err(DriverError::Setup("the input delay and the prediction window can each be up to 30 ticks"));
        }
        let builder = session_builder(&world, seats.len())?.with_input_delay(settings.input_delay);
        let mut builder = builder.with_max_prediction_window(settings.max_prediction);
        let (mut peers, mut locals) = (Vec::<(T::Address, u8)>::new(), Vec::new());
        for (who, seat) in seats.into_iter().zip(0..) {
            let player = match who {
                Seat::Local => {
                    locals.push((seat, InputQueue::default()));
                    PlayerType::Local
                }
                Seat::Remote(address) => {
                    PlayerType::Remote(peers.iter().position(|peer| peer.0 == address).unwrap_or_else(|| {
                        peers.push((address, seat));
                        peers.len() - 1
                    }))
                }
            };
            builder = builder.add_player(player, seat.into())?;
        }
        world.set_history(0);
        let (first_tick, links) = (world.tick(), Links::new(short(world.hash()), peers.len()));
        Ok(Self {
            transport,
            locals,
            session: builder.start_p2p_session(links.mailbox.clone())?,
            first_tick,
            settings: settings.clone(),
            timeline: Timeline::new(world),
            links,
            agreement: Agreement::new(first_tick, peers.len()),
            peers,
            recorder: None,
            desync: None,
        })
    }

    /// The world as this peer now predicts it. Draw this.
    pub fn world(&self) -> &World {
        &self.timeline.world
    }

    /// The last tick for which every seat's input is known. It will never be rolled back.
    pub fn confirmed_tick(&self) -> Tick {
        self.timeline.confirmed
    }

    /// The last tick whose hash is known to be the same on all peers.
    pub fn agreed_tick(&self) -> Tick {
        self.agreement.agreed
    }

    /// The desync, if there has been one.
    pub fn desync(&self) -> Option<&Desync> {
        self.desync.as_ref()
    }

    /// Running totals.
    pub fn stats(&self) -> Stats {
        self.timeline.stats
    }

    /// Sets a local seat's held controls, and queues the input's command if it has one.
    ///
    /// Queued commands go out one a tick, in order, and each runs exactly once however the match stalls.
    pub fn input(&mut self, seat: u8, input: Input) -> Result<(), DriverError> {
        self.locals
            .iter_mut()
            .find(|local| local.0 == seat)
            .map(|local| local.1.push(input))
            .ok_or(DriverError::NotLocal(seat))
    }

    /// Ends the match at a tick that the world has not passed. Keep calling [`advance`](Self::advance) until
    /// [`agreed_tick`](Self::agreed_tick) gets there, and a little longer for the other peers' sake.
    pub fn stop_at(&mut self, tick: Tick) {
        self.timeline.last_tick = tick.max(self.timeline.position).min(self.timeline.last_tick);
    }

    /// Records confirmed ticks from now on.
    pub fn record(&mut self, sink: impl Write + Send + Sync + 'static) -> io::Result<()> {
        let start = self.timeline.world_at(self.timeline.confirmed).map_err(io::Error::other)?;
        self.recorder = Some(Recorder::new(Box::new(sink) as Sink, &start)?);
        Ok(())
    }

    /// Completes the replay, if one is being recorded.
    pub fn finish_recording(&mut self) -> io::Result<()> {
        self.recorder.take().map_or(Ok(()), |recorder| recorder.finish().map(drop))
    }

    /// Calls `fault` after every run of a tick, to test that a desync is caught.
    pub fn plant_fault(&mut self, tick: Tick, fault: impl Fn(&mut World) + Send + Sync + 'static) {
        self.timeline.fault = Some((tick, Box::new(fault)));
    }

    /// Runs the match for one tick's worth of time. The world moves on by one tick, or by none in a stall.
    pub fn advance(&mut self) -> Result<Vec<Notice>, DriverError> {
        let mut notices = Vec::new();
        self.receive();
        self.session.poll_remote_clients();
        self.session.events().for_each(drop);
        let running = self.session.current_state() == SessionState::Running;
        let unagreed = self.world().tick() - self.agreement.agreed;
        let before = self.timeline.position;
        if running && (unagreed < UNAGREED_TICKS || before >= self.timeline.last_tick) {
            self.timeline.world.set_history(unagreed as usize + 1);
            self.offer_inputs()?;
            carry_out(&mut self.timeline, self.session.advance_frame()?)?;
            self.publish(&mut notices);
        }
        self.timeline.stats.stalls +=
            u64::from(running && self.timeline.position == before && before < self.timeline.last_tick);
        self.compare(&mut notices)?;
        for (peer, (address, _)) in self.peers.iter().enumerate() {
            let datagram = self.links.pack(peer, self.agreement.outgoing(peer), !running);
            self.timeline.stats.bytes_sent += datagram.len() as u64;
            self.transport.send(address, &datagram);
        }
        Ok(notices)
    }

    fn receive(&mut self) {
        while let Some((from, bytes)) = self.transport.receive() {
            let peer = self.peers.iter().position(|peer| peer.0 == from);
            match peer.and_then(|peer| Some((peer, self.links.unpack(peer, &bytes)?))) {
                Some((peer, hashes)) => self.agreement.incoming(peer, &hashes),
                None => self.timeline.stats.datagrams_dropped += 1,
            }
        }
    }

    fn offer_inputs(&mut self) -> Result<(), GgrsError> {
        let frame = self.session.current_frame();
        self.locals
            .iter_mut()
            .try_for_each(|(seat, queue)| self.session.add_local_input((*seat).into(), queue.for_frame(frame)))
    }

    fn publish(&mut self, notices: &mut Vec<Notice>) {
        let up_to = self.first_tick + confirmed_frames(&self.session);
        while let Some((frame, hash)) = self.timeline.confirm_next(up_to, notices) {
            if let Err(cause) = self.write_down(&frame) {
                self.recorder = None;
                notices.push(Notice::RecordingStopped(cause));
            }
            self.agreement.confirm(frame, hash);
        }
        self.timeline.predict(notices);
        if let Err(table) = self.timeline.world.audit_slice(self.settings.audit_records) {
            self.settings.audit_records = 0;
            notices.push(Notice::AuditFailed(table));
        }
    }

    fn write_down(&mut self, frame: &Frame) -> io::Result<()> {
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        recorder.record(frame)?;
        if recorder.wants_keyframe() {
            recorder.keyframe(&self.timeline.world_at(frame.tick).map_err(io::Error::other)?)?;
        }
        Ok(())
    }

    fn compare(&mut self, notices: &mut Vec<Notice>) -> Result<(), RewindError> {
        let Some(Dispute { frame, ours, theirs }) = self.agreement.compare().filter(|_| self.desync.is_none()) else {
            return Ok(());
        };
        let mut all: Vec<(u8, u64)> = self.peers.iter().map(|peer| peer.1).zip(theirs).collect();
        all.extend(self.locals.first().map(|local| (local.0, ours)));
        all.sort_unstable();
        let has_majority = |&hash: &u64| 2 * all.iter().filter(|peer| peer.1 == hash).count() > all.len();
        let right = match all.iter().map(|peer| peer.1).find(has_majority) {
            Some(hash) => hash,
            None => {
                let mut clean = self.timeline.world_at(frame.tick - 1)?;
                clean.step(&frame.inputs, &frame.controls);
                short(clean.hash())
            }
        };
        let desync = Desync {
            tick: frame.tick,
            odd_peers: all.iter().filter(|peer| peer.1 != right).map(|peer| peer.0).collect(),
        };
        notices.push(Notice::Desync(self.desync.insert(desync).clone()));
        Ok(())
    }
}
