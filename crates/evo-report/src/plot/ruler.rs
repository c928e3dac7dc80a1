//! From values to pixels.

use super::pen::Area;
use super::{Point, Scale};

/// Anything beyond this many lengths of the axis is out of sight.
const FAR: f64 = 100.0;

impl Scale {
    /// Onto the line along which this scale is even.
    pub(super) fn straighten(&self, value: f64) -> f64 {
        // Inlined, the logarithm would be taken on every scale, and then thrown away.
        #[inline(never)]
        fn log10(value: f64) -> f64 {
            value.log10()
        }
        if matches!(self, Self::Log) { log10(value) } else { value }
    }
}

#[derive(Clone, Copy)]
pub struct Ruler<'a> {
    pub scale: &'a Scale,
    /// The straightened values at the two ends.
    pub range: [f64; 2],
    pub pixels: [f64; 2],
}

impl<'a> Ruler<'a> {
    pub fn across(scale: &'a Scale, range: [f64; 2], area: Area) -> Self {
        Self { scale, range, pixels: [area.x, area.right()] }
    }

    pub fn up(scale: &'a Scale, range: [f64; 2], area: Area) -> Self {
        let is_list = matches!(scale, Scale::Categories(_));
        let pixels = if is_list { [area.y, area.bottom()] } else { [area.bottom(), area.y] };
        Self { scale, range, pixels }
    }

    pub fn place(&self, value: f64) -> f64 {
        self.place_straight(self.scale.straighten(value))
    }

    pub fn place_straight(&self, value: f64) -> f64 {
        // The difference of two halves cannot overflow.
        let [low, high] = self.range.map(|end| end / 2.0);
        let along = ((value / 2.0 - low) / (high - low)).clamp(-FAR, FAR);
        self.pixels[0] + along * (self.pixels[1] - self.pixels[0])
    }

    pub fn length(&self) -> f64 {
        (self.pixels[1] - self.pixels[0]).abs()
    }
}

/// The part of a panel in which marks are drawn.
pub struct Plane<'a> {
    pub area: Area,
    pub x: Ruler<'a>,
    pub y: Ruler<'a>,
}

impl Plane<'_> {
    pub fn place(&self, [x, y]: Point) -> Point {
        [self.x.place(x), self.y.place(y)]
    }
}
