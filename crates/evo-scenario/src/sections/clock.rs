//! The keys that say how time passes.

use evo_core::Error as ModelError;
use evo_selection::{Drift, FlowOptions, Founders, Process, Replicates};
use evo_table::Document;
use evo_text::{Locate, Result};
use serde::Deserialize;

/// The most generations, or intervals.
const MAX_STEPS: usize = 1_000_000_000;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Time {
    #[default]
    Discrete,
    Continuous,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DriftSection<Size = usize> {
    pub size: Size,
    #[serde(default)]
    pub process: Process,
    replicates: Option<usize>,
    pub self_interaction: Option<bool>,
    #[serde(default)]
    start: Founders,
    #[serde(default)]
    pub stationary: bool,
}

impl<Size> DriftSection<Size> {
    pub fn replicates(&self) -> usize {
        self.replicates.unwrap_or(Replicates::default().count)
    }

    pub fn options(&self, generations: usize, every: usize, seed: u64) -> Replicates {
        Replicates {
            count: self.replicates(),
            generations,
            every,
            start: self.start,
            seed,
            ..Replicates::default()
        }
    }

    /// The generations between censuses: `every`, or a divisor of it that lets a long run show its progress.
    pub fn stride(&self, every: usize, generations: usize, drift: Drift, types: usize) -> usize {
        let brief = drift.brief_run(types, self.replicates());
        if every >= generations {
            return brief;
        }
        // A census at every generation or two would cost more than the run.
        (brief.div_ceil(100)..=brief.min(every))
            .rev()
            .find(|&stride| every.is_multiple_of(stride))
            .unwrap_or(every)
    }

    pub fn process_name(&self) -> &'static str {
        match self.process {
            Process::WrightFisher => "Wright-Fisher",
            Process::Moran => "Moran",
            Process::Imitation => "imitation",
        }
    }
}

impl DriftSection {
    pub fn drift(&self) -> Drift {
        let self_interaction = self.self_interaction.unwrap_or_default();
        Drift { size: self.size, process: self.process, self_interaction }
    }
}

pub struct Clock {
    pub time: Time,
    pub generations: Option<usize>,
    pub duration: Option<f64>,
    pub intervals: Option<usize>,
    pub tolerance: Option<f64>,
    pub has_drift: bool,
}

impl Clock {
    pub const CONTINUOUS: &str = "time = \"continuous\"";

    /// The span of a run in continuous time, once no key is left that this would ignore.
    pub fn span(&self, document: &Document) -> Result<Option<FlowOptions>> {
        let is_continuous = self.time == Time::Continuous;
        check_needs(
            document,
            &[
                (
                    "generations",
                    self.generations.is_some(),
                    !is_continuous,
                    "discrete time; give a `duration`",
                ),
                ("drift", self.has_drift, !is_continuous, "discrete time"),
                ("duration", self.duration.is_some(), is_continuous, Self::CONTINUOUS),
                ("intervals", self.intervals.is_some(), is_continuous, Self::CONTINUOUS),
                ("tolerance", self.tolerance.is_some(), is_continuous, Self::CONTINUOUS),
            ],
        )?;
        if !is_continuous {
            return Ok(None);
        }
        let missing = || document.error("duration", "it is missing; give the time to run for");
        let span = FlowOptions {
            duration: self.duration.ok_or_else(missing)?,
            intervals: self.intervals.unwrap_or(FlowOptions::default().intervals),
            tolerance: self.tolerance.unwrap_or(FlowOptions::default().tolerance),
        };
        ModelError::check_size("intervals", span.intervals, MAX_STEPS)
            .at(document.key("intervals"))?;
        span.check_tolerance().at(document.key("tolerance"))?;
        Ok(Some(span))
    }
}

/// Takes keys, each with whether it is given, whether it applies, and what it needs in order to.
pub fn check_needs(document: &Document, keys: &[(&str, bool, bool, &str)]) -> Result<()> {
    match keys.iter().find(|(_, is_given, applies, _)| *is_given && !applies) {
        Some((key, _, _, need)) => Err(document.error(key, format!("it needs {need}"))),
        None => Ok(()),
    }
}

/// The key `generations`, where nothing else says how long to run.
pub fn generations(given: Option<usize>, document: &Document) -> Result<usize> {
    let problem = match given {
        None => "it is missing; give the number of generations to run".into(),
        Some(given) if given > MAX_STEPS => {
            format!("{given} generations are too many: the limit is {MAX_STEPS}")
        }
        Some(given) => return Ok(given),
    };
    Err(document.error("generations", problem))
}
