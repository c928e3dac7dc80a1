//! Parts of the counts, and coarser ones.

use super::table::{Counts, GroupCounts, Record, sort_distinct};

/// Counts with more cells than this have neighbouring dates merged, in the groups that have fewer individuals than cells.
const MOST_SPARSE_CELLS: usize = 4_000_000;

/// A group may always have so many dates.
const ALLOWED_DATES: usize = 1000;

impl Counts {
    /// The counts as a fit takes them, if it merges neighbouring dates.
    ///
    /// Where each individual has its own time, the table of all dates × all types is huge, and nearly all zeros.
    pub fn with_sparse_dates_merged(&self) -> Option<Self> {
        let cells: usize = self.series.iter().map(|series| series.counts.len()).sum();
        let excess = cells as f64 / MOST_SPARSE_CELLS as f64;
        let most_dates = |series: &GroupCounts| {
            let most = ((series.times.len() as f64 / excess) as usize).max(ALLOWED_DATES);
            let is_sparse = series.totals.iter().sum::<f64>() < series.counts.len() as f64;
            (series.times.len() > most && is_sparse && series.unknown.is_empty()).then_some(most)
        };
        let merge = |series: &GroupCounts| match most_dates(series) {
            Some(most) => series.merged(most, &vec![1.0; series.times.len()]),
            None => series.clone(),
        };
        let has_merges = self.series.iter().any(|series| most_dates(series).is_some());
        has_merges.then(|| self.with_series(self.series.iter().map(merge).collect()))
    }

    /// The counts that pass a test, if they are enough for a fit.
    pub(super) fn filter(&self, keep: impl Fn(Record) -> bool) -> Option<Self> {
        let filter = |series: &GroupCounts| {
            let mut kept = series.clone();
            for (count, record) in kept.counts.iter_mut().zip(series.records()) {
                *count = if keep(record) { *count } else { 0.0 };
            }
            let is_seen = |row: &usize| kept.row(*row).iter().any(|&count| count > 0.0);
            let rows: Vec<usize> = (0..kept.types.len()).filter(is_seen).collect();
            (!rows.is_empty()).then(|| kept.part(&rows))
        };
        let counts = self.with_series(self.series.iter().filter_map(filter).collect());
        let has_rivals = counts.series.iter().any(|series| series.types.len() > 1);
        (counts.spans_time() && has_rivals).then_some(counts)
    }

    /// These types alone, numbered anew in the order of their old numbers. Their rates relative to each other stay the same.
    pub(super) fn select(&self, chosen: &mut Vec<usize>) -> Self {
        sort_distinct(chosen);
        let part = |series: &GroupCounts| {
            let find = |(new, old)| Some((new, series.types.binary_search(old).ok()?));
            let (types, rows): (_, Vec<_>) = chosen.iter().enumerate().filter_map(find).unzip();
            (!rows.is_empty()).then(|| GroupCounts { types, ..series.part(&rows) })
        };
        Self {
            types: chosen.iter().map(|&index| self.types[index].clone()).collect(),
            groups: self.groups.clone(),
            series: self.series.iter().filter_map(part).collect(),
            ..*self
        }
    }

    pub(super) fn with_series(&self, series: Vec<GroupCounts>) -> Self {
        Self { types: self.types.clone(), groups: self.groups.clone(), series, ..*self }
    }
}

impl GroupCounts {
    /// These rows alone, at the times when any of them was seen.
    pub(super) fn part(&self, rows: &[usize]) -> Self {
        let mut totals = vec![0.0; self.times.len()];
        for &row in rows {
            totals.iter_mut().zip(self.row(row)).for_each(|(total, count)| *total += count);
        }
        let sampled: Vec<usize> = (0..totals.len()).filter(|&at| totals[at] > 0.0).collect();
        let mut counts = Vec::with_capacity(rows.len() * sampled.len());
        let mut unknown = Vec::new();
        for &row in rows {
            for &at in &sampled {
                if !self.is_known(row, at) {
                    unknown.push(counts.len());
                }
                counts.push(self.row(row)[at]);
            }
        }
        Self {
            group: self.group,
            times: sampled.iter().map(|&at| self.times[at]).collect(),
            totals: sampled.iter().map(|&at| totals[at]).collect(),
            types: rows.iter().map(|&row| self.types[row]).collect(),
            counts,
            unknown,
        }
    }

    /// Adds up runs of neighbouring samples, each at its mean time, so that at most `most` are left.
    ///
    /// A sample counts by its weight. The first and the last stay as they are. All cells must be known.
    pub(super) fn merged(&self, most: usize, weights: &[f64]) -> Self {
        let last = self.times.len() - 1;
        let length = last.saturating_sub(1).div_ceil(most - 2).max(1);
        let run = |at: usize| {
            if at == last && at > 0 { (at - 1).div_ceil(length) + 1 } else { at.div_ceil(length) }
        };
        let merge = |values: &mut dyn Iterator<Item = f64>| {
            let mut sums = vec![0.0; run(last) + 1];
            for (at, value) in values.enumerate().filter(|&(_, value)| value != 0.0) {
                sums[run(at)] += weights[at] * value;
            }
            sums
        };
        let totals = merge(&mut self.totals.iter().copied());
        let elapsed = self.times.iter().map(|time| time - self.times[0]);
        let moments = merge(&mut elapsed.zip(&self.totals).map(|(time, total)| time * total));
        let mut times: Vec<f64> =
            moments.iter().zip(&totals).map(|(sum, total)| self.times[0] + sum / total).collect();
        times[run(last)] = self.times[last];
        Self {
            group: self.group,
            times,
            totals,
            types: self.types.clone(),
            counts: self
                .rows()
                .flat_map(|(_, counts)| merge(&mut counts.iter().copied()))
                .collect(),
            unknown: Vec::new(),
        }
    }
}
