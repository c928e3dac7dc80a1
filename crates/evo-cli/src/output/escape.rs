//! Users' names stay text: on a terminal, in HTML and SVG, and in a spreadsheet.

use std::borrow::Cow;

/// Spells out control codes, so that a terminal does not obey them.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let spell = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(spell).collect()
}

/// Text for an element or a quoted attribute of HTML or SVG.
pub fn markup(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

pub fn push_csv(text: &str, bytes: &mut Vec<u8>) {
    if text.contains([',', '"', '\n', '\r']) {
        bytes.extend_from_slice(format!("\"{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        bytes.extend_from_slice(text.as_bytes());
    }
}
