//! The shares of a mixture whose components are fixed.

/// One observation's likelihood under each component that could have given it.
pub(super) struct Evidence {
    log_scale: f64,
    likelihoods: Vec<(usize, f64)>,
}

impl Evidence {
    /// From components and their log likelihoods. `None` if all are impossible.
    pub fn new(logs: impl Iterator<Item = (usize, f64)>) -> Option<Self> {
        const NEGLIGIBLE: f64 = 1e-7;
        let mut likelihoods: Vec<(usize, f64)> = logs.collect();
        let log_scale = likelihoods.iter().map(|&(_, log)| log).fold(f64::NEG_INFINITY, f64::max);
        likelihoods.retain_mut(|(_, log)| {
            *log = (*log - log_scale).exp();
            *log > NEGLIGIBLE
        });
        log_scale.is_finite().then_some(Self { log_scale, likelihoods })
    }

    fn mean(&self, shares: &[f64]) -> f64 {
        self.likelihoods.iter().map(|&(component, value)| shares[component] * value).sum()
    }

    pub fn log_likelihood(&self, shares: &[f64]) -> f64 {
        self.log_scale + self.mean(shares).ln()
    }
}

/// By EM, as if each component had been seen `added` more times.
pub(super) fn most_likely_shares(evidence: &[Evidence], added: &[f64]) -> Vec<f64> {
    const MOST_STEPS: usize = 300;
    /// A step that gains less log likelihood than this is the last.
    const LEAST_GAIN: f64 = 0.002;
    let mut shares = vec![1.0 / added.len() as f64; added.len()];
    for _ in 0..MOST_STEPS {
        let mut slopes = vec![0.0; added.len()];
        for one in evidence {
            let scale = one.mean(&shares).recip();
            one.likelihoods
                .iter()
                .for_each(|&(component, value)| slopes[component] += value * scale);
        }
        let total = evidence.len() as f64 + added.iter().sum::<f64>();
        let mut gain = 0.0;
        for ((share, slope), added) in shares.iter_mut().zip(slopes).zip(added) {
            let members = *share * slope + added;
            gain += members * (members / total / *share).ln();
            *share = members / total;
        }
        if gain < LEAST_GAIN {
            break;
        }
    }
    shares
}
