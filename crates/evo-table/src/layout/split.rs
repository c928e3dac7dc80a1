//! Where the cells of a line lie. Nothing is copied.
//!
//! A general CSV reader would copy every cell, take an unclosed quote to run to the end of the file,
//! and know neither runs of spaces nor padding before a quote.

use evo_text::{Error, error};
use memchr::{memchr, memchr2};

pub const MAX_COLUMNS: usize = 2_000_000;
pub const MAX_LINE_BYTES: usize = 64_000_000;

/// The delimiter that stands for runs of spaces and tabs.
pub const SPACES: u8 = b' ';
/// The delimiter of a file with one column.
pub const NONE: u8 = b'\n';

/// Cuts a text into records. It is never longer than `u32::MAX`.
#[derive(Clone, Copy)]
pub struct Splitter<'a> {
    pub text: &'a [u8],
    pub delimiter: u8,
}

/// One row of the file, which is one line unless a quoted cell holds a line break.
#[derive(Default)]
pub struct Record {
    /// Where each cell starts, and where one more would.
    pub bounds: Vec<u32>,
    /// Where the next record starts.
    pub next: usize,
    pub has_open_quote: bool,
}

impl Record {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The cells, with their padding and quotes.
    pub fn cells<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        self.bounds.windows(2).map(|pair| &text[pair[0] as usize..pair[1] as usize - 1])
    }

    /// What is wrong with the record, whatever the table's width.
    #[inline]
    pub fn fault(&self) -> Option<Error> {
        if self.has_open_quote {
            Some("a quote opens here and is not closed; close it or remove it".into())
        } else if self.len() > MAX_COLUMNS {
            Some(error!(Limit, "there are more columns than the limit of {MAX_COLUMNS}"))
        } else if self.next - self.bounds[0] as usize > MAX_LINE_BYTES {
            Some(error!(
                Limit,
                "the line is longer than the limit of {} MB",
                MAX_LINE_BYTES / 1_000_000
            ))
        } else {
            None
        }
    }
}

impl Splitter<'_> {
    /// Reads the record that starts here.
    #[inline]
    pub fn read(&self, start: usize, record: &mut Record) {
        record.bounds.clear();
        record.has_open_quote = false;
        let mut cell = start;
        let end = loop {
            record.bounds.push(cell as u32);
            let mut at = self.after_padding(cell);
            if self.text.get(at) == Some(&b'"') {
                let closed = self.after_quotes(at);
                record.has_open_quote |= closed.is_none();
                at = closed.unwrap_or(at);
            }
            at = self.cell_end(at);
            cell = if self.delimiter == SPACES { self.after_padding(at) } else { at + 1 };
            let last = if self.delimiter == SPACES { cell } else { at };
            if self.ends_line(last) || record.bounds.len() > MAX_COLUMNS {
                break last;
            }
        };
        record.bounds.push(end as u32 + 1);
        record.next = self.after_line_end(end);
    }

    /// The start of the line after the one that holds this offset.
    pub fn next_line(&self, at: usize) -> usize {
        let end = memchr2(b'\n', b'\r', &self.text[at..]);
        end.map_or(self.text.len(), |length| self.after_line_end(at + length))
    }

    fn after_line_end(&self, end: usize) -> usize {
        self.text.len().min(end + 1 + usize::from(self.text[end..].starts_with(b"\r\n")))
    }

    fn ends_line(&self, at: usize) -> bool {
        matches!(self.text.get(at), None | Some(b'\n' | b'\r'))
    }

    #[inline]
    pub fn after_padding(&self, at: usize) -> usize {
        let is_padding = |&&byte: &&u8| byte == b' ' || (byte == b'\t' && self.delimiter != b'\t');
        at + self.text[at..].iter().take_while(is_padding).count()
    }

    #[inline(always)]
    fn cell_end(&self, mut at: usize) -> usize {
        let blank = if self.delimiter == SPACES { b'\t' } else { self.delimiter };
        let ends = [self.delimiter, blank, b'\n', b'\r'];
        // Most cells are too short for `memchr` to repay its call, so compare eight bytes as one word.
        let each = |byte: u8| u64::from_le_bytes([byte; 8]);
        while let Some(&bytes) = self.text[at..].first_chunk() {
            let differences = ends.map(|end| u64::from_le_bytes(bytes) ^ each(end));
            let zeros = differences
                .iter()
                .fold(0, |zeros, word| zeros | (word.wrapping_sub(each(1)) & !word));
            match zeros & each(0x80) {
                0 => at += 8,
                found => return at + found.trailing_zeros() as usize / 8,
            }
        }
        at + self.text[at..].iter().take_while(|byte| !ends.contains(byte)).count()
    }

    /// The offset after the quote that closes this one, or `open` for a cell such as `"big" fish`.
    fn after_quotes(&self, open: usize) -> Option<usize> {
        let mut at = open + 1;
        loop {
            at += memchr(b'"', &self.text[at..])? + 1;
            if self.text.get(at) != Some(&b'"') {
                break;
            }
            at += 1;
        }
        let next = if self.delimiter == SPACES { at } else { self.after_padding(at) };
        if self.cell_end(next) == next {
            return Some(at);
        }
        memchr2(b'\n', b'\r', &self.text[open..at]).is_none().then_some(open)
    }
}
