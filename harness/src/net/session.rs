//! What ggrs needs to drive a world: its input, its predictor, and the token that stands for a saved state.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

use ggrs::{GgrsRequest, InputPredictor};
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
pub struct HeldControls;

impl InputPredictor<Input> for HeldControls {
    fn predict(previous: Input) -> Input {
        previous.held()
    }
}

/// What ggrs keeps for a saved frame. The state itself is in the world's journal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token(Tick);

/// Something that ggrs's requests can be carried out on.
pub(super) trait Rollback {
    /// The tick that ggrs is at, and a checksum of the state there.
    fn save(&mut self) -> (Tick, u128);
    fn load(&mut self, tick: Tick) -> Result<(), RewindError>;
    fn advance(&mut self, inputs: &[Input]);
}

pub(super) fn checksum(hash: tickwire_sim::Digest) -> u128 {
    u128::from_le_bytes(hash.0.as_chunks::<16>().0[0])
}

impl Rollback for World {
    fn save(&mut self) -> (Tick, u128) {
        (self.tick(), checksum(self.hash()))
    }

    fn load(&mut self, tick: Tick) -> Result<(), RewindError> {
        self.rewind_to(tick)
    }

    fn advance(&mut self, inputs: &[Input]) {
        self.step(inputs, &[]);
    }
}

pub(super) fn carry_out<C: ggrs::Config<Input = Input, State = Token>>(
    target: &mut impl Rollback,
    requests: Vec<GgrsRequest<C>>,
) -> Result<(), RewindError> {
    for request in requests {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                let (tick, checksum) = target.save();
                cell.save(frame, Some(Token(tick)), Some(checksum));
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
pub fn handle_requests<C: ggrs::Config<Input = Input, State = Token>>(
    world: &mut World,
    requests: Vec<GgrsRequest<C>>,
) -> Result<(), RewindError> {
    carry_out(world, requests)
}
