//! The `[sweep]` section of a quasispecies: the equilibrium at each of many mutation rates.

use anyhow::Result;
use evo_core::{Error, Simplex};
use evo_hmm::{Quasispecies, RateRange};
use serde::{Deserialize, Serialize};

use super::quasispecies::Setting;
use crate::input::Document;
use crate::output::{Listing, Output, count};
use crate::plot::{Axis, Colour, Figure, Mark, Panel, Point, Scale};
use crate::session::Session;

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
struct Swept {
    groups: Vec<String>,
    rates: Vec<f64>,
    equilibria: Vec<Equilibrium>,
    error_threshold: Option<f64>,
}

impl Sweep {
    pub fn run(&self, setting: &Setting, document: &Document, session: &Session) -> Result<()> {
        let groups: Vec<String> = match setting.genome {
            Some(genome) => {
                (0..=genome.sites()).map(|distance| format!("distance {distance}")).collect()
            }
            None => setting.names.iter().collect(),
        };
        let rates = self.rates(groups.len()).map_err(|error| document.error("sweep", error))?;
        let family = setting.mutation.family(setting.types());
        let family = family.map_err(|error| document.error("mutation", error))?;
        if setting.mutation.rate().is_some() {
            session.note("the sweep sets the rate, so `mutation.rate` is not used");
        }
        let progress = session.progress("Sweeping", rates.len() as u64);
        let equilibria = Quasispecies::sweep(&setting.fitness, &rates, family, |equilibrium| {
            progress.inc(1);
            Ok(Equilibrium {
                mean_fitness: equilibrium.mean_fitness(),
                frequencies: setting.grouped(setting.population(&equilibrium))?,
                ancestors: setting.grouped(&equilibrium.ancestors)?,
            })
        })?;
        drop(progress);
        let swept = Swept { groups, rates, equilibria, error_threshold: setting.error_threshold };
        let output =
            Output::new(format!("Quasispecies at {}", count(swept.rates.len(), "mutation rate")))
                .say_all(setting.threshold_sentence())
                .table(swept.listing(swept.groups.len().min(4)).in_full())
                .csv(swept.listing(swept.groups.len()))
                .json(&swept)
                .figure(|| Ok(swept.figure(self.scale)));
        session.emit(output)
    }

    fn rates(&self, groups: usize) -> evo_core::Result<Vec<f64>> {
        let points = self.points.unwrap_or(41);
        Error::check_size("rates × types", points.max(1).saturating_mul(groups), MAX_CELLS)?;
        match self.scale {
            Spacing::Linear => RateRange::even_grid(self.from, self.to, points),
            Spacing::Log => RateRange::new(self.from, self.to)?.grid(points),
        }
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

    fn figure(&self, spacing: Spacing) -> Figure {
        let scale = if spacing == Spacing::Log { Scale::Log } else { Scale::Linear };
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
