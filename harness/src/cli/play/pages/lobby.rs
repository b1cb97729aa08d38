//! The match's own page: who is in it, and the keys that change that.

use tickwire_sim::PlayerId;

use crate::cli::online::Peer;
use crate::cli::play::panel::{Effect, Entry, MatchChange, Page, Panel};
use crate::net::Stage;

pub(in crate::cli::play) fn lobby(peer: &Peer, cursor: usize) -> Panel {
    let driver = &peer.driver;
    let Some(lobby) = driver.lobby() else { return Panel::titled("Joining") };
    let stage = driver.stage();
    let state = match stage {
        Stage::Gathering => "Waiting for players",
        Stage::Paused => "Paused",
        _ => "Match",
    };
    let mut players: Vec<_> = lobby.players.iter().chain(&lobby.idle).copied().collect();
    players.sort_unstable();
    let locked = if lobby.is_locked { ", locked" } else { "" };
    let mut panel = Panel::titled(format!("{state}: {} of {}{locked}", players.len(), lobby.max_players));
    if stage == Stage::Gathering {
        panel.text.push(peer.greeting.clone());
    }
    for player in &players {
        let state = match driver.peers().find(|link| link.players.contains(player)) {
            _ if peer.players.contains(player) => "here".into(),
            Some(link) if link.is_forwarded => format!("{} ms, through another peer", link.round_trip.as_millis()),
            Some(link) => format!("{} ms", link.round_trip.as_millis()),
            None if lobby.idle.contains(player) => "out of touch".into(),
            None => "playing".into(),
        };
        panel.rows.push(Entry { label: format!("player {}: {state}", player.0), effect: None, reason: None });
    }
    if let Some(&player) = players.get(panel.selection(cursor)).filter(|player| !peer.players.contains(player)) {
        panel.offer("k", Entry::new(format!("Kick player {}", player.0), Effect::TogglePage(Page::Kick(player))));
    }
    let mut offer = |key: &str, label: &str, change| panel.offer(key, Entry::new(label, Effect::Change(change)));
    if stage == Stage::Gathering {
        offer("b", "Begin without them", MatchChange::Begin);
    } else {
        offer("p", if lobby.is_paused { "Resume" } else { "Pause" }, MatchChange::Pause(!lobby.is_paused));
    }
    offer("l", if lobby.is_locked { "Unlock" } else { "Lock" }, MatchChange::Lock(!lobby.is_locked));
    offer("-", "Take fewer players", MatchChange::MaxPlayers(-1));
    offer("+", "Take more players", MatchChange::MaxPlayers(1));
    offer("<", "Less input delay", MatchChange::Delay(Some(driver.input_delay().saturating_sub(1))));
    offer(">", "More input delay", MatchChange::Delay(Some(driver.input_delay() + 1)));
    offer("f", "Have the delay follow the ping", MatchChange::Delay(None));
    panel
}

pub(in crate::cli::play) fn confirm_kick(player: PlayerId) -> Panel {
    let mut panel = Panel::titled(format!("Kick player {}?", player.0));
    panel.offer("y", Entry::new("Yes, for good", Effect::Change(MatchChange::Kick(player))));
    panel.offer("n", Entry::new("No", Effect::TogglePage(Page::Match)));
    panel
}
