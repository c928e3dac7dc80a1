//! Schluter's fitness function: expected fitness as a smooth function of one trait, or of two.

mod bins;
mod spline;

use evo_core::{Error, Reason, Result, parallel, student_quantile};

use crate::Individuals;
use crate::gradients::ONE_SIDED;
use bins::{Bin, Bins};
pub use spline::Link;
use spline::Spline;

/// How finely a curve, and each side of a surface, is cut. Bins are far narrower than the spline's pieces.
const CURVE: Resolution = Resolution { bins: 256, pieces: 16, points: 101 };
const SURFACE: Resolution = Resolution { bins: 32, pieces: 5, points: 41 };

/// The groups of equal weight whose mean fitness is given beside a curve.
const OBSERVED_GROUPS: usize = 12;

struct Resolution {
    bins: usize,
    pieces: usize,
    points: usize,
}

/// Expected fitness along one trait, whatever the other traits are.
#[derive(Clone, Debug, PartialEq)]
pub struct FitnessCurve {
    /// The scale on which the curve is smooth.
    pub link: Link,
    /// Evenly spaced values of the trait, over its range.
    pub values: Vec<f64>,
    /// At each, the lower end of a 95% band, expected fitness, and the upper end. Rows are taken to be independent.
    pub fitness: Vec<[f64; 3]>,
    /// The mean trait and mean fitness of groups of about equal size.
    pub observed: Vec<[f64; 2]>,
}

/// Expected fitness over two traits.
#[derive(Clone, Debug, PartialEq)]
pub struct FitnessSurface {
    /// The scale on which the surface is smooth.
    pub link: Link,
    /// Evenly spaced values of each trait, over its range.
    pub values: [Vec<f64>; 2],
    /// A row for each value of the second trait. It is NaN far from every individual.
    pub fitness: Vec<Vec<f64>>,
}

impl Individuals {
    /// A penalized spline for each of these traits, as smooth as the marginal likelihood says.
    ///
    /// What covariates, categories and units explain of a trait is taken out of it first, so that the curve shows the
    /// selection that the gradients measure. A trait of which nothing is left has no curve.
    #[doc(alias("Schluter", "spline", "GAM"))]
    pub fn fitness_curves(&self, traits: &[usize]) -> Result<Vec<Option<FitnessCurve>>> {
        let link = self.link(traits)?;
        let curve = |values: Vec<f64>| {
            let bins = Bins::of(self, &[&values], CURVE.bins)?;
            let spline = Spline::fit(&bins.bins, link, CURVE.pieces)?;
            let reach = student_quantile(2.0 * (1.0 - ONE_SIDED), spline.degrees_of_freedom);
            let band = |place: f64| {
                let (centre, error) = spline.at(&[place]);
                [-reach, 0.0, reach].map(|reach| link.inverse(centre + reach * error))
            };
            let observed = |group: Bin| [bins.value(0, group.place[0]), group.fitness];
            Some(FitnessCurve {
                link,
                values: grid(CURVE.points).map(|place| bins.value(0, place)).collect(),
                fitness: grid(CURVE.points).map(band).collect(),
                observed: bins.pooled(OBSERVED_GROUPS).into_iter().map(observed).collect(),
            })
        };
        Ok(parallel::map(self.adjusted_traits(traits)?, curve))
    }

    /// The same as [`Self::fitness_curves`], for a pair of traits.
    pub fn fitness_surface(&self, pair: [usize; 2]) -> Result<Option<FitnessSurface>> {
        /// The share of the traits' ranges beyond which an individual says little.
        const NEAR: f64 = 0.1;
        let link = self.link(&pair)?;
        let traits = self.adjusted_traits(&pair)?;
        let Some(bins) = Bins::of(self, &[&traits[0], &traits[1]], SURFACE.bins) else {
            return Ok(None);
        };
        let surface = |spline: Spline| {
            let height = |x: f64, y: f64| {
                let is_near = |bin: &Bin| (bin.place[0] - x).hypot(bin.place[1] - y) <= NEAR;
                let is_known = bins.bins.iter().any(is_near);
                if is_known { link.inverse(spline.at(&[x, y]).0) } else { f64::NAN }
            };
            let row = |y| grid(SURFACE.points).map(|x| height(x, y)).collect();
            let side = |side| grid(SURFACE.points).map(|place| bins.value(side, place)).collect();
            let fitness = grid(SURFACE.points).map(row).collect();
            FitnessSurface { link, values: [0, 1].map(side), fitness }
        };
        Ok(Spline::fit(&bins.bins, link, SURFACE.pieces).map(surface))
    }

    fn link(&self, traits: &[usize]) -> Result<Link> {
        traits
            .iter()
            .try_for_each(|&index| Error::check_index("the trait", index, self.means().len()))?;
        let fitness = &self.columns.fitness;
        if fitness.iter().all(|&value| value == fitness[0]) {
            return Err(Reason::Collinear.error("fitness is the same in every individual"));
        }
        let is_survival = fitness.iter().all(|&value| value == 0.0 || value == 1.0);
        Ok(if is_survival { Link::Logistic } else { Link::Log })
    }
}

/// From 0 to 1.
fn grid(points: usize) -> impl Iterator<Item = f64> {
    (0..points).map(move |index| index as f64 / (points - 1) as f64)
}
