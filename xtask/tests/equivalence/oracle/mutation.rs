//! Mutation matrices written out entry by entry, and inference by listing every path.

use super::hmm::Paths;

pub type Matrix = Vec<Vec<f64>>;

pub fn matrix(size: usize, entry: impl Fn(usize, usize) -> f64) -> Matrix {
    (0..size).map(|from| (0..size).map(|to| entry(from, to)).collect()).collect()
}

/// The matrix with these entries off the diagonal, whose rows sum to 1.
pub fn completed(size: usize, entry: impl Fn(usize, usize) -> f64) -> Matrix {
    let leaving = |from| (0..size).filter(|&to| to != from).map(|to| entry(from, to)).sum::<f64>();
    matrix(size, |from, to| if from == to { 1.0 - leaving(from) } else { entry(from, to) })
}

pub fn transposed(rows: &Matrix) -> Matrix {
    matrix(rows.len(), |from, to| rows[to][from])
}

pub fn times(vector: &[f64], rows: &Matrix) -> Vec<f64> {
    (0..vector.len())
        .map(|to| (0..vector.len()).map(|from| vector[from] * rows[from][to]).sum())
        .collect()
}

pub fn normalized(weights: &[f64]) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

/// Genotypes, from each site's `[forward, back]` rates. The first site is the leftmost binary digit.
pub fn genotypes(rates: &[[f64; 2]]) -> Matrix {
    matrix(1 << rates.len(), |from, to| {
        let site = |(bit, rates): (usize, &[f64; 2])| {
            let (old, new) = ((from >> bit) & 1, (to >> bit) & 1);
            if old == new { 1.0 - rates[old] } else { rates[old] }
        };
        rates.iter().rev().enumerate().map(site).product()
    })
}

/// Hamming classes, by adding up the genotypes in each.
pub fn classes(sites: usize, rates: [f64; 2]) -> Matrix {
    let all = genotypes(&vec![rates; sites]);
    matrix(sites + 1, |from, to| {
        let members = (0..all.len()).filter(|genotype| genotype.count_ones() as usize == to);
        members.map(|genotype| all[(1 << from) - 1][genotype]).sum()
    })
}

/// The total weight of the paths that are in each state at each time. `fitness` has a row for each time.
pub fn path_weights(first: &[f64], mutation: &Matrix, fitness: &[Vec<f64>]) -> Matrix {
    let paths = Paths::new(first, mutation, fitness);
    let at = |time: usize| {
        (0..first.len()).map(|state| paths.weight(|path| path[time] == state)).collect()
    };
    (0..fitness.len()).map(at).collect()
}

/// Birkhoff's coefficient, from every cross ratio.
pub fn birkhoff(rows: &Matrix) -> f64 {
    let pairs = || (0..rows.len()).flat_map(|a| (0..rows.len()).map(move |b| (a, b)));
    let ratios = pairs().flat_map(|(i, j)| {
        pairs().map(move |(k, l)| rows[i][k] * rows[j][l] / (rows[j][k] * rows[i][l]))
    });
    let root = ratios.fold(1.0, f64::min).sqrt();
    (1.0 - root) / (1.0 + root)
}

/// The largest total variation between two rows.
pub fn dobrushin(rows: &Matrix) -> f64 {
    let distance = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).abs() / 2.0).sum();
    rows.iter().flat_map(|a| rows.iter().map(|b| distance(a, b))).fold(0.0, f64::max)
}

pub fn normal_density(value: f64, mean: f64, variance: f64) -> f64 {
    (-(value - mean).powi(2) / (2.0 * variance)).exp() / (std::f64::consts::TAU * variance).sqrt()
}
