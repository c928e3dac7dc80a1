//! The six figures of Czégel and colleagues, each from the scenario that `evo example` prints.

use anyhow::Result;

use super::{niches, timescales};
use crate::area::{Area, ScenarioKind, examples};
use crate::input::Document;
use crate::output::Output;
use crate::plot::Figure;
use crate::session::Session;
use crate::{adaptation, ecology, multilevel};

const FIGURE_1: &str = include_str!("../../data/figure-1.toml");
const FIGURE_2: &str = include_str!("../../data/figure-2.toml");
const FIGURE_3: &str = include_str!("../../data/figure-3.toml");

pub const AREA: Area = Area {
    examples: examples! {
        "figure-1.toml": "Selection changes abundances, and adaptation moves a niche",
        "figure-2.toml": "Fixed niches compete, and the one that predicts best takes over",
        "figure-3.toml": "Mutation brings lost types back, to track a changing environment",
    },
    demos: &[],
    scenarios: &[ScenarioKind { kind: "timescales", run: timescales::simulate }],
};

type Draw = fn(&Document, &Session) -> Result<Figure>;

const FIGURES: [(&str, &str, Draw); 6] = [
    ("Selection and adaptation", FIGURE_1, timescales::figure),
    ("Selection is Bayes' rule", FIGURE_2, niches::figure),
    ("Selection with mutation is a hidden Markov model", FIGURE_3, niches::figure),
    ("Adaptation is gradient ascent", include_str!("../../data/figure-4.toml"), |scenario, _| {
        adaptation::figure(scenario)
    }),
    ("Competition fits a mixture", include_str!("../../data/figure-5.toml"), |scenario, _| {
        ecology::figure(scenario)
    }),
    (
        "Multilevel selection is hierarchical inference",
        include_str!("../../data/figure-6.toml"),
        multilevel::figure,
    ),
];

pub fn add<'a>(output: Output<'a>, session: &'a Session) -> Output<'a> {
    (1..).zip(FIGURES).fold(output, |output, (number, (title, scenario, draw))| {
        output.figure(move || {
            let scenario = Document::embedded(&format!("figure-{number}.toml"), scenario)?;
            Ok(Figure { title: format!("Figure {number}. {title}"), ..draw(&scenario, session)? })
        })
    })
}
