use evo_core::nalgebra::{DMatrix, DVector};
use evo_hmm::random::stream;
use evo_hmm::{
    GaussianDual, GaussianFitness, GaussianMutation, GaussianPopulation, Observations, Order,
};
use rand::RngExt;

use super::assert_close;

fn scalar(mean: f64, [spread, width, variance]: [f64; 3], order: Order) -> GaussianDual {
    let (fitness, mutation) =
        (GaussianFitness::new(&[[width]]), GaussianMutation::new(&[[variance]]));
    GaussianDual::new(
        GaussianPopulation::new(&[mean], &[[spread]]).unwrap(),
        fitness.unwrap(),
        mutation.unwrap(),
        order,
    )
    .unwrap()
}

#[test]
fn b8_a_generation_is_a_step_of_the_kalman_filter() {
    let mut dual = scalar(0.0, [1.0, 1.0, 0.5], Order::SelectFirst);
    let mean_fitness = dual.observe(&[2.0]).unwrap().exp();
    assert_close(
        &[mean_fitness, dual.population().mean()[0], dual.population().covariance()[0]],
        &[0.1037768744, 1.0, 1.0],
        1e-10,
    );
}

#[test]
fn a_very_wide_start_narrows_to_the_width_of_fitness() {
    let mut dual = scalar(0.0, [1e18, 3.0, 0.0], Order::MutateFirst);
    dual.observe(&[5.0]).unwrap();
    assert_close(
        &[dual.population().mean()[0], dual.population().covariance()[0]],
        &[5.0, 3.0],
        1e-9,
    );
}

#[test]
fn units_change_only_the_density() {
    let evidence = |unit: f64| {
        let data = Observations::from_series(Vec::from_iter(
            (0..200).map(|time| f64::from(time).sin() * unit),
        ));
        let mut dual = scalar(
            0.0,
            [5.0, 1.0, 0.01].map(|variance| variance * unit * unit),
            Order::SelectFirst,
        );
        dual.observe_all(&data.unwrap()).unwrap() + 200.0 * unit.ln()
    };
    assert_close(&[evidence(1e-100), evidence(1e100)], &[evidence(1.0); 2], 1e-8);
}

#[test]
fn any_shape_with_missing_values_follows_the_textbook_equations() {
    let mut rng = stream(5, 0);
    for (traits, columns) in [(2, 3), (3, 1), (4, 4), (8, 5), (11, 6), (19, 20)] {
        let mut random =
            |rows, columns| DMatrix::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0));
        let [mut p, q, r] = [traits, traits, columns]
            .map(|size| random(size, size + 2))
            .map(|root| &root * root.transpose());
        let (a, h, mut data) =
            (random(traits, traits) / traits as f64, random(columns, traits), random(150, columns));
        data.row_mut(70).fill(f64::NAN);
        (71..90).for_each(|row| data[(row, row % columns)] = f64::NAN);
        let rows = |matrix: &DMatrix<f64>| {
            Vec::from_iter(matrix.row_iter().map(|row| Vec::from_iter(row.iter().copied())))
        };
        let mut m = DVector::from_element(traits, 0.3);
        let dual = GaussianDual::new(
            GaussianPopulation::new(m.as_slice(), &rows(&p)).unwrap(),
            GaussianFitness::new(&rows(&r)).unwrap().with_expression(&rows(&h)).unwrap(),
            GaussianMutation::new(&rows(&q)).unwrap().with_inheritance(&rows(&a)).unwrap(),
            Order::MutateFirst,
        );
        let found = dual.unwrap().run(&Observations::from_matrix(&data).unwrap()).unwrap();
        assert_close(&[found.log_evidence()], &[found.log_mean_fitness().iter().sum()], 1e-9);
        for (time, (mean, covariance)) in found.means().zip(found.covariances()).skip(1).enumerate()
        {
            (m, p) = (a.transpose() * m, a.transpose() * p * &a + &q);
            let seen =
                Vec::from_iter((0..columns).filter(|&column| !data[(time, column)].is_nan()));
            let h = h.select_rows(&seen);
            let s = &h * &p * h.transpose() + r.select_rows(&seen).select_columns(&seen);
            let (lag, inverse) = (
                data.row(time).transpose().select_rows(&seen) - &h * &m,
                s.clone().try_inverse().unwrap(),
            );
            let log_density = -((s * std::f64::consts::TAU).determinant().ln()
                + lag.dot(&(&inverse * &lag)))
                / 2.0;
            let gain = &p * h.transpose() * inverse;
            (m, p) = (m + &gain * lag, &p - gain * h * &p);
            assert_close(
                &[mean, covariance, &[found.log_mean_fitness()[time]]].concat(),
                &[m.as_slice(), p.as_slice(), &[log_density]].concat(),
                1e-9,
            );
        }
    }
}
