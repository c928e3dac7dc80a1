//! The text of a cell.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use evo_text::unescape_csv;
use unicode_normalization::UnicodeNormalization;

const MISSING: [&str; 12] =
    ["", ".", "?", "NA", "NaN", "N/A", "null", "nan", "n/a", "NULL", "#N/A", "<NA>"];

/// Whether a measurement is missing.
pub fn is_missing(text: &str) -> bool {
    MISSING.contains(&text)
}

/// What lies inside the padding and the quotes.
#[inline]
pub fn bare(raw: &[u8]) -> &[u8] {
    match raw.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner.trim_ascii(),
        trimmed => trimmed,
    }
}

/// Where in the text the [`bare`] part of a cell lies.
#[inline]
pub fn bare_place(text: &[u8], cell: Range<usize>) -> Range<usize> {
    let bare = bare(&text[cell]);
    let start = bare.as_ptr().addr() - text.as_ptr().addr();
    start..start + bare.len()
}

/// The cell as text, with accents in one form. A byte that is not UTF-8 is spelt out, as in `\xE9`.
pub fn text(raw: &[u8]) -> Cow<'_, str> {
    let bytes = bare(raw);
    let is_plain = |byte: &u8| byte.is_ascii() && !matches!(byte, b'"' | b'\'' | b'\\');
    if let (true, Ok(plain)) = (bytes.iter().all(is_plain), str::from_utf8(bytes)) {
        return plain.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.extend(chunk.valid().nfc());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    if is_quoted(raw) {
        text = text.replace("\"\"", "\"");
    }
    unescape_csv(text.trim()).into()
}

pub fn is_quoted(raw: &[u8]) -> bool {
    matches!(raw.trim_ascii(), [b'"', .., b'"'])
}

/// The form in which names of columns are compared.
pub fn folded(name: &str) -> String {
    name.trim().nfkc().flat_map(char::to_lowercase).collect()
}
