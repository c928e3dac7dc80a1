use evo_hmm::fitness::Constant;
use evo_hmm::mechanism::{HammingClasses, HouseOfCards, Sites, Sparse, Stepwise, Uniform, dense};
use evo_hmm::nested::{Grid, Nested, Particles};
use evo_hmm::random::{Random, stream};
use evo_hmm::{
    Contraction, Error, GaussianDual, GaussianFitness, GaussianMutation, GaussianPopulation,
    Genome, Order, Quasispecies, RateFit, RateRange, ReplicatorMutator, StochasticMatrix, rank,
};

use super::{mechanisms, reference, run, seeing, shares};

const NAN: f64 = f64::NAN;

macro_rules! assert_errors {
    ($pattern:pat => $($result:expr),* $(,)?) => {
        $(assert!($result.is_err_and(|error| matches!(error, $pattern)), "{}", stringify!($result));)*
    };
}

#[test]
fn sizes_past_a_limit_are_refused_before_allocation() {
    let (two, flat, huge) = (shares(&[1.0, 1.0]), Constant::new([1.0; 2]).unwrap(), usize::MAX);
    assert_errors!(Error::Limit { .. } =>
        Sites::new(huge, 0.1), HammingClasses::new(huge, 0.1), Uniform::new(huge, 0.1), Stepwise::new(huge, 0.1),
        Sparse::new(huge, &[]), Genome::genotypes(25), dense(&Sites::new(20, 0.1).unwrap()),
        RateRange::new(0.1, 0.2).unwrap().grid(huge), RateRange::new(0.1, 0.2).unwrap().sample(huge, &mut stream(0, 0)),
        run(&two, &flat, &reference(), huge).ancestry(), run(&two, &flat, &reference(), huge).forgetting(&two, 0.1),
    );
}

#[test]
fn empty_nan_and_mismatched_input_is_refused() {
    let (two, three, flat) =
        (shares(&[1.0; 2]), shares(&[1.0; 3]), Constant::new([1.0; 3]).unwrap());
    let (oblong, genome) =
        (StochasticMatrix::new(&[[0.5, 0.5]]).unwrap(), Genome::genotypes(2).unwrap());
    let (keep, range) = (|&rate: &f64, _: &mut Random| rate, RateRange::new(0.1, 0.2).unwrap());
    let particles = |rates| {
        Particles::new(
            &two,
            rates,
            |&rate: &f64| Uniform::new(3, rate),
            keep,
            Order::MutateFirst,
            stream(0, 0),
        )
    };
    assert_errors!(_ =>
        Uniform::new(0, 0.1), Uniform::new(2, NAN), HouseOfCards::new(two.clone(), 1.5), Sites::new(0, 0.1), Sites::new(2, NAN),
        Stepwise::with_steps(3, &[(1, 0.6), (-1, 0.6)]), Sparse::new(2, &[(0, 2, 0.1)]), Sparse::new(2, &[(0, 0, 0.1)]),
        Sparse::new(2, &[(0, 1, 0.1), (0, 1, 0.1)]), Sparse::new(3, &[(0, 1, 0.6), (0, 2, 0.6)]),
        ReplicatorMutator::new(&three, reference()), ReplicatorMutator::new(&two, reference()).unwrap().observe(&[]),
        Quasispecies::of(&flat, &reference()), Quasispecies::of(&Constant::new([0.0; 2]).unwrap(), &reference()),
        Contraction::of(&oblong), Contraction::of(&reference()).unwrap().horizon(NAN), dense(&oblong),
        run(&two, &flat, &reference(), 1).ancestry(), run(&two, &seeing(&[0]), &reference(), 2).log_evidence(),
        run(&two, &seeing(&[0]), &reference(), 1).forgetting(&three, 0.1),
        run(&two, &flat, &reference(), 1).fit_rate(range, |rate| Uniform::new(2, rate)),
        rank(&[], &two), rank(&[NAN, 0.0], &two), RateRange::new(0.0, 0.1), RateRange::new(0.1, NAN), range.grid(1),
        RateFit::maximize(range, |_| Ok(NAN)), RateFit::maximize(range, |_| Ok(-f64::INFINITY)),
        genome.additive(&[]), genome.additive(&[0.6]), genome.multiplicative(&[NAN]), genome.single_peak(NAN),
        genome.tabulated(&[(4, 1.0)], Some(1.0)), genome.tabulated(&[], None), genome.by_distance(&two),
        Grid::new(&two, Vec::<Uniform>::new(), &two, reference(), Order::SelectFirst),
        particles(vec![]), particles(vec![0.1]).unwrap().step(&seeing(&[0])),
    );
}

#[test]
fn a_gaussian_population_refuses_what_is_no_covariance() {
    let dual = |growth: f64| {
        let mutation = GaussianMutation::new(&[[1.0]])?.with_inheritance(&[[growth]])?;
        GaussianDual::new(
            GaussianPopulation::new(&[0.0], &[[1.0]])?,
            GaussianFitness::new(&[[1.0]])?,
            mutation,
            Order::SelectFirst,
        )
    };
    assert_errors!(_ =>
        GaussianPopulation::new(&[], &[[0.0; 0]; 0]), GaussianPopulation::new(&[NAN], &[[1.0]]), GaussianFitness::new(&[[0.0]]),
        GaussianMutation::new(&[[1.0, 2.0], [2.0, 1.0]]), GaussianMutation::new(&[[1.0, 0.2], [0.1, 1.0]]),
        GaussianMutation::new(&[[0.0, 0.1], [0.1, 1.0]]), GaussianMutation::new(&[[1.0, 0.0]]), dual(NAN),
        dual(1.0).unwrap().observe(&[]), dual(1.0).unwrap().observe(&[f64::INFINITY]), dual(1e200).unwrap().observe(&[NAN]),
    );
}

#[test]
fn no_mechanism_panics_on_a_slice_of_the_wrong_length_or_nan() {
    for mechanism in mechanisms::all() {
        for mut values in [vec![], vec![0.5; 17], vec![NAN; mechanism.types()]] {
            mechanism.offspring(&mut values);
            mechanism.expectation(&mut values);
            mechanism.offspring_in_logs(&mut values);
            mechanism.expectation_in_logs(&mut values);
        }
        let mut absent = vec![-f64::INFINITY; mechanism.types()];
        mechanism.offspring_in_logs(&mut absent);
        assert!(absent.iter().all(|&log| log == -f64::INFINITY));
        mechanism.mutant(usize::MAX, &mut stream(0, 0));
    }
}
