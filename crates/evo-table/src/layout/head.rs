//! The first lines of a file, and the delimiter that they show.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use evo_text::Result;

use super::split::{NONE, Record, SPACES, Splitter};
use crate::options::{Decimal, TableOptions};
use crate::{cell, date, numeral, source};

const MOST_LINES: usize = 200;
const FEWEST_LINES: usize = 6;
const ENOUGH_BYTES: usize = 100_000;

/// The first lines that are neither empty nor comments, split at one delimiter.
pub struct Head<'a> {
    pub splitter: Splitter<'a>,
    pub lines: Vec<Line<'a>>,
    /// The most common number of cells.
    pub width: usize,
}

pub struct Line<'a> {
    pub start: usize,
    pub next: usize,
    pub cells: Vec<Cow<'a, str>>,
    pub opens_with_quote: bool,
    /// Whether a cell opens with a quote and goes on after it, as under a wrong delimiter.
    cuts_quotes: bool,
    pub follows_empty_line: bool,
    /// Where the text of the comment just above starts.
    pub comment: Option<usize>,
}

impl<'a> Line<'a> {
    pub fn at(splitter: Splitter<'a>, start: usize) -> Result<Self> {
        let mut record = Record::default();
        splitter.read(start, &mut record);
        if let Some(fault) = record.fault().filter(|_| !record.has_open_quote) {
            return Err(fault.on_line(source::line_at(splitter.text, start)));
        }
        let cells = || record.cells(splitter.text);
        Ok(Self {
            start,
            next: record.next,
            cells: cells().map(cell::text).collect(),
            opens_with_quote: cells().next().is_some_and(cell::is_quoted),
            cuts_quotes: cells().any(cuts_quotes),
            follows_empty_line: false,
            comment: None,
        })
    }

    /// The cells after the first, up to the last that is not empty.
    pub fn rest(&self) -> &[Cow<'a, str>] {
        &self.cells[1..self.filled().max(1)]
    }

    /// The number of cells up to the last that is not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

fn cuts_quotes(raw: &[u8]) -> bool {
    let parts: Vec<&[u8]> = raw.trim_ascii().split(|&byte| byte == b'"').collect();
    let is_whole =
        parts.len() % 2 == 1 && parts.iter().step_by(2).all(|outside| outside.is_empty());
    parts[0].is_empty() && !is_whole
}

/// `#1` and `#N/A` are cells.
pub fn is_comment(line: &[u8]) -> bool {
    matches!(line, [b'#', rest @ ..] if !rest.starts_with(b"N/A") && !rest.first().is_some_and(u8::is_ascii_digit))
}

impl<'a> Head<'a> {
    pub fn read(text: &'a [u8], options: &TableOptions) -> Result<Self> {
        let mut head = Self::with_best_delimiter(text, options)?;
        let cells = head.lines.iter_mut().flat_map(|line| &mut line.cells);
        cells
            .filter(|text| !cell::is_missing(text) && options.is_missing(text))
            .for_each(|text| *text = "NA".into());
        Ok(head)
    }

    /// Takes the delimiter that gives the most lines the same number of cells.
    fn with_best_delimiter(text: &'a [u8], options: &TableOptions) -> Result<Self> {
        let split = |delimiter| Self::split(Splitter { text, delimiter });
        if let Some(delimiter) = options.delimiter {
            return split(delimiter);
        }
        let mut best = (0, split(NONE)?);
        let shown = &text[..best.1.lines.last().map_or(0, |line| line.next)];
        for delimiter in [b'\t', b';', b',', b'|', SPACES] {
            let is_decimal_mark = delimiter == b',' && options.decimal == Some(Decimal::Comma);
            if memchr::memchr(delimiter, shown).is_some() {
                let head = split(delimiter)?;
                let rules_out = is_decimal_mark && head.may_cut_decimals();
                let support = if rules_out { 0 } else { head.support() };
                if support > best.0 {
                    best = (support, head);
                }
            }
        }
        Ok(best.1)
    }

    fn split(splitter: Splitter<'a>) -> Result<Self> {
        let (mut lines, mut bytes, mut at) = (Vec::new(), 0, 0);
        let (mut follows_empty_line, mut comment) = (false, None);
        while at < splitter.text.len()
            && lines.len() < if bytes < ENOUGH_BYTES { MOST_LINES } else { FEWEST_LINES }
        {
            if is_comment(&splitter.text[at..]) {
                (comment, at) = (Some(at + 1), splitter.next_line(at));
                continue;
            }
            let line = Line::at(splitter, at)?;
            at = line.next;
            if line.filled() == 0 {
                follows_empty_line = true;
                at += splitter.text[at..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            } else {
                bytes += line.next - line.start;
                lines.push(Line { follows_empty_line, comment, ..line });
                (follows_empty_line, comment) = (false, None);
            }
        }
        let mut widths = BTreeMap::new();
        for line in lines.iter().filter(|line| line.cells.len() > 1) {
            *widths.entry(line.cells.len()).or_insert(0) += 1;
        }
        let width =
            widths.into_iter().max_by_key(|&(_, lines)| lines).map_or(1, |(width, _)| width);
        Ok(Self { splitter, lines, width })
    }

    /// The lines of the most common width.
    pub fn regular(&self) -> impl Iterator<Item = &Line<'a>> + Clone {
        self.lines.iter().filter(|line| line.cells.len() == self.width)
    }

    /// Whether each line may be one number with a decimal comma.
    pub fn may_cut_decimals(&self) -> bool {
        self.splitter.delimiter == b',' && self.regular().all(|line| self.is_one_number(line))
    }

    /// How many lines speak for this delimiter: none, if it only cuts up the cells of another.
    fn support(&self) -> usize {
        let Some(first) = self.lines.iter().position(|line| line.cells.len() == self.width) else {
            return 0;
        };
        let (above, below) = self.lines.split_at(first);
        let support = self.regular().count();
        let split = below.iter().filter(|line| line.cells.len() > 1).count();
        let is_common = 2 * support >= split && 3 * split > 2 * below.len();
        let is_alone = split == 1 && self.lines.len() > 1 && !below[0].opens_with_quote;
        let hiding = self.regular().filter(|line| self.hides_delimiter(line)).count();
        let is_false = (self.hides_delimiter(&below[0]) && 2 * hiding > support)
            || above.last().is_some_and(|name| self.is_one_column(name, below));
        let is_short_header =
            |line: &Line| line.cells.len() + 1 == self.width && self.is_short_header(below);
        let whole = self
            .regular()
            .chain(above.last().filter(|line| is_short_header(line)))
            .filter(|line| !line.cuts_quotes)
            .count();
        if self.width > 1 && is_common && !is_alone && !is_false { whole } else { 0 }
    }

    /// Whether these are one name and its cells, which hold spaces or decimal commas.
    fn is_one_column(&self, name: &Line, rows: &[Line]) -> bool {
        let numbers = rows.iter().filter(|line| self.is_one_number(line)).count();
        let are_numbers = 10 * numbers >= 7 * rows.len();
        let is_cut =
            are_numbers || (self.splitter.delimiter == SPACES && !self.is_header_like(&rows[0]));
        // 1,5 and 2,3 count up by chance.
        let are_named = self.is_short_header(rows) && (!are_numbers || rows.len() > 4);
        name.cells.len() == 1 && !rows[0].follows_empty_line && is_cut && !are_named
    }

    /// Whether the first cells of rows that are one longer than their header are row names. R and pandas take them so if they differ.
    pub fn has_row_names(&self, rows: &[Line]) -> bool {
        let names: HashSet<&str> = rows.iter().map(|line| &*line.cells[0]).collect();
        let numbers: Option<Vec<i64>> =
            rows.iter().map(|line| line.cells[0].parse().ok()).collect();
        // Before a comma they may be the whole parts of decimals, unless they rise for long.
        let may_be_cut = |numbers: Vec<i64>| {
            self.splitter.delimiter == b',' && !(numbers.len() > 9 && numbers.is_sorted())
        };
        are_marked_as_row_names(rows)
            || (names.len() == rows.len() && rows.len() > 1 && !numbers.is_some_and(may_be_cut))
    }

    /// Whether a line that is one cell short of these rows is their header, and not a title.
    pub fn is_short_header(&self, rows: &[Line]) -> bool {
        let is_adjoining = rows.first().is_some_and(|row| !row.follows_empty_line);
        let are_named =
            |line: &Line| !numeral::is_number(&line.cells[0]) && self.is_named_number(line);
        are_marked_as_row_names(rows)
            || (is_adjoining && self.has_row_names(rows) && rows.iter().all(are_named))
    }

    fn is_named_number(&self, line: &Line) -> bool {
        line.cells[1..].iter().all(|value| numeral::is_number(value) || cell::is_missing(value))
            && !date::is_date(&self.whole(line))
    }

    /// Whether the line is words above a line with a number.
    fn is_header_like(&self, line: &Line) -> bool {
        let has_number = |line: &Line| line.cells.iter().any(|cell| numeral::is_number(cell));
        !has_number(line) && self.lines.last().is_some_and(has_number)
    }

    fn whole(&self, line: &Line) -> Cow<'a, str> {
        cell::text(&self.splitter.text[line.start..line.next])
    }

    fn is_one_number(&self, line: &Line) -> bool {
        numeral::is_number(&self.whole(line))
    }

    /// Whether the blanks that split this line are padding or text in a file of commas or semicolons.
    fn hides_delimiter(&self, line: &Line) -> bool {
        let is_joined = |cell: &Cow<str>| cell.contains([',', ';']) && !numeral::is_number(cell);
        let ends_cell = line.cells[0].ends_with([',', ';']);
        match self.splitter.delimiter {
            b'\t' => ends_cell,
            SPACES => ends_cell || (!line.opens_with_quote && line.cells.iter().any(is_joined)),
            _ => false,
        }
    }
}

/// Whether the first cells count up, or are distinct and quoted.
fn are_marked_as_row_names(lines: &[Line]) -> bool {
    let names: HashSet<&str> = lines.iter().map(|line| &*line.cells[0]).collect();
    let counts_from =
        |first: usize| (first..).zip(lines).all(|(n, line)| line.cells[0] == n.to_string());
    let is_counted = lines.len() > 1 && (counts_from(0) || counts_from(1));
    is_counted || (names.len() == lines.len() && lines.iter().all(|line| line.opens_with_quote))
}
