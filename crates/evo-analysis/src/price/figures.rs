//! Gradients with their intervals.

use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Scale};

use super::results::{Gradient, Selection};
use super::text::intervals;

/// More rows than this cannot be read, so only the clearest are drawn.
const MOST_ROWS: usize = 40;

pub fn gradients(results: &Selection) -> Figure {
    let unit = if results.standardized { "standard deviation" } else { "unit of the trait" };
    let linear = results.traits.iter().map(|row| (row.name.clone(), &row.gradient));
    let mut panels =
        vec![forest("Linear", format!("relative fitness per {unit}"), linear.collect())];
    if !results.quadratic.is_empty() {
        let quadratic = results.quadratic.iter().map(|pair| (pair.name(), &pair.gradient));
        let axis = format!("relative fitness per {unit}, squared");
        panels.push(forest("Quadratic and correlational", axis, quadratic.collect()));
    }
    Figure::new("Selection gradients", panels).caption(intervals(results))
}

fn forest(title: &str, axis: String, mut terms: Vec<(String, &Gradient)>) -> Panel {
    let mut title = title.to_owned();
    if terms.len() > MOST_ROWS {
        title += &format!(": the {MOST_ROWS} clearest of {}", terms.len());
        let clarity = |gradient: &Gradient| (gradient.value / gradient.standard_error).abs();
        terms.sort_by(|a, b| clarity(b.1).total_cmp(&clarity(a.1)));
        terms.truncate(MOST_ROWS);
    }
    let bar = |(name, of): (String, &Gradient)| (name, [of.interval[0], of.value, of.interval[1]]);
    let (names, bars) = terms.into_iter().map(bar).unzip();
    Panel::new(Axis::linear(axis), Axis::new("", Scale::Categories(names)))
        .titled(title)
        .layer(Mark::Vertical(0.0).coloured(Colour::Muted))
        .layer(Mark::Intervals(bars))
}
