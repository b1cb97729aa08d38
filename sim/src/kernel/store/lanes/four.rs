//! Four lanes, in the 128-bit registers of NEON or of WebAssembly.

use core::mem::transmute;

use self::cpu::{Vector, add, rotate, xor};
use super::{CHUNK_END_AND_ROOT, CHUNK_START, FIXED_WORDS, IV, Lane, rounds};

pub(super) const WIDTH: usize = 4;

#[cfg(target_arch = "aarch64")]
mod cpu {
    pub(super) use core::arch::aarch64::{uint32x4_t as Vector, vaddq_u32 as add, veorq_u32 as xor};
    use core::arch::aarch64::{vshlq_n_u32, vsriq_n_u32};

    #[inline]
    #[target_feature(enable = "neon")]
    pub(super) fn rotate<const RIGHT: i32, const LEFT: i32>(words: Vector) -> Vector {
        vsriq_n_u32::<RIGHT>(vshlq_n_u32::<LEFT>(words), words)
    }
}

#[cfg(target_arch = "wasm32")]
mod cpu {
    use core::arch::wasm32::{i8x16_shuffle, u32x4_shl, u32x4_shr, v128_or};
    pub(super) use core::arch::wasm32::{u32x4_add as add, v128 as Vector, v128_xor as xor};

    #[inline]
    #[target_feature(enable = "simd128")]
    pub(super) fn rotate<const RIGHT: i32, const LEFT: i32>(words: Vector) -> Vector {
        match RIGHT {
            16 => i8x16_shuffle::<2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13>(words, words),
            _ => v128_or(u32x4_shr(words, RIGHT as u32), u32x4_shl(words, LEFT as u32)),
        }
    }
}

#[inline(always)]
fn vector(words: [u32; WIDTH]) -> Vector {
    // SAFETY: any four words are a valid vector.
    unsafe { transmute(words) }
}

/// All lanes run for as many blocks as the longest has, and each one's digest is taken after its own last.
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "neon"))]
#[cfg_attr(target_arch = "wasm32", target_feature(enable = "simd128"))]
pub(super) fn hash_four(lanes: &[Lane; WIDTH], blocks: &[u32; WIDTH], digests: &mut [[u8; 32]; WIDTH]) {
    let mut v = [vector([0; WIDTH]); 16];
    for at in 0..8 {
        v[at] = vector([IV[at]; WIDTH]);
    }
    let longest = blocks[0].max(blocks[1]).max(blocks[2]).max(blocks[3]);
    for block in 0..Lane::BLOCKS.min(longest as usize) {
        let mut message = [vector([0; WIDTH]); 16];
        for (at, words) in message.iter_mut().enumerate() {
            let word = |lane: usize| u32::from_le_bytes(lanes[lane].block(block).as_chunks().0[at]);
            *words = vector([word(0), word(1), word(2), word(3)]);
        }
        for at in 0..7 {
            v[at + 8] = vector([FIXED_WORDS[at]; WIDTH]);
        }
        let ends = |lane: usize| blocks[lane] == block as u32 + 1;
        let flags = |lane| if block == 0 { CHUNK_START } else { 0 } | if ends(lane) { CHUNK_END_AND_ROOT } else { 0 };
        v[15] = vector([flags(0), flags(1), flags(2), flags(3)]);
        macro_rules! half_mix {
            ($a:literal $b:literal $c:literal $d:literal, $word:expr, $first:literal, $second:literal) => {
                v[$a] = add(add(v[$a], message[$word]), v[$b]);
                v[$d] = rotate::<$first, { 32 - $first }>(xor(v[$d], v[$a]));
                v[$c] = add(v[$c], v[$d]);
                v[$b] = rotate::<$second, { 32 - $second }>(xor(v[$b], v[$c]));
            };
        }
        rounds!(half_mix);
        let mut words = [[0; WIDTH]; 8];
        for at in 0..8 {
            v[at] = xor(v[at], v[at + 8]);
            // SAFETY: any vector is four valid words.
            words[at] = unsafe { transmute::<Vector, [u32; WIDTH]>(v[at]) };
        }
        for lane in (0..WIDTH).filter(|&lane| ends(lane)) {
            for (bytes, words) in digests[lane].as_chunks_mut().0.iter_mut().zip(&words) {
                *bytes = words[lane].to_le_bytes();
            }
        }
    }
}
