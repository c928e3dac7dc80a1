//! Finds calm and wild regimes in a series, and forecasts it.

use evo_hmm::{Covariance, FitOptions, Gaussian, Hmm, Initial, StochasticMatrix};

fn main() -> evo_hmm::Result<()> {
    let transitions = StochasticMatrix::new(&[[0.9, 0.1], [0.02, 0.98]])?;
    let truth = Hmm::stationary(transitions, Gaussian::univariate(&[-1.0, 0.5], &[9.0, 1.0])?)?;
    let data = truth.sample(2000, 0)?.observations;

    let family = Gaussian::standard(1, Covariance::Full)?;
    let fit =
        Hmm::select(&data, &family, 1..=3, Initial::Free, &FitOptions::default())?.into_best();
    println!(
        "{}: means {:.2?}, mean stays {:.1?}",
        fit.stop,
        fit.model.family().means(),
        fit.model.mean_stays()
    );
    for step in fit.model.forecast(&fit.model.next_states(&data)?[0], 3, 0.95)? {
        println!("{:.2?}", step.columns[0]);
    }
    Ok(())
}
