//! The residuals of a constant fitness, and their likelihood under any mix of noise.
//!
//! A type's residuals in a group are a random walk, which is drift, seen through noise that passes. Kalman's filter gives
//! their likelihood in one pass. The walk's start and the type's rate are integrated out, as the fit has removed them.

use nalgebra::{Matrix3, Vector3};

use super::cells::{Cell, Cells};
use super::{BySource, DRIFT, GROWTH, SAMPLING, SCATTER};
use crate::counts::newton::Class;

/// Neighbouring cells are added up until they expect this many counts. Rarer ones are far from normal, and one count
/// among them would decide the result.
const LEAST_WEIGHT: f64 = 2.0;

/// So many cells give each variance to about 1%. Beyond them, a subsample of the types is used, of at least so many.
const ENOUGH_CELLS: usize = 30_000;
const ENOUGH_TYPES: usize = 1000;

/// The columns that pass through the filter.
const RESIDUAL: usize = 0;
const TIME: usize = 1;
const START: usize = 2;

/// One or more neighbouring cells.
struct Point {
    columns: Vector3<f64>,
    /// The variance from a unit of each source. That of drift is what it adds since the point before.
    variances: BySource,
}

/// The groups in which one rate was fitted.
#[derive(Default)]
struct Unit {
    series: Vec<Vec<Point>>,
    /// The weight of a shared start, and its weight × exposure.
    start: [f64; 2],
    /// Σ weight, and Σ weight × the rivals' share.
    weights: [f64; 2],
}

/// The residuals of a class.
pub(super) struct Residuals(Vec<Unit>);

/// Twice the negative log likelihood, in its two terms.
#[derive(Clone, Copy, Default)]
pub(super) struct Deviance {
    pub log_determinant: f64,
    pub squares: f64,
}

impl Deviance {
    pub fn total(self) -> f64 {
        self.log_determinant + self.squares
    }
}

impl Residuals {
    pub fn of(class: &Class, shared_start: Option<f64>) -> Self {
        let (places, mut units) = subsample(class);
        let mut line = Vec::new();
        for ((path, series), slots) in
            class.paths.iter().zip(&class.series).zip(&class.members.slots)
        {
            let cells = Cells::of(path);
            for (row, &slot) in slots.iter().enumerate() {
                let Some(mut place) = places[slot] else { continue };
                if class.precision.is_some() {
                    place = units.len();
                    units.push(Unit::default());
                }
                cells.read(row, &mut line);
                units[place].add(&line, series.row(row), shared_start == Some(path.start()));
            }
        }
        units.retain(|unit| unit.freedom() > 0.0);
        Self(units)
    }

    /// The number of rates that left residuals.
    pub fn rates(&self) -> usize {
        self.0.len()
    }

    pub fn degrees_of_freedom(&self) -> f64 {
        self.0.iter().map(|unit| unit.worth() * unit.freedom()).sum()
    }

    /// The most points that any type has in one group.
    pub fn longest(&self) -> usize {
        self.0.iter().flat_map(|unit| &unit.series).map(Vec::len).max().unwrap_or(0)
    }

    pub fn has_replicates(&self) -> bool {
        self.0.iter().any(|unit| unit.series.len() > 1)
    }

    pub fn deviance(&self, variances: &BySource) -> Deviance {
        let mut sum = Deviance::default();
        for unit in &self.0 {
            let Deviance { log_determinant, squares } = unit.deviance(variances);
            sum.log_determinant += unit.worth() * log_determinant;
            sum.squares += unit.worth() * squares;
        }
        sum
    }
}

/// Types evenly spread over all abundances: the unit of each slot, if it has one, and those units.
fn subsample(class: &Class) -> (Vec<Option<usize>>, Vec<Unit>) {
    let types = class.members.types.len();
    let cells: usize = class.series.iter().map(|series| series.counts.len()).sum();
    let stride = (cells / ENOUGH_CELLS).min(types / ENOUGH_TYPES).max(1);
    let mut totals: Vec<(f64, usize)> = (0..types).map(|slot| (0.0, slot)).collect();
    for (series, slots) in class.series.iter().zip(&class.members.slots) {
        for ((_, counts), &slot) in series.rows().zip(slots) {
            totals[slot].0 += counts.iter().sum::<f64>();
        }
    }
    totals.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let (mut places, mut units) = (vec![None; types], Vec::new());
    for &(_, slot) in totals.iter().step_by(stride) {
        places[slot] = Some(units.len());
        units.push(Unit::default());
    }
    (places, units)
}

impl Unit {
    fn add(&mut self, cells: &[Cell], counts: &[f64], starts_shared: bool) {
        let shares_start = starts_shared && cells.first().is_some_and(|cell| cell.at == 0);
        let runs = runs(cells, shares_start);
        if runs.len() < 2 {
            return;
        }
        let (mut points, mut earlier) = (Vec::with_capacity(runs.len()), None::<Cell>);
        for run in runs {
            let sum = |of: &dyn Fn(&Cell) -> f64| run.iter().map(of).sum::<f64>();
            let weight = sum(&|cell| cell.weight);
            let mean = |of: fn(&Cell) -> f64| sum(&|cell| cell.weight * of(cell)) / weight;
            let middle = Cell {
                time: mean(|cell| cell.time),
                diversity: mean(|cell| cell.diversity),
                ..run[0]
            };
            let residual = sum(&|cell| counts[cell.at] - cell.mean) / weight;
            points.push(Point {
                columns: Vector3::new(residual, middle.time, 0.0),
                variances: BySource::new(
                    weight.recip(),
                    mean(|cell| cell.weight * cell.exposure) / weight,
                    earlier.replace(middle).map_or(0.0, |earlier| middle.drift_since(&earlier)),
                    mean(|cell| cell.exposure),
                ),
            });
            self.weights[0] += weight;
            self.weights[1] += weight * mean(|cell| cell.rest);
        }
        if shares_start {
            self.start[0] += cells[0].weight;
            self.start[1] += cells[0].weight * cells[0].exposure;
            let first = &mut points[0];
            first.columns[START] = 1.0;
            first.variances[SAMPLING] = 0.0;
            first.variances[GROWTH] = 0.0;
        }
        self.series.push(points);
    }

    /// K types have K − 1 free log odds, so each counts by its rivals' share.
    fn worth(&self) -> f64 {
        self.weights[1] / self.weights[0]
    }

    fn freedom(&self) -> f64 {
        self.series.iter().map(|points| points.len() - 1).sum::<usize>() as f64 - 1.0
    }

    fn deviance(&self, variances: &BySource) -> Deviance {
        let (mut products, mut determinant) = (Matrix3::zeros(), LogProduct::default());
        for points in &self.series {
            let mut own = filter(points, variances, &mut determinant);
            let scatter = variances[SCATTER] * points[0].variances[SCATTER];
            integrate_out(&mut own, TIME, scatter, &mut determinant);
            products += own;
        }
        let [weight, exposure] = self.start;
        if weight > 0.0 {
            let start = (variances[SAMPLING] + variances[GROWTH] * exposure) / weight;
            integrate_out(&mut products, START, start, &mut determinant);
        }
        let information = products[(TIME, TIME)];
        determinant.times(information);
        let fitted = products[(RESIDUAL, TIME)].powi(2) / information;
        Deviance {
            log_determinant: determinant.log(),
            squares: products[(RESIDUAL, RESIDUAL)] - fitted,
        }
    }
}

/// Cuts the cells into runs that each have enough weight. A shared start is a run of its own.
fn runs(cells: &[Cell], shares_start: bool) -> Vec<&[Cell]> {
    let mut bounds = if shares_start { vec![0, 1] } else { vec![0] };
    let (fixed, mut weight) = (bounds.len(), 0.0);
    for (index, cell) in cells.iter().enumerate().skip(fixed - 1) {
        weight += cell.weight;
        if weight >= LEAST_WEIGHT {
            bounds.push(index + 1);
            weight = 0.0;
        }
    }
    if let [.., last] = &mut bounds[fixed..] {
        *last = cells.len();
    }
    bounds.windows(2).map(|ends| &cells[ends[0]..ends[1]]).collect()
}

/// The products of the columns with each other, through the inverse of the covariance of one series.
fn filter(points: &[Point], variances: &BySource, determinant: &mut LogProduct) -> Matrix3<f64> {
    let passing = |point: &Point| {
        variances[SAMPLING] * point.variances[SAMPLING]
            + variances[GROWTH] * point.variances[GROWTH]
    };
    let (mut level, mut doubt) = (points[0].columns, passing(&points[0]));
    let mut products = Matrix3::zeros();
    for point in &points[1..] {
        doubt += variances[DRIFT] * point.variances[DRIFT];
        let variance = doubt + passing(point);
        let surprise = point.columns - level;
        let scaled = surprise * variance.recip();
        products += scaled * surprise.transpose();
        level += scaled * doubt;
        doubt *= passing(point) / variance;
        determinant.times(variance);
    }
    products
}

/// Gives one column a normal coefficient of this variance.
fn integrate_out(
    products: &mut Matrix3<f64>,
    column: usize,
    variance: f64,
    determinant: &mut LogProduct,
) {
    let with_others = products.column(column).into_owned();
    let gain = 1.0 + variance * with_others[column];
    *products -= with_others * with_others.transpose() * (variance / gain);
    determinant.times(gain);
}

/// A long product, which takes a logarithm only when it nears the end of the range of floats.
struct LogProduct {
    log: f64,
    rest: f64,
}

impl Default for LogProduct {
    fn default() -> Self {
        Self { log: 0.0, rest: 1.0 }
    }
}

impl LogProduct {
    fn times(&mut self, factor: f64) {
        self.rest *= factor;
        if !(1e-100..1e100).contains(&self.rest) {
            *self = Self { log: self.log(), rest: 1.0 };
        }
    }

    fn log(&self) -> f64 {
        self.log + self.rest.ln()
    }
}
