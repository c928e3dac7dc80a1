//! The counts themselves.

use std::collections::HashSet;

use evo_core::{Error, Reason, Result};

/// The most cells that counts may fill: for each group, its sampled times × the types seen in it.
pub const MAX_CELLS: usize = 100_000_000;

/// The largest count. Beyond it, rounding would hide the rare types.
pub const MAX_COUNT: f64 = 1e12;

/// How many individuals of one type were found in one group at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    /// The group's position among the names of the groups.
    pub group: usize,
    /// The time of the sample, in any unit.
    pub time: f64,
    /// The type's position among the names of the types.
    pub type_index: usize,
    /// The number found.
    pub count: f64,
}

/// Counts of types over time, in one or more groups such as regions or replicates.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts {
    pub(super) types: Vec<String>,
    pub(super) groups: Vec<String>,
    pub(super) series: Vec<GroupCounts>,
    /// The time of a first sample that all groups share. Each then holds an equal part of its counts.
    pub(super) shared_start: Option<f64>,
    pub(super) are_replicates: bool,
    pub(super) are_shares: bool,
}

/// The counts of one group. It holds only the times at which something was found, and the types that were.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GroupCounts {
    pub(super) group: usize,
    pub(super) times: Vec<f64>,
    pub(super) totals: Vec<f64>,
    pub(super) types: Vec<usize>,
    pub(super) counts: Vec<f64>,
    /// The positions of the cells that were not measured, in order. They hold 0.
    pub(super) unknown: Vec<usize>,
}

impl Counts {
    /// Takes one group's counts: a row for each time, with a count for each type.
    pub fn from_rows(
        types: &[impl AsRef<str>],
        times: &[f64],
        rows: &[impl AsRef<[f64]>],
    ) -> Result<Self> {
        Error::check_shape("the number of rows of counts", times.len(), rows.len())?;
        for row in rows {
            Error::check_shape("the number of counts in a row", types.len(), row.as_ref().len())?;
        }
        let records = times.iter().zip(rows).flat_map(|(&time, row)| {
            let record = move |(type_index, &count)| Record { group: 0, time, type_index, count };
            row.as_ref().iter().enumerate().map(record)
        });
        let types = types.iter().map(|name| name.as_ref().into()).collect();
        Self::from_records(types, vec![String::new()], records)
    }

    /// Takes records in any order. An absent record is a zero, and repeated records add up.
    pub fn from_records(
        types: Vec<String>,
        groups: Vec<String>,
        records: impl Iterator<Item = Record> + Clone,
    ) -> Result<Self> {
        check_distinct("type", types.iter().map(String::as_str))?;
        check_distinct("group", groups.iter().map(String::as_str))?;
        let mut series: Vec<GroupCounts> = (0..groups.len())
            .map(|group| GroupCounts { group, ..GroupCounts::default() })
            .collect();
        for record in records.clone() {
            record.check(&types, groups.len())?;
            if record.count > 0.0 {
                push_distinct(&mut series[record.group].times, record.time + 0.0);
                push_distinct(&mut series[record.group].types, record.type_index);
            }
        }
        for GroupCounts { times, types, .. } in &mut series {
            sort_distinct(times);
            sort_distinct(types);
        }
        let cells = series.iter().map(|series| series.times.len() * series.types.len()).sum();
        Error::check_size("counts above 0", cells, usize::MAX)?;
        Error::check_size("cells (times × types, over all groups)", cells, MAX_CELLS)?;
        for series in &mut series {
            series.totals = vec![0.0; series.times.len()];
            series.counts = vec![0.0; series.times.len() * series.types.len()];
        }
        for record in records.filter(|record| record.count > 0.0) {
            series[record.group].add(record);
        }
        series.retain(|series| !series.times.is_empty());
        Ok(Self {
            types,
            groups,
            series,
            shared_start: None,
            are_replicates: false,
            are_shares: false,
        })
    }

    /// The names of the types.
    pub fn types(&self) -> &[String] {
        &self.types
    }

    /// The names of the groups. Counts without groups have one, whose name is empty.
    pub fn groups(&self) -> &[String] {
        &self.groups
    }

    /// The counts of each group that has any.
    pub fn series(&self) -> &[GroupCounts] {
        &self.series
    }

    /// The times at which any group was sampled, in order.
    pub fn times(&self) -> Vec<f64> {
        let mut times = self.series.iter().flat_map(|series| &series.times).copied().collect();
        sort_distinct(&mut times);
        times
    }

    /// Each type's count over all times and groups.
    pub(super) fn type_totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.types.len()];
        for (type_index, counts) in self.series.iter().flat_map(GroupCounts::rows) {
            totals[type_index] += counts.iter().sum::<f64>();
        }
        totals
    }

    /// The `limit` most counted types, the most counted first.
    pub fn most_counted(&self, limit: usize) -> Vec<usize> {
        let totals = self.type_totals();
        let mut order: Vec<usize> = (0..totals.len()).collect();
        let by_count = |a: &usize, b: &usize| totals[*b].total_cmp(&totals[*a]).then(a.cmp(b));
        if limit < order.len() {
            order.select_nth_unstable_by(limit, by_count);
            order.truncate(limit);
        }
        order.sort_by(by_count);
        order
    }

    pub(super) fn series_of(&self, group: usize) -> Option<&GroupCounts> {
        self.series
            .binary_search_by_key(&group, |series| series.group)
            .ok()
            .map(|index| &self.series[index])
    }

    /// Whether some group was sampled more than once.
    pub(super) fn spans_time(&self) -> bool {
        self.series.iter().any(|series| series.times.len() > 1)
    }
}

impl Record {
    fn check(&self, types: &[String], groups: usize) -> Result<()> {
        let Self { group, time, type_index, count } = *self;
        Error::check_index("a group", group, groups)?;
        Error::check_index("a type", type_index, types.len())?;
        if !time.is_finite() {
            return Err(Error::value("a time", time, "finite"));
        }
        if !(0.0..=MAX_COUNT).contains(&count) {
            let what = format!("a count of {:?}", types[type_index]);
            return Err(Error::value(what, count, format!("from 0 to {MAX_COUNT:e}")));
        }
        Ok(())
    }
}

impl GroupCounts {
    /// The group's position in [`Counts::groups`].
    pub fn group(&self) -> usize {
        self.group
    }

    /// The times of the samples, in order.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The size of each sample.
    pub fn totals(&self) -> &[f64] {
        &self.totals
    }

    /// Each type that was seen, by its position in [`Counts::types`], with its count at each time.
    pub fn rows(&self) -> impl Iterator<Item = (usize, &[f64])> + Clone {
        self.types.iter().copied().zip(self.counts.chunks(self.times.len()))
    }

    /// One type's count at each time, if it was ever seen.
    pub fn counts_of(&self, type_index: usize) -> Option<&[f64]> {
        self.types.binary_search(&type_index).ok().map(|row| self.row(row))
    }

    /// Every cell, type by type, zeros included.
    pub fn records(&self) -> impl Iterator<Item = Record> + Clone {
        let group = self.group;
        self.rows().flat_map(move |(type_index, counts)| {
            let record = move |(&time, &count)| Record { group, time, type_index, count };
            self.times.iter().zip(counts).map(record)
        })
    }

    /// Where a cell stands among [`Self::records`].
    pub fn position(&self, type_index: usize, time: f64) -> Option<usize> {
        let at = self.times.binary_search_by(|other| other.total_cmp(&(time + 0.0))).ok()?;
        Some(self.types.binary_search(&type_index).ok()? * self.times.len() + at)
    }

    pub(super) fn row(&self, row: usize) -> &[f64] {
        &self.counts[row * self.times.len()..][..self.times.len()]
    }

    pub(super) fn is_known(&self, row: usize, at: usize) -> bool {
        self.unknown.binary_search(&(row * self.times.len() + at)).is_err()
    }

    fn add(&mut self, record: Record) {
        let at = self.times.partition_point(|&time| time < record.time);
        let is_in_place = self.types.get(record.type_index) == Some(&record.type_index);
        let search = || self.types.partition_point(|&other| other < record.type_index);
        let row = if is_in_place { record.type_index } else { search() };
        self.counts[row * self.times.len() + at] += record.count;
        self.totals[at] += record.count;
    }
}

pub(super) fn check_distinct<'a>(
    what: &str,
    mut names: impl ExactSizeIterator<Item = &'a str>,
) -> Result<()> {
    let mut seen = HashSet::with_capacity(names.len());
    match names.find(|&name| !seen.insert(name)) {
        Some(name) => Err(Reason::Duplicate.error(format!("the {what} {name:?} is named twice"))),
        None => Ok(()),
    }
}

/// Skips a value that is among the last few, which keeps the list short for tables in any usual order.
fn push_distinct<T: PartialEq>(values: &mut Vec<T>, value: T) {
    if !values.iter().rev().take(16).any(|other| *other == value) {
        values.push(value);
    }
}

pub(super) fn sort_distinct<T: PartialOrd>(values: &mut Vec<T>) {
    values.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    values.dedup();
    values.shrink_to_fit();
}
