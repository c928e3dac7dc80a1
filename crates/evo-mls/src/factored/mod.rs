//! A population whose compositions are frozen across contexts, held as one small table for each level.

mod graph;
mod marginal;
mod select;

use evo_core::{Error, LogSimplex, Mutation, Reason, Result, Simplex, StochasticMatrix};

use crate::factor::{Factor, same_log};
use crate::{JointPopulation, Levels};
pub use graph::Graph;

/// A population that is the product of one composition for each level, given the level's parents.
///
/// It never builds the joint table, so it may have many levels. Read as inference, this is a Bayesian network.
#[doc(alias("Bayesian network", "frozen compositions", "factorization"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Factored {
    levels: Levels,
    graph: Graph,
    /// For each level, a row for each cell of the table over its parents.
    compositions: Vec<Vec<LogSimplex>>,
}

impl Factored {
    /// Takes a matrix for each level, with a row for each combination of its parents' types.
    ///
    /// The last parent varies fastest. A level without parents has one row.
    pub fn new(levels: Levels, graph: Graph, compositions: &[StochasticMatrix]) -> Result<Self> {
        check_graph(&levels, &graph)?;
        Error::check_shape("the number of compositions", levels.len(), compositions.len())?;
        for (level, matrix) in compositions.iter().enumerate() {
            let what = format!("rows in the composition of level `{}`", levels[level].name);
            levels.check_table(&what, &graph.parents()[level], matrix.rows().len())?;
            levels.check_table("shares in a composition", &[level], matrix.columns())?;
        }
        let in_logs =
            |matrix: &StochasticMatrix| matrix.rows().iter().map(Simplex::to_log).collect();
        Ok(Self { levels, graph, compositions: compositions.iter().map(in_logs).collect() })
    }

    /// Enforces a graph: keeps only the population's own composition of each level given its parents.
    ///
    /// This is an approximation, and not Bayes' rule, unless the population [follows](JointPopulation::follows) the
    /// graph. An empty unit is given equal shares.
    pub fn from_population(population: &JointPopulation, graph: Graph) -> Result<Self> {
        let (levels, table) = (population.levels().clone(), population.table());
        check_graph(&levels, &graph)?;
        let composition = |(level, &types): (usize, &usize)| {
            let equal = Simplex::uniform(types)?.to_log();
            let family = table.sum_onto(&levels, &graph.family(level));
            Ok(family.rows(types).map(|row| row.unwrap_or_else(|| equal.clone())).collect())
        };
        let compositions =
            levels.sizes().iter().enumerate().map(composition).collect::<Result<_>>()?;
        Ok(Self { levels, graph, compositions })
    }

    /// The same population as a joint table. It fails past [`MAX_CELLS`](crate::MAX_CELLS).
    pub fn to_population(&self) -> Result<JointPopulation> {
        JointPopulation::from_log_weights(self.levels.clone(), &self.table()?.logs)
    }

    /// The levels.
    pub fn levels(&self) -> &Levels {
        &self.levels
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Changes the type at a level that is no other level's parent. Elsewhere mutation would break the graph.
    pub fn mutate(&mut self, level: usize, mutation: &(impl Mutation + ?Sized)) -> Result<()> {
        self.levels.check_table("types in the mutation", &[level], mutation.types())?;
        if self.graph.parents().iter().flatten().any(|&parent| parent == level) {
            return Err(Reason::NotFactorable.error(format!(
                "mutation at level {} does not preserve the graph, because other levels depend on it; \
                 only the joint table can evolve so",
                self.levels.names(&[level])
            )));
        }
        self.compositions[level].iter_mut().try_for_each(|row| row.mutate(mutation))
    }

    fn table(&self) -> Result<Factor> {
        self.levels.cells()?;
        let factors: Vec<Factor> = (0..self.levels.len()).map(|level| self.factor(level)).collect();
        Factor::product(&self.levels, self.levels.all(), &factors)
    }

    fn factor(&self, level: usize) -> Factor {
        let rows: Vec<&[f64]> = self.compositions[level].iter().map(|row| &row[..]).collect();
        Factor { over: self.graph.family(level), logs: rows.concat() }
    }
}

impl JointPopulation {
    /// Whether the population is the product of its own compositions along a graph, up to rounding.
    pub fn follows(&self, graph: &Graph) -> Result<bool> {
        let enforced = Factored::from_population(self, graph.clone())?.table()?;
        Ok(enforced.logs.into_iter().zip(self.table().logs).all(|(a, b)| same_log(a, b)))
    }
}

fn check_graph(levels: &Levels, graph: &Graph) -> Result<()> {
    Error::check_shape("the number of levels in the graph", levels.len(), graph.parents().len())?;
    (0..levels.len()).try_for_each(|level| levels.cells_over(&graph.family(level)).map(drop))
}
