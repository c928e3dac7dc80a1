//! Columns as times. What one cell leaves open, the whole column settles.

use std::borrow::Cow;

use evo_core::parallel;
use evo_text::{Error, Result, Setting, error, option};

use super::names::ROWS_IN_A_RUN;
use super::{Column, Kind, periods};
use crate::cell;
use crate::date::{self, Moment, Span, Style};
use crate::numeral::Votes;
use crate::options::DateOrder;
use crate::time::{TimeScale, Times};

const DAY_FIRST: Setting = option("dates").set_to("day-first");
const MONTH_FIRST: Setting = option("dates").set_to("month-first");

/// Some rows of a column, in which each spelling is read once.
struct Run<'a> {
    /// For each row, the place of its spelling.
    codes: Vec<u16>,
    spellings: Vec<Cow<'a, str>>,
    moments: Vec<Option<Moment>>,
}

struct Reading<'a>(Vec<Run<'a>>);

impl Reading<'_> {
    fn read(&mut self, read: impl Fn(&str) -> Option<Moment> + Sync) {
        parallel::for_each(&mut self.0, |run| {
            run.moments = run.spellings.iter().map(|text| read(text)).collect()
        });
    }

    fn moments(&self) -> impl Iterator<Item = Moment> + Clone {
        self.0.iter().flat_map(|run| run.moments.iter().flatten().copied())
    }

    fn unread(&self) -> impl Iterator<Item = &str> + Clone {
        let spellings = self.0.iter().flat_map(|run| run.spellings.iter().zip(&run.moments));
        spellings.filter(|(_, moment)| moment.is_none()).map(|(text, _)| &**text)
    }

    fn has(&self, span: Span) -> bool {
        self.moments().any(|moment| moment.span == span)
    }

    /// NaN is a row that `value` has none for.
    fn values(&self, rows: usize, value: impl Fn(Moment) -> Option<f64> + Sync) -> Vec<f64> {
        let mut values = vec![0.0; rows];
        parallel::for_each(values.chunks_mut(ROWS_IN_A_RUN).zip(&self.0), |(values, run)| {
            let known: Vec<f64> = run
                .moments
                .iter()
                .map(|moment| moment.and_then(&value).unwrap_or(f64::NAN))
                .collect();
            values
                .iter_mut()
                .zip(&run.codes)
                .for_each(|(value, &code)| *value = known[usize::from(code)]);
        });
        values
    }
}

impl<'a> Column<'a> {
    /// Numbers, or dates and weeks as days. A missing cell is an error, and so is a date without its day among others.
    pub fn times(&self) -> Result<Times> {
        let times = self.times_where_known()?;
        match times.values.iter().position(|time| time.is_nan()) {
            Some(row) => Err(self.not_a_time(row)),
            None => Ok(times),
        }
    }

    /// The same, but those are NaN.
    ///
    /// A week, or a month and perhaps a day, is one time with the year in the column beside it.
    pub fn times_where_known(&self) -> Result<Times> {
        let sample = self.sample();
        let most = |fits: &dyn Fn(&str) -> bool| {
            2 * sample.iter().filter(|(_, text)| fits(text)).count() > sample.len()
        };
        let name = self.name().to_lowercase();
        let says_weeks = periods::names_weeks(&name);
        let mut style = Style {
            order: self.table.options.dates,
            is_mmwr: name.contains("mmwr"),
            ..Style::PLAIN
        };
        let is_compact = most(&|text| date::compact(text).is_some());
        let is_compact_week = |text: &str| {
            says_weeks
                && text.len() == 6
                && periods::is_year_and_period(text.parse().unwrap_or(0.0))
        };
        let mut reading = match self.in_parts()? {
            Some(reading) => reading,
            None if !is_compact && self.kind() == Kind::Numbers && !most(&is_compact_week) => {
                return self.plain_times();
            }
            None => self.reading(),
        };
        match is_compact {
            true => reading.read(date::compact),
            false => self.settle(&mut reading, &mut style, says_weeks)?,
        }
        let is_finer = reading.has(Span::Day) || reading.has(Span::Week);
        let clock = if periods::follows_local_clock(reading.moments()) {
            |moment: Moment| moment.local
        } else {
            Moment::utc
        };
        let values = reading.values(self.table.rows(), |moment| {
            (moment.span != Span::Months || !is_finer).then(|| clock(moment))
        });
        let is_unknown = |text: &str| self.table.is_missing(text) || date::is_vague(text);
        let mut lacking = (0..values.len()).filter(|&row| values[row].is_nan());
        let is_wrong = |&row: &usize| {
            let run = &reading.0[row / ROWS_IN_A_RUN];
            let code = usize::from(run.codes[row % ROWS_IN_A_RUN]);
            run.moments[code].is_none() && !is_unknown(&run.spellings[code])
        };
        let are_most_lacking = 2 * lacking.clone().count() > values.len();
        if let Some(row) =
            lacking.clone().find(is_wrong).or_else(|| lacking.next().filter(|_| are_most_lacking))
        {
            return Err(self.not_a_time(row));
        }
        let weeks = reading.moments().filter(|moment| moment.span == Span::Week).count();
        let scale = match (2 * weeks > reading.moments().count(), style.is_mmwr) {
            (false, _) => TimeScale::Date,
            (true, false) => TimeScale::Week,
            (true, true) => TimeScale::MmwrWeek,
        };
        Ok(Times { values, scale })
    }

    /// The column's own numbers, whatever its name. A missing one is NaN.
    pub fn plain_times(&self) -> Result<Times> {
        let values = self.numbers()?;
        // Read as numbers, 202352 and 202401 would lie 49 weeks apart.
        let in_another_year = |time: &f64| (time / 100.0).floor() != (values[0] / 100.0).floor();
        let are_periods = values.iter().all(|&time| periods::is_year_and_period(time));
        match are_periods.then(|| values.iter().position(in_another_year)).flatten() {
            Some(row) => Err(self.error(
                row,
                "looks like a year with a week or a month; write it as 2024-W05 or 2024-05",
            )),
            None => Ok(Times { values, scale: TimeScale::Number }),
        }
    }

    fn reading(&self) -> Reading<'a> {
        Reading(parallel::map(parallel::chunks(0..self.table.rows(), ROWS_IN_A_RUN), |rows| {
            let mut codes = vec![0; rows.len()];
            let spellings =
                self.spellings(rows.start, &mut codes).into_iter().map(cell::text).collect();
            Run { codes, spellings, moments: Vec::new() }
        }))
    }

    /// The times, if they are spread over several columns, each spelt as one cell would.
    fn in_parts(&self) -> Result<Option<Reading<'a>>> {
        let Some((parts, joint)) = self.time_parts() else { return Ok(None) };
        let (numbers, rows) = (self.table.numbers(&parts)?, self.table.rows());
        let run = |run: std::ops::Range<usize>| {
            let (mut places, mut spellings) = (foldhash::HashMap::default(), Vec::new());
            let code = |row: usize| {
                let of_row = || numbers[row..].iter().step_by(rows);
                let key = [0, 1, 2].map(|part| of_row().nth(part).map(|number| number.to_bits()));
                *places.entry(key).or_insert_with(|| {
                    let text =
                        Vec::from_iter(of_row().map(|number| format!("{number:02}"))).join(joint);
                    spellings.push(if of_row().any(|number| number.is_nan()) {
                        "".into()
                    } else {
                        text.into()
                    });
                    (spellings.len() - 1) as u16
                })
            };
            Run { codes: run.map(code).collect(), spellings, moments: Vec::new() }
        };
        Ok(Some(Reading(parallel::map(parallel::chunks(0..rows, ROWS_IN_A_RUN), run))))
    }

    /// Finds the style that suits all cells, and reads them in it.
    fn settle(&self, reading: &mut Reading, style: &mut Style, says_weeks: bool) -> Result<()> {
        let adopt = |reading: &mut Reading, style: Style| {
            reading.read(|text| date::read(text, style));
            style
        };
        let gains = |reading: &Reading, style: Style| {
            reading
                .unread()
                .filter(|text| !date::is_season(text) && date::read(text, style).is_some())
                .count()
        };
        adopt(reading, *style);
        if style.order.is_none()
            && DateOrder::BOTH.iter().any(|&order| gains(reading, style.ordered(order)) > 0)
        {
            let order = self.date_order()?;
            self.check_year_is_last(order)?;
            *style = adopt(reading, style.ordered(order));
        }
        let bare_weeks = Style { has_bare_weeks: true, ..*style };
        // One 2021-13 among many months is a slip.
        let are_past_twelve = 10 * gains(reading, bare_weeks) > reading.moments().count();
        if !reading.has(Span::Day) && (says_weeks || are_past_twelve || reading.has(Span::Week)) {
            *style = adopt(reading, bare_weeks);
        }
        if gains(reading, Style { is_mmwr: true, ..*style }) > 0 {
            *style = adopt(reading, Style { is_mmwr: true, ..*style });
        }
        if let Some(last_year) =
            periods::last_year(reading.moments().filter_map(|moment| moment.short_year))
        {
            *style = adopt(reading, Style { last_year, ..*style });
            if !reading.has(Span::Day) && periods::may_be_days(reading.moments()) {
                return Err(self.error(
                    0,
                    error!(
                        Ambiguous,
                        "may be a month with its year or with its day; write the year in full"
                    ),
                ));
            }
        }
        Ok(())
    }

    /// The order that the column shows, also in rows that the option `where` leaves out.
    fn date_order(&self) -> Result<DateOrder> {
        let readings = |place| {
            let text = self.cell_in_file(place);
            (
                place,
                DateOrder::BOTH
                    .map(|order| date::read(&text, Style::PLAIN.ordered(order)).map(Moment::utc)),
            )
        };
        let sampled = Votes::of(self.sample().into_iter().map(|(place, _)| readings(place)));
        if let Some(order) = sampled.winner(DateOrder::BOTH, 2) {
            return Ok(order);
        }
        let votes = Votes::of((0..self.table.grid.rows()).map(readings));
        match (votes.winner(DateOrder::BOTH, 1), votes.ambiguous) {
            (None, Some(place)) => Err(self.error_in_file(
                place,
                error!(
                    Ambiguous,
                    "may have the day or the month first, and no other date settles it; \
                     add {DAY_FIRST} or {MONTH_FIRST}"
                ),
            )),
            (order, _) => Ok(order.unwrap_or(DateOrder::DayFirst)),
        }
    }

    /// Refuses dates such as 24-01-15 if they lie closer together with the year first.
    fn check_year_is_last(&self, order: DateOrder) -> Result<()> {
        let sample = self.sample();
        let years = sample
            .iter()
            .filter_map(|(_, text)| date::read(text, Style::PLAIN.ordered(order))?.short_year);
        let last_year = periods::last_year(years).unwrap_or(Style::PLAIN.last_year);
        let span = |century: &str| {
            let days = sample.iter().map(|(_, text)| {
                let style =
                    Style { order: century.is_empty().then_some(order), last_year, ..Style::PLAIN };
                date::read(&format!("{century}{text}"), style).map(Moment::utc)
            });
            let days: Vec<f64> = days.collect::<Option<_>>()?;
            Some(days.iter().copied().reduce(f64::max)? - days.iter().copied().reduce(f64::min)?)
        };
        match (span("20"), span("")) {
            (Some(year_first), Some(year_last)) if year_first < year_last => Err(self
                .error_in_file(
                    sample[0].0,
                    error!(
                        Ambiguous,
                        "may have the year first; write it in full, or add {DAY_FIRST}"
                    ),
                )),
            _ => Ok(()),
        }
    }

    fn not_a_time(&self, row: usize) -> Error {
        let is_month =
            |text| date::read(text, Style::PLAIN).is_some_and(|moment| moment.span == Span::Months);
        let cell = self.cell(row);
        let problem = match &*cell {
            text if self.table.is_missing(text) => "gives no time; fill it in, or remove the row",
            _ if self.time_parts().is_some() => {
                "makes no date with the year beside it; correct the row"
            }
            text if date::is_vague(text) || is_month(text) => {
                "lacks the day that other dates have; complete it, or remove the row"
            }
            text if DateOrder::BOTH
                .iter()
                .any(|&order| date::read(text, Style::PLAIN.ordered(order)).is_some()) =>
            {
                "does not have the day and the month in the column's order; correct it"
            }
            _ => "is not a time; write a date as 2024-01-31, a week as 2024-W05, or a number",
        };
        self.error(row, problem)
    }
}
