//! The `landscape` key of `[fitness]`.

use std::path::PathBuf;

use evo_core::fitness::Constant;
use evo_hmm::Genome;
use evo_table::Table;
use evo_text::{Result, bail, ensure};
use serde::Deserialize;

use super::MutationSection;
use crate::setting::Setting;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LandscapeSection {
    shape: Shape,
    sites: Option<usize>,
    master: Option<f64>,
    cost: Option<f64>,
    costs: Option<Vec<f64>>,
    data: Option<PathBuf>,
    others: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Shape {
    SinglePeak,
    Additive,
    Multiplicative,
    Table,
}

impl LandscapeSection {
    /// The fitness, and the genome that names its types. An error names the file and the key.
    pub fn build(
        &self,
        mutation: Option<&MutationSection>,
        setting: &Setting,
    ) -> Result<(Constant, Genome)> {
        let of_mutation =
            setting.at("mutation", mutation.map(MutationSection::genome).transpose())?;
        let genome = setting.at("fitness.landscape", self.genome(of_mutation.flatten()))?;
        Ok((setting.at("fitness.landscape", self.fitness(genome, setting))?, genome))
    }

    /// The fitness of a single peak.
    pub fn master(&self) -> Option<f64> {
        self.master
    }

    fn genome(&self, of_mutation: Option<Genome>) -> Result<Genome> {
        match (of_mutation, self.sites) {
            (Some(genome), Some(sites)) if sites != genome.sites() => {
                bail!(Invalid, "it has {sites} sites, but the mutation has {}", genome.sites())
            }
            (Some(genome), _) => Ok(genome),
            (None, Some(sites)) => Ok(Genome::genotypes(sites)?),
            (None, None) => {
                bail!(
                    Invalid,
                    "give `sites`, here or in a mutation by the mechanism sites or classes"
                )
            }
        }
    }

    fn fitness(&self, genome: Genome, setting: &Setting) -> Result<Constant> {
        let has_costs = [Shape::Additive, Shape::Multiplicative].contains(&self.shape);
        for (key, is_given, applies) in [
            ("master", self.master.is_some(), self.shape == Shape::SinglePeak),
            ("cost", self.cost.is_some(), has_costs),
            ("costs", self.costs.is_some(), has_costs),
            ("data", self.data.is_some(), self.shape == Shape::Table),
            ("others", self.others.is_some(), self.shape == Shape::Table),
        ] {
            ensure!(applies || !is_given, Invalid, "`{key}` does not apply to this shape");
        }
        let costs = || match (&self.costs, self.cost) {
            (None, Some(cost)) => Ok(vec![cost]),
            (Some(_), None) if genome.is_pooled() => {
                bail!(Invalid, "the sites of Hamming classes are alike, so give one `cost`")
            }
            (Some(costs), None) if costs.len() == genome.sites() => Ok(costs.clone()),
            _ => bail!(
                Invalid,
                "give one `cost` for all sites, or `costs` with one for each of the {}",
                genome.sites()
            ),
        };
        Ok(match self.shape {
            Shape::SinglePeak => genome
                .single_peak(self.master.ok_or("`master` is missing: the fitness of the peak")?)?,
            Shape::Additive => genome.additive(&costs()?)?,
            Shape::Multiplicative => genome.multiplicative(&costs()?)?,
            Shape::Table => {
                let path = self.data.as_ref().ok_or("`data` is missing: the file of the table")?;
                genome.tabulated(&entries(&setting.table(path)?, genome)?, self.others)?
            }
        })
    }
}

fn entries(table: &Table, genome: Genome) -> Result<Vec<(usize, f64)>> {
    let sites = genome.sites();
    let (names, problem) = if genome.is_pooled() {
        (table.column("distance")?, format!("is not a whole number from 0 to {sites}"))
    } else {
        (
            table.column("genotype")?,
            format!("is not {sites} digits, each 0 or 1; keep the leading zeros"),
        )
    };
    let fitness = table.column("fitness")?;
    let entry = |(row, value): (usize, f64)| {
        let index = genome.index(&names.cell(row)).ok_or_else(|| names.error(row, &*problem))?;
        if value >= 0.0 {
            Ok((index, value))
        } else {
            Err(fitness.error(row, "is not a fitness; give a number of at least 0"))
        }
    };
    fitness.numbers()?.into_iter().enumerate().map(entry).collect()
}
