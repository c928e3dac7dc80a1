//! The outcomes of a sweep, as one table with a row for each point.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use evo_core::Error as ModelError;
use evo_report::{Listing, Report};
use evo_text::{Result, count, option};
use itertools::Itertools;
use serde::Serialize;

use super::axis::{label, number};
use super::{Axis, MAX_CELLS, Sweep, values_at};
use crate::measures::{Measure, Summary};
use crate::setting::Setting;

/// What a sweep found.
#[derive(Serialize)]
pub struct Swept {
    pub(super) axes: Vec<Axis>,
    #[serde(rename = "outcomes")]
    pub(super) columns: Vec<Column>,
    #[serde(skip)]
    points: usize,
    #[serde(skip)]
    others: Vec<&'static str>,
}

#[derive(Serialize)]
pub(super) struct Column {
    pub outcome: &'static str,
    /// The type or trait.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub of: String,
    /// For each point. NaN where the run failed, or had no such type.
    pub values: Vec<f64>,
    #[serde(skip)]
    pub are_shares: bool,
}

impl Column {
    fn name(&self) -> String {
        if self.of.is_empty() {
            self.outcome.into()
        } else {
            format!("{}_{}", self.outcome, self.of)
        }
    }
}

impl Sweep<'_> {
    /// `summarize` is given the outcomes that are wanted.
    pub fn tabulate(
        mut self,
        summarize: impl Fn(&Setting, &[String]) -> Result<Summary> + Sync,
    ) -> Result<Swept> {
        let (wanted, points, setting) = (self.outcomes.clone(), self.points(), self.setting);
        let check_size = |columns: usize| {
            ModelError::check_size(
                "numbers (points × outcomes)",
                columns.saturating_mul(points),
                MAX_CELLS / 4,
            )
        };
        let is_too_large = AtomicBool::new(false);
        let results = self.run(usize::MAX, |setting| {
            if is_too_large.load(Ordering::Relaxed) {
                return Ok(None);
            }
            let summary = summarize(setting, &wanted)?;
            let widths = summary.measures.iter().map(|measure| measure.values.len());
            if widths.clone().any(|width| width > Measure::MAX_VALUES)
                || check_size(widths.sum()).is_err()
            {
                is_too_large.store(true, Ordering::Relaxed);
            }
            Ok(Some(summary))
        })?;
        let mut swept = Swept {
            axes: self.axes,
            columns: Vec::new(),
            points: results.len(),
            others: Vec::new(),
        };
        if let Some((point, Err(error))) = results.iter().find_position(|result| result.is_err()) {
            let failed = results.iter().filter(|result| result.is_err()).count();
            let blank =
                format!("{} of {} failed, and left blank", count(failed, "point"), swept.points);
            setting.monitor.note(format!("{blank}; at {}: {error}", swept.place(point)));
        }
        let mut known = HashMap::new();
        let summaries = results
            .into_iter()
            .enumerate()
            .filter_map(|(point, result)| Some((point, result.ok()??)));
        for (point, Summary { measures, offered }) in summaries {
            swept.others = offered;
            for Measure { outcome, values, are_shares } in measures {
                let what = format!("values of the outcome `{outcome}`");
                setting.at(
                    "sweep",
                    ModelError::check_size(&what, values.len().max(1), Measure::MAX_VALUES),
                )?;
                for (of, value) in values {
                    let index = *known.entry((outcome, of)).or_insert_with_key(|(_, of)| {
                        let values = vec![f64::NAN; swept.points];
                        swept.columns.push(Column { outcome, of: of.clone(), values, are_shares });
                        swept.columns.len() - 1
                    });
                    swept.columns[index].values[point] = value;
                    setting.at("sweep", check_size(swept.columns.len()))?;
                }
            }
        }
        let order: Vec<&str> = swept.columns.iter().map(|column| column.outcome).unique().collect();
        swept
            .columns
            .sort_by_key(|column| order.iter().position(|&outcome| outcome == column.outcome));
        swept.others.retain(|outcome| !order.contains(outcome));
        Ok(swept)
    }
}

impl Swept {
    fn place(&self, point: usize) -> String {
        let values = self.axes.iter().zip(values_at(&self.axes, point));
        values.map(|(axis, value)| format!("{} = {}", axis.key, label(value))).join(" and ")
    }

    fn listing(&self) -> Listing<'_> {
        let keys = self.axes.iter().map(|axis| axis.key.clone());
        Listing::new(
            keys.chain(self.columns.iter().map(Column::name)),
            self.points,
            |point, row| {
                for value in values_at(&self.axes, point) {
                    match number(value) {
                        Some(number) => row.number(number),
                        None => row.text(label(value)),
                    };
                }
                self.columns.iter().fold(row, |row, column| row.number(column.values[point]));
            },
        )
    }
}

impl evo_analysis::Describe for Swept {
    fn report(&self) -> Result<Report<'_>> {
        /// A curve's points fit on a screen or two.
        const MOST_SHOWN: usize = 101;
        let keys = self.axes.iter().map(|axis| &axis.key).join(" and ");
        let others = (!self.others.is_empty())
            .then(|| format!("{} also offers: {}.", option("outcome"), self.others.join(", ")));
        let listing =
            if self.points <= MOST_SHOWN { self.listing().in_full() } else { self.listing() };
        Ok(Report::new(format!("A sweep of {keys}, at {}", count(self.points, "point")))
            .table(listing)
            .say_all(others)
            .json(self)
            .figure(|| Ok(self.figure())))
    }
}
