//! Moments and slopes, from their definitions.

/// The weighted mean of each column.
pub fn mean(weights: &[f64], rows: &[Vec<f64>]) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    let of_column =
        |i: usize| rows.iter().zip(weights).map(|(row, w)| w * row[i]).sum::<f64>() / total;
    (0..rows[0].len()).map(of_column).collect()
}

/// The weighted covariance of each two columns, divided by the total weight.
pub fn covariance(weights: &[f64], rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let centre = mean(weights, rows);
    let with_column = |i: usize| {
        let products = |row: &Vec<f64>| {
            (0..row.len()).map(|j| (row[i] - centre[i]) * (row[j] - centre[j])).collect()
        };
        mean(weights, &rows.iter().map(products).collect::<Vec<_>>())
    };
    (0..centre.len()).map(with_column).collect()
}

/// The gradient by central differences.
pub fn slopes(function: impl Fn(&[f64]) -> f64, point: &[f64]) -> Vec<f64> {
    const STEP: f64 = 1e-5;
    let moved = |index: usize, step: f64| {
        let mut point = point.to_vec();
        point[index] += step;
        function(&point)
    };
    (0..point.len())
        .map(|index| (moved(index, STEP) - moved(index, -STEP)) / (2.0 * STEP))
        .collect()
}
