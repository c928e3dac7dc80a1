//! Plain decimals, parsed side by side in SIMD lanes: a sign, up to 18 digits, and one mark.
//!
//! The cells are turned on their side, so that one vector holds the last byte of each, the next the byte before,
//! and so on. Each step of reading a number from the right then serves the whole batch.

use std::ops::Range;

use fearless_simd::{Level, dispatch, mask8x64, prelude::*, u8x64, u16x32, u64x8};

pub const BATCH: usize = 64;
const LONGEST: usize = 24;

/// The code of a cell is its number of decimals, plus this if it is negative. Any other code is no plain decimal.
const NEGATIVE: u8 = 32;

/// What the digits of a cell with each code are divided by. Powers of ten up to the 22nd are exact.
static DIVISORS: [f64; 256] = {
    let (mut divisors, mut decimals, mut power) = ([f64::NAN; 256], 0, 1.0);
    while decimals <= 22 {
        (divisors[decimals], divisors[decimals + NEGATIVE as usize]) = (power, -power);
        (decimals, power) = (decimals + 1, 10.0 * power);
    }
    divisors
};

/// Some cells of a text. A cell that was never set is empty.
pub struct Batch {
    ends: [u32; BATCH],
    lengths: [u32; BATCH],
}

impl Batch {
    pub fn new() -> Self {
        Self { ends: [u32::MAX; BATCH], lengths: [0; BATCH] }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, cell: Range<usize>) {
        (self.ends[lane], self.lengths[lane]) = (cell.end as u32, (cell.end - cell.start) as u32);
    }

    /// Writes the first cells' values, correctly rounded, with NaN where a cell needs a general parser.
    ///
    /// It returns whether there is such a cell.
    pub fn parse(&self, text: &[u8], mark: Option<u8>, values: &mut [f64]) -> bool {
        dispatch!(Level::new(), simd => {
            let first_end = self.ends.iter().fold(u32::MAX, |first, &end| first.min(end));
            match self.lengths.iter().fold(0, |longest, &length| longest.max(length)) as usize {
                _ if (first_end as usize).min(text.len()) < LONGEST => values.fill(f64::NAN),
                longest @ ..=8 => self.parse_words::<_, 1>(simd, text, mark, longest, values),
                longest @ 9..=16 => self.parse_words::<_, 2>(simd, text, mark, longest, values),
                longest => self.parse_words::<_, 3>(simd, text, mark, longest, values),
            }
            values.iter().fold(false, |any, value| any | value.is_nan())
        })
    }

    #[inline(always)]
    fn parse_words<S: Simd, const WORDS: usize>(
        &self,
        simd: S,
        text: &[u8],
        mark: Option<u8>,
        longest: usize,
        values: &mut [f64],
    ) {
        let (mut places, mut lengths) = (self.places::<S, WORDS>(simd, text), [0; BATCH]);
        for (short, &length) in lengths.iter_mut().zip(&self.lengths) {
            *short = length.min(LONGEST as u32 + 1) as u8;
        }
        let (used, unused) = places.as_flattened_mut().split_at_mut(longest.min(8 * WORDS));
        let codes = keep_digits(used, u8x64::load_array_ref(simd, &lengths), mark);
        unused.fill(u8x64::splat(simd, 0));
        let (mut eights, mut divisors) = ([[0; BATCH]; WORDS], [0.0; BATCH]);
        for (eights, places) in eights.iter_mut().zip(&places) {
            join_eight(places, eights);
        }
        for (divisor, &code) in divisors.iter_mut().zip(codes.as_slice()) {
            *divisor = DIVISORS[usize::from(code)];
        }
        for (value, lane) in values.iter_mut().zip(0..BATCH) {
            let eight =
                |word: usize| eights.get(word).map_or(0.0, |eights| f64::from(eights[lane] as i32));
            let (leading, last) = ((eight(2) * 1e8 + eight(1)) * 1e8, eight(0));
            *value = match WORDS {
                // Fifteen digits are exact, and sixteen leave no room for a mark.
                ..=2 => (leading + last) / divisors[lane],
                _ if leading < 1e18 => quotient(leading, last, divisors[lane]),
                _ => f64::NAN,
            };
        }
    }

    /// Each cell's last byte, then the one before, and so on, in words of eight.
    #[inline(always)]
    fn places<S: Simd, const WORDS: usize>(&self, simd: S, text: &[u8]) -> [[u8x64<S>; 8]; WORDS] {
        let (mut words, last) = ([[[0; 8]; 8]; WORDS], text.len() - 8 * WORDS);
        for (group, ends) in self.ends.as_chunks::<8>().0.iter().enumerate() {
            for (member, &end) in ends.iter().enumerate() {
                let start = (end as usize - 8 * WORDS).min(last);
                let (window, _) = text[start..start + 8 * WORDS].as_chunks();
                for (word, &bytes) in words.iter_mut().zip(window.iter().rev()) {
                    word[member][group] = u64::from_le_bytes(bytes);
                }
            }
        }
        let mut places = [[u8x64::splat(simd, 0); 8]; WORDS];
        for (places, words) in places.iter_mut().zip(&words) {
            for (place, bytes) in places.iter_mut().rev().zip(transpose(simd, words)) {
                *place = bytes.bitcast();
            }
        }
        places
    }
}

/// In each lane, byte i of word j becomes byte j of word i.
#[inline(always)]
fn transpose<S: Simd>(simd: S, words: &[[u64; 8]; 8]) -> [u64x8<S>; 8] {
    let mut rows = [u64x8::splat(simd, 0); 8];
    for (row, word) in rows.iter_mut().zip(words) {
        *row = u64x8::load_array_ref(simd, word);
    }
    swap_corners::<S, 4>(&mut rows, 0x0000_0000_ffff_ffff);
    swap_corners::<S, 2>(&mut rows, 0x0000_ffff_0000_ffff);
    swap_corners::<S, 1>(&mut rows, 0x00ff_00ff_00ff_00ff);
    rows
}

#[inline(always)]
fn swap_corners<S: Simd, const SIZE: usize>(rows: &mut [u64x8<S>; 8], low_bytes: u64) {
    for pair in 0..4 {
        let upper = pair / SIZE * 2 * SIZE + pair % SIZE;
        let differences = ((rows[upper] >> (8 * SIZE as u32)) ^ rows[upper + SIZE]) & low_bytes;
        rows[upper] ^= differences << (8 * SIZE as u32);
        rows[upper + SIZE] ^= differences;
    }
}

/// Replaces the bytes by their digits, closes the gap of the mark, and returns each cell's code.
#[inline(always)]
fn keep_digits<S: Simd>(places: &mut [u8x64<S>], lengths: u8x64<S>, mark: Option<u8>) -> u8x64<S> {
    let (zero, none) = (u8x64::splat(lengths.simd, 0), mask8x64::splat(lengths.simd, false));
    // Without a mark, the test for one finds a digit, which is never looked at.
    let mark = mark.unwrap_or(b'0');
    let (mut past_mark, mut has_digit, mut is_odd) = (none, none, lengths.simd_gt(LONGEST as u8));
    let (mut left, mut code) = (lengths, zero);
    for place in 0..places.len() {
        let (bytes, is_outside) = (places[place], left.simd_eq(0));
        let is_digit = (bytes - b'0').simd_le(9) & !is_outside;
        let is_other = !(is_digit | is_outside);
        let is_mark = is_other & bytes.simd_eq(mark) & !past_mark;
        let is_minus = bytes.simd_eq(b'-') & left.simd_eq(1);
        let digits = is_digit.select(bytes - b'0', zero);
        places[place] = past_mark.select(zero, digits);
        places[place.saturating_sub(1)] |= past_mark.select(digits, zero);
        code |= is_mark.select(zero + place as u8, zero) | is_minus.select(zero + NEGATIVE, zero);
        is_odd |= is_other & !(is_mark | is_minus);
        (past_mark, has_digit) = (past_mark | is_mark, has_digit | is_digit);
        left = left.saturating_sub(1);
    }
    (has_digit & !is_odd).select(code, !zero)
}

/// Joins digits into pairs, then fours, then eights.
#[inline(always)]
fn join_eight<S: Simd>(digits: &[u8x64<S>; 8], eights: &mut [u32; BATCH]) {
    #[inline(always)]
    fn pairs<S: Simd>(low: u8x64<S>, high: u8x64<S>) -> [u16x32<S>; 2] {
        // No byte carries, so the product can use wider lanes, which have a multiplication.
        let tens: u8x64<S> = (high.bitcast::<u16x32<S>>() * 10).bitcast();
        (tens + low).widen().into()
    }
    let [a, b] = [pairs(digits[0], digits[1]), pairs(digits[2], digits[3])];
    let [c, d] = [pairs(digits[4], digits[5]), pairs(digits[6], digits[7])];
    for (half, eights) in eights.chunks_exact_mut(BATCH / 2).enumerate() {
        let (low, high) = ((a[half] + b[half] * 100).widen(), (c[half] + d[half] * 100).widen());
        (low.0 + high.0 * 10_000).store_slice(&mut eights[..BATCH / 4]);
        (low.1 + high.1 * 10_000).store_slice(&mut eights[BATCH / 4..]);
    }
}

/// `(leading + last) / power`, or NaN if it lies too near the middle of two floats to be sure.
#[inline(always)]
fn quotient(leading: f64, last: f64, power: f64) -> f64 {
    // The error of the rounded sum is exact, and that of the rough quotient nearly so.
    let (sum, inverse) = (leading + last, power.recip());
    let rough = sum * inverse;
    let rest = ((-rough).mul_add(power, sum) + (last - (sum - leading))) * inverse;
    let (below, above) = (rough + rest * (1.0 - 1e-12), rough + rest * (1.0 + 1e-12));
    if below == above { below.copysign(power) } else { f64::NAN }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    /// Asserts that what is parsed has the standard library's bits, and returns how many are.
    fn parsed(mut draw: impl FnMut() -> Vec<u8>) -> usize {
        let mut batch = Batch::new();
        let cells: [Vec<u8>; BATCH] = std::array::from_fn(|_| draw());
        let mut text = b"7.-".repeat(8);
        for (lane, cell) in cells.iter().enumerate() {
            batch.set(lane, text.len()..text.len() + cell.len());
            text.extend(cell);
        }
        let mut values = [0.0; BATCH];
        batch.parse(&text, Some(b'.'), &mut values);
        let values = values.into_iter().zip(&cells);
        let check = |(value, cell): &(f64, &Vec<u8>)| {
            let text = String::from_utf8_lossy(cell);
            assert_eq!(text.parse().map(f64::to_bits), Ok(value.to_bits()), "{text}");
        };
        values.filter(|(value, _)| !value.is_nan()).inspect(check).count()
    }

    #[test]
    fn floats_in_full_parse_to_the_same_bits() {
        let mut rng = evo_core::random::stream(0, 0);
        let mut draw = || {
            let value = rng.random_range(-1.0..1.0) * 10f64.powi(rng.random_range(-2..12));
            value.to_string().into_bytes()
        };
        assert!((0..300).map(|_| parsed(&mut draw)).sum::<usize>() > 299 * BATCH);
    }

    #[test]
    fn anything_else_is_right_or_left_alone() {
        let (mut rng, alphabet) =
            (evo_core::random::stream(0, 0), b"0000000123456789123456789..-/:\xff");
        let mut draw = |longest| {
            (0..rng.random_range(0..=longest))
                .map(|_| alphabet[rng.random_range(0..alphabet.len())])
                .collect()
        };
        assert!(
            (0..1000).map(|round| parsed(|| draw([8, 16, 26][round % 3]))).sum::<usize>()
                > 100 * BATCH
        );
        assert_eq!(parsed(|| b"9007199254740993.0".into()), 0, "a tie is for the general parser");
    }
}
