//! Fitting fitness to a table of counts.

use std::borrow::Borrow;

use evo_report::Report;
use evo_selection::counts::{Backtest, Counts, Dispersion, FitnessModel, Options};
use evo_table::{Table, TimeScale};
use evo_text::{Locate, Monitor, Place, Result, bail, option, unknown};
use serde_json::json;

use super::file::SelectionModel;
use super::sheet::Sheet;
use super::{LAYOUT, figures, summary};
use crate::model_file::ModelFile;
use crate::options::{ByKind, Layout};
use crate::outcome::{Describe, Outcome};

/// How to fit counts.
#[derive(Clone, Default)]
pub struct SelectionOptions {
    /// Where the table holds what.
    pub layout: Layout,
    /// The type that rates are relative to. By default, the most counted.
    pub reference: Option<String>,
    /// The length of a generation, in days or in the unit of the times. By default, 1.
    pub generation_time: Option<f64>,
    /// Whether the intervals allow for counts that vary more than sampling explains.
    pub dispersion: Dispersion,
    /// Leave out earlier times.
    pub from: Option<String>,
    /// Leave out later times.
    pub to: Option<String>,
    /// Give each group its own rates, partially pooled towards the common ones.
    pub group_rates: bool,
    /// Add drift among this many gene copies.
    pub population_size: Option<u64>,
    /// Also fit without this last stretch of time, and test that forecast on it.
    pub backtest: Option<f64>,
}

/// A model of selection with the counts that it was fitted to.
pub struct SelectionFit {
    /// The model.
    pub model: SelectionModel,
    /// The counts that were used.
    pub counts: Counts,
    /// The test of the forecast, if one was asked for.
    pub backtest: Option<Backtest>,
}

impl SelectionOptions {
    fn window(&self, scale: TimeScale) -> Result<[f64; 2]> {
        let parse = |name, text: &Option<String>| {
            text.as_deref().map(|text| scale.parse(text)).transpose().at(option(name))
        };
        let from = parse("from", &self.from)?.unwrap_or(f64::MIN);
        let mut to = parse("to", &self.to)?.unwrap_or(f64::MAX);
        if scale != TimeScale::Number && to.fract() == 0.0 {
            // A date or a week lasts to its end.
            let is_week = self.to.as_ref().is_some_and(|text| text.contains('W'));
            to = (to + if is_week { 7.0 } else { 1.0 }).next_down();
        }
        if from > to {
            bail!(Usage, "{} is later than {}", option("from"), option("to"));
        }
        Ok([from, to])
    }

    fn options(&self) -> Options {
        Options {
            reference: self.reference.clone(),
            generation_time: self.generation_time.unwrap_or(1.0),
            dispersion: self.dispersion,
            group_rates: self.group_rates,
            population_size: self.population_size,
        }
    }
}

/// Estimates each type's fitness, as `evo fit selection` does. A table that is given by value is freed before the fit.
pub fn fit_selection(
    table: impl Borrow<Table>,
    options: &SelectionOptions,
    monitor: &Monitor,
) -> Result<Outcome<SelectionFit>> {
    options.layout.allow(LAYOUT, SelectionModel::KIND)?;
    Outcome::of(None, monitor, |monitor| {
        let mut source = table.borrow().name().to_owned();
        if options.from.is_some() || options.to.is_some() {
            source += &format!(", within {} and {}", option("from"), option("to"));
        }
        let mut sheet = Sheet::read(table.borrow(), &(&options.layout).into(), monitor)?;
        monitor.adopt(table.borrow().notes());
        drop(table);
        let counts = sheet.take_counts(options.window(sheet.scale)?, monitor).at(&*source)?;
        let (scale, columns) = (sheet.scale, std::mem::take(&mut sheet.columns));
        drop(sheet);
        if let Some(name) = options.reference.as_ref().filter(|name| !counts.types().contains(name))
        {
            return Err(unknown("type", name, counts.types())
                .at(Place { file: Some(source), ..option("reference").into() }));
        }
        let fitting = options.options();
        let model = FitnessModel::fit(&counts, &fitting).at(&*source)?;
        let backtest =
            options.backtest.map(|held_out| Backtest::hold_out(&counts, &fitting, held_out));
        let backtest = backtest.transpose().at(option("backtest"))?;
        summary::warnings(&model, &counts, &fitting, scale)
            .into_iter()
            .for_each(|warning| monitor.note(warning));
        let record = backtest.as_ref().map(|backtest| json!(backtest));
        let model =
            SelectionModel { model, scale, name: "the model".into(), columns, backtest: record };
        Ok(SelectionFit { model, counts, backtest })
    })
}

impl Describe for SelectionFit {
    fn report(&self) -> Result<Report<'_>> {
        let SelectionModel { ref model, scale, .. } = self.model;
        let mut report = summary::describe(model, &self.counts, scale)?;
        if let Some(backtest) = &self.backtest {
            report = summary::with_backtest(report, backtest, scale);
        }
        Ok(figures::of_fit(report, model, &self.counts, scale).json(self.model.stored()))
    }
}
