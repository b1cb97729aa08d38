//! The match, and one frame of it.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tickwire_api::{self as api, NoticeKind, Options, Session, Stage, ThingId};

use crate::mirror::Mirror;
use crate::{Controls, LevelAsset, Player};

/// The match that is being played. It dereferences to its [`Session`], for commands and queries. Remove it to leave.
///
/// One can also be made from any session, such as a replay.
#[derive(Resource, Deref, DerefMut)]
pub struct Match {
    #[deref]
    pub(crate) session: Session,
    pub(crate) mirror: Mirror,
    pub(crate) stage: Stage,
    /// How it began, if it is played alone. The handle keeps the level loaded, so that edits are noticed.
    pub(crate) alone: Option<(Handle<LevelAsset>, Options)>,
    #[cfg(feature = "ggrs")]
    pub(crate) frames: crate::ggrs::Frames,
}

impl From<Session> for Match {
    fn from(session: Session) -> Self {
        Self {
            session,
            mirror: Mirror::default(),
            stage: Stage::default(),
            alone: None,
            #[cfg(feature = "ggrs")]
            frames: default(),
        }
    }
}

impl Match {
    /// What it was doing on the last frame.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// The entity of an actor or a prop that is in the world, such as an event's `subject`.
    pub fn entity(&self, id: ThingId) -> Option<Entity> {
        self.mirror.entity(id)
    }
}

/// Something happened in the world. One that is predicted comes again when it is confirmed or cancelled.
#[derive(Message, Clone, Debug, Deref)]
pub struct WorldEvent(pub api::WorldEvent);

/// Something happened to the match.
#[derive(Message, Clone, Debug, Deref)]
pub struct Notice(pub api::Notice);

/// Bytes for the game to send, if the match has no UDP socket. Give those that arrive to [`Session::receive`].
#[derive(Message, Clone, Debug, Deref)]
pub struct Datagram(pub api::Datagram);

/// A level has errors, or a match could not begin, or cannot go on and has been removed. It is logged too.
#[derive(Message, Clone, Debug, Deref)]
pub struct Failed(pub api::Error);

impl Failed {
    pub(crate) fn logged(error: api::Error) -> Self {
        error!("{error}");
        Self(error)
    }
}

pub(crate) fn fail(failures: &mut MessageWriter<Failed>, error: api::Error) {
    failures.write(Failed::logged(error));
}

#[derive(SystemParam)]
pub(crate) struct Writers<'w> {
    events: MessageWriter<'w, WorldEvent>,
    notices: MessageWriter<'w, Notice>,
    datagrams: MessageWriter<'w, Datagram>,
    failures: MessageWriter<'w, Failed>,
}

pub(crate) fn advance(
    mut commands: Commands,
    mut game: If<ResMut<Match>>,
    (real, virtual_time): (Res<Time<Real>>, Res<Time<Virtual>>),
    players: Query<(&Player, Option<&Controls>)>,
    mut writers: Writers,
) {
    let Match { session, mirror, stage, alone, .. } = &mut **game;
    for (player, controls) in &players {
        if let Some(Err(error)) = controls.map(|controls| session.set_controls(player.id, controls)) {
            fail(&mut writers.failures, error);
        }
    }
    // Peers do not wait for this one's pause or slow motion.
    let elapsed = if alone.is_some() || session.is_replay() { virtual_time.delta() } else { real.delta() };
    let frame = match session.advance(elapsed.as_secs_f64()) {
        Ok(frame) => frame.clone(),
        Err(error) => {
            commands.remove_resource::<Match>();
            return fail(&mut writers.failures, error);
        }
    };
    *stage = frame.stage;
    let is_new_world = frame.notices.iter().any(|notice| notice.kind == NoticeKind::NewWorld);
    let level = is_new_world.then(|| session.current_level().ok()).flatten();
    mirror.apply(&mut commands, &frame, level, |entity| players.get(entity).ok().map(|(player, _)| player));
    writers.events.write_batch(frame.events.into_iter().map(WorldEvent));
    writers.notices.write_batch(frame.notices.into_iter().map(Notice));
    writers.datagrams.write_batch(frame.datagrams.into_iter().map(Datagram));
}
