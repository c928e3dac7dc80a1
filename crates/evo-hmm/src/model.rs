use std::borrow::Cow;

use evo_core::{Error, Likelihood, Observations, Result, Simplex, StochasticMatrix};
use evo_fit::{Coefficients, Family, Predictor, Reference, Sample, Schedule};

use crate::engine::Chain;

/// The most states whose transitions depend on predictors. A step's time grows with their cube.
pub const MAX_DRIVEN_STATES: usize = 32;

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
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub(crate) coefficients: Option<Coefficients>,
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
        Ok(Self { initial, transitions, family, stationary: false, coefficients: None })
    }

    /// A model that starts in the long-run distribution of its transitions, and still does when it is fitted.
    pub fn stationary(transitions: StochasticMatrix, family: F) -> Result<Self> {
        Self::new(transitions.stationary()?, transitions, family)?.starting(Initial::Stationary)
    }

    /// The same model, with its first state free, or tied to the long-run distribution.
    pub fn starting(self, initial: Initial) -> Result<Self> {
        Ok(match initial {
            Initial::Free => Self { stationary: false, ..self },
            Initial::Stationary => {
                Self { initial: self.transitions.stationary()?, stationary: true, ..self }
            }
        })
    }

    /// Lets the transitions into each row depend on that row's predictors, by multinomial logit against staying.
    ///
    /// `coefficients` is from × to × predictors. [`Self::transitions`] then holds at the predictors' centres, and so do
    /// the stays and the long run. Read as evolution, this is mutation that depends on the environment.
    #[doc(alias("time-varying transitions", "non-homogeneous", "input-output HMM", "tvtp"))]
    pub fn with_predictors(
        self,
        predictors: Vec<Predictor>,
        coefficients: Vec<Vec<Vec<f64>>>,
    ) -> Result<Self> {
        self.with_coefficients(Coefficients::new(predictors, Reference::Stay, coefficients)?)
    }

    pub(crate) fn with_coefficients(self, coefficients: Coefficients) -> Result<Self> {
        let states = self.initial.len();
        Error::check_size(
            "states with predictors of their transitions",
            states,
            MAX_DRIVEN_STATES,
        )?;
        coefficients.check(Reference::Stay, states, states)?;
        Ok(Self { coefficients: Some(coefficients), ..self })
    }

    /// How predictors move the log odds of each move against staying, if any do.
    pub fn coefficients(&self) -> Option<&Coefficients> {
        self.coefficients.as_ref()
    }

    /// The least number of predictors that the observations must have.
    pub fn predictors(&self) -> usize {
        self.coefficients.as_ref().map_or(0, Coefficients::needed).max(self.family.predictors())
    }

    /// The transitions into a row with these predictors.
    pub fn transitions_at(&self, predictors: &[f64]) -> Result<Cow<'_, StochasticMatrix>> {
        let Some(coefficients) = &self.coefficients else {
            return Ok(Cow::Borrowed(&self.transitions));
        };
        let rows = self.transitions.rows().iter().enumerate();
        let rows = rows.map(|(from, usual)| coefficients.probabilities_at(from, usual, predictors));
        StochasticMatrix::from_simplices(rows.collect::<Result<_>>()?).map(Cow::Owned)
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
        data.check_predictors(self.predictors())?;
        Chain::new(&self.initial, &self.transitions, self.coefficients.as_ref(), &self.family, data)
    }
}

impl<F: Family> Hmm<F> {
    /// Draws one sequence.
    pub fn sample(&self, rows: usize, seed: u64) -> Result<Sample> {
        self.sample_sequences(&[rows], seed)
    }

    /// Draws independent sequences of these lengths.
    pub fn sample_sequences(&self, lengths: &[usize], seed: u64) -> Result<Sample> {
        Schedule::default().check(self.predictors(), self.family.columns())?;
        let rows = lengths.iter().copied().fold(0, usize::saturating_add);
        let (mut steps, mut state) = (lengths.iter().flat_map(|&length| 0..length), 0);
        let sample = Sample::draw(&self.family, rows, seed, |rng| {
            state = if steps.next() == Some(0) { &self.initial } else { &self.transitions[state] }
                .sample(rng);
            state
        })?;
        Ok(Sample { observations: sample.observations.with_lengths(lengths)?, ..sample })
    }

    /// Draws a sequence of each length, with the predictors of its schedule.
    pub fn sample_scheduled(&self, sequences: &[(usize, &Schedule)], seed: u64) -> Result<Sample> {
        sequences.iter().try_for_each(|(_, schedule)| {
            schedule.check(self.predictors(), self.family.columns())
        })?;
        Sample::draw_scheduled(&self.family, sequences, seed, |before, row, rng| match before {
            None => Ok(self.initial.sample(rng)),
            Some(state) => Ok(self.transitions_at(row)?[state].sample(rng)),
        })
    }
}

evo_core::deserialize_checked! {
    Hmm<F: Likelihood> {
        initial: Simplex, transitions: StochasticMatrix, family: F, #[serde(default)] stationary: bool,
        #[serde(default)] coefficients: Option<Coefficients>
    } => if stationary { Self::stationary(transitions, family) } else { Self::new(initial, transitions, family) }
        .and_then(|plain| coefficients.into_iter().try_fold(plain, Self::with_coefficients))
}
