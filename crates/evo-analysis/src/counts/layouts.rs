//! The three layouts of a table of counts.

use evo_table::{Column, Kind, Names, Table, TimeScale, Times};
use evo_text::{Error, Locate, Monitor, Result, bail, count, ensure, error, option};

use super::file::Columns;
use super::sheet::{Along, Sheet, TOTAL};

const TIME: &[&str] = &["date", "time", "week", "day", "generation", "year"];
const TYPE: &[&str] = &["variant", "type"];
const COUNT: &[&str] = &["sequences", "count", "counts", "reads"];
const GROUP: &[&str] = &["location", "group", "region", "replicate"];

/// Columns that may hold counts, but by names too vague to be taken for them unasked.
const LIKELY_COUNT: &[&str] = &["n", "cases", "number", "freq", "frequency", "abundance", "total"];

/// Fewer rows than this may well hold counts that rise by one.
const ROWS_OF_A_COUNTER: usize = 8;

impl Sheet {
    pub fn read(table: &Table, wanted: &Columns, monitor: &Monitor) -> Result<Self> {
        let pick = |name: &Option<String>, usual| match name {
            Some(name) => table.column(name).map(Some),
            None => Ok(table.find(usual)),
        };
        let (group, types) = (pick(&wanted.group, GROUP)?, pick(&wanted.type_column, TYPE)?);
        let mut sheet = if wanted.times.is_empty() {
            let dates = || table.columns().find(|column| column.kind() == Kind::Dates);
            let time = pick(&wanted.time, TIME)?.or_else(dates).ok_or_else(|| {
                error!(
                    Unknown,
                    "{} has no column of times: name it with {}, or, if each row is a type, \
                     give the times of the columns with {}",
                    table.name(),
                    option("time"),
                    option("times").set_to("0,1,2")
                )
            })?;
            match types.filter(|_| wanted.types.is_empty()) {
                Some(types) => {
                    Self::long(table, [time, types], pick(&wanted.count, COUNT)?, group, monitor)?
                }
                None => Self::column_for_each_type(table, time, group, wanted, monitor)?,
            }
        } else {
            Self::row_for_each_type(table, types, group, &wanted.times)?
        };
        sheet.groups = group.map(|group| group.names()).transpose()?;
        sheet.columns.group = group.as_ref().map(name);
        Ok(sheet)
    }

    fn long(
        table: &Table,
        [time, types]: [Column; 2],
        counts: Option<Column>,
        group: Option<Column>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (Times { values: times, scale }, Names { codes, labels }) =
            (time.times()?, types.names()?);
        let used = [Some(time), Some(types), counts, group];
        let unused: Vec<Column> = table
            .columns()
            .filter(|column| !used.contains(&Some(*column)) && !column.is_identifier())
            .collect();
        let has_numbers = || unused.iter().any(|column| column.kind() == Kind::Numbers);
        if !unused.is_empty() && (counts.is_some() || has_numbers()) {
            let groups = group.map(|group| group.names()).transpose()?;
            let key = |row: usize| {
                (groups.as_ref().map(|groups| groups.codes[row]), times[row].to_bits(), codes[row])
            };
            let mut seen = foldhash::HashSet::default();
            let repeats = (0..table.rows()).filter(|&row| !seen.insert(key(row))).count();
            let mut numbers = unused.iter().filter(|column| column.kind() == Kind::Numbers);
            let is_likely =
                |column: &&Column| 2 * repeats < table.rows() || column.is_named(LIKELY_COUNT);
            match (counts, numbers.find(is_likely)) {
                (None, Some(numbers)) => bail!(Ambiguous, "{} has no column of counts by a usual name: try {}, or remove that column if each row is one individual", table.name(), option("count").set_to(numbers.name())
                ),
                (Some(_), _) if repeats > 0 => monitor.note(format!(
                    "rows with the same time and type were added up. If `{}` tells regions or replicates apart, \
                     give it as {}: a sum over groups can show a trend that none of them has",
                    unused[0].name()
                , option("group"))),
                _ => {}
            }
        }
        let values = match counts {
            Some(counts) => {
                let values = counts.counts()?;
                values
                    .iter()
                    .position(|value| value.is_nan())
                    .map_or(Ok(values), |row| Err(missing(counts, row)))?
            }
            None => {
                monitor.note(format!(
                    "there is no column of counts ({}), so each row counts once",
                    option("count")
                ));
                Vec::new()
            }
        };
        Ok(Self {
            scale,
            columns: Columns {
                time: Some(name(&time)),
                type_column: Some(name(&types)),
                count: counts.as_ref().map(name),
                ..Columns::default()
            },
            labels: vec!["frequency".into()],
            groups: None,
            type_names: labels,
            types: Along::Rows(codes),
            times: Along::Rows(times),
            values,
        })
    }

    fn column_for_each_type(
        table: &Table,
        time: Column,
        group: Option<Column>,
        wanted: &Columns,
        monitor: &Monitor,
    ) -> Result<Self> {
        ensure!(
            wanted.count.is_none(),
            Invalid,
            "{} has no column that names the types: give it with {}",
            table.name(),
            option("type")
        );
        let total = table.find(TOTAL);
        let mut columns =
            wanted.types.iter().map(|name| table.column(name)).collect::<Result<Vec<_>>>()?;
        if columns.is_empty() {
            for column in table
                .columns()
                .filter(|column| ![Some(time), group, total].contains(&Some(*column)))
            {
                let is_counter = column.is_named(TIME)
                    || column.is_named(&["month"])
                    || (table.rows() >= ROWS_OF_A_COUNTER && column.counts_rows());
                match column.kind() {
                    Kind::Text if !column.is_identifier() => bail!(
                        Ambiguous,
                        "{}: the column `{}` holds text, such as `{}`, and no counts. Give it as {} or \
                         {}, or list the columns of counts with {}",
                        table.name(),
                        column.name(),
                        column.cell(0),
                        option("type").set_to(column.name()),
                        option("group").set_to(column.name()),
                        option("types")
                    ),
                    Kind::Numbers if !is_counter && !column.is_identifier() => columns.push(column),
                    _ => monitor
                        .note(format!("the column `{}` is not taken for a type", column.name())),
                }
            }
        }
        ensure!(!columns.is_empty(), Invalid, "{} has no column of counts", table.name());
        let (rows, mut values) = (table.rows(), table.needed_counts(&columns)?);
        let mut labels: Vec<String> = columns.iter().map(name).collect();
        for row in 0..rows {
            // A sample that is missing whole says nothing. One that is missing in part would bias the rest.
            let cells = || (0..columns.len()).map(|column| column * rows + row);
            match cells().position(|cell| values[cell].is_nan()) {
                Some(column) if !cells().all(|cell| values[cell].is_nan()) => {
                    return Err(missing(columns[column], row));
                }
                _ => {}
            }
        }
        if let Some(total) = total {
            add_other(total, &mut values, &mut labels)?;
        }
        let Times { values: times, scale } = time.times()?;
        Ok(Self {
            scale,
            columns: Columns {
                time: Some(name(&time)),
                types: wanted.types.clone(),
                ..Columns::default()
            },
            groups: None,
            type_names: labels.clone(),
            types: Along::Columns((0..labels.len()).collect()),
            labels: labels.iter().map(|label| format!("{label}_frequency")).collect(),
            times: Along::Rows(times),
            values,
        })
    }

    fn row_for_each_type(
        table: &Table,
        types: Option<Column>,
        group: Option<Column>,
        given: &[String],
    ) -> Result<Self> {
        let scale = if TimeScale::Number.parse(given[0].trim()).is_ok() {
            TimeScale::Number
        } else {
            TimeScale::Date
        };
        let times = given
            .iter()
            .map(|time| scale.parse(time.trim()))
            .collect::<Result<Vec<_>>>()
            .at(option("times"))?;
        let mut columns: Vec<Column> =
            table.columns().filter(|column| ![types, group].contains(&Some(*column))).collect();
        let leads = |first: &Column| first.kind() == Kind::Text || first.is_identifier();
        let leading = columns.first().is_some_and(leads).then(|| columns.remove(0));
        ensure!(
            columns.len() == times.len(),
            Invalid,
            "{} has {} of counts, but {} gives {}. If a column names the types or groups, give it with {} or {}",
            table.name(),
            count(columns.len(), "column"),
            option("times"),
            times.len(),
            option("type"),
            option("group")
        );
        let Names { codes, labels } = match types.or(leading) {
            Some(types) => types.names()?,
            None if group.is_some() => bail!(
                Invalid,
                "{}: with groups, a column must name the types: give it with {}",
                table.name(),
                option("type")
            ),
            None => Names {
                codes: (0..table.rows()).collect(),
                labels: (0..table.rows()).map(|row| row.to_string()).collect(),
            },
        };
        let values = table.needed_counts(&columns)?;
        for (column, values) in columns.iter().zip(values.chunks(table.rows())) {
            match values.iter().position(|value| value.is_nan()) {
                Some(row) if !values.iter().all(|value| value.is_nan()) => {
                    return Err(missing(*column, row));
                }
                _ => {}
            }
        }
        Ok(Self {
            scale,
            columns: Columns {
                type_column: types.as_ref().map(name),
                times: given.to_vec(),
                ..Columns::default()
            },
            labels: given.iter().map(|time| format!("frequency_{}", time.trim())).collect(),
            groups: None,
            type_names: labels,
            types: Along::Rows(codes),
            times: Along::Columns(times),
            values,
        })
    }
}

/// Makes what the total holds beyond the other columns the type `other`.
fn add_other(total: Column, values: &mut Vec<f64>, labels: &mut Vec<String>) -> Result<()> {
    let mut rest = total.counts()?;
    let rows = rest.len();
    for (row, rest) in rest.iter_mut().enumerate() {
        let sum: f64 = values.iter().skip(row).step_by(rows).sum();
        if rest.is_nan() && !sum.is_nan() {
            return Err(total.error(row, "is missing: give the total, or remove the row"));
        }
        if *rest < sum * (1.0 - 1e-12) {
            return Err(
                total.error(row, format!("is less than {sum}, the sum of the row's counts"))
            );
        }
        *rest = if *rest > sum * (1.0 + 1e-12) { *rest - sum } else { 0.0 };
    }
    if let Some(other) = labels.iter().position(|label| label == "other") {
        values[other * rows..].iter_mut().zip(rest).for_each(|(value, rest)| *value += rest);
    } else if rest.iter().any(|&rest| rest > 0.0) {
        labels.push("other".into());
        values.extend(rest);
    }
    Ok(())
}

fn name(column: &Column) -> String {
    column.name().into()
}

fn missing(column: Column, row: usize) -> Error {
    column.error(row, "is a missing count: write 0 if none were found, or else remove the sample")
}
