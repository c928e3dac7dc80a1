//! Criterion benchmarks of mixtures.

use criterion::Criterion;
use evo_ecology::{Covariance, Family, FitOptions, Gaussian, Mixture, Observations, StudentT};

fn main() -> evo_ecology::Result<()> {
    let means = [[0.0; 6], [2.0; 6], [2.0, -2.0, 0.0, 1.0, 3.0, 0.0]];
    let truth = Mixture::new(
        [0.5, 0.3, 0.2],
        Gaussian::new(Covariance::Spherical, &means, &[1.0, 2.0, 0.5])?,
    )?;
    let whole = truth.sample(50_000, 0)?.observations;
    let cells = (0..6).flat_map(|column| whole.column(column)).enumerate();
    let gappy = Observations::from_column_major(
        cells.map(|(index, &cell)| if index % 11 == 0 { f64::NAN } else { cell }).collect(),
        6,
    )?;
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (cells, data) in [("whole", &whole), ("gappy", &gappy)] {
        for shape in [Covariance::Full, Covariance::Diag] {
            measure(
                &mut criterion,
                &format!("Gaussian, {shape:?}, {cells}"),
                data,
                &Gaussian::standard(6, shape)?,
            )?;
            measure(
                &mut criterion,
                &format!("Student t, {shape:?}, {cells}"),
                data,
                &StudentT::standard(6, shape)?,
            )?;
        }
    }
    criterion.final_summary();
    Ok(())
}

fn measure<F: Family + Clone>(
    criterion: &mut Criterion,
    name: &str,
    data: &Observations,
    family: &F,
) -> evo_ecology::Result<()> {
    let fit = || Mixture::fit(data, family, 3, &FitOptions::default());
    let (model, mut group) = (fit()?.model, criterion.benchmark_group(name));
    group.bench_function("E step", |bencher| bencher.iter(|| model.expect(data)));
    group.bench_function("default fit", |bencher| bencher.iter(fit));
    Ok(())
}
