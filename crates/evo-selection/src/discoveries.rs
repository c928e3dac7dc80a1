//! False discovery rates.

/// The place and the q-value of each test that has a p-value, by Benjamini and Hochberg's method.
pub(crate) fn q_values(p_values: impl Iterator<Item = Option<f64>>) -> Vec<(usize, f64)> {
    let tested = |(index, p_value): (usize, Option<f64>)| Some((index, p_value?));
    let mut tests: Vec<(usize, f64)> = p_values.enumerate().filter_map(tested).collect();
    tests.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    let count = tests.len() as f64;
    let mut least = 1.0f64;
    for (rank, (_, value)) in tests.iter_mut().enumerate().rev() {
        least = least.min(*value * count / (rank + 1) as f64);
        *value = least;
    }
    tests
}
