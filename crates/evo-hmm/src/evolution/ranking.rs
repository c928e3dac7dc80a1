use evo_core::sorting::SortByNumber;
use evo_core::{Error, Result, Simplex};

/// One contender's place in a ranking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rank {
    /// Where it stood in the list that was ranked.
    pub index: usize,
    /// The log of its growth. Read as inference, of its marginal likelihood.
    pub log_evidence: f64,
    /// Its final share of one population in which all compete. Read as inference, its posterior probability.
    pub probability: f64,
}

/// Orders contenders by log evidence, best first, and equals as they were listed. `prior` holds their starting shares.
///
/// The shares are probabilities of models only if each fitness is a likelihood of the same data, or all have one fitness.
#[doc(alias("compare", "model selection", "Bayes factor"))]
pub fn rank(log_evidence: &[f64], prior: &Simplex) -> Result<Vec<Rank>> {
    Error::check_shape("the number of contenders", prior.len(), log_evidence.len())?;
    let mut shares = prior.to_log();
    shares.reweight(log_evidence)?;
    let shares = shares.to_simplex();
    let place =
        |index| Rank { index, log_evidence: log_evidence[index], probability: shares[index] };
    let mut ranking: Vec<Rank> = (0..prior.len()).map(place).collect();
    ranking.sort_by_number(|ranked| -ranked.log_evidence);
    Ok(ranking)
}
