//! What the rates are relative to.

use evo_core::{Reason, Result};

use super::newton::Class;
use super::options::Options;
use super::table::Counts;

/// Where no type holds this share of the counts, the most counted is an accident, and often an outlier.
const LEADING_SHARE: f64 = 0.05;

/// Which rate is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Zero {
    /// That of the reference.
    #[default]
    Reference,
    /// The median of all types.
    Median,
    /// The median of [`Options::neutral`].
    Neutral,
}

/// The types whose median rate is 0.
pub(super) struct Baseline {
    pub zero: Zero,
    /// The class that they are in.
    pub home: usize,
    /// Their slots there.
    pub slots: Vec<usize>,
    /// The most counted of them, by its position in the counts.
    pub anchor: usize,
}

/// The types that the options name as the zero, by their positions in the counts.
pub(super) fn named(counts: &Counts, totals: &[f64], options: &Options) -> Result<Vec<usize>> {
    if options.reference.is_some() && !options.neutral.is_empty() {
        return Err(Reason::Unsupported
            .error("the zero is either a reference or the neutral types: give one of them"));
    }
    let names: std::collections::HashSet<&String> =
        options.reference.iter().chain(&options.neutral).collect();
    let is_named = |&index: &usize| totals[index] > 0.0 && names.contains(&counts.types[index]);
    let found: Vec<usize> = (0..totals.len()).filter(is_named).collect();
    match &options.reference {
        Some(name) if found.is_empty() => Err(Reason::UnknownName
            .error(format!("the reference {name:?} is never seen in the counts"))),
        None if found.is_empty() && !names.is_empty() => {
            Err(Reason::UnknownName.error("none of the neutral types is seen in the counts"))
        }
        _ => Ok(found),
    }
}

impl Baseline {
    /// A type that can be compared with no other would leave them all without a rate, so it is passed over unless it alone is `named`.
    pub fn choose(classes: &[Class], totals: &[f64], named: &[usize], options: &Options) -> Self {
        let is_candidate = |index: &usize| named.is_empty() || named.binary_search(index).is_ok();
        let candidates = classes.iter().enumerate().flat_map(|(home, class)| {
            class.members.types.iter().copied().filter(is_candidate).map(move |index| (home, index))
        });
        let has_rivals = |home: usize| classes[home].rates.len() > 1;
        let (home, anchor) = candidates
            .max_by(|a, b| {
                let by_rivals = has_rivals(a.0).cmp(&has_rivals(b.0));
                by_rivals.then(totals[a.1].total_cmp(&totals[b.1])).then(b.1.cmp(&a.1))
            })
            .unwrap_or_default();
        let largest = totals.iter().copied().fold(0.0, f64::max);
        let zero = if !options.neutral.is_empty() {
            Zero::Neutral
        } else if named.is_empty() && largest < LEADING_SHARE * totals.iter().sum::<f64>() {
            Zero::Median
        } else {
            Zero::Reference
        };
        let types = &classes[home].members.types;
        let is_zero = |&slot: &usize| match zero {
            Zero::Reference => types[slot] == anchor,
            Zero::Median | Zero::Neutral => is_candidate(&types[slot]),
        };
        Self { zero, home, slots: (0..types.len()).filter(is_zero).collect(), anchor }
    }
}

/// It is 0 for no values.
pub(super) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    let count = values.len();
    if count == 0 {
        return 0.0;
    }
    let (below, &mut upper, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    let lower = if count % 2 == 1 {
        upper
    } else {
        below.iter().copied().fold(f64::NEG_INFINITY, f64::max)
    };
    lower.midpoint(upper)
}
