//! Levels and replays to load, check, verify and seek in. Each piece of work asserts its own result.

use std::io::Cursor;
use std::sync::Arc;

use tickwire_harness::bots::Bot;
use tickwire_harness::files::{Source, compile_level};
use tickwire_replay::{Frame, Playback, Recorder, verify};
use tickwire_sim::{Content, Digest, Input, Rules, Tick, World};

use crate::scenes::{plots_level, plots_text};

const PLAYERS: u8 = 4;

/// The built-in level as the corpus has it, so that the workload stays the same when that level changes.
pub fn built_in_level() -> Arc<Content> {
    let text = include_str!("../../corpus/files/foundry.toml");
    compile_level(&Rules::standard(), Source::new("foundry.toml", text)).expect("the level is sound").content
}

/// A generated level in the forms that it is loaded from.
pub struct LevelFile {
    rules: Rules,
    text: String,
    content: Arc<Content>,
}

impl LevelFile {
    /// The [plots](crate::scenes::plots), with so many props.
    pub fn new(props: i32) -> Self {
        let rules = Rules::standard();
        let content = rules.compile(&plots_level(props)).expect("the generated level is sound");
        Self { rules, text: plots_text(props), content }
    }

    /// The level, compiled.
    pub fn content(&self) -> Arc<Content> {
        self.content.clone()
    }

    /// Starts a world from the level's canonical bytes, as a replay or a joining peer does.
    pub fn load(&self) -> World {
        let content = self.rules.load(self.content.as_bytes()).expect("canonical bytes load");
        assert_eq!(content.hash(), self.content.hash());
        World::with_seats(content, 1, PLAYERS)
    }

    /// Parses, checks and compiles the level's TOML.
    pub fn check(&self) {
        let loaded = compile_level(&self.rules, Source::new("plots.toml", &self.text)).expect("the text is sound");
        assert_eq!(loaded.content.hash(), self.content.hash());
    }
}

/// A replay of four ordinary bots.
pub struct Replay {
    rules: Rules,
    /// The file.
    pub bytes: Vec<u8>,
    /// Each tick's hash, from tick 0.
    hashes: Vec<Digest>,
}

impl Replay {
    /// Plays and records so many minutes, with keyframes.
    ///
    /// # Panics
    /// Unless the bots had a command succeed every ten seconds each, on average.
    pub fn record(content: Arc<Content>, minutes: Tick) -> Self {
        let (ticks, mut world) =
            (minutes * 60 * Tick::from(content.tick_rate()), World::with_seats(content, 1, PLAYERS));
        let mut bots: Vec<Bot> = (0..PLAYERS).map(|seat| Bot::new(1, seat)).collect();
        let mut recorder = Recorder::new(Vec::new(), &world).expect("a Vec takes any bytes");
        let (mut hashes, mut successes) = (vec![world.hash()], 0);
        for _ in 0..ticks {
            let inputs: Vec<Input> = bots.iter_mut().map(|bot| bot.think(&world)).collect();
            successes +=
                world.step(&inputs, &[]).iter().filter(|event| event.what.name() == "succeeded").count() as u64;
            recorder.record(&Frame::new(&world, &inputs, &[])).expect("the ticks are in order");
            if recorder.wants_keyframe() {
                recorder.keyframe(&world).expect("the world is at the last tick");
            }
            hashes.push(world.hash());
        }
        assert!(successes >= minutes * 6 * u64::from(PLAYERS), "only {successes} commands succeeded");
        Self { rules: world.rules().clone(), bytes: recorder.finish().expect("a Vec takes any bytes"), hashes }
    }

    /// Its last tick.
    pub fn ticks(&self) -> Tick {
        self.hashes.len() as Tick - 1
    }

    /// Runs all of it, comparing every tick.
    pub fn verify(&self) {
        let report = verify(&self.rules, &self.bytes[..]);
        assert!(report.error.is_none() && !report.truncated, "{report:?}");
        assert_eq!(report.reached, Some((self.ticks(), self.hashes[self.ticks() as usize])));
    }

    /// Opens it at its start.
    pub fn open(&self) -> Playback<Cursor<&[u8]>> {
        Playback::open(&self.rules, Cursor::new(&self.bytes[..])).expect("the replay is whole")
    }

    /// Seeks to the tick before the last keyframe, which is as far from a keyframe as a tick can be.
    pub fn seek(&self, playback: &mut Playback<Cursor<&[u8]>>) {
        let tick = self.ticks() - 1;
        playback.seek(tick).expect("the replay has that tick");
        assert_eq!(playback.world().hash(), self.hashes[tick as usize]);
    }
}
