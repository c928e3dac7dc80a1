//! Plain decimals, parsed side by side in SIMD lanes: a sign, up to 18 digits, and one mark.

use fearless_simd::{Level, dispatch};

pub const BATCH: usize = 64;
const WORDS: usize = 3;
const BYTES: usize = 8 * WORDS;

/// The last bytes of some cells, as words with the first byte lowest.
pub struct Batch {
    words: [[u64; BATCH]; WORDS],
    lengths: [u64; BATCH],
}

impl Batch {
    pub fn new() -> Self {
        Self { words: [[0; BATCH]; WORDS], lengths: [0; BATCH] }
    }

    /// Takes the last `length` bytes of the text as a cell.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, text: &[u8], length: usize) {
        let (window, length) = text.last_chunk().map_or((&[0; BYTES], 0), |end| (end, length));
        for (words, &bytes) in self.words.iter_mut().zip(window.as_chunks().0) {
            words[lane] = u64::from_le_bytes(bytes);
        }
        self.lengths[lane] = length as u64;
    }

    /// Each cell's value, correctly rounded, or NaN where it needs a general parser.
    pub fn parse(&self, mark: Option<u8>) -> [f64; BATCH] {
        let mark = mark.unwrap_or(b'0');
        dispatch!(Level::new(), _ => match self.lengths.iter().fold(0, |longest, &length| longest.max(length as u32)) {
            ..=8 => self.parse_last::<1>(mark),
            9..=16 => self.parse_last::<2>(mark),
            _ => self.parse_last::<WORDS>(mark),
        })
    }

    #[inline(always)]
    fn parse_last<const N: usize>(&self, mark: u8) -> [f64; BATCH] {
        let mut values = [0.0; BATCH];
        for (lane, value) in values.iter_mut().enumerate() {
            let mut words = [0; N];
            for (word, words) in words.iter_mut().zip(&self.words[WORDS - N..]) {
                *word = words[lane];
            }
            *value = parse(words, self.lengths[lane], mark);
        }
        values
    }
}

const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// It has no branch, table or 64-bit product, so that the compiler can run it in lanes.
#[inline(always)]
fn parse<const N: usize>(words: [u64; N], length: u64, mark: u8) -> f64 {
    let (mut digits, mut marks) = ([0; N], [0; N]);
    let (mut strays, mut sign, mut mark_count) = (0, 0, 0);
    for index in 0..N {
        // How many bits of this word and those after it lie before the cell.
        let skipped = (64 * (N - index) as u64).wrapping_sub(length << 3);
        let first: u64 = if skipped < 64 { 0xff << (skipped & 63) } else { 0 };
        let inside = if (skipped as i64) < 0 { u64::MAX } else { first | first.wrapping_neg() };
        let minus = if (words[index] ^ each(b'-')) & first == 0 { first } else { 0 };
        let values = (words[index] ^ each(b'0')) & inside & !minus;
        let tops = (values.wrapping_add(each(0x80 - 10)) | values) & each(0x80);
        marks[index] = tops >> 7;
        let mark_bytes = tops | tops.wrapping_sub(marks[index]);
        strays |= (words[index] ^ each(mark)) & mark_bytes;
        digits[index] = values & !mark_bytes;
        (sign, mark_count) = (sign | minus, mark_count + marks[index]);
    }
    let (mark_count, sign) = (sum_of_bytes(mark_count), u64::from(sign != 0));

    // The digits before the mark move up by a byte, into its place.
    let (mut leading, mut last, mut carry, mut places, mut to_come) = (0.0, 0.0, 0, 0, mark_count);
    for index in 0..N {
        let before = if to_come != 0 { marks[index].wrapping_sub(1) } else { 0 };
        let moved = digits[index] & before;
        leading = (leading + last) * 1e8;
        last = of_eight(moved << 8 | carry | digits[index] & !before);
        (carry, places) = (moved >> 56, places + (!before & each(1)));
        to_come = if marks[index] == 0 { to_come } else { 0 };
    }
    let decimals = if mark_count == 0 { 0 } else { sum_of_bytes(places).wrapping_sub(1) };

    // Powers of ten up to the 22nd are exact, and so are 15 digits.
    let factor = |bit: u64, power: f64| if decimals & bit == 0 { 1.0 } else { power };
    let power =
        factor(1, 1e1) * factor(2, 1e2) * factor(4, 1e4) * factor(8, 1e8) * factor(16, 1e16);
    let size = if N < 3 { (leading + last) / power } else { quotient(leading, last, power) };
    let is_plain = (strays == 0) & (mark_count <= 1) & (length > mark_count + sign);
    let fits = (length <= BYTES as u64) & (decimals <= 22) & (leading < 1e18);
    if is_plain & fits { f64::from_bits(size.to_bits() | sign << 63) } else { f64::NAN }
}

#[inline(always)]
fn sum_of_bytes(word: u64) -> u64 {
    [32, 16, 8].into_iter().fold(word, |sum, shift| sum.wrapping_add(sum >> shift)) & 0xff
}

/// Joins eight digits into pairs, then fours, then one number.
#[inline(always)]
fn of_eight(digits: u64) -> f64 {
    let four = |digits: u32| {
        let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8);
        ((pairs & 0xff) * 100 + (pairs >> 16 & 0xff)) as i32
    };
    f64::from(four(digits as u32) * 10_000 + four((digits >> 32) as u32))
}

/// `(leading + last) / power`, or NaN if it lies too near the middle of two floats to be sure.
#[inline(always)]
fn quotient(leading: f64, last: f64, power: f64) -> f64 {
    // The errors of the rounded sum and of the rounded division are both exact.
    let sum = leading + last;
    let rough = sum / power;
    let rest = ((-rough).mul_add(power, sum) + (last - (sum - leading))) / power;
    let (below, above) = (rough + rest * (1.0 - 1e-12), rough + rest * (1.0 + 1e-12));
    if below == above { below } else { f64::NAN }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    /// Asserts that what is parsed has the standard library's bits, and returns how many are.
    fn parsed(mut draw: impl FnMut() -> Vec<u8>) -> usize {
        let mut batch = Batch::new();
        let cells: [Vec<u8>; BATCH] = std::array::from_fn(|_| draw());
        for (lane, cell) in cells.iter().enumerate() {
            batch.set(lane, &[&b"7.-".repeat(8), &cell[..]].concat(), cell.len());
        }
        let values = batch.parse(Some(b'.')).into_iter().zip(&cells);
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
