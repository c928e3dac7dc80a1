//! Months and weekdays of times that are held as days since 1970.

use jiff::civil::{Date, date};
use jiff::{SignedDuration, Span};

const EPOCH: Date = date(1970, 1, 1);

/// 1970 began on a Thursday.
const DAYS_SINCE_MONDAY: f64 = 3.0;

fn date_of(time: f64) -> Date {
    EPOCH.saturating_add(SignedDuration::from_secs((time.floor() * 86_400.0) as i64))
}

fn time_of(date: Date) -> f64 {
    date.duration_since(EPOCH).as_secs_f64() / 86_400.0
}

pub fn month_number(time: f64) -> f64 {
    let date = date_of(time);
    12.0 * f64::from(date.year()) + f64::from(date.month())
}

pub fn day_of_month(time: f64) -> i8 {
    date_of(time).day()
}

/// The last day of a month leads to the last day of another. Past the calendar's end it is NaN.
pub fn add_months(time: f64, months: f64) -> f64 {
    let start = date_of(time);
    let end = Span::new().try_months(months as i64).and_then(|span| start.checked_add(span));
    let end = end.map(|end| if start == start.last_of_month() { end.last_of_month() } else { end });
    end.map_or(f64::NAN, |end| time_of(end) + time.rem_euclid(1.0))
}

/// The place of a day among all Mondays to Fridays.
pub fn weekday_number(time: f64) -> Option<f64> {
    let day = time.floor() + DAYS_SINCE_MONDAY;
    let (week, day) = (day.div_euclid(7.0), day.rem_euclid(7.0));
    (day < 5.0).then_some(5.0 * week + day)
}

pub fn weekday_at(number: f64) -> f64 {
    7.0 * number.div_euclid(5.0) + number.rem_euclid(5.0) - DAYS_SINCE_MONDAY
}
