//! JSON with a line for each key of an object and each row of a matrix.

use std::io::{self, Write};

use evo_text::{Result, is_code};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// Writes a value as every result is laid out. What is not finite becomes `null`.
pub fn write_json(value: &impl Serialize, out: &mut impl Write) -> Result<()> {
    let mut serializer = Serializer::with_formatter(&mut *out, Layout::default());
    value.serialize(&mut serializer).map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}

/// A JSON array of this many entries, each made as it is written.
pub struct Each<'a, T>(pub usize, pub Box<dyn Fn(usize) -> T + Sync + 'a>);

impl<T: Serialize> Serialize for Each<'_, T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.0).map(&self.1))
    }
}

#[derive(Default)]
struct Layout {
    /// For each open array or object, whether it has started a line.
    open: Vec<bool>,
    /// Whether the next value is an element of an array.
    is_element: bool,
}

impl Layout {
    fn new_line<W: ?Sized + Write>(&self, out: &mut W) -> io::Result<()> {
        out.write_all(b"\n")?;
        self.open.iter().try_for_each(|_| out.write_all(b"  "))
    }

    fn start_line<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        if let Some(has_lines) = self.open.last_mut() {
            *has_lines = true;
        }
        self.new_line(out)
    }

    fn begin<W: ?Sized + Write>(&mut self, bracket: &[u8], out: &mut W) -> io::Result<()> {
        if std::mem::take(&mut self.is_element) {
            self.start_line(out)?;
        }
        self.open.push(false);
        out.write_all(bracket)
    }

    fn end<W: ?Sized + Write>(&mut self, bracket: &[u8], out: &mut W) -> io::Result<()> {
        if self.open.pop() == Some(true) {
            self.new_line(out)?;
        }
        out.write_all(bracket)
    }
}

impl Formatter for Layout {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(b"[", out)
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.end(b"]", out)
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.is_element = true;
        match self.open.last() {
            _ if first => Ok(()),
            Some(true) => out.write_all(b","),
            _ => out.write_all(b", "),
        }
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(b"{", out)
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.end(b"}", out)
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.is_element = false;
        if !first {
            out.write_all(b",")?;
        }
        self.start_line(out)
    }

    /// JSON itself escapes only the control codes of ASCII.
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if !text.contains(is_code) {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|c| match is_code(c) {
            true => write!(out, "\\u{:04x}", u32::from(c)),
            false => write!(out, "{c}"),
        })
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}
