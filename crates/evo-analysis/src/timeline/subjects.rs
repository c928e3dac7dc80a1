//! The column that tells subjects or animals apart, so that their rows are not joined into one series.

use evo_table::{Column, Kind, Table};

/// A column with one of these names names subjects, even where their rows take turns.
const SUBJECTS: [&str; 9] =
    ["subject", "subj", "participant", "patient", "person", "individual", "animal", "track", "tag"];

/// A counter restarts with each of these, within one and the same series.
const PERIODS: [&str; 10] =
    ["year", "season", "quarter", "month", "week", "weekday", "day", "date", "hour", "minute"];

/// A column that splits the rows into sequences.
struct Split<'a> {
    column: Column<'a>,
    subjects: usize,
    /// The rows at which it changes.
    changes: Vec<usize>,
}

/// Of the columns that are `free`, the one that splits the rows most finely, if any names subjects.
///
/// It is named as an identifier, or else a clock or a counter goes back exactly where it changes.
pub fn subject_column<'a>(table: &'a Table, free: impl Fn(&Column) -> bool) -> Option<Column<'a>> {
    let is_named = |column: &Column| column.is_identifier() || is_called(column, &SUBJECTS);
    // This spares the measurements of a large table from being read as names.
    let repeats = |column: &Column| table.rows() > 2 && column.cell(0) == column.cell(1);
    let candidates =
        table.columns().filter(|column| free(column) && (is_named(column) || repeats(column)));
    let is_subjects = |split: &Split| {
        let column = &split.column;
        match split.changes.len() + 1 == split.subjects {
            true => is_named(column) || (!is_called(column, &PERIODS) && restarts(table, split)),
            false => column.is_named(&["id"]) || is_called(column, &SUBJECTS),
        }
    };
    let splits = candidates.filter_map(|column| split(column, table)).filter(is_subjects);
    splits.min_by_key(|split| std::cmp::Reverse(split.subjects)).map(|split| split.column)
}

/// Whether its name is one of these, alone or as in `animal_id`. `animal_weight` is something else.
fn is_called(column: &Column, wanted: &[&str]) -> bool {
    let name: String = column.name().to_lowercase().chars().filter(|c| c.is_alphabetic()).collect();
    let mut rests = wanted.iter().filter_map(|word| name.strip_prefix(word));
    rests.any(|rest| ["", "id", "name", "no", "number", "code"].contains(&rest))
}

fn split<'a>(column: Column<'a>, table: &Table) -> Option<Split<'a>> {
    if !matches!(column.kind(), Kind::Numbers | Kind::Text) {
        return None;
    }
    let names = column.names().ok()?;
    let changes = (1..table.rows()).filter(|&row| names.codes[row] != names.codes[row - 1]);
    let subjects = names.labels.len();
    (subjects > 1 && 2 * subjects <= table.rows()).then(|| Split {
        column,
        subjects,
        changes: changes.collect(),
    })
}

/// Whether some column of times rises throughout, except that it goes back at most of the changes.
fn restarts(table: &Table, split: &Split) -> bool {
    let is_clock = |column: &Column| match column.kind() {
        Kind::Numbers => column.is_label(),
        kind => kind == Kind::Dates,
    };
    let clocks = table.columns().filter(|column| *column != split.column && is_clock(column));
    clocks.filter_map(|clock| clock.times().ok()).any(|times| {
        let falls = (1..table.rows()).filter(|&row| times.values[row] <= times.values[row - 1]);
        let falls: Vec<usize> = falls.collect();
        2 * falls.len() > split.changes.len()
            && falls.iter().all(|row| split.changes.binary_search(row).is_ok())
    })
}
