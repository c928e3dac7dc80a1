use std::borrow::Cow;

use evo_core::{Abundances, Error, Fitness, LogSimplex, Mutation, Order, Result, Simplex};

/// A population that is selected and then mutates, one generation at a time, in constant memory.
///
/// Read as inference, this is prediction in a hidden Markov model: after t observations, the population is the
/// distribution of state t + 1. It starts as the distribution of the first state.
///
/// ```
/// use evo_hmm::{ReplicatorMutator, Simplex, StochasticMatrix};
///
/// let mutation = StochasticMatrix::new(&[[0.9, 0.1], [0.2, 0.8]])?;
/// let mut population = ReplicatorMutator::new(&Simplex::uniform(2)?, mutation)?;
/// population.observe(&[0.75, 0.25].map(f64::ln))?;
/// assert!((population.frequencies()[0] - 0.725).abs() < 1e-12);
/// # Ok::<(), evo_hmm::Error>(())
/// ```
#[doc(alias("prediction", "predictor", "online", "streaming"))]
pub type ReplicatorMutator<M> = Dual<M, false>;

/// A population that mutates and is then selected, one generation at a time, in constant memory.
///
/// Read as inference, this is filtering in a hidden Markov model: after t observations, the population is the
/// distribution of state t. It starts one transition before the first state.
#[doc(alias("filter", "filtering", "forward algorithm"))]
pub type MutatorReplicator<M> = Dual<M, true>;

/// A [`ReplicatorMutator`] or a [`MutatorReplicator`]: one trajectory, seen at either of two phases.
///
/// `From` converts each into the other, and the trajectory goes on unbroken. A replicator-mutator has mutated
/// already, so as a mutator-replicator it shows the same frequencies until its next step, which only selects.
#[derive(Clone, Debug, PartialEq)]
pub struct Dual<M, const MUTATES_FIRST: bool> {
    population: Abundances,
    /// What is shown to a fitness that does not look at the frequencies.
    initial: LogSimplex,
    mutation: M,
    awaits_selection: bool,
    generation: usize,
    log_evidence: f64,
}

impl<M: Mutation, const MUTATES_FIRST: bool> Dual<M, MUTATES_FIRST> {
    /// A population in generation 0.
    pub fn new(initial: &Simplex, mutation: M) -> Result<Self> {
        Error::check_shape("the number of types in the mutation", initial.len(), mutation.types())?;
        Ok(Self {
            population: Abundances::new(initial),
            initial: initial.to_log(),
            mutation,
            awaits_selection: !MUTATES_FIRST,
            generation: 0,
            log_evidence: 0.0,
        })
    }

    /// Lives one generation under any fitness, which may depend on the frequencies. Returns the log mean fitness.
    ///
    /// After an error the population awaits selection, and the generation can be tried again.
    pub fn step(&mut self, fitness: &(impl Fitness + ?Sized)) -> Result<f64> {
        self.breed()?;
        let seen = if fitness.depends_on_frequencies() {
            self.log_frequencies()
        } else {
            Cow::Borrowed(&self.initial)
        };
        let log_fitness = fitness.log_fitness(self.generation, &seen)?;
        self.observe(&log_fitness)
    }

    /// [`Self::step`] with each type's log fitness at hand.
    ///
    /// Read as inference, it takes the log likelihoods of one observation, and returns its log evidence. A missing
    /// observation is all zeros.
    #[doc(alias("update", "forward"))]
    pub fn observe(&mut self, log_fitness: &[f64]) -> Result<f64> {
        self.breed()?;
        let selected = self.population.reweight(log_fitness);
        let log_mean_fitness =
            selected.map_err(|error| error.in_generation(self.generation + 1))?;
        self.awaits_selection = false;
        self.generation += 1;
        self.log_evidence += log_mean_fitness;
        if !MUTATES_FIRST {
            self.breed()?;
        }
        Ok(log_mean_fitness)
    }

    /// The frequency of each type. Read as inference, the probability of each state.
    pub fn frequencies(&self) -> Simplex {
        self.population.to_simplex()
    }

    /// The frequencies in logs, where no type is lost to underflow.
    pub fn log_frequencies(&self) -> Cow<'_, LogSimplex> {
        self.population.to_log()
    }

    /// The mechanism of mutation.
    pub fn mutation(&self) -> &M {
        &self.mutation
    }

    /// The number of generations lived. Read as inference, the number of observations.
    pub fn generation(&self) -> usize {
        self.generation
    }

    /// The log of the population's growth so far. Read as inference, the log likelihood of all observations.
    pub fn log_evidence(&self) -> f64 {
        self.log_evidence
    }

    pub(super) fn abundances(&self) -> &Abundances {
        &self.population
    }

    pub(super) fn breed(&mut self) -> Result<()> {
        if !self.awaits_selection {
            self.population.mutate(&self.mutation)?;
            self.awaits_selection = true;
        }
        Ok(())
    }

    fn seen_at<const PHASE: bool>(self) -> Dual<M, PHASE> {
        let Self { population, initial, mutation, awaits_selection, generation, log_evidence } =
            self;
        Dual { population, initial, mutation, awaits_selection, generation, log_evidence }
    }
}

impl<M: Mutation> MutatorReplicator<M> {
    /// A population that is seen after each selection, whichever comes first.
    pub(super) fn in_order(initial: &Simplex, mutation: M, order: Order) -> Result<Self> {
        Ok(Self { awaits_selection: order == Order::SelectFirst, ..Self::new(initial, mutation)? })
    }
}

impl<M: Mutation> From<MutatorReplicator<M>> for ReplicatorMutator<M> {
    fn from(mut filter: MutatorReplicator<M>) -> Self {
        // Breeding fails only if the mechanism changes its size, and the next step reports that.
        filter.breed().ok();
        filter.seen_at()
    }
}

impl<M: Mutation> From<ReplicatorMutator<M>> for MutatorReplicator<M> {
    fn from(predictor: ReplicatorMutator<M>) -> Self {
        predictor.seen_at()
    }
}
