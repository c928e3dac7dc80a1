//! `forecast` on a model of selection.

use std::borrow::Cow;

use evo_report::{Listing, Report};
use evo_selection::counts::{Band, Counts, FitnessModel, Forecast, MAX_BANDS, MAX_TIMES};
use evo_table::{Table, TimeScale};
use evo_text::{Locate, Monitor, Result, count, option, share};
use serde_json::{Value, json};

use super::file::SelectionModel;
use super::words::{band_label, some_of, time_unit};
use super::{LAYOUT, figures};
use crate::model_file::ModelFile;
use crate::options::{ByKind, ForecastOptions};
use crate::outcome::{Describe, Outcome};

/// A time as JSON shows it: a number stays a number.
pub fn time_value(scale: TimeScale, time: f64) -> Value {
    if scale == TimeScale::Number { time.into() } else { scale.format(time).into() }
}

/// The shares that a model of selection expects.
pub struct ShareForecast<'a> {
    /// The times ahead.
    pub times: Vec<f64>,
    /// The bands at those times, in each group.
    pub groups: Vec<Forecast>,
    level: f64,
    model: Cow<'a, FitnessModel>,
    scale: TimeScale,
    counts: Option<Counts>,
}

impl SelectionModel {
    /// The shares at each unit of time after the fit's last one, or after the table's.
    pub fn forecast(
        &self,
        table: Option<&Table>,
        options: &ForecastOptions,
        monitor: &Monitor,
    ) -> Result<Outcome<ShareForecast<'_>>> {
        options.allow(&[LAYOUT, &["constant_fitness"]].concat(), Self::KIND)?;
        Outcome::of(table, monitor, |monitor| forecast(self, table, options, monitor))
    }
}

fn forecast<'a>(
    saved: &'a SelectionModel,
    table: Option<&Table>,
    options: &ForecastOptions,
    monitor: &Monitor,
) -> Result<ShareForecast<'a>> {
    let read = table.map(|table| saved.read(table, &options.layout, monitor)).transpose()?;
    let (counts, scale) = (read.map(|(_, counts)| counts), saved.scale);
    let model = match options.constant_fitness {
        true => Cow::Owned(saved.model.clone().with_constant_fitness()),
        false => Cow::Borrowed(&saved.model),
    };
    let [_, end] = model.window();
    let start = counts.iter().flat_map(|counts| counts.times()).fold(end, f64::max);
    if start > end {
        monitor.note(format!(
            "the forecast starts from the table's last date, but rests only on the counts up to {}. Fit again to use the later ones",
            scale.format(end)
        ));
    }
    evo_core::Error::check_size("steps ahead", options.horizon, MAX_TIMES).at(option("horizon"))?;
    let times: Vec<f64> = (1..=options.horizon).map(|step| start + step as f64).collect();
    let groups = in_stages(&model, &times, options, monitor).at(&*saved.name)?;
    note_gaps(&model, &groups, monitor);
    Ok(ShareForecast { times, groups, level: options.level, model, scale, counts })
}

/// Forecasts a stretch of the times at once, to tell of progress. A simulation of drift runs through them all.
fn in_stages(
    model: &FitnessModel,
    times: &[f64],
    options: &ForecastOptions,
    monitor: &Monitor,
) -> Result<Vec<Forecast>> {
    const BANDS_IN_A_STAGE: usize = 2_000_000;
    const MOST_STAGES: usize = 10;
    let (task, bands) =
        (monitor.task("Forecasting"), model.bands_per_time().saturating_mul(times.len()));
    let is_whole = model.population_size().is_some() || bands > MAX_BANDS || times.is_empty();
    let stages = if is_whole { 1 } else { bands.div_ceil(BANDS_IN_A_STAGE).min(MOST_STAGES) };
    let (first, later) = times.split_at(times.len().div_ceil(stages));
    task.reach(0, stages, "")?;
    let mut groups = model.forecast_with_seed(first, options.level, options.seed)?;
    for (stage, times) in later.chunks(first.len()).enumerate() {
        task.reach(stage + 1, stages, "")?;
        let more = model.forecast_at_level(times, options.level)?;
        groups.iter_mut().zip(more).for_each(|(group, more)| group.bands.extend(more.bands));
    }
    Ok(groups)
}

impl Describe for ShareForecast<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let Self { ref times, ref groups, level, ref model, scale, ref counts } = *self;
        let (last, ahead) = (times[times.len() - 1], count(times.len(), time_unit(scale)));
        Ok(Report::new(format!("Forecast for {}, {ahead} ahead", scale.format(last)))
            .say(format!("{} bands, {}.", share(level), band_label(model)))
            .table(at_the_end(model, groups))
            .csv(at_each_time(model, groups, times, scale))
            .json_with(move || Ok(as_json(model, groups, times, level, scale)))
            .figure(move || figures::shares(model, counts.as_ref(), scale, Some((last, level)))))
    }
}

fn note_gaps(model: &FitnessModel, forecasts: &[Forecast], monitor: &Monitor) {
    let names = |of: fn(&Forecast) -> &Vec<usize>| {
        let mut types: Vec<usize> = forecasts.iter().flat_map(of).copied().collect();
        types.sort_unstable();
        types.dedup();
        (!types.is_empty())
            .then(|| some_of(types.iter().map(|&index| model.types()[index].name.as_str())))
    };
    if let Some(names) = names(|forecast| &forecast.newcomers) {
        monitor.note(format!("there is no forecast for {names}: seen only at the end, such a type could grow at any rate. The shares are among the others"));
    }
    if let Some(names) = names(|forecast| &forecast.vanished) {
        monitor.note(format!("the forecast leaves out {names}: seen only at the start, such a type is taken to be gone"));
    }
}

/// The header, with a first column for the group if there are several.
pub fn header<'a>(has_groups: bool, rest: &[&'a str]) -> Vec<&'a str> {
    has_groups.then_some("group").into_iter().chain(rest.iter().copied()).collect()
}

fn at_the_end<'a>(model: &'a FitnessModel, forecasts: &[Forecast]) -> Listing<'a> {
    let mut rows: Vec<(usize, usize, Band)> = Vec::new();
    for Forecast { group, types, bands, .. } in forecasts {
        let last = &bands[bands.len() - types.len()..];
        rows.extend(types.iter().zip(last).map(|(&index, &band)| (*group, index, band)));
    }
    rows.sort_by(|a, b| a.0.cmp(&b.0).then(b.2.frequency.total_cmp(&a.2.frequency)));
    let has_groups = model.groups().len() > 1;
    Listing::new(header(has_groups, &["type", "share", "band"]), rows.len(), move |index, row| {
        let (group, type_index, Band { frequency, lower, upper }) = rows[index];
        if has_groups {
            row.text(&model.groups()[group].name);
        }
        let band = if lower.is_nan() {
            "unknown".into()
        } else {
            format!("{} to {}", share(lower), share(upper))
        };
        row.text(&model.types()[type_index].name).text(share(frequency)).text(band);
    })
}

fn at_each_time<'a>(
    model: &'a FitnessModel,
    forecasts: &'a [Forecast],
    times: &'a [f64],
    scale: TimeScale,
) -> Listing<'a> {
    let mut starts = vec![0];
    forecasts
        .iter()
        .for_each(|forecast| starts.push(starts[starts.len() - 1] + forecast.bands.len()));
    let has_groups = model.groups().len() > 1;
    let header = header(has_groups, &["time", "type", "frequency", "lower", "upper"]);
    Listing::new(header, starts[forecasts.len()], move |index, row| {
        let position = starts.partition_point(|&start| start <= index) - 1;
        let (Forecast { group, types, bands, .. }, index) =
            (&forecasts[position], index - starts[position]);
        if has_groups {
            row.text(&model.groups()[*group].name);
        }
        let Band { frequency, lower, upper } = bands[index];
        row.text(scale.format(times[index / types.len()]))
            .text(&model.types()[types[index % types.len()]].name);
        row.numbers(&[frequency, lower, upper]);
    })
}

fn as_json(
    model: &FitnessModel,
    forecasts: &[Forecast],
    times: &[f64],
    level: f64,
    scale: TimeScale,
) -> Value {
    let names =
        |types: &[usize]| types.iter().map(|&index| &model.types()[index].name).collect::<Vec<_>>();
    let group = |Forecast { group, types, bands, vanished, newcomers }: &Forecast| {
        let matrix = |of: fn(&Band) -> f64| {
            bands
                .chunks(types.len())
                .map(|row| row.iter().map(of).collect())
                .collect::<Vec<Vec<f64>>>()
        };
        json!({
            "name": model.groups()[*group].name,
            "types": names(types),
            "frequencies": matrix(|band| band.frequency),
            "lower": matrix(|band| band.lower),
            "upper": matrix(|band| band.upper),
            "vanished": names(vanished),
            "newcomers": names(newcomers),
        })
    };
    json!({
        "level": level,
        "band": band_label(model),
        "times": times.iter().map(|&time| time_value(scale, time)).collect::<Value>(),
        "groups": forecasts.iter().map(group).collect::<Value>(),
    })
}
