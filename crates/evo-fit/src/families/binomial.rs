use evo_core::random::Random;
use evo_core::simd::{exp_in_place, ln_1p_in_place};
use evo_core::{Block, Error, Likelihood, Observations, Result, Table};
use rand_distr::Distribution;

use super::link::{Link, Linked, add_present, exponentials, write_derivatives};
use super::listed::{BlockShape, Entry, Estimate, KeyForm, Listed, Scope};
use super::special::{beta_cdf, log_factorials};
use super::{Poisson, linear, selected};
use crate::{Bounds, Collapse, Family, Frozen, Parameters, Support, Visitor};

/// The number of successes in a number of trials, with a chance of success for each type.
#[doc(alias("Bernoulli", "logistic", "proportion"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Binomial {
    trials: u64,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    trials_from: Option<usize>,
    chances: Vec<f64>,
}

impl Binomial {
    /// Takes the number of trials, and each type's chance of success.
    pub fn new(trials: u64, chances: impl Into<Vec<f64>>) -> Result<Self> {
        let chances = chances.into();
        Error::check_each("the number of trials", &[trials as f64], "from 1 to 2^53", |n| {
            (1.0..=Poisson::MAX_COUNT).contains(&n)
        })?;
        super::check_probabilities("chance", &chances)?;
        Ok(Self { trials, trials_from: None, chances })
    }

    /// One type with even chances: what a search needs to know the family.
    pub fn standard(trials: u64) -> Result<Self> {
        Self::new(trials, [0.5])
    }

    /// Takes each row's number of trials from a predictor. The fixed number then stands for a typical row.
    pub fn with_trials_from(self, predictor: usize) -> Self {
        Self { trials_from: Some(predictor), ..self }
    }

    /// The number of trials, or that of a typical row.
    pub fn trials(&self) -> u64 {
        self.trials
    }

    /// The predictor that holds each row's number of trials.
    pub fn trials_from(&self) -> Option<usize> {
        self.trials_from
    }

    /// Each type's chance of success.
    pub fn chances(&self) -> &[f64] {
        &self.chances
    }

    /// The successes, the failures, and a spare line. All are 0 where the cell is missing.
    fn outcomes(&self, block: &Block) -> Table {
        let mut lines = Table::new(3, block.rows());
        let varying = self.trials_from.map(|predictor| block.predictor(predictor));
        for (row, &successes) in block.column(0).iter().enumerate().filter(|(_, y)| !y.is_nan()) {
            lines.line_mut(0)[row] = successes;
            lines.line_mut(1)[row] =
                varying.map_or(self.trials as f64, |trials| trials[row]) - successes;
        }
        lines
    }

    /// The successes, the failures, and the log of the number of their orders.
    fn features(&self, block: &Block) -> Table {
        let mut lines = self.outcomes(block);
        let trials: Vec<f64> =
            lines.line(0).iter().zip(lines.line(1)).map(|(a, b)| a + b).collect();
        let most = if self.trials_from.is_some() {
            trials.iter().copied().fold(0.0, f64::max)
        } else {
            self.trials as f64
        };
        let [all, successes, failures] =
            [&trials, lines.line(0), lines.line(1)].map(|counts| log_factorials(counts, most));
        for (row, orders) in lines.line_mut(2).iter_mut().enumerate() {
            *orders = all[row] - successes[row] - failures[row];
        }
        lines
    }

    /// The log odds, which stay finite so that a coefficient can still move them.
    fn log_odds(&self, index: usize) -> f64 {
        let chance = self.chances[index].clamp(f64::MIN_POSITIVE, 1f64.next_down());
        chance.ln() - (-chance).ln_1p()
    }
}

impl Likelihood for Binomial {
    fn types(&self) -> usize {
        self.chances.len()
    }

    fn columns(&self) -> usize {
        1
    }

    fn predictors(&self) -> usize {
        self.trials_from.map_or(0, |predictor| predictor.saturating_add(1))
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        let features = self.features(block);
        let logs = self.chances.iter().map(|chance| [chance.ln(), (-chance).ln_1p(), 1.0]);
        let finite =
            logs.clone().map(|logs| logs.map(|log| if log.is_finite() { log } else { 0.0 }));
        linear::add_combinations(&features, finite, table);
        for (index, logs) in logs.enumerate() {
            if let Some(never) = logs.iter().position(|log| log.is_infinite()) {
                linear::rule_out(features.line(never), table.line_mut(index));
            }
        }
    }

    fn check_domain(&self, data: &Observations, column: usize) -> Result<()> {
        let Some(predictor) = self.trials_from else {
            let requirement = format!("a whole number from 0 to the {} trials", self.trials);
            return data.check_whole(column, self.trials as f64, &requirement);
        };
        Poisson::standard().check_domain(data, column)?;
        let is_bad = |(&y, &n): (&f64, &f64)| !y.is_nan() && (y > n || n != n as u64 as f64);
        let (values, trials) = (data.column(column), data.predictor(predictor));
        values.iter().zip(trials).position(is_bad).map_or(Ok(()), |row| {
            let requirement =
                format!("at most a whole number of trials, and the row has {}", trials[row]);
            Err(Error::Cell { row, column, value: values[row], requirement })
        })
    }
}

impl Parameters for Binomial {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.chances.iter_mut().try_for_each(|chance| visitor.probability("chances", chance))
    }
}

impl Family for Binomial {
    fn statistics_len(&self) -> usize {
        2
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        let mut outcomes = self.outcomes(block);
        outcomes.reshape(2, block.rows());
        weights.add_products(&outcomes, statistics);
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        for (chance, [successes, failures]) in self.chances.iter_mut().zip(statistics.as_chunks().0)
        {
            if successes + failures > 0.0 && !frozen.contains("chances") {
                *chance = successes / (successes + failures);
            }
        }
        Ok(Vec::new())
    }

    fn select(&mut self, types: &[usize]) {
        self.chances = selected(&self.chances, types);
    }

    fn at(&self, predictors: &[f64]) -> Option<Box<dyn Family>> {
        let trials = *predictors.get(self.trials_from?)? as u64;
        Some(Box::new(Self { trials, trials_from: None, chances: self.chances.clone() }))
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        let binomial = rand_distr::Binomial::new(self.trials, self.chances[index]);
        row[0] = binomial.map_or(0, |binomial| binomial.sample(rng)) as f64;
    }

    fn mean(&self, index: usize, _column: usize) -> f64 {
        self.trials as f64 * self.chances[index]
    }

    fn cdf(&self, index: usize, _column: usize, value: f64) -> f64 {
        let (successes, trials) = (value.floor(), self.trials as f64);
        match successes {
            ..0.0 => 0.0,
            _ if successes >= trials => 1.0,
            _ => beta_cdf(trials - successes, successes + 1.0, 1.0 - self.chances[index]),
        }
    }

    fn support(&self, _column: usize) -> Support {
        Support::Counts
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let types = self.chances.iter().zip(statistics.as_chunks().0);
        let scores = types
            .map(|(chance, [successes, failures])| successes - chance * (successes + failures));
        Some(scores.flat_map(|score| [score, -score]).collect())
    }
}

impl Linked for Binomial {
    fn link(&self) -> (Link, &'static str) {
        (Link::Logit, "chances")
    }

    fn locations(&self, index: usize) -> Vec<f64> {
        vec![self.log_odds(index)]
    }

    fn shift(&mut self, index: usize, shifts: &[f64]) {
        self.chances[index] = (1.0 + (-self.log_odds(index) - shifts[0]).exp()).recip();
    }

    fn add_shifted(&self, block: &Block, shifts: &Table, logs: &mut [f64]) {
        let (features, usual) = (self.features(block), self.log_odds(0));
        let odds: Vec<f64> = shifts.line(0).iter().map(|shift| usual + shift).collect();
        let mut rests: Vec<f64> = odds.iter().map(|odds| -odds.abs()).collect();
        exp_in_place(&mut rests);
        ln_1p_in_place(&mut rests);
        let (failures, orders) = (features.line(1), features.line(2));
        add_present(block, logs, |row, y| {
            orders[row] + y * (odds[row].min(0.0) - rests[row])
                - failures[row] * (odds[row].max(0.0) + rests[row])
        });
    }

    fn derive(
        &self,
        block: &Block,
        shifts: &Table,
        weights: &Table,
        derivatives: &mut Table,
        sums: &mut [f64],
    ) {
        let (outcomes, odds) = (self.outcomes(block), exponentials(self.log_odds(0), shifts));
        let score = write_derivatives(block, weights, derivatives, |row, y| {
            let failure = (1.0 + odds[row]).recip();
            let expected = (y + outcomes.line(1)[row]) * (odds[row] * failure);
            [y - expected, expected * failure]
        });
        // The successes beyond those expected, in no more trials.
        sums[0] += score;
        sums[1] -= score;
    }
}

evo_core::deserialize_checked! {
    #[serde(deny_unknown_fields)]
    Binomial { trials: u64, #[serde(default)] trials_from: Option<usize>, chances: Vec<f64> }
        => Self::new(trials, chances).map(|fixed| Self { trials_from, ..fixed })
}

impl Listed for Binomial {
    const ENTRY: Entry = Entry {
        names: &["binomial"],
        about: "Successes in a number of trials: binomial(12) or binomial(COL)",
        support: Support::Counts,
        is_joint: false,
        keys: &[("trials", KeyForm::Dependent), ("chances", KeyForm::Numbers)],
    };

    fn template(_: BlockShape) -> Result<Self> {
        Self::standard(1)
    }

    fn estimates(&self) -> Vec<Estimate> {
        vec![Scope::Column(0).has("chance", self.chances.clone()).within(Bounds::Share)]
    }
}
