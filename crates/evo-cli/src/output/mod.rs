//! A verb's result, from which the text, JSON, CSV, saved model, plot and report are all made.

mod destination;
mod escape;
mod json;
mod listing;
mod number;
mod records;
mod text;

use std::io::{BufWriter, Write};

use anyhow::{Result, bail};
use serde::Serialize;

pub use destination::Destination;
pub use escape::{printable, unescape_csv};
pub use json::Each;
pub use listing::{Cell, Listing, Row};
pub use number::{count, percent, readable};
pub use records::{Records, distinct};

use crate::input::FORMAT;
use crate::plot::Figure;
use crate::session::Format;

type Sink<'a> = BufWriter<&'a mut dyn Write>;
type WriteJson<'a> = Box<dyn Fn(&mut Sink) -> Result<()> + 'a>;
type WriteCsv<'a> = Box<dyn FnOnce(&mut Sink) -> Result<()> + 'a>;

/// Nothing in it is formatted or drawn until a form that needs it is asked for.
pub struct Output<'a> {
    pub title: String,
    pub blocks: Vec<Block<'a>>,
    figures: Vec<Box<dyn FnOnce() -> Result<Figure> + 'a>>,
    json: Option<WriteJson<'a>>,
    csv: Option<WriteCsv<'a>>,
    is_model: bool,
}

/// A part of what people read. Its text is not yet escaped.
pub enum Block<'a> {
    Heading(String),
    Sentence(String),
    Table(Listing<'a>),
    /// A table that only the report shows.
    Appendix(Listing<'a>),
}

impl<'a> Output<'a> {
    pub fn new(title: impl Into<String>) -> Self {
        let (blocks, figures) = (Vec::new(), Vec::new());
        Self { title: title.into(), blocks, figures, json: None, csv: None, is_model: false }
    }

    pub fn heading(self, heading: impl Into<String>) -> Self {
        self.block(Block::Heading(heading.into()))
    }

    /// Adds a sentence, on a line of its own.
    pub fn say(self, sentence: impl Into<String>) -> Self {
        self.block(Block::Sentence(sentence.into()))
    }

    /// Adds each of these sentences, which may be an `Option`.
    pub fn say_all(self, sentences: impl IntoIterator<Item = impl Into<String>>) -> Self {
        sentences.into_iter().fold(self, Self::say)
    }

    /// Adds a table for people. The first is also the CSV, unless that is given.
    pub fn table(self, listing: Listing<'a>) -> Self {
        self.block(Block::Table(listing))
    }

    /// Adds a table to the report only.
    pub fn appendix(self, listing: Listing<'a>) -> Self {
        self.block(Block::Appendix(listing))
    }

    fn block(mut self, block: Block<'a>) -> Self {
        self.blocks.push(block);
        self
    }

    /// Adds a figure. `--plot` draws the first, and `--report` all.
    pub fn figure(mut self, draw: impl FnOnce() -> Result<Figure> + 'a) -> Self {
        self.figures.push(Box::new(draw));
        self
    }

    /// Sets the JSON. What is not finite becomes `null`.
    pub fn json(mut self, value: impl Serialize + 'a) -> Self {
        self.json = Some(Box::new(move |out| json::write(&value, out)));
        self
    }

    /// Sets JSON that costs something to make.
    pub fn json_with<T: Serialize>(mut self, make: impl Fn() -> Result<T> + 'a) -> Self {
        self.json = Some(Box::new(move |out| json::write(&make()?, out)));
        self
    }

    /// Sets the JSON to a model file, which `-o` saves: `format`, `kind`, then the model's keys.
    pub fn model(self, kind: &'static str, model: impl Serialize + 'a) -> Self {
        #[derive(Serialize)]
        struct File<T> {
            format: u64,
            kind: &'static str,
            #[serde(flatten)]
            model: T,
        }
        Self { is_model: true, ..self.json(File { format: FORMAT, kind, model }) }
    }

    /// Sets the CSV. Its rows are formatted on all threads, a batch at a time.
    pub fn csv(mut self, listing: Listing<'a>) -> Self {
        self.csv = Some(Box::new(move |out| listing.write_csv(out)));
        self
    }

    /// Sets CSV whose rows are written as they are computed, in constant memory.
    pub fn csv_stream(
        mut self,
        header: impl IntoIterator<Item = impl Into<String>> + 'a,
        write: impl FnOnce(&mut Records) -> Result<()> + 'a,
    ) -> Self {
        self.csv = Some(Box::new(move |out| {
            write(&mut Records::new(header.into_iter().map(Into::into), out)?)
        }));
        self
    }

    pub fn is_model(&self) -> bool {
        self.is_model
    }

    /// Computes the first figures, and forgets the rest.
    pub fn figures(&mut self, at_most: usize) -> Result<Vec<Figure>> {
        self.figures.drain(..).take(at_most).map(|draw| draw()).collect()
    }

    pub fn write_text(mut self, out: &mut dyn Write) -> Result<()> {
        self.write(Format::Table, out)
    }

    pub fn write(&mut self, format: Format, out: &mut dyn Write) -> Result<()> {
        let out = &mut BufWriter::with_capacity(1 << 16, out);
        match format {
            Format::Table => text::write(self, out)?,
            Format::Json => match &self.json {
                Some(write) => write(out)?,
                None => bail!("this result has no JSON form; leave out --format"),
            },
            Format::Csv => match (self.csv.take(), self.first_table()) {
                (Some(write), _) => write(out)?,
                (None, Some(listing)) => listing.write_csv(out)?,
                (None, None) => bail!("this result has no CSV form; try --format json"),
            },
        }
        Ok(out.flush()?)
    }

    fn first_table(&self) -> Option<&Listing<'a>> {
        self.blocks.iter().find_map(|block| match block {
            Block::Table(listing) => Some(listing),
            _ => None,
        })
    }
}

/// Whether the reader of the output has gone, which is no failure.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    causes.any(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe)
}
