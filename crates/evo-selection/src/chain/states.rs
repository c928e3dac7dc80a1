//! The numbers of copies that the chain runs on.

use evo_core::simd::LANES;
use evo_core::univariate::root;
use statrs::function::gamma::ln_gamma;

use super::LOG_ZERO;
use super::selection::LogFrequencies;

/// Counts from none to all, padded to whole lanes with states that stand for nothing.
///
/// Drift and sampling blur neighbouring counts together, so a sum over all counts equals the trapezoid rule on states
/// about a standard deviation apart. There are about π√N of those. Near loss and fixation they close up, smoothly, to
/// one count apart.
pub(super) struct States {
    pub size: f64,
    /// Without the padding.
    pub len: usize,
    pub copies: Vec<f64>,
    pub log_odds: Vec<f64>,
    pub log_frequencies: LogFrequencies,
    /// How many counts each state stands for.
    pub widths: Vec<f64>,
    /// The log of that, plus the log binomial coefficient.
    pub log_ways: Vec<f64>,
}

impl States {
    /// `spacing` is in standard deviations of one generation's drift. At 0 every count is a state.
    pub fn new(size: u64, spacing: f64) -> Self {
        let total = size as f64;
        let ruler = Ruler { size: total, spacing }.fitted();
        let (mut copies, mut widths): (Vec<f64>, Vec<f64>) = match ruler {
            Some((ruler, steps)) => {
                let lower: Vec<f64> = ruler.marks().take(steps).collect();
                let upper = lower.iter().rev().map(|count| total - count);
                let copies = lower.iter().copied().chain([total / 2.0]).chain(upper);
                copies.map(|count| (count, ruler.width(count))).unzip()
            }
            None => (0..=size).map(|count| (count as f64, 1.0)).unzip(),
        };
        let len = copies.len();
        copies.resize(len.next_multiple_of(LANES), total);
        widths.resize(copies.len(), 0.0);
        let log_orders = ln_gamma(total + 1.0);
        let log_ways = |(count, width): (&f64, &f64)| {
            let log_coefficient =
                log_orders - ln_gamma(count + 1.0) - ln_gamma(total - count + 1.0);
            (log_coefficient + width.ln()).max(LOG_ZERO)
        };
        let log_odds: Vec<f64> =
            copies.iter().map(|count| (count / (total - count)).ln()).collect();
        Self {
            size: total,
            len,
            log_frequencies: LogFrequencies::new(&log_odds),
            log_odds,
            log_ways: copies.iter().zip(&widths).map(log_ways).collect(),
            widths,
            copies,
        }
    }
}

#[derive(Clone, Copy)]
struct Ruler {
    size: f64,
    spacing: f64,
}

impl Ruler {
    /// A soft maximum of one count and the spacing. A corner would spoil the trapezoid rule.
    fn width(self, copies: f64) -> f64 {
        let variance = self.spacing.powi(2) * copies * (1.0 - copies / self.size);
        (1.0 + variance.powi(4)).sqrt().sqrt().sqrt()
    }

    /// The states upwards from 0, by Runge and Kutta's rule.
    fn marks(self) -> impl Iterator<Item = f64> {
        std::iter::successors(Some(0.0), move |&copies| {
            let first = self.width(copies);
            let second = self.width(copies + first / 2.0);
            let third = self.width(copies + second / 2.0);
            let fourth = self.width(copies + third);
            Some(copies + (first + 2.0 * (second + third) + fourth) / 6.0)
        })
    }

    /// A slightly finer ruler with a mark at half the population, and the steps to it. `None` if it would save little.
    fn fitted(self) -> Option<(Self, usize)> {
        const LEAST_USEFUL_WIDTH: f64 = 2.0;
        let half = self.size / 2.0;
        if self.width(half) < LEAST_USEFUL_WIDTH {
            return None;
        }
        let steps = self.marks().position(|copies| copies >= half)?;
        let overshoot =
            |spacing| Self { spacing, ..self }.marks().nth(steps).unwrap_or(half) - half;
        let bracket = [0.0, self.spacing].map(|spacing| (spacing, overshoot(spacing)));
        let spacing = root(|spacing| Ok(overshoot(spacing)), bracket, 1e-14, 1e-8).ok()?;
        Some((Self { spacing, ..self }, steps))
    }
}
