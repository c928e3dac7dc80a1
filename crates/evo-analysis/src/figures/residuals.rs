//! A check of fit: where each value lies in what the model expected of it.

use evo_fit::{Family, Gaussian, Marginal, Observations, Simplex, Support};
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Point};
use evo_text::Result;

use crate::emissions::Emissions;

const MOST_PANELS: usize = 6;

/// A histogram gains nothing from more rows than this.
const MOST_ROWS: usize = 20_000;

/// `expected(row)` gives the probability of each type before the row is seen.
pub fn figure<'a>(
    emissions: &Emissions,
    data: &Observations,
    expected: impl Fn(usize) -> &'a [f64],
) -> Result<Figure> {
    let (rows, mut panels) = (typical_rows(data), Vec::new());
    for (column, variable) in emissions.variables.iter().enumerate().take(MOST_PANELS) {
        let values = data.column(column);
        let seen = rows.iter().map(|&row| (values[row], expected(row)));
        let seen = seen.filter(|(value, _)| !value.is_nan());
        let panel = if variable.is_number() { of_numbers } else { of_symbols };
        panels.push(panel(emissions, column, &Vec::from_iter(seen))?.titled(&variable.name));
    }
    let columns = panels.len().min(2);
    let caption = "If the model is right, the data follow the line: residuals are standard normal, \
                   and each symbol is as common as expected.";
    Ok(Figure::new("Check of fit", panels).columns(columns).caption(caption))
}

/// A value, and the probability of each type before it was seen.
type Seen<'a> = (f64, &'a [f64]);

fn of_numbers(emissions: &Emissions, column: usize, seen: &[Seen]) -> Result<Panel> {
    let residual = |&(value, types): &Seen| {
        Ok(Marginal::new(&emissions.family, &Simplex::from_weights(types)?, column)?
            .residual(value))
    };
    let residuals = seen.iter().map(residual).collect::<Result<_>>()?;
    let normal = Gaussian::univariate(&[0.0], &[1.0])?;
    Ok(Panel::new(Axis::linear("residual (standard deviations)"), Axis::linear("density"))
        .layer(Mark::Histogram(residuals).coloured(Colour::Muted))
        .layer(Mark::Line(density_curve(&normal, 0, 0, [-4.0, 4.0]))))
}

fn of_symbols(emissions: &Emissions, column: usize, seen: &[Seen]) -> Result<Panel> {
    let mut counts = vec![[0.0; 2]; emissions.variables[column].symbols.len()];
    let mut pooled = vec![0.0; emissions.types()];
    for &(symbol, types) in seen {
        counts[symbol as usize][0] += 1.0;
        pooled.iter_mut().zip(types).for_each(|(sum, share)| *sum += share);
    }
    if !seen.is_empty() {
        let pooled = Simplex::from_weights(pooled)?;
        let shares = Marginal::new(&emissions.family, &pooled, column)?.symbol_probabilities();
        for (count, share) in counts.iter_mut().zip(shares.into_iter().flatten()) {
            count[1] = share * seen.len() as f64;
        }
    }
    let most = counts.iter().flatten().fold(0.0, |most: f64, &count| most.max(count));
    Ok(Panel::new(Axis::linear("rows with a symbol"), Axis::linear("rows expected"))
        .layer(Mark::Dashed(vec![[0.0; 2], [most; 2]]).coloured(Colour::Muted))
        .layer(Mark::Points(counts)))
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
