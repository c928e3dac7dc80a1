//! A fitness that changes, and types and groups that borrow from each other.

use super::*;

/// Expected counts of two types, from the second's log odds on each day.
fn following(days: u32, log_odds: impl Fn(f64) -> f64) -> Vec<[f64; 2]> {
    let new = |day| (500.0 / (1.0 + (-log_odds(f64::from(day))).exp())).round();
    (0..days).map(new).map(|new| [500.0 - new, new]).collect()
}

fn turning() -> Vec<[f64; 2]> {
    following(100, |day| 0.06 * day.min(60.0) - 0.04 * (day - 60.0).max(0.0) - 2.0)
}

#[test]
fn the_current_rate_follows_a_turn() {
    let model = relative_to_first(&counts(&turning()));
    assert!(rate(&model, 1) > 0.01);
    close(model.types()[1].current_rate.unwrap(), -0.04, 0.01);
    close(model.rates_at(&[25.0]).unwrap()[0][1][0], 0.06, 0.01);
    let [now, constant] = [model.clone(), model.with_constant_fitness()]
        .map(|model| model.forecast(&[105.0]).unwrap()[0].bands[1]);
    assert!(
        now.lower < 0.45 && 0.45 < now.upper && constant.frequency > 0.7,
        "{now:?} {constant:?}"
    );
}

#[test]
fn a_fitness_that_clearly_lasts_is_forecast_to() {
    let rates: Vec<f64> = (0..8).map(|index| 0.01 * f64::from(index)).collect();
    let (rows, truth) = sweep(&rates, 75, 20_000).simulate(&mut stream(0, 0)).unwrap();
    let bands = relative_to_first(&counts(&rows[..60])).forecast(&[74.0]).unwrap().remove(0).bands;
    bands
        .iter()
        .zip(truth[74].iter())
        .for_each(|(band, &truth)| close(band.frequency, truth, 0.01));
}

#[test]
fn a_steady_sweep_goes_on() {
    let model = relative_to_first(&counts(&following(49, |day| 0.08 * day - 4.0)));
    close(model.forecast(&[62.0]).unwrap()[0].bands[1].frequency, 0.723, 0.03);
}

#[test]
fn huge_counts_in_unlike_groups_leave_a_course() {
    for (types, dates, groups) in [(2, 40, 30), (5, 3, 4), (20, 12, 3)] {
        let group = |group: u32| {
            let rates: Vec<f64> =
                (0..types).map(|index| f64::from(index * group % 7) / f64::from(dates)).collect();
            rows(&sweep(&rates, dates, 100_000_000_000), 0)
        };
        let rows: Vec<_> = (1..=groups).map(group).collect();
        let model = fit(&grouped(&rows.iter().map(Vec::as_slice).collect::<Vec<_>>()), 0);
        let last = &rows[0][dates as usize - 1];
        close(
            model.forecast(&[f64::from(dates - 1)]).unwrap()[0].bands[1].frequency,
            last[1] / 1e11,
            1e-3,
        );
    }
}

#[test]
fn a_group_expects_a_type_that_it_has_not_seen() {
    let large = following(30, |day| 0.1 * day - 4.0);
    let model = relative_to_first(&grouped(&[&large, &large, &large, &[[2.0, 0.0]; 5]]));
    let [common, thin] = [0, 3].map(|group| model.forecast(&[30.0]).unwrap()[group].bands[1]);
    close(thin.frequency, common.frequency, 0.03);
}

#[test]
fn one_sighting_neither_leads_nor_takes_over() {
    let mut rows: Vec<Vec<f64>> = rows(&sweep(&[0.0, 0.02, -0.03], 40, 1000), 0);
    rows.push(vec![2.0, 0.0, 0.0]);
    for (day, row) in rows.iter_mut().enumerate() {
        row.extend((0..20).map(|rare| f64::from((day + rare) % 7 == 0 && day < 40)));
        row.push(f64::from(day == 39));
    }
    let model = relative_to_first(&counts(&rows));
    assert!(rate(&model, 23) > 1.0 && model.ranking()[0] == 1);
    assert!(model.forecast(&[68.0]).unwrap()[0].bands[23].frequency < 1e-3);
}

#[test]
fn counts_with_a_wrong_date_are_set_aside() {
    let sweep = following(60, |day| 0.25 * (day - 30.0));
    // Alone in a year before, and then among a year of the old type.
    for earlier in [0.0, 50.0] {
        let before = (0..300).map(|day| [earlier, f64::from([5, 9, 12].contains(&day))]);
        let model =
            relative_to_first(&counts(&before.chain(sweep.iter().copied()).collect::<Vec<_>>()));
        close(rate(&model, 1), 0.25, 0.003);
        let times: Vec<f64> =
            model.summary().set_aside.iter().map(|outlier| outlier.time).collect();
        assert_eq!(times, [5.0, 9.0, 12.0]);
    }
    assert_eq!(relative_to_first(&counts(&sweep)).summary().set_aside, []);
}

#[test]
fn shares_take_their_noise_from_the_residuals() {
    let covers = |&seed: &u64| {
        let rows =
            rows(&Sweep { abundance_noise: 0.05, ..sweep(&[0.0, 0.1], 20, 1_000_000) }, seed);
        let shares: Vec<Vec<f64>> =
            rows.iter().map(|row| row.iter().map(|count| count / 1e6).collect()).collect();
        holds(&relative_to_first(&counts(&shares).as_shares()), 1, 0.1)
    };
    close((0..400).filter(covers).count() as f64 / 400.0, 0.95, 0.03);
}

#[test]
fn individuals_with_their_own_times_are_merged() {
    const TYPES: usize = 500;
    let record = |index: usize| Record {
        group: 0,
        time: index as f64,
        type_index: index % TYPES,
        count: 1.0,
    };
    let counts = Counts::from_records(names(TYPES), names(1), (0..10_000).map(record)).unwrap();
    let model = fit(&counts, 0);
    assert!(model.summary().merged_dates.is_some_and(|dates| dates <= 8000));
    assert!(rate(&model, TYPES - 1) > 0.0 && model.window() == [0.0, 9999.0]);
}
