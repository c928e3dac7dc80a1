//! A start for Newton's method where types are many.
//!
//! Each type then hardly moves the mean fitness, so steps that ignore the others come close to the maximum, at a
//! fraction of the cost of the Hessian.

use evo_core::Table;

use super::information::moments;
use super::newton::{Class, LEAST_REACH, Sums};

const MANY_TYPES: usize = 200;
const MAX_SWEEPS: usize = 25;

/// The squared length of a sweep, in standard errors, from which Newton's method needs two steps.
const CLOSE: f64 = 1e-2;

impl Class {
    pub(super) fn approach(&mut self, sums: &[Sums], expected: &mut [Table]) {
        if self.rates.len() < MANY_TYPES {
            return;
        }
        let ridge = self.span() / LEAST_REACH;
        let mut centres: Vec<Vec<f64>> =
            self.paths.iter().map(|path| vec![0.0; path.types.len()]).collect();
        let (mut slopes, mut spreads) = (vec![0.0; self.rates.len()], vec![0.0; self.rates.len()]);
        for _ in 0..MAX_SWEEPS {
            let mut squared_length = 0.0;
            for (group, path) in self.paths.iter_mut().enumerate() {
                path.expected_counts(&mut expected[group]);
                let (Sums { counts, times }, elapsed) = (&sums[group], path.elapsed());
                for (row, &slot) in self.members.slots[group].iter().enumerate() {
                    let [mass, centre, spread] = moments(expected[group].line(row), &elapsed);
                    path.log_frequencies[row] += (counts[row] / mass).ln().min(LEAST_REACH);
                    centres[group][row] = centre;
                    slopes[slot] += times[row] - counts[row] * centre;
                    spreads[slot] += counts[row] * (spread / mass);
                }
            }
            for (slope, spread) in slopes.iter_mut().zip(&spreads) {
                let step = *slope / (spread + slope.abs() * ridge).max(f64::MIN_POSITIVE);
                squared_length += step * std::mem::replace(slope, step);
            }
            for ((path, slots), centres) in
                self.paths.iter_mut().zip(&self.members.slots).zip(&centres)
            {
                for (row, &slot) in slots.iter().enumerate() {
                    path.rates[row] += slopes[slot];
                    path.log_frequencies[row] -= slopes[slot] * centres[row];
                }
            }
            self.rates
                .iter_mut()
                .zip(&mut slopes)
                .for_each(|(rate, step)| *rate += std::mem::take(step));
            spreads.fill(0.0);
            if squared_length < CLOSE {
                break;
            }
        }
    }
}
