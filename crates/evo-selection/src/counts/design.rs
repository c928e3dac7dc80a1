//! What the records alone do not say: which cells were not measured, whether groups are replicates, and whether the values are shares.

use evo_core::{Reason, Result};

use super::table::{Counts, GroupCounts, Record, sort_distinct};

/// Shares are fitted as samples of this size. Their noise is estimated, so this only sets a floor under it, at about
/// the precision with which shares are written.
const NOMINAL_SIZE: f64 = 1e4;

impl Counts {
    /// Takes these cells as not measured, where they would else be zeros. Their `count` is ignored.
    pub fn with_unknown(mut self, cells: impl IntoIterator<Item = Record>) -> Self {
        for Record { group, time, type_index, .. } in cells {
            let found = self.series.binary_search_by_key(&group, GroupCounts::group);
            let Ok(index) = found else { continue };
            let series = &mut self.series[index];
            let cell = series.position(type_index, time).filter(|&cell| series.counts[cell] == 0.0);
            series.unknown.extend(cell);
        }
        self.series.iter_mut().for_each(|series| sort_distinct(&mut series.unknown));
        self
    }

    /// Takes the groups as replicates that began with one sample, which each of them lists as its first.
    ///
    /// Each keeps an equal part of it, so that the sample counts once.
    pub fn with_shared_start(mut self) -> Result<Self> {
        let start = |series: &GroupCounts| {
            let seen = series.rows().filter(|(_, counts)| counts[0] > 0.0);
            (series.times[0], seen.map(|(index, counts)| (index, counts[0])).collect::<Vec<_>>())
        };
        let first = start(&self.series[0]);
        if self.series[1..].iter().any(|series| start(series) != first) {
            return Err(Reason::Malformed
                .error("groups that share a start must all begin with the same sample"));
        }
        if self.series.len() > 1 && self.shared_start.replace(first.0).is_none() {
            let part = (self.series.len() as f64).recip();
            for series in &mut self.series {
                series.scale(|at, _| if at == 0 { part } else { 1.0 });
            }
        }
        Ok(self.as_replicates())
    }

    /// Takes the groups as repeats of one experiment, and not as regions. A rate is then that of a new repeat on average,
    /// so its interval allows for their scatter, however few the types are.
    pub fn as_replicates(self) -> Self {
        Self { are_replicates: true, ..self }
    }

    /// Takes the values as shares of samples whose sizes are not known, as from wastewater. The residuals give their noise.
    pub fn as_shares(mut self) -> Self {
        self.series.iter_mut().for_each(|series| series.scale(|_, total| NOMINAL_SIZE / total));
        self.are_shares = true;
        self
    }

    /// Whether all groups began with one sample.
    pub fn has_shared_start(&self) -> bool {
        self.shared_start.is_some()
    }

    /// Whether the groups are repeats of one experiment.
    pub fn are_replicates(&self) -> bool {
        self.are_replicates
    }

    /// Whether the values are shares of samples of unknown size.
    pub fn are_shares(&self) -> bool {
        self.are_shares
    }
}

impl GroupCounts {
    /// Multiplies each sample by a factor, which is found from its position and its size.
    pub(super) fn scale(&mut self, factor: impl Fn(usize, f64) -> f64) {
        let factors: Vec<f64> =
            self.totals.iter().enumerate().map(|(at, &total)| factor(at, total)).collect();
        for line in self.counts.chunks_mut(factors.len()).chain([&mut self.totals[..]]) {
            line.iter_mut().zip(&factors).for_each(|(count, factor)| *count *= factor);
        }
    }
}
