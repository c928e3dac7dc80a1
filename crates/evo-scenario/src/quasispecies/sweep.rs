//! The `[sweep]` section of a quasispecies: the equilibrium at each of many mutation rates.

use std::sync::atomic::{AtomicUsize, Ordering};

use evo_analysis::Describe;
use evo_core::{Error as ModelError, Simplex};
use evo_hmm::{Quasispecies, RateRange};
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Point, Scale};
use evo_report::{Listing, Report};
use evo_text::{Result, count};
use serde::{Deserialize, Serialize};

use super::World;
use crate::setting::Setting;

/// The most rates × groups in a sweep.
const MAX_CELLS: usize = 1 << 25;

/// The most lines in a panel.
const MAX_LINES: usize = 8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sweep {
    from: f64,
    to: f64,
    points: Option<usize>,
    #[serde(default)]
    scale: Spacing,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Spacing {
    #[default]
    Linear,
    Log,
}

/// Shares are by Hamming distance if there is a genome, and else by type.
#[derive(Serialize)]
struct Equilibrium {
    mean_fitness: f64,
    frequencies: Simplex,
    ancestors: Simplex,
}

#[derive(Serialize)]
pub struct Swept {
    groups: Vec<String>,
    rates: Vec<f64>,
    equilibria: Vec<Equilibrium>,
    error_threshold: Option<f64>,
    #[serde(skip)]
    threshold_sentence: Option<String>,
    #[serde(skip)]
    spacing: Spacing,
}

impl Sweep {
    pub fn run(&self, world: &World, setting: &Setting) -> Result<Swept> {
        let groups: Vec<String> = match world.genome {
            Some(genome) => {
                (0..=genome.sites()).map(|distance| format!("distance {distance}")).collect()
            }
            None => world.names.iter().collect(),
        };
        let rates = setting.at("sweep", self.rates(groups.len()))?;
        let family = setting.at("mutation", world.mutation.family(world.types()))?;
        if world.mutation.rate().is_some() {
            setting.monitor.note("the sweep sets the rate, so `mutation.rate` is not used");
        }
        let (task, done) = (setting.monitor.task("Sweeping"), AtomicUsize::new(0));
        let equilibria = Quasispecies::sweep(&world.fitness, &rates, family, |equilibrium| {
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            task.reach(done, rates.len(), "").map_err(|_| ModelError::Cancelled)?;
            Ok(Equilibrium {
                mean_fitness: equilibrium.mean_fitness(),
                frequencies: world.grouped(world.population(&equilibrium))?,
                ancestors: world.grouped(&equilibrium.ancestors)?,
            })
        })?;
        let (error_threshold, threshold_sentence) =
            (world.error_threshold, world.threshold_sentence());
        Ok(Swept {
            groups,
            rates,
            equilibria,
            error_threshold,
            threshold_sentence,
            spacing: self.scale,
        })
    }

    fn rates(&self, groups: usize) -> evo_core::Result<Vec<f64>> {
        let points = self.points.unwrap_or(41);
        ModelError::check_size("rates × types", points.max(1).saturating_mul(groups), MAX_CELLS)?;
        match self.scale {
            Spacing::Linear => RateRange::even_grid(self.from, self.to, points),
            Spacing::Log => RateRange::new(self.from, self.to)?.grid(points),
        }
    }
}

impl Describe for Swept {
    fn report(&self) -> Result<Report<'_>> {
        Ok(Report::new(format!("Quasispecies at {}", count(self.rates.len(), "mutation rate")))
            .say_all(&self.threshold_sentence)
            .table(self.listing(self.groups.len().min(4)).in_full())
            .csv(self.listing(self.groups.len()))
            .json(self)
            .figure(|| Ok(self.figure())))
    }
}

impl Swept {
    fn listing(&self, groups: usize) -> Listing<'_> {
        let header = ["rate", "mean_fitness"]
            .into_iter()
            .chain(self.groups[..groups].iter().map(|name| &**name));
        Listing::new(header, self.rates.len(), move |index, row| {
            let equilibrium = &self.equilibria[index];
            row.number(self.rates[index]).number(equilibrium.mean_fitness);
            row.numbers(&equilibrium.frequencies[..groups]);
        })
    }

    fn figure(&self) -> Figure {
        let scale = if self.spacing == Spacing::Log { Scale::Log } else { Scale::Linear };
        let panel = |title: &str, y: Axis| {
            let threshold = self
                .error_threshold
                .filter(|rate| (self.rates[0]..=self.rates[self.rates.len() - 1]).contains(rate));
            let marker = threshold.map(|rate| {
                Mark::Vertical(rate).coloured(Colour::Muted).labelled("error threshold")
            });
            Panel::new(Axis::new("mutation rate", scale.clone()), y).titled(title).layers(marker)
        };
        let line = |value: &dyn Fn(&Equilibrium) -> f64| {
            let points =
                self.rates.iter().zip(&self.equilibria).map(|(&rate, at)| [rate, value(at)]);
            Mark::Line(points.collect::<Vec<Point>>())
        };
        let shares = |title, of: fn(&Equilibrium) -> &Simplex| {
            let drawn = (0..self.groups.len().min(MAX_LINES * MAX_LINES)).rev();
            let lines = drawn.map(|group| match line(&|at| of(at)[group]) {
                line if group < MAX_LINES => line.of_type(group),
                line => line.coloured(Colour::Muted).labelled("others"),
            });
            panel(title, Axis::new("share", Scale::Percent)).layers(lines)
        };
        let panels = [
            shares("Population", |at| &at.frequencies),
            shares("Distant ancestors", |at| &at.ancestors),
            panel("Mean fitness", Axis::linear("mean fitness")).layer(line(&|at| at.mean_fitness)),
        ];
        Figure::new("The equilibrium at each mutation rate", panels)
            .types(self.groups.iter().take(MAX_LINES))
            .caption(
                "Past an error threshold, selection can no longer hold the population at its highest peak.",
            )
    }
}
