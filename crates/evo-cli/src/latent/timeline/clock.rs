//! The time of each step, for axes and forecasts.

use anyhow::Result;

use super::calendar::spelled_month;
use super::{Order, Step, Timeline};
use crate::input::{Column, Kind, TimeScale, Times};

pub struct Clock {
    pub name: String,
    pub scale: TimeScale,
    /// One for each step.
    pub times: Vec<f64>,
    /// Known if the times are regular.
    pub step: Option<Step>,
}

/// Numbers such as 202312 and 202401 are months, or each new year would look like a long gap.
pub(super) fn read_times(column: Column) -> Result<Times> {
    let times = column.times()?;
    let spelled = || times.values.iter().map(|&number| spelled_month(number)).collect();
    Ok(match (times.scale == TimeScale::Number).then(spelled).flatten() {
        Some(values) => Times { values, scale: TimeScale::Date },
        None => times,
    })
}

impl<'a> Timeline<'a> {
    /// The column of times or else one that counts the steps, such as years.
    pub fn label_column(&self) -> Option<Column<'a>> {
        let is_counter = |column: &Column| {
            column.kind() == Kind::Numbers && !column.name().is_empty() && column.counts_rows()
        };
        self.keys.time().or_else(|| self.table.columns().find(is_counter))
    }

    /// The labels' times, if they rise in every sequence.
    pub fn clock(&self) -> Option<Clock> {
        let column = self.label_column()?;
        let Times { values, scale } = read_times(column).ok()?;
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
