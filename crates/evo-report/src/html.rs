//! The HTML report: one file that needs no network.

use evo_text::{Note, Spelling, option, printable};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::listing::Listing;
use crate::plot::{Drawing, Figure};
use crate::report::{Block, Report};
use crate::row::Cell;

const MOST_ROWS: usize = 120;
const MOST_COLUMNS: usize = 24;
/// The most letters that are shown of a cell, and of a sentence.
const CELL_LENGTH: usize = 160;
const SENTENCE_LENGTH: usize = 2000;
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// How a result was made, for the foot of its page.
pub struct Provenance<'a> {
    /// What was read and noted.
    pub notes: &'a [Note],
    /// What would make it again.
    pub command: &'a str,
}

impl Report<'_> {
    /// A page with everything. The opening sentences and the first of the figures come first.
    pub fn html(&self, figures: &[Figure], provenance: &Provenance) -> String {
        page(self, figures, provenance)
    }
}

fn page(report: &Report, figures: &[Figure], Provenance { notes, command }: &Provenance) -> String {
    let block = |part| block(part, report.spelling);
    let title = shortened(&report.title, CELL_LENGTH);
    let opening = report.blocks.iter().take_while(|block| matches!(block, Block::Sentence(_)));
    let (opening, rest) = report.blocks.split_at(opening.count());
    let (appendices, rest): (Vec<_>, Vec<_>) =
        rest.iter().partition(|block| matches!(block, Block::Appendix(_)));
    let drawings = Drawing::all(figures);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    h1 { (title) }
                    @for part in opening { (block(part)) }
                }
                main {
                    @for drawing in drawings.iter().take(1) { (figure(drawing)) }
                    @for part in rest { (block(part)) }
                    @for drawing in drawings.iter().skip(1) { (figure(drawing)) }
                    @for appendix in appendices { (block(appendix)) }
                }
                footer {
                    h2 { "How this was made" }
                    @for note in *notes { p { (shortened(&note.message.spelt(report.spelling), SENTENCE_LENGTH)) } }
                    pre { code { (command) } }
                    p { "evo " (env!("CARGO_PKG_VERSION")) }
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn block(block: &Block, spelling: Spelling) -> Markup {
    match block {
        Block::Heading(text) => html! { h2 { (shortened(&text.spelt(spelling), CELL_LENGTH)) } },
        Block::Sentence(text) => sentence(&shortened(&text.spelt(spelling), SENTENCE_LENGTH)),
        Block::Table(listing) | Block::Appendix(listing) => table(listing, spelling),
    }
}

/// A command or an option between backticks is set as code. Any other backtick may be a user's.
fn sentence(text: &str) -> Markup {
    let parts: Vec<&str> = text.split('`').collect();
    let is_code = |index: usize| {
        let is_enclosed = index % 2 == 1 && index + 1 < parts.len();
        is_enclosed && ["evo ", "--"].iter().any(|start| parts[index].starts_with(start))
    };
    html! {
        p {
            @for (index, part) in parts.iter().enumerate() {
                @if is_code(index) {
                    code { (part) }
                } @else {
                    @if index > 0 && !is_code(index - 1) { "`" }
                    (part)
                }
            }
        }
    }
}

/// A picture is laid out twice, so that its lettering is as large on a phone as on a page.
fn figure(drawing: &Drawing) -> Markup {
    html! {
        figure {
            h2 { (shortened(&drawing.figure.title, CELL_LENGTH)) }
            div.wide { (drawing.inline(Drawing::WIDE)) }
            div.narrow { (drawing.inline(Drawing::NARROW)) }
            figcaption { (shortened(&drawing.caption(), SENTENCE_LENGTH)) }
        }
    }
}

fn table(listing: &Listing, spelling: Spelling) -> Markup {
    let mut lines = listing.abridged(MOST_ROWS, MOST_COLUMNS);
    // Even a listing that asks to be shown in full must leave the page small.
    lines.truncate(10 * MOST_ROWS);
    let is_cut = lines.len() <= listing.rows || lines[0].len() < listing.header.len();
    let is_number = |column| {
        lines.iter().any(|line| line.get(column).is_some_and(|cell: &Cell| cell.is_number))
    };
    let classes: Vec<_> =
        (0..lines[0].len()).map(|column| is_number(column).then_some("n")).collect();
    let cells = |line: usize| {
        lines[line].iter().map(|cell| shortened(&cell.text, CELL_LENGTH)).zip(&classes)
    };
    html! {
        @if let Some(title) = &listing.title { h3 { (shortened(title, CELL_LENGTH)) } }
        div.table.many[classes.len() > 10] tabindex="0" {
            table {
                thead { tr { @for (text, class) in cells(0) { th class=[class] { (text) } } } }
                tbody {
                    @for line in 1..lines.len() {
                        tr { @for (text, class) in cells(line) { td class=[class] { (text) } } }
                    }
                }
            }
        }
        @if is_cut {
            p.note {
                "Part of " (listing.rows) " rows and " (listing.header.len()) " columns. "
                code { (spelling(option("format").set_to("json"))) } " leaves nothing out."
            }
        }
    }
}

fn shortened(text: &str, length: usize) -> String {
    printable(&evo_text::shortened_to(text, length)).into()
}
