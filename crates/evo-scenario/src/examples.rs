//! The scenarios, models and data sets that are part of the program.

use evo_report::{Listing, Report};
use evo_table::{Document, Table, TableOptions};
use evo_text::{Monitor, Result, unknown};

use crate::setting::SCENARIO_FILES;

macro_rules! examples {
    ($($file:literal: $about:literal,)*) => {
        &[$(Example { file: $file, about: $about, text: include_str!(concat!("../data/", $file)) }),*]
    };
}

/// All examples, in the order in which they are shown.
pub static EXAMPLES: &[Example] = examples! {
    "hawk-dove.toml": "A game whose two strategies settle into a stable mixture",
    "rock-paper-scissors.toml": "A game that cycles for ever, in continuous time",
    "prisoners-dilemma.toml": "Imitation in a finite population, with exact fixation probabilities",
    "donation.toml": "A game whose payoffs are formulas of its parameters, ready for a sweep",
    "public-goods.toml": "A game of six players with a threshold, in which cooperators and defectors coexist",
    "cooperation-sweep.toml": "A heat map of cooperation, over the reward and the strength of selection",
    "host-parasite.toml": "A game between two populations that chase each other",
    "stag-hunt-pair.toml": "Two finite populations that must agree, with the graph of their invasions",
    "overdominance.toml": "Diploids: the fittest genotype is the heterozygote, so both alleles stay",
    "mutation-selection-balance.toml": "Diploids: mutation keeps a harmful recessive allele in being",
    "fluctuating-environment.toml": "Wet and dry years, in which the type with the lowest mean fitness wins",
    "drift.toml": "A beneficial mutant that chance usually removes",
    "simulated-variants.csv": "Counts of four variants in two regions, simulated by evo",
    "simulated-screen.csv": "A simulated CRISPR screen of 100 genes, five of which matter",
    "simulated-experiment.sync": "560 simulated loci in three populations, six of them selected, for `evo fit loci`",
    "nile.csv": "The Nile's yearly flow, for `evo fit hmm` (public domain; Cobb 1978)",
    "penguins.csv": "Palmer penguins, for `evo fit mixture` (CC0; Gorman, Palmer Station LTER; Horst, Hill)",
    "quasispecies.toml": "The cloud of mutants around a master sequence, and its ancestors",
    "error-threshold.toml": "A sweep of the mutation rate, past which the master is lost",
    "flattest.toml": "A flat peak outlasts a high one (needs two-peaks.csv)",
    "two-peaks.csv": "A made-up fitness landscape on six sites",
    "weather.csv": "Simulated wet and dry years, whose climate changes faster from midway",
    "rare-mutation.toml": "A contender for evo compare (needs weather.csv)",
    "frequent-mutation.toml": "Its rival (needs weather.csv)",
    "best-rate.toml": "The mutation rate with the highest evidence (needs weather.csv)",
    "evolving-rate.toml": "A mutation rate that follows the pace of change (needs weather.csv)",
    "evolving-rate-particles.toml": "The same with particles (needs weather.csv)",
    "ancestry.toml": "The ancestors of the survivors, which is smoothing",
    "forgetting.toml": "Two starts draw together, within a proven bound",
    "kalman.toml": "A Gaussian population follows the Nile's flow (needs nile.csv)",
    "simulated-finches.csv": "Simulated birds with three traits, survival and offspring, for `evo price`",
    "moving-optimum.toml": "Two correlated traits lag behind an optimum that moves",
    "mutant-cloud.toml": "Real mutants are selected, beside the gradient's prediction",
    "evolving-variation.toml": "The variation itself evolves to fit a narrow ridge (CMA-ES)",
    "figure-4.toml": "One niche moves, resizes and rotates to fit its environment",
    "niches-separate.toml": "Two similar species part, as their resources lie far apart",
    "niches-merge.toml": "The same species converge, as their resources lie close",
    "figure-5.toml": "Three species share out their resources, and so fit a mixture",
    "altruists.toml": "Altruists that lose in each group and win overall",
    "figure-6.toml": "Selection on individuals in collectives: inference in a hierarchical model",
    "frozen-chain.toml": "Three levels whose compositions stay frozen across contexts",
    "transition-varying.toml": "Two specialists gain by forming a collective when the weather varies",
    "transition-steady.toml": "The same collective loses when the weather is steady",
    "track.json": "An invented animal that travels by day, to draw steps and turning angles from",
    "rates.json": "An invented switching autoregression of an interest rate, to draw a series from",
    "schools.json": "An invented hierarchy of pupils in schools, to draw grouped rows from",
    "figure-1.toml": "Selection changes abundances, and adaptation moves a niche",
    "figure-2.toml": "Fixed niches compete, and the one that predicts best takes over",
    "figure-3.toml": "Mutation brings lost types back, to track a changing environment",
};

/// A file to start from.
pub struct Example {
    /// The file to save it as, such as `nile.csv`.
    pub file: &'static str,
    /// One line, with the credit for public data.
    pub about: &'static str,
    /// What the file holds.
    pub text: &'static str,
}

impl Example {
    /// The example of this name, with or without its extension.
    pub fn named(name: &str) -> Result<&'static Self> {
        let found = EXAMPLES.iter().find(|example| example.name() == name || example.file == name);
        found.ok_or_else(|| unknown("example", name, EXAMPLES.iter().map(Self::name)))
    }

    /// The file's stem.
    pub fn name(&self) -> &'static str {
        self.file.split_once('.').map_or(self.file, |(stem, _)| stem)
    }

    /// Reads an example that is a table.
    pub fn table(&self) -> Result<Table> {
        Table::parse(self.file, self.text, &TableOptions::default(), &Monitor::default())
    }

    /// Reads an example that is a scenario.
    pub fn scenario(&self) -> Result<Document> {
        Document::new(self.file, self.text, &SCENARIO_FILES)
    }

    /// All of them, as a table.
    pub fn catalogue() -> Report<'static> {
        let listing = Listing::new(["name", "kind", "about"], EXAMPLES.len(), |index, row| {
            let example = &EXAMPLES[index];
            let kind = match example.file.rsplit('.').next() {
                Some("toml") => "scenario",
                Some("json") => "model",
                _ => "data",
            };
            row.text(example.name()).text(kind).text(example.about);
        });
        Report::new("Examples")
            .table(listing.in_full())
            .say("Save one with `evo example NAME > FILE`.")
    }
}
