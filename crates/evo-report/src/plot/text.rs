//! Lettering that keeps within its room, whatever it says.

use maud::{Markup, html};

use super::Point;
use super::pen::{INK, SOFT, tenths};
use evo_text::printable;

/// These share their widths, which [`Font::width`] estimates from above.
pub const FAMILY: &str = "Helvetica, Arial, 'Liberation Sans', sans-serif";

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub colour: &'static str,
    pub is_bold: bool,
}

pub const TITLE: Font = Font { size: 17.0, colour: INK, is_bold: true };
pub const HEADING: Font = Font { size: 12.5, colour: INK, is_bold: true };
pub const LABEL: Font = Font { size: 12.0, colour: INK, is_bold: false };
pub const CAPTION: Font = Font { size: 12.0, colour: SOFT, is_bold: false };
pub const SMALL: Font = Font { size: 11.0, colour: SOFT, is_bold: false };

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

impl Font {
    pub fn line_height(self) -> f64 {
        (self.size * 1.35).round()
    }

    pub fn width(self, text: &str) -> f64 {
        printable(text).chars().map(|letter| self.advance(letter)).sum()
    }

    fn advance(self, letter: char) -> f64 {
        let ems = match letter {
            'i' | 'j' | 'l' | 'f' | 't' | 'I' | ' ' | '.' | ',' | ':' | ';' | '/' | '|' => 0.28,
            'r' | '(' | ')' | '[' | ']' | '-' | '\'' => 0.34,
            'm' | 'M' | '%' => 0.89,
            'W' | '@' | '…' => 1.02,
            'w' | 'A'..='Z' | '&' => 0.76,
            '+' | '<' | '=' | '>' | '~' | '−' => 0.59,
            ' '..='~' => 0.56,
            '\u{80}'..='\u{7ff}' => 0.8,
            _ => 1.25,
        };
        ems * self.size * if self.is_bold { 1.1 } else { 1.0 }
    }

    /// Leaves out the middle of a text that is too long, since names often differ at their ends.
    pub fn fit(self, text: &str, room: f64) -> String {
        let text = legible(text);
        if self.width(&text) <= room {
            return text;
        }
        let room = room - self.advance('…');
        let head: String = self.within(text.chars(), 0.65 * room).collect();
        let tail: Vec<char> = self.within(text.chars().rev(), room - self.width(&head)).collect();
        head.chars().chain(['…']).chain(tail.into_iter().rev()).collect()
    }

    fn within(self, letters: impl Iterator<Item = char>, room: f64) -> impl Iterator<Item = char> {
        letters.scan(room, move |left, letter| {
            *left -= self.advance(letter);
            (*left >= 0.0).then_some(letter)
        })
    }

    /// Breaks a text at spaces. The last line is shortened to take all that remains.
    pub fn wrap(self, text: &str, room: f64, most_lines: usize) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split(' ').filter(|word| !word.is_empty()) {
            let is_last = lines.len() == most_lines;
            match lines.last_mut() {
                Some(line) if is_last || self.width(&format!("{line} {word}")) <= room => {
                    line.extend([" ", word]);
                }
                _ => lines.push(word.into()),
            }
        }
        lines.iter().map(|line| self.fit(line, room)).collect()
    }

    /// Writes a text whose letters are centred on the height of `at`.
    pub fn write(self, text: &str, at: Point, anchor: Anchor) -> Markup {
        let anchor = match anchor {
            Anchor::Start => None,
            Anchor::Middle => Some("middle"),
            Anchor::End => Some("end"),
        };
        html! {
            text x=(tenths(at[0])) y=(tenths(at[1] + 0.35 * self.size)) font-size=(self.size)
                fill=(self.colour) text-anchor=[anchor] font-weight=[self.is_bold.then_some("bold")] {
                (legible(text))
            }
        }
    }

    /// Writes lines downwards from `top`.
    pub fn write_lines(self, lines: &[String], [x, top]: Point, anchor: Anchor) -> Markup {
        html! {
            @for (index, line) in lines.iter().enumerate() {
                (self.write(line, [x, top + (index as f64 + 0.5) * self.line_height()], anchor))
            }
        }
    }

    pub fn height(self, lines: &[String]) -> f64 {
        lines.len() as f64 * self.line_height()
    }
}

/// Without control codes, or the two other characters that XML cannot hold.
fn legible(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
