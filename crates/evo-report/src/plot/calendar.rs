//! Ticks at round times: hours, days, Mondays, months and years.

use jiff::Timestamp;
use jiff::civil::{Date, date};

use super::ticks::{Tick, multiples, round_step};

const DAY: f64 = 86_400.0;
const MONTH: f64 = 365.2425 / 12.0;
const FIRST_MONDAY: f64 = 4.0;
const CLOCK_STEPS: [f64; 10] =
    [1.0, 5.0, 15.0, 60.0, 300.0, 900.0, 3600.0, 10_800.0, 21_600.0, 43_200.0];

/// Ticks at least `least` days apart, in a range of days since 1970.
pub fn ticks(range: [f64; 2], least: f64) -> Vec<Tick> {
    let reach = |steps: &[f64], unit: f64| steps.iter().copied().find(|step| step * unit >= least);
    let (days, format): (Vec<f64>, _) = if let Some(seconds) = reach(&CLOCK_STEPS, 1.0 / DAY) {
        let format = if seconds < 60.0 { "%H:%M:%S" } else { "%-d %b %H:%M" };
        (multiples(range, seconds / DAY).collect(), format)
    } else if let Some(days) = reach(&[1.0, 2.0, 7.0, 14.0], 1.0) {
        let since_monday = multiples(range.map(|end| end - FIRST_MONDAY), days);
        (since_monday.map(|day| day + FIRST_MONDAY).collect(), "%-d %b %Y")
    } else if let Some(months) = reach(&[1.0, 2.0, 3.0, 6.0], MONTH) {
        (month_starts(range, months), "%b %Y")
    } else {
        (month_starts(range, 12.0 * round_step((least / MONTH / 12.0).max(1.0))), "%Y")
    };
    let tick = |day: f64| {
        let time = Timestamp::from_second((day * DAY).round() as i64).ok()?;
        Some((day, time.strftime(format).to_string()))
    };
    days.into_iter().filter_map(tick).collect()
}

fn month_starts([low, high]: [f64; 2], every: f64) -> Vec<f64> {
    let since_year_zero = |day: f64| 1970.0 * 12.0 + day / MONTH;
    let start = |month: f64| {
        let (year, month) = (month.div_euclid(12.0) as i16, month.rem_euclid(12.0) as i8 + 1);
        Some(Date::new(year, month, 1).ok()?.duration_since(date(1970, 1, 1)).as_secs_f64() / DAY)
    };
    multiples([since_year_zero(low) - 1.0, since_year_zero(high) + 1.0], every)
        .filter_map(start)
        .filter(|day| (low..=high).contains(day))
        .collect()
}
