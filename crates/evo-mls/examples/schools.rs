//! Draws pupils in two kinds of school, and finds the kinds of pupil and of school again.

use evo_mls::{FitOptions, Gaussian, Hierarchy, StochasticMatrix};

fn main() -> evo_mls::Result<()> {
    let pupils = Gaussian::univariate(&[40.0, 55.0, 75.0], &[25.0, 16.0, 36.0])?;
    let schools = StochasticMatrix::new(&[[0.6, 0.3, 0.1], [0.1, 0.3, 0.6]])?;
    let truth = Hierarchy::new([0.7, 0.3], schools, pupils.clone())?;
    let data = truth.sample(&[25; 80], 0)?.observations;

    let sizes = Hierarchy::select(&data, &pupils, 1..=3, 2..=4, &FitOptions::default())?;
    let model = &sizes.best().model;
    println!("mean scores: {:.1?}", model.family().means().concat());
    for (share, composition) in model.weights().iter().zip(model.compositions().rows()) {
        println!("{:.0}% of schools are made of {:.2?}", 100.0 * share, &composition[..]);
    }
    println!("the first school is of kind {}", model.posterior(&data)?.groups.modes()[0]);
    Ok(())
}
