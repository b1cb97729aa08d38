//! The ways in which a soak plays one seed: bots offline, bots over a bad network, and a script.

use std::sync::Arc;

use tickwire_levels::internal::{Line, Scribe};
use tickwire_replay::{Playback, ReplayError, Report};
use tickwire_sim::{Content, Input, Tick, World};

use super::coverage::Coverage;
use super::mischief::Mischief;
use super::watch::{Failing, Kind, REWIND, Watch, expect, guarded};
use crate::bots::Bot;
use crate::cli::Game;
use crate::cli::audit::Audit;
use crate::cli::demo::rough;
use crate::files::{Diagnostics, Source};
use crate::script::Script;
use crate::synctest::SyncTest;

pub(super) struct Bench<'a> {
    pub(super) game: &'a Game,
    pub(super) content: Arc<Content>,
    pub(super) seed: u64,
    /// The level's `always` and `never` lines.
    pub(super) standing: Vec<String>,
}

/// A failure, and what was played to reach it.
pub(super) struct Find {
    pub(super) seed: u64,
    pub(super) failing: Failing,
    pub(super) lines: Vec<Line>,
    /// For one over the network, the match's replay, and its desync report if it made one.
    pub(super) evidence: Option<(Vec<u8>, Option<Report>)>,
}

impl<'a> Bench<'a> {
    fn parse(&self, lines: impl Iterator<Item = String>, players: u8) -> Result<Option<Script>, Diagnostics> {
        let text = lines.collect::<Vec<_>>().join("\n");
        let source = (!text.is_empty()).then(|| Source::new("the `always` and `never` lines", &text));
        source.map(|source| Script::parse(source, &self.game.rules, &self.content, players)).transpose()
    }

    pub(super) fn standing_script(&self) -> Result<Option<Script>, Diagnostics> {
        self.parse(self.standing.iter().cloned(), 0)
    }

    fn watch(&self, world: &World, rewinds: bool) -> Result<Watch<'a>, Failing> {
        let (sync, standing) = (rewinds.then(|| SyncTest::new(REWIND)), self.standing_script().ok().flatten());
        let mut watch = Watch { sync, audit: Audit::new(self.game, world), standing };
        watch.look(world).map(|()| watch)
    }

    fn start(&self, seats: u8) -> World {
        World::with_seats(self.content.clone(), self.seed, seats)
    }

    pub(super) fn try_script(&self, script: &mut Script, players: u8, seen: &mut Coverage) -> Result<(), Failing> {
        guarded(|tick| {
            let mut world = self.start(players);
            let mut watch = self.watch(&world, true)?;
            seen.begin(&world);
            while expect(script, &world).map(|()| world.tick() < script.last_tick())? {
                *tick += 1;
                let (inputs, controls) = script.next(&world);
                watch.step(&mut world, &inputs, &controls)?;
                seen.note(&world);
            }
            Ok(())
        })
    }

    /// The failure that some lines lead to by a tick, if they are a script and lead to one.
    pub(super) fn try_lines(&self, lines: &[Line], players: u8, ticks: Tick, rewinds: bool) -> Option<Failing> {
        let mut script = self.parse(lines.iter().map(ToString::to_string), players).ok()?;
        let outcome = guarded(|tick| {
            let mut world = self.start(players);
            let mut watch = self.watch(&world, rewinds)?;
            (1..=ticks).try_for_each(|next| {
                *tick = next;
                let (inputs, controls) = script.as_mut().map(|script| script.next(&world)).unwrap_or_default();
                watch.step(&mut world, &inputs, &controls)
            })
        });
        outcome.err()
    }

    pub(super) fn try_seed(&self, seats: u8, ticks: Tick, seen: &mut Coverage) -> Option<Find> {
        self.offline(seats, ticks, seen).or_else(|| self.online(seats, ticks, seen))
    }

    fn offline(&self, seats: u8, ticks: Tick, seen: &mut Coverage) -> Option<Find> {
        let (mut scribe, mut mischief) = (Scribe::default(), Mischief::new(self.seed, seats));
        let mut bots: Vec<Bot> = (0..seats).map(|seat| Bot::new(self.seed, seat)).collect();
        let outcome = guarded(|tick| {
            let mut world = self.start(seats);
            let mut watch = self.watch(&world, true)?;
            seen.begin(&world);
            (1..=ticks).try_for_each(|next| {
                *tick = next;
                let control = mischief.control(&world);
                control.iter().for_each(|&(_, control)| scribe.control(&world, control));
                let think = |(seat, bot): (u8, &mut Bot)| match control {
                    Some((moving, _)) if moving == seat => Input::default(),
                    _ => scribe.input(&world, seat, &mischief.meddle(&world, seat, bot.think(&world))),
                };
                let inputs: Vec<Input> = (0..).zip(&mut bots).map(think).collect();
                watch.step(&mut world, &inputs, control.map(|control| control.1).as_slice())?;
                seen.note(&world);
                Ok(())
            })
        });
        outcome.err().map(|failing| Find { seed: self.seed, failing, lines: scribe.lines, evidence: None })
    }

    fn online(&self, peers: u8, ticks: Tick, seen: &mut Coverage) -> Option<Find> {
        let (mut scribe, mut evidence) = (Scribe::exact(), None);
        let outcome = guarded(|tick| {
            let failing = |tick: Tick, message: String| Failing { kind: Kind::Network, tick, message };
            *tick = ticks;
            let played =
                rough::play(&self.content, self.seed, peers, ticks).map_err(|it| failing(0, it.to_string()))?;
            let (replay, report) = &*evidence.insert((played.replay, played.report));
            seen.rollbacks += played.rollbacks;
            let unplayable = |error: ReplayError| failing(ticks, format!("the match's replay is not sound: {error}"));
            let mut playback = Playback::open(&self.game.rules, &replay[..]).map_err(unplayable)?;
            let mut watch = self.watch(playback.world(), false)?;
            let last = report.as_ref().map_or(Tick::MAX, |report| report.tick);
            while playback.world().tick() < last {
                let stepped = playback.step_with(|world, frame| {
                    *tick = frame.tick;
                    frame.controls.iter().for_each(|&control| scribe.control(world, control));
                    for (seat, _) in world.seats() {
                        scribe.input(world, seat, &frame.inputs.get(usize::from(seat)).copied().unwrap_or_default());
                    }
                    world.step(&frame.inputs, &frame.controls);
                });
                match stepped {
                    Ok(Some(_)) => watch.look(playback.world()).map(|()| seen.note(playback.world()))?,
                    Err(error) if report.is_none() => return Err(unplayable(error)),
                    _ => break,
                }
            }
            let end = Some((playback.world().tick(), playback.world().hash()));
            match report {
                Some(report) => Err(failing(report.tick, "the peers' states differ".into())),
                None if played.ends.iter().flatten().all(|&own| Some(own) == end) && *tick >= ticks => Ok(()),
                None => Err(failing(*tick, "the peers did not all end on the replay's last tick and hash".into())),
            }
        });
        outcome.err().map(|failing| Find { seed: self.seed, failing, lines: scribe.lines, evidence })
    }
}
