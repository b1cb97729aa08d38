//! What ggrs needs to drive a world: its input, its predictor, and the token that stands for a saved state.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::time::Duration;

use ggrs::{GgrsError, GgrsRequest, InputPredictor, P2PSession, SessionBuilder};
use tickwire_sim::{Input, RewindError, Tick, World};

/// The `ggrs::Config` for a Tickwire world whose peers have addresses of type `A`.
#[derive(Debug)]
pub struct GgrsConfig<A>(PhantomData<A>);

impl<A: Clone + Eq + Hash + Debug + Send + Sync + 'static> ggrs::Config for GgrsConfig<A> {
    type Input = Input;
    type InputPredictor = HeldControls;
    type State = Token;
    type Address = A;
}

/// Predicts that a late peer keeps its held controls and gives no command. Repeating its last input whole would
/// repeat the command.
#[derive(Debug)]
#[doc(alias("InputPredictor"))]
pub struct HeldControls;

impl InputPredictor<Input> for HeldControls {
    fn predict(previous: Input) -> Input {
        previous.held()
    }
}

/// What ggrs keeps for a saved frame. The state itself is in the world's journal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias("SavedState"))]
pub struct Token(Tick);

/// A session builder for a world, with the settings that are easy to get wrong already made.
///
/// ggrs cannot safely disconnect one of several peers, so it is never let to: the match stalls instead.
pub fn session_builder<A>(world: &World, seats: usize) -> Result<SessionBuilder<GgrsConfig<A>>, GgrsError>
where
    GgrsConfig<A>: ggrs::Config,
{
    const NEVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
    let builder = SessionBuilder::new().with_num_players(seats)?.with_fps(world.content().tick_rate() as usize)?;
    Ok(builder.with_disconnect_timeout(NEVER).with_disconnect_notify_delay(NEVER))
}

/// How many of a session's frames are final. Ask after handling its requests.
///
/// ggrs's own confirmed frame can pass its current one, and moves before the rollback has run.
pub fn confirmed_frames<C: ggrs::Config>(session: &P2PSession<C>) -> Tick {
    session.confirmed_frame().saturating_add(1).min(session.current_frame()).try_into().unwrap_or(0)
}

/// Something that ggrs's requests can be carried out on.
pub(crate) trait Rollback {
    /// The tick that ggrs is at, and a checksum of the state there if ggrs is to compare them.
    fn save(&mut self) -> (Tick, Option<u128>);
    fn load(&mut self, tick: Tick) -> Result<(), RewindError>;
    fn advance(&mut self, inputs: &[Input]);
}

impl Rollback for World {
    fn save(&mut self) -> (Tick, Option<u128>) {
        (self.tick(), Some(u128::from_le_bytes(self.hash().0.as_chunks().0[0])))
    }

    fn load(&mut self, tick: Tick) -> Result<(), RewindError> {
        self.rewind_to(tick)
    }

    fn advance(&mut self, inputs: &[Input]) {
        self.step(inputs, &[]);
    }
}

pub(crate) fn apply_requests<C: ggrs::Config<Input = Input, State = Token>>(
    target: &mut impl Rollback,
    requests: Vec<GgrsRequest<C>>,
) -> Result<(), RewindError> {
    for request in requests {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                let (tick, checksum) = target.save();
                cell.save(frame, Some(Token(tick)), checksum);
            }
            GgrsRequest::LoadGameState { cell, .. } => {
                target.load(cell.load().expect("ggrs loads only frames that it had saved").0)?;
            }
            // Whether an input was predicted must not reach the rules, or peers would differ.
            GgrsRequest::AdvanceFrame { inputs } => {
                target.advance(&inputs.iter().map(|seat| seat.0).collect::<Vec<_>>())
            }
        }
    }
    Ok(())
}

/// Carries out what `advance_frame` asked for, for a game that owns its ggrs session and does not use the driver.
///
/// ```
/// # use tickwire_net::{InputQueue, handle_requests, session_builder};
/// # use tickwire_sim::*;
/// # let mut level = Level::new("porch");
/// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
/// # let content = Rules::standard().compile(&level)?;
/// # let lever = content.find_prop("lever").unwrap();
/// # let pull = Input::default().with(Command::verb(verbs::USE, lever));
/// # let mut world = World::with_seats(content.clone(), 7, 1);
/// let mut session = session_builder::<()>(&world, 1)?.with_check_distance(4).start_synctest_session()?;
/// let mut queue = InputQueue::default();
/// queue.push(pull);
/// for _ in 0..30 {
///     session.add_local_input(0, queue.for_frame(session.current_frame()))?;
///     handle_requests(&mut world, session.advance_frame()?)?;
/// }
/// assert!(world.tick() == 30 && world.find_prop("lever").unwrap().is_on());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn handle_requests<C: ggrs::Config<Input = Input, State = Token>>(
    world: &mut World,
    requests: Vec<GgrsRequest<C>>,
) -> Result<(), RewindError> {
    apply_requests(world, requests)
}
