//! The counts of a table, wherever they stand in it.

mod aggregates;
mod by_row;
mod long;
mod roles;
mod wide;

use evo_core::parallel;
use evo_selection::counts::{Counts, Record};
use evo_table::{Column, Names, Table, TimeScale};
use evo_text::{Monitor, Result, count, ensure, error, option};
use foldhash::HashMap;

use crate::options::EmptyCounts;
use crate::replicates::Replicates;

pub use roles::Columns;
pub(crate) use roles::TIME;

/// In place of a type: the row or the column is left out.
const LEFT_OUT: usize = usize::MAX;

/// What changes from row to row, or from one column of counts to the next.
enum Along<T> {
    Rows(Vec<T>),
    Columns(Vec<T>),
}

impl<T: Copy> Along<T> {
    fn at(&self, row: usize, column: usize) -> T {
        match self {
            Self::Rows(values) => values[row],
            Self::Columns(values) => values[column],
        }
    }

    fn values(&mut self) -> &mut Vec<T> {
        let (Self::Rows(values) | Self::Columns(values)) = self;
        values
    }
}

/// The counts of a table, each with its group, time and type.
pub struct Sheet {
    pub scale: TimeScale,
    /// The columns that were used.
    pub columns: Columns,
    /// A name for each count in a row.
    pub labels: Vec<String>,
    groups: Option<Names>,
    replicates: Replicates,
    type_names: Vec<String>,
    types: Along<usize>,
    times: Along<f64>,
    /// Column after column, with NaN for what is not known. There are none where each row is one individual.
    values: Vec<f64>,
}

impl Sheet {
    /// `annotations` name columns that describe the types, and so hold no counts.
    pub fn read(
        table: &Table,
        wanted: &Columns,
        annotations: &[&str],
        monitor: &Monitor,
    ) -> Result<Self> {
        let grouping = roles::Grouping::find(table, wanted, monitor)?;
        let mut sheet = if wanted.times.is_empty() {
            ensure!(
                wanted.groups.is_empty(),
                Usage,
                "{} goes with {}",
                option("groups"),
                option("times")
            );
            let time = roles::time(table, wanted, monitor)?;
            match roles::type_column(table, wanted)? {
                Some(types) => long::read(table, time, types, &grouping, wanted, monitor)?,
                None => wide::read(table, &time, &grouping, wanted, monitor)?,
            }
        } else {
            by_row::read(table, &grouping, wanted, annotations, monitor)?
        };
        if wanted.ago {
            ensure!(
                sheet.scale == TimeScale::Number,
                Usage,
                "{} takes times that are numbers, and not dates",
                option("ago")
            );
            sheet.times.values().iter_mut().for_each(|time| *time = 0.0 - *time);
        }
        sheet.columns.group = grouping.spelt(wanted);
        (sheet.columns.ago, sheet.columns.empty_counts) = (wanted.ago, wanted.empty_counts);
        sheet.groups = grouping.names;
        Ok(sheet)
    }

    /// One that has no groups and no counts yet.
    fn new(
        scale: TimeScale,
        type_names: Vec<String>,
        types: Along<usize>,
        times: Along<f64>,
    ) -> Self {
        Self {
            scale,
            columns: Columns::default(),
            labels: Vec::new(),
            groups: None,
            replicates: Replicates::default(),
            type_names,
            types,
            times,
            values: Vec::new(),
        }
    }

    fn rows(&self) -> usize {
        match &self.types {
            Along::Rows(types) => types.len(),
            Along::Columns(_) => self.values.len() / self.labels.len(),
        }
    }

    /// One of the counts in a row, once for each group that it belongs to. One that is not known is NaN.
    pub fn records(
        &self,
        row: usize,
        column: usize,
    ) -> impl Iterator<Item = Record> + Clone + use<> {
        let Replicates { names, of_columns } = &self.replicates;
        let first = self.groups.as_ref().map_or(0, |groups| groups.codes[row]) * names.len().max(1);
        let record = Record {
            group: first,
            time: self.times.at(row, column),
            type_index: self.types.at(row, column),
            count: self.values.get(column * self.rows() + row).copied().unwrap_or(1.0),
        };
        let replicates = match of_columns.get(column) {
            _ if record.type_index == LEFT_OUT || record.time.is_nan() => 0..0,
            None => 0..1,
            Some(None) => 0..names.len(),
            Some(&Some(replicate)) => replicate..replicate + 1,
        };
        replicates.map(move |replicate| Record { group: first + replicate, ..record })
    }

    fn all_records(&self) -> impl Iterator<Item = Record> + Clone {
        let of_row =
            move |row| (0..self.labels.len()).flat_map(move |column| self.records(row, column));
        (0..self.rows()).flat_map(of_row)
    }

    /// Each row's type, for a table whose rows have one.
    pub fn row_types(&self) -> Option<impl Iterator<Item = Option<usize>>> {
        let Along::Rows(types) = &self.types else { return None };
        Some(types.iter().map(|&index| (index != LEFT_OUT).then_some(index)))
    }

    fn group_names(&self) -> Vec<String> {
        match (&self.groups, &self.replicates.names[..]) {
            (None, []) => vec![String::new()],
            (None, names) => names.into(),
            (Some(groups), []) => groups.labels.clone(),
            (Some(groups), names) => groups
                .labels
                .iter()
                .flat_map(|group| names.iter().map(move |name| roles::joined(group, name)))
                .collect(),
        }
    }

    /// The counts in a window of time. It takes the names of the types with it.
    pub fn take_counts(&mut self, window: [f64; 2], monitor: &Monitor) -> Result<Counts> {
        let names = std::mem::take(&mut self.type_names);
        let mut counts = self.counts(names, window)?;
        let sums = aggregates::find(&counts, monitor)?;
        if !sums.is_empty() {
            let mut names = counts.types().to_vec();
            drop(counts);
            leave_out(&mut names, self.types.values(), |index, _| sums.contains(&index));
            counts = self.counts(names, window)?;
        }
        if self.values.iter().any(|value| value.is_nan()) {
            counts = counts.with_unknown(self.all_records().filter(|record| record.count.is_nan()));
        }
        if let Some(start) = self.replicates.of_columns.iter().position(Option::is_none)
            && counts.series().iter().all(|series| series.times()[0] == self.times.at(0, start))
        {
            counts = counts.with_shared_start()?;
        }
        if self.replicates.names.len() > 1
            || self.columns.group.as_deref().is_some_and(roles::names_replicates)
        {
            counts = counts.as_replicates();
        }
        if self.values.iter().any(|value| value.fract() > 0.0) {
            if are_shares(&counts) {
                return Ok(counts.as_shares());
            }
            monitor.note("some counts are not whole numbers. If they were rescaled, give the raw counts: the intervals take at least the noise of sampling so many");
        }
        Ok(counts)
    }

    fn counts(&self, types: Vec<String>, [from, to]: [f64; 2]) -> Result<Counts> {
        let is_wanted = |record: &Record| record.count > 0.0 && (from..=to).contains(&record.time);
        Ok(match self.values.is_empty() {
            true => Counts::from_records(
                types,
                self.group_names(),
                self.tally().iter().copied().filter(is_wanted),
            ),
            false => Counts::from_records(
                types,
                self.group_names(),
                self.all_records().filter(is_wanted),
            ),
        }?)
    }

    /// Adds up individuals that are alike, within runs of rows. The order varies, which changes no sum of whole numbers.
    fn tally(&self) -> Vec<Record> {
        // Each run lists what it found, so few runs are better than short ones.
        let length = self.rows().div_ceil(4).clamp(1 << 14, 1 << 17);
        let runs = parallel::map(parallel::chunks(0..self.rows(), length), |rows| {
            let mut tallies = HashMap::default();
            for Record { group, time, type_index, .. } in rows.flat_map(|row| self.records(row, 0))
            {
                *tallies.entry((group, time.to_bits(), type_index)).or_insert(0.0) += 1.0;
            }
            tallies
        });
        let record = |((group, time, type_index), count)| Record {
            group,
            time: f64::from_bits(time),
            type_index,
            count,
        };
        runs.into_iter().flatten().map(record).collect()
    }
}

/// Whether fractional values are shares of 1 or percentages, but for rounding and for types that are not listed.
fn are_shares(counts: &Counts) -> bool {
    let totals = counts.series().iter().flat_map(|series| series.totals());
    let largest = totals.copied().fold(0.0, f64::max);
    largest < 1.05 || (90.0..105.0).contains(&largest)
}

/// Removes the types that `is_unwanted` picks by their position and name, and numbers the others anew in `codes`.
fn leave_out(
    names: &mut Vec<String>,
    codes: &mut [usize],
    is_unwanted: impl Fn(usize, &str) -> bool,
) {
    let (mut places, mut kept) = (Vec::with_capacity(names.len()), 0);
    names.retain(|name| {
        let stays = !is_unwanted(places.len(), name);
        places.push(if stays { kept } else { LEFT_OUT });
        kept += usize::from(stays);
        stays
    });
    codes.iter_mut().filter(|code| **code != LEFT_OUT).for_each(|code| *code = places[*code]);
}

/// The types that a column names. Rows that name none are left out.
fn type_names(column: Column, monitor: &Monitor) -> Names {
    let Names { mut codes, mut labels } = column.labels();
    leave_out(&mut labels, &mut codes, |_, name| roles::is_blank(name));
    let unnamed = codes.iter().filter(|&&code| code == LEFT_OUT).count();
    if unnamed > 0 {
        monitor.note(format!(
            "left out: {} with no type in `{}`",
            count(unnamed, "row"),
            column.name()
        ));
    }
    Names { codes, labels }
}

/// Reads the counts in these columns, end to end, and settles what an empty one means.
///
/// `is_missed` says of an empty cell whether its whole sample is empty, and so says nothing under either meaning.
fn read_counts(
    table: &Table,
    columns: &[Column],
    meaning: Option<EmptyCounts>,
    is_missed: impl Fn(&[f64], usize) -> bool,
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    ensure!(!columns.is_empty(), Invalid, "{} has no column of counts", table.name());
    let mut values = table.counts(columns)?;
    let empty: Vec<usize> = (0..values.len())
        .filter(|&cell| values[cell].is_nan() && !is_missed(&values, cell))
        .collect();
    let [zero, unknown] = ["zero", "unknown"].map(|value| option("empty_counts").set_to(value));
    match (meaning, empty.first()) {
        (Some(EmptyCounts::Zero), _) => empty.iter().for_each(|&cell| values[cell] = 0.0),
        (None, Some(_)) if values.contains(&0.0) => monitor.note(format!(
            "{} taken as not measured, since the table writes its zeros as 0. If none were found there, add {zero}",
            count(empty.len(), "empty count")
        )),
        (None, Some(cell)) => {
            let problem = error!(
                Ambiguous,
                "is a missing count, and as no count is 0, it may stand for one. Add {zero} if none were found, or {unknown} if the type was not measured"
            );
            return Err(columns[cell / table.rows()].error(cell % table.rows(), problem));
        }
        (Some(EmptyCounts::Unknown), _) | (None, None) => {}
    }
    Ok(values)
}
