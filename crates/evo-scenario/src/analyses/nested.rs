//! `[analysis.nested]`.

use evo_analysis::Describe;
use evo_core::random::{Random, stream};
use evo_core::{Error as ModelError, Mutation, Simplex, StochasticMatrix};
use evo_hmm::mechanism::Stepwise;
use evo_hmm::nested::{self, Generation, Grid, Particles};
use evo_hmm::{Genome, RateRange};
use evo_report::plot::{Axis, Figure, Mark, Panel, Scale};
use evo_report::{Listing, Report, Row};
use evo_text::{Result, count, ensure, readable};
use serde::{Deserialize, Serialize};

use super::Subject;
use crate::charts::{Leaders, band, points, stacked};
use crate::measures::{Measure, Measured};
use crate::sections::TypeNames;
use crate::thinning::Thinning;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    from: Option<f64>,
    to: Option<f64>,
    grid: Option<usize>,
    rates: Option<Vec<f64>>,
    prior: Option<Vec<f64>>,
    variation: Option<f64>,
    switching: Option<StochasticMatrix>,
    particles: Option<usize>,
    jitter: Option<f64>,
}

/// A run, with the rate and the final share of each subgroup.
struct Run {
    history: Vec<Generation>,
    rates: Vec<f64>,
    weights: Simplex,
}

#[derive(Serialize)]
pub struct Tracked {
    types: TypeNames,
    generations: Vec<usize>,
    mean_rate: Vec<f64>,
    rate_interval: Vec<[f64; 2]>,
    frequencies: Vec<Simplex>,
    log_mean_fitness: Vec<f64>,
    log_evidence: f64,
    rates: Vec<f64>,
    weights: Simplex,
    #[serde(skip)]
    particles: Option<usize>,
    #[serde(skip)]
    shown: Leaders,
}

impl Options {
    pub(super) fn run(&self, subject: Subject, thinning: Thinning) -> Result<Tracked> {
        let run = self.live(subject)?;
        let kept = thinning.keep(1, &run.history);
        Ok(Tracked {
            types: subject.names().clone(),
            generations: thinning.generations(1, run.history.len()),
            mean_rate: kept.iter().map(|generation| generation.mean).collect(),
            rate_interval: kept.iter().map(|generation| generation.interval).collect(),
            shown: Leaders::of(subject.names(), kept.iter().map(|kept| &kept.frequencies[..])),
            log_mean_fitness: run.history.iter().map(|each| each.log_mean_fitness).collect(),
            log_evidence: run.log_evidence(),
            frequencies: thinning.keep(1, run.history.into_iter().map(|each| each.frequencies)),
            rates: run.rates,
            weights: run.weights,
            particles: self.particles,
        })
    }

    pub(super) fn log_evidence(&self, subject: Subject) -> Result<f64> {
        Ok(self.live(subject)?.log_evidence())
    }

    fn live(&self, subject: Subject) -> Result<Run> {
        let (family, setting) = (subject.family()?, &subject.population.setting);
        if subject.section.rate().is_some() {
            setting.monitor.note("the rate evolves, so `mutation.rate` is not used");
        }
        let run = self.check_keys().and_then(|()| match self.particles {
            Some(count) => self.with_particles(count, subject, &family, setting.options.seed),
            None => self.on_grid(subject, &family),
        });
        setting.at("analysis.nested", run)
    }

    fn check_keys(&self) -> Result<()> {
        let (particles, rates) =
            (("particles", self.particles.is_some()), ("rates", self.rates.is_some()));
        let (grid, variation) =
            (("grid", self.grid.is_some()), ("variation", self.variation.is_some()));
        let switching = ("switching", self.switching.is_some());
        let conflicts = [
            (particles, &[grid, rates, variation, switching, ("prior", self.prior.is_some())][..]),
            (rates, &[grid, ("from", self.from.is_some()), ("to", self.to.is_some())]),
            (variation, &[switching]),
        ];
        for ((key, is_given), others) in conflicts {
            for (other, is_also_given) in others {
                ensure!(
                    !(is_given && *is_also_given),
                    Invalid,
                    "give `{key}` or `{other}`, not both"
                );
            }
        }
        ensure!(
            particles.1 || self.jitter.is_none(),
            Invalid,
            "`jitter` needs `particles`; a grid takes `variation`"
        );
        Ok(())
    }

    fn range(&self) -> evo_core::Result<RateRange> {
        RateRange::new(self.from.unwrap_or(1e-4), self.to.unwrap_or(0.5))
    }

    fn on_grid(&self, subject: Subject, family: Family) -> Result<Run> {
        let rates =
            self.rates.clone().map_or_else(|| self.range()?.grid(self.grid.unwrap_or(25)), Ok)?;
        check_size(rates.len(), subject)?;
        let prior = Simplex::from_weights(self.prior.clone().unwrap_or(vec![1.0; rates.len()]))?;
        let variation: Box<dyn Mutation> = match &self.switching {
            Some(matrix) => Box::new(matrix.check_square().map(|()| matrix.clone())?),
            None => {
                let chance = self.variation.unwrap_or(0.1);
                ModelError::check_each("`variation`", &[chance], "from 0 to 1", |chance| {
                    (0.0..=1.0).contains(&chance)
                })?;
                Box::new(Stepwise::new(rates.len(), chance)?)
            }
        };
        let mechanisms = rates.iter().map(|&rate| family(rate)).collect::<Result<_, _>>()?;
        let grid = Grid::new(
            &subject.population.initial,
            mechanisms,
            &prior,
            variation,
            subject.section.order,
        )?;
        Run::of(grid, subject, |_| rates.clone())
    }

    fn with_particles(
        &self,
        count: usize,
        subject: Subject,
        family: Family,
        seed: u64,
    ) -> Result<Run> {
        let (range, jitter, mut rng) = (self.range()?, self.jitter.unwrap_or(0.1), stream(seed, 0));
        ModelError::check_each("`jitter`", &[jitter], "from 0 to 10", |jitter| {
            (0.0..=10.0).contains(&jitter)
        })?;
        let rates = range.sample(count, &mut rng)?;
        check_size(count, subject)?;
        let vary = |&rate: &f64, rng: &mut Random| range.jitter(rate, jitter, rng);
        let (initial, order) = (&subject.population.initial, subject.section.order);
        let particles =
            Particles::new(initial, rates, |&rate: &f64| family(rate), vary, order, rng)?;
        Run::of(particles, subject, |particles| particles.parameters().to_vec())
    }
}

type Family<'a> = &'a dyn Fn(f64) -> evo_core::Result<Box<dyn Mutation>>;

/// Every subgroup holds a mechanism, and that of Hamming classes is a matrix.
fn check_size(subgroups: usize, subject: Subject) -> Result<()> {
    let has_matrix = subject.section.genome()?.is_some_and(Genome::is_pooled);
    Ok(nested::check_size(subgroups, subject.names().len().pow(1 + u32::from(has_matrix)))?)
}

impl Run {
    fn of<N: nested::Nested>(
        mut population: N,
        subject: Subject,
        rates: impl Fn(&N) -> Vec<f64>,
    ) -> Result<Self> {
        let (fitness, generations) =
            (subject.population.environment.fitness(), subject.population.generations);
        let history = nested::track(&mut population, fitness, generations, &rates)?;
        Ok(Self { history, rates: rates(&population), weights: population.weights()? })
    }

    fn log_evidence(&self) -> f64 {
        self.history.iter().map(|generation| generation.log_mean_fitness).sum()
    }
}

fn header(types: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    ["generation", "mean_rate", "low", "high"].map(String::from).into_iter().chain(types)
}

impl Describe for Tracked {
    fn report(&self) -> Result<Report<'_>> {
        let (subgroups, exactness) = match self.particles {
            Some(particles) => (count(particles, "particle"), "an estimate"),
            None => (format!("a grid of {}", count(self.rates.len(), "rate")), "exact"),
        };
        let last = self.generations.len() - 1;
        let (mean, [low, high]) =
            (readable(self.mean_rate[last]), self.rate_interval[last].map(readable));
        let listing =
            Listing::new(header(self.shown.names.iter().cloned()), last + 1, |index, row| {
                self.shown.write(&self.frequencies[index], self.begin(index, row));
            });
        let report = Report::new(format!("An evolving mutation rate, with {subgroups}"))
            .say(format!("The mean rate ends at {mean}, and 90% of the population have a rate from {low} to {high}."))
            .say(format!("Log evidence (log growth): {}, which is {exactness}.", readable(self.log_evidence)))
            .table(listing.titled(self.shown.title("After each selection")));
        let report = report.csv_stream(
            move || header(self.types.iter()),
            move |records| {
                (0..=last).try_for_each(|index| {
                    records.row(|row| _ = self.begin(index, row).numbers(&self.frequencies[index]))
                })
            },
        );
        Ok(report.json(self).figure(|| Ok(self.figure(&self.shown))))
    }
}

impl Tracked {
    /// Fills a row up to the types.
    fn begin<'a, 'b>(&self, index: usize, row: &'a mut Row<'b>) -> &'a mut Row<'b> {
        row.integer(self.generations[index]).number(self.mean_rate[index]);
        row.numbers(&self.rate_interval[index])
    }

    fn figure(&self, shown: &Leaders) -> Figure {
        let scale = if self.rates.contains(&0.0) { Scale::Linear } else { Scale::Log };
        let rate = Panel::over_generations(Axis::new("mutation rate", scale))
            .titled("The population's mean rate, and its central 90%")
            .layer(band(&self.generations, self.rate_interval.iter().copied()))
            .layer(Mark::Line(points(&self.generations, self.mean_rate.iter().copied())));
        let types = stacked("The types, after selection", &self.generations, shown, |row| {
            &self.frequencies[row]
        });
        shown.name_bands(Figure::new("The mutation rate evolves", [rate, types])).caption(
            "Subgroups grow fastest when they mutate about as often as the environment changes.",
        )
    }
}

impl Measured for Tracked {
    fn measures(&self) -> Vec<Measure> {
        vec![
            Measure::single("log_evidence", self.log_evidence),
            Measure::single("mean_rate", self.mean_rate.last().copied().unwrap_or(f64::NAN)),
            Measure::shares(
                "frequency",
                self.types.iter(),
                self.frequencies.last().map_or(&[], |last| last),
            ),
        ]
    }
}
