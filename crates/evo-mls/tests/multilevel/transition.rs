use evo_core::random::stream;
use evo_mls::fitness::Series;
use evo_mls::{Grouping, Level, MAX_EXHAUSTIVE_TYPES, Structure};

use super::*;

fn free(initial: &[f64], rows: &[impl AsRef<[f64]>]) -> Structure<Series> {
    Structure {
        initial: Simplex::from_weights(initial).unwrap(),
        fitness: Series::new(rows).unwrap(),
    }
}

#[test]
fn f8_pooling_pays_when_the_environment_varies() {
    let cases: [(&[usize], [f64; 4]); 4] = [
        (&[0], [0.5, 0.5, 1.0, 0.5]),
        (&[0, 1], [3.0 / 16.0, 0.25, 4.0 / 3.0, 4.0 / 7.0]),
        (&[0, 0], [5.0 / 16.0, 0.25, 0.8, 4.0 / 9.0]),
        (&[0, 1, 0, 1], [9.0 / 256.0, 1.0 / 16.0, 16.0 / 9.0, 0.64]),
    ];
    for (seen, expected) in cases {
        let rows: Vec<_> =
            seen.iter().map(|&symbol| [[0.75, 0.25], [0.25, 0.75]][symbol]).collect();
        let (free, end) = (free(&[1.0, 1.0], &rows), seen.len());
        let grouped = free.pooled(&Grouping::new(2, &[[0, 1]]).unwrap(), 1.0).unwrap();
        let contest = grouped.compete(&free, 0.5, end).unwrap();
        let [z_free, z_grouped] = [&free, &grouped].map(|one| one.log_evidence(end).unwrap().exp());
        let (factor, share) = (contest.log_bayes_factor[end].exp(), contest.grouped_share[end]);
        assert_close(&[z_free, z_grouped, factor, share], &expected);
        assert_eq!(contest.favours_grouping(), expected[2] > 1.0);

        let (mut both, fitness) = grouped.beside(&free, 0.5, Level::new("type", 0..2)).unwrap();
        (0..end).for_each(|generation| _ = both.select(&fitness, generation).unwrap());
        assert_close(&[both.abundances().unwrap()[0][1]], &[share]);

        let best = free.best_grouping(1.0).unwrap();
        assert_eq!(best.grouping.groups().len(), if expected[2] > 1.0 { 1 } else { 2 });
        assert_close(&[best.log_bayes_factor], &[expected[2].ln().max(0.0)]);
    }
}

#[test]
fn grouping_like_types_pays_only_through_synergy() {
    let free = free(&[1.0, 2.0, 0.0], &[[0.3, 0.3, 0.1], [0.7, 0.7, 0.9]]);
    assert_eq!(free.best_grouping(1.0).unwrap().grouping.groups(), [[0], [1], [2]]);
    assert_close(&[free.best_grouping(1.5).unwrap().log_bayes_factor], &[2.0 * 1.5f64.ln()]);
}

#[test]
fn the_exhaustive_search_finds_the_best_of_all_groupings() {
    for seed in 0..5 {
        let rng = &mut stream(seed, 0);
        let rows: Vec<_> = (0..6).map(|_| positive(5, rng)).collect();
        let free = free(&positive(5, rng), &rows);
        let evidence = |code: usize| {
            let members =
                |group| (0..5).filter(|&own| code / 5usize.pow(own as u32) % 5 == group).collect();
            let grouping = Grouping::new(5, &(0..5).map(members).collect::<Vec<Vec<usize>>>());
            free.pooled(&grouping.unwrap(), 1.02).unwrap().log_evidence(6).unwrap()
        };
        let expected =
            (0..625).map(evidence).fold(f64::MIN, f64::max) - free.log_evidence(6).unwrap();
        let best = free.best_grouping(1.02).unwrap();
        assert!(best.exhaustive);
        assert_close(&[best.log_bayes_factor], &[expected]);
    }
}

#[test]
fn the_greedy_search_finds_three_specialists_among_many_types() {
    let row = |season: usize| -> Vec<f64> {
        let specialist = |own: usize| if own / 7 == season % 3 { 0.98 } else { 0.01 };
        (0..20).map(|own| if own % 7 == 0 { specialist(own) } else { 0.02 }).collect()
    };
    let best =
        free(&[1.0; 20], &(0..3000).map(row).collect::<Vec<_>>()).best_grouping(1.0).unwrap();
    assert!(!best.exhaustive);
    assert_eq!(
        (&best.grouping.groups()[0][..], best.grouping.groups().len()),
        (&[0, 7, 14][..], 18)
    );
}

#[test]
fn the_greedy_search_does_as_well_as_joining_the_best_pair_while_that_pays() {
    let types = MAX_EXHAUSTIVE_TYPES + 1;
    for seed in 0..5 {
        let rng = &mut stream(seed, 0);
        let rows: Vec<_> = (0..12).map(|_| positive(types, rng)).collect();
        let free = free(&positive(types, rng), &rows);
        let evidence = |groups: &Vec<Vec<usize>>| {
            free.pooled(&Grouping::new(types, groups).unwrap(), 1.0)
                .unwrap()
                .log_evidence(12)
                .unwrap()
        };
        let better = |groups: &Vec<Vec<usize>>| {
            let pairs =
                (0..groups.len()).flat_map(|last| (0..last).map(move |first| (first, last)));
            let joined = pairs.map(|(first, last)| {
                let mut groups = groups.clone();
                let members = groups.remove(last);
                groups[first].extend(members);
                (evidence(&groups), groups)
            });
            let (score, best) = joined.max_by(|a, b| a.0.total_cmp(&b.0))?;
            (score > evidence(groups)).then_some(best)
        };
        let alone = (0..types).map(|own| vec![own]).collect();
        let expected = evidence(&std::iter::successors(Some(alone), better).last().unwrap());
        let found =
            free.best_grouping(1.0).unwrap().log_bayes_factor + free.log_evidence(12).unwrap();
        assert!(found >= expected - 1e-12, "seed {seed}: {found} is below {expected}");
    }
}

#[test]
fn a_collective_survives_where_every_free_type_dies() {
    let free = free(&[1.0, 1.0], &[[1.0, 0.0], [0.0, 1.0], [1.0, 0.0]]);
    let best = free.best_grouping(1.0).unwrap();
    assert_eq!(best.log_bayes_factor, f64::INFINITY);
    let contest = free.pooled(&best.grouping, 1.0).unwrap().compete(&free, 0.1, 3).unwrap();
    assert_close(&contest.grouped_share, &[0.1, 0.1, 1.0, 1.0]);
}
