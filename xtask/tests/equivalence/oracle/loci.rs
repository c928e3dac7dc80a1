//! The Wright-Fisher chain of diploids, on every count and one generation at a time.

/// The generation, the copies of the allele and all copies in a sample.
pub type Sample = (usize, f64, f64);

pub struct Chain {
    transitions: Vec<Vec<f64>>,
}

impl Chain {
    pub fn new(size: usize, rate: f64, dominance: f64) -> Self {
        let [mixed, pure] = [(2.0 * dominance * rate).exp(), (2.0 * rate).exp()];
        let mut log_ways = vec![0.0];
        for next in 0..size {
            log_ways.push(log_ways[next] + ((size - next) as f64 / (next + 1) as f64).ln());
        }
        let row = |copies: usize| {
            let p = copies as f64 / size as f64;
            let q = 1.0 - p;
            let selected =
                (p * p * pure + p * q * mixed) / (p * p * pure + 2.0 * p * q * mixed + q * q);
            let chance =
                |next: usize| log_ways[next] + log_sampling(next as f64, size as f64, selected);
            (0..=size).map(|next| chance(next).exp()).collect()
        };
        Self { transitions: (0..=size).map(row).collect() }
    }

    /// For each count at generation 0, the chance of the samples, without their binomial coefficients.
    pub fn chances(&self, samples: &[Sample]) -> Vec<f64> {
        let size = (self.transitions.len() - 1) as f64;
        let mut chances = vec![1.0; self.transitions.len()];
        for generation in (0..=samples.iter().map(|sample| sample.0).max().unwrap_or(0)).rev() {
            let mean = |row: &Vec<f64>| row.iter().zip(&chances).map(|(a, b)| a * b).sum();
            chances = self.transitions.iter().map(mean).collect();
            for &(_, count, depth) in samples.iter().filter(|sample| sample.0 == generation) {
                for (copies, chance) in chances.iter_mut().enumerate() {
                    *chance *= log_sampling(count, depth, copies as f64 / size).exp();
                }
            }
        }
        chances
    }
}

fn log_sampling(count: f64, depth: f64, frequency: f64) -> f64 {
    let term = |count: f64, frequency: f64| if count == 0.0 { 0.0 } else { count * frequency.ln() };
    term(count, frequency) + term(depth - count, 1.0 - frequency)
}

/// The manual's beta distribution of each of some `starts`, for an allele of this overall frequency.
///
/// Each end holds all that is within half a copy of it.
pub fn start(size: usize, frequency: f64, starts: f64) -> Vec<f64> {
    let pull = (10.0 * frequency).min(10.0 * (1.0 - frequency)).min(1.0) / starts;
    let a = pull + (1.0 - pull) * 2.0 * frequency;
    let b = 2.0 - a;
    let total = size as f64;
    let weight = |copies: usize| match copies as f64 / total {
        0.0 => (0.5 / total).powf(a) / a,
        1.0 => (0.5 / total).powf(b) / b,
        p => p.powf(a - 1.0) * (1.0 - p).powf(b - 1.0) / total,
    };
    let sum: f64 = (0..=size).map(weight).sum();
    (0..=size).map(|copies| weight(copies) / sum).collect()
}
