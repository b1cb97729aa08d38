//! The ways in which a soak plays one seed: bots offline, bots over a bad network, and a script.

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use tickwire_levels::files::{Diagnostics, Source};
use tickwire_levels::internal::{ScriptWriter, move_words};
use tickwire_levels::script::Script;
use tickwire_replay::{Playback, ReplayError, Report};
use tickwire_sim::limits::SEATS;
use tickwire_sim::{Content, Input, Rules, Tick, Vec3, World};

use super::checks::{Checks, SyncChecks};
use super::coverage::CoverageTracker;
use super::fuzzer::{InputFuzzer, SeatChange};
use super::{Case, Coverage, Failure, FailureKind};
use crate::audit::Check;
use crate::bots::Bot;
use crate::panics;
use crate::simulated_match::{MatchPlan, PeerAtTick};
use crate::workers::Isolation;

const LOSS: f64 = 0.2;
const LATENCY_MS: u32 = 80;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct BotsJob {
    pub(super) bots: u8,
    pub(super) ticks: Tick,
    /// The level's `always` and `never` lines.
    pub(super) invariants: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Job {
    Bots(BotsJob),
    /// One that is not a script passes.
    Script {
        case: Case,
        sync: SyncChecks,
    },
}

/// What came of a job.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Played {
    pub(super) failure: Option<Failure>,
    pub(super) coverage: Coverage,
    /// What the bots did on the way to a failure.
    pub(super) lines: Vec<String>,
    /// For one over the network, the match's replay, and its desync report if it made one.
    pub(super) replay: Option<Vec<u8>>,
    pub(super) report: Option<Report>,
}

/// What a run has come to. It outlives a panic.
#[derive(Default)]
struct Run {
    /// The tick that is being worked on.
    tick: Tick,
    coverage: CoverageTracker,
    writer: ScriptWriter,
    replay: Option<Vec<u8>>,
    report: Option<Report>,
}

#[derive(Clone, Default)]
struct SharedBuffer(Arc<Mutex<Vec<u8>>>);

impl Write for SharedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Plays one level with one seed.
#[derive(Clone)]
pub(super) struct Runner {
    pub(super) rules: Rules,
    pub(super) level: Arc<Content>,
    pub(super) seed: u64,
    pub(super) checks: Vec<Check>,
    pub(super) isolation: Isolation,
}

impl Runner {
    pub(super) fn parse(&self, source: Source, players: u8) -> Result<Script, Diagnostics> {
        Script::parse(source, &self.rules, &self.level, players)
    }

    pub(super) fn parse_invariants(&self, lines: &[String]) -> Result<Option<Script>, Diagnostics> {
        if lines.is_empty() {
            return Ok(None);
        }
        self.parse(Source::new("the `always` and `never` lines", &lines.join("\n")), 0).map(Some)
    }

    pub(super) fn case(&self, invariants: &[String], lines: &[String], players: u8, ticks: Tick) -> Case {
        let mut script = [invariants, lines].concat().join("\n");
        // A failure may need no input at all, and a script must have a line.
        if script.is_empty() {
            script = format!("1 p0 {}", move_words(&self.rules, &self.level, Vec3::ZERO));
        }
        Case { script, seed: self.seed, players, ticks }
    }

    pub(super) fn play(&self, job: &Job) -> Played {
        let mut run = Run::default();
        let outcome = panics::catch(|| match job {
            Job::Bots(job) => self.offline(job, &mut run).and_then(|()| self.online(job, &mut run)),
            Job::Script { case, sync } => self.script(case, *sync, &mut run),
        });
        let outcome = outcome.unwrap_or_else(|panic| {
            Err(Failure { kind: FailureKind::Panic, tick: run.tick, message: panic.to_string(), site: panic.location })
        });
        let coverage = run.coverage.coverage;
        match outcome {
            Ok(()) => Played { coverage, ..Played::default() },
            Err(failure) => Played {
                failure: Some(failure),
                coverage,
                lines: run.writer.lines,
                replay: run.replay,
                report: run.report,
            },
        }
    }

    fn script(&self, case: &Case, sync: SyncChecks, run: &mut Run) -> Result<(), Failure> {
        let Ok(script) = self.parse(Source::new("the script", &case.script), case.players) else { return Ok(()) };
        let mut world = World::with_seats(self.level.clone(), self.seed, case.players);
        let mut checks = Checks::begin(self, &world, sync, Some(script))?;
        run.coverage.begin(&world);
        while world.tick() < case.ticks {
            run.tick = world.tick() + 1;
            let (inputs, controls) = checks.script.as_mut().map(|script| script.next(&world)).unwrap_or_default();
            checks.step(&mut world, &inputs, &controls)?;
            run.coverage.note(&world);
        }
        Ok(())
    }

    fn begin_checks(&self, job: &BotsJob, world: &World, sync: SyncChecks) -> Result<Checks<'_>, Failure> {
        Checks::begin(self, world, sync, self.parse_invariants(&job.invariants).ok().flatten())
    }

    fn offline(&self, job: &BotsJob, run: &mut Run) -> Result<(), Failure> {
        let mut fuzzer = InputFuzzer::new(self.seed, job.bots);
        let mut bots: Vec<Bot> = (0..job.bots).map(|seat| Bot::new(self.seed, seat)).collect();
        let mut world = World::with_seats(self.level.clone(), self.seed, job.bots);
        let mut checks = self.begin_checks(job, &world, SyncChecks::ALL)?;
        run.coverage.begin(&world);
        while world.tick() < job.ticks {
            run.tick = world.tick() + 1;
            let change = fuzzer.seat_change(&world);
            if let Some(SeatChange { control, .. }) = change {
                run.writer.control(&world, control);
            }
            let think = |(seat, bot): (u8, &mut Bot)| match change {
                Some(change) if change.seat == seat => Input::default(),
                _ => run.writer.input(&world, seat, &fuzzer.mutate(&world, seat, bot.think(&world))),
            };
            let inputs: Vec<Input> = (0..).zip(&mut bots).map(think).collect();
            checks.step(&mut world, &inputs, change.map(|change| change.control).as_slice())?;
            run.coverage.note(&world);
        }
        Ok(())
    }

    /// One more peer joins a quarter of the way in, and the last of the first ones goes silent half way.
    fn match_plan(&self, &BotsJob { bots, ticks, .. }: &BotsJob) -> MatchPlan {
        MatchPlan {
            seed: self.seed,
            peers: bots,
            ticks,
            loss: LOSS,
            latency_ms: LATENCY_MS,
            is_lockstep: false,
            drops: Vec::from_iter((bots > 1).then(|| PeerAtTick { peer: bots - 1, tick: ticks.div_ceil(2) })),
            joins: Vec::from_iter((usize::from(bots) < SEATS).then(|| ticks.div_ceil(4))),
            planted: None,
        }
    }

    fn online(&self, job: &BotsJob, run: &mut Run) -> Result<(), Failure> {
        let failure = |tick: Tick, message: String| Failure::new(FailureKind::Network, tick, message);
        run.writer = ScriptWriter::exact();
        let buffer = SharedBuffer::default();
        let outcome = self.match_plan(job).play(&self.level, Box::new(buffer.clone()));
        let mut outcome = outcome.map_err(|cause| failure(0, cause.to_string()))?;
        run.coverage.coverage.rollbacks += outcome.rollbacks;
        run.report = outcome.reports.drain(..).min_by_key(|report| report.tick);
        let replay = run.replay.insert(std::mem::take(&mut *buffer.0.lock().unwrap_or_else(PoisonError::into_inner)));

        let unsound = |error: ReplayError| failure(job.ticks, format!("the match's replay is not sound: {error}"));
        let source: &mut dyn Read = &mut &replay[..];
        let mut playback = Playback::open(&self.rules, source).map_err(unsound)?;
        let mut checks = self.begin_checks(job, playback.world(), SyncChecks::NONE)?;
        let desync_tick = run.report.as_ref().map(|report| report.tick);
        let mut has_had_more = false;
        while playback.world().tick() < desync_tick.unwrap_or(Tick::MAX) {
            let stepped = playback.step_with(|world, frame| {
                run.tick = frame.tick;
                for &control in &frame.controls {
                    run.writer.control(world, control);
                }
                for (seat, _) in world.seats() {
                    run.writer.input(world, seat, &frame.inputs.get(usize::from(seat)).copied().unwrap_or_default());
                }
                world.step(&frame.inputs, &frame.controls);
            });
            match stepped {
                Ok(Some(_)) => checks.check_state(playback.world())?,
                Err(error) if desync_tick.is_none() => return Err(unsound(error)),
                _ => break,
            }
            // What the joiner makes possible is not what so many players can do.
            has_had_more |= playback.world().seats().count() > job.bots.into();
            if !has_had_more {
                run.coverage.note(playback.world());
            }
        }
        let end = playback.world();
        match desync_tick {
            Some(tick) => Err(failure(tick, "the peers' states differ".into())),
            None if end.tick() >= job.ticks && outcome.all_ended_on((end.tick(), end.hash())) => Ok(()),
            None => Err(failure(run.tick, "the peers did not all end on the replay's last tick and hash".into())),
        }
    }
}
