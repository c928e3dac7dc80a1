//! The data of a fit, less the columns that cannot be fitted.

use evo_core::{ColumnSummary, Reason};
use evo_fit::{
    Binomial, BlockShape, Covariance, Error, FamilyName, Gaussian, Lognormal, Model, Observations,
    PointMass, Product, Regression, Result, SizeChoice,
};
use evo_text::{Monitor, option};
use itertools::Itertools;

use super::Shape;
use crate::emissions::{Role, Trials, Variable, Variables};

/// With fewer rows for each column, a search finds correlations by chance.
const ROWS_PER_CORRELATED_COLUMN: f64 = 3.0;

pub struct Subject {
    pub variables: Variables,
    pub shape: Option<Shape>,
    /// The columns whose family nobody named.
    pub guessed: Vec<String>,
    /// The columns that were taken for counts. They are negative binomial, or Poisson if that is enough.
    pub counts: Vec<String>,
    /// The caller may reorder, split or weight the rows before [`Self::search`].
    pub data: Observations,
}

impl Subject {
    /// Runs a search on the data and their family. Columns that are empty, constant or a
    /// combination of others are named and left out.
    ///
    /// `search` also gets the most types that are of interest. The shape is `usual` unless the options name one.
    /// Where that is left to BIC, so is the family of skewed columns.
    pub fn search<M: Model<Family = Product>>(
        &mut self,
        usual: Shape,
        monitor: &Monitor,
        search: impl Fn(&Observations, &[Product], usize) -> Result<SizeChoice<M>>,
    ) -> Result<SizeChoice<M>> {
        let shape = self.shape.unwrap_or(usual);
        let idle = (0..self.variables.len()).filter_map(|column| self.idle(column));
        self.leave_out(idle.collect(), monitor)?;
        self.check_enough_rows(shape)?;
        self.point_out_codes(monitor);
        let choice = loop {
            let candidates = [self.variables.clone()];
            match self.search_variants(shape, &candidates, usize::MAX, &search) {
                Err(Error::Column { column, .. }) if self.follows_in_its_block(column) => {
                    let problem = "is a combination of the columns before it".into();
                    self.leave_out(vec![(column, problem)], monitor)?;
                }
                outcome => break outcome?,
            }
        };
        Ok(self.allow_for_skew(
            choice,
            usual == Shape::Auto,
            monitor,
            |subject, candidates, most| subject.search_variants(shape, candidates, most, &search),
        ))
    }

    /// Lets BIC choose among the variants of each candidate. The columns get the families of the winner.
    fn search_variants<M: Model<Family = Product>>(
        &mut self,
        shape: Shape,
        candidates: &[Variables],
        most_types: usize,
        search: &impl Fn(&Observations, &[Product], usize) -> Result<SizeChoice<M>>,
    ) -> Result<SizeChoice<M>> {
        let mut variants =
            candidates.iter().flat_map(|variables| self.variants(shape, variables)).collect_vec();
        let templates = variants.iter().map(|(shape, variables)| template(*shape, variables));
        let choice = search(&self.data, &templates.collect::<Result<Vec<_>>>()?, most_types)?;
        self.variables = variants.swap_remove(choice.chosen_family()).1;
        Ok(choice)
    }

    /// Each shape with each family of the counts, among which BIC is to choose.
    fn variants(&self, shape: Shape, variables: &Variables) -> Vec<(Covariance, Variables)> {
        let widest = widest_block(variables);
        let mut shapes = match shape {
            Shape::Fixed(shape) => vec![shape],
            Shape::Auto if widest == 0 => vec![Covariance::default()],
            Shape::Auto => Covariance::unit_free(widest).to_vec(),
        };
        let is_wide = widest > Gaussian::MAX_COLUMNS
            || (widest > 1 && self.data.sample_size() < ROWS_PER_CORRELATED_COLUMN * widest as f64);
        shapes.retain(|own| !(shape == Shape::Auto && is_wide && own.has_correlations()));
        let counts = variables.iter().positions(|variable| self.counts.contains(&variable.name));
        let counts = counts.collect_vec();
        let families = [FamilyName::Poisson, FamilyName::NegativeBinomial].into_iter();
        let families = families.take(1 + usize::from(!counts.is_empty()));
        let with = |family| variables.with_family(&counts, family);
        shapes.into_iter().cartesian_product(families.map(with).collect_vec()).collect()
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
        let widest = widest_block(&self.variables);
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

fn widest_block(variables: &Variables) -> usize {
    let joint = variables.blocks().filter(|block| block[0].family.entry().is_joint);
    joint.map(<[_]>::len).max().unwrap_or(0)
}

/// A family of one type with the right columns.
fn template(covariance: Covariance, variables: &Variables) -> Result<Product> {
    let blocks = variables.blocks().map(|block| {
        let (columns, symbols) = (block.len(), block[0].symbols.len());
        let (first, predictors) = (&block[0], variables.predictors(Role::Columns));
        let mut family = match (&first.trials, variables.trials_of(first)) {
            (_, Some(place)) => {
                Binomial::standard(variables.terms[place].centre.round().max(1.0) as u64)?
                    .with_trials_from(place)
                    .into()
            }
            (Some(Trials::Fixed(trials)), _) => Binomial::standard(*trials)?.into(),
            _ if block.iter().any(Variable::is_lognormal) => {
                let logs = block.iter().map(Variable::is_lognormal).collect_vec();
                Lognormal::joint(Gaussian::standard(columns, covariance)?, logs)?.into()
            }
            _ => first.family.template(BlockShape { columns, covariance, symbols })?,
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
