//! What a sweep keeps of a population. Only what is wanted is computed.

use evo_text::Result;

use super::fates::{self, Fates};
use super::scenario::{Dynamics, Population};
use crate::measures::{Measure, Summary};
use crate::sections::Form;

/// The last row of a run.
#[derive(Default)]
struct End {
    frequencies: Vec<f64>,
    /// The share of the replicates in which each type is alone.
    fixed: Vec<f64>,
    log_evidence: f64,
}

impl Population<'_> {
    pub fn summary(&self, wanted: &[String]) -> Result<Summary> {
        const SIMULATED: [&str; 3] = ["frequency", "fixed", "log_evidence"];
        let mut offered = vec!["frequency", "log_evidence"];
        let mut usual = &SIMULATED[..];
        if let Dynamics::Drift(section) = self.dynamics {
            offered.push("fixed");
            if !matches!(self.environment.form, Form::Series(_)) {
                offered.extend(["fixation", "rare_mutation", "stationary"]);
            }
            if section.stationary {
                usual = &["stationary"];
            }
        }
        let (mut end, mut fates) = (None, None);
        Summary::of(offered, usual, wanted, |outcome| {
            let shares = |values: &[f64]| Measure::shares(outcome, self.names.iter(), values);
            if outcome == "stationary" {
                return Ok(shares(&fates::stationary(self)?.mean()?));
            }
            if SIMULATED.contains(&outcome) {
                let end = match &end {
                    Some(end) => end,
                    None => &*end.insert(self.end()?),
                };
                return Ok(match outcome {
                    "frequency" => shares(&end.frequencies),
                    "fixed" => shares(&end.fixed),
                    _ => Measure::single(outcome, end.log_evidence),
                });
            }
            let fates = match &fates {
                Some(fates) => fates,
                None => &*fates.insert(Fates::paired(self)?),
            };
            Ok(match outcome {
                "fixation" => fates.measure(),
                _ => shares(
                    fates.rare_mutation.as_deref().unwrap_or(&vec![f64::NAN; self.names.len()]),
                ),
            })
        })
    }

    /// The log of the population's growth over the whole run.
    pub fn log_evidence(&self) -> Result<f64> {
        Ok(self.end()?.log_evidence)
    }

    fn end(&self) -> Result<End> {
        let mut end = End::default();
        self.run(usize::MAX, |row| {
            end.log_evidence +=
                Some(row.log_mean_fitness).filter(|log| !log.is_nan()).unwrap_or(0.0);
            end.frequencies = row.frequencies.into();
            if let (Some(census), Dynamics::Drift(section)) = (row.census, self.dynamics) {
                end.fixed = census
                    .fixed
                    .iter()
                    .map(|&count| count as f64 / section.replicates() as f64)
                    .collect();
            }
            Ok(())
        })?;
        Ok(end)
    }
}
