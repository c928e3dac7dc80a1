use evo_core::random::Random;
use evo_core::{Block, Error, Likelihood, Observations, Result, Simplex, StochasticMatrix, Table};
use rand::RngExt;

use super::link::{Link, Linked, add_present};
use super::listed::{BlockShape, Entry, Estimate, KeyForm, Listed, Scope};
use super::selected;
use crate::{Bounds, Coefficients, Collapse, Family, Frozen, Parameters, Support, Visitor};

/// Symbols numbered from 0, with a row of probabilities for each type.
#[doc(alias("multinomial", "discrete", "latent class"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Categorical {
    probabilities: StochasticMatrix,
    /// For each type, the log of each symbol's probability, and then a 0 for the missing cell.
    #[cfg_attr(feature = "serde", serde(skip))]
    logs: Vec<Vec<f64>>,
    /// Each type's running sums, so that a draw or a quantile need not read every symbol.
    #[cfg_attr(feature = "serde", serde(skip))]
    running: Vec<Vec<f64>>,
}

impl Categorical {
    /// The most symbols that a search takes.
    pub const MAX_SYMBOLS: usize = 100_000;

    /// Takes each type's probabilities of the symbols.
    pub fn new(probabilities: &[impl AsRef<[f64]>]) -> Result<Self> {
        Ok(StochasticMatrix::new(probabilities)?.into())
    }

    /// One type with equal probabilities: what a search needs to know the family.
    pub fn standard(symbols: usize) -> Result<Self> {
        Error::check_size("symbols", symbols, Self::MAX_SYMBOLS)?;
        Ok(StochasticMatrix::from_simplices(vec![Simplex::uniform(symbols)?])?.into())
    }

    /// Each type's probabilities of the symbols.
    pub fn probabilities(&self) -> &StochasticMatrix {
        &self.probabilities
    }

    fn symbols(&self) -> usize {
        self.probabilities.columns()
    }

    /// Each row's place in a line of [`Self::logs`].
    fn places(&self, block: &Block) -> Vec<u32> {
        let missing = self.symbols() as f64;
        // Adding 2⁵² leaves a small whole number in the low bits, which vectorizes where a cast does not.
        let place = |&value: &f64| {
            (if value < missing { value } else { missing } + (1u64 << 52) as f64).to_bits() as u32
        };
        block.column(0).iter().map(place).collect()
    }
}

impl From<StochasticMatrix> for Categorical {
    fn from(probabilities: StochasticMatrix) -> Self {
        let logs =
            probabilities.rows().iter().map(|row| [&row.to_log(), &[0.0][..]].concat()).collect();
        let add = |sum: &mut f64, probability: &f64| {
            *sum += probability;
            Some(*sum)
        };
        let running =
            probabilities.rows().iter().map(|row| row.iter().scan(0.0, add).collect()).collect();
        Self { probabilities, logs, running }
    }
}

impl Likelihood for Categorical {
    fn types(&self) -> usize {
        self.logs.len()
    }

    fn columns(&self) -> usize {
        1
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        let places = self.places(block);
        for (index, logs) in self.logs.iter().enumerate() {
            for (cell, places) in table.cells_mut(index).iter_mut().zip(places.as_chunks::<8>().0) {
                *cell = std::array::from_fn(|lane| cell[lane] + logs[places[lane] as usize]);
            }
        }
    }

    fn check_domain(&self, data: &Observations, column: usize) -> Result<()> {
        let last = self.symbols() - 1;
        data.check_whole(column, last as f64, &format!("a symbol: a whole number from 0 to {last}"))
    }
}

impl Parameters for Categorical {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.stochastic("probabilities", &mut self.probabilities)?;
        *self = self.probabilities.clone().into();
        Ok(())
    }
}

impl Family for Categorical {
    fn statistics_len(&self) -> usize {
        self.symbols() + 1
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        let places = self.places(block);
        for (index, counts) in statistics.chunks_mut(self.statistics_len()).enumerate() {
            for (&place, weight) in places.iter().zip(weights.line(index)) {
                counts[place as usize] += weight;
            }
        }
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        if !frozen.contains("probabilities") {
            let types = self
                .probabilities
                .rows()
                .iter()
                .zip(statistics.chunks_exact(self.statistics_len()));
            let rows = types.map(|(old, counts)| {
                Simplex::from_weights(&counts[..old.len()]).unwrap_or_else(|_| old.clone())
            });
            *self = StochasticMatrix::from_simplices(rows.collect())?.into();
        }
        Ok(Vec::new())
    }

    fn select(&mut self, types: &[usize]) {
        if let Ok(probabilities) =
            StochasticMatrix::from_simplices(selected(self.probabilities.rows(), types))
        {
            *self = probabilities.into();
        }
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        let running = &self.running[index];
        let point = rng.random::<f64>() * running[running.len() - 1];
        row[0] = running.partition_point(|&sum| sum <= point) as f64;
    }

    fn mean(&self, index: usize, _column: usize) -> f64 {
        self.probabilities[index].iter().enumerate().map(|(symbol, p)| symbol as f64 * p).sum()
    }

    fn cdf(&self, index: usize, _column: usize, value: f64) -> f64 {
        if value >= 0.0 {
            self.running[index][(value as usize).min(self.symbols() - 1)]
        } else {
            0.0
        }
    }

    fn probability(&self, index: usize, _column: usize, value: f64) -> f64 {
        let is_symbol = value >= 0.0 && value.fract() == 0.0;
        self.probabilities[index].get(value as usize).filter(|_| is_symbol).copied().unwrap_or(0.0)
    }

    fn support(&self, _column: usize) -> Support {
        Support::Symbols(self.symbols())
    }

    fn gradient(&self, statistics: &[f64]) -> Option<Vec<f64>> {
        let types =
            self.probabilities.rows().iter().zip(statistics.chunks_exact(self.statistics_len()));
        let by_type = types.flat_map(|(row, counts)| {
            let total: f64 = counts[..row.len()].iter().sum();
            row.iter().zip(counts).map(move |(p, count)| count - total * p)
        });
        Some(by_type.collect())
    }
}

impl Categorical {
    /// The first type's probabilities in each row, and the log of what its shifted ones were divided by.
    fn shifted(&self, shifts: &Table) -> (Table, Vec<f64>) {
        let (mut table, mut log_totals) = (shifts.copy(), vec![0.0; shifts.rows()]);
        for symbol in 0..self.symbols() {
            table.line_mut(symbol).iter_mut().for_each(|shift| *shift += self.logs[0][symbol]);
        }
        table.reweight_rows(&vec![1.0; shifts.rows()], &mut log_totals);
        (table, log_totals)
    }
}

impl Linked for Categorical {
    fn link(&self) -> (Link, &'static str) {
        (Link::Logit, "probabilities")
    }

    fn locations(&self, index: usize) -> Vec<f64> {
        self.logs[index][..self.symbols()].iter().map(|log| log - self.logs[index][0]).collect()
    }

    fn shift(&mut self, index: usize, shifts: &[f64]) {
        let mut rows = self.probabilities.rows().to_vec();
        if let Ok(row) = Coefficients::shifted(&rows[index], shifts) {
            rows[index] = row;
        }
        if let Ok(probabilities) = StochasticMatrix::from_simplices(rows) {
            *self = probabilities.into();
        }
    }

    fn add_shifted(&self, block: &Block, shifts: &Table, logs: &mut [f64]) {
        let (_, log_totals) = self.shifted(shifts);
        add_present(block, logs, |row, y| {
            self.logs[0][y as usize] + shifts.line(y as usize)[row] - log_totals[row]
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
        let mut counts = Table::new(self.symbols(), block.rows());
        for (row, &symbol) in block.column(0).iter().enumerate().filter(|(_, y)| !y.is_nan()) {
            counts.line_mut(symbol as usize)[row] = weights.line(0)[row];
        }
        Coefficients::derive_categories(
            1..self.symbols(),
            &self.shifted(shifts).0,
            &counts,
            derivatives,
        );
        // The counts beyond those expected, in no more rows.
        for symbol in 1..self.symbols() {
            let score: f64 = derivatives.line(symbol - 1).iter().sum();
            sums[symbol] += score;
            sums[0] -= score;
        }
    }
}

evo_core::deserialize_checked! {
    #[serde(deny_unknown_fields)]
    Categorical { probabilities: StochasticMatrix } => Ok(probabilities.into())
}

impl Listed for Categorical {
    const ENTRY: Entry = Entry {
        names: &["categorical"],
        about: "Symbols in no order",
        support: Support::Symbols(0),
        is_joint: false,
        keys: &[("probabilities", KeyForm::Distributions)],
    };

    fn template(block: BlockShape) -> Result<Self> {
        Self::standard(block.symbols)
    }

    fn estimates(&self) -> Vec<Estimate> {
        let types = self.probabilities().rows();
        let of_symbol = |place| {
            Scope::Symbol(place)
                .has("probability", types.iter().map(|shares| shares[place]))
                .within(Bounds::Share)
        };
        (0..self.probabilities().columns()).map(of_symbol).collect()
    }
}
