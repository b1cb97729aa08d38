//! What a peer brings to a match.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use tickwire_sim::{Content, Input, PlayerId, limits};

use crate::DriverError;

/// The most ticks of input delay, and of prediction.
pub(crate) const MAX_WINDOW: usize = 30;
pub(crate) const TIMEOUTS: RangeInclusive<Duration> = Duration::from_millis(100)..=Duration::from_secs(86_400);

/// The secret that a match's datagrams are authenticated with. They are not encrypted.
#[derive(Clone)]
pub struct MatchKey(pub(crate) [u8; 32]);

impl MatchKey {
    /// The key for a secret that all peers have, such as random bytes from a lobby service. A short password can be
    /// guessed from one captured datagram.
    pub fn new(secret: impl AsRef<[u8]>) -> Self {
        Self(blake3::derive_key("tickwire match key 1", secret.as_ref()))
    }

    /// Whether it is the default, which anyone has.
    pub(crate) fn is_public(&self) -> bool {
        self.0 == Self::default().0
    }
}

/// The key of the empty secret, which anyone has.
impl Default for MatchKey {
    fn default() -> Self {
        Self::new("")
    }
}

impl fmt::Debug for MatchKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("MatchKey(..)")
    }
}

/// Who plays on a peer, and how it trades delay against rollback. Only the key must be the same on all peers.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The players at this peer. A joiner with none is a spectator, and a host with none a server.
    pub players: Vec<PlayerId>,
    /// The match's key.
    pub key: MatchKey,
    /// For a host: whether strangers are welcome. Without this or a key it does not listen beyond loopback.
    pub is_open: bool,
    /// For a joiner: the level that the match must be on, or have begun on. With none it takes the match's.
    /// It is checked as [`Driver::change_level`](crate::Driver::change_level) checks a level.
    pub level: Option<Arc<Content>>,
    /// For a host: how many players to wait for before the first tick.
    pub wait_for: u8,
    /// For a host: the most players that the match takes, up to 32.
    pub max_players: u8,
    /// The bits of the game's own controls that are buttons, so that every press of each is seen once. The rest of each
    /// byte is an axis: its latest value counts, but a flick from zero and back is held for a tick.
    pub game_buttons: [u8; Input::GAME_BYTES],
    /// Ticks between a local input and its effect, up to 30. More means fewer rollbacks.
    pub input_delay: usize,
    /// How many ticks to run ahead of a late peer before stalling, up to 30. With 0 it is pure lockstep.
    pub max_prediction: usize,
    /// For a host: how long a peer can be silent before the match goes on with its players standing idle.
    pub idle_after: Duration,
    /// For a host: how long idle players keep their seats. For a joiner: how long it waits for an answer.
    pub timeout: Duration,
    /// Whether a peer that finds itself the odd one in a desync rejoins, once the states have been exchanged.
    pub rejoin_after_desync: bool,
    /// How many records to digest again on each tick, to catch state that is changed in place.
    pub audit_records: usize,
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").field("players", &self.players).finish_non_exhaustive()
    }
}

impl Settings {
    /// The defaults, for a peer with these players.
    pub fn playing(players: impl IntoIterator<Item = PlayerId>) -> Self {
        Self {
            players: players.into_iter().collect(),
            key: MatchKey::default(),
            is_open: false,
            level: None,
            wait_for: 0,
            max_players: limits::SEATS as u8,
            game_buttons: [0; Input::GAME_BYTES],
            input_delay: 2,
            max_prediction: 8,
            idle_after: Duration::from_millis(500),
            timeout: Duration::from_secs(5),
            rejoin_after_desync: true,
            audit_records: 8,
        }
    }

    /// The defaults, for a peer with no players.
    #[doc(alias("spectator"))]
    pub fn watching() -> Self {
        Self::playing([])
    }

    pub(crate) fn check(&self) -> Result<(), DriverError> {
        let players = &self.players;
        let problem = if players.len().max(self.wait_for.max(self.max_players).into()) > limits::SEATS {
            "a match has at most 32 players"
        } else if players.len().max(self.wait_for.into()) > self.max_players.into() {
            "this peer has, or waits for, more players than the most that the match takes"
        } else if players.iter().enumerate().any(|(at, player)| players[..at].contains(player)) {
            "a player is listed twice"
        } else if self.input_delay.max(self.max_prediction) > MAX_WINDOW {
            "the input delay and the prediction window can each be up to 30 ticks"
        } else if !TIMEOUTS.contains(&self.timeout) || !TIMEOUTS.contains(&self.idle_after) {
            "the timeout, and the time until a player stands idle, must be from a tenth of a second to a day"
        } else {
            return Ok(());
        };
        Err(DriverError::Setup(problem))
    }
}
