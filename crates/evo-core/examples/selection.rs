//! Three guesses at a coin's bias compete, and each toss is a generation.

use evo_core::Simplex;

fn main() -> evo_core::Result<()> {
    let (biases, mut population) = ([0.3, 0.5, 0.8], Simplex::uniform(3)?.to_log());
    for heads in [true, true, false, true, true, true] {
        let log_mean_fitness = population
            .reweight(&biases.map(|bias: f64| if heads { bias } else { 1.0 - bias }.ln()))?;
        println!(
            "{:.3?}, after a toss of probability {:.3}",
            &population.to_simplex()[..],
            log_mean_fitness.exp()
        );
    }
    Ok(())
}
