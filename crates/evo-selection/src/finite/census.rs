//! The summary of all replicates at one generation.

use evo_core::log_sum_exp;

use super::Replicates;

/// The state of a group of replicates, laid out as in the group.
pub(super) struct Snapshot {
    pub(super) counts: Vec<f64>,
    pub(super) log_evidence: Vec<f64>,
}

/// What the replicates look like after some generations. Those that have died out count only in the evidence.
#[derive(Clone, Debug, PartialEq)]
pub struct Census {
    /// The number of generations run.
    pub generation: usize,
    /// Each type's mean frequency.
    pub mean: Vec<f64>,
    /// For each of [`Replicates::quantiles`], each type's frequency, interpolated between replicates.
    pub quantiles: Vec<Vec<f64>>,
    /// For each type, the number of replicates that hold no other.
    pub fixed: Vec<usize>,
    /// The number of replicates in which no individual could reproduce.
    pub extinct: usize,
    /// The log of the replicates' mean growth, where growth is the product of each generation's mean fitness.
    ///
    /// Under Wright-Fisher with a fitness that ignores frequencies, this is a particle filter's evidence: the
    /// mean is unbiased for the infinite population's, at any size. Its log is biased downwards.
    #[doc(alias = "marginal likelihood")]
    pub log_evidence: f64,
    /// Each replicate, if [`Replicates::keep_replicates`] is set.
    pub replicates: Vec<Replicate>,
}

/// One finite population.
#[derive(Clone, Debug, PartialEq)]
pub struct Replicate {
    /// The individuals of each type. All are 0 if it has died out.
    pub counts: Vec<u64>,
    /// The log of the product of its mean fitnesses, which is `-inf` if it has died out.
    pub log_evidence: f64,
}

impl Census {
    /// At least one replicate is alive.
    pub(super) fn of(
        parts: &[&Snapshot],
        generation: usize,
        size: f64,
        options: &Replicates,
    ) -> Self {
        let types = parts[0].counts.len() / parts[0].log_evidence.len();
        let logs: Vec<f64> = parts.iter().flat_map(|part| &part.log_evidence).copied().collect();
        let extinct = logs.iter().filter(|&&log| log == f64::NEG_INFINITY).count();
        let mut census = Self {
            generation,
            mean: Vec::with_capacity(types),
            quantiles: vec![vec![0.0; types]; options.quantiles.len()],
            fixed: Vec::with_capacity(types),
            extinct,
            log_evidence: log_sum_exp(&logs) - (logs.len() as f64).ln(),
            replicates: Vec::new(),
        };
        let (mut counts, mut ranks) = (Vec::with_capacity(logs.len()), Ranks::default());
        for index in 0..types {
            counts.clear();
            for part in parts {
                let width = part.log_evidence.len();
                let own = &part.counts[index * width..][..width];
                if extinct == 0 {
                    counts.extend(own.iter().map(|&count| count as i64));
                } else {
                    let living =
                        own.iter().zip(&part.log_evidence).filter(|(_, log)| log.is_finite());
                    counts.extend(living.map(|(&count, _)| count as i64));
                }
            }
            census.mean.push(counts.iter().sum::<i64>() as f64 / (counts.len() as f64 * size));
            census.fixed.push(counts.iter().filter(|&&count| count == size as i64).count());
            if !options.quantiles.is_empty() {
                ranks.tally(&counts);
            }
            for (row, level) in census.quantiles.iter_mut().zip(&options.quantiles) {
                row[index] = ranks.quantile(&mut counts, *level) / size;
            }
        }
        if options.keep_replicates {
            census.replicates = parts.iter().flat_map(|part| part.replicates()).collect();
        }
        census
    }
}

impl Snapshot {
    fn replicates(&self) -> impl Iterator<Item = Replicate> {
        self.log_evidence.iter().enumerate().map(|(index, &log_evidence)| {
            let counts = self.counts[index..].iter().step_by(self.log_evidence.len());
            Replicate { counts: counts.map(|&count| count as u64).collect(), log_evidence }
        })
    }
}

/// Order statistics of counts: from a tally where they span few values, and otherwise by selection.
#[derive(Default)]
struct Ranks {
    lowest: i64,
    /// How many counts are at most each value from the lowest on.
    at_most: Vec<u32>,
}

impl Ranks {
    fn tally(&mut self, counts: &[i64]) {
        let widen = |(low, high): (i64, i64), &count: &i64| (low.min(count), high.max(count));
        let (lowest, highest) = counts.iter().fold((i64::MAX, 0), widen);
        self.lowest = lowest;
        self.at_most.clear();
        if highest - lowest < 8 * counts.len() as i64 {
            self.at_most.resize((highest - lowest) as usize + 1, 0);
            counts.iter().for_each(|count| self.at_most[(count - lowest) as usize] += 1);
            let mut total = 0;
            for tally in &mut self.at_most {
                total += *tally;
                *tally = total;
            }
        }
    }

    fn quantile(&self, counts: &mut [i64], level: f64) -> f64 {
        let position = level * (counts.len() - 1) as f64;
        let rank = position as usize;
        let (below, above) = if self.at_most.is_empty() {
            let (_, &mut below, higher) = counts.select_nth_unstable(rank);
            (below, higher.iter().copied().min().unwrap_or(below))
        } else {
            let value = |rank| {
                self.lowest + self.at_most.partition_point(|&tally| tally as usize <= rank) as i64
            };
            (value(rank), value(rank + 1))
        };
        below as f64 + (position - rank as f64) * (above - below) as f64
    }
}
