//! A result on the terminal.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};

use super::{Block, Listing, Output, printable};

const MOST_ROWS: usize = 60;
const MOST_COLUMNS: usize = 24;

pub fn write(output: &Output, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", printable(&output.title))?;
    let mut in_paragraph = false;
    for block in output.blocks.iter().filter(|block| !matches!(block, Block::Appendix(_))) {
        if !(in_paragraph && matches!(block, Block::Sentence(_))) {
            writeln!(out)?;
        }
        match block {
            Block::Heading(text) | Block::Sentence(text) => writeln!(out, "{}", printable(text))?,
            Block::Table(listing) | Block::Appendix(listing) => write_table(listing, out)?,
        }
        in_paragraph = !matches!(block, Block::Table(_));
    }
    Ok(())
}

fn write_table(listing: &Listing, out: &mut impl Write) -> io::Result<()> {
    if let Some(title) = &listing.title {
        writeln!(out, "{}", printable(title))?;
    }
    let lines = listing.excerpt(MOST_ROWS, MOST_COLUMNS);
    let mut table = Table::new();
    table.load_style(presets::NOTHING).force_no_tty();
    table.add_rows(lines.iter().map(|line| line.iter().map(|cell| printable(&cell.text))));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        if lines.iter().any(|line| line.get(index).is_some_and(|cell| cell.is_number)) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    writeln!(out, "{}", table.trim_fmt())?;
    if lines.len() <= listing.rows || lines[0].len() < listing.header.len() {
        let (rows, columns) = (listing.rows, listing.header.len());
        writeln!(
            out,
            "  ({rows} rows, {columns} columns; --format csv or json leaves nothing out)"
        )?;
    }
    Ok(())
}
