//! Regression with its sandwich, and games in groups, from their definitions.

use nalgebra::{DMatrix, DVector};

/// The slopes of relative fitness on the columns of `design`, and their standard errors.
///
/// Without clusters these are HC2, and with them CR1. `mean_is_known` leaves out the uncertainty of mean fitness.
pub fn gradients(
    design: &DMatrix<f64>,
    fitness: &[f64],
    clusters: Option<&[usize]>,
    mean_is_known: bool,
) -> [Vec<f64>; 2] {
    let (rows, columns) = design.shape();
    let relative = DVector::from_column_slice(fitness) * rows as f64 / fitness.iter().sum::<f64>();
    let inverse = design.tr_mul(design).try_inverse().unwrap_or(DMatrix::zeros(columns, columns));
    let influence = inverse * design.transpose();
    let slopes = &influence * &relative;
    let (hat, residuals) = (design * &influence, &relative - design * &slopes);
    let count = clusters.and_then(|clusters| clusters.iter().max()).map_or(rows, |last| last + 1);
    let mut scores = DMatrix::zeros(columns, count);
    for row in 0..rows {
        let shrinkage = if clusters.is_some() { 1.0 } else { (1.0 - hat[(row, row)]).sqrt() };
        let through_mean = if mean_is_known { 0.0 } else { (relative[row] - 1.0) / rows as f64 };
        let mut score = scores.column_mut(clusters.map_or(row, |clusters| clusters[row]));
        score += influence.column(row) * residuals[row] / shrinkage - &slopes * through_mean;
    }
    let correction = (count * (rows - 1)) as f64 / ((count - 1) * (rows - columns)) as f64;
    let factor = if clusters.is_some() { correction } else { 1.0 };
    [
        slopes.data.into(),
        scores.row_iter().map(|scores| (factor * scores.norm_squared()).sqrt()).collect(),
    ]
}

/// An individual's mean payoff over every way to draw its co-players from `others`, which holds a type for each.
pub fn payoff_in_groups(
    others: &[usize],
    co_players: usize,
    drawn: &mut [u32],
    payoff: &dyn Fn(&[u32]) -> f64,
) -> f64 {
    if co_players == 0 {
        return payoff(drawn);
    }
    let mut total = 0.0;
    for (place, &other) in others.iter().enumerate() {
        drawn[other] += 1;
        total += payoff_in_groups(
            &[&others[..place], &others[place + 1..]].concat(),
            co_players - 1,
            drawn,
            payoff,
        );
        drawn[other] -= 1;
    }
    total / others.len() as f64
}

/// Two populations after some time under the replicator equation, by Euler's many small steps.
pub fn two_populations(
    payoffs: [&[Vec<f64>]; 2],
    mut shares: [Vec<f64>; 2],
    time: f64,
) -> Vec<f64> {
    const STEPS: usize = 20_000;
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for _ in 0..STEPS {
        shares = [0, 1].map(|own| {
            let earned: Vec<f64> =
                payoffs[own].iter().map(|row| dot(row, &shares[1 - own])).collect();
            let mean = dot(&earned, &shares[own]);
            let moved = |(share, earned): (&f64, &f64)| {
                share + time / STEPS as f64 * share * (earned - mean)
            };
            shares[own].iter().zip(&earned).map(moved).collect()
        });
    }
    shares.concat()
}
