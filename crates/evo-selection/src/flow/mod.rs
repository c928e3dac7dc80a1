//! An infinite population in continuous time.

mod field;
mod orbit;
mod tableau;

pub use orbit::Orbit;

use evo_core::fitness::Payoff;
use evo_core::{Error, Mutation, Result, Simplex, Table};

use crate::combine::columns_of;
use crate::{GroupGame, Trajectory};

/// The replicator equation, dpᵢ/dt = pᵢ (fᵢ − f̄), with or without mutation. Fitness is a rate, and may be negative.
///
/// Read as inference, this is Bayesian updating under a steady trickle of data, with f as the log likelihood for
/// each unit of time.
#[doc(alias("continuous replicator", "replicator-mutator", "ODE"))]
pub struct Flow<'a> {
    types: usize,
    rates: Rates<'a>,
    /// The rates are held less this, so that their origin costs no digits.
    lowest: f64,
    /// How far the rates can be above the lowest, where that is known.
    range: f64,
    mutation: Option<(&'a dyn Mutation, Timing)>,
}

type RatesAt<'a> = dyn Fn(&[f64]) -> Vec<f64> + 'a;

enum Rates<'a> {
    Constant(Vec<f64>),
    Game(Table),
    Function(Box<RatesAt<'a>>),
}

/// When individuals mutate.
#[derive(Clone, Copy)]
enum Timing {
    AtBirth,
    AtRate(f64),
}

/// How long a [`Flow`] is followed, and how closely.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlowOptions {
    /// The time at the end.
    pub duration: f64,
    /// The number of equal intervals after which the frequencies are recorded. It does not affect the accuracy.
    pub intervals: usize,
    /// The relative error that one step may add to any type's frequency. With mutation, frequencies below 1e-100
    /// are not held to it.
    pub tolerance: f64,
}

impl Default for FlowOptions {
    fn default() -> Self {
        Self { duration: 1.0, intervals: 1000, tolerance: 1e-11 }
    }
}

impl FlowOptions {
    /// Fails unless the tolerance is from 1e-14 to 0.01.
    pub fn check_tolerance(&self) -> Result<()> {
        let is_valid = |tolerance| (1e-14..=0.01).contains(&tolerance);
        Error::check_each("the tolerance", &[self.tolerance], "from 1e-14 to 0.01", is_valid)
    }

    /// The time at which an interval ends, counted from 1.
    pub fn time(&self, interval: usize) -> f64 {
        if interval >= self.intervals {
            return self.duration;
        }
        self.duration * interval as f64 / self.intervals as f64
    }
}

impl<'a> Flow<'a> {
    /// The most that the duration times the fastest rate may be. The work grows with that product.
    pub const MAX_TURNOVER: f64 = 1e9;

    /// Each type grows at a fixed rate.
    pub fn constant(rates: &[f64]) -> Result<Self> {
        Error::check_size("types", rates.len(), usize::MAX)?;
        Error::check_finite("the growth rate of type", rates)?;
        let (lowest, range) = extent(rates.iter().copied());
        let above = rates.iter().map(|rate| rate - lowest).collect();
        Ok(Self {
            types: rates.len(),
            rates: Rates::Constant(above),
            lowest,
            range,
            mutation: None,
        })
    }

    /// Each type grows at the rate of its expected payoff, times the selection intensity if there is one.
    pub fn game(payoff: &Payoff) -> Self {
        let (rows, intensity) = (payoff.rows(), payoff.intensity().unwrap_or(1.0));
        let (lowest, range) = extent(rows.iter().flatten().copied());
        let above = columns_of(rows.len(), |own, other| intensity * (rows[own][other] - lowest));
        Self {
            types: rows.len(),
            rates: Rates::Game(above),
            lowest: intensity * lowest,
            range: intensity * range,
            mutation: None,
        }
    }

    /// The growth rates are any smooth function of the frequencies.
    pub fn from_fn(types: usize, rates: impl Fn(&[f64]) -> Vec<f64> + 'a) -> Self {
        let rates = Rates::Function(Box::new(rates));
        Self { types, rates, lowest: 0.0, range: 0.0, mutation: None }
    }

    /// Each type grows at the rate of its expected payoff, times the selection intensity if there is one.
    pub fn group_game(game: &'a GroupGame) -> Self {
        let intensity = game.intensity().unwrap_or(1.0);
        let (lowest, range) = extent(game.payoffs().iter().copied());
        let rates = move |frequencies: &[f64]| {
            // Rounding must not take a mean below the lowest of its terms.
            let above = |payoff: f64| intensity * (payoff - lowest).max(0.0);
            game.with_replacement(frequencies).into_iter().map(above).collect()
        };
        Self {
            lowest: intensity * lowest,
            ..Self::from_fn(game.types(), rates).within(intensity * range)
        }
    }

    /// States how far apart the rates of a function can be.
    pub(crate) fn within(self, range: f64) -> Self {
        Self { range, ..self }
    }

    /// Offspring mutate at birth: dp/dt = (p f) K − f̄ p.
    ///
    /// No type can be born at a negative rate. So where a payoff is negative, all types die at the rate
    /// [`Self::death_rate`] and are born that much faster, which keeps the population on the simplex.
    pub fn with_mutation(self, mutation: &'a dyn Mutation) -> Result<Self> {
        self.mutating(mutation, Timing::AtBirth)
    }

    /// Individuals mutate at a steady rate, whatever their fitness: dp/dt = p (f − f̄) + rate (p K − p).
    #[doc(alias = "Crow-Kimura")]
    pub fn with_mutation_at_rate(self, mutation: &'a dyn Mutation, rate: f64) -> Result<Self> {
        Error::check_non_negative("the rate of mutation", &[rate])?;
        self.mutating(mutation, Timing::AtRate(rate))
    }

    fn mutating(self, mutation: &'a dyn Mutation, timing: Timing) -> Result<Self> {
        Error::check_shape("the number of types in the mutation", self.types, mutation.types())?;
        Ok(Self { mutation: Some((mutation, timing)), ..self })
    }

    /// The smallest death rate, common to all types, at which no constant or payoff makes a birth rate negative.
    pub fn death_rate(&self) -> f64 {
        (-self.lowest).max(0.0)
    }

    /// dp/dt at these frequencies.
    pub fn velocity(&self, frequencies: &Simplex) -> Result<Vec<f64>> {
        field::velocity(self, frequencies)
    }

    /// Starts a population whose frequencies are read one interval at a time, in constant memory.
    pub fn start(&self, initial: &Simplex, span: &FlowOptions) -> Result<Orbit<'_>> {
        Error::check_non_negative("the duration", &[span.duration])?;
        Error::check_size("intervals", span.intervals, usize::MAX)?;
        span.check_tolerance()?;
        let mutating = match self.mutation {
            None => 0.0,
            Some((_, Timing::AtBirth)) => self.lowest.max(0.0),
            Some((_, Timing::AtRate(rate))) => rate,
        };
        let longest = Self::MAX_TURNOVER / (self.range + mutating);
        if span.duration > longest {
            let requirement = format!("at most {longest:.3e} at rates as fast as these");
            return Err(Error::value("the duration", span.duration, requirement));
        }
        Orbit::new(self, initial, *span)
    }

    /// Follows and records a population. Row i of the result is at [`FlowOptions::time`]`(i)`.
    pub fn run(&self, initial: &Simplex, span: &FlowOptions) -> Result<Trajectory> {
        let mut orbit = self.start(initial, span)?;
        let mut trajectory = Trajectory::new(initial, span.intervals)?;
        while let Some(log_growth) = orbit.advance()? {
            trajectory.push(orbit.frequencies(), log_growth);
        }
        Ok(trajectory)
    }
}

/// The lowest value, and the distance from it to the highest.
pub(crate) fn extent(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let lowest = values.clone().fold(f64::INFINITY, f64::min);
    (lowest, values.fold(lowest, f64::max) - lowest)
}
