//! Gradients with their intervals, and fitness as a function of the traits.

use evo_adapt::{FitnessCurve, Link};
use evo_core::sorting::SortByNumber;
use evo_report::Report;
use evo_report::plot::{Axis, Colour, Figure, Heat, Mark, Panel, Scale};
use evo_text::Result;

use super::results::{ByPeriod, Gradient, Selection};
use super::text::{held_constant, intervals};

/// More rows or panels than this cannot be read, so only the clearest are drawn.
const MOST_ROWS: usize = 40;
const MOST_PANELS: usize = 12;

pub fn add<'a>(results: &'a Selection, mut report: Report<'a>) -> Report<'a> {
    report = report.figure(|| Ok(gradients(results)));
    if let Some(by) = &results.by {
        report = report.figure(|| Ok(periods(results, by)));
    }
    let fitness = &results.individuals.measurements().fitness;
    let traits = clearest(results.traits.iter().map(|of| &of.gradient), MOST_PANELS);
    if traits.is_empty() || fitness.iter().all(|&value| value == fitness[0]) {
        return report;
    }
    let pair = pair(results);
    report = report.figure(move || curves(results, &traits));
    pair.into_iter().fold(report, |report, pair| report.figure(move || surface(results, pair)))
}

/// The indices, in order, of those that are known and stand furthest from 0 in standard errors.
fn clearest<'a>(gradients: impl Iterator<Item = &'a Gradient>, most: usize) -> Vec<usize> {
    let known = gradients.enumerate().filter(|(_, gradient)| !gradient.value.is_nan());
    let mut ranked: Vec<(usize, f64)> =
        known.map(|(index, of)| (index, (of.value / of.standard_error).abs().max(0.0))).collect();
    ranked.sort_by_number(|(_, size)| -size);
    let mut indices: Vec<usize> = ranked.into_iter().take(most).map(|(index, _)| index).collect();
    indices.sort_unstable();
    indices
}

/// The pair under the clearest correlational selection, or else the two traits under the clearest direct selection.
fn pair(results: &Selection) -> Option<[usize; 2]> {
    let traits = results.traits.len();
    let pairs = (0..traits).flat_map(|i| (i..traits).map(move |j| [i, j])).zip(&results.quadratic);
    let pairs: Vec<_> = pairs.filter(|([i, j], _)| i != j).collect();
    let correlational = clearest(pairs.iter().map(|(_, pair)| &pair.gradient), 1);
    let direct = clearest(results.traits.iter().map(|of| &of.gradient), 2);
    correlational.first().map(|&index| pairs[index].0).or(direct.try_into().ok())
}

fn gradients(results: &Selection) -> Figure {
    let unit = if results.standardized { "standard deviation" } else { "unit of the trait" };
    let linear = results.traits.iter().map(|row| (row.name.clone(), &row.gradient));
    let mut panels =
        vec![forest("Linear", format!("relative fitness per {unit}"), linear.collect())];
    if !results.quadratic.is_empty() {
        let quadratic = results.quadratic.iter().map(|pair| (pair.name(), &pair.gradient));
        let axis = format!("relative fitness per {unit}, squared");
        panels.push(forest("Quadratic and correlational", axis, quadratic.collect()));
    }
    if !results.contextual.is_empty() {
        let contextual = results.contextual.iter();
        let rows =
            contextual.map(|of| (format!("{}, mean of {}", of.name, of.level), &of.gradient));
        panels.push(forest(
            "Contextual",
            format!("relative fitness per {unit} in the mean"),
            rows.collect(),
        ));
    }
    Figure::new("Selection gradients", panels).caption(intervals(results))
}

fn forest(title: &str, axis: String, mut terms: Vec<(String, &Gradient)>) -> Panel {
    let mut title = title.to_owned();
    if terms.len() > MOST_ROWS {
        title += &format!(": the {MOST_ROWS} clearest of {}", terms.len());
        let kept = clearest(terms.iter().map(|term| term.1), MOST_ROWS);
        terms = kept.into_iter().map(|index| terms[index].clone()).collect();
    }
    let bar = |(name, of): (String, &Gradient)| (name, [of.interval[0], of.value, of.interval[1]]);
    let (names, bars) = terms.into_iter().map(bar).unzip();
    Panel::new(Axis::linear(axis), Axis::new("", Scale::Categories(names)))
        .titled(title)
        .layer(Mark::Vertical(0.0).coloured(Colour::Muted))
        .layer(Mark::Intervals(bars))
}

fn periods(results: &Selection, by: &ByPeriod) -> Figure {
    let panel = |(term, (name, overall)): (usize, (String, &Gradient))| {
        let rows = by.groups.iter().map(|group| (group.name.clone(), &group.gradients[term]));
        forest(&name, format!("gradient of {name}"), rows.collect())
            .layer(Mark::Vertical(overall.value).of_type(0).labelled("all together"))
    };
    let panels = results.terms().enumerate().take(MOST_PANELS).map(panel);
    Figure::new(format!("Gradients for each {}", by.column), panels)
        .columns(3)
        .caption(intervals(results))
}

fn trait_axis(results: &Selection, index: usize) -> Axis {
    let unit = if results.standardized { " ÷ its standard deviation" } else { "" };
    Axis::linear(format!("{}{unit}", results.traits[index].name))
}

fn method(results: &Selection, link: Link) -> String {
    let link = if link == Link::Logistic { "logistic" } else { "log" };
    let adjusted = held_constant(results).map(|held| {
        format!(" {} What those explain of a trait is taken out of it.", held.replace('`', ""))
    });
    format!("a spline through a {link} link.{}", adjusted.unwrap_or_default())
}

fn curves(results: &Selection, traits: &[usize]) -> Result<Figure> {
    let curves = results.individuals.fitness_curves(traits)?;
    // A band can open without limit where there are few individuals.
    let highest = |curve: &FitnessCurve| {
        let fitted = curve.fitness.iter().map(|[_, fitted, _]| fitted);
        fitted
            .chain(curve.observed.iter().map(|[_, mean]| mean))
            .fold(0.0, |top, value| value.max(top))
    };
    let top = 1.5 * curves.iter().flatten().map(highest).fold(0.0, f64::max);
    let link = curves.iter().flatten().next().map_or(Link::Log, |curve| curve.link);
    let top = if link == Link::Logistic { top.min(1.0) } else { top };
    let panel = |(&index, curve): (&usize, &Option<FitnessCurve>)| {
        let curve = curve.as_ref()?;
        let along = || curve.values.iter().zip(&curve.fitness);
        let band = along().map(|(&value, &[low, _, high])| [value, low, high.min(top)]);
        let line = along().map(|(&value, &[_, fitted, _])| [value, fitted]);
        let panel =
            Panel::new(trait_axis(results, index), Axis::linear(&results.fitness).range(0.0, top))
                .layer(Mark::Band(band.collect()).of_type(0))
                .layer(Mark::Line(line.collect()).of_type(0))
                .layer(Mark::Points(curve.observed.clone()));
        Some(panel)
    };
    let caption = format!(
        "Dots are the means of groups of individuals, and the band is 95% if rows are independent. A curve \
         includes selection through correlated traits. It is {}",
        method(results, link)
    );
    let panels = traits.iter().zip(&curves).filter_map(panel);
    Ok(Figure::new("Fitness along each trait", panels).columns(3).caption(caption))
}

fn surface(results: &Selection, pair: [usize; 2]) -> Result<Figure> {
    let title = "The fitness surface";
    let Some(surface) = results.individuals.fitness_surface(pair)? else {
        return Ok(Figure::new(title, []).caption("No smooth surface fits these individuals."));
    };
    let [x, y] = surface.values;
    let panel = Panel::new(trait_axis(results, pair[0]), trait_axis(results, pair[1]))
        .titled(&results.fitness)
        .layer(Mark::Heat(Heat { x, y, rows: surface.fitness }));
    let caption = format!(
        "Expected fitness over the pair under the clearest selection, blank far from all individuals. It is {}",
        method(results, surface.link)
    );
    Ok(Figure::new(title, [panel]).caption(caption))
}
