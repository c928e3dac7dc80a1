//! The ecological reading of a mixture: species that compete for resources.

mod abundances;
mod dynamics;
mod fitness;
mod traits;

pub use abundances::{Equilibrium, EquilibriumOptions, MAX_FLOW_DURATION};
pub use dynamics::{AbundanceChange, Dynamics, Generation, TraitChange};
use evo_core::{Error, LogSimplex, Observations, Reason, Result, Simplex};
use evo_fit::{Distributions, Family, MAX_TYPES};

use crate::{Expectation, Mixture};

/// A species below this abundance counts as extinct. It is still followed, and can come back.
pub const EXTINCT_ABUNDANCE: f64 = 1e-9;

/// Species with abundances and traits, which share out weighted resources by how well each can use them.
///
/// Read as inference, this is a mixture model on its data, and its dynamics are EM.
///
/// ```
/// use evo_ecology::{Community, Dynamics, Gaussian, Mixture, Observations};
///
/// let seeds = Observations::from_series([-2.2, -2.0, -1.8, 1.8, 2.0, 2.2])?;
/// let finches = Mixture::new([0.9, 0.1], Gaussian::univariate(&[-0.5, 0.5], &[1.0, 1.0])?)?;
/// let mut community = Community::new(finches, &seeds)?;
/// community.evolve(&Dynamics::default(), 1000)?;
/// assert!((community.species().means()[1][0] - 2.0).abs() < 1e-9);
/// # Ok::<(), evo_ecology::Error>(())
/// ```
#[doc(alias("EM", "competition", "expectation maximization"))]
#[derive(Clone, Debug)]
pub struct Community<'a, F> {
    resources: &'a Observations,
    state: State<F>,
    history: Vec<f64>,
}

/// The species, with what one pass over the resources says about them.
#[derive(Clone, Debug)]
struct State<F> {
    mixture: Mixture<F>,
    /// The mixture's weights, in a form that does not underflow.
    log_abundances: LogSimplex,
    expectation: Expectation,
}

impl<F: Family + Clone> State<F> {
    fn new(log_abundances: LogSimplex, species: F, resources: &Observations) -> Result<Self> {
        let mixture = Mixture::new(log_abundances.to_simplex(), species)?;
        Ok(Self { expectation: mixture.expect(resources)?, mixture, log_abundances })
    }

    fn with_abundances(
        &self,
        log_abundances: LogSimplex,
        resources: &Observations,
    ) -> Result<Self> {
        Self::new(log_abundances, self.mixture.family().clone(), resources)
    }

    /// How much of the resources each species takes.
    fn intakes(&self) -> &[f64] {
        self.expectation.statistics.sizes()
    }

    fn supply(&self) -> f64 {
        self.intakes().iter().sum()
    }

    fn log_utilization(&self) -> f64 {
        self.expectation.log_likelihood / self.supply()
    }

    /// A change in the log utilization that rounding alone can make.
    fn rounding(&self) -> f64 {
        1e-13 * self.log_utilization().abs().max(1.0)
    }
}

impl<'a, F: Family + Clone> Community<'a, F> {
    /// Puts at most [`MAX_TYPES`] species on resources. A resource that none of them can use is an error.
    pub fn new(species: Mixture<F>, resources: &'a Observations) -> Result<Self> {
        Error::check_size("species", species.weights().len(), MAX_TYPES)?;
        if species.coefficients().is_some() {
            return Err(Reason::Unsupported
                .error("the abundances of a community cannot depend on predictors"));
        }
        let state = State::new(species.weights().to_log(), species.family().clone(), resources)?;
        Ok(Self { resources, history: vec![state.log_utilization()], state })
    }

    /// The community as a model.
    pub fn mixture(&self) -> &Mixture<F> {
        &self.state.mixture
    }

    /// The relative abundance of each species. Read as inference, these are the mixture's weights.
    pub fn abundances(&self) -> &Simplex {
        self.mixture().weights()
    }

    /// The traits of the species, which say how well each uses any resource.
    pub fn species(&self) -> &F {
        self.mixture().family()
    }

    /// Each species' share of each resource. Read as inference, these are the responsibilities.
    #[doc(alias("resource share", "responsibility"))]
    pub fn shares(&self) -> Result<Distributions> {
        self.mixture().shares(self.resources)
    }

    /// The mean over resources of the log of how well the community uses them. No dynamics here lower it.
    ///
    /// Its negative is the global cost function. Read as inference, it is the log likelihood of a row, on average.
    #[doc(alias("cost function", "Lyapunov"))]
    pub fn log_utilization(&self) -> f64 {
        self.state.log_utilization()
    }

    /// [`Self::log_utilization`] at the start, and after each generation or other change.
    pub fn history(&self) -> &[f64] {
        &self.history
    }

    /// The species below [`EXTINCT_ABUNDANCE`]. Read as inference, these are dead components.
    pub fn extinct(&self) -> Vec<usize> {
        let abundances = self.abundances();
        (0..abundances.len()).filter(|&index| abundances[index] < EXTINCT_ABUNDANCE).collect()
    }

    fn advance_to(&mut self, state: State<F>) {
        self.history.push(state.log_utilization());
        self.state = state;
    }
}
