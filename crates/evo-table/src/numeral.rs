//! Numbers as people write them: either decimal mark, thousands in groups, and a percent sign.

use super::options::Decimal;

const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// The value, which may be infinite, under this decimal mark.
pub fn parse(text: &str, mark: Decimal) -> Option<f64> {
    plain(text, mark)?.parse().ok().filter(|value: &f64| !value.is_nan())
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
pub fn plain(text: &str, mark: Decimal) -> Option<String> {
    let (decimal, thousands) = if mark == Decimal::Point { ('.', ',') } else { (',', '.') };
    let is_separator = |c: char| c == thousands || SPACERS.contains(&c);
    let text = text.strip_suffix('%').map_or(text, str::trim_end).replace('−', "-");
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(&text);
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    let groups: Vec<&str> = whole.split(is_separator).collect();
    let in_thousands = match groups[..] {
        // Groups of two in the middle are lakhs and crores.
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3
                && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        }
        _ => true,
    };
    (in_thousands && !fraction.contains(is_separator))
        .then(|| text.replace(is_separator, "").replace(decimal, "."))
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
