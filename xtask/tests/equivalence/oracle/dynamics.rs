//! Bayes' rule on all the data at once, one EM step for a mixture's weights, and the gambler's ruin.

/// The posterior and the evidence, from a table of likelihoods with a row for each hypothesis.
pub fn batch_bayes(prior: &[f64], table: &[Vec<f64>], symbols: &[usize]) -> (Vec<f64>, f64) {
    let joint = |(prior, row): (&f64, &Vec<f64>)| {
        prior * symbols.iter().map(|&symbol| row[symbol]).product::<f64>()
    };
    let joints: Vec<f64> = prior.iter().zip(table).map(joint).collect();
    let evidence: f64 = joints.iter().sum();
    (joints.iter().map(|joint| joint / evidence).collect(), evidence)
}

/// Each component's mean responsibility for the symbols.
pub fn mean_responsibilities(weights: &[f64], table: &[Vec<f64>], symbols: &[usize]) -> Vec<f64> {
    let mut means = vec![0.0; weights.len()];
    for &symbol in symbols {
        for (mean, share) in means.iter_mut().zip(batch_bayes(weights, table, &[symbol]).0) {
            *mean += share / symbols.len() as f64;
        }
    }
    means
}

/// The probability that a walk from `start` reaches `size` before 0. `odds` is down over up, at each count.
pub fn gamblers_ruin(size: usize, start: usize, odds: impl Fn(f64) -> f64) -> f64 {
    let term = |last: usize| (1..=last).map(|count| odds(count as f64)).product::<f64>();
    (0..start).map(term).sum::<f64>() / (0..size).map(term).sum::<f64>()
}

/// The probability of the symbols under a hidden Markov model, summed over every path.
pub fn evidence_of_paths(
    first: &[f64],
    transitions: &[Vec<f64>],
    table: &[Vec<f64>],
    symbols: &[usize],
) -> f64 {
    let Some((&symbol, later)) = symbols.split_first() else { return 1.0 };
    let through = |state: usize| {
        first[state]
            * table[state][symbol]
            * evidence_of_paths(&transitions[state], transitions, table, later)
    };
    (0..first.len()).map(through).sum()
}
