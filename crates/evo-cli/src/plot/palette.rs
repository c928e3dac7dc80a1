//! One colour for each type, in every panel and figure that shows it.

use std::collections::HashMap;

use super::pen::{INK, MUTED};
use super::{Colour, Figure, Mark, Tile};

/// Okabe and Ito's seven colours for colour-blind readers, and three of Paul Tol's.
const HUES: [&str; 10] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#f0e442",
    "#882255", "#999933",
];

/// The colour of the types that have none of their own.
pub const OTHER: &str = "#c5cad1";

pub struct Palette {
    /// The types that have colours, where there are too many for all to have one.
    leaders: Option<Vec<usize>>,
}

impl Palette {
    /// The palette of figures that show the same types.
    pub fn new<'a>(figures: impl Iterator<Item = &'a Figure>) -> Self {
        let mut prominence = Prominence::default();
        for layer in figures.flat_map(|figure| &figure.panels).flat_map(|panel| &panel.layers) {
            prominence.add_mark(&layer.mark, layer.colour);
        }
        if prominence.0.keys().all(|&index| index < HUES.len()) {
            return Self { leaders: None };
        }
        let mut ranked: Vec<(usize, f64)> = prominence.0.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let mut leaders: Vec<usize> = ranked.iter().take(HUES.len()).map(|rank| rank.0).collect();
        leaders.sort_unstable();
        Self { leaders: Some(leaders) }
    }

    pub fn of_type(&self, index: usize) -> &'static str {
        let place = match &self.leaders {
            Some(leaders) => leaders.binary_search(&index).ok(),
            None => Some(index),
        };
        place.and_then(|place| HUES.get(place)).unwrap_or(&OTHER)
    }

    pub fn of(&self, colour: Colour) -> &'static str {
        match colour {
            Colour::Type(index) => self.of_type(index),
            Colour::Ink => INK,
            Colour::Muted => MUTED,
        }
    }
}

/// The greatest share that each type takes of any mark.
#[derive(Default)]
struct Prominence(HashMap<usize, f64>);

impl Prominence {
    fn add(&mut self, colour: Colour, share: f64) {
        if let Colour::Type(index) = colour {
            let known = self.0.entry(index).or_default();
            *known = known.max(share);
        }
    }

    fn add_mark(&mut self, mark: &Mark, colour: Colour) {
        match mark {
            Mark::Stack { shares, .. } => {
                for (index, shares) in shares.iter().enumerate() {
                    self.add(Colour::Type(index), shares.iter().copied().fold(0.0, f64::max));
                }
            }
            Mark::TypedPoints { types, .. } => {
                let mut counts = vec![0usize; types.iter().max().map_or(0, |last| last + 1)];
                types.iter().for_each(|&index| counts[index] += 1);
                for (index, &count) in counts.iter().enumerate() {
                    self.add(Colour::Type(index), count as f64 / types.len() as f64);
                }
            }
            Mark::Line(points) => {
                let peak = points.iter().map(|point| point[1]).fold(0.0, f64::max);
                // Only a line of shares tells how much its type matters.
                self.add(colour, if peak <= 1.0 { peak } else { 0.0 });
            }
            Mark::Ellipse { weight, .. } => self.add(colour, *weight),
            Mark::Tiles(tiles) => self.add_tiles(tiles),
            _ => self.add(colour, 0.0),
        }
    }

    fn add_tiles(&mut self, tiles: &[Tile]) {
        for tile in tiles {
            self.add(tile.colour, tile.weight);
            self.add_tiles(&tile.parts);
        }
    }
}
