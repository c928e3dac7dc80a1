//! The counts of a table, wherever they stand in it.

use evo_core::parallel;
use evo_selection::counts::{Counts, Record};
use evo_table::{Names, TimeScale};
use evo_text::{Monitor, Result, bail, ensure};
use foldhash::HashMap;

use super::file::Columns;

/// The names of a count of all types together.
pub const TOTAL: &[&str] = &["total", "sum"];

/// What changes from row to row, or from one column of counts to the next.
pub enum Along<T> {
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
}

/// The counts of a table, each with its group, time and type.
pub struct Sheet {
    pub scale: TimeScale,
    /// The columns that were used.
    pub columns: Columns,
    /// A name for each count in a row.
    pub labels: Vec<String>,
    pub groups: Option<Names>,
    pub type_names: Vec<String>,
    pub types: Along<usize>,
    pub times: Along<f64>,
    /// Column after column. There are none where each row is one individual.
    pub values: Vec<f64>,
}

impl Sheet {
    fn rows(&self) -> usize {
        match &self.types {
            Along::Rows(types) => types.len(),
            Along::Columns(_) => self.values.len() / self.labels.len(),
        }
    }

    /// One of the counts in a row. That of a missed sample is NaN.
    pub fn record(&self, row: usize, column: usize) -> Record {
        Record {
            group: self.groups.as_ref().map_or(0, |groups| groups.codes[row]),
            time: self.times.at(row, column),
            type_index: self.types.at(row, column),
            count: self.values.get(column * self.rows() + row).copied().unwrap_or(1.0),
        }
    }

    /// The counts in a window of time. It takes the names of the types with it.
    pub fn take_counts(&mut self, [from, to]: [f64; 2], monitor: &Monitor) -> Result<Counts> {
        let types = std::mem::take(&mut self.type_names);
        let groups = self
            .groups
            .as_ref()
            .map_or_else(|| vec![String::new()], |groups| groups.labels.clone());
        let is_wanted = |record: &Record| record.count > 0.0 && (from..=to).contains(&record.time);
        let sheet = &*self;
        if sheet.values.is_empty() {
            return checked(
                types,
                groups,
                sheet.tally().iter().copied().filter(is_wanted),
                monitor,
            );
        }
        let records = (0..sheet.rows())
            .flat_map(|row| (0..sheet.labels.len()).map(move |column| sheet.record(row, column)));
        checked(types, groups, records.filter(is_wanted), monitor)
    }

    /// Adds up individuals that are alike, within runs of rows. The order varies, which changes no sum of whole numbers.
    fn tally(&self) -> Vec<Record> {
        const ROWS_IN_A_RUN: usize = 1 << 17;
        let runs = parallel::map(parallel::chunks(0..self.rows(), ROWS_IN_A_RUN), |rows| {
            let mut tallies = HashMap::default();
            for Record { group, time, type_index, .. } in rows.map(|row| self.record(row, 0)) {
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

/// The counts, unless the records are something else.
fn checked(
    types: Vec<String>,
    groups: Vec<String>,
    records: impl Iterator<Item = Record> + Clone,
    monitor: &Monitor,
) -> Result<Counts> {
    let has_fractions = records.clone().any(|record| record.count.fract() != 0.0);
    if let Some(total) = find_total(&types, records.clone()) {
        bail!(
            Unsuitable,
            "`{total}` counts all the other types together, so it is no type. Remove it or, where each type has a \
             column, name that one `total`"
        );
    }
    let counts = Counts::from_records(types, groups, records)?;
    if has_fractions {
        let totals = || counts.series().iter().flat_map(|series| series.totals());
        let are_shares = totals().all(|&total| total < 1.02)
            || totals().all(|total| (total - 100.0).abs() < 2.0);
        ensure!(
            !are_shares,
            Unsuitable,
            "these look like shares, not counts. An interval depends on how many were sampled: give the counts"
        );
        monitor.note("some counts are not whole numbers. If they were rescaled, the intervals are wrong: give the raw counts");
    }
    Ok(counts)
}

/// A type that is named as a total and is large enough for one, or that equals the sum of several in every sample.
fn find_total(names: &[String], records: impl Iterator<Item = Record> + Clone) -> Option<&String> {
    let mut sums = vec![0.0; names.len()];
    records.clone().for_each(|record| sums[record.type_index] += record.count);
    let all: f64 = sums.iter().sum();
    let largest = sums.iter().position(|&sum| sum > 0.0 && 2.0 * sum >= all)?;
    let is_the_sum = || {
        let mut excess = HashMap::default();
        for Record { group, time, type_index, count } in records {
            *excess.entry((group, time.to_bits())).or_insert(0.0) +=
                if type_index == largest { count } else { -count };
        }
        excess.values().all(|&excess| excess == 0.0)
    };
    let is_named_so = TOTAL.iter().any(|name| name.eq_ignore_ascii_case(&names[largest]));
    // Two types, or a few counts, may balance by chance.
    let is_half = 2.0 * sums[largest] == all && names.len() > 2 && all > 50.0;
    (is_named_so || (is_half && is_the_sum())).then_some(&names[largest])
}
