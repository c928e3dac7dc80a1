//! Each type against all its rivals, sample by sample. On that scale, its log odds, every source of noise simply adds.

use evo_core::Table;

use crate::counts::trajectory::Trajectory;

/// Keeps the drift of a type that is next to absent from multiplying rounding errors.
const LEAST_DIVERSITY: f64 = 1e-12;

/// One type in one sample, where its fitted share is p.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// The sample's position.
    pub at: usize,
    /// From the group's first sample.
    pub time: f64,
    /// The expected count.
    pub mean: f64,
    /// 1 − p.
    pub rest: f64,
    /// p (1 − p), which divides drift.
    pub diversity: f64,
    /// The sample's size × p (1 − p), which is one over the sampling variance.
    pub weight: f64,
    /// The variance of the log odds, if every type's log abundance has the variance 1. It is from 1 to 2.
    pub exposure: f64,
}

impl Cell {
    /// `squares` is the sum of the squares of all types' shares.
    pub fn new(at: usize, time: f64, share: f64, total: f64, squares: f64) -> Self {
        let rest = 1.0 - share;
        let diversity = (share * rest).max(LEAST_DIVERSITY);
        let rivals = (squares - share * share) / (rest * rest).max(LEAST_DIVERSITY);
        let exposure = 1.0 + rivals.clamp(0.0, 1.0);
        Self { at, time, mean: total * share, rest, diversity, weight: total * diversity, exposure }
    }

    /// The variance that drift adds since an earlier cell, in a population of one.
    pub fn drift_since(&self, earlier: &Self) -> f64 {
        (self.time - earlier.time) / (self.diversity * earlier.diversity).sqrt()
    }
}

/// The cells of one trajectory.
pub(super) struct Cells<'a> {
    path: &'a Trajectory,
    expected: Table,
    squares: Vec<f64>,
}

impl<'a> Cells<'a> {
    pub fn of(path: &'a Trajectory) -> Self {
        let mut expected = Table::default();
        path.expected_counts(&mut expected);
        let mut squares = vec![0.0; path.times.len()];
        for row in 0..path.types.len() {
            for ((sum, mean), total) in squares.iter_mut().zip(expected.line(row)).zip(&path.totals)
            {
                *sum += (mean / total).powi(2);
            }
        }
        Self { path, expected, squares }
    }

    /// Puts one type's measured cells in `cells`.
    pub fn read(&self, row: usize, cells: &mut Vec<Cell>) {
        let (path, means) = (self.path, self.expected.line(row));
        let is_known =
            |at: &usize| path.unknown.binary_search(&(row * path.times.len() + at)).is_err();
        let cell = |at: usize| {
            let (time, total) = (path.times[at] - path.start(), path.totals[at]);
            Cell::new(at, time, means[at] / total, total, self.squares[at])
        };
        cells.clear();
        cells.extend((0..path.times.len()).filter(is_known).map(cell));
    }
}
