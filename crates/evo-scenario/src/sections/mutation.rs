//! The `[mutation]` section of a scenario.

use evo_core::{Mutation, Order, Simplex, StochasticMatrix};
use evo_hmm::Genome;
use evo_hmm::mechanism::{Flip, HouseOfCards, Sites, Sparse, Stepwise, Uniform};
use evo_text::{Locate, Result, bail, ensure};
use serde::Deserialize;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MutationSection {
    #[serde(default)]
    pub order: Order,
    mechanism: Option<Mechanism>,
    matrix: Option<StochasticMatrix>,
    rate: Option<f64>,
    back_rate: Option<f64>,
    sites: Option<usize>,
    rates: Option<Vec<f64>>,
    mutants: Option<Vec<f64>>,
    steps: Option<Vec<(isize, f64)>>,
    mutations: Option<Vec<(usize, usize, f64)>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mechanism {
    Matrix,
    Uniform,
    HouseOfCards,
    Stepwise,
    Sparse,
    Sites,
    #[serde(alias = "hamming-classes")]
    Classes,
}

impl Mechanism {
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Matrix => &["matrix"],
            Self::Uniform => &["rate"],
            Self::HouseOfCards => &["rate", "mutants"],
            Self::Stepwise => &["rate", "steps"],
            Self::Sparse => &["mutations"],
            Self::Sites => &["sites", "rate", "rates", "back_rate"],
            Self::Classes => &["sites", "rate", "back_rate"],
        }
    }
}

impl MutationSection {
    /// The mechanism as the section describes it.
    pub fn build(&self, types: usize) -> Result<Box<dyn Mutation>> {
        let mutation: Box<dyn Mutation> = match (self.mechanism()?, self) {
            (_, Self { matrix: Some(matrix), .. }) => {
                matrix.check_square()?;
                Box::new(matrix.clone())
            }
            (_, Self { mutations: Some(list), .. }) => Box::new(Sparse::new(types, list)?),
            (_, Self { steps: Some(steps), .. }) => Box::new(Stepwise::with_steps(types, steps)?),
            (_, Self { rates: Some(rates), .. }) => {
                let flips: Result<Vec<_>, _> = rates.iter().map(|&rate| self.flip(rate)).collect();
                Box::new(Sites::with_flips(flips?)?)
            }
            (Mechanism::Matrix, _) => bail!(Invalid, "`matrix` is missing"),
            (Mechanism::Sparse, _) => {
                bail!(Invalid, "`mutations` is missing: a list of [parent, offspring, probability]")
            }
            _ => self.family(types)?(self.rate.ok_or("`rate` is missing")?)?,
        };
        check_types(mutation.types(), types)?;
        Ok(mutation)
    }

    /// The mechanism at any rate, for those that have one rate to vary.
    pub fn family(
        &self,
        types: usize,
    ) -> Result<impl Fn(f64) -> evo_core::Result<Box<dyn Mutation>> + Sync> {
        let (mechanism, genome) = (self.mechanism()?, self.genome()?);
        ensure!(
            mechanism.keys().contains(&"rate") && self.steps.is_none() && self.rates.is_none(),
            Invalid,
            "there is no single rate to vary; name the mechanism uniform, house-of-cards, stepwise, sites or \
             classes, without `steps` or `rates`"
        );
        check_types(genome.map_or(types, Genome::types), types)?;
        let mutants = match (&self.mutants, mechanism) {
            (Some(weights), _) => Some(Simplex::from_weights(&**weights).within("in `mutants`")?),
            (None, Mechanism::HouseOfCards) => Some(Simplex::uniform(types)?),
            _ => None,
        };
        check_types(mutants.as_ref().map_or(types, |mutants| mutants.len()), types)?;
        Ok(move |rate| {
            Ok::<Box<dyn Mutation>, _>(match (genome, &mutants) {
                (Some(genome), _) => genome.mutation(self.flip(rate)?)?,
                (_, Some(mutants)) => Box::new(HouseOfCards::new(mutants.clone(), rate)?),
                _ if mechanism == Mechanism::Stepwise => Box::new(Stepwise::new(types, rate)?),
                _ => Box::new(Uniform::new(types, rate)?),
            })
        })
    }

    /// The one rate, if it is given.
    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    /// The genome, for the mechanisms that have one.
    pub fn genome(&self) -> Result<Option<Genome>> {
        let listed = self.rates.as_ref().map(Vec::len);
        if let (Some(sites), Some(listed)) = (self.sites, listed) {
            ensure!(
                sites == listed,
                Invalid,
                "`rates` has {listed} values, but there are {sites} sites"
            );
        }
        let sites = || self.sites.or(listed).ok_or("`sites` is missing: the length of the genome");
        Ok(match self.mechanism()? {
            Mechanism::Sites => Some(Genome::genotypes(sites()?)?),
            Mechanism::Classes => Some(Genome::classes(sites()?)?),
            _ => None,
        })
    }

    fn flip(&self, rate: f64) -> evo_core::Result<Flip> {
        Flip::new(rate, self.back_rate.unwrap_or(rate))
    }

    /// The mechanism, once no key is left that it would ignore.
    fn mechanism(&self) -> Result<Mechanism> {
        let mechanism = self.mechanism.or(self.matrix.as_ref().map(|_| Mechanism::Matrix)).ok_or("give a `matrix`, or a `mechanism`: uniform, house-of-cards, stepwise, sparse, sites or classes",
        )?;
        let given = [
            ("matrix", self.matrix.is_some()),
            ("rate", self.rate.is_some()),
            ("back_rate", self.back_rate.is_some()),
            ("sites", self.sites.is_some()),
            ("rates", self.rates.is_some()),
            ("mutants", self.mutants.is_some()),
            ("steps", self.steps.is_some()),
            ("mutations", self.mutations.is_some()),
        ];
        for (key, _) in given.into_iter().filter(|&(_, is_given)| is_given) {
            let keys = mechanism.keys();
            ensure!(
                keys.contains(&key),
                Invalid,
                "`{key}` does not apply to this mechanism, which takes {}",
                keys.join(", ")
            );
            ensure!(
                self.rate.is_none() || !["rates", "steps"].contains(&key),
                Invalid,
                "give `rate` or `{key}`, not both"
            );
        }
        Ok(mechanism)
    }
}

fn check_types(in_mechanism: usize, in_fitness: usize) -> Result<()> {
    ensure!(
        in_mechanism == in_fitness,
        Invalid,
        "the mechanism has {in_mechanism} types, but the fitness has {in_fitness}"
    );
    Ok(())
}
