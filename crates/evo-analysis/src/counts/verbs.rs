//! `score`, `infer` and `sample` on a model of selection.

use evo_report::plot::Figure;
use evo_report::{Listing, Report};
use evo_selection::counts::{Counts, Fitted, GroupCounts, Record};
use evo_table::{Table, TimeScale};
use evo_text::{Locate, Monitor, Result, count, option};
use serde_json::{Value, json};

use super::file::SelectionModel;
use super::forecast::{header, time_value};
use super::reading::Sheet;
use super::{LAYOUT, figures};
use crate::figures::Pictures;
use crate::model_file::ModelFile;
use crate::options::{ByKind, InferOptions, Layout, SampleOptions};
use crate::outcome::{Describe, Outcome};
use crate::rows::beside_the_input;
use crate::score::Score;

/// The frequencies that a model gives a table of counts.
pub struct FittedCounts<'a> {
    /// The table's counts.
    pub counts: Counts,
    /// For each of their groups.
    pub fitted: Vec<Fitted>,
    saved: &'a SelectionModel,
    table: &'a Table,
    sheet: Sheet,
}

/// Individuals drawn from a model of selection.
pub struct DrawnCounts<'a> {
    /// The individuals, added up.
    pub counts: Counts,
    saved: &'a SelectionModel,
    rows: usize,
    tally: bool,
}

impl SelectionModel {
    /// The log likelihood of each group's counts.
    pub fn score(
        &self,
        table: &Table,
        layout: &Layout,
        monitor: &Monitor,
    ) -> Result<Outcome<Score<'_>>> {
        layout.allow(LAYOUT, Self::KIND)?;
        Outcome::of(table, monitor, |monitor| {
            let (_, counts) = self.read(table, layout, monitor)?;
            let logs: Vec<f64> = self
                .model
                .infer(&counts)
                .at(table)?
                .iter()
                .map(|fitted| fitted.log_likelihood)
                .collect();
            if !logs.iter().sum::<f64>().is_finite() {
                monitor.note("the counts are impossible under the model: they hold a type where its fit gave it no frequency");
            }
            let names = counts
                .series()
                .iter()
                .map(|series| counts.groups()[series.group()].clone())
                .collect();
            Ok(Score::new(
                names,
                &logs,
                None,
                Pictures::new(self, counts.into(), &[Self::residuals_figure]),
            ))
        })
    }

    /// The fitted frequency of each count of a table.
    pub fn infer<'a>(
        &'a self,
        table: &'a Table,
        options: &InferOptions,
        monitor: &Monitor,
    ) -> Result<Outcome<FittedCounts<'a>>> {
        options.allow(LAYOUT, Self::KIND)?;
        Outcome::of(table, monitor, |monitor| {
            let (sheet, counts) = self.read(table, &options.layout, monitor)?;
            Ok(FittedCounts {
                fitted: self.model.infer(&counts).at(table)?,
                counts,
                saved: self,
                table,
                sheet,
            })
        })
    }

    /// Draws individuals, over the times and groups of the fit.
    pub fn sample(
        &self,
        options: &SampleOptions,
        monitor: &Monitor,
    ) -> Result<Outcome<DrawnCounts<'_>>> {
        options.allow(&["tally"], Self::KIND)?;
        let SampleOptions { rows, tally, seed, .. } = *options;
        let counts = self.model.sample(rows as u64, seed).at(option("rows"))?;
        Outcome::of(None, monitor, |_| Ok(DrawnCounts { counts, saved: self, rows, tally }))
    }

    fn residuals_figure(&self, counts: &Counts) -> Result<Figure> {
        figures::residuals(&self.model, counts, self.scale)
    }
}

impl Describe for FittedCounts<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let Self { counts, fitted, saved, table, sheet } = self;
        let group = move |(series, fitted): (&GroupCounts, &Fitted)| {
            let dates = series.times().len();
            let row =
                |at| fitted.frequencies.iter().skip(at).step_by(dates).copied().collect::<Value>();
            json!({
                "name": counts.groups()[series.group()],
                "times": series.times().iter().map(|&time| time_value(saved.scale, time)).collect::<Value>(),
                "types": series.rows().map(|(index, _)| counts.types()[index].as_str()).collect::<Value>(),
                "frequencies": (0..dates).map(row).collect::<Value>(),
            })
        };
        let groups = move || counts.series().iter().zip(fitted).map(group).collect::<Value>();
        let frequency = |Record { group, time, type_index, .. }| {
            let index = counts.series().binary_search_by_key(&group, GroupCounts::group).ok()?;
            Some(fitted[index].frequencies[counts.series()[index].position(type_index, time)?])
        };
        let listing = beside_the_input(table, &sheet.labels, move |index, row| {
            for column in 0..sheet.labels.len() {
                row.number(
                    sheet.records(index, column).next().and_then(frequency).unwrap_or(f64::NAN),
                );
            }
        });
        Ok(Report::new("Fitted frequencies")
            .table(listing)
            .json_with(move || Ok(json!({ "groups": groups() })))
            .figure(|| figures::shares(&saved.model, Some(counts), saved.scale, None))
            .figure(|| saved.residuals_figure(counts)))
    }
}

impl Describe for DrawnCounts<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let Self { ref counts, saved, rows, tally } = *self;
        let (model, scale) = (&saved.model, saved.scale);
        let records = move || {
            let all = counts.series().iter().flat_map(GroupCounts::records);
            let mut records: Vec<Record> = all.filter(|record| record.count > 0.0).collect();
            records.sort_by(|a, b| a.group.cmp(&b.group).then(a.time.total_cmp(&b.time)));
            records
        };
        let (listed, mut ends) = (records(), Vec::new());
        for record in &listed {
            ends.push(ends.last().unwrap_or(&0) + if tally { 1 } else { record.count as usize });
        }
        let has_groups = model.groups().iter().any(|group| !group.name.is_empty());
        let columns = [if scale == TimeScale::Number { "time" } else { "date" }, "type", "count"];
        let header = header(has_groups, &columns[..2 + usize::from(tally)]);
        let listing = Listing::new(header, ends.last().copied().unwrap_or(0), move |index, row| {
            let record = listed[ends.partition_point(|&end| end <= index)];
            if has_groups {
                row.text(&counts.groups()[record.group]);
            }
            row.text(scale.format(record.time)).text(&counts.types()[record.type_index]);
            if tally {
                row.number(record.count);
            }
        });
        let as_json = move |Record { group, time, type_index, count }| {
            json!({
                "group": counts.groups()[group], "time": time_value(scale, time),
                "type": counts.types()[type_index], "count": count,
            })
        };
        Ok(Report::new(format!("{} drawn from {}", count(rows, "individual"), saved.name))
            .table(listing)
            .json_with(move || {
                Ok(json!({ "counts": Value::from_iter(records().into_iter().map(as_json)) }))
            })
            .figure(move || figures::shares(model, Some(counts), scale, None)))
    }
}
