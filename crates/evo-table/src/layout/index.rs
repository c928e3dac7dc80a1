//! Finding the rows and cells below the header, on all threads.

use std::ops::Range;

use evo_core::parallel;
use evo_text::{Error, Result, count, ensure, error, shortened};

use super::head::is_comment;
use super::plain;
use super::split::{Record, Splitter};
use crate::{cell, source};

const MAX_LINES: usize = 100_000_000;
const MAX_CELLS: usize = 200_000_000;

const BYTES_IN_A_RUN: usize = 1 << 18;

/// Offsets into the text. A cell that is not the first of its row starts one byte after the last one's end.
pub struct Index {
    /// Where each row starts.
    pub starts: Vec<u32>,
    /// Where each cell ends, row after row.
    pub ends: Vec<u32>,
    pub empty_rows: Vec<u32>,
}

/// The part of the index that one thread fills, with room for every line of its run.
pub struct Share<'a> {
    pub starts: &'a mut [u32],
    pub ends: &'a mut [u32],
}

/// What one thread found in a run of lines.
#[derive(Default)]
struct Found {
    rows: usize,
    empty_rows: Vec<u32>,
    /// Where it stopped, which is past its last line if a quoted cell went on.
    end: usize,
    fault: Option<(usize, Error)>,
}

impl Index {
    pub fn new(splitter: Splitter, body: usize, width: usize) -> Result<Self> {
        let (mut cuts, end) = (vec![body], splitter.text.len());
        while let Some(&cut) = cuts.last().filter(|&&cut| cut < end) {
            cuts.push(splitter.next_line(end.min(cut + BYTES_IN_A_RUN)));
        }
        Self::of_runs(splitter, &cuts, width)
    }

    fn of_runs(splitter: Splitter, cuts: &[usize], width: usize) -> Result<Self> {
        let (text, runs) = (splitter.text, || cuts.windows(2).map(|pair| pair[0]..pair[1]));
        let lines =
            parallel::map(runs(), |run| source::line_ends(text, run.start..run.end - 1) + 1);
        let all_lines: usize = lines.iter().sum();
        ensure!(
            all_lines <= MAX_LINES,
            Limit,
            "there are more lines than the limit of {MAX_LINES}"
        );
        // A row has a byte for each cell, so empty lines cannot inflate a wide table.
        let room = runs().zip(lines).map(|(run, lines)| lines.min(run.len() / width + 1));
        let room: Vec<usize> = room.collect();
        let most: usize = room.iter().sum();
        ensure!(
            most * width <= MAX_CELLS,
            Limit,
            "there are more cells than the limit of {MAX_CELLS}"
        );

        evo_core::Error::check_memory(
            "the places of the cells",
            size_of::<u32>() * most * (width + 1),
        )?;
        let (mut starts, mut ends) = (vec![0; most], vec![0; most * width]);
        let mut rest = Share { starts: &mut starts, ends: &mut ends };
        let shares = room.iter().filter_map(|&rows| {
            let starts = rest.starts.split_off_mut(..rows)?;
            Some(Share { starts, ends: rest.ends.split_off_mut(..rows * width)? })
        });
        let found =
            parallel::map(runs().zip(shares), |(run, share)| scan(splitter, run, width, share));

        let (mut rows, mut first, mut empty_rows) = (0, 0, Vec::new());
        for ((found, run), room) in found.into_iter().zip(runs()).zip(room) {
            if let Some((offset, fault)) = found.fault {
                return Err(fault.on_line(source::line_at(text, offset)));
            }
            if found.end > run.end {
                // The next run began inside a quoted cell, so only one pass from the top can be trusted.
                drop((starts, ends));
                return Self::of_runs(splitter, &[cuts[0], text.len()], width);
            }
            if first > rows {
                starts.copy_within(first..first + found.rows, rows);
                ends.copy_within(first * width..(first + found.rows) * width, rows * width);
            }
            (rows, first) = (rows + found.rows, first + room);
            empty_rows.extend(found.empty_rows);
        }
        starts.truncate(rows);
        ends.truncate(rows * width);
        Ok(Self { starts, ends, empty_rows })
    }
}

fn scan(splitter: Splitter, lines: Range<usize>, width: usize, mut share: Share) -> Found {
    match plain::scan(splitter, lines.clone(), width, &mut share) {
        Some(()) => Found { rows: share.starts.len(), end: lines.end, ..Found::default() },
        None => scan_line_by_line(splitter, lines, width, share),
    }
}

fn scan_line_by_line(splitter: Splitter, lines: Range<usize>, width: usize, share: Share) -> Found {
    let (text, mut record) = (splitter.text, Record::default());
    let mut found = Found { end: lines.start, ..Found::default() };
    while found.end < lines.end && found.fault.is_none() {
        let start = found.end;
        splitter.read(start, &mut record);
        found.end = record.next;
        let is_empty = |raw| cell::bare(raw).is_empty();
        let fits = record.len() == width
            || (record.len() > width && record.cells(text).skip(width).all(is_empty));
        if is_comment(&text[start..]) && (!fits || (width == 1 && text[start..].starts_with(b"# ")))
        {
            found.end = splitter.next_line(start);
        } else if let Some(fault) = record.fault() {
            found.fault = Some((start, fault));
        } else if record.cells(text).all(is_empty) && !(width == 1 && text[start] == b'"') {
            // In one column, `""` is how pandas writes a missing value.
            if width == 1 || record.len() > 1 {
                found.empty_rows.push(start as u32);
            }
        } else if fits {
            share.starts[found.rows] = start as u32;
            let ends = &mut share.ends[found.rows * width..][..width];
            ends.iter_mut().zip(&record.bounds[1..]).for_each(|(end, next)| *end = next - 1);
            found.rows += 1;
        } else {
            found.fault = Some((start, ragged(&text[start..found.end], record.len(), width)));
        }
    }
    found
}

fn ragged(line: &[u8], cells: usize, width: usize) -> Error {
    let advice = match cells > width {
        true => "put a cell that holds the delimiter in quotes, or name every column",
        false => "give every row a cell for each column, empty where a value is missing",
    };
    let line = String::from_utf8_lossy(line.trim_ascii());
    let (line, cells, columns) = (shortened(&line), count(cells, "cell"), count(width, "column"));
    error!(Invalid, "`{line}` has {cells}, but the table has {columns}; {advice}")
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;

    use super::*;

    /// The text of each cell, if the scan filled the whole share.
    fn cells(
        text: &[u8],
        width: usize,
        scan: impl FnOnce(Share) -> bool,
    ) -> Option<Vec<(u32, &[u8])>> {
        let rows = source::line_ends(text, 0..text.len() - 1) + 1;
        let (mut starts, mut ends) = (vec![0; rows], vec![0; rows * width]);
        let cell = |at: usize, starts: &[u32], ends: &[u32]| {
            let start =
                if at.is_multiple_of(width) { starts[at / width] } else { ends[at - 1] + 1 };
            (starts[at / width], cell::bare(&text[start as usize..ends[at] as usize]))
        };
        scan(Share { starts: &mut starts, ends: &mut ends })
            .then(|| (0..rows * width).map(|at| cell(at, &starts, &ends)).collect())
    }

    #[test]
    fn the_plain_scan_finds_the_same_cells_or_declines() {
        let usual = ["1.5", "-20", "\"a\"", "\"a\"\"b\"", "a-name-that-crosses-a-block"];
        let odd =
            ["", " ", "\"", "\"\"", " 7\t", "\",\"", "\"a\nb\"", "#", "# x", "\r", "\n", "a\"b\""];
        let (pieces, mut rng) =
            ([&usual.repeat(12), &odd[..]].concat(), evo_core::random::stream(0, 0));
        let mut accepted = 0;
        for round in 0..6000 {
            let (gap, width) = [(",", 3), ("\t", 2), (" ", 2), ("  ", 3), ("\n", 1)][round % 5];
            let mut line = || {
                let cells: Vec<_> = (0..width).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
                cells.join(gap) + ["\n", "\r\n", " \n"][round % 3]
            };
            let text = (0..4).map(|_| line()).collect::<String>().into_bytes();
            let (splitter, all) =
                (Splitter { text: &text, delimiter: gap.as_bytes()[0] }, 0..text.len());
            let plain =
                |mut share: Share| plain::scan(splitter, all.clone(), width, &mut share).is_some();
            let Some(fast) = cells(&text, width, plain) else { continue };
            let careful = |share: Share| {
                share.starts.len() == scan_line_by_line(splitter, all.clone(), width, share).rows
            };
            assert_eq!(Some(fast), cells(&text, width, careful), "{}", text.escape_ascii());
            accepted += 1;
        }
        assert!((1500..5000).contains(&accepted), "{accepted}");
    }
}
