//! A multilevel scenario, read and checked.

use evo_mls::{FitnessFactors, Levels, Simulation, State};
use evo_table::Document;
use evo_text::{Locate, Result};
use serde_json::Value;

use super::file::{File, FrozenSection, find_levels};
use super::nested::flatten;
use super::transition::Transition;
use crate::sections::{Data, Environment, FitnessSection, Form, MutationSection};
use crate::setting::Setting;

pub struct Scenario<'a> {
    pub document: &'a Document,
    pub generations: usize,
    pub(super) start: State,
    parts: Vec<Part>,
    /// Each with its key and its level.
    mutations: Vec<(String, usize, MutationSection)>,
    /// The trait of each type of individual, or of each cell.
    pub(super) values: Option<Vec<f64>>,
    pub(super) frozen: Vec<Question>,
    pub(super) transition: Option<Transition>,
}

/// One factor of the fitness.
struct Part {
    over: Vec<usize>,
    environment: Environment,
}

/// A [`FrozenSection`] whose levels have been found.
pub(super) struct Question {
    pub names: FrozenSection,
    pub levels: Vec<usize>,
    pub across: Vec<usize>,
    pub given: Vec<usize>,
}

impl<'a> Scenario<'a> {
    pub fn load(setting: &Setting<'a>) -> Result<Self> {
        let document = setting.document;
        let file: File = document.parse_toml()?;
        let mut start = file.start(document)?;
        let levels = start.levels();
        let individuals =
            file.mutation.map(|section| ("mutation".into(), levels.len() - 1, section));
        let mut mutations = Vec::from_iter(individuals);
        for (name, section) in file.mutation_of {
            let key = format!("mutation_of.{name}");
            let level = find_levels([name], levels, &key, document)?[0];
            mutations.push((key, level, section));
        }
        let part = |section, over: Option<Vec<usize>>| {
            let level = over.iter().flatten().last().copied().unwrap_or(levels.len() - 1);
            let mutation = mutations.iter().find(|mutation| mutation.1 == level);
            Part::read(section, over, levels, mutation.map(|mutation| &mutation.2), setting)
        };
        let mut parts =
            Vec::from_iter(file.fitness.map(|section| part(section, None)).transpose()?);
        for (names, section) in file.fitness_of {
            let key = format!("fitness_of.{names}");
            let over = find_levels(names.split(',').map(str::trim), levels, &key, document)?;
            parts.push(part(section, Some(over)).within(format!("in `{key}`"))?);
        }
        let lengths = parts.iter().map(|part| &part.environment);
        let generations = lengths
            .min_by_key(|environment| environment.fitness().generations().unwrap_or(usize::MAX))
            .ok_or_else(|| {
                document.error("fitness", "it is missing; give [fitness] or [fitness_of.LEVEL]")
            })?
            .generations(file.generations, document)?;
        let transition =
            match (file.transition, &parts[..]) {
                (None, _) => None,
                (Some(section), [part]) if levels.len() == 1 && mutations.is_empty() => {
                    let (transition, both) =
                        section.build(&start, &part.environment.form, generations, document)?;
                    start = both.into();
                    Some(transition)
                }
                _ => return Err(document.error(
                    "transition",
                    "it takes one level, which lists the free types, one fitness and no mutation",
                )),
            };
        let levels = start.levels();
        let values = file.values.map(|values| read_trait(&values, levels, document)).transpose()?;
        let question = |(index, names): (usize, FrozenSection)| {
            let find = |names: &[String]| {
                find_levels(names, levels, &format!("frozen[{index}]"), document)
            };
            find(&[&names.levels[..], &names.across, &names.given].concat())?;
            Ok(Question {
                levels: find(&names.levels)?,
                across: find(&names.across)?,
                given: find(&names.given)?,
                names,
            })
        };
        let frozen = file.frozen.into_iter().enumerate().map(question).collect::<Result<_>>()?;
        Ok(Self { document, generations, start, parts, mutations, values, frozen, transition })
    }

    /// The data, if the growth of the population is their probability.
    pub fn data(&self) -> Option<&Data> {
        let is_scaled =
            self.transition.as_ref().is_some_and(|transition| transition.synergy != 1.0);
        match &self.parts[..] {
            [part] if !is_scaled => part.environment.data.as_ref(),
            _ => None,
        }
    }

    pub fn has_same_fitness(&self, other: &Self) -> bool {
        let is_same =
            |(a, b): (&Part, &Part)| a.over == b.over && a.environment.form == b.environment.form;
        self.levels().sizes() == other.levels().sizes()
            && self.parts.len() == other.parts.len()
            && self.parts.iter().zip(&other.parts).all(is_same)
            && self.transition.as_ref().map(|own| &own.fitness)
                == other.transition.as_ref().map(|own| &own.fitness)
    }

    pub fn log_evidence(&self) -> Result<f64> {
        let mut run = self.simulation()?;
        (0..self.generations).try_for_each(|_| run.step().map(drop)).at(self.document)?;
        Ok(run.log_evidence())
    }

    pub(super) fn levels(&self) -> &Levels {
        self.start.levels()
    }

    pub(super) fn has_mutation(&self) -> bool {
        !self.mutations.is_empty()
    }

    pub(super) fn simulation(&self) -> Result<Simulation> {
        let none = FitnessFactors::new(self.levels());
        let times =
            |fitness: FitnessFactors, Part { over, environment }: &Part| match &environment.form {
                Form::Constant(constant) => fitness.times(over, constant.clone()),
                Form::Series(series) => fitness.times(over, series.clone()),
                Form::Group(game) => fitness.times(over, game.clone()),
                Form::Game(payoff) => fitness.times(over, payoff.clone()),
            };
        let fitness = match &self.transition {
            Some(transition) => none.times(&[0, 1], transition.fitness.clone())?,
            None => self.parts.iter().try_fold(none, times)?,
        };
        let order = self.mutations.first().map(|mutation| mutation.2.order).unwrap_or_default();
        let mut run = Simulation::new(self.start.clone(), fitness)?.with_order(order);
        for (key, level, section) in &self.mutations {
            if section.order != order {
                return Err(self.document.error(key, "every mutation must have the same `order`"));
            }
            let (name, types) = (&self.levels()[*level].name, self.levels().sizes()[*level]);
            let mutation =
                section.build(types).within(format!("at level `{name}`, of {types} types"));
            run = run.with_mutation(*level, mutation.at(self.document.key(key))?)?;
        }
        Ok(run)
    }
}

impl Part {
    /// Without `over` it is the fitness of the cells or, if it has that many types, of the individuals.
    fn read(
        section: FitnessSection<Value>,
        over: Option<Vec<usize>>,
        levels: &Levels,
        mutation: Option<&MutationSection>,
        setting: &Setting,
    ) -> Result<Self> {
        let (last, document) = (levels.len() - 1, setting.document);
        let whole = over.clone().unwrap_or_else(|| (0..=last).collect());
        let section = section.flatten(|key, row| flatten(&row, levels, &whole, key, document))?;
        let environment = section.build(mutation, setting)?;
        let choices = if over.is_some() { vec![whole] } else { vec![whole, vec![last]] };
        let fits = |over: &&Vec<usize>| levels.cells_over(over) == Ok(environment.types);
        let Some(over) = choices.iter().find(fits).cloned() else {
            let size = |&level: &usize| {
                format!("{} of level `{}`", levels.sizes()[level], levels[level].name)
            };
            let mut sizes: Vec<_> = choices
                .iter()
                .map(|over| Vec::from_iter(over.iter().map(size)).join(" × "))
                .collect();
            sizes.dedup();
            let problem = format!(
                "it has {} types, and not the {}",
                environment.types,
                sizes.join(", or the ")
            );
            return Err(document.error(environment.key, problem));
        };
        Ok(Self { over, environment })
    }
}

fn read_trait(values: &Value, levels: &Levels, document: &Document) -> Result<Vec<f64>> {
    let first = if values[0].is_array() { 0 } else { levels.len() - 1 };
    flatten(values, levels, &Vec::from_iter(first..levels.len()), "trait", document)
}
