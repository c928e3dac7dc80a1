//! Times: plain numbers, or dates and ISO weeks as days since 1970.

use evo_text::{Result, error};
use jiff::SignedDuration;
use jiff::civil::Weekday;
use serde::{Deserialize, Serialize};

use super::date::{self, EPOCH, Moment, SECONDS_IN_A_DAY, Style};

/// A column of times.
pub struct Times {
    /// One for each row.
    pub values: Vec<f64>,
    /// How they were written.
    pub scale: TimeScale,
}

/// How times were written. Dates and weeks are held as days, with a fraction for the time of day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeScale {
    /// Plain numbers.
    #[default]
    Number,
    /// Dates, perhaps with times of day.
    Date,
    /// ISO weeks.
    Week,
    /// The CDC's weeks, which start on Sunday.
    #[serde(rename = "mmwr-week")]
    MmwrWeek,
}

impl TimeScale {
    /// One time, from an option or a model file. It reads what [`Self::format`] writes.
    pub fn parse(self, text: &str) -> Result<f64> {
        let text = text.trim();
        if self == Self::Number {
            let number = text.parse().ok().filter(|time: &f64| time.is_finite());
            return number
                .ok_or_else(|| error!(Invalid, "`{text}` is not a number, as the times are"));
        }
        let is_mmwr = self == Self::MmwrWeek;
        date::read(
            text,
            Style { has_bare_weeks: is_mmwr || self == Self::Week, is_mmwr, ..Style::PLAIN },
        )
        .or_else(|| date::compact(text))
        .map(Moment::utc)
        .ok_or_else(|| error!(Invalid, "`{text}` is not a date such as 2024-01-31 or 2024-W05"))
    }

    /// A number, an ISO date with any time of day, or an ISO week.
    pub fn format(self, time: f64) -> String {
        let since_epoch =
            SignedDuration::from_millis((time * SECONDS_IN_A_DAY * 1e3).round() as i64);
        match EPOCH.checked_add(since_epoch) {
            Ok(moment) if self != Self::Number && time.is_finite() => {
                if moment.time() != EPOCH.time() {
                    moment.to_string()
                } else if self == Self::Week && moment.weekday() == Weekday::Monday {
                    moment.strftime("%G-W%V").to_string()
                } else if self == Self::MmwrWeek && moment.weekday() == Weekday::Sunday {
                    let wednesday = moment.saturating_add(SignedDuration::from_hours(3 * 24));
                    format!("{}-W{:02}", wednesday.year(), (wednesday.day_of_year() + 6) / 7)
                } else {
                    moment.date().to_string()
                }
            }
            _ => time.to_string(),
        }
    }
}
