//! A run of ticks as bytes. Each input is written as the bytes in which it differs from that seat's last held controls.
//!
//! A run starts from idle inputs, so it can be read without the runs before it.

use tickwire_sim::internal::compact::{put, put_varint, take, take_varint};
use tickwire_sim::limits::SEATS;
use tickwire_sim::{Control, DataError, Digest, Input, Tick, World};

/// The most ticks in one run.
pub(crate) const MAX_RUN: usize = 1024;

/// What went into one tick, and a check of what came out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "TickInputs")]
pub struct Frame {
    /// The tick that these inputs produce.
    pub tick: Tick,
    /// The inputs by seat. Idle ones at the end are left out.
    pub inputs: Vec<Input>,
    /// The control commands.
    pub controls: Vec<Control>,
    /// The first four bytes of the tick's hash.
    #[doc(alias = "checksum")]
    pub check: [u8; 4],
    /// The whole hash, which only a frame made from a world has.
    pub(crate) hash: Option<Digest>,
}

impl Frame {
    /// The frame for the step that `world` has just made.
    pub fn new(world: &World, inputs: &[Input], controls: &[Control]) -> Self {
        let mut frame = Self::unhashed(world.tick(), inputs, controls);
        frame.set_hash(world.hash());
        frame
    }

    /// For a driver that hashes a tick only once it is final.
    #[doc(hidden)]
    pub fn unhashed(tick: Tick, inputs: &[Input], controls: &[Control]) -> Self {
        let inputs = trimmed(&inputs[..inputs.len().min(SEATS)]);
        Self { tick, inputs, controls: controls.to_vec(), check: [0; 4], hash: None }
    }

    #[doc(hidden)]
    pub fn set_hash(&mut self, hash: Digest) {
        (self.check, self.hash) = (check_of(hash), Some(hash));
    }

    /// The tick's whole hash. A frame read from a file has only its [`check`](Self::check).
    pub fn hash(&self) -> Option<Digest> {
        self.hash
    }

    /// Whether a world is in the state that this frame led to, as far as its check tells.
    pub fn matches(&self, world: &World) -> bool {
        world.tick() == self.tick && check_of(world.hash()) == self.check
    }

    /// Up to 1,024 frames that follow one another, in the bytes that a replay holds them in.
    #[doc(hidden)]
    pub fn pack<'a>(frames: impl IntoIterator<Item = &'a Self>) -> Vec<u8> {
        encode(frames)
    }

    /// The reverse of [`pack`](Self::pack). It is safe on any bytes.
    #[doc(hidden)]
    pub fn unpack(bytes: &[u8]) -> Result<Vec<Self>, DataError> {
        decode(bytes)
    }
}

fn check_of(hash: Digest) -> [u8; 4] {
    hash.0.as_chunks::<4>().0[0]
}

fn trimmed(inputs: &[Input]) -> Vec<Input> {
    inputs[..inputs.iter().rposition(|input| *input != Input::default()).map_or(0, |last| last + 1)].to_vec()
}

/// A bit for each place where two rows differ.
fn changed_mask<T: PartialEq>(old: &[T], new: &[T]) -> u64 {
    old.iter().zip(new).enumerate().map(|(at, (old, new))| u64::from(old != new) << at).sum()
}

fn set_bits(mask: u64) -> impl Iterator<Item = usize> {
    (0..(u64::BITS - mask.leading_zeros()) as usize).filter(move |at| mask >> at & 1 == 1)
}

fn encode<'a>(frames: impl IntoIterator<Item = &'a Frame>) -> Vec<u8> {
    let mut frames = frames.into_iter().peekable();
    let mut out = Vec::new();
    let mut held = [Input::default(); SEATS];
    put_varint(&mut out, frames.peek().map_or(0, |first| first.tick));
    for frame in frames {
        let now: [Input; SEATS] = std::array::from_fn(|seat| frame.inputs.get(seat).copied().unwrap_or_default());
        let seats = changed_mask(&held, &now);
        put_varint(&mut out, seats << 1 | u64::from(!frame.controls.is_empty()));
        for seat in set_bits(seats) {
            let bytes = changed_mask(&held[seat].0, &now[seat].0);
            put_varint(&mut out, bytes);
            out.extend(set_bits(bytes).map(|at| now[seat].0[at]));
            held[seat] = now[seat].held();
        }
        if !frame.controls.is_empty() {
            put(&mut out, &frame.controls).expect("control commands hold only integers");
        }
        out.extend(frame.check);
    }
    out
}

fn decode(mut bytes: &[u8]) -> Result<Vec<Frame>, DataError> {
    let invalid = |what: &str| DataError::Invalid(what.into());
    let first = take_varint(&mut bytes)?;
    let mut frames = Vec::new();
    let mut held = [Input::default(); SEATS];
    let mut seats_used = 0;
    while !bytes.is_empty() {
        let tick = first.checked_add(frames.len() as Tick).filter(|_| frames.len() < MAX_RUN);
        let tick = tick.ok_or_else(|| invalid("it holds too many ticks"))?;
        let flags = take_varint(&mut bytes)?;
        for seat in set_bits(flags >> 1) {
            let input = held.get_mut(seat).ok_or_else(|| invalid("it names a seat past the limit"))?;
            for at in set_bits(take_varint(&mut bytes)?) {
                *input.0.get_mut(at).ok_or_else(|| invalid("an input is too wide"))? = take(&mut bytes)?;
            }
            seats_used = seats_used.max(seat + 1);
        }
        let controls = if flags & 1 == 1 { take(&mut bytes)? } else { Vec::new() };
        frames.push(Frame {
            tick,
            inputs: trimmed(&held[..seats_used]),
            controls,
            check: take(&mut bytes)?,
            hash: None,
        });
        for input in held[..seats_used].iter_mut() {
            *input = input.held();
        }
    }
    Ok(frames)
}
