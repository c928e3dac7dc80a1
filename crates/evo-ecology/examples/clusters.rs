//! Finds how many clusters there are, and assigns a row that lacks a cell.

use evo_ecology::{Covariance, FitOptions, Gaussian, Mixture, Observations};

fn main() -> evo_ecology::Result<()> {
    let niches = Gaussian::new(
        Covariance::Tied,
        &[[0.0, 0.0], [4.0, 1.0], [1.0, 5.0]],
        &[1.0, 0.5, 0.5, 1.0],
    )?;
    let data = Mixture::new([0.5, 0.3, 0.2], niches)?.sample(1000, 0)?.observations;

    let selection = Mixture::select(
        &data,
        &Gaussian::standard(2, Covariance::Full)?,
        None,
        &FitOptions::default(),
    )?;
    for fit in selection.fits() {
        println!("{} components: BIC {:.1}, {}", fit.sizes.len(), fit.bic(), fit.stop);
    }
    let shares = selection.best().model.shares(&Observations::from_rows(&[[2.0, f64::NAN]])?)?;
    println!("shares of the row (2, missing): {:.2?}", &shares[0]);
    Ok(())
}
