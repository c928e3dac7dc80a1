//! Times: plain numbers, or dates and ISO weeks as days since 1970.

use anyhow::{Context, Result};
use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};

pub struct Times {
    pub values: Vec<f64>,
    pub scale: TimeScale,
}

/// How times were written. Dates and weeks are held as days, with a fraction for the time of day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeScale {
    #[default]
    Number,
    Date,
    Week,
}

const EPOCH: Date = date(1970, 1, 1);

impl TimeScale {
    /// One time, from an option or a model file. It reads what [`Self::format`] writes.
    pub fn parse(self, text: &str) -> Result<f64> {
        let day = match self {
            Self::Number => {
                return text.parse().with_context(|| format!("`{text}` is not a number"));
            }
            _ => text.parse().or_else(|_| Date::strptime("%G-W%V-%u", format!("{text}-1"))),
        };
        let day = day.with_context(|| format!("`{text}` is not a date"))?;
        Ok(day.duration_since(EPOCH).as_secs_f64() / 86_400.0)
    }

    /// A number, an ISO date or an ISO week.
    pub fn format(self, time: f64) -> String {
        let day = EPOCH.saturating_add(jiff::SignedDuration::from_secs((time * 86_400.0) as i64));
        if self == Self::Number { time.to_string() } else { day.to_string() }
    }
}
