//! How abundances change while traits stand still: in one step, in continuous time, or all the way.

use evo_core::nalgebra::{DMatrix, DVector};
use evo_core::{Block, Error, LogSimplex, Observations, Result, log_add_exp};
use evo_fit::{Family, fold_blocks};

use super::fitness::RESOLVED;
use super::{Community, State};

/// The longest time that one call of [`Community::flow`] covers.
pub const MAX_FLOW_DURATION: f64 = 1e6;

/// When [`Community::equilibrate`] stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EquilibriumOptions {
    /// The log fitness that no species present may exceed.
    pub tolerance: f64,
    /// The most rounds, each of a replicator step and a Newton step.
    pub max_rounds: usize,
}

impl Default for EquilibriumOptions {
    fn default() -> Self {
        Self { tolerance: 1e-12, max_rounds: 2000 }
    }
}

/// How near [`Community::equilibrate`] came.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Equilibrium {
    /// [`Community::certificate`]. It stays above the tolerance if a species of abundance 0 could invade.
    pub certificate: f64,
    /// The rounds that it took.
    pub rounds: usize,
    /// False if the rounds ran out first.
    pub converged: bool,
}

impl<F: Family + Clone> Community<'_, F> {
    /// Multiplies each abundance by its fitness: one replicator step. Read as inference, it is EM for the weights.
    pub fn compete(&mut self) -> Result<()> {
        let next = self.state.replicated(self.resources)?;
        self.advance_to(self.state.with_abundances(next, self.resources)?);
        Ok(())
    }

    /// The game dynamics: each abundance changes at the rate abundance × (fitness − 1).
    pub fn velocity(&self) -> Vec<f64> {
        let species = self.state.intakes().iter().zip(self.abundances().iter());
        let supply = self.state.supply();
        species.map(|(intake, abundance)| intake / supply - abundance).collect()
    }

    /// Follows [`Self::velocity`] for a time, to about five digits.
    pub fn flow(&mut self, duration: f64) -> Result<()> {
        let requirement = format!("from 0 to {MAX_FLOW_DURATION}");
        Error::check_each("the duration", &[duration], &requirement, |time| {
            (0.0..=MAX_FLOW_DURATION).contains(&time)
        })?;
        self.advance_to(self.state.flowed(duration, self.resources)?);
        Ok(())
    }

    /// Takes the abundances to where every survivor has fitness 1: the best weights for these components.
    pub fn equilibrate(&mut self, options: &EquilibriumOptions) -> Result<Equilibrium> {
        let (state, rounds, converged) = self.state.equilibrated(options, self.resources)?;
        self.advance_to(state);
        Ok(Equilibrium { certificate: self.certificate()?, rounds, converged })
    }
}

fn reweighted(
    abundances: &LogSimplex,
    log_factors: impl IntoIterator<Item = f64>,
) -> Result<LogSimplex> {
    let mut next = abundances.clone();
    next.reweight(&log_factors.into_iter().collect::<Vec<f64>>())?;
    Ok(next)
}

/// The logs of (1 − `share`) a + `share` b.
fn blend(a: f64, b: f64, share: f64) -> f64 {
    log_add_exp((-share).ln_1p() + a, share.ln() + b)
}

impl<F: Family + Clone> State<F> {
    pub(super) fn replicated(&self, resources: &Observations) -> Result<LogSimplex> {
        reweighted(&self.log_abundances, self.log_fitness(resources)?)
    }

    /// Shu and Osher's third-order scheme. It only averages short replicator steps, so utilization cannot fall.
    pub(super) fn flowed(&self, duration: f64, resources: &Observations) -> Result<Self> {
        const STEPS_IN_UNIT_TIME: f64 = 16.0;
        let steps = (duration * STEPS_IN_UNIT_TIME).ceil();
        let mut state = self.clone();
        for _ in 0..steps as usize {
            let start = state.log_abundances.clone();
            for share in [1.0, 0.25, 2.0 / 3.0] {
                let growth = state
                    .log_fitness(resources)?
                    .into_iter()
                    .map(|log| blend(0.0, log, duration / steps));
                let ahead = reweighted(&state.log_abundances, growth)?;
                let logs: Vec<f64> =
                    start.iter().zip(ahead.iter()).map(|(&a, &b)| blend(a, b, share)).collect();
                state = state.with_abundances(LogSimplex::from_log_weights(&logs)?, resources)?;
            }
        }
        Ok(state)
    }

    /// The state at equilibrium, the rounds taken, and whether they were enough.
    pub(super) fn equilibrated(
        &self,
        options: &EquilibriumOptions,
        resources: &Observations,
    ) -> Result<(Self, usize, bool)> {
        Error::check_non_negative("the tolerance", &[options.tolerance])?;
        let (mut state, mut rounds) = (self.clone(), 0);
        loop {
            let log_fitness = state.log_fitness(resources)?;
            let mut species = log_fitness.iter().zip(state.log_abundances.iter());
            let converged = species
                .all(|(&fitness, &log)| fitness <= options.tolerance || log == f64::NEG_INFINITY);
            if converged || rounds == options.max_rounds {
                return Ok((state, rounds, converged));
            }
            state = state
                .with_abundances(reweighted(&state.log_abundances, log_fitness)?, resources)?;
            state = state.leap(resources)?.unwrap_or(state);
            rounds += 1;
        }
    }

    /// A Newton step in the relative changes of abundance, since replication alone crawls between similar species.
    ///
    /// Coleman and Li's term on the diagonal keeps a dying species from being sent below 0.
    fn leap(&self, resources: &Observations) -> Result<Option<Self>> {
        const HALVINGS: i32 = 8;
        let abundances =
            DVector::from_column_slice(self.mixture.weights()).map(|share| share.max(RESOLVED));
        let growth = DVector::from_vec(self.log_fitness(resources)?)
            .map(|log| log.min(-RESOLVED.ln()).exp_m1());
        let barrier =
            abundances.zip_map(&growth, |abundance, growth| abundance * (growth.abs() + 1e-14));
        let Some(curvature) =
            (self.overlaps(resources)? + DMatrix::from_diagonal(&barrier)).cholesky()
        else {
            return Ok(None);
        };
        let changes = curvature.solve(&abundances.component_mul(&growth));
        for fraction in (0..HALVINGS).map(|halvings| 0.5f64.powi(halvings)) {
            let log_factors = changes.iter().map(|change| (fraction * change).max(-0.99).ln_1p());
            let next =
                self.with_abundances(reweighted(&self.log_abundances, log_factors)?, resources)?;
            if next.log_utilization() >= self.log_utilization() - self.rounding() {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }

    /// The mean over resources of the product of each two species' shares, in the lower triangle.
    fn overlaps(&self, resources: &Observations) -> Result<DMatrix<f64>> {
        let species = self.log_abundances.len();
        let zeros = || DMatrix::zeros(species, species);
        let pieces = fold_blocks(
            self.mixture.family(),
            &self.log_abundances,
            resources,
            |_| zeros(),
            |sums, _, _, weights, table| {
                let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
                table.reweight_rows(&roots, &mut [0.0; Block::MAX_ROWS][..roots.len()]);
                table.add_lower_products(roots.len(), sums.as_mut_slice());
                Ok(())
            },
        )?;
        Ok(pieces.into_iter().fold(zeros(), |total, piece| total + piece).transpose()
            / self.supply())
    }
}
