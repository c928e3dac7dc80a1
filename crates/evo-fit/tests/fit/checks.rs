//! The right model passes each check, and a wrong one fails it.

use evo_fit::prelude::*;
use evo_fit::{BuiltIn, ClassCheck, pseudo_residuals};
use rand::RngExt;

#[test]
fn residuals_of_counts_masses_and_angles_are_standard_normal() {
    let blocks: Vec<BuiltIn> = vec![
        Poisson::new([0.3]).unwrap().into(),
        NegativeBinomial::new([2.0], [1.5]).unwrap().into(),
        Binomial::new(3, [0.8]).unwrap().into(),
        PointMass::new(Gamma::standard(), 1.0, [0.4]).unwrap().into(),
        VonMises::new([3.1], [0.7]).unwrap().into(),
        VonMises::new([-2.0], [3e4]).unwrap().into(),
        Categorical::standard(2).unwrap().into(),
    ];
    let family = Product::try_from(blocks).unwrap();
    let data = Sample::draw(&family, 4000, 0, |_| 0).unwrap().observations;
    let moments = |family: &Product| -> Vec<[f64; 2]> {
        let columns =
            pseudo_residuals(family, &data, &Vec::from_iter(0..4000), |_| &[1.0], 0).unwrap();
        columns
            .iter()
            .map(|all| [1, 2].map(|power| all.iter().map(|z| z.powi(power)).sum::<f64>() / 4000.0))
            .collect()
    };
    for [mean, square] in moments(&family) {
        assert!(mean.abs() < 0.05 && (square - 1.0).abs() < 0.08, "{mean} {square}");
    }
    let mut wrong = family.built_in().unwrap();
    wrong[1] = Poisson::new([2.0]).unwrap().into();
    assert!(moments(&wrong.try_into().unwrap())[1][1] > 2.0);
}

#[test]
fn answers_that_are_copied_break_local_independence() {
    let item = || Categorical::new(&[[0.8, 0.2], [0.3, 0.7]]).unwrap().into();
    let (family, shares) = (
        Product::try_from(vec![item(), item(), item(), item()]).unwrap(),
        Simplex::uniform(2).unwrap(),
    );
    let data = Sample::draw(&family, 2000, 0, |rng| rng.random_range(0..2)).unwrap().observations;
    let right = ClassCheck::new(&family, &shares, &data, 0).unwrap();
    assert!(
        right.degrees_of_freedom == 15.0
            && right.p_value.unwrap() > 0.01
            && right.pairs[0].1 < 10.0,
        "{right:?}"
    );
    let copied =
        Observations::from_columns(&[0, 1, 2, 1].map(|column| data.column(column))).unwrap();
    let wrong = ClassCheck::new(&family, &shares, &copied, 0).unwrap();
    assert!(wrong.p_value.unwrap() < 1e-9 && wrong.pairs[0].0 == [1, 3], "{wrong:?}");
}
