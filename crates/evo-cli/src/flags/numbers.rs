//! Parsers of the options that are numbers.

use std::ops::RangeInclusive;

/// A whole number, which may be written as `1e6`.
pub fn whole<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    whole_in(0..=u64::MAX)(text)
}

/// The same from 1.
pub fn positive<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    whole_in(1..=u64::MAX)(text)
}

/// The same within a range.
pub fn whole_in<T: TryFrom<u64>>(
    range: RangeInclusive<u64>,
) -> impl Fn(&str) -> Result<T, String> + Clone {
    move |text| {
        let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..1e19).contains(number);
        let decimal = || text.parse().ok().filter(is_whole).map(|number| number as u64);
        let number = text.parse().ok().or_else(decimal).filter(|number| range.contains(number));
        number.and_then(|number| number.try_into().ok()).ok_or_else(|| {
            match range.clone().into_inner() {
                (least, u64::MAX) => {
                    format!("give a whole number of up to 19 digits, from {least}")
                }
                (least, most) => format!("give a whole number from {least} to {most}"),
            }
        })
    }
}

pub fn non_negative(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or("give a number that is at least 0")
}

pub fn probability(text: &str) -> Result<f64, &'static str> {
    let level = text.parse().ok().filter(|level| 0.0 < *level && *level < 1.0);
    level.ok_or("give a number between 0 and 1, such as 0.9")
}
