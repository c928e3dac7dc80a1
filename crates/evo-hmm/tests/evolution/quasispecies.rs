use evo_hmm::fitness::Constant;
use evo_hmm::mechanism::{Flip, HammingClasses, Sites, Sparse, Uniform};
use evo_hmm::{Error, Genome, Quasispecies};

use super::{assert_close, matrix, run, shares};

fn constant(fitness: &[f64]) -> Constant {
    Constant::new(fitness).unwrap()
}

#[test]
fn j2_the_equilibrium_and_its_ancestors() {
    let (fitness, mutation) = (constant(&[2.0, 1.0]), matrix([[0.5, 0.5], [1.0 / 6.0, 5.0 / 6.0]]));
    let found = Quasispecies::of(&fitness, &mutation).unwrap();
    assert_close(&[found.mean_fitness()], &[4.0 / 3.0], 1e-14);
    assert_close(&found.frequencies, &[1.0 / 3.0, 2.0 / 3.0], 1e-14);
    assert_close(&found.selected, &[0.5, 0.5], 1e-14);
    assert_close(&found.reproductive_values, &[0.75, 0.25], 1e-14);
    assert_close(&found.ancestors, &[0.6, 0.4], 1e-14);
    let long = run(&shares(&[1.0, 0.0]), &fitness, &mutation, 1000).ancestry().unwrap();
    assert_close(&[long.log_evidence / 1000.0], &[found.log_mean_fitness], 1e-3);
    let error = |generation: usize| long.predicted[generation][0] - 1.0 / 3.0;
    assert_close(&[error(16) / error(15)], &[0.5 / (4.0 / 3.0)], 1e-6);
}

#[test]
fn j4_without_back_mutation_the_master_is_lost_at_a_threshold() {
    for (fidelity, share) in [(0.75f64, 2.0 / 3.0), (0.5, 1.0 / 3.0), (0.25, 0.0), (0.2, 0.0)] {
        let two_types = Sparse::new(2, &[(0, 1, 1.0 - fidelity)]).unwrap();
        assert_close(
            &[Quasispecies::of(&constant(&[4.0, 1.0]), &two_types).unwrap().frequencies[0]],
            &[share],
            1e-7,
        );
    }
    for (fidelity, share) in [(0.5f64, 1.0 / 3.0), (0.2, 0.0)] {
        for genome in [Genome::classes(12).unwrap(), Genome::genotypes(12).unwrap()] {
            let mutation =
                genome.mutation(Flip::new(1.0 - fidelity.powf(1.0 / 12.0), 0.0).unwrap()).unwrap();
            assert_close(
                &[Quasispecies::of(&genome.single_peak(4.0).unwrap(), &mutation)
                    .unwrap()
                    .frequencies[0]],
                &[share],
                1e-10,
            );
        }
    }
}

#[test]
fn j5_with_back_mutation_it_is_a_crossover() {
    let genome = Genome::classes(20).unwrap();
    assert_close(&[genome.error_threshold(4.0).unwrap()], &[0.06696700846], 1e-11);
    let (fitness, mechanism) =
        (genome.single_peak(4.0).unwrap(), |rate| HammingClasses::new(20, rate));
    let masters = Quasispecies::sweep(&fitness, &[0.02, 0.05, 0.08], mechanism, |found| {
        Ok(found.frequencies[0])
    })
    .unwrap();
    assert_close(&masters[..2], &[0.5593071465, 0.1541301689], 1e-10);
    assert_close(&masters[2..], &[3.617839915e-6], 1e-15);
}

#[test]
fn genotypes_add_up_to_their_classes_even_at_the_threshold() {
    for (sites, rate) in [(4, 0.1), (9, 0.0), (9, 0.075), (13, 0.052), (13, 1e-9)] {
        let [all, pooled] = [Genome::genotypes(sites), Genome::classes(sites)].map(|genome| {
            let genome = genome.unwrap();
            let mutation = genome.mutation(Flip::symmetric(rate).unwrap()).unwrap();
            let found = Quasispecies::of(&genome.single_peak(2.0).unwrap(), &mutation).unwrap();
            [&found.frequencies, &found.ancestors]
                .map(|all| genome.by_distance(all).unwrap().to_vec())
                .concat()
        });
        assert_close(&all, &pooled, 1e-10);
    }
}

#[test]
fn sites_are_independent_on_a_multiplicative_landscape() {
    let one_site =
        Quasispecies::of(&constant(&[1.0, 0.98]), &Sites::new(1, 0.01).unwrap()).unwrap();
    let genome = Genome::classes(300).unwrap();
    let found = Quasispecies::of(
        &genome.multiplicative(&[0.02]).unwrap(),
        &HammingClasses::new(300, 0.01).unwrap(),
    )
    .unwrap();
    let distances = [&found.frequencies, &found.ancestors]
        .map(|all| genome.mean_distance(all).unwrap() / 300.0);
    assert_close(&distances, &[one_site.frequencies[1], one_site.ancestors[1]], 1e-10);
}

#[test]
fn weak_forces_and_cycles_are_solved() {
    let weak =
        Quasispecies::of(&constant(&[1.0, 1.0 - 1e-6]), &Sparse::new(2, &[(0, 1, 1e-8)]).unwrap())
            .unwrap();
    assert_close(&[weak.frequencies[1]], &[0.01], 1e-8);
    let cycling = Quasispecies::of(&constant(&[4.0, 1.0]), &Uniform::new(2, 1.0).unwrap()).unwrap();
    assert_close(&[cycling.mean_fitness(), cycling.frequencies[0]], &[2.0, 1.0 / 3.0], 1e-13);
    let doomed = Quasispecies::of(&constant(&[1.0, 0.0]), &Sparse::new(2, &[(0, 1, 1.0)]).unwrap());
    assert_eq!(doomed, Err(Error::Extinction { generation: None }));
}

#[test]
fn landscapes_list_sites_from_the_left() {
    let genome = Genome::genotypes(2).unwrap();
    let values = |fitness: Result<Constant, _>| {
        fitness.unwrap().logs().iter().map(|log| log.exp()).collect::<Vec<_>>()
    };
    assert_close(&values(genome.additive(&[0.5, 0.1])), &[1.0, 0.9, 0.5, 0.4], 1e-15);
    assert_close(&values(genome.multiplicative(&[0.5, 0.1])), &[1.0, 0.9, 0.5, 0.45], 1e-15);
    assert_close(
        &values(genome.tabulated(&[(genome.index("10").unwrap(), 3.0)], Some(1.0))),
        &[1.0, 1.0, 3.0, 1.0],
        1e-15,
    );
    assert_eq!([genome.index("1"), genome.index("+1"), genome.index("100")], [None; 3]);
}
