//! Columns as times.

use evo_core::parallel;
use evo_text::{Error, Result, Setting, error, option};

use super::names::ROWS_IN_A_RUN;
use super::{Column, Kind};
use crate::numeral::Votes;
use crate::options::DateOrder;
use crate::time::{TimeScale, Times};
use crate::{cell, date};

const DAY_FIRST: Setting = option("dates").set_to("day-first");
const MONTH_FIRST: Setting = option("dates").set_to("month-first");

impl Column<'_> {
    /// Numbers, or dates and ISO weeks as days. A missing cell is an error.
    pub fn times(&self) -> Result<Times> {
        let sample = self.sample();
        let most = |fits: fn(&str) -> bool| {
            2 * sample.iter().filter(|(_, text)| fits(text)).count() > sample.len()
        };
        if most(|text| date::compact(text).is_some()) {
            let values = self.days(date::compact).map_err(|row| self.not_a_time(row))?;
            return Ok(Times { values, scale: TimeScale::Date });
        }
        if self.kind() == Kind::Numbers {
            return Ok(Times { values: self.plain_times()?, scale: TimeScale::Number });
        }
        let values = match self.days(|text| date::parse(text, self.table.options.dates)) {
            Ok(values) => values,
            Err(row) if self.table.options.dates.is_some() => return Err(self.not_a_time(row)),
            Err(_) => {
                let order = self.date_order()?;
                self.check_year_is_last(order)?;
                self.days(|text| date::parse(text, Some(order)))
                    .map_err(|row| self.not_a_time(row))?
            }
        };
        let are_weeks = most(|text| date::week(text).is_some());
        Ok(Times { values, scale: if are_weeks { TimeScale::Week } else { TimeScale::Date } })
    }

    fn plain_times(&self) -> Result<Vec<f64>> {
        let times = self.numbers()?;
        if let Some(row) = times.iter().position(|time| time.is_nan()) {
            return Err(self.not_a_time(row));
        }
        // Read as numbers, 202352 and 202401 would lie 49 weeks apart.
        let is_period = |time: &f64| {
            time.fract() == 0.0
                && (190_000.0..210_000.0).contains(time)
                && (1.0..=53.0).contains(&(time % 100.0))
        };
        let in_another_year = |time: &f64| (time / 100.0).floor() != (times[0] / 100.0).floor();
        match times.iter().all(is_period).then(|| times.iter().position(in_another_year)) {
            Some(Some(row)) => Err(self.error(
                row,
                "looks like a year with a week or a month; write it as 2024-W05 or 2024-05",
            )),
            _ => Ok(times),
        }
    }

    /// The days of all rows, or the first row that `parse` cannot read.
    fn days(&self, parse: impl Fn(&str) -> Option<f64> + Sync) -> Result<Vec<f64>, usize> {
        let mut days = vec![0.0; self.table.rows()];
        let runs = (0..).step_by(ROWS_IN_A_RUN).zip(days.chunks_mut(ROWS_IN_A_RUN));
        let results = parallel::map(runs, |(first, days)| {
            let mut codes = vec![0; days.len()];
            let spellings = self.spellings(first, &mut codes).into_iter();
            let parsed: Vec<_> = spellings.map(|raw| parse(&cell::text(raw))).collect();
            (first..).zip(days).zip(codes).try_for_each(|((row, day), code)| {
                *day = parsed[code].ok_or(row)?;
                Ok(())
            })
        });
        results.into_iter().collect::<Result<(), usize>>().map(|()| days)
    }

    /// The order that the column shows, also in rows that the option `where` leaves out.
    fn date_order(&self) -> Result<DateOrder> {
        let readings = |place| {
            let text = self.cell_in_file(place);
            (place, DateOrder::BOTH.map(|order| date::parse(&text, Some(order))))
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
        let span = |century: &str| {
            let days = sample.iter().map(|(_, text)| {
                date::parse(&format!("{century}{text}"), century.is_empty().then_some(order))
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
        let problem = match &*self.cell(row) {
            text if cell::is_missing(text) => "gives no time; fill it in, or remove the row",
            text if date::is_date(text) => {
                "does not have the day and the month in the column's order; correct it"
            }
            _ => "is not a time; write a date as 2024-01-31, a week as 2024-W05, or a number",
        };
        self.error(row, problem)
    }
}
