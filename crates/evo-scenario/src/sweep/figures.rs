//! A sweep as curves, or as heat maps.

use evo_report::plot::{self, COLOURS, Figure, Heat, Mark, Panel, Scale};
use itertools::Itertools;

use super::Axis;
use super::axis::label;
use super::table::{Column, Swept};

const MOST_PANELS: usize = 12;

impl Axis {
    /// Where each value is drawn.
    fn places(&self) -> Vec<f64> {
        self.numbers().unwrap_or_else(|| (0..self.values.len()).map(|index| index as f64).collect())
    }

    pub fn drawn(&self, title: &str) -> plot::Axis {
        let scale = match self.numbers() {
            None => Scale::Categories(self.values.iter().map(label).collect()),
            Some(_) if self.is_log => Scale::Log,
            Some(_) => Scale::Linear,
        };
        plot::Axis::new(title, scale)
    }

    /// A line, unless the values have no order.
    fn curve(&self, values: impl Iterator<Item = f64>) -> Mark {
        let points = self.places().into_iter().zip(values).map(Into::into).collect();
        if self.numbers().is_some() { Mark::Line(points) } else { Mark::Points(points) }
    }
}

impl Column {
    fn outcome_axis(&self) -> plot::Axis {
        let scale = if self.are_shares { Scale::Percent } else { Scale::Linear };
        plot::Axis::new(self.outcome.replace('_', " "), scale)
    }

    fn title(&self) -> String {
        let outcome = self.outcome.replace('_', " ");
        if self.of.is_empty() { outcome } else { format!("{outcome}: {}", self.of) }
    }

    fn peak(&self) -> f64 {
        self.values.iter().fold(0.0, |peak, value| value.abs().max(peak))
    }
}

impl Swept {
    pub(super) fn figure(&self) -> Figure {
        let is_list = |axis: &Axis| {
            axis.numbers().is_none() || (!axis.is_range && axis.values.len() <= COLOURS)
        };
        match &self.axes[..] {
            [_, second] if is_list(second) => self.families(0),
            [first, _] if is_list(first) => self.families(1),
            [first, second] => self.maps(first, second),
            _ => self.curves(&self.axes[0]),
        }
    }

    /// For each outcome, the columns that reach furthest from 0.
    fn leaders(&self) -> impl Iterator<Item = Vec<&Column>> {
        self.columns.chunk_by(|a, b| a.outcome == b.outcome).map(|columns| {
            let ranked =
                columns.iter().enumerate().sorted_by(|a, b| b.1.peak().total_cmp(&a.1.peak()));
            ranked
                .take(COLOURS)
                .sorted_by_key(|(index, _)| *index)
                .map(|(_, column)| column)
                .collect()
        })
    }

    /// A panel for each outcome, with a line for each type.
    fn curves(&self, axis: &Axis) -> Figure {
        let panel = |columns: Vec<&Column>| {
            let line = |(index, column): (usize, &&Column)| {
                let curve = axis.curve(column.values.iter().copied());
                if column.of.is_empty() {
                    curve.into()
                } else {
                    curve.of_type(index).labelled(&column.of)
                }
            };
            Panel::new(axis.drawn(&axis.key), columns[0].outcome_axis())
                .layers(columns.iter().enumerate().map(line))
        };
        Figure::new(format!("The outcome at each {}", axis.key), self.leaders().map(panel))
    }

    /// Those that get a panel of their own. Of two shares that make a whole, the first says all.
    fn panels(&self) -> Vec<&Column> {
        let own = |mut columns: Vec<_>| {
            if let [first, second] = columns[..] {
                let (first, second): (&Column, &Column) = (first, second);
                let is_whole = |(a, b): (&f64, &f64)| a.is_nan() || (a + b - 1.0).abs() < 1e-9;
                columns.truncate(if first.values.iter().zip(&second.values).all(is_whole) {
                    1
                } else {
                    2
                });
            }
            columns
        };
        self.leaders().flat_map(own).take(MOST_PANELS).collect()
    }

    /// A column's values along one axis, at one value of the other.
    fn slice<'a>(
        &self,
        column: &'a Column,
        along: usize,
        at: usize,
    ) -> impl Iterator<Item = f64> + use<'a> {
        let width = self.axes[1].values.len();
        let (first, stride) = if along == 0 { (at, width) } else { (at * width, 1) };
        column.values[first..].iter().copied().step_by(stride).take(self.axes[along].values.len())
    }

    /// A curve along one axis for each value of the other.
    fn families(&self, along: usize) -> Figure {
        let (axis, other) = (&self.axes[along], &self.axes[1 - along]);
        let panel = |column: &Column| {
            let line = |at| axis.curve(self.slice(column, along, at)).of_type(at);
            Panel::new(axis.drawn(&axis.key), column.outcome_axis())
                .titled(column.title())
                .layers((0..other.values.len()).map(line))
        };
        let names = other.values.iter().map(|value| {
            format!("{} = {}", other.key.rsplit('.').next().unwrap_or_default(), label(value))
        });
        let panels = self.panels().into_iter().map(panel);
        Figure::new(format!("The outcome at each {}", axis.key), panels).types(names).columns(2)
    }

    fn maps(&self, across: &Axis, up: &Axis) -> Figure {
        let panel = |column: &Column| {
            let rows = (0..up.values.len()).map(|at| self.slice(column, 0, at).collect()).collect();
            Panel::new(across.drawn(&across.key), up.drawn(&up.key))
                .titled(column.title())
                .layer(Mark::Heat(Heat { x: across.places(), y: up.places(), rows }))
        };
        let title = format!("The outcome at each {} and {}", across.key, up.key);
        Figure::new(title, self.panels().into_iter().map(panel)).columns(2)
    }
}
