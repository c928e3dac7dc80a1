//! `forecast` on an HMM.

use anyhow::{Context, Result, ensure};
use evo_fit::{Error, Simplex};
use evo_hmm::{ColumnForecast, Forecast, Hmm};
use serde::Serialize;

use super::{Model, NOUN, Series, arrangement, figures};
use crate::latent::emissions::Variable;
use crate::latent::timeline::Clock;
use crate::model_verbs::ForecastArgs;
use crate::output::{Each, Listing, Output, count, readable};
use crate::session::Session;

/// The most forecasts in all: sequences × steps × (columns + states).
const MAX_ENTRIES: usize = 20_000_000;

pub struct Outlook<'a> {
    pub model: &'a Model,
    pub series: Option<&'a Series<'a>>,
    /// The series' times, if they are regular.
    pub clock: Option<Clock>,
    /// The steps ahead, for each sequence.
    pub sequences: Vec<Vec<Forecast>>,
    pub level: f64,
}

pub fn forecast(model: &Model, args: &ForecastArgs, session: &Session) -> Result<()> {
    let (given, horizon, level) = (arrangement(&args.layout), args.horizon, args.level);
    Error::check_size("steps ahead", horizon, Forecast::MAX_HORIZON).context("--horizon")?;
    let table = args.data.as_ref().map(|path| args.table.read(path, session)).transpose()?;
    let series = table.as_ref().map(|table| model.read(table, &given)).transpose()?;
    let firsts = match &series {
        Some(series) => model.apply(series, Hmm::next_states)?,
        None => vec![model.hmm.initial().clone()],
    };
    let width: usize = model.variables.iter().map(|variable| variable.symbols.len().max(1)).sum();
    ensure!(
        firsts.len().saturating_mul(horizon * (width + model.states())) <= MAX_ENTRIES,
        "{} of {} pass the limit of {MAX_ENTRIES} forecast values; shorten --horizon",
        count(horizon, "step"),
        count(firsts.len(), "sequence"),
    );
    let ahead = |first: Simplex| model.hmm.forecast(&first, horizon, level);
    let sequences = evo_core::parallel::map(firsts, ahead).into_iter().collect::<Result<_, _>>()?;
    let clock = series.as_ref().and_then(|series| series.timeline.clock());
    let clock = clock.filter(|clock| clock.step.is_some());
    let outlook = Outlook { model, series: series.as_ref(), clock, sequences, level };

    let start = series.as_ref().map_or_else(
        || "No table was given, so this starts from the model's initial distribution.".into(),
        |series| format!("After {}", series.timeline.describe()),
    );
    let intervals = model.variables.iter().any(Variable::is_number).then(|| {
        let level = readable(100.0 * level);
        format!("Each mean has a {level}% interval, which takes the parameters as known.")
    });
    let output = Output::new(format!("Forecast for {}", count(horizon, "step")))
        .say(start)
        .say_all(intervals)
        .table(outlook.listing(horizon))
        .json_with(|| Ok(outlook.json()))
        .figure(|| figures::forecast(&outlook));
    session.emit(output)
}

#[derive(Serialize)]
struct Json<'a> {
    level: f64,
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
    pub fn time(&self, sequence: usize, ahead: usize) -> Option<f64> {
        let (clock, end) = (self.clock.as_ref()?, self.series?.data.ends()[sequence]);
        Some(clock.step?.after(clock.times[end - 1], ahead))
    }

    fn written_time(&self, sequence: usize, ahead: usize) -> Option<String> {
        let time = self.time(sequence, ahead).filter(|time| time.is_finite())?;
        Some(self.clock.as_ref()?.scale.format(time))
    }

    pub fn name(&self, sequence: usize) -> &str {
        self.series.map_or("all", |series| &series.timeline.names[sequence])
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
        Json { level: self.level, sequences: Each(self.sequences.len(), Box::new(sequence)) }
    }

    fn listing(&self, horizon: usize) -> Listing<'_> {
        let sequence_column = self.series.and_then(|series| series.timeline.keys.sequence);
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
