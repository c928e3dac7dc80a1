//! The distribution of the state at each row: predicted, filtered and smoothed.

use evo_core::simd::{Cell, LANES, exp_in_place};
use evo_core::{Likelihood, Observations, Result};
use evo_fit::Distributions;
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::Hmm;
use crate::engine::{Chain, Direction, Reading, Span, Summing, Window};

/// Three views of the state at each row.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Posterior {
    /// Given the rows before it: the population before selection.
    pub predicted: Distributions,
    /// Given that row too: the population after selection.
    pub filtered: Distributions,
    /// Given the whole sequence: the types of the ancestors of the last generation.
    pub smoothed: Distributions,
}

impl<F: Likelihood> Hmm<F> {
    /// The predicted, filtered and smoothed distributions.
    pub fn posterior(&self, data: &Observations) -> Result<Posterior> {
        Ok(Posterior {
            predicted: self.predicted(data)?,
            filtered: self.filtered(data)?,
            smoothed: self.smoothed(data)?,
        })
    }

    /// The state at each row, given the rows before it. This is the replicator-mutator's trajectory.
    pub fn predicted(&self, data: &Observations) -> Result<Distributions> {
        tabulate(&self.chain(data)?, View::Predicted)
    }

    /// The state at each row, given the rows up to it. This is the mutator-replicator's trajectory.
    pub fn filtered(&self, data: &Observations) -> Result<Distributions> {
        tabulate(&self.chain(data)?, View::Filtered)
    }

    /// The state at each row, given its whole sequence. These are the ancestors of the last generation.
    #[doc(alias("ancestry", "forward-backward", "predict_proba"))]
    pub fn smoothed(&self, data: &Observations) -> Result<Distributions> {
        tabulate(&self.chain(data)?, View::Smoothed)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    Predicted,
    Filtered,
    LogFiltered,
    Smoothed,
}

pub(crate) fn tabulate(chain: &Chain, view: View) -> Result<Distributions> {
    fn fill<const SMOOTHS: bool>(chain: &Chain, view: View, values: &mut [f64]) -> Result<()> {
        let spans: Vec<Span> = chain.spans().collect();
        let parts = Span::split(&spans, chain.states(), values).into_iter();
        chain.read(
            &spans,
            &mut parts.map(|values| Part::<SMOOTHS> { view, values }).collect::<Vec<_>>(),
            None,
        )?;
        Ok(())
    }
    let fill = if view == View::Smoothed { fill::<true> } else { fill::<false> };
    Distributions::filled(chain.data.rows(), chain.states(), |values| fill(chain, view, values))
}

/// One span's rows of the table.
struct Part<'a, const SMOOTHS: bool> {
    view: View,
    values: &'a mut [f64],
}

impl<const SMOOTHS: bool> Reading for Part<'_, SMOOTHS> {
    const SMOOTHS: bool = SMOOTHS;

    fn read<A: Summing>(&mut self, window: &Window<A>, _: &A) {
        dispatch!(Level::new(), simd => write_rows(simd, window, self.view, self.values));
        if self.view == View::Predicted {
            let (states, first) = (window.chain.states(), window.span.rows.start);
            let starts = window.sequence_starts().map(|row| (row, &window.chain.log_initial[..]));
            for (row, logs) in starts.chain(window.ends.entry.map(|entry| (first, entry))) {
                let values = &mut self.values[(row - first) * states..][..states];
                values.copy_from_slice(logs);
                exp_in_place(values);
            }
        }
    }
}

#[simd]
fn write_rows<S: Simd, A: Summing>(simd: S, window: &Window<A>, view: View, values: &mut [f64]) {
    let (states, own) = (window.chain.states(), &window.span.rows);
    let mut cells: Vec<Cell> = vec![[0.0; LANES]; states];
    for step in 0..window.steps {
        let scale = if view == View::Smoothed {
            window.smoothing_normalizer(simd, step)
        } else {
            window.normalizer(simd, step)
        };
        let (predicted, fitness) = (window.message(Direction::Forward, step), window.fitness(step));
        for (state, cell) in cells.iter_mut().enumerate() {
            let abundance = A::load(simd, predicted, state);
            let selected = A::times(abundance, A::times(A::load(simd, fitness, state), scale));
            *cell = match view {
                View::Predicted => A::to_float(abundance),
                View::Filtered => A::to_float(selected),
                View::LogFiltered => A::to_log(selected),
                View::Smoothed => A::to_float(A::times(
                    selected,
                    A::load(simd, window.message(Direction::Backward, step), state),
                )),
            }
            .to_array();
        }
        for (lane, row) in
            window.rows_at(step).into_iter().enumerate().filter(|(_, row)| own.contains(row))
        {
            values[(row - own.start) * states..]
                .iter_mut()
                .zip(&cells)
                .for_each(|(value, cell)| *value = cell[lane]);
        }
    }
}

impl<A: Summing> Window<'_, A> {
    /// What turns prediction × fitness × reproductive value into the smoothed distribution.
    #[inline(always)]
    pub fn smoothing_normalizer<S: Simd>(&self, simd: S, step: usize) -> A::Number<S> {
        let factors = [
            self.message(Direction::Forward, step),
            self.fitness(step),
            self.message(Direction::Backward, step),
        ];
        let mut total = product::<S, A>(simd, factors, 0);
        for state in 1..self.chain.states() {
            total = A::plus(total, product::<S, A>(simd, factors, state));
        }
        A::inverse(total)
    }
}

#[inline(always)]
fn product<S: Simd, A: Summing>(simd: S, [a, b, c]: [&[Cell]; 3], state: usize) -> A::Number<S> {
    A::times(A::times(A::load(simd, a, state), A::load(simd, b, state)), A::load(simd, c, state))
}
