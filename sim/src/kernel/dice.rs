//! Dice with no shared stream: a draw is a pure function of the seed, the roller, the purpose, the attempt and the
//! draw's index.
//!
//! BLAKE3 of the first three gives a Philox4x32-10 key and half of its counter. The attempt and the index are the
//! other half. Anyone who knows the seed can foresee every roll.

use serde::{Deserialize, Serialize};

use crate::kernel::num::Fx;

const MILLION: u32 = 1_000_000;

/// The draws of one attempt by one roller for one purpose.
///
/// Inside a tick, get them from [`Ctx::dice`](crate::Ctx::dice), which counts the attempts. A level generator or a
/// bot makes its own:
///
/// ```
/// use tickwire_sim::Dice;
/// let mut dice = Dice::new(7, "generator", "floor 3", 0);
/// let rooms = 4 + dice.below(5);
/// assert_eq!(rooms, 4 + Dice::new(7, "generator", "floor 3", 0).below(5));
/// ```
#[derive(Clone, Debug)]
#[doc(alias("Rng"))]
pub struct Dice {
    stream: Stream,
    attempt: u32,
    index: u32,
}

/// What a seed, a roller and a purpose come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Stream([u32; 4]);

impl Stream {
    pub(crate) fn new(seed: u64, roller: &[&[u8]], purpose: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&seed.to_le_bytes());
        for parts in [roller, purpose] {
            hasher.update(&(parts.iter().map(|part| part.len() as u32).sum::<u32>()).to_le_bytes());
            for part in parts {
                hasher.update(part);
            }
        }
        let digest = hasher.finalize();
        let (words, _) = digest.as_bytes().as_chunks::<4>();
        Self(core::array::from_fn(|at| u32::from_le_bytes(words[at])))
    }

    pub(crate) fn dice(self, attempt: u32) -> Dice {
        Dice { stream: self, attempt, index: 0 }
    }
}

impl Dice {
    /// The dice for an attempt, counted from 0.
    pub fn new(seed: u64, roller: &str, purpose: &str, attempt: u32) -> Self {
        Stream::new(seed, &[roller.as_bytes()], &[purpose.as_bytes()]).dice(attempt)
    }

    fn block(&mut self) -> [u32; 4] {
        let [key_low, key_high, low, high] = self.stream.0;
        let block = philox([self.index, self.attempt, low, high], [key_low, key_high]);
        self.index = self.index.wrapping_add(1);
        block
    }

    /// Draws 64 random bits.
    pub fn bits(&mut self) -> u64 {
        let [low, high, ..] = self.block();
        u64::from(high) << 32 | u64::from(low)
    }

    /// Draws a number from 0 to `bound - 1`, each equally likely. Zero when `bound` is zero.
    pub fn below(&mut self, bound: u32) -> u32 {
        // Words in the last, partial run of `bound` values would favour small results, so they are passed over.
        let bound = u64::from(bound.max(1));
        let fair = (1 << 32) / bound * bound;
        loop {
            if let Some(word) = self.block().into_iter().map(u64::from).find(|&word| word < fair) {
                return (word % bound) as u32;
            }
        }
    }

    /// Draws once, and says whether the chance came up.
    pub fn hits(&mut self, chance: Chance) -> bool {
        self.below(MILLION) < chance.0
    }
}

/// A probability, exact to one in a million. A file writes it as a number from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "Fx", into = "Fx")]
pub struct Chance(u32);

impl Chance {
    /// Always comes up.
    pub const CERTAIN: Self = Self(MILLION);
    /// Never comes up.
    pub const NEVER: Self = Self(0);

    /// So many in a million; more than a million is certain.
    pub const fn per_million(parts: u32) -> Self {
        Self(if parts > MILLION { MILLION } else { parts })
    }
}

impl From<Chance> for Fx {
    fn from(chance: Chance) -> Self {
        // Rounded to nearest, so that it prints as the decimal that was written.
        Self::from_bits(((i64::from(chance.0) << 32) + i64::from(MILLION / 2)) / i64::from(MILLION))
    }
}

impl TryFrom<Fx> for Chance {
    type Error = alloc::string::String;

    fn try_from(number: Fx) -> Result<Self, Self::Error> {
        let parts = number.round_scaled(MILLION as i32);
        if number < Fx::ZERO || number > Fx::ONE {
            Err(alloc::format!("a chance runs from 0 to 1, but this is {number}"))
        } else if parts == 0 && number > Fx::ZERO {
            Err(alloc::format!("the chance {number} would never come up; the smallest above 0 is 0.000001"))
        } else {
            Ok(Self(parts as u32))
        }
    }
}

/// Philox4x32 with ten rounds (Salmon, Moraes, Dror and Shaw, 2011).
pub fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let first = u64::from(counter[0]) * 0xD251_1F53;
        let second = u64::from(counter[2]) * 0xCD9E_8D57;
        counter = [
            (second >> 32) as u32 ^ counter[1] ^ key[0],
            second as u32,
            (first >> 32) as u32 ^ counter[3] ^ key[1],
            first as u32,
        ];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    counter
}
