//! The columns that arrange the rows of a series, from the options or from a model's memory.

use evo_table::{Column, Kind, Table, Times};
use evo_text::{Result, bail, option};

use super::Step;

/// How a table's rows become steps.
#[derive(Clone, Default)]
pub struct Arrangement {
    /// The column that splits the rows into independent sequences.
    pub sequence: Option<String>,
    /// The column that orders the rows, and whose gaps are missed steps.
    pub time: Option<String>,
    /// The regular step of those times.
    pub step: Option<Step>,
}

/// The columns of one table that arrange its rows.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    pub sequence: Option<Column<'a>>,
    pub order: Order<'a>,
}

#[derive(Clone, Copy)]
pub enum Order<'a> {
    File,
    /// The file's, although there may be dates.
    FileOnRequest,
    /// Each row is one step, in the order of these dates.
    Dates(Column<'a>),
    /// Gaps in these times are missed steps. Without a step, it is guessed.
    Times(Column<'a>, Option<Step>),
}

impl Arrangement {
    /// In place of a column's name, it turns off one that a model remembers or that would be found.
    pub const NONE: &str = "none";

    /// Finds the columns. What the options leave open, `remembered` settles.
    pub(crate) fn keys<'a>(&self, remembered: &Self, table: &'a Table) -> Result<Keys<'a>> {
        let sequence = column(table, "sequence", &self.sequence, &remembered.sequence)?;
        let order = match column(table, "time", &self.time, &remembered.time)? {
            Some(time) => {
                let is_remembered = remembered.time.as_ref().is_none_or(|name| {
                    table.find(&[name]).is_none_or(|remembered| remembered == time)
                });
                Order::Times(time, self.step.or(remembered.step.filter(|_| is_remembered)))
            }
            None if self.step.is_some() => {
                bail!(Usage, "{} needs {}", option("step"), option("time"))
            }
            None if self.time.is_some() || remembered.time.is_some() => Order::FileOnRequest,
            None => {
                let is_dates = |c: &Column| Some(*c) != sequence && c.kind() == Kind::Dates;
                let named = table.find(&["date", "time", "datetime", "timestamp"]);
                let dates = named.into_iter().chain(table.columns()).find(is_dates);
                dates.map_or(Order::File, Order::Dates)
            }
        };
        Ok(Keys { sequence, order })
    }

    pub(crate) fn sequence_column(&self) -> Option<&str> {
        self.sequence.as_deref().filter(|&name| name != Self::NONE)
    }

    pub(crate) fn time_column(&self) -> Option<&str> {
        self.time.as_deref().filter(|&name| name != Self::NONE)
    }
}

fn column<'a>(
    table: &'a Table,
    role: &str,
    given: &Option<String>,
    remembered: &Option<String>,
) -> Result<Option<Column<'a>>> {
    let Some(name) = given.as_ref().or(remembered.as_ref()) else { return Ok(None) };
    match table.find(&[name]) {
        None if name == Arrangement::NONE => Ok(None),
        None if given.is_none() => {
            let (option, off) = (option(role), option(role).set_to(Arrangement::NONE));
            bail!(
                Unknown,
                "{}: the model was fitted with {option} `{name}`, and there is no such column; \
             name another with {option}, or give {off}",
                table.name()
            )
        }
        _ => table.column(name).map(Some),
    }
}

impl<'a> Keys<'a> {
    pub fn time(&self) -> Option<Column<'a>> {
        match self.order {
            Order::Dates(column) | Order::Times(column, _) => Some(column),
            Order::File | Order::FileOnRequest => None,
        }
    }

    /// A step that is a plain number keeps a week or a month apart from its year.
    pub fn times(&self, column: Column) -> Result<Times> {
        let is_counted = matches!(
            self.order,
            Order::Times(_, Some(Step::Number(_))) | Order::File | Order::FileOnRequest
        );
        let times = column.times();
        if is_counted && column.time_parts().is_some() {
            times.and_then(|_| column.plain_times())
        } else {
            times
        }
    }

    pub fn columns(&self) -> Vec<Column<'a>> {
        let parts = self.time().and_then(|time| time.time_parts()).map(|(parts, _)| parts);
        self.sequence.into_iter().chain(self.time()).chain(parts.into_iter().flatten()).collect()
    }

    /// What a fitted model remembers.
    pub fn arrangement(&self) -> Arrangement {
        let (time, step) = match self.order {
            Order::Times(column, step) => (Some(column.name().into()), step),
            Order::FileOnRequest => (Some(Arrangement::NONE.into()), None),
            Order::File | Order::Dates(_) => (None, None),
        };
        Arrangement { sequence: self.sequence.map(|column| column.name().into()), time, step }
    }
}
