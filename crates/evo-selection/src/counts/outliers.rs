//! A few counts that are dated far from all others, as when a year was mistyped.
//!
//! So far out, one count has more leverage on a rate than thousands have where the type was common.

use std::ops::Range;

use evo_core::sorting::SortByNumber;

use super::table::{Counts, Record};

/// Fewer dates than this do not show where a type belongs.
const FEWEST_DATES: usize = 5;

/// Outliers are at most this share of the counts, or else a handful that is at most a tenth.
const SMALL_SHARE: f64 = 0.01;
const HANDFUL: f64 = 5.0;

/// A larger sample was taken on purpose, however far it lies from the others.
const LARGEST_STRAY_SAMPLE: f64 = 10.0;

/// A gap is wide if it is this many times the time from the outer 5% of the counts to their median. Exponential growth
/// leaves such a gap once in a thousand times.
const WIDE_GAP: f64 = 3.0;

/// Counts that were set aside for their date.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Outlier {
    /// The type's name.
    pub name: String,
    /// The group's name.
    pub group: String,
    /// The time that they were given.
    pub time: f64,
    /// How many there were.
    pub count: f64,
}

/// The counts without their outliers, and those, if there are any.
pub(super) fn set_aside(counts: &Counts) -> Option<(Counts, Vec<Outlier>)> {
    let times = counts.times();
    // A gap must be longer than the dates beside it span, which spares the usual screen this search.
    let spans = times.windows(FEWEST_DATES).map(|dates| dates[FEWEST_DATES - 1] - dates[0]);
    if times[times.len() - 1] - times[0] <= 2.0 * spans.fold(f64::INFINITY, f64::min) {
        return None;
    }
    let mut sightings = vec![Vec::new(); counts.types.len()];
    let records = || counts.series.iter().flat_map(|series| series.records());
    let seen = || records().filter(|record| record.count > 0.0);
    let samples = counts.series.iter().flat_map(|series| series.times.iter().zip(&series.totals));
    let samples = by_date(samples.map(|(&time, &total)| (time, total)).collect());
    let is_stray =
        |samples: &[(f64, f64)]| samples.iter().all(|&(_, total)| total <= LARGEST_STRAY_SAMPLE);
    let all = bulk(&samples, |outer, _| is_stray(outer));
    seen().for_each(|record| sightings[record.type_index].push((record.time, record.count)));
    // A gap in a type's sightings means something only if samples were taken in it, or beyond it without the others.
    let was_sampled = |[from, to]: [f64; 2]| {
        times.partition_point(|&time| time < to) > times.partition_point(|&time| time <= from)
    };
    let own = |sightings| bulk(&by_date(sightings), |_, gap| was_sampled(gap));
    let own: Vec<Range<f64>> = sightings.into_iter().map(own).collect();
    let is_kept = |record: Record| {
        all.contains(&record.time) && own[record.type_index].contains(&record.time)
    };
    let outlier = |Record { group, time, type_index, count }| Outlier {
        name: counts.types[type_index].clone(),
        group: counts.groups[group].clone(),
        time,
        count,
    };
    let outliers: Vec<Outlier> = seen().filter(|&record| !is_kept(record)).map(outlier).collect();
    if outliers.is_empty() {
        return None;
    }
    Some((counts.filter(is_kept)?, outliers))
}

/// One count for each time, in order.
fn by_date(mut counts: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    counts.sort_by_number(|&(time, _)| time);
    let sum = |same: &[(f64, f64)]| (same[0].0, same.iter().map(|(_, count)| count).sum());
    counts.chunk_by(|a, b| a.0 == b.0).map(sum).collect()
}

/// The times within the innermost wide gap on either side. `confirms` is given the dates beyond a gap, and its ends.
fn bulk(dates: &[(f64, f64)], confirms: impl Fn(&[(f64, f64)], [f64; 2]) -> bool) -> Range<f64> {
    let mirrored: Vec<(f64, f64)> =
        dates.iter().rev().map(|&(time, count)| (-time, count)).collect();
    let from = early_edge(dates, &confirms);
    let to = -early_edge(&mirrored, |outer, [near, far]| confirms(outer, [-far, -near]));
    from..to.next_up()
}

/// The first time after the last wide gap that has only a few counts before it.
fn early_edge(dates: &[(f64, f64)], confirms: impl Fn(&[(f64, f64)], [f64; 2]) -> bool) -> f64 {
    let total: f64 = dates.iter().map(|(_, count)| count).sum();
    let few = (SMALL_SHARE * total).max(HANDFUL.min(total / 10.0));
    let (mut before, mut edge) = (0.0, f64::NEG_INFINITY);
    for first in 1..=dates.len().saturating_sub(FEWEST_DATES) {
        before += dates[first - 1].1;
        if before > few {
            break;
        }
        let (outer, rest) = dates.split_at(first);
        let gap = [outer[first - 1].0, rest[0].0];
        let [early, median] = [0.05, 0.5].map(|share| quantile(rest, share * (total - before)));
        let first_dates = rest[FEWEST_DATES - 1].0 - rest[0].0;
        if gap[1] - gap[0] > (WIDE_GAP * (median - early)).max(first_dates) && confirms(outer, gap)
        {
            edge = gap[1];
        }
    }
    edge
}

/// The time by which so many were counted.
fn quantile(dates: &[(f64, f64)], mut count: f64) -> f64 {
    let reaches = |date: &&(f64, f64)| {
        count -= date.1;
        count <= 0.0
    };
    dates.iter().find(reaches).unwrap_or(&dates[dates.len() - 1]).0
}
