//! Users' names stay text: on a terminal and in a spreadsheet.

use std::borrow::Cow;

/// Control codes, the marks that turn text around, and what XML forbids.
pub fn is_code(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

fn spelt_out(text: &str, is_spelt: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_spelt) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_spelt(c) { c.escape_unicode().to_string() } else { c.into() })
        .collect()
}

/// Spells out control codes, as in `\u{1b}`, so that a terminal does not obey them.
pub fn printable(text: &str) -> Cow<'_, str> {
    spelt_out(text, is_code)
}

/// The start of a text, for a message.
pub fn shortened(text: &str) -> Cow<'_, str> {
    const LONGEST_SHOWN: usize = 60;
    shortened_to(text, LONGEST_SHOWN)
}

/// At most this many characters of a text.
pub fn shortened_to(text: &str, length: usize) -> Cow<'_, str> {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Whether a spreadsheet would run the text, once any apostrophes before it are gone.
fn is_formula(text: &str) -> bool {
    let is_number = || text.parse().is_ok_and(f64::is_finite);
    text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace())
        .starts_with(['=', '+', '-', '@'])
        && !is_number()
}

/// Appends one cell. A formula gets an apostrophe before it, and control codes are spelt out.
pub fn push_csv(text: &str, bytes: &mut Vec<u8>) {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-:/".contains(&byte);
    let guard = if is_formula(text) { "'" } else { "" };
    if guard.is_empty() && text.bytes().all(is_plain) {
        return bytes.extend_from_slice(text.as_bytes());
    }
    let text = spelt_out(text, |c| is_code(c) && c != '\n' && c != '\t');
    let needs_quotes = text.contains([',', ';', '|', '"', '\n', '\t']) || text.starts_with('#');
    let quote = if needs_quotes { "\"" } else { "" };
    for part in [quote, guard, &text.replace('"', "\"\""), quote] {
        bytes.extend_from_slice(part.as_bytes());
    }
}

/// Undoes the apostrophe and the spelling out of [`push_csv`].
pub fn unescape_csv(text: &str) -> String {
    let mut parts = text.split("\\u{");
    let mut name = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let code = part.split_once('}').and_then(|(digits, rest)| {
            let code = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
            is_code(code).then(|| format!("{code}{rest}"))
        });
        name += &code.unwrap_or_else(|| format!("\\u{{{part}"));
    }
    if name.strip_prefix('\'').is_some_and(is_formula) {
        name.remove(0);
    }
    name
}
