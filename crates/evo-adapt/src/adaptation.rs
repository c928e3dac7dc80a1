use evo_core::simd::dot;
use evo_core::{Error, Reason, Result};

use crate::landscape::{check_traits, gradient};
use crate::{Landscape, Variation};

/// A step must gain this share of what the gradient promises.
const SUFFICIENT_GAIN: f64 = 1e-4;

/// What to do with a step so large that it lowers fitness, or leaves what is viable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Overshoot {
    /// Halve it until fitness rises.
    #[default]
    Backtrack,
    /// Fail, and leave the population as it was.
    Refuse,
}

/// A population whose mean traits change by G × the gradient of log fitness in each generation.
///
/// Read as inference, this is gradient ascent on the log likelihood, with G as the learning rate.
#[doc(alias("gradient ascent", "gradient descent"))]
#[derive(Clone, Debug)]
pub struct Adaptation {
    traits: Vec<f64>,
    variation: Variation,
    widths: Vec<f64>,
    overshoot: Overshoot,
}

/// What happened in one generation.
#[derive(Clone, Debug, PartialEq)]
pub struct Generation {
    /// The selection gradient that the parents met.
    pub gradient: Vec<f64>,
    /// The log fitness of the new mean traits, in the same environment.
    pub log_fitness: f64,
    /// The share of G × gradient that was taken.
    pub fraction: f64,
    /// Whether the whole step would have overshot, by more than rounding.
    pub backtracked: bool,
}

/// When [`Adaptation::climb`] stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClimbOptions {
    /// The most generations.
    pub max_generations: usize,
    /// The distance from the top that counts as there, in widths of the peak. It grows with a log fitness beyond ±1.
    pub tolerance: f64,
}

impl Default for ClimbOptions {
    fn default() -> Self {
        Self { max_generations: 100_000, tolerance: 1e-10 }
    }
}

/// Why [`Adaptation::climb`] stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClimbStop {
    /// No heritable change raises fitness.
    Converged,
    /// Fitness still slopes upwards, but every step fails: the population is at a cliff or a kink.
    Blocked,
    /// The generations ran out. This is not convergence.
    GenerationLimit,
}

/// The course of [`Adaptation::climb`].
#[derive(Clone, Debug, PartialEq)]
pub struct Climb {
    /// The log fitness of the mean traits at the end.
    pub log_fitness: f64,
    /// The generations that it took.
    pub generations: usize,
    /// How many of their steps were too large, and were shortened.
    pub backtracks: usize,
    /// Why it stopped.
    pub stop: ClimbStop,
}

#[derive(Clone)]
struct Point {
    traits: Vec<f64>,
    log_fitness: f64,
    gradient: Vec<f64>,
}

struct Move {
    to: Point,
    fraction: f64,
    backtracked: bool,
    /// The distance to the top along the step's line, in widths of the peak.
    distance: f64,
}

impl Adaptation {
    /// A population with these mean traits.
    pub fn new(traits: impl Into<Vec<f64>>, variation: Variation) -> Result<Self> {
        let traits = traits.into();
        check_traits(&traits)?;
        variation.check(traits.len())?;
        let widths = variation.widths(traits.len());
        Ok(Self { traits, variation, widths, overshoot: Overshoot::default() })
    }

    /// Sets what to do with a step that is too large.
    pub fn on_overshoot(self, overshoot: Overshoot) -> Self {
        Self { overshoot, ..self }
    }

    /// The mean traits.
    pub fn traits(&self) -> &[f64] {
        &self.traits
    }

    /// Runs one generation. Each may have its own landscape.
    pub fn step(&mut self, landscape: &(impl Landscape + ?Sized)) -> Result<Generation> {
        let from = self.here(landscape)?;
        let Move { to, fraction, backtracked, .. } = self.advance(&from, landscape)?;
        self.traits = to.traits;
        Ok(Generation {
            gradient: from.gradient,
            log_fitness: to.log_fitness,
            fraction,
            backtracked,
        })
    }

    /// Runs generations on one landscape until the population reaches a peak.
    pub fn climb(
        &mut self,
        landscape: &(impl Landscape + ?Sized),
        options: &ClimbOptions,
    ) -> Result<Climb> {
        Error::check_non_negative("the tolerance", &[options.tolerance])?;
        let (mut point, mut generations, mut backtracks) = (self.here(landscape)?, 0, 0);
        let stop = loop {
            if generations == options.max_generations {
                break ClimbStop::GenerationLimit;
            }
            let Move { to, fraction, backtracked, distance } = self.advance(&point, landscape)?;
            if fraction == 0.0 {
                break if backtracked { ClimbStop::Blocked } else { ClimbStop::Converged };
            }
            self.traits.clone_from(&to.traits);
            (point, generations) = (to, generations + 1);
            backtracks += usize::from(backtracked);
            if distance <= options.tolerance * point.log_fitness.abs().max(1.0) {
                break ClimbStop::Converged;
            }
        };
        Ok(Climb { log_fitness: point.log_fitness, generations, backtracks, stop })
    }

    fn here(&self, landscape: &(impl Landscape + ?Sized)) -> Result<Point> {
        let (log_fitness, known) = landscape.log_fitness_and_gradient(&self.traits)?;
        Error::check_finite("the log fitness of the mean traits", &[log_fitness])?;
        let gradient = gradient(known, landscape, &self.traits, &self.widths)?;
        Error::check_finite("the selection gradient of trait", &gradient)?;
        Ok(Point { traits: self.traits.clone(), log_fitness, gradient })
    }

    fn advance(&self, from: &Point, landscape: &(impl Landscape + ?Sized)) -> Result<Move> {
        let change = self.variation.response(&from.gradient)?;
        let slope = dot(&change, &from.gradient);
        Error::check_finite("the gain that G × gradient promises", &[slope])?;
        let rounding = 1e-13 * from.log_fitness.abs().max(1.0);
        let (mut fraction, mut backtracked) = (1.0, false);
        while fraction * slope > rounding * rounding {
            let moved = from.traits.iter().zip(&change);
            let traits: Vec<f64> = moved.map(|(value, change)| value + fraction * change).collect();
            if traits == from.traits {
                break;
            }
            let (log_fitness, known) = landscape.log_fitness_and_gradient(&traits)?;
            let gain = log_fitness - from.log_fitness;
            let harmless = gain.is_finite() && gain >= -rounding;
            if harmless {
                let gradient = gradient(known, landscape, &traits, &self.widths)?;
                let flattening = slope - dot(&change, &gradient);
                // Near the top the gain is lost in rounding, but the slope still shows an overshoot.
                let sufficient = if fraction * slope > rounding {
                    gain >= SUFFICIENT_GAIN * fraction * slope
                } else {
                    flattening <= 2.0 * (1.0 - SUFFICIENT_GAIN) * slope
                };
                if flattening.is_finite() && (sufficient || self.overshoot == Overshoot::Refuse) {
                    let distance = slope * (fraction / flattening.max(0.0)).sqrt();
                    let to = Point { traits, log_fitness, gradient };
                    return Ok(Move { to, fraction, backtracked, distance });
                }
            } else if self.overshoot == Overshoot::Refuse {
                return Err(Reason::NoConvergence.error(format!(
                    "the step is too large: log fitness would go from {} to {log_fitness}; use less variation, \
                     or backtrack",
                    from.log_fitness
                )));
            }
            (fraction, backtracked) = (fraction / 2.0, slope > rounding);
        }
        Ok(Move { to: from.clone(), fraction: 0.0, backtracked, distance: 0.0 })
    }
}
