//! The hidden frequency at each sample, given all of them.

use fearless_simd::{Level, dispatch};

use super::backward::Visit;
use super::schedule::Look;
use super::window::Window;
use super::{Chain, Pass, Reading};

/// What is known of an allele's frequency in the population at one sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frequency {
    /// The mean of its distribution.
    pub mean: f64,
    /// The variance.
    pub variance: f64,
    /// The middle 95%.
    pub band: [f64; 2],
}

impl Chain {
    /// One family's log likelihood, and its samples from the first that is not missing, each with its frequency.
    ///
    /// `None` if the chain cannot give the samples.
    pub fn smooth(
        &self,
        family: usize,
        readings: &[Reading],
        start: &[f64],
    ) -> Option<(f64, Vec<(usize, Frequency)>)> {
        let mut pass = Pass::new(&self.grid);
        pass.trail = Some(Vec::new());
        self.run(family, readings, &mut pass);
        let log_likelihood = Some(pass.log_likelihood(start)).filter(|log| log.is_finite())?;
        let mut founders = pass.values;
        founders.cells.as_flattened_mut().iter_mut().zip(start).for_each(|(x, start)| *x *= start);
        self.trim(&mut founders);

        let family = &self.grid.schedule.families[family];
        let mut found: Vec<_> = self.summaries(&family.founders, &founders).collect();
        let mut trail = pass.trail?.into_iter();
        for (lineage, stops) in family.lineages.iter().enumerate() {
            let stops = &stops[family.skipped(lineage, readings)..];
            let visits: Vec<Visit> = trail.by_ref().take(stops.len()).collect();
            let mut posterior = founders.clone();
            for (at, (stop, visit)) in stops.iter().zip(visits.iter().rev()).enumerate() {
                if at > 0 || !family.founders.is_empty() {
                    posterior = self.next_posterior(posterior, stop.leg, visit);
                }
                found.extend(self.summaries(&stop.looks, &posterior));
            }
        }
        Some((log_likelihood, found))
    }

    /// Takes out what the later samples said of the stop before, moves on, and puts it back in.
    fn next_posterior(&self, mut weights: Window, leg: usize, visit: &Visit) -> Window {
        for state in weights.states() {
            let weight = &mut weights.cells.as_flattened_mut()[state];
            *weight /= visit.carried.get(state).max(f64::MIN_POSITIVE);
        }
        for transitions in self.leg(leg) {
            self.trim(&mut weights);
            weights = transitions.spread(&weights);
        }
        weights.multiply(&visit.here);
        self.trim(&mut weights);
        weights
    }

    fn trim(&self, weights: &mut Window) {
        dispatch!(Level::new(), simd => weights.rescale(simd, self.floor));
    }

    fn summaries(
        &self,
        looks: &[Look],
        weights: &Window,
    ) -> impl Iterator<Item = (usize, Frequency)> {
        looks.iter().map(|look| {
            let states = self.views[look.lag].frequencies().zip(0..self.grid.states.len);
            let points: Vec<_> = states.map(|(x, state)| (x, weights.get(state))).collect();
            (look.sample, Frequency::of(&points))
        })
    }
}

impl Frequency {
    /// From rising frequencies, each with a weight.
    fn of(points: &[(f64, f64)]) -> Self {
        const TAIL: f64 = 0.025;
        let total: f64 = points.iter().map(|(_, weight)| weight).sum();
        let average = |value: &dyn Fn(f64) -> f64| {
            points.iter().map(|&(x, weight)| value(x) * weight).sum::<f64>() / total
        };
        let mean = average(&|x| x).min(1.0);
        Self {
            mean,
            variance: average(&|x| (x - mean).powi(2)),
            band: [TAIL, 1.0 - TAIL].map(|share| quantile(points, share * total)),
        }
    }
}

/// A state's weight is spread half way to its neighbours, but loss and fixation are points.
fn quantile(points: &[(f64, f64)], mut remaining: f64) -> f64 {
    if remaining <= points[0].1 {
        return points[0].0;
    }
    remaining -= points[0].1;
    for &[(below, _), (x, weight), (above, _)] in points.array_windows() {
        if remaining <= weight {
            return below.midpoint(x) + (above - below) / 2.0 * remaining / weight;
        }
        remaining -= weight;
    }
    points[points.len() - 1].0
}
