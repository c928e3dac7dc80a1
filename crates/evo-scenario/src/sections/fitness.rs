//! The `[fitness]` section of a scenario.

use std::path::PathBuf;

use evo_analysis::Emissions;
use evo_core::fitness::{Constant, Fitness, Payoff, Series};
use evo_core::{Error as ModelError, Result as CoreResult};
use evo_hmm::Genome;
use evo_selection::GroupGame;
use evo_table::Document;
use evo_text::{Locate, Result};
use serde::Deserialize;

use super::data::Data;
use super::games::{Genotypes, PublicGoodsSection};
use super::rows::{InlineRows, inline_table};
use super::{LandscapeSection, MutationSection, clock};
use crate::setting::Setting;

const GENOTYPES: &str = "fitness.genotypes";
const PUBLIC_GOODS: &str = "fitness.public_goods";

/// `Row` holds a value for each type.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FitnessSection<Row = Vec<f64>> {
    constant: Option<Row>,
    series: Option<Vec<Row>>,
    payoff: Option<Vec<Vec<f64>>>,
    players: Option<usize>,
    public_goods: Option<PublicGoodsSection>,
    genotypes: Option<Genotypes>,
    data: Option<PathBuf>,
    rows: Option<InlineRows>,
    emissions: Option<Emissions>,
    generation: Option<String>,
    landscape: Option<LandscapeSection>,
    intensity: Option<f64>,
}

/// What selects in a scenario.
pub struct Environment {
    pub form: Form,
    pub types: usize,
    /// The key that gave it, for messages.
    pub key: &'static str,
    /// What the fitness is a likelihood of.
    pub data: Option<Data>,
    /// What names the types of a landscape.
    pub genome: Option<Genome>,
}

#[derive(PartialEq)]
pub enum Form {
    /// In continuous time, its logs are the growth rates.
    Constant(Constant),
    Series(Series),
    Game(Payoff),
    Group(GroupGame),
}

impl Environment {
    pub fn fitness(&self) -> &(dyn Fitness + Sync) {
        match &self.form {
            Form::Constant(constant) => constant,
            Form::Series(series) => series,
            Form::Game(payoff) => payoff,
            Form::Group(game) => game,
        }
    }

    /// The length of a run: as the scenario gives it, or else the environment's.
    pub fn generations(&self, given: Option<usize>, document: &Document) -> Result<usize> {
        match (given, self.fitness().generations()) {
            (Some(given), Some(length)) if given > length => {
                let problem =
                    format!("{given} is more than the {length} that `{}` covers", self.key);
                Err(document.error("generations", problem))
            }
            (given, length) => clock::generations(given.or(length), document),
        }
    }

    /// Whether the types are alleles, which selection meets in pairs.
    pub fn is_diploid(&self) -> bool {
        self.key == GENOTYPES
    }

    /// The names of the types, where the fitness implies them.
    pub fn type_names(&self) -> Option<Vec<String>> {
        (self.key == PUBLIC_GOODS).then(|| PublicGoodsSection::TYPES.map(String::from).into())
    }
}

impl<Row> FitnessSection<Row> {
    /// Turns each row into a list. `flatten` is also given the row's key.
    pub fn flatten(
        self,
        flatten: impl Fn(&str, Row) -> Result<Vec<f64>>,
    ) -> Result<FitnessSection> {
        let Self { payoff, data, rows, emissions, generation, landscape, intensity, .. } = self;
        let constant = self.constant.map(|row| flatten("fitness.constant", row)).transpose()?;
        let row = |(index, row)| flatten(&format!("fitness.series[{index}]"), row);
        let series =
            self.series.map(|rows| rows.into_iter().enumerate().map(row).collect()).transpose()?;
        Ok(FitnessSection {
            constant,
            series,
            payoff,
            players: self.players,
            public_goods: self.public_goods,
            genotypes: self.genotypes,
            data,
            rows,
            emissions,
            generation,
            landscape,
            intensity,
        })
    }
}

impl FitnessSection {
    /// The fitness of each generation. A landscape takes its genome from the mutation.
    pub fn build(
        &self,
        mutation: Option<&MutationSection>,
        setting: &Setting,
    ) -> Result<Environment> {
        let document = setting.document;
        let key = self.key(document)?;
        let keyed = |error: ModelError| document.error(key, error);
        let (mut data, mut genome) = (None, None);
        let (types, form) = match self {
            Self { constant: Some(values), .. } => {
                (values.len(), Form::Constant(self.constant(values).map_err(keyed)?))
            }
            Self { series: Some(rows), .. } => {
                let series = self.series(rows, document)?;
                (series.types(), Form::Series(series))
            }
            Self { payoff: Some(rows), players: Some(players), .. } if *players != 2 => {
                self.in_groups(GroupGame::new(*players, rows).map_err(keyed)?).map_err(keyed)?
            }
            Self { public_goods: Some(goods), .. } => {
                self.in_groups(setting.at(key, goods.build())?).map_err(keyed)?
            }
            Self { genotypes: Some(genotypes), .. } => {
                let payoff = setting.at(key, genotypes.build())?;
                (payoff.rows().len(), Form::Game(payoff))
            }
            Self { payoff: Some(rows), .. } => {
                let plain = Payoff::new(rows).map_err(keyed)?;
                let game = self.intensity.into_iter().try_fold(plain, Payoff::exponential);
                (rows.len(), Form::Game(game.map_err(keyed)?))
            }
            Self { landscape: Some(landscape), .. } => {
                let (constant, named) = landscape.build(mutation, setting)?;
                (genome.insert(named).types(), Form::Constant(constant))
            }
            Self { emissions: Some(emissions), .. } => {
                let table = match &self.data {
                    Some(path) => setting.table(path),
                    None => inline_table(
                        "the rows",
                        self.rows.as_deref().unwrap_or_default(),
                        emissions,
                        &[self.generation.as_deref()],
                    ),
                };
                let read = table
                    .and_then(|table| Data::read(&table, emissions, self.generation.as_deref()));
                let read = setting.at(key, read)?;
                let series =
                    Series::from_batches(&emissions.family, &data.insert(read).observations);
                (emissions.types(), Form::Series(series.map_err(keyed)?))
            }
            _ => {
                return Err(
                    document.error(key, "it needs `emissions`: how likely each type makes a row")
                );
            }
        };
        Ok(Environment { form, types, key, data, genome })
    }

    /// The same in continuous time, where the values are growth rates and may be negative.
    pub fn build_rates(
        mut self,
        mutation: Option<&MutationSection>,
        setting: &Setting,
    ) -> Result<Environment> {
        let key = self.key(setting.document)?;
        if self.series.is_some() || self.emissions.is_some() {
            let problem =
                "a changing environment has a value for each generation, so it needs discrete time";
            return setting.at(key, Err(problem));
        }
        if self.constant.is_some() {
            self.intensity.get_or_insert(1.0);
        }
        let mut environment = self.build(mutation, setting)?;
        if let (Form::Constant(landscape), Some(_)) = (&mut environment.form, environment.genome) {
            let rates: Vec<f64> = landscape.logs().iter().map(|log| log.exp()).collect();
            *landscape = Constant::from_logs(rates)?;
        }
        Ok(environment)
    }

    /// The key of the one form that is given, once no key is left that it would ignore.
    fn key(&self, document: &Document) -> Result<&'static str> {
        let forms = [
            ("fitness.constant", self.constant.is_some()),
            ("fitness.series", self.series.is_some()),
            ("fitness.payoff", self.payoff.is_some()),
            (PUBLIC_GOODS, self.public_goods.is_some()),
            (GENOTYPES, self.genotypes.is_some()),
            ("fitness.data", self.data.is_some()),
            ("fitness.rows", self.rows.is_some()),
            ("fitness.landscape", self.landscape.is_some()),
        ];
        let given: Vec<&str> =
            forms.iter().filter(|(_, given)| *given).map(|(key, _)| *key).collect();
        let [key] = given[..] else {
            let problem = "give exactly one of `constant`, `series`, `payoff`, `public_goods`, `genotypes`, `data`, `rows` and `landscape`";
            return Err(document.error("fitness", problem));
        };
        let has_data = self.data.is_some() || self.rows.is_some();
        let takes_intensity = !has_data && self.landscape.is_none() && self.genotypes.is_none();
        for (other, is_given, applies) in [
            ("fitness.emissions", self.emissions.is_some(), has_data),
            ("fitness.generation", self.generation.is_some(), has_data),
            ("fitness.players", self.players.is_some(), self.payoff.is_some()),
            ("fitness.intensity", self.intensity.is_some(), takes_intensity),
        ] {
            if is_given && !applies {
                return Err(document.error(other, format!("it does not apply to `{key}`")));
            }
        }
        ModelError::check_non_negative("the selection intensity", self.intensity.as_slice())
            .at(document.key("fitness.intensity"))?;
        Ok(key)
    }

    fn in_groups(&self, game: GroupGame) -> CoreResult<(usize, Form)> {
        let game = self.intensity.into_iter().try_fold(game, GroupGame::exponential)?;
        Ok((game.types(), Form::Group(game)))
    }

    fn constant(&self, values: &[f64]) -> CoreResult<Constant> {
        match self.intensity {
            None => Constant::new(values),
            Some(intensity) => Constant::exponential(values, intensity),
        }
    }

    fn series(&self, rows: &[Vec<f64>], document: &Document) -> Result<Series> {
        let row = |(index, values): (usize, &Vec<f64>)| {
            ModelError::check_shape("the number of values", rows[0].len(), values.len())
                .and_then(|()| self.constant(values))
                .map_err(|error| document.error(&format!("fitness.series[{index}]"), error))
        };
        let rows: Vec<Constant> = rows.iter().enumerate().map(row).collect::<Result<_>>()?;
        Series::from_logs(&rows.iter().map(Constant::logs).collect::<Vec<_>>())
            .at(document.key("fitness.series"))
    }
}
