//! Begins a match once its level has loaded, and moves a game that is played alone onto the level as it is edited.

use bevy::asset::LoadState;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use tickwire_api::{self as api, Error, ErrorKind, Level, NoticeKind, Options, Result, Session};

use crate::playing::{Failed, Notice, fail};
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
    saved_game: Option<Vec<u8>>,
}

impl Start {
    fn new(way: Way) -> Self {
        Self { way, options: Options::default(), saved_game: None }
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

    /// Sets the seed, the players and so on.
    #[must_use]
    pub fn with(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Goes on from a saved game. A joiner has no use for one.
    #[must_use]
    pub fn with_saved_game(self, bytes: Vec<u8>) -> Self {
        Self { saved_game: Some(bytes), ..self }
    }
}

/// `None` while it loads.
fn loaded(handle: &Handle<LevelAsset>, levels: &Assets<LevelAsset>, server: &AssetServer) -> Option<Result<Level>> {
    match server.load_state(handle) {
        LoadState::Failed(cause) => Some(Err(Error::new(ErrorKind::BadLevel, cause.to_string()))),
        _ => levels.get(handle).map(|asset| asset.0.clone()),
    }
}

pub(crate) fn begin(world: &mut World, mut last_error: Local<Option<Error>>) {
    let Some(start) = world.get_resource_ref::<Start>() else { return };
    let level = match &start.way {
        Way::Join(_) => None,
        Way::Alone(level) | Way::Host(level) => Some(level),
        #[cfg(feature = "ggrs")]
        Way::Rollback(level, _) => Some(level),
    };
    let level = match level.map(|level| loaded(level, world.resource(), world.resource())) {
        Some(None) => return,
        // The designer may yet mend it.
        Some(Some(Err(error))) if matches!(start.way, Way::Alone(_)) => {
            if last_error.replace(error.clone()).as_ref() != Some(&error) || start.is_changed() {
                fail_in(world, error);
            }
            return;
        }
        found => found.flatten().transpose(),
    };
    let Some(Start { way, options, saved_game }) = world.remove_resource() else { return };
    let level = match (level, saved_game) {
        (Ok(Some(level)), Some(bytes)) => level.with_saved_game(&bytes).map(Some),
        (level, _) => level,
    };
    let begun = level.and_then(|level| {
        // First, since it may have the port.
        world.remove_resource::<Match>();
        match (&way, level) {
            (Way::Join(address), _) => Session::join(&world.resource::<GameRules>().0, address, &options),
            (Way::Alone(_), Some(level)) => Session::alone(&level, &options),
            (Way::Host(_), Some(level)) => Session::host(&level, &options),
            #[cfg(feature = "ggrs")]
            (Way::Rollback(_, seats), Some(level)) => Session::stepped(&level, *seats, &options),
            (_, None) => unreachable!("only a joiner has no level"),
        }
    });
    match begun {
        Ok(session) => {
            let alone = if let Way::Alone(level) = way { Some((level, options)) } else { None };
            world.insert_resource(Match { alone, ..session.into() });
        }
        Err(error) => fail_in(world, error),
    }
}

fn fail_in(world: &mut World, error: Error) {
    world.write_message(Failed::logged(error));
}

/// The game is saved and loaded, so the players keep their places and all that they have.
pub(crate) fn reload(
    mut changes: MessageReader<AssetEvent<LevelAsset>>,
    mut game: Option<ResMut<Match>>,
    levels: Res<Assets<LevelAsset>>,
    (mut failures, mut notices): (MessageWriter<Failed>, MessageWriter<Notice>),
    mut last_good: Local<HashMap<AssetId<LevelAsset>, String>>,
) {
    for change in changes.read() {
        let (&AssetEvent::Added { id } | &AssetEvent::Modified { id }) = change else { continue };
        let Some(LevelAsset(level)) = levels.get(id) else { continue };
        let before = last_good.get(&id).cloned();
        last_good.extend(level.iter().map(|level| (id, level.hash())));
        let is_on_it = |game: &&mut Match| game.current_level().is_ok_and(|own| Some(own.hash()) == before);
        let Some(game) = game.as_deref_mut().filter(|game| game.alone.is_some()).filter(is_on_it) else { continue };
        match level.clone().and_then(|level| move_onto(game, &level)) {
            Ok(replay) => _ = notices.write_batch(replay),
            Err(error) => fail(&mut failures, error),
        }
    }
}

/// Gives the replay so far, if there is one. The recording goes on in another.
fn move_onto(game: &mut Match, level: &Level) -> Result<Option<Notice>> {
    if game.current_level()?.hash() == level.hash() {
        return Ok(None);
    }
    let (_, options) = game.alone.clone().unwrap_or_default();
    let mut session = Session::alone(&level.with_saved_game(&game.save()?)?, &options)?;
    let replay = game.finish_recording().ok();
    if replay.is_some() {
        session.start_recording()?;
    }
    *game = Match { alone: game.alone.take(), ..session.into() };
    let kind = NoticeKind::ReplayCompleted;
    Ok(replay.map(|bytes| Notice(api::Notice { kind, tick: 0, players: Vec::new(), text: String::new(), bytes })))
}
