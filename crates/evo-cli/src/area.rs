//! What each area of the command adds to `evo example`, `evo demo` and `evo simulate`.

use anyhow::Result;

use crate::input::Document;
use crate::output::Output;
use crate::session::Session;
use crate::simulate::SimulateArgs;
use crate::{
    adaptation, counts, demo, ecology, hierarchy, latent, multilevel, mutation, population, price,
};

/// All areas, in the order in which their examples and demos are shown.
pub static AREAS: &[Area] = &[
    population::AREA,
    counts::AREA,
    latent::AREA,
    mutation::AREA,
    price::AREA,
    adaptation::AREA,
    ecology::AREA,
    multilevel::AREA,
    hierarchy::AREA,
    demo::AREA,
];

/// One module's share of the verbs that all modules serve.
pub struct Area {
    pub examples: &'static [Example],
    pub demos: &'static [Demo],
    pub scenarios: &'static [ScenarioKind],
}

impl Area {
    pub const EMPTY: Self = Self { examples: &[], demos: &[], scenarios: &[] };
}

/// An embedded scenario or data set.
pub struct Example {
    /// The file to save it as, such as `nile.csv`. Its stem is the example's name.
    pub file: &'static str,
    /// One line, with the credit for public data.
    pub about: &'static str,
    pub text: &'static str,
}

/// The [`Example`]s of these files of the folder `data`, each with its line.
macro_rules! examples {
    ($($file:literal: $about:literal,)*) => {
        &[$($crate::area::Example {
            file: $file,
            about: $about,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/data/", $file)),
        }),*]
    };
}
pub(crate) use examples;

/// A topic of `evo demo`.
pub struct Demo {
    /// The word after `evo demo`.
    pub topic: &'static str,
    /// The claim, such as "Selection is Bayes' rule".
    pub title: &'static str,
    pub run: fn() -> Result<Correspondence>,
}

/// One computation, run in both vocabularies.
pub struct Correspondence {
    /// The result as a biologist reads it, in one line.
    pub evolution: String,
    /// The result as a statistician reads it, in one line.
    pub inference: String,
    /// The largest measured difference between the two.
    pub difference: f64,
    /// What `evo demo TOPIC` shows, with its figures.
    pub walk_through: Output<'static>,
}

/// A value of `kind` in a scenario file, and what runs it.
pub struct ScenarioKind {
    pub kind: &'static str,
    pub run: fn(&Document, &SimulateArgs, &Session) -> Result<()>,
}

/// The widest gap between two readings. It is NaN if any is, so that a failed run cannot pass for agreement.
pub fn largest_difference<'a>(
    evolution: impl IntoIterator<Item = &'a f64>,
    inference: impl IntoIterator<Item = &'a f64>,
) -> f64 {
    let gaps = evolution.into_iter().zip(inference).map(|(a, b)| (a - b).abs());
    gaps.max_by(f64::total_cmp).unwrap_or(f64::NAN)
}
