//! Dates as people write them, as days since 1970.

use jiff::ToSpan;
use jiff::civil::{Date, DateTime, ISOWeekDate, Weekday, date};
use jiff::fmt::strtime::BrokenDownTime;

use super::options::DateOrder;

pub const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
pub const SECONDS_IN_A_DAY: f64 = 86_400.0;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const CLOCKS: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// What a whole column settles about its dates.
#[derive(Clone, Copy)]
pub struct Style {
    /// Without it, a date such as 01/02/2024 is not read.
    pub order: Option<DateOrder>,
    /// Years of two digits lie in the hundred that end with this one.
    pub last_year: i16,
    /// Whether 2024-05 and 202405 are weeks.
    pub has_bare_weeks: bool,
    /// Whether weeks are the CDC's, which start on Sunday.
    pub is_mmwr: bool,
}

impl Style {
    pub const PLAIN: Self =
        Self { order: None, last_year: 2049, has_bare_weeks: false, is_mmwr: false };

    pub fn ordered(self, order: DateOrder) -> Self {
        Self { order: Some(order), ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Moment {
    /// Days since 1970 on the local clock. A period stands for its first day.
    pub local: f64,
    /// How many seconds that clock is ahead of UTC.
    pub offset: i32,
    pub span: Span,
    /// The year, if only two digits of it were written.
    pub short_year: Option<i8>,
}

/// How precisely a time was given.
#[derive(Clone, Copy, PartialEq)]
pub enum Span {
    Day,
    Week,
    Months,
}

impl Moment {
    pub fn utc(self) -> f64 {
        match self.offset {
            0 => self.local,
            offset => {
                ((self.local * SECONDS_IN_A_DAY * 1e3).round() / 1e3 - f64::from(offset))
                    / SECONDS_IN_A_DAY
            }
        }
    }
}

/// A date, perhaps with a time of day, or a week, a month or a quarter.
pub fn read(text: &str, style: Style) -> Option<Moment> {
    if text.contains(['\u{a0}', '\u{202f}', '\u{2009}']) {
        return read(&text.replace(['\u{a0}', '\u{202f}', '\u{2009}'], " "), style);
    }
    let (day, clock) = match text.find(':') {
        None => (text, None),
        Some(colon) => {
            text[..colon].rfind([' ', 'T']).map(|gap| (&text[..gap], Some(&text[gap + 1..])))?
        }
    };
    let period = week(day, style)
        .map(|start| (start, Span::Week, None))
        .or_else(|| Some((quarter(day)?, Span::Months, None)));
    let (day, span, short_year) = period.or_else(|| calendar(day, style))?;
    let (seconds, offset) = clock.map_or(Some((0.0, 0)), time_of_day)?;
    let local =
        (day.at(0, 0, 0, 0).duration_since(EPOCH).as_secs_f64() + seconds) / SECONDS_IN_A_DAY;
    Some(Moment { local, offset, span, short_year })
}

/// Whether it is a date in any style.
pub fn is_date(text: &str) -> bool {
    let weeks = Style {
        has_bare_weeks: text.contains('-') && !is_season(text),
        is_mmwr: true,
        ..Style::PLAIN
    };
    DateOrder::BOTH
        .map(|order| Style::PLAIN.ordered(order))
        .into_iter()
        .chain([weeks])
        .any(|style| read(text, style).is_some())
}

/// 2019-20 is a year that runs into the next.
pub fn is_season(text: &str) -> bool {
    let years = text
        .split_once('-')
        .and_then(|(first, second)| digits::<i32>(first).zip(digits::<i32>(second)));
    years.is_some_and(|(first, second)| first % 100 + 1 == second)
}

/// A year alone, or a date with parts crossed out, such as 2021-XX-XX.
pub fn is_vague(text: &str) -> bool {
    let is_part = |part: &str| part.chars().all(|c| c.is_ascii_digit() || "Xx".contains(c));
    (text.len() == 4 || text.contains(['X', 'x'])) && text.split('-').all(is_part)
}

/// The first day of 2024-W05 or 2024W05, or the day 2024-W05-3.
fn week(text: &str, style: Style) -> Option<Date> {
    let (year, rest) = text.split_at_checked(4)?;
    let rest = rest.strip_prefix(['-', ' ', '_']).unwrap_or(rest);
    let is_bare = style.has_bare_weeks && rest.len() <= 2;
    let rest = rest.strip_prefix(['W', 'w']).or(is_bare.then_some(rest))?;
    let (week, day) = rest.split_once('-').unwrap_or((rest, "1"));
    let day = digits(day).filter(|day: &i8| (1..=7).contains(day))?;
    week_start(digits(year)?, digits(week)?, style.is_mmwr)?.checked_add((day - 1).days()).ok()
}

/// Week 1 is the first with four days in the year, whether weeks start on Monday or on Sunday.
pub fn week_start(year: i16, week: i8, is_mmwr: bool) -> Option<Date> {
    if !is_mmwr {
        return Some(ISOWeekDate::new(year, week, Weekday::Monday).ok()?.date());
    }
    let first_wednesday =
        Date::new(year, 1, 1).ok()?.nth_weekday_of_month(1, Weekday::Wednesday).ok()?;
    let wednesday = first_wednesday.checked_add((i32::from(week) - 1).weeks()).ok()?;
    wednesday.checked_sub(3.days()).ok().filter(|_| wednesday.year() == year)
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
pub fn compact(text: &str) -> Option<Moment> {
    let day = Date::strptime("%Y%m%d", text).ok()?;
    read(&day.to_string(), Style::PLAIN)
        .filter(|_| text.len() == 8 && (1800..2200).contains(&day.year()))
}

fn calendar(text: &str, style: Style) -> Option<(Date, Span, Option<i8>)> {
    let text = text.strip_suffix("-XX").or_else(|| text.strip_suffix("-xx")).unwrap_or(text);
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (a, b) = (parts.next()?, parts.next()?);
    let is_word = |part: &str| part.starts_with(char::is_alphabetic);
    let is_year = |part: &str| part.len() == 4 && digits::<i16>(part).is_some();
    let (year, month, day) = match (parts.next(), parts.next()) {
        (None, _) if is_word(a) && (is_year(b) || text.contains('-')) => (b, a, None),
        (None, _)
            if is_year(a) && text.len() == 7 && text.contains('-') && !style.has_bare_weeks =>
        {
            (a, b, None)
        }
        (Some(c), None) if is_year(a) => (a, b, Some(c)),
        (Some(c), None) if is_word(a) => (c, a, Some(b)),
        (Some(c), None) if is_word(b) || style.order? == DateOrder::DayFirst => (c, b, Some(a)),
        (Some(c), None) => (c, a, Some(b)),
        _ => return None,
    };
    let (year, short_year) = match (year.len(), digits::<i16>(year)?) {
        (4, year) => (year, None),
        (2, short) => {
            (style.last_year - (style.last_year - short).rem_euclid(100), Some(short as i8))
        }
        _ => return None,
    };
    let (day, span) = day.map_or(("1", Span::Months), |day| (day, Span::Day));
    let day = ["st", "nd", "rd", "th"].iter().find_map(|end| day.strip_suffix(end)).unwrap_or(day);
    let date = Date::new(year, digits(month).or_else(|| month_named(month))?, digits(day)?).ok()?;
    Some((date, span, short_year))
}

fn digits<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn month_named(word: &str) -> Option<i8> {
    let word = word.to_lowercase();
    let mut months = (1..).zip(MONTHS.split(' '));
    months.find(|(_, name)| word.len() >= 3 && name.starts_with(&word)).map(|(number, _)| number)
}

/// Seconds since midnight, and the offset.
fn time_of_day(clock: &str) -> Option<(f64, i32)> {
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
    Some((since_midnight.as_secs_f64(), offset))
}
