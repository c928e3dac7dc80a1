//! Which columns are fitted when none are named, and why the others are not.

use evo_core::parallel;
use evo_table::{Column, Kind, Table};
use evo_text::{Monitor, Result, bail, option};

use super::summary::list_briefly;

/// The rows that show whether a column of whole numbers is an identifier.
const ROWS_READ: usize = 2000;

/// Measurements tie half as often as they differ by 1, so this many such pairs without a tie are no chance.
const FEWEST_NEIGHBOURS: usize = 30;

/// With one of these at the end of its name, it is enough that this many whole numbers all differ.
const SERIAL_ENDINGS: [&str; 6] = ["id", "no", "nr", "number", "code", "key"];
const FEWEST_SERIALS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Numbers,
    Categories,
    Label,
    Names,
    Dates,
    Empty,
}

/// The numeric columns that measure something and, if `takes_text` or there are none, the columns of categories.
pub fn measurements<'a>(
    columns: Vec<Column<'a>>,
    takes_text: bool,
    has_reserved: bool,
    table: &Table,
    monitor: &Monitor,
) -> Result<Vec<Column<'a>>> {
    let mut contents = parallel::map(&columns, |column| content(column, table));
    let takes_text = takes_text || !contents.contains(&Content::Numbers);
    for (column, content) in columns.iter().zip(&mut contents) {
        let is_free_text = || column.symbols().labels.len() > (table.rows() / 2).max(2);
        if *content == Content::Categories && takes_text && is_free_text() {
            *content = Content::Names;
        }
    }
    let with = |wanted: &[Content]| -> Vec<Column> {
        let alike = columns.iter().zip(&contents).filter(|(_, content)| wanted.contains(content));
        alike.map(|(&column, _)| column).collect()
    };
    let mut fitted = with(&[Content::Numbers, Content::Categories][..1 + usize::from(takes_text)]);
    // In a table of frequencies, the values beside the weights do run 0, 1, 2.
    if let [only] = with(&[Content::Label])[..]
        && fitted.is_empty()
        && has_reserved
        && !only.is_identifier()
    {
        fitted.push(only);
    }
    let reasons = [
        (&[Content::Label, Content::Names][..], "labelling or counting the rows".into()),
        (&[Content::Categories], format!("text, which {} fits as categories", option("columns"))),
        (&[Content::Dates], "dates".into()),
        (&[Content::Empty], "empty".into()),
    ];
    let left_out = reasons.into_iter().filter_map(|(contents, reason): (_, String)| {
        let others = with(contents).into_iter().filter(|column| !fitted.contains(column));
        let names: Vec<String> = others.map(|column| format!("`{}`", column.name())).collect();
        (!names.is_empty()).then(|| format!("left out as {reason}: {}", list_briefly(names)))
    });
    let left_out: Vec<String> = left_out.collect();
    if fitted.is_empty() {
        let why =
            if left_out.is_empty() { String::new() } else { format!(" ({})", left_out.join("; ")) };
        bail!(
            Unsuitable,
            "{} has no column of measurements{why}; name one with {}",
            table.name(),
            option("columns")
        );
    }
    left_out.into_iter().for_each(|note| monitor.note(note));
    Ok(fitted)
}

fn content(column: &Column, table: &Table) -> Content {
    match column.kind() {
        Kind::Numbers if column.is_label() || is_serial(column, table) => Content::Label,
        Kind::Numbers => Content::Numbers,
        Kind::Text if column.is_identifier() => Content::Names,
        Kind::Text => Content::Categories,
        Kind::Dates => Content::Dates,
        Kind::Empty => Content::Empty,
    }
}

/// Whether it holds whole numbers that never repeat, where measurements would.
fn is_serial(column: &Column, table: &Table) -> bool {
    let rows = table.rows().min(ROWS_READ);
    let whole = (0..rows).map(|row| column.cell(row).parse::<i64>().ok());
    let Some(mut values) = whole.collect::<Option<Vec<i64>>>() else { return false };
    values.sort_unstable();
    let gaps =
        |size: u64| values.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) == size).count();
    let name = column.name().to_lowercase();
    let is_named_so = SERIAL_ENDINGS.iter().any(|ending| name.ends_with(ending));
    gaps(0) == 0 && (gaps(1) >= FEWEST_NEIGHBOURS || (is_named_so && rows >= FEWEST_SERIALS))
}
