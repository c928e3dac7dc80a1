//! Types that are no types, as they are the sum of others in every sample.

use evo_core::sorting::SortByNumber;
use evo_selection::counts::Counts;
use evo_text::{Monitor, Result, bail, has_word};

use crate::counts::words::some_of;

/// Words in the name of a count of all types together.
pub const TOTAL: &[&str] = &[
    "total",
    "totals",
    "sum",
    "sequenced",
    "depth",
    "coverage",
    "denominator",
    "overall",
    "tested",
];

/// The sum of some types is looked for among this many of the most counted, and made of them.
const MOST_SEARCHED: usize = 64;

/// The search follows so many of the largest samples, and gives up after so many steps.
const SAMPLES_SEARCHED: usize = 8;
const MOST_STEPS: usize = 5000;

/// A match counts if chance would give it less than once in e to this power, over all that were tried.
const SURPRISE: f64 = 7.0;

/// The types to leave out, each of which is noted.
pub fn find(counts: &Counts, monitor: &Monitor) -> Result<Vec<usize>> {
    let name = |index: usize| counts.types()[index].as_str();
    let common = counts.most_counted(MOST_SEARCHED);
    let line = |index: usize| -> Vec<f64> {
        let cells = counts.series().iter().flat_map(|series| {
            let seen = series.counts_of(index);
            (0..series.times().len()).map(move |at| seen.map_or(0.0, |seen| seen[at]))
        });
        cells.collect()
    };
    let lines: Vec<Vec<f64>> = common.iter().map(|&index| line(index)).collect();
    let totals: Vec<f64> =
        counts.series().iter().flat_map(|series| series.totals()).copied().collect();
    let (largest, all) = (lines[0].iter().sum::<f64>(), totals.iter().sum::<f64>());
    let is_named_so = has_word(name(common[0]), TOTAL)
        && 2.0 * largest >= all
        && !common.iter().skip(1).any(|&index| has_word(name(index), TOTAL));
    // Two types, or a few counts, may balance by chance.
    let is_half = (is_named_so || all > 50.0)
        && common.len() > 2
        && lines[0].iter().zip(&totals).all(|(count, total)| 2.0 * count == *total);
    let mut found = Vec::new();
    if is_half {
        monitor
            .note(format!("`{}` is the sum of all other types, and is left out", name(common[0])));
        found.push(common[0]);
    } else if is_named_so {
        bail!(
            Unsuitable,
            "`{}` counts all types together, so it is no type. Remove it, or put in its place what it holds beyond the others",
            name(common[0])
        );
    }
    for rank in found.len()..lines.len() {
        if let Some(parts) = parts_of(&lines[rank], &lines[rank + 1..]) {
            let parts = some_of(parts.iter().map(|part| name(common[rank + 1 + part])));
            monitor
                .note(format!("`{}` is the sum of {parts}, and is left out", name(common[rank])));
            found.push(common[rank]);
        }
    }
    Ok(found)
}

/// Two or more of the `smaller` lines whose sum is the `whole`, if that cannot be chance.
fn parts_of(whole: &[f64], smaller: &[Vec<f64>]) -> Option<Vec<usize>> {
    let fits = |&part: &usize| {
        smaller[part].iter().zip(whole).all(|(part, whole)| part <= whole)
            && smaller[part].iter().any(|&count| count > 0.0)
            && smaller[part] != whole
    };
    let candidates: Vec<usize> = (0..smaller.len()).filter(fits).collect();
    if candidates.len() < 2 {
        return None;
    }
    let mut samples: Vec<usize> = (0..whole.len()).collect();
    samples.sort_by_number(|&place| -whole[place]);
    samples.dedup_by_key(|sample| whole[*sample]);
    // A count matches a sum near it about once in √(2π count) times.
    let surprise: f64 =
        samples.iter().map(|&at| (std::f64::consts::TAU * whole[at]).ln_1p() / 2.0).sum();
    let tried = (candidates.len() as f64 * std::f64::consts::LN_2).min((MOST_STEPS as f64).ln());
    if surprise < SURPRISE + tried {
        return None;
    }
    let sampled =
        |line: &[f64]| std::array::from_fn(|place| samples.get(place).map_or(0.0, |&at| line[at]));
    let is_exact = |chosen: &[usize]| {
        (0..whole.len()).all(|at| {
            chosen.iter().map(|&part| smaller[candidates[part]][at]).sum::<f64>() == whole[at]
        })
    };
    let parts: Vec<Sampled> = candidates.iter().map(|&part| sampled(&smaller[part])).collect();
    let mut search = Search { parts: &parts, is_exact: &is_exact, chosen: Vec::new(), steps: 0 };
    search
        .fills(sampled(whole), 0)
        .then(|| search.chosen.iter().map(|&part| candidates[part]).collect())
}

type Sampled = [f64; SAMPLES_SEARCHED];

/// A search for a subset with a given sum, depth first.
struct Search<'a> {
    parts: &'a [Sampled],
    is_exact: &'a dyn Fn(&[usize]) -> bool,
    chosen: Vec<usize>,
    steps: usize,
}

impl Search<'_> {
    /// Whether some of the parts from `first` on add up to `rest`. They are then among the chosen.
    fn fills(&mut self, rest: Sampled, first: usize) -> bool {
        if rest.iter().all(|&rest| rest == 0.0) && (self.is_exact)(&self.chosen) {
            return true;
        }
        let mut left: f64 = self.parts[first..].iter().map(|part| part[0]).sum();
        for (index, part) in self.parts.iter().enumerate().skip(first) {
            self.steps += 1;
            if left < rest[0] || self.steps > MOST_STEPS {
                break;
            }
            left -= part[0];
            let next: Sampled = std::array::from_fn(|place| rest[place] - part[place]);
            self.chosen.push(index);
            if next.iter().all(|&rest| rest >= 0.0) && self.fills(next, index + 1) {
                return true;
            }
            self.chosen.pop();
        }
        false
    }
}
