use evo_core::{Error, Likelihood, Observations, Result, Simplex, StochasticMatrix};

use crate::predictors::Moving;
use crate::{Coefficients, Family, Frozen, Parameters, Product, Statistics};

/// A type with less than this share of the data keeps its parameters, since its sums are mostly rounding.
const NEGLIGIBLE_SHARE: f64 = 1e-12;

/// The M step of one iteration. It respects frozen parameters, adds the prior, and notes what went wrong.
#[derive(Debug)]
pub struct Update<'a> {
    frozen: &'a Frozen,
    prior: Option<&'a Prior>,
    pub(super) log_prior: f64,
    pub(super) sizes: Vec<f64>,
    pub(super) collapsed: Vec<usize>,
    /// If it is there, nothing moves, and it gets the gradient in each coordinate with the parameter's name.
    pub(super) scores: Option<Vec<(String, f64)>>,
}

/// A conjugate prior as imaginary rows, so that it suits every family and has the data's units.
#[derive(Clone, Debug)]
pub(super) struct Prior {
    rows: Observations,
    strength: f64,
}

impl Prior {
    pub fn new(data: &Observations, strength: f64) -> Result<Self> {
        const ROWS: usize = 1024;
        let counted: Vec<usize> = (0..data.rows()).filter(|&row| data.weight(row) > 0.0).collect();
        let runs: Vec<_> =
            counted.iter().step_by(counted.len().div_ceil(ROWS)).map(|&row| row..row + 1).collect();
        let shares = Simplex::from_weights(
            runs.iter().map(|run| data.weight(run.start)).collect::<Vec<_>>(),
        )?;
        let weights: Vec<f64> = shares.iter().map(|share| share * strength).collect();
        Ok(Self { rows: data.subsample(&runs)?.with_weights(weights)?, strength })
    }

    fn log_density(&self, family: &impl Likelihood) -> Result<f64> {
        let logs = family.log_likelihoods(&self.rows)?;
        // A row that a type cannot produce says nothing about how its parameters should move.
        let finite = logs.iter().enumerate().filter(|(_, log)| log.is_finite());
        Ok(finite.map(|(entry, log)| self.rows.weight(entry % logs.nrows()) * log).sum())
    }
}

impl<'a> Update<'a> {
    /// An update without a prior.
    pub fn new(frozen: &'a Frozen) -> Self {
        Self::with_prior(frozen, None)
    }

    pub(super) fn with_prior(frozen: &'a Frozen, prior: Option<&'a Prior>) -> Self {
        Self {
            frozen,
            prior,
            log_prior: 0.0,
            sizes: Vec::new(),
            collapsed: Vec::new(),
            scores: None,
        }
    }

    /// Whether a parameter keeps its value.
    pub fn is_frozen(&self, name: &str) -> bool {
        self.frozen.contains(name)
    }

    /// Whether the step is taken only for the gradient, which this update reads off the counts that it is given.
    pub fn is_scoring(&self) -> bool {
        self.scores.is_some()
    }

    /// Notes a gradient if that is the job, and returns whether it is.
    fn note<I: IntoIterator<Item = f64>>(
        &mut self,
        name: &str,
        gradient: impl FnOnce() -> I,
    ) -> bool {
        let extend = |scores: &mut Vec<_>| {
            scores.extend(gradient().into_iter().map(|score| (name.into(), score)))
        };
        self.scores.as_mut().map(extend).is_some()
    }

    /// The types that would have collapsed, and so kept their width.
    pub fn collapsed(&self) -> &[usize] {
        &self.collapsed
    }

    /// Moves a family to the maximum for its statistics.
    pub fn family(&mut self, family: &mut impl Family, mut statistics: Statistics) -> Result<()> {
        let expected = family.types() * family.statistics_len();
        Error::check_shape("the number of statistics", expected, statistics.values.len())?;
        self.sizes = statistics.sizes().to_vec();
        let negligible = NEGLIGIBLE_SHARE * self.sizes.iter().sum::<f64>();
        let types = statistics.values.chunks_mut(family.statistics_len().max(1)).zip(&self.sizes);
        types.filter(|&(_, &size)| size < negligible).for_each(|(sums, _)| sums.fill(0.0));
        if let Some(prior) = self.prior {
            self.log_prior += prior.log_density(family)?;
            statistics.merge(&Statistics::of(family, &prior.rows)?);
        }
        if let Some(scores) = &mut self.scores {
            let names = Product::new(vec![family.boxed()])?.coordinates(&Frozen::default())?.names;
            scores.extend(
                names
                    .into_iter()
                    .map(String::from)
                    .zip(family.gradient(statistics.values()).unwrap_or_default()),
            );
            return Ok(());
        }
        let collapses = family.maximize(statistics.values(), self.frozen)?;
        self.collapsed.extend(collapses.iter().map(|collapse| collapse.index));
        Ok(())
    }

    /// Moves probabilities to their expected counts. Without any counts they stay.
    pub fn simplex(&mut self, name: &str, simplex: &mut Simplex, counts: &[f64]) -> Result<()> {
        if let Some(moved) = self.moved(name, simplex, counts)? {
            *simplex = moved;
        }
        Ok(())
    }

    fn moved(&mut self, name: &str, simplex: &Simplex, counts: &[f64]) -> Result<Option<Simplex>> {
        Error::check_shape("the number of counts", simplex.len(), counts.len())?;
        if self.is_frozen(name) {
            return Ok(None);
        }
        let counts = self.counts_with_prior(simplex, counts);
        let total: f64 = counts.iter().sum();
        let gradient = || counts.iter().zip(simplex.iter()).map(|(count, p)| count - total * p);
        let moves = !self.note(name, gradient) && total >= f64::MIN_POSITIVE;
        moves.then(|| Simplex::from_weights(counts)).transpose()
    }

    /// Moves each row of a matrix to its expected counts, which lie row after row.
    pub fn stochastic(
        &mut self,
        name: &str,
        matrix: &mut StochasticMatrix,
        counts: &[f64],
    ) -> Result<()> {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        Error::check_shape("the number of counts", rows.len() * columns, counts.len())?;
        let moved = rows
            .iter()
            .zip(counts.chunks(columns))
            .map(|(row, counts)| Ok(self.moved(name, row, counts)?.unwrap_or_else(|| row.clone())));
        *matrix = StochasticMatrix::from_simplices(moved.collect::<Result<_>>()?)?;
        Ok(())
    }

    /// Moves probabilities that depend on predictors: those at the centres, and then their coefficients, by these names.
    ///
    /// `sums` are those of each row of probabilities in turn.
    #[doc(hidden)]
    pub fn logit(
        &mut self,
        names: [&str; 2],
        rows: &mut [Simplex],
        coefficients: &mut Coefficients,
        mut sums: Vec<f64>,
    ) -> Result<()> {
        let len = coefficients.sums_len();
        let has_prior = self.prior.is_some();
        for (index, row) in rows.iter().enumerate().filter(|_| has_prior) {
            let counts = self.counts_with_prior(row, &vec![0.0; row.len()]);
            coefficients.add_counts_at_centres(
                index,
                row,
                &counts,
                &mut sums[index * len..][..len],
            );
        }
        if self.note(names[0], || {
            (0..rows.len()).flat_map(|index| coefficients.intercept_scores(index, &sums))
        }) {
            self.note(names[1], || coefficients.gradient(&sums, &[]));
            return Ok(());
        }
        let [intercepts, slopes] = names.map(|name| !self.is_frozen(name));
        let shifts =
            coefficients.step(&sums, &[], Moving { intercepts, slopes, is_quadratic: false })?;
        for (row, shifts) in rows.iter_mut().zip(shifts).filter(|_| intercepts) {
            *row = Coefficients::shifted(row, &shifts)?;
        }
        Ok(())
    }

    /// The counts plus the prior's, for a model with an M step of its own. A probability of 0 gets none.
    pub fn counts_with_prior(&mut self, simplex: &Simplex, counts: &[f64]) -> Vec<f64> {
        let Some(prior) = self.prior else { return counts.to_vec() };
        let possible = simplex.iter().filter(|&&p| p > 0.0);
        let extra = prior.strength / possible.clone().count() as f64;
        self.log_prior += extra * possible.map(|p| p.ln()).sum::<f64>();
        let with_prior = |(&count, &p): (&f64, &f64)| if p > 0.0 { count + extra } else { count };
        counts.iter().zip(simplex.iter()).map(with_prior).collect()
    }
}
