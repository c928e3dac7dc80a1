//! The regular step of a series: a number, a length of time, a weekday or calendar months.

use std::fmt;
use std::str::FromStr;

use evo_table::TimeScale;
use evo_text::Result;
use serde::{Deserialize, Serialize};

use super::calendar::{add_months, day_of_month, month_number, weekday_at, weekday_number};

/// How far from a whole number of steps a gap may be when the step is guessed, and when it is
/// given. The first allows rounded decimals and summer time.
const GUESSED_SLACK: f64 = 0.045;
const GIVEN_SLACK: f64 = 0.2;

/// If fewer gaps than this share are single steps, the smallest gap is an odd time and no step.
const FEWEST_SINGLE_STEPS: f64 = 0.05;

/// How far the day of the month may wander, as the last trading day or the first Friday does.
const WANDERING_DAYS: i8 = 6;

const SECONDS_IN_A_DAY: f64 = 86_400.0;
const SECONDS_IN: [(&str, f64); 5] =
    [("week", 604_800.0), ("day", 86_400.0), ("hour", 3600.0), ("minute", 60.0), ("second", 1.0)];
const MONTHS_IN: [(&str, u32); 3] = [("year", 12), ("quarter", 3), ("month", 1)];

/// The regular step of a series. It parses from text such as `0.5`, `15minutes` or `month`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub enum Step {
    /// For times that are plain numbers.
    Number(f64),
    /// A fixed length of time.
    Seconds(f64),
    /// Monday follows Friday.
    Weekday,
    /// Calendar months.
    Months(u32),
}

/// Two successive times of one sequence, the earlier first.
pub type Gap = [f64; 2];

impl Step {
    pub(crate) fn suits(self, scale: TimeScale) -> bool {
        matches!(self, Self::Number(_)) == (scale == TimeScale::Number)
    }

    /// The step that the gaps keep to, or else the place of a gap that is at odds with the rest.
    pub(crate) fn guess(
        gaps: impl Iterator<Item = Gap> + Clone,
        scale: TimeScale,
    ) -> Result<Self, usize> {
        let lengths = gaps.clone().map(|[from, to]| to - from);
        if scale == TimeScale::Number {
            return unit(lengths).map(|length| Self::Number(rounded(length, 9)));
        }
        if is_weekdays(gaps.clone()) {
            Ok(Self::Weekday)
        } else if is_monthly(gaps.clone()) {
            let months = gaps.map(|[from, to]| month_number(to) - month_number(from));
            unit(months).map(|months| Self::Months(months.round() as u32))
        } else {
            // A logger that is a second or two off still means a whole number of them.
            let seconds = unit(lengths)? * SECONDS_IN_A_DAY;
            Ok(Self::Seconds(if seconds >= 30.0 { seconds.round() } else { rounded(seconds, 7) }))
        }
    }

    /// How many steps a gap spans, if that is a whole number from 1.
    pub(crate) fn count(self, [from, to]: Gap) -> Option<f64> {
        let (steps, slack) = match self {
            Self::Number(length) => ((to - from) / length, GIVEN_SLACK),
            Self::Seconds(length) => ((to - from) * SECONDS_IN_A_DAY / length, GIVEN_SLACK),
            Self::Weekday => (weekday_number(to)? - weekday_number(from)?, 0.0),
            Self::Months(n) => {
                ((month_number(to) - month_number(from)) / f64::from(n), GIVEN_SLACK)
            }
        };
        whole(steps, slack)
    }

    pub(crate) fn after(self, time: f64, steps: usize) -> f64 {
        let steps = steps as f64;
        match self {
            Self::Number(length) if length.fract() == 0.0 => time + steps * length,
            Self::Number(length) => rounded(time + steps * length, 15),
            Self::Seconds(length) => time + steps * length / SECONDS_IN_A_DAY,
            Self::Weekday => weekday_number(time)
                .map_or(f64::NAN, |number| weekday_at(number + steps) + time.rem_euclid(1.0)),
            Self::Months(months) => add_months(time, steps * f64::from(months)),
        }
    }
}

fn whole(steps: f64, slack: f64) -> Option<f64> {
    Some(steps.round()).filter(|&whole| whole >= 1.0 && (steps - whole).abs() <= slack)
}

fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// The length of which all are multiples: the mean of the shortest, which may differ by rounding.
fn unit(lengths: impl Iterator<Item = f64> + Clone) -> Result<f64, usize> {
    let shortest = lengths.clone().enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
    let (place, shortest) = shortest.ok_or(0usize)?;
    let singles =
        lengths.clone().filter(|&length| length <= shortest * (1.0 + 2.0 * GUESSED_SLACK));
    let (count, total) = singles.fold((0.0, 0.0), |(n, total), length| (n + 1.0, total + length));
    if count < FEWEST_SINGLE_STEPS * lengths.clone().count() as f64 {
        return Err(place);
    }
    let unit = total / count;
    let odd = lengths.clone().position(|length| whole(length / unit, GUESSED_SLACK).is_none());
    odd.map_or(Ok(unit), Err)
}

/// Daily times that never fall on a weekend, and leap over more than one.
fn is_weekdays(mut gaps: impl Iterator<Item = Gap> + Clone) -> bool {
    let singles = gaps.clone().filter(|&gap| Step::Weekday.count(gap) == Some(1.0));
    let weekends = singles.filter(|[from, to]| to - from > 2.0);
    gaps.clone().all(|gap| Step::Weekday.count(gap).is_some())
        && weekends.take(2).count() == 2
        && gaps.any(|[from, to]| to - from < 2.0)
}

/// Times that keep their place in the month, and do not merely drift by 28 or 30 days at a time.
fn is_monthly(mut gaps: impl Iterator<Item = Gap> + Clone) -> bool {
    let shift = |[from, to]: Gap| (day_of_month(to) - day_of_month(from)).abs();
    let keeps_place = |gap| Step::Months(1).count(gap).is_some() && shift(gap) <= WANDERING_DAYS;
    let lengths = gaps.clone().map(|[from, to]| to - from);
    let is_even = || {
        lengths.clone().count() > 2
            && lengths.clone().zip(lengths.clone().skip(1)).all(|(a, b)| a == b)
    };
    gaps.clone().all(keeps_place) && !(is_even() && gaps.any(|gap| shift(gap) > 0))
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (number, unit) = match *self {
            Self::Number(length) => return write!(formatter, "{length}"),
            Self::Weekday => (1.0, "weekday"),
            Self::Seconds(seconds) => {
                let unit = SECONDS_IN.into_iter().find(|(_, length)| seconds % length == 0.0);
                unit.map_or((seconds, "second"), |(name, length)| (seconds / length, name))
            }
            Self::Months(months) => {
                let unit = MONTHS_IN.into_iter().find(|(_, length)| months % length == 0);
                unit.map_or((0.0, "month"), |(name, length)| ((months / length).into(), name))
            }
        };
        write!(formatter, "{number} {unit}{}", if number == 1.0 { "" } else { "s" })
    }
}

impl FromStr for Step {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = text[number.len()..].strip_suffix('s').unwrap_or(&text[number.len()..]);
        let step = || {
            let number: f64 = if number.is_empty() { 1.0 } else { number.trim().parse().ok()? };
            let seconds = SECONDS_IN.iter().find(|(name, _)| *name == unit);
            let months = MONTHS_IN.iter().find(|(name, _)| *name == unit);
            match (seconds, months) {
                _ if !(number > 0.0 && number.is_finite()) => None,
                (Some((_, length)), _) => Some(Self::Seconds(number * length)),
                (_, Some((_, length))) => (number.fract() == 0.0)
                    .then(|| Self::Months((number * f64::from(*length)) as u32)),
                _ if unit == "weekday" && number == 1.0 => Some(Self::Weekday),
                _ => text.parse().ok().map(Self::Number),
            }
        };
        step().ok_or(
            "a step is a number above 0 or, for dates, `weekday` or a number of seconds, minutes, \
             hours, days, weeks, months, quarters or years, as in `15minutes`",
        )
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a step is a number, or text such as \"7 days\"")]
enum Stored {
    Number(f64),
    Text(String),
}

impl From<Step> for Stored {
    fn from(step: Step) -> Self {
        match step {
            Step::Number(length) => Self::Number(length),
            _ => Self::Text(step.to_string()),
        }
    }
}

impl TryFrom<Stored> for Step {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        match stored {
            Stored::Number(length) => length.to_string().parse(),
            Stored::Text(text) => text.parse(),
        }
    }
}
