//! Dates as people write them, as days since 1970.

use jiff::civil::{Date, DateTime, date};
use jiff::fmt::strtime::BrokenDownTime;

use super::options::DateOrder;

pub const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
pub const SECONDS_IN_A_DAY: f64 = 86_400.0;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const CLOCKS: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// A date, perhaps with a time of day, or the Monday of an ISO week, or the first of a month or a quarter.
///
/// Without an order, a date such as 01/02/2024 is not read.
pub fn parse(text: &str, order: Option<DateOrder>) -> Option<f64> {
    let (day, clock) = match text.find(':') {
        None => (text, None),
        Some(colon) => {
            text[..colon].rfind([' ', 'T']).map(|gap| (&text[..gap], Some(&text[gap + 1..])))?
        }
    };
    let midnight =
        week(day).or_else(|| quarter(day)).or_else(|| calendar(day, order))?.at(0, 0, 0, 0);
    let seconds =
        midnight.duration_since(EPOCH).as_secs_f64() + clock.map_or(Some(0.0), seconds)?;
    Some(seconds / SECONDS_IN_A_DAY)
}

pub fn is_date(text: &str) -> bool {
    DateOrder::BOTH.into_iter().any(|order| parse(text, Some(order)).is_some())
}

/// 2024-W05, 2024W05 or 2024-W05-3.
pub fn week(text: &str) -> Option<Date> {
    let (year, rest) = text.split_once(['W', 'w'])?;
    let year = year.strip_suffix(['-', ' ']).unwrap_or(year);
    let day = if rest.contains('-') { "" } else { "-1" };
    Date::strptime("%G %V-%u", format!("{year} {rest}{day}")).ok().filter(|_| year.len() == 4)
}

/// 2024Q2 or 2024-Q2.
fn quarter(text: &str) -> Option<Date> {
    let (year, quarter) = text.split_once('Q')?;
    let year =
        Some(year.strip_suffix(['-', ' ']).unwrap_or(year)).filter(|year| year.len() == 4)?;
    let quarter = digits(quarter).filter(|quarter: &i8| (1..=4).contains(quarter))?;
    Date::new(digits(year)?, 3 * quarter - 2, 1).ok()
}

/// 20240131.
pub fn compact(text: &str) -> Option<f64> {
    let day = Date::strptime("%Y%m%d", text).ok()?;
    parse(&day.to_string(), None).filter(|_| text.len() == 8 && (1800..2200).contains(&day.year()))
}

fn calendar(text: &str, order: Option<DateOrder>) -> Option<Date> {
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (a, b) = (parts.next()?, parts.next()?);
    let is_word = |part: &str| part.starts_with(char::is_alphabetic);
    let is_year = |part: &str| part.len() == 4 && digits::<i16>(part).is_some();
    let (year, month, day) = match (parts.next(), parts.next()) {
        (None, _) if is_word(a) && is_year(b) => (b, a, "1"),
        (None, _) if is_year(a) && text.len() == 7 && text.contains('-') => (a, b, "1"),
        (Some(c), None) if is_year(a) => (a, b, c),
        (Some(c), None) if is_word(a) => (c, a, b),
        (Some(c), None) if is_word(b) || order? == DateOrder::DayFirst => (c, b, a),
        (Some(c), None) => (c, a, b),
        _ => return None,
    };
    let year = match (year.len(), digits(year)?) {
        (4, year) => year,
        (2, year @ 0..69) => 2000 + year,
        (2, year) => 1900 + year,
        _ => return None,
    };
    let day = ["st", "nd", "rd", "th"].iter().find_map(|end| day.strip_suffix(end)).unwrap_or(day);
    Date::new(year, digits(month).or_else(|| month_named(month))?, digits(day)?).ok()
}

fn digits<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn month_named(word: &str) -> Option<i8> {
    let word = word.to_lowercase();
    let mut months = (1..).zip(MONTHS.split(' '));
    months.find(|(_, name)| word.len() >= 3 && name.starts_with(&word)).map(|(number, _)| number)
}

/// Seconds since midnight, in UTC if the time has an offset.
fn seconds(clock: &str) -> Option<f64> {
    let has_half = clock.ends_with(['M', 'm']);
    let mut forms = CLOCKS.iter().filter(|form| form.ends_with("%p") == has_half);
    let (time, read) = forms.find_map(|form| BrokenDownTime::parse_prefix(form, clock).ok())?;
    let offset = match clock.get(read..)?.trim() {
        "" | "Z" | "UTC" | "GMT" => 0,
        zone => {
            let zone = format!("{:0<5}", zone.replace(':', ""));
            BrokenDownTime::parse("%z", zone).ok()?.offset()?.seconds()
        }
    };
    let since_midnight = time.to_time().ok()?.duration_since(EPOCH.time());
    Some(since_midnight.as_secs_f64() - f64::from(offset))
}
