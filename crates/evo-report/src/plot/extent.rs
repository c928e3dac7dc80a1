//! The values that marks reach, and the range of an axis that shows them.

use std::f64::consts::TAU;

use super::{Axis, Mark, Point, Scale};

/// The least and greatest straightened values along one axis.
#[derive(Clone, Copy)]
pub struct Extent {
    pub low: f64,
    pub high: f64,
    /// Whether the marks need a margin below and above.
    margins: [bool; 2],
}

impl Extent {
    pub const EMPTY: Self =
        Self { low: f64::INFINITY, high: f64::NEG_INFINITY, margins: [false; 2] };

    pub fn of(mark: &Mark, scales: [&Scale; 2]) -> [Self; 2] {
        let [mut x, mut y] = [Self::EMPTY; 2];
        visit(mark, |point| {
            x.include(scales[0].straighten(point[0]));
            y.include(scales[1].straighten(point[1]));
        });
        (x.margins, y.margins) = match mark {
            Mark::Stack { .. } | Mark::Heat(_) | Mark::Horizontal(_) | Mark::Vertical(_) => {
                Default::default()
            }
            Mark::Line(_) | Mark::Dashed(_) | Mark::Band(_) => ([false; 2], [y.low != 0.0, true]),
            Mark::Bars { .. } => ([true; 2], [y.low != 0.0, y.high != 0.0]),
            _ => ([true; 2], [true; 2]),
        };
        [x, y]
    }

    fn include(&mut self, value: f64) {
        if value.is_finite() {
            (self.low, self.high) = (self.low.min(value), self.high.max(value));
        }
    }

    pub fn union(self, other: Self) -> Self {
        let margins = [0, 1].map(|end| self.margins[end] || other.margins[end]);
        Self { low: self.low.min(other.low), high: self.high.max(other.high), margins }
    }

    /// The straightened ends of an axis, which are finite and apart.
    pub fn range(self, axis: &Axis) -> [f64; 2] {
        let asked = axis.range.map(|ends| ends.map(|end| axis.scale.straighten(end)));
        let are_apart = |[low, high]: [f64; 2]| high - low > 1e-13 * low.abs().max(1e-290);
        let Self { low, high, margins } = self;
        let margin = |end: usize| if margins[end] { 0.04 * high - 0.04 * low } else { 0.0 };
        let ends = match (asked, &axis.scale) {
            (Some(ends), _) if ends.iter().all(|end| end.is_finite()) && are_apart(ends) => ends,
            (_, Scale::Categories(names)) => [-0.5, names.len().max(1) as f64 - 0.5],
            _ if low > high => [0.0, 1.0],
            (_, Scale::Percent) if low >= 0.0 && high <= 1.0 + 1e-6 => {
                [0.0, if (1e-290..=0.7).contains(&high) { 1.05 * high } else { 1.0 }]
            }
            (_, Scale::Linear) if !are_apart([low, high]) && low.abs() > 1e-290 => {
                [low - 0.1 * low.abs(), high + 0.1 * low.abs()]
            }
            _ if !are_apart([low, high]) => {
                [low - 1.0 - 1e-9 * low.abs(), high + 1.0 + 1e-9 * low.abs()]
            }
            _ => [low - margin(0), high + margin(1)],
        };
        ends.map(|end| end.clamp(f64::MIN, f64::MAX))
    }
}

/// Calls `see` with points that span the mark. NaN stands for no particular place.
fn visit(mark: &Mark, mut see: impl FnMut(Point)) {
    match mark {
        Mark::Line(points)
        | Mark::Dashed(points)
        | Mark::Points(points)
        | Mark::Rings(points)
        | Mark::TypedPoints { points, .. } => points.iter().copied().for_each(see),
        Mark::Band(band) => {
            band.iter().flat_map(|&[x, low, high]| [[x, low], [x, high]]).for_each(see);
        }
        Mark::Stack { x, shares } => {
            let mut totals = vec![0.0; x.len()];
            for shares in shares {
                totals.iter_mut().zip(shares).for_each(|(total, share)| *total += share.max(0.0));
            }
            x.iter().zip(totals).flat_map(|(&x, total)| [[x, 0.0], [x, total]]).for_each(see);
        }
        Mark::Bars { tops, width } => {
            let corners = |&[x, y]: &Point| [[x - width / 2.0, 0.0], [x + width / 2.0, y]];
            tops.iter().flat_map(corners).for_each(see);
        }
        Mark::Intervals(rows) => {
            let ends = |(row, values): (usize, &[f64; 3])| values.map(|x| [x, row as f64]);
            rows.iter().enumerate().flat_map(ends).for_each(see);
        }
        Mark::Ellipse { mean, covariance, .. } => contour(*mean, *covariance).for_each(see),
        Mark::Arrows(arrows) => arrows.iter().flatten().copied().for_each(see),
        Mark::Vertical(x) => see([*x, f64::NAN]),
        Mark::Horizontal(y) => see([f64::NAN, *y]),
        Mark::Text { at, .. } => see(*at),
        Mark::Heat(heat) => {
            heat.x.iter().for_each(|&x| see([x, f64::NAN]));
            heat.y.iter().for_each(|&y| see([f64::NAN, y]));
        }
        Mark::Histogram(_) | Mark::Tiles(_) => {}
    }
}

/// Points around a Gaussian, two standard deviations from its mean.
pub fn contour(mean: Point, [[xx, xy], [_, yy]]: [[f64; 2]; 2]) -> impl Iterator<Item = Point> {
    const CORNERS: u32 = 60;
    let shear = if xx > 0.0 { xy / xx.sqrt() } else { 0.0 };
    let rest = (yy - shear * shear).max(0.0).sqrt();
    (0..CORNERS).map(move |corner| {
        let (sin, cos) = (TAU * f64::from(corner) / f64::from(CORNERS)).sin_cos();
        [mean[0] + 2.0 * xx.sqrt() * cos, mean[1] + 2.0 * (shear * cos + rest * sin)]
    })
}
