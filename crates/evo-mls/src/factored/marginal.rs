//! Abundances in a factored population, by summing out one level at a time.

use std::collections::BTreeSet;

use evo_core::{LogSimplex, Result, Simplex};

use super::Factored;
use crate::factor::Factor;

/// The marginal of one level, alone and together with its parents.
#[derive(Clone, Default)]
struct Marginals {
    own: Factor,
    family: Factor,
}

impl Factored {
    /// The abundances of the types at each level.
    ///
    /// Read as inference, these are the marginals. A chain or a tree takes one pass.
    #[doc(alias = "marginals")]
    pub fn abundances(&self) -> Result<Vec<Simplex>> {
        let own =
            |level: Marginals| Ok(LogSimplex::from_log_weights(&level.own.logs)?.to_simplex());
        self.marginals()?.into_iter().map(own).collect()
    }

    /// For each level, the make-up of each unit of its parents. An empty unit has none.
    #[doc(alias = "conditionals")]
    pub fn compositions(&self) -> Result<Vec<Vec<Option<Simplex>>>> {
        let of_level = |(level, &types): (&Marginals, &usize)| {
            level.family.rows(types).map(|unit| unit.map(|unit| unit.to_simplex())).collect()
        };
        Ok(self.marginals()?.iter().zip(self.levels.sizes()).map(of_level).collect())
    }

    fn marginals(&self) -> Result<Vec<Marginals>> {
        let mut all = vec![Marginals::default(); self.levels.len()];
        for &level in self.graph.leaves_first.iter().rev() {
            let parents = &self.graph.parents()[level];
            let known = parents.iter().flat_map(|&parent| [&all[parent].own, &all[parent].family]);
            let covers = |table: &&Factor| parents.iter().all(|parent| table.over.contains(parent));
            let units = match { known }.find(covers) {
                Some(table) => table.sum_onto(&self.levels, parents),
                None => self.log_marginal(parents)?,
            };
            let mut family = self.factor(level);
            family.multiply(&self.levels, &units);
            all[level] = Marginals { own: family.sum_onto(&self.levels, &[level]), family };
        }
        Ok(all)
    }

    /// The abundance of each cell of a table over these levels.
    pub fn marginal(&self, over: &[usize]) -> Result<Simplex> {
        Ok(LogSimplex::from_log_weights(&self.log_marginal(over)?.logs)?.to_simplex())
    }

    pub(super) fn log_marginal(&self, over: &[usize]) -> Result<Factor> {
        self.levels.cells_over(over)?;
        self.weighted_marginal(over, Vec::new())
    }

    /// The marginal of the population times `pending`. Only the ancestors of the levels involved take part.
    #[doc(alias = "variable elimination")]
    pub(super) fn weighted_marginal(
        &self,
        over: &[usize],
        mut pending: Vec<Factor>,
    ) -> Result<Factor> {
        for &level in &self.graph.leaves_first {
            if over.contains(&level) {
                pending.push(self.factor(level));
                continue;
            }
            let mut involved = take_involving(&mut pending, level);
            if !involved.is_empty() {
                involved.push(self.factor(level));
                let others = Vec::from_iter(levels_beside(&involved, &[level]));
                let table =
                    Factor::product(&self.levels, [&others[..], &[level]].concat(), &involved)?;
                pending.push(table.sum_onto(&self.levels, &others));
            }
        }
        Factor::product(&self.levels, over.to_vec(), &pending)
    }
}

/// Removes and returns the factors that depend on a level.
fn take_involving(factors: &mut Vec<Factor>, level: usize) -> Vec<Factor> {
    factors.extract_if(.., |factor| factor.over.contains(&level)).collect()
}

/// The levels that the factors depend on, less `known`.
pub(super) fn levels_beside(factors: &[Factor], known: &[usize]) -> BTreeSet<usize> {
    let all = factors.iter().flat_map(|factor| &factor.over);
    all.copied().filter(|level| !known.contains(level)).collect()
}
