//! Least squares by sweeping in one term after another, which shows the first term that adds nothing.

use std::ops::Range;

use evo_core::simd::dot;
use evo_core::{Error, Reason, Result};
use nalgebra::{DMatrix, DVector};

use super::design::{Design, UnitMeans, as_matrix};

/// A term is collinear when the earlier ones leave less than this share of it unexplained.
const COLLINEAR: f64 = 1e-11;

/// One regression, on all the columns up to the end of `terms`.
pub(super) struct Fit {
    /// The columns whose gradients it gives.
    pub terms: Range<usize>,
    /// NaN for a term of which the controls leave nothing.
    pub gradients: Vec<f64>,
    /// This and the next are 0 for the columns that were left out.
    pub slopes: DVector<f64>,
    pub inverse: DMatrix<f64>,
    /// The weighted sum of the squared residuals.
    pub residual: f64,
    /// The columns that were not left out.
    pub rank: usize,
}

/// The table of products, with some columns swept in.
struct Sweep {
    table: DMatrix<f64>,
    /// What must be left of each column for it to count.
    floors: DVector<f64>,
    swept: Vec<bool>,
}

impl Sweep {
    fn adds_something(&self, column: usize) -> bool {
        self.table[(column, column)] > self.floors[column]
    }

    /// Dempster's sweep. Among swept columns it leaves minus the inverse; beside them, the slopes; elsewhere, residuals.
    fn add(&mut self, index: usize) {
        let column = self.table.column(index).into_owned();
        let inverse = column[index].recip();
        self.table.ger(-inverse, &column, &column, 1.0);
        let slopes = column * inverse;
        self.table.set_column(index, &slopes);
        self.table.set_row(index, &slopes.transpose());
        self.table[(index, index)] = -inverse;
        self.swept[index] = true;
    }

    /// The slopes of a column on the first `columns`.
    fn slopes(&self, of: usize, columns: usize) -> DVector<f64> {
        DVector::from_fn(columns, |on, _| if self.swept[on] { self.table[(on, of)] } else { 0.0 })
    }
}

impl Design<'_> {
    /// A control that repeats others is left out, since that changes no gradient.
    fn sweep_controls(&self, weights: &[f64], means: &UnitMeans) -> Sweep {
        let table = self.products(weights, means);
        let floors = table.diagonal().map(|square| COLLINEAR * square.max(1.0));
        let mut sweep = Sweep { swept: vec![false; table.nrows()], table, floors };
        for control in 0..self.controls.len() {
            if sweep.adds_something(control) {
                sweep.add(control);
            }
        }
        sweep
    }

    /// The linear regression and then, if there are pairs, the quadratic one. The weights sum to 1.
    pub fn fit(&self, weights: &[f64], means: &UnitMeans) -> Result<Vec<Fit>> {
        let mean_fitness = dot(weights, self.fitness.values);
        Error::check_each("mean fitness", &[mean_fitness], "above 0", |mean| mean > 1e-12)?;
        let mut sweep = self.sweep_controls(weights, means);
        let fitness = self.predictors();
        let has_controls = self.absorbed.is_some() || self.controls.len() > 1;
        let is_held: Vec<bool> =
            (0..fitness).map(|column| has_controls && !sweep.adds_something(column)).collect();
        let first_pair = fitness - self.pairs.len();
        let stages = [self.controls.len()..first_pair, first_pair..fitness];
        let mut fits = Vec::new();
        for terms in stages.into_iter().filter(|terms| !terms.is_empty()) {
            for term in terms.clone().filter(|&term| !is_held[term]) {
                if !sweep.adds_something(term) {
                    return Err(self.collinear(term, &sweep));
                }
                sweep.add(term);
            }
            let slopes = sweep.slopes(fitness, terms.end);
            let gradient = |term: usize| match is_held[term] {
                true => f64::NAN,
                false => slopes[term] / (self.term(term).unit * mean_fitness),
            };
            let inverse = |row: usize, column: usize| match sweep.swept[row] & sweep.swept[column] {
                true => -sweep.table[(row, column)],
                false => 0.0,
            };
            fits.push(Fit {
                gradients: terms.clone().map(gradient).collect(),
                inverse: DMatrix::from_fn(terms.end, terms.end, inverse),
                residual: sweep.table[(fitness, fitness)].max(0.0),
                rank: sweep.swept.iter().filter(|&&is_swept| is_swept).count(),
                slopes,
                terms,
            });
        }
        Ok(fits)
    }

    /// What the controls leave of each of these traits, in its standard deviations.
    pub fn residual_traits(&self, traits: &[usize]) -> Vec<Vec<f64>> {
        let (shares, controls) = (self.sampling.shares, self.controls.len());
        let means = self.unit_means(shares);
        let sweep = self.sweep_controls(shares, &means);
        let mut residuals = vec![Vec::new(); traits.len()];
        self.for_each_block(0..shares.len(), &means, |rows, table| {
            for (residuals, index) in residuals.iter_mut().zip(traits) {
                let column = controls + index;
                let explained =
                    as_matrix(table, rows.len(), controls) * sweep.slopes(column, controls);
                let varies = f64::from(sweep.adds_something(column));
                let values = table.line(column).iter().zip(&explained);
                residuals.extend(values.map(|(value, explained)| varies * (value - explained)));
            }
        });
        residuals
    }

    fn collinear(&self, term: usize, sweep: &Sweep) -> Error {
        let slopes = sweep.slopes(term, term);
        let involved = (self.controls.len()..term).filter(|&other| slopes[other].abs() > 1e-4);
        let names: Vec<&str> = involved.map(|other| &self.term(other).name[..]).collect();
        let (name, others) = (&self.term(term).name, names.join(" and "));
        let advice = if term < self.controls.len() + self.traits.len() {
            "leave one of them out"
        } else {
            "quadratic gradients need traits that take three values or more, in varied combinations"
        };
        Reason::Collinear.error(if names.is_empty() {
            format!("{name} is the same in every individual; {advice}")
        } else {
            format!(
                "{name} is collinear with {others}, so their gradients cannot be told apart; {advice}"
            )
        })
    }
}
