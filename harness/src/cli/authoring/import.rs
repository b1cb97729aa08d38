//! `import`: a level from LDtk or Tiled, with a list of all that it leaves out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use tickwire_levels::internal::MARK;
use tickwire_sim::Content;

use super::check::{describe, summary};
use super::write_whole;
use crate::cli::output::refuse_clashes;
use crate::cli::report::{counted, quoted};
use crate::cli::{Failure, Game, Report, Status, note};
use crate::files::{Source, compile_level};

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// An LDtk project, a Tiled map in XML or JSON, or a Tiled world; several make one level
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What the project's names mean [default: a guess, written beside the level]
    #[arg(long, value_name = "MAPPING")]
    map: Option<PathBuf>,
    /// The level file to write
    #[arg(short, long, alias = "out", value_name = "LEVEL")]
    output: PathBuf,
}

/// A guess under a line that tells later whether anyone has edited it.
fn with_checksum(guess: &str) -> String {
    let checksum = blake3::hash(guess.as_bytes()).to_hex();
    format!("# Guessed by `import` ({}). Correct it, and pass it back with `--map`.\n\n{guess}", &checksum[..8])
}

fn is_ours_to_replace(path: &Path) -> bool {
    let is_untouched =
        |old: Source| old.text().split_once("\n\n").is_some_and(|(_, guess)| with_checksum(guess) == old.text());
    path.symlink_metadata().is_err() || Source::read(path).is_ok_and(is_untouched)
}

/// The level that an earlier import wrote there, if it still compiles. Anything else that is there is someone's work.
fn replaced(game: &Game, output: &Path) -> Result<Option<Arc<Content>>, Failure> {
    if !output.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(None);
    }
    let old = Source::read(output).ok().filter(|old| old.text().lines().next().is_some_and(|line| line.contains(MARK)));
    let old = old
        .ok_or_else(|| Failure::about(output, "`import` did not write it, so it is kept; delete it or name another"))?;
    Ok(compile_level(&game.rules, old).ok().map(|loaded| loaded.content))
}

fn warn_of_lost_ids(old: &Content, new: &Content) {
    let rooms = old.rooms().map(|(_, room)| &*room.id).filter(|id| new.find_room(id).is_none());
    let props = old.props().filter_map(|prop| old.prop_id(prop)).filter(|id| new.find_prop(id).is_none());
    let lost: Vec<&str> = rooms.chain(props).collect();
    if let Some(first) = lost.first() {
        let lost = counted(lost.len(), "id");
        note(format_args!("warning: the level no longer has {lost} that saved games may mention, such as `{first}`\n"));
    }
}

pub(super) fn import(game: &Game, Options { files, map, output }: &Options) -> Result<Report, Failure> {
    if output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return Err(Failure::about(output, "the level is written as TOML; name it `.toml`"));
    }
    let imported = crate::import::import(&game.rules, files, map.as_deref().map(Source::read).transpose()?, output)?;
    let read: Vec<_> = imported.files.iter().chain(map).map(|path| Some(path.as_path())).collect();
    refuse_clashes(&read, &[Some(output)])?;
    let replaced = replaced(game, output)?;
    write_whole(output, &imported.text)?;
    if let Some(old) = replaced {
        warn_of_lost_ids(&old, &imported.loaded.content);
    }

    // A device such as /dev/null has nothing beside it.
    let mut guess =
        imported.guess.as_ref().filter(|_| output.is_file()).map(|text| (output.with_extension("map.toml"), text));
    if let Some((path, _)) = guess.take_if(|(path, _)| !is_ours_to_replace(path)) {
        note(format_args!("warning: {0} has been edited, so it is kept; to use it, pass `--map {0}`\n", quoted(&path)));
    }
    if let Some((path, text)) = &guess {
        write_whole(path, &with_checksum(text))?;
    }

    let content = &imported.loaded.content;
    let warnings = &imported.loaded.warnings;
    if !warnings.is_empty() {
        note(format_args!("{warnings}\n"));
    }
    let mut report = Report::new(Status::Fine, summary(game, Some(content), warnings));
    report.json["level"] = output.to_string_lossy().into();
    report.json["mapping"] =
        json!(guess.as_ref().map(|guess| &guess.0).or(map.as_ref()).map(|path| path.to_string_lossy()));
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
    if let Some((path, _)) = guess {
        report.line(format_args!(
            "the mapping is a guess: correct {0}, then import again with `--map {0}`",
            quoted(&path)
        ));
    }
    Ok(report)
}
