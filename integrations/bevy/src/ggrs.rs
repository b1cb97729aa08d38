//! For a game that already runs `bevy_ggrs`: the world is stepped, rolled back and checksummed in that game's own session.
//!
//! Give the game's input type a [`TickInput`], and fill it from [`LocalTickInputs`] in `ReadInputs`. Insert
//! [`Start::in_rollback`](crate::Start::in_rollback), and begin the ggrs session once there is a [`Match`]. A player's handle is
//! their identity. Entities, messages and commands are then as in any match.
//!
//! The mirrored entities are not rollback entities, and are up to date only in `Update`. A system in `GgrsSchedule` reads
//! [`Session::world`](tickwire_api::Session::world) after [`StepSystems`].

use std::collections::VecDeque;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_ggrs::ggrs::{Config, PlayerHandle};
use bevy_ggrs::{
    ChecksumPart, ConfirmedFrameCount, GgrsSchedule, LoadWorld, LoadWorldSystems, LocalPlayers, PlayerInputs,
    RollbackFrameCount, RollbackFrameRate, SaveWorld, SaveWorldSystems,
};
use serde::{Deserialize, Serialize};
use tickwire_api::{Error, ErrorKind, Tick};
use tickwire_sim::Input;

use crate::playing::fail;
use crate::{Failed, Match, TickwireSystems};

/// One player's part of a frame's input.
///
/// `bevy_ggrs` predicts that an input is repeated, which would repeat a command. So commands are counted, and one runs on the
/// frame that the count changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TickInput {
    input: Input,
    commands: u8,
}

/// Steps the world in `GgrsSchedule`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepSystems;

/// Add this beside [`TickwirePlugin`](crate::TickwirePlugin) and `GgrsPlugin`.
pub struct TickwireGgrsPlugin<C: Config> {
    /// Finds Tickwire's part of the game's input.
    pub input: fn(&C::Input) -> TickInput,
}

/// What is known of the frames of the ggrs session that a match is in.
#[derive(Default)]
pub(crate) struct Frames {
    /// The last local input of each handle.
    sent: Vec<TickInput>,
    /// The session's frame and the world's tick when the match first stepped.
    origin: Option<(i32, Tick)>,
    /// Each player's count of commands after each tick that can be gone back to.
    counts: VecDeque<(Tick, Vec<u8>)>,
    /// Whether the game has been told of any mistake in how it set the session up.
    is_checked: bool,
}

impl Frames {
    fn tick_of(&self, frame: i32) -> Option<Tick> {
        let (first_frame, first_tick) = self.origin?;
        Some(first_tick + Tick::try_from(frame - first_frame).unwrap_or(0))
    }
}

/// For a system in `ReadInputs`.
#[derive(SystemParam)]
pub struct LocalTickInputs<'w> {
    game: Option<ResMut<'w, Match>>,
    frame: Res<'w, RollbackFrameCount>,
}

impl LocalTickInputs<'_> {
    /// A local player's controls and next command. For any other handle, or with no match, it is idle.
    pub fn take(&mut self, handle: PlayerHandle) -> TickInput {
        let Some(Match { session, frames, .. }) = self.game.as_deref_mut() else { return TickInput::default() };
        let Some(Ok(queue)) = session.stepper().map(|it| it.inputs_of(handle as u64)) else {
            return TickInput::default();
        };
        let input = queue.for_frame(self.frame.0);
        frames.sent.resize(frames.sent.len().max(handle + 1), TickInput::default());
        let sent = &mut frames.sent[handle];
        // The last command stays in the input, so that it is the same as the prediction.
        *sent = match (input.command(), sent.input.command()) {
            (Some(_), _) => TickInput { input, commands: sent.commands.wrapping_add(1) },
            (None, Some(Ok(last))) => TickInput { input: input.with(last), ..*sent },
            (None, _) => TickInput { input, ..*sent },
        };
        *sent
    }
}

#[derive(Component)]
struct WorldChecksum;

impl<C: Config> Plugin for TickwireGgrsPlugin<C> {
    fn build(&self, app: &mut App) {
        let part = self.input;
        let step = move |mut game: If<ResMut<Match>>, frame: Res<RollbackFrameCount>, inputs: Res<PlayerInputs<C>>| {
            step(&mut game, frame.0 - 1, &inputs.iter().map(|(input, _)| part(input)).collect::<Vec<_>>());
        };
        app.world_mut().spawn((WorldChecksum, ChecksumPart::default()));
        app.add_systems(GgrsSchedule, step.in_set(StepSystems))
            .add_systems(LoadWorld, rewind.in_set(LoadWorldSystems::Data))
            .add_systems(SaveWorld, add_checksum.in_set(SaveWorldSystems::Checksum))
            .add_systems(Update, confirm.before(TickwireSystems));
    }
}

fn step(Match { session, frames, .. }: &mut Match, frame: i32, given: &[TickInput]) {
    let tick = session.world().map_or(0, |world| world.tick());
    let Some(stepper) = session.stepper() else { return };
    frames.origin.get_or_insert((frame, tick));
    let before = frames.counts.back().map_or(&[][..], |(_, counts)| counts);
    let is_new = |seat: usize| given[seat].commands != before.get(seat).copied().unwrap_or(0);
    let input_of = |(seat, it): (usize, &TickInput)| if is_new(seat) { it.input } else { it.input.held() };
    stepper.step(&given.iter().enumerate().map(input_of).collect::<Vec<_>>());
    frames.counts.push_back((tick + 1, given.iter().map(|it| it.commands).collect()));
}

fn rewind(mut game: If<ResMut<Match>>, frame: Res<RollbackFrameCount>, mut failures: MessageWriter<Failed>) {
    let Match { session, frames, .. } = &mut **game;
    let Some((stepper, tick)) = session.stepper().zip(frames.tick_of(frame.0)) else { return };
    frames.counts.retain(|&(after, _)| after <= tick);
    if let Err(error) = stepper.rewind_to(tick) {
        fail(&mut failures, error);
    }
}

fn add_checksum(game: Option<Res<Match>>, mut part: Single<&mut ChecksumPart, With<WorldChecksum>>) {
    let hash = game.as_ref().and_then(|game| game.world()).map(|world| world.hash());
    part.0 = hash.map_or(0, |hash| u128::from_le_bytes(hash.0.as_chunks().0[0]));
}

fn confirm(
    mut game: If<ResMut<Match>>,
    (confirmed, locals, rate): (Res<ConfirmedFrameCount>, Res<LocalPlayers>, Option<Res<RollbackFrameRate>>),
    mut failures: MessageWriter<Failed>,
) {
    let Match { session, frames, .. } = &mut **game;
    let seats = session.world().map_or(0, |world| world.seats().count());
    let tick_rate = session.world().map_or(0, |world| world.content().tick_rate() as usize);
    let Some((stepper, tick)) = session.stepper().zip(frames.tick_of(confirmed.0)) else { return };
    stepper.confirm(tick);
    while frames.counts.get(1).is_some_and(|&(after, _)| after <= tick) {
        frames.counts.pop_front();
    }
    if std::mem::replace(&mut frames.is_checked, true) {
        return;
    }
    if let Some((frame, _)) = frames.origin.filter(|&(frame, _)| frame != 0) {
        let cause = format!("the match began on frame {frame} of the ggrs session; begin that once there is a `Match`");
        fail(&mut failures, Error::new(ErrorKind::NotNow, cause));
    }
    if let Some(players) = frames.counts.back().map(|(_, counts)| counts.len()).filter(|&players| players != seats) {
        let cause = format!("the match was started for {seats} players, and the ggrs session has {players}");
        fail(&mut failures, Error::new(ErrorKind::BadArgument, cause));
    }
    if let Some(handle) = locals.0.iter().find(|&&handle| stepper.inputs_of(handle as u64).is_err()) {
        let cause = format!("ggrs has {handle} as a local handle, and the match's options do not list it in `players`");
        fail(&mut failures, Error::new(ErrorKind::BadArgument, cause));
    }
    if let Some(rate) = rate.filter(|rate| rate.0 != tick_rate) {
        let cause = format!("the level runs {tick_rate} ticks a second, and `RollbackFrameRate` is {}", rate.0);
        fail(&mut failures, Error::new(ErrorKind::BadArgument, cause));
    }
}
