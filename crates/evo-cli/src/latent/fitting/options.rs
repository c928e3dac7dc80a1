//! How to search or climb.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, bail};
use evo_fit::{
    FitOptions, Frozen, Likelihood, MAX_RESTARTS, MAX_TYPES, Model, Progress, ProgressCallback,
};

use crate::cli::{Usage, non_negative, whole, whole_in};
use crate::input::Document;
use crate::output::{count, readable};
use crate::session::Session;

const HEADING: &str = "Fitting";

#[derive(clap::Args)]
pub struct FitArgs {
    /// Make one run from this model, which also gives the size and the columns
    #[arg(long, value_name = "MODEL.json", help_heading = HEADING)]
    init: Option<PathBuf>,
    /// Parameters that keep their --init values, by their keys in the model file
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "init", help_heading = HEADING)]
    freeze: Vec<String>,
    /// The strength of a conjugate prior, as extra rows for each type that spread like all the data
    #[arg(long, value_name = "ROWS", value_parser = non_negative, help_heading = HEADING)]
    prior: Option<f64>,
    /// The number of starts [default: hundreds on small data, and at least 8]
    #[arg(long, value_name = "N", value_parser = whole_in::<usize>(1..=MAX_RESTARTS as u64), help_heading = HEADING)]
    restarts: Option<usize>,
    /// The most EM steps of one run
    #[arg(long, value_name = "N", value_parser = whole::<usize>, default_value_t = FitOptions::default().max_iterations, help_heading = HEADING)]
    max_iter: usize,
    /// Stop when the log likelihood left to gain, for each row, is below this; 0 never stops
    /// [default: 1e-11, easing on large data to 0.001 in all]
    #[arg(long, value_name = "X", value_parser = non_negative, help_heading = HEADING)]
    tol: Option<f64>,
    /// Take plain EM steps, without extrapolation
    #[arg(long, help_heading = HEADING)]
    no_accelerate: bool,
}

impl FitArgs {
    /// The model of `--init`, which must be of this kind.
    pub fn starting_model(&self, kind: &str, session: &Session) -> Result<Option<Document>> {
        let Some(path) = &self.init else { return Ok(None) };
        if self.restarts.is_some_and(|restarts| restarts > 1) {
            bail!(Usage("--init makes one run; leave out --restarts".into()));
        }
        let model = Document::starting_model(path, session)?;
        if model.kind() != kind {
            let problem = format!("is `{}`, and `evo fit {kind}` needs `{kind}`", model.kind());
            return Err(model.error("kind", problem));
        }
        Ok(Some(model))
    }

    /// The library's options. They hold a progress bar, which clears when they are dropped.
    pub fn options(
        &self,
        noun: &'static str,
        sizes: Option<&Sizes>,
        session: &Session,
    ) -> FitOptions {
        FitOptions {
            restarts: self.restarts,
            max_iterations: self.max_iter,
            tolerance: self.tol,
            accelerate: !self.no_accelerate,
            seed: session.seed,
            frozen: Frozen::new(self.freeze.iter().map(|name| name.trim())),
            prior: self.prior.unwrap_or(0.0),
            progress: progress_bar(noun, sizes.cloned(), session),
            ..FitOptions::default()
        }
    }

    /// The same for one run from `start`, which the sizes and the frozen names must suit.
    pub fn climb_options(
        &self,
        noun: &'static str,
        sizes: Option<&Sizes>,
        start: &impl Model,
        session: &Session,
    ) -> Result<FitOptions> {
        let types = start.family().types();
        sizes.map_or(Ok(()), |sizes| sizes.check_against(types, noun))?;
        let options = self.options(noun, Some(&Sizes(types..=types)), session);
        options.frozen.check(start).map_err(|error| Usage(error.to_string()))?;
        Ok(options)
    }
}

/// Each size fills an equal part of the bar: half for its starts, and half for its last climb.
fn progress_bar(
    noun: &'static str,
    sizes: Option<Sizes>,
    session: &Session,
) -> Option<ProgressCallback> {
    let bar = session.progress("Fitting", 1);
    if bar.is_hidden() {
        return None;
    }
    Some(ProgressCallback::new(move |Progress { types, screening, iterations, log_likelihood }| {
        let (first, last) = sizes.clone().map_or((1, types + 2), |sizes| sizes.0.into_inner());
        bar.set_length(2 * (last + 1 - first) as u64);
        bar.set_position(2 * types.saturating_sub(first) as u64 + u64::from(!screening));
        let stage = match screening {
            true => "trying starts".into(),
            false => format!("step {iterations}, log likelihood {}", readable(log_likelihood)),
        };
        bar.set_message(format!("{}: {stage}", count(types, noun)));
    }))
}

/// `K`, or `A..B` with both ends included.
#[derive(Clone)]
pub struct Sizes(pub RangeInclusive<usize>);

impl Sizes {
    /// Refuses sizes that leave out that of the model of `--init`.
    pub fn check_against(&self, types: usize, noun: &str) -> Result<()> {
        if !self.0.contains(&types) {
            let size = count(types, noun);
            bail!(Usage(format!("the model of --init has {size}; leave out --{noun}s")));
        }
        Ok(())
    }
}

impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        let size = |text: &str| {
            let size = text.trim_start_matches('=').trim().parse().ok();
            size.filter(|size| (1..=MAX_TYPES).contains(size)).ok_or_else(|| {
                format!("give a number from 1 to {MAX_TYPES}, or a range such as 2..5")
            })
        };
        match (size(first)?, size(last)?) {
            (first, last) if first <= last => Ok(Self(first..=last)),
            (first, last) => Err(format!("write the smaller size first: {last}..{first}")),
        }
    }
}
