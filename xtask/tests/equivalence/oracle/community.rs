//! EM for a mixture of normal distributions on a line, with every responsibility written out.

#[derive(Clone)]
pub struct Normals {
    pub weights: Vec<f64>,
    pub means: Vec<f64>,
    pub variances: Vec<f64>,
}

impl Normals {
    fn joint(&self, k: usize, x: f64) -> f64 {
        let exponent = -(x - self.means[k]).powi(2) / (2.0 * self.variances[k]);
        self.weights[k] * exponent.exp() / (std::f64::consts::TAU * self.variances[k]).sqrt()
    }

    fn density(&self, x: f64) -> f64 {
        (0..self.weights.len()).map(|k| self.joint(k, x)).sum()
    }

    /// `masses` are the points' weights, and sum to 1.
    pub fn mean_log_likelihood(&self, points: &[f64], masses: &[f64]) -> f64 {
        points.iter().zip(masses).map(|(&x, mass)| mass * self.density(x).ln()).sum()
    }

    pub fn em_step(&self, points: &[f64], masses: &[f64]) -> Self {
        let mut next = self.clone();
        for k in 0..self.weights.len() {
            let sum = |term: &dyn Fn(f64) -> f64| -> f64 {
                points
                    .iter()
                    .zip(masses)
                    .map(|(&x, mass)| mass * self.joint(k, x) / self.density(x) * term(x))
                    .sum()
            };
            next.weights[k] = sum(&|_| 1.0);
            next.means[k] = sum(&|x| x) / next.weights[k];
            next.variances[k] = sum(&|x| (x - next.means[k]).powi(2)) / next.weights[k];
        }
        next
    }

    pub fn parameters(&self) -> Vec<f64> {
        [&self.weights[..], &self.means, &self.variances].concat()
    }
}
