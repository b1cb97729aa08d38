//! BLAKE3 of many short inputs at once, one in each 32-bit lane: sixteen with AVX-512, eight with AVX2, and four with NEON
//! or in WebAssembly.
//!
//! The `blake3` crate has such routines, but outside its stable interface. These give the digests of `blake3::hash`
//! for inputs of a few whole blocks.
#![allow(unsafe_code)]
#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code, unused_imports, unused_macros))]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(any(all(target_arch = "aarch64", target_feature = "neon"), target_arch = "wasm32"))]
mod four;

use super::batch::{LANES, Lane};
use super::digest::BLOCK;

#[cfg(target_arch = "x86_64")]
cpufeatures::new!(has_avx2, "avx2");
#[cfg(target_arch = "x86_64")]
cpufeatures::new!(has_avx512, "avx512f");

const IV: [u32; 8] =
    [0x6A09_E667, 0xBB67_AE85, 0x3C6E_F372, 0xA54F_F53A, 0x510E_527F, 0x9B05_688C, 0x1F83_D9AB, 0x5BE0_CD19];
/// The state's words between the chaining value and the flags. The counter is zero, and every block is whole.
const FIXED_WORDS: [u32; 7] = [IV[0], IV[1], IV[2], IV[3], 0, 0, BLOCK as u32];
const CHUNK_START: u32 = 1;
const CHUNK_END_AND_ROOT: u32 = 2 | 8;

/// The order in which each round takes the message words: each row is the one before, permuted.
const ORDER: [[usize; 16]; 7] = {
    const PERMUTATION: [usize; 16] = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8];
    let mut rows = [[0; 16]; 7];
    let mut cell = 0;
    while cell < 7 * 16 {
        let (round, word) = (cell / 16, cell % 16);
        rows[round][word] = if round == 0 { word } else { rows[round - 1][PERMUTATION[word]] };
        cell += 1;
    }
    rows
};

/// The seven rounds, given the caller's macro for half a mix: four places in the state, a message word, and two
/// rotations. Macros, so that every index is a constant and the state stays in registers.
macro_rules! rounds {
    ($half_mix:ident) => {
        rounds!($half_mix in 0 1 2 3 4 5 6)
    };
    ($half_mix:ident in $($round:literal)*) => {{$(
        rounds!($half_mix at $round: 0 => 0 4 8 12, 2 => 1 5 9 13, 4 => 2 6 10 14, 6 => 3 7 11 15);
        rounds!($half_mix at $round: 8 => 0 5 10 15, 10 => 1 6 11 12, 12 => 2 7 8 13, 14 => 3 4 9 14);
    )*}};
    ($half_mix:ident at $round:literal: $($at:literal => $a:literal $b:literal $c:literal $d:literal),*) => {
        $($half_mix!($a $b $c $d, super::ORDER[$round][$at], 16, 12);)*
        $($half_mix!($a $b $c $d, super::ORDER[$round][$at + 1], 8, 7);)*
    };
}
use rounds;

/// Digests the first `blocks` of each of the first `filled` lanes, unless this CPU cannot or one by one is quicker. `longest`
/// is the greatest of `blocks`. Other lanes get any bytes.
#[inline]
#[allow(unused_variables, reason = "some CPUs have no lanes")]
pub(super) fn hash(
    lanes: &[Lane; LANES],
    blocks: &[u32; LANES],
    filled: usize,
    longest: u32,
    digests: &mut [[u8; 32]; LANES],
) -> bool {
    #[cfg(target_arch = "x86_64")]
    if filled > avx2::WIDTH && has_avx512::get() {
        // SAFETY: the CPU has AVX-512.
        unsafe { avx512::hash_sixteen(lanes, blocks, longest, digests) };
        return true;
    } else if filled > 2 && has_avx2::get() {
        for half in 0..filled.div_ceil(avx2::WIDTH) {
            let (lanes, blocks) = (&lanes.as_chunks().0[half], &blocks.as_chunks().0[half]);
            // SAFETY: the CPU has AVX2.
            unsafe { avx2::hash_eight(lanes, blocks, longest, &mut digests.as_chunks_mut().0[half]) };
        }
        return true;
    }
    #[cfg(any(all(target_arch = "aarch64", target_feature = "neon"), target_arch = "wasm32"))]
    if filled > 1 {
        for part in 0..filled.div_ceil(four::WIDTH) {
            let (lanes, blocks) = (&lanes.as_chunks().0[part], &blocks.as_chunks().0[part]);
            // SAFETY: the target has NEON, and a WebAssembly engine without SIMD refuses the whole module.
            #[allow(unused_unsafe)]
            unsafe {
                four::hash_four(lanes, blocks, &mut digests.as_chunks_mut().0[part]);
            }
        }
        return true;
    }
    false
}
