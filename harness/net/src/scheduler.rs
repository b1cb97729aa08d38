//! One epoch's ggrs session, which predicts late inputs and decides when to roll back and when to stall.
//!
//! No byte from the network reaches ggrs, because a single bad packet can panic it. Its socket is a mailbox here that
//! answers its handshake at once, and hands it checked inputs in order, each exactly once.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ggrs::{Message, NonBlockingSocket, P2PSession, PlayerType, SessionState};
use serde::{Deserialize, Serialize};
use tickwire_sim::internal::compact;
use tickwire_sim::{Input, Tick, World};

use super::DriverError;
use super::session::{GgrsConfig, Rollback, carry_out, confirmed_frames, session_builder};
use super::turns::Turn;
use super::wire::encode;

/// More than ggrs needs for its handshake.
const HANDSHAKE_ROUNDS: usize = 16;

/// The first kinds of ggrs's opaque `Message`, in its order and with its fields.
#[derive(Serialize, Deserialize)]
enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input { connected: Vec<(bool, i32)>, disconnect: bool, start_frame: i32, ack_frame: i32, bytes: Vec<u8> },
    InputAck(i32),
}

#[derive(Default)]
struct Boxes {
    inbox: Vec<(usize, Message)>,
    is_shaking_hands: bool,
}

/// The socket that ggrs owns. Its addresses are members' places in the roster.
#[derive(Clone, Default)]
struct Mailbox(Arc<Mutex<Boxes>>);

impl Mailbox {
    fn open(&self) -> MutexGuard<'_, Boxes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn post(&self, from: usize, body: &Body) {
        const MAGIC: u16 = 1;
        self.open().inbox.extend(compact::decode(&encode(&(MAGIC, body))).map(|message| (from, message)));
    }
}

impl NonBlockingSocket<usize> for Mailbox {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let is_shaking_hands = self.open().is_shaking_hands;
        if is_shaking_hands && let Ok((_, Body::SyncRequest(number))) = compact::decode::<(u16, Body)>(&encode(message))
        {
            self.post(*to, &Body::SyncReply(number));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        std::mem::take(&mut self.open().inbox)
    }
}

pub(crate) struct Scheduler {
    session: P2PSession<GgrsConfig<usize>>,
    mailbox: Mailbox,
    me: usize,
    /// The first of this peer's handles.
    first_handle: usize,
    /// For each member, how many of its turns ggrs has, and the bytes of the last.
    given: Vec<(usize, Vec<u8>)>,
}

impl Scheduler {
    /// A session for members with so many inputs each.
    pub(crate) fn new(world: &World, widths: &[usize], me: usize, max_prediction: usize) -> Result<Self, DriverError> {
        let mut builder = session_builder(world, widths.iter().sum())?.with_max_prediction_window(max_prediction);
        let owners = widths.iter().enumerate().flat_map(|(member, &width)| std::iter::repeat_n(member, width));
        for (handle, member) in owners.enumerate() {
            builder = builder
                .add_player(if member == me { PlayerType::Local } else { PlayerType::Remote(member) }, handle)?;
        }
        let mailbox = Mailbox::default();
        mailbox.open().is_shaking_hands = true;
        let mut session = builder.with_input_delay(0).start_p2p_session(mailbox.clone())?;
        (0..HANDSHAKE_ROUNDS).for_each(|_| session.poll_remote_clients());
        mailbox.open().is_shaking_hands = false;
        if session.current_state() != SessionState::Running {
            return Err(DriverError::Session("its messages are not those of version 0.13".into()));
        }
        let given = widths.iter().map(|width| (0, vec![0; width * Input::BYTES])).collect();
        Ok(Self { session, mailbox, me, first_handle: widths[..me].iter().sum(), given })
    }

    /// The frame that runs next.
    pub(crate) fn frame(&self) -> usize {
        self.session.current_frame().try_into().unwrap_or(0)
    }

    pub(crate) fn confirmed_frames(&self) -> Tick {
        confirmed_frames(&self.session)
    }

    /// Whether ggrs can use a member's next turn now. One from further ahead could overflow its queue.
    pub(crate) fn wants(&self, member: usize) -> bool {
        self.given[member].0 <= self.frame()
    }

    /// Gives ggrs a member's next turn, as ggrs would have sent it: one literal run, of the turn's length and its
    /// bytes XORed with the last turn's.
    pub(crate) fn give(&mut self, member: usize, turn: &Turn) {
        let (count, last) = &mut self.given[member];
        let before = std::mem::replace(last, turn.iter().flat_map(|input| input.0).collect());
        let mut bytes = Vec::new();
        compact::put_varint(&mut bytes, (last.len() as u64 + 2) << 1);
        bytes.extend((last.len() as u16).to_le_bytes());
        bytes.extend(last.iter().zip(before).map(|(new, old)| new ^ old));
        let (connected, start_frame) = (vec![(false, ggrs::NULL_FRAME); self.session.num_players()], *count as i32);
        self.mailbox
            .post(member, &Body::Input { connected, disconnect: false, start_frame, ack_frame: i32::MAX, bytes });
        *count += 1;
    }

    /// Rolls back if a prediction was wrong, and runs the next frame with our turn for it unless it must stall.
    pub(crate) fn advance(&mut self, own: &Turn, target: &mut impl Rollback) -> Result<(), DriverError> {
        // What ggrs sends goes nowhere, and unless that is acknowledged it would disconnect the member.
        if self.frame().is_multiple_of(4) {
            let others = (0..self.given.len()).filter(|&member| member != self.me);
            others.for_each(|member| self.mailbox.post(member, &Body::InputAck(i32::MAX)));
        }
        for (&input, handle) in own.iter().zip(self.first_handle..) {
            self.session.add_local_input(handle, input)?;
        }
        let requests = self.session.advance_frame()?;
        self.session.events().for_each(drop);
        Ok(carry_out(target, requests)?)
    }
}
