//! BLAKE3 of eight short inputs at once, one in each 32-bit lane of AVX2's registers.
//!
//! The `blake3` crate has such a routine, but outside its stable interface. This one gives the digests of
//! `blake3::hash` for inputs of a few whole blocks. It is the only unsafe code in Tickwire's libraries.
#![allow(unsafe_code)]

use core::arch::x86_64::{
    __m256i, _mm256_add_epi32, _mm256_and_si256, _mm256_cmpeq_epi32, _mm256_or_si256, _mm256_permute2x128_si256,
    _mm256_set1_epi32, _mm256_shuffle_epi8, _mm256_slli_epi32, _mm256_srli_epi32, _mm256_unpackhi_epi32,
    _mm256_unpackhi_epi64, _mm256_unpacklo_epi32, _mm256_unpacklo_epi64, _mm256_xor_si256,
};
use core::hint::black_box;
use core::mem::transmute;

use super::batch::{LANES, Lane};
use super::digest::BLOCK;

cpufeatures::new!(has_avx2, "avx2");

const IV: [u32; 8] =
    [0x6A09_E667, 0xBB67_AE85, 0x3C6E_F372, 0xA54F_F53A, 0x510E_527F, 0x9B05_688C, 0x1F83_D9AB, 0x5BE0_CD19];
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

/// Proof that this CPU has AVX2.
#[derive(Clone, Copy)]
pub(super) struct Lanes(());

impl Lanes {
    #[inline]
    pub(super) fn detect() -> Option<Self> {
        has_avx2::get().then_some(Self(()))
    }

    /// The digest of each lane's first `blocks`, of which `longest` is the greatest. A lane with none gets any bytes.
    #[inline]
    pub(super) fn hash(self, lanes: &[Lane; LANES], blocks: &[u32; LANES], longest: u32, out: &mut [[u8; 32]; LANES]) {
        // SAFETY: a `Lanes` exists only where the CPU has AVX2.
        unsafe { hash_eight(lanes, blocks, longest, out) }
    }
}

/// All lanes run for as many blocks as the longest has, and each one's digest is taken after its own last.
#[target_feature(enable = "avx2")]
fn hash_eight(lanes: &[Lane; LANES], blocks: &[u32; LANES], longest: u32, digests: &mut [[u8; 32]; LANES]) {
    // SAFETY: any eight words are a valid vector.
    let lengths = unsafe { transmute::<[u32; LANES], __m256i>(*blocks) };
    let mut chaining = [splat(0); 8];
    for (word, start) in chaining.iter_mut().zip(IV) {
        *word = splat(start);
    }
    for block in 0..Lane::BLOCKS.min(longest as usize) {
        let (mut halves, done) = ([[splat(0); 8]; 2], block as u32 + 1);
        for at in 0..LANES {
            // SAFETY: any 64 bytes are two valid vectors.
            [halves[0][at], halves[1][at]] = unsafe { transmute::<[u8; BLOCK], [__m256i; 2]>(*lanes[at].block(block)) };
        }
        let ends = _mm256_and_si256(_mm256_cmpeq_epi32(lengths, splat(done)), splat(CHUNK_END_AND_ROOT));
        let flags = _mm256_or_si256(ends, splat(if block == 0 { CHUNK_START } else { 0 }));
        compress(&mut chaining, &[transpose(halves[0]), transpose(halves[1])], flags);
        // SAFETY: any vector is 32 valid bytes.
        let hashed = unsafe { transmute::<[__m256i; 8], [[u8; 32]; LANES]>(transpose(chaining)) };
        if block == 0 {
            *digests = hashed;
        } else {
            (0..LANES).filter(|&at| blocks[at] == done).for_each(|at| digests[at] = hashed[at]);
        }
    }
}

/// The shuffle that rotates each word right by whole bytes.
const fn rotation(bytes: usize) -> __m256i {
    let (mut order, mut at) = ([0; 32], 0);
    while at < 32 {
        order[at] = (at % 16 / 4 * 4 + (at + bytes) % 4) as u8;
        at += 1;
    }
    // SAFETY: any 32 bytes are a valid vector.
    unsafe { transmute::<[u8; 32], __m256i>(order) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn splat(word: u32) -> __m256i {
    _mm256_set1_epi32(word as i32)
}

#[inline]
#[target_feature(enable = "avx2")]
fn compress(chaining: &mut [__m256i; 8], message: &[[__m256i; 8]; 2], flags: __m256i) {
    let mut v = [splat(0); 16];
    v[..8].copy_from_slice(chaining);
    for (word, start) in v[8..].iter_mut().zip([IV[0], IV[1], IV[2], IV[3], 0, 0, BLOCK as u32]) {
        *word = splat(start);
    }
    v[15] = flags;
    // Hidden from the optimiser, which would turn each shuffle into two.
    let [by_16, by_8] = black_box(&const { [rotation(2), rotation(1)] });
    let message = message.as_flattened();

    // Macros, so that every index is a constant and the state stays in registers.
    macro_rules! half_mix {
        ($a:literal $b:literal $c:literal $d:literal, $word:expr, $first:ident, $second:literal) => {
            v[$a] = _mm256_add_epi32(_mm256_add_epi32(v[$a], $word), v[$b]);
            v[$d] = _mm256_shuffle_epi8(_mm256_xor_si256(v[$d], v[$a]), *$first);
            v[$c] = _mm256_add_epi32(v[$c], v[$d]);
            v[$b] = rotate::<$second, { 32 - $second }>(_mm256_xor_si256(v[$b], v[$c]));
        };
    }
    macro_rules! four_mixes {
        ($round:literal: $($at:literal => $a:literal $b:literal $c:literal $d:literal),*) => {
            $(half_mix!($a $b $c $d, message[ORDER[$round][$at]], by_16, 12);)*
            $(half_mix!($a $b $c $d, message[ORDER[$round][$at + 1]], by_8, 7);)*
        };
    }
    macro_rules! rounds {
        ($($round:literal)*) => {$(
            four_mixes!($round: 0 => 0 4 8 12, 2 => 1 5 9 13, 4 => 2 6 10 14, 6 => 3 7 11 15);
            four_mixes!($round: 8 => 0 5 10 15, 10 => 1 6 11 12, 12 => 2 7 8 13, 14 => 3 4 9 14);
        )*};
    }
    rounds!(0 1 2 3 4 5 6);

    for (at, word) in chaining.iter_mut().enumerate() {
        *word = _mm256_xor_si256(v[at], v[at + 8]);
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn rotate<const RIGHT: i32, const LEFT: i32>(words: __m256i) -> __m256i {
    _mm256_or_si256(_mm256_srli_epi32::<RIGHT>(words), _mm256_slli_epi32::<LEFT>(words))
}

/// Turns eight rows of eight words into eight columns.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose(rows: [__m256i; 8]) -> [__m256i; 8] {
    let mut quads = rows;
    for top in [0, 4] {
        let [a, b, c, d] = [rows[top], rows[top + 1], rows[top + 2], rows[top + 3]];
        let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
        quads[top] = _mm256_unpacklo_epi64(ab_low, cd_low);
        quads[top + 1] = _mm256_unpackhi_epi64(ab_low, cd_low);
        quads[top + 2] = _mm256_unpacklo_epi64(ab_high, cd_high);
        quads[top + 3] = _mm256_unpackhi_epi64(ab_high, cd_high);
    }
    let mut columns = quads;
    for at in 0..4 {
        columns[at] = _mm256_permute2x128_si256::<0x20>(quads[at], quads[at + 4]);
        columns[at + 4] = _mm256_permute2x128_si256::<0x31>(quads[at], quads[at + 4]);
    }
    columns
}
