//! How to read a table, where the file itself does not settle it.

/// By default everything is taken from the file.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// The option `where`: keep the rows that have one of these values in each column named.
    pub conditions: Vec<(String, String)>,
    /// The name or number of a spreadsheet's sheet, if it has several.
    pub sheet: Option<String>,
    /// More spellings of a missing value, such as `-999`.
    pub missing: Vec<String>,
    /// The first row names the columns, though it looks like data.
    pub header: bool,
    /// A first row that ends with these cells, in order, names the columns. They are the times of a table of counts.
    pub headings: Vec<String>,
    /// The first row is data, and the columns are named x0, x1 and so on.
    pub no_header: bool,
    /// A space stands for runs of spaces and tabs.
    pub delimiter: Option<u8>,
    /// The decimal mark, where 1,234 could be read both ways.
    pub decimal: Option<Decimal>,
    /// The order of dates, where 01/02/2024 could be read both ways.
    pub dates: Option<DateOrder>,
    /// What an empty row inside a series without times is.
    pub empty_rows: Option<EmptyRows>,
}

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// The order of the day and the month.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// 31/01/2024
    DayFirst,
    /// 01/31/2024
    MonthFirst,
}

/// The meaning of an empty row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmptyRows {
    /// Mere layout.
    Skip,
    /// A missed observation.
    Missing,
}

impl TableOptions {
    /// Whether a measurement with this text is missing.
    pub(crate) fn is_missing(&self, text: &str) -> bool {
        let is_spelt = |spelling: &String| {
            spelling.trim() == text
                || spelling.parse::<f64>().is_ok_and(|number| text.parse() == Ok(number))
        };
        crate::cell::is_missing(text) || self.missing.iter().any(is_spelt)
    }
}

impl Decimal {
    pub(crate) const BOTH: [Self; 2] = [Self::Point, Self::Comma];
}

impl DateOrder {
    pub(crate) const BOTH: [Self; 2] = [Self::DayFirst, Self::MonthFirst];
}
