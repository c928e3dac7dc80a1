//! One M step is the maximum likelihood fit of a single type.

use evo_fit::{Family, Frozen, Gamma, Marginal, Sample, Simplex, Statistics};

fn main() -> evo_fit::Result<()> {
    let data = Sample::draw(&Gamma::new([3.0], [2.0])?, 5000, 0, |_| 0)?.observations;
    let mut family = Gamma::standard();
    family.maximize(Statistics::of(&family, &data)?.values(), &Frozen::default())?;
    let median = Marginal::new(&family, &Simplex::uniform(1)?, 0)?.quantile(0.5);
    println!(
        "shape {:.2}, scale {:.2}, median {median:.2}",
        family.shapes()[0],
        family.scales()[0]
    );
    Ok(())
}
