//! The recursion behind every batch algorithm, on SIMD lanes and threads.
//!
//! All sequences form one chain that restarts at each first row. The chain is cut into [`Span`]s for the threads,
//! and each span into eight lanes. A piece starts from a guess, since a filter forgets where it began, and is run
//! again from its neighbour's end until the two agree. So the result is exact for any model, and a model that
//! forgets slowly or never only costs more passes.

mod arithmetic;
mod driven;
mod panels;
mod span;
mod stitch;
mod sweep;
mod unknown;
mod wide;
mod window;

use std::sync::OnceLock;

use arithmetic::Linear;
pub use arithmetic::{Arithmetic, MaxPlus, Summing};
use evo_core::{Error, Likelihood, Observations, Reason, Result, Simplex, StochasticMatrix};
use evo_fit::Coefficients;
pub use span::Span;
pub use stitch::{Ends, Hindsight, Seams, agree};
pub use sweep::Direction;
use unknown::UnknownSteps;
use wide::Wide;
pub use window::{Window, lanes_in};

/// A model with its data.
pub struct Chain<'a> {
    pub transitions: &'a StochasticMatrix,
    /// What makes the transitions differ from row to row.
    pub coefficients: Option<&'a Coefficients>,
    pub unknown: Option<UnknownSteps<'a>>,
    pub data: &'a Observations,
    likelihood: &'a dyn Likelihood,
    pub log_initial: Vec<f64>,
    /// False if some state cannot be reached again, so that its abundance depends on the whole past.
    pub may_forget: bool,
    linear: [OnceLock<Linear>; 2],
    wide: [OnceLock<Wide>; 2],
}

/// Something that is read off the sums over all paths, one span at a time. A later call replaces an earlier one.
pub trait Reading: Send {
    /// Whether it needs the backward sweep.
    const SMOOTHS: bool = false;

    /// `arithmetic` holds the transitions in the forward direction.
    fn read<A: Summing>(&mut self, window: &Window<A>, arithmetic: &A);
}

impl<'a> Chain<'a> {
    pub fn new(
        initial: &Simplex,
        transitions: &'a StochasticMatrix,
        coefficients: Option<&'a Coefficients>,
        likelihood: &'a dyn Likelihood,
        data: &'a Observations,
    ) -> Result<Self> {
        likelihood.check(data)?;
        if data.weights().is_some() {
            return Err(Reason::Unsupported.error("the rows of a sequence cannot have weights"));
        }
        let (log_initial, may_forget) = (initial.to_log().to_vec(), transitions.is_irreducible());
        Ok(Self {
            transitions,
            coefficients,
            unknown: coefficients.and_then(|of| UnknownSteps::of(transitions, of, data)),
            data,
            likelihood,
            log_initial,
            may_forget,
            linear: <_>::default(),
            wide: <_>::default(),
        })
    }

    pub fn states(&self) -> usize {
        self.log_initial.len()
    }

    /// Gives each of these consecutive spans to its reading, and returns the log prediction after the last.
    ///
    /// `entry` is that of the span before the first. If `R` smooths, the last span ends a sequence.
    pub fn read<R: Reading>(
        &self,
        spans: &[Span],
        readings: &mut [R],
        entry: Option<Vec<f64>>,
    ) -> Result<Option<Vec<f64>>> {
        let hindsight = match (R::SMOOTHS, self.may_forget) {
            (false, _) => Hindsight::None,
            (true, true) => Hindsight::Near,
            (true, false) => Hindsight::Far,
        };
        self.stitch(spans, readings, entry, hindsight, |span, ends, mut reading| {
            let mut fast = None;
            if self.may_forget {
                fast = self.sum_paths(&self.linear, span, ends, reading.as_deref_mut())?;
            }
            match fast {
                Some(seams) => Ok(seams),
                None => self
                    .sum_paths(&self.wide, span, ends, reading)?
                    .ok_or(Error::Impossible { row: span.rows.start }),
            }
        })
    }

    /// Nothing, if the arithmetic cannot vouch for the result.
    fn sum_paths<A: Summing, R: Reading>(
        &self,
        arithmetics: &[OnceLock<A>; 2],
        span: &Span,
        ends: Ends,
        reading: Option<&mut R>,
    ) -> Result<Option<Seams>> {
        let arithmetic = |direction| {
            arithmetics[direction as usize].get_or_init(|| A::new(self.transitions, direction))
        };
        let smooths = R::SMOOTHS && reading.is_some();
        let mut window = Window::<A>::open(self, span, ends, smooths);
        let directions = &[Direction::Forward, Direction::Backward][..1 + usize::from(smooths)];
        if !directions.iter().all(|&direction| window.settle(arithmetic(direction), direction)) {
            return Ok(None);
        }
        window.weigh_evidence()?;
        let mut seams = window.forward_seams();
        if smooths {
            seams.backward = span
                .boundaries()
                .map(|row| row.map(|row| window.logs_at(Direction::Backward, row)));
        }
        if let Some(reading) = reading {
            reading.read(&window, arithmetic(Direction::Forward));
        }
        Ok(Some(seams))
    }
}
