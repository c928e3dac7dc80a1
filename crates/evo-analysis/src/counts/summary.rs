//! A fit in words and tables.

use evo_report::{Listing, Report, Row};
use evo_selection::counts::{Backtest, Counts, Dispersion, Estimate, FitnessModel, Options};
use evo_table::TimeScale;
use evo_text::{Result, brief, count, option, readable, share};

use super::file::time_unit;

/// With fewer degrees of freedom, doubt about the dispersion is much of an interval's width.
const ENOUGH_FREEDOM: f64 = 2.5;

/// A dispersion beyond this is worth a warning of its own.
const LARGE_DISPERSION: f64 = 10.0;

fn signed_percent(value: f64) -> String {
    format!("{}{}%", if value > 0.0 { "+" } else { "" }, brief(100.0 * value))
}

fn interval(ends: [Option<f64>; 2], show: fn(f64) -> String) -> String {
    match ends.map(|end| end.map(show)) {
        [Some(lower), Some(upper)] => format!("{lower} to {upper}"),
        [Some(lower), None] => format!("above {lower}"),
        [None, Some(upper)] => format!("below {upper}"),
        [None, None] => "unknown".into(),
    }
}

/// "a, b, c and 7 more".
pub fn some_of<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<&str> = names.collect();
    match names.split_at_checked(3) {
        Some((first, rest)) if rest.len() > 1 => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

/// What a reader of the JSON or CSV must be told too.
pub fn warnings(
    model: &FitnessModel,
    counts: &Counts,
    options: &Options,
    scale: TimeScale,
) -> Vec<String> {
    let (fit, mut warnings) = (model.summary(), Vec::new());
    if !fit.converged {
        warnings.push("the fit did not converge, so do not rely on these rates".into());
    }
    let most_counted = &counts.types()[counts.most_counted(1)[0]];
    if options.reference.is_none() && model.reference() != most_counted {
        warnings.push(format!(
            "the reference is {}, as no type has a finite rate relative to {most_counted}",
            model.reference()
        ));
    }
    let unrated = || model.types().iter().filter(|estimate| estimate.rate.is_none());
    if unrated().next().is_some() {
        warnings.push(format!(
            "there is no finite rate for {}. Each was seen only before or only after the types that can be compared \
             with {}, or never beside them. The interval gives the bound that the counts do set",
            some_of(unrated().map(|estimate| estimate.name.as_str())),
            model.reference()
        ));
    }
    if options.dispersion == Dispersion::Auto
        && options.population_size.is_none()
        && fit.degrees_of_freedom < ENOUGH_FREEDOM
    {
        warnings.push(if fit.degrees_of_freedom == 0.0 {
            "there are too few dates to measure overdispersion. If there is any, the intervals are too narrow".into()
        } else {
            "there are too few dates to measure overdispersion well, and the intervals allow for that doubt. More dates would narrow them".into()
        });
    }
    if let Some(change) = &fit.change {
        warnings.push(format!(
            "the counts contradict a constant fitness: the rate of {} relative to {} was {} before {}, and {} from then on. \
             The rates given are averages over the window; {} gives recent ones", change.name,
            change.reference,
            brief(change.rates[0]),
            scale.format(change.time),
            brief(change.rates[1]), option("from")
        ));
    } else if fit.dispersion > LARGE_DISPERSION {
        warnings.push("the counts are far from what a constant fitness and sampling would give: fitness may change, or the samples be biased".into());
    }
    warnings
}

pub fn describe<'a>(
    model: &'a FitnessModel,
    counts: &Counts,
    scale: TimeScale,
) -> Result<Report<'a>> {
    let (fit, unit, [from, to]) = (model.summary(), time_unit(scale), model.window());
    let groups = (counts.series().len() > 1)
        .then(|| format!(" in {}", count(counts.series().len(), "group")));
    let (ranking, shares) = (model.ranking(), model.current_shares()?);
    let mut report = Report::new(format!("Fitness relative to {}", model.reference()))
        .say(format!(
            "{} counts of {}{}, on {} from {} to {}.",
            readable(fit.observations),
            count(model.types().len(), "type"),
            groups.unwrap_or_default(),
            count(counts.times().len(), "date"),
            scale.format(from),
            scale.format(to)
        ))
        .say(format!(
            "Rates are per {unit}, and advantages per generation of {} {unit}{}. Shares are on the last date.",
            readable(model.generation_time()),
            if model.generation_time() == 1.0 { "" } else { "s" }
        ))
        .say(noise(model, counts))
        .table(for_people(model, ranking.clone(), shares.clone(), unit))
        .say_all(fit.change.as_ref().map(|change| format!("The counts contradict a constant fitness, most clearly for {}.", change.name)));
    let own: Vec<(&str, &Estimate)> = model
        .groups()
        .iter()
        .flat_map(|group| group.types.iter().map(|estimate| (group.name.as_str(), estimate)))
        .collect();
    if let Some(deviation) = model.group_deviation() {
        let mut others = own.clone();
        others.retain(|(_, estimate)| estimate.name != model.reference());
        let listing = Listing::new(
            ["group", "type", "rate", "95% interval"],
            others.len(),
            move |index, row| {
                let (group, estimate) = others[index];
                row.text(group)
                    .text(&estimate.name)
                    .text(estimate.rate.map_or_else(String::new, brief))
                    .text(interval(estimate.interval, brief));
            },
        );
        report = report
            .heading("Each group's own rates")
            .say(format!(
                "A type's rate varies between groups with a standard deviation of {}.",
                brief(deviation)
            ))
            .table(listing);
    }
    Ok(report.csv(for_machines(model, ranking, shares, own)))
}

/// What the intervals allow for.
fn noise(model: &FitnessModel, counts: &Counts) -> String {
    let fit = model.summary();
    if let Some(size) = model.population_size() {
        format!("The interval is the profile likelihood's, with drift among {size} gene copies.")
    } else if let Some(growth) = fit.growth {
        let rows = counts.series().iter().flat_map(|series| series.rows());
        let largest = rows.flat_map(|(_, counts)| counts).copied().fold(10.0, f64::max);
        let large = 10f64.powf(largest.log10().floor());
        format!(
            "Counts vary {} times as much as sampling explains near 1, and {} times near {}. The intervals allow for that.",
            brief(growth.dispersion(1.0)),
            brief(growth.dispersion(large)),
            readable(large)
        )
    } else if fit.dispersion > 1.0 {
        format!(
            "The counts vary {} times as much as sampling explains, and the intervals allow for that.",
            brief(fit.dispersion)
        )
    } else if fit.degrees_of_freedom > 0.0 {
        "The counts vary no more than sampling explains.".into()
    } else {
        "The intervals allow for sampling alone.".into()
    }
}

fn for_people<'a>(
    model: &'a FitnessModel,
    ranking: Vec<usize>,
    shares: Vec<f64>,
    unit: &'static str,
) -> Listing<'a> {
    let header = [
        "type",
        "rate",
        "95% interval",
        "advantage",
        "95% interval",
        "share",
        &format!("odds double in, {unit}s"),
    ];
    Listing::new(header, ranking.len(), move |rank, row| {
        let estimate = &model.types()[ranking[rank]];
        let (advantage, advantages) = estimate.advantage(model.generation_time());
        let dash = || "-".to_string();
        row.text(&estimate.name);
        if estimate.name == model.reference() {
            row.text("0").text("reference").text("0%").text("reference");
        } else {
            row.text(estimate.rate.map_or_else(dash, brief))
                .text(interval(estimate.interval, brief));
            row.text(advantage.map_or_else(dash, signed_percent))
                .text(interval(advantages, signed_percent));
        }
        let doubling =
            |time: f64| if time > 0.0 { brief(time) } else { format!("halve in {}", brief(-time)) };
        row.text(share(shares[ranking[rank]]))
            .text(estimate.doubling_time().map_or_else(dash, doubling));
    })
}

/// The common rates, and then the groups' own.
fn for_machines<'a>(
    model: &'a FitnessModel,
    ranking: Vec<usize>,
    shares: Vec<f64>,
    own: Vec<(&'a str, &'a Estimate)>,
) -> Listing<'a> {
    let header = [
        "type",
        "rate",
        "standard_error",
        "lower",
        "upper",
        "fitness",
        "doubling_time",
        "share",
        "group",
    ];
    let cells = |row: &mut Row, estimate: &Estimate, share: f64| {
        let Estimate { rate, standard_error, interval: [lower, upper], fitness, .. } = *estimate;
        let numbers = [rate, standard_error, lower, upper, fitness, estimate.doubling_time()];
        row.text(&estimate.name)
            .numbers(&numbers.map(|number| number.unwrap_or(f64::NAN)))
            .number(share);
    };
    let width = header.len() - usize::from(own.is_empty());
    Listing::new(header.into_iter().take(width), ranking.len() + own.len(), move |index, row| {
        let (group, estimate, share) = match ranking.get(index) {
            Some(&index) => ("", &model.types()[index], shares[index]),
            None => (own[index - ranking.len()].0, own[index - ranking.len()].1, f64::NAN),
        };
        cells(row, estimate, share);
        if !own.is_empty() {
            row.text(group);
        }
    })
}

pub fn with_backtest<'a>(report: Report<'a>, backtest: &Backtest, scale: TimeScale) -> Report<'a> {
    let rows = [("this model", backtest.forecast), ("nothing changes", backtest.no_change)];
    report
        .heading("Backtest")
        .say(format!("Fitted up to {}, and tested on the {} after that.", scale.format(backtest.cut), count(backtest.cells, "count")))
        .say("The error is the share of a sample that would have to change type to match the forecast.")
        .table(Listing::new(["forecast", "error", "within the 95% band"], rows.len(), move |index, row| {
            let (name, accuracy) = rows[index];
            row.text(name).percent(accuracy.error).percent(accuracy.coverage);
        }))
}
