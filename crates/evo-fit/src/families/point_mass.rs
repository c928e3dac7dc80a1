use evo_core::random::Random;
use evo_core::simd::exp_in_place;
use evo_core::{Block, Error, Likelihood, Observations, Reason, Result, Table, log_add_exp};
use rand::RngExt;

use super::listed::{Estimate, Scope};
use super::{BuiltIn, selected};
use crate::policy::DEAD_SIZE;
use crate::{Bounds, Collapse, Family, Frozen, Parameters, Support, Visitor};

/// A column that has exactly one value with some probability, and otherwise follows a family.
///
/// It suits a meter that reads 0 when off, or a gauge at its ceiling. Counts can also reach the value through the
/// family, and then the two sources add. For a second value, the family has a mass of its own.
#[doc(alias("zero-inflated", "hurdle", "zero mass", "semicontinuous", "atom"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct PointMass {
    base: Box<BuiltIn>,
    value: f64,
    masses: Vec<f64>,
}

impl PointMass {
    /// The most values with a mass in one column. Each wraps the family of the others.
    pub const MAX_VALUES: usize = 20;

    /// Takes a family of one column of numbers, the value, and each type's probability of it.
    pub fn new(base: impl Into<BuiltIn>, value: f64, masses: impl Into<Vec<f64>>) -> Result<Self> {
        let (base, masses) = (Box::new(base.into()), masses.into());
        Error::check_shape("the number of columns with a mass", 1, base.family().columns())?;
        Error::check_shape("the number of masses", base.family().types(), masses.len())?;
        Error::check_finite("the value with a mass", &[value])?;
        super::check_probabilities("mass", &masses)?;
        if let BuiltIn::PointMass(inner) = &*base {
            Error::check_size("values with a mass", inner.all().len() + 1, Self::MAX_VALUES)?;
        }
        match base.family().support(0) {
            Support::Symbols(_) => Err(Reason::Unsupported.error("each symbol has a mass already")),
            Support::Counts if value < 0.0 || value.fract() != 0.0 => {
                Err(Error::value("the value with a mass", value, "a count"))
            }
            _ => Ok(Self { base, value, masses }),
        }
    }

    /// The family with a small mass at `value`: what a search needs.
    pub fn standard(base: impl Into<BuiltIn>, value: f64) -> Result<Self> {
        let base = base.into();
        let masses = vec![0.25; base.family().types()];
        Self::new(base, value, masses)
    }

    /// The family with each of these values at each type's probability of it: the inverse of [`Self::all`].
    pub fn several(base: BuiltIn, masses: &[(f64, Vec<f64>)]) -> Result<BuiltIn> {
        const ROUNDING: f64 = 1e-9;
        let Some(((value, outer), others)) = masses.split_last() else { return Ok(base) };
        Error::check_size("values with a mass", masses.len(), Self::MAX_VALUES)?;
        let mut others = others.to_vec();
        for (other, inner) in &mut others {
            Error::check_shape("the number of masses", outer.len(), inner.len())?;
            if other == value {
                return Err(Error::value("a value with a mass", *value, "given once"));
            }
            for (mass, outer) in inner.iter_mut().zip(outer).filter(|(mass, _)| **mass > 0.0) {
                if *mass + outer > 1.0 + ROUNDING {
                    return Err(Error::value(
                        "the sum of a type's masses",
                        *mass + outer,
                        "at most 1",
                    ));
                }
                *mass = (*mass / (1.0 - outer)).min(1.0);
            }
        }
        Ok(Self::new(Self::several(base, &others)?, *value, outer.clone())?.into())
    }

    /// Each value with a mass, here and in the family within, and each type's probability of it.
    pub fn all(&self) -> Vec<(f64, Vec<f64>)> {
        let mut all =
            if let BuiltIn::PointMass(inner) = self.base() { inner.all() } else { Vec::new() };
        for (_, inner) in &mut all {
            inner.iter_mut().zip(&self.masses).for_each(|(mass, outer)| *mass *= 1.0 - outer);
        }
        all.push((self.value, self.masses.clone()));
        all
    }

    /// The family of the other values.
    pub fn base(&self) -> &BuiltIn {
        &self.base
    }

    /// The value.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// Each type's probability of the value, besides what a family of counts gives it.
    pub fn masses(&self) -> &[f64] {
        &self.masses
    }

    pub(super) fn estimates(&self) -> Vec<Estimate> {
        let mut estimates = self.base.estimates();
        estimates.retain(|estimate| !matches!(estimate.scope, Scope::Value(_)));
        let estimate =
            |(value, masses)| Scope::Value(value).has("mass", masses).within(Bounds::Share);
        estimates.extend(self.all().into_iter().map(estimate));
        estimates
    }

    fn is_counts(&self) -> bool {
        self.support(0) == Support::Counts
    }

    /// The block as the base family sees it. No measurement at the value comes from it.
    fn others(&self, block: &Block) -> Table {
        let mut values = block.to_table();
        if !self.is_counts() {
            values
                .line_mut(0)
                .iter_mut()
                .filter(|cell| **cell == self.value)
                .for_each(|cell| *cell = f64::NAN);
        }
        values
    }

    /// Each type's log likelihood of each row by way of the base family.
    fn logs_by_base(&self, block: &Block) -> Table {
        let (values, summaries) = (self.others(block), with_gaps(block));
        let mut table = Table::new(self.types(), block.rows());
        self.base.family().add_log_likelihoods(
            &block.with_values(&values).with_summaries(&summaries),
            &mut table,
        );
        for (index, mass) in self.masses.iter().enumerate() {
            let log_rest = (-mass).ln_1p();
            for (log, (value, other)) in
                table.line_mut(index).iter_mut().zip(block.column(0).iter().zip(values.line(0)))
            {
                let without = if value.is_nan() { 0.0 } else { f64::NEG_INFINITY };
                *log = if other.is_nan() { without } else { *log + log_rest };
            }
        }
        table
    }

    /// The sums of the base family, and each type's weight at the mass and off it.
    fn split(&self, statistics: &[f64]) -> [Vec<f64>; 2] {
        super::split(statistics, self.base.family().statistics_len(), 2)
    }

    /// Whether a type with these weights at the value and off it leaves too little to fit its base to.
    ///
    /// A measurement's would shrink onto a row that it borrows from another type, and make a spike of a sound fit.
    fn is_idle(&self, at: f64, off: f64) -> bool {
        const TRACE: f64 = 1e-3;
        const ROWS_FOR_A_WIDTH: f64 = 2.0;
        const STRAY_SHARE: f64 = 0.05;
        match self.is_counts() {
            true => off < DEAD_SIZE.min(TRACE * at),
            false => off < ROWS_FOR_A_WIDTH.min(STRAY_SHARE * at),
        }
    }

    /// [`Self::split`] without the sums of the idle bases.
    fn live_sums(&self, statistics: &[f64]) -> [Vec<f64>; 2] {
        let [mut of_base, own] = self.split(statistics);
        let types = of_base.chunks_mut(self.statistics_len() - 2).zip(own.as_chunks().0);
        types.filter(|&(_, &[at, off])| self.is_idle(at, off)).for_each(|(sums, _)| sums.fill(0.0));
        [of_base, own]
    }
}

fn with_gaps(block: &Block) -> [evo_core::ColumnSummary; 1] {
    [evo_core::ColumnSummary { missing: 1, ..block.summaries()[0] }]
}

impl Likelihood for PointMass {
    fn types(&self) -> usize {
        self.masses.len()
    }

    fn columns(&self) -> usize {
        1
    }

    fn predictors(&self) -> usize {
        self.base.family().predictors()
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        let by_base = self.logs_by_base(block);
        for (index, mass) in self.masses.iter().enumerate() {
            // Without predictors every row at the value has the same log, which is then worked out once.
            let (log_mass, mut last) = (mass.ln(), [f64::NAN; 2]);
            for (sum, (&log, &value)) in table
                .line_mut(index)
                .iter_mut()
                .zip(by_base.line(index).iter().zip(block.column(0)))
            {
                if value == self.value && log != last[0] {
                    last = [log, log_add_exp(log, log_mass)];
                }
                *sum += if value == self.value { last[1] } else { log };
            }
        }
    }

    fn check_domain(&self, data: &Observations, column: usize) -> Result<()> {
        let base = self.base.family();
        let Some(all) = data.summaries().get(column).filter(|_| !self.is_counts()) else {
            return base.check_domain(data, column);
        };
        // The domain of a measurement is an interval, so as a rule its two ends settle it.
        let low = if all.min == self.value { all.min.next_up() } else { all.min };
        let high = if all.max == self.value { all.max.next_down() } else { all.max };
        if Observations::from_series([low, high])
            .and_then(|ends| base.check_domain(&ends, 0))
            .is_ok()
        {
            return Ok(());
        }
        let others =
            data.column(column).iter().map(|&x| if x == self.value { f64::NAN } else { x });
        base.check_domain(&Observations::from_series(others.collect::<Vec<_>>())?, 0).map_err(
            |error| match error {
                Error::Cell { row, value, requirement, .. } => {
                    Error::Cell { row, column, value, requirement }
                }
                other => other,
            },
        )
    }
}

impl Parameters for PointMass {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.base.family_mut().visit(visitor)?;
        self.masses.iter_mut().try_for_each(|mass| visitor.probability("masses", mass))
    }
}

impl Family for PointMass {
    fn statistics_len(&self) -> usize {
        self.base.family().statistics_len() + 2
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        let mut odds = self.is_counts().then(|| self.logs_by_base(block));
        let mut rest = weights.copy();
        let [mut of_base, mut own] = self.split(statistics);
        for (index, [at, off]) in own.as_chunks_mut().0.iter_mut().enumerate() {
            odds.iter_mut().for_each(|odds| exp_in_place(odds.line_mut(index)));
            for (row, (weight, &value)) in
                rest.line_mut(index).iter_mut().zip(block.column(0)).enumerate()
            {
                if value == self.value {
                    let by_base = odds.as_ref().map_or(0.0, |odds| odds.line(index)[row]);
                    let kept = if by_base > 0.0 {
                        *weight * by_base / (by_base + self.masses[index])
                    } else {
                        0.0
                    };
                    *at += *weight - kept;
                    *weight = kept;
                } else if value.is_nan() {
                    *weight = 0.0;
                }
            }
            *off += rest.line(index).iter().sum::<f64>();
        }
        let (values, summaries) = (self.others(block), with_gaps(block));
        self.base.family().accumulate(
            &block.with_values(&values).with_summaries(&summaries),
            &rest,
            &mut of_base,
        );
        let types = of_base.chunks(self.statistics_len() - 2).zip(own.chunks(2));
        let joined = types.flat_map(|(of_base, own)| of_base.iter().chain(own));
        statistics.iter_mut().zip(joined).for_each(|(sum, new)| *sum = *new);
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        let [of_base, own] = self.live_sums(statistics);
        for (mass, &[at, off]) in self.masses.iter_mut().zip(own.as_chunks().0) {
            if at + off > 0.0 && !frozen.contains("masses") {
                *mass = at / (at + off);
            }
        }
        self.base.family_mut().maximize(&of_base, frozen)
    }

    fn select(&mut self, types: &[usize]) {
        self.base.family_mut().select(types);
        self.masses = selected(&self.masses, types);
    }

    fn at(&self, predictors: &[f64]) -> Option<Box<dyn Family>> {
        let base = BuiltIn::of(self.base.family().at(predictors)?.as_ref())?;
        Some(Box::new(Self {
            base: Box::new(base),
            value: self.value,
            masses: self.masses.clone(),
        }))
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        match rng.random::<f64>() < self.masses[index] {
            true => row[0] = self.value,
            false => self.base.family().sample(index, rng, row),
        }
    }

    fn mean(&self, index: usize, column: usize) -> f64 {
        let (mass, usual) = (self.masses[index], self.base.family().mean(index, column));
        if self.support(0) == Support::Angles {
            usual
        } else {
            mass * self.value + (1.0 - mass) * usual
        }
    }

    fn cdf(&self, index: usize, column: usize, value: f64) -> f64 {
        let passed = match self.support(0) {
            Support::Angles => ((value - self.value) / std::f64::consts::TAU).floor() + 1.0,
            _ => f64::from(value >= self.value),
        };
        self.masses[index] * passed
            + (1.0 - self.masses[index]) * self.base.family().cdf(index, column, value)
    }

    fn probability(&self, index: usize, column: usize, value: f64) -> f64 {
        let by_base = self.base.family().probability(index, column, value);
        self.masses[index] * f64::from(value == self.value) + (1.0 - self.masses[index]) * by_base
    }

    fn resultant(&self, index: usize, column: usize) -> [f64; 2] {
        let (mass, [east, north]) =
            (self.masses[index], self.base.family().resultant(index, column));
        [
            mass * self.value.cos() + (1.0 - mass) * east,
            mass * self.value.sin() + (1.0 - mass) * north,
        ]
    }

    fn support(&self, column: usize) -> Support {
        self.base.family().support(column)
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let [of_base, own] = self.live_sums(statistics);
        let mut gradient = self.base.family().gradient(&of_base)?;
        for (mass, [at, off]) in self.masses.iter().zip(own.as_chunks().0) {
            let score = at - mass * (at + off);
            gradient.extend([score, -score]);
        }
        Some(gradient)
    }

    fn adopt_scale(&mut self, means: &[f64], deviations: &[f64]) -> Result<()> {
        self.base.family_mut().adopt_scale(means, deviations)
    }

    fn spikes(&self, sizes: &[f64]) -> Vec<usize> {
        let off: Vec<f64> =
            sizes.iter().zip(&self.masses).map(|(size, mass)| size * (1.0 - mass)).collect();
        let mut spikes = self.base.family().spikes(&off);
        spikes.retain(|&index| !self.is_idle(sizes[index] - off[index], off[index]));
        spikes
    }
}

evo_core::deserialize_checked! {
    #[serde(deny_unknown_fields)]
    PointMass { base: BuiltIn, value: f64, masses: Vec<f64> } => Self::new(base, value, masses)
}
