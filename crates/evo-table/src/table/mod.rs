//! A table that a user brought. Its text is kept, and a column is parsed when it is asked for.

mod column;
mod decimal;
mod kind;
mod memory;
mod names;
mod numbers;
mod periods;
mod rows;
mod times;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use evo_text::{
    Error, Locate, Monitor, Note, Place, Result, bail, count, ensure, option, shortened, unknown,
};

pub use self::column::Column;
pub use self::kind::Kind;
pub use self::memory::Cells;
pub use self::names::{Names, Symbols};
use crate::cell;
use crate::layout::{Grid, Head, Header, double_escaped_quotes};
use crate::options::{Decimal, TableOptions};
use crate::source::{self, workbook};

/// The name of a first column that the header leaves without one.
const ROW_NAMES: &str = "row";

/// It has at least one row. Rows count from 0, after the option `where`, and empty rows are not among them.
pub struct Table {
    name: String,
    header: Vec<String>,
    /// The columns of each folded name.
    lookup: OnceLock<HashMap<String, Vec<usize>>>,
    grid: Grid,
    /// The columns that were given as numbers. A file has none.
    held: Vec<Option<memory::Held>>,
    /// The rows of the grid that the option `where` keeps.
    kept: Option<Vec<u32>>,
    options: TableOptions,
    delimiter: u8,
    /// The decimal mark that most of the file shows.
    decimal: OnceLock<Option<Decimal>>,
    /// The decimal mark of each column of numbers.
    decimals: Vec<OnceLock<Option<Decimal>>>,
    kinds: Vec<OnceLock<Kind>>,
    /// Whether a number with a percent sign has been read.
    has_percent: AtomicBool,
    monitor: Monitor,
}

impl Table {
    /// Reads a file with the default options.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), &TableOptions::default(), &Monitor::default())
    }

    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path, options: &TableOptions, monitor: &Monitor) -> Result<Self> {
        monitor.callbacks().check_input(path)?;
        let text = source::read(path, source::MAX_BYTES)?;
        let table = Self::parse(&source::name(path), text, options, monitor)?;
        let (rows, columns) = (count(table.rows(), "row"), count(table.header.len(), "column"));
        let message = format!("Read {rows} and {columns} from {}.", table.name).into();
        table.monitor.add(Note { message, is_warning: false });
        Ok(table)
    }

    /// Reads the text of a file, or the bytes of a spreadsheet. Messages call it `name`.
    pub fn parse(
        name: &str,
        text: impl Into<Vec<u8>>,
        options: &TableOptions,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (mut text, mut options) = (text.into(), options.clone());
        if workbook::is_workbook(&text) {
            text = workbook::as_csv(&text, options.sheet.as_deref()).at(name)?;
            options.delimiter = Some(b',');
        } else {
            ensure!(
                options.sheet.is_none(),
                Usage,
                "{name} is no spreadsheet; leave out {}",
                option("sheet")
            );
            check_text(name, &text)?;
            double_escaped_quotes(&mut text);
        }
        let options = &options;
        let head = Head::read(&text, options).at(name)?;
        let (header, delimiter) = (Header::find(&head, options).at(name)?, head.splitter.delimiter);
        Self::new(name, text, delimiter, header, Vec::new(), options, monitor)
    }

    fn new(
        name: &str,
        text: Vec<u8>,
        delimiter: u8,
        header: Header,
        held: Vec<Option<memory::Held>>,
        options: &TableOptions,
        monitor: &Monitor,
    ) -> Result<Self> {
        let has_header = header.names.is_some();
        let mut table = Self {
            name: name.into(),
            header: column_names(header.names, header.width).at(name)?,
            lookup: OnceLock::new(),
            grid: Grid::new(text, delimiter, header.body, header.width).at(name)?,
            held,
            kept: None,
            options: options.clone(),
            delimiter,
            decimal: OnceLock::new(),
            decimals: vec![OnceLock::new(); header.width],
            kinds: vec![OnceLock::new(); header.width],
            has_percent: AtomicBool::new(false),
            monitor: monitor.fresh(),
        };
        ensure!(table.rows() > 0, Invalid, "{name} has no rows of data");
        header.notes.iter().for_each(|note| table.note(note));
        if !has_header {
            let last = table.columns().rposition(|column| column.kind() != Kind::Empty);
            table.header.truncate(last.map_or(1, |last| last + 1));
        }
        table.drop_totals();
        table.kept = table.matching_rows()?;
        Ok(table)
    }

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.kept.as_ref().map_or(self.grid.rows(), Vec::len)
    }

    /// Whether a measurement with this text is missing.
    pub fn is_missing(&self, text: &str) -> bool {
        self.options.is_missing(text)
    }

    /// Whether the option `where` chose the rows.
    fn is_filtered(&self) -> bool {
        self.kept.is_some()
    }

    /// The row of the grid that holds a row of the table.
    #[inline]
    fn grid_row(&self, row: usize) -> usize {
        self.kept.as_ref().map_or(row, |kept| kept[row] as usize)
    }

    /// The names of the columns, which are x0, x1 and so on if the file has none.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// All columns, from the left.
    pub fn columns(
        &self,
    ) -> impl ExactSizeIterator<Item = Column<'_>> + DoubleEndedIterator + Clone {
        (0..self.header.len()).map(|index| Column::new(self, index))
    }

    /// The column of this name, in any letter case. The error suggests the nearest name.
    pub fn column(&self, name: &str) -> Result<Column<'_>> {
        self.find(&[name]).ok_or_else(|| unknown("column", name, &self.header).at(self))
    }

    /// The column with the first of these names that the table has, in any letter case.
    pub fn find(&self, names: &[&str]) -> Option<Column<'_>> {
        let lookup = self.lookup.get_or_init(|| {
            let mut lookup = HashMap::<_, Vec<_>>::new();
            for (index, name) in self.header.iter().enumerate() {
                lookup.entry(cell::folded(name)).or_default().push(index);
            }
            lookup
        });
        let index = names.iter().find_map(|name| match lookup.get(&cell::folded(name))?[..] {
            [only] => Some(only),
            ref alike => alike.iter().copied().find(|&index| self.header[index] == name.trim()),
        });
        index.map(|index| Column::new(self, index))
    }

    /// The line of the file on which a row starts, counted from 1.
    pub fn line(&self, row: usize) -> usize {
        self.grid.line_at(self.grid.start(self.grid_row(row)))
    }

    /// "FILE, line 7: PROBLEM".
    pub fn error(&self, row: usize, problem: impl Into<Error>) -> Error {
        problem.into().on_line(self.line(row)).at(self)
    }

    /// Tells the user something about this table.
    pub fn note(&self, message: impl Display) {
        self.monitor.note(format!("{}: {message}", self.name));
    }

    /// What has been noted so far. Reading a column may add to it.
    pub fn notes(&self) -> Vec<Note> {
        self.monitor.notes()
    }
}

impl From<&Table> for Place {
    fn from(table: &Table) -> Self {
        table.name().into()
    }
}

fn check_text(name: &str, text: &[u8]) -> Result<()> {
    let start = &text[..text.len().min(1000)];
    let codes = start.iter().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    ensure!(
        codes.count() <= 8 + start.len() / 20,
        Invalid,
        "{name} is not text; save the table as CSV"
    );
    Ok(())
}

fn column_names(names: Option<Vec<String>>, width: usize) -> Result<Vec<String>> {
    let Some(mut names) = names else {
        return Ok((0..width).map(|index| format!("x{index}")).collect());
    };
    if names[0].is_empty() && !names.iter().any(|name| name == ROW_NAMES) {
        names[0] = ROW_NAMES.into();
    }
    for (index, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
        *name = format!("x{index}");
    }
    let mut seen = HashMap::new();
    for (position, name) in (1..).zip(&names) {
        if let Some(first) = seen.insert(name, position) {
            let name = shortened(name);
            bail!(
                Invalid,
                "columns {first} and {position} are both named `{name}`; rename one of them"
            );
        }
    }
    Ok(names)
}
