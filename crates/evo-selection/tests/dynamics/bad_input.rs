use evo_core::stationary::Chain;
use evo_selection::*;

use crate::{game, mutation, simplex};

#[test]
fn infinite_populations_refuse_bad_input() {
    let (payoff, pair, triple) = (game([[1, 2], [3, 4]]), simplex(&[1.0; 2]), simplex(&[1.0; 3]));
    let (flow, span) = (Flow::game(&payoff), FlowOptions::default());
    assert!(Replicator::new(&payoff, &triple).is_err());
    assert!(Replicator::new(&Constant::new([1.0]).unwrap(), &pair).unwrap().step().is_err());
    assert!(Replicator::new(&payoff, &pair).unwrap().run(usize::MAX).is_err());
    assert!(Flow::constant(&[]).is_err() && Flow::constant(&[f64::NAN]).is_err());
    assert!(flow.run(&triple, &span).is_err() && flow.velocity(&triple).is_err());
    for duration in [f64::NAN, -1.0, 1e300] {
        assert!(flow.run(&pair, &FlowOptions { duration, ..span }).is_err());
    }
    assert!(flow.run(&pair, &FlowOptions { intervals: 0, ..span }).is_err());
    assert!(flow.run(&pair, &FlowOptions { tolerance: 0.0, ..span }).is_err());
    assert!(Flow::game(&payoff).with_mutation(&mutation([[1]])).is_err());
    for rates in [vec![], vec![f64::NAN, 1.0]] {
        assert!(Flow::from_fn(2, |_| rates.clone()).run(&pair, &span).is_err());
    }
    assert!(Equilibria::of(&game([[0; 17]; 17])).is_err());
    for values in [&[][..], &[f64::NAN, 1.0]] {
        assert!(cost::mean_fitness_change(&pair, values).is_err());
        assert!(cost::mean_fitness_rate(&pair, values).is_err());
        assert!(cost::kl_change(&pair, &pair, values).is_err());
        assert!(cost::kl_change_bound(&pair, &pair, values, 1.0).is_err());
    }
    assert!(cost::Potential::of(&payoff).unwrap().value(&triple).is_err());
}

#[test]
fn finite_populations_refuse_bad_input() {
    let (payoff, pair) = (game([[-1, 2], [3, 4]]), simplex(&[9.0, 1.0]));
    let short = Constant::new([1.0]).unwrap();
    for process in [Process::WrightFisher, Process::Moran] {
        let drift = Drift { process, ..Drift::default() };
        for size in [0, usize::MAX] {
            assert!(FinitePopulation::new(&payoff, 2, Drift { size, ..drift }).is_err());
        }
        assert!(FinitePopulation::new(&payoff, 3, drift).is_err());
        for (model, word) in
            [(Forces::new(&payoff), "intensity"), (Forces::new(&short), "expected")]
        {
            let population = FinitePopulation::new(model, 2, drift).unwrap();
            let run = population.simulate(&pair, &Replicates::default()).unwrap();
            let errors =
                [run.finish().err(), population.fixations().err(), population.stationary().err()];
            assert!(errors.into_iter().all(|error| error.unwrap().to_string().contains(word)));
        }
    }
    let neutral = Constant::new([1.0; 9]).unwrap();
    let population = FinitePopulation::new(&neutral, 9, Drift::default()).unwrap();
    assert!(matches!(population.stationary(), Err(Error::Limit { .. })));
    for (mutant, resident, count) in [(0, 0, 1), (9, 0, 1), (0, 1, 0), (0, 1, 100)] {
        assert!(population.fixation(mutant, resident, count).is_err());
    }
    for options in [
        Replicates { count: 0, ..Replicates::default() },
        Replicates { count: usize::MAX, ..Replicates::default() },
        Replicates { every: 0, ..Replicates::default() },
        Replicates { quantiles: vec![f64::NAN], ..Replicates::default() },
    ] {
        assert!(population.simulate(&simplex(&[1.0; 9]), &options).is_err());
    }
}

#[test]
fn chains_refuse_bad_input() {
    for links in [vec![], vec![vec![(1, 0.0)]], vec![vec![(1, f64::NAN)], vec![]]] {
        assert!(Chain::new(links).is_err());
    }
    assert!(Chain::new(vec![vec![], vec![]]).unwrap().absorption(|_| Ok(())).is_err());
}
