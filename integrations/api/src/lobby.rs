//! The match as a whole: who is in it, and the changes that any playing peer can ask for. Each shows once it is agreed.

use tickwire_sim as sim;

use crate::error::narrow;
use crate::session::no_world;
use crate::{ErrorKind, Level, PlayerId, Result, Session, Tick};

/// Who is in a match and who may come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lobby {
    /// The players whose peers are there.
    pub players: Vec<PlayerId>,
    /// The players whose peers have gone silent.
    pub idle: Vec<PlayerId>,
    /// The most players that it takes.
    pub max_players: u32,
    /// Whether it takes nobody new.
    pub is_locked: bool,
    /// Whether it stands still.
    pub is_paused: bool,
}

/// Figures for an overlay. The counts are since the session began.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stats {
    /// The last tick that will never be rolled back.
    pub confirmed_tick: Tick,
    /// The last tick whose hash is known to be the same on all peers.
    pub agreed_tick: Tick,
    /// The ticks between a local input and its effect.
    pub input_delay: u32,
    /// The longest round trip to another peer.
    pub round_trip_seconds: f64,
    /// How many times the world was rewound.
    pub rollbacks: u64,
    /// How many ticks' time was spent waiting for other peers.
    pub stalls: u64,
    /// Bytes sent.
    pub bytes_sent: u64,
    /// Bytes received.
    pub bytes_received: u64,
    /// Whether the match has gone on without this peer, and it has not got back.
    pub is_apart: bool,
}

impl Session {
    /// Who is in the match.
    pub fn read_lobby(&self) -> Result<Lobby> {
        let lobby = self.driver()?.lobby().ok_or_else(no_world)?;
        let [players, idle] = [lobby.players, lobby.idle].map(|list| list.iter().map(|player| player.0).collect());
        let max_players = lobby.max_players.into();
        Ok(Lobby { players, idle, max_players, is_locked: lobby.is_locked, is_paused: lobby.is_paused })
    }

    /// How the match is going.
    pub fn read_stats(&self) -> Result<Stats> {
        let driver = self.driver()?;
        let stats = driver.stats();
        Ok(Stats {
            confirmed_tick: driver.confirmed_tick(),
            agreed_tick: driver.agreed_tick(),
            input_delay: driver.input_delay() as u32,
            round_trip_seconds: stats.round_trip.as_secs_f64(),
            rollbacks: stats.rollbacks,
            stalls: stats.stalls,
            bytes_sent: stats.bytes_sent,
            bytes_received: stats.bytes_received,
            is_apart: driver.is_apart(),
        })
    }

    /// Where its UDP socket listens, with the port that it got.
    pub fn udp_address(&self) -> Result<String> {
        let udp = self.driver()?.transport().udp.as_ref();
        let address = udp.ok_or_else(|| ErrorKind::NotNow.because("this session has no UDP socket"))?.address();
        Ok(address.map_err(|cause| ErrorKind::Network.because(cause))?.to_string())
    }

    /// Begins the match without the players that it is waiting for.
    pub fn begin(&mut self) -> Result<()> {
        self.driver_mut().map(|driver| driver.begin())
    }

    /// Stops the match for all at one tick, or lets it go on.
    pub fn set_paused(&mut self, is_paused: bool) -> Result<()> {
        Ok(self.driver_mut()?.set_paused(is_paused)?)
    }

    /// Keeps newcomers out, or lets them in again. A player who was lost can still come back.
    pub fn set_locked(&mut self, is_locked: bool) -> Result<()> {
        Ok(self.driver_mut()?.set_locked(is_locked)?)
    }

    /// Sets the most players that the match takes, up to 32. Nobody who is in it is put out.
    pub fn set_max_players(&mut self, most: u32) -> Result<()> {
        Ok(self.driver_mut()?.set_max_players(narrow("the most players", most)?)?)
    }

    /// Puts a player's peer out, with all its players.
    pub fn kick(&mut self, player: PlayerId) -> Result<()> {
        Ok(self.driver_mut()?.kick(sim::PlayerId(player))?)
    }

    /// Sends up to 1,024 bytes to every peer, this one included, once and in order. They are outside the simulation.
    pub fn send_message(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.driver_mut()?.send_message(bytes)?)
    }

    /// Sets the ticks between this peer's inputs and their effect, up to 30. In a match it begins at 2.
    pub fn set_input_delay(&mut self, ticks: u32) -> Result<()> {
        Ok(self.driver_mut()?.set_input_delay(Some(ticks as usize))?)
    }

    /// Has this peer's input delay follow the round trip.
    pub fn follow_round_trip(&mut self) -> Result<()> {
        Ok(self.driver_mut()?.set_input_delay(None)?)
    }

    /// Raises one of the level's named triggers, on the same tick for all.
    pub fn trigger(&mut self, name: &str) -> Result<()> {
        self.word("trigger", name)?;
        Ok(self.driver_mut()?.trigger(name)?)
    }

    /// Moves the match to another level, at a tick or soon after, or with 0 now. What the players have goes with them.
    ///
    /// Nothing happens if it has changed since that tick. So every peer may call this with the tick of the same confirmed event.
    pub fn change_level(&mut self, level: &Level, tick: Tick) -> Result<()> {
        if level.saved_game.is_some() {
            return Err(ErrorKind::BadArgument.because("a saved game can only begin a session"));
        }
        let earliest = self.level_changed.map_or(0, |changed| changed + 1);
        let tick = if tick == 0 { self.view()?.tick().max(earliest) } else { tick };
        Ok(self.driver_mut()?.change_level(level.content.clone(), tick)?)
    }

    /// Ends the match for all at a tick, or as soon after it as they can agree.
    pub fn stop_at(&mut self, tick: Tick) -> Result<()> {
        self.driver_mut().map(|driver| driver.stop_at(tick))
    }

    /// Leaves, so that the others need not wait. A game that carries the datagrams sends those of one more frame.
    pub fn leave(&mut self) -> Result<()> {
        self.driver_mut().map(|driver| driver.leave())
    }

    /// Joins again, after leaving or after an error. From an outage it comes back by itself.
    pub fn rejoin(&mut self) -> Result<()> {
        self.driver_mut().map(|driver| driver.rejoin())
    }
}
