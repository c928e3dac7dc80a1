//! The results as people read them.

use evo_adapt::Variable;
use evo_report::Report;
use evo_text::{count, readable};

use super::results::Selection;
use super::tables;

pub fn report(results: &Selection) -> Report<'_> {
    let units = if results.standardized { "standard deviations" } else { "their own units" };
    let mut report = Report::new("Selection on traits")
        .say(format!(
            "{} used, {} incomplete. Mean fitness is {}. Traits are in {units}.",
            count(results.rows, "row"),
            results.incomplete_rows,
            readable(results.mean_fitness)
        ))
        .table(tables::price(results).titled("Change of the mean (Price equation)"));
    if !results.traits[0].levels.is_empty() {
        report = report.table(tables::levels(results).titled("Selection at each level"));
    }
    let linear = results.terms().take(results.traits.len());
    report = report
        .table(tables::gradients(linear).titled("Direct selection (linear gradients)"))
        .say_all(held_constant(results));
    if !results.contextual.is_empty() {
        report = report
            .table(tables::contextual(results).titled("Selection on the units' means (contextual gradients)"))
            .say("A contextual gradient is what the unit's mean adds to an individual's own trait. Its error counts units, not rows.");
    }
    if !results.quadratic.is_empty() {
        let quadratic = results.terms().skip(results.traits.len());
        report = report
            .table(tables::gradients(quadratic).titled("Curvature (quadratic and correlational gradients)"))
            .say("The gradient of a square is twice its regression coefficient; below 0 it suggests stabilising selection.");
    }
    if results.canonical_axes.len() > 1 {
        report = report
            .table(tables::canonical_axes(results).titled("Canonical axes, in standard deviations"))
            .say("Noise spreads the curvatures apart, so the first and the last are overstated.");
    }
    if let Some(by) = &results.by {
        report = report
            .table(tables::periods(by).titled(format!("Gradients for each `{}`", by.column)))
            .table(tables::fluctuation(by).titled("Does selection fluctuate?"))
            .say("A small p-value says that the gradients differ by more than their errors. The spread is their standard deviation, less those errors.");
    }
    report.say(intervals(results)).csv(tables::everything(results))
}

/// The part that each column beside the traits plays in the gradients.
pub fn held_constant(results: &Selection) -> Option<String> {
    let columns = results.individuals.measurements();
    let list = |variables: &mut dyn Iterator<Item = &Variable>, [before, after]: [&str; 2]| {
        let names: Vec<String> = variables.map(|variable| format!("`{}`", variable.name)).collect();
        (!names.is_empty()).then(|| format!("{before}{}{after}", names.join(", ")))
    };
    let parts = [
        list(&mut columns.levels.iter(), ["the units of ", ""]),
        list(&mut columns.categories.iter().chain(&columns.periods), ["", " (as categories)"]),
        list(&mut columns.covariates.iter(), ["", " (as numbers)"]),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("Held constant: {}.", parts.join("; ")))
}

pub fn intervals(results: &Selection) -> String {
    if results.terms().all(|(_, gradient)| gradient.standard_error.is_nan()) {
        return "There are too few individuals for standard errors.".into();
    }
    let cluster = results.individuals.measurements().cluster.as_ref();
    let clusters =
        cluster.map(|of| format!(" of the clusters of `{}`", of.name)).unwrap_or_default();
    let source = match &results.bootstrap {
        None if results.errors == "robust" => format!("robust standard errors{clusters}"),
        None => "least squares".into(),
        Some(bootstrap) if bootstrap.failed == 0 => {
            format!("{} resamples{clusters}", bootstrap.resamples)
        }
        Some(bootstrap) => format!(
            "{} resamples{clusters}, less {} that had collinear traits or no fitness",
            bootstrap.resamples, bootstrap.failed
        ),
    };
    format!("Intervals are 95%, from {source}.")
}
