//! Begins a match once its level has loaded, and moves a game that is played alone onto the level as it is edited.

use bevy::asset::LoadState;
use bevy::prelude::*;
use tickwire_api::{Error, ErrorKind, Level, Options, Result, Session};

use crate::playing::{Failed, fail};
use crate::{GameRules, LevelAsset, Match};

enum Way {
    Alone(Handle<LevelAsset>),
    Host(Handle<LevelAsset>),
    Join(String),
    #[cfg(feature = "ggrs")]
    Rollback(Handle<LevelAsset>, usize),
}

/// Asks for a match, in place of any that is running. It is taken away when the match begins or cannot.
#[derive(Resource)]
pub struct Start {
    way: Way,
    options: Options,
}

impl Start {
    fn new(way: Way) -> Self {
        Self { way, options: Options::default() }
    }

    /// Plays with no peers, by Bevy's virtual time. When the level's files change, the game goes on in the new level.
    pub fn alone(level: Handle<LevelAsset>) -> Self {
        Self::new(Way::Alone(level))
    }

    /// Begins a match that others can join at any time.
    pub fn host(level: Handle<LevelAsset>, options: Options) -> Self {
        Self::new(Way::Host(level)).with(options)
    }

    /// Joins the match of the peer at an address, which sends the level.
    pub fn join(address: &str, options: Options) -> Self {
        Self::new(Way::Join(address.into())).with(options)
    }

    /// Plays inside the game's own `bevy_ggrs` session, which has so many players. The options' `players` are the local handles.
    #[cfg(feature = "ggrs")]
    pub fn in_rollback(level: Handle<LevelAsset>, players: usize, options: Options) -> Self {
        Self::new(Way::Rollback(level, players)).with(options)
    }

    /// Sets the seed, the players, a saved game and so on.
    #[must_use]
    pub fn with(self, options: Options) -> Self {
        Self { options, ..self }
    }
}

/// `None` while it loads.
fn loaded(handle: &Handle<LevelAsset>, levels: &Assets<LevelAsset>, server: &AssetServer) -> Option<Result<Level>> {
    match server.load_state(handle) {
        LoadState::Failed(cause) => Some(Err(Error::new(ErrorKind::BadLevel, cause.to_string()))),
        _ => levels.get(handle).map(|asset| asset.0.clone()),
    }
}

pub(crate) fn begin(
    mut commands: Commands,
    start: If<Res<Start>>,
    (levels, server, rules): (Res<Assets<LevelAsset>>, Res<AssetServer>, Res<GameRules>),
    mut failures: MessageWriter<Failed>,
    mut last_error: Local<Option<Error>>,
) {
    let options = &start.options;
    let on = |level, begin: &dyn Fn(&Level) -> Result<Session>| {
        Some(loaded(level, &levels, &server)?.and_then(|it| begin(&it)))
    };
    let begun = match &start.way {
        Way::Alone(level) => on(level, &|level| Session::alone(level, options)),
        Way::Host(level) => on(level, &|level| Session::host(level, options)),
        Way::Join(address) => Some(Session::join(&rules.0, address, options)),
        #[cfg(feature = "ggrs")]
        Way::Rollback(level, seats) => on(level, &|level| Session::stepped(level, *seats, options)),
    };
    let alone_on = if let Way::Alone(level) = &start.way { Some((level.clone(), options.clone())) } else { None };
    match begun {
        None => return,
        Some(Ok(session)) => commands.insert_resource(Match { alone_on, ..session.into() }),
        // The designer may yet mend it.
        Some(Err(error)) if alone_on.is_some() && error.kind == ErrorKind::BadLevel => {
            if last_error.replace(error.clone()).as_ref() != Some(&error) || start.is_changed() {
                fail(&mut failures, error);
            }
            return;
        }
        Some(Err(error)) => fail(&mut failures, error),
    }
    commands.remove_resource::<Start>();
}

/// The game is saved and loaded, so the players keep their places and all that they have.
pub(crate) fn reload(
    mut changes: MessageReader<AssetEvent<LevelAsset>>,
    game: Option<ResMut<Match>>,
    levels: Res<Assets<LevelAsset>>,
    mut failures: MessageWriter<Failed>,
) {
    let changes: Vec<_> = changes.read().collect();
    let Some(mut game) = game else { return };
    let Some((handle, options)) = &game.alone_on else { return };
    let Some(LevelAsset(level)) = levels.get(handle).filter(|_| changes.iter().any(|it| it.is_modified(handle))) else {
        return;
    };
    let moved = level.clone().and_then(|level| {
        if game.current_level()?.hash() == level.hash() {
            return Ok(None);
        }
        Session::alone(&level, &Options { saved_game: game.save()?, ..options.clone() }).map(Some)
    });
    match moved {
        Ok(Some(session)) => *game = Match { alone_on: game.alone_on.take(), ..session.into() },
        Ok(None) => {}
        Err(error) => fail(&mut failures, error),
    }
}
