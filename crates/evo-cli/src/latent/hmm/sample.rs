//! `sample` on an HMM.

use anyhow::{Context, Result, ensure};
use evo_fit::{Error, Sample};

use super::{Model, NOUN, figures};
use crate::cli::Usage;
use crate::input::{Document, TimeScale};
use crate::latent::rows::{Label, drawn};
use crate::latent::timeline::Step;
use crate::model_verbs::SampleArgs;
use crate::session::Session;

/// A Monday and the first of a year, so that it suits every step.
const FIRST_DATE: &str = "2001-01-01";
const LAST_DATE: &str = "9999-01-01";

pub fn sample(model: &Document, args: &SampleArgs, session: &Session) -> Result<()> {
    let model = Model::open(model)?;
    let (rows, sequences) = (args.rows, args.latent.sequences.unwrap_or(1));
    Error::check_size("rows", rows, Sample::MAX_CELLS).context("--rows")?;
    ensure!(sequences <= rows, Usage("--sequences is more than --rows".into()));
    let first_row = move |sequence: usize| (sequence * rows).div_ceil(sequences);
    let lengths: Vec<usize> = (0..sequences).map(|i| first_row(i + 1) - first_row(i)).collect();
    let sample = model.hmm.sample_sequences(&lengths, session.seed).context("--rows")?;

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
                session.note(format!("`{name}` is left out, as its dates would pass {LAST_DATE}"))
            }
        }
    }
    let output = drawn(&sample, &model.variables, &labels, args.hidden.then_some(NOUN));
    session.emit(output.figure(|| Ok(figures::drawn(&model, &sample))))
}

/// Where times start, if the calendar has room for that many steps.
fn first_time(step: Step, steps: usize) -> Result<Option<(TimeScale, f64)>> {
    if step.suits(TimeScale::Number) {
        return Ok(Some((TimeScale::Number, 0.0)));
    }
    let (first, last) = (TimeScale::Date.parse(FIRST_DATE)?, TimeScale::Date.parse(LAST_DATE)?);
    Ok((step.after(first, steps) < last).then_some((TimeScale::Date, first)))
}
