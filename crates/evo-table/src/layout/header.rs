//! Which of the first lines are titles, which names the columns, and where the data start.

use std::borrow::Cow;
use std::collections::HashSet;

use evo_text::{Result, bail, option};

use super::head::{Head, Line};
use super::split::SPACES;
use super::stacked;
use crate::options::TableOptions;
use crate::{cell, date, numeral, source};

/// Words that head a column of names when times head the others.
const NAME_HEADINGS: &str = "allele barcode clade gene genotype guide id lineage mutant name sgrna species strain type variant";

pub struct Header {
    /// A name for each column, which may be empty. There are none in a file without a header.
    pub names: Option<Vec<String>>,
    pub width: usize,
    /// Where the data start.
    pub body: usize,
    /// What was decided, if the user might not expect it.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Number,
    Date,
}

impl Value {
    fn of(text: &str) -> Option<Self> {
        let date = || date::is_date(text).then_some(Self::Date);
        numeral::is_number(text).then_some(Self::Number).or_else(date)
    }
}

/// The head of a file, with what its columns hold.
struct Survey<'a> {
    head: &'a Head<'a>,
    /// The columns of numbers or dates.
    values: Vec<(usize, Value)>,
    /// How many cells most rows fill.
    filled: usize,
}

impl Header {
    pub fn find(head: &Head, options: &TableOptions) -> Result<Self> {
        let Some(top) = head.lines.first() else { bail!(Invalid, "there are no rows") };
        let survey = Survey::of(head);
        let line_of = |line: &Line| source::line_at(head.splitter.text, line.start);
        let data = survey.first_row().filter(|_| !options.header && !options.no_header);
        if let Some(data) = data
            && let Some(names) = stacked::names(&head.lines[..data], head.width)
        {
            return Ok(Self {
                names: Some(names),
                width: head.width,
                body: head.lines[data].start,
                notes: Vec::new(),
            });
        }
        let header = match (options.header, options.no_header) {
            (true, _) => Some(head.lines.iter().position(|line| survey.is_full(line)).unwrap_or(0)),
            (_, true) => None,
            _ if has_headings(top, &options.headings) => Some(0),
            _ => survey.header(),
        };
        let is_row = |line: &&Line| {
            survey.is_data(line) || (options.no_header && line.filled() >= survey.filled)
        };
        let first = header.map_or_else(
            || head.lines.iter().find(is_row).unwrap_or(top),
            |index| &head.lines[index],
        );
        let mut notes = Vec::new();
        if first.start > top.start {
            notes.push(format!("the text above line {} is skipped as a title", line_of(first)));
        }
        let Some(index) = header else {
            let names = survey.names_in_comment(first).filter(|_| !options.no_header);
            if names.is_none() && !options.no_header {
                notes.push(format!(
                    "line {} is read as data, in columns x0, x1, …; if it names them, add {}",
                    line_of(first),
                    option("header")
                ));
            }
            if head.width == 2 && options.decimal.is_none() && head.may_cut_decimals() {
                notes.push(format!(
                    "the comma is read as a delimiter between two columns; if it is a decimal mark, add {}",
                    option("decimal").set_to("comma")
                ));
            }
            return Ok(Self { names, width: head.width, body: first.start, notes });
        };
        if !options.header && survey.has_value(first) && !has_headings(first, &options.headings) {
            let line = line_of(first);
            notes.push(format!(
                "line {line} is read as a header; if it is data, add {}",
                option("no_header")
            ));
        }
        let mut names = survey.names(index);
        if has_headings(first, &options.headings) {
            number_repeats(&mut names);
        }
        Ok(Self { width: names.len(), names: Some(names), body: first.next, notes })
    }
}

impl<'a> Survey<'a> {
    fn of(head: &'a Head<'a>) -> Self {
        let rows = head.regular().skip(usize::from(head.regular().count() > 1));
        let value = |column: usize| {
            let cells = rows.clone().map(|line| &line.cells[column]);
            let found: Vec<_> = cells
                .filter(|cell| !cell::is_missing(cell))
                .take(50)
                .map(|cell| Value::of(cell))
                .collect();
            let share = |value| found.iter().filter(|&&other| other == Some(value)).count();
            let is_most = |&value: &Value| 2 * share(value) >= found.len().max(1);
            [Value::Number, Value::Date].into_iter().find(is_most).map(|value| (column, value))
        };
        let mut filled: Vec<usize> = rows.clone().map(Line::filled).collect();
        filled.sort_unstable();
        let filled = filled.get(filled.len() / 2).copied().unwrap_or(1);
        Self { head, values: (0..head.width).filter_map(value).collect(), filled }
    }

    fn first_row(&self) -> Option<usize> {
        self.head.lines.iter().position(|line| line.filled() >= self.filled && self.is_data(line))
    }

    /// The index of the line that names the columns.
    fn header(&self) -> Option<usize> {
        let (lines, data) = (&self.head.lines, self.first_row());
        let above = &lines[..data.unwrap_or(lines.len())];
        let is_header = |&index: &usize| {
            self.is_full(&above[index]) && !self.is_title(&above[index], &above[index + 1..])
        };
        // A header that does not fit the rows is still the header, and the rows are then an error.
        let misfit = |&index: &usize| {
            let line = &above[index];
            let is_prose =
                self.head.splitter.delimiter == SPACES && line.filled() > self.head.width;
            let is_short = line.filled() + 1 == self.head.width
                && self.head.is_short_header(&lines[index + 1..]);
            (line.filled() > 1 || is_short) && !is_prose && !self.is_data(line)
        };
        (0..above.len())
            .find(is_header)
            .or_else(|| data.filter(|&index| self.is_numbered_header(index)))
            .or_else(|| (0..above.len()).rfind(misfit))
    }

    /// Whether the line has a number above numbers, or a date above dates.
    fn has_value(&self, line: &Line) -> bool {
        let fits = |&(column, value): &(usize, Value)| {
            line.cells.get(column).is_some_and(|cell| Value::of(cell) == Some(value))
        };
        self.values.iter().any(fits)
    }

    /// Whether the line has a name for every column, but perhaps the first.
    fn is_full(&self, line: &Line) -> bool {
        (self.filled..=self.head.width).contains(&line.filled())
            && line.rest().iter().all(|cell| !cell.is_empty())
    }

    /// Whether a line that could be the header has a better one among the lines before the data.
    fn is_title(&self, line: &Line, below: &[Line]) -> bool {
        let Some(next) = below.first() else { return false };
        let words = line.cells.iter().map(|cell| cell.split(' ').count()).max().unwrap_or(0);
        if self.values.is_empty() {
            return words > 1 && next.follows_empty_line && self.is_names(next);
        }
        let is_prose = words > 2 || line.cells[0].ends_with(':') || next.filled() > line.filled();
        (is_prose && self.is_names(next))
            || below.iter().any(|line| line.follows_empty_line && self.is_names(line))
    }

    /// Whether the line could not be a row, however badly typed.
    fn is_names(&self, line: &Line) -> bool {
        let could_be_value = |&(column, _): &(usize, Value)| {
            let is_gap = |cell: &str| column > 0 && cell::is_missing(cell);
            line.cells.get(column).is_some_and(|cell| starts_as_number(cell) || is_gap(cell))
        };
        !self.values.iter().any(could_be_value)
            && !(0..line.filled()).any(|column| self.recurs(line, column))
    }

    /// Whether the line reads as a row of the table, perhaps with a typo.
    fn is_data(&self, line: &Line) -> bool {
        if self.values.is_empty() {
            return (0..line.filled()).all(|column| self.recurs(line, column));
        }
        let cells = self
            .values
            .iter()
            .filter_map(|&(column, value)| Some((&**line.cells.get(column)?, value)));
        let (fitting, others): (Vec<_>, Vec<_>) = cells
            .filter(|(cell, _)| !cell::is_missing(cell))
            .partition(|&(cell, value)| Value::of(cell) == Some(value));
        let is_typo = |&(cell, _): &(&str, Value)| {
            (starts_as_number(cell) || numeral::is_bound(cell)) && Value::of(cell).is_none()
        };
        let is_measured =
            |&(cell, value): &(&str, Value)| value == Value::Date || cell.contains('.');
        let is_mostly_measured =
            fitting.len() >= others.len() && fitting.iter().all(is_measured) && !self.rises(line);
        match (fitting.len(), others.len()) {
            (0, 0) => line.cells.len() == self.head.width && line.filled() >= self.filled,
            (0, _) => {
                self.head.width == 1 && others.iter().all(is_typo) && !others[0].0.contains(' ')
            }
            _ => others.iter().all(is_typo) || is_mostly_measured,
        }
    }

    fn recurs(&self, line: &Line, column: usize) -> bool {
        let mut below = self.head.lines.iter().filter(|other| other.start > line.start);
        below.any(|other| other.cells.get(column) == line.cells.get(column))
    }

    /// Whether the cells after the first are two or more rising numbers, as times would be.
    fn rises(&self, line: &Line) -> bool {
        let numbers: Option<Vec<f64>> = line.rest().iter().map(|cell| cell.parse().ok()).collect();
        numbers.is_some_and(|numbers| numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b))
    }

    /// Whether a line of numbers is a header: `0,1,2` as pandas writes it, or `barcode,0,7,14`.
    fn is_numbered_header(&self, index: usize) -> bool {
        let (line, below) = (&self.head.lines[index], &self.head.lines[index + 1..]);
        let counts = |cells: &[Cow<str>]| {
            (0..).zip(cells).all(|(n, cell): (usize, _)| *cell == n.to_string())
        };
        let is_whole = |line: &Line| line.cells.iter().all(|cell| cell.parse::<i64>().is_ok());
        let (corner, rest) = (line.cells[0].to_lowercase(), line.rest());
        let names_rows = corner.is_empty() || NAME_HEADINGS.split(' ').any(|word| word == corner);
        let is_pandas =
            counts(&line.cells) && (line.cells.len() > 3 || !below.iter().any(is_whole));
        let has_labels = !below.is_empty() && below.iter().all(|line| !line.cells[0].is_empty());
        (is_pandas && !below.is_empty())
            || (names_rows
                && has_labels
                && !self.recurs(line, 0)
                && (counts(rest) || self.rises(line)))
    }

    /// The cells of the header, after an empty name for row names that have no header cell.
    fn names(&self, index: usize) -> Vec<String> {
        let (line, below) = (&self.head.lines[index], &self.head.lines[index + 1..]);
        let width = line.filled().max(self.filled.min(line.cells.len()));
        let mut names: Vec<String> =
            line.cells[..width].iter().map(|cell| cell.to_string()).collect();
        if width + 1 == self.filled && self.head.has_row_names(below) {
            names.insert(0, String::new());
        }
        names
    }

    /// The header as numpy writes it, in a comment above the first row.
    fn names_in_comment(&self, first: &Line) -> Option<Vec<String>> {
        let comment = Line::at(self.head.splitter, first.comment?).ok()?;
        let names: HashSet<_> = comment.cells.iter().collect();
        let fits = comment.cells.len() == self.head.width && names.len() == self.head.width;
        (fits && !self.is_data(&comment))
            .then(|| comment.cells.iter().map(|cell| cell.to_string()).collect())
    }
}

fn has_headings(line: &Line, headings: &[String]) -> bool {
    let is_same = |(cell, heading): (&Cow<str>, &String)| {
        cell == heading.trim()
            || cell.parse::<f64>().is_ok_and(|number| heading.trim().parse() == Ok(number))
    };
    (1..=line.cells.len()).contains(&headings.len())
        && line.cells.iter().rev().zip(headings.iter().rev()).all(is_same)
}

/// Replicates share a time, so the second column of a name gets `_2` after it, and so on.
fn number_repeats(names: &mut [String]) {
    for column in (1..names.len()).rev() {
        let earlier = names[..column].iter().filter(|name| **name == names[column]).count();
        if earlier > 0 {
            names[column] += &format!("_{}", earlier + 1);
        }
    }
}

fn starts_as_number(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
}
