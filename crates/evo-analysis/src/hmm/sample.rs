//! `sample` on an HMM.

use std::sync::Arc;

use evo_fit::Sample;
use evo_table::TimeScale;
use evo_text::{Locate, Monitor, Result, ensure, option};

use super::{HmmModel, NOUN, figures};
use crate::figures::Pictures;
use crate::model_file::ModelFile;
use crate::options::{ByKind, SampleOptions};
use crate::outcome::Outcome;
use crate::predictors::Future;
use crate::rows::{Drawn, Label};
use crate::timeline::Step;

/// A Monday and the first of a year, so that it suits every step.
const FIRST_DATE: &str = "2001-01-01";
const LAST_DATE: &str = "9999-01-01";

impl HmmModel {
    /// Draws sequences, with the columns of sequences and times that the model was fitted with.
    pub fn sample(&self, options: &SampleOptions, monitor: &Monitor) -> Result<Outcome<Drawn<'_>>> {
        options.allow(&["hidden", "sequences", "predictors"], Self::KIND)?;
        options.check_memory(self.variables.len())?;
        Outcome::of(None, monitor, |monitor| draw(self, options, monitor))
    }
}

fn draw<'a>(model: &'a HmmModel, options: &SampleOptions, monitor: &Monitor) -> Result<Drawn<'a>> {
    let (rows, sequences) = (options.rows, options.sequences.unwrap_or(1));
    evo_fit::Error::check_size("rows", rows, Sample::MAX_CELLS).at(option("rows"))?;
    ensure!(sequences <= rows, Usage, "{} is more than {}", option("sequences"), option("rows"));
    let first_row = move |sequence: usize| (sequence * rows).div_ceil(sequences);
    let lengths: Vec<usize> = (0..sequences).map(|i| first_row(i + 1) - first_row(i)).collect();
    let future = Future::new(&model.variables, options.predictors.as_deref(), lengths[0])?;
    let sample = if model.variables.terms.is_empty() {
        model.hmm.sample_sequences(&lengths, options.seed)
    } else {
        let given = options.predictors.as_ref().map_or(0, |table| table.rows());
        let schedule = |index: usize| {
            future.schedule(
                lengths[index],
                &Vec::from_iter(first_row(index)..first_row(index + 1).min(given)),
                None,
            )
        };
        let schedules: Vec<_> = (0..sequences).map(schedule).collect::<Result<_>>()?;
        model.hmm.sample_scheduled(
            &Vec::from_iter(lengths.iter().copied().zip(&schedules)),
            options.seed,
        )
    };
    let sample = Arc::new(sample.at(option("rows"))?);

    // A row's sequence, and its step in it.
    let place = move |row: usize| (row * sequences / rows, row - first_row(row * sequences / rows));
    let mut labels = Vec::new();
    if let Some(name) =
        model.arrangement.sequence_column().or((sequences > 1).then_some("sequence"))
    {
        let of_row = Box::new(move |row| format!("s{}", place(row).0 + 1));
        labels.push(Label { name: name.into(), of_row });
    }
    if let Some(name) = model.arrangement.time_column() {
        let step = model.arrangement.step.unwrap_or(Step::Number(1.0));
        match first_time(step, rows.div_ceil(sequences))? {
            Some((scale, first)) => {
                let of_row = Box::new(move |row| scale.format(step.after(first, place(row).1)));
                labels.push(Label { name: name.into(), of_row });
            }
            None => {
                monitor.note(format!("`{name}` is left out, as its dates would pass {LAST_DATE}"))
            }
        }
    }
    let given = future.columns(rows)?;
    labels.retain(|label| given.iter().all(|(name, _)| *name != label.name));
    labels.extend(Label::copies(given));
    let pictures = Pictures::new(model, sample.clone(), &[figures::drawn]);
    let hidden = options.hidden.then(|| NOUN.into());
    Ok(Drawn { sample, variables: &model.variables, labels, hidden, pictures })
}

/// Where times start, if the calendar has room for that many steps.
fn first_time(step: Step, steps: usize) -> Result<Option<(TimeScale, f64)>> {
    if step.suits(TimeScale::Number) {
        return Ok(Some((TimeScale::Number, 0.0)));
    }
    let (first, last) = (TimeScale::Date.parse(FIRST_DATE)?, TimeScale::Date.parse(LAST_DATE)?);
    Ok((step.after(first, steps) < last).then_some((TimeScale::Date, first)))
}
