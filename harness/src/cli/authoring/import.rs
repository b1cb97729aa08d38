//! `import`: a level from LDtk or Tiled, with a list of all that it leaves out.

use std::path::{Path, PathBuf};

use serde_json::json;
use tickwire_levels::internal::{Authorship, FileKind, GUESS_MARK, authorship};
use tickwire_sim::Content;

use super::check::{describe, summary};
use super::prepare;
use crate::cli::output::{Overwrite, Replaces, refuse_clashes};
use crate::cli::report::counted;
use crate::cli::shell::quoted;
use crate::cli::{Failure, Game, Report, Status, note, note_problems};
use crate::files::{Source, compile_level};

const FOREIGN: &str = "`import` did not write it";

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// An LDtk project, or a Tiled map, world or project; several make one level
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What the project's names mean [default: a guess, written beside the level]
    #[arg(long, value_name = "MAPPING")]
    map: Option<PathBuf>,
    /// The level file to write
    #[arg(short, long, alias = "out", value_name = "LEVEL")]
    output: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

/// A guess under a line that tells later whether anyone has edited it.
fn with_checksum(guess: &str) -> String {
    let checksum = blake3::hash(guess.as_bytes()).to_hex();
    format!("{GUESS_MARK} ({}). Correct it, and pass it back with `--map`.\n\n{guess}", &checksum[..8])
}

fn is_untouched_guess(path: &Path) -> bool {
    let is_untouched =
        |old: Source| old.text().split_once("\n\n").is_some_and(|(_, guess)| with_checksum(guess) == old.text());
    path.is_file() && Source::read(path).is_ok_and(is_untouched)
}

/// Where the guess goes, unless something that must be kept is there.
fn guess_path(level: &Path) -> Option<PathBuf> {
    // A device such as /dev/null has nothing beside it.
    if level.metadata().is_ok_and(|found| !found.is_file()) {
        return None;
    }
    let path = level.with_extension("map.toml");
    let cause = if path.symlink_metadata().is_ok() && !is_untouched_guess(&path) {
        "has been edited"
    } else if Replaces::Only(FileKind::Mapping).check(&path).is_err() {
        "is read-only"
    } else {
        return Some(path);
    };
    note(format_args!("warning: {0} {cause}, so it is kept; to use it, pass `--map {0}`", quoted(&path)));
    None
}

/// Refuses to replace anyone's work.
fn guard_edits(path: &Path, old: Option<&Source>, new: &str) -> Result<(), Failure> {
    let Some(old) = old else {
        let is_taken = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        return if is_taken { Err(Replaces::refusal(path, FOREIGN)) } else { Ok(()) };
    };
    let objection = match authorship(old, new) {
        Authorship::Unedited => return Ok(()),
        Authorship::Unsure => {
            Replaces::Only(FileKind::Level).check(path)?;
            let copy = prepare(&path.with_added_extension("old"), Replaces::NothingButRenames, old.text())?.keep()?;
            note(format_args!(
                "warning: {} has no checksum to show whether it was edited, so a copy of it is kept as {}",
                path.display(),
                copy.display()
            ));
            return Ok(());
        }
        Authorship::Edited => "it has been edited since `import` wrote it",
        Authorship::Foreign => FOREIGN,
    };
    Err(Replaces::refusal(path, objection))
}

fn warn_of_lost_ids(old: &Content, new: &Content) {
    let rooms = old.rooms().map(|(_, room)| &*room.id).filter(|id| new.find_room(id).is_none());
    let props = old.props().filter_map(|prop| old.prop_id(prop)).filter(|id| new.find_prop(id).is_none());
    let lost: Vec<&str> = rooms.chain(props).collect();
    if let Some(first) = lost.first() {
        let lost = counted(lost.len(), "id");
        note(format_args!("warning: the level no longer has {lost} that saved games may mention, such as `{first}`"));
    }
}

pub(super) fn import(game: &Game, Options { files, map, output, overwrite }: &Options) -> Result<Report, Failure> {
    if output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return Err(Failure::about(output, "the level is written as TOML; name it `.toml`"));
    }
    let imported = crate::import::import(&game.rules, files, map.as_deref().map(Source::read).transpose()?, output)?;
    let sources: Vec<&Path> = imported.files.iter().chain(map).map(PathBuf::as_path).collect();
    refuse_clashes(&sources.iter().copied().map(Some).collect::<Vec<_>>(), &[Some(output)])?;
    let old = output.is_file().then(|| Source::read(output).ok()).flatten().filter(|old| !old.text().is_empty());
    if !overwrite.is_forced() {
        guard_edits(output, old.as_ref(), &imported.text)?;
    }
    let level = prepare(output, overwrite.only(FileKind::Level), &imported.text)?;
    let mut guess = None;
    if let Some(text) = &imported.guess
        && let Some(path) = guess_path(output)
    {
        guess = Some(prepare(&path, Replaces::Only(FileKind::Mapping), &with_checksum(text))?.keep()?);
    }
    level.keep()?;

    let content = &imported.loaded.content;
    if let Some(Ok(old)) = old.map(|old| compile_level(&game.rules, old)) {
        warn_of_lost_ids(&old.content, content);
    }
    let warnings = &imported.loaded.warnings;
    note_problems(warnings);
    let mut report = Report::new(Status::Fine, summary(game, Some(content), warnings));
    report.json["level"] = output.to_string_lossy().into();
    report.json["mapping"] = json!(guess.as_ref().or(map.as_ref()).map(|path| path.to_string_lossy()));
    report.json["skipped"] =
        imported.skipped.iter().map(|(what, count)| json!({ "what": what, "count": count })).collect();
    report.line(format_args!("wrote {}", output.display()));
    describe(game, content, &mut report);
    if !imported.skipped.is_empty() {
        report.line("left out or approximated");
    }
    for (what, count) in &imported.skipped {
        report.line(format_args!("{count:>7}  {what}"));
    }
    if let Some(path) = guess {
        report.line(format_args!(
            "the mapping is a guess: correct {0}, then import again with `--map {0}`",
            quoted(&path)
        ));
    }
    Ok(report)
}
