//! Numbers as people read them.

/// Five significant digits, and at least two decimals of a large number. NaN is a dash.
pub fn readable(value: f64) -> String {
    let size = value.abs();
    if !value.is_finite() || value == 0.0 || (value.fract() == 0.0 && size < 1e15) {
        return fixed(value, 0);
    }
    if !(1e-4..1e12).contains(&size) {
        return format!("{value:.3e}");
    }
    let digits = fixed(value, (4.0 - size.log10().floor()).max(2.0) as usize);
    digits.trim_end_matches('0').trim_end_matches('.').into()
}

/// A number with this many decimals. NaN is a dash.
pub fn fixed(value: f64, decimals: usize) -> String {
    if value.is_nan() {
        return "-".into();
    }
    let digits = format!("{value:.decimals$}");
    let is_zero = digits.bytes().all(|byte| b"-0.".contains(&byte));
    if is_zero { digits.replace('-', "") } else { digits }
}

/// A share as a percentage with one decimal.
pub fn percent(share: f64) -> String {
    fixed(100.0 * share, 1) + if share.is_finite() { "%" } else { "" }
}

/// "1 row" or "3 rows", for a noun whose plural adds an s.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Three significant digits.
pub fn brief(value: f64) -> String {
    let rounded = format!("{value:.2e}");
    match readable(rounded.parse().unwrap_or(value)) {
        text if text.contains('e') => rounded,
        text => text,
    }
}

/// A share as a percentage that does not round a rare type to 0.
pub fn share(value: f64) -> String {
    match value {
        _ if value.is_nan() => "-".into(),
        0.0..1e-6 if value > 0.0 => "<0.0001%".into(),
        _ => brief(100.0 * value) + "%",
    }
}
