//! `[analysis.ancestry]`.

use evo_analysis::Describe;
use evo_core::Simplex;
use evo_report::plot::Figure;
use evo_report::{Listing, Report};
use evo_text::{Result, count, percent, readable};
use serde::Serialize;

use super::Subject;
use crate::charts::{Leaders, stacked};
use crate::measures::{Measure, Measured};
use crate::sections::TypeNames;
use crate::thinning::Thinning;

#[derive(Serialize)]
pub struct Traced {
    types: TypeNames,
    generations: Vec<usize>,
    predicted: Vec<Simplex>,
    filtered: Vec<Simplex>,
    smoothed: Vec<Simplex>,
    log_evidence: f64,
    #[serde(skip)]
    founders: String,
    #[serde(skip)]
    shown: Leaders,
}

pub fn run(subject: Subject, thinning: Thinning) -> Result<Traced> {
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
    let [predicted, filtered, smoothed] =
        [all.predicted, all.filtered, all.smoothed].map(|view| thinning.keep(1, view));
    let shown = Leaders::of(
        types,
        predicted.iter().chain(&filtered).chain(&smoothed).map(|shares| &shares[..]),
    );
    let (types, generations, log_evidence) =
        (types.clone(), thinning.generations(1, last), all.log_evidence);
    Ok(Traced { types, generations, predicted, filtered, smoothed, log_evidence, founders, shown })
}

impl Describe for Traced {
    fn report(&self) -> Result<Report<'_>> {
        let Self { types, generations, shown, .. } = self;
        let views = [
            ("predicted", "Before selection (predicted)", &self.predicted),
            ("filtered", "After selection (filtered)", &self.filtered),
            ("smoothed", "Ancestors of the last generation (smoothed)", &self.smoothed),
        ];
        let header = [&["generation".into()], &shown.names[..]].concat();
        let ancestors = Listing::new(header, generations.len(), |index, row| {
            shown.write(&self.smoothed[index], row.integer(generations[index]));
        });
        let header = ["generation", "type"].into_iter().chain(views.map(|view| view.0));
        let long = Listing::new(header, generations.len() * types.len(), move |cell, row| {
            let (index, own) = (cell / types.len(), cell % types.len());
            row.integer(generations[index])
                .text(types.get(own))
                .numbers(&views.map(|view| view.2[index][own]));
        });
        let figure = move || {
            let panels =
                views.map(|(_, title, view)| stacked(title, generations, shown, |row| &view[row]));
            Ok(shown.name_bands(Figure::new("A population and its ancestors", panels)).caption(
            "The ancestors seem to foresee the environment, because only lineages that met it survive.",
        ))
        };
        let report = Report::new(format!(
            "Ancestry over {}",
            count(generations[generations.len() - 1], "generation")
        ))
        .say(&self.founders)
        .say(format!("Log evidence (log growth): {}.", readable(self.log_evidence)))
        .table(ancestors.titled(shown.title(views[2].1)));
        Ok(report.csv(long).json(self).figure(figure))
    }
}

impl Measured for Traced {
    fn measures(&self) -> Vec<Measure> {
        let last = &self.filtered[self.filtered.len() - 1];
        vec![
            Measure::shares("frequency", self.types.iter(), last),
            Measure::single("log_evidence", self.log_evidence),
        ]
    }
}
