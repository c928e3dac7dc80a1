//! The results as people read them, and as CSV.

use evo_report::{Listing, Report, Row};
use evo_text::{count, readable};

use super::results::{Gradient, Selection};

const GRADIENT: [&str; 4] = ["gradient", "standard_error", "low", "high"];

pub fn report(results: &Selection) -> Report<'_> {
    let units = if results.standardized { "standard deviations" } else { "their own units" };
    let mut report = Report::new("Selection on traits")
        .say(format!(
            "{} used, {} incomplete. Mean fitness is {}. Traits are in {units}.",
            count(results.rows, "row"),
            results.incomplete_rows,
            readable(results.mean_fitness)
        ))
        .table(price(results).titled("Change of the mean (Price equation)"));
    if !results.traits[0].levels.is_empty() {
        report = report.table(levels(results).titled("Selection at each level"));
    }
    let linear = results.traits.iter().map(|row| (row.name.clone(), &row.gradient));
    report = report.table(gradients(linear).titled("Direct selection (linear gradients)"));
    if !results.quadratic.is_empty() {
        let quadratic = results.quadratic.iter().map(|pair| (pair.name(), &pair.gradient));
        report = report
            .table(gradients(quadratic).titled("Curvature (quadratic and correlational gradients)"))
            .say("The gradient of a square is twice its regression coefficient; below 0 it suggests stabilising selection.");
    }
    report.say(intervals(results)).csv(everything(results))
}

pub fn intervals(results: &Selection) -> String {
    match &results.bootstrap {
        None if results.traits[0].gradient.standard_error.is_nan() => {
            "There are too few individuals for standard errors.".into()
        }
        None => "Intervals are 95%, from least squares.".into(),
        Some(bootstrap) if bootstrap.failed == 0 => {
            format!("Intervals are 95%, from {} resamples.", bootstrap.resamples)
        }
        Some(bootstrap) => format!(
            "Intervals are 95%, from {} resamples, less {} that had collinear traits or no fitness.",
            bootstrap.resamples, bootstrap.failed
        ),
    }
}

fn price(results: &Selection) -> Listing<'_> {
    let shown = if results.has_offspring { 4 } else { 2 };
    let header = ["trait", "mean", "selection", "transmission", "change"];
    let listing =
        Listing::new(header[..=shown].to_vec(), results.traits.len(), move |index, row| {
            let of = &results.traits[index];
            row.text(&of.name)
                .numbers(&[of.mean, of.selection, of.transmission, of.change][..shown]);
        });
    listing.in_full()
}

fn level_names(results: &Selection, between: &str) -> Vec<String> {
    let Some((within, groups)) = results.traits[0].levels.split_last() else { return Vec::new() };
    groups
        .iter()
        .map(|level| format!("{between}{}", level.name))
        .chain([within.name.clone()])
        .collect()
}

fn levels(results: &Selection) -> Listing<'_> {
    let header = [vec!["trait".into()], level_names(results, "between ")].concat();
    let listing = Listing::new(header, results.traits.len(), |index, row| {
        let of = &results.traits[index];
        of.levels.iter().fold(row.text(&of.name), |row, level| row.number(level.selection));
    });
    listing.in_full()
}

fn gradients<'a>(terms: impl Iterator<Item = (String, &'a Gradient)>) -> Listing<'a> {
    let terms: Vec<_> = terms.collect();
    let listing =
        Listing::new([&["trait"][..], &GRADIENT].concat(), terms.len(), move |index, row| {
            add_gradient(row.text(&terms[index].0), terms[index].1);
        });
    listing.in_full()
}

fn add_gradient(row: &mut Row, gradient: &Gradient) {
    row.number(gradient.value).number(gradient.standard_error).numbers(&gradient.interval);
}

/// A row for each trait, then one for each pair, which has no Price terms.
fn everything(results: &Selection) -> Listing<'_> {
    let levels = level_names(results, "between_");
    let blanks = vec![f64::NAN; 4 + levels.len()];
    let price = ["trait", "mean", "selection", "transmission", "change"].map(String::from);
    let header = [&price[..], &levels, &GRADIENT.map(String::from)].concat();
    Listing::new(header, results.traits.len() + results.quadratic.len(), move |index, row| {
        if let Some(of) = results.traits.get(index) {
            row.text(&of.name).numbers(&[of.mean, of.selection, of.transmission, of.change]);
            add_gradient(
                of.levels.iter().fold(row, |row, level| row.number(level.selection)),
                &of.gradient,
            );
        } else {
            let pair = &results.quadratic[index - results.traits.len()];
            add_gradient(row.text(pair.name()).numbers(&blanks), &pair.gradient);
        }
    })
}
