//! Selection against Bayes' rule, the ecology, exact fixation and the HMM's evidence.

use anyhow::Result;
use evo_core::random::{Random, stream};
use evo_core::{Observations, Order, Simplex, StochasticMatrix};
use evo_ecology::{Community, Mixture};
use evo_fit::Categorical;
use evo_hmm::Hmm;
use evo_selection::{
    Constant, Drift, FinitePopulation, Forces, Payoff, Process, Replicates, Replicator, Series,
};
use rand::RngExt;

use super::{Equivalence, random_simplex, random_stochastic, rows};
use crate::oracle::dynamics as oracle;

const TYPES: usize = 3;
const SYMBOLS: usize = 4;

pub fn equivalences() -> Result<Vec<Equivalence>> {
    let [exact, simulated] = fixation()?;
    Ok(vec![bayes()?, competition()?, exact, simulated, particle_filter()?])
}

/// Types with random abundances and likelihoods, and the symbols that they meet.
struct World {
    initial: Simplex,
    table: Vec<Vec<f64>>,
    family: Categorical,
    symbols: Vec<usize>,
    data: Observations,
}

impl World {
    fn new(steps: usize, rng: &mut Random) -> Result<Self> {
        let table = rows(&random_stochastic(TYPES, SYMBOLS, rng)?);
        let symbols: Vec<usize> = (0..steps).map(|_| rng.random_range(0..SYMBOLS)).collect();
        Ok(Self {
            initial: random_simplex(TYPES, rng)?,
            family: Categorical::new(&table)?,
            data: Observations::from_series(
                symbols.iter().map(|&symbol| symbol as f64).collect::<Vec<_>>(),
            )?,
            table,
            symbols,
        })
    }

    fn hmm(&self, transitions: StochasticMatrix) -> Result<Hmm<Categorical>> {
        Ok(Hmm::new(self.initial.clone(), transitions, self.family.clone())?)
    }
}

fn bayes() -> Result<Equivalence> {
    const STEPS: usize = 12;
    let mut claim = Equivalence::new(
        "the replicator = batch Bayes = the HMM without mutation",
        "predicted for filtered",
        1e-12,
    );
    for seed in 0..20 {
        let world = World::new(STEPS, &mut stream(seed, 0))?;
        let fitness = Series::from_likelihood(&world.family, &world.data)?;
        let run = Replicator::new(&fitness, &world.initial)?.run(STEPS)?;
        let hmm = world.hmm(StochasticMatrix::identity(TYPES)?)?;
        let (posterior, evidence) =
            oracle::batch_bayes(&world.initial, &world.table, &world.symbols);
        claim.agree(run.last(), &posterior);
        claim.agree(run.last(), &hmm.filtered(&world.data)?[STEPS - 1]);
        claim.agree(&[run.log_evidence(); 2], &[evidence.ln(), hmm.log_likelihood(&world.data)?]);
        claim.differ(run.last(), &hmm.predicted(&world.data)?[STEPS - 1]);
    }
    Ok(claim)
}

fn competition() -> Result<Equivalence> {
    let mut claim = Equivalence::new(
        "the ecology's abundance step = a replicator step = EM for the weights",
        "no competition for resources",
        1e-12,
    );
    for seed in 0..20 {
        let world = World::new(30, &mut stream(seed, 1))?;
        let mut community = Community::new(
            Mixture::new(world.initial.clone(), world.family.clone())?,
            &world.data,
        )?;
        let run = Replicator::new(&Constant::new(community.fitness()?)?, &world.initial)?.run(1)?;
        community.compete()?;
        claim.agree(run.last(), community.abundances());
        claim.agree(
            run.last(),
            &oracle::mean_responsibilities(&world.initial, &world.table, &world.symbols),
        );
        claim.agree(run.log_mean_fitness(), &[0.0]);
        claim.differ(
            run.last(),
            &oracle::batch_bayes(&world.initial, &world.table, &world.symbols).0,
        );
    }
    Ok(claim)
}

fn fixation() -> Result<[Equivalence; 2]> {
    const SIZE: usize = 10;
    const MUTANTS: usize = 3;
    const REPLICATES: usize = 10_000;
    let mut exact =
        Equivalence::new("exact fixation = the gambler's ruin", "meeting oneself", 1e-12);
    // A share of the replicates has a standard error of at most 0.005.
    let mut simulated =
        Equivalence::new("simulated fixation = exact fixation", "the transposed payoffs", 0.02);
    for seed in 0..3 {
        let mut rng = stream(seed, 2);
        let [a, b, c, d]: [f64; 4] = std::array::from_fn(|_| rng.random_range(0.5..3.0));
        let (payoff, transposed) =
            (Payoff::new(&[[a, b], [c, d]])?, Payoff::new(&[[a, c], [b, d]])?);
        for process in [Process::WrightFisher, Process::Moran, Process::Imitation] {
            let drift = Drift { size: SIZE, process, self_interaction: false };
            let solve =
                |payoff, drift| FinitePopulation::new(payoff, 2, drift)?.fixation(0, 1, MUTANTS);
            let probability = [solve(&payoff, drift)?.probability()];
            let options =
                Replicates { count: REPLICATES, generations: 200, seed, ..Replicates::default() };
            let initial = Simplex::from_weights([MUTANTS as f64, (SIZE - MUTANTS) as f64])?;
            let census =
                FinitePopulation::new(&payoff, 2, drift)?.simulate(&initial, &options)?.finish()?;
            let share = [census.fixed[0] as f64 / REPLICATES as f64];
            simulated.agree(&share, &probability);
            simulated.differ(&share, &[solve(&transposed, drift)?.probability()]);
            if process != Process::WrightFisher {
                let odds = |count: f64| {
                    let (rest, partners) = (SIZE as f64 - count, SIZE as f64 - 1.0);
                    let own = (a * (count - 1.0) + b * rest) / partners;
                    let theirs = (c * count + d * (rest - 1.0)) / partners;
                    if process == Process::Moran { theirs / own } else { (theirs - own).exp() }
                };
                exact.agree(&probability, &[oracle::gamblers_ruin(SIZE, MUTANTS, odds)]);
                exact.differ(
                    &probability,
                    &[solve(&payoff, Drift { self_interaction: true, ..drift })?.probability()],
                );
            }
        }
    }
    Ok([exact, simulated])
}

fn particle_filter() -> Result<Equivalence> {
    const STEPS: usize = 6;
    let mut claim = Equivalence::new(
        "Wright-Fisher's mean evidence = the HMM's, in logs",
        "the mean of the logs",
        0.01,
    );
    for seed in 0..4 {
        let mut rng = stream(seed, 3);
        let (world, mutation) =
            (World::new(STEPS, &mut rng)?, random_stochastic(TYPES, TYPES, &mut rng)?);
        let fitness = Series::from_likelihood(&world.family, &world.data)?;
        let model = Forces::new(&fitness).with_mutation(&mutation, Order::SelectFirst);
        let population =
            FinitePopulation::new(model, TYPES, Drift { size: 3, ..Drift::default() })?;
        let options = Replicates {
            count: 200_000,
            generations: STEPS,
            keep_replicates: true,
            seed,
            ..Replicates::default()
        };
        let census = population.simulate(&world.initial, &options)?.finish()?;
        let of_paths = oracle::evidence_of_paths(
            &world.initial,
            &rows(&mutation),
            &world.table,
            &world.symbols,
        );
        let exact = [world.hmm(mutation.clone())?.log_likelihood(&world.data)?, of_paths.ln()];
        let logs = census.replicates.iter().map(|replicate| replicate.log_evidence);
        claim.agree(&[census.log_evidence; 2], &exact);
        claim.differ(&[logs.sum::<f64>() / options.count as f64; 2], &exact);
    }
    Ok(claim)
}
