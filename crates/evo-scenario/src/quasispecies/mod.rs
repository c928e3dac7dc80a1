//! Scenarios of the kind `quasispecies`.

use evo_analysis::Describe;
use evo_core::fitness::Constant;
use evo_core::{Order, Simplex};
use evo_hmm::{Genome, Quasispecies};
use evo_report::plot::{Axis, Figure, Mark, Panel, Scale};
use evo_report::{Listing, Report};
use evo_text::{Locate, Result, count, percent, readable};
use serde::{Deserialize, Serialize};

use crate::measures::{Measure, Measured};
use crate::sections::{LandscapeSection, MutationSection, TypeNames};
use crate::setting::Setting;

mod rates;

pub use rates::Rates;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    types: Option<Vec<String>>,
    fitness: FitnessSection,
    mutation: MutationSection,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FitnessSection {
    constant: Option<Vec<f64>>,
    landscape: Option<LandscapeSection>,
}

/// A constant environment, and how its population mutates.
pub struct World {
    pub fitness: Constant,
    pub genome: Option<Genome>,
    pub mutation: MutationSection,
    pub error_threshold: Option<f64>,
    pub names: TypeNames,
}

pub struct Balance {
    world: World,
    equilibrium: Quasispecies,
}

impl Balance {
    pub fn of(setting: &Setting) -> Result<Self> {
        let world = World::load(setting)?;
        let mutation = setting.at("mutation", world.mutation.build(world.types()))?;
        Ok(Self { equilibrium: Quasispecies::of(&world.fitness, &mutation)?, world })
    }
}

impl Describe for Balance {
    fn report(&self) -> Result<Report<'_>> {
        self.world.report(&self.equilibrium)
    }
}

impl World {
    fn load(setting: &Setting) -> Result<Self> {
        let document = setting.document;
        let Scenario { types: names, fitness, mutation } = document.parse_toml()?;
        let flips = mutation.genome().at(document.key("mutation"))?;
        let master = fitness.landscape.as_ref().and_then(LandscapeSection::master);
        let (fitness, genome) = match (fitness.constant, fitness.landscape) {
            (Some(values), None) => {
                (Constant::new(values).at(document.key("fitness.constant"))?, flips)
            }
            (None, Some(landscape)) => {
                let (fitness, genome) = landscape.build(Some(&mutation), setting)?;
                (fitness, Some(genome))
            }
            _ => {
                return Err(document.error("fitness", "give either `constant` or `landscape`"));
            }
        };
        let names = TypeNames::new(names, genome, fitness.logs().len(), document)?;
        let error_threshold =
            flips.zip(master).and_then(|(genome, master)| genome.error_threshold(master));
        Ok(Self { fitness, genome, mutation, error_threshold, names })
    }

    pub fn types(&self) -> usize {
        self.fitness.logs().len()
    }

    /// The equilibrium at the phase that the scenario's order shows.
    pub fn population<'a>(&self, equilibrium: &'a Quasispecies) -> &'a Simplex {
        match self.mutation.order {
            Order::SelectFirst => &equilibrium.frequencies,
            Order::MutateFirst => &equilibrium.selected,
        }
    }

    /// A population by Hamming distance if there is a genome, and else by type.
    pub fn grouped(&self, population: &Simplex) -> evo_core::Result<Simplex> {
        self.genome.map_or_else(|| Ok(population.clone()), |genome| genome.by_distance(population))
    }

    /// The names of what [`Self::grouped`] gives.
    pub fn groups(&self) -> impl Iterator<Item = String> {
        let name = |group| {
            self.genome.map_or_else(|| self.names.get(group), |_| format!("distance {group}"))
        };
        (0..self.genome.map_or(self.types(), |genome| genome.sites() + 1)).map(name)
    }

    pub fn threshold_sentence(&self) -> Option<String> {
        let say = |rate| {
            format!(
                "Without back mutation, the error threshold is at a rate of {}.",
                readable(rate)
            )
        };
        self.error_threshold.map(say)
    }

    fn report<'a>(&'a self, equilibrium: &'a Quasispecies) -> Result<Report<'a>> {
        let population = self.population(equilibrium);
        let grouped = [self.grouped(population)?, self.grouped(&equilibrium.ancestors)?];
        let (commonest, ancestor) = (population.mode(), equilibrium.ancestors.mode());
        let by_type = || {
            let label =
                if self.genome.is_some_and(Genome::is_pooled) { "distance" } else { "type" };
            let header = [label, "fitness", "frequency", "ancestors", "reproductive_value"];
            Listing::new(header, self.types(), move |index, row| {
                row.text(self.names.get(index)).number(self.fitness.logs()[index].exp());
                row.number(population[index]).number(equilibrium.ancestors[index]);
                row.number(equilibrium.reproductive_values[index]);
            })
        };
        let mut report = Report::new(format!("Quasispecies of {}", count(self.types(), "type")))
            .say(format!(
                "Mean fitness at equilibrium is {}.",
                readable(equilibrium.mean_fitness())
            ))
            .say(format!(
                "The commonest type is {} ({}); among distant ancestors it is {} ({}).",
                self.names.get(commonest),
                percent(population[commonest]),
                self.names.get(ancestor),
                percent(equilibrium.ancestors[ancestor])
            ))
            .say_all(self.threshold_sentence());
        if self.genome.is_some_and(|genome| !genome.is_pooled()) {
            let [now, before] = grouped.clone();
            report = report.table(Listing::new(
                ["distance", "frequency", "ancestors"],
                now.len(),
                move |distance, row| {
                    row.integer(distance).number(now[distance]).number(before[distance]);
                },
            ));
        }
        let json = Json {
            types: &self.names,
            frequencies: population,
            ancestors: &equilibrium.ancestors,
            reproductive_values: &equilibrium.reproductive_values,
            by_distance: self.genome.map(|_| grouped[0].clone()),
            mean_fitness: equilibrium.mean_fitness(),
            error_threshold: self.error_threshold,
        };
        Ok(report
            .table(by_type())
            .csv(by_type())
            .json(json)
            .figure(move || Ok(self.figure(&grouped))))
    }

    fn figure(&self, grouped: &[Simplex; 2]) -> Figure {
        let axis = match self.genome {
            Some(_) => Axis::new("mutated sites", Scale::Whole),
            None if !self.names.are_given() => Axis::new("type", Scale::Whole),
            None => Axis::new("type", Scale::Categories(self.names.iter().collect())),
        };
        let bars = |side: usize| {
            let top =
                |(index, &share): (usize, &f64)| [index as f64 + 0.4 * side as f64 - 0.2, share];
            Mark::Bars { tops: grouped[side].iter().enumerate().map(top).collect(), width: 0.4 }
                .of_type(side)
        };
        let panel = Panel::new(axis, Axis::new("share", Scale::Percent)).layers([bars(0), bars(1)]);
        Figure::new("The quasispecies and its ancestors", [panel])
            .types(["population", "distant ancestors"])
            .caption(
                "The ancestors are the lineages that selection kept: the smoothed distribution.",
            )
    }
}

#[derive(Serialize)]
struct Json<'a> {
    types: &'a TypeNames,
    frequencies: &'a Simplex,
    ancestors: &'a Simplex,
    reproductive_values: &'a Simplex,
    by_distance: Option<Simplex>,
    mean_fitness: f64,
    error_threshold: Option<f64>,
}

impl Measured for Balance {
    fn measures(&self) -> Vec<Measure> {
        let Self { world, equilibrium } = self;
        let shares = |outcome, population| {
            let grouped = world.grouped(population).map(Vec::from).unwrap_or_default();
            Measure::shares(outcome, world.groups(), &grouped)
        };
        vec![
            shares("frequency", world.population(equilibrium)),
            shares("ancestors", &equilibrium.ancestors),
            Measure::single("mean_fitness", equilibrium.mean_fitness()),
        ]
    }
}
