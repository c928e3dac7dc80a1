//! The few wild values of a column, which would otherwise shape the whole fit.

use evo_fit::{Observations, outliers};
use evo_table::Table;
use evo_text::{count, option, readable};

/// With fewer rows for each, the far values may be a cluster. A single one never is.
const ROWS_PER_OUTLIER: f64 = 20.0;

/// The rows of one column whose values lie far from all the rest.
#[derive(Default)]
pub struct Outliers {
    rows: Vec<usize>,
    are_set_aside: bool,
}

impl Outliers {
    pub fn find(data: &Observations, column: usize, keep: bool) -> Self {
        let rows = outliers(data.column(column));
        let weight: f64 = rows.iter().map(|&row| data.weight(row)).sum();
        let are_few = weight <= (data.sample_size() / ROWS_PER_OUTLIER).max(1.0);
        Self { are_set_aside: !keep && !rows.is_empty() && are_few, rows }
    }

    pub fn are_set_aside(&self) -> bool {
        self.are_set_aside
    }

    /// The column, in which those that are set aside are missing.
    pub fn cleared(&self, values: &[f64]) -> Vec<f64> {
        let mut values = values.to_vec();
        self.rows.iter().filter(|_| self.are_set_aside).for_each(|&row| values[row] = f64::NAN);
        values
    }

    pub fn describe(&self, name: &str, values: &[f64], table: &Table) -> Option<String> {
        let place = |&row: &usize| format!("{} on line {}", readable(values[row]), table.line(row));
        let places: Vec<String> = self.rows.iter().map(place).collect();
        let (how_many, listed) = (count(places.len(), "value"), places.join(", "));
        let (fate, remedy) = match self.are_set_aside {
            true => ("which the fit takes as missing", format!("give {}", option("keep_outliers"))),
            false => (
                "which can distort the fit",
                format!("try {}", option("family").set_to("student-t")),
            ),
        };
        (!places.is_empty()).then(|| {
            format!("`{name}` has {how_many} far from all the rest, {fate}: {listed}; correct what is wrong, or {remedy}")
        })
    }
}
