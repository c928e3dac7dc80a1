//! `evo fit selection`.

use anyhow::{Context, Result, bail, ensure};
use evo_selection::counts::{Backtest, Dispersion, FitnessModel, Options};

use super::file::{File, time_unit};
use super::sheet::{CountsLayoutOptions, Sheet};
use super::{figures, summary};
use crate::cli::{Usage, whole};
use crate::input::{DataArgs, TimeScale, unknown};
use crate::session::{Format, Session};

/// Estimate each type's fitness from its counts over time
///
/// The table may be long (a row for each time and type), have a column for each type, or have a row for each type (--times).
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo example simulated-variants > variants.csv
  evo fit selection variants.csv --generation-time 4.8 -o fitness.json --plot shares.svg
  evo fit selection variants.csv --backtest 21
  evo fit selection barcodes.csv --no-header --times 0,8,16,24 -o fitness.json
  evo fit selection allele.csv --population-size 1000")]
pub struct FitSelectionArgs {
    /// The column of times: numbers, dates or ISO weeks [default: date or time]
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The column of regions or replicates, each with its own frequencies [default: location or group]
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    #[command(flatten)]
    layout: CountsLayoutOptions,
    /// The type that rates are relative to [default: the most counted]
    #[arg(long, value_name = "TYPE")]
    reference: Option<String>,
    /// The length of a generation, in days or in the unit of the times
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    generation_time: f64,
    /// Whether the intervals allow for counts that vary more than sampling explains
    #[arg(long, value_name = "RULE", default_value = "auto")]
    dispersion: DispersionRule,
    /// Leave out earlier times
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    from: Option<String>,
    /// Leave out later times
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    to: Option<String>,
    /// Give each group its own rates, partially pooled towards the common ones
    #[arg(long, conflicts_with = "population_size")]
    group_rates: bool,
    /// Add drift among N gene copies. It takes two types, and applies no dispersion factor
    #[arg(long, value_name = "N", value_parser = whole::<u64>)]
    population_size: Option<u64>,
    /// Also fit without the last N units of time, and test that forecast on them
    #[arg(long, value_name = "N")]
    backtest: Option<f64>,
    #[command(flatten)]
    data: DataArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DispersionRule {
    Auto,
    None,
}

impl FitSelectionArgs {
    fn window(&self, scale: TimeScale) -> Result<[f64; 2]> {
        let parse = |option: &str, text: &Option<String>| {
            text.as_deref()
                .map(|text| scale.parse(text))
                .transpose()
                .with_context(|| option.to_owned())
        };
        let from = parse("--from", &self.from)?.unwrap_or(f64::MIN);
        let mut to = parse("--to", &self.to)?.unwrap_or(f64::MAX);
        if scale != TimeScale::Number && to.fract() == 0.0 {
            // A date or a week lasts to its end.
            let is_week = self.to.as_ref().is_some_and(|text| text.contains('W'));
            to = (to + if is_week { 7.0 } else { 1.0 }).next_down();
        }
        if from > to {
            bail!(Usage("--from is later than --to".into()));
        }
        Ok([from, to])
    }

    fn options(&self) -> Options {
        Options {
            reference: self.reference.clone(),
            generation_time: self.generation_time,
            dispersion: match self.dispersion {
                DispersionRule::Auto => Dispersion::Auto,
                DispersionRule::None => Dispersion::None,
            },
            group_rates: self.group_rates,
            population_size: self.population_size,
        }
    }
}

pub fn fit(args: &FitSelectionArgs, session: &Session) -> Result<()> {
    let table = args.data.read(session)?;
    let windowed =
        if args.from.is_some() || args.to.is_some() { ", within --from and --to" } else { "" };
    let source = format!("{}{windowed}", table.name());
    let mut sheet = Sheet::read(&table, &args.layout.columns(&args.time, &args.group), session)?;
    drop(table);
    let counts = sheet.take_counts(args.window(sheet.scale)?, session).context(source.clone())?;
    let (scale, columns) = (sheet.scale, std::mem::take(&mut sheet.columns));
    drop(sheet);
    if let Some(reference) = &args.reference {
        ensure!(
            counts.types().contains(reference),
            "{source}, --reference: {}",
            unknown("type", reference, counts.types())
        );
    }
    let options = args.options();
    let model = FitnessModel::fit(&counts, &options).context(source)?;
    let backtest = args.backtest.map(|held_out| Backtest::hold_out(&counts, &options, held_out));
    let backtest = backtest.transpose().context("--backtest")?;
    for warning in summary::warnings(&model, &counts, &options, scale) {
        session.note(warning);
    }
    let mut output = summary::describe(&model, &counts, scale)?;
    if let Some(backtest) = &backtest {
        output = summary::with_backtest(output, backtest, scale);
        if session.asks_for(Format::Csv) {
            session.note(
                "CSV has no room for the backtest; it is in the table, the JSON and the report",
            );
        }
    }
    let file = File {
        time_unit: time_unit(scale),
        time_scale: scale,
        columns: &columns,
        backtest: backtest.as_ref(),
        model: &model,
    };
    session.emit(figures::of_fit(output, &model, &counts, scale).model("selection", file))
}
