//! Between ggrs and the transport: one datagram to each peer for each call, holding ggrs's messages and our hashes.
//!
//! ggrs resends a lost handshake or input only after 200 ms on a clock of its own. Repeating the latest of each in
//! every datagram makes a loss cost one frame, and lets a simulated network run faster than real time.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ggrs::{Message, NonBlockingSocket};
use serde::{Deserialize, Serialize};
use tickwire_sim::compact;

use super::agreement::Hashes;

/// ggrs's messages are opaque, but in the compact form the byte after their two-byte header says which they are.
const KIND_AT: usize = 2;
const SYNC_REQUEST: u8 = 0;
const INPUT: u8 = 2;
const INPUT_ACK: u8 = 3;

#[derive(Default)]
struct Boxes {
    inbox: Vec<(usize, Message)>,
    outbox: Vec<(usize, Message)>,
}

/// The socket that ggrs owns. Its addresses are peers' numbers.
#[derive(Clone, Default)]
pub(super) struct Mailbox(Arc<Mutex<Boxes>>);

impl Mailbox {
    fn open(&self) -> MutexGuard<'_, Boxes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl NonBlockingSocket<usize> for Mailbox {
    fn send_to(&mut self, message: &Message, peer: &usize) {
        self.open().outbox.push((*peer, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        std::mem::take(&mut self.open().inbox)
    }
}

#[derive(Serialize, Deserialize)]
struct Datagram {
    /// Part of the start state's hash, so that another match's datagrams are dropped.
    tag: u64,
    hashes: Hashes,
    messages: Vec<Message>,
}

pub(super) struct Links {
    pub(super) mailbox: Mailbox,
    tag: u64,
    /// For each peer, the latest message of each kind that is repeated.
    repeated: Vec<[Option<Message>; 3]>,
}

impl Links {
    pub(super) fn new(tag: u64, peers: usize) -> Self {
        Self { mailbox: Mailbox::default(), tag, repeated: vec![Default::default(); peers] }
    }

    /// Passes a datagram's messages to ggrs and gives its hashes, unless it is not one of ours.
    pub(super) fn unpack(&self, peer: usize, bytes: &[u8]) -> Option<Hashes> {
        let datagram = compact::decode::<Datagram>(bytes).ok().filter(|datagram| datagram.tag == self.tag)?;
        self.mailbox.open().inbox.extend(datagram.messages.into_iter().map(|message| (peer, message)));
        Some(datagram.hashes)
    }

    pub(super) fn pack(&mut self, peer: usize, hashes: Hashes, shaking_hands: bool) -> Vec<u8> {
        let (repeated, mut messages) = (&mut self.repeated[peer], Vec::new());
        for (_, message) in self.mailbox.open().outbox.extract_if(.., |(to, _)| *to == peer) {
            let kind = encode(&message).get(KIND_AT).copied();
            match [SYNC_REQUEST, INPUT, INPUT_ACK].iter().position(|&own| Some(own) == kind) {
                Some(slot) => repeated[slot] = Some(message),
                None => messages.push(message),
            }
        }
        if !shaking_hands {
            repeated[0] = None;
        }
        messages.extend(repeated.iter().flatten().cloned());
        encode(&Datagram { tag: self.tag, hashes, messages })
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    compact::put(&mut bytes, value).expect("datagrams hold only integers and lists");
    bytes
}
