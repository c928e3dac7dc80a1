//! A result as plain text.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use evo_text::{Spelling, abridged, option, printable};

use crate::listing::Listing;
use crate::report::{Block, Report};

const MOST_ROWS: usize = 60;
const MOST_COLUMNS: usize = 24;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", printable(&abridged(&report.title)))?;
    let mut in_paragraph = false;
    for block in report.blocks.iter().filter(|block| !matches!(block, Block::Appendix(_))) {
        if !(in_paragraph && matches!(block, Block::Sentence(_))) {
            writeln!(out)?;
        }
        match block {
            Block::Heading(text) | Block::Sentence(text) => {
                writeln!(out, "{}", printable(&text.spelt(report.spelling)))?
            }
            Block::Table(listing) | Block::Appendix(listing) => {
                write_table(listing, report.spelling, out)?
            }
        }
        in_paragraph = !matches!(block, Block::Table(_));
    }
    Ok(())
}

fn write_table(listing: &Listing, spelling: Spelling, out: &mut impl Write) -> io::Result<()> {
    if let Some(title) = &listing.title {
        writeln!(out, "{}", printable(&abridged(title)))?;
    }
    let lines = listing.abridged(MOST_ROWS, MOST_COLUMNS);
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.add_rows(
        lines
            .iter()
            .map(|line| line.iter().map(|cell| printable(&abridged(&cell.text)).into_owned())),
    );
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        if lines.iter().any(|line| line.get(index).is_some_and(|cell| cell.is_number)) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    writeln!(out, "{}", table.trim_fmt())?;
    if lines.len() <= listing.rows || lines[0].len() < listing.header.len() {
        let (rows, columns) = (listing.rows, listing.header.len());
        let csv = spelling(option("format").set_to("csv"));
        writeln!(out, "  ({rows} rows, {columns} columns; {csv} or json leaves nothing out)")?;
    }
    Ok(())
}
