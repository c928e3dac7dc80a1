//! First guesses at the collectives, by clustering the groups on the types of their rows.

use evo_core::random::{self, Random};
use evo_core::simd::{add, dot};
use evo_core::{Observations, Result, Simplex, StochasticMatrix, parallel};
use evo_fit::{Family, Fit, FitOptions, Start};
use rand::RngExt;

use super::Hierarchy;
use super::sinks::Tallies;

/// The rounds in which groups move to the composition that suits them best.
const ROUNDS: usize = 3;

/// The clusterings from which a finished fit takes a rival.
const REGROUPINGS: u64 = 8;

/// The EM steps in which that rival has to take the lead.
const TRIAL_STEPS: usize = 6;

impl<F: Family + Clone> Hierarchy<F> {
    pub(super) fn from_start(
        start: Start<F>,
        collectives: usize,
        rng: &mut Random,
    ) -> Result<Self> {
        if collectives == 1 {
            return Self::new(
                [1.0],
                StochasticMatrix::from_simplices(vec![start.abundances])?,
                start.family,
            );
        }
        let types = start.abundances.len();
        let mut counts = vec![0.0; start.data.ends().len() * types];
        for (counts, rows) in counts.chunks_mut(types).zip(start.data.sequences()) {
            rows.for_each(|row| counts[start.labels[row]] += start.data.weight(row));
        }
        Census::new(counts, start.abundances).cluster(collectives, rng)?.with(start.family)
    }

    /// On large data the starts were screened on a few groups, which may have lacked a rare type of collective.
    pub(super) fn regroup(
        fit: Fit<Self>,
        data: &Observations,
        options: &FitOptions,
    ) -> Result<Fit<Self>> {
        let collectives = fit.model.weights.len();
        if collectives == 1 || !options.invade || options.restarts == Some(1) || !fit.is_sound() {
            return Ok(fit);
        }
        let pieces = fit.model.pass(data, || Tallies::new(fit.sizes.len()))?;
        let counts = pieces.into_iter().flat_map(|piece| piece.sink.counts).collect();
        let sizes: Vec<f64> = fit.sizes.iter().map(|size| size + 1.0).collect();
        let census = Census::new(counts, Simplex::from_weights(sizes)?);
        let cluster = |index| {
            census.cluster(collectives, &mut random::stream(options.seed, (1 << 63) + index))
        };
        let clusterings = parallel::map(0..REGROUPINGS, cluster).into_iter().flatten();
        let Some(best) = clusterings.min_by(|a, b| a.misfit.total_cmp(&b.misfit)) else {
            return Ok(fit);
        };
        let trial = FitOptions {
            max_iterations: TRIAL_STEPS.min(options.max_iterations),
            ..options.clone()
        };
        let leads = |rival: &Fit<Self>| {
            rival.is_sound() && rival.log_likelihood > fit.log_likelihood + 0.01
        };
        let rival = best.with(fit.model.family.clone())?.climb(data, &trial)?;
        if !leads(&rival) {
            return Ok(fit);
        }
        let rival = rival.model.climb(data, options)?;
        if leads(&rival) { rival.sorted() } else { Ok(fit) }
    }
}

/// How many rows of each type each group has.
struct Census {
    counts: Vec<f64>,
    /// The log likelihood of each group under its own composition.
    perfect: Vec<f64>,
    abundances: Simplex,
}

struct Clustering {
    weights: Simplex,
    compositions: Vec<Simplex>,
    misfit: f64,
}

impl Census {
    fn new(counts: Vec<f64>, abundances: Simplex) -> Self {
        let perfect = |counts: &[f64]| {
            let total: f64 = counts.iter().sum();
            let present = counts.iter().filter(|&&own| own > 1e-9 * total);
            present.map(|own| own * (own / total).ln()).sum()
        };
        Self { perfect: counts.chunks(abundances.len()).map(perfect).collect(), counts, abundances }
    }

    fn groups(&self) -> std::slice::Chunks<'_, f64> {
        self.counts.chunks(self.abundances.len())
    }

    /// Counts as a composition, drawn towards the whole population's so that no share starts near 0.
    fn composition(&self, counts: &[f64]) -> Result<Simplex> {
        let extra = 2.0 + 0.05 * counts.iter().sum::<f64>();
        let shares = counts.iter().zip(self.abundances.iter());
        Simplex::from_weights(
            shares.map(|(count, share)| count + extra * share).collect::<Vec<_>>(),
        )
    }

    /// Moves each group to this composition, if its misfit is then lower.
    fn offer(&self, index: usize, composition: &Simplex, homes: &mut [usize], misfits: &mut [f64]) {
        let logs = composition.to_log();
        for (group, counts) in self.groups().enumerate() {
            let misfit = (self.perfect[group] - dot(counts, &logs)).max(0.0);
            if misfit < misfits[group] {
                (homes[group], misfits[group]) = (index, misfit);
            }
        }
    }

    /// k-means with the multinomial deviance as its distance. Each seed is a group that the earlier ones suit badly.
    fn cluster(&self, collectives: usize, rng: &mut Random) -> Result<Clustering> {
        let (groups, types) = (self.perfect.len(), self.abundances.len());
        let (mut homes, mut misfits) = (vec![0; groups], vec![f64::INFINITY; groups]);
        let mut compositions = Vec::new();
        for index in 0..collectives {
            let seed = match index {
                0 => rng.random_range(0..groups),
                _ => {
                    let chances: Vec<f64> = misfits.iter().map(|misfit| misfit * misfit).collect();
                    random::pick(&chances, rng.random::<f64>() * chances.iter().sum::<f64>())
                }
            };
            compositions.push(self.composition(&self.counts[seed * types..][..types])?);
            self.offer(index, &compositions[index], &mut homes, &mut misfits);
        }
        for _ in 0..rng.random_range(1..=ROUNDS) {
            let mut sums = vec![0.0; collectives * types];
            for (counts, home) in self.groups().zip(&homes) {
                add(&mut sums[home * types..], counts);
            }
            compositions =
                sums.chunks(types).map(|sums| self.composition(sums)).collect::<Result<_>>()?;
            misfits.fill(f64::INFINITY);
            compositions
                .iter()
                .enumerate()
                .for_each(|(index, own)| self.offer(index, own, &mut homes, &mut misfits));
        }
        let mut sizes = vec![1.0; collectives];
        homes.iter().for_each(|&home| sizes[home] += 1.0);
        Ok(Clustering {
            weights: Simplex::from_weights(sizes)?,
            compositions,
            misfit: misfits.iter().sum(),
        })
    }
}

impl Clustering {
    fn with<F: Family>(self, family: F) -> Result<Hierarchy<F>> {
        Hierarchy::new(self.weights, StochasticMatrix::from_simplices(self.compositions)?, family)
    }
}
