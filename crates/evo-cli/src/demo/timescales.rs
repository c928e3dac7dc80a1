//! `kind = "timescales"`: a population scenario above an adaptation scenario, in one picture.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::niches::{NO_ELLIPSES, snapshots};
use crate::adaptation;
use crate::input::Document;
use crate::output::{Listing, Output};
use crate::plot::{Colour, Figure, Mark, Panel, Point};
use crate::population::{Population, Record};
use crate::session::Session;
use crate::simulate::SimulateArgs;

const TITLE: &str = "Selection and adaptation";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    selection: toml::Table,
    adaptation: toml::Table,
}

/// A niche at the start and at the end.
#[derive(Serialize)]
struct Change {
    name: String,
    abundance: [f64; 2],
    centre: [Point; 2],
}

pub fn simulate(document: &Document, _: &SimulateArgs, session: &Session) -> Result<()> {
    session.refuse(["every"], document.kind())?;
    let figure = figure(document, session)?;
    let changes = changes(&figure);
    let header =
        ["type", "first_abundance", "last_abundance", "first_x", "first_y", "last_x", "last_y"];
    let listing = Listing::new(header, changes.len(), |index, row| {
        let Change { name, abundance: [first, last], centre } = &changes[index];
        row.text(name).percent(*first).percent(*last).numbers(centre.as_flattened());
    });
    let output = Output::new(TITLE)
        .say("Selection changes the abundances of fixed types. Adaptation moves a niche's centre, x and y.")
        .table(listing)
        .json(&changes)
        .figure(|| Ok(figure));
    session.emit(output)
}

pub fn figure(document: &Document, session: &Session) -> Result<Figure> {
    let file: File = document.parse()?;
    let part = |key: &str, kind: &str, mut table: toml::Table| {
        table.insert("kind".into(), kind.into());
        Document::embedded(&format!("{} [{key}]", document.name()), &toml::to_string(&table)?)
    };
    let scenario = part("selection", "population", file.selection)?;
    let population = Population::load(&scenario, session)?;
    let selected = snapshots(&population, &Record::of(&population, None, session)?, 4)
        .ok_or_else(|| document.error("selection.fitness", NO_ELLIPSES))?;

    let mut adapted =
        adaptation::figure(&part("adaptation", "adaptation", file.adaptation)?)?.panels;
    let has_ellipses = adapted.iter().all(|panel| ellipses(panel).next().is_some());
    ensure!(has_ellipses, document.error("adaptation.fitness", NO_ELLIPSES));
    // Its snapshots are closest at the start.
    adapted.drain(1..1 + adapted.len().saturating_sub(selected.len().max(2)));
    let layers = adapted.iter_mut().flat_map(|panel| &mut panel.layers);
    for layer in layers.filter(|layer| layer.colour == Colour::Type(0)) {
        layer.colour = Colour::Type(population.names.len());
    }

    let columns = selected.len();
    let named = |name: &'static str| {
        move |panel: Panel| Panel {
            title: panel.title.replace("generation", &format!("{name}, t =")),
            ..panel
        }
    };
    let panels = selected
        .into_iter()
        .map(named("Selection"))
        .chain(adapted.into_iter().map(named("Adaptation")));
    let names = population.names.iter().chain(["adapting species".into()]);
    Ok(Figure::new(TITLE, panels).columns(columns).types(names).caption(
        "An ellipse is a fitness function, or a likelihood; the points are the environment, or the \
         data. Selection changes only the shades, which are abundances: that is Bayes' rule. \
         Adaptation moves the ellipse itself: that is gradient ascent. t counts generations.",
    ))
}

/// The type, centre and abundance of each niche in a panel.
fn ellipses(panel: &Panel) -> impl Iterator<Item = (usize, Point, f64)> {
    panel.layers.iter().filter_map(|layer| match (layer.colour, &layer.mark) {
        (Colour::Type(index), &Mark::Ellipse { mean, weight, .. }) => Some((index, mean, weight)),
        _ => None,
    })
}

fn changes(figure: &Figure) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    for (index, mean, weight) in figure.panels.iter().flat_map(ellipses) {
        if index == changes.len() {
            let name = figure.types[index].clone();
            changes.push(Change { name, abundance: [weight; 2], centre: [mean; 2] });
        }
        (changes[index].abundance[1], changes[index].centre[1]) = (weight, mean);
    }
    changes
}
