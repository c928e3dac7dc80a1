//! The time of each step, for axes and forecasts.

use evo_table::{Column, Kind, TimeScale, Times};

use super::{Order, Step, Timeline};

pub struct Clock {
    pub name: String,
    pub scale: TimeScale,
    /// One for each step.
    pub times: Vec<f64>,
    /// Known if the times are regular.
    pub step: Option<Step>,
}

impl<'a> Timeline<'a> {
    /// The column of times or else one that counts the steps, such as years.
    pub(crate) fn label_column(&self) -> Option<Column<'a>> {
        let is_counter = |column: &Column| {
            column.kind() == Kind::Numbers && !column.name().is_empty() && column.counts_rows()
        };
        self.keys.time().or_else(|| self.table.columns().find(is_counter))
    }

    /// The name of a column that counts down although the rows were left in the file's order.
    pub(super) fn backward_counter(&self) -> Option<&'a str> {
        let column = self.label_column().filter(|_| self.keys.time().is_none())?;
        let value = |step| column.cell(self.row_of(step)?).parse::<f64>().ok();
        let steps = self.sequences().next()?;
        (value(steps.end - 1)? < value(0)? && value(1)? < value(0)?).then(|| column.name())
    }

    /// The labels' times, if they rise in every sequence.
    pub(crate) fn clock(&self) -> Option<Clock> {
        let column = self.label_column()?;
        let Times { values, scale } = self.keys.times(column).ok()?;
        let given = if let Order::Times(_, step) = self.keys.order { step } else { None };
        let mut times: Vec<f64> = Vec::with_capacity(self.steps());
        for step in 0..self.steps() {
            let missed = || Some(given?.after(*times.last()?, 1));
            times.push(self.row_of(step).map(|row| values[row]).or_else(missed)?);
        }
        let within = self.sequences().flat_map(|steps| times[steps].windows(2));
        let gaps = within.map(|pair| [pair[0], pair[1]]);
        if gaps.clone().any(|[from, to]| to <= from) {
            return None;
        }
        let step = given.or_else(|| Step::guess(gaps, scale).ok());
        Some(Clock { name: column.name().into(), scale, times, step })
    }
}
