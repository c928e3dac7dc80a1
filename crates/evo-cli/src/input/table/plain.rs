//! Lines with no quote, comment or empty row, whose cells are found 64 bytes at a time.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::split::{SPACES, Splitter};

/// Writes the bounds of the cells and returns the number of rows, unless a line needs more care.
pub fn scan(
    splitter: Splitter,
    lines: Range<usize>,
    width: usize,
    bounds: &mut [u32],
) -> Option<usize> {
    if splitter.delimiter == SPACES || splitter.text[lines.end - 1] != b'\n' {
        return None;
    }
    dispatch!(Level::new(), simd => scan_in_lanes(simd, splitter, lines, width, bounds))
}

#[inline(always)]
fn scan_in_lanes<S: Simd>(
    simd: S,
    splitter: Splitter,
    lines: Range<usize>,
    width: usize,
    bounds: &mut [u32],
) -> Option<usize> {
    let Splitter { text, delimiter } = splitter;
    let (blocks, rest) = text[lines.clone()].as_chunks::<64>();
    let mut last = [b'0'; 64];
    last[..rest.len()].copy_from_slice(rest);
    let (mut start, mut row, mut written, mut returns) = (lines.start, 0, 0, 0);
    for (index, block) in blocks.iter().chain([&last]).enumerate() {
        let bytes = u8x64::load_array_ref(simd, block);
        let (breaks, marked) = (find(bytes, b'\n'), find(bytes, b'"') | find(bytes, b'#'));
        let mut ends = breaks | find(bytes, delimiter);
        returns += find(bytes, b'\r').count_ones();
        if marked != 0 {
            return None;
        }
        while ends != 0 {
            let place = ends.trailing_zeros();
            let end = lines.start + 64 * index + place as usize;
            *bounds.get_mut(written)? = start as u32;
            (start, written, ends) = (end + 1, written + 1, ends & (ends - 1));
            if breaks >> place & 1 == 1 {
                let (first, cells) = (bounds[row] as usize, written - row);
                let is_filled = text[first] > b' ' && text[first] != delimiter;
                if cells != width || !is_filled {
                    return None;
                }
                let has_return = text[end - 1] == b'\r';
                returns -= u32::from(has_return);
                *bounds.get_mut(written)? = (end + 1 - usize::from(has_return)) as u32;
                (row, written) = (written + 1, written + 1);
            }
        }
    }
    (returns == 0).then_some(written / (width + 1))
}

#[inline(always)]
fn find<S: Simd>(bytes: u8x64<S>, byte: u8) -> u64 {
    bytes.simd_eq(u8x64::splat(bytes.simd, byte)).to_bitmask()
}
