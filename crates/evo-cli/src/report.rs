//! The HTML report: one file that needs no network.

use crate::output::{Block, Cell, Listing, Output, markup};
use crate::plot::{self, Figure};

const STYLE: &str = "body{font-family:sans-serif;max-width:56rem;margin:auto;padding:1rem}\
svg{max-width:100%;height:auto}td,th{padding:.1rem .6rem}.number{text-align:right}";

/// `remarks` say what was read, and repeat the notes.
pub fn page(output: &Output, figures: &[Figure], remarks: &[String]) -> String {
    let title = markup(&output.title);
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>{title}</title>\
         <style>{STYLE}</style>\n<h1>{title}</h1>\n"
    );
    page.extend(remarks.iter().map(|remark| format!("<p>{}</p>\n", markup(remark))));
    page.extend(output.blocks.iter().map(|block| match block {
        Block::Heading(text) => format!("<h2>{}</h2>\n", markup(text)),
        Block::Sentence(text) => format!("<p>{}</p>\n", markup(text)),
        Block::Table(listing) | Block::Appendix(listing) => table(listing),
    }));
    page.extend(figures.iter().map(plot::svg));
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let command = words.collect::<Vec<String>>().join(" ");
    page + &format!("<p><code>evo {}</code></p></html>\n", markup(&command))
}

fn table(listing: &Listing) -> String {
    let cell = |cell: &Cell| {
        let class = if cell.is_number { " class=\"number\"" } else { "" };
        format!("<td{class}>{}</td>", markup(&cell.text))
    };
    let row =
        |line: &Vec<Cell>| format!("<tr>{}</tr>\n", line.iter().map(cell).collect::<String>());
    let rows: String = listing.excerpt(200, 24).iter().map(row).collect();
    let caption = markup(listing.title.as_deref().unwrap_or_default());
    format!("<table><caption>{caption}</caption>\n{rows}</table>\n")
}
