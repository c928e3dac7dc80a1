//! A game between two populations, read and checked.

use evo_selection::{Bimatrix, Census, FinitePair, FlowOptions, Process, Simplex};
use evo_text::Result;
use serde::Deserialize;

use crate::sections::{Clock, DriftSection, Time, TypeNames, generations};
use crate::setting::Setting;

const KEYS: [&str; 2] = ["first", "second"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    time: Time,
    generations: Option<usize>,
    duration: Option<f64>,
    intervals: Option<usize>,
    tolerance: Option<f64>,
    intensity: Option<f64>,
    first: Side,
    second: Side,
    drift: Option<DriftSection<Sizes>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Side {
    name: Option<String>,
    types: Option<Vec<String>>,
    initial: Option<Vec<f64>>,
    payoff: Vec<Vec<f64>>,
    #[serde(default)]
    mutation: f64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a whole number, or a list of two")]
pub enum Sizes {
    Equal(usize),
    Each([usize; 2]),
}

impl Sizes {
    pub fn each(self) -> [usize; 2] {
        match self {
            Self::Equal(size) => [size; 2],
            Self::Each(sizes) => sizes,
        }
    }
}

pub struct Scenario<'a> {
    pub setting: Setting<'a>,
    pub game: Bimatrix,
    pub names: [String; 2],
    pub types: [Vec<String>; 2],
    pub initial: [Simplex; 2],
    /// In continuous time, the number of intervals.
    pub generations: usize,
    pub span: Option<FlowOptions>,
    pub drift: Option<DriftSection<Sizes>>,
}

/// Both populations at one time.
pub struct Row {
    pub time: f64,
    /// With drift, the means over the replicates.
    pub frequencies: [Vec<f64>; 2],
    pub censuses: Option<Box<[Census; 2]>>,
}

impl<'a> Scenario<'a> {
    pub fn load(setting: &Setting<'a>) -> Result<Self> {
        let document = setting.document;
        let File {
            time,
            generations: given,
            duration,
            intervals,
            tolerance,
            intensity,
            first,
            second,
            drift,
        } = document.parse_toml()?;
        let clock = Clock {
            time,
            generations: given,
            duration,
            intervals,
            tolerance,
            has_drift: drift.is_some(),
        };
        let span = clock.span(document)?;
        let sets_partners = drift.is_some_and(|drift| drift.self_interaction.is_some());
        setting.refuse(
            "drift.self_interaction",
            sets_partners,
            "individuals meet only the other population",
        )?;
        let game = setting.at("payoff", Bimatrix::new(&first.payoff, &second.payoff))?;
        let game =
            setting.at("intensity", intensity.into_iter().try_fold(game, Bimatrix::exponential))?;
        let game = setting.at("mutation", game.with_mutation([first.mutation, second.mutation]))?;
        let [(first_name, first_types, first), (second_name, second_types, second)] =
            [first.read(KEYS[0], setting)?, second.read(KEYS[1], setting)?];
        if first_name == second_name {
            return setting.at("second.name", Err("it must differ from the first's"));
        }
        Ok(Self {
            setting: setting.clone(),
            game,
            names: [first_name, second_name],
            types: [first_types, second_types],
            initial: [first, second],
            generations: span
                .map_or_else(|| generations(given, document), |span| Ok(span.intervals))?,
            span,
            drift,
        })
    }

    /// Each type of the first population and then of the second, after the population's name.
    pub fn all_types(&self) -> impl Iterator<Item = String> {
        let sides = self.names.iter().zip(&self.types);
        sides.flat_map(|(name, types)| types.iter().map(move |own| format!("{name}_{own}")))
    }

    /// Whether a whole generation changes at once, and so can overshoot.
    pub fn takes_steps(&self) -> bool {
        self.span.is_none() && self.drift.is_none_or(|drift| drift.process == Process::WrightFisher)
    }

    pub fn finite(&self) -> Result<FinitePair<'_>> {
        let drift = self.setting.at("drift", self.drift.ok_or("it is missing"))?;
        self.setting.at("drift.size", FinitePair::new(&self.game, drift.size.each(), drift.process))
    }

    /// The start, every so many generations or intervals, and the end.
    pub fn run(&self, every: usize) -> Result<Vec<Row>> {
        let (steps, mut rows) =
            (self.setting.monitor.steps("Simulating", self.generations), Vec::new());
        let row = |time: f64, shares: [Simplex; 2]| Row {
            time,
            frequencies: shares.map(Vec::from),
            censuses: None,
        };
        let is_kept = |step: usize| step.is_multiple_of(every) || step == self.generations;
        if let Some(drift) = self.drift {
            let types = self.game.types().iter().sum();
            let both = evo_selection::Drift {
                size: drift.size.each().iter().sum(),
                process: drift.process,
                self_interaction: false,
            };
            let stride = drift.stride(every, self.generations, both, types);
            let options = drift.options(self.generations, stride, self.setting.options.seed);
            let visit = |censuses: [Census; 2]| {
                let generation = censuses[0].generation;
                if is_kept(generation) {
                    let frequencies = censuses.each_ref().map(|census| census.mean.clone());
                    rows.push(Row {
                        time: generation as f64,
                        frequencies,
                        censuses: Some(censuses.into()),
                    });
                }
                steps.reach(generation)
            };
            self.setting.at("drift", self.finite()?.simulate(&self.initial, &options, visit))?;
            return Ok(rows);
        }
        rows.push(row(0.0, self.initial.clone()));
        if let Some(span) = &self.span {
            let mut interval = 0;
            let visit = |time, shares| {
                interval += 1;
                rows.extend(is_kept(interval).then(|| row(time, shares)));
                steps.reach(interval)
            };
            self.setting.at("duration", self.game.follow(&self.initial, span, visit))?;
            return Ok(rows);
        }
        let mut populations = self.initial.each_ref().map(Simplex::to_log);
        for generation in 1..=self.generations {
            let step =
                self.game.step(&mut populations).map_err(|error| error.in_generation(generation));
            self.setting.at("payoff", step)?;
            let shares = || populations.each_ref().map(|logs| logs.to_simplex());
            rows.extend(is_kept(generation).then(|| row(generation as f64, shares())));
            steps.reach(generation)?;
        }
        Ok(rows)
    }
}

impl Side {
    fn read(self, key: &str, setting: &Setting) -> Result<(String, Vec<String>, Simplex)> {
        let types = self.payoff.len();
        let names = TypeNames::under(&format!("{key}.types"), self.types, types, setting.document)?;
        let weights = self.initial.unwrap_or_else(|| vec![1.0; types]);
        let initial = evo_core::Error::check_shape("its length", types, weights.len())
            .and_then(|()| Simplex::from_weights(weights));
        let initial = setting.at(&format!("{key}.initial"), initial)?;
        Ok((self.name.unwrap_or(key.into()), names.iter().collect(), initial))
    }
}
