//! The demo of evolving niches beside EM.

use std::sync::Arc;

use evo_ecology::FitOptions;
use evo_report::{Listing, Report};
use evo_text::{Result, percent};

use super::correspondence::{Correspondence, largest_difference};
use crate::ecology::{Run, figures, text};
use crate::examples::Example;
use crate::setting::Setting;

pub fn run() -> Result<Correspondence> {
    let run = Arc::new(Run::of(&Setting::plain(&Example::named("figure-5")?.scenario()?))?);
    let fit = run.records[0].mixture.climb(&run.resources, &FitOptions::steps(500))?;
    let (abundances, weights) =
        (run.last().mixture.weights().to_vec(), fit.model.weights().to_vec());
    let listed =
        |shares: &[f64]| shares.iter().map(|&share| percent(share)).collect::<Vec<_>>().join(", ");
    let (evolution, inference) = (listed(&abundances), listed(&weights));
    let difference = largest_difference(&abundances, &weights);
    let (names, drawn) = (run.names.clone(), run.clone());
    let both =
        Listing::new(["species", "abundance", "weight from EM"], names.len(), move |index, row| {
            row.text(&names[index]).number(abundances[index]).number(weights[index]);
        });
    let walk_through = Report::new("Evolving niches settle where EM does")
        .say("Species share each resource in proportion to abundance × utilization (Czégel et al., eq. 7): the E step.")
        .say("Each abundance becomes the species' mean share (eq. 8), which is one replicator step.")
        .say("Meanwhile traits climb the gradient of invasion fitness, and stop where the M step would.")
        .say("At equilibrium every survivor has fitness 1 (eq. 9).")
        .table(text::species(&run)?)
        .say("EM, from the same start, takes another path to the same mixture.")
        .table(both)
        .say("Edit it with `evo example figure-5 > figure-5.toml`, and run it with `evo simulate`.")
        .figure(move || figures::niches(&drawn))
        .figure(move || Ok(figures::course(&run)));
    Ok(Correspondence {
        evolution: format!("three competing species settle at {evolution}"),
        inference: format!("EM fits a mixture with weights {inference}"),
        difference,
        walk_through,
    })
}
