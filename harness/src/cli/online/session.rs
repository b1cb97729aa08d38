//! A peer's session in a match, from the first tick to the report. However it ends, the terminal is given back, then the
//! others are told, and then the recording is completed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;
use tickwire_sim::Tick;

use super::Peer;
use super::options::random;
use crate::bots::Crew;
use crate::cli::interruption::Interruption;
use crate::cli::output::Overwrite;
use crate::cli::play::{Client, Tty};
use crate::cli::report::counted;
use crate::cli::{Failure, Report, Status, note, state};
use crate::net::{Notice, Stage};

/// The longest sleep between polls, so that what arrives is answered promptly.
const POLL_INTERVAL: Duration = Duration::from_millis(4);

pub(in crate::cli) struct Session<'a> {
    /// Where a person plays or watches, if one does.
    pub(in crate::cli) tty: Option<Tty>,
    /// How many of the peer's players are bots, counting from the last.
    pub(in crate::cli) bots: usize,
    pub(in crate::cli) record: Option<&'a Path>,
    pub(in crate::cli) overwrite: Overwrite,
    pub(in crate::cli) state: bool,
}

/// What outlives the client's screen.
#[derive(Default)]
struct Outcome {
    first_desync: Option<Tick>,
    /// The driver's lines, which went with the screen.
    lines: Vec<String>,
}

impl Session<'_> {
    pub(in crate::cli) fn run(&self, peer: &mut Peer) -> Result<Report, Failure> {
        let interruption = Interruption::catch_all()?;
        peer.open_outputs(self.record, self.overwrite)?;
        if peer.address.is_some() {
            note(&peer.greeting);
        }
        let mut outcome = Outcome::default();
        let played = self.play(peer, &interruption, &mut outcome);
        let finished = peer.finish();
        for line in &outcome.lines {
            note(line);
        }
        match played.and(finished) {
            Ok(()) if peer.driver.is_apart() => {
                let mut failure = Failure::new("this peer ended apart from a match that went on without it");
                failure.status = Status::Failed;
                Ok(self.report(peer, outcome.first_desync).failing(failure))
            }
            Ok(()) => Ok(self.report(peer, outcome.first_desync)),
            Err(failure) if peer.is_admitted => Ok(self.report(peer, outcome.first_desync).failing(failure)),
            Err(failure) => Err(failure),
        }
    }

    fn play(&self, peer: &mut Peer, interruption: &Interruption, outcome: &mut Outcome) -> Result<(), Failure> {
        let (people, bots) = peer.players.split_at(peer.players.len().saturating_sub(self.bots));
        let mut crew = Crew::new(random(), bots.iter().copied());
        let mut client = self.tty.map(|tty| Client::open(tty, people, &peer.greeting)).transpose()?;
        while !matches!(peer.driver.stage(), Stage::Finished | Stage::Left) {
            let pause = peer.driver.until_next_tick().clamp(POLL_INTERVAL / 4, POLL_INTERVAL);
            match &mut client {
                Some(client) => {
                    if !client.poll_keys(peer, pause)? {
                        return Ok(());
                    }
                }
                None => std::thread::sleep(pause),
            }
            crew.play(&mut peer.driver).map_err(Failure::new)?;
            let (notices, lines) = peer.advance()?;
            let desync = |notice: &Notice| if let Notice::Desync(found) = notice { Some(found.tick) } else { None };
            outcome.first_desync = outcome.first_desync.or(notices.iter().find_map(desync));
            match &mut client {
                Some(client) => {
                    outcome.lines.extend_from_slice(&lines);
                    client.show(peer, &notices, &lines)?;
                }
                None => {
                    for line in &lines {
                        note(line);
                    }
                }
            }
            // After a turn and not before one, so that even the earliest signal leaves a replay.
            if interruption.signal().is_some() {
                break;
            }
        }
        // A driver that has had to leave gives its last notices first, and only then the cause.
        if peer.driver.stage() == Stage::Left { peer.advance().map(drop) } else { Ok(()) }
    }

    fn report(&self, peer: &Peer, desync: Option<Tick>) -> Report {
        let mut report = Report::new(if desync.is_some() { Status::Failed } else { Status::Fine }, json!({}));
        let stats = peer.driver.stats();
        let dropped = stats.dropped.unauthentic + stats.dropped.stale + stats.dropped.malformed;
        if let Some(address) = peer.address {
            let paths = |paths: &[PathBuf]| paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>();
            report.json = json!({
                "address": address.to_string(), "rollbacks": stats.rollbacks, "stalls": stats.stalls,
                "bytes_sent": stats.bytes_sent, "bytes_received": stats.bytes_received, "dropped": dropped,
                "longest_stall_ms": stats.longest_stall.as_millis() as u64,
                "desync": desync.map(|tick| json!({ "tick": tick })), "reports": paths(&peer.reports),
                "replays": paths(&peer.replays),
            });
        }
        if let Some(world) = peer.driver.world() {
            state::tick_and_hash(&mut report, world);
            if self.state {
                state::state(&mut report, world);
            }
        }
        if peer.address.is_some() {
            report.line(format_args!(
                "{}, {} stalled, {} sent, {} dropped",
                counted(stats.rollbacks, "rollback"),
                counted(stats.stalls, "tick"),
                counted(stats.bytes_sent, "byte"),
                counted(dropped, "datagram")
            ));
        }
        for path in peer.replays.iter().skip(1) {
            report.line(format_args!("The recording goes on in {}.", path.display()));
        }
        report
    }
}
