//! A row for each time and type, or for each individual.

use evo_table::{Column, Kind, Names, Table};
use evo_text::{Monitor, Result, bail, option};

use super::roles::{Grouping, Time, repeats};
use super::{Along, Columns, LEFT_OUT, Sheet, read_counts, type_names};

const COUNT: &[&str] =
    &["sequences", "count", "counts", "reads", "share", "proportion", "fraction", "abundance"];

/// Columns that may hold counts, but by names too vague to be taken for them unasked.
const LIKELY_COUNT: &[&str] = &["n", "cases", "number", "freq", "frequency", "total"];

/// Columns that name an individual, as in the metadata of sequences.
const INDIVIDUAL: &[&str] =
    &["strain", "accession", "genbank_accession", "gisaid_epi_isl", "seqname"];

pub fn read(
    table: &Table,
    time: Time,
    types: Column,
    grouping: &Grouping,
    wanted: &Columns,
    monitor: &Monitor,
) -> Result<Sheet> {
    let counts = match &wanted.count {
        Some(name) => Some(table.column(name)?),
        None => table.find(COUNT),
    };
    let Names { codes, labels } = type_names(types, monitor);
    let times = &time.times.values;
    let is_used = |column: &Column| {
        time.columns.contains(column)
            || grouping.columns.contains(column)
            || [Some(types), counts].contains(&Some(*column))
    };
    let unused: Vec<Column> =
        table.columns().filter(|column| !is_used(column) && !column.is_identifier()).collect();
    let kept = || (0..table.rows()).filter(|&row| codes[row] != LEFT_OUT && !times[row].is_nan());
    let key = |row: usize| (grouping.code(row), times[row].to_bits(), codes[row]);
    let values = if let Some(counts) = counts {
        let repeated =
            if unused.is_empty() || grouping.is_off { 0 } else { repeats(kept().map(key)) };
        let tells_apart =
            |column: &&Column| repeats(kept().map(|row| (key(row), column.cell(row)))) < repeated;
        if let Some(column) = unused.iter().filter(|_| repeated > 0).find(tells_apart) {
            monitor.note(format!(
                "rows with the same time and type were added up. If `{}` tells regions or replicates apart, \
                 give it as {}: a sum over groups can show a trend that none of them has",
                column.name(),
                option("group")
            ));
        }
        read_counts(table, &[counts], wanted.empty_counts, |_, _| false, monitor)?
    } else {
        let numbers: Vec<&Column> =
            unused.iter().filter(|column| column.kind() == Kind::Numbers).collect();
        let may_be_tallied = !numbers.is_empty() && table.find(INDIVIDUAL).is_none();
        let are_distinct = may_be_tallied && 2 * repeats(kept().map(key)) < table.rows();
        if let Some(column) =
            numbers.iter().find(|column| are_distinct || column.is_named(LIKELY_COUNT))
        {
            bail!(
                Ambiguous,
                "{} has no column of counts by a usual name: try {}, or remove that column if each row is one individual",
                table.name(),
                option("count").set_to(column.name())
            );
        }
        monitor.note(format!(
            "there is no column of counts ({}), so each row counts once",
            option("count")
        ));
        Vec::new()
    };
    Ok(Sheet {
        columns: Columns {
            time: time.spelt(),
            type_column: Some(types.name().into()),
            count: counts.map(|counts| counts.name().into()),
            ..Columns::default()
        },
        labels: vec!["frequency".into()],
        values,
        ..Sheet::new(time.times.scale, labels, Along::Rows(codes), Along::Rows(time.times.values))
    })
}
