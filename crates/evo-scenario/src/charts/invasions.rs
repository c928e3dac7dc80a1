//! The graph of invasions: where a population goes when mutants are rare.

use std::f64::consts::TAU;

use evo_report::plot::{Colour, Figure, Frame, Mark, Panel, Point};
use evo_text::{brief, percent};

/// More states than this cannot be read.
pub const MOST_STATES: usize = 9;

/// A mutant that may take the population from one state to another.
pub struct Invasion {
    pub from: usize,
    pub to: usize,
    /// Its chance of fixation, over that of a neutral mutant.
    pub advantage: f64,
}

/// `shares` holds the time spent in each state, if that is known.
pub fn figure(names: &[String], shares: Option<&[f64]>, invasions: &[Invasion]) -> Figure {
    const NEUTRAL: f64 = 1e-9;
    let place = |state: usize| -> Point {
        let (sin, cos) = (TAU * (state as f64 - 0.5) / names.len() as f64).sin_cos();
        [sin, cos]
    };
    let along = |invasion: &Invasion, share: f64| -> Point {
        let (from, to) = (place(invasion.from), place(invasion.to));
        [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
    };
    let favoured = || invasions.iter().filter(|invasion| invasion.advantage > 1.0 + NEUTRAL);
    let neutral =
        invasions.iter().filter(|of| of.from < of.to && (of.advantage - 1.0).abs() <= NEUTRAL);
    let name = |(state, name): (usize, &String)| {
        let share = shares.map(|shares| format!(" {}", percent(shares[state]))).unwrap_or_default();
        let [x, y] = place(state);
        // A label stands above its point, so one at the bottom is given a lower one.
        Mark::Text {
            at: [x, if y < -0.1 { y - 0.3 } else { y + 0.04 }],
            text: format!("{name}{share}"),
        }
    };
    let margins = [[-1.4, -1.3], [1.4, 1.3]].map(|at| Mark::Text { at, text: String::new() });
    let panel =
        Panel::in_frame(Frame::Bare)
            .layers(margins)
            .layers(neutral.map(|of| {
                Mark::Dashed(vec![along(of, 0.06), along(of, 0.94)]).coloured(Colour::Muted)
            }))
            .layer(Mark::Arrows(favoured().map(|of| [along(of, 0.06), along(of, 0.94)]).collect()))
            .layer(Mark::TypedPoints {
                points: (0..names.len()).map(place).collect(),
                types: (0..names.len()).collect(),
            })
            .layers(favoured().map(|of| Mark::Text {
                at: along(of, 0.62),
                text: format!("{}×", brief(of.advantage)),
            }))
            .layers(names.iter().enumerate().map(name));
    Figure::new("Invasions when mutation is rare", [panel]).caption(
        "An arrow leads to a mutant that takes over more often than a neutral one, by the factor beside it. A dashed \
         line joins neutral types. A percentage is the share of time spent in that state.",
    )
}
