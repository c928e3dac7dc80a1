//! Checks of fit that the right model passes, and a wrong one can fail.

use std::collections::BTreeMap;

use evo_core::sorting::SortByNumber;
use evo_core::{Error, Observations, Reason, Result, Simplex, parallel, random};
use rand::RngExt;
use statrs::function::gamma::checked_gamma_ur;

use crate::{Family, Marginal, Support};

/// Where each value of these rows lies in what was expected of it, as a standard normal score: a list for each column.
///
/// `expected(row)` gives the probability of each type before the row is seen. The scores of counts, symbols and masses
/// are randomized within their step. A missing cell gives NaN.
#[doc(alias("quantile residuals", "pseudoRes", "probability integral transform"))]
pub fn pseudo_residuals<'a>(
    family: &dyn Family,
    data: &Observations,
    rows: &[usize],
    expected: impl Fn(usize) -> &'a [f64] + Sync,
    seed: u64,
) -> Result<Vec<Vec<f64>>> {
    const CHUNK: usize = 512;
    family.check(data)?;
    rows.iter().try_for_each(|&row| Error::check_index("the row", row, data.rows()))?;
    let of_chunk = |(stream, rows): (u64, &[usize])| {
        // Far from the streams that a sample with the same seed draws from.
        let (rng, mut scores) = (&mut random::stream(seed, u64::MAX / 2 + stream), Vec::new());
        for &row in rows {
            let (given, types) =
                (family.at(&data.predictors_of(row)), Simplex::from_weights(expected(row))?);
            for column in 0..data.columns() {
                let marginal = Marginal::new(given.as_deref().unwrap_or(family), &types, column)?;
                scores.push(marginal.randomized_residual(data.column(column)[row], rng.random()));
            }
        }
        Ok(scores)
    };
    let chunks: Result<Vec<Vec<f64>>> =
        parallel::map((0..).zip(rows.chunks(CHUNK)), of_chunk).into_iter().collect();
    let scores = chunks?.concat();
    let column =
        |column: usize| scores.iter().skip(column).step_by(data.columns()).copied().collect();
    Ok((0..data.columns()).map(column).collect())
}

/// The correlation of values `lag` steps apart in the same sequence, and the number of such pairs that are present.
///
/// `ends` holds the place after the last of each sequence.
pub fn autocorrelation(values: &[f64], ends: &[usize], lag: usize) -> (f64, usize) {
    let present = values.iter().filter(|value| !value.is_nan());
    let count = present.clone().count() as f64;
    let mean = present.clone().sum::<f64>() / count;
    let variance = present.map(|value| (value - mean).powi(2)).sum::<f64>() / count;
    let starts = std::iter::once(&0).chain(ends);
    let sequences =
        starts.zip(ends).filter_map(|(&start, &end)| values.get(start..end.min(values.len())));
    let pairs = sequences.flat_map(|run| run.iter().zip(run.iter().skip(lag)));
    let products = pairs.map(|(a, b)| (a - mean) * (b - mean)).filter(|product| !product.is_nan());
    let (sum, pairs) = products.fold((0.0, 0), |(sum, pairs), product| (sum + product, pairs + 1));
    (sum / pairs as f64 / variance, pairs)
}

/// How well latent classes explain a table of answers.
#[doc(alias("G2", "likelihood ratio chi-square", "bivariate residuals", "local independence"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ClassCheck {
    /// G²: twice the log likelihood by which the table of complete rows beats the model.
    pub g_squared: f64,
    /// The cells of that table, less one and less the model's parameters.
    pub degrees_of_freedom: f64,
    /// The chance of a larger G² if the model is right. There is none with under five rows to a cell on average.
    pub p_value: Option<f64>,
    /// Pearson's χ² for each degree of freedom in the table of each pair of columns, the worst first.
    ///
    /// Above about 4, the pair is more closely tied than the classes explain.
    pub pairs: Vec<([usize; 2], f64)>,
}

impl ClassCheck {
    /// The most columns, and the most symbols in one.
    pub const MAX_SIZE: usize = 100;

    /// Takes independent columns of symbols without predictors, the classes' shares, and the number of their parameters.
    pub fn new(
        family: &dyn Family,
        shares: &Simplex,
        data: &Observations,
        parameters: usize,
    ) -> Result<Self> {
        const FEWEST_ROWS_PER_CELL: f64 = 5.0;
        family.check(data)?;
        Error::check_shape("the number of shares", family.types(), shares.len())?;
        Error::check_size("columns of answers", data.columns(), Self::MAX_SIZE)?;
        let profile =
            |column: usize| match family.support(column) {
                Support::Symbols(symbols @ ..=Self::MAX_SIZE) if family.predictors() == 0 => {
                    let of_symbol = |symbol| {
                        (0..shares.len())
                            .map(|index| family.probability(index, column, symbol as f64))
                            .collect()
                    };
                    Ok((0..symbols).map(of_symbol).collect())
                }
                _ => Err(Reason::Unsupported
                    .error("G² needs columns of a few symbols, without predictors")),
            };
        let profiles: Vec<Vec<Vec<f64>>> =
            (0..data.columns()).map(profile).collect::<Result<_>>()?;
        let chance = |answers: &[(usize, usize)]| -> f64 {
            let in_class = |index: usize| {
                answers
                    .iter()
                    .map(|&(column, symbol)| profiles[column][symbol][index])
                    .product::<f64>()
            };
            shares.iter().enumerate().map(|(index, share)| share * in_class(index)).sum()
        };
        // A missing answer is the symbol after the last.
        let mut patterns: BTreeMap<Vec<u8>, f64> = BTreeMap::new();
        for row in (0..data.rows()).filter(|&row| data.weight(row) > 0.0) {
            let answer =
                |column: usize| data.column(column)[row].min(profiles[column].len() as f64) as u8;
            *patterns.entry((0..data.columns()).map(answer).collect()).or_default() +=
                data.weight(row);
        }
        let is_complete = |pattern: &[u8]| {
            pattern.iter().zip(&profiles).all(|(&symbol, all)| usize::from(symbol) < all.len())
        };
        let complete = patterns.iter().filter(|(pattern, _)| is_complete(pattern));
        let rows: f64 = complete.clone().map(|(_, seen)| seen).sum();
        let deviance = |(pattern, seen): (&Vec<u8>, &f64)| {
            let answers: Vec<_> =
                pattern.iter().map(|&symbol| usize::from(symbol)).enumerate().collect();
            2.0 * seen * (seen / (rows * chance(&answers))).ln()
        };
        let g_squared = complete.map(deviance).sum::<f64>().max(0.0);
        let cells: f64 = profiles.iter().map(|symbols| symbols.len() as f64).product();
        let degrees_of_freedom = cells - 1.0 - parameters as f64;
        let p_value = checked_gamma_ur(degrees_of_freedom / 2.0, g_squared / 2.0)
            .ok()
            .filter(|_| rows >= FEWEST_ROWS_PER_CELL * cells);

        let residual = |[a, b]: [usize; 2]| {
            let (height, width) = (profiles[a].len(), profiles[b].len());
            let mut seen = vec![vec![0.0; width + 1]; height + 1];
            patterns.iter().for_each(|(pattern, count)| {
                seen[usize::from(pattern[a])][usize::from(pattern[b])] += count
            });
            let cells = (0..height).flat_map(|i| (0..width).map(move |j| (i, j)));
            let rows: f64 = cells.clone().map(|(i, j)| seen[i][j]).sum();
            let pearson = cells.map(|(i, j)| {
                let expected = rows * chance(&[(a, i), (b, j)]);
                if expected > 0.0 { (seen[i][j] - expected).powi(2) / expected } else { 0.0 }
            });
            ([a, b], pearson.sum::<f64>() / ((height - 1) * (width - 1)).max(1) as f64)
        };
        let mut pairs =
            parallel::map((0..data.columns()).flat_map(|b| (0..b).map(move |a| [a, b])), residual);
        pairs.sort_by_number(|(_, residual)| -residual);
        Ok(Self { g_squared, degrees_of_freedom, p_value, pairs })
    }
}
