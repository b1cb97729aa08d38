//! The driver's notices in words.

use tickwire_sim::PlayerId;

use crate::net::{Departure, Notice};

/// Who plays at a peer that votes.
pub(super) fn names(players: &[PlayerId]) -> String {
    let names: Vec<String> = players.iter().map(|player| format!("player {}", player.0)).collect();
    if names.is_empty() { "the server".into() } else { names.join(" and ") }
}

/// A line for a notice that a user should hear of, unless it is about a file.
pub(super) fn line(notice: &Notice) -> Option<String> {
    Some(match notice {
        Notice::Arrived { tick, .. } => format!("tick {tick}: took the match's state"),
        Notice::PeerJoined { players, tick, .. } => format!("tick {tick}: {} joined", names(players)),
        Notice::PeerIdle { players, tick, .. } => format!("tick {tick}: {} is out of touch", names(players)),
        Notice::PeerReturned { players, tick, .. } => format!("tick {tick}: {} is back", names(players)),
        Notice::PeerLeft { players, tick, why, .. } => {
            let how = match why {
                Departure::Quit => "left",
                Departure::Desynced => "went out of sync and was left behind",
                Departure::Kicked => "was kicked",
                _ => "was lost",
            };
            format!("tick {tick}: {} {how}", names(players))
        }
        Notice::Merging { winners, .. } => format!("the match went on with {}; going back to it", names(winners)),
        Notice::MergeFailed => "the others do not answer; playing on apart from them".into(),
        Notice::Paused { tick, .. } => format!("tick {tick}: paused"),
        Notice::Resumed { tick, .. } => format!("tick {tick}: resumed"),
        Notice::Message { players, bytes, .. } => {
            let who = if players.is_empty() { "a watcher".into() } else { names(players) };
            format!("{who} says: {}", String::from_utf8_lossy(bytes))
        }
        Notice::LevelChanged { tick, .. } => format!("tick {tick}: the level changed"),
        Notice::Desync(desync) => {
            let who = if desync.is_local { "this peer" } else { "another peer" };
            format!("tick {}: DESYNC; {who} departs", desync.tick)
        }
        Notice::AuditFailed(table) => format!("warning: a record of the table `{table}` changed outside a tick"),
        _ => return None,
    })
}
