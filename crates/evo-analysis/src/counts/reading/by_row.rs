//! A row for each type, as in the tables of MAGeCK and DiMSum.

use evo_table::{Column, Kind, Names, Table, TimeScale};
use evo_text::{Locate, Monitor, Result, bail, count, ensure, has_word, option};

use super::roles::{Grouping, listed, repeats};
use super::{Along, Columns, LEFT_OUT, Sheet, read_counts, type_names};
use crate::counts::words::some_of;
use crate::replicates::Replicates;

/// Columns that name or describe a type, even in numbers.
const NAMES: &[&str] =
    &["variant", "type", "clade", "lineage", "sgrna", "guide", "barcode", "gene"];

/// Words that mark the columns of counts among other numbers.
const COUNTS: &[&str] = &["count", "counts", "reads", "input", "output"];

pub fn read(
    table: &Table,
    grouping: &Grouping,
    wanted: &Columns,
    annotations: &[&str],
    monitor: &Monitor,
) -> Result<Sheet> {
    let given = &wanted.times;
    let scale = if TimeScale::Number.parse(&given[0]).is_ok() {
        TimeScale::Number
    } else {
        TimeScale::Date
    };
    let times = given
        .iter()
        .map(|time| scale.parse(time))
        .collect::<Result<Vec<_>>>()
        .at(option("times"))?;
    let named = wanted.type_column.as_ref().map(|name| table.column(name)).transpose()?;
    let others = table
        .columns()
        .filter(|column| !grouping.columns.contains(column) && Some(*column) != named);
    let describes = |column: &Column| {
        matches!(column.kind(), Kind::Text | Kind::Dates)
            || column.is_identifier()
            || column.is_named(NAMES)
            || column.is_named(annotations)
    };
    let (texts, numbers): (Vec<Column>, Vec<Column>) = others.partition(describes);
    let columns = match &wanted.count {
        Some(names) => listed(table, names)?,
        None => of_counts(&numbers, times.len()),
    };
    ensure!(
        columns.len() == times.len(),
        Invalid,
        "{} has {} of counts ({}), but {} gives {}. List the columns of counts with {}, or give one that names the types or groups as {} or {}",
        table.name(),
        count(columns.len(), "column"),
        some_of(columns.iter().map(Column::name)),
        option("times"),
        times.len(),
        option("count"),
        option("type"),
        option("group")
    );
    let unused =
        numbers.iter().filter(|column| !columns.contains(column) && wanted.count.is_none());
    if unused.clone().next().is_some() {
        monitor.note(format!("not taken for counts: {}", some_of(unused.map(Column::name))));
    }
    let types = named.or_else(|| {
        texts.iter().find(|column| column.kind() == Kind::Text).or(texts.first()).copied()
    });
    let types =
        texts.first().filter(|first| named.is_none() && first.is_named(NAMES)).copied().or(types);
    let Names { codes, labels } = match types {
        Some(types) => {
            let names = type_names(types, monitor);
            check_distinct(
                table,
                types,
                &names,
                grouping,
                if named.is_some() { &[] } else { &texts },
                monitor,
            )?;
            names
        }
        None if grouping.names.is_some() => {
            bail!(
                Invalid,
                "{}: with groups, a column must name the types: give it with {}",
                table.name(),
                option("type")
            )
        }
        None => Names {
            codes: (0..table.rows()).collect(),
            labels: (0..table.rows()).map(|row| row.to_string()).collect(),
        },
    };
    let replicates = replicates(&times, wanted, monitor)?;
    ensure!(
        grouping.names.as_ref().is_none_or(|names| names.labels.len() == 1)
            || !replicates.of_columns.contains(&None),
        Unsuitable,
        "{}: replicates that share a start cannot also have groups of rows. Fit each group alone with {}, or add {}",
        table.name(),
        option("where"),
        option("group").set_to("none")
    );
    let is_empty: Vec<bool> = columns.iter().map(|column| column.kind() == Kind::Empty).collect();
    let label = |(time, replicate): (&String, &Option<usize>)| match replicate
        .filter(|_| replicates.names.len() > 1)
    {
        Some(replicate) => format!("frequency_{}_{}", time.trim(), replicates.names[replicate]),
        None => format!("frequency_{}", time.trim()),
    };
    Ok(Sheet {
        columns: Columns {
            type_column: named.map(|column| column.name().into()),
            ..wanted.clone()
        },
        labels: given.iter().zip(&replicates.of_columns).map(label).collect(),
        values: read_counts(
            table,
            &columns,
            wanted.empty_counts,
            |_, cell| is_empty[cell / table.rows()],
            monitor,
        )?,
        replicates,
        ..Sheet::new(scale, labels, Along::Rows(codes), Along::Columns(times))
    })
}

/// All the columns of numbers, unless they are too many and just so many are named as counts, or are not empty.
fn of_counts<'a>(numbers: &[Column<'a>], wanted: usize) -> Vec<Column<'a>> {
    let tests: [fn(&Column) -> bool; 3] =
        [|_| true, |column| has_word(column.name(), COUNTS), |column| column.kind() != Kind::Empty];
    let mut choices =
        tests.iter().map(|test| numbers.iter().copied().filter(test).collect::<Vec<_>>());
    choices.find(|columns| columns.len() == wanted).unwrap_or_else(|| numbers.into())
}

/// Rows of one name are added up, unless one of the `others` gives each a name of its own.
fn check_distinct(
    table: &Table,
    types: Column,
    names: &Names,
    grouping: &Grouping,
    others: &[Column],
    monitor: &Monitor,
) -> Result<()> {
    let rows = || (0..table.rows()).filter(|&row| names.codes[row] != LEFT_OUT);
    if rows().count() == names.labels.len() {
        return Ok(());
    }
    let repeated = repeats(rows().map(|row| (grouping.code(row), names.codes[row])));
    if repeated == 0 {
        return Ok(());
    }
    if let Some(other) = others
        .iter()
        .find(|other| repeats(rows().map(|row| (grouping.code(row), other.cell(row)))) == 0)
    {
        bail!(
            Ambiguous,
            "{}: names repeat in `{}`, but not in `{}`. Give {} to keep the rows apart, or {} to add them up",
            table.name(),
            types.name(),
            other.name(),
            option("type").set_to(other.name()),
            option("type").set_to(types.name())
        );
    }
    monitor.note(format!(
        "added up: {} with the same `{}` as an earlier one",
        count(repeated, "row"),
        types.name()
    ));
    Ok(())
}

fn replicates(times: &[f64], wanted: &Columns, monitor: &Monitor) -> Result<Replicates> {
    let replicates = Replicates::new(times, &wanted.groups, wanted.ago)?;
    let Replicates { names, of_columns } = &replicates;
    let is_alone =
        |&code: &usize| of_columns.iter().filter(|&&other| other == Some(code)).count() == 1;
    let has_own_starts = names.len() > 1 && !of_columns.contains(&None);
    if let Some(code) = (0..names.len()).find(is_alone).filter(|_| has_own_starts) {
        monitor.note(format!(
            "the replicate {} has a single sample, which says nothing of a rate. Say which columns go together with {}",
            names[code],
            option("groups")
        ));
    }
    Ok(replicates)
}
