//! Eight lanes, in AVX2's registers.

use core::arch::x86_64::{
    __m256i, _mm256_add_epi32, _mm256_and_si256, _mm256_cmpeq_epi32, _mm256_or_si256, _mm256_permute2x128_si256,
    _mm256_set1_epi32, _mm256_shuffle_epi8, _mm256_slli_epi32, _mm256_srli_epi32, _mm256_unpackhi_epi32,
    _mm256_unpackhi_epi64, _mm256_unpacklo_epi32, _mm256_unpacklo_epi64, _mm256_xor_si256,
};
use core::hint::black_box;
use core::mem::transmute;

use super::{BLOCK, CHUNK_END_AND_ROOT, CHUNK_START, FIXED_WORDS, IV, Lane, rounds};

pub(super) const WIDTH: usize = 8;

/// All lanes run for as many blocks as the longest has, and each one's digest is taken after its own last.
#[target_feature(enable = "avx2")]
pub(super) fn hash_eight(lanes: &[Lane; WIDTH], blocks: &[u32; WIDTH], longest: u32, digests: &mut [[u8; 32]; WIDTH]) {
    // SAFETY: any eight words are a valid vector.
    let lengths = unsafe { transmute::<[u32; WIDTH], __m256i>(*blocks) };
    let mut chaining = [splat(0); 8];
    for (word, start) in chaining.iter_mut().zip(IV) {
        *word = splat(start);
    }
    for block in 0..Lane::BLOCKS.min(longest as usize) {
        let (mut halves, done) = ([[splat(0); 8]; 2], block as u32 + 1);
        for at in 0..WIDTH {
            // SAFETY: any 64 bytes are two valid vectors.
            [halves[0][at], halves[1][at]] = unsafe { transmute::<[u8; BLOCK], [__m256i; 2]>(*lanes[at].block(block)) };
        }
        let ends = _mm256_and_si256(_mm256_cmpeq_epi32(lengths, splat(done)), splat(CHUNK_END_AND_ROOT));
        let flags = _mm256_or_si256(ends, splat(if block == 0 { CHUNK_START } else { 0 }));
        compress(&mut chaining, &[transpose(halves[0]), transpose(halves[1])], flags);
        if block > 0 && !blocks.contains(&done) {
            continue;
        }
        // SAFETY: any vector is 32 valid bytes.
        let hashed = unsafe { transmute::<[__m256i; 8], [[u8; 32]; WIDTH]>(transpose(chaining)) };
        if block == 0 {
            *digests = hashed;
        } else {
            (0..WIDTH).filter(|&at| blocks[at] == done).for_each(|at| digests[at] = hashed[at]);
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
    for (word, start) in v[8..].iter_mut().zip(FIXED_WORDS) {
        *word = splat(start);
    }
    v[15] = flags;
    // Hidden from the optimiser, which would turn each shuffle into two.
    let [by_16, by_8] = black_box(&const { [rotation(2), rotation(1)] });
    let message = message.as_flattened();

    macro_rules! half_mix {
        ($a:literal $b:literal $c:literal $d:literal, $word:expr, $first:literal, $second:literal) => {
            v[$a] = _mm256_add_epi32(_mm256_add_epi32(v[$a], message[$word]), v[$b]);
            v[$d] = _mm256_shuffle_epi8(_mm256_xor_si256(v[$d], v[$a]), if $first == 16 { *by_16 } else { *by_8 });
            v[$c] = _mm256_add_epi32(v[$c], v[$d]);
            v[$b] = rotate::<$second, { 32 - $second }>(_mm256_xor_si256(v[$b], v[$c]));
        };
    }
    rounds!(half_mix);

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
