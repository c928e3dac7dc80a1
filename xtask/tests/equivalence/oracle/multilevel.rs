//! Hierarchical Bayes by enumeration.

/// Every combination of one type at each level. The last level varies fastest.
pub fn cells(sizes: &[usize]) -> Vec<Vec<usize>> {
    sizes.iter().fold(vec![Vec::new()], |cells, &size| {
        cells
            .iter()
            .flat_map(|cell| (0..size).map(move |next| [&cell[..], &[next]].concat()))
            .collect()
    })
}

/// The posterior of each cell given all observations at once, and the log evidence.
pub fn posterior(prior: &[f64], likelihoods: &[Vec<f64>]) -> (Vec<f64>, f64) {
    let weight =
        |cell: usize| prior[cell] * likelihoods.iter().map(|row| row[cell]).product::<f64>();
    let evidence: f64 = (0..prior.len()).map(weight).sum();
    ((0..prior.len()).map(|cell| weight(cell) / evidence).collect(), evidence.ln())
}

/// The marginal of each level, end to end.
pub fn marginals(sizes: &[usize], joint: &[f64]) -> Vec<f64> {
    let mut sums: Vec<Vec<f64>> = sizes.iter().map(|&size| vec![0.0; size]).collect();
    for (cell, probability) in cells(sizes).iter().zip(joint) {
        cell.iter().zip(&mut sums).for_each(|(&value, sums)| sums[value] += probability);
    }
    sums.concat()
}

/// The joint table of a chain. `links[level][parent][child]` has one parent at level 0.
pub fn chain(sizes: &[usize], links: &[Vec<Vec<f64>>]) -> Vec<f64> {
    let probability = |cell: &Vec<usize>| {
        let parent = |level: usize| if level == 0 { 0 } else { cell[level - 1] };
        (0..sizes.len()).map(|level| links[level][parent(level)][cell[level]]).product()
    };
    cells(sizes).iter().map(probability).collect()
}

/// One group of rows under every type of collective and every assignment of types to its rows.
///
/// It returns the log evidence, then the posterior of the collective, then that of each row.
/// `likelihoods` has a row for each row of the group, and a column for each type of individual.
pub fn group(weights: &[f64], compositions: &[Vec<f64>], likelihoods: &[Vec<f64>]) -> Vec<f64> {
    let sizes = [vec![weights.len()], vec![compositions[0].len(); likelihoods.len()]].concat();
    let probability = |cell: &Vec<usize>| {
        let rows = cell[1..].iter().zip(likelihoods);
        weights[cell[0]]
            * rows.map(|(&own, row)| compositions[cell[0]][own] * row[own]).product::<f64>()
    };
    let (joint, log_evidence) =
        posterior(&Vec::from_iter(cells(&sizes).iter().map(probability)), &[]);
    [vec![log_evidence], marginals(&sizes, &joint)].concat()
}
