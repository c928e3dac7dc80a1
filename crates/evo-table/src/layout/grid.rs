//! The text of a table, with the place of every cell.

use std::ops::Range;
use std::sync::OnceLock;

use evo_core::parallel;
use evo_text::Result;

use super::index::Index;
use super::split::Splitter;
use crate::source;

const BYTES_IN_A_PAGE: usize = 1 << 12;

pub struct Grid {
    text: Vec<u8>,
    width: usize,
    index: Index,
    /// How many lines end before each page of the text.
    lines_before: OnceLock<Vec<usize>>,
}

/// Where the cells of one column lie in the text, with their padding and quotes.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    /// Where each row starts, or else where each cell of the column before ends.
    before: &'a [u32],
    stride_before: usize,
    gap: usize,
    ends: &'a [u32],
    stride: usize,
}

impl<'a> Places<'a> {
    /// Cells that lie end to end, between these bounds.
    pub fn between(bounds: &'a [u32]) -> Self {
        Self { before: bounds, stride_before: 1, gap: 0, ends: &bounds[1..], stride: 1 }
    }

    #[inline(always)]
    pub fn of(&self, row: usize) -> Range<usize> {
        let start = self.before[row * self.stride_before] as usize + self.gap;
        start..self.ends[row * self.stride] as usize
    }
}

impl Grid {
    pub fn new(text: Vec<u8>, delimiter: u8, body: usize, width: usize) -> Result<Self> {
        let index = Index::new(Splitter { text: &text, delimiter }, body, width)?;
        Ok(Self { text, width, index, lines_before: OnceLock::new() })
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    pub fn rows(&self) -> usize {
        self.index.starts.len()
    }

    /// A cell with its padding and quotes.
    #[inline]
    pub fn raw(&self, row: usize, column: usize) -> &[u8] {
        &self.text[self.places(column).of(row)]
    }

    #[inline]
    pub fn places(&self, column: usize) -> Places<'_> {
        let Index { starts, ends, .. } = &self.index;
        let (before, stride_before, gap) = match column.checked_sub(1) {
            Some(before) => (&ends[before..], self.width, 1),
            None => (&starts[..], 1, 0),
        };
        Places { before, stride_before, gap, ends: &ends[column..], stride: self.width }
    }

    pub fn start(&self, row: usize) -> u32 {
        self.index.starts[row]
    }

    /// Where each row of empty cells starts.
    pub fn empty_rows(&self) -> &[u32] {
        &self.index.empty_rows
    }

    pub fn line_at(&self, offset: u32) -> usize {
        let lines_before = self.lines_before.get_or_init(|| {
            let pages = parallel::chunks(0..self.text.len(), BYTES_IN_A_PAGE);
            pages
                .scan(0, |lines, page| {
                    Some(std::mem::replace(lines, *lines + source::line_ends(&self.text, page)))
                })
                .collect()
        });
        let (offset, page) = (offset as usize, offset as usize / BYTES_IN_A_PAGE);
        1 + lines_before[page] + source::line_ends(&self.text, page * BYTES_IN_A_PAGE..offset)
    }

    pub fn drop_last_row(&mut self) {
        self.index.starts.pop();
    }
}
