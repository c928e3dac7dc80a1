//! Three kinds of penguin, found by competition and by EM from the same start.

use evo_analysis::{Layout, MixtureModel, Variables};
use evo_ecology::{Community, Dynamics, Mixture};
use evo_fit::{Covariance, Family, FitOptions, Gaussian, Product};
use evo_report::{Listing, Report};
use evo_text::{Monitor, Result};

use super::correspondence::{Correspondence, largest_difference, picture};
use crate::examples::Example;

const COLUMNS: [&str; 2] = ["bill_length_mm", "flipper_length_mm"];
const GENERATIONS: usize = 100;

pub fn run() -> Result<Correspondence> {
    let table = Example::named("penguins")?.table()?;
    let variables = Variables::gaussian(&COLUMNS);
    let data = variables.read(&table)?;
    let (centres, widths) =
        ([[40.0, 195.0], [45.0, 200.0], [50.0, 205.0]], [30.0, 0.0, 0.0, 200.0]);
    let founders = Gaussian::new(Covariance::Full, &centres, &widths.repeat(3))?;
    let start = Mixture::new([1.0 / 3.0; 3], Product::new(vec![Box::new(founders)])?)?;

    let fit = start.climb(&data, &FitOptions::steps(GENERATIONS))?;
    let mut community = Community::new(start, &data)?;
    for _ in 0..GENERATIONS {
        community.step(&Dynamics::default())?;
    }
    let [species, components] = [community.mixture(), &fit.model].map(readings);
    let log_utilization = community.log_utilization();
    let log_likelihood = fit.log_likelihood / data.rows() as f64;
    let difference = largest_difference(
        species.iter().chain([&log_utilization]),
        components.iter().chain([&log_likelihood]),
    );

    let header =
        ["", "abundance", "weight", "best bill", "mean bill", "best flipper", "mean flipper"];
    let side_by_side = Listing::new(header, 3, move |index, cells| {
        cells.integer(index);
        for entry in 3 * index..3 * (index + 1) {
            cells.number(species[entry]).number(components[entry]);
        }
    });
    let shares = |mixture: &Mixture<Product>| {
        mixture.weights().iter().map(|share| format!("{share:.3}")).collect::<Vec<_>>().join(", ")
    };
    let model = MixtureModel {
        mixture: community.mixture().clone(),
        variables,
        row_weights: None,
        fit: None,
    };
    let figure = picture(&*model.score(&table, &Layout::default(), &Monitor::default())?)?;
    let walk_through = Report::new("Competition is EM in a mixture")
        .say("The data are the bill and flipper lengths, in mm, of the Palmer penguins (Gorman et al. 2014).")
        .heading("As ecology (Czégel et al., eqs. 7 to 9)")
        .say("Each row is a resource, and three species start with broad niches that overlap.")
        .say("They share each resource by abundance times utilization (eq. 7).")
        .say("A species' next abundance is its mean share (eq. 8), and its niche moves to what it got.")
        .say(format!("After {GENERATIONS} generations the mean log utilization is {log_utilization:.6}."))
        .heading("As inference")
        .say("Each row is an observation, and the species are the components of a Gaussian mixture.")
        .say("The shares are the E step, and the new abundances and niches are the M step.")
        .say(format!("After {GENERATIONS} steps the mean log likelihood is {log_likelihood:.6}."))
        .table(side_by_side.titled("Each species beside its component"))
        .say("To fit it yourself: evo example penguins > penguins.csv; evo fit mixture penguins.csv")
        .figure(|| Ok(figure));
    Ok(Correspondence {
        evolution: format!("three species settle at abundances {}", shares(community.mixture())),
        inference: format!("three clusters of penguins have weights {}", shares(&fit.model)),
        difference,
        walk_through,
    })
}

/// Each type's weight and its two means.
fn readings(mixture: &Mixture<Product>) -> Vec<f64> {
    let (family, weights) = (mixture.family(), mixture.weights().iter().enumerate());
    weights
        .flat_map(|(index, &weight)| [weight, family.mean(index, 0), family.mean(index, 1)])
        .collect()
}
