//! Quotes inside quotes, which R escapes with a backslash where CSV doubles them.

use memchr::{memchr, memchr2, memmem, memrchr2};

const ESCAPED: &[u8] = b"\\\"";

/// The lines with a backslash before a quote that settle what it means.
const LINES_ASKED: usize = 100;

/// A file that quotes anything does so within this many bytes: R quotes its header.
const HEAD_BYTES: usize = 1 << 16;

/// Turns each `\"` into `""`, if only that pairs the quotes. In `"C:\data\"` the quote ends the cell.
pub fn double_escaped_quotes(text: &mut [u8]) {
    if memchr(b'"', &text[..text.len().min(HEAD_BYTES)]).is_none() {
        return;
    }
    let (mut votes, mut from) = ([0; 2], 0);
    for _ in 0..LINES_ASKED {
        let Some(at) = memmem::find(&text[from..], ESCAPED).map(|at| from + at) else { break };
        let start = memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |end| end + 1);
        from = memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length);
        let mut doubled = text[start..from].to_vec();
        double(&mut doubled);
        votes[0] += usize::from(is_paired(&text[start..from]));
        votes[1] += usize::from(is_paired(&doubled));
    }
    if votes[1] > votes[0] {
        double(text);
    }
}

fn double(text: &mut [u8]) {
    let places: Vec<usize> = memmem::find_iter(text, ESCAPED).collect();
    places.into_iter().for_each(|at| text[at] = b'"');
}

/// Whether each quote opens a cell, closes one, or is doubled.
fn is_paired(line: &[u8]) -> bool {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| b",;|\t \"".contains(byte));
    let quotes: Vec<usize> = memchr::memchr_iter(b'"', line).collect();
    let (pairs, unpaired) = quotes.as_chunks();
    unpaired.is_empty()
        && pairs
            .iter()
            .all(|&[open, close]| is_edge(line[..open].last()) && is_edge(line.get(close + 1)))
}
