//! Numbers as people write them: either decimal mark, thousands in groups, and a percent sign.

use std::borrow::Cow;

use super::options::Decimal;

const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// The value, which may be infinite, under this decimal mark.
pub fn parse(text: &str, mark: Decimal) -> Option<f64> {
    let read = |text: &str| fast_float2::parse(text).ok();
    let as_written = (mark == Decimal::Point).then(|| read(text)).flatten();
    as_written.or_else(|| read(&plain(text, mark)?)).filter(|value: &f64| !value.is_nan())
}

/// Whether the text is a number under either decimal mark.
pub fn is_number(text: &str) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|mark| parse(text, mark).is_some())
}

/// Whether the text is a bound, such as `<0.1` for what is below a limit of detection.
pub fn is_bound(text: &str) -> bool {
    text.strip_prefix(['<', '>', '≤', '≥'])
        .is_some_and(|rest| is_number(rest.trim_start_matches(['=', ' '])))
}

/// The text with a decimal point and no groups, unless its groups are not thousands.
pub fn plain(text: &str, mark: Decimal) -> Option<Cow<'_, str>> {
    let (decimal, thousands) = if mark == Decimal::Point { ('.', ',') } else { (',', '.') };
    let is_separator = |c: char| c == thousands || SPACERS.contains(&c);
    let text = text.strip_suffix('%').map_or(text, str::trim_end);
    let unsigned = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    let is_grouped = match whole.split_once(is_separator) {
        Some((first, later)) if !are_thousands(first, later.split(is_separator)) => return None,
        groups => groups.is_some(),
    };
    let spelt = |c: char| {
        if c == decimal {
            '.'
        } else if c == '−' {
            '-'
        } else {
            c
        }
    };
    let is_plain = !is_grouped && text.chars().all(|c| spelt(c) == c);
    (!fraction.contains(is_separator)).then(|| match is_plain {
        true => text.into(),
        false => text.chars().filter(|&c| !is_separator(c)).map(spelt).collect(),
    })
}

/// Groups of two in the middle are lakhs and crores.
fn are_thousands<'a>(first: &str, mut later: impl DoubleEndedIterator<Item = &'a str>) -> bool {
    let has_digits = |group: &str, fewest: usize| {
        (fewest..=3).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    has_digits(first, 1)
        && !first.starts_with('0')
        && later.next_back().is_some_and(|last| has_digits(last, 3))
        && later.all(|group| has_digits(group, 2))
}

/// Which of two readings some cells allow: two decimal marks, or two orders of day and month.
#[derive(Clone, Copy, Default)]
pub struct Votes {
    /// How many cells fit only the first reading, and only the second.
    pub only: [usize; 2],
    /// The first cell that fits both, with different values.
    pub ambiguous: Option<usize>,
}

impl Votes {
    /// Counts the values of each row under the two readings.
    pub fn of(readings: impl Iterator<Item = (usize, [Option<f64>; 2])>) -> Self {
        let mut votes = Self::default();
        for (row, values) in readings {
            match values {
                [Some(_), None] => votes.only[0] += 1,
                [None, Some(_)] => votes.only[1] += 1,
                [Some(a), Some(b)] if a != b => votes.ambiguous = votes.ambiguous.or(Some(row)),
                _ => {}
            }
        }
        votes
    }

    /// The reading that more cells need, if at least `quorum` cells need it.
    pub fn winner<T: Copy>(&self, readings: [T; 2], quorum: usize) -> Option<T> {
        let best = usize::from(self.only[1] > self.only[0]);
        (self.only[best] >= quorum).then_some(readings[best])
    }
}
