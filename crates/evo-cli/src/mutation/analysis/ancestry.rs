//! `[analysis.ancestry]`.

use anyhow::Result;
use evo_core::Simplex;
use serde::Serialize;

use super::{Subject, Thinning};
use crate::mutation::charts::stacked;
use crate::output::{Listing, Output, count, percent, readable};
use crate::plot::Figure;
use crate::population::{Leaders, TypeNames};
use crate::session::Session;

#[derive(Serialize)]
struct Traced<'a> {
    types: &'a TypeNames,
    generations: Vec<usize>,
    predicted: Vec<Simplex>,
    filtered: Vec<Simplex>,
    smoothed: Vec<Simplex>,
    log_evidence: f64,
}

pub fn run(subject: Subject, thinning: Thinning, session: &Session) -> Result<()> {
    let (mutation, types) = (subject.mutation()?, subject.names());
    let all =
        subject.evolution(&mutation).ancestry().map_err(subject.blame("analysis.ancestry"))?;
    let (last, founder) = (all.smoothed.len(), all.smoothed[0].mode());
    let founders = format!(
        "Type {} was {} of the first generation, and is the ancestor of {} of the last.",
        types.get(founder),
        percent(all.predicted[0][founder]),
        percent(all.smoothed[0][founder])
    );
    let traced = Traced {
        types,
        generations: thinning.generations(1, last),
        predicted: thinning.keep(1, all.predicted),
        filtered: thinning.keep(1, all.filtered),
        smoothed: thinning.keep(1, all.smoothed),
        log_evidence: all.log_evidence,
    };
    let views = [
        ("predicted", "Before selection (predicted)", &traced.predicted),
        ("filtered", "After selection (filtered)", &traced.filtered),
        ("smoothed", "Ancestors of the last generation (smoothed)", &traced.smoothed),
    ];
    let generations = &traced.generations;
    let shown = Leaders::of(types, views.iter().flat_map(|view| view.2).map(|shares| &shares[..]));
    let header = [&["generation".into()], &shown.names[..]].concat();
    let ancestors = Listing::new(header, generations.len(), |index, row| {
        shown.write(&traced.smoothed[index], row.integer(generations[index]));
    });
    let header = ["generation", "type"].into_iter().chain(views.map(|view| view.0));
    let long = Listing::new(header, generations.len() * types.len(), |cell, row| {
        let (index, own) = (cell / types.len(), cell % types.len());
        row.integer(generations[index])
            .text(types.get(own))
            .numbers(&views.map(|view| view.2[index][own]));
    });
    let figure = || {
        let panels =
            views.map(|(_, title, view)| stacked(title, generations, &shown, |row| &view[row]));
        Ok(shown.name_bands(Figure::new("A population and its ancestors", panels)).caption(
            "The ancestors seem to foresee the environment, because only lineages that met it survive.",
        ))
    };
    let output = Output::new(format!("Ancestry over {}", count(last, "generation")))
        .say(founders)
        .say(format!("Log evidence (log growth): {}.", readable(traced.log_evidence)))
        .table(ancestors.titled(shown.title(views[2].1)));
    session.emit(output.csv(long).json(&traced).figure(figure))
}
