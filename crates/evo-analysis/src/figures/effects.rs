//! What each predictor does, with the others at their means.

use evo_fit::{Bounds, Family, Inferred, Likelihood, Model, Observations, Uncertainty};
use evo_report::Report;
use evo_report::plot::{Axis, Figure, Mark, Panel, Scale};
use evo_text::Result;

use crate::emissions::{Role, Term, Variables};

const MOST_PANELS: usize = 12;
const POINTS: u32 = 24;
const LEVEL: f64 = 0.95;

/// The model, what is known of its errors, and how its hidden part depends on a row's predictors.
pub struct Effects<'a, M> {
    pub variables: &'a Variables,
    pub model: &'a M,
    pub uncertainty: Option<&'a Uncertainty<M>>,
    pub data: &'a Observations,
    /// What `hidden` gives for each type.
    pub hidden_name: &'a str,
    pub hidden: fn(&M, &[f64]) -> evo_fit::Result<Vec<f64>>,
}

impl<'a, M: Model> Effects<'a, M> {
    /// Adds the figure, if there are predictors.
    pub fn add_to(self, report: Report<'a>, noun: &'static str) -> Report<'a> {
        if self.variables.has(Role::Columns) || self.variables.has(Role::State) {
            report.figure(move || self.figure(noun))
        } else {
            report
        }
    }

    fn figure(&self, noun: &str) -> Result<Figure> {
        let columns = || {
            (0..self.variables.len()).filter(|&column| self.variables[column].takes_predictors())
        };
        let of_term = |(place, term): (usize, &Term)| match term.role {
            Role::Columns => columns().map(|column| (place, Some(column))).collect(),
            Role::State => vec![(place, None)],
            Role::Trials => Vec::new(),
        };
        let pairs = self.variables.terms.iter().enumerate().flat_map(of_term).take(MOST_PANELS);
        let panels: Vec<Panel> =
            pairs.map(|(place, column)| self.panel(place, column)).collect::<Result<_>>()?;
        let (width, types) = (panels.len().min(3), 0..self.model.family().types());
        let bands = if self.uncertainty.is_some() { " The bands are 95% intervals." } else { "" };
        let figure = Figure::new("The effect of each predictor", panels).columns(width);
        Ok(figure
            .caption(format!("The other predictors are at their means.{bands}"))
            .types(types.map(|index| format!("{noun} {index}"))))
    }

    /// One column's mean or, without a column, the hidden part.
    fn panel(&self, place: usize, column: Option<usize>) -> Result<Panel> {
        let (terms, values) = (&self.variables.terms, self.data.predictor(place));
        let [low, high] =
            [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick));
        let points = if terms[place].symbol.is_some() { 1 } else { POINTS };
        let xs: Vec<f64> = (0..=points)
            .map(|step| low + (high - low) * f64::from(step) / f64::from(points))
            .collect();
        let last_symbol =
            column.and_then(|column| self.variables[column].symbols.len().checked_sub(1));
        let is_share = column.is_none() || last_symbol.is_some();
        let at = |model: &M, x: f64| {
            // A contrast is against the first symbol, where its fellows are 0 too.
            let usual = |term: &Term| {
                if term.symbol.is_some() && term.source() == terms[place].source() {
                    0.0
                } else {
                    term.centre
                }
            };
            let mut row: Vec<f64> = terms.iter().map(usual).collect();
            row[place] = x;
            let Some(column) = column else { return (self.hidden)(model, &row) };
            let given = model.family().at(&row);
            let family = given.as_deref().unwrap_or(model.family());
            let typical = |index| {
                last_symbol.map_or_else(
                    || family.mean(index, column),
                    |symbol| family.probability(index, column, symbol as f64),
                )
            };
            Ok((0..family.types()).map(typical).collect())
        };
        let bounds = match column {
            _ if is_share => Bounds::Share,
            Some(column) if self.variables[column].is_positive() => Bounds::Positive,
            _ => Bounds::None,
        };
        let curves = |model: &M| {
            let all: Vec<Vec<f64>> =
                xs.iter().map(|&x| at(model, x)).collect::<evo_fit::Result<_>>()?;
            Ok(all.concat().into_iter().map(|value| (value, bounds)).collect::<Vec<_>>())
        };
        let inferred = match self.uncertainty {
            Some(uncertainty) => uncertainty.infer(curves)?,
            None => {
                curves(self.model)?.into_iter().map(|(value, _)| Inferred::known(value)).collect()
            }
        };
        let title = column.map_or(self.hidden_name.into(), |column| {
            let fitted = &self.variables[column];
            last_symbol.map_or(format!("mean {}", fitted.name), |last| {
                format!("{} = {}", fitted.name, fitted.symbols[last])
            })
        });
        let y = Axis::new(title, if is_share { Scale::Percent } else { Scale::Linear });
        let (mut panel, types) =
            (Panel::new(Axis::linear(terms[place].label()), y), inferred.len() / xs.len());
        for index in 0..types {
            let curve = xs.iter().zip(inferred[index..].iter().step_by(types));
            let band = curve
                .clone()
                .filter_map(|(&x, own)| own.interval(LEVEL).map(|[low, high]| [x, low, high]));
            let marks = [
                Mark::Band(band.collect()),
                Mark::Line(curve.map(|(&x, own)| [x, own.value]).collect()),
            ];
            panel = panel.layers(marks.map(|mark| mark.of_type(index)));
        }
        Ok(panel)
    }
}
