//! A hidden Markov model on the shared driver.

use std::ops::RangeInclusive;

use evo_core::random::Random;
use evo_core::simd::add;
use evo_core::{Observations, Result, Simplex, StochasticMatrix};
use evo_fit::{
    Coefficients, Family, Fit, FitOptions, Model, Parameters, Predictor, Reference, Search,
    SizeChoice, SizePlan, Start, Subsample, Update, Visitor,
};
use rand::RngExt;

use crate::baum_welch::Expectation;
use crate::{Hmm, Initial, stationary_step};

const COEFFICIENTS: &str = "transition_coefficients";

impl<F: Family + Clone> Hmm<F> {
    /// The best fit with this many states, sorted by their mean in the first column.
    ///
    /// `family` says only which family to fit, as `Poisson::standard()` does.
    #[doc(alias = "Baum-Welch")]
    pub fn fit(
        data: &Observations,
        family: &F,
        states: usize,
        initial: Initial,
        options: &FitOptions,
    ) -> Result<Fit<Self>> {
        Search::new(data, family, options)?
            .run(states, |start, rng| Self::from_start(start, initial, rng))
    }

    /// The best fit of each size in a range, compared by BIC. Without a range, sizes grow for as long as that pays.
    pub fn select(
        data: &Observations,
        family: &F,
        states: impl Into<Option<RangeInclusive<usize>>>,
        initial: Initial,
        options: &FitOptions,
    ) -> Result<SizeChoice<Self>> {
        Self::select_among(data, std::slice::from_ref(family), &[], states.into(), initial, options)
    }

    /// [`Self::select`], where BIC also chooses among families of the same columns, such as Gaussians of several shapes.
    ///
    /// The transitions depend on the `predictors`, if there are any.
    pub fn select_among(
        data: &Observations,
        families: &[F],
        predictors: &[Predictor],
        states: impl Into<SizePlan>,
        initial: Initial,
        options: &FitOptions,
    ) -> Result<SizeChoice<Self>> {
        Search::among(data, families, options)?.select(states, |start, rng| {
            let (states, model) = (start.abundances.len(), Self::from_start(start, initial, rng)?);
            if predictors.is_empty() {
                return Ok(model);
            }
            model.with_coefficients(Coefficients::zeros(
                predictors,
                Reference::Stay,
                states,
                states,
            )?)
        })
    }

    /// One run of Baum-Welch from this model. Its states keep their order, and a transition of 0 stays 0.
    pub fn climb(&self, data: &Observations, options: &FitOptions) -> Result<Fit<Self>> {
        evo_fit::climb(self.clone(), data, options)
    }

    /// `sums` are the counts of the transitions, or the sums of their coefficients.
    fn update_transitions(
        &mut self,
        update: &mut Update,
        mut sums: Vec<f64>,
        first_states: &[f64],
    ) -> Result<()> {
        let states = first_states.len();
        let pulls = || {
            self.stationary
                .then(|| stationary_step::pull_of_first_states(&self.transitions, first_states))
                .flatten()
                .unwrap_or_default()
        };
        match &mut self.coefficients {
            Some(coefficients) => {
                let (mut rows, len) = (self.transitions.rows().to_vec(), coefficients.sums_len());
                for (from, pulls) in pulls().chunks(states).enumerate() {
                    coefficients.add_counts_at_centres(
                        from,
                        &rows[from],
                        pulls,
                        &mut sums[from * len..][..len],
                    );
                }
                update.logit(["transitions", COEFFICIENTS], &mut rows, coefficients, sums)?;
                self.transitions = StochasticMatrix::from_simplices(rows)?;
            }
            None if !self.stationary || update.is_scoring() => {
                add(&mut sums, &pulls());
                update.stochastic("transitions", &mut self.transitions, &sums)?;
            }
            None if update.is_frozen("transitions") => {}
            None => {
                let rows = self.transitions.rows().iter().zip(sums.chunks(states));
                let counts: Vec<f64> =
                    rows.flat_map(|(row, counts)| update.counts_with_prior(row, counts)).collect();
                self.transitions =
                    stationary_step::maximize(&self.transitions, &counts, first_states)?;
            }
        }
        Ok(())
    }

    /// The transitions are those between the start's labels, mixed with a guess: persistent states or, now and then,
    /// states that follow each other in some order.
    fn from_start(start: Start<F>, initial: Initial, rng: &mut Random) -> Result<Self> {
        let states = start.abundances.len();
        let mut counts = vec![start.abundances.to_vec(); states];
        for pair in start.data.sequences().flat_map(|rows| start.labels[rows].windows(2)) {
            counts[pair[0]][pair[1]] += 1.0;
        }
        let (guessed, is_persistent) = (rng.random_range(0.0..0.95), rng.random_bool(0.75));
        let row = |(from, counts): (usize, Vec<f64>)| {
            let mut row: Vec<f64> =
                Simplex::from_weights(counts)?.iter().map(|p| (1.0 - guessed) * p).collect();
            row[if is_persistent { from } else { rng.random_range(0..states) }] += guessed;
            Simplex::from_weights(row)
        };
        let transitions = StochasticMatrix::from_simplices(
            counts.into_iter().enumerate().map(row).collect::<Result<_>>()?,
        )?;
        match initial {
            Initial::Free => Self::new(start.abundances, transitions, start.family),
            Initial::Stationary => Self::stationary(transitions, start.family),
        }
    }
}

impl<F: Family> Parameters for Hmm<F> {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        visitor.stochastic("transitions", &mut self.transitions)?;
        if self.stationary {
            self.initial = self.transitions.stationary()?;
        } else {
            visitor.simplex("initial", &mut self.initial)?;
        }
        if let Some(coefficients) = &mut self.coefficients {
            coefficients.visit(COEFFICIENTS, visitor, |_, _| 1.0)?;
        }
        self.family.visit(visitor)
    }
}

impl<F: Family + Clone> Model for Hmm<F> {
    type Family = F;

    const SUBSAMPLE: Subsample = Subsample::Pieces;

    fn family(&self) -> &F {
        &self.family
    }

    fn step(&mut self, data: &Observations, update: &mut Update) -> Result<f64> {
        let Expectation { log_likelihood, first_states, transitions, statistics, .. } =
            Expectation::of(&self.chain(data)?, &self.family)?;
        if !self.stationary {
            update.simplex("initial", &mut self.initial, &first_states)?;
        }
        self.update_transitions(update, transitions, &first_states)?;
        if self.stationary {
            self.initial = self.transitions.stationary()?;
        }
        update.family(&mut self.family, statistics)?;
        Ok(log_likelihood)
    }

    fn offspring(&self, parents: &[usize], family: F) -> Result<Self> {
        let initial = self.initial.divided(parents)?;
        let row = |(from, &parent): (usize, &usize)| {
            let mut row = self.transitions[parent].divided(parents)?.to_vec();
            // Siblings are as persistent among themselves as their parent was.
            let stay = self.transitions[parent][parent];
            (0..row.len()).filter(|&to| parents[to] == parent).for_each(|to| row[to] *= 1.0 - stay);
            row[from] += stay * stay;
            Simplex::from_weights(row)
        };
        let rows = parents.iter().enumerate().map(row).collect::<Result<_>>()?;
        let transitions = StochasticMatrix::from_simplices(rows)?;
        let mut offspring = match self.stationary {
            true => Self::stationary(transitions, family)?,
            false => Self::new(initial, transitions, family)?,
        };
        if let Some(coefficients) = &self.coefficients {
            offspring.coefficients = Some(coefficients.select(parents, Some(parents))?);
        }
        Ok(offspring)
    }

    fn reorder(&mut self, order: &[usize]) -> Result<()> {
        self.initial = self.initial.reordered(order)?;
        let rows = order.iter().map(|&from| self.transitions[from].reordered(order));
        self.transitions = StochasticMatrix::from_simplices(rows.collect::<Result<_>>()?)?;
        if let Some(coefficients) = &mut self.coefficients {
            *coefficients = coefficients.select(order, Some(order))?;
        }
        self.family.select(order);
        Ok(())
    }
}
