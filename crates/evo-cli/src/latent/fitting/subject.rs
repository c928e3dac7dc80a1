//! The data of a fit, less the columns that cannot be fitted.

use evo_core::ColumnSummary;
use evo_fit::{
    BuiltIn, Categorical, Covariance, Error, Gamma, Gaussian, Observations, Poisson, Product,
    Result, StudentT,
};

use crate::latent::emissions::{FamilyName, Variable, Variables};
use crate::session::Session;

pub struct Subject {
    pub variables: Variables,
    pub covariance: Covariance,
    /// The caller may reorder, split or weight the rows before [`Self::search`].
    pub data: Observations,
}

impl Subject {
    /// Runs a search on the data and their family. Columns that are empty, constant or a
    /// combination of others are named and left out.
    pub fn search<T>(
        &mut self,
        session: &Session,
        search: impl Fn(&Observations, &Product) -> Result<T>,
    ) -> Result<T> {
        let idle = (0..self.variables.len()).filter_map(|column| self.idle(column));
        self.leave_out(idle.collect(), session)?;
        self.check_enough_rows()?;
        self.point_out_codes(session);
        loop {
            match search(&self.data, &self.template()?) {
                Err(Error::Column { column, .. }) if self.follows_in_its_block(column) => {
                    let problem = "is a combination of the columns before it".into();
                    self.leave_out(vec![(column, problem)], session)?;
                }
                outcome => return outcome,
            }
        }
    }

    fn blocks(&self) -> impl Iterator<Item = &[Variable]> {
        self.variables.chunk_by(|a, b| a.family == b.family && a.family.is_joint())
    }

    /// A family of one type with the right columns.
    fn template(&self) -> Result<Product> {
        let blocks = self.blocks().map(|block| {
            let (columns, shape) = (block.len(), self.covariance);
            Ok(match block[0].family {
                FamilyName::Gaussian => BuiltIn::Gaussian(Gaussian::standard(columns, shape)?),
                FamilyName::StudentT => BuiltIn::StudentT(StudentT::standard(columns, shape)?),
                FamilyName::Gamma => BuiltIn::Gamma(Gamma::standard()),
                FamilyName::Poisson => BuiltIn::Poisson(Poisson::standard()),
                FamilyName::Categorical => {
                    BuiltIn::Categorical(Categorical::standard(block[0].symbols.len())?)
                }
            })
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
        let family = |column: usize| self.variables.get(column).map(|variable| variable.family);
        column > 0
            && family(column).is_some_and(FamilyName::is_joint)
            && family(column) == family(column - 1)
    }

    /// With too few rows every further column is a combination of others, and none is to blame.
    fn check_enough_rows(&self) -> Result<()> {
        let rows = self.data.rows();
        let widest = self.blocks().map(<[_]>::len).max().unwrap_or(0);
        if matches!(self.covariance, Covariance::Full | Covariance::Tied) && rows <= widest {
            return Err(Error::unsolvable(format!(
                "{rows} rows are too few for the correlations of {widest} columns; \
                 try --covariance diag, or fewer --columns"
            )));
        }
        Ok(())
    }

    fn point_out_codes(&self, session: &Session) {
        let is_code = |(variable, all): &(&Variable, &ColumnSummary)| {
            variable.family.is_joint() && all.whole && all.max - all.min == 1.0
        };
        let codes = self.variables.iter().zip(self.data.summaries()).filter(is_code);
        session.note_each(codes.map(|(Variable { name, .. }, _)| {
            format!(
                "`{name}` has only two values; `{name}:categorical` in --columns suits it better"
            )
        }));
    }

    fn leave_out(&mut self, problems: Vec<(usize, String)>, session: &Session) -> Result<()> {
        let Some((column, problem)) = problems.first().cloned() else { return Ok(()) };
        if problems.len() == self.variables.len() {
            let problem = format!("{problem}, and no other column is left to fit");
            return Err(Error::Column { column, problem });
        }
        let mut kept = vec![true; self.variables.len()];
        problems.iter().for_each(|&(column, _)| kept[column] = false);
        session.note_each(problems.iter().map(|(column, problem)| {
            format!("`{}` {problem}, and is left out", self.variables[*column].name)
        }));
        let kept = || (0..kept.len()).filter(|&column| kept[column]);
        let columns: Vec<&[f64]> = kept().map(|column| self.data.column(column)).collect();
        let lengths: Vec<usize> = self.data.sequences().map(|rows| rows.len()).collect();
        let data = Observations::from_columns(&columns)?.with_lengths(&lengths)?;
        self.data = match self.data.weights() {
            Some(weights) => data.with_weights(weights)?,
            None => data,
        };
        self.variables = Variables(kept().map(|column| self.variables[column].clone()).collect());
        Ok(())
    }
}
