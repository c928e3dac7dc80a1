use fearless_simd::{Level, dispatch};

use crate::simd::{Cell, LANES, splat, store};

/// The work area of one block: a line of numbers for each type or column, with an entry for each row.
///
/// Lines are aligned for SIMD, and their length is a multiple of [`LANES`].
#[derive(Debug, Default)]
pub struct Table {
    storage: Vec<f64>,
    start: usize,
    lines: usize,
    len: usize,
}

impl Table {
    /// A table of zeros, with room for `rows` in each line.
    pub fn new(lines: usize, rows: usize) -> Self {
        let mut table = Self::default();
        table.reshape(lines, rows);
        table
    }

    /// A copy, which is aligned in its turn.
    pub fn copy(&self) -> Self {
        let mut copy = Self::new(self.lines, self.len);
        copy.values_mut().copy_from_slice(self.values());
        copy
    }

    /// Changes the shape, and reuses the memory. The values are then arbitrary, unless only lines were dropped.
    pub fn reshape(&mut self, lines: usize, rows: usize) {
        (self.lines, self.len) = (lines, rows.next_multiple_of(LANES));
        let needed = lines * self.stride() + LANES;
        if self.storage.len() < needed {
            self.storage = vec![0.0; needed];
            self.start = self.storage.as_ptr().align_offset(size_of::<Cell>()).min(LANES);
        }
    }

    /// Sets every entry of each line to that line's value.
    pub fn fill_lines(&mut self, values: &[f64]) {
        dispatch!(Level::new(), simd => for (line, &value) in values.iter().enumerate().take(self.lines) {
            for cell in self.cells_mut(line) {
                store(splat(simd, value), cell);
            }
        });
    }

    /// Writes the first rows one after another, as many as fit, each with an entry for each line.
    pub fn write_rows(&self, rows: &mut [f64]) {
        for index in 0..self.lines {
            let entries = rows.chunks_exact_mut(self.lines).zip(self.line(index));
            entries.for_each(|(row, &entry)| row[index] = entry);
        }
    }

    /// The number of lines.
    #[inline]
    pub fn lines(&self) -> usize {
        self.lines
    }

    /// The length of each line.
    #[inline]
    pub fn rows(&self) -> usize {
        self.len
    }

    /// The distance between lines in [`Self::values`]: an odd number of cells, so that lines use different cache sets.
    #[inline]
    pub fn stride(&self) -> usize {
        self.len | LANES
    }

    /// All lines, [`Self::stride`] apart.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.storage[self.start..][..self.lines * self.stride()]
    }

    /// All lines, [`Self::stride`] apart.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [f64] {
        let len = self.lines * self.stride();
        &mut self.storage[self.start..][..len]
    }

    /// One line.
    #[inline]
    pub fn line(&self, index: usize) -> &[f64] {
        &self.storage[self.start + index * self.stride()..][..self.len]
    }

    /// One line.
    #[inline]
    pub fn line_mut(&mut self, index: usize) -> &mut [f64] {
        let start = self.start + index * self.stride();
        &mut self.storage[start..][..self.len]
    }

    /// One line, as SIMD cells.
    #[inline]
    pub fn cells(&self, index: usize) -> &[Cell] {
        self.line(index).as_chunks().0
    }

    /// One line, as SIMD cells.
    #[inline]
    pub fn cells_mut(&mut self, index: usize) -> &mut [Cell] {
        self.line_mut(index).as_chunks_mut().0
    }
}
