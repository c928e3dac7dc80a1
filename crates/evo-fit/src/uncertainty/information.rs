//! The observed information, from differences of the score, and its inverse where it has one.

use evo_core::{Result, parallel};
use nalgebra::{DMatrix, DVector};

use crate::Coordinates;

/// The steps of one-sided and of central differences, in each coordinate's own scale. They balance their errors.
const SHORT_STEP: f64 = 2e-6;
const LONG_STEP: f64 = 1e-4;

/// A coordinate's information counts as at least this, in its own scale, so that one with next to none shows as flat.
const LEAST_INFORMATION: f64 = 100.0;

/// Against a diagonal of ones, a direction with less information is measured again, and with less still it is flat.
const DOUBTFUL: f64 = 1e-3;
const FLAT: f64 = 1e-6;

/// A probability below this, whose log has less information than this, is on its bound.
const NEAR_ZERO: f64 = 0.01;

/// So is a positive number whose slope is this share of its curvature: at a maximum inside there is no slope.
const STILL_SLIDING: f64 = 0.25;

/// The likelihood's shape at its maximum. Each direction has an entry for every coordinate.
#[derive(Clone, Debug, Default)]
pub struct Curvature {
    /// Independent directions of one standard error each.
    pub axes: Vec<Vec<f64>>,
    /// Directions in which the likelihood does not change.
    pub flats: Vec<Vec<f64>>,
    /// The coordinates that are held at a bound.
    pub bound: Vec<usize>,
}

/// A change of one coordinate that counts as large, and no more than a factor of e.
pub fn unit(coordinates: &Coordinates, index: usize) -> f64 {
    if coordinates.logs[index] { 1.0 } else { coordinates.scales[index] }
}

impl Curvature {
    /// `free` lists the coordinates that may move, and `score` gives the gradient in all of them.
    pub fn measure(
        coordinates: &Coordinates,
        free: &[usize],
        score: &(impl Fn(&[f64]) -> Result<Vec<f64>> + Sync),
    ) -> Result<Self> {
        let here = &coordinates.values;
        let slopes = score(here)?;
        let line = |&index: &usize| {
            let mut moved = here.clone();
            moved[index] += (SHORT_STEP * unit(coordinates, index)).max(1e-13 * here[index].abs());
            let step = moved[index] - here[index];
            Ok(slopes.iter().zip(score(&moved)?).map(|(old, new)| (old - new) / step).collect())
        };
        let lines: Vec<Vec<f64>> = parallel::map(free, line).into_iter().collect::<Result<_>>()?;
        let is_bound = |&(&index, line): &(&usize, &Vec<f64>)| {
            let (slope, own) = (slopes[index], line[index]);
            match coordinates.simplices.iter().any(|simplex| simplex.contains(&index)) {
                // Its family holds it still, as when a mass near 1 leaves too few rows to fit it to.
                _ if slope == 0.0 && own == 0.0 => true,
                true => here[index] < NEAR_ZERO.ln() && own < NEAR_ZERO,
                false => coordinates.logs[index] && slope.abs() > STILL_SLIDING * own.abs(),
            }
        };
        let (bound, inside): (Vec<_>, Vec<_>) = free.iter().zip(&lines).partition(is_bound);
        let bound = bound.into_iter().map(|(&index, _)| index).collect();
        if inside.is_empty() {
            return Ok(Self { bound, ..Self::default() });
        }
        let width = |&(&index, line): &(&usize, &Vec<f64>)| {
            line[index].max(LEAST_INFORMATION / unit(coordinates, index).powi(2)).sqrt().recip()
        };
        let space = Space {
            coordinates,
            indices: inside.iter().map(|(index, _)| **index).collect(),
            widths: inside.iter().map(width).collect(),
        };
        let entry =
            |i: usize, j: usize| inside[i].1[space.indices[j]] * space.widths[i] * space.widths[j];
        let information = DMatrix::from_fn(inside.len(), inside.len(), entry);
        let (mut sound, doubtful): (Vec<_>, Vec<_>) =
            spectrum(information)?.partition(|(value, _)| *value >= DOUBTFUL);
        let mut flats = Vec::new();
        for (value, vector) in space.measure_again(&sound, doubtful, &slopes, score)? {
            if value > FLAT {
                sound.push((value, vector))
            } else {
                flats.push(space.expand(&vector))
            }
        }
        let axes = sound.iter().map(|(value, vector)| space.expand(&(vector / value.sqrt())));
        Ok(Self { axes: axes.collect(), flats, bound })
    }
}

/// The information in a direction, and that direction.
type Axis = (f64, DVector<f64>);

fn spectrum(matrix: DMatrix<f64>) -> Result<impl Iterator<Item = Axis>> {
    evo_core::Error::check_finite("in the information, entry", matrix.as_slice())?;
    let eigen = ((&matrix + matrix.transpose()) / 2.0).symmetric_eigen();
    Ok((0..matrix.nrows())
        .map(move |at| (eigen.eigenvalues[at], eigen.eigenvectors.column(at).into())))
}

/// The coordinates inside their bounds, each in units in which its own information is at most 1.
struct Space<'a> {
    coordinates: &'a Coordinates,
    indices: Vec<usize>,
    widths: Vec<f64>,
}

impl Space<'_> {
    fn expand(&self, direction: &DVector<f64>) -> Vec<f64> {
        let mut all = vec![0.0; self.coordinates.values.len()];
        for ((&index, width), entry) in self.indices.iter().zip(&self.widths).zip(direction) {
            all[index] = entry * width;
        }
        all
    }

    fn restrict(&self, slopes: &[f64]) -> DVector<f64> {
        DVector::from_fn(self.indices.len(), |at, _| slopes[self.indices[at]] * self.widths[at])
    }

    /// Beside the crest of a curved ridge the likelihood is not flat, so this first steps onto the crest.
    fn measure_again(
        &self,
        sound: &[Axis],
        doubtful: Vec<Axis>,
        slopes: &[f64],
        score: &(impl Fn(&[f64]) -> Result<Vec<f64>> + Sync),
    ) -> Result<Vec<Axis>> {
        if doubtful.is_empty() {
            return Ok(doubtful);
        }
        let slopes = self.restrict(slopes);
        let steps = sound.iter().map(|(value, vector)| vector * (vector.dot(&slopes) / value));
        let crest = steps.fold(DVector::zeros(slopes.len()), |sum, step| sum + step);
        let score_at = |offset: DVector<f64>| {
            let mut moved = self.coordinates.values.clone();
            evo_core::simd::add(&mut moved, &self.expand(&offset));
            score(&moved).map(|slopes| self.restrict(&slopes))
        };
        let bend = |(_, vector): &Axis| {
            let moves = self.expand(vector);
            let lengths = self
                .indices
                .iter()
                .map(|&index| moves[index].abs() / unit(self.coordinates, index));
            let step = LONG_STEP / lengths.fold(0.0, f64::max);
            Ok((score_at(&crest - vector * step)? - score_at(&crest + vector * step)?)
                / (2.0 * step))
        };
        let bends: Vec<DVector<f64>> =
            parallel::map(&doubtful, bend).into_iter().collect::<Result<_>>()?;
        let basis = DMatrix::from_fn(slopes.len(), doubtful.len(), |i, j| doubtful[j].1[i]);
        let within = spectrum(basis.transpose() * DMatrix::from_columns(&bends))?;
        Ok(within.map(|(value, vector)| (value, &basis * vector)).collect())
    }
}
