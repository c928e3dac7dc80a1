//! The keys of a multilevel scenario, and the population that they start from.

use std::collections::BTreeMap;

use evo_mls::{Factored, Graph, JointPopulation, Level, Levels, State, StochasticMatrix};
use evo_table::Document;
use evo_text::{Locate, Result, unknown};
use serde::Deserialize;
use serde_json::Value;

use super::nested::flatten;
use super::transition::TransitionSection;
use crate::sections::{FitnessSection, MutationSection};

/// The most levels of a joint table, which is written as that many nested lists.
pub const MAX_NESTING: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    levels: Vec<LevelSection>,
    initial: Option<Value>,
    pub generations: Option<usize>,
    #[serde(rename = "trait")]
    pub values: Option<Value>,
    pub fitness: Option<FitnessSection<Value>>,
    #[serde(default)]
    pub fitness_of: BTreeMap<String, FitnessSection<Value>>,
    pub mutation: Option<MutationSection>,
    #[serde(default)]
    pub mutation_of: BTreeMap<String, MutationSection>,
    #[serde(default)]
    pub frozen: Vec<FrozenSection>,
    pub transition: Option<TransitionSection>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LevelSection {
    name: String,
    types: Vec<String>,
    parents: Option<Vec<String>>,
    composition: Option<Value>,
}

/// Asks whether the make-up by `levels`, within the units of `given`, is frozen.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FrozenSection {
    pub levels: Vec<String>,
    pub across: Vec<String>,
    #[serde(default)]
    pub given: Vec<String>,
}

/// The indices of the levels with these names.
pub fn find_levels(
    names: impl IntoIterator<Item: AsRef<str>>,
    levels: &Levels,
    key: &str,
    document: &Document,
) -> Result<Vec<usize>> {
    let find = |name: &str| {
        let known = levels.iter().map(|level| &level.name);
        levels.index(name).ok_or_else(|| document.error(key, unknown("level", name, known)))
    };
    let found: Vec<usize> =
        names.into_iter().map(|name| find(name.as_ref())).collect::<Result<_>>()?;
    levels.cells_over(&found).at(document.key(key))?;
    Ok(found)
}

impl File {
    pub fn start(&self, document: &Document) -> Result<State> {
        let levels = self.levels.iter().map(|level| Level::new(&level.name, &level.types));
        let levels = Levels::new(Vec::from_iter(levels)).at(document.key("levels"))?;
        if self.levels.iter().any(|level| level.composition.is_some() || level.parents.is_some()) {
            return Ok(self.factored(levels, document)?.into());
        }
        let too_large = |error| {
            document.error(
                "levels",
                format!("{error}; give each level a `composition`, which needs no joint table"),
            )
        };
        let cells = levels.cells().map_err(too_large)?;
        evo_mls::Error::check_size("levels in a joint table", levels.len(), MAX_NESTING)
            .map_err(too_large)?;
        let weights = match &self.initial {
            Some(nested) => {
                flatten(nested, &levels, &Vec::from_iter(0..levels.len()), "initial", document)?
            }
            None => vec![1.0; cells],
        };
        Ok(JointPopulation::new(levels, &weights).at(document.key("initial"))?.into())
    }

    fn factored(&self, levels: Levels, document: &Document) -> Result<Factored> {
        if self.initial.is_some() {
            return Err(document.error(
                "initial",
                "give either it, or `parents` and `composition` for the levels",
            ));
        }
        let parents_of = |(index, level): (usize, &LevelSection)| match &level.parents {
            Some(names) => {
                find_levels(names, &levels, &format!("levels[{index}].parents"), document)
            }
            None => Ok(Vec::from_iter(index.checked_sub(1))),
        };
        let parents: Vec<_> =
            self.levels.iter().enumerate().map(parents_of).collect::<Result<_>>()?;
        let graph = Graph::new(parents).map_err(|error| {
            document.error(
                "levels",
                format!("{error}; without `parents`, a level has the one before it"),
            )
        })?;
        let composition = |(index, level): (usize, &LevelSection)| {
            let key = &format!("levels[{index}].composition");
            let missing = || {
                document.error(
                    key,
                    "it is missing; with `parents` or a `composition`, every level needs one",
                )
            };
            let family = [&graph.parents()[index][..], &[index]].concat();
            let shares = flatten(
                level.composition.as_ref().ok_or_else(missing)?,
                &levels,
                &family,
                key,
                document,
            )?;
            let rows: Vec<&[f64]> = shares.chunks(level.types.len()).collect();
            StochasticMatrix::new(&rows).at(document.key(key))
        };
        let compositions: Vec<_> =
            self.levels.iter().enumerate().map(composition).collect::<Result<_>>()?;
        Factored::new(levels, graph, &compositions).at(document.key("levels"))
    }
}
