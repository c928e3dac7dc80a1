//! A check of fit: where each value lies in what the model expected of it.

use anyhow::Result;
use evo_fit::{Family, Gaussian, Marginal, Observations, Simplex, Support};

use super::Emissions;
use crate::plot::{Axis, Colour, Figure, Mark, Panel, Point};

const MOST_PANELS: usize = 6;

/// A histogram gains nothing from more rows than this.
const MOST_ROWS: usize = 20_000;

/// `expected(row)` gives the probability of each type before the row is seen.
pub fn figure<'a>(
    emissions: &Emissions,
    data: &Observations,
    expected: impl Fn(usize) -> &'a [f64],
) -> Result<Figure> {
    let normal = Gaussian::univariate(&[0.0], &[1.0])?;
    let mut panels = Vec::new();
    for (column, variable) in emissions.variables.iter().enumerate().take(MOST_PANELS) {
        let values = data.column(column);
        let rows = typical_rows(data).into_iter().filter(|&row| !values[row].is_nan());
        let mut residuals = Vec::new();
        let mut shares = vec![[0.0; 2]; variable.symbols.len()];
        for row in rows {
            let types = Simplex::from_weights(expected(row))?;
            let marginal = Marginal::new(&emissions.family, &types, column)?;
            residuals.push(marginal.residual(values[row]));
            if let Some(probabilities) = marginal.symbol_probabilities() {
                shares[values[row] as usize][0] += 1.0;
                shares.iter_mut().zip(probabilities).for_each(|(share, p)| share[1] += p);
            }
        }
        let panel = if variable.is_number() {
            Panel::new(Axis::linear("residual (standard deviations)"), Axis::linear("density"))
                .layer(Mark::Histogram(residuals).coloured(Colour::Muted))
                .layer(Mark::Line(density_curve(&normal, 0, 0, [-4.0, 4.0])))
        } else {
            let most = shares.iter().flatten().fold(0.0, |most: f64, &count| most.max(count));
            Panel::new(Axis::linear("rows with a symbol"), Axis::linear("rows expected"))
                .layer(Mark::Dashed(vec![[0.0; 2], [most; 2]]).coloured(Colour::Muted))
                .layer(Mark::Points(shares))
        };
        panels.push(panel.titled(&variable.name));
    }
    let columns = panels.len().min(2);
    let caption = "If the model is right, the data follow the line: residuals are standard normal, \
                   and each symbol is as common as expected.";
    Ok(Figure::new("Check of fit", panels).columns(columns).caption(caption))
}

/// Rows at even strides of the total weight, so that a heavy row comes several times.
pub fn typical_rows(data: &Observations) -> Vec<usize> {
    let Some(weights) = data.weights() else {
        return (0..data.rows()).step_by(data.rows().div_ceil(MOST_ROWS)).collect();
    };
    let total: f64 = weights.iter().sum();
    let are_counts = weights.iter().all(|weight| weight.fract() == 0.0);
    let stride = (total / MOST_ROWS as f64).max(f64::from(are_counts));
    let (mut rows, mut reached) = (Vec::new(), 0.0);
    for (row, weight) in weights.iter().enumerate() {
        reached += weight;
        rows.resize((reached / stride).round() as usize, row);
    }
    rows
}

/// One type's mean density in each of many narrow bins of one column.
pub fn density_curve(
    family: &dyn Family,
    index: usize,
    column: usize,
    [low, high]: Point,
) -> Vec<Point> {
    let narrow = (high - low) / 400.0;
    // Only bins of whole width hold equally many counts.
    let width = if family.support(column) == Support::Counts { narrow.ceil() } else { narrow };
    let cdf = |value: f64| family.cdf(index, column, value);
    let starts = (0..((high - low) / width).round() as u32).map(|bin| low + f64::from(bin) * width);
    starts.map(|start| [start + width / 2.0, (cdf(start + width) - cdf(start)) / width]).collect()
}
