//! The text of a table, with the place of every cell. All threads build it.

use std::ops::Range;
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};
use evo_core::parallel;

use super::head::is_comment;
use super::plain;
use super::split::{Record, Splitter};
use crate::input::{cell, source};
use crate::output::count;

pub const MAX_CELLS: usize = 200_000_000;

const BYTES_IN_A_RUN: usize = 1 << 19;
const BYTES_IN_A_PAGE: usize = 1 << 12;

pub struct Grid {
    text: Vec<u8>,
    /// For each row, where each cell starts and where one more would.
    bounds: Vec<u32>,
    stride: usize,
    /// Where each row of empty cells starts.
    pub empty_rows: Vec<u32>,
    /// How many lines end before each page of the text.
    lines_before: OnceLock<Vec<usize>>,
}

/// What one thread found in a run of lines.
#[derive(Default)]
struct Run {
    rows: usize,
    empty_rows: Vec<u32>,
    /// Where it stopped, which is past its last line if a quoted cell went on.
    end: usize,
    fault: Option<(usize, String)>,
}

impl Grid {
    pub fn new(text: Vec<u8>, delimiter: u8, body: usize, width: usize) -> Result<Self> {
        let splitter = Splitter { text: &text, delimiter };
        let mut cuts = vec![body];
        while let Some(&cut) = cuts.last().filter(|&&cut| cut < text.len()) {
            cuts.push(splitter.next_line(text.len().min(cut + BYTES_IN_A_RUN)));
        }
        let runs = cuts.windows(2).map(|pair| pair[0]..pair[1]).collect();
        let (bounds, empty_rows) = index(splitter, runs, width)?;
        Ok(Self { text, bounds, stride: width + 1, empty_rows, lines_before: OnceLock::new() })
    }

    pub fn rows(&self) -> usize {
        self.bounds.len() / self.stride
    }

    /// A cell with its padding and quotes.
    #[inline]
    pub fn raw(&self, row: usize, column: usize) -> &[u8] {
        let (text, length) = self.column(column)(row);
        &text[text.len() - length..]
    }

    /// For a row: all the text up to the end of its cell in this column, and the cell's length.
    #[inline]
    pub fn column<'a>(&'a self, column: usize) -> impl Fn(usize) -> (&'a [u8], usize) {
        let (text, bounds, stride) = (&self.text[..], &self.bounds[..], self.stride);
        move |row| {
            let pair = &bounds[row * stride + column..][..2];
            let (start, end) = (pair[0] as usize, pair[1] as usize - 1);
            (&text[..end], end - start)
        }
    }

    pub fn start(&self, row: usize) -> u32 {
        self.bounds[row * self.stride]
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
        self.bounds.truncate(self.bounds.len() - self.stride);
    }
}

fn index(
    splitter: Splitter,
    runs: Vec<Range<usize>>,
    width: usize,
) -> Result<(Vec<u32>, Vec<u32>)> {
    let (text, stride) = (splitter.text, width + 1);
    let lines =
        parallel::map(runs.clone(), |run| source::line_ends(text, run.start..run.end - 1) + 1);
    // A row has a byte for each cell, so empty lines cannot inflate a wide table.
    let room: Vec<usize> =
        runs.iter().zip(lines).map(|(run, lines)| lines.min(run.len() / width + 1)).collect();
    let most_rows: usize = room.iter().sum();
    ensure!(most_rows * width <= MAX_CELLS, "there are more cells than the limit of {MAX_CELLS}");

    let mut bounds = vec![0; most_rows * stride];
    let mut rest = &mut bounds[..];
    let shares = room.iter().filter_map(|rows| rest.split_off_mut(..rows * stride));
    let found = parallel::map(runs.iter().zip(shares), |(run, share)| {
        scan(splitter, run.clone(), width, share)
    });

    let (mut rows, mut share, mut empty_rows) = (0, 0, Vec::new());
    for ((found, run), room) in found.into_iter().zip(&runs).zip(room) {
        if let Some((offset, fault)) = found.fault {
            bail!("line {}: {fault}", source::line_at(text, offset));
        }
        if found.end > run.end {
            // The next run began inside a quoted cell, so only one pass from the top can be trusted.
            drop(bounds);
            return index(splitter, std::iter::once(runs[0].start..text.len()).collect(), width);
        }
        if share > rows {
            bounds.copy_within(share * stride..(share + found.rows) * stride, rows * stride);
        }
        (rows, share) = (rows + found.rows, share + room);
        empty_rows.extend(found.empty_rows);
    }
    bounds.truncate(rows * stride);
    Ok((bounds, empty_rows))
}

fn scan(splitter: Splitter, lines: Range<usize>, width: usize, bounds: &mut [u32]) -> Run {
    if let Some(rows) = plain::scan(splitter, lines.clone(), width, bounds) {
        return Run { rows, end: lines.end, ..Run::default() };
    }
    let (text, mut record) = (splitter.text, Record::default());
    let mut run = Run { end: lines.start, ..Run::default() };
    while run.end < lines.end && run.fault.is_none() {
        let start = run.end;
        splitter.read(start, &mut record);
        run.end = record.next;
        let is_empty = |raw| cell::bare(raw).is_empty();
        let fits = record.len() == width
            || (record.len() > width && record.cells(text).skip(width).all(is_empty));
        if is_comment(&text[start..]) && (!fits || (width == 1 && text[start..].starts_with(b"# ")))
        {
            run.end = splitter.next_line(start);
        } else if let Some(fault) = record.fault() {
            run.fault = Some((start, fault));
        } else if record.cells(text).all(is_empty) && !(width == 1 && text[start] == b'"') {
            // In one column, `""` is how pandas writes a missing value.
            if width == 1 || record.len() > 1 {
                run.empty_rows.push(start as u32);
            }
        } else if fits {
            bounds[run.rows * (width + 1)..][..=width].copy_from_slice(&record.bounds[..=width]);
            run.rows += 1;
        } else {
            run.fault = Some((start, ragged(&text[start..run.end], record.len(), width)));
        }
    }
    run
}

fn ragged(line: &[u8], cells: usize, width: usize) -> String {
    let advice = match cells > width {
        true => "put a cell that holds the delimiter in quotes, or name every column",
        false => "give every row a cell for each column, empty where a value is missing",
    };
    let line = String::from_utf8_lossy(line.trim_ascii());
    let (line, cells, columns) =
        (cell::shortened(&line), count(cells, "cell"), count(width, "column"));
    format!("`{line}` has {cells}, but the table has {columns}; {advice}")
}
