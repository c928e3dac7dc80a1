//! The sweep of a quasispecies that names no key: the equilibrium at each of many mutation rates.

use evo_analysis::Describe;
use evo_core::{Error as ModelError, Simplex};
use evo_report::plot::{Axis, Colour, Figure, Mark, Panel, Point, Scale};
use evo_report::{Listing, Report};
use evo_text::{Result, count};
use serde::Serialize;

use super::{Balance, World};
use crate::setting::Setting;
use crate::sweep::{MAX_CELLS, Sweep};

/// The most lines in a panel.
const MAX_LINES: usize = 8;

/// A larger problem uses the threads itself, and several at once would multiply its memory.
const TYPES_AT_ONCE: usize = 1 << 18;

/// Shares are by Hamming distance if there is a genome, and else by type.
#[derive(Serialize)]
struct Equilibrium {
    mean_fitness: f64,
    frequencies: Simplex,
    ancestors: Simplex,
}

#[derive(Serialize)]
pub struct Rates {
    groups: Vec<String>,
    rates: Vec<f64>,
    equilibria: Vec<Equilibrium>,
    error_threshold: Option<f64>,
    #[serde(skip)]
    threshold_sentence: Option<String>,
    #[serde(skip)]
    axis: Axis,
}

impl Rates {
    pub fn of(mut sweep: Sweep, setting: &Setting) -> Result<Self> {
        let world = World::load(&Setting { document: &sweep.base()?, ..setting.clone() })?;
        let cells = sweep.points().saturating_mul(world.groups().count());
        setting.at("sweep", ModelError::check_size("rates × types", cells, MAX_CELLS))?;
        setting.at("mutation", world.mutation.family(world.types()).map(drop))?;
        if world.mutation.rate().is_some() {
            setting.monitor.note("the sweep sets the rate, so `mutation.rate` is not used");
        }
        let equilibria = sweep.run((TYPES_AT_ONCE / world.types()).max(1), |setting| {
            let Balance { world, equilibrium } = Balance::of(setting)?;
            Ok(Equilibrium {
                mean_fitness: equilibrium.mean_fitness(),
                frequencies: world.grouped(world.population(&equilibrium))?,
                ancestors: world.grouped(&equilibrium.ancestors)?,
            })
        })?;
        Ok(Self {
            equilibria: equilibria.into_iter().collect::<Result<_>>()?,
            groups: world.groups().collect(),
            rates: sweep.axes[0].numbers().unwrap_or_default(),
            error_threshold: world.error_threshold,
            threshold_sentence: world.threshold_sentence(),
            axis: sweep.axes[0].drawn("mutation rate"),
        })
    }
}

impl Describe for Rates {
    fn report(&self) -> Result<Report<'_>> {
        Ok(Report::new(format!("Quasispecies at {}", count(self.rates.len(), "mutation rate")))
            .say_all(&self.threshold_sentence)
            .table(self.listing(self.groups.len().min(4)).in_full())
            .csv(self.listing(self.groups.len()))
            .json(self)
            .figure(|| Ok(self.figure())))
    }
}

impl Rates {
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
        let panel = |title: &str, y: Axis| {
            let threshold = self
                .error_threshold
                .filter(|rate| (self.rates[0]..=self.rates[self.rates.len() - 1]).contains(rate));
            let marker = threshold.map(|rate| {
                Mark::Vertical(rate).coloured(Colour::Muted).labelled("error threshold")
            });
            Panel::new(self.axis.clone(), y).titled(title).layers(marker)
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
