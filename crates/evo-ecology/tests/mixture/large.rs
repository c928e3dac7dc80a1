//! Data large enough that the starts are screened on a part of them.

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use evo_ecology::fit::{Ending, ProgressCallback, Search};
use evo_ecology::{FitOptions, Gaussian, Mixture, Stop};

use crate::assert_close;

#[test]
fn a_rare_far_cluster_is_not_lost_in_the_screening() {
    let truth = Mixture::new(
        [0.5, 0.4998, 0.0002],
        Gaussian::univariate(&[0.0, 3.0, 60.0], &[1.0; 3]).unwrap(),
    )
    .unwrap();
    let data = truth.sample(80_000, 0).unwrap().observations;
    let screening = Arc::new([AtomicUsize::new(0), AtomicUsize::new(0)]);
    let counts = screening.clone();
    let progress = ProgressCallback::new(move |step| {
        _ = counts[usize::from(step.screening)].fetch_add(1, Ordering::Relaxed)
    });
    let options = FitOptions { progress: Some(progress), ..FitOptions::default() };
    let selection = Mixture::select(&data, truth.family(), 2..=5, &options).unwrap();
    assert_close(
        selection.best().log_likelihood,
        truth.climb(&data, &FitOptions::default()).unwrap().log_likelihood,
        0.01,
    );
    assert_eq!(
        (selection.best().stop, selection.fits()[3].stop),
        (Stop::Converged, Stop::Overtaken)
    );
    assert!(screening.iter().all(|count| count.load(Ordering::Relaxed) > 0));
    let (shares, logs) = (truth.shares(&data).unwrap(), truth.row_log_likelihoods(&data).unwrap());
    let last = data.subsample(std::slice::from_ref(&(79_999..80_000))).unwrap();
    assert_eq!(shares[79_999], truth.shares(&last).unwrap()[0]);
    assert_eq!(logs[79_999], truth.log_likelihood(&last).unwrap());
}

#[test]
fn one_break_at_any_point_ends_a_search_with_the_best_fit_so_far() {
    let family = Gaussian::univariate(&[0.0, 5.0], &[1.0; 2]).unwrap();
    let data = Mixture::new([0.5; 2], family.clone()).unwrap().sample(60, 0).unwrap().observations;
    let search = |sizes: Option<RangeInclusive<usize>>, last: usize| {
        let calls = Arc::new(AtomicUsize::new(0));
        let counter = calls.clone();
        let progress = ProgressCallback::cancellable(move |_| {
            let is_last = counter.fetch_add(1, Ordering::Relaxed) == last;
            if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let options = FitOptions { progress: Some(progress), ..FitOptions::default() };
        (Mixture::select(&data, &family, sizes, &options).unwrap(), calls.load(Ordering::Relaxed))
    };
    for sizes in [None, Some(1..=3)] {
        let (whole, calls) = search(sizes.clone(), usize::MAX);
        assert_eq!(whole.ending(), Ending::Complete);
        for last in (0..calls).rev().step_by(calls / 10) {
            let (choice, made) = search(sizes.clone(), last);
            let best = choice.best();
            assert_eq!(choice.ending(), Ending::Cancelled, "{last}");
            // Each run of the field, which has up to 150, reports once more as it stops.
            assert!(made <= last + 200, "{made} reports after a break at {last}");
            assert!((best.model.log_likelihood(&data).unwrap() - best.log_likelihood).abs() < 1e-9);
        }
    }
}

#[test]
fn a_narrow_line_on_a_broad_background_is_found() {
    let truth =
        Mixture::new([0.995, 0.005], Gaussian::univariate(&[0.0, 1.0], &[1.0, 1e-5]).unwrap())
            .unwrap();
    let (data, options) = (truth.sample(30_000, 0).unwrap().observations, FitOptions::default());
    let found = Mixture::fit(&data, truth.family(), 2, &options).unwrap();
    assert_close(found.log_likelihood, truth.climb(&data, &options).unwrap().log_likelihood, 0.01);
}

#[test]
fn a_line_on_the_slope_of_one_of_two_peaks_is_found() {
    let family = Gaussian::univariate(&[0.0, 5.0, 4.0], &[1.0, 1.0, 1e-4]).unwrap();
    let truth = Mixture::new([0.495, 0.495, 0.01], family).unwrap();
    for seed in 0..3 {
        let (data, options) =
            (truth.sample(20_000, seed).unwrap().observations, FitOptions::default());
        let found = Mixture::fit(&data, truth.family(), 3, &options).unwrap();
        assert_close(
            found.log_likelihood,
            truth.climb(&data, &options).unwrap().log_likelihood,
            0.01,
        );
    }
}

#[test]
fn a_size_whose_starts_all_fail_is_rescued_by_the_next() {
    let truth =
        Mixture::new([0.4, 0.6], Gaussian::univariate(&[0.0, 6.0], &[1.0; 2]).unwrap()).unwrap();
    let (data, options) = (truth.sample(500, 0).unwrap().observations, FitOptions::default());
    let twins = Gaussian::univariate(&[3.0; 2], &[9.0; 2]).unwrap();
    let search = Search::new(&data, truth.family(), &options).unwrap();
    let choice = search.select(Some(2..=3), |start, _| match start.abundances.len() {
        2 => Mixture::new([0.5; 2], twins.clone()),
        _ => Mixture::new(start.abundances, start.family),
    });
    let best = choice.unwrap().into_best();
    assert_eq!(best.sizes.len(), 2);
    assert_close(best.log_likelihood, truth.climb(&data, &options).unwrap().log_likelihood, 1e-4);
}
