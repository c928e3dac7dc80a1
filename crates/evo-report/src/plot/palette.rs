//! One colour for each type, in every panel and figure that shows it.

use std::collections::HashMap;

use super::pen::{INK, MUTED};
use super::{Colour, Figure, Mark, Tile};

/// The most types that have a colour of their own.
pub const COLOURS: usize = 10;

/// Okabe and Ito's seven colours for colour-blind readers, two of Paul Tol's, and a brown.
const HUES: [&str; COLOURS] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#f0e442",
    "#882255", "#775500",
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
        for figure in figures {
            if figure.has_others {
                return Self { leaders: Some((0..figure.types.len() - 1).collect()) };
            }
            for layer in figure.panels.iter().flat_map(|panel| &panel.layers) {
                prominence.add_mark(&layer.mark, layer.colour);
            }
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

/// Sight is simulated as by Machado, Oliveira and Fernandes (2009), and compared in Oklab.
#[test]
fn colours_stay_apart_without_red_or_green_cones() {
    use nalgebra::{Matrix3, Vector3};
    let sights = [
        Matrix3::identity(),
        Matrix3::new(
            0.152286, 1.052583, -0.204868, 0.114503, 0.786281, 0.099216, -0.003882, -0.048116,
            1.051998,
        ),
        Matrix3::new(
            0.367322, 0.860646, -0.227968, 0.280085, 0.672501, 0.047413, -0.01182, 0.04294,
            0.968881,
        ),
    ];
    let cones =
        Matrix3::new(0.41222, 0.53633, 0.05145, 0.2119, 0.6807, 0.1074, 0.0883, 0.28172, 0.62998);
    let oklab = Matrix3::new(
        0.21045, 0.79362, -0.00407, 1.978, -2.42859, 0.45059, 0.0259, 0.78277, -0.80868,
    );
    let light = |colour: &str| {
        Vector3::from_fn(|channel, _| {
            let level = u8::from_str_radix(&colour[1 + 2 * channel..][..2], 16).unwrap();
            ((f64::from(level) / 255.0 + 0.055) / 1.055).powf(2.4)
        })
    };
    let colours = [&HUES[..], &[OTHER]].concat();
    for sight in sights {
        let seen =
            |colour| oklab * (cones * (sight * light(colour)).map(|x| x.max(0.0))).map(f64::cbrt);
        for (index, a) in colours.iter().enumerate() {
            for b in &colours[..index] {
                assert!((seen(a) - seen(b)).norm() > 0.07, "{a} and {b}");
            }
        }
    }
}
