//! The constants of CMA-ES, which follow from the numbers of traits and mutants.

#[derive(Clone, Debug)]
pub(super) struct Rates {
    /// By rank. Those of the better half sum to 1, and the others are negative.
    pub weights: Vec<f64>,
    /// The effective number of parents, μ_eff.
    pub parents: f64,
    /// How fast the path of the mean forgets, c_c.
    pub mean_path: f64,
    /// How fast the path that steers the scale forgets, c_σ.
    pub scale_path: f64,
    /// d_σ.
    pub damping: f64,
    /// How much G learns from the path of the mean, c_1.
    pub from_path: f64,
    /// How much G learns from one generation's mutants, c_μ.
    pub from_mutants: f64,
    /// The mean length of a standard normal vector.
    pub neutral_length: f64,
    /// G changes so slowly that its factor is good for this many generations.
    pub factor_life: usize,
}

pub(super) fn usual_mutants(traits: usize) -> usize {
    4 + (3.0 * (traits as f64).ln()) as usize
}

impl Rates {
    pub fn new(traits: usize, mutants: usize) -> Self {
        let (n, size) = (traits as f64, mutants as f64);
        let mut weights: Vec<f64> =
            (1..=mutants).map(|rank| ((size + 1.0) / (2.0 * rank as f64)).ln()).collect();
        let (better, worse) = weights.split_at_mut(mutants / 2);
        let parents = effective_number(better);
        let from_path = (size / 6.0).min(1.0) * 2.0 / ((n + 1.3).powi(2) + parents);
        let from_mutants = (2.0 * (parents - 1.75 + 1.0 / parents) / ((n + 2.0).powi(2) + parents))
            .min(1.0 - from_path);
        let without_decay = 1.0 + from_path / from_mutants;
        let within_noise = 1.0 + 2.0 * effective_number(worse) / (parents + 2.0);
        let positive_definite = (1.0 - from_path - from_mutants) / (n * from_mutants);
        scale_to(better, 1.0);
        scale_to(worse, -without_decay.min(within_noise).min(positive_definite));
        let scale_path = (parents + 2.0) / (n + parents + 3.0);
        Self {
            weights,
            parents,
            mean_path: (4.0 + parents / n) / (n + 4.0 + 2.0 * parents / n),
            scale_path,
            damping: 1.0 + scale_path + 2.0 * (((parents - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0),
            from_path,
            from_mutants,
            neutral_length: n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n)),
            factor_life: (0.5 / (n * (from_path + from_mutants))).max(1.0) as usize,
        }
    }
}

fn effective_number(weights: &[f64]) -> f64 {
    weights.iter().sum::<f64>().powi(2) / weights.iter().map(|weight| weight * weight).sum::<f64>()
}

fn scale_to(weights: &mut [f64], total: f64) {
    let factor = total / weights.iter().sum::<f64>();
    weights.iter_mut().for_each(|weight| *weight *= factor);
}
