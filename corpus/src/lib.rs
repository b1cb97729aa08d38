//! Files that released builds wrote, and what each must give for ever, on every platform.
//!
//! A replay `NAME.twr` has its level, with any Lua. `NAME.snapshot`, `NAME.save` and `NAME.twd` are a snapshot, a saved game
//! and a desync report from the middle of it. `NAME.script`, if there is one, played it. Names that begin with `rules2-` are of
//! rules 2, and the rest of rules 1. `pinned.txt` has what the files give. Add files and lines, and change none.

mod game;
mod moving;

use std::error::Error;
use std::io::Cursor;
use std::sync::Arc;

use tickwire_replay::{Frame, Playback, Recorder, Report, summarise};
use tickwire_sim::internal::plant_quirk;
use tickwire_sim::{Rules, SavedGame, Tick, World};

/// Each file's name and bytes, in order of name.
pub const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
const PINNED: &str = include_str!("../pinned.txt");

/// How long a saved game is played on for.
const AFTER_LOADING: Tick = 120;

/// How much of each replay goes into a new one. None changes level that early.
const RECORDED: Tick = 150;

/// A result, or any error.
pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// The files with an extension, by their names without it.
pub fn files(extension: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES.iter().filter_map(move |&(name, bytes)| Some((name.strip_suffix(extension)?.strip_suffix('.')?, bytes)))
}

/// The built-in rules, or the corpus's own game if the replay is of that.
pub fn rules_of(replay: &[u8]) -> Outcome<Rules> {
    let versions = summarise(replay)?.versions;
    Ok(if versions.game == game::GAME { game::rules(versions.game_version) } else { Rules::standard() })
}

/// The replay of a name, at its start.
pub fn playback(name: &str) -> Outcome<Playback<Cursor<&'static [u8]>>> {
    let (_, bytes) = files("twr").find(|file| file.0 == name).ok_or("there is no replay of that name")?;
    Ok(Playback::open(&rules_of(bytes)?, Cursor::new(bytes))?)
}

fn end_of(world: &World) -> Outcome<String> {
    if world.audit() != world.hash() {
        return Err("the running hash differs from the audit".into());
    }
    Ok(format!("tick {} hash {}", world.tick(), world.hash()))
}

/// Checks every tick of a replay, and says where it ends.
pub fn verify(replay: &[u8]) -> Outcome<String> {
    let mut playback = Playback::open(&rules_of(replay)?, replay)?;
    while playback.step()?.is_some() {}
    if playback.is_complete() { end_of(playback.world()) } else { Err("it is cut short".into()) }
}

/// Whether a replay would come out otherwise with one of rules 1's oddities, by its place in `Quirk`.
pub fn depends_on_quirk(replay: &[u8], place: usize) -> Outcome<bool> {
    let mut playback = Playback::open(&rules_of(replay)?, replay)?;
    let mut world = playback.world().clone();
    plant_quirk(&mut world, place);
    while let Some(frame) = playback.step()? {
        if !Arc::ptr_eq(world.content(), playback.world().content()) {
            world = world.travel(playback.world().content().clone())?.world;
        }
        world.step(&frame.inputs, &frame.controls);
        if !frame.matches(&world) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// It must be its replay's state, be written back the same, and run on as the replay does.
fn restore(name: &str, snapshot: &[u8]) -> Outcome<String> {
    let mut playback = playback(name)?;
    let mut world = World::restore(playback.world().content().clone(), snapshot)?;
    let restored = end_of(&world)?;
    playback.seek(world.tick())?;
    if playback.world().snapshot() != world.snapshot() {
        return Err("it is not its replay's state".into());
    }
    while let Some(frame) = playback.step()?.filter(|_| playback.world().content().hash() == world.content().hash()) {
        world.step(&frame.inputs, &frame.controls);
        frame.matches(&world).then_some(()).ok_or("it does not run on as its replay does")?;
    }
    Ok(restored)
}

/// It plays on under the newest rules, so what is pinned is what it holds, and that a world takes it all in.
fn load(name: &str, save: &[u8]) -> Outcome<String> {
    let start = playback(name)?.world().clone();
    let players = start.seats().map(|(_, player)| player);
    let save = SavedGame::from_bytes(save)?;
    let mut arrival = World::load(start.content().clone(), &save, players)?;
    for _ in 0..AFTER_LOADING {
        arrival.world.step(&[], &[]);
    }
    end_of(&arrival.world)?;
    let mut hasher = blake3::Hasher::new();
    for record in &save.records {
        hasher.update(record.table.as_bytes()).update(&record.key.to_bytes()).update(&record.value.to_bytes());
    }
    let digest = hasher.finalize();
    Ok(format!("{} records {digest}, {} left behind", save.records.len(), arrival.left_behind.len()))
}

fn explain(report: &[u8]) -> Outcome<String> {
    let report = Report::read(report)?;
    let differences: Vec<String> = report.differences().iter().map(ToString::to_string).collect();
    Ok(format!("after {}: {}, {}", verify(&report.lead_up)?, report.fault().name(), differences.join("; ")))
}

/// The lines that `pinned.txt` must have.
pub fn lines() -> Outcome<Vec<String>> {
    let line = |&(file, bytes): &(&str, &[u8])| {
        let outcome = match file.rsplit_once('.')? {
            (_, "twr") => verify(bytes),
            (name, "snapshot") => restore(name, bytes),
            (name, "save") => load(name, bytes),
            (_, "twd") => explain(bytes),
            _ => return None,
        };
        Some(outcome.map(|line| format!("{file} {line}")).map_err(|cause| format!("{file}: {cause}").into()))
    };
    FILES.iter().filter_map(line).collect()
}

/// Compares what the files give here with what is pinned.
pub fn check() -> Outcome<String> {
    let (found, pinned) = (lines()?, PINNED.lines().collect::<Vec<_>>());
    match (0..found.len().max(pinned.len())).find(|&at| found.get(at).map(String::as_str) != pinned.get(at).copied()) {
        Some(at) => Err(format!("pinned: {:?}\n found: {:?}", pinned.get(at), found.get(at)).into()),
        None => Ok(format!("{} files give their pinned hashes", found.len())),
    }
}

/// A new replay, made here: the start of each stored one that has a snapshot and the built-in rules, with its inputs and another seed.
pub fn record(seed: u64) -> Outcome<Vec<u8>> {
    let mut recording: Option<(World, Recorder<Vec<u8>>)> = None;
    for (name, _) in files("snapshot").filter(|file| !file.0.ends_with("game")) {
        let mut playback = playback(name)?;
        let level = playback.world().content().clone();
        let (mut world, mut recorder) = match recording.take() {
            Some((before, mut recorder)) => {
                let world = before.travel(level.clone())?.world;
                recorder.begin_segment(&world).map(|()| (world, recorder))?
            }
            None => {
                let world = World::with_seats(level.clone(), seed, 3);
                Recorder::new(Vec::new(), &world).map(|recorder| (world, recorder))?
            }
        };
        while let Some(frame) = playback.step()?.filter(|frame| frame.tick <= RECORDED) {
            world.step(&frame.inputs, &frame.controls);
            recorder.record(&Frame::new(&world, &frame.inputs, &frame.controls))?;
        }
        recording = Some((world, recorder));
    }
    Ok(recording.ok_or("there are no replays")?.1.finish()?)
}
