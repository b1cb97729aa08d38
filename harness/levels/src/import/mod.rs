//! Levels from LDtk projects and Tiled maps.
//!
//! A reader turns the editor's files into rooms of grids and entities, a mapping says what those are in the game, and
//! the result is written as a level file. The same files give the same bytes on any machine, and whatever the level
//! does not carry is listed.

mod convert;
mod geometry;
mod guess;
mod inputs;
mod ldtk;
mod mapping;
mod model;
mod outline;
pub(crate) mod stamp;
mod template;
mod tiled;
mod tiles;
mod write;

use std::path::{Path, PathBuf};

use tickwire_sim::{Rules, limits};

use self::inputs::Inputs;
use self::mapping::Mapping;
use crate::files::schema::LevelSchema;
use crate::files::{Diagnostic, Diagnostics, Loaded, Source, check_level, compile_level};

/// The most cells that an import's grids can hold together. What objects copy from templates and tiles counts too.
pub const MAX_CELLS: usize = 1 << 25;
/// The most walls that are not whole tiles, and the most wires, that an import can make.
pub const MAX_PARTS: usize = 1 << 20;

/// A level that was imported.
#[derive(Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The level file.
    pub text: String,
    /// The level compiled, with the warnings of the mapping and of [`check_level`].
    pub loaded: Loaded,
    /// The mapping that was guessed, if none was given.
    pub guess: Option<String>,
    /// What was left out or approximated, each with how often.
    pub skipped: Vec<(String, usize)>,
    /// Every file that was read, apart from the mapping.
    pub files: Vec<PathBuf>,
}

/// Makes one level from LDtk projects, Tiled maps and Tiled worlds. `output` is the level's file, which is not written. If an
/// earlier import is there, its scale, ids, keys and rooms' origins are kept, so that saved games hold.
///
/// ```no_run
/// use tickwire_levels::files::Source;
///
/// let mapping = Source::read("dungeon.map.toml".as_ref())?;
/// let rules = tickwire_sim::Rules::standard();
/// let level = tickwire_levels::import::import(&rules, &["dungeon.ldtk"], Some(mapping), "dungeon.toml".as_ref())?;
/// std::fs::write("dungeon.toml", level.text)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn import(
    rules: &Rules,
    files: &[impl AsRef<Path>],
    mapping: Option<Source>,
    output: &Path,
) -> Result<Imported, Diagnostics> {
    let schema = LevelSchema::of(rules).with_placings();
    let mut inputs = Inputs::default();
    let project = inputs.project(&files.iter().map(AsRef::as_ref).collect::<Vec<_>>())?;
    if project.rooms.len() > limits::RECIPES {
        let why = format!("it has more than {} maps, which is the limit of rooms", limits::RECIPES);
        return Err(Diagnostic::about(&project.file, &why).into());
    }
    let earlier = output.is_file().then(|| Source::read(output).ok()).flatten().filter(stamp::is_imported);
    let earlier = earlier.and_then(|source| compile_level(rules, source).ok()).map(|loaded| loaded.content);
    let guessed = |layout| {
        let guess = guess::guess(&project, &schema, layout);
        Mapping::read(Source::new("the guessed mapping", &guess), &schema, true).map(|mapping| (mapping, Some(guess)))
    };
    let (mut mapping, mut guess) = match mapping {
        Some(source) => (Mapping::read(source, &schema, false)?, None),
        None => guessed(None)?,
    };
    let layout = convert::survey(rules, &schema, &project, &mapping, earlier.as_deref())?;
    if guess.is_some() && earlier.is_some() {
        (mapping, guess) = guessed(Some(&layout))?;
    }
    let (level, mut skip_log) = convert::convert(rules, &schema, &project, &mapping, &layout, earlier.as_deref())?;
    skip_log.extend(inputs.skip_log);
    let skipped = skip_log.into_list();
    let text = stamp::stamped(&write::level(&level, &skipped));
    let Loaded { content, warnings } = check_level(rules, Source::new(output, &text))?;
    let warnings = mapping.unused(&project).into_iter().chain(warnings.iter().cloned()).collect();
    Ok(Imported { text, loaded: Loaded { content, warnings }, guess, skipped, files: inputs.files })
}
