//! A series coloured by state, its residuals, and its forecast.

use evo_fit::{Observations, Sample};
use evo_hmm::{ColumnForecast, Hmm};
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Point, Scale};
use evo_text::{Result, readable};

use super::forecast::Outlook;
use super::{HmmModel, Series, state_names};
use crate::emissions::Variable;
use crate::figures::time_axis;

const MOST_COLUMNS: usize = 4;
const MOST_JOINED_POINTS: usize = 20_000;
const MOST_BOUNDARIES: usize = 50;

/// A forecast shows at least this many past steps, or this many for each step ahead.
const FEWEST_PAST_STEPS: usize = 100;
const PAST_STEPS_FOR_EACH_AHEAD: usize = 5;

fn value_axis(variable: &Variable) -> Axis {
    match variable.is_number() {
        true => Axis::linear(&variable.name),
        false => Axis::new(&variable.name, Scale::Categories(variable.symbols.clone())),
    }
}

fn probabilities<'a>(axis: &Axis, x: &[f64], at_step: impl Fn(usize) -> &'a [f64]) -> Panel {
    let y = Axis::new("probability of each state", Scale::Percent).range(0.0, 1.0);
    let stack = Mark::stack(x, at_step(0).len(), |step, state| at_step(step)[state]);
    Panel::new(axis.clone(), y).layer(stack)
}

/// A panel for each column, with each point in the colour of its state.
fn coloured(
    model: &HmmModel,
    data: &Observations,
    states: &[usize],
    axis: &Axis,
    x: &[f64],
) -> Vec<Panel> {
    let ends = data.ends().split_last().map_or(&[][..], |(_, inner)| inner);
    let boundaries = ends.iter().filter(|_| ends.len() <= MOST_BOUNDARIES);
    let boundaries = boundaries.map(|&end| Mark::Vertical(x[end - 1].midpoint(x[end])));
    let panel = |(column, variable): (usize, &Variable)| {
        let points: Vec<Point> = x.iter().zip(data.column(column)).map(|(&x, &y)| [x, y]).collect();
        let is_joined =
            variable.is_number() && !variable.is_angle() && points.len() <= MOST_JOINED_POINTS;
        let line = is_joined.then(|| Mark::Line(points.clone()));
        let context = boundaries.clone().chain(line).map(|mark| mark.coloured(Colour::Muted));
        let typed = Mark::TypedPoints { points, types: states.to_vec() };
        Panel::new(axis.clone(), value_axis(variable)).layers(context).layer(typed)
    };
    model.variables.iter().enumerate().take(MOST_COLUMNS).map(panel).collect()
}

fn counted(steps: usize) -> (Axis, Vec<f64>) {
    (Axis::new("step", Scale::Whole), (1..=steps).map(|step| step as f64).collect())
}

pub(super) fn regimes(model: &HmmModel, series: &Series) -> Result<Figure> {
    let is_single = series.timeline.names.len() == 1;
    let (axis, x) = match is_single.then(|| series.timeline.clock()).flatten() {
        Some(clock) => (time_axis(clock.name, clock.scale), clock.times),
        None => counted(series.data.rows()),
    };
    let below = model
        .apply(series, Hmm::smoothed)
        .map(|all| probabilities(&axis, &x, |step| &all[step]))?;
    let path = model.apply(series, Hmm::viterbi)?.states;
    let mut panels = coloured(model, &series.data, &path, &axis, &x);
    panels.push(below);
    let caption = format!(
        "The most probable path colours the data. Below are the states' probabilities, given all the data.{}",
        if is_single { "" } else { " The sequences lie end to end." }
    );
    Ok(Figure::new("The regimes", panels).caption(caption).types(state_names(model.states())))
}

pub(super) fn drawn(model: &HmmModel, sample: &Sample) -> Result<Figure> {
    let (axis, x) = counted(sample.types.len());
    Ok(Figure::new("Drawn rows", coloured(model, &sample.observations, &sample.types, &axis, &x))
        .caption("Each value has the colour of the state that it was drawn from.")
        .types(state_names(model.states())))
}

/// The end of the first sequence, and what follows it.
pub(super) fn forecast(outlook: &Outlook) -> Result<Figure> {
    let (model, ahead) = (&*outlook.model, &outlook.sequences[0]);
    let series = outlook.series.as_ref();
    let end = series.map_or(0, |series| series.data.ends()[0]);
    let past =
        end.saturating_sub(FEWEST_PAST_STEPS.max(PAST_STEPS_FOR_EACH_AHEAD * ahead.len()))..end;
    let time = |step: usize| {
        let known = outlook.clock.as_ref().filter(|_| step < end).map(|clock| clock.times[step]);
        known
            .or_else(|| outlook.time(0, (step + 1).saturating_sub(end)))
            .unwrap_or((step + 1) as f64)
    };
    let axis =
        outlook.clock.as_ref().map_or(counted(0).0, |clock| time_axis(&clock.name, clock.scale));
    let future: Vec<f64> = (end..end + ahead.len()).map(time).collect();
    let panel = |(column, variable): (usize, &Variable)| {
        let (mut means, mut band) = (Vec::new(), Vec::new());
        for (step, &x) in ahead.iter().zip(&future) {
            if let ColumnForecast::Number { mean, interval: [low, high] } = step.columns[column] {
                means.push([x, mean]);
                // An interval of angles that passes π is drawn on past it.
                let turn = if low > high { std::f64::consts::TAU } else { 0.0 };
                band.push(if mean < low { [x, low - turn, high] } else { [x, low, high + turn] });
            }
        }
        let values = series.map_or(&[][..], |series| series.data.column(column));
        Panel::new(axis.clone(), value_axis(variable))
            .layer(Mark::Band(band).coloured(Colour::Muted))
            .layer(Mark::Line(past.clone().map(|step| [time(step), values[step]]).collect()))
            .layer(Mark::Dashed(means))
    };
    let numeric = model.variables.iter().enumerate().filter(|(_, variable)| variable.is_number());
    let mut panels: Vec<Panel> = numeric.take(MOST_COLUMNS).map(panel).collect();
    let band = format!(
        "The dashed line is the mean, and the band holds {}%. ",
        readable(100.0 * outlook.level)
    );
    let mut caption = if panels.is_empty() { String::new() } else { band };
    caption += "The last panel has the states' probabilities.";
    if outlook.sequences.len() > 1 {
        caption += &format!(" This is the sequence `{}`.", outlook.name(0));
    }
    let filtered = series.map(|series| model.apply(series, Hmm::filtered)).transpose()?;
    let known = filtered.iter().flat_map(|filtered| past.clone().map(|step| &filtered[step]));
    let rows: Vec<&[f64]> = known.chain(ahead.iter().map(|step| &step.states[..])).collect();
    let times: Vec<f64> = past.clone().map(time).chain(future).collect();
    let states = probabilities(&axis, &times, |step| rows[step]);
    panels.push(states.layers((end > 0).then(|| Mark::Vertical(time(end - 1)))));
    Ok(Figure::new("The forecast", panels).caption(caption).types(state_names(model.states())))
}
