//! What a column of times shows as a whole: its century, its clock, and the columns that complete it.

use std::collections::HashSet;

use super::{Column, Kind};
use crate::date::{Moment, SECONDS_IN_A_DAY, Style};

/// What may stand before `year` or `week` in the name of such a column.
const CALENDARS: [&str; 6] = ["", "iso", "epi", "mmwr", "calendar", "collection"];

/// Whether a lower-case name says that its column holds weeks.
pub fn names_weeks(name: &str) -> bool {
    ["week", "wk", "woche", "semaine", "semana"].iter().any(|word| name.contains(word))
}

/// Such as 202405.
pub fn is_year_and_period(number: f64) -> bool {
    number.fract() == 0.0
        && (190_000.0..210_000.0).contains(&number)
        && (1.0..=53.0).contains(&(number % 100.0))
}

impl<'a> Column<'a> {
    /// If this is the week, month or day of a year in another column: all the parts from the year on, and what joins them.
    pub fn time_parts(&self) -> Option<(Vec<Column<'a>>, &'static str)> {
        let part = |unit, range| self.table.columns().find(|column| column.is_unit(unit, range));
        let is_part = self.is_unit("week", [1, 53])
            || self.is_unit("month", [1, 12])
            || self.is_unit("day", [1, 31]);
        let year = is_part.then(|| part("year", [1000, 2999])).flatten()?;
        if self.is_unit("week", [1, 53]) {
            return Some((vec![year, *self], "-W"));
        }
        let day = Some(*self).filter(|column| column.is_unit("day", [1, 31]));
        Some(([year, part("month", [1, 12])?].into_iter().chain(day).collect(), "-"))
    }

    fn is_unit(&self, unit: &str, [least, most]: [i32; 2]) -> bool {
        let name = self.name().to_lowercase().replace(['_', ' ', '.', '-'], "");
        let fits = |text: &str| {
            text.parse().is_ok_and(|number: f64| {
                number.fract() == 0.0 && (least..=most).contains(&(number as i32))
            })
        };
        name.strip_suffix(unit).is_some_and(|calendar| CALENDARS.contains(&calendar))
            && self.kind() == Kind::Numbers
            && self.sample().iter().all(|(_, text)| fits(text))
    }
}

/// The last of some two-digit years, in full. They lie as close together as they can, and of equal choices the first starts them.
pub fn last_year(short_years: impl Iterator<Item = i8>) -> Option<i16> {
    let mut seen = HashSet::new();
    let years: Vec<i16> = short_years.map(i16::from).filter(|&year| seen.insert(year)).collect();
    let span =
        |first: i16| years.iter().map(|year| (year - first).rem_euclid(100)).max().unwrap_or(0);
    let first = *years.iter().min_by_key(|&&first| span(first))?;
    let latest = Style::PLAIN.last_year;
    Some(latest - (latest - first - span(first)).rem_euclid(100))
}

/// Whether Jul-01, Jul-02 and so on change their number more often than their month, as days would and years would not.
pub fn may_be_days(moments: impl Iterator<Item = Moment> + Clone) -> bool {
    let steps =
        moments.clone().zip(moments.skip(1)).map(|(from, to)| (to.local - from.local).abs());
    let is_whole_years = |days: &f64| (days / 365.25 - (days / 365.25).round()).abs() < 0.02;
    let (years, months): (Vec<f64>, Vec<f64>) =
        steps.filter(|&days| days > 0.0).partition(is_whole_years);
    years.len() > months.len()
}

/// Whether times with offsets keep to the local clock, as calendar steps do, and not to the true time.
pub fn follows_local_clock(moments: impl Iterator<Item = Moment> + Clone) -> bool {
    if moments.clone().all(|moment| moment.offset == 0) {
        return false;
    }
    let times_of_day = |clock: fn(Moment) -> f64| {
        let second =
            |moment| (clock(moment).rem_euclid(1.0) * SECONDS_IN_A_DAY).round() as u32 % 86_400;
        moments.clone().map(second).collect::<HashSet<_>>().len()
    };
    // A change of the clocks doubles the times of day on the clock that the series does not keep to.
    match (times_of_day(|moment| moment.local), times_of_day(Moment::utc)) {
        (local, utc) if 3 * local <= 2 * utc && 2 * local < moments.clone().count() => true,
        (local, utc) if 3 * utc <= 2 * local => false,
        _ => {
            let mut times: Vec<f64> = moments.map(Moment::utc).collect();
            times.sort_unstable_by(f64::total_cmp);
            times.dedup();
            let days_apart = times.windows(2).filter(|pair| pair[1] - pair[0] > 0.9).count();
            2 * days_apart >= times.len()
        }
    }
}
