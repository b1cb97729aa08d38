//! `inspect`: what a replay holds, or its state at a tick.

use std::path::{Path, PathBuf};

use serde_json::json;
use tickwire_replay::{Playback, ReplayError, SegmentSummary, Summary, summarise};
use tickwire_sim::Tick;

use super::report::counted;
use super::verify::{add_rules_version, failure, note_damage, open};
use super::{Failure, Game, Report, Status, state};

#[derive(clap::Args)]
pub(super) struct Options {
    /// A replay file
    replay: PathBuf,
    /// Show the state at this tick
    #[arg(long)]
    tick: Option<Tick>,
}

pub(super) fn inspect(game: &Game, Options { replay, tick }: &Options) -> Result<Report, Failure> {
    let report = match *tick {
        Some(tick) => at_tick(game, replay, tick),
        None => open(replay).map_err(ReplayError::from).and_then(summarise).map(|summary| header(replay, &summary)),
    };
    report.map_err(|error| failure(replay, error))
}

fn at_tick(game: &Game, replay: &Path, tick: Tick) -> Result<Report, ReplayError> {
    let mut playback = Playback::open(&game.rules, open(replay)?)?;
    playback.seek(tick)?;
    let mut report = Report::new(Status::Fine, json!({}));
    for part in [state::tick_and_hash, state::state, state::records] {
        part(&mut report, playback.world());
    }
    add_rules_version(&mut report, playback.world().versions().rules);
    note_damage(replay, &mut report);
    Ok(report)
}

fn header(replay: &Path, summary: &Summary) -> Report {
    let Summary { format, versions, segments, last_tick, last_hash, commands, bytes, .. } = summary;
    let segment = |s: &SegmentSummary| json!({ "first_tick": s.first_tick, "level": s.name, "content_hash": s.content_hash.to_string() });
    let json = json!({
        "format": format, "rules_version": versions.rules, "game": versions.game, "game_version": versions.game_version,
        "build": versions.build, "segments": segments.iter().map(segment).collect::<Vec<_>>(), "tick": last_tick,
        "hash": last_hash.map(|hash| hash.to_string()), "truncated": last_hash.is_none(), "commands": commands, "bytes": bytes,
    });
    let mut report = Report::new(Status::Fine, json);
    report.line(format_args!("{}: replay format {format}, {}", replay.display(), counted(*bytes, "byte")));
    report.line(format_args!(
        "  game   {} version {}, rules version {}, build {:?}",
        versions.game, versions.game_version, versions.rules, versions.build
    ));
    for SegmentSummary { first_tick, name, content_hash, .. } in segments {
        report.line(format_args!("  level  {name:?} from tick {first_tick}, content hash {content_hash:.16}"));
    }
    let ending = last_hash.map_or_else(|| "where it is cut short".into(), |hash| format!("with hash {hash}"));
    report.line(format_args!("  play   {} up to tick {last_tick}, {ending}", counted(*commands, "command")));
    report
}
