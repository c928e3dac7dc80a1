//! Runs in which every line is a full row and no quote hides a delimiter. Cells are found 64 bytes at a time.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::head::is_comment;
use super::index::Share;
use super::split::{SPACES, Splitter};
use crate::cell;

const BLOCK: usize = 64;
const PAGE: usize = 64 * BLOCK;

/// Fills the whole share, unless a line needs more care.
pub fn scan(
    splitter: Splitter,
    lines: Range<usize>,
    width: usize,
    share: &mut Share,
) -> Option<()> {
    let Splitter { text, delimiter } = splitter;
    dispatch!(Level::new(), simd => find_ends(simd, splitter, lines.clone(), share.ends))?;

    // There are no more lines than rows, so if each row ends a line, no line ends elsewhere.
    let mut next = lines.start;
    for (start, ends) in share.starts.iter_mut().zip(share.ends.chunks_exact_mut(width)) {
        let first = text[next];
        if (first <= b'#' || first == delimiter) && !has_data(text, next, ends) {
            return None;
        }
        let mut end = ends[width - 1] as usize;
        if delimiter == SPACES {
            end = splitter.after_padding(end);
        }
        *start = next as u32;
        next = match text[end..] {
            [b'\n', ..] => end + 1,
            [b'\r', b'\n', ..] => end + 2,
            _ => return None,
        };
    }
    (next == lines.end).then_some(())
}

fn has_data(text: &[u8], start: usize, ends: &[u32]) -> bool {
    let starts = std::iter::once(start).chain(ends.iter().map(|&end| end as usize + 1));
    let mut cells = starts.zip(ends).map(|(start, &end)| &text[start..end as usize]);
    !is_comment(&text[start..]) && cells.any(|raw| !cell::bare(raw).is_empty())
}

/// Nothing, unless the lines have just as many cells as `ends` has room for.
#[inline(always)]
fn find_ends<S: Simd>(
    simd: S,
    splitter: Splitter,
    lines: Range<usize>,
    mut ends: &mut [u32],
) -> Option<()> {
    let (mut found, mut scanner) = ([0; PAGE + BLOCK], Scanner::new(splitter.delimiter));
    for (first, page) in lines.clone().step_by(PAGE).zip(splitter.text[lines].chunks(PAGE)) {
        let (blocks, rest) = page.as_chunks::<BLOCK>();
        let mut last = [b'0'; BLOCK];
        last[..rest.len()].copy_from_slice(rest);
        let mut count = 0;
        for index in 0..page.len().div_ceil(BLOCK) {
            let bits =
                scanner.ends(u8x64::load_array_ref(simd, blocks.get(index).unwrap_or(&last)))?;
            write_places(bits, (first + BLOCK * index) as u32, found[count..].first_chunk_mut()?);
            count += bits.count_ones() as usize;
        }
        ends.split_off_mut(..count)?.copy_from_slice(&found[..count]);
    }
    ends.is_empty().then_some(())
}

/// Writes where the set bits are, and some junk after that: a loop of exact length would be mispredicted.
#[inline(always)]
fn write_places(mut bits: u64, first: u32, places: &mut [u32; BLOCK]) {
    for group in places.as_chunks_mut::<4>().0 {
        for place in group {
            *place = first + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            return;
        }
    }
}

/// What the blocks so far mean for the next one.
struct Scanner {
    delimiter: u8,
    /// 1 if the last byte makes a gap that follows it part of the same gap.
    joins: u64,
    /// All ones inside quotes.
    quoted: u64,
}

impl Scanner {
    fn new(delimiter: u8) -> Self {
        Self { delimiter, joins: u64::from(delimiter == SPACES), quoted: 0 }
    }

    /// A bit for each byte that ends a cell, unless one is inside quotes.
    #[inline(always)]
    fn ends<S: Simd>(&mut self, bytes: u8x64<S>) -> Option<u64> {
        let (feeds, returns) = (find(bytes, b'\n'), find(bytes, b'\r'));
        let mut gaps = feeds | returns | find(bytes, self.delimiter);
        let (joining, joined) = if self.delimiter == SPACES {
            gaps |= find(bytes, b'\t');
            (gaps, gaps)
        } else {
            (returns, feeds)
        };
        let quotes = find(bytes, b'"');
        if quotes | self.quoted != 0 {
            let parities = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |bits, by| bits ^ bits << by);
            let inside = parities ^ self.quoted;
            if inside & gaps != 0 {
                return None;
            }
            self.quoted = (inside >> 63).wrapping_neg();
        }
        let follows = joining << 1 | std::mem::replace(&mut self.joins, joining >> 63);
        Some(gaps & !(joined & follows))
    }
}

#[inline(always)]
fn find<S: Simd>(bytes: u8x64<S>, byte: u8) -> u64 {
    bytes.simd_eq(u8x64::splat(bytes.simd, byte)).to_bitmask()
}
