//! A peer's inputs on their way to the others.
//!
//! A turn is one tick's inputs from one peer: one for each of its seats, then one that carries its trigger. A run of
//! turns is written as the bytes in which each differs from the held controls of the one before.

use tickwire_sim::internal::compact::{put, put_varint, take, take_varint};
use tickwire_sim::{Input, Tag};

use crate::settings::MAX_WINDOW;

pub(crate) type Turn = Vec<Input>;

/// How far one peer's turns can honestly be ahead of another's: its delay and its prediction, and a margin.
pub(crate) const MAX_LEAD: usize = 2 * MAX_WINDOW + 4;
/// No turn is begun once a run is this long.
const RUN_BYTES: usize = 700;
/// Where an input's command would be, so that a trigger is never predicted to repeat.
const TRIGGER_AT: usize = Input::BYTES - 5;

pub(crate) fn trigger_input(trigger: Option<Tag>) -> Input {
    let mut input = Input::default();
    let mut bytes = Vec::new();
    put(&mut bytes, &trigger).expect("a tag is a whole number");
    input.0[TRIGGER_AT..][..bytes.len()].copy_from_slice(&bytes);
    input
}

pub(crate) fn trigger_in(input: &Input) -> Option<Tag> {
    take(&mut &input.0[TRIGGER_AT..]).ok().flatten()
}

/// As many of the turns as fit in a datagram, from the first.
pub(crate) fn pack<'a>(turns: impl Iterator<Item = &'a Turn>) -> Vec<u8> {
    let mut out: Vec<u8> = Vec::new();
    let mut before: &[Input] = &[];
    for turn in turns.take(MAX_LEAD) {
        let changes = |at: usize| {
            let held = before.get(at).map_or_else(Input::default, |input| input.held());
            (0..Input::BYTES).filter(move |&byte| held.0[byte] != turn[at].0[byte])
        };
        let changed = || (0..turn.len()).filter(|&at| changes(at).next().is_some());
        put_varint(&mut out, changed().map(|at| 1 << at).sum());
        for at in changed() {
            put_varint(&mut out, changes(at).map(|byte| 1 << byte).sum());
            out.extend(changes(at).map(|byte| turn[at].0[byte]));
        }
        before = turn;
        if out.len() >= RUN_BYTES {
            break;
        }
    }
    out
}

/// The turns of a peer with `width` inputs in each, unless the bytes are not such a run.
pub(crate) fn unpack(mut bytes: &[u8], width: usize) -> Option<Vec<Turn>> {
    let bits = |bytes: &mut &[u8], count: usize| {
        let mask = take_varint(bytes).ok().filter(|mask| mask >> count == 0)?;
        Some((0..count).filter(move |at| mask >> at & 1 == 1))
    };
    let mut turns = Vec::new();
    let mut turn = vec![Input::default(); width];
    while !bytes.is_empty() {
        for at in bits(&mut bytes, width).filter(|_| turns.len() < MAX_LEAD)? {
            for byte in bits(&mut bytes, Input::BYTES)? {
                turn[at].0[byte] = take(&mut bytes).ok()?;
            }
        }
        turns.push(turn.clone());
        for input in turn.iter_mut() {
            *input = input.held();
        }
    }
    Some(turns)
}
