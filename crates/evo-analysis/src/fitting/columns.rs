//! Which columns to fit, and with which families.

use evo_fit::{BuiltIn, Covariance, FamilyName, Support};
use evo_table::{Column, Kind, Table};
use evo_text::{Monitor, Result, bail, ensure, error, option};

use super::Sizes;
use super::measurements::measurements;
use crate::emissions::{Emissions, FamilySpec, Trials, Variable, Variables, sorted_symbols};

/// Which columns to fit, and with which families.
#[derive(Clone, Default)]
pub struct ColumnOptions {
    /// Names, or lists of them, each perhaps with its family: `a,b:poisson`. By default, the measurements.
    pub columns: Vec<String>,
    /// Columns to leave out.
    pub exclude: Vec<String>,
    /// The family of columns without one. By default, the one that suits its values.
    pub family: Option<FamilySpec>,
    /// The freedom of the covariances. By default it is chosen with the size or, if a size is given, full.
    pub covariance: Option<Shape>,
    /// Fit the few values that lie far from all the rest, which are otherwise taken as missing.
    pub keep_outliers: bool,
}

/// The freedom of the covariances.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// BIC chooses among those that do not depend on units.
    Auto,
    /// This one.
    Fixed(Covariance),
}

impl Shape {
    /// The default, where these sizes are asked for.
    pub(crate) fn usual(sizes: Option<&Sizes>) -> Self {
        sizes.map_or(Self::Auto, |_| Self::Fixed(Covariance::Full))
    }
}

/// A column, with the family that its suffix asks for.
pub(super) type Named<'a> = (Column<'a>, Option<FamilySpec>);

impl ColumnOptions {
    /// Whether `columns` names this one.
    pub(crate) fn names(&self, column: &Column, table: &Table) -> bool {
        named(&self.columns, table).is_ok_and(|all| all.iter().any(|(other, _)| other == column))
    }

    pub(super) fn columns<'a>(
        &self,
        table: &'a Table,
        reserved: &[Column],
        monitor: &Monitor,
    ) -> Result<Vec<Named<'a>>> {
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
            let takes_text = self.family == Some(FamilyName::Categorical.into());
            columns =
                measurements(free.collect(), takes_text, !reserved.is_empty(), table, monitor)?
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
        Ok(columns)
    }

    /// Gives each column its family, and gathers the columns of each joint family.
    pub(super) fn variables(&self, columns: &[Named]) -> Result<Variables> {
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
                _ if !variable.masses.contains(&0.0)
                    && matches!(variable.family, FamilyName::Gamma | FamilyName::Lognormal) =>
                {
                    variable.masses.splice(..0, column.numbers()?.contains(&0.0).then_some(0.0));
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
                .filter_map(BuiltIn::underlying_gaussian)
                .any(|gaussian| shape == Shape::Auto || shape == Shape::Fixed(gaussian.shape()))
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

/// How many times each row counts.
pub fn row_weights(column: Column) -> Result<Vec<f64>> {
    let weights = column.counts()?;
    match weights.iter().position(|weight| weight.is_nan()) {
        Some(row) => Err(column.error(row, "is no weight; write 0 to leave the row out")),
        None => Ok(weights),
    }
}
