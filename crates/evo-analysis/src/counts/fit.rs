//! Fitting fitness to a table of counts.

use std::borrow::Borrow;
use std::ops::ControlFlow;

use evo_report::Report;
use evo_selection::counts::{Backtest, Counts, Dispersion, FitnessModel, Options, Stage};
use evo_table::{Table, TimeScale};
use evo_text::{Locate, Monitor, Place, Result, bail, option, unknown};
use serde_json::json;

use super::annotations::Annotations;
use super::file::SelectionModel;
use super::reading::Sheet;
use super::{LAYOUT, figures, summary, words};
use crate::model_file::ModelFile;
use crate::options::{ByKind, Layout};
use crate::outcome::{Describe, Outcome};

/// How to fit counts.
#[derive(Clone, Default)]
pub struct SelectionOptions {
    /// Where the table holds what.
    pub layout: Layout,
    /// The type that rates are relative to. By default, a library's wild type, or else the most counted, or the
    /// median type where none holds 5% of the counts.
    pub reference: Option<String>,
    /// Columns, each with a value that marks a control. The controls' median rate is 0.
    pub neutral: Vec<(String, String)>,
    /// The column that names each type's set, such as the gene of a guide.
    pub set: Option<String>,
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
        let mut ends = [parse("from", &self.from)?, parse("to", &self.to)?];
        if self.layout.ago {
            ends = ends.map(|age| age.map(|age| -age));
        }
        let (from, mut to) = (ends[0].unwrap_or(f64::MIN), ends[1].unwrap_or(f64::MAX));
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
            ..Options::default()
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
        let annotations =
            Annotations::read(table.borrow(), &options.neutral, options.set.as_deref())?;
        let described: Vec<&str> = options
            .neutral
            .iter()
            .map(|(column, _)| column)
            .chain(&options.set)
            .map(String::as_str)
            .collect();
        let mut sheet =
            Sheet::read(table.borrow(), &(&options.layout).into(), &described, monitor)?;
        monitor.adopt(table.borrow().notes());
        drop(table);
        let counts = sheet.take_counts(options.window(sheet.scale)?, monitor).at(&*source)?;
        let fitting = Options {
            neutral: match options.neutral.is_empty() && options.reference.is_none() {
                true => annotations.wild_types(&sheet, &counts, monitor),
                false => annotations.neutral(&sheet, &counts)?,
            },
            sets: annotations.sets(&sheet, &counts, monitor)?,
            ..options.options()
        };
        let (scale, columns) = (sheet.scale, std::mem::take(&mut sheet.columns));
        drop((sheet, annotations));
        if let Some(name) = options.reference.as_ref().filter(|name| !counts.types().contains(name))
        {
            return Err(unknown("type", name, counts.types())
                .at(Place { file: Some(source), ..option("reference").into() }));
        }
        let task = monitor.task("Fitting");
        let fits = 1 + usize::from(options.backtest.is_some());
        let mut backtest = None;
        if let Some(held_out) = options.backtest {
            task.reach(0, fits, "the backtest")?;
            backtest =
                Some(Backtest::hold_out(&counts, &fitting, held_out).at(option("backtest"))?);
        }
        let progress = |stage: Stage| {
            let done = (fits - 1) * Stage::COUNT + stage as usize;
            match task.reach(done, fits * Stage::COUNT, stage) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        };
        let model = FitnessModel::fit_with_progress(&counts, &fitting, progress).at(&*source)?;
        drop(task);
        let counts = counts.with_sparse_dates_merged().unwrap_or(counts);
        words::warnings(&model, &counts, &fitting, scale)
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
