//! The pairs of sizes that a fit tried, and what to know about its collectives.

use evo_mls::{Fit, Hierarchy, Product, SizeChoice, Stop};
use serde::Serialize;

use super::{COLLECTIVE, TYPE};
use crate::output::{Listing, Output, count};
use crate::plot::{Axis, Figure, Mark, Panel, Point, Scale};
use crate::session::Session;

#[derive(Serialize)]
pub struct Comparison {
    dead_collectives: Vec<usize>,
    #[serde(skip_serializing_if = "is_single")]
    compared: Vec<Tried>,
    #[serde(skip)]
    chosen: usize,
}

#[derive(Serialize)]
struct Tried {
    collectives: usize,
    types: usize,
    log_likelihood: f64,
    parameters: usize,
    bic: f64,
    stop: Stop,
    spikes: Vec<usize>,
}

fn is_single(compared: &[Tried]) -> bool {
    compared.len() == 1
}

impl Comparison {
    pub fn new(selection: &SizeChoice<Hierarchy<Product>>, groups: usize) -> Self {
        let tried = |fit: &Fit<Hierarchy<Product>>| Tried {
            collectives: fit.model.weights().len(),
            types: fit.sizes.len(),
            log_likelihood: fit.log_likelihood,
            parameters: fit.parameters,
            bic: fit.bic(),
            stop: fit.stop,
            spikes: fit.spikes.clone(),
        };
        Self {
            dead_collectives: selection.best().model.dead_collectives(groups),
            compared: selection.fits().iter().map(tried).collect(),
            chosen: selection.chosen(),
        }
    }

    pub fn describe<'a>(&'a self, output: Output<'a>, session: &Session) -> Output<'a> {
        for index in &self.dead_collectives {
            session.note(format!(
                "{COLLECTIVE} {index} died: it explains no group, and keeps its composition"
            ));
        }
        let (collectives, types) = (|tried: &Tried| tried.collectives, |tried: &Tried| tried.types);
        for (noun, size) in [(COLLECTIVE, &collectives as &dyn Fn(&Tried) -> usize), (TYPE, &types)]
        {
            let (won, mut sizes) =
                (size(&self.compared[self.chosen]), self.compared.iter().map(size));
            if sizes.clone().all(|size| size <= won) && sizes.any(|size| size < won) {
                session.note(format!(
                    "the largest size tried won; more --{noun}s may be better still"
                ));
            }
        }
        if is_single(&self.compared) {
            output
        } else {
            output.table(self.listing()).figure(|| Ok(self.figure()))
        }
    }

    fn listing(&self) -> Listing<'_> {
        let header = ["collectives", "types", "log likelihood", "parameters", "BIC", ""];
        let listing = Listing::new(header, self.compared.len(), |index, row| {
            let tried = &self.compared[index];
            row.integer(tried.collectives).integer(tried.types).fixed(tried.log_likelihood, 2);
            row.integer(tried.parameters).fixed(tried.bic, 2).text(match tried.stop {
                _ if index == self.chosen => "chosen".into(),
                _ if !tried.spikes.is_empty() => "has a spike".into(),
                Stop::Converged => String::new(),
                stop => stop.to_string(),
            });
        });
        listing.in_full().titled("Sizes compared (the lowest BIC without a spike wins)")
    }

    fn figure(&self) -> Figure {
        let rows: Vec<&[Tried]> =
            self.compared.chunk_by(|a, b| a.collectives == b.collectives).collect();
        let marks = |(index, row): (usize, &&[Tried])| {
            let sound = row.iter().filter(|tried| tried.spikes.is_empty());
            let points: Vec<Point> = sound.map(|tried| [tried.types as f64, tried.bic]).collect();
            [Mark::Line(points.clone()).of_type(index), Mark::Points(points).of_type(index)]
        };
        let panel = Panel::new(Axis::new("types of individual", Scale::Whole), Axis::linear("BIC"));
        Figure::new("BIC against size", [panel.layers(rows.iter().enumerate().flat_map(marks))])
            .types(rows.iter().map(|row| count(row[0].collectives, COLLECTIVE)))
            .caption("Lower is better. Fits with a spike are left out.")
    }
}
