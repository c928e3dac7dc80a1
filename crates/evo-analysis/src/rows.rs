//! Rows of the input with what was inferred about them, and rows that were drawn.

use std::sync::Arc;

use evo_fit::Sample;
use evo_report::{Each, Listing, Report, Row, distinct};
use evo_table::{Column, Table};
use evo_text::Result;
use serde::{Serialize, Serializer};

use crate::emissions::Variables;
use crate::figures::Pictures;
use crate::outcome::Describe;

/// Every column of the input, and then those that are `added`.
pub fn beside_the_input<'a>(
    table: &'a Table,
    added: &[String],
    fill: impl Fn(usize, &mut Row) + Sync + 'a,
) -> Listing<'a> {
    Listing::new(table.header().iter().chain(added), table.rows(), move |row, cells| {
        for column in table.columns() {
            match column.held_number(row) {
                Some(number) => cells.number(number),
                None => cells.text(column.portable(row)),
            };
        }
        fill(row, cells);
    })
}

/// Adds a line for each row: for people after the `shown` columns, and as CSV after all of them.
pub fn annotate<'a>(
    report: Report<'a>,
    table: &'a Table,
    shown: Vec<Column<'a>>,
    added: Vec<String>,
    fill: impl Fn(usize, &mut Row) + Copy + Sync + 'a,
) -> Report<'a> {
    let csv = beside_the_input(table, &added, fill);
    let names = shown.iter().map(|column| column.name().to_owned());
    let header: Vec<String> = ["line".into()].into_iter().chain(names).chain(added).collect();
    let for_people = Listing::new(header, table.rows(), move |row, cells| {
        cells.integer(table.line(row));
        fill(row, shown.iter().fold(cells, |cells, column| cells.text(column.cell(row))));
    });
    report.table(for_people).csv(csv)
}

/// A column that goes beside the drawn ones.
pub struct Label {
    pub name: String,
    pub of_row: Box<dyn Fn(usize) -> String + Send + Sync>,
}

/// Rows drawn from a model.
pub struct Drawn<'a> {
    /// The values, in the order of the model's columns, and the type behind each row.
    pub sample: Arc<Sample>,
    pub(crate) variables: &'a Variables,
    pub(crate) labels: Vec<Label>,
    /// The name of a last column, for the type of each row.
    pub(crate) hidden: Option<String>,
    pub(crate) pictures: Pictures<'a>,
}

impl Describe for Drawn<'_> {
    fn report(&self) -> Result<Report<'_>> {
        let (Self { sample, variables, labels, .. }, hidden) = (self, self.hidden.as_deref());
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
            let labels =
                labels.iter().map(|label| Cells::Labels(Each(rows, Box::new(&label.of_row))));
            let drawn = variables.iter().enumerate().map(|(index, variable)| {
                let values = sample.observations.column(index);
                match variable.is_number() {
                    true => Cells::Numbers(values),
                    false => {
                        Cells::Symbols(Each(rows, Box::new(|row| variable.symbol(values[row]))))
                    }
                }
            });
            let cells = labels.chain(drawn).chain([Cells::Types(&sample.types)]);
            Ok(Columns(header.iter().cloned().zip(cells).collect()))
        };
        let report = Report::new("Rows drawn from the model").table(listing).json_with(columns);
        Ok(self.pictures.add_to(report))
    }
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

/// What `infer` adds on request: each value's pseudo-residual, and each row's log likelihood.
pub struct Residuals {
    /// A list for each column. A missing cell has NaN.
    pub scores: Vec<Vec<f64>>,
    /// In a series, each is given the rows before it.
    pub log_likelihoods: Vec<f64>,
}

/// The same by the rows of the input.
#[derive(Serialize)]
pub struct ResidualsJson<'a> {
    residuals: Each<'a, Vec<f64>>,
    log_likelihoods: Each<'a, Option<f64>>,
}

impl Residuals {
    pub(crate) fn header(variables: &Variables) -> impl Iterator<Item = String> {
        variables.names().map(|name| format!("residual_{name}")).chain(["log_likelihood".into()])
    }

    fn at(&self, place: Option<usize>) -> Vec<f64> {
        self.scores.iter().map(|all| place.map_or(f64::NAN, |place| all[place])).collect()
    }

    /// A row without a place in the observations gets empty cells.
    pub(crate) fn write(&self, place: Option<usize>, cells: &mut Row) {
        self.at(place)
            .into_iter()
            .fold(cells, |cells, score| cells.fixed(score, 3))
            .fixed(place.map_or(f64::NAN, |place| self.log_likelihoods[place]), 3);
    }

    pub(crate) fn json<'a>(
        &'a self,
        rows: usize,
        place: impl Fn(usize) -> Option<usize> + Copy + Sync + 'a,
    ) -> ResidualsJson<'a> {
        ResidualsJson {
            residuals: Each(rows, Box::new(move |row| self.at(place(row)))),
            log_likelihoods: Each(
                rows,
                Box::new(move |row| Some(self.log_likelihoods[place(row)?])),
            ),
        }
    }
}

impl Label {
    /// A copy of each of these columns.
    pub(crate) fn copies(columns: Vec<(String, Vec<String>)>) -> impl Iterator<Item = Self> {
        let label = |(name, cells): (String, Vec<String>)| Self {
            name,
            of_row: Box::new(move |row| cells.get(row).cloned().unwrap_or_default()),
        };
        columns.into_iter().map(label)
    }
}
