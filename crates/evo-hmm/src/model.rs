use evo_core::{Error, Likelihood, Observations, Result, Simplex, StochasticMatrix};
use evo_fit::{Family, Sample};

use crate::engine::Chain;

/// A hidden Markov model: states that change by a matrix, each with a likelihood of the observations.
///
/// Read as evolution, the states are types, the transitions are mutation, and the likelihood is fitness. `F` is
/// any [`Likelihood`] for inference, and a [`Family`] for fitting, forecasts and sampling.
#[doc(alias("hidden Markov model", "regimes", "GaussianHMM"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Hmm<F> {
    pub(crate) initial: Simplex,
    pub(crate) transitions: StochasticMatrix,
    pub(crate) family: F,
    pub(crate) stationary: bool,
}

/// How a fit treats the distribution of each sequence's first state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Initial {
    /// It is a parameter of its own.
    #[default]
    Free,
    /// It is the long-run distribution of the transitions.
    Stationary,
}

impl<F: Likelihood> Hmm<F> {
    /// Takes the distribution of the first state, the transitions (row = from), and the states' likelihood.
    pub fn new(
        initial: impl Into<Vec<f64>>,
        transitions: StochasticMatrix,
        family: F,
    ) -> Result<Self> {
        let initial = Simplex::new(initial)?;
        transitions.check_square()?;
        let states = transitions.columns();
        Error::check_shape("the number of rows of transitions", initial.len(), states)?;
        Error::check_shape("the number of states in the emissions", initial.len(), family.types())?;
        Ok(Self { initial, transitions, family, stationary: false })
    }

    /// A model that starts in the long-run distribution of its transitions, and still does when it is fitted.
    pub fn stationary(transitions: StochasticMatrix, family: F) -> Result<Self> {
        Ok(Self { stationary: true, ..Self::new(transitions.stationary()?, transitions, family)? })
    }

    /// The distribution of the first state: the founding population.
    pub fn initial(&self) -> &Simplex {
        &self.initial
    }

    /// The transitions: the mutation matrix.
    pub fn transitions(&self) -> &StochasticMatrix {
        &self.transitions
    }

    /// The states' likelihood of the observations: the types' fitness.
    #[doc(alias = "emissions")]
    pub fn family(&self) -> &F {
        &self.family
    }

    /// Whether the first state is tied to the long-run distribution.
    pub fn is_stationary(&self) -> bool {
        self.stationary
    }

    /// The mean number of steps for which each state lasts. It is infinite for a state that is never left.
    pub fn mean_stays(&self) -> Vec<f64> {
        let leaving = |state: usize, row: &Simplex| {
            row[..state].iter().chain(&row[state + 1..]).fold(0.0, |sum, p| sum + p)
        };
        let rows = self.transitions.rows().iter().enumerate();
        rows.map(|(state, row)| leaving(state, row).recip()).collect()
    }

    pub(crate) fn chain<'a>(&'a self, data: &'a Observations) -> Result<Chain<'a>> {
        Chain::new(&self.initial, &self.transitions, &self.family, data)
    }
}

impl<F: Family> Hmm<F> {
    /// Draws one sequence.
    pub fn sample(&self, rows: usize, seed: u64) -> Result<Sample> {
        self.sample_sequences(&[rows], seed)
    }

    /// Draws independent sequences of these lengths.
    pub fn sample_sequences(&self, lengths: &[usize], seed: u64) -> Result<Sample> {
        let rows = lengths.iter().copied().fold(0, usize::saturating_add);
        let (mut steps, mut state) = (lengths.iter().flat_map(|&length| 0..length), 0);
        let sample = Sample::draw(&self.family, rows, seed, |rng| {
            state = if steps.next() == Some(0) { &self.initial } else { &self.transitions[state] }
                .sample(rng);
            state
        })?;
        Ok(Sample { observations: sample.observations.with_lengths(lengths)?, ..sample })
    }
}

evo_core::deserialize_checked! {
    Hmm<F: Likelihood> {
        initial: Simplex, transitions: StochasticMatrix, family: F, #[serde(default)] stationary: bool
    } => if stationary { Self::stationary(transitions, family) } else { Self::new(initial, transitions, family) }
}
