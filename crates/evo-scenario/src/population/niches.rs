//! A population whose fitness is a Gaussian likelihood, as ellipses over time.

use evo_core::Likelihood;
use evo_fit::BuiltIn;
use evo_report::plot::{Figure, Layer, Mark, Panel};
use evo_text::Result;

use super::{Population, Record};
use crate::charts::{Moment, graphs};

/// Whether the fitness is a Gaussian likelihood in two columns or more.
pub fn has_niches(population: &Population) -> bool {
    let data = population.environment.data.as_ref();
    let blocks = data.and_then(|data| data.emissions.family.built_in().ok()).unwrap_or_default();
    blocks.iter().any(|block| matches!(block, BuiltIn::Gaussian(niche) if niche.columns() > 1))
}

pub fn figure(population: &Population, record: &Record) -> Result<Figure> {
    let (title, model) = match population.mutation {
        Some(_) => ("Selection and mutation among fixed types", &graphs::MUTATION),
        None => ("Selection among fixed types", &graphs::SELECTION),
    };
    let figure = Figure::new(title, snapshots(population, record, 6).ok_or(NO_ELLIPSES)?).caption(
        "An ellipse is a type's fitness, or a hypothesis's likelihood. Its shade is the type's \
         abundance, or the hypothesis's probability. The points are the whole run's environment.",
    );
    Ok(figure.columns(3).types(population.names.iter()).beside(model))
}

pub const NO_ELLIPSES: &str = "ellipses need a fitness that is Gaussian in two columns or more";

/// The types at one row of a run, if their fitness is a likelihood.
pub fn moment(population: &Population, record: &Record, place: usize) -> Option<Moment> {
    let (row, data) = (record.row(place), population.environment.data.as_ref()?);
    let (species, abundances) = (data.emissions.family.clone(), row.frequencies.to_vec());
    Some(Moment { generation: row.time as usize, species, abundances })
}

/// The population at evenly spaced times, each with the environment met since the last.
pub fn snapshots(population: &Population, record: &Record, count: usize) -> Option<Vec<Panel>> {
    let data = population.environment.data.as_ref()?;
    let ends = data.observations.ends();
    let last = record.times.len() - 1;
    let mut places: Vec<usize> = (0..count).map(|rank| rank * last / (count - 1)).collect();
    places.dedup();
    let mut seen = 0;
    let snapshot = |place: usize| {
        let moment = moment(population, record, place)?;
        let generation = moment.generation;
        let panel = moment.snapshot(&data.emissions.variables, &data.observations).ok()??;
        let Mark::Points(points) = &panel.layers.first()?.mark else { return None };
        let met = ends[..generation.min(ends.len())].last().copied().unwrap_or(0);
        let latest = Mark::Points(points[std::mem::replace(&mut seen, met)..met].to_vec());
        Some(panel.layer(Layer::from(latest).labelled("met since the panel before")))
    };
    places.into_iter().map(snapshot).collect()
}
