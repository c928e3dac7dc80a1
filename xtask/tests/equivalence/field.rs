//! Selection gradients against a plain regression, and games of groups and of two populations against their definitions.

use anyhow::Result;
use evo_adapt::{GradientEstimate, GradientOptions, Individuals, Measurements, Variable};
use evo_core::random::stream;
use evo_selection::{Bimatrix, Drift, FinitePopulation, FlowOptions, GroupGame, Process, Simplex};
use nalgebra::DMatrix;
use rand::RngExt;

use super::{Equivalence, random_simplex};
use crate::oracle::dynamics::gamblers_ruin;
use crate::oracle::field as oracle;

const ROWS: usize = 90;
const UNITS: usize = 9;

pub fn equivalences() -> Result<Vec<Equivalence>> {
    let [within, errors, contextual] = gradients()?;
    Ok(vec![within, errors, contextual, groups()?, two_populations()?])
}

fn gradients() -> Result<[Equivalence; 3]> {
    let mut within = Equivalence::new(
        "gradients within units = a regression with an indicator for each",
        "no indicators",
        1e-11,
    );
    let mut errors = Equivalence::new(
        "robust errors, of rows and of clusters = the sandwich",
        "a known mean fitness",
        1e-11,
    );
    let mut contextual = Equivalence::new(
        "contextual gradients = a regression on the units' means",
        "the slope between units",
        1e-11,
    );
    for seed in 0..6 {
        let rng = &mut stream(seed, 0);
        let units: Vec<usize> = (0..ROWS).map(|row| row * row % 89 % UNITS).collect();
        let clusters: Vec<usize> = (0..ROWS).map(|row| row / 3).collect();
        let mut column = || -> Vec<f64> {
            units.iter().map(|&unit| rng.random::<f64>() + (unit % 4) as f64 / 3.0).collect()
        };
        let [first, second, number, noise] = [(); 4].map(|()| column());
        let fitness: Vec<f64> =
            (0..ROWS).map(|row| (first[row] * noise[row] * 3.0).round()).collect();
        let category: Vec<f64> = (0..ROWS).map(|row| f64::from(row % 5 < 2)).collect();
        let variable = |values: Vec<f64>| Variable { name: String::new(), values };
        let labels =
            |labels: &[usize]| variable(labels.iter().map(|&label| label as f64).collect());
        let measured = [first.clone(), second.clone(), number.clone(), category.clone()];
        let design = |more: Vec<Vec<f64>>| {
            DMatrix::from_vec(
                ROWS,
                measured.len() + more.len(),
                [measured.concat(), more.concat()].concat(),
            )
        };
        let indicators = design(
            (0..UNITS)
                .map(|unit| units.iter().map(|&own| f64::from(own == unit)).collect())
                .collect(),
        );
        let unit_means = |values: &Vec<f64>| -> Vec<f64> {
            let members = |unit: usize| {
                (0..ROWS)
                    .filter(|&row| units[row] == unit)
                    .map(|row| values[row])
                    .collect::<Vec<f64>>()
            };
            units
                .iter()
                .map(|&unit| members(unit).iter().sum::<f64>() / members(unit).len() as f64)
                .collect()
        };
        let with_means = design(measured.iter().map(unit_means).chain([vec![1.0; ROWS]]).collect());
        let clusters = (seed % 2 == 0).then_some(&clusters[..]);
        let found = Individuals::new(Measurements {
            fitness: fitness.clone(),
            traits: vec![first, second],
            covariates: vec![variable(number)],
            categories: vec![variable(category)],
            levels: vec![labels(&units)],
            cluster: clusters.map(labels),
            ..Default::default()
        })?
        .gradients(&GradientOptions::default())?;
        let values = |of: &[GradientEstimate]| Vec::from_iter(of.iter().map(|of| of.value));
        let ours = Vec::from_iter(found.linear.iter().filter_map(|of| of.standard_error));
        let [slopes, sandwich] = oracle::gradients(&indicators, &fitness, clusters, false);
        within.agree(&values(&found.linear), &slopes[..2]);
        within.differ(
            &slopes[..2],
            &oracle::gradients(&design(vec![vec![1.0; ROWS]]), &fitness, None, false)[0][..2],
        );
        errors.agree(&ours, &sandwich[..2]);
        errors.differ(&ours, &oracle::gradients(&indicators, &fitness, clusters, true)[1][..2]);
        let [slopes, _] = oracle::gradients(&with_means, &fitness, None, false);
        contextual.agree(&values(&found.levels[0].contextual), &slopes[4..6]);
        contextual.differ(&values(&found.levels[0].between), &slopes[4..6]);
    }
    Ok([within, errors, contextual])
}

fn groups() -> Result<Equivalence> {
    const SIZE: usize = 7;
    const PLAYERS: usize = 4;
    let mut claim = Equivalence::new(
        "fixation in a game of four players = the ruin over every group",
        "co-players drawn with replacement",
        1e-12,
    );
    for seed in 0..5 {
        let rng = &mut stream(seed, 1);
        let table: [[[f64; PLAYERS]; PLAYERS]; 3] = rng.random();
        let payoff =
            |own: usize, others: &[u32]| 3.0 * table[own][others[0] as usize][others[2] as usize];
        let game = GroupGame::from_fn(3, PLAYERS, payoff)?;
        let odds = |mutants: f64| {
            let earned = |own: usize| {
                let mutants = mutants as usize - usize::from(own == 2);
                let others = [vec![2; mutants], vec![0; SIZE - 1 - mutants]].concat();
                oracle::payoff_in_groups(&others, PLAYERS - 1, &mut [0; 3], &|drawn| {
                    payoff(own, drawn)
                })
            };
            (earned(0) - earned(2)).exp()
        };
        let fixation = |self_interaction| -> Result<[f64; 1]> {
            let drift = Drift { size: SIZE, process: Process::Imitation, self_interaction };
            Ok([FinitePopulation::new(&game, 3, drift)?.fixation(2, 0, 1)?.probability()])
        };
        claim.agree(&fixation(false)?, &[gamblers_ruin(SIZE, 1, odds)]);
        claim.differ(&fixation(true)?, &[gamblers_ruin(SIZE, 1, odds)]);
    }
    Ok(claim)
}

fn two_populations() -> Result<Equivalence> {
    let mut claim = Equivalence::new(
        "the flow of two populations = small steps of their equations",
        "the second's payoffs transposed",
        1e-4,
    );
    for seed in 0..5 {
        let rng = &mut stream(seed, 2);
        let [first, second] = rng.random::<[[[f64; 3]; 3]; 2]>().map(|rows| rows.map(Vec::from));
        let transposed =
            [0, 1, 2].map(|column| Vec::from_iter(second.iter().map(|row| row[column])));
        let initial = [random_simplex(3, rng)?, random_simplex(3, rng)?];
        let (span, mut last) =
            (FlowOptions { duration: 4.0, ..FlowOptions::default() }, Vec::new());
        Bimatrix::new(&first, &second)?.follow(&initial, &span, |_, shares: [Simplex; 2]| {
            last = shares.map(Vec::from).concat();
            anyhow::Ok(())
        })?;
        let steps = |second| {
            oracle::two_populations([&first, second], initial.clone().map(Vec::from), span.duration)
        };
        claim.agree(&last, &steps(&second));
        claim.differ(&last, &steps(&transposed));
    }
    Ok(claim)
}
