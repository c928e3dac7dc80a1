//! A table with a row for each locus and sample.

use evo_selection::loci::Reading;
use evo_table::{Column, Kind, Names, Table, Times};
use evo_text::{Locate, Monitor, Result, bail, count, ensure, error, option};
use foldhash::HashMap;
use itertools::Itertools;

use super::Tally;
use super::samples::{Samples, group_column, note_ages, pick};
use crate::counts::TIME;
use crate::loci::LociOptions;
use crate::loci::genome::{Genome, Labels};

const LOCUS: &[&str] = &["locus", "snp"];
const COUNT: &[&str] = &["count"];
const DEPTH: &[&str] = &["depth", "coverage"];

struct Roles<'a> {
    locus: Column<'a>,
    time: Column<'a>,
    group: Option<Column<'a>>,
    count: Column<'a>,
    depth: Column<'a>,
    unused: Vec<Column<'a>>,
}

impl<'a> Roles<'a> {
    fn find(table: &'a Table, options: &LociOptions) -> Result<Self> {
        let lacks = |name| {
            error!(
                Unknown,
                "{} has no column `{name}`: name it with {}. A sync file needs {} instead, and a VCF {}",
                table.name(),
                option(name),
                option("times"),
                option("sample_times")
            )
        };
        let needed = |name, given, usual| pick(table, given, usual)?.ok_or_else(|| lacks(name));
        let dates = || table.columns().find(|column| column.kind() == Kind::Dates);
        let locus = needed("locus", &options.locus, LOCUS)?;
        let time = pick(table, &options.time, TIME)?.or_else(dates).ok_or_else(|| lacks("time"))?;
        let group = group_column(table, options)?;
        let count = needed("count", &options.count, COUNT)?;
        let depth = needed("depth", &options.depth, DEPTH)?;
        let used = [Some(locus), Some(time), group, Some(count), Some(depth)];
        let unused = table.columns().filter(|column| !used.contains(&Some(*column))).collect();
        Ok(Self { locus, time, group, count, depth, unused })
    }

    fn account(&self) -> String {
        let [locus, time, count, depth] =
            [self.locus, self.time, self.count, self.depth].map(|column| column.name());
        let group = self.group.map(|group| format!(" and `{}`", group.name())).unwrap_or_default();
        let unused =
            match self.unused.iter().map(|column| format!("`{}`", column.name())).join(", ") {
                names if names.is_empty() => names,
                names => format!(" Not used: {names}."),
            };
        format!(
            "The allele is `{count}` out of `{depth}`, for each `{locus}`, by `{time}`{group}.{unused}"
        )
    }
}

pub fn read(table: &Table, options: &LociOptions, monitor: &Monitor) -> Result<Genome> {
    /// Every locus has a reading of every sample, so loci that each have times of their own would fill the disk.
    const MOST_READINGS_PER_ROW: usize = 1000;
    let roles = Roles::find(table, options)?;
    note_ages(roles.time, options, monitor);
    let (samples, labels, sample_of_row) = samples(&roles)?;
    let (names, mut rows) = rows_by_locus(roles.locus)?;
    ensure!(
        names.len() * samples.len() <= MOST_READINGS_PER_ROW * table.rows(),
        Limit,
        "{}: the loci share too few of their {} samples; fit those with the same times together",
        table.name(),
        samples.len()
    );
    let mut collector = samples.collector(labels, options, monitor).at(table.name())?;
    let counts = roles.count.numbers()?;
    let depths = roles.depth.numbers()?;
    let mut repeats = 0;
    let mut missing = Tally::default();
    let sample_of = |&(_, row): &(u32, u32)| sample_of_row[row as usize];
    for rows in rows.chunk_by_mut(|a, b| a.0 == b.0) {
        rows.sort_by_key(sample_of);
        let repeated = rows.iter().map(sample_of).dedup().count() < rows.len();
        if repeated && repeats == 0 && options.group.is_none() {
            refuse_hidden_replicates(table, &roles, rows, &sample_of_row)?;
        }
        repeats += usize::from(repeated);
        for &(_, row) in &*rows {
            let row = row as usize;
            let reads = Reading { count: counts[row], depth: depths[row] };
            if reads.count.is_nan() || reads.depth.is_nan() {
                missing.add_if(true, row);
            } else if reads.depth < 0.0 {
                return Err(roles.depth.error(row, "is negative"));
            } else if !(0.0..=reads.depth).contains(&reads.count) {
                return Err(roles
                    .count
                    .error(row, format!("is not from 0 to its depth, {}", reads.depth)));
            } else {
                collector.add_reads(sample_of_row[row] as usize, reads);
            }
        }
        let (locus, row) = rows[0];
        let name = &names[locus as usize];
        collector
            .end_locus(name, None, place(name))
            .map_err(|error| table.error(row as usize, error))?;
    }
    missing.first = table.line(missing.first);
    missing.note(monitor, "no count or no depth, which is taken as a missing sample");
    if repeats > 0 {
        monitor.note(format!(
            "rows with the same time and group were added up, as individuals of one population, at {repeats} of the loci"
        ));
    }
    collector
        .finish(table.name(), format!("Read {}. {}", count(table.rows(), "row"), roles.account()))
}

/// The distinct samples, and each row's place among them.
fn samples(roles: &Roles) -> Result<(Samples, Labels, Vec<u32>)> {
    let Times { values: times, scale } = roles.time.times()?;
    let groups = roles.group.map(|group| group.names()).transpose()?;
    let mut samples = Samples::default();
    let place = |(row, &time): (usize, &f64)| {
        samples.place(Some(groups.as_ref().map_or(0, |groups| groups.codes[row])), time) as u32
    };
    let places = times.iter().enumerate().map(place).collect();
    let groups = groups.map(|groups| groups.labels).unwrap_or_default();
    Ok((samples, Labels { scale, groups }, places))
}

/// A locus and a row.
type Entry = (u32, u32);

/// The names of the loci, and their entries in order.
fn rows_by_locus(locus: Column) -> Result<(Vec<String>, Vec<Entry>)> {
    let Names { codes, labels } = locus.names()?;
    let mut rows: Vec<(u32, u32)> = codes.into_iter().map(|code| code as u32).zip(0..).collect();
    rows.sort_unstable();
    Ok((labels, rows))
}

/// Individuals are each seen once. What tells repeated rows apart and is seen at several times is a replicate.
fn refuse_hidden_replicates(
    table: &Table,
    roles: &Roles,
    rows: &[(u32, u32)],
    samples: &[u32],
) -> Result<()> {
    for column in &roles.unused {
        let mut seen: HashMap<_, Vec<u32>> = HashMap::default();
        for &(_, row) in rows {
            seen.entry(column.cell(row as usize)).or_default().push(samples[row as usize]);
        }
        if seen.values().all(|samples| samples.len() > 1 && samples.iter().all_unique()) {
            bail!(
                Ambiguous,
                "{}: a locus has several rows at one time, which `{}` tells apart. Give {} to keep them apart, or {} \
                 to add them up",
                table.name(),
                column.name(),
                option("group").set_to(column.name()),
                option("group").set_to(roles.group.map_or("none", |group| group.name()))
            );
        }
    }
    Ok(())
}

/// The chromosome and the position in a name such as `2L:1500`.
fn place(name: &str) -> Option<(&str, u32)> {
    let (chromosome, position) = name.rsplit_once([':', '.', '_'])?;
    Some((chromosome, position.parse().ok()?))
}
