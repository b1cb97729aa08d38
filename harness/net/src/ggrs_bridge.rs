//! One epoch's ggrs session, which predicts late inputs and decides when to roll back and when to stall.
//!
//! No byte from the network reaches ggrs, because a single bad packet can panic it. Its socket is a local one that
//! answers its handshake at once, and hands it checked inputs in order, each exactly once.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ggrs::{Message, NonBlockingSocket, P2PSession, PlayerType, SessionState};
use serde::{Deserialize, Serialize};
use tickwire_sim::internal::compact;
use tickwire_sim::{Input, Tick, World};

use crate::DriverError;
use crate::session::{GgrsConfig, Rollback, apply_requests, confirmed_frames, session_builder};
use crate::turns::Turn;
use crate::wire::{decode, encode};

/// More than ggrs needs for its handshake.
const HANDSHAKE_ROUNDS: usize = 16;

/// ggrs's opaque `Message`, with its fields.
#[derive(Serialize, Deserialize)]
struct MirroredMessage {
    magic: u16,
    body: Body,
}

#[derive(Clone, Serialize, Deserialize)]
struct ConnectionStatus {
    disconnected: bool,
    last_frame: i32,
}

/// The first kinds of ggrs's message, in its order.
#[derive(Serialize, Deserialize)]
enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input { connected: Vec<ConnectionStatus>, disconnect: bool, start_frame: i32, ack_frame: i32, bytes: Vec<u8> },
    InputAck(i32),
}

#[derive(Default)]
struct SocketState {
    inbox: Vec<(usize, Message)>,
    is_handshaking: bool,
}

/// The socket that ggrs owns. Its addresses are members' places in the roster.
#[derive(Clone, Default)]
struct LocalSocket(Arc<Mutex<SocketState>>);

impl LocalSocket {
    fn lock(&self) -> MutexGuard<'_, SocketState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn deliver(&self, from: usize, body: Body) {
        // One that ggrs cannot read shows as a handshake that fails or a turn that it lacks.
        if let Some(message) = decode(&encode(&MirroredMessage { magic: 1, body })) {
            self.lock().inbox.push((from, message));
        }
    }
}

impl NonBlockingSocket<usize> for LocalSocket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let is_handshaking = self.lock().is_handshaking;
        if is_handshaking
            && let Some(MirroredMessage { body: Body::SyncRequest(number), .. }) = decode(&encode(message))
        {
            self.deliver(*to, Body::SyncReply(number));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        std::mem::take(&mut self.lock().inbox)
    }
}

/// How many of a member's turns ggrs has, and the bytes of the last.
struct Delivered {
    count: usize,
    last: Vec<u8>,
}

pub(crate) struct GgrsBridge {
    session: P2PSession<GgrsConfig<usize>>,
    socket: LocalSocket,
    me: usize,
    /// The first of this peer's handles.
    first_handle: usize,
    /// By member.
    delivered: Vec<Delivered>,
}

impl GgrsBridge {
    /// A session for members with so many inputs each.
    pub(crate) fn new(world: &World, widths: &[usize], me: usize, max_prediction: usize) -> Result<Self, DriverError> {
        let mut builder = session_builder(world, widths.iter().sum())?.with_max_prediction_window(max_prediction);
        let owners = widths.iter().enumerate().flat_map(|(member, &width)| std::iter::repeat_n(member, width));
        for (handle, member) in owners.enumerate() {
            builder = builder
                .add_player(if member == me { PlayerType::Local } else { PlayerType::Remote(member) }, handle)?;
        }
        let socket = LocalSocket::default();
        socket.lock().is_handshaking = true;
        let mut session = builder.with_input_delay(0).start_p2p_session(socket.clone())?;
        for _ in 0..HANDSHAKE_ROUNDS {
            session.poll_remote_clients();
        }
        socket.lock().is_handshaking = false;
        if session.current_state() != SessionState::Running {
            return Err(DriverError::Session("its messages are not those of version 0.13.0".into()));
        }
        let delivered =
            widths.iter().map(|width| Delivered { count: 0, last: vec![0; width * Input::BYTES] }).collect();
        Ok(Self { session, socket, me, first_handle: widths[..me].iter().sum(), delivered })
    }

    /// The frame that runs next.
    pub(crate) fn frame(&self) -> usize {
        self.session.current_frame().try_into().unwrap_or(0)
    }

    pub(crate) fn confirmed_frames(&self) -> Tick {
        confirmed_frames(&self.session)
    }

    /// Whether ggrs can use a member's next turn now. One from further ahead could overflow its queue.
    pub(crate) fn wants_turn(&self, member: usize) -> bool {
        self.delivered[member].count <= self.frame()
    }

    /// Gives ggrs a member's next turn, as ggrs would have sent it: one literal run, of the turn's length and its
    /// bytes XORed with the last turn's.
    pub(crate) fn add_remote_turn(&mut self, member: usize, turn: &Turn) {
        let Delivered { count, last } = &mut self.delivered[member];
        let before = std::mem::replace(last, turn.iter().flat_map(|input| input.0).collect());
        let mut bytes = Vec::new();
        compact::put_varint(&mut bytes, (last.len() as u64 + 2) << 1);
        bytes.extend((last.len() as u16).to_le_bytes());
        bytes.extend(last.iter().zip(before).map(|(new, old)| new ^ old));
        let connected =
            vec![ConnectionStatus { disconnected: false, last_frame: ggrs::NULL_FRAME }; self.session.num_players()];
        let start_frame = *count as i32;
        self.socket
            .deliver(member, Body::Input { connected, disconnect: false, start_frame, ack_frame: i32::MAX, bytes });
        *count += 1;
    }

    /// Rolls back if a prediction was wrong, and runs the next frame with our turn for it unless it must stall.
    pub(crate) fn advance(&mut self, own: &Turn, target: &mut impl Rollback) -> Result<(), DriverError> {
        // What ggrs sends goes nowhere, and unless that is acknowledged it would disconnect the member.
        if self.frame().is_multiple_of(4) {
            let others = (0..self.delivered.len()).filter(|&member| member != self.me);
            for member in others {
                self.socket.deliver(member, Body::InputAck(i32::MAX));
            }
        }
        for (&input, handle) in own.iter().zip(self.first_handle..) {
            self.session.add_local_input(handle, input)?;
        }
        let requests = self.session.advance_frame()?;
        self.session.events().for_each(drop);
        apply_requests(target, requests)?;
        // ggrs drops a message that it rejects without a word, and would then wait for that turn for ever.
        let others = self.delivered.iter().enumerate().filter(|&(member, _)| member != self.me);
        let expected = others.map(|(_, delivered)| delivered.count).fold(self.frame(), usize::min);
        if self.confirmed_frames() < expected as Tick {
            return Err(DriverError::Session(format!("it rejected an input for frame {}", self.confirmed_frames())));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use tickwire_sim::{Level, Rules};

    use super::*;

    #[test]
    fn a_turn_that_ggrs_rejects_is_an_error_and_not_a_stall() {
        let mut world = World::with_seats(Rules::standard().compile(&Level::new("empty")).unwrap(), 0, 2);
        let mut bridge = GgrsBridge::new(&world, &[1, 1], 0, 8).unwrap();
        let turn = vec![Input::default()];
        bridge.add_remote_turn(1, &turn);
        bridge.advance(&turn, &mut world).unwrap();

        bridge.add_remote_turn(1, &turn);
        let (from, message) = bridge.socket.lock().inbox.pop().unwrap();
        let mirrored = MirroredMessage { magic: 2, ..decode(&encode(&message)).unwrap() };
        bridge.socket.lock().inbox.push((from, decode(&encode(&mirrored)).unwrap()));
        let error = bridge.advance(&turn, &mut world).unwrap_err();
        assert_eq!(error.to_string(), "ggrs: it rejected an input for frame 1");
    }
}
