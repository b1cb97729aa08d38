//! Tells Tickwire's files apart by how they begin, whatever they are called.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// How much of a file is looked at.
const HEAD_BYTES: usize = 1 << 16;

const MAGICS: [(&[u8], FileKind); 4] = [
    (b"TWREPLAY", FileKind::Replay),
    (b"TWSNAP\r\n", FileKind::Snapshot),
    (b"TWSAVE\r\n", FileKind::SavedGame),
    (b"TWREPORT", FileKind::Report),
];
const LEVEL_KEYS: [&str; 9] = ["name", "include", "tick_rate", "player", "room", "item", "recipe", "prop", "script"];
/// Keys of LDtk's and Tiled's JSON that no level has.
const EDITOR_KEYS: [&str; 5] = ["__header__", "jsonVersion", "layerInstances", "tiledversion", "tilewidth"];
/// Keys of a Tiled world, which a game's own section could have too.
const WORLD_KEYS: [&str; 2] = ["maps", "patterns"];

/// How an imported level begins.
pub(crate) const IMPORT_MARK: &str = "# Written by `import`";
/// How a guessed mapping begins.
pub const GUESS_MARK: &str = "# Guessed by `import`";

/// A kind of file that some command reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum FileKind {
    Replay,
    Snapshot,
    SavedGame,
    Report,
    Level,
    Script,
    HashLog,
    Mapping,
    EditorFile,
    Page,
}

impl FileKind {
    /// What a file is, if that can be told. A pipe or a device is not read, since that would use up its bytes.
    pub fn of_file(path: &Path) -> Option<Self> {
        if !path.is_file() {
            return None;
        }
        let mut head = Vec::new();
        File::open(path).ok()?.take(HEAD_BYTES as u64).read_to_end(&mut head).ok()?;
        Self::of_magic(&head).or_else(|| Self::of_text(&encoding_rs::UTF_8.decode(&head).0))
    }

    pub(crate) fn of_magic(bytes: &[u8]) -> Option<Self> {
        MAGICS.iter().find(|(magic, _)| bytes.starts_with(magic)).map(|&(_, kind)| kind)
    }

    pub(crate) fn of_text(text: &str) -> Option<Self> {
        let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
        if head.contains('\0') {
            return None;
        } else if head.starts_with(GUESS_MARK) {
            return Some(Self::Mapping);
        } else if head.starts_with(IMPORT_MARK) {
            return Some(Self::Level);
        }
        let is_content = |line: &&str| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//");
        let lines: Vec<&str> = head.split(['\n', '\r']).map(str::trim).filter(is_content).collect();
        let first = lines.first()?;
        match first.as_bytes()[0] {
            b'<' => Self::of_markup(head),
            b'{' => Self::of_json(head),
            _ => Self::of_line(first).or_else(|| Self::of_toml(&lines)),
        }
    }

    fn of_markup(head: &str) -> Option<Self> {
        if head.starts_with("<!doctype html>") && head.contains("<title>Tickwire</title>") {
            Some(Self::Page)
        } else {
            head.contains("tilewidth=").then_some(Self::EditorFile)
        }
    }

    fn of_json(head: &str) -> Option<Self> {
        let has = |key: &&str| head.split(&format!("\"{key}\"")).skip(1).any(|rest| rest.trim_start().starts_with(':'));
        // All sorts of JSON have a name.
        let has_level_key = LEVEL_KEYS.iter().filter(|&&key| key != "name").any(has);
        if EDITOR_KEYS.iter().any(has) || !has_level_key && WORLD_KEYS.iter().any(has) {
            Some(Self::EditorFile)
        } else {
            has_level_key.then_some(Self::Level)
        }
    }

    /// Scripts and hash logs show in their first line.
    fn of_line(line: &str) -> Option<Self> {
        let line = line.to_ascii_lowercase();
        let mut words = line.split_whitespace();
        let first = words.next()?;
        let second = words.next()?;
        let is_number = |word: &str| word.parse::<u64>().is_ok();
        if !is_number(first) {
            (matches!(first, "always" | "never") && !second.starts_with('=')).then_some(Self::Script)
        } else if second.len() == 64 && second.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            Some(Self::HashLog)
        } else {
            let is_seat = second.strip_prefix('p').is_some_and(is_number);
            (is_seat || matches!(second, "expect" | "trigger")).then_some(Self::Script)
        }
    }

    fn of_toml(lines: &[&str]) -> Option<Self> {
        let keys: Vec<&str> = lines.iter().filter_map(|line| toml_key(line)).collect();
        let has = |wanted: &str| keys.iter().any(|key| key.eq_ignore_ascii_case(wanted));
        let has_entity_rule = lines.iter().any(|line| line.trim_start_matches('[').starts_with("entity."));
        toml_key(lines.first()?)?;
        if (has("pixels_per_metre") || has_entity_rule) && !has("prop") && !has("room") {
            Some(Self::Mapping)
        } else {
            LEVEL_KEYS.into_iter().any(has).then_some(Self::Level)
        }
    }

    /// What it is called, with its article.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Replay => "a replay",
            Self::Snapshot => "a snapshot",
            Self::SavedGame => "a saved game",
            Self::Report => "a desync report",
            Self::Level => "a level",
            Self::Script => "a script",
            Self::HashLog => "a hash log",
            Self::Mapping => "a mapping",
            Self::EditorFile => "an LDtk or Tiled file",
            Self::Page => "a page from `view`",
        }
    }

    /// Says what takes it.
    pub(crate) fn takers(self) -> &'static str {
        match self {
            Self::Replay => "`verify`, `inspect`, `why`, `view` and `diff` take it",
            Self::Snapshot => "no command takes it, but a game can give it to `World::restore`",
            Self::SavedGame => "`run --load` and `play --load` take it",
            Self::Report => "`diff` and `view` take it",
            Self::Level => "`check`, `run` and `play` take it",
            Self::Script => "`run --script` and `soak --script` take it",
            Self::HashLog => "`diff` takes it, with a second one or a replay",
            Self::Mapping => "`import --map` takes it",
            Self::EditorFile => "`import` takes it",
            Self::Page => "a web browser opens it",
        }
    }

    /// What to tell someone who gave this kind of file in place of one of those.
    pub fn in_place_of(self, wanted: &[Self]) -> String {
        let nouns: Vec<&str> = wanted.iter().map(|kind| kind.noun()).collect();
        let wanted = nouns.join(" or ").replacen(" or ", ", ", nouns.len().saturating_sub(2));
        format!("this is {} and not {wanted}; {}", self.noun(), self.takers())
    }
}

/// The first part of the key that a line sets, or of the table that it opens.
fn toml_key(line: &str) -> Option<&str> {
    let key = if line.starts_with('[') { line.trim_start_matches('[').split_once(']') } else { line.split_once('=') };
    let first = key?.0.split('.').next()?.trim().trim_matches(['"', '\'']);
    (!first.contains(char::is_whitespace)).then_some(first)
}
