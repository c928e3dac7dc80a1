//! The data of a fit, less the columns that cannot be fitted.

use evo_core::{ColumnSummary, Reason};
use evo_fit::{
    Binomial, BlockShape, Covariance, Error, FamilyName, Gaussian, Model, Observations, PointMass,
    Product, Regression, Result, SizeChoice,
};
use evo_text::{Monitor, option};
use itertools::Itertools;

use super::Shape;
use super::families::is_skewed;
use super::summary::list_briefly;
use crate::emissions::{Role, Trials, Variable, Variables};

/// With fewer rows for each column, a search finds correlations by chance.
const ROWS_PER_CORRELATED_COLUMN: f64 = 3.0;

pub struct Subject {
    pub variables: Variables,
    pub shape: Option<Shape>,
    /// The columns that were taken for counts. They are negative binomial, or Poisson if that is enough.
    pub counts: Vec<String>,
    /// The caller may reorder, split or weight the rows before [`Self::search`].
    pub data: Observations,
}

impl Subject {
    /// Runs a search on the data and their family. Columns that are empty, constant or a
    /// combination of others are named and left out.
    ///
    /// The shape is `usual` unless the options name one.
    pub fn search<M: Model<Family = Product>>(
        &mut self,
        usual: Shape,
        monitor: &Monitor,
        search: impl Fn(&Observations, &[Product]) -> Result<SizeChoice<M>>,
    ) -> Result<SizeChoice<M>> {
        let shape = self.shape.unwrap_or(usual);
        let idle = (0..self.variables.len()).filter_map(|column| self.idle(column));
        self.leave_out(idle.collect(), monitor)?;
        self.check_enough_rows(shape)?;
        self.point_out_codes(monitor);
        loop {
            let variants = self.variants(shape);
            let templates = variants.iter().map(|&variant| self.template(variant));
            match search(&self.data, &templates.collect::<Result<Vec<_>>>()?) {
                Ok(choice) => {
                    let (_, counts) = variants[choice.chosen_family()];
                    for column in 0..self.variables.len() {
                        self.variables.columns[column].family =
                            self.family_of(&self.variables[column], counts);
                    }
                    if choice.fits().len() > 1 && choice.best().sizes.len() > 2 {
                        self.point_out_skew(monitor);
                    }
                    return Ok(choice);
                }
                Err(Error::Column { column, .. }) if self.follows_in_its_block(column) => {
                    let problem = "is a combination of the columns before it".into();
                    self.leave_out(vec![(column, problem)], monitor)?;
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn blocks(&self) -> impl Iterator<Item = &[Variable]> {
        self.variables.chunk_by(Variable::joins)
    }

    fn widest_block(&self) -> usize {
        let joint = self.blocks().filter(|block| block[0].family.entry().is_joint);
        joint.map(<[_]>::len).max().unwrap_or(0)
    }

    /// Each shape with each family of the counts, among which BIC is to choose.
    fn variants(&self, shape: Shape) -> Vec<(Covariance, FamilyName)> {
        let widest = self.widest_block();
        let mut shapes = match shape {
            Shape::Fixed(shape) => vec![shape],
            Shape::Auto if widest == 0 => vec![Covariance::default()],
            Shape::Auto => Covariance::unit_free(widest).to_vec(),
        };
        let is_wide = widest > Gaussian::MAX_COLUMNS
            || (widest > 1 && self.data.sample_size() < ROWS_PER_CORRELATED_COLUMN * widest as f64);
        shapes.retain(|own| !(shape == Shape::Auto && is_wide && own.has_correlations()));
        let has_counts = self.variables.iter().any(|variable| self.counts.contains(&variable.name));
        let counts =
            &[FamilyName::Poisson, FamilyName::NegativeBinomial][..1 + usize::from(has_counts)];
        shapes.into_iter().cartesian_product(counts.iter().copied()).collect()
    }

    fn family_of(&self, variable: &Variable, counts: FamilyName) -> FamilyName {
        if self.counts.contains(&variable.name) { counts } else { variable.family }
    }

    /// A family of one type with the right columns.
    fn template(&self, (covariance, counts): (Covariance, FamilyName)) -> Result<Product> {
        let blocks = self.blocks().map(|block| {
            let (columns, symbols) = (block.len(), block[0].symbols.len());
            let (first, predictors) = (&block[0], self.variables.predictors(Role::Columns));
            let mut family = match (&first.trials, self.variables.trials_of(first)) {
                (_, Some(place)) => {
                    Binomial::standard(self.variables.terms[place].centre.round().max(1.0) as u64)?
                        .with_trials_from(place)
                        .into()
                }
                (Some(Trials::Fixed(trials)), _) => Binomial::standard(*trials)?.into(),
                _ => self.family_of(first, counts).template(BlockShape {
                    columns,
                    covariance,
                    symbols,
                })?,
            };
            if !predictors.is_empty() && family.takes_predictors() {
                family = Regression::standard(family, &predictors)?.into();
            }
            first
                .masses
                .iter()
                .try_fold(family, |family, &value| Ok(PointMass::standard(family, value)?.into()))
        });
        blocks.collect::<Result<Vec<_>>>()?.try_into()
    }

    /// The column and its problem, if it cannot tell one row from another.
    fn idle(&self, column: usize) -> Option<(usize, String)> {
        let counted =
            |&(row, value): &(usize, &f64)| !value.is_nan() && self.data.weight(row) > 0.0;
        let mut values = self.data.column(column).iter().enumerate().filter(counted);
        match values.next() {
            None => Some((column, "has no values".into())),
            Some((_, first)) => {
                values.all(|(_, value)| value == first).then(|| (column, "is constant".into()))
            }
        }
    }

    fn follows_in_its_block(&self, column: usize) -> bool {
        (1..self.variables.len()).contains(&column)
            && self.variables[column].joins(&self.variables[column - 1])
    }

    /// With too few rows every further column is a combination of others, and none is to blame.
    fn check_enough_rows(&self, shape: Shape) -> Result<()> {
        let rows = self.data.rows();
        let widest = self.widest_block();
        if matches!(shape, Shape::Fixed(shape) if shape.has_correlations()) && rows <= widest {
            return Err(Reason::TooLittleData.error(format!(
                "{rows} rows are too few for the correlations of {widest} columns; \
                 try {} diag, or fewer {}",
                option("covariance"),
                option("columns")
            )));
        }
        Ok(())
    }

    fn point_out_codes(&self, monitor: &Monitor) {
        let is_code = |(variable, all): &(&Variable, &ColumnSummary)| {
            variable.family.entry().is_joint && all.whole && all.max - all.min == 1.0
        };
        let codes = self.variables.iter().zip(self.data.summaries()).filter(is_code);
        monitor.note_each(codes.map(|(Variable { name, .. }, _)| {
            format!(
                "`{name}` has only two values; `{name}:categorical` in {} suits it better",
                option("columns")
            )
        }));
    }

    fn point_out_skew(&self, monitor: &Monitor) {
        let skewed = self.variables.iter().enumerate().filter(|&(column, variable)| {
            variable.family == FamilyName::Gaussian
                && is_skewed(self.data.column(column), &self.data.summaries()[column])
        });
        let names: Vec<&str> = skewed.map(|(_, variable)| &*variable.name).collect();
        monitor.note_each(names.first().map(|first| {
            format!(
                "some of the types may only describe the skew of {}; compare the BIC with that of `{first}:lognormal` or `{first}:gamma` in {}",
                list_briefly(names.iter().map(|name| format!("`{name}`")).collect()),
                option("columns")
            )
        }));
    }

    fn leave_out(&mut self, problems: Vec<(usize, String)>, monitor: &Monitor) -> Result<()> {
        let Some((column, problem)) = problems.first().cloned() else { return Ok(()) };
        if problems.len() == self.variables.len() {
            let problem = format!("{problem}, and no other column is left to fit");
            return Err(Error::Column { column, problem });
        }
        let mut kept = vec![true; self.variables.len()];
        problems.iter().for_each(|&(column, _)| kept[column] = false);
        monitor.note_each(problems.iter().map(|(column, problem)| {
            format!("`{}` {problem}, and is left out", self.variables[*column].name)
        }));
        let kept = || (0..kept.len()).filter(|&column| kept[column]);
        let columns: Vec<&[f64]> = kept().map(|column| self.data.column(column)).collect();
        self.data = self.data.with_columns(&columns)?;
        self.variables.columns = kept().map(|column| self.variables[column].clone()).collect();
        Ok(())
    }
}
