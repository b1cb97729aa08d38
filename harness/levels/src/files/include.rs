//! Merges a level's files into one value, and finds the line behind any place in it.
//!
//! Top-level lists are joined, the including file's entries first. Tables are merged. Any other key that two files set
//! differently is an error, except `name`. A file that is included twice counts once.

use std::path::{Path, PathBuf};

use tickwire_sim::{Problem, Rules, Severity, Value};

use super::kind::FileKind;
use super::node::Node;
use super::outline::Counts;
use super::parse::{Location, Runs, add_runs, parse_but_runs};
use super::schema::list_at;
use super::{Diagnostic, MAX_FILE_BYTES, Source};

const MAX_FILES: usize = 1024;
const MAX_INCLUDE_DEPTH: usize = 32;

pub(super) struct MergedLevel {
    pub(super) sources: Vec<Source>,
    /// Each file's real path, so that two spellings of it are known for one.
    seen: Vec<PathBuf>,
    /// How many of them are TOML or JSON. Those come first.
    level_files: usize,
    pub(super) level: Node,
    counts: Counts,
    /// Each file's, which wait until all are known to be within the limits.
    runs: Vec<Runs>,
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// What a level's file includes or lists as scripts, by path from its folder. One that cannot be parsed names nothing.
pub fn files_named(source: &Source) -> Vec<String> {
    let level = parse_but_runs(source, 0, &mut Counts::default()).map(|((level, _), _)| level).unwrap_or_default();
    let names = ["include", "scripts"].into_iter().flat_map(|key| list_at(&level, key)).filter_map(Value::as_text);
    names.map(|name| name.replace('\\', "/")).collect()
}

impl MergedLevel {
    pub(super) fn load(rules: &Rules, source: Source) -> Result<Self, Diagnostic> {
        let mut merged = Self {
            sources: Vec::new(),
            seen: Vec::new(),
            level_files: 0,
            level: Node::made(Value::Table(Vec::new()), &Location::default()),
            counts: Counts::under(rules),
            runs: Vec::new(),
        };
        merged.add(source, &mut Vec::new())?;
        add_runs(&mut merged.level, &merged.sources, &mut merged.runs)?;
        if merged.level.value.entries().is_empty() {
            return Err(merged.sources[0].error(0..0, "the level is empty; give it at least a `name`"));
        }
        Ok(merged)
    }

    pub(super) fn value(&self) -> &Value {
        &self.level.value
    }

    /// An error about the first of its files that parses but is no level, such as a mapping.
    pub(super) fn wrong_kind(&self) -> Option<Diagnostic> {
        self.sources[..self.level_files].iter().find_map(|source| source.wrong_kind(FileKind::Level))
    }

    pub(super) fn error(&self, location: &Location, message: impl std::fmt::Display) -> Diagnostic {
        self.sources[location.file as usize].error(location.span(), message)
    }

    /// `open` is the chain of files that led here.
    fn add(&mut self, source: Source, open: &mut Vec<PathBuf>) -> Result<(), Diagnostic> {
        let parsed = parse_but_runs(&source, self.sources.len() as u32, &mut self.counts);
        let ((value, location), runs) = parsed.map_err(|fault| source.wrong_kind(FileKind::Level).unwrap_or(fault))?;
        let Value::Table(entries) = value else {
            return Err(source.error(location.span(), "a level is a table of keys"));
        };
        let folder = source.path.parent().unwrap_or(Path::new("")).to_owned();
        let path = canonical(&source.path);
        self.sources.push(source);
        self.seen.push(path.clone());
        self.runs.push(runs);
        self.level_files += 1;
        let entries = entries.into_iter().zip(location.parts).filter(|((key, _), _)| key != "$schema");
        let (includes, own): (Vec<_>, Vec<_>) = entries.partition(|((key, _), _)| key.eq_ignore_ascii_case("include"));
        let mut level = std::mem::take(&mut self.level);
        merge(&self.sources, &mut level.value, &mut level.location, own, true)?;
        self.level = level;

        open.push(path);
        for ((_, names), location) in &includes {
            let one = (!matches!(names, Value::List(_))).then_some((names, location));
            for (name, location) in one.into_iter().chain(names.items().iter().zip(&location.parts)) {
                let name = name.as_text().ok_or_else(|| self.error(location, "expected a file's path in quotes"))?;
                self.include(&self.sources[0].find(&folder, name), location, open)?;
            }
        }
        open.pop();
        Ok(())
    }

    fn include(&mut self, path: &Path, location: &Location, open: &mut Vec<PathBuf>) -> Result<(), Diagnostic> {
        let name = path.display();
        if open.contains(&canonical(path)) {
            return Err(self.error(location, format_args!("including `{name}` here makes a loop; remove this include")));
        } else if self.seen.contains(&canonical(path)) {
            return Ok(());
        } else if open.len() >= MAX_INCLUDE_DEPTH || self.sources.len() >= MAX_FILES {
            return Err(
                self.error(location, format_args!("a level can have {MAX_FILES} files, {MAX_INCLUDE_DEPTH} deep"))
            );
        }
        let source = self.read(path, location)?;
        if self.sources.iter().chain([&source]).map(|file| file.text().len()).sum::<usize>() > MAX_FILE_BYTES {
            return Err(
                self.error(location, format_args!("the level's files come to more than {} MiB", MAX_FILE_BYTES >> 20))
            );
        }
        self.add(source, open)
    }

    fn read(&self, path: &Path, named_at: &Location) -> Result<Source, Diagnostic> {
        self.sources[0].other(path).map_err(|fault| match fault.line {
            None => self.error(named_at, format_args!("`{}`: {}", path.display(), fault.message)),
            Some(_) => fault,
        })
    }

    /// Adds a Lua file to its sources, and gives its number unless it was there already.
    pub(super) fn add_script(
        &mut self,
        name: &str,
        at: &Location,
        most_bytes: usize,
    ) -> Result<Option<u32>, Diagnostic> {
        let path = self.sources[0].find(self.sources[at.file as usize].path.parent().unwrap_or(Path::new("")), name);
        let known = self.seen.iter().position(|seen| *seen == canonical(&path));
        if known.is_some_and(|known| known < self.level_files) {
            return Err(self.error(at, format_args!("`{name}` is one of the level's own files, and no Lua file")));
        } else if known.is_some() {
            return Ok(None);
        }
        let source = self.read(&path, at)?;
        if source.text().len() > most_bytes {
            return Err(self.error(at, format_args!("`{name}` is larger than the limit of {} MiB", most_bytes >> 20)));
        }
        self.seen.push(canonical(&path));
        self.sources.push(source);
        Ok(Some(self.sources.len() as u32 - 1))
    }

    /// `level` is its own, or one that was made from that.
    pub(super) fn at(&self, level: &Node, severity: Severity, path: &tickwire_sim::Path, message: &str) -> Diagnostic {
        let location = level.location.find(&level.value, path);
        self.sources[location.file as usize].diagnostic(severity, location.span(), message)
    }

    pub(super) fn locate(&self, level: &Node, problem: &Problem) -> Diagnostic {
        let mut message = problem.message.clone();
        if let Some(first) = problem.first.as_ref().map(|first| level.location.find(&level.value, first)) {
            message += &format!(" (the first is at {})", self.sources[first.file as usize].place(first.span().start));
        }
        self.at(level, problem.severity, &problem.path, &message)
    }
}

fn merge(
    sources: &[Source],
    into: &mut Value,
    into_location: &mut Location,
    entries: Vec<((String, Value), Location)>,
    is_top: bool,
) -> Result<(), Diagnostic> {
    let Value::Table(table) = into else { return Ok(()) };
    // Only earlier files' keys are merged with. A key that one file gives twice is the compiler's to report.
    let earlier = table.len();
    for ((key, value), location) in entries {
        let Some(at) = table[..earlier].iter().position(|entry| entry.0.eq_ignore_ascii_case(&key)) else {
            table.push((key, value));
            into_location.parts.push(location);
            continue;
        };
        let old_location = &mut into_location.parts[at];
        match (&mut table[at].1, value) {
            (Value::List(old), Value::List(new)) if is_top => {
                old.extend(new);
                old_location.parts.extend(location.parts);
            }
            (old @ Value::Table(_), Value::Table(new)) => {
                merge(sources, old, old_location, new.into_iter().zip(location.parts).collect(), false)?;
            }
            (old, new) if old.to_bytes() == new.to_bytes() || (is_top && key.eq_ignore_ascii_case("name")) => {}
            _ => {
                let first = sources[old_location.file as usize].place(old_location.span().start);
                let message = format!("`{key}` is already set to something else, at {first}; keep one of them");
                return Err(sources[location.file as usize].error(location.span(), message));
            }
        }
    }
    Ok(())
}
