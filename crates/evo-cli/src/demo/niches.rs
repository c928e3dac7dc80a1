//! A population whose fitness is a Gaussian likelihood, as ellipses over time.

use anyhow::{Context, Result};
use evo_core::Likelihood;
use evo_fit::BuiltIn;

use crate::adaptation::niches::Moment;
use crate::input::Document;
use crate::plot::{Figure, Layer, Mark, Model, Panel};
use crate::population::{Population, Record};
use crate::session::Session;

/// Whether the fitness is a Gaussian likelihood in two columns or more.
pub fn has_niches(population: &Population) -> bool {
    let data = population.environment.data.as_ref();
    let blocks = data.and_then(|data| data.emissions.family.built_in().ok()).unwrap_or_default();
    blocks.iter().any(|block| matches!(block, BuiltIn::Gaussian(niche) if niche.columns() > 1))
}

pub fn niches(population: &Population, record: &Record) -> Result<Figure> {
    let (title, model) = match population.mutation {
        Some(_) => ("Selection and mutation among fixed types", Model::Mutation),
        None => ("Selection among fixed types", Model::Selection),
    };
    let figure = Figure::new(title, snapshots(population, record, 6).context(NO_ELLIPSES)?)
        .caption(
            "An ellipse is a type's fitness, or a hypothesis's likelihood. Its shade is the type's \
         abundance, or the hypothesis's probability. The points are the whole run's environment.",
        );
    Ok(figure.columns(3).types(population.names.iter()).beside(model))
}

pub fn figure(scenario: &Document, session: &Session) -> Result<Figure> {
    let population = Population::load(scenario, session)?;
    niches(&population, &Record::of(&population, None, session)?)
}

pub const NO_ELLIPSES: &str = "ellipses need a fitness that is Gaussian in two columns or more";

/// The population at evenly spaced times, each with the environment met since the last.
pub fn snapshots(population: &Population, record: &Record, count: usize) -> Option<Vec<Panel>> {
    let data = population.environment.data.as_ref()?;
    let ends = data.observations.ends();
    let last = record.times.len() - 1;
    let mut places: Vec<usize> = (0..count).map(|rank| rank * last / (count - 1)).collect();
    places.dedup();
    let mut seen = 0;
    let snapshot = |place: usize| {
        let row = record.row(place);
        let generation = row.time as usize;
        let species = data.emissions.family.clone();
        let moment = Moment { generation, species, abundances: row.frequencies.to_vec() };
        let panel = moment.snapshot(&data.emissions.variables, &data.observations).ok()??;
        let Mark::Points(points) = &panel.layers.first()?.mark else { return None };
        let met = ends[..generation.min(ends.len())].last().copied().unwrap_or(0);
        let latest = Mark::Points(points[std::mem::replace(&mut seen, met)..met].to_vec());
        Some(panel.layer(Layer::from(latest).labelled("met since the panel before")))
    };
    places.into_iter().map(snapshot).collect()
}
