//! Relays pass a signal on: to fan out, to delay, or with charges to pass only so many.

use crate::{NoState, PropKind, Traits};

/// The `relay` kind. It has no keys of its own.
#[derive(Clone, Copy, Debug)]
pub struct Relay;

impl PropKind for Relay {
    const NAME: &str = "relay";
    const TRAITS: Traits = Traits::LOGIC.depleting();
    type Def = NoState;
    type State = NoState;
}
