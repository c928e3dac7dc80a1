//! `forecast` on an HMM.

use std::borrow::Cow;

use evo_fit::{Product, Schedule, Simplex};
use evo_hmm::{ColumnForecast, Forecast, Hmm};
use evo_report::{Each, Listing, Report};
use evo_table::Table;
use evo_text::{Locate, Monitor, Result, count, ensure, option, readable};
use itertools::Itertools;
use serde::Serialize;

use super::{HmmModel, LAYOUT, NOUN, Series, arrangement, figures};
use crate::emissions::Variable;
use crate::fitting::plausible;
use crate::model_file::ModelFile;
use crate::options::{ByKind, ForecastOptions};
use crate::outcome::{Describe, Outcome};
use crate::predictors::Future;
use crate::timeline::Clock;

/// The most forecasts in all: sequences × steps × (columns + states).
const MAX_ENTRIES: usize = 20_000_000;

/// Intervals mix the forecasts of this many pairs of drawn parameters: enough to steady them, within about a second.
const FEWEST_PAIRS: usize = 16;
const MOST_PAIRS: usize = 100;
const FORECASTS_OF_DRAWS: usize = 100_000;
const CELLS_FILTERED_BY_DRAWS: usize = 200_000_000;

/// What an HMM or a mixture expects next.
pub struct Outlook<'a> {
    /// The steps ahead, for each sequence.
    pub sequences: Vec<Vec<Forecast>>,
    /// The probability that each interval holds.
    pub level: f64,
    /// Whether the intervals allow for the errors of the parameters.
    pub includes_errors: bool,
    pub(super) model: Cow<'a, HmmModel>,
    pub(super) series: Option<Series<'a>>,
    /// The series' times, if they are regular.
    pub(super) clock: Option<Clock>,
}

impl HmmModel {
    /// The next steps of each sequence of a table or, without one, of the initial distribution.
    pub fn forecast<'a>(
        &'a self,
        table: Option<&'a Table>,
        options: &ForecastOptions,
        monitor: &Monitor,
    ) -> Result<Outcome<Outlook<'a>>> {
        options.allow(&[LAYOUT, &["predictors"]].concat(), Self::KIND)?;
        let draw = |pairs| plausible(self, &self.hmm, self.fit.as_ref(), pairs, options.seed);
        Outcome::of(table, monitor, |_| Outlook::new(Cow::Borrowed(self), table, options, draw))
    }
}

impl<'a> Outlook<'a> {
    pub(crate) fn new(
        model: Cow<'a, HmmModel>,
        table: Option<&'a Table>,
        options: &ForecastOptions,
        draw: impl Fn(usize) -> Vec<Hmm<Product>>,
    ) -> Result<Self> {
        let ForecastOptions { horizon, level, .. } = *options;
        evo_fit::Error::check_size("steps ahead", horizon, Forecast::MAX_HORIZON)
            .at(option("horizon"))?;
        let series =
            table.map(|table| model.read(table, &arrangement(&options.layout))).transpose()?;
        let sequences = series.as_ref().map_or(1, |series| series.data.ends().len());
        let width: usize =
            model.variables.iter().map(|variable| variable.symbols.len().max(1)).sum();
        ensure!(
            sequences.saturating_mul(horizon * (width + model.states())) <= MAX_ENTRIES,
            Limit,
            "{} of {} pass the limit of {MAX_ENTRIES} forecast values; shorten {}",
            count(horizon, "step"),
            count(sequences, "sequence"),
            option("horizon"),
        );
        let schedules = schedules(&model, series.as_ref(), options)?;
        let past = series.as_ref().map(|series| &series.data);
        let filtering =
            past.map_or(1, |past| past.rows() * (model.variables.len() + model.states()));
        let pairs = (FORECASTS_OF_DRAWS / (sequences * horizon * width))
            .min(CELLS_FILTERED_BY_DRAWS / filtering)
            .min(MOST_PAIRS);
        let plausible = &if pairs < FEWEST_PAIRS { Vec::new() } else { draw(pairs) };
        let asked = evo_hmm::ForecastOptions {
            horizon,
            level,
            schedules: &schedules,
            plausible,
            seed: options.seed,
        };
        let sequences = match &series {
            Some(series) => {
                model.apply(series, |hmm, past| hmm.forecast_after(Some(past), &asked))?
            }
            None => model.hmm.forecast_after(None, &asked)?,
        };
        let clock = series.as_ref().and_then(|series| series.timeline.clock());
        Ok(Self {
            sequences,
            level,
            includes_errors: !plausible.is_empty(),
            model,
            series,
            clock: clock.filter(|clock| clock.step.is_some()),
        })
    }
}

/// The predictors of each sequence's steps ahead. If their table names no sequences, all have the same.
fn schedules(
    model: &HmmModel,
    series: Option<&Series>,
    options: &ForecastOptions,
) -> Result<Vec<Schedule>> {
    let table = options.predictors.as_deref();
    let future = Future::new(&model.variables, table, options.horizon)?;
    let all = Vec::from_iter(0..table.map_or(0, Table::rows));
    let Some(series) = series else {
        return Ok(vec![future.schedule(options.horizon, &all, None)?]);
    };
    let column =
        table.zip(series.timeline.keys.sequence).and_then(|(table, own)| table.find(&[own.name()]));
    let by_name =
        column.map(|column| all.iter().map(|&row| (column.cell(row), row)).into_group_map());
    let of_sequence = |(name, tails): (&String, &Vec<_>)| {
        let rows = by_name
            .as_ref()
            .map_or(&all[..], |rows| rows.get(name.as_str()).map_or(&[], Vec::as_slice));
        future.schedule(options.horizon, rows, Some(tails))
    };
    series.timeline.names.iter().zip(&series.tails).map(of_sequence).collect()
}

impl Describe for Outlook<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let start = self.series.as_ref().map_or_else(
            || "No table was given, so this starts from the model's initial distribution.".into(),
            |series| format!("After {}", series.timeline.describe()),
        );
        let intervals = self.model.variables.iter().any(Variable::is_number).then(|| {
            let level = readable(100.0 * self.level);
            let basis = if self.includes_errors {
                "allows for the errors of the parameters"
            } else {
                "takes the parameters as known"
            };
            format!("Each mean has a {level}% interval, which {basis}.")
        });
        let horizon = self.sequences[0].len();
        Ok(Report::new(format!("Forecast for {}", count(horizon, "step")))
            .say(start)
            .say_all(intervals)
            .table(self.listing(horizon))
            .json_with(|| Ok(self.json()))
            .figure(|| figures::forecast(self)))
    }
}

#[derive(Serialize)]
struct Json<'a> {
    level: f64,
    includes_errors: bool,
    sequences: Each<'a, SequenceJson<'a>>,
}

#[derive(Serialize)]
struct SequenceJson<'a> {
    name: &'a str,
    steps: Each<'a, StepJson<'a>>,
}

#[derive(Serialize)]
struct StepJson<'a> {
    step: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    states: &'a Simplex,
    columns: Vec<ColumnJson<'a>>,
}

#[derive(Serialize)]
struct ColumnJson<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    symbols: &'a [String],
    #[serde(flatten)]
    forecast: &'a ColumnForecast,
}

impl Outlook<'_> {
    /// The time `ahead` steps after the end of a sequence.
    pub(super) fn time(&self, sequence: usize, ahead: usize) -> Option<f64> {
        let (clock, end) = (self.clock.as_ref()?, self.series.as_ref()?.data.ends()[sequence]);
        Some(clock.step?.after(clock.times[end - 1], ahead))
    }

    fn written_time(&self, sequence: usize, ahead: usize) -> Option<String> {
        let time = self.time(sequence, ahead).filter(|time| time.is_finite())?;
        Some(self.clock.as_ref()?.scale.format(time))
    }

    pub(super) fn name(&self, sequence: usize) -> &str {
        self.series.as_ref().map_or("all", |series| &series.timeline.names[sequence])
    }

    fn json<'a>(&'a self) -> Json<'a> {
        let step = move |sequence: usize, index: usize| {
            let Forecast { states, columns } = &self.sequences[sequence][index];
            let column = |(variable, forecast): (&'a Variable, _)| ColumnJson {
                name: &variable.name,
                symbols: &variable.symbols,
                forecast,
            };
            let columns = self.model.variables.iter().zip(columns).map(column).collect();
            StepJson {
                step: index + 1,
                time: self.written_time(sequence, index + 1),
                states,
                columns,
            }
        };
        let sequence = move |sequence: usize| SequenceJson {
            name: self.name(sequence),
            steps: Each(
                self.sequences[sequence].len(),
                Box::new(move |index| step(sequence, index)),
            ),
        };
        Json {
            level: self.level,
            includes_errors: self.includes_errors,
            sequences: Each(self.sequences.len(), Box::new(sequence)),
        }
    }

    fn listing(&self, horizon: usize) -> Listing<'_> {
        let sequence_column = self.series.as_ref().and_then(|series| series.timeline.keys.sequence);
        let mut header: Vec<String> =
            sequence_column.iter().map(|column| column.name().into()).collect();
        header.push("ahead".into());
        header.extend(self.clock.iter().map(|clock| clock.name.clone()));
        for Variable { name, symbols, .. } in self.model.variables.iter() {
            match symbols.is_empty() {
                true => header.extend(["mean", "low", "high"].map(|part| format!("{name}_{part}"))),
                false => header.extend(symbols.iter().map(|symbol| format!("{name}_{symbol}"))),
            }
        }
        header.extend((0..self.model.states()).map(|index| format!("{NOUN}_{index}")));
        Listing::new(header, self.sequences.len() * horizon, move |row, cells| {
            let (sequence, index) = (row / horizon, row % horizon);
            if sequence_column.is_some() {
                cells.text(self.name(sequence));
            }
            cells.integer(index + 1);
            if self.clock.is_some() {
                cells.text(self.written_time(sequence, index + 1).unwrap_or_default());
            }
            let Forecast { states, columns } = &self.sequences[sequence][index];
            for column in columns {
                match column {
                    ColumnForecast::Number { mean, interval } => {
                        cells.number(*mean).numbers(interval)
                    }
                    ColumnForecast::Symbol { probabilities } => {
                        probabilities.iter().fold(&mut *cells, |cells, &share| cells.percent(share))
                    }
                };
            }
            states.iter().fold(cells, |cells, &share| cells.percent(share));
        })
    }
}
