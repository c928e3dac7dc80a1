//! A column for each type.

use evo_core::sorting::SortByNumber;
use evo_table::{Column, Kind, Table};
use evo_text::{Monitor, Result, bail, ensure, has_word, option};

use super::aggregates::TOTAL;
use super::roles::{Grouping, TIME, Time, repeats};
use super::{Along, Columns, Sheet, read_counts};

/// Words in the name of a column of shares.
const SHARE: &[&str] = &[
    "percent",
    "percentage",
    "pct",
    "perc",
    "share",
    "proportion",
    "prop",
    "fraction",
    "frac",
    "freq",
    "frequency",
    "prevalence",
];

/// Names that are a total's only if the column is large enough for one.
const MAYBE_TOTAL: &[&str] =
    &["n", "all", "samples", "sample_size", "size", "sequences", "reads", "cases", "genomes"];

/// Fewer rows than this may well hold counts that rise by one.
const ROWS_OF_A_COUNTER: usize = 8;

/// The type that a total holds beyond the other columns.
const OTHER: &str = "other";

pub fn read(
    table: &Table,
    time: &Time,
    grouping: &Grouping,
    wanted: &Columns,
    monitor: &Monitor,
) -> Result<Sheet> {
    ensure!(
        wanted.count.is_none(),
        Invalid,
        "{} has no column that names the types: give it with {}",
        table.name(),
        option("type")
    );
    let rows = table.rows();
    let others: Vec<Column> = table
        .columns()
        .filter(|column| !time.columns.contains(column) && !grouping.columns.contains(column))
        .collect();
    let mut columns =
        wanted.types.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>()?;
    if columns.is_empty() {
        columns = without_shares(of_numbers(table, &others, grouping)?)?;
    }
    let is_total = |column: &Column| has_word(column.name(), TOTAL);
    let mut totals: Vec<Column> = Vec::new();
    if wanted.types.is_empty() && !columns.iter().all(is_total) {
        (totals, columns) = columns.into_iter().partition(is_total);
        totals.extend(take_unnamed_total(&mut columns)?);
    } else {
        totals.extend(others.iter().filter(|column| is_total(column) && !columns.contains(column)));
    }
    let is_missed = |values: &[f64], cell: usize| {
        values[cell % rows..].iter().step_by(rows).all(|value| value.is_nan())
    };
    let mut values = read_counts(table, &columns, wanted.empty_counts, is_missed, monitor)?;
    let mut labels: Vec<String> = columns.iter().map(|column| column.name().into()).collect();
    let total = add_other(&totals, &mut values, &mut labels)?;
    if let ([_], true) = (&labels[..], values.iter().all(|value| value.is_nan() || *value <= 1.0)) {
        values.extend(values.clone().iter().map(|share| 1.0 - share));
        labels.push(OTHER.into());
    }
    let unused: Vec<Column> = others
        .into_iter()
        .filter(|column| !columns.contains(column) && Some(*column) != total)
        .collect();
    check_rows_differ(table, time, grouping, &unused, &columns, monitor)?;
    if wanted.types.is_empty() {
        monitor.note_each(
            unused
                .iter()
                .map(|column| format!("the column `{}` is not taken for a type", column.name())),
        );
    }
    let types = Along::Columns((0..labels.len()).collect());
    Ok(Sheet {
        columns: Columns { time: time.spelt(), types: wanted.types.clone(), ..Columns::default() },
        labels: labels.iter().map(|label| format!("{label}_frequency")).collect(),
        values,
        ..Sheet::new(time.times.scale, labels, types, Along::Rows(time.times.values.clone()))
    })
}

/// The columns that may hold counts. One of text is an error, as it may name the types or the groups.
fn of_numbers<'a>(
    table: &Table,
    columns: &[Column<'a>],
    grouping: &Grouping,
) -> Result<Vec<Column<'a>>> {
    let mut found = Vec::new();
    for &column in columns.iter().filter(|column| !column.is_identifier()) {
        let is_counter = column.is_named(TIME)
            || column.is_named(&["month", "replicate", "rep"])
            || (table.rows() >= ROWS_OF_A_COUNTER && column.counts_rows());
        match column.kind() {
            Kind::Text if !grouping.is_off => bail!(
                Ambiguous,
                "{}: the column `{}` holds text, such as `{}`, and no counts. Give it as {} or {}, or list the columns of counts with {}",
                table.name(),
                column.name(),
                column.cell(0),
                option("type").set_to(column.name()),
                option("group").set_to(column.name()),
                option("types")
            ),
            Kind::Numbers if !is_counter => found.push(column),
            _ => {}
        }
    }
    Ok(found)
}

/// Leaves out the columns of shares, by their names or their fractions, if others hold counts.
fn without_shares(columns: Vec<Column>) -> Result<Vec<Column>> {
    let mut counts = Vec::new();
    for &column in &columns {
        let values = column.counts()?;
        let is_named_so = column.name().contains('%')
            || has_word(column.name(), SHARE)
            || column.cell(0).ends_with('%');
        let has_fractions = values.iter().any(|value| value.fract() > 0.0);
        let largest = values.into_iter().fold(0.0, f64::max);
        counts.push((column, is_named_so, has_fractions, largest));
    }
    let has_counts = counts.iter().any(|&(column, is_named_so, has_fractions, largest)| {
        !is_named_so && !has_fractions && largest > 1.0 && !has_word(column.name(), TOTAL)
    });
    let has_named = counts.iter().any(|&(_, is_named_so, ..)| is_named_so);
    let has_large = counts.iter().any(|&(.., largest)| largest > 100.0);
    let is_share = |&(_, is_named_so, has_fractions, largest): &(Column, bool, bool, f64)| {
        largest <= 100.0
            && (is_named_so || (has_fractions && !has_named && (has_large || largest <= 1.0)))
    };
    Ok(counts
        .iter()
        .filter(|column| !(has_counts && is_share(column)))
        .map(|column| column.0)
        .collect())
}

/// Removes a column with a vague name that holds at least the sum of the others in every row.
fn take_unnamed_total<'a>(columns: &mut Vec<Column<'a>>) -> Result<Option<Column<'a>>> {
    let Some(place) = columns.iter().position(|column| column.is_named(MAYBE_TOTAL)) else {
        return Ok(None);
    };
    let mut rest = columns[place].counts()?;
    for column in columns.iter().filter(|column| **column != columns[place]) {
        rest.iter_mut().zip(column.counts()?).for_each(|(rest, count)| *rest -= count);
    }
    Ok((columns.len() > 1 && !rest.iter().any(|&rest| rest < 0.0)).then(|| columns.remove(place)))
}

/// Makes what a total holds beyond the other columns a type, and returns that total.
///
/// Of several, such as all cases and all that were sequenced, it is the smallest that holds them.
fn add_other<'a>(
    totals: &[Column<'a>],
    values: &mut Vec<f64>,
    labels: &mut Vec<String>,
) -> Result<Option<Column<'a>>> {
    let mut rests: Vec<_> = totals.iter().map(|&total| (total, beyond(total, values))).collect();
    let size = |rest: &Result<Vec<f64>>| {
        rest.as_ref().map_or(f64::INFINITY, |rest| rest.iter().filter(|x| !x.is_nan()).sum())
    };
    rests.sort_by_number(|(_, rest)| size(rest));
    let Some((total, rest)) = rests.into_iter().next() else { return Ok(None) };
    let rest = rest?;
    if let Some(other) = labels.iter().position(|label| label == OTHER) {
        values[other * rest.len()..].iter_mut().zip(rest).for_each(|(value, rest)| *value += rest);
    } else if rest.iter().any(|&rest| rest > 0.0) {
        labels.push(OTHER.into());
        values.extend(rest);
    }
    Ok(Some(total))
}

/// What a total holds in each row beyond the counts. It is NaN where one of those is.
fn beyond(total: Column, values: &[f64]) -> Result<Vec<f64>> {
    const ROUNDING: f64 = 1e-12;
    let totals = total.counts()?;
    let rest = |(row, &all): (usize, &f64)| {
        let sum: f64 = values.iter().skip(row).step_by(totals.len()).sum();
        if all.is_nan() && !sum.is_nan() {
            return Err(total.error(row, "is missing: give the total, or remove the row"));
        }
        if all < sum * (1.0 - ROUNDING) {
            return Err(
                total.error(row, format!("is less than {sum}, the sum of the row's counts"))
            );
        }
        Ok(if all <= sum * (1.0 + ROUNDING) { 0.0 } else { all - sum })
    };
    totals.iter().enumerate().map(rest).collect()
}

/// Refuses to add up rows of the same time that an `unused` column tells apart, or a label among the `counts`.
fn check_rows_differ(
    table: &Table,
    time: &Time,
    grouping: &Grouping,
    unused: &[Column],
    counts: &[Column],
    monitor: &Monitor,
) -> Result<()> {
    let times = &time.times.values;
    let rows = || (0..table.rows()).filter(|&row| !times[row].is_nan());
    let key = |row: usize| (grouping.code(row), times[row].to_bits());
    let repeated = repeats(rows().map(key));
    if repeated == 0 || grouping.is_off {
        return Ok(());
    }
    let left = |column: &Column| repeats(rows().map(|row| (key(row), column.cell(row))));
    // A label tells all rows of a time apart, and takes no more values than that needs.
    let is_label = |column: &&Column| {
        let values = rows().count() - repeats(rows().map(|row| column.cell(row)));
        left(column) == 0
            && 2 * values <= rows().count()
            && values * (rows().count() - repeated) < 2 * rows().count()
    };
    if let Some(column) =
        unused.iter().find(|column| left(column) < repeated).or(counts.iter().find(is_label))
    {
        bail!(
            Ambiguous,
            "{}: several rows have the same time, and `{}` tells them apart. Give it as {}, or add them up with {}",
            table.name(),
            column.name(),
            option("group").set_to(column.name()),
            option("group").set_to("none")
        );
    }
    monitor.note("rows with the same time were added up");
    Ok(())
}
