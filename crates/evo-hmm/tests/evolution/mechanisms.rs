use evo_hmm::mechanism::{
    Flip, HammingClasses, HouseOfCards, Sites, Sparse, Stepwise, Uniform, dense,
};
use evo_hmm::random::stream;
use evo_hmm::{Contraction, Mutation};

use super::{assert_close, reference, shares};

pub fn all() -> Vec<Box<dyn Mutation>> {
    let flips = [Flip::new(0.1, 0.3).unwrap(), Flip::new(0.9, 0.4).unwrap()];
    vec![
        Box::new(reference()),
        Box::new(Uniform::new(5, 0.3).unwrap()),
        Box::new(Uniform::new(3, 0.9).unwrap()),
        Box::new(Uniform::new(1, 0.9).unwrap()),
        Box::new(HouseOfCards::new(shares(&[1.0, 5.0, 2.0]), 0.4).unwrap()),
        Box::new(Stepwise::with_steps(4, &[(-1, 0.2), (2, 0.3), (9, 0.1)]).unwrap()),
        Box::new(Sparse::new(3, &[(2, 0, 0.3), (0, 1, 1.0)]).unwrap()),
        Box::new(Sites::with_flips(flips).unwrap()),
        Box::new(HammingClasses::with_flip(4, flips[0]).unwrap()),
    ]
}

#[test]
fn drawn_mutants_follow_the_matrix() {
    let mut rng = stream(1, 0);
    for mechanism in all() {
        for (parent, row) in dense(&mechanism).unwrap().rows().iter().enumerate() {
            let mut seen = vec![0.0; row.len()];
            (0..10_000).for_each(|_| seen[mechanism.mutant(parent, &mut rng)] += 1e-4);
            assert_close(&seen, row, 0.02);
        }
    }
}

#[test]
fn formulas_for_the_contraction_agree_with_the_matrix() {
    for mechanism in all() {
        let both = [Contraction::of(&mechanism), Contraction::of(&dense(&mechanism).unwrap())];
        let [formula, searched] = both.map(|contraction| contraction.unwrap().coefficient());
        assert_close(&[formula], &[searched], 1e-12);
    }
}

#[test]
fn a_long_genome_flips_each_site_at_its_own_rates() {
    for sites in [12, 13, 16, 18] {
        let rates = |site: usize| [0.02 * (site + 1) as f64, 0.3 / (site + 1) as f64];
        let flips = (0..sites).map(|site| Flip::new(rates(site)[0], rates(site)[1]).unwrap());
        let (parent, mut row) = (0x2B5A7 % (1 << sites), vec![0.0; 1 << sites]);
        row[parent] = 1.0;
        Sites::with_flips(flips).unwrap().offspring(&mut row);
        for (offspring, found) in row.into_iter().enumerate().step_by(37) {
            let chance = |site: usize| {
                let [old, new] =
                    [parent, offspring].map(|genotype| (genotype >> (sites - 1 - site)) & 1);
                if old == new { 1.0 - rates(site)[old] } else { rates(site)[old] }
            };
            assert_close(&[found / (0..sites).map(chance).product::<f64>()], &[1.0], 1e-13);
        }
    }
}

#[test]
fn certain_mutation_does_not_cancel_a_rare_type() {
    let mut abundances = [1.0, 1e-30];
    Uniform::new(2, 1.0).unwrap().offspring(&mut abundances);
    assert_eq!(abundances, [1e-30, 1.0]);
}

#[test]
fn the_far_tail_of_a_ladder_is_kept() {
    let mut population = evo_hmm::Simplex::pure(301, 0).unwrap().to_log();
    let ladder = Stepwise::new(301, 0.002).unwrap();
    (0..300).for_each(|_| population.mutate(&ladder).unwrap());
    assert_close(&[population[300]], &[300.0 * 0.001f64.ln()], 1e-9);
}
