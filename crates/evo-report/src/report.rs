//! A result, from which the text, JSON, CSV, plot and page are all made.

use std::io::{BufWriter, Write};

use evo_text::{Message, Result, Setting, Spelling};
use serde::Serialize;

use crate::json::write_json;
use crate::listing::Listing;
use crate::plot::Figure;
use crate::records::{Records, checked_header};

type Sink<'a> = BufWriter<&'a mut dyn Write>;
type WriteJson<'a> = Box<dyn Fn(&mut Sink) -> Result<()> + 'a>;
type WriteRows<'a> = Box<dyn Fn(&mut Records) -> Result<()> + 'a>;

/// The table of the CSV, where that is not the first for people.
pub(crate) enum Csv<'a> {
    Listed(Listing<'a>),
    Streamed(Stream<'a>),
}

pub(crate) struct Stream<'a> {
    pub header: Box<dyn Fn() -> Result<Vec<String>> + 'a>,
    pub rows: WriteRows<'a>,
}

/// Nothing in it is formatted or drawn until a form that needs it is asked for.
pub struct Report<'a> {
    pub(crate) title: String,
    pub(crate) blocks: Vec<Block<'a>>,
    figures: Vec<Box<dyn FnOnce() -> Result<Figure> + 'a>>,
    pub(crate) json: Option<WriteJson<'a>>,
    pub(crate) csv: Option<Csv<'a>>,
    pub(crate) spelling: Spelling,
}

/// A part of what people read. Its text is not yet escaped.
pub(crate) enum Block<'a> {
    Heading(Message),
    Sentence(Message),
    Table(Listing<'a>),
    /// A table that only the page shows.
    Appendix(Listing<'a>),
}

impl<'a> Report<'a> {
    /// A report with nothing but its title.
    pub fn new(title: impl Into<String>) -> Self {
        let (blocks, figures) = (Vec::new(), Vec::new());
        Self {
            title: title.into(),
            blocks,
            figures,
            json: None,
            csv: None,
            spelling: Setting::as_field,
        }
    }

    /// Sets how its sentences write options.
    pub fn spelling(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    /// Adds a heading.
    pub fn heading(self, heading: impl Into<Message>) -> Self {
        self.block(Block::Heading(heading.into()))
    }

    /// Adds a sentence, on a line of its own.
    pub fn say(self, sentence: impl Into<Message>) -> Self {
        self.block(Block::Sentence(sentence.into()))
    }

    /// Adds each of these sentences, which may be an `Option`.
    pub fn say_all(self, sentences: impl IntoIterator<Item = impl Into<Message>>) -> Self {
        sentences.into_iter().fold(self, Self::say)
    }

    /// Adds a table for people. The first is also the CSV, unless that is given.
    pub fn table(self, listing: Listing<'a>) -> Self {
        self.block(Block::Table(listing))
    }

    /// Adds a table to the page only.
    pub fn appendix(self, listing: Listing<'a>) -> Self {
        self.block(Block::Appendix(listing))
    }

    fn block(mut self, block: Block<'a>) -> Self {
        self.blocks.push(block);
        self
    }

    /// Adds a figure. A plot is the first, and a page has all.
    pub fn figure(mut self, draw: impl FnOnce() -> Result<Figure> + 'a) -> Self {
        self.figures.push(Box::new(draw));
        self
    }

    /// Sets the JSON. What is not finite becomes `null`.
    pub fn json(mut self, value: impl Serialize + 'a) -> Self {
        self.json = Some(Box::new(move |out| write_json(&value, out)));
        self
    }

    /// Sets JSON that costs something to make.
    pub fn json_with<T: Serialize>(mut self, make: impl Fn() -> Result<T> + 'a) -> Self {
        self.json = Some(Box::new(move |out| write_json(&make()?, out)));
        self
    }

    /// Sets the CSV. Its rows are formatted on all threads, a batch at a time.
    pub fn csv(mut self, listing: Listing<'a>) -> Self {
        self.csv = Some(Csv::Listed(listing));
        self
    }

    /// Sets CSV whose rows are written as they are computed, in constant memory.
    pub fn csv_stream<I: IntoIterator<Item = impl Into<String>>>(
        mut self,
        header: impl Fn() -> I + 'a,
        rows: impl Fn(&mut Records) -> Result<()> + 'a,
    ) -> Self {
        let header = Box::new(move || checked_header(&mut header().into_iter().map(Into::into)));
        self.csv = Some(Csv::Streamed(Stream { header, rows: Box::new(rows) }));
        self
    }

    /// Computes the first figures, and forgets the rest.
    pub fn figures(&mut self, at_most: usize) -> Result<Vec<Figure>> {
        self.figures.drain(..).take(at_most).map(|draw| draw()).collect()
    }
}
