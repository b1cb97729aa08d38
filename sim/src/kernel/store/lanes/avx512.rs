//! Sixteen lanes, in AVX-512's registers.

use core::arch::x86_64::{
    __m512i, _mm512_add_epi32, _mm512_cmpeq_epi32_mask, _mm512_mask_or_epi32, _mm512_ror_epi32, _mm512_set1_epi32,
    _mm512_shuffle_i32x4, _mm512_unpackhi_epi32, _mm512_unpackhi_epi64, _mm512_unpacklo_epi32, _mm512_unpacklo_epi64,
    _mm512_xor_si512,
};
use core::mem::transmute;

use super::{BLOCK, CHUNK_END_AND_ROOT, CHUNK_START, FIXED_WORDS, IV, LANES, Lane, rounds};

/// All lanes run for as many blocks as the longest has, and each one's digest is taken after its own last.
#[target_feature(enable = "avx512f")]
pub(super) fn hash_sixteen(lanes: &[Lane; LANES], blocks: &[u32; LANES], longest: u32, out: &mut [[u8; 32]; LANES]) {
    // SAFETY: any sixteen words are a valid vector.
    let lengths = unsafe { transmute::<[u32; LANES], __m512i>(*blocks) };
    let mut v = [splat(0); 16];
    for (word, start) in v.iter_mut().zip(IV) {
        *word = splat(start);
    }
    for block in 0..Lane::BLOCKS.min(longest as usize) {
        let mut rows = [splat(0); LANES];
        for (row, lane) in rows.iter_mut().zip(lanes) {
            // SAFETY: any 64 bytes are a valid vector.
            *row = unsafe { transmute::<[u8; BLOCK], __m512i>(*lane.block(block)) };
        }
        let message = transpose(rows);
        let ends = _mm512_cmpeq_epi32_mask(lengths, splat(block as u32 + 1));
        let start = splat(if block == 0 { CHUNK_START } else { 0 });
        for (word, fixed) in v[8..].iter_mut().zip(FIXED_WORDS) {
            *word = splat(fixed);
        }
        v[15] = _mm512_mask_or_epi32(start, ends, start, splat(CHUNK_END_AND_ROOT));
        macro_rules! half_mix {
            ($a:literal $b:literal $c:literal $d:literal, $word:expr, $first:literal, $second:literal) => {
                v[$a] = _mm512_add_epi32(_mm512_add_epi32(v[$a], message[$word]), v[$b]);
                v[$d] = _mm512_ror_epi32::<$first>(_mm512_xor_si512(v[$d], v[$a]));
                v[$c] = _mm512_add_epi32(v[$c], v[$d]);
                v[$b] = _mm512_ror_epi32::<$second>(_mm512_xor_si512(v[$b], v[$c]));
            };
        }
        rounds!(half_mix);
        for at in 0..8 {
            v[at] = _mm512_xor_si512(v[at], v[at + 8]);
        }
        if ends == 0 {
            continue;
        }
        let halves = [transpose_quarters([v[0], v[1], v[2], v[3]]), transpose_quarters([v[4], v[5], v[6], v[7]])];
        // SAFETY: any vector is 64 valid bytes.
        let [low, high] = unsafe { transmute::<[[__m512i; 4]; 2], [[[[u8; 16]; 4]; 4]; 2]>(halves) };
        for (at, digest) in out.iter_mut().enumerate() {
            if block == 0 || ends >> at & 1 == 1 {
                digest[..16].copy_from_slice(&low[at % 4][at / 4]);
                digest[16..].copy_from_slice(&high[at % 4][at / 4]);
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn splat(word: u32) -> __m512i {
    _mm512_set1_epi32(word as i32)
}

/// Turns four rows of four words into four columns, in each quarter of the vectors.
#[inline]
#[target_feature(enable = "avx512f")]
fn transpose_quarters([a, b, c, d]: [__m512i; 4]) -> [__m512i; 4] {
    let (ab_low, ab_high) = (_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
    let (cd_low, cd_high) = (_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
    [
        _mm512_unpacklo_epi64(ab_low, cd_low),
        _mm512_unpackhi_epi64(ab_low, cd_low),
        _mm512_unpacklo_epi64(ab_high, cd_high),
        _mm512_unpackhi_epi64(ab_high, cd_high),
    ]
}

/// Turns sixteen rows of sixteen words into sixteen columns.
#[inline]
#[target_feature(enable = "avx512f")]
fn transpose(mut rows: [__m512i; 16]) -> [__m512i; 16] {
    const EVEN: i32 = 0b10_00_10_00;
    const ODD: i32 = 0b11_01_11_01;
    for four in rows.as_chunks_mut().0 {
        *four = transpose_quarters(*four);
    }
    for at in 0..4 {
        let [a, b, c, d] = [rows[at], rows[at + 4], rows[at + 8], rows[at + 12]];
        let (ab_even, ab_odd) = (_mm512_shuffle_i32x4::<EVEN>(a, b), _mm512_shuffle_i32x4::<ODD>(a, b));
        let (cd_even, cd_odd) = (_mm512_shuffle_i32x4::<EVEN>(c, d), _mm512_shuffle_i32x4::<ODD>(c, d));
        rows[at] = _mm512_shuffle_i32x4::<EVEN>(ab_even, cd_even);
        rows[at + 4] = _mm512_shuffle_i32x4::<EVEN>(ab_odd, cd_odd);
        rows[at + 8] = _mm512_shuffle_i32x4::<ODD>(ab_even, cd_even);
        rows[at + 12] = _mm512_shuffle_i32x4::<ODD>(ab_odd, cd_odd);
    }
    rows
}
