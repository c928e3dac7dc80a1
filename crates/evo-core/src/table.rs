use std::cell::RefCell;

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

thread_local! {
    /// The memory of dropped tables. A block makes many, and to allocate and clear them would be a fifth of its time.
    static SPARE: RefCell<Vec<Vec<f64>>> = RefCell::default();
}

/// A thread keeps 2 MB at the most.
const MOST_SPARE_TABLES: usize = 16;
const LARGEST_SPARE_TABLE: usize = 1 << 14;

impl Drop for Table {
    fn drop(&mut self) {
        if (1..=LARGEST_SPARE_TABLE).contains(&self.storage.len()) {
            // It fails only while the thread ends.
            let _ = SPARE.try_with(|spare| {
                let mut spare = spare.borrow_mut();
                if spare.len() < MOST_SPARE_TABLES {
                    spare.push(std::mem::take(&mut self.storage));
                }
            });
        }
    }
}

impl Table {
    /// A table of zeros, with room for `rows` in each line.
    pub fn new(lines: usize, rows: usize) -> Self {
        let mut table = Self::default();
        table.reshape(lines, rows);
        table
    }

    /// A table of arbitrary values, for a caller that writes every line.
    pub fn scratch(lines: usize, rows: usize) -> Self {
        let mut table = Self::default();
        table.make_room(lines, rows);
        table
    }

    /// A copy, which is aligned in its turn.
    pub fn copy(&self) -> Self {
        let mut copy = Self::scratch(self.lines, self.len);
        copy.values_mut().copy_from_slice(self.values());
        copy
    }

    /// Changes the shape, and reuses the memory. The values are then arbitrary, unless only lines were dropped.
    pub fn reshape(&mut self, lines: usize, rows: usize) {
        if self.make_room(lines, rows) {
            self.values_mut().fill(0.0);
        }
    }

    /// [`Self::reshape`] for a caller that writes every line. It returns whether the values are another table's.
    pub fn make_room(&mut self, lines: usize, rows: usize) -> bool {
        (self.lines, self.len) = (lines, rows.next_multiple_of(LANES));
        let needed = lines * self.stride() + LANES;
        if self.storage.len() >= needed {
            return false;
        }
        let spare = SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten();
        let spare = spare.filter(|spare| spare.len() >= needed);
        let is_used = spare.is_some();
        self.storage = spare.unwrap_or_else(|| vec![0.0; needed]);
        self.start = self.storage.as_ptr().align_offset(size_of::<Cell>()).min(LANES);
        is_used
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
