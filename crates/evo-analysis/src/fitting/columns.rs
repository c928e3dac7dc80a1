//! Which columns to fit, and with which families.

use evo_core::parallel;
use evo_fit::{BuiltIn, Covariance, FamilyName, Observations, Support, outliers};
use evo_table::{Column, Kind, Table};
use evo_text::{Monitor, Result, bail, count, ensure, error, option, readable};

use super::subject::Subject;
use crate::emissions::{Emissions, FamilySpec, Trials, Variable, Variables, sorted_symbols};

/// Which columns to fit, and with which families.
#[derive(Clone, Default)]
pub struct ColumnOptions {
    /// Names, or lists of them, each perhaps with its family: `a,b:poisson`. By default, the measurements.
    pub columns: Vec<String>,
    /// Columns to leave out.
    pub exclude: Vec<String>,
    /// The family of columns without one. By default, Gaussian for numbers and categorical for text.
    pub family: Option<FamilySpec>,
    /// The freedom of the covariances. By default, full.
    pub covariance: Option<Covariance>,
}

/// A column, with the family that its suffix asks for.
type Named<'a> = (Column<'a>, Option<FamilySpec>);

impl ColumnOptions {
    /// Reads the columns to fit, in the order of the file. The `reserved` ones have another job.
    pub(crate) fn choose(
        &self,
        table: &Table,
        reserved: &[Column],
        monitor: &Monitor,
    ) -> Result<Subject> {
        let mut excluded: Vec<Column> =
            named(&self.exclude, table)?.iter().map(|&(c, _)| c).collect();
        if let Some(FamilySpec { trials: Some(Trials::Column(name)), .. }) = &self.family
            && self.columns.is_empty()
        {
            excluded.push(table.column(name)?);
        }
        let mut columns = named(&self.columns, table)?;
        for (index, (column, _)) in columns.iter().enumerate() {
            if columns[..index].iter().any(|(other, _)| other == column) {
                bail!(Usage, "{} names `{}` twice", option("columns"), column.name());
            }
            if reserved.contains(column) {
                let problem = "arranges, weights or predicts the rows, so it cannot be fitted too";
                bail!(Usage, "`{}` {problem}; take it out of {}", column.name(), option("columns"));
            }
        }
        if self.columns.is_empty() {
            let free = table.columns().filter(|c| !reserved.contains(c) && !excluded.contains(c));
            columns = measurements(free, !reserved.is_empty(), table, monitor)?
                .into_iter()
                .map(|c| (c, None))
                .collect();
        }
        columns.retain(|(column, _)| !excluded.contains(column));
        ensure!(
            !columns.is_empty(),
            Usage,
            "{} leaves none of {}",
            option("exclude"),
            option("columns")
        );
        let variables = self.variables(&columns)?;
        let data = variables.read(table)?;
        monitor.note_each(describe_outliers(&variables, &data, table));
        Ok(Subject { variables, covariance: self.covariance.unwrap_or_default(), data })
    }

    /// Gives each column its family, and gathers the columns of each joint family.
    fn variables(&self, columns: &[Named]) -> Result<Variables> {
        let is_text = |column: &Column| column.kind() == Kind::Text;
        let has_numbers = columns.iter().any(|(c, suffix)| suffix.is_none() && !is_text(c));
        let mut blocks: Vec<Vec<Variable>> = Vec::new();
        for (column, suffix) in columns {
            let family = suffix.clone().unwrap_or_else(|| match &self.family {
                Some(family) if !(has_numbers && is_text(column)) => family.clone(),
                _ if is_text(column) => FamilyName::Categorical.into(),
                _ => FamilyName::Gaussian.into(),
            });
            let mut variable = Variable::new(column.name(), family);
            match variable.family.entry().support {
                Support::Symbols(_) => variable.symbols = sorted_symbols(column)?,
                // These families cannot give a zero, so it needs a mass.
                _ if variable.mass.is_none()
                    && matches!(variable.family, FamilyName::Gamma | FamilyName::Lognormal) =>
                {
                    variable.mass = column.numbers()?.contains(&0.0).then_some(0.0);
                }
                _ => {}
            }
            match blocks.iter_mut().find(|block| block[0].joins(&variable)) {
                Some(block) => block.push(variable),
                None => blocks.push(vec![variable]),
            }
        }
        Ok(blocks.concat().into())
    }

    /// Refuses options that contradict the model of `--init`, which gives the columns.
    pub(crate) fn check_against(&self, start: &Emissions, table: &Table) -> Result<()> {
        let variable = |column: &Column| {
            start.variables.iter().find(|v| table.find(&[&v.name]) == Some(*column))
        };
        let columns = named(&self.columns, table)?;
        let agrees = |(column, suffix): &Named| {
            variable(column)
                .is_some_and(|v| suffix.as_ref().is_none_or(|family| family.admits(&v.spec())))
        };
        let has_shape = |shape| {
            let blocks = start.family.built_in().unwrap_or_default();
            blocks
                .iter()
                .map(BuiltIn::plain)
                .filter_map(BuiltIn::gaussian)
                .any(|gaussian| gaussian.shape() == shape)
        };
        let checks = [
            ("columns", columns.is_empty() || columns.len() == start.variables.len()),
            ("columns", columns.iter().all(agrees)),
            ("exclude", named(&self.exclude, table)?.iter().all(|(c, _)| variable(c).is_none())),
            (
                "family",
                self.family
                    .as_ref()
                    .is_none_or(|f| start.variables.iter().any(|v| f.admits(&v.spec()))),
            ),
            ("covariance", self.covariance.is_none_or(has_shape)),
        ];
        match checks.iter().find(|(_, agrees)| !agrees) {
            Some((name, _)) => bail!(
                Usage,
                "{} differs from the model of {}, which settles it; leave it out",
                option(name),
                option("init")
            ),
            None => Ok(()),
        }
    }
}

/// The columns that an option lists. A name may itself hold commas or a colon.
fn named<'a>(lists: &[String], table: &'a Table) -> Result<Vec<Named<'a>>> {
    let one = |text: &str| match (table.find(&[text]), text.rsplit_once(':')) {
        (None, Some((name, suffix))) => {
            let family = suffix.parse::<FamilySpec>().map_err(|problem| error!(Usage, "{problem}"));
            Ok((table.column(name)?, Some(family?)))
        }
        _ => table.column(text).map(|column| (column, None)),
    };
    let most_pieces = table.header().iter().map(|name| name.split(',').count()).max().unwrap_or(1);
    let mut columns = Vec::new();
    for list in lists {
        let pieces: Vec<&str> = list.trim_end_matches(',').split(',').collect();
        let mut rest = &pieces[..];
        while !rest.is_empty() {
            let joined = |count: usize| one(&rest[..count].join(","));
            let count = (2..=most_pieces.min(rest.len())).rfind(|&count| joined(count).is_ok());
            columns.push(joined(count.unwrap_or(1))?);
            rest = &rest[count.unwrap_or(1)..];
        }
    }
    Ok(columns)
}

/// The numeric columns that measure something or, in a table without any, the columns of text.
fn measurements<'a>(
    columns: impl Iterator<Item = Column<'a>>,
    has_reserved: bool,
    table: &Table,
    monitor: &Monitor,
) -> Result<Vec<Column<'a>>> {
    let (mut numbers, mut texts, mut labels) = (Vec::new(), Vec::new(), Vec::new());
    for column in columns {
        match column.kind() {
            Kind::Numbers if column.is_label() => labels.push(column),
            Kind::Numbers => numbers.push(column),
            Kind::Text if !column.is_identifier() => texts.push(column),
            _ => {}
        }
    }
    if numbers.is_empty() {
        texts.retain(|column| column.symbols().labels.len() <= (table.rows() / 2).max(2));
        numbers = texts;
    }
    // In a table of frequencies, the values beside the weights do run 0, 1, 2.
    if numbers.is_empty() && has_reserved && matches!(labels[..], [only] if !only.is_identifier()) {
        return Ok(labels);
    }
    let labels: Vec<String> = labels.iter().map(|column| format!("`{}`", column.name())).collect();
    let labels = (!labels.is_empty())
        .then(|| format!("left out as labelling or counting the rows: {}", labels.join(", ")));
    if numbers.is_empty() {
        let why = labels.map_or_else(String::new, |labels| format!(" ({labels})"));
        bail!(
            Unsuitable,
            "{} has no column of measurements{why}; name one with {}",
            table.name(),
            option("columns")
        );
    }
    labels.into_iter().for_each(|labels| monitor.note(labels));
    Ok(numbers)
}

/// A sentence for each Gaussian column in which a few values lie far from all the rest.
fn describe_outliers(variables: &Variables, data: &Observations, table: &Table) -> Vec<String> {
    let gaussian = (0..variables.len())
        .filter(|&column| variables[column].spec() == FamilyName::Gaussian.into());
    let describe = |column: usize| {
        let (name, values) = (&variables[column].name, data.column(column));
        let place = |row: usize| format!("{} on line {}", readable(values[row]), table.line(row));
        let places: Vec<String> = outliers(values).into_iter().map(place).collect();
        let (how_many, listed) = (count(places.len(), "value"), places.join(", "));
        (!places.is_empty()).then(|| {
            format!(
                "`{name}` has {how_many} far from all the rest, which can distort the fit: \
                 {listed}; correct what is wrong, or try {}",
                option("family").set_to("student-t")
            )
        })
    };
    parallel::map(gaussian, describe).into_iter().flatten().collect()
}

/// How many times each row counts.
pub fn row_weights(column: Column) -> Result<Vec<f64>> {
    let weights = column.counts()?;
    match weights.iter().position(|weight| weight.is_nan()) {
        Some(row) => Err(column.error(row, "is no weight; write 0 to leave the row out")),
        None => Ok(weights),
    }
}
