//! A level, from bytes that the host supplies. Nothing here looks at a disk.

use std::sync::Arc;

use tickwire_levels::files::{BUILTIN_LEVEL, Diagnostics, Source, barrow, check_level, compile_level};
use tickwire_levels::internal::files_named;
use tickwire_sim::{self as sim, Bounds, Content, Rules, SavedGame, Severity};

use crate::frame::float;
use crate::{ErrorKind, Result, Vec3};

/// A compiled level. It never changes, and any number of sessions can share it.
#[derive(Clone, Debug)]
pub struct Level {
    pub(crate) content: Arc<Content>,
    pub(crate) saved_game: Option<Arc<SavedGame>>,
}

/// One of a level's files: TOML, JSON or Lua.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LevelFile {
    /// Its path. The files that it names are found relative to that.
    pub path: String,
    /// What it holds.
    pub bytes: Vec<u8>,
}

/// A mistake in a level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Whether it stops the level from loading. Otherwise it is a warning.
    pub is_error: bool,
    /// The path of the file.
    pub path: String,
    /// The line, counting from 1, or 0 for the file as a whole.
    pub line: u32,
    /// What is wrong.
    pub message: String,
}

/// A space of its own, which portals join to others.
#[derive(Clone, Debug, PartialEq)]
pub struct Room {
    /// Its id in the level.
    pub key: String,
    /// The height of its ground, which has no edge.
    pub floor: f32,
    /// Its walls, steps and slopes.
    pub solids: Vec<Solid>,
}

/// A wall, a block or a slope. Its sides are upright.
#[derive(Clone, Debug, PartialEq)]
pub struct Solid {
    /// The four corners of its top, in order round it.
    pub corners: Vec<Vec3>,
    /// The height of its underside.
    pub bottom: f32,
}

fn source_of(files: &[LevelFile]) -> Result<std::result::Result<Source, Diagnostics>> {
    let (first, others) = files.split_first().ok_or_else(|| ErrorKind::BadArgument.because("no file was given"))?;
    let read = |file: &LevelFile| Source::from_bytes(file.path.replace('\\', "/").as_ref(), &file.bytes);
    let whole = || Ok(read(first)?.among(others.iter().map(read).collect::<std::result::Result<_, _>>()?));
    Ok(whole())
}

fn solid(corners: [sim::Vec3; 4], bounds: &Bounds) -> Solid {
    Solid { corners: corners.map(Vec3::of).into(), bottom: float(bounds.min.z) }
}

impl Level {
    /// Compiles a level. The first file is the level, and the rest are all that it includes or lists as scripts.
    pub fn load(rules: &Rules, files: &[LevelFile]) -> Result<Self> {
        let loaded = source_of(files)?.and_then(|source| compile_level(rules, source));
        Ok(loaded.map_err(|problems| ErrorKind::BadLevel.because(problems))?.content.into())
    }

    /// The files that one of a level's files includes or lists as scripts, by path from its folder. Fetch those for `load`.
    pub fn dependencies(file: &LevelFile) -> Vec<String> {
        Source::from_bytes(file.path.as_ref(), &file.bytes).map(|source| files_named(&source)).unwrap_or_default()
    }

    /// Lists the errors and the warnings of a level's files, as the command line's `check` does.
    pub fn check(rules: &Rules, files: &[LevelFile]) -> Result<Vec<Problem>> {
        let checked = source_of(files)?.and_then(|source| check_level(rules, source));
        let found = checked.map_or_else(|problems| problems, |loaded| loaded.warnings);
        let problems = found.iter().map(|it| Problem {
            is_error: it.severity == Severity::Error,
            path: it.file.clone(),
            line: it.line.unwrap_or(0) as u32,
            message: it.message.clone(),
        });
        Ok(problems.collect())
    }

    /// One of the levels that come with Tickwire: `foundry` or `barrow`.
    pub fn embedded(rules: &Rules, name: &str) -> Result<Self> {
        let source = match name {
            "foundry" => Source::new("foundry.toml", BUILTIN_LEVEL),
            "barrow" => barrow(),
            _ => return Err(ErrorKind::BadArgument.because(format_args!("{name:?} is not `foundry` or `barrow`"))),
        };
        Ok(compile_level(rules, source).map_err(|problems| ErrorKind::BadLevel.because(problems))?.content.into())
    }

    /// This level as a saved game has it. Give that to `alone` or `host` to go on from there, with the saved seed.
    pub fn with_saved_game(&self, bytes: &[u8]) -> Result<Self> {
        let saved_game = SavedGame::from_bytes(bytes).map_err(|cause| ErrorKind::BadFile.because(cause))?;
        Ok(Self { content: self.content.clone(), saved_game: Some(saved_game.into()) })
    }

    /// What it is called.
    pub fn name(&self) -> String {
        self.content.name().into()
    }

    /// Its hash, in hex. Levels with one hash play alike.
    pub fn hash(&self) -> String {
        self.content.hash().to_string()
    }

    /// How many ticks it runs a second.
    pub fn tick_rate(&self) -> u32 {
        self.content.tick_rate()
    }

    /// Its rooms. A pose's `room` is a place in this list.
    pub fn rooms(&self) -> Vec<Room> {
        let room =
            |def: &tickwire_sim::RoomDef| Room { key: def.id.to_string(), floor: float(def.floor), solids: Vec::new() };
        let mut rooms: Vec<Room> = self.content.rooms().map(|(_, def)| room(def)).collect();
        for (room, bounds) in self.content.solids() {
            let Bounds { min, max } = *bounds;
            let corners = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y)];
            rooms[room.index()].solids.push(solid(corners.map(|(x, y)| sim::Vec3::new(x, y, max.z)), bounds));
        }
        for (room, hull) in self.content.hulls() {
            rooms[room.index()].solids.push(solid(hull.corners(), &hull.bounds()));
        }
        rooms
    }
}
