//! Reads an import's files within its limits, and tells their formats apart by what they hold.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::model::{Project, SkipLog};
use super::{MAX_CELLS, ldtk, tiled};
use crate::collect::CollectOrdered;
use crate::files::kind::FileKind;
use crate::files::unicode::nfc;
use crate::files::{Diagnostic, MAX_FILE_BYTES, Source};

const MAX_FILES: usize = 16_384;
/// The most JSON objects or XML elements in one file.
pub(super) const MAX_ELEMENTS: usize = 1 << 22;

#[derive(Default)]
pub(super) struct Inputs {
    pub(super) files: Vec<PathBuf>,
    pub(super) skip_log: SkipLog,
    pub(super) assets: tiled::AssetCache,
    pub(super) projects: tiled::Projects,
    bytes: usize,
    cells: usize,
    /// How many entities LDtk levels have had.
    pub(super) entities: usize,
}

/// The keys that tell one JSON format from another.
#[derive(Default, Deserialize)]
#[serde(default)]
struct FormatKeys {
    levels: Option<IgnoredAny>,
    worlds: Option<IgnoredAny>,
    #[serde(rename = "layerInstances")]
    layer_instances: Option<IgnoredAny>,
    layers: Option<IgnoredAny>,
    tilewidth: Option<IgnoredAny>,
    maps: Option<IgnoredAny>,
    patterns: Option<IgnoredAny>,
}

impl Inputs {
    pub(super) fn project(&mut self, paths: &[&Path]) -> Result<Project, Diagnostic> {
        let (projects, maps): (Vec<&Path>, Vec<&Path>) = paths.iter().partition(|path| tiled::is_project(path));
        for path in projects {
            tiled::use_project(self, path)?;
        }
        let first = maps.first().or(paths.first()).copied().unwrap_or(Path::new(""));
        let mut rooms = Vec::new();
        for path in &maps {
            let source = self.read(path)?;
            let keys = match source.text().trim_start().bytes().next() {
                Some(b'<') if FileKind::of_text(source.text()) != Some(FileKind::Page) => {
                    FormatKeys { layers: Some(IgnoredAny), tilewidth: Some(IgnoredAny), ..FormatKeys::default() }
                }
                Some(b'{') => json(&source)?,
                _ => FormatKeys::default(),
            };
            match keys {
                FormatKeys { levels: Some(_), .. } | FormatKeys { worlds: Some(_), .. } => {
                    rooms.extend(ldtk::project(self, &source)?)
                }
                FormatKeys { layer_instances: Some(_), .. } => rooms.push(ldtk::lone_level(self, &source)?),
                FormatKeys { layers: Some(_), tilewidth: Some(_), .. } => {
                    rooms.push(tiled::room(self, &source, maps.len() > 1)?)
                }
                FormatKeys { maps: Some(_), .. } | FormatKeys { patterns: Some(_), .. } => {
                    rooms.extend(tiled::world(self, &source)?)
                }
                _ => return Err(not_an_editors(&source)),
            }
        }
        if rooms.is_empty() {
            return Err(Diagnostic::about(first, &"there are no levels or maps in it"));
        }
        Ok(Project { name: stem(&first.to_string_lossy()), file: first.into(), rooms })
    }

    pub(super) fn read(&mut self, path: &Path) -> Result<Source, Diagnostic> {
        let source = Source::read(path)?;
        self.bytes += source.text().len();
        self.files.push(path.into());
        if self.bytes > MAX_FILE_BYTES || self.files.len() > MAX_FILES {
            let limit = format!("an import can read {MAX_FILES} files and {} MiB in all", MAX_FILE_BYTES >> 20);
            return Err(Diagnostic::about(path, &limit));
        }
        Ok(source)
    }

    /// Counts cells against the limit, before any memory is taken for them.
    pub(super) fn reserve(&mut self, cells: u64) -> Result<usize, String> {
        let fits = usize::try_from(cells).ok().filter(|&cells| cells <= MAX_CELLS - self.cells);
        let cells = fits.ok_or_else(|| format!("this takes the import past its limit of {MAX_CELLS} cells"))?;
        self.cells += cells;
        Ok(cells)
    }
}

/// The files in a folder that an editor lists, in order: all but those whose names begin with a dot.
pub(super) fn names_in(folder: &Path) -> Vec<String> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let names = entries.filter(|entry| entry.path().is_file()).filter_map(|file| file.file_name().into_string().ok());
    names.filter(|name| !name.starts_with('.')).collect_set().into_iter().collect()
}

fn not_an_editors(source: &Source) -> Diagnostic {
    let unknown = || Diagnostic::about(&source.path, &"this is not an LDtk project, a Tiled map or a Tiled world");
    source.wrong_kind(FileKind::EditorFile).unwrap_or_else(unknown)
}

pub(super) fn json<T: DeserializeOwned>(source: &Source) -> Result<T, Diagnostic> {
    let text = source.text();
    if text.matches('{').nth(MAX_ELEMENTS).is_some() {
        return Err(Diagnostic::about(&source.path, &format_args!("it has more than {MAX_ELEMENTS} objects")));
    }
    serde_json::from_str(text).map_err(|error| {
        let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = line + error.column().saturating_sub(1);
        let message = error.to_string();
        source.error(at..at + 1, message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause))
    })
}

/// An error about one layer of a file.
pub(super) fn in_layer(file: &Path, layer: &str, why: impl Display) -> Diagnostic {
    Diagnostic::about(file, &format_args!("in the layer `{layer}`, {why}"))
}

/// A file's name without its folder or an editor's extensions: `maps/cave.tmx.json` gives `cave`.
pub(super) fn stem(path: &str) -> String {
    let mut name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let is_editors = |ending: &str| {
        ["json", "ldtk", "ldtkl", "lua", "tj", "tmj", "tmx", "tsj", "tsx", "tx", "world", "xml"]
            .contains(&&*ending.to_ascii_lowercase())
    };
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(rest, ending)| !rest.is_empty() && is_editors(ending)) {
        name = rest;
    }
    nfc(name)
}
