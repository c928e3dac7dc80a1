//! Least squares by sweeping in one term after another, which shows the first term that adds nothing.

use evo_core::{Error, Reason, Result};
use nalgebra::DMatrix;

use super::design::Design;

/// A term is collinear when the earlier ones leave less than this share of it unexplained.
const COLLINEAR: f64 = 1e-11;

pub(super) struct Slope {
    pub value: f64,
    /// The standard error, times the root of the degrees of freedom.
    pub spread: f64,
}

/// The gradients that one regression gives.
pub(super) struct Fit {
    pub slopes: Vec<Slope>,
    pub parameters: usize,
}

impl Design<'_> {
    /// The linear regression and then, if there are pairs, the quadratic one.
    pub fn fit(&self, weights: &[f64]) -> Result<Vec<Fit>> {
        let mut table = self.products(weights);
        let (squares, fitness) = (table.diagonal(), self.terms() + 1);
        let mean_fitness = 1.0 + table[(fitness, 0)] / table[(0, 0)];
        Error::check_each("mean fitness", &[mean_fitness], "above 0", |mean| mean > 1e-12)?;
        sweep(&mut table, 0);
        let mut fits = Vec::new();
        for terms in [0..self.traits(), self.traits()..self.terms()] {
            for term in terms.clone() {
                if table[(1 + term, 1 + term)] <= COLLINEAR * squares[1 + term] {
                    return Err(self.collinear(term, &table));
                }
                sweep(&mut table, 1 + term);
            }
            let residual = table[(fitness, fitness)].max(0.0);
            let slope = |term: usize| {
                let unit = self.unit(term) * mean_fitness;
                let spread = (-table[(1 + term, 1 + term)] * residual).sqrt();
                Slope { value: table[(1 + term, fitness)] / unit, spread: spread / unit }
            };
            if !terms.is_empty() {
                fits.push(Fit { parameters: 1 + terms.end, slopes: terms.map(slope).collect() });
            }
        }
        Ok(fits)
    }

    fn collinear(&self, term: usize, table: &DMatrix<f64>) -> Error {
        let involved = (0..term).filter(|other| table[(1 + other, 1 + term)].abs() > 1e-4);
        let names: Vec<String> = involved.map(|other| self.name(other)).collect();
        let (name, others) = (self.name(term), names.join(" and "));
        let advice = if term < self.traits() {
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

/// Dempster's sweep. Among swept columns it leaves minus the inverse; beside them, the slopes; elsewhere, residuals.
fn sweep(table: &mut DMatrix<f64>, index: usize) {
    let column = table.column(index).into_owned();
    let inverse = column[index].recip();
    table.ger(-inverse, &column, &column, 1.0);
    let slopes = column * inverse;
    table.set_column(index, &slopes);
    table.set_row(index, &slopes.transpose());
    table[(index, index)] = -inverse;
}
