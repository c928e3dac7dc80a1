//! The best mutant so far, and whether fitness still changes.

/// Why CMA-ES should stop, or did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
pub enum CmaStop {
    /// A mutant reached the target fitness.
    Target,
    /// The cloud has shrunk to a point, or its mutants differ in fitness only by rounding.
    Converged,
    /// No mutant has beaten the best for a long time.
    Stagnated,
    /// The cloud is too thin in some direction for floating point.
    Singular,
    /// The cloud or its fitness grows without bound.
    Diverged,
    /// The evaluations ran out. This is not convergence.
    EvaluationLimit,
}

#[derive(Clone, Debug)]
pub(super) struct Progress {
    pub best: Option<(Vec<f64>, f64)>,
    since_best: usize,
    level_generations: usize,
    patience: usize,
}

impl Progress {
    pub fn new(traits: usize, mutants: usize) -> Self {
        let patience = 120 + (100.0 * (traits as f64).powf(1.5)) as usize / mutants;
        Self { best: None, since_best: 0, level_generations: 0, patience }
    }

    /// Takes a generation's fittest mutant, its fitness, and the lowest fitness of a parent or a runner-up.
    pub fn record(&mut self, traits: &[f64], highest: f64, median: f64) {
        self.since_best += 1;
        if highest > self.best.as_ref().map_or(f64::NEG_INFINITY, |best| best.1) {
            self.best = Some((traits.to_vec(), highest));
            self.since_best = 0;
        }
        let level = highest - median <= 8.0 * f64::EPSILON * highest.abs();
        self.level_generations = if level { self.level_generations + 1 } else { 0 };
    }

    pub fn stop(&self) -> Option<CmaStop> {
        const LEVEL_GENERATIONS: usize = 20;
        if self.best.as_ref().is_some_and(|best| best.1 == f64::INFINITY) {
            Some(CmaStop::Diverged)
        } else if self.level_generations >= LEVEL_GENERATIONS {
            Some(CmaStop::Converged)
        } else {
            (self.since_best > self.patience).then_some(CmaStop::Stagnated)
        }
    }
}
