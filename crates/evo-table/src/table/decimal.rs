//! Whether a column's decimal mark is the point or the comma.

use std::borrow::Cow;

use evo_text::{Result, error, option};

use super::{Column, Kind};
use crate::numeral::{self, Votes};
use crate::options::Decimal;

/// The columns that are asked for the file's decimal mark.
const COLUMNS_ASKED: usize = 64;

fn votes<'a>(cells: impl IntoIterator<Item = (usize, Cow<'a, str>)>) -> Votes {
    let marked = cells.into_iter().filter(|(_, text)| text.contains(['.', ',']));
    Votes::of(
        marked.map(|(place, text)| (place, Decimal::BOTH.map(|mark| numeral::parse(&text, mark)))),
    )
}

impl<'a> Column<'a> {
    /// The mark that the option gives, or a sample of the column shows, or else of the file.
    pub(super) fn apparent_decimal(&self) -> Option<Decimal> {
        if self.held().is_some() {
            return Some(Decimal::Point);
        }
        let of_file = || {
            let columns = self.table.columns().take(COLUMNS_ASKED);
            let numbers = columns.filter(|column| column.kind() == Kind::Numbers);
            votes(numbers.flat_map(|column| column.sample())).winner(Decimal::BOTH, 1)
        };
        let of_column = || votes(self.sample()).winner(Decimal::BOTH, 2);
        self.table
            .options
            .decimal
            .or_else(of_column)
            .or_else(|| *self.table.decimal.get_or_init(of_file))
    }

    /// The mark that the whole column shows. If it only has cells like 1,234, the context decides.
    pub(super) fn decimal(&self, is_count: bool) -> Result<Decimal> {
        let cells = || (0..self.table.grid.rows()).map(|place| (place, self.cell_in_file(place)));
        let votes = votes(cells());
        let (winner, place) = (votes.winner(Decimal::BOTH, 1), votes.ambiguous);
        let (None, Some(place)) = (winner, place) else {
            return Ok(winner.unwrap_or(Decimal::Point));
        };
        let has_comma = self.cell_in_file(place).contains(',');
        // Numbers that always have three decimals are rarely mixed with bare whole ones.
        let has_bare = || cells().any(|(_, text)| text.parse::<u64>().is_ok());
        match (has_comma, self.table.delimiter) {
            (true, b',') => Ok(Decimal::Point),
            (true, _) if is_count => Ok(Decimal::Point),
            (false, b';') if is_count => Ok(Decimal::Comma),
            (true, b';') if !has_bare() => Ok(Decimal::Comma),
            (false, delimiter) if !is_count && (delimiter != b';' || !has_bare()) => {
                Ok(Decimal::Point)
            }
            _ => {
                let [point, comma] = ["point", "comma"].map(|mark| option("decimal").set_to(mark));
                let problem = "may have a decimal mark or a thousands separator";
                Err(self.error_in_file(
                    place,
                    error!(Ambiguous, "{problem}; name the decimal mark with {point} or {comma}"),
                ))
            }
        }
    }

    /// The text of a cell, but a number has a decimal point and no thousands separators.
    pub fn portable(&self, row: usize) -> Cow<'a, str> {
        let text = self.cell(row);
        let apparent = || self.apparent_decimal().filter(|_| self.kind() == Kind::Numbers);
        let is_plain =
            || text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        match *self.table.decimals[self.index].get_or_init(apparent) {
            Some(Decimal::Point) if is_plain() => text,
            Some(mark) if numeral::parse(&text, mark).is_some() => {
                let unit = if text.ends_with('%') { "%" } else { "" };
                let number = numeral::plain(&text, mark).map(|number| format!("{number}{unit}"));
                number.map_or(text, Cow::Owned)
            }
            _ => text,
        }
    }
}
