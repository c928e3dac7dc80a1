//! The result of `evo score`.

use evo_fit::Observations;
use serde::Serialize;

use crate::output::{Listing, Output, readable};

#[derive(Serialize)]
pub struct Score {
    log_likelihood: f64,
    sequences: Vec<SequenceScore>,
    #[serde(skip)]
    observations: f64,
}

#[derive(Serialize)]
struct SequenceScore {
    name: String,
    log_likelihood: f64,
}

impl Score {
    pub fn new(names: &[String], logs: &[f64], data: &Observations) -> Self {
        let score = |(name, &log_likelihood): (&String, _)| SequenceScore {
            name: name.clone(),
            log_likelihood,
        };
        let sequences = names.iter().zip(logs).map(score).collect();
        Self { log_likelihood: logs.iter().sum(), sequences, observations: data.sample_size() }
    }

    /// `read` says what was scored.
    pub fn output(&self, read: String) -> Output<'_> {
        let [total, mean] =
            [1.0, self.observations].map(|rows| readable(self.log_likelihood / rows));
        let listing =
            Listing::new(["sequence", "log_likelihood"], self.sequences.len(), |index, row| {
                row.text(&self.sequences[index].name).number(self.sequences[index].log_likelihood);
            });
        let output = Output::new("The likelihood of the data")
            .say(read)
            .say(format!("Log likelihood {total}, or {mean} for each observation."))
            .json(self);
        if self.sequences.len() > 1 { output.table(listing) } else { output.csv(listing) }
    }
}
