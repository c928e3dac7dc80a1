//! A run in a few numbers, which is what a sweep keeps of it.

use evo_analysis::Describe;
use evo_text::{Result, unknown};

/// One outcome of a run.
pub struct Measure {
    pub outcome: &'static str,
    /// Each with the name of its type or trait, or with none if it is alone.
    pub values: Vec<(String, f64)>,
    /// Whether they are from 0 to 1.
    pub are_shares: bool,
}

/// The result of a scenario.
pub trait Measured: Describe {
    /// Its outcomes at the end, with the one that says most first.
    fn measures(&self) -> Vec<Measure>;
}

/// The outcomes that were asked for, and the names of all that there are.
pub struct Summary {
    pub measures: Vec<Measure>,
    pub offered: Vec<&'static str>,
}

impl Measure {
    /// The most values of one outcome. A sweep refuses more, so none beyond the next are named.
    pub const MAX_VALUES: usize = 10_000;

    pub fn single(outcome: &'static str, value: f64) -> Self {
        Self { outcome, values: vec![(String::new(), value)], are_shares: false }
    }

    pub fn numbers(
        outcome: &'static str,
        names: impl IntoIterator<Item = impl Into<String>>,
        values: &[f64],
    ) -> Self {
        let named = names.into_iter().map(Into::into).zip(values.iter().copied());
        Self { outcome, values: named.take(Self::MAX_VALUES + 1).collect(), are_shares: false }
    }

    pub fn shares(
        outcome: &'static str,
        names: impl IntoIterator<Item = impl Into<String>>,
        values: &[f64],
    ) -> Self {
        Self { are_shares: true, ..Self::numbers(outcome, names, values) }
    }
}

impl Summary {
    /// Computes those that are `wanted`, or else the `usual` ones.
    pub fn of(
        offered: Vec<&'static str>,
        usual: &[&'static str],
        wanted: &[String],
        measure: impl FnMut(&'static str) -> Result<Measure>,
    ) -> Result<Self> {
        let find = |name: &String| {
            let found = offered.iter().copied().find(|known| *known == name.replace('-', "_"));
            found.ok_or_else(|| unknown("outcome", name, &offered))
        };
        let chosen = match wanted {
            [] => usual.iter().copied().filter(|name| offered.contains(name)).collect(),
            _ => wanted.iter().map(find).collect::<Result<Vec<_>>>()?,
        };
        Ok(Self { measures: chosen.into_iter().map(measure).collect::<Result<_>>()?, offered })
    }

    /// The same for a run that has them all at hand.
    pub fn of_run(run: &dyn Measured, wanted: &[String]) -> Result<Self> {
        let mut all = run.measures();
        let offered: Vec<&str> = all.iter().map(|measure| measure.outcome).collect();
        Self::of(offered.clone(), &offered, wanted, |outcome| {
            let found = all.extract_if(.., |measure| measure.outcome == outcome).next();
            Ok(found.ok_or(format!("the outcome `{outcome}` is there twice"))?)
        })
    }
}
