//! Rows of the input with what was inferred about them, and rows that were drawn.

use evo_fit::Sample;
use serde::{Serialize, Serializer};

use super::Variables;
use crate::input::{Column, DataTable};
use crate::output::{Each, Listing, Output, Row, distinct};

/// Adds a line for each row: for people after the `shown` columns, and as CSV after all of them.
pub fn annotate<'a>(
    output: Output<'a>,
    table: &'a DataTable,
    shown: Vec<Column<'a>>,
    added: Vec<String>,
    fill: impl Fn(usize, &mut Row) + Copy + Sync + 'a,
) -> Output<'a> {
    let header = table.header().iter().chain(&added);
    let csv =
        Listing::new(header, table.rows(), move |row, cells| fill(row, cells.input(table, row)));
    let names = shown.iter().map(|column| column.name().to_owned());
    let header: Vec<String> = ["line".into()].into_iter().chain(names).chain(added).collect();
    let for_people = Listing::new(header, table.rows(), move |row, cells| {
        cells.integer(table.line(row));
        fill(row, shown.iter().fold(cells, |cells, column| cells.text(column.cell(row))));
    });
    output.table(for_people).csv(csv)
}

/// A column that goes beside the drawn ones.
pub struct Label<'a> {
    pub name: String,
    pub of_row: Box<dyn Fn(usize) -> String + Sync + 'a>,
}

/// The rows of a sample, after their labels. `hidden` names a last column for the type of each.
pub fn drawn<'a>(
    sample: &'a Sample,
    variables: &'a Variables,
    labels: &'a [Label],
    hidden: Option<&str>,
) -> Output<'a> {
    let names = labels.iter().map(|label| &*label.name).chain(variables.names());
    let header: Vec<String> = distinct(names.chain(hidden).map(String::from)).collect();
    let (rows, shows_types) = (sample.types.len(), hidden.is_some());
    let listing = Listing::new(header.clone(), rows, move |row, cells| {
        let cells = labels.iter().fold(cells, |cells, label| cells.text((label.of_row)(row)));
        variables.write(cells, &sample.observations, row);
        if shows_types {
            cells.integer(sample.types[row]);
        }
    });
    let columns = move || {
        let labels = labels.iter().map(|label| Cells::Labels(Each(rows, Box::new(&label.of_row))));
        let drawn = variables.iter().enumerate().map(|(index, variable)| {
            let values = sample.observations.column(index);
            match variable.is_number() {
                true => Cells::Numbers(values),
                false => Cells::Symbols(Each(rows, Box::new(|row| variable.symbol(values[row])))),
            }
        });
        let cells = labels.chain(drawn).chain([Cells::Types(&sample.types)]);
        Ok(Columns(header.iter().cloned().zip(cells).collect()))
    };
    Output::new("Rows drawn from the model").table(listing).json_with(columns)
}

#[derive(Serialize)]
#[serde(untagged)]
enum Cells<'a> {
    Labels(Each<'a, String>),
    Numbers(&'a [f64]),
    Symbols(Each<'a, Option<&'a str>>),
    Types(&'a [usize]),
}

struct Columns<'a>(Vec<(String, Cells<'a>)>);

impl Serialize for Columns<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, cells)| (name, cells)))
    }
}
