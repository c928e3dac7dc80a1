//! The data with the components: a scatter for each pair of measurements, or else each column alone.

use std::borrow::Cow;

use evo_ecology::Mixture;
use evo_fit::{Family, Gaussian, Observations, Product, Support};
use evo_report::plot::{Axis, Colour, Figure, Layer, Mark, Panel, Point, Scale};
use evo_text::Result;

use super::residuals::{density_curve, typical_rows};
use crate::emissions::{Role, Variables};

const MOST_PAIRED_COLUMNS: usize = 4;
const MOST_SINGLE_COLUMNS: usize = 6;

/// Counts over a wider range are drawn as measurements are.
const MOST_BARS: f64 = 150.0;

struct Scene<'a> {
    variables: &'a Variables,
    mixture: &'a Mixture<Product>,
    /// The components' shares of these data.
    weights: &'a [f64],
    data: &'a Observations,
}

pub fn figure(
    variables: &Variables,
    mixture: &Mixture<Product>,
    weights: &[f64],
    data: &Observations,
) -> Result<Figure> {
    let scene = Scene { variables, mixture, weights, data };
    let seen =
        (0..variables.len()).filter(|&column| data.summaries()[column].missing < data.rows());
    let is_measured = |&column: &usize| {
        matches!(mixture.family().support(column), Support::Continuous | Support::Angles)
    };
    let paired: Vec<usize> = seen.clone().filter(is_measured).take(MOST_PAIRED_COLUMNS).collect();
    let (panels, caption): (Vec<Panel>, _) = if let Some(first) =
        variables.predictors(Role::Columns).first()
    {
        let types = mixture.shares(data)?.modes();
        let panels = seen.take(MOST_SINGLE_COLUMNS).map(|column| {
            let points = scene.points([data.predictor(first.index), data.column(column)], &types);
            Panel::new(
                Axis::linear(variables.terms[first.index].label()),
                Axis::linear(&variables[column].name),
            )
            .layer(points)
        });
        (panels.collect(), "Each row has the colour of its most probable component.")
    } else if paired.len() > 1 {
        let types = mixture.shares(data)?.modes();
        let pairs = (0..paired.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
        let panels = pairs.map(|(i, j)| scene.scatter([paired[i], paired[j]], &types));
        (panels.collect::<Result<_>>()?, "Each row has the colour of its most probable component.")
    } else {
        let panels = seen.take(MOST_SINGLE_COLUMNS).map(|column| scene.distribution(column));
        (panels.collect(), "The data in grey, each component times its weight, and their sum.")
    };
    let (columns, types) =
        (if panels.len() == 4 { 2 } else { panels.len().clamp(1, 3) }, 0..mixture.weights().len());
    let figure = Figure::new("The components", panels).caption(caption).columns(columns);
    Ok(figure.types(types.map(|index| format!("component {index}"))))
}

/// Each type's niche in two of a Gaussian's columns, shaded by its weight.
pub fn ellipses(gaussian: &Gaussian, pair: [usize; 2], weights: &[f64]) -> Result<Vec<Layer>> {
    let ellipse = |(index, &weight): (usize, &f64)| {
        let covariance = gaussian.pair_covariance(index, pair)?;
        let mean = pair.map(|column| gaussian.means()[index][column]);
        Ok(Mark::Ellipse { mean, covariance, weight }.of_type(index))
    };
    weights.iter().enumerate().map(ellipse).collect()
}

impl Scene<'_> {
    fn points(&self, [xs, ys]: [&[f64]; 2], types: &[usize]) -> Mark {
        let is_shown = |&row: &usize| !(xs[row] + ys[row]).is_nan() && self.data.weight(row) > 0.0;
        let rows = (0..self.data.rows()).filter(is_shown);
        let (points, types) = rows.map(|row| ([xs[row], ys[row]], types[row])).unzip();
        Mark::TypedPoints { points, types }
    }

    /// A lognormal column is drawn by its logs, in which its types are ellipses.
    fn on_its_scale(&self, column: usize) -> (Axis, Cow<'_, [f64]>) {
        let (name, values) = (&self.variables[column].name, self.data.column(column));
        match self.mixture.family().takes_logs(column) {
            true => (Axis::linear(format!("ln {name}")), values.iter().map(|x| x.ln()).collect()),
            false => (Axis::linear(name), values.into()),
        }
    }

    fn scatter(&self, columns: [usize; 2], types: &[usize]) -> Result<Panel> {
        let [(x, xs), (y, ys)] = columns.map(|column| self.on_its_scale(column));
        let mut panel = Panel::new(x, y).layer(self.points([&xs, &ys], types));
        let mut first = 0;
        for block in self.mixture.family().built_in()? {
            let inside = first..first + block.family().columns();
            first = inside.end;
            let has_both = columns.iter().all(|column| inside.contains(column));
            let Some(gaussian) = block.underlying_gaussian().filter(|_| has_both) else { continue };
            let pair = columns.map(|column| column - inside.start);
            panel = panel.layers(ellipses(gaussian, pair, self.weights)?);
        }
        Ok(panel)
    }

    fn distribution(&self, column: usize) -> Panel {
        let (variable, family) = (&self.variables[column], self.mixture.family());
        let values = typical_rows(self.data).into_iter().map(|row| self.data.column(column)[row]);
        let values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
        let all = self.data.summaries()[column];
        let (scale, range) = match family.support(column) {
            Support::Symbols(_) => (
                Scale::Categories(variable.symbols.clone()),
                [0.0, variable.symbols.len() as f64 - 1.0],
            ),
            Support::Counts if all.max - all.min <= MOST_BARS => (Scale::Whole, [all.min, all.max]),
            _ => {
                let panel = Panel::new(Axis::linear(&variable.name), Axis::linear("density"));
                let panel = panel.layer(Mark::Histogram(values).coloured(Colour::Muted));
                let curve = |index| {
                    density_curve(family, index, column, [all.min, all.max], &variable.masses)
                };
                return self.with_curves(panel, Mark::Line, curve);
            }
        };
        let places = || (range[0] as u64..=range[1] as u64).map(|place| place as f64);
        let mut tops: Vec<Point> = places().map(|place| [place, 0.0]).collect();
        values
            .iter()
            .for_each(|value| tops[(value - range[0]) as usize][1] += 1.0 / values.len() as f64);
        let mark = if scale == Scale::Whole { Mark::Line } else { Mark::Points };
        let panel = Panel::new(
            Axis::new(&variable.name, scale),
            Axis::new("share of rows", Scale::Percent),
        );
        let mass =
            |index, at: f64| family.cdf(index, column, at) - family.cdf(index, column, at - 1.0);
        let panel = panel.layer(Mark::Bars { tops, width: 0.8 }.coloured(Colour::Muted));
        self.with_curves(panel, mark, |index| places().map(|at| [at, mass(index, at)]).collect())
    }

    /// Adds each component's curve times its weight, and their sum.
    fn with_curves(
        &self,
        mut panel: Panel,
        mark: fn(Vec<Point>) -> Mark,
        curve: impl Fn(usize) -> Vec<Point>,
    ) -> Panel {
        let mut sum: Vec<Point> = curve(0).iter().map(|&[x, _]| [x, 0.0]).collect();
        for (index, weight) in self.weights.iter().enumerate() {
            let part: Vec<Point> = curve(index).iter().map(|&[x, y]| [x, weight * y]).collect();
            sum.iter_mut().zip(&part).for_each(|(sum, part)| sum[1] += part[1]);
            panel = panel.layer(mark(part).of_type(index));
        }
        panel.layer(mark(sum))
    }
}
