//! A population that tracks a moving optimum settles at a constant lag: speed × the peak's variance / G.

use evo_adapt::{Adaptation, Peak, Result, Variation};

fn main() -> Result<()> {
    let (speed, peak_variance, g) = (0.05, 4.0, 0.4);
    let mut peak = Peak::new(&[0.0], &Variation::scalar(peak_variance)?)?;
    let mut population = Adaptation::new([0.0], Variation::scalar(g)?)?;
    for generation in 1..=80 {
        population.step(&peak)?;
        peak.shift(&[speed])?;
        if generation % 10 == 0 {
            let lag = peak.optimum()[0] - population.traits()[0];
            println!("generation {generation}: lag {lag:.4}");
        }
    }
    println!("theory: {:.4}", speed * peak_variance / g);
    Ok(())
}
