//! The keys under `[fitness]` that stand for a game: public goods, and diploids' genotypes.

use evo_core::Error as ModelError;
use evo_selection::{GroupGame, Payoff, PublicGoods, Reward};
use evo_text::{Result, bail, ensure};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PublicGoodsSection {
    players: usize,
    cost: Option<f64>,
    multiplier: Option<f64>,
    benefit: Option<f64>,
    threshold: Option<usize>,
    #[serde(default)]
    baseline: f64,
}

impl PublicGoodsSection {
    pub const TYPES: [&str; 2] = ["cooperator", "defector"];

    pub fn build(&self) -> Result<GroupGame> {
        let reward = match (self.multiplier, self.benefit) {
            (Some(factor), None) => Reward::Multiplied(factor),
            (None, Some(benefit)) => Reward::Fixed(benefit),
            _ => bail!(
                Invalid,
                "give either a `multiplier` of the contributions, or a fixed `benefit`"
            ),
        };
        Ok(GroupGame::public_goods(&PublicGoods {
            players: self.players,
            cost: self.cost.unwrap_or(1.0),
            reward,
            threshold: self.threshold.unwrap_or(1),
            baseline: self.baseline,
        })?)
    }
}

/// The fitness of each pair of alleles.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list such as [AA, Aa, aa], or a square matrix")]
pub enum Genotypes {
    Listed(Vec<f64>),
    Matrix(Vec<Vec<f64>>),
}

impl Genotypes {
    /// Under random mating an allele meets another at random, so its fitness is its payoff in a symmetric game.
    pub fn build(&self) -> Result<Payoff> {
        let rows = match self {
            Self::Matrix(rows) => rows.clone(),
            Self::Listed(values) => {
                let alleles = (2 * values.len()).isqrt();
                ensure!(
                    alleles * (alleles + 1) == 2 * values.len(),
                    Invalid,
                    "{} values are not those of all genotypes: two alleles have 3, three have 6, and so on",
                    values.len()
                );
                let mut rows = vec![vec![0.0; alleles]; alleles];
                for ([first, second], &value) in pairs(alleles).zip(values) {
                    (rows[first][second], rows[second][first]) = (value, value);
                }
                rows
            }
        };
        let payoff = Payoff::new(&rows)?;
        for [first, second] in pairs(rows.len()) {
            let what = format!("the fitness of alleles {first} and {second}");
            ModelError::check_non_negative(&what, &[rows[first][second]])?;
            ensure!(
                rows[first][second] == rows[second][first],
                Invalid,
                "{what} differs between its two cells; the matrix must be symmetric"
            );
        }
        Ok(payoff)
    }
}

/// The genotypes of this many alleles, in the order in which they are listed.
pub fn pairs(alleles: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..alleles).flat_map(move |first| (first..alleles).map(move |second| [first, second]))
}
