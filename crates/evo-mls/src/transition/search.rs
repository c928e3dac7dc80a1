//! The grouping of the types with the highest evidence.
//!
//! The evidence is a sum over the groups, so each group is scored on its own.

use evo_core::fitness::Series;
use evo_core::{Error, Reason, Result, log_add_exp, log_sum_exp, parallel};

use super::pooling::{Payoffs, Pool};
use super::{Grouping, Structure};
use crate::factor::same_log;

/// Up to this many types, every grouping is considered.
pub const MAX_EXHAUSTIVE_TYPES: usize = 12;

/// The most types among which a grouping is sought.
pub const MAX_SEARCH_TYPES: usize = 500;

/// The best grouping that was found.
#[derive(Clone, Debug, PartialEq)]
pub struct BestGrouping {
    /// The collectives and the free types.
    pub grouping: Grouping,
    /// Its log Bayes factor against a population of free types. It is 0 if no grouping pays.
    pub log_bayes_factor: f64,
    /// False if the search was greedy, and may have missed a better grouping.
    pub exhaustive: bool,
}

impl Structure<Series> {
    /// Finds the grouping whose [pooled](Self::pooled) structure has the highest evidence. Ties stay free.
    ///
    /// Past [`MAX_EXHAUSTIVE_TYPES`], it joins the most profitable pair of groups until one group is left, and
    /// keeps the best stage.
    #[doc(alias("structure learning", "model search"))]
    pub fn best_grouping(&self, synergy: f64) -> Result<BestGrouping> {
        let types = self.initial.len();
        Error::check_size("types to group", types, MAX_SEARCH_TYPES)?;
        let payoffs = Payoffs::new(self, synergy)?;
        let free: Vec<Pool> = (0..types).map(|member| payoffs.alone(member)).collect();
        let exhaustive = types <= MAX_EXHAUSTIVE_TYPES;
        let groups =
            if exhaustive { by_subsets(&payoffs, &free) } else { by_joining(&payoffs, free) };
        let grouping = Grouping::new(types, &groups)?;
        let generations = self.fitness.logs().len();
        let grouped = self.pooled(&grouping, synergy)?.log_evidence(generations)?;
        if grouped == f64::NEG_INFINITY {
            return Err(
                Reason::NoViableChoice.error("the population dies out under every grouping")
            );
        }
        let log_bayes_factor = grouped - self.log_evidence(generations)?;
        Ok(BestGrouping { grouping, log_bayes_factor, exhaustive })
    }
}

fn beats(score: f64, best: f64) -> bool {
    score > best && !same_log(score, best)
}

/// Dynamic programming over sets of types, each held as a bit mask.
fn by_subsets(payoffs: &Payoffs, free: &[Pool]) -> Vec<Vec<usize>> {
    let all = (1usize << free.len()) - 1;
    let mut scores = vec![0.0; all + 1];
    let mut stack: Vec<(usize, Pool)> =
        free.iter().enumerate().map(|(member, pool)| (1 << member, pool.clone())).collect();
    while let Some((set, pool)) = stack.pop() {
        scores[set] = payoffs.log_descendants(&pool);
        let later = free.iter().enumerate().skip(set.ilog2() as usize + 1);
        stack.extend(later.map(|(member, other)| (set | 1 << member, pool.joined(other))));
    }
    // For each set: the score of its best partition, and the group in it that holds the lowest member.
    let mut best = vec![(f64::NEG_INFINITY, 0); all + 1];
    for set in 1..=all {
        let lowest = 1 << set.trailing_zeros();
        let with = |group: usize| (log_add_exp(scores[group], best[set ^ group].0), group);
        let others = set ^ lowest;
        let next = |&part: &usize| (part != others).then(|| part.wrapping_sub(others) & others);
        let candidates = std::iter::successors(Some(0), next).map(|part| with(part | lowest));
        best[set] = candidates.fold(with(lowest), |a, b| if beats(b.0, a.0) { b } else { a });
    }
    let (mut groups, mut left) = (Vec::new(), all);
    while left > 0 {
        let group = best[left].1;
        groups.push((0..free.len()).filter(|member| group >> member & 1 == 1).collect());
        left ^= group;
    }
    groups
}

struct Group {
    members: Vec<usize>,
    pool: Pool,
    score: f64,
    /// The [`profit`] of joining each earlier group.
    profits: Vec<(bool, f64)>,
}

/// Orders joins: those that pay by the log of their gain, and then the others by the log of their ratio.
fn profit(together: f64, apart: f64) -> (bool, f64) {
    if beats(together, apart) {
        (true, together + (-(apart - together).exp()).ln_1p())
    } else {
        (false, if together == apart { 0.0 } else { together - apart })
    }
}

/// It goes on through joins that lose, because three types may pay where no two do.
fn by_joining(payoffs: &Payoffs, free: Vec<Pool>) -> Vec<Vec<usize>> {
    let add = |groups: &mut Vec<Group>, members: Vec<usize>, pool: Pool| {
        let score = payoffs.log_descendants(&pool);
        let profits = parallel::map(groups.iter(), |other| {
            let together = payoffs.log_descendants(&pool.joined(&other.pool));
            profit(together, log_add_exp(score, other.score))
        });
        groups.push(Group { members, pool, score, profits });
    };
    let mut groups = Vec::new();
    free.into_iter().enumerate().for_each(|(member, pool)| add(&mut groups, vec![member], pool));
    let (mut best_score, mut best) = (f64::NEG_INFINITY, Vec::new());
    loop {
        let score = log_sum_exp(&groups.iter().map(|group| group.score).collect::<Vec<_>>());
        if beats(score, best_score) {
            (best_score, best) =
                (score, groups.iter().map(|group| group.members.clone()).collect());
        }
        let pairs = groups.iter().enumerate().flat_map(|(later, group)| {
            group.profits.iter().enumerate().map(move |(earlier, profit)| (profit, later, earlier))
        });
        let Some((_, later, earlier)) = pairs.reduce(|a, b| if b.0 > a.0 { b } else { a }) else {
            return best;
        };
        let [a, b] = [later, earlier].map(|index| {
            groups[index + 1..].iter_mut().for_each(|group| _ = group.profits.remove(index));
            groups.remove(index)
        });
        add(&mut groups, [a.members, b.members].concat(), a.pool.joined(&b.pool));
    }
}
