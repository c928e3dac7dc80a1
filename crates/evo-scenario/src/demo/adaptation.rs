//! The demo of adaptation as gradient ascent.

use evo_adapt::random::stream;
use evo_adapt::{Cloud, Peak, Variation};
use evo_analysis::Emissions;
use evo_ecology::{FitOptions, Mixture};
use evo_report::{Listing, Report};
use evo_text::Result;

use super::correspondence::{Correspondence, largest_difference};
use crate::adaptation::{Run, figures, text};
use crate::examples::Example;
use crate::setting::Setting;

pub fn run() -> Result<Correspondence> {
    let run = Run::of(&Setting::plain(&Example::named("figure-4")?.scenario()?))?;
    let niche = run.fitness.niche().ok_or("the scenario has no emissions")?;
    let adapted = niche.with_traits(&run.last().traits)?.parameters()?;
    let fit = Mixture::new([1.0], niche.emissions.family.clone())?
        .climb(&niche.data, &FitOptions::default())?;
    let fitted = Emissions::new(&niche.emissions.variables, fit.model.family()).parameters()?;
    let lines: Vec<(String, [f64; 2])> = adapted
        .into_iter()
        .zip(fitted)
        .map(|(a, b)| (a.label, [a.values[0], b.values[0]]))
        .collect();
    let centre = |side: usize| format!("({:.4}, {:.4})", lines[0].1[side], lines[2].1[side]);
    let generations = run.last().generation;
    Ok(Correspondence {
        evolution: format!("after {generations} generations the niche is at {}", centre(0)),
        inference: format!("the maximum-likelihood mean is {}", centre(1)),
        difference: largest_difference(
            lines.iter().map(|(_, [a, _])| a),
            lines.iter().map(|(_, [_, b])| b),
        ),
        walk_through: walk_through(run, lines)?,
    })
}

fn walk_through(run: Run, lines: Vec<(String, [f64; 2])>) -> Result<Report<'static>> {
    let peak = Peak::new(&[2.0], &Variation::scalar(1.0)?)?;
    let cloud = Cloud::sample(&[0.0], &Variation::scalar(1.0)?, 2000, &mut stream(0, 0))?;
    let select = |width: f64| Ok((width, cloud.scaled(width)?.select(&peak)?));
    let clouds = [1.0, 0.1, 0.01].map(select).into_iter().collect::<Result<Vec<_>>>()?;
    let errors = figures::shrinking(&clouds);
    let ends = Listing::new(
        ["parameter", "adapted", "maximum likelihood"],
        lines.len(),
        move |index, row| {
            row.text(&lines[index].0).numbers(&lines[index].1);
        },
    );
    Ok(Report::new("Adaptation is gradient ascent")
        .say("Selection changes a mean trait by cov(trait, fitness) / mean fitness: the Price equation.")
        .say("In a narrow cloud of mutants that is G × the gradient of log fitness (Czégel et al., eq. 5).")
        .say("Here 2000 mutants around 0 meet a fitness peak at 2.")
        .table(text::shrinking(&["trait".into()], clouds))
        .say("When fitness is a likelihood, this is gradient ascent with G as the learning rate (eq. 6).")
        .say("So a Gaussian niche moves, resizes and rotates until it is the best fit to its environment.")
        .table(ends)
        .say("Edit it with `evo example figure-4 > figure-4.toml`, and run it with `evo simulate`.")
        .figure(move || figures::course(&run))
        .figure(|| Ok(errors)))
}
