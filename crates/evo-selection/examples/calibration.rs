//! How `loci` does on simulated experiments: the size, false findings, coverage and power.
//!
//! `cargo run --release -p evo-selection --example calibration [TEXT]` runs the cases whose name has that text.

use evo_selection::Result;
use evo_selection::loci::{Dominance, Experiment, Locus, Reading, Scanner, Survey, add_q_values};
use evo_selection::random::{Random, stream};
use rand::RngExt;

const LOCI: usize = 4000;

#[derive(Clone)]
struct Case {
    name: String,
    experiment: Experiment,
    /// One locus in this many is selected.
    every: usize,
    rate: f64,
    /// Starts are as under mutation and drift, so that most alleles are rare.
    has_rare_alleles: bool,
    /// The gene copies that a sample's reads come from, which the fit is not told.
    hidden_pool: Option<u64>,
    dominance: Dominance,
}

fn cases() -> Vec<Case> {
    let generations = vec![0, 10, 20, 40, 60];
    let experiment = Experiment { population_size: 600, replicates: 3, generations, depth: 80 };
    let usual = Case {
        name: String::new(),
        experiment,
        every: 20,
        rate: 0.05,
        has_rare_alleles: false,
        hidden_pool: None,
        dominance: Dominance::default(),
    };
    let case = |name: &str, size: u64, change: fn(&mut Case)| {
        let mut case = Case { name: format!("{size}{name}"), ..usual.clone() };
        case.experiment.population_size = size;
        change(&mut case);
        case
    };
    let ancient: fn(&mut Case) = |case| {
        let generations = (0..100).map(|date| date * 3 / 2).collect();
        case.experiment = Experiment { replicates: 1, generations, depth: 4, ..case.experiment };
        case.rate = 0.02;
    };
    let mut cases = Vec::from([100, 600, 10_000, 1_000_000].map(|size| case("", size, |_| ())));
    for size in [100, 600, 1_000_000] {
        cases.push(case(", rare alleles", size, |case| case.has_rare_alleles = true));
    }
    cases.extend([
        case(", one replicate", 600, |case| case.experiment.replicates = 1),
        case(", two times", 600, |case| case.experiment.generations = vec![0, 60]),
        case(", a quarter selected", 600, |case| case.every = 4),
        case(", an unstated pool of 200", 600, |case| case.hidden_pool = Some(200)),
        case(", dominance fitted", 600, |case| case.dominance = Dominance::Fitted),
        case(", 100 dates of 4 copies", 10_000, ancient),
    ]);
    let mut rare = case(", 100 dates of 4 copies, rare alleles", 10_000, ancient);
    rare.has_rare_alleles = true;
    cases.push(rare);
    cases
}

impl Case {
    fn rate_of(&self, locus: usize) -> f64 {
        if locus.is_multiple_of(self.every) { self.rate } else { 0.0 }
    }

    fn simulate(&self, locus: usize, rng: &mut Random) -> Result<Vec<Reading>> {
        let start = match self.has_rare_alleles {
            true => 0.005 * 100f64.powf(rng.random()),
            false => rng.random_range(0.1..0.9),
        };
        let depth = self.experiment.depth;
        let sampled =
            Experiment { depth: self.hidden_pool.unwrap_or(depth), ..self.experiment.clone() };
        let mut readings = sampled.simulate(start, self.rate_of(locus), 0.5, rng)?;
        for pool in readings.iter_mut().filter(|_| self.hidden_pool.is_some()) {
            let count = (0..depth).filter(|_| rng.random_bool(pool.count / pool.depth)).count();
            *pool = Reading { count: count as f64, depth: depth as f64 };
        }
        Ok(readings)
    }

    /// The percentage of the tested loci, selected or neutral, that pass a test.
    fn percent(&self, loci: &[Locus], selected: bool, test: impl Fn(&Locus) -> bool) -> String {
        let is_wanted = |(at, locus): &(usize, &Locus)| {
            (self.rate_of(*at) != 0.0) == selected && locus.p_value.is_some()
        };
        let wanted: Vec<_> = loci.iter().enumerate().filter(is_wanted).collect();
        let passed = wanted.iter().filter(|(_, locus)| test(locus)).count();
        format!("{:.1}", 100.0 * passed as f64 / wanted.len() as f64)
    }

    fn row(&self) -> Result<String> {
        let rng = &mut stream(0, 0);
        let readings = (0..LOCI).map(|locus| self.simulate(locus, rng));
        let readings = readings.collect::<Result<Vec<_>>>()?.concat();
        let mut survey = Survey::new(self.experiment.design()?);
        survey.add(&readings)?;
        let (mut scanner, estimate) = Scanner::estimate(survey, self.dominance)?;
        let mut loci = scanner.fit(&readings)?;
        add_q_values(&mut loci);
        let below = |level: f64| move |locus: &Locus| locus.p_value < Some(level);
        let covers = |locus: &Locus| {
            let [lower, upper] = locus.interval;
            lower.is_none_or(|end| end <= self.rate) && upper.is_none_or(|end| self.rate <= end)
        };
        let shown = |size: Option<u64>| size.map_or("∞".into(), |size| size.to_string());
        let [lower, upper] = estimate.interval.map(shown);
        let cells = [
            self.name.clone(),
            format!("{} ({lower} to {upper})", shown(estimate.size)),
            self.percent(&loci, false, below(0.05)),
            self.percent(&loci, false, below(0.001)),
            self.percent(&loci, true, covers),
            self.percent(&loci, true, |locus| locus.q_value < Some(0.05)),
        ];
        Ok(format!("| {} |", cells.join(" | ")))
    }
}

fn main() -> Result<()> {
    let only = std::env::args().nth(1).unwrap_or_default();
    println!("| Gene copies | Estimate | Neutral, p < 0.05 | p < 0.001 | Coverage | Power |");
    println!("|---|---|---|---|---|---|");
    for case in cases().iter().filter(|case| case.name.contains(&only)) {
        println!("{}", case.row()?);
    }
    Ok(())
}
