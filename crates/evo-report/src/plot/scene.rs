//! A panel made ready to draw at any width: its bins, the layers that fit, and its ranges.

use std::borrow::Cow;
use std::collections::HashMap;
use std::mem::discriminant;

use evo_core::sorting::SortByNumber;

use super::extent::Extent;
use super::palette::{OTHER, Palette};
use super::{Axis, Frame, Layer, Mark, Panel, Scale, histogram, thin};

static UNNAMED: Axis = Axis { title: String::new(), scale: Scale::Linear, range: None };

pub struct Scene<'a> {
    pub panel: &'a Panel,
    pub layers: Vec<Shown<'a>>,
    pub ranges: [[f64; 2]; 2],
    extents: [Extent; 2],
}

pub struct Shown<'a> {
    pub layer: &'a Layer,
    pub mark: Cow<'a, Mark>,
    pub colour: &'static str,
    /// How many of the panel's layers look like this one.
    pub alike: usize,
}

impl Panel {
    pub(super) fn axes(&self) -> [&Axis; 2] {
        match &self.frame {
            Frame::Axes { x, y } => [x, y],
            _ => [&UNNAMED; 2],
        }
    }

    /// Whether both panels measure the same thing along x (0) or y (1).
    pub(super) fn shares_axis(&self, other: &Self, axis: usize) -> bool {
        let (ours, theirs) = (self.axes()[axis], other.axes()[axis]);
        !ours.title.is_empty() && ours.title == theirs.title && ours.scale == theirs.scale
    }
}

impl<'a> Scene<'a> {
    /// Panels that measure the same things get the same ranges.
    pub fn all(panels: &'a [Panel], palette: &Palette, most_layers: usize) -> Vec<Self> {
        let mut scenes: Vec<Self> =
            panels.iter().map(|panel| Self::new(panel, palette, most_layers)).collect();
        let extents: Vec<[Extent; 2]> = scenes.iter().map(|scene| scene.extents).collect();
        for scene in &mut scenes {
            scene.ranges = [0, 1].map(|axis| {
                let is_kin = |other| (0..=axis).all(|axis| scene.panel.shares_axis(other, axis));
                let kin = panels.iter().zip(&extents).filter(|(other, _)| is_kin(other));
                let extent = kin.map(|kin| kin.1[axis]).fold(scene.extents[axis], Extent::union);
                extent.range(scene.panel.axes()[axis])
            });
        }
        scenes
    }

    fn new(panel: &'a Panel, palette: &Palette, most_layers: usize) -> Self {
        let [x, y] = panel.axes();
        let mut extents = [Extent::EMPTY; 2];
        let mut kinds: HashMap<_, Vec<(f64, usize, Shown)>> = HashMap::new();
        for (index, layer) in panel.layers.iter().enumerate() {
            let mark = match &layer.mark {
                Mark::Histogram(values) => Cow::Owned(histogram::bars(values, x.range)),
                mark => Cow::Borrowed(mark),
            };
            let extent = Extent::of(&mark, [&x.scale, &y.scale]);
            extents = [0, 1].map(|axis| extents[axis].union(extent[axis]));
            let colour = palette.of(layer.colour);
            let kind = kinds.entry((colour, discriminant(&*mark))).or_default();
            kind.push((
                extent[1].low + extent[1].high,
                index,
                Shown { layer, mark, colour, alike: 1 },
            ));
        }
        let within = |quota: &usize| {
            kinds.values().map(|kind| kind.len().min(*quota)).sum::<usize>() <= most_layers
        };
        let quota = (2..=most_layers).rev().find(within).unwrap_or(2);
        let mut layers = Vec::new();
        for kind in kinds.values_mut() {
            kind.sort_by_number(|&(height, ..)| height);
            let alike = kind.len().min(quota);
            layers.extend(thin::evenly(kind, quota).map(|(_, index, shown)| {
                (*index, Shown { mark: shown.mark.clone(), alike, ..*shown })
            }));
        }
        layers.sort_by_key(|(index, shown)| (shown.colour != OTHER, *index));
        let layers = layers.into_iter().map(|(_, shown)| shown).collect();
        Self { panel, layers, ranges: [[0.0, 1.0]; 2], extents }
    }

    pub fn has(&self, is_wanted: impl Fn(&Mark) -> bool) -> bool {
        self.layers.iter().any(|shown| is_wanted(&shown.mark))
    }
}
